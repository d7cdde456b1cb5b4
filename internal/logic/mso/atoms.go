package mso

import (
	"slices"

	"folearn/internal/numbering"
	"folearn/logic"
)

// rule is the transition function of a small automaton. Bit i of marks says
// whether the i-th variable of the atom is at the node.
type rule func(left, right, class, marks int) int

// The states of the atoms. Where two meet, the greater one stays.
const (
	idle    = iota
	waiting // one variable has been read
	held
	failed
)

const first, second = 1, 2 // marks

// tabulate builds the automaton of a rule over some variables' tracks. It
// needs to be right only where each first-order variable is at one node.
func (c *compiler) tabulate(step rule, accepts func(int) bool, variables ...track) *automaton {
	tracks := slices.Sorted(slices.Values(variables))
	var states numbering.Values[int]
	states.ID(idle)
	a := &automaton{isTree: c.isTree, diagram: &diagram{}}
	var overVariables func(left, right, class, marks, depth int) ref
	overVariables = func(left, right, class, marks, depth int) ref {
		if depth == len(tracks) {
			return leaf(states.ID(step(left, right, class, marks)))
		}
		mark := 1 << slices.Index(variables, tracks[depth])
		return a.diagram.branch(tracks[depth],
			overVariables(left, right, class, marks, depth+1), overVariables(left, right, class, marks|mark, depth+1))
	}
	var overClasses func(left, right, class int, t track) ref
	overClasses = func(left, right, class int, t track) ref {
		if t == c.classTracks {
			return overVariables(left, right, min(class, len(c.alphabet.classes)-1), 0, 0)
		}
		return a.diagram.branch(t, overClasses(left, right, class, t+1), overClasses(left, right, class|1<<t, t+1))
	}
	work := budget(maxWork)
	return a.explore(&work,
		func() int { return len(states.All) },
		func(q int) bool { return accepts(states.All[q]) },
		func(left, right int) ref { return overClasses(states.All[left], states.All[right], 0, 0) })
}

// cardinality compares with n the number of nodes on a track.
func (c *compiler) cardinality(t track, op logic.Op, n int) *automaton {
	return c.tabulate(
		func(left, right, _, marks int) int { return min(left+right+marks, max(n, 0)+1) },
		func(count int) bool { return op.Holds(count - n) }, t)
}

// everywhere accepts if all nodes pass a test.
func (c *compiler) everywhere(test func(class, marks int) bool, variables ...track) *automaton {
	return c.tabulate(func(left, right, class, marks int) int {
		if !test(class, marks) {
			return failed
		}
		return max(left, right)
	}, func(q int) bool { return q == idle }, variables...)
}

// axis is a binary relation that the shape of a document defines.
type axis uint8

const (
	orderAxis axis = iota
	succAxis
	childAxis
	nextAxis
)

func (c *compiler) along(relation axis, from, to track) *automaton {
	step := treeRule(relation)
	if !c.isTree {
		step = c.wordRule(relation)
	}
	return c.tabulate(step, func(q int) bool { return q == held }, from, to)
}

// wordRule waits from the first variable to the second, within one string.
func (c *compiler) wordRule(relation axis) rule {
	return func(before, _, class, marks int) int {
		isOpen := before == waiting && !c.alphabet.classes[class].isHead
		switch {
		case marks&second != 0 && isOpen:
			return held
		case marks&second != 0, before == waiting && (!isOpen || relation == succAxis):
			return failed
		case marks&first != 0:
			return max(waiting, before)
		}
		return before
	}
}

// treeRule waits from the second variable up to the first.
func treeRule(relation axis) rule {
	return func(left, right, _, marks int) int {
		awaited := left
		if relation == nextAxis {
			awaited = right
		}
		switch {
		case marks&first != 0 && awaited == waiting:
			return held
		case marks&first != 0, left == waiting && relation != orderAxis, right == waiting && relation == nextAxis:
			return failed
		case marks&second != 0:
			return max(waiting, left, right)
		}
		return max(left, right)
	}
}
