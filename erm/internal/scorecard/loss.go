package scorecard

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// differentiate sets the derivatives of the likelihood by the sum's margins.
func (s *sum) differentiate() {
	if s.quantities != nil {
		s.differentiateSquares()
		return
	}
	chances := s.gradient // each is read before it is overwritten
	s.findChances(chances)
	for row, chance := range chances {
		residual := -chance
		if int(s.classes[row]) == s.label {
			residual++
		}
		// Where a sure guess is wrong, the true curvature would call for a wild step.
		const longestStep = 4
		curvature := max(chance*(1-chance), math.Abs(residual)/longestStep, 1e-9)
		if s.weights != nil {
			residual, curvature = residual*s.weights[row], curvature*s.weights[row]
		}
		s.gradient[row], s.slopes[row] = residual, slope{float32(residual), float32(curvature)}
	}
}

// findChances gives each example the probability of the sum's label.
func (s *sum) findChances(chances []float64) {
	if len(s.sums) == 1 {
		for row, margin := range s.margins {
			chances[row] = 1 / (1 + math.Exp(-margin))
		}
		return
	}
	s.updateOdds()
	clear(chances)
	for _, other := range s.sums {
		floats.Add(chances, other.odds)
	}
	floats.DivTo(chances, s.odds, chances)
}

// updateOdds must follow each change of the margins. Of many labels, every sum reads the odds of all the others.
func (s *sum) updateOdds() {
	const most = 300 // so that the odds are finite and not 0
	for row := range s.odds {
		s.odds[row] = math.Exp(max(-most, min(s.margins[row], most)))
	}
}

// leastNoise is the variance below which the errors of a quantity are those of rounding.
const leastNoise = 1e-8

// saving turns a fall of the quadratic loss, after an earlier one, into a saving in nats. For a
// quantity that is more, since the variance of its errors falls too.
func (s *sum) saving(earlier, fall float64) float64 {
	if s.quantities == nil {
		return fall
	}
	half := float64(max(1, s.size-len(s.parts))) / 2
	least := half * leastNoise / s.noise
	return half * math.Log(max(least, half-earlier)/max(least, half-earlier-fall))
}

// differentiateSquares takes the errors of a quantity to be normal, with the variance that they have now.
func (s *sum) differentiateSquares() {
	squares := 0.0
	for row, margin := range s.margins {
		s.gradient[row] = s.quantities[row] - margin
		squares += s.gradient[row] * s.gradient[row]
	}
	s.noise = max(squares/float64(max(1, s.size-len(s.parts))), leastNoise)
	for row := range s.gradient {
		s.gradient[row] /= s.noise
		s.slopes[row] = slope{float32(s.gradient[row]), float32(1 / s.noise)}
	}
}
