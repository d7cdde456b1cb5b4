package constraint

import (
	"errors"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/querylearn/constraint/internal/expr"
)

const (
	maxCases     = 10_000 // the case distinctions that one comparison may need
	maxDifferent = 1000   // the items of an alldifferent, which is written pair by pair
)

var errTooManyCases = errors.New("it needs more than 10,000 cases as a formula")

// Formula returns the instance's rules, soft ones included, as a sentence of package logic.
// It speaks of a structure with one element for each variable, named as the variable is,
// whose attribute value holds the assignment. The ranges are not part of it.
func (in *Instance) Formula() (logic.Formula, error) {
	var conjuncts []logic.Formula
	t := translator{Instance: in}
	for _, p := range slices.Concat(in.hard, in.soft) {
		conjuncts = append(conjuncts, t.formula(p.Expr))
		if t.err != nil {
			return nil, fmt.Errorf("rule %.80q: %w", p.rule, t.err)
		}
	}
	return logic.Conjoin(conjuncts...), nil
}

// translator writes what logic lacks, such as abs, min and division, as case distinctions.
type translator struct {
	*Instance
	err error
}

// branch is the value of a term under a condition. The conditions of a term's branches cover every assignment.
type branch struct {
	when logic.Formula
	term logic.Term
}

func always(term logic.Term) []branch { return []branch{{logic.Truth(true), term}} }

func (t *translator) formula(e *expr.Expr) logic.Formula {
	if e.Op == expr.AllDifferent {
		if len(e.Args) > maxDifferent {
			t.err = fmt.Errorf("as a formula, an alldifferent has at most %d items", maxDifferent)
			return logic.Truth(false)
		}
		e = expr.New(expr.And, e.Pairs()...)
	}
	if e.Op == expr.Const {
		return logic.Truth(e.Value != 0)
	}
	if e.Op.IsComparison() {
		var args []logic.Formula
		op := [...]logic.Op{logic.Eq, logic.Ne, logic.Lt, logic.Le, logic.Gt, logic.Ge}[e.Op-expr.Eq]
		t.combine(t.branches(e.Args[0]), t.branches(e.Args[1]), func(when logic.Formula, a, b logic.Term) {
			args = append(args, logic.Conjoin(when, logic.Compare{Op: op, Left: a, Right: b}))
		})
		return logic.Disjoin(args...)
	}
	switch args := lists.Map(e.Args, t.formula); e.Op {
	case expr.Not:
		return logic.Negate(args[0])
	case expr.Implies:
		return logic.Implies{If: args[0], Then: args[1]}
	case expr.Iff:
		return logic.Iff{Left: args[0], Right: args[1]}
	case expr.Or:
		return logic.Disjoin(args...)
	default:
		return logic.Conjoin(args...)
	}
}

func (t *translator) combine(left, right []branch, visit func(when logic.Formula, a, b logic.Term)) {
	if len(left)*len(right) > maxCases {
		t.err = errTooManyCases
		return
	}
	for _, a := range left {
		for _, b := range right {
			visit(logic.Conjoin(a.when, b.when), a.term, b.term)
		}
	}
}

func (t *translator) branches(e *expr.Expr) []branch {
	switch {
	case e.Op == expr.Const:
		return always(logic.Int(int64(e.Value)))
	case e.Op == expr.Var:
		return always(logic.Attr{Name: "value", Args: []logic.Term{logic.Text(t.Variables[e.Value].Name)}})
	case e.IsCondition():
		return always(logic.Count{Body: t.formula(e)})
	case e.Op == expr.Neg:
		return t.branches(expr.New(expr.Sub, expr.Int(0), e.Args[0]))
	case e.Op == expr.Abs:
		return t.branches(expr.New(expr.Max, e.Args[0], expr.New(expr.Neg, e.Args[0])))
	case e.Op == expr.Element:
		t.err = errors.New("a circuit, or an array at an index that depends on a variable, has no short formula")
		return nil
	case e.Op == expr.Div || e.Op == expr.Mod:
		return t.division(e)
	}
	result := t.branches(e.Args[0])
	for _, arg := range e.Args[1:] {
		var next []branch
		t.combine(result, t.branches(arg), func(when logic.Formula, a, b logic.Term) {
			if e.Op != expr.Min && e.Op != expr.Max {
				op := map[expr.Op]logic.ArithOp{expr.Add: logic.Add, expr.Sub: logic.Sub, expr.Mul: logic.Mul}[e.Op]
				next = append(next, branch{when, logic.Arith{Op: op, Left: a, Right: b}})
				return
			}
			first := logic.Compare{Op: map[expr.Op]logic.Op{expr.Min: logic.Le, expr.Max: logic.Ge}[e.Op], Left: a, Right: b}
			next = append(next, branch{logic.Conjoin(when, first), a}, branch{logic.Conjoin(when, logic.Negate(first)), b})
		})
		result = next
	}
	return result
}

// division has a branch for each pair of values.
func (t *translator) division(e *expr.Expr) (result []branch) {
	left, right := e.Args[0].Bounds(t.ranges), e.Args[1].Bounds(t.ranges)
	if left.Size() > maxCases/right.Size() {
		t.err = errTooManyCases
		return nil
	}
	for a := left.Low; a <= left.High; a++ {
		for b := right.Low; b <= right.High; b++ {
			when := t.formula(expr.New(expr.Eq, e.Args[0], expr.Int(a)))
			if right.Size() > 1 {
				when = logic.Conjoin(when, t.formula(expr.New(expr.Eq, e.Args[1], expr.Int(b))))
			}
			result = append(result, branch{when, logic.Int(int64(expr.Apply(e.Op, a, b)))})
		}
	}
	return result
}
