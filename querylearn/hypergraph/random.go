package hypergraph

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"folearn/internal/bitset"
)

const (
	densityBits = 24
	fullDensity = 1 << densityBits
)

// randomPools puts each item in each pool independently.
type randomPools struct {
	Pools int `json:"pools"`
	// Density is the chance that an item is in a pool, in units of 2^-24.
	Density int `json:"density"`
	// Draw counts the earlier draws in which a pool was too large.
	Draw uint64 `json:"draw,omitempty"`

	spec Spec
}

func (r *randomPools) check() error {
	if r.Pools < 1 || r.Pools > maxPools || r.Density < 1 || r.Density >= fullDensity {
		return errors.New("the number of pools or their density is out of range")
	}
	return nil
}

func (r *randomPools) pools() int { return r.Pools }
func (r *randomPools) words() int { return (r.Pools + 63) / 64 }

func (r *randomPools) withEdges(edges int) layout {
	wider := *r
	wider.spec.Edges = edges
	return &wider
}

func (r *randomPools) String() string {
	return fmt.Sprintf("random pools, each with about %.3g%% of the items", 100*float64(r.Density)/fullDensity)
}

// mix is the finaliser of SplitMix64. Stored designs depend on it.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// word returns an item's membership in the pools from 64*w on. Each binary
// digit of the density folds in one more fair word.
func (r *randomPools) word(item, w int) (in uint64) {
	const golden = 0x9e3779b97f4a7c15
	state := mix(mix(r.spec.Seed*golden+r.Draw+1) + uint64(item)<<20 + uint64(w))
	for digit := bits.TrailingZeros(uint(r.Density)); digit < densityBits; digit++ {
		state += golden
		if r.Density>>digit&1 == 1 {
			in |= mix(state)
		} else {
			in &= mix(state)
		}
	}
	if spare := 64*(w+1) - r.Pools; spare > 0 {
		in &= ^uint64(0) >> spare
	}
	return in
}

// column fills dst with the pools that hold an item.
func (r *randomPools) column(dst bitset.Set, item int) bitset.Set {
	for w := range dst {
		dst[w] = r.word(item, w)
	}
	return dst
}

func (r *randomPools) holding(set Edge) []int {
	pools, column := bitset.Full(r.Pools), bitset.New(r.Pools)
	for _, item := range set {
		pools.Keep(r.column(column, item))
	}
	return slices.Collect(pools.All)
}

func (r *randomPools) members() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		words := make([]uint64, r.spec.Items)
		var items []int
		for pool := range r.Pools {
			if pool%64 == 0 {
				for item := range words {
					words[item] = r.word(item, pool/64)
				}
			}
			items = items[:0]
			for item, in := range words {
				if in>>(pool%64)&1 == 1 {
					items = append(items, item)
				}
			}
			if !yield(pool, items) {
				return
			}
		}
	}
}
