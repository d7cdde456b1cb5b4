package search

import (
	"cmp"
	"slices"

	"folearn/erm/internal/feature"
)

// front keeps the formulas that no other beats both in its own bits and in those of the
// labels, from short to accurate.
type front []frontEntry

type frontEntry struct {
	formula   *feature.Feature
	labelBits float64
}

func (f *front) add(formula *feature.Feature, labelBits float64) {
	if slices.ContainsFunc(*f, func(e frontEntry) bool {
		return e.formula.Bits <= formula.Bits && e.labelBits <= labelBits
	}) {
		return
	}
	*f = slices.DeleteFunc(*f, func(e frontEntry) bool {
		return e.formula.Bits >= formula.Bits && e.labelBits >= labelBits
	})
	at, _ := slices.BinarySearchFunc(*f, formula.Bits, func(e frontEntry, bits float32) int {
		return cmp.Compare(e.formula.Bits, bits)
	})
	*f = slices.Insert(*f, at, frontEntry{formula, labelBits})
}
