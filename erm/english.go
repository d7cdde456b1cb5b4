package erm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/internal/logic/columns"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/export"
)

// Glossary returns the words for the model's tables, columns and variables.
func (m *Model) Glossary() logic.Glossary {
	g := columns.Glossary(m.Schema)
	g.IsTree = slices.Contains(m.Vocabulary, export.Symbol{Name: document.Child, Arity: 2})
	g.Nouns = map[logic.Var]string{}
	for i, v := range m.Variables {
		var nouns []string
		for _, p := range m.sorts()[i] {
			if entry := g.Relations[p.Relation]; len(entry.Nouns) == p.Arity {
				nouns = append(nouns, entry.Nouns[p.Argument-1])
			}
		}
		if nouns == nil && len(m.Variables) == 1 && m.Schema != nil && m.Schema.Target != nil {
			nouns = slices.Clone(g.Relations[m.Schema.Target.Table].Nouns)
		}
		g.Nouns[v] = ""
		if len(slices.Compact(nouns)) == 1 {
			g.Nouns[v] = nouns[0]
		}
	}
	return g
}

// InEnglish says a formula over the model's variables as a clause, such as "their plan is monthly".
func (m *Model) InEnglish(f logic.Formula) string { return m.Glossary().Clause(f) }

// RuleInEnglish says rule number i as a sentence, such as "A customer counts as
// churned if their plan is monthly." Each rule but the first starts with "Otherwise".
func (m *Model) RuleInEnglish(i int) string {
	rule := m.unfolded().Rules[i]
	clause, subjects := m.Glossary().Introduce(rule.Formula, m.Variables...)
	claim := m.claim(subjects, rule.Label)
	firstWord, _, _ := strings.Cut(claim, " ")
	startsWithSymbol := strings.Contains(firstWord, "(") || slices.Contains(m.Variables, logic.Var(firstWord))
	if i > 0 {
		claim = "Otherwise " + claim
	} else if !startsWithSymbol {
		first, size := utf8.DecodeRuneInString(claim)
		claim = string(unicode.ToUpper(first)) + claim[size:]
	}
	switch value, isConstant := rule.Formula.(logic.Truth); {
	case !isConstant:
		return claim + " if " + clause + "."
	case bool(value):
		return claim + " in every case."
	}
	return claim + " in no case."
}

// DefinitionsInEnglish says each definition that the rules use as a sentence.
func (m *Model) DefinitionsInEnglish() []string {
	g := m.Glossary()
	return lists.Map(m.unfolded().UsedDefinitions(), func(d logic.Definition) string {
		return "Here " + g.Definition(d) + "."
	})
}

// unfolded returns m, unless its one rule merely names a definition. Then the
// rule is that definition's body, in which the concept goes by its own name.
func (m *Model) unfolded() *Model {
	if len(m.Rules) != 1 || m.Relation == "" || m.Uses(m.Relation) {
		return m
	}
	i := slices.IndexFunc(m.Definitions, func(d logic.Definition) bool {
		head := logic.Atom{Relation: d.Name, Args: logic.Terms(m.Variables...)}
		return d.Body != nil && len(d.Vars) == len(m.Variables) && logic.Equal(m.Rules[0].Formula, head)
	})
	if i < 0 {
		return m
	}
	whole, shown := m.Definitions[i], *m
	args := logic.Assign(whole.Vars, logic.Terms(m.Variables...))
	body := syntax.RenameRelation(logic.Substitute(whole.Body, args), whole.Name, m.Relation)
	shown.Rules = []Rule{{body, m.Rules[0].Label}}
	shown.Definitions = slices.Delete(slices.Clone(m.Definitions), i, i+1)
	for k, d := range shown.Definitions {
		shown.Definitions[k].Body = syntax.RenameRelation(d.Body, whole.Name, m.Relation)
	}
	return &shown
}

// claim says that the subjects have a label.
func (m *Model) claim(subjects []string, label string) string {
	areVariables := slices.Equal(subjects, lists.Map(m.Variables, logic.Var.String))
	subject, is := strings.Join(subjects, " and "), "is"
	if len(subjects) > 1 && areVariables {
		subject = "(" + strings.Join(subjects, ", ") + ")"
	} else if len(subjects) > 1 {
		is = "are"
	}
	target, value := m.Input.Target, m.Condition.inWords(label)
	if m.Schema != nil && m.Schema.Target != nil {
		target = cmp.Or(m.Schema.Target.Column, target)
	}
	isYes, _ := delimited.Truth(value)
	isColumnOfOne := target != "" && len(subjects) == 1
	switch name := logic.InWords(target); {
	case isColumnOfOne && isYes && len(m.Rules) == 1 && isQuality(name):
		if strings.HasPrefix(name, "is ") || strings.HasPrefix(name, "has ") {
			return subject + " " + name
		}
		return subject + " counts as " + name
	case isColumnOfOne && !areVariables:
		return fmt.Sprintf("%s's %s is %s", subject, name, value)
	case isColumnOfOne || target != "" && value != "true":
		return fmt.Sprintf("the %s of %s is %s", name, subject, value)
	case label != "true":
		return fmt.Sprintf("%s %s %s", subject, is, value)
	case m.Relation != "" && areVariables:
		return fmt.Sprintf("%s(%s) holds", m.Relation, strings.Join(subjects, ", "))
	case m.Relation != "":
		return fmt.Sprintf("%s %s in %s", subject, is, logic.InWords(m.Relation))
	}
	return fmt.Sprintf("%s %s positive", subject, is)
}

// isQuality reports whether a target's name says what its yes means, as "churned" does and "label" does not.
func isQuality(name string) bool {
	return len(name) > 2 && !strings.ContainsAny(name, "<>=") &&
		!slices.Contains([]string{"label", "class", "target", "outcome", "result", "status", "response"}, name)
}
