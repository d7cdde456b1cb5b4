// Package spans runs a branch-and-bound search as rounds of independent ranges.
//
// A range needs only the bound of its round, and what it finds depends on
// nothing else. So the result is the same for any number of workers, and a
// round can as well be spread over machines.
package spans

import (
	"context"
	"sync"
	"sync/atomic"

	"folearn/structure"
)

// Choice is a tuple of parameters and its cost.
type Choice struct {
	Params []structure.Element
	Cost   int64
}

// Search describes a search over the branches 0 to Branches-1.
type Search struct {
	Branches int
	Width    int // branches in a range
	Workers  int
	Slack    int64 // an improvement must be greater than this
	// Bound returns a lower bound on the cost in all branches from one on.
	Bound func(from int) int64
	// Range returns the best choice in some branches if it costs less than
	// limit, and else one without Params. No worker is used twice at once.
	Range func(worker, from, to int, limit int64) Choice
	// Round is told how many branches are finished, and the best so far.
	Round func(done int, best Choice)
}

// Run returns best, or the better choice that it found. Unless ctx is
// cancelled, no choice beats that by more than the slack.
func (s Search) Run(ctx context.Context, best Choice) Choice {
	// Early rounds are short, since the first branches lower the bound most.
	const mostRanges = 256
	for done, ranges := 0, 1; done < s.Branches && s.Bound(done) < best.Cost-s.Slack; ranges = min(2*ranges, mostRanges) {
		limit := best.Cost - s.Slack
		found := make([]Choice, min(ranges, (s.Branches-done+s.Width-1)/s.Width))
		Each(ctx, s.Workers, len(found), func(worker, i int) {
			if from := done + i*s.Width; s.Bound(from) < limit {
				found[i] = s.Range(worker, from, min(from+s.Width, s.Branches), limit)
			}
		})
		for _, choice := range found {
			if choice.Params != nil && choice.Cost < best.Cost {
				best = choice
			}
		}
		if ctx.Err() != nil {
			break
		}
		done = min(done+len(found)*s.Width, s.Branches)
		s.Round(done, best)
	}
	return best
}

// Each calls do for the numbers below n, on at most that many goroutines,
// until ctx is cancelled.
func Each(ctx context.Context, workers, n int, do func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}
	var running sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		running.Go(func() { work(worker) })
	}
	work(0)
	running.Wait()
}
