package prolog

import "slices"

// narrowest returns the goal to run in place of first, which is ready. Before it goes through stored tuples,
// it looks in the same clause for a goal with fewer answers. So p(X), p(Y), Y is X + 1 computes Y and looks it up.
func (p *prover) narrowest(first *agenda) *agenda {
	if first.op != opCall || !first.called.isStored() || !first.sharesClause(first.next) {
		return first
	}
	best := first
	fewest, _ := p.mostAnswers(first)
	for a := first.next; fewest > 1 && first.sharesClause(a); a = a.next {
		if !p.isReady(a) {
			continue
		}
		count, isKnown := p.mostAnswers(a)
		if !isKnown { // it may be what keeps the goals after it finite
			break
		}
		if count < fewest {
			best, fewest = a, count
		}
	}
	return best
}

func (a *agenda) sharesClause(other *agenda) bool {
	hasFrames := other != nil && len(a.frame) > 0 && len(other.frame) > 0
	return hasFrames && &a.frame[0] == &other.frame[0]
}

// mostAnswers bounds the answers of a goal that is ready, if that is quickly done.
func (p *prover) mostAnswers(a *agenda) (count int, isKnown bool) {
	switch {
	case a.op == opIs: // a number that is too long ends the query, so the goals before it get their say
		value := p.evaluate(a.args[1], a.frame)
		if value.Decimal == nil {
			return 0, true
		}
		_, isShort := value.numeral()
		return 1, isShort
	case a.op != opCall:
		return 1, a.isSimple()
	case a.called.derived != nil:
		return len(p.matching(a.called, p.arguments(a))), true
	case a.called.isStored():
		count, _ = p.factsFor(a.called.facts, p.arguments(a))
		return count, true
	}
	return len(a.called.clauses), a.called.onlyComputes()
}

// isSimple reports whether g is built in, and has at most one answer.
func (g *goal) isSimple() bool { return g.op != opCall && g.op != opOr && g.op != opBetween }

// isStored reports whether all tuples of p are listed.
func (p *procedure) isStored() bool { return p.derived != nil || p.facts != nil && len(p.clauses) == 0 }

// onlyComputes reports whether each clause of p has at most one answer, as those of succ have.
func (p *procedure) onlyComputes() bool {
	searches := func(c clause) bool {
		return slices.ContainsFunc(c.body, func(g *goal) bool { return !g.isSimple() })
	}
	return p.facts == nil && !p.isHidden && !slices.ContainsFunc(p.clauses, searches)
}
