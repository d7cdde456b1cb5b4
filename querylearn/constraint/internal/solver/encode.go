// Package solver finds solutions of ground constraints: exactly, by translation to SAT,
// and quickly at random, by backtracking.
package solver

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/sat"
	"folearn/querylearn/constraint/internal/expr"
)

// term is an integer with one literal for each of its values, of which exactly one is true.
type term struct {
	id     int
	values []int // ascending
	lits   []sat.Lit
	atMost []sat.Lit // atMost[i]: the term is at most values[i]; made on demand
}

func (t *term) is(value int) sat.Lit {
	if i, ok := slices.BinarySearch(t.values, value); ok {
		return t.lits[i]
	}
	return sat.False
}

// Encoder translates ground trees to clauses. Equal subtrees share their literals.
type Encoder struct {
	*sat.Solver
	vars  []*term
	terms map[string]*term
}

// NewEncoder returns an encoder for variables with the given ranges, and no constraints.
func NewEncoder(ranges []expr.Range) *Encoder {
	c := &Encoder{Solver: sat.New(), terms: map[string]*term{}}
	clauses := 0
	for _, r := range ranges {
		clauses += 3 * r.Size()
	}
	fits := c.Expect(clauses)
	for i, r := range ranges {
		if !fits {
			r.High = r.Low // Solve will fail, so save the memory
		}
		c.vars = append(c.vars, c.cached(expr.Var, func() *term { return c.fresh(r.Values()) }, i))
	}
	return c
}

// Solve is that of the SAT solver, with advice if the translation grew too large.
func (c *Encoder) Solve(ctx context.Context, assumptions ...sat.Lit) (bool, error) {
	found, err := c.Solver.Solve(ctx, assumptions...)
	if errors.Is(err, sat.ErrTooLarge) {
		err = fmt.Errorf("%w: narrow the variables' ranges", err)
	}
	return found, err
}

// Is returns the literal that says that a variable has a value.
func (c *Encoder) Is(variable, value int) sat.Lit { return c.vars[variable].is(value) }

// Values returns the solution that the last Solve found.
func (c *Encoder) Values() []int {
	values := make([]int, len(c.vars))
	for i, t := range c.vars {
		values[i] = t.values[slices.IndexFunc(t.lits, c.Value)]
	}
	return values
}

// Assert adds a condition that every solution must obey.
func (c *Encoder) Assert(e *expr.Expr) {
	for _, part := range e.Conjuncts() {
		if part.Op == expr.AllDifferent || part.Op == expr.Ne {
			c.assertDifferent(part.Args)
		} else {
			c.Add(c.Lit(part))
		}
	}
}

func (c *Encoder) assertDifferent(args []*expr.Expr) {
	var values []int
	takers := map[int][]sat.Lit{}
	for _, arg := range args {
		t := c.term(arg)
		for i, value := range t.values {
			if takers[value] == nil {
				values = append(values, value)
			}
			takers[value] = append(takers[value], t.lits[i])
		}
	}
	for _, value := range values {
		if !c.Expect(len(takers[value])) {
			return
		}
		c.AtMostOne(takers[value]...)
		if len(values) <= len(args) { // every value is taken, which resolution is slow to see
			c.Add(takers[value]...)
		}
	}
	if len(values) < len(args) {
		c.Add()
	}
}

// Lit returns a literal that is true exactly where a condition holds.
func (c *Encoder) Lit(e *expr.Expr) sat.Lit { return c.term(e).is(1) }

// cached returns the term for an operator on these numbers, and builds it if it is new.
func (c *Encoder) cached(op expr.Op, build func() *term, parts ...int) *term {
	key := []byte{byte(op)}
	for _, part := range parts {
		key = binary.AppendVarint(key, int64(part))
	}
	t, ok := c.terms[string(key)]
	if !ok {
		t = build()
		t.id = len(c.terms)
		c.terms[string(key)] = t
	}
	return t
}

func (c *Encoder) fresh(values []int) *term {
	switch len(values) {
	case 1:
		return &term{values: values, lits: []sat.Lit{sat.True}}
	case 2:
		l := c.NewLit()
		return &term{values: values, lits: []sat.Lit{l.Not(), l}}
	}
	t := &term{values: values, lits: c.NewLits(len(values))}
	c.ExactlyOne(t.lits...)
	return t
}

func truth(l sat.Lit) *term { return &term{values: []int{0, 1}, lits: []sat.Lit{l.Not(), l}} }

func (c *Encoder) constant(n int) *term {
	return c.cached(expr.Const, func() *term { return c.fresh([]int{n}) }, n)
}

func (c *Encoder) term(e *expr.Expr) *term {
	switch e.Op {
	case expr.Const:
		return c.constant(e.Value)
	case expr.Var:
		return c.vars[e.Value]
	case expr.AllDifferent:
		if !c.Expect(len(e.Args) * len(e.Args) / 2) {
			return c.constant(0)
		}
		return c.term(expr.New(expr.And, e.Pairs()...))
	}
	return c.apply(e.Op, lists.Map(e.Args, c.term)...)
}

// apply rewrites an operator in terms of a few others, so that equivalent comparisons share their literal.
func (c *Encoder) apply(op expr.Op, args ...*term) *term {
	switch op {
	case expr.Ne:
		return c.apply(expr.Not, c.apply(expr.Eq, args...))
	case expr.Iff:
		return c.apply(expr.Eq, args...)
	case expr.Ge:
		return c.apply(expr.Le, args[1], args[0])
	case expr.Implies:
		return c.apply(expr.Le, args...)
	case expr.Gt:
		return c.apply(expr.Not, c.apply(expr.Le, args...))
	case expr.Lt:
		return c.apply(expr.Gt, args[1], args[0])
	case expr.Add, expr.Min, expr.Max:
		if len(args) == 1 {
			return args[0]
		} else if half := len(args) / 2; len(args) > 2 {
			return c.apply(op, c.apply(op, args[:half]...), c.apply(op, args[half:]...))
		}
	}
	ids := lists.Map(args, func(arg *term) int { return arg.id })
	return c.cached(op, func() *term { return c.build(op, args) }, ids...)
}

func (c *Encoder) build(op expr.Op, args []*term) *term {
	switch op {
	case expr.Not:
		return truth(args[0].is(0))
	case expr.And:
		return truth(c.anyIs(args, 0).Not())
	case expr.Or:
		return truth(c.anyIs(args, 1))
	case expr.Eq:
		return truth(c.equal(args[0], args[1]))
	case expr.Le:
		return truth(c.lessOrEqual(args[0], args[1]))
	case expr.Element:
		return c.element(args[0], args[1:])
	case expr.Neg, expr.Abs:
		return c.table(op, args[0], c.constant(0))
	}
	return c.table(op, args[0], args[1])
}

// anyIs returns a literal that says that one of the terms has the value.
func (c *Encoder) anyIs(args []*term, value int) sat.Lit {
	result := c.NewLit()
	clause := []sat.Lit{result.Not()}
	for _, arg := range args {
		c.Add(arg.is(value).Not(), result)
		clause = append(clause, arg.is(value))
	}
	c.Add(clause...)
	return result
}

func (c *Encoder) equal(a, b *term) sat.Lit {
	if len(b.values) == 1 {
		return a.is(b.values[0])
	}
	result := c.NewLit()
	if !c.Expect(2*len(a.values) + len(b.values)) {
		return result
	}
	for i, value := range a.values {
		c.Add(a.lits[i].Not(), b.is(value).Not(), result)
		c.Add(a.lits[i].Not(), b.is(value), result.Not())
	}
	for i, value := range b.values {
		c.Add(b.lits[i].Not(), a.is(value), result.Not())
	}
	return result
}

func (c *Encoder) lessOrEqual(a, b *term) sat.Lit {
	if len(b.values) == 1 {
		return c.atMost(a, b.values[0])
	}
	result := c.NewLit()
	if !c.Expect(2 * len(b.values)) {
		return result
	}
	for _, value := range b.values {
		c.Add(result.Not(), c.atMost(b, value).Not(), c.atMost(a, value))
		c.Add(result, c.atMost(b, value-1), c.atMost(a, value).Not())
	}
	return result
}

// atMost returns a literal that says that a term is at most the bound.
func (c *Encoder) atMost(t *term, bound int) sat.Lit {
	if t.atMost == nil {
		t.atMost = append(c.NewLits(len(t.values)-1), sat.True)
		below := sat.False
		for i, l := range t.atMost {
			c.Add(below.Not(), l)
			c.Add(t.lits[i].Not(), l)
			c.Add(t.lits[i].Not(), below.Not())
			c.Add(l.Not(), below, t.lits[i])
			below = l
		}
	}
	if i, _ := slices.BinarySearch(t.values, bound+1); i > 0 {
		return t.atMost[i-1]
	}
	return sat.False
}

// table lists an arithmetic operator's result for each pair of values.
func (c *Encoder) table(op expr.Op, a, b *term) *term {
	invertible, clauses := op == expr.Add || op == expr.Sub, len(a.values)*len(b.values)
	if invertible {
		clauses *= 3
	}
	if !c.Expect(clauses) {
		return c.fresh([]int{0})
	}
	var values []int
	for _, x := range a.values {
		for _, y := range b.values {
			values = append(values, expr.Apply(op, x, y))
		}
	}
	result := c.fresh(distinct(values))
	for i, x := range a.values {
		for j, y := range b.values {
			z := result.is(expr.Apply(op, x, y))
			c.Add(a.lits[i].Not(), b.lits[j].Not(), z)
			if invertible { // any two of the three give the third
				c.Add(z.Not(), a.lits[i].Not(), b.lits[j])
				c.Add(z.Not(), b.lits[j].Not(), a.lits[i])
			}
		}
	}
	return result
}

func (c *Encoder) element(index *term, list []*term) *term {
	values := []int{0}
	for _, item := range list {
		values = append(values, item.values...)
	}
	if !c.Expect(len(values)) {
		return c.fresh([]int{0})
	}
	result := c.fresh(distinct(values))
	for i, at := range index.values {
		item := c.constant(0)
		if at >= 1 && at <= len(list) {
			item = list[at-1]
		}
		for j, value := range item.values {
			c.Add(index.lits[i].Not(), item.lits[j].Not(), result.is(value))
		}
	}
	return result
}

func distinct(values []int) []int {
	slices.Sort(values)
	return slices.Clone(slices.Compact(values))
}
