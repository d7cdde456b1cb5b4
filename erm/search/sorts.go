package search

import (
	"math"
	"slices"
	"sync"

	"folearn/erm/learn"
	"folearn/structure"
)

// probeSize is how many facts stand for an argument position. It is a
// constant, so inferring sorts does not read more of a larger structure.
const probeSize = 48

// position is an argument position of a relation, or a variable of the
// examples. Sorts belong to positions: the same number can name a game state in
// one and be a size in another.
type position struct {
	id       int
	relation *structure.Relation // nil for a variable of the examples
	index    int
	probe    []structure.Element
	members  map[structure.Element]bool // for a variable of the examples
	distinct int
	blocked  bool // the structure does not hold all facts at its elements

	numbers *numberSort         // nil unless some of its elements are numbers
	words   []structure.Element // some of those that are not

	once       sync.Once
	partners   []*position // the positions worth joining with
	shares     []bool      // by id: whether a position is among the partners
	attributes []*structure.Attribute
	choiceBits float32 // the cost of picking one partner or attribute
}

// vocabulary is what the search knows of the structure's sorts.
type vocabulary struct {
	structure *structure.Structure
	value     *structure.Attribute // the value of a number, if the structure has numbers
	positions []*position
	byIndex   [][]*position // the positions of each relation
	variables []*position
}

func newVocabulary(s *structure.Structure, sample learn.Sample) *vocabulary {
	v := &vocabulary{structure: s, value: s.Attribute("value"), byIndex: make([][]*position, len(s.Relations()))}
	for _, r := range s.Relations() {
		for index := range r.Arity() {
			p := &position{relation: r, index: index, distinct: r.Distinct(index)}
			n := min(r.Len(), probeSize)
			for i := range n {
				// An uneven stride, so that periodic data is not always met in one phase.
				stride := uint64(r.Len() / n)
				fact := uint64(i)*uint64(r.Len())/uint64(n) + mix(uint64(index), uint64(i))%stride
				p.probe = append(p.probe, r.Tuple(structure.Fact(fact))[index])
			}
			v.byIndex[r.Index()] = append(v.byIndex[r.Index()], v.add(p))
		}
	}
	for index := range sample.Arity {
		p := &position{index: index, members: map[structure.Element]bool{}}
		for i := range sample.Len() {
			e := sample.Tuple(i)[index]
			if !p.members[e] {
				p.members[e] = true
				p.probe = append(p.probe, e)
			}
		}
		p.distinct = len(p.probe)
		v.variables = append(v.variables, v.add(p))
	}
	v.sortNumbers()
	return v
}

func (v *vocabulary) add(p *position) *position {
	p.id = len(v.positions)
	slices.Sort(p.probe)
	p.probe = slices.Compact(p.probe)
	v.positions = append(v.positions, p)
	return p
}

func (p *position) contains(e structure.Element) bool {
	if p.relation == nil {
		return p.members[e]
	}
	return p.relation.At(p.index, e).Len() > 0
}

// shareIn estimates the share of p's elements that q holds too.
func (p *position) shareIn(q *position) float64 {
	hits, tried := 0, 0
	for i := 0; i < len(p.probe); i += 1 + len(p.probe)/(2*probeSize) {
		tried++
		if q.contains(p.probe[i]) {
			hits++
		}
	}
	return float64(hits) / float64(max(tried, 1))
}

// learn finds, once, what can be said of the elements at p.
func (v *vocabulary) learn(p *position) *position {
	p.once.Do(func() {
		p.shares = make([]bool, len(v.positions))
		choices := 1
		for _, q := range v.positions {
			if p.shares[q.id] = p.overlaps(q); p.shares[q.id] && q.relation != nil {
				p.partners = append(p.partners, q)
				if q.relation.Len() > 1 {
					choices++
				}
			}
		}
		for _, a := range v.structure.Attributes() {
			if a.Relation() == nil && a.Arity() == 1 && v.describes(a, p) {
				p.attributes = append(p.attributes, a)
				choices++
			}
		}
		p.choiceBits = log2(choices)
	})
	return p
}

func (p *position) overlaps(q *position) bool {
	if p.numbers != nil && q.numbers != nil && !p.numbers.meets(q.numbers) {
		return slices.ContainsFunc(p.words, q.contains) || slices.ContainsFunc(q.words, p.contains)
	}
	// Every element of the examples is tried, but only against the structure.
	if p.relation == nil && q.relation != nil {
		return slices.ContainsFunc(p.probe, q.contains)
	}
	return p.shareIn(q) > 0 || q.shareIn(p) > 0
}

func (v *vocabulary) describes(a *structure.Attribute, p *position) bool {
	if a == v.value && p.numbers != nil {
		return !p.numbers.names && len(p.words) == 0
	}
	return slices.ContainsFunc(p.probe, func(e structure.Element) bool {
		_, ok := a.Code(e)
		if ok && a == v.value {
			_, isNumber := v.number(e)
			return !isNumber // a number among other elements is a name
		}
		return ok
	})
}

// comparable reports whether elements at p and at q can be equal.
func (v *vocabulary) comparable(p, q *position) bool {
	return v.learn(p).shares[q.id] || v.learn(q).shares[p.id]
}

func log2(n int) float32 { return float32(math.Log2(float64(n))) }
