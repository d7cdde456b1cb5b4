package search

import (
	"math"
	"slices"
	"strconv"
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

	numbers *numberSort // nil unless its elements are numbers

	once       sync.Once
	partners   []*position // the positions worth joining with
	shares     []bool      // by id: whether a position is among the partners
	attributes []*structure.Attribute
	choiceBits float32 // the cost of picking one partner or attribute
}

// numberSort is a group of positions that hold much the same numbers.
type numberSort struct {
	largest  *position
	lo, hi   float64
	fraction bool
	names    bool          // its numbers identify things, so their order means nothing
	within   []*numberSort // larger sorts of which it is a part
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

// number returns the value of an element that is a number.
func (v *vocabulary) number(e structure.Element) (float64, bool) {
	if v.value == nil || v.value.Kind() != structure.Number || v.value.Arity() != 1 {
		return 0, false
	}
	code, ok := v.value.Code(e)
	if !ok {
		return 0, false
	}
	named, err := strconv.ParseFloat(v.structure.Name(e), 64)
	if err != nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(v.value.Format(code), 64)
	return value, err == nil && value == named
}

// sortNumbers groups the positions that hold numbers. Other elements need no
// such care: positions that share one are meant to be joined.
func (v *vocabulary) sortNumbers() {
	var numeric []*position
	for _, p := range v.positions {
		if p.numbers = v.numbersOf(p); p.numbers != nil {
			numeric = append(numeric, p)
		}
	}
	slices.SortStableFunc(numeric, func(a, b *position) int { return b.distinct - a.distinct })
	var sorts []*numberSort
	for _, p := range numeric {
		own := p.numbers
		if p.numbers = own.place(sorts); p.numbers == own {
			sorts = append(sorts, own)
		}
	}
	for _, p := range numeric {
		if !p.numbers.fraction && v.identifies(p) {
			p.numbers.names = true
		}
	}
	for _, sort := range sorts {
		sort.names = sort.names || len(sort.within) > 0 && !slices.ContainsFunc(sort.within, func(s *numberSort) bool { return !s.names })
	}
}

// numbersOf returns a sort of its own for a position that holds only numbers.
func (v *vocabulary) numbersOf(p *position) *numberSort {
	if len(p.probe) == 0 {
		return nil
	}
	sort := &numberSort{largest: p, lo: math.Inf(1), hi: math.Inf(-1)}
	for i := 0; i < len(p.probe); i += 1 + len(p.probe)/probeSize {
		x, ok := v.number(p.probe[i])
		if !ok {
			return nil
		}
		sort.lo, sort.hi = min(sort.lo, x), max(sort.hi, x)
		sort.fraction = sort.fraction || x != math.Trunc(x)
	}
	return sort
}

// place returns the sort, among larger ones, that holds much the same numbers.
// If there is none it returns s, and notes the sorts of which s is a part.
func (s *numberSort) place(larger []*numberSort) *numberSort {
	p := s.largest
	subject := p.relation == nil || p.index == 0
	for _, other := range slices.Backward(larger) {
		ratio := float64(p.distinct) / float64(other.largest.distinct)
		share := p.shareIn(other.largest)
		switch {
		case s.fraction != other.fraction:
		case share*ratio >= 0.5 && share >= 0.7 && p.distinct > 2:
			if len(s.within) == 0 {
				return other
			}
			s.within = append(s.within, other)
		case share < 0.7:
		case ratio >= 0.15 || subject && len(s.within) == 0 || p.distinct <= 2 && other.largest.distinct <= 64:
			s.within = append(s.within, other)
		case s.hi-s.lo >= 0.2*(other.hi-other.lo):
			// Spread over the larger sort: more than the small numbers that any sort has.
			s.within = append(s.within, other)
		}
	}
	return s
}

// identifies reports whether the whole numbers at p look like names: facts are
// about them, or they number the facts.
func (v *vocabulary) identifies(p *position) bool {
	const few = 24
	r := p.relation
	switch {
	case r == nil:
		return p.distinct > few
	case r.Arity() < 2:
		return false
	case p.index > 0:
		return p.distinct > few && p.distinct == r.Len() && p.numbers.hi-p.numbers.lo < 1.1*float64(p.distinct)
	}
	return p.distinct > few || slices.ContainsFunc(v.byIndex[r.Index()], func(q *position) bool {
		return q.numbers == nil || !p.numbers.meets(q.numbers)
	})
}

func (s *numberSort) meets(t *numberSort) bool {
	return s == t || slices.Contains(s.within, t) || slices.Contains(t.within, s) ||
		slices.ContainsFunc(s.within, func(u *numberSort) bool { return slices.Contains(t.within, u) })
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
		return false
	}
	// Every element of the examples is tried, but only against the structure.
	if p.relation == nil && q.relation != nil {
		return slices.ContainsFunc(p.probe, q.contains)
	}
	return p.shareIn(q) > 0 || q.shareIn(p) > 0
}

func (v *vocabulary) describes(a *structure.Attribute, p *position) bool {
	if a == v.value && p.numbers != nil {
		return !p.numbers.names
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
