package exact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"folearn/erm/learn"
	"folearn/structure"
)

func TestSampleSizeBoundsTheTypes(t *testing.T) {
	informative := 0
	eachProblem(t, 2, func(p *learn.Problem, random *rand.Rand) {
		bound, err := SampleSize(t.Context(), p, 0.1, 0.05)
		if err != nil {
			t.Fatal(err)
		}
		size, params := p.Structure.Size(), make([]structure.Element, p.Params)
		for i := range params {
			params[i] = structure.Element(random.IntN(size))
		}
		brute, types := &bruteTypes{p.Structure, p.Logic == learn.FOCN, map[string]int{}, map[string]int{}}, map[int]bool{}
		tuples := int(math.Pow(float64(size), float64(p.Sample.Arity)))
		for number := range tuples {
			tuple := slices.Clone(params)
			for range p.Sample.Arity {
				tuple, number = append(tuple, structure.Element(number%size)), number/size
			}
			types[brute.of(p.Rank, tuple)] = true
		}
		if float64(len(types)) > bound.Types {
			t.Errorf("%d types, but the bound is %+v", len(types), bound)
		}
		if bound.Types < float64(tuples) {
			informative++
		}
	})
	if informative == 0 {
		t.Error("the bound was never below the number of tuples")
	}
}
