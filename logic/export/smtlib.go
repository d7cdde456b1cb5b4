package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/structure/schema"
)

type smtlib struct{}

var smtlibFormats = map[string]string{
	"true": "true", "false": "false",
	"=": "(= %s %s)", "!=": "(distinct %s %s)",
	"<": "(< %s %s)", "<=": "(<= %s %s)", ">": "(> %s %s)", ">=": "(>= %s %s)",
	"text <": "(str.< %s %s)", "text <=": "(str.<= %s %s)",
	"text >": "(str.< %[2]s %[1]s)", "text >=": "(str.<= %[2]s %[1]s)",
	"+": "(+ %s %s)", "-": "(- %s %s)", "*": "(* %s %s)", "/": "(/ %s %s)",
	"%":         "(let ((m.a %s) (m.b %s)) (- m.a (* m.b (to_real (to_int (/ m.a m.b))))))",
	"negative":  "(- %s)",
	"indicator": "(ite %s 1.0 0.0)",
}

func (smtlib) formats() map[string]string { return smtlibFormats }

func (smtlib) symbol(role, name string) string { return role + "." + escaped(name, "_", '%') }

func (smtlib) variable(name string) string { return name }

func (smtlib) apply(symbol string, args ...string) string {
	if len(args) == 0 {
		return symbol
	}
	return "(" + symbol + " " + strings.Join(args, " ") + ")"
}

func (s smtlib) connect(operator string, parts ...string) string {
	word := map[string]string{"!": "not", "&": "and", "|": "or", "->": "=>", "<->": "="}[operator]
	if text := s.apply(word, parts...); len(text) <= 80 || len(parts) == 1 {
		return text
	}
	return "(" + word + indentLines("\n"+strings.Join(parts, "\n"), "\n", 2) + ")"
}

func (smtlib) parameters(vars []string) string {
	return "(" + strings.Join(lists.Map(vars, func(v string) string { return "(" + v + " Element)" }), " ") + ")"
}

func (s smtlib) quantify(quantifier string, vars []string, body string) string {
	return s.apply(quantifier, s.parameters(vars), body)
}

func (smtlib) text(value string) string {
	text := []byte{'"'}
	for _, r := range value {
		if r < ' ' || r > '~' || r == '"' || r == '\\' {
			text = fmt.Appendf(text, `\u{%x}`, r)
		} else {
			text = append(text, byte(r))
		}
	}
	return string(append(text, '"'))
}

func (s smtlib) file(t *theory) string {
	var b strings.Builder
	b.WriteString(ascii(t.comment(";")) + "(set-logic ALL)\n(declare-sort Element 0)\n")
	sorts := map[schema.Kind]string{"": "Bool", schema.Number: "Real", schema.Date: "Real", schema.Text: "String"}
	for _, d := range t.sortedDeclarations() {
		arguments := strings.Join(slices.Repeat([]string{"Element"}, d.arity), " ")
		fmt.Fprintf(&b, "(declare-fun %s (%s) %s)\n", d.name, arguments, sorts[d.result])
	}
	elements := slices.Sorted(maps.Keys(t.elements))
	for _, element := range elements {
		fmt.Fprintf(&b, "(declare-const %s Element)\n", element)
	}
	if len(elements) > 1 {
		fmt.Fprintf(&b, "(assert %s)\n", s.apply("distinct", elements...))
	}
	for _, d := range t.definitions {
		body := strings.ReplaceAll(d.body, "\n", "\n  ")
		fmt.Fprintf(&b, "(define-fun %s %s Bool\n  %s)\n", d.name, s.parameters(d.vars), body)
	}
	return b.String() + "(check-sat)\n"
}
