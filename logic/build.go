package logic

import (
	"slices"
	"strconv"
	"strings"
)

// builder turns the grammar's lists into a tree. It keeps its first error, and
// returns placeholders from then on.
type builder struct {
	text  string
	err   *SyntaxError
	depth int
	scope map[Var]int // how many binders are open, for each variable ever bound
	free  map[Var]int // the offset of the first free occurrence
}

func newBuilder(text string) *builder {
	return &builder{text: text, scope: map[Var]int{}, free: map[Var]int{}}
}

func (b *builder) fail(offset int, format string, args ...any) {
	if b.err == nil {
		b.err = errorAt(b.text, offset, format, args...)
	}
}

func (b *builder) finish() error {
	clash, first := Var(""), len(b.text)
	for v, offset := range b.free {
		if _, isBound := b.scope[v]; isBound && offset < first {
			clash, first = v, offset
		}
	}
	if clash != "" {
		b.fail(first, "%[1]s is free here and bound elsewhere: a quantifier takes only the next atom or bracket, "+
			"so put brackets round its scope, as in exists %[1]s (... & ...), or use another name", clash)
	}
	if b.err != nil {
		return b.err
	}
	return nil
}

// descend goes down some levels, and reports whether to carry on.
func (b *builder) descend(levels, offset int) bool {
	b.depth += levels
	if b.depth > MaxNesting && b.err == nil {
		b.err = tooDeep(b.text, offset)
	}
	return b.err == nil
}

func (b *builder) ascendTo(depth int) { b.depth = depth }

// run is what remains of an expression: an operand and then links.
type run struct {
	prefixes []*prefixSyntax
	operand  *unarySyntax
	links    []*linkSyntax
}

// take moves past the next link, if it is op.
func (r *run) take(op string) bool {
	if len(r.links) == 0 || r.links[0].Op != op {
		return false
	}
	r.operand, r.links = r.links[0].Right, r.links[1:]
	r.prefixes = r.operand.Prefixes
	return true
}

func (b *builder) expression(e *expressionSyntax) Formula {
	defer b.ascendTo(b.depth)
	if !b.descend(1, e.Pos.Offset) {
		return Truth(false)
	}
	return b.iff(&run{e.First.Prefixes, e.First, e.Rest})
}

func (b *builder) iff(r *run) Formula {
	defer b.ascendTo(b.depth)
	f := b.implies(r)
	for r.take("<->") && b.descend(1, r.operand.Pos.Offset) {
		f = Iff{f, b.implies(r)}
	}
	return f
}

func (b *builder) implies(r *run) Formula {
	defer b.ascendTo(b.depth)
	f := parts[Or](r, "|", func() Formula {
		return parts[And](r, "&", func() Formula { return b.unary(r) })
	})
	if r.take("->") && b.descend(1, r.operand.Pos.Offset) {
		return Implies{f, b.implies(r)}
	}
	return f
}

func parts[J junction](r *run, op string, part func() Formula) Formula {
	all := J{part()}
	for r.take(op) {
		all = append(all, part())
	}
	if len(all) == 1 {
		return all[0]
	}
	return all
}

func (b *builder) unary(r *run) Formula {
	if len(r.prefixes) == 0 {
		return b.comparison(r.operand)
	}
	prefix := r.prefixes[0]
	r.prefixes = r.prefixes[1:]
	defer b.ascendTo(b.depth)
	if !b.descend(max(len(prefix.Vars), 1), prefix.Pos.Offset) {
		return Truth(false)
	}
	if prefix.Not {
		return Not{b.unary(r)}
	}
	vars := b.bind(prefix.Vars, prefix.Pos.Offset)
	defer b.unbind(vars)
	body := b.unary
	if prefix.Dot {
		body = b.iff
	}
	f := b.quantifier(prefix, vars, body(r))
	if prefix.Word == "∄" {
		return Not{f}
	}
	return f
}

func (b *builder) quantifier(q *prefixSyntax, vars []Var, body Formula) Formula {
	isExists := q.Word != "∀"
	switch {
	case q.Unique && isExists:
		return Threshold{Eq, 1, vars, body}
	case q.Unique || q.Op != "":
		n, err := strconv.Atoi(q.Bound)
		if err != nil || !isExists {
			b.fail(q.Pos.Offset, "a threshold is exists, a comparison and a whole number, as in exists>=3 z")
		}
		op, _ := opOf(q.Op)
		return Threshold{op, n, vars, body}
	case q.Set && slices.ContainsFunc(vars, Var.IsNumber):
		b.fail(q.Pos.Offset, "a set variable cannot start with $")
	case q.Set && isExists:
		return ExistsSet{vars, body}
	case q.Set:
		return ForallSet{vars, body}
	case isExists:
		return Exists{vars, body}
	}
	return Forall{vars, body}
}

func (b *builder) bind(tokens []string, offset int) []Var {
	vars := make([]Var, len(tokens))
	for i, token := range tokens {
		vars[i] = Var(unquoteName(token))
		if slices.Contains(vars[:i], vars[i]) {
			b.fail(offset, "%s is bound twice in one list", vars[i])
		}
		b.scope[vars[i]]++
	}
	return vars
}

func (b *builder) unbind(vars []Var) {
	for _, v := range vars {
		b.scope[v]--
	}
}

func (b *builder) comparison(u *unarySyntax) Formula {
	if op, ok := opOf(u.Op); ok {
		left, right := b.term(u.Left), b.term(u.Right)
		if op <= Ne {
			left, right = comparedWith(right, left, u.Left), comparedWith(left, right, u.Right)
		}
		return Compare{op, left, right}
	}
	if u.Op != "" {
		element := b.term(u.Left)
		set, ok := b.term(u.Right).(Var)
		if !ok {
			b.fail(u.Right.First.Pos.Offset, "expected a set variable")
		}
		return In{element, set}
	}
	switch f := u.Left.First; {
	case len(u.Left.Rest) > 0 || f.Minus:
	case f.Group != nil:
		return b.expression(f.Group)
	case f.Truth != "":
		return Truth(f.Truth == "⊤")
	case f.Call != nil:
		return b.atom(f.Call, f.Pos.Offset)
	}
	b.fail(u.Left.First.Pos.Offset, "this is a term, where a formula is expected: compare it with something")
	return Truth(false)
}

func (b *builder) atom(call *callSyntax, offset int) Formula {
	if !call.HasArgs {
		b.fail(offset, "%[1]s alone is not a formula: write an atom such as %[1]s(x), or a comparison", call.Name)
	}
	args := b.arguments(call.Args)
	switch isOwn := isBuiltIn(call.Name, args); {
	case isOwn && call.Name == missingWord:
		return Missing{args[0]}
	case isOwn && call.Name == containsWord:
		word, _ := args[1].(Text)
		if !isWord(string(word)) {
			b.fail(call.Args[1].First.Pos.Offset, containsUsage)
		}
		return HasWord{args[0], string(word)}
	}
	return Atom{unquoteName(call.Name), args}
}

const (
	missingWord  = "missing"
	containsWord = "contains"
)

// isBuiltIn tells missing(a(x)) and year(born(x)) from the data's own missing(x)
// and year(x): a relation or attribute takes elements, and these take a value.
func isBuiltIn(name string, args []Term) bool {
	if len(args) == 0 || !IsComputed(args[0]) {
		return false
	}
	if name == containsWord {
		return len(args) == 2
	}
	return len(args) == 1 && (name == missingWord || slices.Contains(partWords, name))
}

// function builds an attribute, a distance or a part of a date.
func (b *builder) function(call *callSyntax) Term {
	args := b.arguments(call.Args)
	if part := slices.Index(partWords, call.Name); part >= 0 && isBuiltIn(call.Name, args) {
		return DatePart{Part(part), args[0]}
	}
	if call.Name == DistanceWord && len(args) == 2 {
		return Distance(args[0], args[1])
	}
	return Attr{unquoteName(call.Name), args}
}

// arithmetic returns all of e if it has no logical operator, and else nil.
func (e *expressionSyntax) arithmetic() *arithmeticSyntax {
	if u := e.First; len(e.Rest) == 0 && len(u.Prefixes) == 0 && u.Op == "" {
		return u.Left
	}
	return nil
}

// mayBeFormula reports whether e has the form of a formula. An attribute has that of an atom.
func (e *expressionSyntax) mayBeFormula() bool {
	a := e.arithmetic()
	switch {
	case a == nil:
		return true
	case len(a.Rest) > 0 || a.First.Minus:
		return false
	case a.First.Group != nil:
		return a.First.Group.mayBeFormula()
	}
	return a.First.Truth != "" || a.First.Call != nil && a.First.Call.HasArgs
}

func (b *builder) term(a *arithmeticSyntax) Term {
	defer b.ascendTo(b.depth)
	if !b.descend(len(a.Rest), a.First.Pos.Offset) {
		return Number{}
	}
	steps := a.Rest
	product := func(first *factorSyntax) Term {
		t := b.factor(first)
		for ; len(steps) > 0 && arithOpOf(steps[0].Op) >= Mul; steps = steps[1:] {
			t = Arith{arithOpOf(steps[0].Op), t, b.factor(steps[0].Right)}
		}
		return t
	}
	t := product(a.First)
	for len(steps) > 0 {
		step := steps[0]
		steps = steps[1:]
		t = Arith{arithOpOf(step.Op), t, product(step.Right)}
	}
	return t
}

func arithOpOf(symbol string) ArithOp { return ArithOp(strings.Index("+-*%/", symbol)) }

func (b *builder) factor(f *factorSyntax) Term {
	t := b.unsigned(f)
	if !f.Minus {
		return t
	}
	if n, ok := t.(Number); ok {
		return n.Neg()
	}
	return Arith{Sub, Number{}, t}
}

func (b *builder) unsigned(f *factorSyntax) Term {
	offset := f.Pos.Offset
	switch {
	case f.Number != "":
		n, err := ParseNumber(f.Number)
		if err != nil {
			b.fail(offset, "%v", err)
		}
		return n
	case f.Text != "":
		text, ok := unquoteText(f.Text)
		if !ok {
			b.fail(offset, `this text has an unknown escape: write \\ for a backslash`)
		}
		return text
	case f.Aggregate != nil:
		return b.aggregate(f.Aggregate, offset)
	case f.Call != nil && f.Call.HasArgs:
		return b.function(f.Call)
	case f.Call != nil:
		return b.variable(Var(unquoteName(f.Call.Name)), offset)
	case f.Truth != "":
		b.fail(offset, `a truth value is not a term: to compare with the word, put it in quotes`)
	case b.text[f.Bracket.Pos.Offset] == '[' && f.Group.mayBeFormula():
		return Indicator(b.expression(f.Group))
	case f.Group.arithmetic() != nil:
		return b.term(f.Group.arithmetic())
	default:
		b.fail(offset, "this is a formula, where a term is expected: in square brackets it counts as 1 or 0")
	}
	return Number{}
}

func (b *builder) variable(v Var, offset int) Var {
	if _, isSeen := b.free[v]; b.scope[v] == 0 && !isSeen {
		b.free[v] = offset
	}
	return v
}

func (b *builder) aggregate(a *aggregateSyntax, offset int) Term {
	defer b.ascendTo(b.depth)
	if (a.Word != "") != (a.Weight != nil) {
		b.fail(offset, "a count is written #(z).(formula), and a sum sum(z: weight).(formula)")
	}
	if !b.descend(len(a.Vars), offset) {
		return Number{}
	}
	vars := b.bind(a.Vars, offset)
	defer b.unbind(vars)
	body := func() Formula {
		if a.Group != nil {
			return b.expression(a.Group)
		}
		return b.atom(a.Call, offset)
	}
	switch a.Word {
	case "":
		return Count{vars, body()}
	case "∑":
		return Sum{vars, b.term(a.Weight), body()}
	}
	return Aggregate{AggregateOp(slices.Index(aggregateWords, a.Word)), vars, b.term(a.Weight), body()}
}
