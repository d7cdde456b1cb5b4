package normal

import (
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// FefermanVaught decomposes a first-order formula over a disjoint union. The
// unary relation part marks one of the two structures. The result agrees with f
// wherever no fact joins a marked element with an unmarked one.
//
// It is a disjunction. Each disjunct says on which side the free elements lie,
// and then something about the marked side and something about the other.
func FefermanVaught(f logic.Formula, part string) (logic.Formula, error) {
	return rewrite("the Feferman-Vaught decomposition", func(w *rewriter) logic.Formula {
		u := union{w, part}
		f := w.prepared(w.withoutThresholds(f))
		return tidy(u.assign(f, freeElements(f), sides{}))
	})
}

type union struct {
	*rewriter
	part string
}

// sides tells which elements are marked.
type sides map[logic.Term]bool

func (s sides) with(t logic.Term, isMarked bool) sides {
	s = maps.Clone(s)
	s[t] = isMarked
	return s
}

func (u union) lies(t logic.Term, isMarked bool) logic.Formula {
	atom := logic.Atom{Relation: u.part, Args: []logic.Term{t}}
	if isMarked {
		return atom
	}
	return not(atom)
}

// assign puts the free elements on the sides in every way.
func (u union) assign(f logic.Formula, free []logic.Term, known sides) logic.Formula {
	if len(known) < len(free) {
		u.spend(len(known))
		next := free[len(known)]
		return logic.Disjoin(u.assign(f, free, known.with(next, true)), u.assign(f, free, known.with(next, false)))
	}
	where := logic.Conjoin(lists.Map(free, func(t logic.Term) logic.Formula { return u.lies(t, known[t]) })...)
	var pairs []logic.Formula
	for _, option := range logic.Disjuncts(simplified(charged(u.rewriter, u.formula(f, known)))) {
		for _, b := range u.cases(option, func(leaf logic.Formula) bool { return u.isMarked(leaf, known) }) {
			pairs = append(pairs, logic.Conjoin(charged(u.rewriter, where), simplified(b.when), simplified(b.then)))
		}
	}
	return logic.Disjoin(pairs...)
}

// isMarked tells the side of a leaf that has only one. Facts without elements count as marked.
func (u union) isMarked(leaf logic.Formula, known sides) bool {
	if e, ok := leaf.(logic.Exists); ok {
		return logic.Equal(logic.Conjuncts(e.Body)[0], u.lies(e.Vars[0], true))
	}
	t, _ := asAtomic(leaf)
	return len(t.elements) == 0 || known[t.elements[0]]
}

// formula rewrites f so that each leaf speaks of one side.
func (u union) formula(f logic.Formula, known sides) logic.Formula {
	return mapLeaves(f, func(leaf logic.Formula) logic.Formula {
		u.spend(1)
		if e, ok := leaf.(logic.Exists); ok && !e.Vars[0].IsNumber() {
			return logic.Disjoin(u.exists(e, true, known), u.exists(e, false, known))
		}
		t, ok := asAtomic(leaf)
		switch {
		case !ok:
			u.refuseLeaf(leaf)
		case len(t.elements) == 1 && logic.Equal(leaf, u.lies(t.elements[0], true)):
			return logic.Truth(known[t.elements[0]])
		case slices.ContainsFunc(t.elements, func(e logic.Term) bool { return known[e] != known[t.elements[0]] }):
			return logic.Truth(false)
		}
		return leaf
	})
}

func (u union) exists(e logic.Exists, isMarked bool, known sides) logic.Formula {
	u.spend(len(known))
	isInhabited := slices.Contains(slices.Collect(maps.Values(known)), isMarked)
	known = known.with(e.Vars[0], isMarked)
	return u.quantify(simplified(charged(u.rewriter, u.formula(e.Body, known))),
		func(leaf logic.Formula) bool { return u.isMarked(leaf, known) != isMarked },
		func(body logic.Formula) logic.Formula {
			body = simplified(body)
			if body == logic.Truth(false) || isInhabited && !logic.Mentions(body, e.Vars...) {
				return body
			}
			return logic.Exists{Vars: e.Vars, Body: logic.Conjoin(u.lies(e.Vars[0], isMarked), body)}
		})
}
