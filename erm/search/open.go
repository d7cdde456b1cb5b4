package search

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
)

// widen opens the edges on the cheapest routes of some menus. It may spend on that half of
// what the round has spent on all else, and some more to begin with.
func (r *round) widen(menus []*menu, isLeading bool) {
	for !r.isStopped() {
		var closed []*route
		for _, m := range menus {
			m.update()
			closed = append(closed, m.closed...)
			r.limited = r.limited || m.limited
		}
		slices.SortStableFunc(closed, byPrice)
		edges := r.affordable(closed, isLeading)
		if len(edges) == 0 {
			return
		}
		work := r.open(edges)
		if r.isFirstJoin(edges[0]) && work > r.sifted+tuning.FirstWork {
			r.budget.gainedAt += work // the search has only now got something to try
		}
	}
}

// affordable returns the last edges of the first routes, as far as there is work and memory for them.
func (r *round) affordable(routes []*route, isLeading bool) []*ground.Edge {
	var edges []*ground.Edge
	var total int64
	// isWaiting is set once a route must wait for more work. Indirect routes then wait behind it.
	isWaiting := false
	for _, p := range routes {
		if len(edges) >= r.width {
			break
		}
		price := r.space.Price(p.edge)
		switch {
		case slices.Contains(edges, p.edge) || isWaiting && !p.isDirect():
		case total+price > r.allowance(p, isLeading):
			r.limited = true
			isWaiting = isWaiting || price < r.work/2 // a dearer one is beyond this round
		case r.space.Fits(append(edges, p.edge)...):
			edges = append(edges, p.edge)
			total += price
		}
	}
	return edges
}

// allowance returns the work that may go into opening the last edge of a route.
func (r *round) allowance(p *route, isLeading bool) int64 {
	opened, patience := r.space.Work-r.rootWork-r.unfolded, r.budget.patience(r.spent())
	allowance := r.sifted/2 - opened + r.work*int64(1+r.effort*r.effort)/8
	if isLeading && r.effort > 0 && r.errors(r.best) > 0 {
		allowance += 2 * r.work // most gains of later rounds lie along new joins from the best formula
	}
	generous := allowance + r.work/4 + tuning.FirstWork
	switch {
	case !p.isDirect():
		return min(allowance, patience/3) // the rest is for searching in the tables
	case r.isFirstJoin(p.edge) && r.budget.prospect > tuning.ShortBits:
		if r.best.Op == feature.Truth && len(r.visited) > 1 {
			generous += patience / 4 // without these, nothing is in sight
		}
		return min(generous, r.budget.left(r.spent()))
	case p.edge.Terms() == nil && r.errors(r.best) > 0:
		return min(generous, max(patience, tuning.FirstWork))
	}
	return min(allowance+r.work/8, patience/3)
}

// isFirstJoin reports whether an edge is a join from the examples' own elements.
func (r *round) isFirstJoin(e *ground.Edge) bool {
	from := e.From
	if from.IsHubs() {
		from = from.Entry.From
	}
	return e.IsJoin() && from == r.space.Root
}

// open builds the tables of some edges, and returns the work that it took.
func (r *round) open(edges []*ground.Edge) int64 {
	before := r.space.Work
	r.space.Open(edges, func(jobs int, run func(int)) { r.parallel(jobs, func(_ *worker, job int) { run(job) }) })
	return r.space.Work - before
}

// unfoldParts returns f with the joins opened of which it only asks whether they have rows, or how many.
func (r *round) unfoldParts(f *feature.Feature) *feature.Feature {
	if f != r.best {
		return f.Unfolded()
	}
	r.unfold(f.Folded(), r.budget.patience(r.spent())/3)
	r.best = f.Unfolded()
	return r.best
}

// unfold opens some joins that the labels have chosen, so that more can be said about their rows.
func (r *round) unfold(chosen []*ground.Edge, allowance int64) {
	var edges []*ground.Edge
	for _, e := range chosen {
		isNew := e.IsClosed() && !e.LeadsToMembers() && !slices.Contains(edges, e)
		if isNew && r.space.Price(e) <= allowance && r.space.Fits(append(edges, e)...) {
			edges = append(edges, e)
			allowance -= r.space.Price(e)
		}
	}
	r.unfolded += r.open(edges)
}
