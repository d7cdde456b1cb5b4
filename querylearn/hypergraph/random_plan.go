package hypergraph

// Randomised designs are sized for a decoder that returns the fewest edges that fit,
// so the hidden hypergraph need only differ from its rivals with no more edges.
// That takes about half the pools that a cover-free argument asks for.

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// planRandom returns the smallest randomised design, or nil if it is too large.
func planRandom(spec Spec) *randomPools {
	var best *randomPools
	for _, density := range densities(spec) {
		p := float64(density) / fullDensity
		if maxPools*math.Pow(p, float64(spec.Rank))*math.Pow(1-p, float64(spec.Edges-1)) < 1-spec.Failure {
			continue // most likely no pool would hold an edge without the other edges
		}
		rivals := hardRivals(spec, p)
		limit := maxPools
		if best != nil {
			limit = best.Pools - 1
		}
		enough := func(pools int) bool { return logFailure(rivals, pools, spec.Errors) <= math.Log(spec.Failure) }
		if enough(limit) {
			best = &randomPools{Pools: sort.Search(limit, enough), Density: density, spec: spec}
		}
	}
	return best
}

// densities lists the densities to try. Round ones are quicker to draw.
func densities(spec Spec) []int {
	// At the highest, one pool in a million is over the cap.
	highest := sort.Search(fullDensity, func(density int) bool {
		size := distuv.Binomial{N: float64(spec.Items), P: float64(density+1) / fullDensity}
		return size.Survival(float64(spec.capacity())) > 0.5/maxPools
	})
	var all []int
	for step := fullDensity / 32; step >= fullDensity/4096; step /= 16 {
		for density := step; density < min(32*step, highest); density += step {
			all = append(all, density)
		}
	}
	if highest > 0 && highest < fullDensity {
		all = append(all, highest)
	}
	return all
}

// maxCounted bounds the items times the pools of a design whose pools must be counted.
const maxCounted = 1 << 33

// obeyCap draws the pools again until none is too large.
func (r *randomPools) obeyCap(ctx context.Context) error {
	if r.spec.capacity() == r.spec.Items {
		return nil
	}
	if int64(r.spec.Items)*int64(r.Pools) > maxCounted {
		return fmt.Errorf("%d items in %d random pools are too many to hold to a pool size: their product may be %d",
			r.spec.Items, r.Pools, int64(maxCounted))
	}
	for r.overflows(ctx) {
		r.Draw++
	}
	return ctx.Err()
}

func (r *randomPools) overflows(ctx context.Context) bool {
	for w := range r.words() {
		var sizes [64]int
		for item := range r.spec.Items {
			if item%itemsPerCheck == 0 && ctx.Err() != nil {
				return false
			}
			for in := r.word(item, w); in != 0; in &= in - 1 {
				sizes[bits.TrailingZeros64(in)]++
			}
		}
		if slices.Max(sizes[:]) > r.spec.capacity() {
			return true
		}
	}
	return false
}

// itemsPerCheck is how many items a pass takes between two checks of its context.
const itemsPerCheck = 1 << 10

// A rival is a kind of wrong answer: how many there are of it, and the chance
// that one pool tells it from the truth.
type rival struct{ logCount, differs float64 }

// hardRivals lists the rivals that are hardest to rule out. In each of j edges that share
// core items, they replace the old other items by fresh ones. The remaining edges are single items, since those
// make the most pools positive.
func hardRivals(spec Spec, p float64) []rival {
	s, r := spec.Edges, spec.Rank
	power := func(x float64, n int) float64 { return math.Pow(x, float64(n)) }
	logBinomial := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	rivals := []rival{{math.Log(float64(s)), power(1-p, s-1) * power(p, r)}} // an edge that no pool shows
	for j := 1; j <= s; j++ {
		orders, _ := math.Lgamma(float64(j + 1))
		for core := range r {
			for old := 0; old <= r-core; old++ {
				for fresh := 0; fresh <= r-core; fresh++ {
					// Only a single edge with a core may just gain or just lose items.
					isNested := core > 0 && j == 1 && old != fresh
					if min(old, fresh) == 0 && !isNested {
						continue
					}
					x, y := 1-power(1-power(p, old), j), 1-power(1-power(p, fresh), j)
					// No other edge makes more pools positive than a single item does, so any j of the s will do.
					count := logBinomial(s, j) + logBinomial(core+old, core) + float64(j)*logBinomial(spec.Items, fresh) - orders
					rivals = append(rivals, rival{count, power(1-p, s-j) * power(p, core) * (x*(1-y) + y*(1-x))})
				}
			}
		}
	}
	return rivals
}

// logFailure is the union bound on some rival differing in so few pools that
// wrong results can hide it.
func logFailure(rivals []rival, pools, wrong int) float64 {
	m, few := float64(pools), float64(2*wrong)
	terms := make([]float64, len(rivals))
	for i, r := range rivals {
		terms[i] = r.logCount
		if mean := m * r.differs; few < mean {
			// The binomial tail is below a geometric series from its last term.
			ratio := few * (1 - r.differs) / ((m - few + 1) * r.differs)
			terms[i] += distuv.Binomial{N: m, P: r.differs}.LogProb(few) - math.Log1p(-ratio)
		}
	}
	return floats.LogSumExp(terms)
}
