package erm

import (
	"slices"

	"folearn/internal/structure/document"
	"folearn/structure"
)

// Sort is the set of elements that stand at any of some positions. With no
// position it is the whole universe.
type Sort []structure.Position

// sortWitnesses is how many examples decide their sorts.
const sortWitnesses = 256

// inferSorts returns, for each column of the examples, the positions at which its elements stand.
func inferSorts(s *structure.Structure, examples labelled) []Sort {
	sorts := make([]Sort, examples.arity)
	n := min(examples.len(), sortWitnesses)
	for column := range sorts {
		witnesses := make([]structure.Element, n)
		for i := range witnesses {
			witnesses[i] = examples.tuple(i * examples.len() / n)[column]
		}
		slices.Sort(witnesses)
		sorts[column] = sortOf(s, slices.Compact(witnesses))
	}
	return sorts
}

func sortOf(s *structure.Structure, witnesses []structure.Element) Sort {
	if document.Of(s) != nil { // one sort, but for the heads of many strings
		whole := structure.Position{Relation: document.Whole, Arity: 1, Argument: 1}
		if sort, _ := positionsWith(s, witnesses, len(witnesses)); slices.Contains(sort, whole) {
			return Sort{whole}
		}
		return nil
	}
	// A number can name a game here and be a size there, so meeting a few of
	// the witnesses at a position is then no evidence.
	if structure.IsNumber(s.Name(witnesses[0])) && s.Attribute("value") != nil {
		if sort, _ := positionsWith(s, witnesses, len(witnesses)/2+1); len(sort) > 0 {
			return sort
		}
	}
	sort, isAll := positionsWith(s, witnesses, 1)
	if isAll {
		return Sort{} // one sort, to which isolated elements belong too
	}
	return sort
}

// positionsWith returns the positions at which enough of the elements stand.
func positionsWith(s *structure.Structure, elements []structure.Element, enough int) (sort Sort, isAll bool) {
	sort, isAll = Sort{}, true
	for _, r := range s.Relations() {
		for position := range r.Arity() {
			hits := 0
			for i := 0; i < len(elements) && hits < enough; i++ {
				hits += min(1, r.At(position, elements[i]).Len())
			}
			if hits == enough {
				sort = append(sort, r.Position(position))
			} else if r.Len() > 0 {
				isAll = false
			}
		}
	}
	return sort, isAll
}

// place is a position that is found in a structure.
type place struct {
	relation *structure.Relation
	position int // from 0
}

// places returns the positions of the sort at which s has any element.
func (sort Sort) places(s *structure.Structure) []place {
	var places []place
	for _, p := range sort {
		if r := s.Relation(p.Relation, p.Arity); r != nil && r.Len() > 0 {
			places = append(places, place{r, p.Argument - 1})
		}
	}
	return places
}

// Elements returns the elements of s that belong to the sort, in ascending order.
func (sort Sort) Elements(s *structure.Structure) []structure.Element {
	member := make([]bool, s.Size())
	for _, p := range sort.places(s) {
		for e := range p.relation.Elements(p.position) {
			member[e] = true
		}
	}
	var elements []structure.Element
	for e, in := range member {
		if in || len(sort) == 0 {
			elements = append(elements, structure.Element(e))
		}
	}
	return elements
}
