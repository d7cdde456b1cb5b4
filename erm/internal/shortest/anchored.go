package shortest

import (
	"cmp"
	"slices"

	"folearn/structure"
)

// anchoring asks for the facts of a relation that have an element at a
// position, for an atom that can bind or name only so many new elements.
type anchoring struct {
	relation    *structure.Relation
	position    int
	element     structure.Element
	newElements int
}

// anchoredFacts answers an anchoring. A fact with more other elements than the atom can bind or name fits only at a
// row that has one of them in hand. Such facts are indexed by those elements, so a row skips most facts of a hub.
type anchoredFacts struct {
	anywhere []structure.Fact
	needing  []neededElement // by element
}

// neededElement says that a fact may fit at the rows that have an element.
type neededElement struct {
	element structure.Element
	fact    structure.Fact
}

func byElement(a, b neededElement) int { return cmp.Compare(a.element, b.element) }

// factsAt keeps its answers for hubs, which very many tables ask for.
func (w *shared) factsAt(a anchoring) anchoredFacts {
	facts := a.relation.At(a.position, a.element)
	if facts.Len() <= w.hubDegree {
		return a.divide(facts)
	}
	known, ok := w.hubFacts.Load(a)
	if !ok {
		known, _ = w.hubFacts.LoadOrStore(a, a.divide(facts))
	}
	return known.(anchoredFacts)
}

func (a anchoring) divide(facts structure.Facts) (sorted anchoredFacts) {
	others := make([]structure.Element, 0, 8)
	for i := range facts.Len() {
		fact := facts.Get(i)
		others = others[:0]
		for _, e := range a.relation.Tuple(fact) {
			if e != a.element && !slices.Contains(others, e) {
				others = append(others, e)
			}
		}
		if len(others) <= a.newElements {
			sorted.anywhere = append(sorted.anywhere, fact)
			continue
		}
		for _, e := range others[:a.newElements+1] { // not all of these can be new
			sorted.needing = append(sorted.needing, neededElement{e, fact})
		}
	}
	slices.SortFunc(sorted.needing, byElement)
	return sorted
}

// appendFor appends to an empty list the facts that may fit at a row, in ascending order.
func (a anchoredFacts) appendFor(facts []structure.Fact, t *table, row int32) []structure.Fact {
	facts = append(facts, a.anywhere...)
	if a.needing == nil {
		return facts
	}
	for _, values := range t.values {
		facts = a.appendNeeding(facts, values[row])
	}
	for _, e := range t.named {
		facts = a.appendNeeding(facts, e)
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

func (a anchoredFacts) appendNeeding(facts []structure.Fact, e structure.Element) []structure.Fact {
	at, _ := slices.BinarySearchFunc(a.needing, neededElement{element: e}, byElement)
	for ; at < len(a.needing) && a.needing[at].element == e; at++ {
		facts = append(facts, a.needing[at].fact)
	}
	return facts
}
