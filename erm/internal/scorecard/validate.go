package scorecard

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Where most features predict a little, it pays to take doubtful parts with shrunken weights. Where most are noise,
// it does not. Only examples that played no part in choosing can show which is the case.

// mayFitNoise reports whether there are enough features for that to matter.
func (l *learner) mayFitNoise() bool {
	root := l.space.Root
	return len(root.Edges) > 0 || safeExamples*(len(l.space.Stock(root).Values)+len(root.Steps)) > l.size
}

// choosePrice learns from most of the examples at ever lower prices, and keeps the lowest
// that the others do not speak against. What has been learned stays as a start.
func (l *learner) choosePrice(held []int) {
	var best []float64
	chosen := highestPrice
	for l.price = highestPrice; l.price >= lowestPrice && l.ctx.Err() == nil; l.price /= 2 {
		l.run(trialRounds, 1)
		losses := l.losses(held)
		if best != nil {
			worse := make([]float64, len(held))
			for i := range worse {
				worse[i] = losses[i] - best[i]
			}
			mean, deviation := meanAndDeviation(worse)
			if mean > heldOutDeviations*deviation/math.Sqrt(float64(len(held))) {
				break
			} else if mean > 0 {
				losses = best
			}
		}
		best, chosen = losses, l.price
	}
	l.price = chosen
}

// holdOut takes the weight from a share of each label's examples. It returns these, and the
// function that gives their weight back.
func (l *learner) holdOut() (held []int, restore func()) {
	weights := l.weights
	l.weights = slices.Clone(weights)
	if weights == nil {
		l.weights = slices.Repeat([]float64{1}, l.size)
	}
	seen := make([]int, len(l.shifts))
	for _, row := range rand.New(rand.NewPCG(l.problem.Seed, 2)).Perm(l.size) {
		seen[l.classes[row]]++
		if seen[l.classes[row]]%heldOutOneIn == 0 {
			held, l.weights[row] = append(held, row), 0
		}
	}
	return held, func() { l.weights = weights }
}

// losses returns the loss on each of some examples. It forgives margins that are all too
// sure by one factor, since these still rank well.
func (l *learner) losses(rows []int) (best []float64) {
	least := math.Inf(1)
	for _, factor := range []float64{1, 0.8, 0.6} {
		losses, sum := make([]float64, len(rows)), 0.0
		for i, row := range rows {
			losses[i] = l.lossAt(row, factor)
			sum += losses[i]
		}
		if sum < least || best == nil {
			best, least = losses, sum
		}
	}
	return best
}

// lossAt returns the loss on one example, with the margins drawn towards their means by a factor.
func (l *learner) lossAt(row int, factor float64) float64 {
	var own, all float64
	if len(l.sums) == 1 {
		all = 1 // the odds of the negative label
	}
	for _, s := range l.sums {
		margin := s.prior + factor*(s.margins[row]-s.prior)
		all += math.Exp(margin)
		if int(l.classes[row]) == s.label {
			own = margin
		}
	}
	return math.Log(all) - own
}
