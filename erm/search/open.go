package search

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
)

// widen opens the edges on the cheapest routes of some menus. It may spend on that half of
// what the round has spent on all else, and some more to begin with.
func (r *round) widen(menus []*menu) {
	for !r.isStopped() {
		var closed []*route
		for _, m := range menus {
			m.update()
			closed, r.limited = append(closed, m.closed...), r.limited || m.limited
		}
		slices.SortStableFunc(closed, byPrice)
		var edges []*ground.Edge
		price, isQueued := int64(0), false
		for _, p := range closed {
			allowance := r.allowance(p)
			switch next := r.space.Price(p.edge); {
			case slices.Contains(edges, p.edge) || len(edges) >= r.width || isQueued && !p.isDirect():
			case price+next > allowance:
				// Later routes must wait for this one, unless it is beyond the round.
				r.limited, isQueued = true, isQueued || next < r.work/2
			case r.space.Fits(append(edges, p.edge)...):
				edges, price = append(edges, p.edge), price+next
			}
		}
		if len(edges) == 0 {
			return
		}
		before := r.space.Work
		r.open(edges)
		if r.isFirstJoin(edges[0]) && r.space.Work-before > r.sifted+tuning.FirstWork {
			r.budget.gainedAt += r.space.Work - before // the search has only now got something to try
		}
	}
}

// allowance returns the work that may go into opening the last edge of a route.
func (r *round) allowance(p *route) int64 {
	opened, patience := r.space.Work-r.rootWork-r.unfolded, r.budget.patience(r.spent())
	allowance := r.sifted/2 - opened + r.work*int64(1+r.effort*r.effort)/8
	if r.isLeading && r.effort > 0 && r.errors(r.best) > 0 {
		allowance += 2 * r.work // most gains of later rounds lie along new joins from the best formula
	}
	generous := allowance + r.work/4 + tuning.FirstWork
	switch {
	case !p.isDirect():
		return min(allowance, patience/3) // the rest is for searching in the tables
	case r.isFirstJoin(p.edge) && r.budget.hope > tuning.ShortBits:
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
	return e.IsJoin() && (e.From == r.space.Root || e.From.IsHubs() && e.From.Entry.From == r.space.Root)
}

func (r *round) open(edges []*ground.Edge) {
	r.space.Open(edges, func(jobs int, run func(int)) { r.parallel(jobs, func(_ *worker, job int) { run(job) }) })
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
		isNew := e.To == nil && !e.Failed && !e.IsAstray() && !slices.Contains(edges, e)
		if isNew && r.space.Price(e) <= allowance && r.space.Fits(append(edges, e)...) {
			edges, allowance = append(edges, e), allowance-r.space.Price(e)
		}
	}
	before := r.space.Work
	r.open(edges)
	r.unfolded += r.space.Work - before
}
