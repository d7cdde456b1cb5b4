package eval

import (
	"time"

	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure"
)

// The value of a date is its Unix time in microseconds, as the structure stores it.

var day = value{n: (24 * time.Hour).Microseconds()}

func (r *resolver) date(t logic.Text) *expr {
	code, err := structure.ParseDate(string(t))
	if err != nil {
		abort.Errorf("%s is a text, where a number or a date such as \"2001-02-03\" is expected", t)
	}
	return r.constant(value{n: code})
}

// microseconds converts a number of days.
func (p *planner) microseconds(days *expr) *expr {
	if days.elapsed != nil {
		return days.elapsed
	}
	return p.arithmetic(logic.Mul, days, p.constant(day), nil)
}

// inDays converts a number of microseconds. Comparisons and aggregates of the result work
// on the microseconds, since a number of days is often a fraction, which is slow.
func (p *planner) inDays(elapsed *expr) *expr {
	days := p.arithmetic(logic.Div, elapsed, p.constant(day), nil)
	days.elapsed = elapsed
	return days
}

func (p *planner) datePart(part logic.Part, date *expr) *expr {
	return p.registerExpr(&expr{
		free: date.free, effort: date.effort + 1, mayBeMissing: date.mayBeMissing, reads: date.reads,
		nonlinear: date.free,
		eval: func(m *machine) value {
			v := date.eval(m)
			if v.missing {
				return v
			}
			if code, ok := v.instant(); ok {
				return integer(part.Of(time.UnixMicro(code)))
			}
			return value{missing: true}
		},
	})
}

// instant rounds a date down to a whole microsecond. It fails for one that is some 300,000 years off.
func (v value) instant() (int64, bool) {
	if v.isInteger() {
		return v.n, true
	}
	n := floor(v.rational())
	return n.Int64(), n.IsInt64()
}
