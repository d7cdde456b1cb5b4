package erm

import (
	"slices"

	"folearn/structure"
)

const (
	// twinBudget bounds the pairs of examples that are compared to explain mistakes.
	twinBudget = 1 << 18
	// twinDegree is the most facts at an element that such a comparison reads.
	twinDegree = 64
)

// twinFinder looks for two examples that an automorphism exchanges while it
// fixes all other elements, such as two rows with the same values.
type twinFinder struct {
	structure *structure.Structure
	examples  labelled
	budget    int
	image     []structure.Element
}

// find returns a twin of example i in class c, or -1.
func (f *twinFinder) find(i int, c class) int {
	for j := 0; j < f.examples.len() && f.budget > 0; j++ {
		if f.examples.classes[j] == c {
			f.budget--
			if f.areTwins(f.examples.tuple(i), f.examples.tuple(j)) {
				return j
			}
		}
	}
	return -1
}

func (f *twinFinder) areTwins(a, b []structure.Element) bool {
	exchange := func(e structure.Element) structure.Element {
		if i := slices.Index(a, e); i >= 0 {
			return b[i]
		}
		if i := slices.Index(b, e); i >= 0 {
			return a[i]
		}
		return e
	}
	for i := range a {
		if exchange(a[i]) != b[i] || exchange(b[i]) != a[i] || !f.sameValues(a[i], b[i]) {
			return false
		}
	}
	for i := range a {
		if a[i] != b[i] && (!f.preservesFacts(a[i], exchange) || !f.preservesFacts(b[i], exchange)) {
			return false
		}
	}
	return true
}

func (f *twinFinder) sameValues(a, b structure.Element) bool {
	for _, attribute := range f.structure.Attributes() {
		if attribute.Relation() == nil && orNoValue(attribute.Code(a)) != orNoValue(attribute.Code(b)) {
			return false
		}
	}
	return true
}

func (f *twinFinder) preservesFacts(e structure.Element, exchange func(structure.Element) structure.Element) bool {
	for _, r := range f.structure.Relations() {
		f.budget--
		for position := range r.Arity() {
			facts := r.At(position, e)
			for i := range facts.Len() {
				if i == twinDegree || !f.preserves(r, facts.Get(i), exchange) {
					return false
				}
			}
		}
	}
	return true
}

func (f *twinFinder) preserves(
	r *structure.Relation, fact structure.Fact, exchange func(structure.Element) structure.Element,
) bool {
	f.image = f.image[:0]
	for _, e := range r.Tuple(fact) {
		f.image = append(f.image, exchange(e))
	}
	image, ok := r.Find(f.image)
	return ok && !slices.ContainsFunc(r.Weights(), func(w *structure.Attribute) bool {
		return orNoValue(w.FactCode(fact)) != orNoValue(w.FactCode(image))
	})
}
