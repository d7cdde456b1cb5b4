package eval

import (
	"cmp"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

type test func(*machine) bool

type condKind uint8

const (
	condAnd condKind = iota // of no parts: true
	condOr                  // of no parts: false
	condIff
	condExists
	condAtom
	condClosure
	condCall
	condEqual
	condCompare
	condOrder
	condOpaque // has a test, and nothing that a plan could use
)

// cond is a formula with its names resolved and its negations moved inside
// "and" and "or". Each binder has slots of its own.
type cond struct {
	kind    condKind
	negated bool
	free    slots // named elements included
	test    test  // needs all of free to be bound
	effort  int   // a rough cost of test, to order conjuncts by

	parts []*cond // of and, or and iff; the body of exists
	vars  slots   // of exists

	args     []slot // of an atom, closure, equation or order
	relation *structure.Relation
	closure  *closure
	call     call               // of a recursive relation
	document *document.Document // of an order

	op          logic.Op // of a comparison
	left, right *expr
	implied     *cond // an existential formula that holds wherever the comparison does

	id       int
	opposite *cond
}

// quantifierEffort is how many atoms a quantifier is taken to cost, at least.
const quantifierEffort = 16

func (c *cond) is(kind condKind) bool { return c.kind == kind && !c.negated }

// isConnective reports whether c's parts have the same variables in scope as c.
func (c *cond) isConnective() bool { return c.kind == condAnd || c.kind == condOr || c.kind == condIff }

func (c *cond) isTruth(truth bool) bool {
	return len(c.parts) == 0 && c.kind == junctionKind(truth)
}

func junctionKind(neutral bool) condKind {
	if neutral {
		return condAnd
	}
	return condOr
}

func (c *cond) conjuncts() []*cond {
	if c.kind == condAnd {
		return c.parts
	}
	return []*cond{c}
}

func (p *planner) register(c *cond) *cond {
	p.nodes++
	c.id = p.nodes
	return c
}

func (p *planner) truth(truth bool) *cond { return p.junction(truth, nil) }

func (p *planner) and(parts ...*cond) *cond { return p.junction(true, parts) }

func (p *planner) or(parts ...*cond) *cond { return p.junction(false, parts) }

// junction returns a conjunction if neutral is true, and else a disjunction.
func (p *planner) junction(neutral bool, parts []*cond) *cond {
	kind := junctionKind(neutral)
	var flat []*cond
	for _, part := range parts {
		switch {
		case part.isTruth(!neutral):
			return part
		case part.kind == kind:
			flat = append(flat, part.parts...)
		default:
			flat = append(flat, part)
		}
	}
	slices.SortFunc(flat, func(a, b *cond) int { return cmp.Or(a.effort-b.effort, a.id-b.id) })
	flat = slices.Compact(flat)
	if len(flat) == 1 {
		return flat[0]
	}
	return p.register(&cond{
		kind: kind, parts: flat, free: freeOf(flat), effort: effortOf(flat), test: junctionTest(neutral, flat),
	})
}

func junctionTest(neutral bool, parts []*cond) test {
	tests := lists.Map(parts, func(c *cond) test { return c.test })
	return func(m *machine) bool {
		for _, holds := range tests {
			if holds(m) != neutral {
				return !neutral
			}
		}
		return neutral
	}
}

func freeOf(conds []*cond) slots {
	return union(lists.Map(conds, func(c *cond) slots { return c.free })...)
}

func effortOf(conds []*cond) (effort int) {
	for _, c := range conds {
		effort += c.effort
	}
	return effort
}

func (p *planner) not(c *cond) *cond {
	if c.opposite != nil {
		return c.opposite
	}
	switch {
	case c.kind == condAnd || c.kind == condOr:
		c.opposite = p.junction(c.kind == condOr, lists.Map(c.parts, p.not))
	case c.kind == condCompare && !c.left.mayBeMissing && !c.right.mayBeMissing:
		c.opposite = p.comparison(c.op.Negated(), c.left, c.right)
	default:
		opposite, holds := *c, c.test
		opposite.negated, opposite.implied = true, nil
		opposite.test = func(m *machine) bool { return !holds(m) }
		c.opposite = p.register(&opposite)
	}
	c.opposite.opposite = c
	return c.opposite
}

func (p *planner) iff(a, b *cond) *cond {
	for range 2 {
		if a.isTruth(true) {
			return b
		} else if a.isTruth(false) {
			return p.not(b)
		}
		a, b = b, a
	}
	parts := []*cond{a, b}
	return p.register(&cond{
		kind: condIff, parts: parts, free: freeOf(parts), effort: effortOf(parts),
		test: func(m *machine) bool { return a.test(m) == b.test(m) },
	})
}

func (p *planner) exists(vars slots, body *cond) *cond {
	search := p.lazily(task{goal: finding, vars: vars, body: body})
	return p.register(&cond{
		kind: condExists, vars: vars, parts: []*cond{body}, free: body.free.minus(vars),
		effort: quantifierEffort + body.effort,
		test:   func(m *machine) bool { return !search.plan().run(m, 1).isZero() },
	})
}

// testKey identifies an atom, or a comparison of an attribute with a code.
type testKey struct {
	relation  *structure.Relation
	attribute *structure.Attribute
	args      string
	code      int64
	verdicts  [3]bool
}

// shared returns one cond for all equal tests, so that a repeated one runs once.
func (p *planner) shared(key testKey, c *cond) *cond {
	if p.tests[key] == nil {
		p.tests[key] = p.register(c)
	} else {
		p.repeats++
	}
	return p.tests[key]
}

func (p *planner) atom(r *structure.Relation, args []slot) *cond {
	if r.Symmetric() && args[0] > args[1] {
		args = []slot{args[1], args[0]}
	}
	return p.shared(testKey{relation: r, args: string(appendKey(nil, args))}, &cond{
		kind: condAtom, relation: r, args: args, free: union(args), effort: 1 + len(args), test: atomTest(r, args),
	})
}

func atomTest(r *structure.Relation, args []slot) test {
	if len(args) == 1 {
		a := args[0]
		return func(m *machine) bool { return r.Holds(m.env[a : a+1]) }
	}
	return func(m *machine) bool {
		_, holds := m.findFact(r, args)
		return holds
	}
}

// findFact looks up the tuple in args. It goes through a short list of pairs, which is quicker than bisecting it.
func (m *machine) findFact(r *structure.Relation, args []slot) (structure.Fact, bool) {
	const short = 8
	if len(args) != 2 {
		return r.Find(m.gather(args))
	}
	a, b := m.env[args[0]], m.env[args[1]]
	facts := r.At(0, a)
	if n := facts.Len(); n > short {
		return r.Find([]structure.Element{a, b})
	} else if n > 0 {
		cells := r.Tuples(facts.Get(0), n)
		for i := 1; i < len(cells); i += 2 {
			if cells[i] == b {
				return facts.Get(i / 2), true
			}
		}
	}
	return 0, false
}

func (p *planner) equal(a, b slot) *cond {
	if a == b || p.isNamed(a) && p.isNamed(b) {
		return p.truth(a == b)
	}
	return p.register(&cond{
		kind: condEqual, args: []slot{a, b}, free: union(slots{a, b}), effort: 1,
		test: func(m *machine) bool { return m.env[a] == m.env[b] },
	})
}
