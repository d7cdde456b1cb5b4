package normal

import (
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// NNF returns f in negation normal form: without -> and <->, and with negation
// only before atoms and comparisons. It covers every formula.
func NNF(f logic.Formula) (logic.Formula, error) {
	return rewrite("negation normal form", func(w *rewriter) logic.Formula { return w.push(f, true) })
}

// push returns the negation normal form of f if positive, and else of its negation.
func (w *rewriter) push(f logic.Formula, positive bool) logic.Formula {
	w.spend(1)
	same := func(part logic.Formula) logic.Formula { return w.push(part, positive) }
	all, some := logic.Conjoin, logic.Disjoin
	if !positive {
		all, some = some, all
	}
	switch f := f.(type) {
	case logic.Not:
		return w.push(f.Body, !positive)
	case logic.And:
		return all(lists.Map(f, same)...)
	case logic.Or:
		return some(lists.Map(f, same)...)
	case logic.Implies:
		return some(w.push(f.If, !positive), same(f.Then))
	case logic.Iff:
		return logic.Disjoin(
			logic.Conjoin(w.push(f.Left, true), same(f.Right)),
			logic.Conjoin(w.push(f.Left, false), w.push(f.Right, !positive)))
	case logic.Threshold:
		f.Body = w.push(f.Body, true)
		if !positive {
			f.Op = f.Op.Negated()
		}
		return f
	}
	if q, body, ok := splitQuantifier(f); ok {
		q.isForall = q.isForall == positive
		return q.over(same(body))
	}
	f = w.pushInTerms(f).(logic.Formula)
	if !positive {
		return logic.Negate(f)
	}
	return f
}

func (w *rewriter) pushInTerms(n logic.Node) logic.Node {
	return logic.MapChildren(n, func(child logic.Node) logic.Node {
		if body, ok := child.(logic.Formula); ok {
			return w.push(body, true)
		}
		w.spend(1)
		return w.pushInTerms(child)
	})
}

type quantifier struct {
	isForall, isSet bool
	vars            []logic.Var
}

func splitQuantifier(f logic.Formula) (q quantifier, body logic.Formula, ok bool) {
	switch f.(type) {
	case logic.Exists:
	case logic.Forall:
		q.isForall = true
	case logic.ExistsSet:
		q.isSet = true
	case logic.ForallSet:
		q.isForall, q.isSet = true, true
	default:
		return q, nil, false
	}
	q.vars, body = logic.Binding(f)
	return q, body, true
}

func (q quantifier) over(body logic.Formula) logic.Formula {
	switch {
	case q.isSet && q.isForall:
		return logic.ForallSet{Vars: q.vars, Body: body}
	case q.isSet:
		return logic.ExistsSet{Vars: q.vars, Body: body}
	case q.isForall:
		return logic.Forall{Vars: q.vars, Body: body}
	}
	return logic.Exists{Vars: q.vars, Body: body}
}

// Prenex returns f with all its quantifiers in front. Thresholds are written
// out; other counts and sums are refused.
func Prenex(f logic.Formula) (logic.Formula, error) {
	return rewrite("prenex form", func(w *rewriter) logic.Formula {
		var prefix []quantifier
		f := w.pull(logic.RenameApart(w.push(w.withoutThresholds(f), true)), &prefix)
		for _, q := range slices.Backward(prefix) {
			f = q.over(f)
		}
		return f
	})
}

// pull moves the quantifiers of f, which is in negation normal form, to prefix.
func (w *rewriter) pull(f logic.Formula, prefix *[]quantifier) logic.Formula {
	pull := func(part logic.Formula) logic.Formula { return w.pull(part, prefix) }
	switch f := f.(type) {
	case logic.And:
		return logic.Conjoin(lists.Map(f, pull)...)
	case logic.Or:
		return logic.Disjoin(lists.Map(f, pull)...)
	}
	q, body, ok := splitQuantifier(f)
	if !ok {
		if logic.Rank(f) > 0 {
			w.refuse("sums, or counts other than against a whole number", f)
		}
		return f
	}
	if last := len(*prefix) - 1; last >= 0 && (*prefix)[last].isForall == q.isForall && (*prefix)[last].isSet == q.isSet {
		(*prefix)[last].vars = append((*prefix)[last].vars, q.vars...)
	} else {
		q.vars = slices.Clone(q.vars)
		*prefix = append(*prefix, q)
	}
	return pull(body)
}

// withoutThresholds writes thresholds, and counts against a constant, with exists and inequalities.
func (w *rewriter) withoutThresholds(f logic.Formula) logic.Formula {
	return logic.Rewrite(logic.RenameApart(f), func(n logic.Node) logic.Node {
		t, ok := asThreshold(n)
		if !ok {
			return n
		}
		if t.N > logic.MaxNesting {
			tooLarge("a threshold of %d needs as many variables", t.N)
		}
		for copies := range t.Copies() {
			charged(w, t.Body)
			w.spend(2 * copies * len(t.Vars)) // the inequalities
		}
		return t.WrittenOut()
	})
}

func asThreshold(n logic.Node) (logic.Threshold, bool) {
	c, ok := n.(logic.Compare)
	if !ok {
		t, ok := n.(logic.Threshold)
		return t, ok
	}
	if _, ok := c.Left.(logic.Number); ok {
		c = swapped(c)
	}
	count, isCount := c.Left.(logic.Count)
	bound, isWhole := wholeNumber(c.Right)
	return logic.Threshold{Op: c.Op, N: bound, Vars: count.Vars, Body: count.Body}, isCount && isWhole
}

// wholeNumber returns t if it is an integer that is safe to add to.
func wholeNumber(t logic.Term) (int, bool) {
	number, isNumber := t.(logic.Number)
	n, isWhole := number.Int64()
	isSmall := -1<<30 < n && n < 1<<30
	return int(n), isNumber && isWhole && isSmall
}
