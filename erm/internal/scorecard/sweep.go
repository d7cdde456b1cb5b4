package scorecard

// quadratic is the loss to second order, as a function of the weights of some parts, of which
// any subset may be in use. It keeps the best weights of that subset, and what it would gain
// or lose to take or drop each other part, by the sweep operator (Goodnight, 1979). One
// change costs the square of the number of parts.
type quadratic struct {
	// lower is the lower triangle of a symmetric matrix. Its last row is the linear term.
	lower    [][]float64
	diagonal []float64 // before any sweep
	inUse    []bool
	column   []float64
}

// newQuadratic returns w'Hw/2 - b'w with no part in use. It takes over the triangle of H.
func newQuadratic(curvature [][]float64, b []float64) *quadratic {
	q := &quadratic{lower: append(curvature, append(b, 0)), inUse: make([]bool, len(b)), column: make([]float64, len(b)+1)}
	for i, row := range curvature {
		q.diagonal = append(q.diagonal, row[i])
	}
	return q
}

func (q *quadratic) at(i, j int) float64 { return q.lower[max(i, j)][min(i, j)] }

// weight returns the best weight of a part in use.
func (q *quadratic) weight(i int) float64 { return q.lower[len(q.inUse)][i] }

// variance returns how uncertain that weight is.
func (q *quadratic) variance(i int) float64 { return -q.lower[i][i] }

// worth returns by how much the loss is lower with a part than without.
func (q *quadratic) worth(i int) float64 {
	b, pivot := q.weight(i), q.lower[i][i]
	switch {
	case q.inUse[i]:
		return b * b / (2 * -pivot)
	case q.isSpanned(i):
		return 0
	}
	return b * b / (2 * pivot)
}

// isSpanned reports whether the parts in use can stand in for another.
func (q *quadratic) isSpanned(i int) bool { return q.lower[i][i] <= 1e-9*q.diagonal[i] }

// toggle takes a part into use, or drops it.
func (q *quadratic) toggle(k int) {
	pivot := q.lower[k][k]
	for i := range q.column {
		q.column[i] = q.at(i, k)
	}
	for i, row := range q.lower {
		factor := q.column[i] / pivot
		for j, v := range q.column[:len(row)] {
			row[j] -= factor * v
		}
	}
	sign := 1.0
	if q.inUse[k] {
		sign = -1
	}
	for i, v := range q.column {
		q.lower[max(i, k)][min(i, k)] = sign * v / pivot
	}
	q.lower[k][k], q.inUse[k] = -1/pivot, !q.inUse[k]
}

// fix gives a part in use a set weight, and lets the others make up for it.
func (q *quadratic) fix(k int, weight float64) {
	q.lower[len(q.inUse)][k] -= weight
	q.toggle(k)
}

// solve returns the change of the weights in use that a gradient calls for.
func (q *quadratic) solve(gradient []float64) []float64 {
	change := make([]float64, len(gradient))
	for i := range change {
		for j := 0; q.inUse[i] && j < len(gradient); j++ {
			if q.inUse[j] {
				change[i] -= q.at(i, j) * gradient[j]
			}
		}
	}
	return change
}
