package search

import "slices"

// factor writes shared parts once. It keeps the meaning.
func factor(n *node) *node {
	if n.kind == leaf {
		return n
	}
	if n.negated {
		return factor(n.not()).not()
	}
	kids := make([]*node, len(n.kids))
	for i, kid := range n.kids {
		kids[i] = factor(kid)
	}
	n = n.withKids(kids)
	for _, negate := range []bool{false, true} {
		// A conjunction is factored as the disjunction that it denies.
		if cases := n.signed(negate).parts(disjunction); len(cases) > 1 {
			if merged := mergeCases(n.table, cases); merged != nil {
				return factor(pushNegation(merged, negate))
			}
		}
	}
	return n
}

// pushNegation negates a formula, if asked, at its literals and quantifiers.
func pushNegation(n *node, negate bool) *node {
	if n.kind != conjunction && n.kind != disjunction {
		return n.signed(negate)
	}
	of, negate := n.kind, negate != n.negated
	if negate {
		of = of.dual()
	}
	kids := make([]*node, len(n.kids))
	for i, kid := range n.kids {
		kids[i] = pushNegation(kid, negate)
	}
	return junction(of, n.table, kids)
}

// mergeCases returns a disjunction with fewer cases, or nil if it finds none.
func mergeCases(t *table, cases []*node) *node {
	var common *node
	var saved float32
	for i, c := range cases {
		for j, other := range cases[:i] {
			if merged := mergeTwo(c, other); merged != nil {
				return anyOf(t, slices.Delete(with(cases, j, merged), i, i+1)...)
			}
		}
		for _, part := range c.parts(conjunction) {
			sharing := 0
			for _, other := range cases {
				if slices.ContainsFunc(other.parts(conjunction), part.same) {
					sharing++
				}
			}
			if gain := float32(sharing-1) * part.cost; gain > saved {
				common, saved = part, gain
			}
		}
	}
	if common == nil {
		return nil
	}
	var inside, outside []*node
	for _, c := range cases {
		if parts := c.parts(conjunction); slices.ContainsFunc(parts, common.same) {
			inside = append(inside, allOf(t, slices.DeleteFunc(slices.Clone(parts), common.same)...))
		} else {
			outside = append(outside, c)
		}
	}
	return anyOf(t, append([]*node{allOf(t, common, anyOf(t, inside...))}, outside...)...)
}

func (n *node) same(other *node) bool {
	return n.hash == other.hash && n.table == other.table && slices.Equal(n.rows, other.rows)
}

// mergeTwo joins two cases that share their quantifier, or that are the halves
// of an equivalence. Otherwise it returns nil.
func mergeTwo(a, b *node) *node {
	if a.kind == existential && b.kind == existential && !a.negated && !b.negated && a.kids[0].table == b.kids[0].table {
		return exists(anyOf(a.kids[0].table, b.kids[0], a.kids[0]))
	}
	x, y := a.parts(conjunction), b.parts(conjunction)
	if len(x) != 2 || len(y) != 2 {
		return nil
	}
	denied := func(n *node) bool { return slices.ContainsFunc(y, n.not().same) }
	if denied(x[0]) && denied(x[1]) {
		return iff(x[0], x[1])
	}
	return nil
}
