package logic

import (
	"slices"
	"strings"
)

// Parse reads a formula, in time linear in its length. The error is a
// [*SyntaxError]. Parse is safe for concurrent use.
func Parse(text string) (Formula, error) {
	statement, err := parseStatement(text)
	if err != nil {
		return nil, err
	}
	if statement.Body != nil {
		return nil, errorAt(text, 0, "this is a definition, where a formula is expected")
	}
	b := newBuilder(text)
	f := b.expression(statement.Left)
	if err := b.finish(); err != nil {
		return nil, err
	}
	return f, nil
}

// MustParse is [Parse] for a formula written in the program. It panics on an error.
func MustParse(text string) Formula {
	f, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return f
}

// ParseDefinition reads `name(x, ...) := formula` or `name(x, y) := closure(E)`.
func ParseDefinition(text string) (Definition, error) {
	statement, err := parseStatement(text)
	if err != nil {
		return Definition{}, err
	}
	d, ok := definitionHead(newBuilder(text), statement.Left)
	if !ok || statement.Body == nil {
		return Definition{}, errorAt(text, 0, "a definition is written name(x) := formula, with distinct variables")
	}
	b, start := newBuilder(text), statement.Body.Pos.Offset
	d.Body = b.expression(statement.Body)
	if link := closureOf(d.Body); link != "" && strings.HasPrefix(text[start:], "closure") { // and no bracket
		d.Body, d.Closure = nil, link
	}
	if d.Body == nil && len(d.Vars) != 2 {
		b.fail(start, "a closure has two variables, as in reach(x, y) := closure(E)")
	}
	for _, v := range without(FreeVars(d.Body), d.Vars...) {
		b.fail(b.free[v], "%s is not among the variables of %s", v, QuoteName(d.Name))
	}
	if err := b.finish(); err != nil {
		return Definition{}, err
	}
	return d, nil
}

// definitionHead reports false unless e is an atom of distinct variables.
func definitionHead(b *builder, e *expressionSyntax) (Definition, bool) {
	head, ok := b.expression(e).(Atom)
	d := Definition{Name: head.Relation}
	for _, arg := range head.Args[:min(len(head.Args), MaxNesting)] {
		if v, isVar := arg.(Var); isVar && !v.IsNumber() && !slices.Contains(d.Vars, v) {
			d.Vars = append(d.Vars, v)
		}
	}
	return d, ok && b.err == nil && len(d.Vars) == len(head.Args)
}

// closureOf returns E if f reads closure(E), and else "".
func closureOf(f Formula) string {
	if a, ok := f.(Atom); ok && a.Relation == "closure" && len(a.Args) == 1 {
		link, _ := a.Args[0].(Var)
		return string(link)
	}
	return ""
}
