package eval

import (
	"math"
	"slices"
	"sync"

	"folearn/internal/logic/abort"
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
	first int             // of a scan or a range of numbers
	facts structure.Facts // of an atom
}

// join solves a connected task by following its smallest guard.
type join struct {
	local     []guard // their candidates depend on bound slots
	scan      guard   // the smallest of the others
	scanSize  int
	scanPrice int // what a local guard must exceed to lose against scan
	small     int // see settings
	isListing bool
	shortcuts func() ([]detour, *sortedScan) // planned when a large guard is first met
}

func (p *planner) join(t task) solver {
	key := t.key()
	if p.joins[key] == nil {
		p.joins[key] = p.newJoin(t)
	}
	return p.joins[key]
}

func (p *planner) newJoin(t task) solver {
	if total, ok := storedTotal(t); ok {
		return func(*machine, int64) value { return total }
	}
	p.guardsLeft -= len(t.vars) + len(t.body.conjuncts())
	if p.guardsLeft < 0 {
		abort.Errorf("the formula joins too many variables at once to be planned in memory; " +
			"split it with definitions or nested quantifiers")
	}
	j := &join{small: p.settings.small, isListing: t.goal == listing, scanSize: math.MaxInt}
	j.shortcuts = sync.OnceValues(func() ([]detour, *sortedScan) {
		p.lock.Lock()
		defer p.lock.Unlock()
		return p.detours(t), p.newSortedScan(t)
	})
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
		j.offerScan(size, &rangeGuard{v, func(*machine) span { return span{0, size} }, p.lazilyAfter(t, slots{v})})
	}
	j.scanPrice = j.scanSize
	if len(t.vars) > 1 {
		j.scanPrice = 4*j.scanSize + j.small // a scan may leave the other variables far from everything bound
	}
	if j.isListing {
		return j.run
	}
	return p.remember(j.run, p.varying(t.free()))
}

// storedTotal answers the sum of an attribute over all its values.
func storedTotal(t task) (value, bool) {
	if len(t.factors) != 1 || t.factors[0].attribute == nil || len(t.free()) > 0 {
		return value{}, false
	}
	weight := t.factors[0]
	takesEachVarOnce := len(weight.args) == len(t.vars) && slices.Equal(weight.free, t.vars)
	if !takesEachVarOnce || weight.attribute.Kind() != structure.Number {
		return value{}, false
	}
	isOwnFact := t.body.is(condAtom) && t.body.relation == weight.attribute.Relation() &&
		slices.Equal(t.body.args, weight.args)
	return fromDecimal(weight.attribute.Total()), t.body.isTruth(true) || isOwnFact
}

func (j *join) offerScan(size int, g guard) {
	if size < j.scanSize {
		j.scan, j.scanSize = g, size
	}
}

// addGuards gives j the guards that one conjunct of its task offers.
func (p *planner) addGuards(j *join, t task, c *cond) {
	unbound, bound := c.free.within(t.vars), c.free.minus(t.vars)
	next := p.lazilyAfter(t, unbound, c)
	hasOneEndBound := len(unbound) == 1 && len(bound) == 1
	switch {
	case c.is(condAtom) && len(bound) == 0:
		j.offerScan(c.relation.Len(), p.newAtomGuard(t, c, -1, next))
	case c.is(condAtom):
		for position, arg := range c.args {
			if bound.has(arg) {
				j.local = append(j.local, p.newAtomGuard(t, c, position, next))
			}
		}
	case c.is(condEqual) && hasOneEndBound:
		j.local = append(j.local, &rangeGuard{unbound[0], equalTo(bound[0]), next})
	case c.is(condClosure) && hasOneEndBound:
		j.local = append(j.local, &closureGuard{c, slices.Index(c.args, unbound[0]), next})
	case c.is(condCall) && len(bound) > 0:
		j.local = append(j.local, p.newAnswerGuard(c, unbound, next))
	case c.is(condOrder) && hasOneEndBound:
		j.local = append(j.local, newOrderGuard(c, unbound[0], p.lazilyAfter(t, unbound)))
	case c.is(condCompare) && len(unbound) == 1 && p.isLinear(c, unbound[0]):
		j.local = append(j.local, &rangeGuard{unbound[0], solutionsOf(c, unbound[0], p.s.Size()+1), next})
	default:
		p.addDomains(j, t, c.reads())
	}
}

func (p *planner) isLinear(c *cond, v slot) bool {
	isLinear := func(side *expr) bool { return side.ring == nil && !side.nonlinear.has(v) }
	return p.kinds[v] == numberSlot && c.op != logic.Ne && isLinear(c.left) && isLinear(c.right)
}

func (p *planner) addDomains(j *join, t task, reads []*expr) {
	for _, read := range reads {
		if a := read.attribute; a.Relation() == nil && t.vars.has(read.args[0]) {
			j.offerScan(a.Keys().Len(), &domainGuard{a.Keys(), read.args[0], p.lazilyAfter(t, read.free)})
		}
	}
}

func (j *join) run(m *machine, limit int64) value {
	best, chosen := j.scan, candidates{size: j.scanSize}
	price := j.scanPrice
	for _, g := range j.local {
		if c := g.open(m); c.size <= price {
			best, chosen, price = g, c, c.size
			if c.size <= 1 {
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
	detours, sorted := j.shortcuts()
	for _, try := range detours {
		if total, ok := try(m, chosen.size, limit); ok {
			return total
		}
	}
	if j.isListing && m.isOverBudget(chosen.size) {
		return value{n: limit}
	}
	if j.isListing && best == j.scan && m.sink.deadline < unlimited {
		return j.scanWithinBudget(m, limit)
	}
	if sorted == nil {
		return best.follow(m, chosen, limit)
	}
	list := sorted.list(m)
	if total, ok := sorted.try(m, list, chosen.size, limit); ok {
		return total
	}
	start := m.steps
	total := best.follow(m, chosen, limit)
	if cost := m.steps - start; cost > int64(jumpSteps*j.small) { // sorting cannot improve on a loop that ends at once
		list.spent.Add(cost)
	}
	return total
}

// scanWithinBudget gives a listing up early if the start of its scan shows that the whole is too costly.
func (j *join) scanWithinBudget(m *machine, limit int64) value {
	const parts = 32
	start, trial := m.steps, j.scanSize/parts
	total := j.scan.follow(m, candidates{size: trial}, limit)
	if total.reaches(limit) || m.isOverBudget(int(m.steps-start)*(parts-1)) {
		return value{n: limit}
	}
	return add(total, j.scan.follow(m, candidates{first: trial, size: j.scanSize - trial}, limit-total.n))
}
