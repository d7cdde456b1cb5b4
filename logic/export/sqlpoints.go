package export

import (
	"fmt"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure/schema"
)

// Points is a scorecard, whose sums SQL computes for every row.
type Points struct {
	// Sums has one sum for a quantity, and one for the positive of two labels. More labels
	// have a sum each, and the first with the most points wins.
	Sums []Sum
	// Doubling is the number of points that double a label's odds, or 0 for a quantity.
	Doubling float64
	// Least is the least number of points that gives the positive of two labels.
	Least int
}

// Sum adds multiples of terms to a base.
type Sum struct {
	Label    string
	Base     logic.Number
	Summands []Summand
}

// Summand is a multiple of a term.
type Summand struct {
	Factor logic.Number
	Term   logic.Term
}

// preparePoints prepares the terms of the sums as the formulas of rules are, and lists them after those.
// Each is wrapped in an atom, since simplifying may take a comparison apart but leaves an atom whole.
func (q *query) preparePoints() {
	for _, sum := range q.Points.Sums {
		for _, summand := range sum.Summands {
			test := logic.Compare{Op: logic.Ge, Left: summand.Term, Right: logic.Int(0)}
			inlined, ok := q.inline(test, q.scope.Outside()).(logic.Compare)
			if !ok {
				abort.Errorf("%s may mean a column of several tables", summand.Term)
			}
			q.formulas = append(q.formulas, q.simplified(logic.Atom{Args: []logic.Term{inlined.Left}}, q.Vars))
		}
	}
}

// pointColumns returns a column for each sum. It writes them flat, since SQLite nests brackets only so deep.
func (q *query) pointColumns() []string {
	terms := q.formulas[len(q.Rules):]
	return lists.Map(q.Points.Sums, func(sum Sum) string {
		total := constant(sum.Base)
		for _, summand := range sum.Summands {
			part := q.summand(summand.Factor, terms[0].(logic.Atom).Args[0])
			total.text += lineBreak + "+ " + part.text
			total.include(part)
			terms, total.isComputed = terms[1:], true
		}
		return indented(q.withoutNoise(total, schema.Number)) + " AS " + q.pointsName(sum)
	})
}

func (q *query) summand(factor logic.Number, t logic.Term) number {
	count, isCount := t.(logic.Count)
	if !isCount || len(count.Vars) > 0 {
		return q.arithmetic(logic.Mul, q.term(t, schema.Number), constant(factor))
	}
	text := "CASE WHEN " + indented(q.formula(count.Body).text) + " THEN " + factor.String() + " ELSE 0 END"
	return number{text: text, digits: constant(factor).digits}
}

func (q *query) pointsName(sum Sum) string {
	switch {
	case q.Points.Doubling == 0:
		return "prediction"
	case len(q.Points.Sums) == 1:
		return "points"
	}
	return q.identifier("points_" + sum.Label)
}

// withLabel adds the probability and the label to a SELECT of points.
func (q *query) withLabel(points string) string {
	sums, most := q.Points.Sums, "GREATEST"
	if q.Points.Doubling == 0 {
		return points
	}
	fence := "OFFSET 0" // keeps the database from computing the points again for each use
	if q.dialect == SQLite {
		fence, most = "LIMIT -1 OFFSET 0", "MAX"
	}
	odds := func(difference string) string {
		return fmt.Sprintf("POWER(2, (%s) * 1.0 / %s)", difference, strconv.FormatFloat(q.Points.Doubling, 'f', -1, 64))
	}
	probability := "1 / (1 + " + odds("-points") + ")"
	positive, negative := q.text(sums[0].Label), q.text(q.Default)
	label := fmt.Sprintf("CASE WHEN points >= %d THEN %s ELSE %s END", q.Points.Least, positive, negative)
	if len(sums) > 1 {
		most += "(" + strings.Join(lists.Map(sums, q.pointsName), ", ") + ")"
		probability = "1 / (" + strings.Join(lists.Map(sums, func(sum Sum) string {
			return odds(q.pointsName(sum) + " - " + most)
		}), lineBreak+"  + ") + ")"
		label = "CASE " + most
		for _, sum := range sums {
			label += lineBreak + "  WHEN " + q.pointsName(sum) + " THEN " + q.text(sum.Label)
		}
		label += " END"
	}
	return "SELECT *," + indented(lineBreak+probability+" AS probability,"+lineBreak+label+" AS label") + lineBreak +
		"FROM (" + indented(lineBreak+points+lineBreak+fence) + lineBreak + ") AS scored"
}
