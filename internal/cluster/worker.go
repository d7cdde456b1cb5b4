package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"folearn/erm/shard"
)

// Worker does the shards that an engine gives it. It is safe for concurrent use.
// Its errors would recur on a second attempt, except for [context.Canceled].
type Worker struct {
	// Open opens a job's data, and checks its version and fingerprint.
	Open func(Job) (Work, error)
	// Slots is how many shards it takes at once.
	Slots int

	jobs     cache[*opened]
	sessions cache[*session]
}

// Part is a part of a run, with the outcomes of its searches so far.
type Part struct {
	Job      Job             `json:"job"`
	Run      string          `json:"run"` // differs each time that a job is started
	Number   int             `json:"number"`
	Outcomes []shard.Outcome `json:"known,omitempty"`
}

// Advanced is how far [Worker.Advance] came: to a part's answer, or to a long search.
type Advanced struct {
	Answer   json.RawMessage `json:"answer,omitempty"`
	Search   *LongSearch     `json:"search,omitempty"`
	Outcomes []shard.Outcome `json:"known,omitempty"`
}

// LongSearch is a search that is worth spreading.
type LongSearch struct {
	shard.Frontier
	Label  string `json:"label"`
	Stage  string `json:"stage"`
	Errors int    `json:"errors"` // of the best formula so far
}

// Shard is a range of the search that follows a part's known outcomes.
type Shard struct {
	Part  Part        `json:"part"`
	Label string      `json:"label"`
	Range shard.Range `json:"range"`
}

// Scanned is the result of a [Shard].
type Scanned struct {
	shard.Finding
	Errors int `json:"errors"`
}

// Advance takes a part to its end, or to a search that outlasts half a shard.
// If ctx is cancelled, it ends the part with the best answer so far.
func (w *Worker) Advance(ctx context.Context, p Part) (Advanced, error) {
	s, release := w.reach(ctx, p)
	defer release()
	defer s.mu.Unlock()
	defer context.AfterFunc(ctx, s.cancel)()
	for !s.ended {
		f := s.waiting.Start()
		if r, ok := f.Take(); ok {
			f.Merge(r, s.waiting.scan(ctx, r, p.Job.Shard/2))
		}
		if !f.Outcome().Complete && s.failure() == nil && ctx.Err() == nil {
			long := &LongSearch{f, s.waiting.label(), s.waiting.Stage, s.waiting.errors(f.Best)}
			return Advanced{Search: long, Outcomes: slices.Clone(s.outcomes)}, nil
		}
		s.settle(f.Outcome())
	}
	if s.interrupted && ctx.Err() == nil { // by an earlier shard, so this is not the answer
		return Advanced{}, context.Canceled
	}
	return Advanced{Answer: s.answer}, s.err
}

var errDiverged = errors.New("its learner took another course than the others'; " +
	"is it the same build, on the same kind of processor?")

// Scan does one shard of a search.
func (w *Worker) Scan(ctx context.Context, x Shard) (Scanned, error) {
	s, release := w.reach(ctx, x.Part)
	defer release()
	h, failure := s.waiting, s.err
	if s.interrupted {
		failure = context.Canceled
	}
	s.scans.Add(1)
	defer s.scans.Done()
	s.mu.Unlock()
	if h == nil || h.label() != x.Label {
		return Scanned{}, cmp.Or(ctx.Err(), failure, errDiverged)
	}
	found := h.scan(ctx, x.Range, x.Part.Job.Shard)
	return Scanned{found, h.errors(found.Choice)}, cmp.Or(ctx.Err(), s.failure())
}

// reach returns a locked session that has ended, or waits in the search that follows p's known outcomes.
func (w *Worker) reach(ctx context.Context, p Part) (s *session, release func()) {
	for {
		s, release := w.sessions.acquire(fmt.Sprint(p.Run, " ", p.Number), func() *session {
			data, release := w.jobs.acquire(p.Run, func() *opened { return newOpened(w.Open, p.Job) })
			return newSession(data, func() { release(false) }, p.Number)
		})
		s.mu.Lock()
		if s.canReach(p.Outcomes) {
			s.reach(ctx, p.Outcomes)
			return s, func() { release(s.ctx.Err() != nil) }
		}
		s.mu.Unlock()
		release(true)
	}
}

// Close releases the data of all runs. No shard may be under way.
func (w *Worker) Close() {
	w.sessions.close()
	w.jobs.close()
}

// opened is a job's data, which the first part to need it opens.
type opened struct {
	get  func() (Work, error)
	work Work
}

func newOpened(open func(Job) (Work, error), job Job) *opened {
	o := new(opened)
	o.get = sync.OnceValues(func() (_ Work, err error) {
		o.work, err = open(job)
		return o.work, err
	})
	return o
}

func (o *opened) close() {
	if o.work != nil {
		o.work.Close()
	}
}
