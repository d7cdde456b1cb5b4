package mso

import (
	"context"

	"folearn/internal/bitset"
	"folearn/internal/logic/abort"
	"folearn/internal/numbering"
	"folearn/structure"
)

// The limits of a finished automaton.
const (
	maxVariables   = 12
	maxTransitions = 1 << 26
)

type state = uint16

// table is an automaton with every transition listed, for running it. A symbol
// is a class with marks, of which bit i says that variable i is at the node.
type table struct {
	states, classes, variables int
	rights                     int // states on a tree, 1 on a word
	moves                      []state
	accepts                    []bool
	dead                       int // the rejecting state that no transition leaves, or -1; unset in an index
}

func tabulated(a *automaton, classes int, classTracks track, variables int) (*table, bool) {
	t := &table{states: a.states(), classes: classes, variables: variables, rights: 1, accepts: a.accepts, dead: a.dead()}
	if a.isTree {
		t.rights = t.states
	}
	if variables > maxVariables || t.size() > maxTransitions {
		return nil, false
	}
	t.moves = make([]state, 0, t.size())
	for marks := range 1 << variables {
		for left := range t.states {
			for right := range t.rights {
				for class := range classes {
					t.moves = append(t.moves, state(a.diagram.follow(a.move(left, right), class|marks<<classTracks)))
				}
			}
		}
	}
	return t, true
}

func (t *table) size() int { return t.states * t.rights * t.classes << t.variables }

func (t *table) next(left, right state, class byte, marks int) state {
	return t.moves[((marks*t.states+int(left))*t.rights+int(right))*t.classes+int(class)]
}

// side is the place of a hole below a node: 0 for left, 1 for right.
type side = int

// nextFrom is next, for the state at one side and that at the other.
func (t *table) nextFrom(hole side, at, other state, class byte, marks int) state {
	if hole == 1 {
		at, other = other, at
	}
	return t.next(at, other, class, marks)
}

// goal is the set of states at a node from which the rest of the document
// leads to acceptance: the state of the automaton that runs backwards.
type goal = uint32

// goals numbers the goals that occur.
type goals struct {
	table *table
	sets  numbering.Values[string] // a byte for each state
	steps map[goalStep]goal
}

type goalStep struct {
	above       goal
	other       state
	marks       uint16
	class, hole byte
	_           uint16 // without padding, a key hashes in one piece
}

// rootGoal is the set of accepting states.
const rootGoal goal = 0

func newGoals(t *table) *goals {
	g := &goals{table: t, steps: map[goalStep]goal{}}
	g.of(func(q state) bool { return t.accepts[q] })
	return g
}

func (g *goals) of(has func(state) bool) goal {
	set := make([]byte, g.table.states)
	for q := range set {
		set[q] = byte(bit(has(state(q))))
	}
	return goal(g.sets.ID(string(set)))
}

func (g *goals) has(set goal, q state) bool { return g.sets.All[set][q] == 1 }

// below returns the goal at one side of a node, given the state at the other.
func (g *goals) below(above goal, hole side, other state, class byte, marks int) goal {
	step := goalStep{above: above, other: other, marks: uint16(marks), class: class, hole: byte(hole)}
	set, ok := g.steps[step]
	if !ok {
		set = g.of(func(q state) bool { return g.has(above, g.table.nextFrom(hole, q, other, class, marks)) })
		g.steps[step] = set
	}
	return set
}

// placement puts variables at elements.
type placement struct {
	elements    []structure.Element // of the variables 0, 1, ...; nowhere for the one to select
	least, most int
}

const nowhere = ^structure.Element(0)

func place(elements []structure.Element) placement {
	p := placement{elements, int(nowhere), -1}
	for _, e := range elements {
		if e != nowhere {
			p.least, p.most = min(p.least, int(e)), max(p.most, int(e))
		}
	}
	return p
}

func (p *placement) marksAt(e int) (marks int) {
	if e < p.least || e > p.most {
		return 0
	}
	for i, at := range p.elements {
		if int(at) == e {
			marks |= 1 << i
		}
	}
	return marks
}

// selectAll returns the elements at which variable v makes the automaton accept,
// with the others placed as given. One pass finds the states, and one in the
// other direction the goals.
func (m *machine) selectAll(ctx context.Context, v int, others placement) (chosen bitset.Set, err error) {
	defer abort.Catch(&err)
	chosen = bitset.New(len(m.alphabet.of))
	if m.document.IsTree() {
		m.selectNodes(ctx, chosen, 1<<v, others)
	} else {
		m.selectPositions(ctx, chosen, 1<<v, others)
	}
	return chosen, ctx.Err()
}

func (m *machine) selectPositions(ctx context.Context, chosen bitset.Set, mark int, others placement) {
	classes := m.alphabet.of
	marked := make([]state, len(classes)) // the state after each position, were the variable there
	var q state
	for e, class := range classes {
		marks := others.marksAt(e)
		marked[e], q = m.next(q, 0, class, marks|mark), m.next(q, 0, class, marks)
	}
	g, after := newGoals(m.table), rootGoal
	var plain []goal // by goal and class, the goal before an unmarked position, plus 1
	for e := len(classes) - 1; e >= 0; e-- {
		poll(ctx, e)
		if g.has(after, marked[e]) {
			chosen.Add(e)
		}
		if marks := others.marksAt(e); marks != 0 {
			after = g.below(after, 0, 0, classes[e], marks)
			continue
		}
		at := int(after)*m.classes + int(classes[e])
		if at >= len(plain) {
			plain = append(plain, make([]goal, at+1-len(plain))...)
		}
		if plain[at] == 0 {
			plain[at] = g.below(after, 0, 0, classes[e], 0) + 1
		}
		after = plain[at] - 1
	}
}

func (m *machine) selectNodes(ctx context.Context, chosen bitset.Set, mark int, others placement) {
	classes, n := m.alphabet.of, len(m.alphabet.of)
	shape := m.document.Shape()
	states := make([]state, n+1) // the last stands for no node
	for e := n - 1; e >= 0; e-- {
		left, right := shape.Below(e)
		states[e] = m.next(states[left], states[right], classes[e], others.marksAt(e))
	}
	g, goalAt := newGoals(m.table), make([]goal, n)
	for e := range n {
		poll(ctx, e)
		left, right := shape.Below(e)
		marks := others.marksAt(e)
		if g.has(goalAt[e], m.next(states[left], states[right], classes[e], marks|mark)) {
			chosen.Add(e)
		}
		if left < n {
			goalAt[left] = g.below(goalAt[e], 0, states[right], classes[e], marks)
		}
		if right < n {
			goalAt[right] = g.below(goalAt[e], 1, states[left], classes[e], marks)
		}
	}
}
