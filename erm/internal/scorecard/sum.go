package scorecard

import (
	"math"
	"slices"

	"folearn/erm/internal/feature"
)

const unbounded = math.MaxInt

// sum is a sum that is being learned.
type sum struct {
	*learner
	label   int
	parts   []*part
	margins []float64 // of each example: the logarithm of its odds, or its quantity in deviations
	odds    []float64 // the exponential of each margin; nil unless there are more than two labels
	prior   float64   // the margin of the label's share
	budget  int       // the most atoms, or unbounded

	gradient  []float64 // of the likelihood, by each margin
	slopes    []slope
	noise     float64 // the variance of a quantity around its margin
	precision float64 // of the prior of the weights
}

// columnPrice is the price of naming a column, which is less once a part has done so.
func (l *learner) columnPrice(c *column) float64 {
	among := math.Log2(1 + float64(l.used))
	if c.users > 0 {
		return l.price * among
	}
	bits := max(float64(c.source.Bits), among)
	return l.price*bits + lengthPrice*bits*bits
}

// priceOf returns the loss that a part must save.
func (l *learner) priceOf(tests []test, linear *column) float64 {
	price := l.price*partBits + leastShare*float64(l.size)
	if linear != nil {
		return price + l.columnPrice(linear)
	}
	for _, t := range tests {
		price += l.columnPrice(t.column) + l.price*t.choiceBits()
		if bits := float64(t.source.Bits); len(tests) > 1 && t.source.Op != feature.Attribute {
			price += 2 * lengthPrice * bits * bits // the reader has to take in the term once more
		}
	}
	return price + jointPrice*float64(len(tests)-1)
}

// noteUse notes that a part is taken into use, with a change of 1, or dropped.
func (l *learner) noteUse(p *part, change int) {
	for _, c := range p.columns() {
		l.used -= min(1, c.users)
		c.users += change
		l.used += min(1, c.users)
	}
}

// precisionOf returns how strongly a part's weight is drawn to 0. The prior has the
// heavy tails of Student's distribution, so a weight that is clearly large is drawn less.
func (s *sum) precisionOf(p *part) float64 {
	if !s.isShrunk(p) {
		return 1e-6
	}
	return s.precision * (tails + 1) / (tails + max(1, s.precision*p.weight*p.weight))
}

// isShrunk reports whether a part's weight has a prior. The base has none, nor has a
// multiple in a quantity, so that a law comes out exact.
func (s *sum) isShrunk(p *part) bool {
	return p.tests != nil || p.linear != nil && s.quantities == nil
}

// approximate returns the loss near the present weights, with the sum's own parts in use.
// They come first among the given ones.
func (s *sum) approximate(parts []*part) *quadratic {
	matrix, b := s.curvature(parts), make([]float64, len(parts), len(parts)+1)
	s.parallel(len(parts), func(i int) {
		b[i] = parts[i].dot(s.gradient)
		for j, other := range s.parts {
			b[i] += matrix[max(i, j)][min(i, j)] * other.weight
		}
	})
	for i, p := range parts {
		matrix[i][i] += s.precisionOf(p)
	}
	q := newQuadratic(matrix, b)
	for i, p := range s.parts {
		if q.isSpanned(i) {
			s.noteUse(p, -1)
		} else {
			q.toggle(i)
		}
	}
	return q
}

// improve takes the proposals that pay their price, drops the parts that no longer do, and
// refits all weights. It returns the loss that this should save, beyond the prices.
func (s *sum) improve(proposals []proposal) (saved float64) {
	parts, known := slices.Clone(s.parts), map[uint64]bool{}
	for _, p := range parts {
		known[p.key] = true
	}
	for _, p := range proposals {
		if len(parts) < len(s.parts)+s.breadth+len(s.parts)/2 && !known[p.key()] {
			known[p.key()], parts = true, append(parts, s.newPart(p))
		}
	}
	q := s.approximate(parts)
	saved = s.choose(q, parts)
	s.parts = nil
	for i, p := range parts {
		if !q.inUse[i] {
			p.setWeight(0, s.margins)
			continue
		}
		p.setWeight(q.weight(i), s.margins)
		p.strength, s.parts = q.worth(i), append(s.parts, p)
	}
	s.secondStep(q, parts)
	s.updateOdds()
	s.estimatePrecision(q, parts)
	return saved
}

// secondStep takes a second step of Newton's method with the curvature of the first.
func (s *sum) secondStep(q *quadratic, parts []*part) {
	if s.quantities != nil {
		return // the first was exact
	}
	s.differentiate()
	gradient := make([]float64, len(parts))
	for i, p := range parts {
		if q.inUse[i] {
			gradient[i] = p.dot(s.gradient) - s.precisionOf(p)*p.weight
		}
	}
	for i, change := range q.solve(gradient) {
		parts[i].setWeight(parts[i].weight+change, s.margins)
	}
}

// estimatePrecision fits the prior to the weights, by MacKay's update of the evidence.
func (s *sum) estimatePrecision(q *quadratic, parts []*part) {
	var free, squares float64
	for i, p := range parts {
		if q.inUse[i] && s.isShrunk(p) {
			free += max(0, 1-s.precisionOf(p)*q.variance(i))
			squares += p.weight * p.weight * s.precisionOf(p) / s.precision
		}
	}
	if squares > 0 {
		s.precision = max(shrinkage*free/squares, leastPrecision)
	}
	if s.quantities == nil {
		s.precision = min(s.precision, mostPrecision)
	}
}
