package cli

import (
	"fmt"
	"io"
	"math"
	"strings"

	"folearn/erm"
	"folearn/logic"
)

// This file has what fit prints of scorecards and quantities.

// pointRows lays out points beside what they are for.
type pointRows [][2]string

func (rows *pointRows) add(points, text string) { *rows = append(*rows, [2]string{points, text}) }

func (rows pointRows) String() string {
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	var lines []string
	for _, row := range rows {
		text := strings.ReplaceAll(row[1], "\n", "\n"+strings.Repeat(" ", width+2))
		lines = append(lines, fmt.Sprintf("%*s  %s", width, row[0], text))
	}
	return strings.Join(lines, "\n")
}

func signed(points float64) string {
	if points > 0 {
		return "+" + erm.FormatQuantity(points)
	}
	return erm.FormatQuantity(points)
}

// cardText returns the sums of a scorecard as tables, or a short term of a quantity as it is.
func cardText(m *erm.Model) string {
	card := m.ShortCard()
	if term := card.Sums[0].Term().String(); m.IsQuantity() && len(term) <= formulaWidth {
		return term
	}
	var tables []string
	for _, sum := range card.Sums {
		var rows pointRows
		if !m.IsQuantity() {
			rows.add("points", "for "+sum.Label)
		}
		rows.add(erm.FormatQuantity(sum.Base), "to start with")
		for _, line := range sum.Lines {
			rows.addLine(line)
		}
		tables = append(tables, rows.String())
	}
	return strings.Join(tables, "\n\n")
}

// prettyTerm breaks a long term over lines, as it would be in a comparison.
func prettyTerm(t logic.Term) string {
	text := logic.Pretty(logic.Compare{Op: logic.Eq, Left: t, Right: logic.Int(0)}, formulaWidth)
	return strings.TrimSpace(strings.TrimSuffix(text, "= 0"))
}

func (rows *pointRows) addLine(line erm.CardLine) {
	if f := line.Condition(); f != nil {
		rows.add(signed(line.Each), "if "+logic.Pretty(f, formulaWidth))
		return
	}
	if line.Each != 0 {
		rows.add(signed(line.Each), "times "+prettyTerm(line.Term))
	}
	var ranges pointRows
	for _, r := range line.Ranges() {
		if r.Points != 0 {
			ranges.add(signed(r.Points), "  "+r.String())
		}
	}
	if len(ranges) > 0 {
		rows.add("", "by "+prettyTerm(line.Term))
		*rows = append(*rows, ranges...)
	}
}

// cardSentences says how to read a scorecard's points.
func cardSentences(m *erm.Model) []string {
	card := m.Card
	switch {
	case m.IsQuantity() && !strings.Contains(cardText(m), "\n"):
		return nil
	case m.IsQuantity():
		return []string{"The prediction is the sum of all that applies."}
	case len(card.Sums) > 1:
		return []string{"The label with the most points wins. A lead of " + erm.FormatQuantity(card.Doubling) +
			" points makes one label twice as likely as another."}
	}
	return []string{fmt.Sprintf("Add up all that applies. From %d points on, the label is %s.", card.Least,
		card.Sums[0].Label)}
}

// printOdds writes the table from points to probability.
func printOdds(w io.Writer, card *erm.Card) {
	if card.IsQuantity() || len(card.Sums) > 1 {
		return
	}
	points, chances := []string{"points"}, []string{"probability"}
	for _, doublings := range []float64{-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6} {
		at := math.Round(doublings * card.Doubling)
		points = append(points, erm.FormatQuantity(at))
		chances = append(chances, fmt.Sprintf("%.0f%%", 100*card.Probabilities(at)[1]))
	}
	fmt.Fprintln(w)
	printTable(w, [][]string{points, chances})
}

// suggestScores advises a scorecard if the rule makes more than half as many errors as the baseline.
func suggestScores(r *erm.Result, o erm.Options) {
	const manyErrors = 30
	isDefaultSearch := !o.Exact && o.Template == nil && o.Logic == ""
	couldBeCard := r.Logic != "mso" && r.Model.Card == nil && !r.Unlisted
	explainsLittle := r.Train.Errors() >= manyErrors && 2*r.Train.Errors() > r.Train.BaselineErrors
	if isDefaultSearch && couldBeCard && explainsLittle {
		r.Notes = append(r.Notes, "One rule leaves much unexplained. If many small causes add up, "+
			"--scores learns a scorecard, which also ranks the examples.")
	}
}
