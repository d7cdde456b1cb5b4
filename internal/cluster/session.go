package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"
	"time"

	"folearn/erm/shard"
)

// session is a part's learner, paused at the start of a search. What a learner does next
// depends only on the outcomes of its searches. So any worker that is told the earlier
// outcomes arrives at the same search, and can scan its ranges.
type session struct {
	mu      sync.Mutex
	scans   sync.WaitGroup  // in the waiting search; they do not hold mu
	ctx     context.Context // cancelled once the session is of no more use
	cancel  context.CancelFunc
	resume  func() (*waitingSearch, bool)
	stop    func()
	release func() // of the job's data
	work    Work

	outcomes    []shard.Outcome
	waiting     *waitingSearch // nil before the first search, and at the end
	ended       bool
	interrupted bool // it was cancelled before it ended

	answer json.RawMessage
	err    error
}

// waitingSearch is a search that waits for its outcome.
type waitingSearch struct {
	*shard.Search
	ctx     context.Context // the learner's; if it is cancelled, scores mean nothing
	workers chan int        // those that are free
}

func newSession(data *opened, release func(), part int) *session {
	s := &session{release: release}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.resume, s.stop = iter.Pull(func(yield func(*waitingSearch) bool) {
		s.work, s.err = data.get()
		if s.err != nil {
			return
		}
		s.answer, s.err = s.work.Do(s.ctx, part, func(ctx context.Context, search *shard.Search) shard.Outcome {
			h := &waitingSearch{search, ctx, make(chan int, search.Workers)}
			for worker := range search.Workers {
				h.workers <- worker
			}
			if !yield(h) {
				runtime.Goexit() // nobody wants the formula, and writing it takes long
			}
			return s.outcomes[len(s.outcomes)-1]
		})
	})
	return s
}

func (s *session) close() {
	s.cancel()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.stop() // the learner calls Goexit, which iter.Pull passes on to this goroutine
	}()
	<-closed
	s.release()
}

// canReach reports whether s has not gone past the search that follows the known outcomes.
func (s *session) canReach(known []shard.Outcome) bool {
	return s.ctx.Err() == nil && len(s.outcomes) <= len(known)
}

// reach runs the learner to the search that follows the known outcomes, or to its end.
func (s *session) reach(ctx context.Context, known []shard.Outcome) {
	if s.waiting != nil && len(s.outcomes) == len(known) {
		return
	}
	defer context.AfterFunc(ctx, s.cancel)()
	if s.waiting == nil {
		s.proceed()
	}
	for !s.ended && len(s.outcomes) < len(known) {
		s.settle(known[len(s.outcomes)])
	}
}

// settle ends the waiting search, and runs the learner on.
func (s *session) settle(outcome shard.Outcome) {
	s.scans.Wait()
	s.outcomes = append(s.outcomes, outcome)
	s.proceed()
}

func (s *session) proceed() {
	defer func() {
		if failure := recover(); failure != nil { // a fault in one run must not end the worker
			s.waiting, s.err = nil, fmt.Errorf("internal error: %v", failure)
		}
		s.ended = s.waiting == nil
		if s.ended {
			s.interrupted = s.ctx.Err() != nil
			s.cancel()
		}
	}()
	s.waiting, _ = s.resume()
}

// label describes the search, so that workers can check that they have all reached the same one.
func (h *waitingSearch) label() string { return fmt.Sprintf("%s, below %d", h.Stage, h.Limit) }

// scan searches a range for about the given time, or until ctx is cancelled.
func (h *waitingSearch) scan(ctx context.Context, r shard.Range, budget time.Duration) shard.Finding {
	worker := <-h.workers
	defer func() { h.workers <- worker }()
	start := time.Now()
	return h.Scan(h.ctx, worker, r, func(int) float64 {
		if ctx.Err() != nil {
			return 1e9 // far over the budget, so the scan ends
		}
		return float64(time.Since(start)) / float64(budget)
	})
}

// errors returns the errors of the best choice, given what a scan found.
func (h *waitingSearch) errors(found shard.Choice) int {
	if found.Path == nil {
		return h.Errors(h.Limit + h.Slack)
	}
	return h.Errors(found.Cost)
}

// failure returns why the waiting search's scores cannot be trusted, or nil.
func (s *session) failure() error { return errors.Join(context.Cause(s.waiting.ctx), s.work.Err()) }
