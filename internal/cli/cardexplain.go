package cli

import (
	"fmt"
	"math"
	"strings"

	"folearn/erm"
	"folearn/logic"
	"folearn/structure"
)

// This file has what explain prints of scorecards and quantities.

// explainedSum is the lines that gave one tuple the points of one sum.
type explainedSum struct {
	Label  string          `json:"label,omitempty"`
	Points *float64        `json:"points"` // null if a line multiplies a missing value
	Base   float64         `json:"base"`
	Lines  []explainedLine `json:"lines"`
}

type explainedLine struct {
	Points  *float64 `json:"points"`
	Formula string   `json:"formula,omitempty"` // that holds
	Term    string   `json:"term,omitempty"`
	Value   *float64 `json:"value,omitempty"`
	text    string
}

// ifKnown returns a value without the error of binary arithmetic, or nil if it is missing.
func ifKnown(value float64) *float64 {
	var rounded float64
	if _, err := fmt.Sscan(erm.FormatQuantity(value), &rounded); err != nil || math.IsInf(value, 0) {
		return nil
	}
	return &rounded
}

func explainLine(c erm.Contribution) explainedLine {
	line := explainedLine{Points: ifKnown(c.Points)}
	if f := c.Line.Condition(); f != nil {
		line.Formula, line.text = f.String(), logic.Pretty(f, formulaWidth)
		return line
	}
	var reasons []string
	if c.Line.Each != 0 {
		reasons = append(reasons, signed(c.Line.Each)+" each")
	}
	if c.Range != nil {
		line.Formula = c.Range.Of(c.Line.Term).String()
		reasons = append(reasons, c.Range.String())
	}
	line.Term, line.Value, line.text = c.Line.Term.String(), ifKnown(c.Value), line.Formula
	switch {
	case line.Value != nil:
		line.text = fmt.Sprintf("%s is %s (%s)", line.Term, erm.FormatQuantity(c.Value), strings.Join(reasons, "; "))
	case c.Range == nil:
		line.text = line.Term + " is missing"
	}
	return line
}

// explainCard fills in the lines that gave a tuple its points, and what follows from these.
func (x *explanation) explainCard(e *env, m *erm.Model, s *structure.Structure, tuple []structure.Element) error {
	all, err := m.Contributions(e.ctx, s, tuple)
	if err != nil {
		return err
	}
	points := make([]float64, len(all))
	for i, contributions := range all {
		sum := explainedSum{Label: m.Card.Sums[i].Label, Base: m.Card.Sums[i].Base, Lines: []explainedLine{}}
		points[i] = sum.Base
		for _, c := range contributions {
			points[i] += c.Points
			sum.Lines = append(sum.Lines, explainLine(c))
		}
		sum.Points = ifKnown(points[i])
		x.Sums = append(x.Sums, sum)
	}
	if m.IsQuantity() {
		x.Label = erm.FormatQuantity(points[0])
		return nil
	}
	winner := m.Card.Winner(points...)
	x.Label, x.Probability = m.Labels()[winner], shownProbability(m.Card.Probabilities(points...), winner)
	return nil
}

func (x *explanation) printSums(e *env) {
	orUnknown := func(points *float64, format func(float64) string) string {
		if points == nil {
			return "?"
		}
		return format(*points)
	}
	name := strings.Join(x.Tuple, ", ")
	switch {
	case x.Probability == nil:
		e.printf("The prediction for %s is %s.\n", name, orUnknown(x.Sums[0].Points, erm.FormatQuantity))
	case len(x.Sums) == 1:
		e.printf("%s. The probability of %s is %s.\n", x.headline(), x.Sums[0].Label, percent(*x.Probability))
	default:
		e.printf("%s, with a probability of %s.\n", x.headline(), percent(*x.Probability))
	}
	for _, sum := range x.Sums {
		var rows pointRows
		rows.add(erm.FormatQuantity(sum.Base), "to start with")
		for _, line := range sum.Lines {
			rows.add(orUnknown(line.Points, signed), line.text)
		}
		total := "in all"
		if sum.Label != "" {
			total = "points for " + sum.Label
		}
		rows.add(orUnknown(sum.Points, erm.FormatQuantity), total)
		e.printf("\n%s\n", rows)
	}
}
