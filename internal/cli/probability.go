package cli

import (
	"io"
	"slices"
	"strconv"

	"folearn/erm"
	"folearn/internal/lists"
	"folearn/internal/sheet"
	"folearn/structure"
	"folearn/structure/load"
)

// withProbabilities labels the tuples, or else those that predict would list, and says how likely each label is.
func (c *predictCmd) withProbabilities(e *env, m *erm.Model, s *structure.Structure, tuples *load.Examples) error {
	if tuples == nil {
		tuples = &load.Examples{Arity: len(m.Variables)}
		if err := m.PredictAll(e.ctx, s, func(tuple []structure.Element, _ string) bool {
			tuples.Names = append(tuples.Names, lists.Map(tuple, s.Name)...)
			tuples.Labels = append(tuples.Labels, "")
			return true
		}); err != nil {
			return err
		}
	}
	predictions, err := m.Predictions(e.ctx, s, tuples)
	if err != nil {
		return err
	}
	return e.buffered(func(w io.Writer) error {
		if c.JSON {
			return writeProbabilitiesJSON(w, m, tuples, predictions)
		}
		return writeProbabilities(w, m, c.header(m, tuples.Arity), tuples, predictions)
	})
}

// writeProbabilities puts before the label: a scorecard's points or, of more than two labels,
// the probability of each, and then the column probability.
func writeProbabilities(w io.Writer, m *erm.Model, header []string, tuples *load.Examples, all []erm.Prediction) error {
	labels, hasPoints := m.Labels(), m.Card != nil && len(m.Card.Sums) == 1
	var added []string
	if hasPoints {
		added = []string{"points"}
	} else if len(labels) > 2 {
		added = lists.Map(labels, func(label string) string { return "probability_" + label })
	}
	table := sheet.NewWriter(w, slices.Insert(slices.Clone(header), len(header)-1, append(added, "probability")...)...)
	format := func(probability float64) string { return strconv.FormatFloat(probability, 'g', 6, 64) }
	var row []string
	for i, p := range all {
		row = append(row[:0], tuples.Tuple(i)...)
		if hasPoints {
			row = append(row, erm.FormatQuantity(p.Points[0]))
		} else if len(labels) > 2 {
			row = append(row, lists.Map(p.Probabilities, format)...)
		}
		row = append(row, format(probabilityOf(labels, p)), p.Label)
		if err := table.Write(row...); err != nil {
			return err
		}
	}
	return table.Flush()
}

func probabilityOf(labels []string, p erm.Prediction) float64 {
	return p.Probabilities[ofProbability(len(labels), slices.Index(labels, p.Label))]
}

func writeProbabilitiesJSON(w io.Writer, m *erm.Model, tuples *load.Examples, all []erm.Prediction) error {
	labels, array := m.Labels(), jsonArray{w: w}
	for i, p := range all {
		row := labelledTuple{Tuple: tuples.Tuple(i), Probability: new(probabilityOf(labels, p)), Label: p.Label}
		if len(p.Points) == 1 {
			row.Points = &p.Points[0]
		}
		if len(labels) > 2 {
			row.Probabilities = map[string]float64{}
			for k, label := range labels {
				row.Probabilities[label] = p.Probabilities[k]
			}
		}
		if err := array.add(row); err != nil {
			return err
		}
	}
	return array.end("\n")
}
