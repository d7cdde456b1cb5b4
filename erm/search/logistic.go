package search

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// sparse is a vector over the examples that lists only its entries other than 0.
type sparse struct {
	examples []int32
	values   []float32
}

func newSparse(codes []int64) sparse {
	var v sparse
	for example, code := range codes {
		if code != 0 {
			v.examples, v.values = append(v.examples, int32(example)), append(v.values, float32(code))
		}
	}
	return v
}

// logistic is a logistic regression that grows by a feature at a time. It only
// proposes weights: the formula that they give is scored like any other.
type logistic struct {
	positives int
	features  [][]float64 // the first is the constant 1
	weights   []float64
	residual  []float64 // label less probability, by example
	variance  []float64
	spread    float64 // the sum of the variances
	hessian   mat.Cholesky
	bits      float64 // of the labels
}

func newLogistic(positives, examples int) *logistic {
	m := &logistic{positives: positives, residual: make([]float64, examples), variance: make([]float64, examples)}
	var ones sparse
	for example := range examples {
		ones.examples, ones.values = append(ones.examples, int32(example)), append(ones.values, 1)
	}
	m.add(ones)
	return m
}

// add refits the model with one more feature. It reports whether that went well;
// it does not where the features separate the labels or repeat each other.
func (m *logistic) add(v sparse) bool {
	feature := make([]float64, len(m.residual))
	for i, example := range v.examples {
		feature[example] = float64(v.values[i])
	}
	m.features, m.weights = append(m.features, feature), append(m.weights, 0)
	m.predict()
	k := len(m.features)
	for range 8 {
		gradient, hessian := mat.NewVecDense(k, nil), mat.NewSymDense(k, nil)
		scaled := make([]float64, len(feature))
		for i, f := range m.features {
			gradient.SetVec(i, floats.Dot(f, m.residual))
			floats.MulTo(scaled, f, m.variance)
			for j, g := range m.features[:i+1] {
				hessian.SetSym(i, j, floats.Dot(scaled, g))
			}
			hessian.SetSym(i, i, hessian.At(i, i)*(1+1e-6))
		}
		var step mat.VecDense
		if !m.hessian.Factorize(hessian) || m.hessian.SolveVecTo(&step, gradient) != nil {
			return false
		}
		if before := m.bits; m.descend(step.RawVector().Data) > before-0.2 {
			break
		}
	}
	return true
}

// descend takes as much of a Newton step as lowers the loss, and returns the loss.
func (m *logistic) descend(step []float64) float64 {
	before := m.bits
	floats.Add(m.weights, step)
	for share := 0.5; m.predict() > before && share > 0.01; share /= 2 {
		floats.AddScaled(m.weights, -share, step)
	}
	return m.bits
}

func (m *logistic) predict() float64 {
	odds := make([]float64, len(m.residual))
	for i, f := range m.features {
		floats.AddScaled(odds, m.weights[i], f)
	}
	m.bits, m.spread = 0, 0
	for example, x := range odds {
		p := 1 / (1 + math.Exp(-min(max(x, -30), 30)))
		right := 1 - p
		if m.residual[example] = -p; example < m.positives {
			m.residual[example], right = 1-p, p
		}
		m.variance[example] = p * (1 - p)
		m.spread += m.variance[example]
		m.bits -= math.Log2(right)
	}
	return m.bits
}

// moments returns a feature's gradient, its weighted sum and its weighted sum of squares.
func (m *logistic) moments(v sparse) (gradient, sum, squares float64) {
	for i, example := range v.examples {
		x := float64(v.values[i])
		gradient += x * m.residual[example]
		sum += x * m.variance[example]
		squares += x * x * m.variance[example]
	}
	return gradient, sum, squares
}

// roughGain estimates the bits that a feature would save if the others kept their weights.
func (m *logistic) roughGain(v sparse) float64 {
	gradient, sum, squares := m.moments(v)
	return scoreBits(gradient, squares-sum*sum/m.spread, squares)
}

// gain estimates the bits that a feature would save once all weights are refitted.
func (m *logistic) gain(v sparse) float64 {
	gradient, _, squares := m.moments(v)
	cross := mat.NewVecDense(len(m.features), nil)
	for j, f := range m.features {
		dot := 0.0
		for i, example := range v.examples {
			dot += float64(v.values[i]) * m.variance[example] * f[example]
		}
		cross.SetVec(j, dot)
	}
	var solved mat.VecDense
	if m.hessian.SolveVecTo(&solved, cross) != nil {
		return 0
	}
	return scoreBits(gradient, squares-mat.Dot(cross, &solved), squares)
}

// scoreBits is Rao's score test, in bits.
func scoreBits(gradient, information, squares float64) float64 {
	if information <= 1e-4*squares {
		return 0
	}
	return gradient * gradient / information / (2 * math.Ln2)
}
