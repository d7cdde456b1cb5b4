package normal

import (
	"slices"

	"folearn/internal/logic/forms"
	"folearn/internal/numbering"
	"folearn/logic"
)

// maxRadius keeps sums of radii from overflowing.
const maxRadius = 1 << 24

func within(a, b logic.Term, radius int) logic.Formula {
	if radius > maxRadius {
		tooLarge("it needs a radius above %d", maxRadius)
	}
	if a == b {
		return logic.Truth(true)
	}
	return compared(logic.Distance(a, b), logic.Le, radius)
}

// isName reports whether t can stand for an element, as a number can.
func isName(t logic.Term) bool {
	_, isNumber := t.(logic.Number)
	return isNumber || logic.IsElement(t)
}

func allNames(terms []logic.Term) bool {
	return !slices.ContainsFunc(terms, func(t logic.Term) bool { return !isName(t) })
}

func comparesElements(c logic.Compare) bool {
	sides := []logic.Term{c.Left, c.Right}
	return allNames(sides) && slices.ContainsFunc(sides, logic.IsElement)
}

// swapped says the same as c, with its sides exchanged.
func swapped(c logic.Compare) logic.Compare {
	return logic.Compare{Op: c.Op.Swapped(), Left: c.Right, Right: c.Left}
}

// atomic describes an atomic formula about elements. It can hold only if they are within reach of each other.
type atomic struct {
	elements []logic.Term
	reach    int
}

// asAtomic recognises an atom, an equation, dist(a, b) <= r, and a test of one attribute against a constant.
func asAtomic(n logic.Node) (atomic, bool) {
	switch f := n.(type) {
	case logic.Atom:
		return atomic{f.Args, 1}, allNames(f.Args)
	case logic.Compare:
		if comparesElements(f) {
			return atomic{[]logic.Term{f.Left, f.Right}, 0}, f.Op == logic.Eq
		}
		attribute, isAttribute := f.Left.(logic.Attr)
		_, isVar := f.Right.(logic.Var)
		isConstant := isName(f.Right) && !isVar
		if !isAttribute || !isConstant || !allNames(attribute.Args) {
			break
		}
		if !logic.IsDistance(attribute) {
			return atomic{attribute.Args, 1}, true
		}
		radius, ok := wholeNumber(f.Right)
		return atomic{attribute.Args, radius}, ok && f.Op == logic.Le && radius >= 0
	}
	return atomic{}, false
}

// plain writes f with !, &, |, exists of one variable, atomic formulas, and tests on terms.
func (w *rewriter) plain(f logic.Formula) logic.Formula {
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Not:
			return not(n.Body)
		case logic.And:
			return logic.Conjoin(n...)
		case logic.Or:
			return logic.Disjoin(n...)
		case logic.Implies:
			return logic.Disjoin(not(n.If), n.Then)
		case logic.Iff:
			return charged(w, choose(n.Left, n.Right, not(n.Right)))
		case logic.Exists:
			return existsEach(n.Vars, n.Body)
		case logic.Forall:
			return not(existsEach(n.Vars, not(n.Body)))
		case logic.Threshold:
			return compared(logic.Count{Vars: n.Vars, Body: n.Body}, n.Op, n.N)
		case logic.Compare:
			return plainComparison(n)
		case logic.ExistsSet, logic.ForallSet, logic.In:
			w.refuse("sets", n)
		case logic.Missing, logic.HasWord, logic.Aggregate, logic.DatePart:
			w.refuse("functions of attributes", n)
		case logic.Count:
			if len(n.Vars) == 0 {
				w.refuse("truth values as numbers", n)
			}
		case logic.Arith:
			if n.Op == logic.Div {
				w.refuse("division", n)
			}
		case logic.Truth, logic.Atom: // as below
		}
		return n
	})
}

func existsEach(vars []logic.Var, body logic.Formula) logic.Formula {
	for _, v := range slices.Backward(vars) {
		body = forms.Exists(v, body)
	}
	return body
}

func plainComparison(c logic.Compare) logic.Formula {
	tests, isDistance := logic.ExpandDistance(c, within)
	_, isAttribute := c.Right.(logic.Attr)
	switch {
	case isDistance:
		return tests
	case c.Op == logic.Ne && comparesElements(c):
		return not(logic.Compare{Op: logic.Eq, Left: c.Left, Right: c.Right})
	case isAttribute && isName(c.Left):
		return swapped(c)
	}
	return c
}

// prepared is plain for a formula that is about to be decomposed: simplified, and with all bound variables different.
func (w *rewriter) prepared(f logic.Formula) logic.Formula {
	return logic.RenameApart(w.plain(logic.Simplify(f)))
}

// refuseLeaf says why a leaf that is not atomic has no place in a form for first-order logic.
func (w *rewriter) refuseLeaf(f logic.Formula) {
	switch {
	case logic.Contains[logic.Attr](f) || logic.Contains[logic.Sum](f):
		w.refuse("sums, or attributes other than against a constant", f)
	case logic.Rank(f) > 0 || slices.ContainsFunc(logic.FreeVars(f), logic.Var.IsNumber):
		w.refuse("counting beyond thresholds, as Hanf normal form does", f)
	}
	w.refuse("order or arithmetic", f)
}

// freeElements returns the variables for elements that are free in f, and the elements that its atomic formulas name.
func freeElements(f logic.Formula) (free []logic.Term) {
	for _, v := range logic.FreeVars(f) {
		if !v.IsNumber() {
			free = append(free, v)
		}
	}
	var named numbering.Values[logic.Term]
	logic.Walk(f, func(n logic.Node) bool {
		t, ok := asAtomic(n)
		for _, e := range t.elements {
			if _, isVar := e.(logic.Var); ok && !isVar {
				named.ID(e)
			}
		}
		return true
	})
	return append(free, named.All...)
}
