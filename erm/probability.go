package erm

import (
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/structure"
	"folearn/structure/input"
)

// Prediction is all that a model says of one tuple.
type Prediction struct {
	// Label is the label, or the quantity as a decimal. That is empty if the model multiplies a missing value.
	Label string
	// Probabilities are those of [Model.Labels], in that order. A quantity has none.
	Probabilities []float64
	// Points are those of each sum of the model's Card.
	Points []float64
}

// Predictions is [Model.Predict] with probabilities and points. Without a Card, the
// probability of a label is its share among the training examples that were given the
// same label as the tuple. A model that does not know these is sure of its answer.
func (m *Model) Predictions(ctx context.Context, s *structure.Structure, tuples *input.Examples) ([]Prediction, error) {
	v, err := m.applyToNamed(ctx, s, tuples)
	if err != nil {
		return nil, err
	}
	labels, predictions := m.Labels(), make([]Prediction, len(v.classes))
	for i := range predictions {
		predictions[i] = Prediction{m.labelOf(v, i, labels), m.probabilities(v, i, len(labels)), v.pointsOf(i)}
	}
	return predictions, nil
}

// outputs is what a model says of some tuples.
type outputs struct {
	classes []class
	points  [][]float64 // by sum of a scorecard
}

func (v outputs) pointsOf(tuple int) []float64 {
	if v.points == nil {
		return nil
	}
	return lists.Map(v.points, func(points []float64) float64 { return points[tuple] })
}

func (m *Model) labelOf(v outputs, tuple int, labels []string) string {
	if m.IsQuantity() {
		return FormatQuantity(v.points[0][tuple])
	}
	return labels[v.classes[tuple]]
}

func (m *Model) probabilities(v outputs, tuple, labels int) []float64 {
	if m.IsQuantity() {
		return nil
	}
	if m.Card != nil {
		return m.Card.Probabilities(v.pointsOf(tuple)...)
	}
	shares, given := make([]float64, labels), v.classes[tuple]
	if m.Confusion == nil {
		shares[given] = 1
		return shares
	}
	// One more example, shared among the labels, keeps a few from making the model sure.
	all := 1.0
	for _, row := range m.Confusion {
		all += float64(row[given])
	}
	for label, row := range m.Confusion {
		shares[label] = (float64(row[given]) + 1/float64(labels)) / all
	}
	return shares
}

// isSquare reports whether a table has n rows of n counts.
func isSquare(table [][]int, n int) bool {
	isOff := func(row []int) bool { return len(row) != n || slices.Min(row) < 0 }
	return len(table) == n && !slices.ContainsFunc(table, isOff)
}
