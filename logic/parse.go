package logic

import "slices"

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
	d, ok := definitionHead(statement.Left)
	if !ok || statement.Body == nil {
		return Definition{}, errorAt(text, 0, "a definition is written name(x) := formula, with distinct variables")
	}
	start := statement.Body.Pos.Offset
	d.Closure = closureOf(statement.Body)
	if d.Closure != "" {
		if len(d.Vars) != 2 {
			return Definition{}, errorAt(text, start, "a closure has two variables, as in reach(x, y) := closure(E)")
		}
		return d, nil
	}
	b := newBuilder(text)
	d.Body = b.expression(statement.Body)
	for _, v := range FreeVars(d.Body) {
		if !slices.Contains(d.Vars, v) {
			b.fail(b.free[v], "%s is not among the variables of %s", v, QuoteName(d.Name))
		}
	}
	if err := b.finish(); err != nil {
		return Definition{}, err
	}
	return d, nil
}

func definitionHead(e *expressionSyntax) (d Definition, ok bool) {
	head := e.call()
	if head == nil || !head.HasArgs || len(head.Args) > MaxNesting {
		return d, false
	}
	d.Name = unquoteName(head.Name)
	for _, arg := range head.Args {
		v := Var(arg.name())
		if v == "" || v.IsNumber() || slices.Contains(d.Vars, v) {
			return d, false
		}
		d.Vars = append(d.Vars, v)
	}
	return d, true
}

func closureOf(e *expressionSyntax) string {
	if call := e.call(); call != nil && call.Name == "closure" && len(call.Args) == 1 {
		return call.Args[0].name()
	}
	return ""
}

// arithmetic returns all of e if it has no logical operator, and else nil.
func (e *expressionSyntax) arithmetic() *arithmeticSyntax {
	if u := e.First; len(e.Rest) == 0 && len(u.Prefixes) == 0 && u.Op == "" {
		return u.Left
	}
	return nil
}

func (e *expressionSyntax) call() *callSyntax { return e.arithmetic().call() }

func (a *arithmeticSyntax) call() *callSyntax {
	if a == nil || len(a.Rest) > 0 || a.First.Minus {
		return nil
	}
	return a.First.Call
}

// name returns the bare name that a consists of, or "".
func (a *arithmeticSyntax) name() string {
	if call := a.call(); call != nil && !call.HasArgs {
		return unquoteName(call.Name)
	}
	return ""
}
