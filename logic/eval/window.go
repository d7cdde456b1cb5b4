package eval

import (
	"math"
	"slices"
	"sort"

	"folearn/logic"
	"folearn/structure"
)

// window holds the conjuncts of a task that bound a date of one variable by terms that are
// known beforehand, as "within 30 days of the example" does. A guard applies it to its
// candidates before it binds any. In a log that is stored by date, that is two bisections.
type window struct {
	date      *expr // the attribute at the variable
	bounds    []bound
	conjuncts []*cond
}

// windowOf returns the window that t sets on a date of z, or nil.
func (p *planner) windowOf(t task, z slot) *window {
	isDateOfZ := func(e *expr) bool {
		a := e.attribute
		return a != nil && a.Kind() == structure.Date && a.Relation() == nil && e.args[0] == z
	}
	var w *window
	for _, c := range t.body.conjuncts() {
		if !c.is(condCompare) || c.op == logic.Ne || !slices.ContainsFunc(c.reads(), isDateOfZ) {
			continue
		}
		key, b := p.isolated(c, z)
		if !isDateOfZ(key) || b.probe.free.meets(t.vars) {
			continue
		}
		if w == nil {
			w = &window{date: key}
		}
		if key.isSameAttribute(w.date) {
			w.bounds, w.conjuncts = append(w.bounds, b), append(w.conjuncts, c)
		}
	}
	return w
}

// interval holds the codes from first to last.
type interval struct{ first, last int64 }

// open returns the dates that lie in the window.
func (w *window) open(m *machine) interval {
	in := interval{math.MinInt64, math.MaxInt64}
	for _, b := range w.bounds {
		probe := b.probe.eval(m)
		if probe.missing {
			return interval{1, 0}
		}
		below, above := floorCode(probe), -floorCode(subtract(value{}, probe))
		switch b.op {
		case logic.Lt:
			in.last = min(in.last, above-1)
		case logic.Le:
			in.last = min(in.last, below)
		case logic.Gt:
			in.first = max(in.first, below+1)
		case logic.Ge:
			in.first = max(in.first, above)
		default:
			in = interval{max(in.first, above), min(in.last, below)}
		}
	}
	return in
}

// floorCode rounds a date down. For one that is too far off, it gives a code beyond all stored ones.
func floorCode(date value) int64 {
	if code, ok := date.instant(); ok {
		return min(max(code, -unlimited), unlimited)
	}
	return int64(compare(date, value{})) * unlimited
}

// has reports whether the date of e lies in the interval.
func (w *window) has(in interval, e structure.Element) bool {
	code, ok := w.date.attribute.Code(e)
	return ok && in.first <= code && code <= in.last
}

// bisect returns those of n ascending elements whose dates lie in the interval. The dates must ascend too.
func (w *window) bisect(m *machine, in interval, n int, element func(int) structure.Element) span {
	dates := w.date.attribute
	firstAfter := func(from int, limit int64) int {
		return from + sort.Search(n-from, func(i int) bool {
			m.steps += jumpSteps
			e := element(from + i)
			if code, ok := dates.Code(e); ok {
				return code > limit
			}
			return e > dates.Keys().Get(0) // those without a date come before or after all others
		})
	}
	start := firstAfter(0, max(in.first, -unlimited)-1)
	return span{start, firstAfter(start, in.last)}
}
