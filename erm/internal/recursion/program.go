package recursion

import (
	"slices"
	"strconv"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

// program defines one relation by its clauses, and labels an example by its entry.
type program struct {
	entry     *clause // on the columns of an example
	isNegated bool    // the entry holds of the negative examples
	clauses   []*clause
}

// clause holds of a tuple if its condition and its calls do. Without calls it is a base, and otherwise a step.
type clause struct {
	condition
	calls []call
}

// call asks for the relation being defined.
type call struct {
	args []int // columns; with over, ^i is its i-th free argument
	// over, if not nil, makes it a call for every fact that agrees with this literal.
	over *literal
}

func (c *clause) price() float64 {
	price := c.condition.price() + float64(len(c.calls))
	for _, call := range c.calls {
		if call.over != nil {
			price += call.over.price() + 0.25
		}
	}
	return price
}

// onlySwaps reports whether c is a step that never leaves the elements of its head.
func (c *clause) onlySwaps() bool {
	leaves := func(call call) bool { return call.over != nil || slices.Max(call.args) >= len(call.args) }
	return len(c.calls) > 0 && !slices.ContainsFunc(c.calls, leaves)
}

// with returns c narrowed by a condition on its columns.
func (c *clause) with(filter condition) *clause {
	return &clause{condition{slices.Concat(c.joins, filter.joins), slices.Concat(c.tests, filter.tests)}, c.calls}
}

func (p *program) price() float64 {
	price := 1.25 * (p.entry.price() - 1)
	if p.isNegated {
		price += 2 // the complement of a narrow relation is wide, and fits few negatives by chance
	}
	for _, c := range p.clauses {
		price += c.price()
	}
	return price
}

func (p *program) arity() int { return len(p.entry.calls[0].args) }

func (p *program) isRecursive() bool {
	return slices.ContainsFunc(p.clauses, func(c *clause) bool { return len(c.calls) > 0 })
}

// isDirect reports whether the relation being defined is that of the examples themselves.
func (p *program) isDirect(arity int) bool {
	call := p.entry.calls[0]
	return len(p.entry.joins) == 0 && len(p.entry.calls) == 1 && call.over == nil && len(call.args) == arity
}

// each calls yield with each way to extend r that satisfies the condition, until it returns false.
func (c condition) each(r row, w *work, yield func(row) bool) bool {
	if len(c.joins) == 0 {
		for _, l := range c.tests {
			if !l.holds(r, w) {
				return true
			}
		}
		return yield(r)
	}
	l, rest := c.joins[0], condition{c.joins[1:], c.tests}
	facts := l.candidates(r)
	w.spend(1 + facts.Len())
	for i := range facts.Len() {
		fact := l.relation.Tuple(facts.Get(i))
		if l.agrees(fact, r) && (!rest.each(l.extend(r, fact), w, yield) || w.isSpent()) {
			return false
		}
	}
	return true
}

// tuple is an argument of a call, padded with zeros.
type tuple [maxCallArity]structure.Element

const maxCallArity = 4

// appendTuples appends the tuples for which the call asks.
func (c call) appendTuples(tuples []tuple, r row) []tuple {
	if c.over == nil {
		return append(tuples, c.tuple(r, len(r)))
	}
	facts := c.over.candidates(r)
	for i := range facts.Len() {
		if fact := c.over.relation.Tuple(facts.Get(i)); c.over.agrees(fact, r) {
			tuples = append(tuples, c.tuple(c.over.extend(r, fact), len(r)))
		}
	}
	return tuples
}

func (c call) tuple(r row, width int) (t tuple) {
	for i, column := range c.args {
		if column < 0 {
			column = width + ^column
		}
		t[i] = r[column]
	}
	return t
}

// writer turns a program into formulas.
type writer struct {
	s     *structure.Structure
	name  string
	bound int // the variables so far
}

// write returns the formula of p on tuples of the given length, and the definition that it uses.
func (p *program) write(s *structure.Structure, name string, arity int) (logic.Formula, logic.Definition) {
	w := writer{s: s, name: name}
	d := logic.Definition{Name: name, Vars: learn.Variables(p.arity())}
	var cases []logic.Formula
	for _, isBase := range []bool{true, false} {
		for _, c := range p.clauses {
			if isBase == (len(c.calls) == 0) {
				cases = append(cases, w.clause(c, d.Vars))
			}
		}
	}
	d.Body, w.bound = logic.Disjoin(cases...), 0
	f := w.clause(p.entry, learn.Variables(arity))
	if p.isNegated {
		f = logic.Negate(f)
	}
	return f, d
}

func (w *writer) clause(c *clause, head []logic.Var) logic.Formula {
	vars := slices.Clone(head)
	var outside, inside []logic.Formula
	for _, l := range c.joins {
		atom, fresh := w.atom(l, vars)
		vars, inside = append(vars, fresh...), append(inside, atom)
	}
	for _, l := range c.tests {
		if l.columns()>>len(head) == 0 {
			outside = append(outside, w.test(l, vars))
		} else {
			inside = append(inside, w.test(l, vars))
		}
	}
	for _, call := range c.calls {
		inside = append(inside, w.call(call, vars))
	}
	return logic.Conjoin(append(outside, exists(vars[len(head):], logic.Conjoin(inside...)))...)
}

func exists(vars []logic.Var, body logic.Formula) logic.Formula {
	if len(vars) == 0 {
		return body
	}
	return logic.Exists{Vars: vars, Body: body}
}

// atom writes a literal of a relation, with a new variable for each free argument.
func (w *writer) atom(l *literal, vars []logic.Var) (atom logic.Atom, fresh []logic.Var) {
	atom.Relation = l.relation.Name()
	if l.isSelf {
		atom.Relation = w.name
	}
	for _, a := range l.args {
		switch a.column {
		case fixed:
			atom.Args = append(atom.Args, logic.Text(w.s.Name(a.element)))
		case free:
			w.bound++
			fresh = append(fresh, logic.Var("z"+strconv.Itoa(w.bound)))
			atom.Args = append(atom.Args, fresh[len(fresh)-1])
		default:
			atom.Args = append(atom.Args, vars[a.column])
		}
	}
	return atom, fresh
}

func (w *writer) test(l *literal, vars []logic.Var) (f logic.Formula) {
	value := func(a argument) logic.Term {
		return logic.Attr{Name: l.attribute.Name(), Args: logic.Terms(vars[a.column])}
	}
	switch {
	case l.relation != nil:
		atom, fresh := w.atom(l, vars)
		f = exists(fresh, atom)
	case l.attribute == nil:
		f = logic.Compare{Op: logic.Eq, Left: vars[l.args[0].column], Right: vars[l.args[1].column]}
	case len(l.args) == 2:
		f = logic.Compare{Op: l.op, Left: value(l.args[0]), Right: value(l.args[1])}
	default:
		text := l.attribute.Format(l.code)
		var constant logic.Term = logic.Text(text)
		if n, err := logic.ParseNumber(text); err == nil && l.attribute.Kind() == structure.Number {
			constant = n
		}
		f = logic.Compare{Op: l.op, Left: value(l.args[0]), Right: constant}
	}
	if l.isNegated {
		return logic.Negate(f)
	}
	return f
}

func (w *writer) call(c call, vars []logic.Var) logic.Formula {
	var guard logic.Atom
	var fresh []logic.Var
	if c.over != nil {
		guard, fresh = w.atom(c.over, vars)
	}
	atom := logic.Atom{Relation: w.name}
	for _, column := range c.args {
		if column < 0 {
			atom.Args = append(atom.Args, fresh[^column])
		} else {
			atom.Args = append(atom.Args, vars[column])
		}
	}
	if c.over == nil {
		return atom
	}
	return logic.Forall{Vars: fresh, Body: logic.Implies{If: guard, Then: atom}}
}
