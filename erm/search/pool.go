package search

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"folearn/erm/internal/sieve"
)

// spinTime is how long a goroutine stays awake for more to do. The search hands out jobs
// thousands of times a second, and waking a sleeping core takes as long as many of them do.
const spinTime = 500 * time.Microsecond

// pool runs batches of jobs on several cores. Its helpers end by themselves when they are left idle.
type pool struct {
	workers []worker // the first is the caller's
	latest  atomic.Pointer[batch]
}

// worker is what one goroutine may change.
type worker struct {
	sieve.Scratch
	work      int64
	isRunning atomic.Bool
}

type batch struct {
	jobs       int64
	run        func(w *worker, job int)
	taken      atomic.Int64
	finished   atomic.Int64
	unfinished sync.WaitGroup // of jobs, so that a helper which starts late holds up nobody
}

// do runs the jobs and returns their work. Each writes only to its own place in the
// results, so their order does not matter.
func (c *pool) do(jobs int, run func(w *worker, job int)) (work int64) {
	b := &batch{jobs: int64(jobs), run: run}
	b.unfinished.Add(jobs)
	c.latest.Store(b)
	for i := 1; i < min(len(c.workers), jobs); i++ {
		if w := &c.workers[i]; w.isRunning.CompareAndSwap(false, true) {
			go c.help(w)
		}
	}
	b.workOff(&c.workers[0])
	spinUntil(func() bool { return b.finished.Load() == b.jobs })
	b.unfinished.Wait()
	for i := range c.workers {
		work += c.workers[i].work
		c.workers[i].work = 0
	}
	return work
}

func (c *pool) help(w *worker) {
	defer w.isRunning.Store(false)
	for done := (*batch)(nil); spinUntil(func() bool { return c.latest.Load() != done }); {
		done = c.latest.Load()
		done.workOff(w)
	}
}

func (b *batch) workOff(w *worker) {
	for job := b.taken.Add(1) - 1; job < b.jobs; job = b.taken.Add(1) - 1 {
		b.run(w, int(job))
		b.finished.Add(1)
		b.unfinished.Done()
	}
}

// spinUntil waits a short time for something to happen, and reports whether it did.
func spinUntil(hasHappened func() bool) bool {
	if hasHappened() {
		return true
	}
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		if hasHappened() {
			return true
		}
	}
	return false
}
