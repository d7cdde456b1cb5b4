// Package export writes formulas in other languages: SQL, Prolog, LaTeX, SMT-LIB
// and TPTP. Names and values always stay text. What a language cannot express
// is refused with an [*UnsupportedError], never approximated.
package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// Concept is what is exported: a tuple gets the label of the first rule that
// holds of it, or else the default. With one rule, the export is of the tuples
// that it accepts, and labels play no part.
type Concept struct {
	Name        string // of the predicate; "concept" if empty
	Vars        []logic.Var
	Rules       []Rule
	Default     string
	Definitions []logic.Definition
	// Points, if not nil, is a scorecard, which SQL computes in place of the Rules. A quantity has no Rules.
	Points *Points

	// Sorts, if not nil, limits each variable to the elements at some positions.
	// No positions mean no limit.
	Sorts [][]structure.Position
	// Schema, if not nil, describes the tables behind the relations and attributes.
	Schema *schema.Schema
	// Vocabulary, if not nil, lists the structure's relations and attributes.
	Vocabulary Vocabulary
}

// Rule gives a label to the tuples that satisfy a formula.
type Rule struct {
	Formula logic.Formula
	Label   string
}

// Of returns the concept of one formula, on its free variables in the order of their first appearance.
func Of(f logic.Formula) Concept {
	return Concept{Vars: logic.FreeVars(f), Rules: []Rule{{Formula: f, Label: "true"}}, Default: "false"}
}

// On returns c with the schema and vocabulary of s.
func (c Concept) On(s *structure.Structure) (Concept, error) {
	var err error
	c.Schema, err = schema.Of(s)
	c.Vocabulary = VocabularyOf(s)
	return c, err
}

// UnsupportedError says that a language cannot express a part of a formula.
type UnsupportedError struct {
	Language string
	What     string     // such as "a set quantifier"
	Part     logic.Node // may be nil
}

func (e *UnsupportedError) Error() string {
	if e.Part == nil {
		return fmt.Sprintf("%s cannot express %s", e.Language, e.What)
	}
	return fmt.Sprintf("%s cannot express %s: %.200s", e.Language, e.What, e.Part)
}

func (c Concept) check() {
	if len(c.Rules) == 0 && c.Points != nil {
		abort.Errorf("a model of a quantity can be written only as SQL")
	}
	if len(c.Rules) == 0 {
		abort.Errorf("there is no rule to export")
	}
	for _, rule := range c.Rules {
		for _, v := range slices.Concat(logic.FreeVars(rule.Formula), c.Vars) {
			if !slices.Contains(c.Vars, v) || v.IsNumber() {
				abort.Errorf("the variable %s needs a quantifier", v)
			}
		}
	}
}

func (c Concept) name() string { return cmp.Or(c.Name, "concept") }

// comment returns the concept as lines of text that start with marker.
func (c Concept) comment(marker string) string {
	lines := lists.Map(c.Definitions, logic.Definition.String)
	for _, rule := range c.Rules {
		if len(c.Rules) > 1 {
			lines = append(lines, logic.Text(rule.Label).String()+" if")
		}
		lines = append(lines, strings.Split(logic.Pretty(rule.Formula, 96), "\n")...)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(marker + " " + printable(line) + "\n")
	}
	return text.String()
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
