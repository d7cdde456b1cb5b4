package eval

import (
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/fixpoint"
	"folearn/logic"
)

// A recursive relation is computed from the tuple that is asked about. This
// file turns its rules into steps, once for each choice of the arguments that
// are given, and tabling.go runs them. All that is not recursive in a rule is
// left to the planner.

// cycle is a set of definitions that use each other.
type cycle struct {
	relations map[*fixpoint.Predicate]*recursive
}

// recursive is a [fixpoint.Predicate] with its names resolved.
type recursive struct {
	*fixpoint.Predicate
	cycle  *cycle
	params []slot
	rules  []rule
	modes  map[string]*mode
}

type rule struct {
	conditions []*cond
	calls      []call
	quorums    []quorum
}

type call struct {
	relation *recursive
	args     []slot
}

// quorum is a [fixpoint.Quorum] with its names resolved.
type quorum struct {
	call
	vars   slots
	guard  *cond
	n      int
	allBut bool
}

func (q quorum) free() slots { return union(q.guard.free, q.args).minus(q.vars) }

// recursiveRelation returns definition i if it is recursive, and else nil.
func (r *resolver) recursiveRelation(i int) *recursive {
	if known, ok := r.recursives[i]; ok {
		return known
	}
	predicates := abort.Must(fixpoint.Of(r.definitions, i))
	c := &cycle{map[*fixpoint.Predicate]*recursive{}}
	r.recursives[i] = nil
	for _, p := range predicates {
		c.relations[p] = &recursive{Predicate: p, cycle: c, modes: map[string]*mode{}}
		if !p.IsPart {
			r.recursives[p.Definition] = c.relations[p]
		}
	}
	for _, p := range predicates {
		inner, relation := r.inside(p.Definition), c.relations[p]
		relation.params, _ = inner.bind(p.Vars)
		relation.rules = lists.Map(p.Rules, func(written fixpoint.Rule) rule { return inner.rule(written, c) })
	}
	return r.recursives[i]
}

func (r *resolver) rule(written fixpoint.Rule, c *cycle) rule {
	_, unbind := r.bind(written.Vars)
	defer unbind()
	resolveCall := func(written fixpoint.Call) call {
		return call{c.relations[written.Predicate], lists.Map(written.Args, func(t logic.Term) slot {
			if v, ok := t.(logic.Var); ok && written.Predicate.IsPart {
				return r.variable(v) // it may be a number variable
			}
			return r.element(t)
		})}
	}
	return rule{
		conditions: r.overTables(logic.Conjoin(written.Conditions...)).conjuncts(),
		calls:      lists.Map(written.Calls, resolveCall),
		quorums: lists.Map(written.Quorums, func(q fixpoint.Quorum) quorum {
			vars, unbind := r.bind(q.Vars)
			defer unbind()
			return quorum{resolveCall(q.Call), vars, r.overTables(q.Guard), q.N, q.AllBut}
		}),
	}
}

// mode is a recursive relation with some arguments given, and the others sought.
type mode struct {
	relation      *recursive
	given, sought []slot  // of the relation's parameters
	rules         []*step // the first of each
}

// request is a call whose arguments are known to be given or sought.
type request struct {
	mode          *mode
	given, sought []slot // of the caller
}

type stepKind uint8

const (
	listStep   stepKind = iota // go through the rows of a task
	callStep                   // go through the answers to a request, also those that come later
	tailStep                   // the answers to a request are the rule's own, and need no table
	quorumStep                 // wait until enough of the rows of a task have an answer to a request
	answerStep
)

type step struct {
	kind    stepKind
	live    slots // those that are bound and still needed
	repeats bool  // the step can be reached twice with the same values
	next    *step

	rows *lazyPlan
	out  slots
	request
	quorum quorum
}

// request plans c where the slots unbound have no value yet.
func (p *planner) request(c call, unbound slots) request {
	isSought := lists.Map(c.args, unbound.has)
	split := func(args []slot) (given, sought []slot) {
		for i, arg := range args {
			if isSought[i] {
				sought = append(sought, arg)
			} else {
				given = append(given, arg)
			}
		}
		return given, sought
	}
	m := &mode{relation: c.relation}
	m.given, m.sought = split(c.relation.params)
	key := string(appendKey(nil, m.given))
	if c.relation.modes[key] == nil {
		c.relation.modes[key] = m
		m.rules = lists.Map(c.relation.rules, func(r rule) *step { return p.firstStep(r, m) })
	}
	given, sought := split(c.args)
	return request{c.relation.modes[key], given, sought}
}

// needs returns the slots that the rule or its answer mentions.
func (r rule) needs(m *mode) slots {
	return union(freeOf(r.conditions), m.sought,
		slices.Concat(lists.Map(r.calls, func(c call) slots { return c.args })...),
		slices.Concat(lists.Map(r.quorums, quorum.free)...))
}

func (p *planner) firstStep(r rule, m *mode) *step {
	p.guardsLeft -= len(r.calls) + len(r.conditions)
	if p.guardsLeft < 0 {
		abort.Errorf("the recursion has too many arguments to be planned in memory")
	}
	first := p.steps(r, m, p.varying(r.needs(m)).minus(union(m.given)))
	for i, s := 1, first.next; s != nil; i, s = i+1, s.next {
		isReachedTwice := i > 1 || len(m.sought) > 0 || first.kind == callStep
		s.repeats = isReachedTwice && s.kind != answerStep && s.kind != tailStep
	}
	return first
}

// steps orders what is left of a rule. It follows facts from the bound slots
// as far as they lead, and then makes the call that has the fewest arguments to seek.
func (p *planner) steps(r rule, m *mode, unbound slots) *step {
	s := &step{live: p.varying(r.needs(m)).minus(unbound)}
	near, far := nearAndFar(r.conditions, unbound)
	if len(r.calls) == 0 {
		near, far = r.conditions, nil
	}
	switch {
	case len(near) > 0 || len(r.calls) == 0 && len(unbound) > 0:
		vars := freeOf(near).within(unbound)
		if len(r.calls) == 0 {
			vars = unbound
		}
		r.conditions, unbound = far, unbound.minus(vars)
		s.kind, s.out = listStep, vars.within(r.needs(m))
		t := task{goal: listing, vars: vars, body: p.and(near...), out: s.out}
		if len(s.out) == 0 {
			t.goal = finding
		}
		s.rows = p.lazily(t)
	case len(r.calls) > 0:
		best := cheapestCall(r.calls, unbound)
		s.kind, s.request = callStep, p.request(r.calls[best], unbound)
		r.calls, unbound = slices.Delete(slices.Clone(r.calls), best, best+1), unbound.minus(union(s.sought))
		isLast := len(r.calls)+len(r.conditions)+len(r.quorums) == 0
		if isLast && len(m.sought) > 0 && slices.Equal(s.sought, m.sought) {
			s.kind = tailStep
		}
	case len(r.quorums) > 0:
		q := r.quorums[0]
		r.quorums = r.quorums[1:]
		s.kind, s.quorum = quorumStep, q
		s.request, s.out = p.request(q.call, nil), q.vars
		s.rows = p.lazily(task{goal: listing, vars: q.vars, body: q.guard, out: q.vars})
	default:
		s.kind, s.request = answerStep, request{mode: m, sought: m.sought}
		return s
	}
	s.next = p.steps(r, m, unbound)
	return s
}

// nearAndFar separates the conditions whose unbound slots all lie near bound ones from the others.
func nearAndFar(conditions []*cond, unbound slots) (near, far []*cond) {
	for _, c := range conditions {
		if open := c.free.within(unbound); len(open.minus(reachable(c, c.free.minus(unbound)))) == 0 {
			near, unbound = append(near, c), unbound.minus(open)
		} else {
			far = append(far, c)
		}
	}
	if len(near) == 0 {
		return nil, far
	}
	further, far := nearAndFar(far, unbound)
	return append(near, further...), far
}

// cheapestCall returns a call that has some argument given, if there is one, and the fewest to seek.
func cheapestCall(calls []call, unbound slots) int {
	costs := lists.Map(calls, func(c call) int {
		sought := len(lists.Filter(c.args, unbound.has))
		if sought > 0 && sought == len(c.args) {
			return logic.MaxNesting + sought
		}
		return sought
	})
	return slices.Index(costs, slices.Min(costs))
}

// called returns the use of a recursive relation from outside its cycle.
func (p *planner) called(c call) *cond {
	all := p.request(c, nil)
	return p.register(&cond{
		kind: condCall, call: c, free: union(c.args), effort: 4 * quantifierEffort,
		test: func(m *machine) bool {
			_, g := m.solve(all)
			return len(g.answers) > 0
		},
	})
}

// answerGuard offers the answers to a request.
type answerGuard struct {
	request
	size int // a guess, since finding out takes the work that another guard may save
	next *lazyPlan
}

func (p *planner) newAnswerGuard(c *cond, unbound slots, next *lazyPlan) guard {
	const guess = 64
	return &answerGuard{p.request(c.call, unbound), min(guess, p.s.Size()), next}
}

func (g *answerGuard) open(*machine) candidates { return candidates{size: g.size} }

func (g *answerGuard) follow(m *machine, _ candidates, limit int64) (total value) {
	t, solved := m.solve(g.request)
	next := g.next.plan()
	for _, answer := range solved.answers {
		if t.match(m, answer, g.sought) && next.addTo(&total, m, limit) {
			break
		}
	}
	return total
}
