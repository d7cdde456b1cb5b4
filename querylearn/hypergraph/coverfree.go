package hypergraph

// Cover-free families on a few symbols. A family is (s,r)-cover-free when, for
// any r symbols and any s others, some block has all of the r and none of the s.

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"folearn/internal/bitset"
)

// A family is a list of blocks: those in Blocks, or else all subsets of one size.
type family struct {
	Symbols int     `json:"symbols"`
	Subsets int     `json:"subsets,omitempty"`
	Blocks  [][]int `json:"blocks,omitempty"`
}

func (f family) size() float64 {
	if f.Subsets > 0 {
		return math.Round(binomial(f.Symbols, f.Subsets))
	}
	return float64(len(f.Blocks))
}

func (f family) largestBlock() int {
	largest := f.Subsets
	for _, block := range f.Blocks {
		largest = max(largest, len(block))
	}
	return largest
}

func (f family) list() [][]int {
	if f.Subsets > 0 {
		return combin.Combinations(f.Symbols, f.Subsets)
	}
	return f.Blocks
}

// coverFree returns the smallest known (s,r)-cover-free family on q symbols
// with at most width symbols in a block and fewer than limit blocks.
func coverFree(q, s, r, width int, limit float64) (best family, ok bool) {
	consider := func(f family) {
		if size := f.size(); size > 0 && size < limit && f.largestBlock() <= width {
			best, ok, limit = f, true, size
		}
	}
	if q < r+s {
		// So few symbols allow every monotone function of rank r.
		var blocks [][]int
		for size := 1; size <= min(r, q) && binomial(q, size) < limit; size++ {
			blocks = append(blocks, combin.Combinations(q, size)...)
			if size == min(r, q) {
				consider(family{Symbols: q, Blocks: blocks})
			}
		}
		return best, ok
	}
	consider(family{Symbols: q, Subsets: r})
	if (q-s)*int(min(binomial(q, s), maxPools)) < 16*maxPools {
		consider(family{Symbols: q, Subsets: q - s})
	}
	if r == 2 && s <= 2 && q <= 8 {
		consider(trimmed(affinePlanes(), q, s, r))
	}
	if r <= 4 && s <= 4 && q <= r+20 {
		consider(trimmed(wittDesign(r), q, s, r))
	}
	if r == 2 {
		order := nextOrder(max(s, int(math.Ceil(math.Sqrt(float64(q-1))))))
		for _, o := range []int{order, nextOrder(order + 1)} {
			// On average a circle keeps over q/(o+1) of the symbols, and each pair needs s+1 circles.
			mayBeSmaller := float64((s+1)*q*(q-1)/(o*(o+1))) < limit && float64(o*o*s) < 2*limit
			if mayBeSmaller && o*o <= maxExtension && q/(o+1) <= width {
				consider(trimmed(inversivePlane(o), q, s, r))
			}
		}
	}
	// No family is smaller than one block for each way to split r+s symbols.
	// A greedy block holds about r in r+s of the symbols.
	isQuick := q <= 64 && binomial(q, r)*binomial(q-r, s) <= maxDemands
	if isQuick && 2*binomial(r+s, r) < limit && q*r <= width*(r+s) {
		consider(greedyFamily(q, s, r))
	}
	return best, ok
}

// maxDemands keeps the greedy construction near a second.
const maxDemands = 600_000

// A demand asks for a block with all the symbols of in and none of out.
type demand struct{ in, out uint64 }

// greedyFamily adds blocks until every demand is met, each at least as useful
// as a random block is on average.
func greedyFamily(q, s, r int) family {
	var open []demand
	outs := masks(q, s)
	for _, in := range masks(q, r) {
		for _, out := range outs {
			if in&out == 0 {
				open = append(open, demand{in, out})
			}
		}
	}
	f := family{Symbols: q}
	scratch := make([]demand, len(open))
	for len(open) > 0 {
		chosen := bestBlock(append(scratch[:0], open...), q, s, r, len(f.Blocks))
		open = slices.DeleteFunc(open, func(d demand) bool { return d.in&^chosen == 0 && d.out&chosen == 0 })
		f.Blocks = append(f.Blocks, slices.Collect(bitset.Set{chosen}.All))
	}
	return f
}

// bestBlock decides the symbols in turn, from first on, by conditional
// expectation. It overwrites live.
func bestBlock(live []demand, q, s, r, first int) (block uint64) {
	p := float64(r) / float64(r+s)
	var chanceIn, chanceOut [65]float64
	for i := range chanceIn {
		chanceIn[i], chanceOut[i] = math.Pow(p, float64(i)), math.Pow(1-p, float64(i))
	}
	undecided := ^uint64(0)
	for i := range q {
		symbol := uint64(1) << ((first + i) % q)
		undecided &^= symbol
		var gain float64
		for _, d := range live {
			if (d.in|d.out)&symbol == 0 {
				continue
			}
			chance := chanceIn[bits.OnesCount64(d.in&undecided)] * chanceOut[bits.OnesCount64(d.out&undecided)]
			if d.out&symbol != 0 {
				chance = -chance
			}
			gain += chance
		}
		lost := demand{in: symbol}
		if gain > 0 {
			block |= symbol
			lost = demand{out: symbol}
		}
		live = slices.DeleteFunc(live, func(d demand) bool { return d.in&lost.in|d.out&lost.out != 0 })
	}
	return block
}

func masks(n, size int) []uint64 {
	var all []uint64
	for _, subset := range combin.Combinations(n, size) {
		var mask uint64
		for _, i := range subset {
			mask |= 1 << i
		}
		all = append(all, mask)
	}
	return all
}
