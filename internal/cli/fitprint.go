package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"folearn/erm"
	"folearn/internal/lists"
	"folearn/logic"
)

const (
	mistakesShown  = 5
	longestEnglish = 40 // atoms; beyond that the formula is easier to read
)

// printResult writes what fit found, for people. The formula comes first, alone.
func printResult(w io.Writer, r *erm.Result) {
	printRules(w, r.Model)
	fmt.Fprintf(w, "\n%s\n\n", wrapped(summary(r)))
	printScores(w, namedScores(r), r.Model.Card != nil)
	if mean, _ := r.Spread(); len(r.Folds) > 1 && !math.IsNaN(mean) {
		fmt.Fprintf(w, "\n%s\n", wrapped(foldSummary(r)))
	}
	if r.Simpler != nil {
		fmt.Fprintf(w, "\nThe examples are too few to rule out this simpler rule, with %s:\n%s\n",
			countOf(r.Simpler.Train.Errors(), "error", "errors"), indented(logic.Pretty(r.Simpler.Formula, formulaWidth)))
	}
	printTop(w, r)
	if r.Model.Card == nil {
		printMistakes(w, r)
	}
	if len(r.Notes) > 0 {
		fmt.Fprintln(w)
	}
	printWrappedNotes(w, r.Notes)
}

func printWrappedNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(w, wrapped("Note: "+note))
	}
}

func printRules(w io.Writer, m *erm.Model) {
	fmt.Fprintln(w, rulesText(m))
	if m.Equivalent != "" {
		fmt.Fprintln(w, "\nThe same as:", m.Equivalent)
	}
	if m.Card == nil && m.Size() > longestEnglish {
		return
	}
	if english := lists.Map(sentences(m), wrapped); english != nil {
		fmt.Fprintf(w, "\n%s\n", strings.Join(english, "\n"))
	}
	if m.Card != nil {
		printOdds(w, m.Card)
	}
}

// rulesText returns the model's formulas, with their definitions and time.
func rulesText(m *erm.Model) string {
	var lines []string
	switch {
	case m.Card != nil:
		lines = append(lines, cardText(m))
	case len(m.Rules) == 1:
		lines = append(lines, logic.Pretty(m.Rules[0].Formula, formulaWidth))
	default:
		lead := ""
		for _, rule := range withoutUnusedRules(m).Rules {
			lines = append(lines, lead+rule.Label+" if", indented(logic.Pretty(rule.Formula, formulaWidth)))
			lead = "else "
		}
		lines = append(lines, cmp.Or(lead, "always ")+m.Default)
	}
	for _, d := range m.UsedDefinitions() {
		lines = append(lines, "where "+definitionText(d))
	}
	if m.Cutoff.NeedsDates() {
		lines = append(lines, "as of each example's "+m.AsOf())
	} else if m.Cutoff != nil {
		lines = append(lines, "as of "+m.AsOf())
	}
	return strings.Join(lines, "\n")
}

// definitionText breaks a long definition over lines.
func definitionText(d logic.Definition) string {
	if d.Body == nil || len(d.String()) <= formulaWidth {
		return d.String()
	}
	head := logic.Atom{Relation: d.Name, Args: logic.Terms(d.Vars...)}
	return head.String() + " :=\n" + indented(logic.Pretty(d.Body, formulaWidth))
}

// sentences says the model in English.
func sentences(m *erm.Model) (all []string) {
	if m.Card != nil {
		return cardSentences(m)
	}
	if len(m.Rules) == 1 {
		return append([]string{m.RuleInEnglish(0)}, m.DefinitionsInEnglish()...)
	}
	m = withoutUnusedRules(m)
	for i := range m.Rules {
		all = append(all, m.RuleInEnglish(i))
	}
	if all != nil {
		all = append(all, "Otherwise it is "+logic.ValueInWords(m.Default)+".")
	}
	return append(all, m.DefinitionsInEnglish()...)
}

// withoutUnusedRules leaves out the labels that m never gives.
func withoutUnusedRules(m *erm.Model) *erm.Model {
	shown := *m
	shown.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(rule erm.Rule) bool {
		return logic.Equal(rule.Formula, logic.Truth(false))
	})
	return &shown
}

// summary gives the model's measures and what is proved of its errors.
func summary(r *erm.Result) string {
	m := r.Model
	text := fmt.Sprintf("%s, rank %d, %s, %s", strings.ToUpper(string(r.Logic)), m.Rank(),
		countOf(m.Size(), "atom", "atoms"), countOf(len(m.Parameters()), "parameter", "parameters"))
	if m.Card != nil {
		text += ", " + countOf(m.Card.Lines(), "line", "lines")
	}
	switch examples := countOf(r.Train.Examples(), "example", "examples"); {
	case m.IsQuantity():
		text += ". " + examples
	case r.Unlisted:
		c := r.Train.Counts(1)
		text += fmt.Sprintf(". It covers %d of %s, and %s", c.TP,
			countOf(c.TP+c.FN, "example", "examples"), countOf(c.FP, "unlisted tuple", "unlisted tuples"))
	default:
		text += ". " + countOf(r.Train.Errors(), "error", "errors") + " in " + examples
	}
	switch {
	case r.Train.Errors() == 0:
	case r.Optimal:
		text += ", which is the optimum"
	case r.Floor > 0:
		text += fmt.Sprintf("; no formula makes fewer than %d", r.Floor)
	}
	if !r.Complete {
		text += ". The run was cut short: this is the best so far"
	}
	return text + "." + proofSummary(r)
}

// proofSummary says what --exact --max-size has proved about shorter formulas.
func proofSummary(r *erm.Result) string {
	if r.Proof == nil {
		return ""
	}
	var claims []string
	if r.Proof.Size > 0 && r.Train.Errors() > 0 {
		claims = append(claims, "no formula of up to "+countOf(r.Proof.Size, "atom", "atoms")+" does better")
	}
	switch {
	case r.Proof.Shortest && r.Model.Size() > 0:
		claims = append(claims, "no shorter formula does as well")
	case r.Proof.Size > 0 && !r.Proof.Shortest:
		claims = []string{"no formula of up to " + countOf(r.Proof.Size, "atom", "atoms") + " does as well"}
	}
	if claims == nil {
		return ""
	}
	return " It is proved that, within the bounds, " + strings.Join(claims, ", and ") + "."
}

// foldSummary gives the spread of accuracy and size over the folds.
func foldSummary(r *erm.Result) string {
	var accuracies []float64
	var sizes []int
	for _, f := range r.Folds {
		accuracies = append(accuracies, f.Score.Quality())
		sizes = append(sizes, f.Model.Size())
	}
	mean, deviation := r.Spread()
	size := countOf(slices.Max(sizes), "atom", "atoms")
	if slices.Min(sizes) < slices.Max(sizes) {
		size = fmt.Sprint(slices.Min(sizes), " to ", size)
	}
	if r.Model.IsQuantity() {
		return fmt.Sprintf("R2 over the folds: %s ± %.3f (standard deviation), from %s to %s, with %s.",
			thousandths(mean), deviation, thousandths(slices.Min(accuracies)), thousandths(slices.Max(accuracies)), size)
	}
	return fmt.Sprintf("Accuracy over the folds: %s ± %.1f (standard deviation), from %s to %s, with %s.",
		percent(mean), 100*deviation, percent(slices.Min(accuracies)), percent(slices.Max(accuracies)), size)
}

func printTop(w io.Writer, r *erm.Result) {
	if len(r.Top) > 0 {
		fmt.Fprintln(w, "\nFrom short to accurate:")
	}
	for _, c := range r.Top {
		line := countOf(logic.Size(c.Formula), "atom", "atoms") + ", " + countOf(c.Train.Errors(), "error", "errors")
		if len(r.Folds) > 0 {
			line += fmt.Sprintf(", %d over the folds at this length", c.Test.Errors())
		} else if c.Test != nil {
			line += fmt.Sprintf(", %d on the test", c.Test.Errors())
		}
		if logic.Equal(c.Formula, r.Model.Rules[0].Formula) {
			line += " (chosen)"
		}
		fmt.Fprintln(w, indented(line+"\n"+indented(logic.Pretty(c.Formula, formulaWidth-4))))
	}
}

func printMistakes(w io.Writer, r *erm.Result) {
	shown := r.Mistakes[:min(len(r.Mistakes), mistakesShown)]
	switch {
	case len(shown) == 0:
		return
	case len(shown) < r.Train.Errors():
		fmt.Fprintf(w, "\nThe first %d errors:\n", len(shown))
	default:
		fmt.Fprintln(w, "\nThe errors:")
	}
	for i, m := range shown {
		if r.Unlisted && m.Label == r.Model.Default {
			m.Label = "not listed"
		}
		fmt.Fprintf(w, "  %s%s is %s, predicted %s\n", strings.Join(m.Tuple, ", "), atLine(m.Line), m.Label, m.Predicted)
		if i+1 == len(shown) || shown[i+1].Why != m.Why {
			fmt.Fprintf(w, "    because %s\n", m.Why)
		}
	}
}

// atLine says where an example stands in its file, unless the line is 0 for unknown.
func atLine(line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf(" (line %d)", line)
}
