package eval

import (
	"folearn/internal/logic/abort"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// Order that no automaton runs, as inside a count, still needs no test of all
// pairs. In one string it compares two numbers, so a sorted list answers it. In
// a tree or among many strings, it guards either of its ends.

// ordered compares two elements by their places in a string or tree.
func (r *resolver) ordered(c logic.Compare, a, b slot) *cond {
	d := document.Of(r.s)
	if d == nil {
		abort.Errorf("%s: only the elements of a string or tree have an order; compare their attributes instead", c)
	}
	if d.Kind() == document.String {
		return r.comparison(c.Op, r.numberVariable(a), r.numberVariable(b))
	}
	if c.Op == logic.Gt || c.Op == logic.Ge {
		a, b = b, a
	}
	allowsEqual := c.Op.Holds(0)
	return r.register(&cond{kind: condOrder, document: d, args: []slot{a, b}, free: union(slots{a, b}), effort: 2,
		test: func(m *machine) bool {
			return allowsEqual && m.env[a] == m.env[b] || d.Before(m.env[a], m.env[b])
		}})
}

// newOrderGuard returns the guard for one end of an order, given the other. It offers that other end too.
func newOrderGuard(c *cond, unbound slot, next *lazyPlan) guard {
	if c.document.IsTree() && unbound == c.args[0] {
		return &ancestorGuard{c.document.Shape(), unbound, c.args[1], next}
	}
	return &rangeGuard{unbound, func(m *machine) span {
		d, earlier, later := c.document, m.env[c.args[0]], m.env[c.args[1]]
		switch {
		case d.IsTree(): // the subtree
			return span{int(earlier), d.Shape().End(int(earlier))}
		case unbound == c.args[0]: // the string up to a position
			start, _ := d.Span(later)
			return span{start, int(later) + 1}
		}
		_, end := d.Span(earlier)
		return span{int(earlier), end}
	}, next}
}

// ancestorGuard offers a node and its ancestors.
type ancestorGuard struct {
	shape      document.Shape
	slot, node slot
	next       *lazyPlan
}

// open looks only a little way up, and guesses that a longer path is as long as it can be.
func (g *ancestorGuard) open(m *machine) candidates {
	const lookAhead = 256
	node := int(m.env[g.node])
	for size, v := 1, node; size <= lookAhead; size, v = size+1, g.shape.Parent(v) {
		if v == 0 {
			return candidates{size: size}
		}
	}
	return candidates{size: node + 1}
}

func (g *ancestorGuard) follow(m *machine, _ candidates, limit int64) (total value) {
	for next, v := g.next.plan(), int(m.env[g.node]); ; v = g.shape.Parent(v) {
		m.env[g.slot] = structure.Element(v)
		if next.addTo(&total, m, limit) || v == 0 {
			return total
		}
	}
}
