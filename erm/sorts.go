package erm

import (
	"iter"

	"folearn/internal/structure/document"
	"folearn/internal/structure/sorts"
	"folearn/structure"
)

// Sort is the set of elements that stand at any of some positions. With no
// position it is the whole universe.
type Sort []structure.Position

// sortWitnesses is how many examples decide their sorts.
const sortWitnesses = 256

// inferSorts returns, for each column of the examples, the positions at which its elements stand.
func inferSorts(s *structure.Structure, examples labelled) []Sort {
	witnesses, n := make([][]structure.Element, examples.arity), min(examples.len(), sortWitnesses)
	for i := range n {
		for column, e := range examples.tuple(i * examples.len() / n) {
			witnesses[column] = append(witnesses[column], e)
		}
	}
	catalog, inferred := sorts.New(s, witnesses...), make([]Sort, examples.arity)
	for column := range inferred {
		isNumber := false
		if numeral := catalog.Numeral(); numeral != nil {
			_, isNumber = numeral.Code(witnesses[column][0])
		}
		inferred[column] = sortOf(s, catalog, catalog.Given(column), isNumber)
	}
	return inferred
}

func sortOf(s *structure.Structure, catalog *sorts.Catalog, column *sorts.Sort, isNumber bool) Sort {
	if document.Of(s) != nil { // one sort, but for the heads of many strings
		if heads := s.Relation(document.Whole, 1); heads != nil && column.ShareIn(catalog.At(heads)[0]) == 1 {
			return Sort{heads.Position(0)}
		}
		return nil
	}
	var shared, mostly Sort
	isAll := true
	for _, r := range s.Relations() {
		for index, position := range catalog.At(r) {
			if column.Distance(position) == sorts.Unrelated {
				isAll = isAll && r.Len() == 0
				continue
			}
			shared = append(shared, r.Position(index))
			if isNumber && column.ShareIn(position) > 0.5 {
				mostly = append(mostly, r.Position(index))
			}
		}
	}
	switch {
	case mostly != nil: // a number can name a game here and be a size there, so a few shared numbers show nothing
		return mostly
	case isAll || shared == nil:
		return Sort{} // one sort, to which isolated elements belong too
	}
	return shared
}

// positionsIn yields the relations of s, each with a position from 0, at which the sort has any element.
func (sort Sort) positionsIn(s *structure.Structure) iter.Seq2[*structure.Relation, int] {
	return func(yield func(*structure.Relation, int) bool) {
		for _, p := range sort {
			if r := s.Relation(p.Relation, p.Arity); r != nil && r.Len() > 0 && !yield(r, p.Argument-1) {
				return
			}
		}
	}
}

// Elements returns the elements of s that belong to the sort, in ascending order.
func (sort Sort) Elements(s *structure.Structure) []structure.Element {
	member := make([]bool, s.Size())
	for r, position := range sort.positionsIn(s) {
		for e := range r.Elements(position) {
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
