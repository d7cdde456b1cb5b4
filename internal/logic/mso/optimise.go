package mso

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"folearn/internal/logic/abort"
	"folearn/structure"
)

// optimiser finds the parameters of least cost by dynamic programming over the
// skeleton that the examples cut (Grohe, Löding and Ritzert; Grienenberger and
// Ritzert). All that a part of the document shows to the rest is the state
// that it reaches, and all that it sees of the rest is its goal. Together they
// decide each example.
//
// The skeleton of a string is as deep as the examples are many, so no step recurses over it.
type optimiser struct {
	index    *index
	monoid   *monoid
	goals    *goals
	loaded   map[profile]profile // from the index into monoid
	before   map[[2]uint32]goal  // by a goal and the function that leads to it
	problems []*problem          // each before those below it
	found    []structure.Element
}

// path is a branch of the skeleton, together with the joint from which it starts.
type path struct {
	branch
	across  profile   // of its pieces
	reached [][]state // the states that it can end in, by the parameters in and below it
	asked   map[question]*problem

	// Without a joint, these are zero.
	element int
	class   byte
	costs   [2]float64 // of rejecting the element, and of accepting it
	below   [2]*path
}

// question asks for the best ways to place some parameters in and below a path.
type question struct {
	placed paramSet
	goal   goal
}

type problem struct {
	path *path
	question
	outcomes []outcome // the cheapest for each state that the path can end in
}

func (p *problem) find(q state) int {
	return slices.IndexFunc(p.outcomes, func(o outcome) bool { return o.state == q })
}

// outcome is one way to reach a state.
type outcome struct {
	state state
	cost  float64

	within paramSet // the parameters in the pieces of the path
	acts   function // as which the pieces then act
	here   paramSet // the parameters at its joint
	below  [2]*problem
	states [2]state // reached below
}

// optimise returns the best parameters, and their cost.
func optimise(ctx context.Context, x *index, costs map[int][2]float64) ([]structure.Element, float64) {
	o := &optimiser{
		index: x, monoid: newMonoid(x.table, x.params), goals: newGoals(x.table),
		loaded: map[profile]profile{}, before: map[[2]uint32]goal{}, found: make([]structure.Element, x.params),
	}
	paths := o.cut(costs)
	for _, p := range slices.Backward(paths) {
		abort.If(ctx.Err())
		o.findStates(p)
	}
	whole := o.ask(paths[0], question{1<<x.params - 1, rootGoal})
	for i := 0; i < len(o.problems); i++ {
		abort.If(ctx.Err())
		o.eachOutcome(o.problems[i], func(outcome) {}) // this asks for the problems below
	}
	for _, p := range slices.Backward(o.problems) {
		abort.If(ctx.Err())
		o.solve(p)
	}
	cheapest := slices.MinFunc(whole.outcomes, func(a, b outcome) int { return cmp.Compare(a.cost, b.cost) })
	o.monoid.work = maxMonoidWork
	o.trace(whole, cheapest.state)
	return o.found, cheapest.cost
}

// cut returns the paths between the elements that have costs, each before those below it.
func (o *optimiser) cut(costs map[int][2]float64) []*path {
	elements := append(slices.Collect(maps.Keys(costs)), 0) // a skeleton needs a joint
	slices.Sort(elements)
	frame := o.index.layout.cut(slices.Compact(elements))
	paths := []*path{{branch: frame.top}}
	for i := 0; i < len(paths); i++ {
		if p := paths[i]; p.from != noJoint {
			j := frame.joints[p.from]
			p.element, p.class = j.element, o.index.layout.class(j.element)
			p.costs = costs[j.element]
			p.below = [2]*path{{branch: j.below[0]}, {branch: j.below[1]}}
			paths = append(paths, p.below[:]...)
		}
	}
	return paths
}

// profileOf returns the profile of a piece. It copies from the index only those that it meets.
func (o *optimiser) profileOf(p piece) profile {
	x := o.index
	if p.kind == nodePiece {
		return o.monoid.node(x.layout.class(p.at), p.size, o.besideOf(p))
	}
	stored := x.layout.stored(p)
	local, ok := o.loaded[stored]
	if !ok {
		local = o.monoid.profile(func(set []function, placed paramSet) []function {
			for at, end := x.storedOptions(stored, placed); at < end; at++ {
				f := x.at(at)
				set = append(set, o.monoid.function(func(q state) state { return x.image(f, q) }))
			}
			return set
		})
		o.loaded[stored] = local
	}
	return local
}

func (o *optimiser) besideOf(p piece) profile {
	if subtree, ok := o.index.layout.beside(p); ok {
		return o.profileOf(subtree)
	}
	return o.monoid.emptyTree
}

// eachStart yields each way to share parameters between the joint of a path and its
// two sides, with each pair of states that those can reach.
func (p *path) eachStart(placed paramSet, yield func(here paramSet, shares [2]paramSet, states [2]state)) {
	for here := range subsets(placed) {
		for left := range subsets(placed &^ here) {
			right := placed &^ here &^ left
			for _, r := range p.below[1].reached[right] {
				for _, l := range p.below[0].reached[left] {
					yield(here, [2]paramSet{left, right}, [2]state{l, r})
				}
			}
		}
	}
}

// findStates works out the states that a path can end in, from those of the paths below it.
func (o *optimiser) findStates(p *path) {
	for _, next := range p.pieces {
		p.across = o.monoid.product(p.across, o.profileOf(next))
	}
	p.reached = make([][]state, 1<<o.index.params)
	for below := range p.reached {
		var starts []state
		if p.from != noJoint {
			p.eachStart(below, func(here paramSet, _ [2]paramSet, states [2]state) {
				starts = append(starts, o.index.next(states[0], states[1], p.class, here<<1))
			})
		} else if below == 0 {
			starts = []state{0}
		}
		slices.Sort(starts)
		for _, q := range slices.Compact(starts) {
			for within := range subsets((len(p.reached) - 1) &^ below) {
				for _, f := range o.monoid.options(p.across, within) {
					p.reached[below|within] = append(p.reached[below|within], o.monoid.apply(f, q))
				}
			}
		}
		slices.Sort(p.reached[below]) // all its subsets have had their turn
		p.reached[below] = slices.Compact(p.reached[below])
	}
}

// ask returns the problem of a question, which it lists if that is new.
func (o *optimiser) ask(p *path, q question) *problem {
	if p.asked == nil {
		p.asked = map[question]*problem{}
	}
	if p.asked[q] == nil {
		p.asked[q] = &problem{path: p, question: q}
		o.problems = append(o.problems, p.asked[q])
	}
	return p.asked[q]
}

// solve finds the cheapest outcomes of a problem, from those of the problems below it.
func (o *optimiser) solve(p *problem) {
	o.eachOutcome(p, func(next outcome) {
		for at, below := range next.below {
			if below != nil {
				next.cost += below.outcomes[below.find(next.states[at])].cost
			}
		}
		if i := p.find(next.state); i < 0 {
			p.outcomes = append(p.outcomes, next)
		} else if next.cost < p.outcomes[i].cost {
			p.outcomes[i] = next
		}
	})
}

// eachOutcome yields all outcomes of a problem, with the cost at the joint alone.
func (o *optimiser) eachOutcome(p *problem, yield func(outcome)) {
	for within := range subsets(p.placed) {
		for _, f := range o.monoid.options(p.path.across, within) {
			if p.path.from != noJoint {
				o.eachCompletion(p, outcome{within: within, acts: f}, yield)
			} else if within == p.placed {
				yield(outcome{state: o.monoid.apply(f, 0), within: within, acts: f})
			}
		}
	}
}

// eachCompletion completes an outcome, whose pieces are decided, in every way.
func (o *optimiser) eachCompletion(p *problem, start outcome, yield func(outcome)) {
	atJoint, ok := o.before[[2]uint32{p.goal, start.acts}]
	if !ok {
		atJoint = o.goals.of(func(q state) bool { return o.goals.has(p.goal, o.monoid.apply(start.acts, q)) })
		o.before[[2]uint32{p.goal, start.acts}] = atJoint
	}
	class := p.path.class
	p.path.eachStart(p.placed&^start.within, func(here paramSet, shares [2]paramSet, states [2]state) {
		next := start
		next.here, next.states = here, states
		next.state = o.monoid.apply(start.acts, o.index.next(states[0], states[1], class, here<<1))
		next.cost = p.path.costs[bit(o.goals.has(atJoint, o.index.next(states[0], states[1], class, here<<1|1)))]
		for at, below := range p.path.below {
			if below.from != noJoint {
				next.below[at] = o.ask(below, question{shares[at], o.goals.below(atJoint, at, states[1-at], class, here<<1)})
			} else if shares[at] != 0 {
				next.below[at] = o.ask(below, question{placed: shares[at]}) // no example is there, so any goal serves
			}
		}
		yield(next)
	})
}
