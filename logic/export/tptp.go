package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"folearn/logic"
	"folearn/structure/schema"
)

// tptp leaves variables untyped. In TFF they then have the type $i, as elements do.
type tptp struct{}

func (tptp) symbol(role, name string) string {
	if word := escaped(name, "_", '%'); word == name {
		return role + "_" + word
	}
	return "'" + role + "_" + escaped(name, "_ -.:", '%') + "'"
}

func (tptp) variable(name string) string { return strings.ToUpper(name) }

func (tptp) apply(symbol string, args []string) string {
	if len(args) == 0 {
		return symbol
	}
	return symbol + "(" + strings.Join(args, ", ") + ")"
}

func (tptp) truth(holds bool) string { return "$" + logic.Truth(holds).String() }

func (tptp) connect(operator string, parts ...string) string {
	if operator == "!" {
		return "~ " + parts[0]
	}
	operator = strings.Replace(operator, "-", "=", 1)
	if text := "(" + strings.Join(parts, " "+operator+" ") + ")"; len(text) <= 80 {
		return text
	}
	return "(" + strings.ReplaceAll(strings.Join(parts, "\n"+operator+" "), "\n", "\n  ") + ")"
}

func (tptp) quantify(isExists bool, vars []string, body string) string {
	if isExists {
		return "? [" + strings.Join(vars, ", ") + "] : " + body
	}
	return "! [" + strings.Join(vars, ", ") + "] : " + body
}

func (p tptp) compare(op logic.Op, kind schema.Kind, left, right string) string {
	switch {
	case op <= logic.Ne:
		return "(" + left + " " + op.String() + " " + right + ")"
	case kind == schema.Text:
		return ""
	}
	return p.apply([...]string{logic.Lt: "$less", logic.Le: "$lesseq", logic.Gt: "$greater", logic.Ge: "$greatereq"}[op], []string{left, right})
}

func (p tptp) arithmetic(op logic.ArithOp, left, right string) string {
	return p.apply([...]string{"$sum", "$difference", "$product", "$remainder_f"}[op], []string{left, right})
}

func (tptp) number(unsigned string, isNegative bool) string {
	if isNegative {
		return "-" + decimalPoint(unsigned)
	}
	return decimalPoint(unsigned)
}

func (p tptp) text(value string) string { return p.symbol("t", value) }

func (p tptp) file(t *theory) string {
	declarations := t.sortedDeclarations()
	elements, texts := slices.Sorted(maps.Keys(t.elements)), slices.Sorted(maps.Keys(t.texts))
	language := "fof"
	if slices.ContainsFunc(declarations, func(d declaration) bool { return d.result != "" }) {
		language = "tff"
	}
	lines := 0
	var b strings.Builder
	write := func(role, text string) {
		lines++
		fmt.Fprintf(&b, "%s(%s_%d, %s, %s).\n", language, role, lines, role, text)
	}
	b.WriteString(ascii(t.comment("%")))
	if language == "tff" {
		write("type", "text: $tType")
		for _, d := range slices.Concat(declarations, mapped(t.definitions, func(d definition) declaration { return d.declaration })) {
			write("type", p.typing(d))
		}
		for _, element := range elements {
			write("type", element+": $i")
		}
		for _, text := range texts {
			write("type", text+": text")
		}
	}
	for _, constants := range [][]string{elements, texts} {
		for i := 1; i < len(constants); i++ {
			t.grow(i)
			write("axiom", p.connect("&", mapped(constants[:i], func(other string) string { return other + " != " + constants[i] })...))
		}
	}
	for _, d := range t.definitions {
		text := p.connect("<->", p.apply(d.name, d.vars), d.body)
		if len(d.vars) > 0 {
			text = p.quantify(false, d.vars, text)
		}
		write("axiom", text)
	}
	return b.String()
}

func (tptp) typing(d declaration) string {
	result := map[schema.Kind]string{"": "$o", schema.Number: "$real", schema.Date: "$real", schema.Text: "text"}[d.result]
	switch d.arity {
	case 0:
		return d.name + ": " + result
	case 1:
		return d.name + ": $i > " + result
	}
	return d.name + ": (" + strings.Join(slices.Repeat([]string{"$i"}, d.arity), " * ") + ") > " + result
}
