// Package report writes what was learned as one page, for someone who knows no
// logic. The page needs no other file and runs no script.
package report

import (
	"cmp"
	"context"
	"embed"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"folearn/erm"
)

//go:embed *.html *.css
var files embed.FS

// page is what report.html shows.
type page struct {
	Target, Subject string // such as "churned" and "a customer"
	// Rules and Card are both empty if the model gives every example the answer Default.
	Rules   []rule
	Card    *card
	Default string
	// Definitions explain the names that the model uses.
	Definitions []string

	Quality quality
	Ranking *ranking
	Wrong   []mistakes
	Choices []choice
	Notes   []string

	// These are for someone who knows logic, or who ran the command.
	Formulas []string
	Summary  string
	Advice   []string
}

// IsFound reports whether the answer depends on the example.
func (p *page) IsFound() bool { return len(p.Rules) > 0 || p.Card != nil }

// Write writes the page for a result. The summary is a line of technical measures.
func Write(ctx context.Context, w io.Writer, r *erm.Result, summary string) error {
	m := r.Model
	p := &page{
		Target: cmp.Or(m.Relation, m.Input.Target), Subject: subjectOf(m), Default: m.Default, Summary: summary,
		Definitions: m.DefinitionsInEnglish(), Quality: qualityOf(r), Wrong: mistakesOf(r), Choices: choicesOf(r),
	}
	if m.Condition != "" && p.Target != "" {
		p.Target += " " + string(m.Condition)
	}
	if m.Card != nil {
		p.addCard(r)
	} else if err := p.addRules(ctx, r); err != nil {
		return err
	}
	for _, d := range m.UsedDefinitions() {
		p.Formulas = append(p.Formulas, "where "+d.String())
	}
	for _, note := range r.Notes {
		p.addNote(note)
	}
	functions := template.FuncMap{
		"percent": percent, "number": number, "count": count, "signed": signed, "rounded": rounded, "capital": capital,
	}
	t, err := template.New("report.html").Funcs(functions).ParseFS(files, "*")
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

var (
	commandLine = regexp.MustCompile("(^|[ `])(--[a-z]|folearn [a-z])")
	clauseEnd   = regexp.MustCompile("[.;] ")
)

// addNote shows a note to the reader, up to the first clause that mentions a flag or a command.
// The whole of such a note goes to the technical part of the page.
func (p *page) addNote(note string) {
	if hint := commandLine.FindStringIndex(note); hint != nil {
		p.Advice = append(p.Advice, note)
		ends := clauseEnd.FindAllStringIndex(note[:hint[1]], -1)
		if len(ends) == 0 {
			return
		}
		note = note[:ends[len(ends)-1][0]]
	}
	note = strings.TrimSuffix(note, ".") + "."
	if !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
