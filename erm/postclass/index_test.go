package postclass

import (
	"slices"
	"testing"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

func TestIndexAgreesWithComparingEachPair(t *testing.T) {
	for _, values := range []int{2, 5, 10 * steps} {
		s, examples := randomTable(300, 3, values, 0.2)
		o, sample := Options{Class: M}, sampleFrom(s, examples)
		task := must(must(encode(s, sample.Elements, o)).table(sample, o))
		d := task.index(task.no)
		for _, yes := range task.yes {
			got := bitset.New(len(task.no))
			for place := range d.appendAbove(nil, yes, d.all).members {
				got.Add(d.given[place])
			}
			for i, no := range task.no {
				if got.Has(i) != clash(yes, no) {
					t.Fatalf("%v below %v: got %v", yes.levels, no.levels, got.Has(i))
				}
			}
		}
		accepted := task.yes[:len(task.yes)/8]
		want := lists.Filter(task.no, func(no *vector) bool {
			return !slices.ContainsFunc(accepted, func(yes *vector) bool { return clash(yes, no) })
		})
		if got := task.notAbove(task.no, accepted); !slices.Equal(got, want) {
			t.Errorf("%d values: %d vectors are apart, want %d", values, len(got), len(want))
		}
	}
}

func TestTermsChosenOnSamplesSeparateAllVectors(t *testing.T) {
	s, examples := randomTable(40_000, 4, 30, 0)
	o, sample := Options{Class: M}, sampleFrom(s, examples)
	task := must(must(encode(s, sample.Elements, o)).table(sample, o))
	if len(blockSamples(len(task.no))) < 2 {
		t.Fatalf("%d vectors are too few to be sampled", len(task.no))
	}
	accepted := task.yes[:100]
	terms := task.shorten(t.Context(), accepted, task.no)
	isCovered := func(v *vector) bool { return slices.ContainsFunc(terms, func(t term) bool { return t.holds(v) }) }
	if yes, no := len(lists.Filter(accepted, isCovered)), len(lists.Filter(task.no, isCovered)); yes < 100 || no > 0 {
		t.Errorf("the terms cover %d of 100 accepted vectors, and %d rejected ones", yes, no)
	}
}
