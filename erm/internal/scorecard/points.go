package scorecard

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"folearn/erm/learn"
	"folearn/logic"
)

// Scorer adds up points for the tuples of a question, each through its view. The
// question's own formula plays no part.
type Scorer struct {
	View     *learn.View
	Question learn.Question
}

// Sum returns each tuple's points. They are NaN where a line multiplies a missing value.
func (s Scorer) Sum(ctx context.Context, sum Sum) ([]float64, error) {
	points := slices.Repeat([]float64{sum.Base}, len(s.Question.Tuples)/len(s.Question.Variables))
	for _, line := range sum.Lines {
		if err := s.Add(ctx, line, points); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// Add adds the points of one line to those of each tuple.
func (s Scorer) Add(ctx context.Context, line Line, points []float64) (err error) {
	if f := line.Condition(); f != nil {
		return s.addWhere(ctx, f, line.Each, points)
	}
	var values []float64 // so that a count is taken once for all its steps
	if line.IsOfNumbers() {
		if values, err = s.View.Numbers(ctx, s.Question, line.Term); err != nil {
			return err
		}
	}
	for i := 0; line.Each != 0 && i < len(points); i++ {
		points[i] += line.Each * values[i]
	}
	for _, step := range line.Steps {
		if bound, ok := step.number(); ok {
			step.addByValue(bound, values, points)
		} else if err := s.addWhere(ctx, step.Of(line.Term), step.Points, points); err != nil {
			return err
		}
	}
	return nil
}

func (s Scorer) addWhere(ctx context.Context, f logic.Formula, gain float64, points []float64) error {
	s.Question.Formula = f
	holds, err := s.View.Holds(ctx, s.Question)
	for i, value := range holds {
		if value {
			points[i] += gain
		}
	}
	return err
}

// IsOfNumbers reports whether the line multiplies its term, or compares it with a number.
func (l Line) IsOfNumbers() bool {
	for _, step := range l.Steps {
		if _, ok := step.number(); ok {
			return true
		}
	}
	return l.Each != 0
}

// number returns the step's value, if that is a number which floats tell from its neighbours.
func (s Step) number() (float64, bool) {
	const exact = 1e15
	n, ok := s.Value.(logic.Number)
	value, err := strconv.ParseFloat(n.String(), 64)
	return value, ok && err == nil && math.Abs(value) < exact
}

func (s Step) addByValue(bound float64, values, points []float64) {
	var gains [3]float64 // below the bound, at it, and above
	for order := range gains {
		if s.Op.Holds(order - 1) {
			gains[order] = s.Points
		}
	}
	for i, v := range values {
		if !math.IsNaN(v) {
			points[i] += gains[1+cmp.Compare(v, bound)]
		}
	}
}
