package eval

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"folearn/internal/lists"
	"folearn/structure"
)

// goal is what a task wants to know about the values of its variables that satisfy its body.
type goal uint8

const (
	counting goal = iota // their number, or the sum of their weights
	finding              // whether there are any
	listing              // what they are, on the slots out; repeats are allowed
)

// task is the one problem that the evaluator solves. All its free slots are bound when it runs.
type task struct {
	goal    goal
	vars    slots
	body    *cond
	factors []*expr // the weight is their product, or 0 if one is missing
	out     []slot
	split   slots // the slots that splitByDistance has dealt with
}

func (t task) free() slots {
	sets := lists.Map(t.factors, func(e *expr) slots { return e.free })
	return union(append(sets, t.body.free)...).minus(t.vars)
}

// after returns what remains of t once some variables are bound in a way that satisfies some conjuncts.
func (p *planner) after(t task, bound slots, satisfied ...*cond) task {
	t.vars, t.split = t.vars.minus(bound), nil
	t.body = p.and(lists.Filter(t.body.conjuncts(), func(c *cond) bool { return !slices.Contains(satisfied, c) })...)
	return t
}

// soughtEnd returns -1 if the running task needs only a row with the least value of key,
// 1 if it needs only one with the greatest, and 0 otherwise. key may be nil.
func (t *task) soughtEnd(m *machine, key *expr) int {
	seeksAnEnd := t.goal == listing && m.sink.sign != 0
	if seeksAnEnd && key != nil && key.isSameAttribute(m.sink.sought) {
		return m.sink.sign
	}
	return 0
}

func (t task) key() string {
	key := []byte{byte(t.goal)}
	for _, part := range [][]slot{t.vars, t.out, t.split} {
		key = appendKey(key, part)
	}
	key = appendKey(key, lists.Map(t.body.conjuncts(), func(c *cond) int { return c.id }))
	return string(appendKey(key, lists.Map(t.factors, func(e *expr) int { return e.id })))
}

func appendKey[N slot | int](key []byte, numbers []N) []byte {
	key = binary.AppendUvarint(key, uint64(len(numbers)))
	for _, n := range numbers {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return key
}

// solver runs a task. If limit is positive it may stop early, with a lower
// bound that is at least limit. Tasks with weights have no limit.
type solver func(m *machine, limit int64) value

// plan is a task ready to run.
type plan struct {
	filter test   // what needs no further variable; may be nil
	rest   solver // nil if the result is then 1
}

func (p *plan) isTrivial() bool { return p.filter == nil && p.rest == nil }

func (p *plan) run(m *machine, limit int64) value {
	switch {
	case p.filter != nil && !p.filter(m):
		return value{}
	case p.rest == nil:
		return value{n: 1}
	}
	return p.rest(m, limit)
}

// addTo adds the plan's result to total, and reports whether that has reached limit.
func (p *plan) addTo(total *value, m *machine, limit int64) bool {
	m.step()
	switch {
	case p.filter != nil && !p.filter(m):
		return false
	case p.rest == nil:
		total.n++
	case limit == 0:
		*total = add(*total, p.rest(m, 0))
	default:
		*total = add(*total, p.rest(m, limit-total.n))
	}
	return total.reaches(limit)
}

// planner makes the plans of one query. After Compile, it is used under its lock only.
type planner struct {
	s        *structure.Structure
	settings *settings

	initial  []structure.Element // a new machine's slots
	kinds    []slotKind
	named    map[structure.Element]slot
	tests    map[testKey]*cond
	reads    map[slot][]*structure.Attribute // those that the formula reads at each slot
	nodes    int
	repeats  int // how often one of tests has come again
	expanded int

	lock           sync.Mutex
	joins          map[string]solver
	memos, recents int
	guardsLeft     int // how many more guards and steps may be planned, which bounds the plans' memory
}

type slotKind uint8

const (
	elementSlot slotKind = iota
	numberSlot
	namedSlot
)

func newPlanner(s *structure.Structure, settings *settings) *planner {
	return &planner{
		s: s, settings: settings, guardsLeft: 1 << 20,
		named: map[structure.Element]slot{}, tests: map[testKey]*cond{}, joins: map[string]solver{},
		reads: map[slot][]*structure.Attribute{},
	}
}

func (p *planner) newSlot(kind slotKind, initial structure.Element) slot {
	p.kinds, p.initial = append(p.kinds, kind), append(p.initial, initial)
	return slot(len(p.kinds) - 1)
}

func (p *planner) namedSlot(e structure.Element) slot {
	if _, ok := p.named[e]; !ok {
		p.named[e] = p.newSlot(namedSlot, e)
	}
	return p.named[e]
}

func (p *planner) isNamed(s slot) bool { return p.kinds[s] == namedSlot }

// varying returns the slots that are variables, not named elements.
func (p *planner) varying(s slots) slots {
	return lists.Filter(s, func(v slot) bool { return !p.isNamed(v) })
}

// lazyPlan plans a task when it is first needed. A task has a plan for each
// order in which its guards can be taken, and few of these are ever used.
type lazyPlan struct {
	planner *planner
	task    task
	prepare func(task) task // may be nil
	ready   atomic.Pointer[plan]
}

func (p *planner) lazily(t task) *lazyPlan { return &lazyPlan{planner: p, task: t} }

// lazilyAfter is the plan of what remains of t; see after.
func (p *planner) lazilyAfter(t task, bound slots, satisfied ...*cond) *lazyPlan {
	return &lazyPlan{planner: p, task: t, prepare: func(t task) task { return p.after(t, bound, satisfied...) }}
}

func (l *lazyPlan) plan() *plan {
	if ready := l.ready.Load(); ready != nil {
		return ready
	}
	return l.build()
}

func (l *lazyPlan) build() *plan {
	l.planner.lock.Lock()
	defer l.planner.lock.Unlock()
	if l.ready.Load() == nil {
		t := l.task
		if l.prepare != nil {
			t = l.prepare(t)
		}
		l.ready.Store(l.planner.plan(t))
	}
	return l.ready.Load()
}

// plan splits t into what can be tested at once and into independent joins.
func (p *planner) plan(t task) *plan {
	if t.goal != counting {
		t = p.flatten(t)
	}
	var result plan
	isReady := func(free slots) bool { return !free.meets(t.vars) }
	if ready := lists.Filter(t.body.conjuncts(), func(c *cond) bool { return isReady(c.free) }); len(ready) > 0 {
		result.filter = p.and(ready...).test
	}
	var solvers []solver
	for _, factor := range t.factors {
		if isReady(factor.free) {
			solvers = append(solvers, weightOf(factor))
		}
	}
	var last solver // a listing writes rows, so it comes after everything that can fail
	if t.goal == listing {
		last = writeRow(t.out)
	}
	for _, part := range p.components(t) {
		switch {
		case t.goal != listing:
			solvers = append(solvers, p.join(part))
		case part.vars.meets(union(t.out)):
			last = p.join(part)
		default:
			part.goal, part.out = finding, nil
			solvers = append(solvers, p.join(part))
		}
	}
	result.rest = productOf(solvers)
	if last != nil {
		result.rest = onlyIf(result.rest, last)
	}
	return &result
}

// flatten makes the variables of nested existential quantifiers t's own, so that a join can start from any of them.
func (p *planner) flatten(t task) task {
	const mostVars = 32 // a join has a plan for each set of its variables that is ever bound
	vars, joined := []slots{t.vars}, len(t.vars)
	var flat []*cond
	var visit func(c *cond, outer slots)
	visit = func(c *cond, outer slots) {
		isLinked := c.free.meets(outer) || c.free.meets(t.vars)
		if !c.is(condExists) || !isLinked || joined >= mostVars {
			flat = append(flat, c)
			return
		}
		vars, joined = append(vars, c.vars), joined+len(c.vars)
		for _, part := range c.parts[0].conjuncts() {
			visit(part, union(outer, c.vars))
		}
	}
	for _, c := range t.body.conjuncts() {
		visit(c, nil)
	}
	if len(vars) > 1 {
		t.vars, t.body = union(vars...), p.and(flat...)
	}
	return t
}

// components returns the parts of t that share no variable. The variables of a listing's rows stay together.
func (p *planner) components(t task) []task {
	find := t.leaders()
	var parts []task
	index := map[slot]int{} // by leader
	for _, v := range t.vars {
		if _, ok := index[find(v)]; !ok {
			index[find(v)] = len(parts)
			parts = append(parts, task{goal: t.goal, out: t.out, split: t.split})
		}
		part := &parts[index[find(v)]]
		part.vars = append(part.vars, v)
	}
	conjuncts := make([][]*cond, len(parts))
	for _, c := range t.body.conjuncts() {
		if vars := c.free.within(t.vars); len(vars) > 0 {
			i := index[find(vars[0])]
			conjuncts[i] = append(conjuncts[i], c)
		}
	}
	for _, factor := range t.factors {
		if vars := factor.free.within(t.vars); len(vars) > 0 {
			part := &parts[index[find(vars[0])]]
			part.factors = append(part.factors, factor)
		}
	}
	for i := range parts {
		parts[i].body = p.and(conjuncts[i]...)
	}
	return parts
}

// leaders returns a function that gives the same variable for all that t links.
func (t task) leaders() func(slot) slot {
	leader := map[slot]slot{}
	var find func(slot) slot
	find = func(v slot) slot {
		if next, ok := leader[v]; ok {
			leader[v] = find(next)
			return leader[v]
		}
		return v
	}
	link := func(free slots) {
		vars := free.within(t.vars)
		for _, v := range vars {
			if a, b := find(vars[0]), find(v); a != b {
				leader[b] = a
			}
		}
	}
	link(union(t.out))
	for _, c := range t.body.conjuncts() {
		link(c.free)
	}
	for _, factor := range t.factors {
		link(factor.free)
	}
	return find
}

func weightOf(factor *expr) solver {
	return func(m *machine, _ int64) value {
		if v := factor.eval(m); !v.missing {
			return v
		}
		return value{}
	}
}

func productOf(solvers []solver) solver {
	switch len(solvers) {
	case 0:
		return nil
	case 1:
		return solvers[0]
	}
	return func(m *machine, limit int64) value {
		total := solvers[0](m, limit)
		for _, next := range solvers[1:] {
			if total.isZero() {
				break
			}
			total = multiply(total, next(m, limit))
		}
		return total
	}
}

func onlyIf(condition, then solver) solver {
	if condition == nil {
		return then
	}
	return func(m *machine, limit int64) value {
		if condition(m, 1).isZero() {
			return value{}
		}
		return then(m, limit)
	}
}

func writeRow(out []slot) solver {
	return func(m *machine, limit int64) value {
		if m.isOverBudget(0) {
			return value{n: limit}
		}
		m.sink.add(m.env, out)
		return value{n: 1}
	}
}
