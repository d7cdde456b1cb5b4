package search

import (
	"math"
	"slices"
	"strconv"

	"folearn/structure"
)

// numberSort is a group of positions that hold much the same numbers. Other
// elements need no such care: positions that share one are meant to be joined.
// But every sort of numbers has the small ones, so sharing those means nothing.
type numberSort struct {
	positions []*position // the one with the most numbers first
	lo, hi    float64
	fraction  bool
	names     bool          // its numbers identify things, so their order means nothing
	within    []*numberSort // larger sorts of which it is a part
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

// sortNumbers groups the positions that hold numbers, and tells names from quantities.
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
		if same := p.numbers.twin(sorts); same != nil {
			p.numbers, same.positions = same, append(same.positions, p)
		} else {
			sorts = append(sorts, p.numbers)
		}
	}
	for i, sort := range sorts {
		v.nest(sort, sorts[:i])
		sort.names = !sort.fraction && slices.ContainsFunc(sort.positions, v.identifies) ||
			len(sort.within) > 0 && !slices.ContainsFunc(sort.within, func(s *numberSort) bool { return !s.names })
	}
}

// numbersOf returns a sort of its own for a position that holds numbers.
func (v *vocabulary) numbersOf(p *position) *numberSort {
	sort := &numberSort{positions: []*position{p}, lo: math.Inf(1), hi: math.Inf(-1)}
	for i := 0; i < len(p.probe); i += 1 + len(p.probe)/(2*probeSize) {
		x, ok := v.number(p.probe[i])
		if !ok {
			p.words = append(p.words, p.probe[i])
			continue
		}
		sort.lo, sort.hi = min(sort.lo, x), max(sort.hi, x)
		sort.fraction = sort.fraction || x != math.Trunc(x)
	}
	if sort.lo > sort.hi {
		return nil
	}
	return sort
}

// partOf returns the share of a larger sort that s makes up, or 0 if much of s
// lies outside it.
func (s *numberSort) partOf(larger *numberSort) float64 {
	p, q := s.positions[0], larger.positions[0]
	share := p.shareIn(q)
	if share < 0.7 || s.fraction != larger.fraction || len(p.words) > 0 && !slices.ContainsFunc(p.words, q.contains) {
		return 0
	}
	return share * float64(p.distinct) / float64(q.distinct)
}

// twin returns the sort, among larger ones, that holds much the same numbers.
func (s *numberSort) twin(larger []*numberSort) (best *numberSort) {
	most := 0.5
	for _, other := range larger {
		if part := s.partOf(other); part >= most && s.positions[0].distinct > 2 {
			best, most = other, part
		}
	}
	return best
}

// nest notes the larger sorts of which s is a part: the smallest, and for one
// or two numbers, which could mean anything, all small ones.
func (v *vocabulary) nest(s *numberSort, larger []*numberSort) {
	distinct := s.positions[0].distinct
	// Sizes, scores and steps run from the lowest numbers up, and stand in relations as values.
	counting := distinct > 2 && s.hi-s.lo < 1.2*float64(distinct) && slices.ContainsFunc(s.positions, v.holdsValues)
	for _, other := range slices.Backward(larger) {
		switch {
		case s.partOf(other) == 0:
		case counting && other.names && s.lo <= other.lo+0.2*(other.hi-other.lo) && (distinct <= fewNumbers || s.partOf(other) < 0.15):
		case len(s.within) == 0 || distinct <= 2 && !other.names:
			s.within = append(s.within, other)
		}
	}
}

// holdsValues reports whether p is an argument that facts are not about.
func (v *vocabulary) holdsValues(p *position) bool { return p.relation != nil && p.index > 0 }

// Up to fewNumbers whole numbers are values unless facts are about them.
const fewNumbers = 24

// identifies reports whether the whole numbers at p look like names: examples or
// facts are about them, or they number the facts.
func (v *vocabulary) identifies(p *position) bool {
	r := p.relation
	switch {
	case r == nil:
		return p.distinct > fewNumbers
	case r.Arity() < 2 || v.isSuccessor(r):
		return false
	case p.index > 0:
		return p.distinct > fewNumbers && p.distinct == r.Len() && p.numbers.hi-p.numbers.lo < 1.1*float64(p.distinct)
	}
	return p.distinct > fewNumbers || slices.ContainsFunc(v.byIndex[r.Index()], func(q *position) bool {
		return q.numbers == nil || !p.numbers.meets(q.numbers)
	})
}

// isSuccessor reports whether a relation seems to add a constant to a number.
func (v *vocabulary) isSuccessor(r *structure.Relation) bool {
	if r.Arity() != 2 || r.MaxDegree(0) > 1 || r.MaxDegree(1) > 1 || r.Len() > 1024 {
		return false
	}
	var step float64
	for fact := range structure.Fact(r.Len()) {
		from, fromIsNumber := v.number(r.Tuple(fact)[0])
		to, toIsNumber := v.number(r.Tuple(fact)[1])
		if !fromIsNumber || !toIsNumber || fact > 0 && to-from != step {
			return false
		}
		step = to - from
	}
	return v.byIndex[r.Index()][0].numbers == v.byIndex[r.Index()][1].numbers
}

func (s *numberSort) meets(t *numberSort) bool {
	return s == t || slices.Contains(s.within, t) || slices.Contains(t.within, s) ||
		slices.ContainsFunc(s.within, func(u *numberSort) bool { return slices.Contains(t.within, u) })
}
