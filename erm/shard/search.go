// Package shard cuts a branch-and-bound search for parameters into ranges that
// any core or machine can scan alone.
//
// The choices are the leaves of a tree, each named by its path. A [Range] needs
// only the limit that the best choice so far sets. A [Frontier] hands ranges out
// and merges what they find. The winner is the first leaf among the cheapest, so
// it depends neither on how the ranges are cut nor on the order in which they end.
package shard

import (
	"context"
	"slices"
)

// Search describes a tree whose leaves all lie at one depth.
type Search struct {
	Stage string // a few words on what is chosen
	Depth int
	// Limit is the cost that a choice must stay below. The winner may cost up to
	// Slack more than the cheapest.
	Limit, Slack int64

	// Branches returns the numbers of the branches at the end of path: from up to, but not including, to.
	Branches func(path []int) (from, to int)
	// Bound returns a lower bound, never negative, on the cost in all those branches from one on.
	Bound func(path []int, from int) int64
	// Score returns the cost of a leaf, or at least limit if it is no less.
	// No two calls at once have the same worker, which is below Workers.
	Score   func(worker int, path []int, limit int64) int64
	Workers int
	// Errors returns the number of errors that a cost stands for.
	Errors func(cost int64) int

	// Grain is how many steps make a range on a local core.
	Grain int
	// Report, if not nil, is told how far a local run has come.
	Report func(Outcome)
}

// Choice is a leaf and its cost. Without a Path it is none.
type Choice struct {
	Path []int `json:"path,omitempty"`
	Cost int64 `json:"cost,omitempty"`
}

// Outcome is the best choice of a search so far, and how far that has come.
type Outcome struct {
	Choice
	// Done is the first branch of the root that is not finished.
	Done     int  `json:"done"`
	Complete bool `json:"complete"`
}

// A Runner takes a search to its end, or as far as it gets before ctx is cancelled.
type Runner func(context.Context, *Search) Outcome

// Range is a shard of a search: the branches From to To-1 at the end of Path,
// in which a choice counts if it costs less than Limit.
type Range struct {
	Path  []int `json:"path,omitempty"`
	From  int   `json:"from"`
	To    int   `json:"to"`
	Limit int64 `json:"limit,omitempty"`
}

// start returns the path of r's first branch.
func (r Range) start() []int { return append(slices.Clip(r.Path), r.From) }

// Finding is what the scan of a range found.
type Finding struct {
	Choice
	// Rest is what the scan left unseen, in order.
	Rest []Range `json:"rest,omitempty"`
	// Pruned says that no branch after the range's, at the same path, can beat its limit.
	Pruned bool `json:"pruned,omitempty"`
	// Used is the share of its budget that the scan took.
	Used float64 `json:"used"`
}

// A Budget returns the share of a shard's effort that is used up after so many steps.
type Budget func(steps int) float64

// overrun is the share of its budget at which a scan stops. Ranges are cut to
// take all of it, and most should end without a rest.
const overrun = 1.5

// Scan searches a range until its budget is overrun or ctx is cancelled.
func (s *Search) Scan(ctx context.Context, worker int, r Range, budget Budget) Finding {
	c := scan{Search: s, ctx: ctx, worker: worker, budget: budget, limit: r.Limit}
	c.found.Pruned = c.walk(append(make([]int, 0, s.Depth), r.Path...), r.From, r.To)
	c.found.Used = budget(c.steps)
	return c.found
}

type scan struct {
	*Search
	ctx    context.Context
	worker int
	budget Budget

	limit   int64
	steps   int
	stopped bool
	found   Finding
}

// walk reports whether the bound ended it.
func (c *scan) walk(path []int, from, to int) (pruned bool) {
	for i := from; i < to; i++ {
		if c.Bound(path, i) >= c.limit {
			return true
		}
		// The way down to a first leaf is always taken, so that each scan gains ground.
		c.stopped = c.stopped || i > from && c.budget(c.steps) >= overrun
		if c.stopped || !c.enter(append(path, i)) {
			c.found.Rest = append(c.found.Rest, Range{Path: slices.Clone(path), From: i, To: to})
			break
		}
	}
	return false
}

// enter searches one branch, and reports false if all of it is still to do.
func (c *scan) enter(path []int) bool {
	c.steps++
	if len(path) < c.Depth {
		from, to := c.Branches(path)
		c.walk(path, from, to)
		return true
	}
	cost := c.Score(c.worker, path, c.limit)
	c.stopped = c.ctx.Err() != nil
	if c.stopped {
		return false
	}
	if cost < c.limit {
		c.found.Choice, c.limit = Choice{slices.Clone(path), cost}, lowered(c.limit, c.Slack, cost)
	}
	return true
}

// lowered returns the limit that holds once a choice below limit is known. It
// falls in whole steps of slack+1, and costs within a step count as equal, so the
// last limit does not depend on the choices that were met on the way.
func lowered(limit, slack, cost int64) int64 {
	step := slack + 1
	return limit - (limit-cost+slack)/step*step
}
