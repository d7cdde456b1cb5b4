package eval

import (
	"context"
	"fmt"

	"github.com/cockroachdb/apd/v3"

	"folearn/logic"
	"folearn/structure"
)

// Measure is a numerical term compiled for one structure. It is safe for concurrent use.
type Measure struct {
	query *Query
	term  *expr
}

// CompileTerm is [Compile] for a term whose value is a decimal, such as a count or a sum.
func CompileTerm(s *structure.Structure, t logic.Term, vars []logic.Var, options ...Option) (m *Measure, err error) {
	defer catch(&err)
	r, bound := newResolver(s, vars, options)
	term := r.number(t)
	if term.ring != nil {
		return nil, fmt.Errorf("%s has its value in a ring, not among the decimals", t)
	}
	return &Measure{newQuery(r.planner, vars, bound, r.truth(true)), term}, nil
}

// Value returns the term's value at tuple, or nil if it is missing.
func (m *Measure) Value(ctx context.Context, tuple []structure.Element) (*apd.Decimal, error) {
	var v value
	if err := m.query.at(ctx, tuple, func(machine *machine) { v = m.term.eval(machine) }); err != nil || v.missing {
		return nil, err
	}
	reduced, _ := new(apd.Decimal).Reduce(v.decimal())
	return reduced, nil
}
