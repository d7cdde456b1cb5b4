package mso

import (
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/forms"
	"folearn/logic"
)

// The formulas that strings and trees share.

// names hands out bound variables.
type names struct{ elements, sets int }

func (n *names) element() logic.Var {
	n.elements++
	return logic.Var("z" + strconv.Itoa(n.elements))
}

func (n *names) set() logic.Var {
	n.sets++
	return logic.Var("X" + strconv.Itoa(n.sets))
}

func anything(logic.Var, *names) logic.Formula { return logic.Truth(true) }

// direction is a way to walk in which each element has at most one element before it.
type direction struct {
	relation   string
	isReversed bool
}

// step says that w is just before z.
func (d direction) step(w, z logic.Var) logic.Formula {
	if d.isReversed {
		w, z = z, w
	}
	return logic.Atom{Relation: d.relation, Args: logic.Terms(w, z)}
}

// before says that w is before z, on a string or on the way down a tree.
func (d direction) before(w logic.Var, op logic.Op, z logic.Var) logic.Formula {
	if d.isReversed {
		w, z = z, w
	}
	return logic.Compare{Op: op, Left: w, Right: z}
}

// inState says which state an automaton is in when it comes to an element.
type inState func(x logic.Var, q int) logic.Formula

// run describes an automaton that walks in direction d from state 0, with a set
// for each other state. enters says that it leaves w in a given state.
func (d direction) run(
	ns *names, states int, enters func(w logic.Var, q int, in inState) logic.Formula, claim func(in inState) logic.Formula,
) logic.Formula {
	sets := make([]logic.Var, states-1)
	for i := range sets {
		sets[i] = ns.set()
	}
	in := func(x logic.Var, q int) logic.Formula {
		if q > 0 {
			return logic.In{Element: x, Set: sets[q-1]}
		}
		isOutside := func(set logic.Var) logic.Formula { return logic.Not{Body: logic.In{Element: x, Set: set}} }
		return logic.Conjoin(lists.Map(sets, isOutside)...)
	}
	z, w := ns.element(), ns.element()
	var rules []logic.Formula
	for q := 1; q < states; q++ {
		rules = append(rules, logic.Iff{Left: in(z, q), Right: forms.Exists(w, d.step(w, z), enters(w, q, in))})
	}
	return logic.ExistsSet{
		Vars: sets, Body: logic.Conjoin(claim(in), logic.Forall{Vars: []logic.Var{z}, Body: logic.Conjoin(rules...)}),
	}
}

// remainder says how many elements before x are counted, modulo a number. If
// reset is not nil, counting starts again after each element that has it.
func (d direction) remainder(counted, reset formulaOf, modulus, rest int) formulaOf {
	return func(x logic.Var, ns *names) logic.Formula {
		return d.run(ns, modulus, func(w logic.Var, q int, in inState) logic.Formula {
			counts := counted(w, ns)
			enters := logic.Disjoin(logic.Conjoin(counts, in(w, q-1)), logic.Conjoin(logic.Negate(counts), in(w, q)))
			if _, isAny := counts.(logic.Truth); modulus == 2 && !isAny {
				enters = logic.Iff{Left: counts, Right: in(w, 0)}
			}
			if reset != nil {
				return logic.Conjoin(logic.Negate(reset(w, ns)), enters)
			}
			return enters
		}, func(in inState) logic.Formula { return in(x, rest) })
	}
}

// oddUpTo says that an odd number of the elements up to x, and including it, are counted.
func (d direction) oddUpTo(counted formulaOf) formulaOf {
	return func(x logic.Var, ns *names) logic.Formula {
		set, z, w := ns.set(), ns.element(), ns.element()
		wasEven := logic.Not{Body: forms.Exists(w, d.step(w, z), logic.In{Element: w, Set: set})}
		rule := logic.Iff{Left: logic.In{Element: z, Set: set}, Right: logic.Iff{Left: counted(z, ns), Right: wasEven}}
		body := logic.And{logic.In{Element: x, Set: set}, logic.Forall{Vars: []logic.Var{z}, Body: rule}}
		return logic.ExistsSet{Vars: []logic.Var{set}, Body: body}
	}
}

// remainders yields the pairs of a modulus and a rest that differ by more than negation.
func remainders(yield func(modulus, rest int) bool) {
	for _, pair := range [][2]int{{2, 1}, {3, 0}, {3, 1}, {3, 2}} {
		if !yield(pair[0], pair[1]) {
			return
		}
	}
}
