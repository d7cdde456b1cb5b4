package normal

import (
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/logic"
)

// A leaf is a largest part of a formula that is not built by !, & or |. All
// decompositions here rest on one step: a leaf that does not depend on a
// variable leaves that variable's quantifier, by a distinction of cases.

// mapLeaves rebuilds f with each leaf changed, and folds truth values in.
func mapLeaves(f logic.Formula, change func(logic.Formula) logic.Formula) logic.Formula {
	below := func(part logic.Formula) logic.Formula { return mapLeaves(part, change) }
	switch f := f.(type) {
	case logic.Truth:
		return f
	case logic.Not:
		return not(below(f.Body))
	case logic.And:
		return logic.Conjoin(lists.Map(f, below)...)
	case logic.Or:
		return logic.Disjoin(lists.Map(f, below)...)
	}
	return change(f)
}

// findLeaf returns the first leaf of f that is wanted, or nil.
func findLeaf(f logic.Formula, isWanted func(logic.Formula) bool) logic.Formula {
	var parts []logic.Formula
	switch f := f.(type) {
	case logic.Truth:
	case logic.Not:
		return findLeaf(f.Body, isWanted)
	case logic.And:
		parts = f
	case logic.Or:
		parts = f
	default:
		if isWanted(f) {
			return f
		}
	}
	for _, part := range parts {
		if leaf := findLeaf(part, isWanted); leaf != nil {
			return leaf
		}
	}
	return nil
}

// A branch is what something comes to where a condition holds.
type branch[T any] struct {
	when logic.Formula
	then T
}

// cases splits f on its foreign leaves. The conditions are made of those, and
// exactly one holds. What remains of f has none.
func (w *rewriter) cases(f logic.Formula, isForeign func(logic.Formula) bool) []branch[logic.Formula] {
	leaf := findLeaf(f, isForeign)
	if leaf == nil {
		return []branch[logic.Formula]{{logic.Truth(true), f}}
	}
	yes, no := w.cases(w.assume(f, leaf, true), isForeign), w.cases(w.assume(f, leaf, false), isForeign)
	places := map[string]int{}
	for i, b := range no {
		places[charged(w, b.then).String()] = i
	}
	var merged []branch[logic.Formula]
	for _, b := range yes {
		otherwise := logic.Formula(logic.Truth(false))
		if i, ok := places[charged(w, b.then).String()]; ok {
			otherwise, no[i].when = no[i].when, nil
		}
		merged = append(merged, branch[logic.Formula]{charged(w, choose(leaf, b.when, otherwise)), b.then})
	}
	for _, b := range no {
		if b.when != nil {
			merged = append(merged, branch[logic.Formula]{charged(w, logic.Conjoin(not(leaf), b.when)), b.then})
		}
	}
	return merged
}

// choose returns "if condition then yes else no".
func choose(condition, yes, no logic.Formula) logic.Formula {
	switch {
	case logic.Equal(yes, no):
		return yes
	case yes == logic.Truth(true):
		return logic.Disjoin(condition, no)
	case no == logic.Truth(true):
		return logic.Disjoin(not(condition), yes)
	}
	return logic.Disjoin(logic.Conjoin(condition, yes), logic.Conjoin(not(condition), no))
}

// assume returns f where a leaf has the given value.
func (w *rewriter) assume(f, leaf logic.Formula, value bool) logic.Formula {
	return mapLeaves(f, func(other logic.Formula) logic.Formula {
		w.spend(4)
		if logic.Equal(other, leaf) {
			return logic.Truth(value)
		}
		return underBound(other, leaf, value)
	})
}

// both conjoins two conditions, and lets the literals of the first decide those of the second.
func (w *rewriter) both(first, second logic.Formula) logic.Formula {
	for _, part := range logic.Conjuncts(first) {
		_, isNegated := part.(logic.Not)
		second = w.assume(second, inner(part), !isNegated)
	}
	return logic.Conjoin(first, second)
}

// underBound returns the truth value of f if it follows from that of known,
// where both compare one integer with constants. Otherwise it returns f.
func underBound(f, known logic.Formula, value bool) logic.Formula {
	a, isA := f.(logic.Compare)
	b, isB := known.(logic.Compare)
	m, isM := wholeNumber(a.Right)
	n, isN := wholeNumber(b.Right)
	areBounds := isA && isB && isM && isN
	if !areBounds || !isInteger(a.Left) || !logic.Equal(a.Left, b.Left) {
		return f
	}
	_, isSigned := a.Left.(logic.Arith)
	var outcomes []bool
	for _, x := range []int{0, m - 1, m, m + 1, n - 1, n, n + 1} {
		if (x >= 0 || isSigned) && b.Op.Holds(x-n) == value {
			outcomes = append(outcomes, a.Op.Holds(x-m))
		}
	}
	outcomes = slices.Compact(outcomes)
	if len(outcomes) == 1 {
		return logic.Truth(outcomes[0])
	}
	return f
}

// isInteger reports whether t is a distance or a sum or difference of counts.
func isInteger(t logic.Term) bool {
	switch t := t.(type) {
	case logic.Count:
		return true
	case logic.Arith:
		return t.Op <= logic.Sub && isInteger(t.Left) && isInteger(t.Right)
	}
	return logic.IsDistance(t)
}

// quantify returns a formula for "some value satisfies body" whose foreign
// leaves stand outside the quantifier. Bind quantifies a body that has none.
func (w *rewriter) quantify(
	body logic.Formula, isForeign func(logic.Formula) bool, bind func(logic.Formula) logic.Formula,
) logic.Formula {
	if body == logic.Truth(false) {
		return body
	}
	var outside, inside []logic.Formula
	for _, part := range logic.Conjuncts(body) {
		if findLeaf(part, func(leaf logic.Formula) bool { return !isForeign(leaf) }) == nil {
			outside = append(outside, part)
		} else {
			inside = append(inside, part)
		}
	}
	body = logic.Conjoin(inside...)
	var options []logic.Formula
	if parts, ok := body.(logic.Or); ok && findLeaf(body, isForeign) != nil {
		options = lists.Map(parts, func(part logic.Formula) logic.Formula { return w.quantify(part, isForeign, bind) })
	} else {
		for _, b := range w.cases(body, isForeign) {
			if b.then != logic.Truth(false) {
				options = append(options, logic.Conjoin(b.when, bind(b.then)))
			}
		}
	}
	return charged(w, logic.Conjoin(append(outside, logic.Disjoin(options...))...))
}

// simplified simplifies the connectives above the leaves of f. The simplifier
// sees each leaf as an atom, so that it cannot undo a form.
func simplified(f logic.Formula) logic.Formula {
	names, leaves := map[string]string{}, map[string]logic.Formula{}
	outline := mapLeaves(f, func(leaf logic.Formula) logic.Formula {
		text := tidy(leaf).String()
		if names[text] == "" {
			names[text] = "leaf" + strconv.Itoa(len(leaves))
			leaves[names[text]] = leaf
		}
		return logic.Atom{Relation: names[text]}
	})
	return mapLeaves(logic.Simplify(outline), func(leaf logic.Formula) logic.Formula {
		return leaves[leaf.(logic.Atom).Relation]
	})
}

// finished makes a result readable, unless it is far too large for that to help.
func finished(f logic.Formula) logic.Formula {
	if logic.Size(f) > 2*MaxSize {
		return f
	}
	return tidy(simplified(f))
}
