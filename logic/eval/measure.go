package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/cockroachdb/apd/v3"

	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/structure"
)

// Measure is a term compiled for one structure. It is safe for concurrent use.
type Measure struct {
	query *Query
	term  *expr
	kind  logic.Kind
}

// CompileTerm is [Compile] for a term, such as a count, a mean or a date.
func CompileTerm(s *structure.Structure, t logic.Term, vars []logic.Var, options ...Option) (m *Measure, err error) {
	defer abort.Catch(&err)
	r, bound := newResolver(s, vars, options)
	t = columns.ExpandTerm(t, r.tables)
	kind, term := r.kind(t), r.term(t)
	if term.ring != nil {
		return nil, fmt.Errorf("%s has its value in a ring, not among the decimals", t)
	}
	return &Measure{newQuery(r.planner, vars, bound, r.truth(true)), term, kind}, nil
}

// Value returns the number that the term has at tuple, or nil if it is missing.
// A quotient that is no decimal is rounded to 34 digits.
func (m *Measure) Value(ctx context.Context, tuple []structure.Element) (number *apd.Decimal, err error) {
	if err := m.checkNumber(); err != nil {
		return nil, err
	}
	err = m.query.at(ctx, tuple, func(machine *machine) {
		if v := m.term.eval(machine); !v.missing {
			number, _ = new(apd.Decimal).Reduce(v.decimal())
		}
	})
	return number, err
}

func (m *Measure) checkNumber() error {
	if m.kind == logic.TextKind || m.kind == logic.DateKind {
		return fmt.Errorf("the term is a %s, where a number is expected", m.kind)
	}
	return nil
}

// Text returns the term's value at tuple, of any kind, as people write it, or
// nil if it is missing. A quotient that is no decimal has about ten digits and ends in "...".
func (m *Measure) Text(ctx context.Context, tuple []structure.Element) (text *string, err error) {
	err = m.query.at(ctx, tuple, func(machine *machine) {
		if v := m.term.eval(machine); !v.missing {
			text = new(format(v, m.kind))
		}
	})
	return text, err
}

func format(v value, kind logic.Kind) string {
	switch kind {
	case logic.TextKind:
		return v.box.text
	case logic.DateKind:
		if code, ok := v.instant(); ok {
			return structure.FormatDate(code)
		}
		return "a date beyond the calendar"
	}
	d, _ := new(apd.Decimal).Reduce(v.decimal())
	if v.isFraction() {
		const shown = 10
		before := int(d.NumDigits()) + int(d.Exponent)
		text := v.box.fraction.FloatString(max(shown-before, 1) + shown)
		return text[:len(text)-shown] + "..."
	}
	return d.Text('f')
}

// Floats returns the float nearest to the term's number at each of some tuples, given one
// after another, or NaN where it is missing. It runs on all cores.
func (m *Measure) Floats(ctx context.Context, tuples []structure.Element) ([]float64, error) {
	q, width := m.query, len(m.query.vars)
	n, err := q.countTuples(tuples)
	if err := cmp.Or(m.checkNumber(), err); err != nil {
		return nil, err
	}
	floats := make([]float64, n)
	err = q.inParallel(ctx, n, func(machine *machine, s span) {
		for i := s.start; i < s.end; i++ {
			q.load(machine, tuples[i*width:][:width])
			floats[i] = m.term.eval(machine).float()
		}
	})
	return floats, err
}

func (v value) float() (f float64) {
	const exact = 1 << 53
	switch {
	case v.missing:
		return math.NaN()
	case v.isFraction():
		f, _ = v.box.fraction.Float64()
	case v.box == nil && -exact < v.n && v.n < exact:
		return float64(v.n) / float64(powersOfTen[v.scale])
	default:
		f, _ = v.decimal().Float64() // beyond the range of floats it is infinite
	}
	return f
}
