package hypergraph

// Exact designs, by the hashing reduction of Abasi, Bshouty and Mazzawi. Each
// layer hashes the items to a few symbols and pools them by a small cover-free
// family. The hashes are the places of a Reed-Solomon code: two items collide in
// fewer than Degree layers, so some layer separates any r items from any s others,
// and the whole is cover-free.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"folearn/internal/lists"
)

// A code is an exact design: a number of layers, each pooled by the same family.
type code struct {
	// Degree is the number of digits of an item, read as a polynomial. With
	// one digit an item is its own symbol in every layer.
	Degree int    `json:"digits"`
	Layers int    `json:"layers"`
	Inner  family `json:"family"`

	spec     Spec
	quorum   int // the layers that surely show an edge
	field    field
	blocks   [][]int
	blocksAt [][]int // by symbol
}

// maxDegree is the number of binary digits of maxItems.
const maxDegree = 27

func layersNeeded(spec Spec, degree int) int {
	return spec.Edges*spec.Rank*(degree-1) + 2*spec.Errors + 1
}

// planCode returns the smallest exact design with fewer than limit pools, or nil.
func planCode(ctx context.Context, spec Spec, limit int) *code {
	var best *code
	consider := func(degree, q int) {
		if ctx.Err() != nil {
			return
		}
		layers := layersNeeded(spec, degree)
		perSymbol := (spec.Items + q - 1) / q
		if degree > 1 && layers > q {
			// The place at infinity shows the leading digit, which is uneven.
			perSymbol = max(perSymbol, int(math.Pow(float64(q), float64(degree-1))))
		}
		width := q
		if spec.capacity() < spec.Items {
			width = spec.capacity() / perSymbol
		}
		if inner, ok := coverFree(q, spec.Edges, spec.Rank, width, float64(limit)/float64(layers)); ok {
			best = &code{Degree: degree, Layers: layers, Inner: inner}
			limit = layers * int(inner.size())
		}
	}
	for degree := 2; degree <= maxDegree; degree++ {
		root := int(math.Ceil(math.Pow(float64(spec.Items), 1/float64(degree)) - 1e-9))
		least := nextOrder(max(root, layersNeeded(spec, degree)-1, spec.Edges+spec.Rank))
		for _, q := range orders(spec, least) {
			if q < spec.Items {
				consider(degree, q)
			}
		}
		if layersNeeded(spec, degree) > root {
			break // more digits would only add layers
		}
	}
	if spec.Items <= maxPools {
		if best != nil {
			limit++ // on a tie, pools without hashing are smaller
		}
		consider(1, spec.Items)
	}
	if best != nil {
		best.prepare(spec)
	}
	return best
}

// orders lists the field sizes worth trying: the least, and under a cap on pool
// size those at which blocks of a few symbols, or circles, first fit.
func orders(spec Spec, least int) []int {
	qs := []int{least}
	if spec.capacity() == spec.Items {
		return qs
	}
	qs = append(qs, nextOrder(least+1))
	for width := spec.Rank; width <= min(28, spec.capacity()); width++ {
		perSymbol := spec.capacity() / width
		q := (spec.Items + perSymbol - 1) / perSymbol
		hasCircles := spec.Rank == 2 && q <= maxExtension
		if q > least && (width == spec.Rank || hasCircles) {
			qs = append(qs, nextOrder(q))
		}
	}
	slices.Sort(qs)
	return slices.Compact(qs)
}

// check validates a code that was read from a file.
func (c *code) check(spec Spec) error {
	q := c.Inner.Symbols
	switch {
	case c.Degree < 1, c.Degree > maxDegree, q < 2, q > maxPools, c.Inner.Subsets < 0:
		return errors.New("the number of digits or symbols is out of range")
	case math.Pow(float64(q), float64(c.Degree)) < float64(spec.Items):
		return errors.New("the code has too few words for the items")
	case c.Layers < layersNeeded(spec, c.Degree):
		return errors.New("the code has too few layers for the edges, rank and errors")
	case c.Degree > 1 && (characteristic(q) == 0 || c.Layers > q+1):
		return errors.New("no such code exists")
	}
	blocks := c.Inner.size()
	if blocks < 1 || blocks*float64(c.Layers) > maxPools || blocks*float64(c.Inner.Subsets) > 16*maxPools {
		return errors.New("the number of pools is out of range")
	}
	for _, block := range c.Inner.Blocks {
		for i, symbol := range block {
			increases := i == 0 || symbol > block[i-1]
			if !increases || symbol < 0 || symbol >= q {
				return fmt.Errorf("the block %v is not an increasing list of symbols below %d", block, q)
			}
		}
	}
	return nil
}

func (c *code) prepare(spec Spec) {
	c.spec, c.blocks = spec, c.Inner.list()
	c.quorum = c.Layers - (spec.Edges-1)*spec.Rank*(c.Degree-1) - spec.Errors
	c.field = field{order: c.Inner.Symbols}
	if c.Degree > 1 {
		c.field = newField(c.Inner.Symbols)
	}
	c.blocksAt = make([][]int, c.Inner.Symbols)
	for b, block := range c.blocks {
		for _, symbol := range block {
			c.blocksAt[symbol] = append(c.blocksAt[symbol], b)
		}
	}
}

func (c *code) pools() int { return c.Layers * len(c.blocks) }

func (c *code) withEdges(edges int) layout {
	wider := *c
	wider.spec.Edges = edges
	return &wider
}

func (c *code) String() string {
	if c.Degree == 1 {
		if c.Layers == 1 {
			return "a cover-free family on the items themselves"
		}
		return fmt.Sprintf("a cover-free family of %d pools, run %d times", len(c.blocks), c.Layers)
	}
	return fmt.Sprintf("%d hashes to %d symbols, each with a cover-free family of %d pools",
		c.Layers, c.field.order, len(c.blocks))
}

// atInfinity reports whether the layer shows an item's leading digit.
func (c *code) atInfinity(layer int) bool { return c.Degree > 1 && layer == c.field.order }

// digits appends the coefficients of an item's polynomial, lowest first.
func (c *code) digits(dst []int, item int) []int {
	for range c.Degree {
		dst = append(dst, item%c.field.order)
		item /= c.field.order
	}
	return dst
}

func (c *code) evaluate(digits []int, layer int) int {
	value := digits[len(digits)-1]
	if c.atInfinity(layer) {
		return value
	}
	for i := len(digits) - 2; i >= 0; i-- {
		value = c.field.add(c.field.mul(value, layer), digits[i])
	}
	return value
}

func (c *code) symbol(item, layer int) int {
	var digits [maxDegree]int
	return c.evaluate(c.digits(digits[:0], item), layer)
}

// image returns the symbols of a set in one layer.
func (c *code) image(set Edge, layer int) Edge {
	image := lists.Map(set, func(item int) int { return c.symbol(item, layer) })
	slices.Sort(image)
	return slices.Compact(image)
}

func (c *code) blocksHolding(symbols Edge) []int {
	return lists.Filter(c.blocksAt[symbols[0]], func(b int) bool { return symbols[1:].within(c.blocks[b]) })
}

func (c *code) holding(set Edge) []int {
	var pools []int
	for layer := range c.Layers {
		for _, b := range c.blocksHolding(c.image(set, layer)) {
			pools = append(pools, layer*len(c.blocks)+b)
		}
	}
	return pools
}

func (c *code) members() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		itemsAt := make([][]int, c.field.order)
		var pool []int
		for layer := range c.Layers {
			for symbol := range itemsAt {
				itemsAt[symbol] = itemsAt[symbol][:0]
			}
			for item := range c.spec.Items {
				symbol := c.symbol(item, layer)
				itemsAt[symbol] = append(itemsAt[symbol], item)
			}
			for b, block := range c.blocks {
				pool = pool[:0]
				for _, symbol := range block {
					pool = append(pool, itemsAt[symbol]...)
				}
				slices.Sort(pool)
				if !yield(layer*len(c.blocks)+b, pool) {
					return
				}
			}
		}
	}
}
