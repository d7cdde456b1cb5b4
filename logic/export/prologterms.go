package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/structure/prolog"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// arguments returns the terms for some elements. A name such as f(a) may be a
// compound term or a quoted atom, so a goal tries both.
func (p *program) arguments(elements []logic.Term) (goals, args []string) {
	for _, element := range elements {
		text, isName := element.(logic.Text)
		name := string(text)
		switch {
		case !isName:
			args = append(args, p.variable(element.(logic.Var)))
		case prolog.Quote(name) == name || !isGroundTerm(name):
			args = append(args, quoted(name))
		case structure.IsNumber(name):
			args = append(args, name)
		default:
			v := p.fresh("c")
			goals = append(goals, fmt.Sprintf("(%[1]s = %[2]s ; %[1]s = (%[3]s))", v, quoted(name), name))
			args = append(args, v)
		}
	}
	return goals, args
}

// isGroundTerm reports whether name, read as Prolog, is one term that has that name.
func isGroundTerm(name string) bool {
	mayBeTerm := structure.IsNumber(name) || strings.ContainsAny(name[min(len(name), 1):], "()]+-*/:=^")
	if !mayBeTerm || printable(name) != name {
		return false
	}
	var read []string
	err := prolog.ReadExamples([]byte("t("+name+").\n"), "", func(x prolog.Example) error {
		read = append(read, x.Names...)
		return nil
	})
	return err == nil && slices.Equal(read, []string{name})
}

func (p *program) compare(c logic.Compare, b bound) []string {
	if comparesElements(c) {
		goals, sides := p.arguments([]logic.Term{c.Left, c.Right})
		goals = append(goals, sides[0]+" = "+sides[1])
		if c.Op == logic.Ne {
			return []string{negated(goals)}
		}
		return goals
	}
	numerical := " " + [...]string{"=:=", `=\=`, "<", "=<", ">", ">="}[c.Op] + " "
	textual := " " + [...]string{"==", `\==`, "@<", "@=<", "@>", "@>="}[c.Op] + " "
	kind, right := p.compared(c)
	isRightStored := logic.Is[logic.Attr](right) || !logic.IsComputed(right) && !outgrowsFloats(right)
	if !logic.Is[logic.Attr](c.Left) || !isRightStored {
		first, left := p.number(c.Left, cmp.Or(kind, schema.Number), b)
		second, other := p.number(right, cmp.Or(kind, schema.Number), b)
		return slices.Concat(first, second, []string{left + numerical + other})
	}
	first, left := p.stored(c.Left)
	second, other := p.stored(right)
	test := left + textual + other
	switch kind {
	case schema.Number:
		test = left + numerical + other
	case "":
		test = "(number(" + left + ") -> " + left + numerical + other + " ; " + test + ")"
	}
	return slices.Concat(first, second, []string{test})
}

// outgrowsFloats reports whether t is a decimal that Prolog would round as it reads it.
func outgrowsFloats(t logic.Term) bool {
	const floatDigits = 15
	n, ok := t.(logic.Number)
	return ok && strings.Contains(n.String(), ".") && n.Decimal().NumDigits() > floatDigits
}

func (p *program) isOwnName(a logic.Attr) bool {
	if symbol, isKnown := p.symbols[signature{a.Name, len(a.Args), true}]; isKnown {
		return symbol.IsOwnName
	}
	return a.Name == prolog.Value && len(a.Args) == 1 && p.Schema == nil
}

// stored returns an attribute's value as the facts have it, or a literal.
func (p *program) stored(t logic.Term) (goals []string, value string) {
	switch t := t.(type) {
	case logic.Text:
		return nil, quoted(string(t))
	case logic.Number:
		return nil, t.String()
	}
	a := t.(logic.Attr)
	goals, args := p.arguments(a.Args)
	if p.isOwnName(a) {
		return append(goals, "number("+args[0]+")"), args[0]
	}
	value = p.fresh("v")
	return append(goals, p.relation(a.Name, append(args, value))), value
}

// anyValue returns a term of any kind, such that equal values are equal terms once it is evaluated.
func (p *program) anyValue(t logic.Term, b bound) (goals []string, value string) {
	kind := p.kindOf(t)
	if logic.Is[logic.Attr](t) && kind != schema.Number {
		return p.stored(t)
	}
	goals, expression := p.number(t, cmp.Or(kind, schema.Number), b)
	value = p.fresh("v")
	return append(goals, value+" is "+expression), value
}

// number returns an arithmetic expression over integers and rationals, and the
// goals that prepare it, which fail if it is missing. A date is its days since 1970.
func (p *program) number(t logic.Term, kind schema.Kind, b bound) (goals []string, expression string) {
	result := func(helper string, args ...string) ([]string, string) {
		v := p.fresh("r")
		return append(goals, p.use(helper, append(args, v)...)), v
	}
	switch t := t.(type) {
	case logic.Number:
		if whole, fraction, ok := strings.Cut(t.String(), "."); ok {
			return nil, fmt.Sprintf("(%s%s rdiv 10^%d)", whole, fraction, len(fraction))
		}
		return nil, t.String()
	case logic.Var:
		return nil, p.variable(t)
	case logic.Text:
		return result("date", quoted(plainDate(t)))
	case logic.Attr:
		goals, expression = p.stored(t)
		if kind == schema.Date {
			return result("date", expression)
		}
		return result("exact", expression)
	case logic.DatePart:
		goals, expression = p.number(t.Date, schema.Date, b)
		return result("part", t.Part.String(), expression)
	case logic.Arith:
		leftKind, rightKind := p.operandKinds(t, kind)
		first, left := p.number(t.Left, leftKind, b)
		second, right := p.number(t.Right, rightKind, b)
		goals = slices.Concat(first, second)
		switch t.Op {
		case logic.Mod:
			return result("mod", left, right)
		case logic.Div:
			return append(goals, right+` =\= 0`), "(" + left + " rdiv " + right + ")"
		}
		return goals, "(" + left + " " + t.Op.String() + " " + right + ")"
	case logic.Count, logic.Sum, logic.Aggregate: // as below
	}
	return p.aggregate(t, kind, b)
}

func (p *program) tuple(vars []logic.Var) string {
	return "[" + strings.Join(lists.Map(vars, p.variable), ", ") + "]"
}

// aggregate takes a count, a sum or a [logic.Aggregate].
func (p *program) aggregate(t logic.Term, kind schema.Kind, b bound) ([]string, string) {
	vars, body := logic.Binding(t)
	defer p.unbind(vars, b)
	goals := append(p.goals(body, b), p.bindAll(vars, b)...)
	tuple, result := p.tuple(vars), p.fresh("n")
	weigh := func(helper string, weight logic.Term) []string {
		more, expression := p.number(weight, kind, b)
		return []string{p.use(helper, tuple, expression, either(append(goals, more...)), result)}
	}
	switch t := t.(type) {
	case logic.Sum:
		return weigh("sum", t.Weight), result
	case logic.Aggregate:
		if t.Op != logic.Distinct {
			return weigh(t.Op.String(), t.Value), result
		}
		more, value := p.anyValue(t.Value, b)
		goals, tuple = append(goals, more...), value
	}
	return []string{p.use("count", tuple, either(goals), result)}, result
}
