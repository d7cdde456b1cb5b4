package normal

import (
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/forms"
	"folearn/logic"
)

// In a local formula each quantifier and count has a guard: its body starts
// with dist(anchor, z) <= r. Following the anchors leads from a bound variable
// to a free element, its centre, and bounds its distance from there.

// A guard keeps v within radius of anchor.
type guard struct {
	anchor logic.Term
	v      logic.Var
	radius int
}

// guardOf splits a guarded exists or count into its guard and the rest of its body.
func guardOf(n logic.Node) (g guard, rest logic.Formula, ok bool) {
	vars, body := logic.Binding(n)
	if len(vars) != 1 {
		return g, nil, false
	}
	parts := logic.Conjuncts(body)
	first, _ := parts[0].(logic.Compare)
	t, isAtomic := asAtomic(first)
	if !isAtomic || !logic.IsDistance(first.Left) {
		return g, nil, false
	}
	if centre, member := t.elements[0], t.elements[1]; member != vars[0] || centre == vars[0] {
		return g, nil, false
	}
	return guard{t.elements[0], vars[0], t.reach}, logic.Conjoin(parts[1:]...), true
}

func (g guard) test() logic.Formula { return within(g.anchor, g.v, g.radius) }

func (g guard) exists(body logic.Formula) logic.Formula {
	if _, ok := body.(logic.Truth); ok {
		return body // the anchor itself is in the ball
	}
	if anchor, ok := g.anchor.(logic.Var); ok && g.radius == 0 {
		same := logic.Compare{Op: logic.Eq, Left: anchor, Right: anchor}
		body = logic.Substitute(body, map[logic.Var]logic.Term{g.v: anchor})
		return mapLeaves(body, func(leaf logic.Formula) logic.Formula {
			if logic.Equal(leaf, same) {
				return logic.Truth(true)
			}
			return leaf
		})
	}
	return forms.Exists(g.v, g.test(), body)
}

func (g guard) count(body logic.Formula) logic.Term {
	return countOf(g.v, logic.Conjoin(g.test(), body))
}

func countOf(v logic.Var, body logic.Formula) logic.Term {
	if body == logic.Truth(false) {
		return logic.Number{}
	}
	return logic.Count{Vars: []logic.Var{v}, Body: body}
}

// anchorOf returns a free element of a leaf or term, or nil if it is global: a
// sentence, a count over the whole structure, or arithmetic on those.
func anchorOf(n logic.Node) logic.Term {
	if t, isAtomic := asAtomic(n); isAtomic && len(t.elements) > 0 {
		return t.elements[0]
	}
	if _, body := logic.Binding(n); body != nil {
		g, _, _ := guardOf(n)
		return g.anchor
	}
	for _, child := range logic.Children(n) {
		if anchor := anchorOf(child); anchor != nil {
			return anchor
		}
	}
	return nil
}

func isGlobal(leaf logic.Formula) bool { return anchorOf(leaf) == nil }

// A place is a centre and a bound on the distance from it.
type place struct {
	centre logic.Term
	offset int
}

// places holds those of the bound variables in scope.
type places map[logic.Term]place

func (p places) of(t logic.Term) place {
	if found, ok := p[t]; ok {
		return found
	}
	return place{centre: t}
}

// under returns the scope below a guard.
func (p places) under(g guard) places {
	anchor, below := p.of(g.anchor), places{}
	maps.Copy(below, p)
	below[g.v] = place{anchor.centre, anchor.offset + g.radius}
	return below
}

// radiusOf returns an r such that the r-neighbourhood of its free elements decides n.
// If n is not local, it also returns a part that is at fault.
func radiusOf(n logic.Node, scope places) (radius int, fault logic.Node) {
	if t, isAtomic := asAtomic(n); isAtomic {
		if c, ok := n.(logic.Compare); ok && logic.IsDistance(c.Left) {
			// A short path, and the facts along it, stay this near to the centre of one of its ends.
			return (scope.of(t.elements[0]).offset + scope.of(t.elements[1]).offset + t.reach + 1) / 2, nil
		}
		return 0, nil
	}
	switch n := n.(type) {
	case logic.Exists, logic.Count:
		g, _, ok := guardOf(n)
		if !ok {
			return 0, n
		}
		scope = scope.under(g)
	case logic.Attr, logic.Sum, logic.Var: // a variable outside an atomic formula is in a test of order or numbers
		return 0, n
	}
	for _, child := range logic.Children(n) {
		r, fault := radiusOf(child, scope)
		if fault != nil {
			return 0, fault
		}
		radius = max(radius, r)
	}
	return radius, nil
}

// A cut rewrites a local formula for the case that y is far from all other
// free elements. The neighbourhoods are then a disjoint union, and each leaf of
// the result speaks only of y's or only of the others'.
type cut struct {
	*localiser
	y logic.Var
	// near holds the balls outside which y counts as far.
	near []guard
}

func (c *cut) isAtY(n logic.Node, scope places) bool { return scope.of(anchorOf(n)).centre == c.y }

// keepApart records that an element at y and one elsewhere must be more than reach apart.
func (c *cut) keepApart(atY, other place, reach int) {
	radius := atY.offset + other.offset + reach
	if i := slices.IndexFunc(c.near, func(g guard) bool { return g.anchor == other.centre }); i >= 0 {
		c.near[i].radius = max(c.near[i].radius, radius)
	} else {
		c.near = append(c.near, guard{other.centre, c.y, radius})
	}
}

func (c *cut) formula(f logic.Formula, scope places) logic.Formula {
	return mapLeaves(f, func(leaf logic.Formula) logic.Formula {
		c.spend(1)
		if t, ok := asAtomic(leaf); ok {
			return c.atomic(leaf, t, scope)
		}
		if g, rest, ok := guardOf(leaf); ok {
			below := scope.under(g)
			return c.quantify(c.formula(rest, below), c.isAcross(g, below), g.exists)
		}
		return c.test(leaf, func(count logic.Count) []branch[logic.Term] { return c.count(count, scope) },
			func(count logic.Count) bool { return c.isAtY(count, scope) })
	})
}

func (c *cut) atomic(f logic.Formula, t atomic, scope places) logic.Formula {
	all := lists.Map(t.elements, scope.of)
	i := slices.IndexFunc(all, func(p place) bool { return p.centre == c.y })
	j := slices.IndexFunc(all, func(p place) bool { return p.centre != c.y })
	if i < 0 || j < 0 {
		return f
	}
	c.keepApart(all[i], all[j], t.reach)
	return logic.Truth(false)
}

// isAcross returns the test for the leaves on the other side of the cut from a guarded variable.
func (c *cut) isAcross(g guard, scope places) func(logic.Formula) bool {
	side := scope.of(g.v).centre == c.y
	return func(leaf logic.Formula) bool { return c.isAtY(leaf, scope) != side }
}

func (c *cut) count(count logic.Count, scope places) []branch[logic.Term] {
	g, rest, _ := guardOf(count)
	scope = scope.under(g)
	cases := c.cases(c.formula(rest, scope), c.isAcross(g, scope))
	return lists.Map(cases, func(b branch[logic.Formula]) branch[logic.Term] {
		return branch[logic.Term]{b.when, g.count(b.then)}
	})
}

// far returns what body says of a y outside the balls that are also returned:
// in each case, which is about the other elements, a local formula about y.
func (l *localiser) far(y logic.Var, body logic.Formula) ([]branch[logic.Formula], []guard) {
	c := &cut{localiser: l, y: y}
	body = c.formula(body, nil)
	return l.cases(body, func(leaf logic.Formula) bool { return !c.isAtY(leaf, nil) }), c.near
}

// impliedGuard returns a ball that holds every y that satisfies body, if one of its conjuncts says so.
func impliedGuard(y logic.Var, body logic.Formula) (best guard, found bool) {
	for _, part := range logic.Conjuncts(body) {
		t, ok := asAtomic(part)
		other := slices.IndexFunc(t.elements, func(e logic.Term) bool { return e != y })
		joinsYToAnother := ok && other >= 0 && slices.Contains(t.elements, logic.Term(y))
		if joinsYToAnother && (!found || t.reach < best.radius) {
			best, found = guard{t.elements[other], y, t.reach}, true
		}
	}
	return best, found
}

// A localiser removes unguarded quantifiers from the inside out. Each leaf of
// its results is local or global.
type localiser struct {
	*rewriter
	degree int // negative for Gaifman's form, which has no counts
}

func (l *localiser) formula(f logic.Formula) logic.Formula {
	return mapLeaves(f, func(leaf logic.Formula) logic.Formula {
		if _, ok := asAtomic(leaf); ok {
			return leaf
		}
		if e, ok := leaf.(logic.Exists); ok {
			return l.exists(e.Vars[0], simplified(l.formula(e.Body)))
		}
		if l.degree < 0 || !isNumerical(leaf) {
			l.refuseLeaf(leaf)
		}
		return l.test(leaf, l.count, isLocalCount)
	})
}

func (l *localiser) exists(y logic.Var, body logic.Formula) logic.Formula {
	isForeign := func(leaf logic.Formula) bool { return !logic.Mentions(leaf, y) }
	if !y.IsNumber() {
		// A local leaf may stay inside, which saves cases.
		isForeign = isGlobal
	}
	return l.quantify(body, isForeign, func(body logic.Formula) logic.Formula {
		g, isGuarded := impliedGuard(y, body)
		switch {
		case !logic.Mentions(body, y):
			return body
		case y.IsNumber():
			return forms.Exists(y, body)
		case isGuarded:
			return g.exists(l.assume(body, g.test(), true))
		}
		cases, near := l.far(y, body)
		options := lists.Map(near, func(g guard) logic.Formula { return g.exists(body) })
		for _, b := range cases {
			if b.then != logic.Truth(false) {
				options = append(options, charged(l.rewriter, logic.Conjoin(b.when, l.outside(y, b.then, near))))
			}
		}
		return logic.Disjoin(options...)
	})
}

// outside says that some y outside the balls satisfies a local formula about y.
func (l *localiser) outside(y logic.Var, about logic.Formula, balls []guard) logic.Formula {
	if l.degree < 0 {
		return l.scatteredOutside(y, about, balls)
	}
	hasMore := logic.Compare{Op: logic.Gt, Left: countOf(y, about), Right: countInside(about, balls)}
	return l.separateCounts(hasMore, isLocalCount)
}
