package template

import (
	"context"
	"slices"

	"folearn/erm/internal/ballot"
	"folearn/erm/internal/spans"
	"folearn/structure"
)

// scorer finds the cost of parameter choices. Each worker has its own.
type scorer struct {
	*learner
	ctx             context.Context
	fail            func(error)
	near            *ballot.Set
	chosen          []int // by parameter
	elements, tuple []structure.Element
}

// best returns the best choice whose first parameter is in a range, if it costs
// less than limit.
func (c *scorer) best(from, to int, limit int64) (best spans.Choice) {
	var extend func(param, from, to int, gained int64)
	extend = func(param, from, to int, gained int64) {
		for i := from; i < to && c.bound(gained, param, i) < limit && c.ctx.Err() == nil; i++ {
			c.chosen, c.elements = append(c.chosen[:param], i), append(c.elements[:param], c.candidates[param].elements[i])
			if param+1 < len(c.params) {
				extend(param+1, 0, len(c.candidates[param+1].elements), gained+c.gain(param, i))
			} else if cost := c.score(limit); cost < limit {
				best, limit = spans.Choice{Params: slices.Clone(c.elements), Cost: cost}, cost
			}
		}
	}
	extend(0, from, to, 0)
	return best
}

// score returns the cost of the chosen elements, or at least limit if it is no less.
func (c *scorer) score(limit int64) (cost int64) {
	c.near.Clear()
	for param, i := range c.chosen {
		if c.candidates[param].near == nil {
			for point := 0; point < len(c.box.Points) && cost < limit; point++ {
				cost += c.costAt(point, limit)
			}
			return cost
		}
		c.near.Add(c.candidates[param].near[i]...)
	}
	cost = c.farCost
	for _, point := range c.near.Members {
		cost -= c.farCosts[point]
	}
	for _, point := range c.near.Members {
		if cost < limit {
			cost += c.costAt(int(point), limit)
		}
	}
	return cost
}

// costAt returns the cost at one point. If that cannot be had it ends the
// search and returns limit.
func (c *scorer) costAt(point int, limit int64) int64 {
	p := c.box.Points[point]
	c.tuple = append(append(c.tuple[:0], p.Tuple...), c.elements...)
	accepted, err := c.query.Holds(c.ctx, c.tuple)
	if err != nil {
		c.fail(err)
		return limit
	}
	return p.CostOf(accepted)
}
