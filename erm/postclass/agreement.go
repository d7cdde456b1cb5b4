package postclass

// Whether any μ sets share a feature. The sets that do not are a cover of the
// features by their complements, so this is the minimum cover problem: a greedy
// try, and then a search on the feature that the fewest sets lack.

import (
	"cmp"
	"context"
	"slices"

	"folearn/internal/bitset"
)

// An agreement is a search for sets that share nothing, within a bound on its work.
type agreement struct {
	ctx  context.Context
	work int
}

// gaveUp reports whether the search ended early, so that nil proves nothing.
func (a *agreement) gaveUp() bool { return a.work <= 0 || a.ctx.Err() != nil }

// disagreeing returns the places of one to limit sets that share nothing of shared,
// none of them needless, or nil.
func (a *agreement) disagreeing(sets []bitset.Set, shared bitset.Set, limit int) []int {
	if shared.Empty() && len(sets) > 0 {
		return []int{0}
	}
	var chosen []int
	for left := shared; left.Count() > 0; {
		a.work -= len(sets) * len(left)
		best, fewest := -1, left.Count()
		for i, set := range sets {
			if n := set.Common(left); n < fewest {
				best, fewest = i, n
			}
		}
		if best < 0 {
			return nil // all the sets share what is left
		}
		chosen, left = append(chosen, best), left.And(sets[best])
	}
	chosen = minimal(sets, shared, chosen)
	if len(chosen) > limit {
		places := make([]int, len(sets))
		for i := range places {
			places[i] = i
		}
		chosen = minimal(sets, shared, a.search(sets, places, shared, limit))
	}
	return chosen
}

// minimal drops from the chosen sets those without which the others still share nothing.
func minimal(sets []bitset.Set, shared bitset.Set, chosen []int) []int {
	for skip := len(chosen) - 1; skip >= 0; skip-- {
		rest, left := slices.Concat(chosen[:skip], chosen[skip+1:]), shared
		for _, i := range rest {
			left = left.And(sets[i])
		}
		if left.Empty() {
			chosen = rest
		}
	}
	return chosen
}

func (a *agreement) search(sets []bitset.Set, places []int, shared bitset.Set, limit int) []int {
	a.work -= 20 + len(places)*len(shared)
	if a.gaveUp() {
		return nil
	}
	size, most := shared.Count(), 0
	var useful []int
	for _, i := range places {
		removed := size - sets[i].Common(shared)
		if removed == size {
			return []int{i}
		}
		most = max(most, removed)
		if removed > 0 && limit > 1 {
			useful = append(useful, i)
		}
	}
	if most*limit < size {
		return nil
	}
	a.work -= len(useful) * size
	rarest, fewest := 0, len(useful)+1
	for feature := range shared.All {
		lacking := 0
		for _, i := range useful {
			if !sets[i].Has(feature) {
				lacking++
			}
		}
		if lacking < fewest {
			rarest, fewest = feature, lacking
		}
	}
	first := slices.DeleteFunc(slices.Clone(useful), func(i int) bool { return sets[i].Has(rarest) })
	useful = append(first, slices.DeleteFunc(useful, func(i int) bool { return !sets[i].Has(rarest) })...)
	slices.SortStableFunc(useful[:fewest], func(i, j int) int {
		return cmp.Compare(sets[i].Common(shared), sets[j].Common(shared))
	})
	var failed []bitset.Set
	for at, i := range useful[:fewest] {
		left := shared.And(sets[i])
		a.work -= len(failed)
		if slices.ContainsFunc(failed, func(less bitset.Set) bool { return less.Within(left) }) {
			continue
		}
		if rest := a.search(sets, useful[at+1:], left, limit-1); rest != nil {
			return append(rest, i)
		}
		failed = append(failed, left)
		if a.gaveUp() {
			break
		}
	}
	return nil
}

// largestMu bounds the largest μ for which any μ of the sets share a feature.
func largestMu(ctx context.Context, sets []bitset.Set, features int) (atLeast, atMost int) {
	a := agreement{ctx: ctx, work: 50_000_000}
	all := bitset.Full(features)
	some := a.disagreeing(sets, all, Infinity)
	if some == nil {
		return Infinity, Infinity
	}
	for atMost = len(some) - 1; atLeast < atMost; atLeast++ {
		if a.disagreeing(sets, all, atLeast+1) != nil {
			return atLeast, atLeast
		}
		if a.gaveUp() {
			break
		}
	}
	return atLeast, atMost
}
