package postclass

import (
	"slices"
	"testing"

	"folearn/internal/bitset"
)

func TestDominanceAgreesWithComparingEachPair(t *testing.T) {
	for _, values := range []int{2, 5, 10 * steps} {
		s, examples := randomTable(300, 3, values, 0.2)
		o, sample := Options{Class: M}, sampleFrom(s, examples)
		task := must(must(encode(s, sample.Elements, o)).table(sample, o))
		d := task.dominance(task.no)
		for _, yes := range task.yes {
			got := bitset.New(len(task.no))
			for place := range d.appendAbove(nil, yes, d.all()).members {
				got.Add(d.given[place])
			}
			for i, no := range task.no {
				if got.Has(i) != clash(yes, no) {
					t.Fatalf("%v below %v: got %v", yes.levels, no.levels, got.Has(i))
				}
			}
		}
		accepted := task.yes[:len(task.yes)/8]
		want := those(task.no, func(no *vector) bool {
			return !slices.ContainsFunc(accepted, func(yes *vector) bool { return clash(yes, no) })
		})
		if got := task.apart(task.no, accepted); !slices.Equal(got, want) {
			t.Errorf("%d values: %d vectors are apart, want %d", values, len(got), len(want))
		}
	}
}
