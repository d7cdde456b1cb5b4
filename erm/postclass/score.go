package postclass

// Where many ordered columns each say a little, the natural monotone rule is a
// weighted sum with some exceptions. Logistic regression, kept to the columns'
// directions, gives the weights. The exceptions then make the rule right on the
// same rows as any other form of it.

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"folearn/logic"
	"folearn/structure"
)

// A summand is an ordered column of numbers in the sum.
type summand struct {
	feature int
	values  []float64 // by level, turned round if the column falls; NaN if missing
	weight  float64
}

type score struct {
	summands  []summand
	threshold float64
}

func (s score) sum(v *vector) (total float64) {
	for _, part := range s.summands {
		total += part.weight * part.values[v.levels[part.feature]]
	}
	return total
}

// holds is false if a value is missing, as the formula is.
func (s score) holds(v *vector) bool { return s.sum(v) >= s.threshold }

func (s score) fails(v *vector) bool { return !s.holds(v) }

func (c *encoding) summands() []summand {
	var all []summand
	for j, f := range c.features {
		if f.op == logic.Eq || f.column.Kind() != structure.Number {
			continue
		}
		part := summand{feature: j}
		for _, code := range slices.Concat([]int64{f.lowest}, f.codes) {
			value, _ := strconv.ParseFloat(f.column.Format(code), 64)
			part.values = append(part.values, value*map[logic.Op]float64{logic.Ge: 1, logic.Le: -1}[f.op])
		}
		if f.lowest == f.codes[0] {
			part.values[0] = math.NaN()
		}
		all = append(all, part)
	}
	return all
}

// fitScore returns a sum of at least two columns that separates the vectors well, or false.
func (c *encoding) fitScore(accepted, rejected []*vector) (score, bool) {
	parts, rows := c.summands(), slices.Concat(accepted, rejected)
	if len(parts) < 2 || len(accepted) == 0 || len(rejected) == 0 {
		return score{}, false
	}
	columns, spreads := make([][]float64, len(parts)), make([]float64, len(parts))
	for j, part := range parts {
		for _, v := range rows {
			columns[j] = append(columns[j], part.values[v.levels[part.feature]])
		}
		spreads[j] = standardise(columns[j])
	}
	weights := regress(columns, len(accepted))
	strongest := floats.MaxIdx(weights)
	var s score
	for j, part := range parts {
		if weights[j] > weights[strongest]/6 {
			// The strongest column weighs 3, and one digit is enough for the others.
			part.weight = rounded(3*weights[j]/weights[strongest]*spreads[strongest]/spreads[j], 1)
			s.summands = append(s.summands, part)
		}
	}
	return s, len(s.summands) >= 2 && s.chooseThreshold(rows, len(accepted))
}

// standardise gives the values mean 0 and deviation 1, with 0 for the missing, and returns the old deviation.
func standardise(values []float64) float64 {
	mean, spread := stat.MeanStdDev(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
	for i, value := range values {
		values[i] = (value - mean) / spread
		if math.IsNaN(values[i]) {
			values[i] = 0
		}
	}
	return spread
}

// regress returns non-negative weights for rows of which the first are positive, by projected gradient descent.
func regress(columns [][]float64, positives int) []float64 {
	const rounds, ridge = 200, 0.03
	weights, bias := make([]float64, len(columns)), 0.0
	residual := make([]float64, len(columns[0]))
	rate := 4 / float64(len(columns)+1) / float64(len(residual))
	for range rounds {
		clear(residual)
		for j, column := range columns {
			floats.AddScaled(residual, weights[j], column)
		}
		for i, sum := range residual {
			residual[i] = 1 / (1 + math.Exp(-sum-bias))
			if i < positives {
				residual[i]--
			}
		}
		bias -= rate * floats.Sum(residual)
		for j, column := range columns {
			weights[j] = max(0, weights[j]-rate*(floats.Dot(residual, column)+ridge*float64(len(residual))*weights[j]))
		}
	}
	return weights
}

func rounded(x float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return short
}

// chooseThreshold takes a short number in the gap that leaves the fewest
// exceptions. It stays clear of every sum, so rounding cannot change a label.
func (s *score) chooseThreshold(rows []*vector, positives int) bool {
	type point struct {
		sum  float64
		gain int
	}
	var points []point
	margin := 0.0
	for i, v := range rows {
		if p := (point{s.sum(v), 1}); !math.IsNaN(p.sum) {
			if i < positives {
				p.gain = -1
			}
			points = append(points, p)
		}
	}
	for _, part := range s.summands {
		margin += 1e-9 * part.weight * max(math.Abs(part.values[len(part.values)-1]), math.Abs(part.values[1]))
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.sum, b.sum) })
	best, most, gain := -1, 0, 0
	for i := 0; i+1 < len(points); i++ {
		gain += points[i].gain
		if gain > most && points[i+1].sum-points[i].sum > 4*margin {
			best, most = i, gain
		}
	}
	for digits := 1; best >= 0 && digits <= 17; digits++ {
		low, high := points[best].sum, points[best+1].sum
		s.threshold = rounded((low+high)/2, digits)
		if low+margin < s.threshold && s.threshold < high-margin {
			return true
		}
	}
	return false
}

func (c *encoding) scoreFormula(s score) logic.Formula {
	number := func(x float64) logic.Number {
		n, _ := logic.ParseNumber(strconv.FormatFloat(x, 'g', -1, 64)) // a finite float is always a number
		return n
	}
	var sum logic.Term
	for _, part := range s.summands {
		f, weight, op := c.features[part.feature], part.weight, logic.Add
		if f.op == logic.Le && sum == nil {
			weight = -weight
		} else if f.op == logic.Le {
			op = logic.Sub
		}
		product := f.value()
		if weight != 1 {
			product = logic.Arith{Op: logic.Mul, Left: number(weight), Right: product}
		}
		if sum != nil {
			product = logic.Arith{Op: op, Left: sum, Right: product}
		}
		sum = product
	}
	return logic.Compare{Op: logic.Ge, Left: sum, Right: number(s.threshold)}
}
