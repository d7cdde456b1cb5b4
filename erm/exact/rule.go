package exact

import (
	"context"
	"fmt"
	"math/big"

	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// searchEffort is the share of its usual budget that the default search gets.
const searchEffort = 0.2

// rule is a short formula of the language.
type rule struct {
	formula logic.Formula
	params  []structure.Element
	accepts []bool // by point
	cost    int64
}

// findRule starts from the default search, whose answer is short and often a
// best one. If it is not, it still bounds the parameter search.
func (l *learner) findRule(ctx context.Context) (err error) {
	l.rule, err = l.searchRule(ctx, l.problem.Sample, l.params)
	l.best = l.rule.cost
	return err
}

// searchRule returns the cheapest formula on the points among the constants and
// what the default search offers for a sample.
func (l *learner) searchRule(ctx context.Context, sample learn.Sample, params int) (best rule, err error) {
	p := *l.problem
	p.Structure, p.Sample, p.Rank, p.Params, p.Logic, p.Progress = l.structure, sample, l.rank, params, learn.FOCN, nil
	if l.plain {
		p.Logic = learn.FO
	}
	formulas := []logic.Formula{logic.Truth(false), logic.Truth(true)}
	if l.effort > 0 && len(l.box.Points) > 0 {
		l.problem.Report(learn.Progress{
			Stage: fmt.Sprintf("a short rule for %d examples", sample.Len()), Errors: -1, Floor: l.box.Floor(l.floor),
		})
		found, err := search.Learn(ctx, &p, search.WithEffort(l.effort))
		if err != nil {
			return rule{}, err
		}
		if len(found.Definitions) == 0 { // closures lie outside the language
			formulas = append(append(formulas, found.Formula), found.Alternatives...)
		}
	}
	for _, formula := range formulas {
		next, err := l.newRule(context.WithoutCancel(ctx), logic.Rewrite(formula, clearFraction))
		if err != nil {
			return rule{}, err
		}
		isWithinBounds := len(next.params) <= params && logic.Rank(formula) <= l.rank
		if best.formula == nil || isWithinBounds && next.cost < best.cost {
			best = next
		}
	}
	return best, nil
}

// clearFraction writes a share, such as s > 0.8 * t, with the integers of FOCN: 5 * s > 4 * t.
func clearFraction(n logic.Node) logic.Node {
	c, _ := n.(logic.Compare)
	product, _ := c.Right.(logic.Arith)
	share, ok := product.Left.(logic.Number)
	if !ok || product.Op != logic.Mul {
		return n
	}
	fraction, ok := new(big.Rat).SetString(share.String())
	if !ok || fraction.IsInt() || !fraction.Num().IsInt64() || !fraction.Denom().IsInt64() {
		return n
	}
	c.Left, c.Right = logic.Arith{Op: logic.Mul, Left: logic.Int(fraction.Denom().Int64()), Right: c.Left}, product.Right
	if factor := fraction.Num().Int64(); factor != 1 {
		c.Right = logic.Arith{Op: logic.Mul, Left: logic.Int(factor), Right: c.Right}
	}
	return c
}

func (l *learner) newRule(ctx context.Context, formula logic.Formula) (rule, error) {
	query, err := eval.Compile(l.structure, formula, learn.Variables(l.arity))
	if err != nil {
		return rule{}, err
	}
	r := rule{formula: formula}
	if r.accepts, err = query.HoldsAll(ctx, l.box.Tuples()); err != nil {
		return rule{}, err
	}
	r.cost = l.box.CostOf(r.accepts)
	_, names := logic.LiftParameters(formula)
	for _, name := range names {
		e, _ := l.structure.Lookup(name) // Compile has checked it
		r.params = append(r.params, e)
	}
	return r, nil
}
