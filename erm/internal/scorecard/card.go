// Package scorecard learns sums of points over short formulas, for labels that many
// small causes add up to, and for quantities. Such a sum is a term of FOCN or FOWA.
//
// [Learn] runs the default search's features on gradients: it adds those that most lower
// the loss, refits all weights with shrinkage, and stops when no feature pays for its
// length. docs/scorecards.md has the method. Most programs use it through erm.Fit.
package scorecard

import (
	"math"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/logic"
)

// Card turns a tuple into points, and points into probabilities.
type Card struct {
	// Sums has one sum for a quantity, and one for the positive of two labels. More labels
	// have a sum each, and the first with the most points wins.
	Sums []Sum `json:"sums"`
	// Doubling is the number of points that double a label's odds, which are even at 0.
	// It is 0 for a quantity, whose points are the prediction.
	Doubling float64 `json:"doubling,omitempty"`
	// Least is the least number of points that gives the positive of two labels.
	Least int `json:"least,omitempty"`
}

// Sum adds up the points of some lines, the weightiest first.
type Sum struct {
	Label string  `json:"label,omitempty"`
	Base  float64 `json:"base"`
	Lines []Line  `json:"lines"`
}

// Line gives points for the value of one term. A formula is the term [logic.Indicator].
type Line struct {
	Term logic.Term
	// Each is the number of points for each unit of Term.
	Each float64
	// Steps add their points where they hold. Those of one comparison are in ascending order.
	Steps []Step
}

// Step compares the term of its line with a number, a date or a text.
type Step struct {
	Op     logic.Op
	Value  logic.Term // nil for the step that holds where the term is missing
	Points float64
}

// IsQuantity reports whether the card predicts a number, and not a label.
func (c *Card) IsQuantity() bool { return c.Doubling == 0 }

// Probabilities returns the probability of each label, given the points of each sum. Of
// two labels, the positive one is the second.
func (c *Card) Probabilities(points ...float64) []float64 {
	if len(points) == 1 {
		points = []float64{0, points[0]}
	}
	most, total := slices.Max(points), 0.0
	shares := make([]float64, len(points))
	for i, p := range points {
		shares[i] = math.Exp2((p - most) / c.Doubling)
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// Winner returns the place in [Card.Probabilities] of the label that the points give.
func (c *Card) Winner(points ...float64) int {
	switch {
	case len(points) > 1:
		return slices.Index(points, slices.Max(points))
	case points[0] >= float64(c.Least):
		return 1
	}
	return 0
}

// Formula says that a label wins, unless a later one does. The label is a place in
// [Card.Probabilities] other than the first.
func (c *Card) Formula(label int) logic.Formula {
	if len(c.Sums) == 1 {
		return logic.Compare{Op: logic.Ge, Left: c.Sums[0].Term(), Right: logic.Int(int64(c.Least))}
	}
	own := c.Sums[label].Term()
	return logic.Conjoin(lists.Map(c.Sums[:label], func(rival Sum) logic.Formula {
		return logic.Compare{Op: logic.Gt, Left: own, Right: rival.Term()}
	})...)
}

// Size counts the atoms of all summands, and at least one for each. A card of labels has
// one more, for its verdict.
func (c *Card) Size() (size int) {
	for _, sum := range c.Sums {
		for _, line := range sum.Lines {
			for _, part := range line.Summands() {
				size += max(1, logic.Size(part.Term))
			}
		}
	}
	if !c.IsQuantity() {
		size++
	}
	return size
}

// Lines returns the number of lines in all sums.
func (c *Card) Lines() (lines int) {
	for _, sum := range c.Sums {
		lines += len(sum.Lines)
	}
	return lines
}

// WithTerms returns a copy of c in which each line has another term of the same meaning.
func (c *Card) WithTerms(change func(logic.Term) logic.Term) *Card {
	changed := *c
	changed.Sums = lists.Map(c.Sums, func(sum Sum) Sum {
		sum.Lines = lists.Map(sum.Lines, func(line Line) Line {
			line.Term = change(line.Term)
			return line
		})
		return sum
	})
	return &changed
}

// Term returns the sum as one term.
func (s Sum) Term() logic.Term {
	var parts []Line
	for _, line := range s.Lines {
		parts = append(parts, line.Summands()...)
	}
	if s.Base != 0 {
		parts = append(parts, Line{Each: s.Base})
	}
	const group = logic.MaxNesting / 10
	return logic.Total(lists.Map(slices.Collect(slices.Chunk(parts, group)), addUp)...)
}

// addUp writes "a - 2 * b" where it could write "1 * a + -2 * b". A part with no term is a constant.
func addUp(parts []Line) logic.Term {
	times := func(factor float64, t logic.Term) logic.Term {
		switch {
		case t == nil:
			return Number(factor)
		case factor == 1:
			return t
		}
		return logic.Arith{Op: logic.Mul, Left: Number(factor), Right: t}
	}
	total := times(parts[0].Each, parts[0].Term)
	for _, part := range parts[1:] {
		op := logic.Add
		if part.Each < 0 {
			op = logic.Sub
		}
		total = logic.Arith{Op: op, Left: total, Right: times(math.Abs(part.Each), part.Term)}
	}
	return total
}

// Summands returns lines without steps that together give the same points.
func (l Line) Summands() (parts []Line) {
	if l.Each != 0 {
		parts = append(parts, Line{Term: l.Term, Each: l.Each})
	}
	for _, step := range l.Steps {
		parts = append(parts, Line{Term: logic.Indicator(step.Of(l.Term)), Each: step.Points})
	}
	return parts
}

// Condition returns the formula of a line that gives points for one, or else nil.
func (l Line) Condition() logic.Formula {
	if count, ok := l.Term.(logic.Count); ok && len(count.Vars) == 0 && len(l.Steps) == 0 {
		return count.Body
	}
	return nil
}

// Of returns the formula that the step holds of a term.
func (s Step) Of(t logic.Term) logic.Formula {
	if s.Value == nil {
		return logic.Missing{Term: t}
	}
	return logic.Compare{Op: s.Op, Left: t, Right: s.Value}
}

// Number returns the shortest decimal that stands for a finite value.
func Number(value float64) logic.Number {
	n, _ := logic.ParseNumber(strconv.FormatFloat(value, 'f', -1, 64)) // every finite float is within its limits
	return n
}
