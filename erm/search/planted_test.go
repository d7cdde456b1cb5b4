package search

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
)

// BenchmarkPlanted plants each formula of testdata in 12,000 people, and learns
// it from 1,000 examples, clean and with 5% of the labels flipped. It counts as
// found at 99% accuracy on 1,000 other examples, in at most twice its size.
func BenchmarkPlanted(b *testing.B) {
	const people, examples = 12000, 1000
	s := world(seeded(1), people)
	above := eval.WithDefinitions(must(logic.ParseDefinition("above(x, y) := closure(boss)")))
	for _, family := range []string{"first-order", "counting"} {
		formulas := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/"+family+".txt")))), "\n")
		for noise, name := range []string{"clean", "noisy"} {
			b.Run(family+"/"+name, func(b *testing.B) {
				found, seconds := 0, []float64{}
				for i, text := range formulas {
					random := seeded(i)
					train, test := evenHalves(labelled(b, random, s, people, 40*examples, text, above), examples)
					for k := range train.Positive {
						train.Positive[k] = train.Positive[k] != (random.IntN(20) < noise)
					}
					start := time.Now()
					h := must(Learn(b.Context(), problem(s, train)))
					seconds = append(seconds, time.Since(start).Seconds())
					if wrong := errorsOf(b, s, h, test); 100*wrong <= test.Len() && logic.Size(h.Formula) <= 2*logic.Size(must(logic.Parse(text))) {
						found++
					} else {
						b.Logf("missed %s\nlearned %v: %d errors held out", text, h.Formula, wrong)
					}
				}
				slices.Sort(seconds)
				b.ReportMetric(float64(found), "found")
				b.ReportMetric(float64(len(formulas)), "planted")
				b.ReportMetric(seconds[len(seconds)/2], "median-s")
				b.ReportMetric(seconds[len(seconds)-1], "max-s")
			})
		}
	}
}

// evenHalves picks two sets of n distinct examples, as evenly labelled as can be.
func evenHalves(all learn.Sample, n int) (train, test learn.Sample) {
	byLabel, seen := map[bool][]int{}, map[[2]uint32]bool{}
	for i, positive := range all.Positive {
		tuple := all.Tuple(i)
		if key := [2]uint32{uint32(tuple[0]), uint32(tuple[len(tuple)-1])}; !seen[key] {
			seen[key], byLabel[positive] = true, append(byLabel[positive], i)
		}
	}
	few, many := byLabel[true], byLabel[false]
	if len(few) > len(many) {
		few, many = many, few
	}
	var halves [2][]int
	for k, i := range slices.Concat(few[:min(len(few), n)], many)[:2*n] {
		halves[k%2] = append(halves[k%2], i)
	}
	return all.Subset(halves[0]), all.Subset(halves[1])
}
