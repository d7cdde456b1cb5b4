// Package normal rewrites formulas into normal forms, and checks that a
// formula has such a form.
//
// [NNF] and [Prenex] only move negations and quantifiers. [FefermanVaught]
// takes a formula apart over a disjoint union. [Gaifman] and [Hanf] use the
// same step on neighbourhoods that lie far apart, and leave local formulas and
// sentences about those.
//
// All forms keep the meaning on structures with at least one element. They may
// be far larger than the formula, so each fails with [ErrTooLarge] past
// [MaxSize] or [MaxWork].
package normal

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
)

// The limits of every rewriting.
const (
	// MaxSize is the most atoms and comparisons that a normal form may have.
	MaxSize = 100_000
	// MaxWork is the most subformulas that may be built or visited on the way.
	MaxWork = 1_000_000
)

// ErrTooLarge is wrapped by the error for a normal form that passes a limit.
var ErrTooLarge = errors.New("the normal form is too large")

func tooLarge(format string, args ...any) {
	abort.Errorf("%w: %s", ErrTooLarge, fmt.Sprintf(format, args...))
}

// A rewriter holds the work that is left to one rewriting.
type rewriter struct {
	form string // for messages
	work int
}

// rewrite returns what build makes, or the error that stopped it.
func rewrite(form string, build func(*rewriter) logic.Formula) (_ logic.Formula, err error) {
	defer abort.Catch(&err)
	f := build(&rewriter{form, MaxWork})
	if logic.Size(f) > MaxSize {
		tooLarge("it has more than %d atoms", MaxSize)
	}
	if nesting(f) > logic.MaxNesting {
		tooLarge("it is nested more than %d deep", logic.MaxNesting)
	}
	return f, nil
}

// nesting is no less than the depth that the parser finds in n.
func nesting(n logic.Node) (depth int) {
	for _, child := range logic.Children(n) {
		depth = max(depth, nesting(child))
	}
	vars, _ := logic.Binding(n)
	return depth + len(vars) + 1
}

func (w *rewriter) spend(work int) {
	w.work -= work
	if w.work < 0 {
		tooLarge("it takes more than %d steps to write; try a formula of lower rank", MaxWork)
	}
}

// charged returns n once it has spent a step on each node. Parts are shared, so without this
// a formula could grow exponentially at no cost.
func charged[N logic.Node](w *rewriter, n N) N {
	logic.Walk(n, func(logic.Node) bool { w.spend(1); return true })
	return n
}

func (w *rewriter) refuse(what string, part logic.Node) {
	abort.Errorf("%s does not cover %s: %.200s", w.form, what, part)
}

// inner returns the formula without its negation, if it has one.
func inner(f logic.Formula) logic.Formula {
	if negation, ok := f.(logic.Not); ok {
		return negation.Body
	}
	return f
}

// not negates f without turning comparisons round, so that a test and its negation stay recognisable.
func not(f logic.Formula) logic.Formula {
	switch f.(type) {
	case logic.Truth, logic.Not:
		return logic.Negate(f)
	}
	return logic.Not{Body: f}
}

// copyOf names the i-th copy of a bound variable. No parsed variable has such a name.
func copyOf(v logic.Var, i int) logic.Var { return v + logic.Var("\x00"+strconv.Itoa(i)) }

// tidy names the bound variables z1, z2, ... by their depth, and turns negated comparisons round.
func tidy(f logic.Formula) logic.Formula {
	return tidyBelow(f, map[logic.Var]logic.Var{}, logic.FreeVars(f), 0).(logic.Formula)
}

func tidyBelow(n logic.Node, names map[logic.Var]logic.Var, free []logic.Var, depth int) logic.Node {
	if v, ok := n.(logic.Var); ok {
		return cmp.Or(names[v], v)
	}
	vars, _ := logic.Binding(n)
	if len(vars) > 0 {
		names = maps.Clone(names)
		vars = lists.Map(vars, func(v logic.Var) logic.Var {
			names[v], depth = nextName(v, free, depth)
			return names[v]
		})
	}
	n = logic.MapChildren(n, func(child logic.Node) logic.Node { return tidyBelow(child, names, free, depth) })
	switch n := n.(type) {
	case logic.Exists:
		return logic.Exists{Vars: vars, Body: n.Body}
	case logic.Count:
		return logic.Count{Vars: vars, Body: n.Body}
	case logic.Not:
		if c, ok := n.Body.(logic.Compare); ok && logic.IsDistance(c.Left) {
			return logic.Compare{Op: c.Op.Negated(), Left: c.Left, Right: c.Right}
		}
		return logic.Negate(n.Body)
	}
	return n
}

func nextName(like logic.Var, taken []logic.Var, last int) (logic.Var, int) {
	stem := "z"
	if like.IsNumber() {
		stem = "$n"
	}
	for {
		last++
		if v := logic.Var(stem + strconv.Itoa(last)); !slices.Contains(taken, v) {
			return v, last
		}
	}
}
