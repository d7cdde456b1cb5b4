package expr

// Unrolling the functions and the global constraints.

import (
	"math"
	"slices"
)

// builtIn gives the numbers of arguments of each function that is not a global.
var builtIn = map[string][]int{
	"forall": {1}, "exists": {1}, "abs": {1}, "sqrt": {1}, "length": {1}, "sum": {1}, "alldifferent": {1},
	"min": {1, 2}, "max": {1, 2}, "follow": {2},
}

func (g *grounder) call(e *Expr) *Expr {
	if global, ok := globals()[e.Name]; ok {
		return g.expand(global, e.Args)
	}
	if r, ok := g.env.relations[e.Name]; ok {
		return g.member(e, r)
	}
	if !slices.Contains(builtIn[e.Name], len(e.Args)) {
		return g.fail("there is no function %s with %d arguments", e.Name, len(e.Args))
	}
	switch arg := e.Args[0]; e.Name {
	case "forall":
		return g.connect(And, arg)
	case "exists":
		return g.connect(Or, arg)
	case "abs":
		return g.fold(Abs, g.number(arg))
	case "sqrt":
		n := g.constant(arg)
		if root := int(math.Sqrt(float64(max(0, n)))); root*root == n {
			return Int(root)
		}
		return g.fail("in %v, %d is not a square", e, n)
	case "length":
		return Int(len(g.list(arg)))
	case "sum":
		if list := g.list(arg); len(list) > 0 {
			return g.fold(Add, list...)
		}
		return Int(0)
	case "alldifferent":
		unguarded := len(g.nonzero)
		return g.guard(g.fold(AllDifferent, g.list(arg)...), unguarded)
	case "min":
		return g.extreme(Min, e)
	case "max":
		return g.extreme(Max, e)
	default: // follow(x, k) is where k steps along the successors x lead from 1
		list, at := g.list(arg), Int(1)
		for k := g.constant(e.Args[1]); k > 0 && g.spend(len(list)+100); k-- {
			at = g.fold(Element, append([]*Expr{at}, list...)...)
		}
		return at
	}
}

// extreme grounds a min or max, of one list or of two numbers.
func (g *grounder) extreme(op Op, e *Expr) *Expr {
	list := New(List, e.Args...)
	if len(e.Args) == 1 {
		list = e.Args[0]
	}
	items := g.list(list)
	if len(items) == 0 {
		return g.fail("%v has no values to choose from", e)
	}
	return g.fold(op, items...)
}

// expand grounds the body of a global, with its parameters bound to the arguments.
func (g *grounder) expand(global Global, args []*Expr) *Expr {
	if len(args) != len(global.Parameters) {
		return g.fail("%s takes %d arguments", global.Name, len(global.Parameters))
	}
	inner, unguarded := make([]binding, len(args), len(args)+4), len(g.nonzero)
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
