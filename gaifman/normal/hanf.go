package normal

import (
	"fmt"
	"slices"

	"folearn/logic"
)

// Hanf returns a formula that agrees with f on the structures whose Gaifman
// graph has at most the given degree. It is a Boolean combination of local
// formulas, and of sentences that test how many elements satisfy local formulas.
//
// At bounded degree a local formula stands for finitely many isomorphism types
// of neighbourhoods. Hanf leaves it so; [Spheres] lists the types.
//
// It covers counts, arithmetic, numerical predicates and number variables, and
// refuses sums, order and sets.
func Hanf(f logic.Formula, degree int) (logic.Formula, error) {
	if degree < 0 {
		return nil, fmt.Errorf("the degree is %d, but must not be negative", degree)
	}
	return rewrite("Hanf normal form", func(w *rewriter) logic.Formula {
		l := localiser{w, min(degree, MaxWork)}
		return finished(l.formula(w.prepared(f)))
	})
}

// isNumerical reports whether a test is on nothing but counts, numbers and number variables.
func isNumerical(n logic.Node) bool {
	switch n := n.(type) {
	case logic.Count:
		return !slices.ContainsFunc(n.Vars, logic.Var.IsNumber)
	case logic.Var:
		return n.IsNumber()
	case logic.Text, logic.Attr, logic.Sum:
		return false
	case logic.Number, logic.Aggregate, logic.DatePart, logic.Arith: // as below
	}
	return !slices.ContainsFunc(logic.Children(n), func(child logic.Node) bool { return !isNumerical(child) })
}

func isLocalCount(count logic.Count) bool { return anchorOf(count) != nil }

// count returns, case by case, a term of local and global counts that equals c.
func (l *localiser) count(c logic.Count) []branch[logic.Term] {
	return l.countTuples(c.Vars, l.formula(c.Body))
}

// countTuples adds up, for each value that the count of the other variables can have, how many first elements give it.
func (l *localiser) countTuples(vars []logic.Var, body logic.Formula) []branch[logic.Term] {
	if len(vars) == 1 {
		return l.countElements(vars[0], body)
	}
	totals := []branch[logic.Term]{{logic.Truth(true), logic.Number{}}}
	for _, b := range l.countTuples(vars[1:], body) {
		for _, value := range splitValues(l, b.then, isLocalCount) {
			if value.then != (logic.Number{}) {
				firsts := l.countElements(vars[0], logic.Conjoin(b.when, value.when))
				totals = combine(l.rewriter, totals, firsts, func(total, n logic.Term) logic.Term {
					return arithmetic(logic.Add, total, arithmetic(logic.Mul, value.then, n))
				})
			}
		}
	}
	return totals
}

// countElements counts the y near the other elements as they are. The far ones
// are all that satisfy a formula about y alone, less the near ones that do.
func (l *localiser) countElements(y logic.Var, body logic.Formula) (terms []branch[logic.Term]) {
	for _, global := range l.cases(body, isGlobal) {
		if g, ok := impliedGuard(y, global.then); ok {
			terms = append(terms, branch[logic.Term]{global.when, g.count(l.assume(global.then, g.test(), true))})
			continue
		}
		cases, near := l.far(y, global.then)
		for _, b := range cases {
			total := charged(l.rewriter, arithmetic(logic.Add, countOf(y, b.then), correction(global.then, b.then, near)))
			terms = append(terms, branch[logic.Term]{logic.Conjoin(global.when, b.when), total})
		}
	}
	return terms
}

// correction is how many more elements in the balls satisfy truly than guessed.
// Where one implies the other it is a single count, which has fewer values.
func correction(truly, guessed logic.Formula, balls []guard) logic.Term {
	gained, lost := simplified(logic.Conjoin(truly, not(guessed))), simplified(logic.Conjoin(guessed, not(truly)))
	if gained == logic.Truth(false) || lost == logic.Truth(false) {
		truly, guessed = gained, lost
	}
	return arithmetic(logic.Sub, countInside(truly, balls), countInside(guessed, balls))
}

// countInside counts the elements in the balls that satisfy body, each in the first ball that has it.
func countInside(body logic.Formula, balls []guard) logic.Term {
	var total logic.Term = logic.Number{}
	for _, g := range balls {
		total, body = arithmetic(logic.Add, total, g.count(body)), logic.Conjoin(not(g.test()), body)
	}
	return total
}

// arithmetic builds a term, and leaves out neutral parts.
func arithmetic(op logic.ArithOp, left, right logic.Term) logic.Term {
	zero, one := logic.Term(logic.Number{}), logic.Term(logic.Int(1))
	switch {
	case op <= logic.Sub && right == zero, op == logic.Mul && right == one:
		return left
	case op == logic.Add && left == zero, op == logic.Mul && left == one:
		return right
	}
	return logic.Arith{Op: op, Left: left, Right: right}
}
