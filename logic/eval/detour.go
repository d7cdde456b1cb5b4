package eval

import (
	"slices"

	"folearn/internal/lists"
)

// A detour solves a task without going through the size candidates of its
// best guard. It may decline, after work in proportion to size.
type detour func(m *machine, size int, limit int64) (value, bool)

// detours returns the detours that apply to t, in the order in which to try them.
func (p *planner) detours(t task) []detour {
	free := t.free()
	if d := p.distribute(t, free); d != nil {
		return []detour{d}
	}
	if d := p.splitByDistance(t, p.varying(free)); d != nil {
		return []detour{d}
	}
	const mostProjections = 3 // each may waste as much as the loop that it tries to save
	var detours []detour
	for _, c := range t.body.conjuncts() {
		if d := p.project(t, c, free); d != nil && len(detours) < mostProjections {
			detours = append(detours, d)
		}
	}
	if len(detours) > 0 {
		return detours
	}
	if d := p.splitByDistance(t, lists.Filter(free, p.isNamed)); d != nil {
		return []detour{d}
	}
	if d := p.complement(t, free); d != nil {
		return []detour{d}
	}
	return nil
}

// distribute solves each branch of a disjunction by itself, with its own
// guards, where repeats do no harm. With several disjunctions that would take
// exponential time.
func (p *planner) distribute(t task, free slots) detour {
	ors := lists.Filter(t.body.conjuncts(), func(c *cond) bool { return c.kind == condOr })
	if t.goal == counting || len(ors) != 1 {
		return nil
	}
	isLocal := func(c *cond) bool { return len(reachable(c, free)) > 0 }
	hasOwnGuards := t.body == ors[0] || slices.ContainsFunc(ors[0].parts, isLocal)
	joinsUnguarded := len(ors[0].free.within(t.vars)) > 1 && !isLocal(t.body)
	if !hasOwnGuards && !joinsUnguarded {
		return nil
	}
	branches := lists.Map(ors[0].parts, func(branch *cond) *lazyPlan {
		return &lazyPlan{planner: p, task: t, prepare: func(t task) task {
			t = p.after(t, nil, ors[0])
			t.body = p.and(t.body, branch)
			return t
		}}
	})
	return func(m *machine, _ int, limit int64) (total value, ok bool) {
		for _, branch := range branches {
			total = add(total, branch.plan().run(m, limit-total.n))
			if total.reaches(limit) {
				break
			}
		}
		return total, true
	}
}

// project lists the distinct values that a local conjunct, such as "z is two
// steps from x", leaves for some variables, and goes through those.
func (p *planner) project(t task, c *cond, free slots) detour {
	source := c
	if c.implied != nil {
		source = c.implied
	}
	isWholeTask := t.goal == listing && t.body == source
	if source.kind != condOr && source.kind != condExists || isWholeTask {
		return nil
	}
	out, unbound := reachable(source, free), source.free.within(t.vars)
	if len(out) == 0 {
		return nil
	}
	lister := p.lazily(task{goal: listing, vars: unbound, body: source, out: out})
	rest := p.lazilyAfter(t, out)
	if source == c && len(out) == len(unbound) {
		rest = p.lazilyAfter(t, out, c)
	}
	return func(m *machine, size int, limit int64) (total value, ok bool) {
		found := m.list(lister.plan(), len(out), 8*int64(size), unlimited)
		defer m.release(found)
		if found.gaveUp {
			return total, false
		}
		next := rest.plan()
		for i := range found.Len() {
			m.scatter(out, found.row(i))
			if next.addTo(&total, m, limit) {
				break
			}
		}
		return total, true
	}
}

// splitByDistance is inclusion and exclusion. Let near say that some literal
// links the variable z to the bound slot x, and let far be the body with those
// literals false. Then
//
//	#body = #far - #(near & far) + #(near & body).
//
// The last two are local to x. The first no longer depends on x, so it is a
// stored total or is computed once.
func (p *planner) splitByDistance(t task, from slots) detour {
	if t.goal == listing || t.goal == finding && p.hasManyInequalities(t.body) {
		return nil
	}
	for _, x := range from.minus(t.split) {
		if reachable(t.body, slots{x}).meets(t.vars) {
			continue
		}
		links := p.links(t, x)
		if len(links) == 0 {
			continue
		}
		near, far := p.or(links...), p.assumeFalse(t.body, links)
		variant := func(split slots, parts ...*cond) *lazyPlan {
			return p.lazily(task{goal: counting, vars: t.vars, body: p.and(parts...), factors: t.factors, split: split})
		}
		done, body := union(t.split, slots{x}), p.assumeFalse(t.body, []*cond{p.not(near)})
		return combine(variant(t.split, far), variant(done, near, far), variant(done, near, body))
	}
	return nil
}

// hasManyInequalities recognises "there are k different elements". Counting those
// takes a case for each way in which they can coincide, where a scan soon finds some.
func (p *planner) hasManyInequalities(c *cond) bool {
	const most = 10
	isInequality := func(c *cond) bool { return c.kind == condEqual && c.negated && len(p.varying(c.free)) == 2 }
	return len(lists.Filter(c.conjuncts(), isInequality)) > most
}

// combine computes all - excluded + included. With a limit, it counts all only as far as it must.
func combine(all, excluded, included *lazyPlan) detour {
	return func(m *machine, _ int, limit int64) (value, bool) {
		total := included.plan().run(m, limit)
		if total.reaches(limit) {
			return total, true
		}
		total = subtract(total, excluded.plan().run(m, 0))
		var needed int64
		if limit > 0 && total.box == nil && total.n > -unlimited {
			needed = limit - total.n
		}
		return add(total, all.plan().run(m, needed)), true
	}
}

// links returns literals of t's body, or their negations, that each put one and the same variable near x.
func (p *planner) links(t task, x slot) []*cond {
	var links []*cond
	var target slots
	var visit func(c *cond)
	visit = func(c *cond) {
		switch {
		case !c.free.has(x) || !c.free.meets(t.vars):
		case c.isConnective():
			for _, part := range c.parts {
				visit(part)
			}
		default:
			for _, literal := range []*cond{c, p.not(c)} {
				linked := reachable(literal, slots{x}).within(t.vars)
				if target == nil && len(linked) > 0 {
					target = linked[:1]
				}
				if linked.meets(target) {
					links = append(links, literal)
				}
			}
		}
	}
	visit(t.body)
	return links
}

func (p *planner) assumeFalse(c *cond, literals []*cond) *cond {
	known := make(map[*cond]bool, 2*len(literals))
	for _, literal := range literals {
		known[literal], known[p.not(literal)] = false, true
	}
	return p.assume(c, known)
}

func (p *planner) assume(c *cond, known map[*cond]bool) *cond {
	if truth, ok := known[c]; ok {
		return p.truth(truth)
	}
	if !c.isConnective() {
		return c
	}
	parts := lists.Map(c.parts, func(part *cond) *cond { return p.assume(part, known) })
	switch {
	case slices.Equal(parts, c.parts):
		return c
	case c.kind != condIff:
		return p.junction(c.kind == condAnd, parts)
	case c.negated:
		return p.not(p.iff(parts[0], parts[1]))
	}
	return p.iff(parts[0], parts[1])
}

// complement counts the tuples outside a relation as all tuples minus those inside.
func (p *planner) complement(t task, free slots) detour {
	isNegatedAtom := t.body.kind == condAtom && t.body.negated
	if t.goal == listing || len(free) > 0 || !isNegatedAtom {
		return nil
	}
	variant := func(body *cond) *lazyPlan {
		return p.lazily(task{goal: counting, vars: t.vars, body: body, factors: t.factors})
	}
	return combine(variant(p.truth(true)), variant(p.not(t.body)), variant(p.truth(false)))
}
