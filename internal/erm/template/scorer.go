package template

import (
	"context"

	"folearn/internal/erm/ballot"
	"folearn/structure"
)

// scorer finds the cost of parameter choices. Each worker has its own.
type scorer struct {
	*learner
	ctx             context.Context
	fail            func(error)
	near            *ballot.Set
	elements, tuple []structure.Element
}

// score returns the cost of one candidate for each parameter, or at least limit if it is no less.
func (c *scorer) score(chosen []int, limit int64) (cost int64) {
	c.elements = c.appendElements(c.elements[:0], chosen)
	c.near.Clear()
	for param, i := range chosen {
		if c.candidates[param].near == nil {
			for point := 0; point < len(c.box.Points) && cost < limit; point++ {
				cost += c.costAt(point, limit)
			}
			return cost
		}
		c.near.Add(c.candidates[param].near[i].points...)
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
