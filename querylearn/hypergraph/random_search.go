package hypergraph

// Decoding a randomised design. An item of an edge is more often in the
// positive pools that are still unexplained than in the negative ones. So one
// pass ranks the items, an edge grows from the best of them, and the pools that
// it explains are set aside before the next pass. Where that items nowhere the
// search widens, within a budget of work that is linear in the items.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

type randomSearch struct {
	*randomPools
	ctx      context.Context
	positive []bool
	negative bitset.Set
	slack    int        // the results that may be wrong
	xLogX    []float64  // a table of x log x
	columns  bitset.Set // of all the items, if they are few enough to keep

	width      int  // items that are extended at each step
	shortlist  int  // items that are kept from a pass
	thorough   bool // the best sets look for partners among all the items
	work       int  // what is left of the budget
	incomplete bool // something was left untried
	visited    map[string]bool
	known      []Edge // if not nil, a few sets that hold none of these are enough
	closest    []Edge
	fewest     int // results that closest contradicts
}

func (r *randomPools) newSearch(ctx context.Context, positive []bool, slack int) *randomSearch {
	s := &randomSearch{randomPools: r, ctx: ctx, positive: positive, slack: slack, fewest: math.MaxInt}
	s.negative = bitset.Where(positive, func(result bool) bool { return !result })
	s.xLogX = make([]float64, r.Pools+1)
	for x := 1; x <= r.Pools; x++ {
		s.xLogX[x] = float64(x) * math.Log(float64(x))
	}
	if words := r.words(); r.spec.Items*words <= maxCachedWords {
		s.columns = make(bitset.Set, r.spec.Items*words)
		for item := range r.spec.Items {
			r.column(s.columns[item*words:][:words], item)
		}
	}
	s.work = (10_000_000 + 5*passCost*r.spec.Edges*r.spec.Rank*r.spec.Items) * r.words()
	return s
}

// passCost is the price of drawing a word of pools, against 1 for reading it.
const passCost = 8

const maxCachedWords = 1 << 24

func (r *randomPools) search(ctx context.Context, positive []bool, slack int) ([]Edge, bool) {
	s := r.newSearch(ctx, positive, slack)
	for s.width = 4; !s.mustStop(); s.width *= 4 {
		s.shortlist, s.incomplete, s.visited = 256*s.width, false, map[string]bool{}
		s.thorough = s.width > 4
		if s.cover(nil) {
			return s.needed(s.closest), true
		}
		if !s.incomplete {
			return s.closest, s.work > 0
		}
	}
	return s.closest, false
}

func (s *randomSearch) mustStop() bool { return s.work <= 0 || s.ctx.Err() != nil }

// unexplained returns the positive pools that hold none of edges, and the
// number of negative pools that hold one.
func (s *randomSearch) unexplained(edges []Edge) (open bitset.Set, wrong int) {
	open = make(bitset.Set, s.words())
	for _, pool := range contradicted(s.randomPools, edges, s.positive) {
		if s.positive[pool] {
			open.Add(pool)
		} else {
			wrong++
		}
	}
	return open, wrong
}

// cover adds edges until they fit the results, and leaves them in s.closest.
func (s *randomSearch) cover(edges []Edge) bool {
	open, wrong := s.unexplained(edges)
	if total := wrong + open.Count(); total < s.fewest {
		s.closest, s.fewest = edges, total
	}
	if s.fewest <= s.slack {
		return true
	}
	left, key := s.spec.Edges-len(edges), fmt.Sprint(sorted(edges))
	isDeadEnd := left == 0 || wrong > s.slack
	if isDeadEnd || s.visited[key] || s.mustStop() {
		return false
	}
	s.visited[key] = true
	// One of the edges that are left explains at least its share.
	share := (open.Count() - (s.slack - wrong) + left - 1) / left
	sets := s.possibleEdges(open, share, false)
	s.incomplete = s.incomplete || len(sets) > s.width/2
	for _, set := range sets[:min(len(sets), s.width/2)] {
		if s.cover(append(slices.Clip(edges), set)) {
			return true
		}
	}
	return false
}

// needed drops the edges without which the rest still fit.
func (s *randomSearch) needed(edges []Edge) []Edge {
	for i := len(edges) - 1; i >= 0; i-- {
		if rest := without(edges, i); s.fits(rest) {
			edges = rest
		}
	}
	return edges
}

func (s *randomSearch) fits(edges []Edge) bool {
	return len(contradicted(s.randomPools, edges, s.positive)) <= s.slack
}

// A ratedItem is an item with its counts in the open and the negative pools.
type ratedItem struct {
	item           int
	column         bitset.Set
	open, negative int
	score          float64
}

func byScore(a, b ratedItem) int { return cmp.Or(cmp.Compare(b.score, a.score), a.item-b.item) }

// rate fills in the counts, and scores by the signed log-likelihood ratio that
// the item leans to the open pools. With none open, fewer negatives are better.
func (s *randomSearch) rate(l *ratedItem, open, negative bitset.Set, opens, negatives int) {
	u, v := l.column.Common(open), l.column.Common(negative)
	l.open, l.negative, l.score = u, v, -float64(v)
	if opens == 0 || negatives == 0 {
		l.score += float64(u)
		return
	}
	f := s.xLogX
	l.score = f[u] + f[v] + f[opens-u] + f[negatives-v] - f[u+v] - f[opens+negatives-u-v] -
		f[opens] - f[negatives] + f[opens+negatives]
	if u*negatives < v*opens {
		l.score = -l.score
	}
}

// pass returns the best items among those in at least share open pools.
func (s *randomSearch) pass(open, negative bitset.Set, share int) []ratedItem {
	s.work -= passCost * s.spec.Items * s.words()
	opens, negatives := open.Count(), negative.Count()
	var best []ratedItem
	floor := math.Inf(-1)
	trim := func() {
		if len(best) > s.shortlist {
			slices.SortFunc(best, byScore)
			best, floor, s.incomplete = best[:s.shortlist], best[s.shortlist].score, true
		}
	}
	column := make(bitset.Set, s.words())
	for item := range s.spec.Items {
		if item%itemsPerCheck == 0 && s.ctx.Err() != nil {
			break
		}
		l := ratedItem{item: item}
		if s.columns != nil {
			l.column = s.columns[item*len(column):][:len(column)]
		} else {
			l.column = s.column(column, item)
		}
		s.rate(&l, open, negative, opens, negatives)
		if l.open >= share && l.score > floor {
			if s.columns == nil {
				l.column = slices.Clone(column)
			}
			best = append(best, l)
			if len(best) == 2*s.shortlist {
				trim()
			}
		}
	}
	trim()
	return best
}

// possibleEdges finds sets that lie in at least share open pools and in no more
// negative pools than the slack, those that explain most first. It extends such
// a set further only if supersets are asked for.
func (s *randomSearch) possibleEdges(open bitset.Set, share int, supersets bool) []Edge {
	type found struct {
		set  Edge
		gain int
	}
	var all []found
	var grow func(set Edge, items []ratedItem, open, negative bitset.Set)
	grow = func(set Edge, items []ratedItem, open, negative bitset.Set) {
		s.work -= (len(items) + 100) * s.words()
		opens, negatives := open.Count(), negative.Count()
		var next []ratedItem
		for _, l := range items {
			s.rate(&l, open, negative, opens, negatives)
			if l.open < share || slices.Contains(set, l.item) {
				continue
			}
			if l.negative <= s.slack {
				if set.with(l.item).holdsAny(s.known) {
					continue
				}
				s.work -= 100
				all = append(all, found{set.with(l.item), l.open - l.negative})
			}
			// A wrong result can make part of an edge look like an edge.
			if len(set)+1 < s.spec.Rank && (l.negative > 0 || supersets) {
				next = append(next, l)
			}
		}
		s.work -= 20 * len(next)
		slices.SortFunc(next, byScore)
		for i, l := range next {
			hasEnough := s.known != nil && len(all) > 10*maxRivals
			if i == s.width || hasEnough || s.mustStop() {
				s.incomplete = true
				break
			}
			open, negative, partners := open.And(l.column), negative.And(l.column), next[i+1:]
			if s.thorough && i == 0 && s.spec.Items > s.shortlist {
				// An item may stand out only beside the rest of its edge.
				partners = s.pass(open, negative, share)
			}
			grow(set.with(l.item), partners, open, negative)
		}
	}
	grow(nil, s.pass(open, s.negative, share), open, s.negative)
	slices.SortStableFunc(all, func(a, b found) int {
		return cmp.Or(b.gain-a.gain, len(a.set)-len(b.set), slices.Compare(a.set, b.set))
	})
	return slices.CompactFunc(lists.Map(all, func(f found) Edge { return f.set }), slices.Equal)
}

// maxRivals bounds the other hypergraphs that a decoding lists.
const maxRivals = 10

// rivals looks for other hypergraphs that fit as edges do: with one edge
// exchanged, or with one more that the pools never show.
func (r *randomPools) rivals(ctx context.Context, edges []Edge, positive []bool) [][]Edge {
	s := r.newSearch(ctx, positive, r.spec.Errors)
	var found [][]Edge
	try := func(rest, sets []Edge) {
		for _, set := range sets {
			rival := sorted(append(slices.DeleteFunc(slices.Clone(rest), set.within), set))
			isOther := !set.holdsAny(rest) && !slices.EqualFunc(rival, edges, slices.Equal)
			if len(found) < maxRivals && isOther && s.fits(rival) {
				found = append(found, rival)
			}
		}
	}
	s.shortlist = 4096
	s.width = int(math.Pow(256, 1/float64(max(1, r.spec.Rank-1))))
	for i := range edges {
		rest := without(edges, i)
		open, _ := s.unexplained(rest)
		try(rest, s.possibleEdges(open, open.Count()-s.slack, true))
	}
	s.known = edges
	if len(edges) < r.spec.Edges {
		try(edges, s.possibleEdges(make(bitset.Set, s.words()), 0, false))
	}
	return found
}
