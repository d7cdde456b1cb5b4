package exact

import (
	"context"
	"fmt"
	"math/big"

	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/internal/logic/forms"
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

// searchRule returns the cheapest formula on the points among the constants and
// what the default search offers for a sample.
func (l *learner) searchRule(ctx context.Context, sample learn.Sample, params int) (best rule, err error) {
	p := *l.problem
	p.Structure, p.Sample, p.Progress = l.structure, sample, nil
	p.Logic, p.Rank, p.Params = learn.FOCN, l.rank, params
	if l.isRuleFO {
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
	c.Left = logic.Arith{Op: logic.Mul, Left: logic.Int(fraction.Denom().Int64()), Right: c.Left}
	c.Right = product.Right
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
	accepts, err := query.HoldsAll(ctx, l.box.Tuples())
	if err != nil {
		return rule{}, err
	}
	return rule{formula, forms.Named(l.structure, formula), accepts, l.box.CostOf(accepts)}, nil
}
