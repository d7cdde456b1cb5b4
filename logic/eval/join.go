package eval

import (
	"math"
	"slices"
	"sort"

	"folearn/logic"
	"folearn/structure"
)

// A guard offers candidates for some variables of a task, among which are all its solutions.
type guard interface {
	// open looks at the candidates without going through them.
	open(m *machine) candidates
	// follow binds each candidate in turn and adds up what remains of the task.
	follow(m *machine, c candidates, limit int64) value
}

type candidates struct {
	size  int
	first int             // of a range of numbers
	facts structure.Facts // of an atom
}

// join solves a connected task by following its smallest guard.
type join struct {
	local     []guard // their candidates depend on bound slots
	scan      guard   // the smallest of the others
	scanSize  int
	scanPrice int // what a local guard must exceed to lose against scan
	small     int
	isListing bool
	detours   []detour
	pool      *pool
}

func (p *planner) join(t task) tally {
	key := t.key()
	if p.joins[key] == nil {
		p.joins[key] = p.newJoin(t)
	}
	return p.joins[key]
}

func (p *planner) newJoin(t task) tally {
	if total, ok := storedTotal(t); ok {
		return func(*machine, int64) value { return total }
	}
	j := &join{small: p.settings.small, isListing: t.goal == listing, scanSize: math.MaxInt, detours: p.detours(t), pool: p.newPool(t)}
	for _, c := range t.body.conjuncts() {
		p.addGuards(j, t, c)
	}
	for _, factor := range t.factors {
		p.addDomains(j, t, factor.reads)
	}
	for _, v := range t.vars {
		size := p.s.Size()
		if p.kinds[v] == numberSlot {
			size++
		}
		j.offerScan(size, &rangeGuard{slot: v, size: size, next: p.lazilyAfter(t, slots{v})})
	}
	if j.scanPrice = j.scanSize; len(t.vars) > 1 {
		j.scanPrice = 4*j.scanSize + j.small // a scan may leave the other variables far from everything bound
	}
	if j.isListing {
		return j.run
	}
	return p.remember(j.run, p.varying(t.free()))
}

// storedTotal answers the sum of an attribute over all its values.
func storedTotal(t task) (value, bool) {
	if len(t.factors) != 1 || t.factors[0].attribute == nil || len(t.free()) > 0 || len(t.factors[0].args) != len(t.vars) {
		return value{}, false
	}
	weight := t.factors[0]
	if !slices.Equal(weight.free, t.vars) || weight.attribute.Kind() != structure.Number {
		return value{}, false
	}
	isOwnFact := t.body.is(condAtom) && t.body.relation == weight.attribute.Relation() && slices.Equal(t.body.args, weight.args)
	return fromDecimal(weight.attribute.Total()), t.body.isTruth(true) || isOwnFact
}

func (j *join) offerScan(size int, g guard) {
	if size < j.scanSize {
		j.scan, j.scanSize = g, size
	}
}

func (p *planner) addGuards(j *join, t task, c *cond) {
	unbound := c.free.within(t.vars)
	switch {
	case c.is(condAtom):
		next := p.lazilyAfter(t, unbound, c)
		for position, arg := range c.args {
			if !unbound.has(arg) {
				j.local = append(j.local, newAtomGuard(c, position, unbound, next))
			}
		}
		if len(unbound) == len(c.free) {
			j.offerScan(c.relation.Len(), newAtomGuard(c, -1, unbound, next))
		}
	case c.is(condEqual) && len(unbound) == 1:
		j.local = append(j.local, &equalGuard{unbound[0], c.free.minus(unbound)[0], p.lazilyAfter(t, unbound, c)})
	case c.is(condClosure) && len(unbound) == 1 && len(c.free) == 2:
		j.local = append(j.local, &closureGuard{c, slices.Index(c.args, unbound[0]), p.lazilyAfter(t, unbound, c)})
	case c.is(condCompare) && len(unbound) == 1 && p.isLinear(c, unbound[0]):
		j.local = append(j.local, &rangeGuard{slot: unbound[0], size: p.s.Size() + 1, bound: c, next: p.lazilyAfter(t, unbound, c)})
	default:
		p.addDomains(j, t, c.reads())
	}
}

func (p *planner) isLinear(c *cond, v slot) bool {
	return p.kinds[v] == numberSlot && c.op != logic.Ne && c.left.ring == nil && c.right.ring == nil &&
		!c.left.nonlinear.has(v) && !c.right.nonlinear.has(v)
}

func (p *planner) addDomains(j *join, t task, reads []*expr) {
	for _, read := range reads {
		if a := read.attribute; a.Relation() == nil && t.vars.has(read.args[0]) && a.Len() < p.s.Size() {
			j.offerScan(a.Len(), &domainGuard{a, read.args[0], p.lazilyAfter(t, read.free)})
		}
	}
}

func (j *join) run(m *machine, limit int64) value {
	best, chosen := j.scan, candidates{size: j.scanSize}
	price := j.scanPrice
	for _, g := range j.local {
		if c := g.open(m); c.size <= price {
			if best, chosen, price = g, c, c.size; c.size <= 1 {
				break
			}
		}
	}
	if chosen.size == 0 {
		return value{}
	}
	if chosen.size > j.small {
		return j.runLarge(m, best, chosen, limit)
	}
	return best.follow(m, chosen, limit)
}

func (j *join) runLarge(m *machine, best guard, chosen candidates, limit int64) value {
	for _, try := range j.detours {
		if total, ok := try(m, chosen.size, limit); ok {
			return total
		}
	}
	if j.isListing && m.isOverBudget(chosen.size) {
		return value{n: limit}
	}
	if j.pool == nil {
		return best.follow(m, chosen, limit)
	}
	if total, ok := j.pool.try(m, chosen.size, limit); ok {
		return total
	}
	start := m.steps
	total := best.follow(m, chosen, limit)
	j.pool.spent.Add(m.steps - start)
	return total
}

// atomGuard offers the facts that have a bound element at one position, or all facts if position is -1.
type atomGuard struct {
	relation *structure.Relation
	position int
	key      slot
	binds    []argument // first occurrences of unbound variables
	checks   []argument // all other arguments, except the one at position
	next     *lazyPlan
}

type argument struct {
	position int
	slot     slot
}

func newAtomGuard(c *cond, position int, unbound slots, next *lazyPlan) *atomGuard {
	g := &atomGuard{relation: c.relation, position: position, next: next}
	args := c.args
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
	return g
}

func (g *atomGuard) open(m *machine) candidates {
	facts := g.relation.At(g.position, m.env[g.key])
	return candidates{size: facts.Len(), facts: facts}
}

func (g *atomGuard) follow(m *machine, c candidates, limit int64) (total value) {
	next := g.next.plan()
	if next.isTrivial() && len(g.checks) == 0 {
		return integer(c.size)
	}
facts:
	for i := range c.size {
		fact := structure.Fact(i)
		if g.position >= 0 {
			fact = c.facts.Get(i)
		}
		tuple := g.relation.Tuple(fact)
		for _, arg := range g.binds {
			m.env[arg.slot] = tuple[arg.position]
		}
		for _, arg := range g.checks {
			if m.env[arg.slot] != tuple[arg.position] {
				m.step()
				continue facts
			}
		}
		if next.addTo(&total, m, limit) {
			break
		}
	}
	return total
}

// equalGuard offers the one element that a variable must equal.
type equalGuard struct {
	slot, source slot
	next         *lazyPlan
}

func (g *equalGuard) open(*machine) candidates { return candidates{size: 1} }

func (g *equalGuard) follow(m *machine, _ candidates, limit int64) value {
	m.env[g.slot] = m.env[g.source]
	return g.next.plan().run(m, limit)
}

// domainGuard offers the elements at which an attribute has a value.
type domainGuard struct {
	attribute *structure.Attribute
	slot      slot
	next      *lazyPlan
}

func (g *domainGuard) open(*machine) candidates { return candidates{size: g.attribute.Len()} }

func (g *domainGuard) follow(m *machine, _ candidates, limit int64) (total value) {
	next := g.next.plan()
	for e := range g.attribute.All() {
		if m.env[g.slot] = e; next.addTo(&total, m, limit) {
			break
		}
	}
	return total
}

// rangeGuard offers the whole universe, or the numbers that satisfy a linear comparison.
type rangeGuard struct {
	slot  slot
	size  int
	bound *cond // may be nil
	next  *lazyPlan
}

// open bisects: the sign of the difference of two linear functions is monotone.
func (g *rangeGuard) open(m *machine) candidates {
	if g.bound == nil {
		return candidates{size: g.size}
	}
	m.env[g.slot] = 0
	if g.bound.left.eval(m).missing || g.bound.right.eval(m).missing {
		return candidates{}
	}
	sign := func(n int) int {
		m.env[g.slot] = structure.Element(n)
		return compare(g.bound.left.eval(m), g.bound.right.eval(m))
	}
	op, direction := g.bound.op, 1
	if sign(0) > sign(g.size-1) {
		op, direction = op.Swapped(), -1
	}
	spans := satisfying(op, g.size, func(n int) int { return direction * sign(n) })
	return candidates{first: spans[0].start, size: spans[0].end - spans[0].start}
}

func (g *rangeGuard) follow(m *machine, c candidates, limit int64) (total value) {
	next := g.next.plan()
	if next.isTrivial() {
		return integer(c.size)
	}
	for i := range c.size {
		if m.env[g.slot] = structure.Element(c.first + i); next.addTo(&total, m, limit) {
			break
		}
	}
	return total
}

type span struct{ start, end int }

// satisfying returns the indexes below size whose order satisfies op, where
// order ascends. The second span is empty unless op is Ne.
func satisfying(op logic.Op, size int, order func(int) int) [2]span {
	low := sort.Search(size, func(i int) bool { return order(i) >= 0 })
	high := sort.Search(size, func(i int) bool { return order(i) > 0 })
	if op == logic.Ne {
		return [2]span{{0, low}, {high, size}}
	}
	return [2]span{[...]span{logic.Eq: {low, high}, logic.Lt: {0, low}, logic.Le: {0, high}, logic.Gt: {high, size}, logic.Ge: {low, size}}[op]}
}
