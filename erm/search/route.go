package search

import (
	"cmp"
	"math"
	"slices"

	"folearn/erm/internal/ground"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
)

// route is a chain of edges along which the search looks ahead, since a join may gain
// nothing until the literal after it. The empty route is nil.
type route struct {
	before       *route
	edge         *ground.Edge
	bits         float32 // of writing it
	unlikeliness float32 // the bits against its being meant
	// price is the logarithm of the work that it takes, over its chance of being meant.
	price float32
	joins int
}

func (p *route) then(e *ground.Edge, startRows int) *route {
	next := &route{edge: e}
	if p != nil {
		*next = *p
		next.before, next.edge = p, e
	}
	// Work counts for more than length, since a small table is soon opened.
	bits := e.Terms().Bits()
	next.bits += bits
	next.unlikeliness += bits / 2
	var growth float32
	if e.IsJoin() {
		next.bits = next.bits + e.Bits + tuning.LiteralBits
		next.joins++
		next.unlikeliness += 2 * e.Bits / 3
		if e.IsUnlikeSibling() {
			next.unlikeliness += tuning.LiteralBits
		}
		if e.IsSameForAll() {
			next.unlikeliness += tuning.RareBits
		}
		growth = ground.Log2(e.Size) - ground.Log2(startRows)
	}
	// More rows take more work, and few rows can explain little.
	next.price = max(next.price, next.unlikeliness+max(growth, -growth/2))
	return next
}

// isDirect reports whether the route takes one plain step from the table's own columns.
func (p *route) isDirect() bool {
	return p.joins <= 1 && !p.edge.IsUnlikeSibling() && isPlainStep(p.edge)
}

// isPlainStep reports whether an edge stays in the example's surroundings, and starts at most one term away.
func isPlainStep(e *ground.Edge) bool {
	return !e.LeadsToMembers() && !e.IsSameForAll() && len(e.Terms()) <= 1
}

// frontier holds the routes from one table that the round's effort allows.
type frontier struct {
	open    []*route // whose tables exist
	closed  []*route // whose last edge has yet to be opened, the cheapest first
	beyond  []*route // that are too dear, unless their last edge is opened for another reason
	rows    int
	horizon float32 // the highest price
	most    int     // the number of routes
	// limited is set once a route was left out.
	limited bool
}

func (r *round) newFrontier(t *ground.Table) *frontier {
	o := &frontier{rows: t.Rows, horizon: float32(math.Inf(1)), most: 8 * r.width}
	o.extend(nil, t)
	for _, p := range o.closed {
		if p.joins > 0 {
			o.horizon = min(o.horizon, p.price+float32(tuning.ReachStep+(tuning.ReachStep-1)*r.effort))
		}
	}
	return o
}

func (o *frontier) extend(p *route, from *ground.Table) {
	for _, e := range from.Edges {
		// Where there are few routes, the search can look far along them.
		if next := p.then(e, o.rows); next.price <= o.horizon || len(o.open) < o.room(next) {
			o.closed = append(o.closed, next)
		} else {
			o.beyond, o.limited = append(o.beyond, next), true
		}
	}
}

// room returns how many routes there may be, for this one to be among them.
func (o *frontier) room(p *route) int {
	if p.price > o.horizon {
		return o.most / 4
	}
	return o.most
}

// update follows the edges that have been opened since the last call.
func (o *frontier) update() {
	for {
		slices.SortStableFunc(o.closed, byPrice)
		o.closed = slices.DeleteFunc(o.closed, func(p *route) bool { return p.edge.Failed })
		kept := len(o.closed)
		for kept > 0 && kept+len(o.open) > o.room(o.closed[kept-1]) {
			kept, o.limited = kept-1, true
			o.beyond = append(o.beyond, o.closed[kept])
		}
		var opened []*route
		isOpen := func(p *route) bool {
			if p.edge.To != nil {
				opened = append(opened, p)
			}
			return p.edge.To != nil
		}
		o.closed = slices.DeleteFunc(o.closed[:kept], isOpen)
		o.beyond = slices.DeleteFunc(o.beyond, func(p *route) bool { return p.joins > 1 || p.edge.Sibling || isOpen(p) })
		if len(opened) == 0 {
			return
		}
		for _, p := range opened {
			o.open = append(o.open, p)
			o.extend(p, p.edge.To)
		}
	}
}

func byPrice(a, b *route) int { return cmp.Compare(a.price, b.price) }

// below returns the rows at the route's end that lie below those of a hole, and how many of
// them, from the first on, belong to examples in error.
func (p *route) below(h *sieve.Hole) (rows []int32, wanted int) {
	if p == nil {
		return h.Rows, h.Wanted
	}
	rows, wanted = p.before.below(h)
	return sieve.Descend(p.edge, rows, wanted)
}
