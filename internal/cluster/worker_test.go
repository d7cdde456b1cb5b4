package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"folearn/erm/shard"
	"folearn/internal/cluster"
)

// chain is a learner whose every search depends on the outcome of the one before.
type chain struct{ open *atomic.Int32 }

func (chain) Do(ctx context.Context, part int, run shard.Runner) (json.RawMessage, error) {
	var outcomes []shard.Outcome
	for seed := part; len(outcomes) < 3; {
		outcomes = append(outcomes, run(ctx, &shard.Search{
			Depth: 2, Limit: 1000 + int64(seed), Workers: 2, Grain: 5,
			Branches: func([]int) (from, to int) { return 0, 5 },
			Bound:    func([]int, int) int64 { return 0 },
			Errors:   func(cost int64) int { return int(cost) },
			Score: func(_ int, path []int, _ int64) int64 {
				return rand.New(rand.NewPCG(uint64(seed), uint64(5*path[0]+path[1]))).Int64N(1000)
			},
		}))
		seed = int(outcomes[len(outcomes)-1].Cost)
	}
	return json.Marshal(outcomes)
}

func (chain) Err() error { return nil }

func (c chain) Close() error {
	c.open.Add(-1)
	return nil
}

// TestWorkersMayTakeShardsInAnyOrder plays an engine that also delivers old and cancelled shards.
func TestWorkersMayTakeShardsInAnyOrder(t *testing.T) {
	var open atomic.Int32
	workers := make([]cluster.Worker, 3)
	for i := range workers {
		workers[i].Open = func(cluster.Job) (cluster.Work, error) {
			open.Add(1)
			return chain{&open}, nil
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for number := range 30 {
		random, p := rand.New(rand.NewPCG(uint64(number), 0)), cluster.Part{Job: cluster.Job{Shard: 2}, Number: number}
		anyWorker := func() *cluster.Worker { return &workers[random.IntN(len(workers))] }
		var old []cluster.Shard
		var strays sync.WaitGroup
		reached, err := anyWorker().Advance(t.Context(), p)
		for ; errors.Is(err, context.Canceled) || reached.Search != nil; reached, err = anyWorker().Advance(t.Context(), p) {
			if err != nil {
				continue
			}
			p.Outcomes = reached.Outcomes
			for r, ok := reached.Search.Take(); ok; r, ok = reached.Search.Take() {
				old = append(old, cluster.Shard{Part: p, Label: reached.Search.Label, Range: r})
				w, stray, ctx := anyWorker(), old[random.IntN(len(old))], []context.Context{t.Context(), cancelled}[random.IntN(2)]
				strays.Go(func() { _, _ = w.Scan(ctx, stray) })
				found, err := anyWorker().Scan(t.Context(), old[len(old)-1])
				for errors.Is(err, context.Canceled) {
					found, err = anyWorker().Scan(t.Context(), old[len(old)-1])
				}
				if err != nil {
					t.Fatal(err)
				}
				reached.Search.Merge(r, found.Finding)
			}
			p.Outcomes = append(p.Outcomes, reached.Search.Outcome())
		}
		strays.Wait()
		if want, _ := (chain{}).Do(t.Context(), number, shard.Local); err != nil ||
			string(reached.Answer) != string(want) || len(old) == 0 {
			t.Fatalf("part %d, in %d ranges: got %s, %v; want %s", number, len(old), reached.Answer, err, want)
		}
	}
	for i := range workers {
		workers[i].Close()
	}
	if open.Load() != 0 {
		t.Errorf("%d datasets were left open", open.Load())
	}
}
