package asof

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// Day is the difference between the codes of two dates that follow each other.
const Day = int64(24 * time.Hour / time.Microsecond)

// Past is a [Cutoff] on one structure. It is a [learn.Past]. Each of its tests says
// what a guard that [Cutoff.Write] puts in a formula says.
type Past struct {
	cutoff    *Cutoff
	structure *structure.Structure
	schema    *schema.Schema
	// Defined names relations that were computed for each example on its own view.
	// An example sees only its own fact in them.
	Defined []string

	spans    sync.Map // from the first cell of a relation's tuples to a span for each of its facts
	rowTests sync.Map // from the names of two tables to the result of leadsTo
}

// Past returns the filters of c on s, whose tables the schema describes if it has any.
func (c *Cutoff) Past(s *structure.Structure, tables *schema.Schema) *Past {
	return &Past{cutoff: c, structure: s, schema: tables}
}

// Term names an example's time.
func (p *Past) Term() logic.Term {
	name := p.cutoff.Name
	if a := p.structure.Attribute(name); a != nil {
		name = a.Name()
	}
	return logic.Attr{Name: name, Args: logic.Terms(learn.Variables(1)...)}
}

// span holds the first times at which any example can see a fact, and at which all do.
// Both are zero until the fact is first asked about.
type span struct{ toAny, toAll atomic.Int64 }

// mostSpans is the size of the largest relation that gets spans. They would not fit in the
// processor's caches for a larger one, and so would be no quicker to read than its dates.
const mostSpans = 1 << 18

// Facts returns the test of whether a fact of r was known, or nil if all were.
func (p *Past) Facts(r *structure.Relation) func([]structure.Element, int64, structure.Fact) bool {
	if slices.Contains(p.Defined, r.Name()) {
		return func(example []structure.Element, _ int64, f structure.Fact) bool {
			return slices.Equal(r.Tuple(f), example)
		}
	}
	since := p.factSince(r)
	if since == nil {
		return nil
	}
	if r.Len() == 0 || r.Len() > mostSpans {
		return func(example []structure.Element, time int64, f structure.Fact) bool {
			return since(viewer{example: example}, f) <= time
		}
	}
	spans := p.spansOf(r)
	return func(example []structure.Element, time int64, f structure.Fact) bool {
		s := &spans[f]
		toAll := s.toAll.Load()
		if toAll == 0 {
			toAll = since(viewer{}, f)
			s.toAny.Store(since(viewer{ownsAll: true}, f))
			s.toAll.Store(toAll)
		}
		if toAll <= time {
			return true
		}
		return s.toAny.Load() <= time && since(viewer{example: example}, f) <= time
	}
}

// spansOf returns the same spans for all views of a relation, which share its tuples.
func (p *Past) spansOf(r *structure.Relation) []span {
	key := &r.Tuple(0)[0]
	spans, ok := p.spans.Load(key)
	if !ok {
		spans, _ = p.spans.LoadOrStore(key, make([]span, r.Len()))
	}
	return spans.([]span)
}

// Values returns the test of whether a value of a was known, or nil if all were
// that facts in view lead to.
func (p *Past) Values(a *structure.Attribute) func([]structure.Element, int64, structure.Element) bool {
	c := p.cutoff
	name := fullName(a.Name(), a.Aliases(), func(name string) bool { return slices.Contains(c.Dates, name) })
	if !slices.Contains(c.Dates, name) {
		return nil
	}
	if t := c.tableOf(name); t != nil && slices.Equal(t.Time, []string{name}) && !c.isOnPath(c.Subjects, t) {
		return nil
	}
	date, isAsOf := date{a, c.periodToWait(name)}, name == c.Name
	return func(example []structure.Element, time int64, e structure.Element) bool {
		return date.since(e) <= time || isAsOf && e == example[0]
	}
}

// momentAttribute gives the time of an element that stands for one.
const momentAttribute = "the time of the example"

// Guard writes into a question that each tuple sees only what was known at its time.
func (p *Past) Guard(q learn.Question, times []int64) (_ learn.Question, err error) {
	now := p.cutoff.now(q.Variables[0])
	if now == nil {
		if q, err = withMoments(q, times); err != nil {
			return q, err
		}
		now = logic.Attr{Name: momentAttribute, Args: logic.Terms(q.Variables[len(q.Variables)-1])}
	}
	guarded, definitions, err := newGuard(p.cutoff, p.schema, q.Variables, now, q.Definitions).write(q.Formula)
	if err != nil {
		return q, err
	}
	q.Formula, q.Definitions = guarded[0], definitions
	return q, nil
}

// withMoments adds to each tuple an element that stands for its time.
func withMoments(q learn.Question, times []int64) (_ learn.Question, err error) {
	b, arity := q.Structure.Extend(), len(q.Variables)
	dates, moments := b.Attribute(momentAttribute, structure.Date), map[int64]structure.Element{}
	tuples := make([]structure.Element, 0, len(q.Tuples)+len(times))
	for i, time := range times {
		if _, ok := moments[time]; !ok {
			date := structure.FormatDate(time)
			moments[time] = b.Element(momentAttribute + ": " + date)
			if err := dates.Set(moments[time], date); err != nil {
				return q, err
			}
		}
		tuples = append(append(tuples, q.Tuples[i*arity:(i+1)*arity]...), moments[time])
	}
	q.Tuples, q.Variables = tuples, append(slices.Clip(q.Variables), "moment")
	q.Structure, err = b.Build()
	return q, err
}
