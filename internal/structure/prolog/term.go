package prolog

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

type termKind uint8

const (
	compound termKind = iota // an atom, if it has no arguments
	number
	variable
	list // a proper list; any other is the compound '[|]'(items..., tail)
)

// infixes are the operators that the name of an element has between its operands.
const infixes = "+-*/:=^"

type term struct {
	kind termKind
	name string
	args []*term
}

type signature struct {
	name  string
	arity int
}

func (s signature) String() string { return fmt.Sprintf("%s/%d", s.name, s.arity) }

func (t *term) signature() signature { return signature{t.name, len(t.args)} }

// apply returns the compound term with that name and those arguments.
func apply(name string, args ...*term) *term { return &term{name: name, args: args} }

func (t *term) is(name string, arity int) bool {
	return t.kind == compound && t.name == name && len(t.args) == arity
}

func (t *term) isGround() bool {
	return t.kind != variable && !slices.ContainsFunc(t.args, func(arg *term) bool { return !arg.isGround() })
}

func (t *term) headAndBody() (head, body *term) {
	if t.is(":-", 2) {
		return t.args[0], t.args[1]
	}
	return t, &term{name: "true"}
}

func (t *term) isNegation() bool { return t.is(`\+`, 1) || t.is("not", 1) || t.is("tnot", 1) }

// variables appends the names of the variables in t, with repeats.
func (t *term) variables(names []string) []string {
	if t.kind == variable {
		return append(names, t.name)
	}
	for _, arg := range t.args {
		names = arg.variables(names)
	}
	return names
}

// operands appends the leaves of a tree of one binary operator.
func (t *term) operands(operator string, leaves []*term) []*term {
	for ; t.is(operator, 2); t = t.args[1] {
		leaves = t.args[0].operands(operator, leaves)
	}
	return append(leaves, t)
}

// hyphenated returns the name that a term such as wood-kind(a) was meant to have, or "".
func (t *term) hyphenated() string {
	if !t.is("-", 2) || t.args[1].kind != compound || len(t.args[1].args) == 0 {
		return ""
	}
	var words []string
	for _, word := range t.args[0].operands("-", nil) {
		if word.kind == list || len(word.args) > 0 {
			return ""
		}
		words = append(words, word.name)
	}
	return strings.Join(append(words, t.args[1].name), "-")
}

func hyphenError(t *term, at place) error {
	name := t.hyphenated()
	return fmt.Errorf("%s: in Prolog the hyphen of %s is a minus sign; write %s or %s",
		at, name, strings.ReplaceAll(name, "-", "_"), Quote(name))
}

// elementName returns the name of the element that a ground term stands for.
func (t *term) elementName() string {
	if t.kind != list && len(t.args) == 0 {
		return t.name
	}
	return t.String()
}

// String writes t so that equal terms, and only those, give equal text.
func (t *term) String() string {
	var text strings.Builder
	t.write(&text)
	return text.String()
}

func (t *term) write(text *strings.Builder) {
	switch {
	case t.kind == list:
		writeArguments(text, "[", t.args, "]")
	case t.kind != compound:
		text.WriteString(t.name)
	case t.isWrittenInfix():
		writeArguments(text, "", t.args[:1], t.name)
		t.args[1].write(text)
	case t.is(",", 2):
		writeArguments(text, "(", t.operands(",", nil), ")")
	case len(t.args) == 0:
		text.WriteString(Quote(t.name))
	default:
		writeArguments(text, Quote(t.name)+"(", t.args, ")")
	}
}

// isWrittenInfix reports whether t is written as a-b, which it is where no brackets are needed.
func (t *term) isWrittenInfix() bool {
	needsBrackets := func(operand *term) bool {
		if operand.kind == number {
			return operand.name[0] == '-'
		}
		return operand.kind != list && !isPlainAtom(operand.name)
	}
	isInfix := len(t.args) == 2 && len(t.name) == 1 && strings.Contains(infixes, t.name)
	return isInfix && !slices.ContainsFunc(t.args, needsBrackets)
}

func writeArguments(text *strings.Builder, before string, args []*term, after string) {
	text.WriteString(before)
	for i, arg := range args {
		if i > 0 {
			text.WriteByte(',')
		}
		arg.write(text)
	}
	text.WriteString(after)
}

func isPlainAtom(name string) bool {
	return name != "" && isLower(name[0]) && skipWord([]byte(name), 0) == len(name)
}

// Quote returns name as a Prolog atom, in quotes if it needs them.
func Quote(name string) string {
	if isPlainAtom(name) {
		return name
	}
	text := []byte{'\''}
	for _, r := range name {
		switch {
		case r == '\'' || r == '\\':
			text = append(text, '\\', byte(r))
		case unicode.IsControl(r):
			text = fmt.Appendf(text, `\x%x\`, r)
		default:
			text = append(text, string(r)...)
		}
	}
	return string(append(text, '\''))
}
