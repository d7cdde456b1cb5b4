package normal

import (
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// A numerical test may compare a count near an element with one elsewhere. This
// file takes such tests apart, which is where a bound on the degree is needed.

// combine joins each case of left with each case of right that can hold together with it.
func combine[A, B any](w *rewriter, left []branch[A], right []branch[B], join func(A, B) A) (joined []branch[A]) {
	for _, a := range left {
		for _, b := range right {
			if when := w.both(a.when, b.when); when != logic.Truth(false) {
				joined = append(joined, branch[A]{charged(w, when), join(a.then, b.then)})
			}
		}
	}
	return joined
}

// replaceTerms returns n, case by case, with each largest term replaced for which expand returns cases.
func replaceTerms[N logic.Node](w *rewriter, n N, expand func(logic.Term) []branch[logic.Term]) []branch[N] {
	if t, ok := any(n).(logic.Term); ok {
		if cases := expand(t); cases != nil {
			return lists.Map(cases, func(b branch[logic.Term]) branch[N] { return branch[N]{b.when, b.then.(N)} })
		}
		if _, isArith := t.(logic.Arith); !isArith {
			return []branch[N]{{logic.Truth(true), n}}
		}
	}
	rows := []branch[[]logic.Term]{{when: logic.Truth(true)}}
	extended := func(row []logic.Term, t logic.Term) []logic.Term { return append(slices.Clip(row), t) }
	for _, child := range logic.Children(n) {
		rows = combine(w, rows, replaceTerms(w, child.(logic.Term), expand), extended)
	}
	return lists.Map(rows, func(b branch[[]logic.Term]) branch[N] {
		next := -1
		rebuilt := logic.MapChildren(n, func(logic.Node) logic.Node {
			next++
			return b.then[next]
		})
		return branch[N]{b.when, charged(w, rebuilt.(N))}
	})
}

// test rewrites a numerical test by expanding its counts, so that no leaf mixes chosen counts with others.
func (l *localiser) test(
	f logic.Formula, expand func(logic.Count) []branch[logic.Term], isChosen func(logic.Count) bool,
) logic.Formula {
	cases := replaceTerms(l.rewriter, f, func(t logic.Term) []branch[logic.Term] {
		if count, ok := t.(logic.Count); ok {
			return expand(count)
		}
		return nil
	})
	return logic.Disjoin(lists.Map(cases, func(b branch[logic.Formula]) logic.Formula {
		return logic.Conjoin(b.when, l.separateCounts(b.then, isChosen))
	})...)
}

// separateCounts separates the chosen counts of a test, which are local, from its other
// unknowns. At bounded degree they have few values, so it tries them all.
func (l *localiser) separateCounts(f logic.Formula, isChosen func(logic.Count) bool) logic.Formula {
	if c, ok := f.(logic.Compare); ok {
		f = gathered(c, isChosen)
	}
	if chosen, others := unknowns(f, isChosen); chosen == 0 || others == 0 {
		return folded(f)
	}
	return logic.Disjoin(lists.Map(splitValues(l, f, isChosen), func(b branch[logic.Formula]) logic.Formula {
		return logic.Conjoin(b.when, folded(b.then))
	})...)
}

// gathered writes c as "others + chosen op constant", so that the chosen counts make one sum.
func gathered(c logic.Compare, isChosen func(logic.Count) bool) logic.Compare {
	var summands [2][2][]logic.Term // by whether chosen, then by sign
	bound := 0
	var gather func(t logic.Term, sign logic.ArithOp)
	gather = func(t logic.Term, sign logic.ArithOp) {
		if a, ok := t.(logic.Arith); ok && a.Op <= logic.Sub {
			gather(a.Left, sign)
			gather(a.Right, sign^a.Op)
		} else if n, ok := wholeNumber(t); ok {
			bound -= n * (1 - 2*int(sign))
		} else {
			chosen, _ := unknowns(t, isChosen)
			summands[min(chosen, 1)][sign] = append(summands[min(chosen, 1)][sign], t)
		}
	}
	gather(c.Left, logic.Add)
	gather(c.Right, logic.Sub)
	sums := [2]logic.Term{logic.Number{}, logic.Number{}}
	for i, signed := range summands {
		for sign, terms := range signed {
			for _, t := range terms {
				sums[i] = arithmetic(logic.ArithOp(sign), sums[i], t)
			}
		}
	}
	return compared(arithmetic(logic.Add, sums[0], sums[1]), c.Op, bound)
}

// unknowns tells how many counts and number variables a test or term has.
func unknowns(n logic.Node, isChosen func(logic.Count) bool) (chosen, others int) {
	logic.Walk(n, func(n logic.Node) bool {
		count, isCount := n.(logic.Count)
		if _, isVar := n.(logic.Var); isCount && isChosen(count) {
			chosen++
		} else if isCount || isVar {
			others++
		}
		return !isCount
	})
	return chosen, others
}

// splitValues replaces the chosen counts in n, and their sums, by each value that they can have.
func splitValues[N logic.Node](l *localiser, n N, isChosen func(logic.Count) bool) []branch[N] {
	return replaceTerms(l.rewriter, n, func(t logic.Term) (values []branch[logic.Term]) {
		if chosen, others := unknowns(t, isChosen); chosen == 0 || others > 0 {
			return nil
		}
		least, most, ok := l.bounds(t)
		for v := least; ok && v <= most; v++ {
			when := charged(l.rewriter, folded(compared(t, logic.Eq, v)))
			values = append(values, branch[logic.Term]{when, logic.Int(int64(v))})
		}
		return values
	})
}

// bounds returns the range of a sum or difference of local counts and whole numbers.
func (l *localiser) bounds(t logic.Term) (least, most int, ok bool) {
	switch t := t.(type) {
	case logic.Count:
		g, rest, _ := guardOf(t)
		if tighter, ok := impliedGuard(g.v, rest); ok {
			g.radius = min(g.radius, tighter.radius)
		}
		return 0, ballSize(l.degree, g.radius), true
	case logic.Arith:
		a, b, isLeft := l.bounds(t.Left)
		c, d, isRight := l.bounds(t.Right)
		if t.Op == logic.Sub {
			c, d = -d, -c
		}
		return a + c, b + d, isLeft && isRight && t.Op <= logic.Sub
	}
	n, ok := wholeNumber(t)
	return n, n, ok
}

// ballSize bounds the elements within a radius of one. Past MaxWork it stops, as no such range can be listed.
func ballSize(degree, radius int) int {
	size := 1
	for rim := degree; radius > 0 && rim > 0 && size <= MaxWork; radius, rim = radius-1, rim*(degree-1) {
		size += rim
	}
	return size
}

// folded does the arithmetic on the constants of a test, and moves them to the right of a comparison.
func folded(f logic.Formula) logic.Formula {
	if chosen, others := unknowns(f, isLocalCount); chosen+others == 0 {
		return constantTest(f)
	}
	c, ok := f.(logic.Compare)
	if !ok {
		return foldedParity(f.(logic.Atom))
	}
	if _, isNumber := c.Left.(logic.Number); isNumber {
		c = swapped(c)
	}
	bound, isWhole := wholeNumber(c.Right)
	if !isWhole {
		return c
	}
	switch left := c.Left.(type) {
	case logic.Arith:
		if shift, ok := wholeNumber(left.Right); ok && left.Op == logic.Add {
			return folded(compared(left.Left, c.Op, bound-shift))
		}
		if left.Op == logic.Sub && left.Left == (logic.Number{}) {
			return folded(compared(left.Right, c.Op.Swapped(), -bound))
		}
	case logic.Count:
		return underBound(c, compared(left, logic.Ge, 0), true)
	}
	return c
}

func compared(t logic.Term, op logic.Op, n int) logic.Compare {
	return logic.Compare{Op: op, Left: t, Right: logic.Int(int64(n))}
}

// foldedParity writes even(n + 3) as !even(n), so that many such tests make only two cases.
func foldedParity(a logic.Atom) logic.Formula {
	if a.Relation != "even" && a.Relation != "odd" || len(a.Args) != 1 {
		return a
	}
	c := gathered(logic.Compare{Left: a.Args[0], Right: logic.Number{}}, isLocalCount)
	shift, ok := wholeNumber(c.Right)
	if !ok || !isInteger(c.Left) {
		return a
	}
	a.Args = []logic.Term{c.Left}
	if shift%2 != 0 {
		return not(a)
	}
	return a
}

// constantTest returns a test without unknowns as a truth value, or else in a
// form that cannot pass for one about elements.
func constantTest(f logic.Formula) logic.Formula {
	if truth, ok := logic.Simplify(f).(logic.Truth); ok {
		return truth
	}
	if a, ok := f.(logic.Atom); ok && allNames(a.Args) {
		// even(2) would be about the element named 2, if there were a relation even.
		a.Args = lists.Map(a.Args, func(t logic.Term) logic.Term {
			return logic.Arith{Op: logic.Add, Left: t, Right: logic.Number{}}
		})
		return a
	}
	return f
}
