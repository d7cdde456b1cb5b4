package expr

// Unrolling the functions and the global constraints.

import (
	"math"
)

func (g *grounder) call(e *Expr) *Expr {
	if global, ok := globals()[e.Name]; ok {
		return g.expand(global, e.Args)
	}
	if r, ok := g.env.relations[e.Name]; ok {
		return g.member(e, r)
	}
	switch one, two := len(e.Args) == 1, len(e.Args) == 2; {
	case e.Name == "forall" && one:
		return g.connect(And, e.Args[0])
	case e.Name == "exists" && one:
		return g.connect(Or, e.Args[0])
	case e.Name == "abs" && one:
		return g.fold(Abs, g.number(e.Args[0]))
	case e.Name == "sqrt" && one:
		n := g.constant(e.Args[0])
		if root := int(math.Sqrt(float64(max(0, n)))); root*root == n {
			return Int(root)
		}
		return g.fail("in %v, %d is not a square", e, n)
	case e.Name == "length" && one:
		return Int(len(g.list(e.Args[0])))
	case e.Name == "sum" && one:
		if list := g.list(e.Args[0]); len(list) > 0 {
			return g.fold(Add, list...)
		}
		return Int(0)
	case e.Name == "alldifferent" && one:
		unguarded := len(g.divisors)
		return g.guard(g.fold(AllDifferent, g.list(e.Args[0])...), unguarded)
	case (e.Name == "min" || e.Name == "max") && (one || two):
		return g.extreme(e)
	case e.Name == "follow" && two: // where k steps along the successors x lead from 1
		list, at := g.list(e.Args[0]), Int(1)
		for k := g.constant(e.Args[1]); k > 0 && g.spend(len(list)+100); k-- {
			at = g.fold(Element, append([]*Expr{at}, list...)...)
		}
		return at
	}
	return g.fail("there is no function %s with %d arguments", e.Name, len(e.Args))
}

func (g *grounder) extreme(e *Expr) *Expr {
	op, list := Min, New(List, e.Args...)
	if e.Name == "max" {
		op = Max
	}
	if len(e.Args) == 1 {
		list = e.Args[0]
	}
	items := g.list(list)
	if len(items) == 0 {
		return g.fail("%v has no values to choose from", e)
	}
	return g.fold(op, items...)
}

func (g *grounder) expand(global Global, args []*Expr) *Expr {
	if len(args) != len(global.Parameters) {
		return g.fail("%s takes %d arguments", global.Name, len(global.Parameters))
	}
	inner, unguarded := make([]binding, len(args), len(args)+4), len(g.divisors)
	for i, arg := range args {
		inner[i].name = global.Parameters[i]
		if global.isList(i) {
			inner[i].value = New(List, g.list(arg)...)
		} else {
			inner[i].value = g.number(arg)
		}
	}
	outer := g.bound
	g.bound = inner
	result := g.ground(global.Body)
	g.bound = outer
	if global.Condition {
		return g.guard(result, unguarded)
	}
	return result
}
