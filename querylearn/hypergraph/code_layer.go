package hypergraph

// Decoding one layer of an exact design. A set of symbols that lies in a negative
// block grows only by a symbol outside that block, as in the search for a hitting
// set. Large blocks, which a high rank calls for, leave few such symbols.

import (
	"context"
	"slices"

	"folearn/internal/lists"
)

type layerSearch struct {
	*code
	ctx        context.Context
	negativeAt [][]int // by symbol, the negative blocks
	depth      []int   // by block, how many symbols of the growing set it has
	tried      []bool  // by symbol: an earlier branch has the sets with it
	images     []Edge
}

// decodeLayer returns the minimal sets of symbols that lie in no negative
// block. It fails if they are too many or leave a positive block unexplained.
func (c *code) decodeLayer(ctx context.Context, positive []bool) ([]Edge, bool) {
	s := layerSearch{code: c, ctx: ctx, depth: make([]int, len(positive)), tried: make([]bool, c.field.order)}
	for _, blocks := range c.blocksAt {
		s.negativeAt = append(s.negativeAt, lists.Filter(blocks, func(b int) bool { return !positive[b] }))
	}
	explained := make([]bool, len(positive))
	for size := 1; size <= c.spec.Rank; size++ {
		s.extend(make(Edge, 0, size), nil, size)
		if len(s.images) > c.spec.Edges {
			break
		}
		for _, image := range s.images {
			for _, b := range c.blocksHolding(image) {
				explained[b] = true
			}
		}
		if slices.Equal(explained, positive) {
			return s.images, true
		}
	}
	return nil, false
}

// extend finds the images of up to size symbols that hold set, which lies in
// the negative block around. All smaller images must be known.
func (s *layerSearch) extend(set Edge, around []int, size int) {
	if s.ctx.Err() != nil {
		return
	}
	var branches []int
	for symbol := 0; symbol < len(s.tried) && len(s.images) <= s.spec.Edges; symbol++ {
		if len(around) > 0 && around[0] == symbol {
			around = around[1:]
			continue
		}
		if s.tried[symbol] {
			continue
		}
		larger, negative := append(set, symbol), s.negativeAt[symbol]
		at := slices.IndexFunc(negative, func(b int) bool { return s.depth[b] == len(set) })
		if at < 0 && !larger.holdsAny(s.images) {
			s.images = append(s.images, slices.Sorted(slices.Values(larger)))
		}
		if len(larger) == size {
			continue
		}
		s.tried[symbol], branches = true, append(branches, symbol)
		if at >= 0 {
			s.deepen(negative, 1)
			s.extend(larger, s.blocks[negative[at]], size)
			s.deepen(negative, -1)
		}
	}
	for _, symbol := range branches {
		s.tried[symbol] = false
	}
}

func (s *layerSearch) deepen(blocks []int, by int) {
	for _, b := range blocks {
		s.depth[b] += by
	}
}
