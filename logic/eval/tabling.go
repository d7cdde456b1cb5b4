package eval

import (
	"math"
	"slices"

	"folearn/internal/logic/abort"
	"folearn/structure"
)

// Tabling finds the least fixed point near one request. Each goal that comes up
// gets a table of answers. A rule that calls a goal waits there, and goes on
// once for each answer, so no derivation is made twice, as in semi-naive
// evaluation. Goals are opened breadth first, from a queue, so a long path needs
// no deep stack. When the queue is empty, what has no answer is false.

// maxTabled limits the goals, answers and waiting rules of one request, and so its memory.
const maxTabled = 1 << 26

// packed is a tuple of known length. One of more than two elements refers to its tables.
type packed uint64

// subgoal is a mode with values for its given arguments.
type subgoal struct {
	mode       *mode
	given      packed
	answers    []packed
	isAnswer   map[packed]bool // nil while there are few
	announced  int             // how many answers the waiters have had
	waiters    []waiter
	isComplete bool
}

// state is a rule that has come to a step, on behalf of a goal.
type state struct {
	step *step
	goal *subgoal
	live packed
}

type waiter struct {
	state
	lacking *int // of a quorum: how many more answers it needs
}

// entry runs the rules of a mode on behalf of a goal: its own, or one that made a tail call.
type entry struct {
	mode  *mode
	goal  *subgoal
	given packed
}

// tables is what one machine knows about one cycle.
type tables struct {
	goals    map[*mode]map[packed]*subgoal
	prefixes map[packed]uint32 // of the tuples of more than two elements
	unpacked []packed
	kept     int     // goals and answers
	wasted   float64 // goals that were dropped unfinished
	trace    *trace  // nil unless derivations are wanted
	tableSearch
}

// tableSearch is the work on the current request.
type tableSearch struct {
	opened   []*subgoal
	entries  []entry
	answered []*subgoal // each has an answer to announce
	entered  map[entry]bool
	visited  map[state]bool
	inMemory int
}

func (t *tables) pack(m *machine, args []slot) (p packed) {
	for i, arg := range args {
		if i >= 2 {
			id, ok := t.prefixes[p]
			if !ok {
				id = uint32(len(t.unpacked))
				t.prefixes[p], t.unpacked = id, append(t.unpacked, p)
			}
			p = packed(id)
		}
		p = p<<32 | packed(m.env[arg])
	}
	return p
}

func (t *tables) unpack(m *machine, p packed, args []slot) {
	for i, arg := range slices.Backward(args) {
		m.env[arg], p = structure.Element(p), p>>32
		if i >= 2 {
			p = t.unpacked[p]
		}
	}
}

// match binds args to an answer, and reports whether those that are repeated agree.
func (t *tables) match(m *machine, answer packed, args []slot) bool {
	t.unpack(m, answer, args)
	return len(args) < 2 || t.pack(m, args) == answer
}

func newTables() *tables {
	return &tables{goals: map[*mode]map[packed]*subgoal{}, prefixes: map[packed]uint32{}}
}

// solve returns the goal of a request with all its answers, and the tables that can unpack them.
func (m *machine) solve(r request) (*tables, *subgoal) {
	c := r.mode.relation.cycle
	t := m.tables[c]
	if t != nil {
		if g := t.goals[r.mode][t.pack(m, r.given)]; g != nil {
			return t, g
		}
	}
	// Full tables are dropped. They may hold a few facts about every element, so those are computed only once.
	if t == nil || t.kept+len(t.unpacked) > 1<<18+4*len(c.relations)*m.size {
		t = newTables()
		m.tables[c] = t
	}
	return t, t.solve(m, r)
}

func (t *tables) solve(m *machine, r request) *subgoal {
	t.entered, t.visited = map[entry]bool{}, map[state]bool{}
	asked := t.open(m, r)
	// Stopping at the answer wastes the open goals. That must not cost more than all possible goals do.
	mayStop := t.wasted <= math.Pow(float64(m.size), float64(len(r.given)))
	for len(t.answered)+len(t.entries) > 0 && (!mayStop || !asked.isComplete) {
		if len(t.answered) > 0 {
			g := t.answered[0]
			t.answered = t.answered[1:]
			t.announce(m, g)
			continue
		}
		e := t.entries[0]
		t.entries = t.entries[1:]
		for _, first := range e.mode.rules {
			t.unpack(m, e.given, e.mode.given)
			t.trace.restart(nil)
			t.proceed(m, first, e.goal)
		}
	}
	for _, g := range t.opened {
		if g.isComplete || len(t.answered)+len(t.entries) == 0 {
			g.isComplete, g.announced = true, len(g.answers)
			g.waiters, g.isAnswer = nil, nil
			t.kept += 1 + len(g.answers)
		} else {
			delete(t.goals[g.mode], g.given)
			t.wasted++
		}
	}
	t.tableSearch = tableSearch{opened: t.opened[:0]}
	return asked
}

// charge counts one more thing that the request keeps in memory.
func (t *tables) charge() {
	t.inMemory++
	if t.inMemory > maxTabled {
		abort.Errorf("the recursion needs more than %d facts and steps in memory at once", maxTabled)
	}
}

// open returns the goal of a request, and queues it if it is new.
func (t *tables) open(m *machine, r request) *subgoal {
	given := t.pack(m, r.given)
	g := t.goals[r.mode][given]
	if g == nil {
		if t.goals[r.mode] == nil {
			t.goals[r.mode] = map[packed]*subgoal{}
		}
		t.charge()
		g = &subgoal{mode: r.mode, given: given}
		t.goals[r.mode][given] = g
		t.opened, t.entries = append(t.opened, g), append(t.entries, entry{r.mode, g, given})
	}
	return g
}

// proceed runs a rule from step s on, with the slots that are live there bound.
func (t *tables) proceed(m *machine, s *step, g *subgoal) {
	m.step()
	if g.isComplete {
		return
	}
	if s.repeats {
		here := state{s, g, t.pack(m, s.live)}
		if t.visited[here] {
			return
		}
		t.charge()
		t.visited[here] = true
	}
	switch s.kind {
	case listStep:
		before := t.trace.currentPremises()
		m.eachRow(s, func() {
			t.trace.restart(before)
			t.proceed(m, s.next, g)
		})
	case callStep:
		t.call(m, s, g)
	case tailStep:
		t.tailCall(m, s, g)
	case quorumStep:
		t.awaitQuorum(m, s, g)
	case answerStep:
		t.answer(m, s, g)
	}
}

// eachRow calls do while the slots hold each row of a step's task.
func (m *machine) eachRow(s *step, do func()) {
	if len(s.out) == 0 {
		if !s.rows.plan().run(m, 1).isZero() {
			do()
		}
		return
	}
	found := m.list(s.rows.plan(), len(s.out), unlimited, unlimited)
	defer m.release(found)
	for row := range slices.Chunk(found.cells, len(s.out)) {
		m.scatter(s.out, row)
		do()
	}
}

func (t *tables) call(m *machine, s *step, g *subgoal) {
	callee := t.open(m, s.request)
	w := waiter{state: state{s, g, t.pack(m, s.live)}}
	t.trace.pause(w.state)
	if !callee.isSettled() {
		t.charge()
		callee.waiters = append(callee.waiters, w)
	}
	for _, answer := range callee.answers[:callee.announced] {
		t.resume(m, w, callee, answer)
	}
}

// isSettled reports whether g will announce nothing more.
func (g *subgoal) isSettled() bool { return g.isComplete && g.announced == len(g.answers) }

// tailCall runs the callee's rules for g. So the paths from one vertex need one
// table of answers, and not one for each vertex on the way.
func (t *tables) tailCall(m *machine, s *step, g *subgoal) {
	e := entry{s.mode, g, t.pack(m, s.given)}
	if t.trace != nil || t.goals[e.mode][e.given] != nil {
		t.call(m, s, g)
	} else if !t.entered[e] {
		t.charge()
		t.entered[e], t.entries = true, append(t.entries, e)
	}
}

// awaitQuorum opens a goal for each tuple of a quorum's guard, and goes on once enough of them hold.
func (t *tables) awaitQuorum(m *machine, s *step, g *subgoal) {
	var members []*subgoal
	m.eachRow(s, func() { members = append(members, t.open(m, s.request)) })
	w := waiter{state{s, g, t.pack(m, s.live)}, new(s.quorum.n)}
	if s.quorum.allBut {
		*w.lacking = len(members) - s.quorum.n
	}
	t.trace.pause(w.state)
	if *w.lacking <= 0 {
		t.proceed(m, s.next, g)
		return
	}
	for _, member := range members {
		if member.announced > 0 {
			t.resume(m, w, member, 0)
		} else if !member.isSettled() {
			t.charge()
			member.waiters = append(member.waiters, w)
		}
	}
}

// resume gives a waiting rule one answer of the goal that it called.
func (t *tables) resume(m *machine, w waiter, callee *subgoal, answer packed) {
	t.trace.resume(w, callee, answer)
	if w.lacking != nil {
		*w.lacking--
		if *w.lacking != 0 {
			return
		}
	}
	t.unpack(m, w.live, w.step.live)
	if t.match(m, answer, w.step.sought) {
		t.proceed(m, w.step.next, w.goal)
	}
}

func (t *tables) answer(m *machine, s *step, g *subgoal) {
	const few = 16
	answer := t.pack(m, s.sought)
	if g.isAnswer == nil && len(g.answers) > few {
		g.isAnswer = map[packed]bool{}
		for _, known := range g.answers {
			g.isAnswer[known] = true
		}
	}
	if g.isAnswer[answer] || g.isAnswer == nil && slices.Contains(g.answers, answer) {
		return
	} else if g.isAnswer != nil {
		g.isAnswer[answer] = true
	}
	t.charge()
	t.trace.conclude(g, answer)
	g.answers, g.isComplete = append(g.answers, answer), len(s.sought) == 0
	t.answered = append(t.answered, g)
}

// announce gives g's next answer to those that wait. One that arrives meanwhile takes it by itself.
func (t *tables) announce(m *machine, g *subgoal) {
	answer := g.answers[g.announced]
	g.announced++
	for _, w := range g.waiters {
		t.resume(m, w, g, answer)
	}
}
