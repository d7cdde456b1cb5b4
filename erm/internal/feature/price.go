package feature

import (
	"math"
	"math/bits"
	"slices"

	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/logic"
)

// NegationBits breaks the tie between a formula and an equivalent one with more negations.
const NegationBits = 0.25

// constructs is a set of the ways in which a formula goes beyond facts, "and", "or" and "exists".
// Most rules need few of them, but a rule that needs one often needs it again.
type constructs uint8

const (
	negation constructs = 1 << iota
	naming
	counting
	arithmetic
)

// ownConstructs returns those that f uses at its top.
func (f *Feature) ownConstructs() constructs {
	switch {
	case f.Op == Compare && f.Order == logic.Ne && f.namesElement():
		return negation | naming
	case f.Op == Compare && f.namesElement():
		return naming
	case f.Op == Not, f.Op == Iff, f.Op == Compare && f.Order == logic.Ne:
		return negation
	case f.Op == Degree || f.Op.IsAggregate():
		return counting
	case Scale <= f.Op && f.Op <= Div && f.Args[0].Unit != Date:
		return arithmetic
	}
	return 0
}

func (f *Feature) namesElement() bool { return len(f.Args) == 1 && f.Args[0].Unit == Element }

// price sets Bits, Terms and Uses. A term is paid for once, however many literals use it, and
// so is each construct.
func (f *Feature) price() {
	f.ownBits, f.constructs = f.constantBits, f.ownConstructs()
	f.Terms, f.Uses = nil, 0
	for _, arg := range f.Args {
		f.ownBits += arg.ownBits
		f.Terms = f.Terms.Union(arg.Terms)
		f.Uses |= arg.Uses
		f.constructs |= arg.constructs
	}
	switch {
	case f.Edge != nil:
		f.leave()
	case f.Step != nil:
		f.mention(f.Step)
	case f.Column != nil:
		f.ownBits, f.Terms = f.ownBits+f.Column.Bits, f.Column.Terms
		f.use(f.Column)
	}
	f.ownBits += f.operatorBits()
	f.Bits = f.ownBits + f.Terms.Bits() + tuning.ConstructBits*float32(bits.OnesCount8(uint8(f.constructs)))
}

// leave pays for the edge, and for the terms of its far table, which end there.
func (f *Feature) leave() {
	e := f.Edge
	if e.IsJoin() {
		isInner := func(step *ground.Step) bool { return step.Table == e.To }
		if slices.ContainsFunc(f.Terms, isInner) {
			outer := slices.DeleteFunc(slices.Clone(f.Terms), isInner)
			f.ownBits += f.Terms.Bits() - outer.Bits()
			f.Terms = outer
		}
		f.Uses &^= 1 << e.To.Depth
		f.mention(e.Step)
	} else if e.Hub != nil {
		f.Terms, f.Uses = e.Hub.Terms, 0
		f.use(e.Hub)
	}
}

func (f *Feature) mention(step *ground.Step) {
	f.Terms = f.Terms.Union(step.Terms)
	switch {
	case step.IsTerm:
		f.Terms = f.Terms.Union(ground.Terms{step})
	case f.Op != Attribute || step.Table == f.Table:
		f.ownBits += step.Bits
	default: // a weight of the fact that led here
		f.Uses |= 1 << f.Table.Depth
		return
	}
	for _, c := range step.Args {
		if c != nil {
			f.use(c)
		}
	}
}

func (f *Feature) use(c *ground.Column) {
	f.Uses |= 1 << c.Table.Depth
	for _, step := range c.Terms {
		for _, input := range step.Args {
			if input != nil {
				f.Uses |= 1 << input.Table.Depth
			}
		}
	}
}

func (f *Feature) operatorBits() float32 {
	switch f.Op {
	case Truth, Variable:
		return 0
	case Not, Lookup:
		return NegationBits
	case And, Or:
		return tuning.LiteralBits - 2*NegationBits
	case Given, Holds, Exists, Missing, HasWord:
		return tuning.LiteralBits
	case Compare:
		return f.comparisonBits()
	case Iff, Mod, DatePart:
		return tuning.OperatorBits + tuning.RareBits
	case Attribute:
		if f.Column != nil {
			return f.Column.ChoiceBits
		}
		return 1 + ground.Log2(len(f.Step.Relation.Weights()))
	case Now, Degree, Count:
		return 1
	case Scale:
		return tuning.OperatorBits + numberBits(f.Number, unitOf(f.Number), math.Inf(1))
	case Add, Sub, Mul, Div:
		if shared := sharedBits(f.Args[0], f.Args[1]); shared > 0 || f.Args[0].Unit == Date {
			return tuning.OperatorBits + 1 - shared
		}
		return tuning.OperatorBits + tuning.RareBits // unlike things are seldom combined
	}
	return tuning.OperatorBits + 1
}

func (f *Feature) comparisonBits() float32 {
	bits, a := float32(tuning.LiteralBits), f.Args[0]
	if f.Order == logic.Ne {
		bits += NegationBits
	}
	if len(f.Args) == 1 && a.IsNumeric() && f.Order <= logic.Ne && a.Spread() > 1 {
		// Rules seldom ask for one number, and more seldom still for all but one.
		bits += tuning.RareBits * float32(1+f.Order)
	}
	switch {
	case len(f.Args) == 1 && f.Order == logic.Eq && a.Op == Variable && a.Column.Step != nil:
		return 1 - a.Column.Bits/2 // the name takes the variable's place in its atom
	case len(f.Args) == 1:
		return bits
	case a.Unit == Element:
		return bits + 1 + a.Column.Sort.Distance(f.Args[1].Column.Sort)
	}
	return bits + tuning.OperatorBits - sharedBits(a, f.Args[1])
}

// sharedBits is what two terms save by being built alike, as a share and its total are.
func sharedBits(a, b *Feature) float32 {
	for a.Op == Lookup || a.Op == Scale {
		a = a.Args[0]
	}
	for b.Op == Lookup || b.Op == Scale {
		b = b.Args[0]
	}
	switch {
	case a.Op.IsAggregate() && b.Op.IsAggregate() && a.Edge == b.Edge:
		shared := a.Edge.Bits
		if len(a.Args) == 2 && len(b.Args) == 2 && a.Args[1].ID == b.Args[1].ID {
			shared += a.Args[1].ownBits
		}
		return shared
	case a.Op == Attribute && b.Op == Attribute && a.Attribute == b.Attribute:
		return min(a.operatorBits(), b.operatorBits())
	}
	return 0
}
