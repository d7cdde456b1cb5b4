package learn

import (
	"strconv"

	"folearn/internal/bitset"
	"folearn/logic"
)

// Literal is a property of examples that the default search takes as a whole, without looking into it. The search
// answers with a Boolean combination of stand-ins, which the caller replaces by what the literals mean.
type Literal struct {
	// Index is its place in Problem.Literals.
	Index int
	// Holds has bit i%64 of word i/64 set if example i satisfies it.
	Holds []uint64
	// Bits is the price of choosing it.
	Bits float32
	// Parameter is the name of the element that it mentions, if any. It counts towards Problem.Params.
	Parameter string
}

// Formula returns the atom that stands in for the literal.
func (l Literal) Formula() logic.Formula {
	atom := logic.Atom{Relation: strconv.Itoa(l.Index)}
	if l.Parameter != "" {
		atom.Args = []logic.Term{logic.Text(l.Parameter)}
	}
	return atom
}

// LiteralIndex returns the index of the literal for which an atom stands in.
func LiteralIndex(standIn logic.Atom) int {
	index, _ := strconv.Atoi(standIn.Relation)
	return index
}

// combination returns the examples that satisfy a Boolean combination of stand-ins.
func (p *Problem) combination(f logic.Formula) bitset.Set {
	all := bitset.Full(p.Sample.Len())
	switch f := f.(type) {
	case logic.Atom:
		return p.Literals[LiteralIndex(f)].Holds
	case logic.Not:
		return all.AndNot(p.combination(f.Body))
	case logic.Iff:
		return all.AndNot(p.combination(f.Left).Xor(p.combination(f.Right)))
	case logic.Or:
		some := bitset.New(p.Sample.Len())
		for _, part := range f {
			some.AddAll(p.combination(part))
		}
		return some
	case logic.And:
		for _, part := range f {
			all.Keep(p.combination(part))
		}
	case logic.Truth:
		if !f {
			clear(all)
		}
	}
	return all
}
