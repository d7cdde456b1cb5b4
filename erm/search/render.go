package search

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

// scope says which variable stands for each column, while a formula is written.
type scope struct {
	structure  *structure.Structure
	variables  map[*column]logic.Var
	issued     *int
	shareTerms bool // literals on one term may share its variable, which can add rank
}

// render writes a node of the root table as a formula in x1, ..., xk.
func (s *search) render(n *node) logic.Formula {
	sc := &scope{s.problem.Structure, map[*column]logic.Var{}, new(int), s.problem.Rank == learn.Unbounded}
	for i, v := range learn.Variables(s.sample.Arity) {
		sc.variables[s.root.columns[i]] = v
	}
	return nameByDepth(logic.Simplify(sc.formula(pushNegation(n, false))), nil, 0).(logic.Formula)
}

func (sc *scope) term(c *column) logic.Term { return sc.variables[c] }

func (sc *scope) terms(columns []*column) []logic.Term {
	terms := make([]logic.Term, len(columns))
	for i, c := range columns {
		terms[i] = sc.term(c)
	}
	return terms
}

func (sc *scope) number(d *apd.Decimal) logic.Number {
	n, _ := logic.FromDecimal(d) // it is a value of the structure, or has at most 19 digits
	return n
}

func (sc *scope) formula(n *node) logic.Formula {
	b := sc.open()
	if n.negated {
		if n.test == nil || n.test.opposite == nil {
			return logic.Negate(sc.formula(n.not()))
		}
		b.need(n.test.needs...)
		b.parts = append(b.parts, n.test.opposite(b.scope))
		return b.exists()
	}
	switch n.kind {
	case leaf:
		b.need(n.test.needs...)
		b.parts = append(b.parts, n.test.write(b.scope))
	case disjunction:
		var cases []logic.Formula
		for _, kid := range n.kids {
			cases = append(cases, sc.formula(kid))
		}
		return logic.Disjoin(cases...)
	case equivalence:
		left, right := n.kids[0], n.kids[1]
		if left.negated {
			left, right = left.not(), right.not()
		}
		return logic.Iff{Left: sc.formula(left), Right: sc.formula(right)}
	case existential:
		b.descend(n.table, n.kids[0].table)
		b.conjoin(n.kids[0])
	case conjunction:
		b.conjoin(n)
	}
	return b.exists()
}

// block is a conjunction under some new variables.
type block struct {
	*scope
	vars  []logic.Var
	parts []logic.Formula
}

func (sc *scope) open() *block {
	inner := *sc
	inner.variables = maps.Clone(sc.variables)
	return &block{scope: &inner}
}

// need gives variables to the terms among the columns that have none.
func (b *block) need(columns ...*column) {
	for _, c := range columns {
		if _, ok := b.variables[c]; c != nil && !ok {
			b.join(c.term, c.term.outputs)
		}
	}
}

// join adds the atom of a step. Its new variables stand for the outputs, if given.
func (b *block) join(s *step, outputs []*column) {
	b.need(s.args...)
	atom := logic.Atom{Relation: s.source.name(), Args: make([]logic.Term, len(s.args))}
	for i, c := range s.args {
		if c != nil {
			atom.Args[i] = b.term(c)
			continue
		}
		*b.issued++
		v := logic.Var("v" + strconv.Itoa(*b.issued))
		atom.Args[i], b.vars = v, append(b.vars, v)
		if outputs != nil {
			b.variables[outputs[i]] = v
		}
	}
	b.parts = append(b.parts, atom)
}

// descend adds the joins that lead from one table to another.
func (b *block) descend(from, to *table) {
	if to != from {
		b.descend(from, to.parent)
		b.join(to.step, to.outputs)
	}
}

// conjoin adds the parts of a conjunction, the simplest first.
func (b *block) conjoin(n *node) {
	parts := slices.SortedStableFunc(slices.Values(pushNegation(n, false).parts(conjunction)), func(x, y *node) int {
		return cmp.Compare(x.rank(), y.rank())
	})
	var used []*step
	for _, part := range parts {
		for _, s := range termSteps(nil, part.requires()...) {
			if slices.Contains(used, s) && b.shareTerms {
				b.need(s.outputs...)
			}
			used = append(used, s)
		}
	}
	for _, part := range parts {
		b.parts = append(b.parts, b.formula(part))
	}
}

// requires returns the columns of n's table and above without whose values n fails.
func (n *node) requires() []*column {
	switch {
	case n.kind == leaf && (!n.negated || n.test.opposite != nil):
		return n.test.needs
	case n.kind == existential && !n.negated:
		return n.kids[0].table.step.args
	}
	return nil
}

// close returns the block's conjunction. A variable that it equates with
// something is replaced by that, as long as more than keep variables remain.
func (b *block) close(keep int, pinned logic.Term) logic.Formula {
	body := logic.Conjoin(b.parts...)
	parts, ok := body.(logic.And)
	if !ok || len(b.vars) <= keep {
		return body
	}
	for i, part := range parts {
		equality, ok := part.(logic.Compare)
		if !ok || equality.Op != logic.Eq {
			continue
		}
		for _, sides := range [][2]logic.Term{{equality.Left, equality.Right}, {equality.Right, equality.Left}} {
			v, ok := sides[0].(logic.Var)
			at := slices.Index(b.vars, v)
			if ok && at >= 0 && logic.IsElement(sides[1]) && (pinned == nil || !logic.Mentions(pinned, v)) {
				rest := logic.Conjoin(slices.Delete(slices.Clone(parts), i, i+1)...)
				b.parts = []logic.Formula{logic.Substitute(rest, map[logic.Var]logic.Term{v: sides[1]})}
				b.vars = slices.Delete(b.vars, at, at+1)
				return b.close(keep, pinned)
			}
		}
	}
	return body
}

func (b *block) exists() logic.Formula {
	body := b.close(0, nil)
	if len(b.vars) == 0 {
		return body
	}
	return logic.Exists{Vars: b.vars, Body: body}
}

func (b *block) count() logic.Term {
	body := b.close(1, nil)
	return logic.Count{Vars: b.vars, Body: body}
}

func (b *block) sum(weight logic.Term) logic.Term {
	body := b.close(1, weight)
	return logic.Sum{Vars: b.vars, Weight: weight, Body: body}
}

// nameByDepth calls the bound variables z1, z2, ... by how deeply they are nested.
func nameByDepth(n logic.Node, names map[logic.Var]logic.Var, depth int) logic.Node {
	if v, ok := n.(logic.Var); ok {
		return cmp.Or(names[v], v)
	}
	bound, _ := logic.Binding(n)
	vars := make([]logic.Var, len(bound))
	if len(bound) > 0 {
		outer := names
		names = map[logic.Var]logic.Var{}
		maps.Copy(names, outer)
		for i, v := range bound {
			depth++
			vars[i] = logic.Var("z" + strconv.Itoa(depth))
			names[v] = vars[i]
		}
	}
	switch n := logic.MapChildren(n, func(kid logic.Node) logic.Node { return nameByDepth(kid, names, depth) }).(type) {
	case logic.Exists:
		return logic.Exists{Vars: vars, Body: n.Body}
	case logic.Forall:
		return logic.Forall{Vars: vars, Body: n.Body}
	case logic.Threshold:
		return logic.Threshold{Op: n.Op, N: n.N, Vars: vars, Body: n.Body}
	case logic.Count:
		return logic.Count{Vars: vars, Body: n.Body}
	case logic.Sum:
		return logic.Sum{Vars: vars, Weight: n.Weight, Body: n.Body}
	default:
		return n
	}
}
