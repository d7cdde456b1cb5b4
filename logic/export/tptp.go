package export

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/structure/schema"
)

// tptp leaves variables untyped. In TFF they then have the type $i, as elements do.
type tptp struct{}

var tptpFormats = map[string]string{
	"true": "$true", "false": "$false",
	"=": "(%s = %s)", "!=": "(%s != %s)",
	"<": "$less(%s, %s)", "<=": "$lesseq(%s, %s)", ">": "$greater(%s, %s)", ">=": "$greatereq(%s, %s)",
	"+": "$sum(%s, %s)", "-": "$difference(%s, %s)", "*": "$product(%s, %s)", "/": "$quotient(%s, %s)",
	"%":        "$remainder_f(%s, %s)",
	"negative": "-%s",
}

func (tptp) formats() map[string]string { return tptpFormats }

func (tptp) symbol(role, name string) string {
	if word := escaped(name, "_", '%'); word == name {
		return role + "_" + word
	}
	return "'" + role + "_" + escaped(name, "_ -.:", '%') + "'"
}

func (tptp) variable(name string) string { return strings.ToUpper(name) }

func (tptp) apply(symbol string, args ...string) string {
	if len(args) == 0 {
		return symbol
	}
	return symbol + "(" + strings.Join(args, ", ") + ")"
}

func (tptp) connect(operator string, parts ...string) string {
	if operator == "!" {
		return "~ " + parts[0]
	}
	operator = strings.Replace(operator, "-", "=", 1)
	if text := "(" + strings.Join(parts, " "+operator+" ") + ")"; len(text) <= 80 {
		return text
	}
	return "(" + indentLines(strings.Join(parts, "\n"+operator+" "), "\n", 2) + ")"
}

func (tptp) quantify(quantifier string, vars []string, body string) string {
	return map[string]string{"exists": "?", "forall": "!"}[quantifier] + " [" + strings.Join(vars, ", ") + "] : " + body
}

func (p tptp) text(value string) string { return p.symbol("t", value) }

func (p tptp) file(t *theory) string {
	declarations := t.sortedDeclarations()
	elements, texts := slices.Sorted(maps.Keys(t.elements)), slices.Sorted(maps.Keys(t.texts))
	language := "fof"
	if t.hasNumbers || slices.ContainsFunc(declarations, func(d declaration) bool { return d.result != "" }) {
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
		defined := lists.Map(t.definitions, func(d definition) declaration { return d.declaration })
		for _, d := range slices.Concat(declarations, defined) {
			write("type", p.typing(d))
		}
		for _, element := range elements {
			write("type", element+": $i")
		}
		for _, text := range texts {
			write("type", text+": text")
		}
	}
	p.distinguish(elements, "$i", language == "tff", write)
	p.distinguish(texts, "text", language == "tff", write)
	for _, d := range t.definitions {
		text := p.connect("<->", p.apply(d.name, d.vars...), d.body)
		if len(d.vars) > 0 {
			text = p.quantify("forall", d.vars, text)
		}
		write("axiom", text)
	}
	return b.String()
}

// distinguish says that constants of one type differ. Pairs grow with the square,
// so each of many constants gets a number instead, with a predicate for each bit.
func (p tptp) distinguish(constants []string, sort string, isTyped bool, write func(role, text string)) {
	const mostPaired = 32
	if len(constants) <= mostPaired {
		for i := 1; i < len(constants); i++ {
			pairs := lists.Map(constants[:i], func(other string) string { return other + " != " + constants[i] })
			write("axiom", p.connect("&", pairs...))
		}
		return
	}
	for bit := range bits.Len(uint(len(constants) - 1)) {
		name := fmt.Sprintf("bit%d_%s", bit, strings.TrimPrefix(sort, "$"))
		if isTyped {
			write("type", name+": "+sort+" > $o")
		}
		literals := make([]string, len(constants))
		for i, constant := range constants {
			literals[i] = p.apply(name, constant)
			if i>>bit&1 == 0 {
				literals[i] = p.connect("!", literals[i])
			}
		}
		write("axiom", p.connect("&", literals...))
	}
}

func (tptp) typing(d declaration) string {
	types := map[schema.Kind]string{"": "$o", schema.Number: "$real", schema.Date: "$real", schema.Text: "text"}
	result := types[d.result]
	switch d.arity {
	case 0:
		return d.name + ": " + result
	case 1:
		return d.name + ": $i > " + result
	}
	return d.name + ": (" + strings.Join(slices.Repeat([]string{"$i"}, d.arity), " * ") + ") > " + result
}
