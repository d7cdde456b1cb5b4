package report

import (
	"cmp"
	"math"
	"strings"

	"folearn/erm"
	"folearn/internal/lists"
	"folearn/logic"
)

// card is a scorecard in words.
type card struct {
	*erm.Card
	Tables []pointTable
	Odds   []odds // with two labels

	most float64 // the points that fill a bar
}

type pointTable struct {
	Label string
	Rows  []pointRow
}

// A pointRow gives points for something, or else heads the steps of a term.
type pointRow struct {
	Text      string
	Points    float64
	IsHeading bool
	IsStep    bool
	// HasNoBar is for a heading, the start and a factor, which do not compare with the other points.
	HasNoBar bool
}

type odds struct{ Points, Probability float64 }

func (p *page) addCard(r *erm.Result) {
	m := r.Model
	bases := lists.Map(m.Card.Sums, func(sum erm.CardSum) float64 { return sum.Base })
	switch {
	case m.Card.Lines() > 0:
		p.Card, p.Ranking = cardOf(m), rankingOf(*cmp.Or(r.Test, &r.Train))
		p.Formulas = lists.Map(p.Card.Sums, func(sum erm.CardSum) string { return sum.Term().String() })
	case m.IsQuantity():
		p.Default = erm.FormatQuantity(bases[0])
	default:
		p.Default = m.Labels()[m.Card.Winner(bases...)]
	}
}

func cardOf(m *erm.Model) *card {
	c := &card{Card: m.ShortCard()}
	for _, sum := range c.Sums {
		table := pointTable{sum.Label, []pointRow{{Text: "to start with", Points: sum.Base, HasNoBar: true}}}
		for _, line := range sum.Lines {
			table.Rows = append(table.Rows, rowsOf(m, line)...)
		}
		for _, row := range table.Rows {
			if !row.HasNoBar {
				c.most = max(c.most, math.Abs(row.Points))
			}
		}
		c.Tables = append(c.Tables, table)
	}
	if len(c.Sums) == 1 && !c.IsQuantity() {
		for _, doublings := range []float64{-4, -2, -1, 0, 1, 2, 4} {
			points := math.Round(doublings * c.Doubling)
			c.Odds = append(c.Odds, odds{points, c.Probabilities(points)[1]})
		}
	}
	return c
}

func rowsOf(m *erm.Model, line erm.CardLine) (rows []pointRow) {
	if f := line.Condition(); f != nil {
		return []pointRow{{Text: "if " + m.InEnglish(f), Points: line.Each}}
	}
	term, ranges := m.Glossary().Term(line.Term), line.Ranges()
	if line.Each != 0 {
		rows = append(rows, pointRow{Text: "times " + term, Points: line.Each, HasNoBar: true})
	}
	if len(ranges) > 0 {
		rows = append(rows, pointRow{Text: "by " + term + ":", IsHeading: true, HasNoBar: true})
	}
	for _, r := range ranges {
		text := strings.Join(lists.Map(r.Bounds, boundInWords), ", ")
		rows = append(rows, pointRow{Text: text, Points: r.Points, IsStep: true})
	}
	return rows
}

var (
	numberBounds = map[logic.Op]string{logic.Lt: "under ", logic.Le: "up to ", logic.Gt: "over ", logic.Ge: "from "}
	dateBounds   = map[logic.Op]string{logic.Lt: "before ", logic.Le: "up to ", logic.Gt: "after ", logic.Ge: "from "}
)

func boundInWords(step erm.CardStep) string {
	switch value := step.Value.(type) {
	case nil:
		return "not known"
	case logic.Text: // it is a date, unless the step tests for equality
		return dateBounds[step.Op] + string(value)
	}
	return numberBounds[step.Op] + step.Value.String()
}

// Width returns the length of the bar for some points, as a percentage of the room for both signs.
func (c *card) Width(points float64) int {
	if c.most == 0 {
		return 0
	}
	return int(math.Ceil(50 * math.Abs(points) / c.most))
}

func signed(points float64) string {
	text := strings.Replace(erm.FormatQuantity(points), "-", "−", 1)
	if points > 0 {
		return "+" + text
	}
	return text
}
