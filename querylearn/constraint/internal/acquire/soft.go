package acquire

import (
	"cmp"
	"context"
	"math"
	"slices"

	"folearn/internal/lists"
)

// Tolerance is the largest share of the solutions that may break a soft constraint.
const Tolerance = 0.2

// Weight returns the weight of a constraint that is broken in so many of its trials, and by chance at
// the given rate: the log odds ratio, which is how much a violation speaks against a solution.
func Weight(violations, trials, chance float64) float64 {
	rate := (violations + 0.5*chance) / (trials + 0.5)
	odds := math.Log(chance/(1-chance)) - math.Log(rate/(1-rate))
	return max(0.1, math.Round(10*odds)/10)
}

// Surprise measures how unlikely it is to see so few violations in so many trials, if each has the given chance.
// It is the Chernoff lower bound on -log of that probability.
func Surprise(violations, trials, chance float64) float64 {
	rate := violations / trials
	if trials == 0 || rate >= chance {
		return 0
	}
	surprise := (trials - violations) * math.Log((1-rate)/(1-chance))
	if violations > 0 {
		surprise += violations * math.Log(rate/chance)
	}
	return surprise
}

// Soft learns weighted constraints from solutions of which some are wrong. It keeps the families that
// few solutions break, and the single candidates that are broken too seldom for chance.
// It also returns the numbers of the examples whose label the result contradicts.
func Soft(ctx context.Context, b *Bias, examples []Answer) (map[Candidate]float64, []int, error) {
	s := newSpace(b)
	breakers, tested, solutions := s.findBreakers(ctx, examples)
	weights, wrong := s.softFamilies(breakers, tested, solutions)
	// Without the solutions found wrong, the remaining constraints stand out more clearly.
	threshold := math.Log(float64(len(b.scopeOf)) * 20)
	for _, c := range b.list(s.alive) {
		trials, chance := tested[b.scopeOf[c]], b.form(c).tightness
		clean := slices.DeleteFunc(slices.Clone(breakers[c]), func(i int) bool { return wrong[i] })
		rest, broken := max(0, trials-float64(len(wrong))), float64(len(clean))
		if weights[c] == 0 && broken <= rest*min(Tolerance, chance/8) && Surprise(broken, rest, chance) > threshold {
			weights[c] = Weight(float64(len(breakers[c])), trials, chance)
		}
	}
	weighted := lists.Filter(b.list(s.alive), func(c Candidate) bool { return weights[c] > 0 })
	kept, err := newFinder(b, 0).reduce(ctx, weighted)
	result := map[Candidate]float64{}
	for _, c := range kept {
		result[c] = weights[c]
	}
	var misfits []int
	for i := 0; i < len(examples) && ctx.Err() == nil; i++ {
		isRejected := slices.ContainsFunc(kept, func(c Candidate) bool { return b.violates(examples[i].Values, c) })
		if examples[i].Yes == isRejected {
			misfits = append(misfits, i)
		}
	}
	return result, misfits, cmp.Or(err, ctx.Err())
}

// findBreakers returns the solutions that break each candidate, and how many assign each scope.
// To save their lists, it first kills the candidates that too many break for any weight.
func (s *space) findBreakers(
	ctx context.Context, examples []Answer,
) (breakers [][]int, tested []float64, solutions float64) {
	eachSolution := func(visit func(i int, values []int)) {
		for i, a := range examples {
			if a.Yes && ctx.Err() == nil {
				visit(i, a.Values)
			}
		}
	}
	breakers = make([][]int, len(s.scopeOf))
	tested = make([]float64, len(s.scopes))
	eachSolution(func(_ int, values []int) {
		solutions++
		s.eachScope(assigned(values), func(at int, _ []int) { tested[at]++ })
	})
	counts, most := make([]int32, len(s.scopeOf)), int32(2*Tolerance*solutions)
	eachSolution(func(_ int, values []int) {
		s.eachViolated(values, func(c Candidate) {
			counts[c]++
			if counts[c] > most {
				s.kill(c)
			}
		})
	})
	eachSolution(func(i int, values []int) {
		s.eachViolated(values, func(c Candidate) { breakers[c] = append(breakers[c], i) })
	})
	return breakers, tested, solutions
}

// softFamilies returns the members of the families that hold in nearly all solutions, and the other solutions.
func (s *space) softFamilies(
	breakers [][]int, tested []float64, solutions float64,
) (map[Candidate]float64, map[int]bool) {
	weights, wrong := map[Candidate]float64{}, map[int]bool{}
	for _, f := range s.listFamilies() {
		if slices.ContainsFunc(f.members, func(c Candidate) bool { return !s.isAlive(c) }) {
			continue
		}
		var novel []Candidate
		var violations, trials, worst float64
		breaking := map[int]bool{}
		for _, c := range f.members {
			if float64(len(breaking)) > Tolerance*solutions {
				break
			}
			for _, i := range breakers[c] {
				breaking[i] = true
			}
			if n := float64(len(breakers[c])); weights[c] == 0 {
				novel, worst = append(novel, c), max(worst, n)
				violations += n
				trials += tested[s.scopeOf[c]]
			}
		}
		chance := f.form.tightness
		brokenOften := float64(len(breaking)) > Tolerance*solutions || violations > trials*chance/4
		uneven := worst > 4+6*violations/float64(len(novel)) // a member that takes most violations does not belong
		if brokenOften || uneven || Surprise(violations, trials, chance) < 15-f.prior {
			continue
		}
		for _, c := range novel {
			weights[c] = Weight(violations, trials, chance)
		}
		for i := range breaking {
			wrong[i] = true
		}
	}
	return weights, wrong
}
