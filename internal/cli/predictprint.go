package cli

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/internal/sheet"
	"folearn/internal/structure/document"
	"folearn/structure"
	"folearn/structure/load"
)

// labelledTuple is a line of what predict prints.
type labelledTuple struct {
	Tuple         []string           `json:"tuple"`
	Context       *string            `json:"context,omitempty"`
	Points        *float64           `json:"points,omitempty"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	Probability   *float64           `json:"probability,omitempty"`
	Label         string             `json:"label"`

	perLabel []float64 // the Probabilities in the order of the model's labels; only JSON needs the map
}

// forJSON fills in the Probabilities.
func (t labelledTuple) forJSON(labels []string) labelledTuple {
	if t.perLabel != nil {
		t.Probabilities = map[string]float64{}
	}
	for i, probability := range t.perLabel {
		t.Probabilities[labels[i]] = probability
	}
	return t
}

// appendCells appends the line's cells of CSV.
func (t labelledTuple) appendCells(cells []string) []string {
	format := func(probability float64) string { return strconv.FormatFloat(probability, 'g', 6, 64) }
	cells = append(cells, t.Tuple...)
	if t.Context != nil {
		cells = append(cells, *t.Context)
	}
	if t.Points != nil {
		cells = append(cells, erm.FormatQuantity(*t.Points))
	}
	for _, probability := range t.perLabel {
		cells = append(cells, format(probability))
	}
	if t.Probability != nil {
		cells = append(cells, format(*t.Probability))
	}
	return append(cells, t.Label)
}

// print labels the tuples, or if they are nil, those of the model's sorts.
func (c *predictCmd) print(e *env, w io.Writer, m *erm.Model, s *structure.Structure, tuples *load.Examples) error {
	predict := predictLabels
	if c.Probability {
		predict = predictProbabilities
	} else if c.Context {
		predict = predictInContext
	}
	if c.JSON {
		array, labels := jsonArray{w: w}, m.Labels()
		add := func(t labelledTuple) bool { return array.add(t.forJSON(labels)) == nil } // end repeats the error
		if err := predict(e.ctx, m, s, tuples, add); err != nil {
			return err
		}
		return array.end("\n")
	}
	table := sheet.NewWriter(w, c.header(m, tuples)...)
	var cells []string
	if err := predict(e.ctx, m, s, tuples, func(t labelledTuple) bool {
		cells = t.appendCells(cells[:0])
		return table.Write(cells...) == nil // Flush repeats the error
	}); err != nil {
		return err
	}
	return table.Flush()
}

// header names the columns: those of a tuple, those that flags add, and that of the label.
func (c *predictCmd) header(m *erm.Model, tuples *load.Examples) []string {
	vars := m.Variables
	if tuples != nil && tuples.Arity != len(vars) {
		vars = learn.Variables(tuples.Arity)
	}
	if c.Context {
		return append(variableNames(learn.Variables(len(vars))), "context", "label")
	}
	_, columns := c.layout(m)
	if len(columns) != len(vars)+1 {
		columns = append(variableNames(vars), "label")
	}
	header, label := slices.Clone(columns[:len(vars)]), columns[len(vars)]
	if m.Condition != "" {
		label += " " + string(m.Condition)
	}
	if !c.Probability {
		return append(header, label)
	}
	if labels := m.Labels(); len(labels) > 2 {
		header = append(header, lists.Map(labels, func(label string) string { return "probability_" + label })...)
	} else if m.Card != nil && len(m.Card.Sums) == 1 {
		header = append(header, "points")
	}
	return append(header, "probability", label)
}

// predictLabels yields each tuple with its label, until yield returns false. Nil stands for all of the model's sorts.
func predictLabels(
	ctx context.Context, m *erm.Model, s *structure.Structure, tuples *load.Examples, yield func(labelledTuple) bool,
) error {
	if tuples == nil {
		var names []string
		return m.PredictAll(ctx, s, func(tuple []structure.Element, label string) bool {
			names = names[:0]
			for _, element := range tuple {
				names = append(names, s.Name(element))
			}
			return yield(labelledTuple{Tuple: names, Label: label})
		})
	}
	labels, err := m.Predict(ctx, s, tuples)
	for i, label := range labels {
		if err != nil || !yield(labelledTuple{Tuple: tuples.Tuple(i), Label: label}) {
			break
		}
	}
	return err
}

// predictInContext is predictLabels for a string or tree, and adds where each tuple stands in it.
// Without tuples it yields only the matches.
func predictInContext(
	ctx context.Context, m *erm.Model, s *structure.Structure, tuples *load.Examples, yield func(labelledTuple) bool,
) error {
	d := document.Of(s)
	if d == nil {
		return usagef("--context has no effect unless the structure is a string or a tree")
	}
	inContext := func(tuple []structure.Element, label string) bool {
		around := strings.Join(lists.Map(tuple, d.Context), "  ")
		return yield(labelledTuple{Tuple: namesIn(s, tuple), Context: &around, Label: label})
	}
	if tuples == nil {
		return m.PredictAll(ctx, s, func(tuple []structure.Element, label string) bool {
			isMatch := label != m.Default || len(m.Rules) != 1
			return !isMatch || inContext(tuple, label)
		})
	}
	_, elements, err := tuples.Resolve(s)
	if err != nil {
		return err
	}
	return predictLabels(ctx, m, s, tuples, func(t labelledTuple) bool {
		tuple := elements[:tuples.Arity]
		elements = elements[tuples.Arity:]
		return inContext(tuple, t.Label)
	})
}

// predictProbabilities is predictLabels with the probabilities, and with the points of a scorecard of two labels.
func predictProbabilities(
	ctx context.Context, m *erm.Model, s *structure.Structure, tuples *load.Examples, yield func(labelledTuple) bool,
) error {
	if tuples == nil {
		tuples = &load.Examples{Arity: len(m.Variables)}
		if err := predictLabels(ctx, m, s, nil, func(t labelledTuple) bool {
			tuples.Names = append(tuples.Names, t.Tuple...)
			tuples.Labels = append(tuples.Labels, "")
			return true
		}); err != nil {
			return err
		}
	}
	predictions, err := m.Predictions(ctx, s, tuples)
	if err != nil {
		return err
	}
	labels := m.Labels()
	for i, p := range predictions {
		t := labelledTuple{Tuple: tuples.Tuple(i), Label: p.Label}
		t.Probability = shownProbability(p.Probabilities, slices.Index(labels, p.Label))
		if len(labels) > 2 {
			t.perLabel = p.Probabilities
		} else if len(p.Points) == 1 {
			t.Points = &p.Points[0]
		}
		if !yield(t) {
			break
		}
	}
	return nil
}

// shownProbability picks the probability to print: that of the positive one of two labels, or else of the given label.
func shownProbability(probabilities []float64, given int) *float64 {
	if len(probabilities) == 2 {
		return &probabilities[1]
	}
	return &probabilities[given]
}
