package exact

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/structure"
)

// NaiveRun is what the naive learner did.
type NaiveRun struct {
	Tried, Total float64       // parameter tuples
	Errors       int           // of the best one tried; -1 if none was, or costs are unequal
	Elapsed      time.Duration // on those tried
}

// Naive is the baseline for Learn. It tries every tuple of parameters in the
// whole structure, and takes a majority vote in each type. It computes types
// with the same code and on as many goroutines as Learn. If limit is positive
// and less than the number of tuples, it tries that many random ones. If ctx is
// cancelled while it tries them, it reports on those that it finished.
func Naive(ctx context.Context, p *learn.Problem, limit int) (NaiveRun, error) {
	l, err := languageOf(ctx, p, Options{})
	if err != nil {
		return NaiveRun{}, err
	}
	types, err := l.typeOptions(ctx, false)
	if err != nil {
		return NaiveRun{}, err
	}
	size, box := l.structure.Size(), ballot.New(p.Sample, p.Cost)
	run := NaiveRun{Total: math.Pow(float64(size), float64(l.params)), Errors: -1}
	if limit <= 0 || float64(limit) > run.Total {
		limit = int(min(run.Total, 1<<62))
	}
	typers := make([]*gaifman.Typer, l.workers)
	var mutex sync.Mutex
	start, least := time.Now(), int64(math.MaxInt64)
	shard.Each(ctx, l.workers, limit, func(worker, i int) {
		if typers[worker] == nil || typers[worker].Large() {
			typers[worker] = gaifman.NewTyper(ctx, l.structure, types)
		}
		params, random := make([]structure.Element, l.params), rand.New(rand.NewPCG(p.Seed, uint64(i)))
		for j := range params {
			params[j], i = structure.Element(i%size), i/size
			if float64(limit) < run.Total {
				params[j] = structure.Element(random.IntN(size))
			}
		}
		cost := voteWith(ctx, typers[worker], l.rank, box.Points, params).Cost
		mutex.Lock()
		defer mutex.Unlock()
		if ctx.Err() == nil {
			least = min(least, cost)
			run.Tried++
			run.Errors, run.Elapsed = box.Errors(least), time.Since(start)
		}
	})
	return run, nil
}
