package erm

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/structure"
	"folearn/structure/input"
)

// Kind says what the labels of examples are.
type Kind string

// The kinds of label. With Guess, numbers are a quantity unless they are a few whole ones that repeat.
const (
	Guess    Kind = ""
	Classes  Kind = "classes"
	Quantity Kind = "quantity"
)

// mostNumberedClasses is the most different numbers that are taken for classes, as digits are.
const mostNumberedClasses = 10

// quantityLabels stands where a list of labels is expected: a quantity has just one, nameless.
var quantityLabels = []string{""}

func isQuantity(labels []string) bool { return len(labels) == 1 }

// looksLikeQuantity reports whether the labels are numbers that are too many or too fine to be
// classes. Among many numbers, a few other values are faults, and no reason for classes.
func looksLikeQuantity(x *input.Examples) bool {
	seen, whole := map[string]bool{}, true
	var numbers, others int
	for _, label := range x.Labels {
		if value, ok := parseQuantity(label); ok {
			numbers++
			if len(seen) <= mostNumberedClasses {
				seen[label], whole = true, whole && value == math.Trunc(value)
			}
		} else if label != "" {
			others++
		}
	}
	if len(seen) > mostNumberedClasses {
		return numbers > 4*others
	}
	if others > 0 || len(seen) <= 2 {
		return false
	}
	mostlyDistinct := len(seen) > 3 && 2*len(seen) > numbers
	return !whole || mostlyDistinct
}

func parseQuantity(label string) (float64, bool) {
	const most = 1e100 // so that squares stay finite
	if !structure.IsNumber(label) {
		return 0, false
	}
	value, err := strconv.ParseFloat(label, 64)
	return value, err == nil && math.Abs(value) < most
}

// FormatQuantity writes a computed number without the error of binary arithmetic. It
// returns the empty text for NaN, which stands for a missing value.
func FormatQuantity(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 13, 64), 64) // it was just printed
	return strconv.FormatFloat(rounded+0, 'f', -1, 64)
}

// worstRows returns the examples whose quantity is predicted worst.
func (t *task) worstRows(examples labelled, predicted []float64) []Mistake {
	off := func(i int) float64 { return math.Abs(examples.quantities[i] - predicted[i]) }
	var worst []int
	for i, value := range examples.quantities {
		if off(i) > 1e-12*math.Abs(value) {
			worst = append(worst, i)
		}
	}
	slices.SortStableFunc(worst, func(a, b int) int { return cmp.Compare(off(b), off(a)) })
	return lists.Map(firstMistakes(worst), func(i int) Mistake {
		m := t.mistake(examples, i, negative)
		m.Label, m.Predicted = FormatQuantity(examples.quantities[i]), FormatQuantity(predicted[i])
		return m
	})
}

// distance returns how far a predicted quantity lies from the true one.
func (m Mistake) distance() float64 {
	actual, _ := parseQuantity(m.Label)
	predicted, _ := parseQuantity(m.Predicted)
	return math.Abs(actual - predicted)
}

// Residuals sums up how far the predictions of a quantity lie from it.
type Residuals struct {
	// Squares is the sum of the squared errors, and BaselineSquares that of always predicting
	// the mean in training. An example with no prediction gets that mean.
	Squares, BaselineSquares float64

	count, mean, spread float64 // of the true values; the last is a sum of squares too
}

func newResiduals(actual, predicted []float64, baseline float64) *Residuals {
	r := new(Residuals)
	for i, value := range actual {
		one := Residuals{count: 1, mean: value, BaselineSquares: (value - baseline) * (value - baseline)}
		one.Squares = (value - predicted[i]) * (value - predicted[i])
		if math.IsNaN(one.Squares) {
			one.Squares = one.BaselineSquares
		}
		r.add(one)
	}
	return r
}

func (r *Residuals) add(other Residuals) {
	count, apart := max(1, r.count+other.count), other.mean-r.mean
	r.Squares += other.Squares
	r.BaselineSquares += other.BaselineSquares
	r.spread += other.spread + apart*apart*r.count*other.count/count
	r.mean, r.count = r.mean+apart*other.count/count, r.count+other.count
}

// RMSE returns the root of the mean squared error.
func (r *Residuals) RMSE() float64 { return math.Sqrt(r.Squares / max(1, r.count)) }

// R2 returns the share of the quantity's variance that the predictions explain. It is
// negative if they are worse than the mean of these examples, and NaN if there is no variance to explain.
func (r *Residuals) R2() float64 {
	switch {
	case r.spread > 0:
		return 1 - r.Squares/r.spread
	case r.Squares == 0 && r.count > 1: // a constant, and predicted exactly
		return 1
	}
	return math.NaN()
}

// Baseline returns the residuals of always predicting the mean in training.
func (r *Residuals) Baseline() *Residuals {
	baseline := *r
	baseline.Squares = r.BaselineSquares
	return &baseline
}
