package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// tableCell shortens a user's text, and quotes it if it would upset the table or the terminal.
func tableCell(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		text = string(runes[:width]) + "..."
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

func (r *infoReport) write(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Format\t%s\nElements\t%s\nFacts\t%s\n", r.Format, commas(r.Elements), commas(r.Facts))
	if d := r.Degree; d != nil {
		fmt.Fprintf(w, "Neighbours\t%s pairs; degree %.2f on average, %s at most\n", commas(d.Edges), d.Mean, commas(d.Max))
	}
	if r.Examples != nil {
		fmt.Fprintf(w, "Examples\t%s\n", r.Examples)
	}
	if r.AsOf != "" {
		fmt.Fprintf(w, "As of\t%s\n", tableCell(r.AsOf, 200))
	}
	if r.Verified {
		fmt.Fprintln(w, "Verified\tall checksums agree")
	}
	r.writeRelations(w)
	r.writeAttributes(w)
	r.writeTimes(w)
	if err := w.Flush(); err != nil {
		return err
	}
	if len(r.Definitions) > 0 {
		fmt.Fprintf(out, "\nDefinitions\n%s\n", strings.Join(r.Definitions, "\n"))
	}
	if r.Schema != nil {
		fmt.Fprintf(out, "\n%s\n", strings.TrimSpace(r.Schema.String()))
	}
	if len(r.Notes) > 0 {
		fmt.Fprintf(out, "\nNote: %s\n", strings.Join(r.Notes, "\nNote: "))
	}
	return nil
}

func (r *infoReport) writeRelations(w io.Writer) {
	if len(r.Relations) > 0 {
		fmt.Fprintln(w, "\nRelation\tFacts\tDistinct\tMost")
	}
	for _, relation := range r.Relations {
		fmt.Fprintf(w, "%s/%d\t%s\t%s\t%s", tableCell(relation.Name, 80), relation.Arity,
			commas(relation.Facts), commas(relation.Distinct...), commas(relation.MaxDegree...))
		if relation.Symmetric && relation.Facts > 0 {
			fmt.Fprint(w, "  (symmetric)")
		}
		fmt.Fprintln(w)
	}
}

func (r *infoReport) writeAttributes(w io.Writer) {
	if len(r.Attributes) > 0 {
		fmt.Fprintln(w, "\nAttribute\tKind\tValues\tDistinct\tRange")
	}
	for _, a := range r.Attributes {
		if a.Relation != "" {
			a.Kind += " on " + tableCell(a.Relation, 80)
		}
		span := tableCell(a.Min, 20)
		if a.Distinct > 1 {
			span += " to " + tableCell(a.Max, 20)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", tableCell(a.Name, 80), a.Kind, commas(a.Values), commas(a.Distinct), span)
	}
}

func (x *examplesInfo) String() string {
	const shown = 8
	var counts []string
	for _, label := range slices.Sorted(maps.Keys(x.Labels)) {
		counts = append(counts, fmt.Sprintf("%s labelled %s", commas(x.Labels[label]), tableCell(label, 20)))
	}
	if len(counts) > shown {
		counts = []string{commas(len(counts)) + " different labels"}
	}
	text := fmt.Sprintf("%s of length %d: %s", commas(x.Count), x.Arity, strings.Join(counts, ", "))
	if x.Unlabelled > 0 {
		text += fmt.Sprintf("; %s more to predict", commas(x.Unlabelled))
	}
	return text
}

func (r *infoReport) writeTimes(w io.Writer) {
	if len(r.Times) > 0 {
		fmt.Fprintln(w, "\nTable\tTime of a row")
	}
	for _, t := range r.Times {
		text := "none"
		switch {
		case len(t.Columns) > 1:
			text = "the earliest of " + strings.Join(t.Columns, ", ")
		case len(t.Columns) == 1:
			text = t.Columns[0]
		case len(t.From) > 0:
			text = "that of its row in " + strings.Join(t.From, " or ")
			if len(t.From) > 1 {
				text += ", whichever is later"
			}
		}
		fmt.Fprintf(w, "%s\t%s\n", tableCell(t.Table, 80), tableCell(text, 200))
	}
}
