package mso

import (
	"encoding/binary"
	"math"
	"strconv"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
)

// property is something that an element may have.
type property struct {
	// formula says it of x, and takes its bound variables from names.
	formula func(x logic.Var, names *names) logic.Formula
	// xpath is the same as an XPath predicate, or empty.
	xpath string
	// parameter is the name of the element that it mentions, if any.
	parameter string
}

// feature is a property with its length in bits and the examples that have it.
type feature struct {
	property
	bits  float64
	holds bitset.Set
}

// pool keeps the shortest feature for each way to split the examples.
type pool struct {
	examples  int
	all       bitset.Set
	positive  bitset.Set
	maxRank   int // or learn.Unbounded
	features  []*feature
	surcharge float64 // added to the length of what is offered
	index     map[string]int
	scratch   bitset.Set
	key       []byte
}

func newPool(examples int, positive bitset.Set, maxRank int) *pool {
	return &pool{examples: examples, all: bitset.Full(examples), positive: positive, maxRank: maxRank,
		index: map[string]int{}, scratch: bitset.New(examples)}
}

// offer adds the property that describe makes, of the examples that pass test, unless it is no news.
func (p *pool) offer(length float64, test func(example int) bool, describe func() property) {
	clear(p.scratch)
	for i := range p.examples {
		if test(i) {
			p.scratch.Add(i)
		}
	}
	p.offerSet(length, p.scratch, describe)
}

// negationBits breaks ties against a feature that is likely to be negated. "After
// a marker" and "not after an end" differ before the first of either, where few examples are.
const negationBits = 0.25

func (p *pool) offerSet(length float64, holds bitset.Set, describe func() property) {
	having := holds.Count()
	if having == 0 || having == p.examples {
		return
	}
	if holds.Common(p.positive)*p.examples < having*p.positive.Count() {
		length += negationBits
	}
	p.key, length = p.key[:0], length+p.surcharge
	for i, word := range holds { // a feature and its negation share a key
		p.key = binary.LittleEndian.AppendUint64(p.key, word^p.all[i]&-(holds[0]&1))
	}
	at, isKnown := p.index[string(p.key)]
	if isKnown && p.features[at].bits <= length {
		return
	}
	f := &feature{describe(), length, append(bitset.Set(nil), holds...)}
	if p.maxRank >= 0 && logic.Rank(f.formula("x1", &names{})) > p.maxRank {
		return
	}
	if isKnown {
		p.features[at] = f
	} else {
		p.index[string(p.key)], p.features = len(p.features), append(p.features, f)
	}
}

// dearness scales the lengths of features. The default search discounts the bits of a formula, since it meets each
// in many forms. The pool has each feature once, and so many that some would fit noise at that discount.
const dearness = 1.4

// literals returns the features as the default search takes them.
func (p *pool) literals() []learn.Literal {
	literals := make([]learn.Literal, len(p.features))
	for i, f := range p.features {
		literals[i] = learn.Literal{Index: i, Holds: f.holds, Bits: float32(f.bits * dearness), Parameter: f.parameter}
	}
	return literals
}

// formula writes out a combination of those literals.
func (p *pool) formula(combination logic.Formula) logic.Formula {
	return logic.Rewrite(combination, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Atom:
			return p.features[learn.LiteralIndex(n)].formula(learn.Variables(1)[0], &names{})
		case logic.Not:
			return logic.Negate(n.Body)
		case logic.And:
			return logic.Conjoin(n...)
		case logic.Or:
			return logic.Disjoin(n...)
		}
		return n
	})
}

// names hands out bound variables.
type names struct{ elements, sets int }

func (n *names) element() logic.Var {
	n.elements++
	return logic.Var("z" + strconv.Itoa(n.elements))
}

func (n *names) set() logic.Var {
	n.sets++
	return logic.Var("X" + strconv.Itoa(n.sets))
}

func exists(z logic.Var, parts ...logic.Formula) logic.Formula {
	return logic.Exists{Vars: []logic.Var{z}, Body: logic.Conjoin(parts...)}
}

func has(attribute string, x logic.Var, op logic.Op, value logic.Term) logic.Formula {
	return logic.Compare{Op: op, Left: logic.Attr{Name: attribute, Args: logic.Terms(x)}, Right: value}
}

func anything(logic.Var, *names) logic.Formula { return logic.Truth(true) }

// choice is the length of a choice among n things.
func choice(n int) float64 { return math.Log2(float64(max(n, 1))) }

// direction is a way to walk in which each element has at most one element before it.
type direction struct {
	relation   string
	isReversed bool
}

// step says that w is just before z.
func (d direction) step(w, z logic.Var) logic.Formula {
	if d.isReversed {
		w, z = z, w
	}
	return logic.Atom{Relation: d.relation, Args: logic.Terms(w, z)}
}

// before says that w is before z, on a string or on the way down a tree.
func (d direction) before(w logic.Var, op logic.Op, z logic.Var) logic.Formula {
	if d.isReversed {
		w, z = z, w
	}
	return logic.Compare{Op: op, Left: w, Right: z}
}

// inState says which state an automaton is in when it comes to an element.
type inState func(x logic.Var, q int) logic.Formula

// run describes an automaton that walks in direction d from state 0, with a set
// for each other state. enters says that it leaves w in a given state.
func (d direction) run(
	ns *names, states int, enters func(w logic.Var, q int, in inState) logic.Formula, claim func(in inState) logic.Formula,
) logic.Formula {
	sets := make([]logic.Var, states-1)
	for i := range sets {
		sets[i] = ns.set()
	}
	in := func(x logic.Var, q int) logic.Formula {
		if q > 0 {
			return logic.In{Element: x, Set: sets[q-1]}
		}
		var none []logic.Formula
		for _, set := range sets {
			none = append(none, logic.Not{Body: logic.In{Element: x, Set: set}})
		}
		return logic.Conjoin(none...)
	}
	z, w := ns.element(), ns.element()
	var rules []logic.Formula
	for q := 1; q < states; q++ {
		rules = append(rules, logic.Iff{Left: in(z, q), Right: exists(w, d.step(w, z), enters(w, q, in))})
	}
	return logic.ExistsSet{
		Vars: sets, Body: logic.Conjoin(claim(in), logic.Forall{Vars: []logic.Var{z}, Body: logic.Conjoin(rules...)}),
	}
}

type formulaOf = func(logic.Var, *names) logic.Formula

// remainder says how many elements before x are counted, modulo a number. If
// reset is not nil, counting starts again after each element that has it.
func (d direction) remainder(counted, reset formulaOf, modulus, rest int) formulaOf {
	return func(x logic.Var, ns *names) logic.Formula {
		return d.run(ns, modulus, func(w logic.Var, q int, in inState) logic.Formula {
			counts := counted(w, ns)
			enters := logic.Disjoin(logic.Conjoin(counts, in(w, q-1)), logic.Conjoin(logic.Negate(counts), in(w, q)))
			if _, isAny := counts.(logic.Truth); modulus == 2 && !isAny {
				enters = logic.Iff{Left: counts, Right: in(w, 0)}
			}
			if reset != nil {
				return logic.Conjoin(logic.Negate(reset(w, ns)), enters)
			}
			return enters
		}, func(in inState) logic.Formula { return in(x, rest) })
	}
}

// oddUpTo says that an odd number of the elements up to x, and including it, are counted.
func (d direction) oddUpTo(counted formulaOf) formulaOf {
	return func(x logic.Var, ns *names) logic.Formula {
		set, z, w := ns.set(), ns.element(), ns.element()
		wasEven := logic.Not{Body: exists(w, d.step(w, z), logic.In{Element: w, Set: set})}
		return logic.ExistsSet{Vars: []logic.Var{set},
			Body: logic.And{logic.In{Element: x, Set: set}, logic.Forall{Vars: []logic.Var{z},
				Body: logic.Iff{Left: logic.In{Element: z, Set: set}, Right: logic.Iff{Left: counted(z, ns), Right: wasEven}}}}}
	}
}

// atLeast says that n or more elements z satisfy the parts.
func atLeast(n int, z logic.Var, parts ...logic.Formula) logic.Formula {
	if n == 1 {
		return exists(z, parts...)
	}
	return logic.Threshold{Op: logic.Ge, N: n, Vars: []logic.Var{z}, Body: logic.Conjoin(parts...)}
}

// remainders lists the pairs of a modulus and a rest that differ by more than negation.
func remainders() [][2]int { return [][2]int{{2, 1}, {3, 0}, {3, 1}, {3, 2}} }
