// Package cluster is what folearn-cluster does apart from the engine: it
// describes jobs, confines workers to their roots, and keeps a worker's state
// from one shard to the next. Package temporal below it is the engine.
//
// A job falls into parts: the folds of a fit, the tasks of a suite, the points
// of a sweep. A part runs on one worker until it meets a long search for
// parameters, whose ranges then go to all workers. Only a job's flags, the
// numbers of ranges and the learned formulas travel.
package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"folearn/erm/learn"
	"folearn/erm/shard"
)

// Job is a command, as workers get it.
type Job struct {
	Kind    string   `json:"kind"`
	Version string   `json:"version"` // of the program, which all must share
	Args    []string `json:"args"`    // the command line after the kind
	Folder  string   `json:"folder"`  // from which the flags' relative paths start
	// Fingerprint identifies the data.
	Fingerprint string `json:"fingerprint"`

	Parts  int  `json:"parts"`
	AtOnce int  `json:"at_once"`         // the most parts under way
	Alone  bool `json:"alone,omitempty"` // a part is timed, so a worker takes one at a time

	Shard   time.Duration `json:"shard"` // how long a range should last
	Timeout time.Duration `json:"timeout,omitempty"`
}

// MaxFlags is the most bytes of flags in a job, which every shard repeats.
const MaxFlags = 64 << 10

// ArgsSize returns about how many bytes the flags take in a message.
func (j Job) ArgsSize() int {
	text, _ := json.Marshal(j.Args) // strings never fail
	return len(text)
}

// Batch is the most parts that one history of the engine records.
const Batch = 200

// Name is the same for equal jobs, so a second start of a job joins the run that is under way.
func (j Job) Name() string {
	text, _ := json.Marshal(j) // no field can fail
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%s-%x", j.Kind, sum[:6])
}

// AnswerSize returns the most bytes for one part's answer. It keeps payloads and
// histories below the sizes at which Temporal warns: 256 KB and 10 MB.
func (j Job) AnswerSize() int { return min(240_000, 8_000_000/min(j.Parts, Batch)) }

// Answer is the result of a part. It has no Value if the run was stopped before the part began.
type Answer struct {
	Value   json.RawMessage `json:"value,omitempty"`
	Elapsed time.Duration   `json:"elapsed"`
}

// Work is a job whose data a worker has opened. It is safe for concurrent use.
type Work interface {
	// Do does one part, and leaves its searches to run. If ctx is cancelled, it
	// returns the best answer so far, or nil.
	Do(ctx context.Context, part int, run shard.Runner) (json.RawMessage, error)
	// Err returns an error if the data turned out to be damaged. Nothing computed from it counts then.
	Err() error
	Close() error
}

// Run describes a job that was started.
type Run struct {
	Name    string    `json:"run"`
	State   string    `json:"state"`
	Started time.Time `json:"started"`
}

// Engine is a connection to a task queue.
type Engine interface {
	// Serve gives shards to w until ctx is cancelled.
	Serve(ctx context.Context, w *Worker) error
	// HasWorkers reports whether any worker has lately asked for work.
	HasWorkers(ctx context.Context) (bool, error)

	// Start starts a run under the job's Name, unless that is under way.
	Start(ctx context.Context, job Job) error
	// Job returns the job of a run.
	Job(ctx context.Context, run string) (Job, error)
	// Wait returns the answers of a run when it ends. Cancelling ctx leaves it going.
	// Progress, if not nil, is called meanwhile.
	Wait(ctx context.Context, run string, progress func(learn.Progress)) ([]Answer, error)
	// Cancel asks a run to end with what it has.
	Cancel(ctx context.Context, run string) error
	// Runs lists the latest runs.
	Runs(ctx context.Context) ([]Run, error)

	Close()
}

// Connection names a task queue. What is empty is left to the engine's own conventions.
type Connection struct {
	Address, Namespace, Profile, Queue string
	// Warnings gets a line for each problem that the engine recovers from.
	Warnings io.Writer
}

// Dialer connects to an engine.
type Dialer func(context.Context, Connection) (Engine, error)
