package eval

import (
	"folearn/logic"
	"folearn/structure/document"
)

// ordered compares two elements by their places in a string or tree.
func (r *resolver) ordered(c logic.Compare, a, b slot) *cond {
	d := document.Of(r.s)
	if d == nil {
		failf("%s: only the elements of a string or tree have an order; compare their attributes instead", c)
	}
	if c.Op == logic.Gt || c.Op == logic.Ge {
		a, b = b, a
	}
	allowsEqual := c.Op.Holds(0)
	return r.register(&cond{kind: condOpaque, free: union(slots{a, b}), effort: 2, test: func(m *machine) bool {
		return allowsEqual && m.env[a] == m.env[b] || d.Before(m.env[a], m.env[b])
	}})
}
