package datalog

// Two kinds of rule make most results that are too large: products and
// closures. Their facts can be counted far more quickly than they can be
// stored, and in little memory. Any other rule fails once it has passed the limit.

import (
	"slices"

	"folearn/structure"
)

// weight returns how many facts a tuple of t counts for.
func (t *Table) weight() int { return 1 + max(0, t.arity-1)/4 }

// checkProduct fails if a rule alone gives too many facts. Where its head has
// all variables, each derivation is another fact.
func (e *Engine) checkProduct(r Rule) error {
	inHead, most := make(bindings, r.Variables), 1.0
	inHead.bind(r.Head)
	for _, g := range r.Body {
		if atom, ok := g.(Atom); ok {
			if !inHead.cover(atom) {
				return nil
			}
			most *= float64(atom.Table.Len())
		}
	}
	room := e.factsLeft + r.Head.Table.Len()
	if most <= float64(room) {
		return nil
	}
	defer func(steps int64) { e.steps = steps }(e.steps)
	e.plan(r.Body, make([]window, len(r.Body)), make(bindings, r.Variables), func() bool {
		room--
		if room < 0 {
			e.err = ErrTooLarge
		}
		return e.err != nil
	})()
	return e.err
}

// A rule such as path(X, Z) :- path(X, Y), edge(Y, Z) carries an argument from
// the body to the head and never looks at it. Call that argument the source of a
// fact, and the others its state. Such rules lead from state to state in the same
// way for all sources, so the facts of one source are what a walk of one graph reaches.

// stateGraph has a vertex for each state, which is a tuple whose source is 0.
type stateGraph struct {
	states  *Table
	targets []int32 // of the edges, state by state
	ends    []int   // of each state's edges, after a first 0
	starts  map[structure.Element][]int32
}

// maxStateEdges ends the check where it would no longer be small beside the evaluation.
const maxStateEdges = maxFacts / 8

// checkClosure fails if the rules that carry a position of t pass a limit, even
// though all their other atoms see only the facts so far.
func (e *Engine) checkClosure(rules []Rule, t *Table, position int) error {
	stepsLeft := maxSteps - e.steps
	g := e.stateGraph(rules, t, position)
	if g == nil {
		return e.err
	}
	room := e.factsLeft/t.weight() + t.Len()
	if len(g.starts)*g.states.Len() <= room {
		return nil
	}
	reachedBy, walk := make([]int32, g.states.Len()), int32(0)
	var queue []int32
	for _, starts := range g.starts {
		walk, queue = walk+1, append(queue[:0], starts...)
		for _, state := range starts {
			reachedBy[state] = walk
		}
		for i := 0; i < len(queue); i++ {
			targets := g.targets[g.ends[queue[i]]:g.ends[queue[i]+1]]
			stepsLeft -= int64(len(targets))
			for _, state := range targets {
				if reachedBy[state] != walk {
					reachedBy[state], queue = walk, append(queue, state)
				}
			}
		}
		room -= len(queue)
		if room < 0 || stepsLeft < 0 {
			return ErrTooLarge
		}
		if err := e.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// stateGraph returns nil if no rule carries the position, if the graph is too large, or if the run has failed.
func (e *Engine) stateGraph(rules []Rule, t *Table, position int) *stateGraph {
	g := &stateGraph{states: NewTable(t.arity), ends: []int{0}, starts: map[structure.Element][]int32{}}
	var plans []step
	for _, r := range rules {
		if at := r.carrier(t, position); at >= 0 {
			plans = append(plans, e.planEdges(g, r, at))
		}
	}
	if plans == nil || t.Len() > maxStateEdges {
		return nil
	}
	state := make([]structure.Element, t.arity)
	for row := range t.Len() {
		copy(state, t.Tuple(row))
		source := state[position]
		state[position] = 0
		g.starts[source] = append(g.starts[source], g.number(state))
	}
	defer func(steps int64) { e.steps = steps }(e.steps)
	for row := 0; row < g.states.Len(); row++ {
		g.states.old, g.states.known = row, row+1
		for _, plan := range plans {
			if plan() {
				return nil
			}
		}
		g.ends = append(g.ends, len(g.targets))
	}
	return g
}

func (g *stateGraph) number(state []structure.Element) int32 {
	g.states.Add(state)
	return int32(g.states.indexes[0].first(g.states, state))
}

// planEdges returns a plan that adds the edges of a rule from the states of the last round.
func (e *Engine) planEdges(g *stateGraph, r Rule, carrier int) step {
	body, windows := slices.Clone(r.Body), make([]window, len(r.Body))
	body[carrier], windows[carrier] = Atom{g.states, body[carrier].(Atom).Args}, lastRound
	head := e.reader(r.Head)
	return e.plan(body, windows, make(bindings, r.Variables), func() bool {
		g.targets = append(g.targets, g.number(head()))
		return len(g.targets) > maxStateEdges
	})
}

// carrier returns the goal from which r carries a position of t to its head, or -1.
func (r Rule) carrier(t *Table, position int) int {
	if r.Head.Table != t || r.Head.Args[position].Constant != nil {
		return -1
	}
	source := r.Head.Args[position]
	variables := Not(r.Body).variables(r.Head.variables(nil))
	if uses := slices.DeleteFunc(variables, func(v int) bool { return v != source.Variable }); len(uses) != 2 {
		return -1
	}
	return slices.IndexFunc(r.Body, func(g Goal) bool {
		atom, ok := g.(Atom)
		return ok && atom.Table == t && atom.Args[position] == source
	})
}
