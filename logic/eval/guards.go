package eval

import (
	"slices"
	"sort"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// atomGuard offers the facts that have a bound element at one position, or all facts if position is -1.
type atomGuard struct {
	relation *structure.Relation
	position int
	key      slot
	binds    []argument // first occurrences of unbound variables
	checks   []argument // all other arguments, except the one at position
	next     *lazyPlan

	// These concern the first of binds.
	window     *window                // on its date; may be nil
	isByDate   bool                   // the facts at an element are in the order of that date
	prefetched []*structure.Attribute // that will be read at it, if the relation is large
}

const (
	cachedFacts = 1 << 18 // about how many facts fit in the processor's caches, with their values
	batchSize   = 32
)

// jumpSteps is the price of a read at an unforeseeable place, where one of a scan costs 1.
const jumpSteps = 2

type argument struct {
	position int
	slot     slot
}

func (p *planner) newAtomGuard(t task, c *cond, position int, next *lazyPlan) *atomGuard {
	g := &atomGuard{relation: c.relation, position: position, next: next}
	args, unbound := c.args, c.free.within(t.vars)
	if position == 1 && c.relation.Symmetric() {
		args, g.position = []slot{args[1], args[0]}, 0 // the first column needs no indirection
	}
	for i, arg := range args {
		switch {
		case i == g.position:
			g.key = arg
		case unbound.has(arg) && !slices.Contains(args[:i], arg):
			g.binds = append(g.binds, argument{i, arg})
		default:
			g.checks = append(g.checks, argument{i, arg})
		}
	}
	if position < 0 {
		return g
	}
	first := g.binds[0]
	if g.position > 0 && c.relation.Len() > cachedFacts {
		g.prefetched = p.reads[first.slot]
	}
	g.window = p.windowOf(t, first.slot)
	if g.window != nil {
		g.next = p.lazilyAfter(t, unbound, append(slices.Clip(g.window.conjuncts), c)...)
		ascends := first.position == 0 || first.position == 1 && g.position == 0
		g.isByDate = ascends && g.window.date.attribute.Ascends()
		g.prefetched = lists.Filter(g.prefetched, func(a *structure.Attribute) bool { return a != g.window.date.attribute })
	}
	return g
}

func (g *atomGuard) open(m *machine) candidates {
	m.steps += jumpSteps
	facts := g.relation.At(g.position, m.env[g.key])
	return candidates{size: facts.Len(), facts: facts}
}

func (g *atomGuard) follow(m *machine, c candidates, limit int64) (total value) {
	next := g.next.plan()
	switch {
	case g.window != nil:
		return g.followWindow(m, c.facts, limit)
	case next.isTrivial() && len(g.checks) == 0:
		return integer(c.size)
	case g.prefetched != nil:
		return g.followInBatches(m, c.facts, span{0, c.size}, nil, limit)
	case g.position > 0:
		for i := range c.size {
			m.steps += jumpSteps
			if g.bind(m, g.relation.Tuple(c.facts.Get(i))) && next.addTo(&total, m, limit) {
				break
			}
		}
		return total
	case g.position == 0:
		c.first = int(c.facts.Get(0))
	}
	// The facts lie together. Taking few at a time keeps an early end cheap on an index.
	const batch = 64
	arity := g.relation.Arity()
	for done := 0; done < c.size; done += batch {
		cells := g.relation.Tuples(structure.Fact(c.first+done), min(batch, c.size-done))
		for ; len(cells) > 0; cells = cells[arity:] {
			if g.bind(m, cells) && next.addTo(&total, m, limit) {
				return total
			}
		}
	}
	return total
}

func (g *atomGuard) followWindow(m *machine, facts structure.Facts, limit int64) value {
	dates := g.window.open(m)
	if !g.isByDate {
		return g.followInBatches(m, facts, span{0, facts.Len()}, &dates, limit)
	}
	within := g.window.bisect(m, dates, facts.Len(), func(i int) structure.Element {
		return g.relation.Element(facts.Get(i), g.binds[0].position)
	})
	if g.next.plan().isTrivial() && len(g.checks) == 0 {
		return integer(within.len())
	}
	if sign := g.next.task.soughtEnd(m, g.window.date); sign != 0 {
		return g.followToFirst(m, facts, within, sign, limit)
	}
	return g.followInBatches(m, facts, within, nil, limit)
}

// followToFirst goes through some facts, from the last if sign is 1, until one has a solution.
func (g *atomGuard) followToFirst(m *machine, facts structure.Facts, part span, sign int, limit int64) (total value) {
	const atOnce = 8 // facts
	for part.start < part.end && total.isZero() {
		some := span{part.start, min(part.start+atOnce, part.end)}
		if sign > 0 {
			some = span{max(part.end-atOnce, part.start), part.end}
			part.end = some.start
		} else {
			part.start = some.end
		}
		total = g.followInBatches(m, facts, some, nil, limit)
	}
	return total
}

// followInBatches goes through some facts whose elements lie far apart, as the events of one
// customer do in a log, and skips those outside dates, unless that is nil. It reads ahead
// in loops whose loads are independent, so that their cache misses overlap.
func (g *atomGuard) followInBatches(m *machine, facts structure.Facts, part span, dates *interval,
	limit int64) (total value) {
	next, first := g.next.plan(), g.binds[0]
	isPair := g.relation.Arity() == 2 // then the element is all that there is to a fact
	var batch [batchSize]structure.Fact
	var buffer [batchSize]structure.Element
	for start := part.start; start < part.end; start += batchSize {
		elements := buffer[:min(batchSize, part.end-start)]
		for i := range elements {
			batch[i] = facts.Get(start + i)
			elements[i] = g.relation.Element(batch[i], first.position)
		}
		m.steps += jumpSteps * int64(len(elements))
		m.step()
		if dates != nil {
			g.window.date.attribute.Prefetch(elements)
			kept := 0
			for i, e := range elements {
				if g.window.has(*dates, e) {
					batch[kept], elements[kept] = batch[i], e
					kept++
				}
			}
			elements = elements[:kept]
		}
		for _, a := range g.prefetched {
			a.Prefetch(elements)
		}
		for i, e := range elements {
			m.env[first.slot] = e
			if (isPair || g.bind(m, g.relation.Tuple(batch[i]))) && next.addTo(&total, m, limit) {
				return total
			}
		}
	}
	return total
}

// bind reports whether the fact that tuple starts with matches the atom.
func (g *atomGuard) bind(m *machine, tuple []structure.Element) bool {
	for _, arg := range g.binds {
		m.env[arg.slot] = tuple[arg.position]
	}
	for _, arg := range g.checks {
		if m.env[arg.slot] != tuple[arg.position] {
			m.steps++
			return false
		}
	}
	return true
}

// domainGuard offers the elements at which an attribute may have a value.
type domainGuard struct {
	keys structure.Keys
	slot slot
	next *lazyPlan
}

func (g *domainGuard) open(*machine) candidates { return candidates{size: g.keys.Len()} }

func (g *domainGuard) follow(m *machine, c candidates, limit int64) (total value) {
	next := g.next.plan()
	for i := range c.size {
		m.env[g.slot] = g.keys.Get(c.first + i)
		if next.addTo(&total, m, limit) {
			break
		}
	}
	return total
}

// rangeGuard offers consecutive elements or numbers.
type rangeGuard struct {
	slot slot
	find func(*machine) span
	next *lazyPlan
}

// equalTo finds the one element that a variable must equal.
func equalTo(source slot) func(*machine) span {
	return func(m *machine) span { return span{int(m.env[source]), int(m.env[source]) + 1} }
}

// solutionsOf finds the numbers v below size that satisfy a linear comparison. It
// bisects, since the sign of the difference of two linear functions is monotone.
func solutionsOf(c *cond, v slot, size int) func(*machine) span {
	return func(m *machine) span {
		m.env[v] = 0
		if c.left.eval(m).missing || c.right.eval(m).missing {
			return span{}
		}
		sign := func(n int) int {
			m.env[v] = structure.Element(n)
			return compare(c.left.eval(m), c.right.eval(m))
		}
		op, direction := c.op, 1
		if sign(0) > sign(size-1) {
			op, direction = op.Swapped(), -1
		}
		return satisfying(op, size, func(n int) int { return direction * sign(n) })[0]
	}
}

func (g *rangeGuard) open(m *machine) candidates {
	found := g.find(m)
	return candidates{first: found.start, size: found.len()}
}

func (g *rangeGuard) follow(m *machine, c candidates, limit int64) (total value) {
	next := g.next.plan()
	if next.isTrivial() {
		return integer(c.size)
	}
	for i := range c.size {
		m.env[g.slot] = structure.Element(c.first + i)
		if next.addTo(&total, m, limit) {
			break
		}
	}
	return total
}

// span holds the numbers from start up to, but without, end.
type span struct{ start, end int }

func (s span) len() int { return max(s.end-s.start, 0) }

// satisfying returns the indexes below size whose order satisfies op, where
// order ascends. The second span is empty unless op is Ne.
func satisfying(op logic.Op, size int, order func(int) int) [2]span {
	low := sort.Search(size, func(i int) bool { return order(i) >= 0 })
	high := sort.Search(size, func(i int) bool { return order(i) > 0 })
	if op == logic.Ne {
		return [2]span{{0, low}, {high, size}}
	}
	spans := [...]span{
		logic.Eq: {low, high}, logic.Lt: {0, low}, logic.Le: {0, high}, logic.Gt: {high, size}, logic.Ge: {low, size},
	}
	return [2]span{spans[op]}
}
