// Package sorts finds out what kind of element stands at each argument position
// of a structure: which positions are worth joining, which attributes describe
// their elements, and whether their numbers are names or quantities.
//
// Sorts belong to positions, because the same number can name a game in one and
// be a size in another. They are hints and not walls: two positions that share
// an element can always be joined, at a price that says how likely the overlap is
// to be a coincidence. The rows of a table are elements of their own, so with a
// schema the sorts are its tables.
//
// A fixed number of facts stands for each position, so the work does not grow
// with the structure.
package sorts

import (
	"math"
	"slices"
	"sync"

	"folearn/structure"
)

// probeSize is how many facts stand for an argument position.
const probeSize = 48

// Catalog holds the sorts of one structure. It is safe for concurrent use.
type Catalog struct {
	structure  *structure.Structure
	numeral    *structure.Attribute // gives a number its own value; may be nil
	all        []*Sort
	byRelation [][]*Sort
	given      []*Sort
}

// Sort is the set of elements at an argument position, or a list that was given to [New].
type Sort struct {
	Relation *structure.Relation // nil for a given list
	Index    int                 // from 0
	Distinct int                 // the number of its elements

	catalog *Catalog
	id      int
	probe   []structure.Element
	members map[structure.Element]bool // of a given list
	numbers []float64                  // the probe's values in ascending order, if most are numbers

	naming sync.Once
	names  bool

	once       sync.Once
	distances  []float32 // by id
	partners   []*Sort
	attributes []*structure.Attribute
}

// Unrelated is the distance between sorts that share no element.
var Unrelated = float32(math.Inf(1))

// New returns the sorts of the positions of s, and of some further lists of
// elements, such as the columns of the examples.
func New(s *structure.Structure, lists ...[]structure.Element) *Catalog {
	c := &Catalog{structure: s, numeral: numeralAttribute(s), byRelation: make([][]*Sort, len(s.Relations()))}
	for _, r := range s.Relations() {
		for index := range r.Arity() {
			sort := &Sort{Relation: r, Index: index, Distinct: r.Distinct(index), probe: probe(r, index)}
			c.byRelation[r.Index()] = append(c.byRelation[r.Index()], c.add(sort))
		}
	}
	for index, list := range lists {
		sort := &Sort{Index: index, members: map[structure.Element]bool{}}
		for _, e := range list {
			if !sort.members[e] {
				sort.members[e] = true
				sort.probe = append(sort.probe, e)
			}
		}
		sort.Distinct = len(sort.probe)
		c.given = append(c.given, c.add(sort))
	}
	return c
}

// probe returns the elements of a few facts that are spread over a relation.
func probe(r *structure.Relation, index int) []structure.Element {
	elements := make([]structure.Element, min(r.Len(), probeSize))
	for i := range elements {
		// An uneven stride, so that periodic data is not always met in one phase.
		from, to := i*r.Len()/len(elements), (i+1)*r.Len()/len(elements)
		offset := (i*i*7919 + index*31 + i) % (to - from)
		elements[i] = r.Tuple(structure.Fact(from + offset))[index]
	}
	return elements
}

func (c *Catalog) add(s *Sort) *Sort {
	s.catalog, s.id = c, len(c.all)
	slices.Sort(s.probe)
	s.probe = slices.Compact(s.probe)
	s.numbers = c.numbersAmong(s.sample())
	c.all = append(c.all, s)
	return s
}

// At returns the sorts of the positions of r.
func (c *Catalog) At(r *structure.Relation) []*Sort { return c.byRelation[r.Index()] }

// Given returns the sort of one of the lists that were given to [New].
func (c *Catalog) Given(list int) *Sort { return c.given[list] }

// sample returns a bounded part of the probe, which for a given list has every element.
func (s *Sort) sample() []structure.Element {
	if len(s.probe) <= 2*probeSize {
		return s.probe
	}
	return spread(len(s.probe), 2*probeSize, func(i int) structure.Element { return s.probe[i] })
}

// spread returns at most limit of n items, at even distances.
func spread[T any](n, limit int, item func(i int) T) []T {
	items := make([]T, min(n, limit))
	for i := range items {
		items[i] = item(i * n / len(items))
	}
	return items
}

// Contains reports whether e is of the sort.
func (s *Sort) Contains(e structure.Element) bool {
	if s.Relation == nil {
		return s.members[e]
	}
	return s.Relation.At(s.Index, e).Len() > 0
}

// ShareIn estimates the share of the elements of s that other has too.
func (s *Sort) ShareIn(other *Sort) float64 {
	hits, sample := 0, s.sample()
	for _, e := range sample {
		if other.Contains(e) {
			hits++
		}
	}
	return float64(hits) / float64(max(len(sample), 1))
}

// Partners returns the argument positions that share an element with s, the nearest first.
func (s *Sort) Partners() []*Sort {
	s.once.Do(s.survey)
	return s.partners
}

// Distance returns, in bits, the doubt that two sorts are meant to be joined. It is 0
// if they share an element that is no number, and [Unrelated] if they share none.
func (s *Sort) Distance(other *Sort) float32 {
	if s.Relation != nil && other.Relation == nil {
		s, other = other, s
	}
	s.once.Do(s.survey)
	return s.distances[other.id]
}

// Attributes returns the attributes that describe elements of s. The value of a
// number is among them unless the numbers are names.
func (s *Sort) Attributes() []*structure.Attribute {
	s.once.Do(s.survey)
	return s.attributes
}

// survey finds the distances, partners and attributes of s.
func (s *Sort) survey() {
	s.distances = make([]float32, len(s.catalog.all))
	for _, other := range s.catalog.all {
		s.distances[other.id] = s.distanceTo(other)
		if other.Relation != nil && s.distances[other.id] < Unrelated {
			s.partners = append(s.partners, other)
		}
	}
	if s.Relation == nil && s.numbers != nil {
		s.discountSampling()
	}
	slices.SortStableFunc(s.partners, func(a, b *Sort) int { return int(s.distances[a.id]) - int(s.distances[b.id]) })
	for _, a := range s.catalog.structure.Attributes() {
		if a.Relation() == nil && s.hasAttribute(a) {
			s.attributes = append(s.attributes, a)
		}
	}
}

func (s *Sort) distanceTo(other *Sort) float32 {
	shares := slices.ContainsFunc(s.probe, other.Contains)
	if s.Relation != nil && other.Relation != nil { // a given list is tried whole, so that would add nothing
		shares = shares || slices.ContainsFunc(other.probe, s.Contains)
	}
	switch {
	case !shares:
		return Unrelated
	case s.numbers == nil || other.numbers == nil:
		return 0
	}
	return numberDistance(s, other)
}

func (s *Sort) hasAttribute(a *structure.Attribute) bool {
	if a == s.catalog.numeral {
		return len(s.numbers) == len(s.sample()) && s.numbers != nil && !s.areNames()
	}
	described := func(e structure.Element) bool {
		_, ok := a.Code(e)
		return ok
	}
	if slices.ContainsFunc(s.probe, described) {
		return true
	}
	// A rare attribute is met from its own side.
	keys := a.Keys()
	isOwn := func(e structure.Element) bool { return s.Contains(e) && described(e) }
	return slices.ContainsFunc(spread(keys.Len(), probeSize/4, keys.Get), isOwn)
}
