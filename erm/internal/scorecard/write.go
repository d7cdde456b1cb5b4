package scorecard

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"folearn/erm/internal/feature"
	"folearn/internal/lists"
	"folearn/logic"
)

// card rounds the weights and writes the sums down.
func (l *learner) card() *Card {
	c := &Card{Doubling: doubling}
	if l.quantities != nil {
		c.Doubling = 0
	}
	for _, s := range l.sums {
		c.Sums = append(c.Sums, s.write(s.rounded(doubling/math.Ln2)))
	}
	if l.quantities == nil && len(l.sums) == 1 {
		falsePositive, falseNegative := l.problem.Cost.Weights()
		const mostDoublings = 1000 // the quotient may be too large for a float
		odds := max(-mostDoublings, min(math.Log2(falsePositive/falseNegative), mostDoublings))
		if l.problem.Unlisted {
			odds += (l.shifts[0] - l.shifts[1]) / math.Ln2 // as likely as not among the drawn tuples
		}
		c.Least = int(math.Ceil(doubling * odds))
	}
	return c
}

// rounded returns the points of each part, and first the base. A margin of 1 is so many
// points of a label. The parts that are not yet rounded make up for those that are.
func (s *sum) rounded(scale float64) []float64 {
	s.differentiate()
	q := s.approximate(s.parts)
	if s.quantities != nil {
		scale = s.deviation
	}
	points, offset := make([]float64, len(s.parts)), s.mean
	if s.quantities == nil {
		offset = -scale * s.shifts[s.label]
		if len(s.sums) == 1 {
			offset += scale * s.shifts[0]
		}
	}
	price := s.price * partBits
	// Multiples come first, since a point more or less matters most there.
	for _, isLinear := range []bool{true, false} {
		for i, p := range s.parts {
			if i > 0 && q.inUse[i] && isLinear == (p.linear != nil) {
				unit := scale / cmp.Or(p.unit, 1)
				points[i] = s.shorten(unit*q.weight(i), unit*math.Sqrt(q.variance(i)), price)
				q.fix(i, points[i]/unit)
				offset -= points[i] * p.center
			}
		}
	}
	if len(s.parts) == 1 {
		price = 0 // the base is then the whole term, and 0 is no shorter than another number
	}
	points[0] = s.shorten(scale*q.weight(0)+offset, scale*math.Sqrt(q.variance(0)), price)
	return points
}

// shorten returns whole points for a label. For a quantity it returns the number that is
// shortest to write together with the errors that it adds, given how uncertain the value is.
// Any number but 0 has a price too, since 0 need not be written.
func (s *sum) shorten(value, deviation, price float64) float64 {
	if s.quantities == nil {
		return math.Round(value) + 0 // and not -0
	}
	best, least := value, math.Inf(1)
	for _, width := range []float64{0.5, 1, 2, 3, 4} {
		number, unit := feature.Roundest(value-width*deviation, value+width*deviation)
		off := (number - value) / deviation
		length := off*off/2 + 1.5*math.Log(1+math.Abs(number)/unit)
		if number != 0 {
			length += price
		}
		if length < least {
			best, least = number, length
		}
	}
	return best
}

// draftLine is a line with the points that it gives each example.
type draftLine struct {
	Line
	points []float64
	steps  []rankedStep
	spread float64
}

// rankedStep is a step with its place among those of its line.
type rankedStep struct {
	Step
	rank int
}

// write gathers the parts on one column into a line, and puts first the lines that move the points most.
func (s *sum) write(points []float64) Sum {
	sum := Sum{Base: points[0], Lines: []Line{}}
	var lines []*draftLine
	lineOf := map[*column]*draftLine{}
	for i, p := range s.parts {
		if i == 0 || points[i] == 0 {
			continue
		}
		c := s.lineColumn(p, points)
		line := lineOf[c]
		if line == nil {
			line = &draftLine{points: make([]float64, s.size)}
			lines = append(lines, line)
			if c != nil {
				lineOf[c], line.Term = line, c.term
			}
		}
		sum.Base = plus(sum.Base, line.add(p, points[i]))
	}
	for _, line := range lines {
		_, line.spread = meanAndDeviation(line.points)
		line.orderSteps()
	}
	slices.SortStableFunc(lines, func(a, b *draftLine) int { return cmp.Compare(b.spread, a.spread) })
	for _, line := range lines {
		sum.Lines = append(sum.Lines, line.Line)
	}
	return sum
}

// plus adds two short decimals, without the error of binary arithmetic.
func plus(a, b float64) float64 {
	slack := 1e-13 * (math.Abs(a) + math.Abs(b))
	sum, _ := feature.Roundest(a+b-slack, a+b+slack)
	return sum
}

// lineColumn returns the column among whose steps a part stands, or nil if it is to be a formula.
func (s *sum) lineColumn(p *part, points []float64) *column {
	columns := p.columns()
	c := columns[0]
	c.write()
	if len(columns) > 1 || c.term == nil {
		return nil
	}
	for i, other := range s.parts {
		isAlone := other.linear == c || len(other.tests) == 1 && other.tests[0].column == c
		needsLine := other != p || p.linear != nil || c.isAgreement() // a lone test reads better as a formula
		if isAlone && points[i] != 0 && needsLine {
			return c
		}
	}
	return nil
}

// add puts a part into the line. It returns the points that this moves to the base.
func (w *draftLine) add(p *part, points float64) (moved float64) {
	p.addPoints(points, w.points)
	switch {
	case p.linear != nil:
		w.Each = points
	case w.Term == nil:
		f, _ := feature.Join(feature.And, lists.Map(p.tests, test.feature)...).Formula()
		w.Term, w.Each = logic.Indicator(f), points
	default:
		t := p.tests[0]
		if t.isCut() && !t.isAbove() && t.source.IsComplete() { // so that all steps lead upwards
			t, moved, points = t.opposite(), points, -points
		}
		step := t.step()
		step.Points = points
		w.steps = append(w.steps, rankedStep{step, t.rank()})
	}
	return moved
}

// rank orders the tests of a column by their values, with that for a missing one last.
func (t test) rank() int {
	switch {
	case t.isMissing():
		return 2 * mostBins
	case t.isAbove():
		return 2*t.cut() + 1
	case t.isCut():
		return 2 * t.cut()
	}
	return 0
}

// orderSteps orders the steps, and joins equal ones.
func (w *draftLine) orderSteps() {
	slices.SortFunc(w.steps, func(a, b rankedStep) int {
		return cmp.Or(a.rank-b.rank, strings.Compare(a.String(), b.String()))
	})
	for _, step := range w.steps {
		if last := len(w.Steps) - 1; last >= 0 && w.Steps[last].String() == step.String() {
			w.Steps[last].Points = plus(w.Steps[last].Points, step.Points)
		} else {
			w.Steps = append(w.Steps, step.Step)
		}
	}
	w.Steps = slices.DeleteFunc(w.Steps, func(s Step) bool { return s.Points == 0 })
}
