package eval

import (
	"slices"
	"sync"
	"sync/atomic"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// sortedScan keeps a sorted list of the elements z that satisfy those conjuncts of a task that
// mention nothing else. It answers comparisons such as age(z) > age(x) by bisection, and a count
// or sum over them from running totals. If a fact links z to a bound owner, as an event to its
// customer, each owner has a list of its own. So a window in time costs two bisections, however
// long the history is.
//
// Building a list costs a scan and a sort, so it is built only once the task's
// loops have cost as much. That is within a constant of the better choice.
type sortedScan struct {
	slot    slot
	owner   slots // of one slot, or none
	members *lazyPlan
	key     *expr // of z; nil if there is no comparison
	bounds  []bound
	weight  solver // non-nil if nothing but weights of z remains to do
	next    *lazyPlan

	size  int64    // of the universe
	lists sync.Map // from the owner to a *sortedList
}

// bound compares a sortedScan's key with a term of the bound slots.
type bound struct {
	op    logic.Op
	probe *expr
}

type sortedList struct {
	spent    atomic.Int64 // the steps of loops that it would have saved
	lock     sync.Mutex
	isBuilt  atomic.Bool
	elements []structure.Element
	totals   []value // of the weights before each element, and of all
}

// newSortedScan returns the best sorted scan for t, or nil. One with a comparison is better than one without.
func (p *planner) newSortedScan(t task) *sortedScan {
	if len(p.varying(t.free())) == 0 {
		return nil
	}
	var unsorted *sortedScan
	const mostTried = 8
	for _, z := range t.vars[:min(len(t.vars), mostTried)] {
		owner := p.ownerOf(t, z)
		candidate := p.sortedScanOf(t, z, owner)
		if candidate != nil && candidate.key != nil {
			return candidate
		}
		if owner != nil {
			candidate = p.sortedScanOf(t, z, nil)
		}
		if unsorted == nil && candidate != nil && candidate.key == nil {
			unsorted = candidate
		}
	}
	return unsorted
}

// ownerOf returns a bound variable that an atom links to z alone, if there is one.
func (p *planner) ownerOf(t task, z slot) slots {
	for _, c := range t.body.conjuncts() {
		if linked := p.varying(c.free); c.is(condAtom) && len(linked) == 2 && linked.has(z) {
			if owner := linked.minus(t.vars); len(owner) == 1 {
				return owner
			}
		}
	}
	return nil
}

func (p *planner) sortedScanOf(t task, z slot, owner slots) *sortedScan {
	isOwn := func(free slots) bool { return slices.Equal(p.varying(free).minus(owner), slots{z}) }
	own := lists.Filter(t.body.conjuncts(), func(c *cond) bool { return isOwn(c.free) })
	result := &sortedScan{slot: z, owner: owner, size: int64(p.s.Size())}
	members := p.and(own...)
	for _, c := range t.body.conjuncts() {
		comparesDecimals := c.is(condCompare) && c.left.ring == nil && c.right.ring == nil
		if !comparesDecimals || isOwn(c.free) {
			continue
		}
		key, b := p.isolated(c, z)
		if isOwn(key.free) && !b.probe.free.meets(t.vars) && result.takes(key, b) {
			result.key, result.bounds, own = key, append(result.bounds, b), append(own, c)
		}
	}
	if len(own) == 0 || p.kinds[z] == numberSlot {
		return nil
	}
	result.members = p.lazily(task{goal: listing, vars: slots{z}, body: members, out: []slot{z}})
	result.next = p.lazilyAfter(t, slots{z}, own...)
	isAllOwn := len(t.vars) == 1 && len(own) == len(t.body.conjuncts()) &&
		!slices.ContainsFunc(t.factors, func(e *expr) bool { return !isOwn(e.free) })
	if isAllOwn && len(t.factors) > 0 {
		result.weight = productOf(lists.Map(t.factors, weightOf))
	}
	return result
}

// isolated reads a comparison as a bound on its side with z, and moves across what is added to or taken from that side.
func (p *planner) isolated(c *cond, z slot) (key *expr, b bound) {
	key, b = c.left, bound{c.op, c.right}
	if !key.free.has(z) {
		key, b = c.right, bound{c.op.Swapped(), c.left}
	}
	for key.operands != nil && key.op <= logic.Sub {
		left, right := key.operands[0], key.operands[1]
		switch {
		case !right.free.has(z):
			key, b.probe = left, p.arithmetic(logic.Add+logic.Sub-key.op, b.probe, right, nil)
		case left.free.has(z):
			return key, b
		case key.op == logic.Add:
			key, b.probe = right, p.arithmetic(logic.Sub, b.probe, left, nil)
		default:
			key, b = right, bound{b.op.Swapped(), p.arithmetic(logic.Sub, left, b.probe, nil)}
		}
	}
	return key, b
}

// takes reports whether a further bound leaves the elements in at most two stretches of the list.
func (s *sortedScan) takes(key *expr, b bound) bool {
	if s.key == nil {
		return true
	}
	return key.isSameAttribute(s.key) && b.op != logic.Ne && s.bounds[0].op != logic.Ne
}

func (e *expr) isSameAttribute(other *expr) bool {
	return e.attribute != nil && e.attribute == other.attribute && slices.Equal(e.args, other.args)
}

// list returns the list of the current owner, which may not be built yet.
func (s *sortedScan) list(m *machine) *sortedList {
	var owner structure.Element
	if s.owner != nil {
		owner = m.env[s.owner[0]]
	}
	list, ok := s.lists.Load(owner)
	if !ok {
		list, _ = s.lists.LoadOrStore(owner, new(sortedList))
	}
	return list.(*sortedList)
}

func (s *sortedScan) build(m *machine, list *sortedList) {
	list.lock.Lock()
	defer list.lock.Unlock()
	if list.isBuilt.Load() {
		return
	}
	type entry struct {
		element structure.Element
		key     value
	}
	members := m.list(s.members.plan(), 1, unlimited, unlimited)
	entries := make([]entry, 0, members.Len())
	for _, e := range members.cells {
		m.step()
		if key := s.keyAt(m, e); !key.missing {
			entries = append(entries, entry{e, key})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return compare(a.key, b.key) })
	list.elements = lists.Map(entries, func(e entry) structure.Element { return e.element })
	if s.weight != nil {
		list.totals = make([]value, len(entries)+1)
		for i, e := range list.elements {
			m.env[s.slot] = e
			list.totals[i+1] = add(list.totals[i], s.weight(m, 0))
		}
	}
	list.isBuilt.Store(true)
}

func (s *sortedScan) keyAt(m *machine, e structure.Element) value {
	m.env[s.slot] = e
	if s.key == nil {
		return value{}
	}
	return s.key.eval(m)
}

// spans returns the stretches of a list that satisfy the bounds.
func (s *sortedScan) spans(m *machine, list *sortedList) [2]span {
	spans := [2]span{{0, len(list.elements)}}
	for _, b := range s.bounds {
		probe, before := b.probe.eval(m), spans[0]
		if probe.missing {
			return [2]span{}
		}
		spans = satisfying(b.op, len(list.elements), func(i int) int {
			return compare(s.keyAt(m, list.elements[i]), probe)
		})
		spans[0].start = max(spans[0].start, before.start)
		spans[0].end = max(min(spans[0].end, before.end), spans[0].start)
	}
	return spans
}

// try solves the task, unless the list is not yet worth building or offers more than size candidates.
func (s *sortedScan) try(m *machine, list *sortedList, size int, limit int64) (total value, ok bool) {
	const stepsToSort = 3 // for each element; reading its key costs more than sorting it
	if !list.isBuilt.Load() {
		price := s.size
		if s.owner != nil {
			price = min(price, stepsToSort*int64(size))
		}
		if list.spent.Load() < price {
			return total, false
		}
		s.build(m, list)
	}
	spans, next := s.spans(m, list), s.next.plan()
	offered := spans[0].len() + spans[1].len()
	switch {
	case next.isTrivial():
		return integer(offered), true
	case s.weight != nil:
		return add(list.sum(spans[0]), list.sum(spans[1])), true
	case offered > size:
		return total, false
	}
	for _, part := range spans {
		if s.follow(m, list.elements[part.start:part.end], &total, limit) {
			break
		}
	}
	return total, true
}

// follow adds up what remains of the task, and reports whether that has reached
// limit. Where only the least or greatest key is wanted, the first success ends it.
func (s *sortedScan) follow(m *machine, elements []structure.Element, total *value, limit int64) bool {
	next, inOrder := s.next.plan(), slices.All(elements)
	sign := s.next.task.soughtEnd(m, s.key)
	if sign > 0 {
		inOrder = slices.Backward(elements)
	}
	before := total.n
	for _, e := range inOrder {
		m.env[s.slot] = e
		if next.addTo(total, m, limit) {
			return true
		}
		if sign != 0 && total.n > before {
			break
		}
	}
	return false
}

func (l *sortedList) sum(s span) value { return subtract(l.totals[s.end], l.totals[s.start]) }
