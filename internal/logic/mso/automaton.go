package mso

import (
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/numbering"
)

// The limits of one step of the compiler: a product, a projection or a
// minimisation. A tree automaton has a transition for every pair of states.
const (
	maxWordStates = 20_000
	maxTreeStates = 1_000
	maxWork       = 3_000_000 // nodes of decision diagrams
)

// maxTotalWork limits all steps together, to some seconds.
const maxTotalWork = 40_000_000

func maxStates(isTree bool) int {
	if isTree {
		return maxTreeStates
	}
	return maxWordStates
}

// automaton is deterministic and complete. On a word it reads from left to
// right. On a tree it reads upwards, and the state at a node follows from the
// states at its first child (left) and at its next sibling (right). State 0
// is that of the empty word or tree. On a word, right is always 0.
type automaton struct {
	isTree  bool
	diagram *diagram
	moves   []ref // by slot
	accepts []bool
	cost    int // the work of the step that built it
}

func (a *automaton) states() int { return len(a.accepts) }

// move returns the transition from two states. Pairs are stored in shells of
// growing maximum, so that new states append to the list.
func (a *automaton) move(left, right int) ref {
	switch {
	case !a.isTree:
		return a.moves[left]
	case left >= right:
		return a.moves[left*left+right]
	}
	return a.moves[right*right+right+1+left]
}

// explore fills in the transitions of all states, of which move may find more.
func (a *automaton) explore(
	work *budget, found func() int, accepts func(int) bool, move func(left, right int) ref,
) *automaton {
	before := *work
	for q := 0; q < found(); q++ {
		a.accepts = append(a.accepts, accepts(q))
		a.moves = append(a.moves, move(q, 0))
		if a.isTree {
			for other := 1; other <= q; other++ {
				a.moves = append(a.moves, move(q, other))
			}
			for other := range q {
				a.moves = append(a.moves, move(other, q))
			}
		}
		work.spend(1)
		if found() > maxStates(a.isTree) {
			abort.If(errTooLarge)
		}
	}
	a.diagram.unique, a.cost = nil, a.cost+int(before-*work)
	return a
}

// around calls visit on each transition from q.
func (a *automaton) around(q int, visit func(ref)) {
	if !a.isTree {
		visit(a.moves[q])
		return
	}
	for other := range a.states() {
		visit(a.move(q, other))
		visit(a.move(other, q))
	}
}

// dead returns the rejecting state that no transition leaves, or -1.
func (a *automaton) dead() int {
	for q, accepts := range a.accepts {
		stays := !accepts
		a.around(q, func(r ref) { stays = stays && r == leaf(q) })
		if stays {
			return q
		}
	}
	return -1
}

func (a *automaton) complement() *automaton {
	b := *a
	b.accepts = lists.Map(a.accepts, func(accepts bool) bool { return !accepts })
	return &b
}

func both(a, b bool) bool  { return a && b }
func alike(a, b bool) bool { return a == b }

// product runs a and b side by side, and combines their verdicts.
func product(a, b *automaton, verdict func(bool, bool) bool) *automaton {
	deadA, deadB := a.dead(), b.dead()
	isConjunction := !verdict(false, false) && !verdict(false, true) && !verdict(true, false)
	if !isConjunction || deadA < 0 || deadB < 0 {
		deadA, deadB = -1, -1
	}
	var pairs numbering.Values[[2]int]
	pair := func(p, q int) int {
		if p == deadA || q == deadB {
			p, q = deadA, deadB
		}
		return pairs.ID([2]int{p, q})
	}
	pair(0, 0)
	work := budget(maxWork)
	c := &automaton{isTree: a.isTree, diagram: &diagram{}}
	apply := c.diagram.combiner(a.diagram, b.diagram, &work, pair)
	return minimised(c.explore(&work,
		func() int { return len(pairs.All) },
		func(q int) bool { return verdict(a.accepts[pairs.All[q][0]], b.accepts[pairs.All[q][1]]) },
		func(left, right int) ref {
			l, r := pairs.All[left], pairs.All[right]
			return apply(a.move(l[0], r[0]), b.move(l[1], r[1]))
		}))
}

// projection guesses a track: its states are sets of states of the automaton.
type projection struct {
	of      *automaton
	track   track
	dead    int // left out of all sets
	sets    numbering.Lists
	diagram diagram // with sets as leaves
	union   func(ref, ref) ref
	erased  map[ref]ref
	rows    map[[2]int]ref
}

// project returns the automaton that accepts if a does for some values of track t.
func project(a *automaton, t track) *automaton {
	work := budget(maxWork)
	p := &projection{of: a, track: t, dead: a.dead(), erased: map[ref]ref{}, rows: map[[2]int]ref{}}
	p.sets.ID(nil)
	var merged []uint32
	p.union = p.diagram.combiner(&p.diagram, &p.diagram, &work, func(x, y int) int {
		merged = append(append(merged[:0], p.members(x)...), p.members(y)...)
		work.spend(len(merged) / 8)
		slices.Sort(merged)
		return int(p.sets.ID(slices.Compact(merged)))
	})
	var states numbering.Values[int]
	states.ID(p.singleton(0))
	b := &automaton{isTree: a.isTree, diagram: &diagram{}}
	toStates := b.diagram.relabeller(&p.diagram, states.ID)
	return minimised(b.explore(&work,
		func() int { return len(states.All) },
		func(q int) bool {
			return slices.ContainsFunc(p.members(states.All[q]), func(member uint32) bool { return a.accepts[member] })
		},
		func(left, right int) ref {
			r, members := leaf(0), p.members(states.All[left])
			work.spend(len(members) / 4)
			for _, q := range members {
				r = p.union(r, p.row(int(q), states.All[right]))
			}
			return toStates(r)
		}))
}

func (p *projection) members(set int) []uint32 { return p.sets.At(uint32(set)) }

func (p *projection) singleton(q int) int {
	if q == p.dead {
		return 0
	}
	return int(p.sets.ID([]uint32{uint32(q)}))
}

// row unites the transitions from the state left and any state of the set right.
func (p *projection) row(left, right int) ref {
	if !p.of.isTree {
		return p.erase(p.of.moves[left])
	}
	r, ok := p.rows[[2]int{left, right}]
	if !ok {
		r = leaf(0)
		for _, q := range p.members(right) {
			r = p.union(r, p.erase(p.of.move(left, int(q))))
		}
		p.rows[[2]int{left, right}] = r
	}
	return r
}

// erase makes a transition independent of the track.
func (p *projection) erase(r ref) ref {
	image, ok := p.erased[r]
	if ok {
		return image
	}
	if r.isLeaf() {
		image = leaf(p.singleton(r.value()))
	} else if node := p.of.diagram.nodes[r]; node.track == p.track {
		image = p.union(p.erase(node.off), p.erase(node.on))
	} else {
		image = p.diagram.branch(node.track, p.erase(node.off), p.erase(node.on))
	}
	p.erased[r] = image
	return image
}

// minimised merges the states that no context tells apart, by Moore's
// refinement. All states of a must be reachable.
func minimised(a *automaton) *automaton {
	work := budget(4 * maxWork)
	block, blocks := make([]int, a.states()), 1
	for q, accepts := range a.accepts {
		if accepts != a.accepts[0] {
			block[q], blocks = 1, 2
		}
	}
	for {
		work.spend(len(a.diagram.nodes) + len(a.moves)/4)
		b := &automaton{isTree: a.isTree, diagram: &diagram{}}
		relabel := b.diagram.relabeller(a.diagram, func(q int) int { return block[q] })
		var signatures numbering.Lists
		var signature []uint32
		var members []int // one of each new block
		refined := make([]int, len(block))
		for q := range block {
			signature = append(signature[:0], uint32(block[q]))
			a.around(q, func(r ref) { signature = append(signature, uint32(relabel(r))) })
			refined[q] = int(signatures.ID(signature))
			if refined[q] == len(members) {
				members = append(members, q)
			}
		}
		if len(members) == blocks { // both numberings follow first members, so they agree
			b.cost = a.cost + 4*maxWork - int(work)
			return b.explore(&work,
				func() int { return blocks },
				func(q int) bool { return a.accepts[members[q]] },
				func(left, right int) ref { return relabel(a.move(members[left], members[right])) })
		}
		block, blocks = refined, len(members)
	}
}
