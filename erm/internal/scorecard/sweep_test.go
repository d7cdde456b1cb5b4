package scorecard

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// randomSum returns a sum with no column, and some parts of both kinds.
func randomSum(random *rand.Rand, size, parts int) (*sum, []*part) {
	s := &sum{learner: &learner{size: size, problem: new(learn.Problem), uncancelled: context.Background()}}
	for range size {
		s.slopes = append(s.slopes, slope{second: float32(math.Exp(-6 * random.Float64()))})
	}
	all := []*part{{rows: bitset.Full(size)}}
	for i := range parts {
		values := lists.Map(s.slopes, func(slope) float64 { return random.NormFloat64() })
		if all = append(all, &part{values: values}); i%3 > 0 {
			all[i+1] = &part{rows: bitset.Where(values, func(v float64) bool { return v > 0.5 })}
		}
	}
	return s, all
}

func TestCurvatureIsAWeightedCount(t *testing.T) {
	s, parts := randomSum(rand.New(rand.NewPCG(1, 2)), 333, 70)
	rounded := newBands(s.slopes).rounded
	for row, exact := range s.slopes {
		if ratio := rounded[row] / float64(exact.second); ratio < 1/1.5 || ratio > 1.5 {
			t.Fatalf("the curvature %v became %v", exact.second, rounded[row])
		}
	}
	columns := lists.Map(parts, func(p *part) []float64 {
		values := make([]float64, s.size)
		p.addPoints(1, values)
		return values
	})
	for i, got := range s.curvature(parts) {
		for j := range got {
			want := 0.0
			for row, weight := range rounded {
				want += weight * columns[i][row] * columns[j][row]
			}
			if math.Abs(got[j]-want) > 1e-9 {
				t.Fatalf("entry %d, %d is %v, want %v", i, j, got[j], want)
			}
		}
	}
}

func TestSweepsSolveEachSubset(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	s, parts := randomSum(random, 200, 8)
	matrix, b := s.curvature(parts), lists.Map(parts, func(*part) float64 { return random.NormFloat64() })
	// solve returns the best weights of some parts, and the loss that they save.
	solve := func(used []int) ([]float64, float64) {
		h, right := mat.NewDense(len(used), len(used), nil), mat.NewVecDense(len(used), nil)
		for row, i := range used {
			right.SetVec(row, b[i])
			for column, j := range used {
				h.Set(row, column, matrix[max(i, j)][min(i, j)])
			}
		}
		var weights mat.VecDense
		if err := weights.SolveVec(h, right); err != nil {
			t.Fatal(err)
		}
		return weights.RawVector().Data, mat.Dot(&weights, right) / 2
	}
	q, used := newQuadratic(lists.Map(matrix, slices.Clone), slices.Clone(b)), []int{0}
	q.toggle(0)
	for range 60 {
		k := 1 + random.IntN(len(parts)-1)
		_, before := solve(used)
		worth := q.worth(k)
		if q.toggle(k); q.inUse[k] {
			used = append(used, k)
		} else {
			used = slices.DeleteFunc(used, func(i int) bool { return i == k })
		}
		weights, after := solve(used)
		if math.Abs(math.Abs(after-before)-worth) > 1e-9 {
			t.Fatalf("part %d is said to be worth %v, and changes the loss by %v", k, worth, after-before)
		}
		for row, i := range used {
			if math.Abs(q.weight(i)-weights[row]) > 1e-9 {
				t.Fatalf("of %v, part %d has the weight %v, want %v", used, i, q.weight(i), weights[row])
			}
		}
	}
}
