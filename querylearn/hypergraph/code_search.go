package hypergraph

// Decoding an exact design. Each layer is decoded on its own few symbols, which
// shows the images of the edges. Another edge can hide an edge's image in at
// most r(Degree-1) layers, so every edge is seen in a known number of them: the
// quorum. One pass over the items keeps those that reach it, and an edge grows
// from them only while it still does. The design is cover-free, so a minimal
// set that avoids the negative pools is an edge, and is never taken back.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"folearn/internal/bitset"
)

type codeSearch struct {
	*code
	ctx      context.Context
	positive []bool
	slack    int      // the results that may be wrong
	open     [][]Edge // by layer, the images that no found edge accounts for
	work     int      // what is left; it only limits a search beyond the design's promise
}

func (c *code) search(ctx context.Context, positive []bool, slack int) ([]Edge, bool) {
	s := codeSearch{code: c, ctx: ctx, positive: positive, slack: slack, open: make([][]Edge, c.Layers), work: math.MaxInt}
	if slack > c.spec.Errors {
		s.work = 100_000_000
	}
	undecoded := 0
	for layer := range c.Layers {
		images, ok := c.decodeLayer(ctx, positive[layer*len(c.blocks):][:len(c.blocks)])
		s.open[layer] = images
		if !ok {
			undecoded++
		}
		if undecoded > slack {
			return nil, true
		}
	}
	var edges []Edge
	// Most edges are seen in most layers, and then few items need a look.
	enough := max(s.quorum, 2*c.Layers/3)
	items := s.scan(enough)
	unexplained := bitset.Of(positive)
	for len(edges) < c.spec.Edges && unexplained.Count() > c.spec.Errors {
		edge := s.grow(nil, items, edges)
		if edge == nil && enough == s.quorum {
			break
		}
		if edge == nil {
			enough = s.quorum
			items = s.scan(enough)
			continue
		}
		edges = append(edges, edge)
		for _, pool := range c.holding(edge) {
			unexplained.Delete(pool)
		}
		for layer, images := range s.open {
			image := c.image(edge, layer)
			s.open[layer] = slices.DeleteFunc(images, func(other Edge) bool { return slices.Equal(other, image) })
		}
	}
	return edges, s.work > 0
}

// A candidate is an item with its symbol in each layer.
type candidate struct {
	item, votes int
	word        []int32
}

// allowedSymbols marks, by layer, the symbols that keep set inside an open image.
func (s *codeSearch) allowedSymbols(set Edge) [][]uint8 {
	marks := make([][]uint8, s.Layers)
	for layer, images := range s.open {
		marks[layer] = make([]uint8, s.field.order)
		own := s.image(set, layer)
		for _, image := range images {
			if own.within(image) {
				for _, symbol := range image {
					marks[layer][symbol] = 1
				}
			}
		}
	}
	return marks
}

// scan returns the items whose symbol is in an open image in enough layers.
// The items of a run differ in the constant term alone, so in each layer a
// symbol gives its vote to just one of them.
func (s *codeSearch) scan(enough int) []candidate {
	shown := make([][]int, s.Layers)
	for layer, images := range s.open {
		shown[layer] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(images...))))
	}
	var found []candidate
	var digits []int
	votes := make([]int, s.field.order)
	for first := 0; first < s.spec.Items && s.ctx.Err() == nil; first += len(votes) {
		clear(votes)
		digits = s.digits(digits[:0], first)
		needed := enough
		for layer, symbols := range shown {
			base := s.evaluate(digits, layer)
			if s.atInfinity(layer) {
				if slices.Contains(symbols, base) {
					needed--
				}
				continue
			}
			base = s.field.neg(base)
			for _, symbol := range symbols {
				votes[s.field.add(symbol, base)]++
			}
		}
		for digit, count := range votes {
			if count >= needed && first+digit < s.spec.Items {
				digits[0] = digit
				word := make([]int32, s.Layers)
				for layer := range word {
					word[layer] = int32(s.evaluate(digits, layer))
				}
				found = append(found, candidate{item: first + digit, word: word})
			}
		}
	}
	return found
}

// grow returns an edge that is not yet known, made of set and some of items.
func (s *codeSearch) grow(set Edge, items []candidate, known []Edge) Edge {
	marks := s.allowedSymbols(set)
	s.work -= (len(items) + s.field.order) * s.Layers
	var fit []candidate
	for _, it := range items {
		it.votes = 0
		for layer, symbol := range it.word {
			it.votes += int(marks[layer][symbol])
		}
		if it.votes >= s.quorum {
			fit = append(fit, it)
		}
	}
	slices.SortFunc(fit, func(a, b candidate) int { return cmp.Or(b.votes-a.votes, a.item-b.item) })
	for i, it := range fit {
		larger := set.with(it.item)
		switch {
		case s.work <= 0 || s.ctx.Err() != nil:
			return nil
		case larger.holdsAny(known):
		case s.avoidsNegatives(larger):
			return s.shrink(larger)
		case len(larger) < s.spec.Rank:
			if edge := s.grow(larger, fit[i+1:], known); edge != nil {
				return edge
			}
		}
	}
	return nil
}

func (s *codeSearch) avoidsNegatives(set Edge) bool {
	negative := 0
	for _, pool := range s.holding(set) {
		if !s.positive[pool] {
			negative++
		}
	}
	return negative <= s.slack
}

// shrink drops items for as long as the set avoids the negative pools.
func (s *codeSearch) shrink(set Edge) Edge {
	for i := len(set) - 1; i >= 0 && len(set) > 1; i-- {
		if smaller := without(set, i); s.avoidsNegatives(smaller) {
			set = smaller
		}
	}
	return set
}
