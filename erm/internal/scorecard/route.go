package scorecard

import (
	"cmp"
	"slices"

	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
)

// route is a chain of edges from the examples. The empty route is nil.
type route struct {
	before *route
	edge   *ground.Edge
	joins  int
	bits   float32
	price  float32 // the logarithm of its work over its chance of being meant
}

// extensions returns the routes that go on from the end of r, which is t.
func extensions(r *route, t *ground.Table) (routes []*route) {
	for _, e := range t.Edges {
		next := &route{before: r, edge: e, bits: e.Bits + e.Terms().Bits()}
		if r != nil {
			next.joins, next.bits = r.joins, next.bits+r.bits
		}
		if e.IsJoin() {
			next.joins++
		}
		next.price = next.bits + ground.Log2(e.Size)
		if isPlain := !e.IsJoin() || !e.Sibling && !e.Step.Closure; isPlain && next.joins <= mostJoins {
			routes = append(routes, next)
		}
	}
	return routes
}

// isFirst reports whether the route leads to the facts of an example, or to those of a
// row that it refers to, other than its peers.
func (r *route) isFirst() bool {
	e := r.edge
	if !e.IsJoin() {
		return r.before == nil && len(e.Terms()) <= 1
	}
	terms := e.Terms()
	if r.before != nil {
		terms = r.before.edge.Terms()
	}
	toPeers := len(terms) == 1 && terms[0].Relation == e.Step.Relation
	return r.joins == 1 && len(terms) <= 1 && !toPeers && !e.Step.Astray
}

// firstJoinsFit reports whether the sample is small enough for the facts that lead from its examples.
func (l *learner) firstJoinsFit() bool {
	rows := 0
	for _, r := range extensions(nil, l.space.Root) {
		if r.edge.IsJoin() && r.isFirst() {
			rows += r.edge.Size
		}
	}
	return rows <= tuning.MostRows/2 || l.size <= tuning.FirstSample
}

// open builds the tables of the first routes, and then of the cheapest others. The others together may take a few
// times the mean work of one of the first.
func (l *learner) open() {
	var queue []*route
	follow := func(r *route) (work int64) {
		before := l.space.Work
		if l.ctx.Err() != nil || before+l.space.Price(r.edge) > l.work || !l.space.Fits(r.edge) {
			return 0
		}
		l.space.Open([]*ground.Edge{r.edge}, l.parallel)
		if !r.edge.Failed {
			l.routes, queue = append(l.routes, r), append(queue, extensions(r, r.edge.To)...)
		}
		return l.space.Work - before
	}
	next := func(wanted func(*route) bool) *route {
		slices.SortStableFunc(queue, func(a, b *route) int { return cmp.Compare(a.price, b.price) })
		for i, r := range queue {
			if wanted(r) {
				queue = slices.Delete(queue, i, i+1)
				return r
			}
		}
		return nil
	}
	queue = extensions(nil, l.space.Root)
	var work int64
	for r := next((*route).isFirst); r != nil; r = next((*route).isFirst) {
		work += follow(r)
	}
	left := tuning.FirstWork + joinWork*work/int64(max(1, len(l.routes)))
	for range l.further {
		if r := next(func(r *route) bool { return l.space.Price(r.edge) <= left }); r != nil {
			left -= follow(r)
		}
	}
}
