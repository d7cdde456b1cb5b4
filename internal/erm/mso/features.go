package mso

import (
	"encoding/binary"
	"math"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
)

// formulaOf says something of x, and takes its bound variables from ns.
type formulaOf = func(x logic.Var, ns *names) logic.Formula

// property is something that an element may have.
type property struct {
	formula formulaOf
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
	maxRank   int      // or learn.Unbounded
	ignored   []string // relations of the document that no feature may use
	features  []*feature
	surcharge float64 // added to the length of what is offered
	index     map[string]int
	scratch   bitset.Set
	key       []byte
}

func newPool(examples int, positive bitset.Set, maxRank int) *pool {
	return &pool{
		examples: examples, all: bitset.Full(examples), positive: positive, maxRank: maxRank,
		index: map[string]int{}, scratch: bitset.New(examples),
	}
}

// offer adds the property that describe makes, of the examples that pass test, unless a shorter one splits them alike.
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
	length += p.surcharge
	p.key = p.key[:0]
	for i, word := range holds { // a feature and its negation share a key
		p.key = binary.LittleEndian.AppendUint64(p.key, word^p.all[i]&-(holds[0]&1))
	}
	at, isKnown := p.index[string(p.key)]
	if isKnown && p.features[at].bits <= length {
		return
	}
	f := &feature{describe(), length, slices.Clone(holds)}
	if !p.allows(f) {
		return
	}
	if isKnown {
		p.features[at] = f
	} else {
		p.index[string(p.key)] = len(p.features)
		p.features = append(p.features, f)
	}
}

func (p *pool) allows(f *feature) bool {
	if p.maxRank == learn.Unbounded && p.ignored == nil {
		return true
	}
	formula := f.formula("x1", &names{})
	isAllowed := p.maxRank == learn.Unbounded || logic.Rank(formula) <= p.maxRank
	logic.Walk(formula, func(n logic.Node) bool {
		atom, _ := n.(logic.Atom)
		isAllowed = isAllowed && !slices.Contains(p.ignored, atom.Relation)
		return isAllowed
	})
	return isAllowed
}

// featureScale makes features longer. The default search discounts the bits of a formula, since it meets each
// in many forms. The pool has each feature once, and so many that some would fit noise at that discount.
const featureScale = 1.4

// literals returns the features as the default search takes them.
func (p *pool) literals() []learn.Literal {
	literals := make([]learn.Literal, len(p.features))
	for i, f := range p.features {
		literals[i] = learn.Literal{Index: i, Holds: f.holds, Bits: float32(f.bits * featureScale), Parameter: f.parameter}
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

// choice is the length of a choice among n things.
func choice(n int) float64 { return math.Log2(float64(max(n, 1))) }
