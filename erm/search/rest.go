package search

import (
	"github.com/cockroachdb/apd/v3"

	"folearn/logic"
)

// withRest returns the quantity of a tally. A sum over the elements next to an
// example exceeds the sum over all others just when it exceeds half the stored
// total. A threshold that falls there is written as that comparison, which then
// holds in structures with another total too.
func (s *search) withRest(y *tally) *quantity {
	q, t := y.quantity(), y.body.table
	if y.weight == nil || len(y.weight.factors) > 1 || y.body.cost > 0 || t.depth > 1 || t.step.free() > 1 || inputDepth(t.step) > 0 {
		return q
	}
	factor := y.weight.factors[0]
	if s.problem.Cut != nil || factor.attribute.Relation() != nil || factor.needs[0].term != nil {
		return q
	}
	var scaled apd.Decimal
	scaled.Set(factor.attribute.Total())
	scaled.Exponent += int32(q.digits)
	total, err := scaled.Int64()
	if err != nil {
		return q
	}
	q.rest = &rest{code: floorDiv(total, 2) + 1, term: func(sc *scope) logic.Term {
		b := sc.open()
		b.descend(y.table, t)
		b.parts[0] = logic.Negate(b.parts[0])
		return b.sum(factor.term(b.scope))
	}}
	return q
}

// rest is the sum over the elements that a quantity leaves out.
type rest struct {
	code int64 // the least value of the quantity that exceeds it
	term func(*scope) logic.Term
}
