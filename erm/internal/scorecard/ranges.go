package scorecard

import (
	"math"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/logic"
)

// Range is some values of a line's term, and all the points that its steps give for them.
type Range struct {
	// Bounds are the one or two tests that these values pass. Their own points are 0.
	Bounds []Step
	Points float64
}

// Ranges returns the steps as a table, of which at most one row fits any value. The
// rows are in ascending order. Where none fits, the steps give no points.
func (l Line) Ranges() (ranges []Range) {
	var cuts, others []Step
	for _, step := range l.Steps {
		if step.Value == nil || step.Op == logic.Eq {
			others = append(others, step)
		} else {
			cuts = append(cuts, step)
		}
	}
	var current Range
	for _, step := range cuts {
		if !step.leadsUp() {
			current.Points = plus(current.Points, step.Points)
		}
	}
	for _, step := range cuts {
		from, change := Step{Op: step.Op, Value: step.Value}, step.Points
		if !step.leadsUp() {
			from.Op, change = step.Op.Negated(), -change
		}
		if len(current.Bounds) == 0 || current.Bounds[0] != from {
			until := Step{Op: from.Op.Negated(), Value: from.Value}
			ranges = append(ranges, Range{append(current.Bounds, until), current.Points})
		}
		current = Range{[]Step{from}, plus(current.Points, change)}
	}
	if cuts != nil {
		ranges = append(ranges, current)
	}
	for _, step := range others {
		ranges = append(ranges, Range{[]Step{{Op: step.Op, Value: step.Value}}, step.Points})
	}
	return ranges
}

func (s Step) leadsUp() bool { return s.Op == logic.Gt || s.Op == logic.Ge }

// String returns the bounds without their term, such as ">= 25, < 30".
func (r Range) String() string { return strings.Join(lists.Map(r.Bounds, Step.String), ", ") }

// Of returns the formula that a term lies in the range.
func (r Range) Of(t logic.Term) logic.Formula {
	return logic.Conjoin(lists.Map(r.Bounds, func(s Step) logic.Formula { return s.Of(t) })...)
}

// reaches returns the formula that the sum is not negative. Of a single line it says where that is so.
func (s Sum) reaches() logic.Formula {
	if len(s.Lines) == 1 {
		if f := s.Lines[0].reaches(-s.Base); f != nil {
			return f
		}
	}
	if f := s.asJunction(); f != nil {
		return f
	}
	return logic.Compare{Op: logic.Ge, Left: Sum{Lines: s.Lines}.Term(), Right: Number(0 - s.Base)}
}

// asJunction returns the formula that a sum of conditions is not negative, if that takes all of them or any one.
// Otherwise it returns nil.
func (s Sum) asJunction() logic.Formula {
	var gains []logic.Formula
	worst, best, smallest := s.Base, s.Base, math.Inf(1)
	for _, l := range s.Lines {
		condition := l.Condition()
		switch {
		case condition == nil:
			return nil
		case l.Each < 0:
			gains, worst = append(gains, logic.Negate(condition)), worst+l.Each
		default:
			gains, best = append(gains, condition), best+l.Each
		}
		smallest = min(smallest, math.Abs(l.Each))
	}
	switch {
	case best >= 0 && best-smallest < 0:
		return logic.Conjoin(gains...)
	case worst < 0 && worst+smallest >= 0:
		return logic.Disjoin(gains...)
	}
	return nil
}

// reaches returns the formula that a line gives at least so many points, or nil if that takes arithmetic.
func (l Line) reaches(least float64) logic.Formula {
	var cases, exceptions []logic.Formula
	add := func(f logic.Formula, points float64) {
		if points >= least {
			cases = append(cases, f)
		} else {
			exceptions = append(exceptions, f)
		}
	}
	if f := l.Condition(); f != nil {
		add(f, l.Each)
	} else if l.Each != 0 {
		return nil
	}
	for _, r := range joinAlike(l.Ranges(), least) {
		add(r.narrowed(l.Term).Of(l.Term), r.Points)
	}
	if isCovered := l.IsOfNumbers() && l.Each == 0 && !logic.MayBeMissing(l.Term); least <= 0 && !isCovered {
		// Where no row of the line applies, there are points enough.
		return logic.Negate(logic.Disjoin(exceptions...))
	}
	return logic.Disjoin(cases...)
}

// joinAlike joins neighbouring ranges of which both or neither give at least so many points.
func joinAlike(ranges []Range, least float64) (joined []Range) {
	for _, r := range ranges {
		last := len(joined) - 1
		if r.Bounds[0].leadsUp() && (joined[last].Points >= least) == (r.Points >= least) {
			lower := joined[last].Bounds[:len(joined[last].Bounds)-1]
			if bounds := slices.Concat(lower, r.Bounds[1:]); len(bounds) > 0 {
				joined[last].Bounds = bounds
				continue
			}
		}
		joined = append(joined, r)
	}
	return joined
}

// narrowed returns an equation where a range of a count holds just one number.
func (r Range) narrowed(t logic.Term) Range {
	if len(r.Bounds) < 2 || logic.MayBeMissing(t) || logic.Contains[logic.Sum](t) {
		return r
	}
	low, _ := r.Bounds[0].number()
	high, _ := r.Bounds[1].number()
	if r.Bounds[0].Op == logic.Gt {
		low = math.Floor(low) + 1
	}
	if r.Bounds[1].Op == logic.Lt {
		high = math.Ceil(high) - 1
	}
	if math.Ceil(low) == math.Floor(high) {
		r.Bounds = []Step{{Op: logic.Eq, Value: Number(math.Ceil(low))}}
	}
	return r
}
