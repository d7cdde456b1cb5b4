// Package temporal runs the jobs of package cluster on Temporal, which does all
// queueing, retrying and remembering. Only folearn-cluster links it.
//
// A run is a workflow with one child for each part. A part alternates between two
// activities: advance, on one worker, and scan, on as many as there are.
package temporal

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/internal/cluster"
)

// The names that the server records.
const (
	runWorkflow     = "folearn.run"
	partWorkflow    = "folearn.part"
	advanceActivity = "folearn.advance"
	scanActivity    = "folearn.scan"
	progressQuery   = "progress"
)

// runState is what one history of a run hands to the next.
type runState struct {
	Job      cluster.Job `json:"job"`
	Next     int         `json:"next"` // the first part that has not been started
	Deadline time.Time   `json:"deadline,omitzero"`
}

// runProgress answers the progress query of a run.
type runProgress struct {
	Done    int
	Current int // the first part that is not done
}

// partID names a part's workflow. The first history's ID tells apart the runs of one name.
func partID(run, firstHistory string, part int) string {
	return fmt.Sprintf("%s/%s/%d", run, firstHistory, part)
}

// mostAtOnce bounds the tasks under way, well below Temporal's 2,000 and so that
// one message of at most 4 MB can start them all.
func mostAtOnce(job cluster.Job) int { return min(500, 2_000_000/(job.ArgsSize()+2000)) }

// headStart puts the first part at the front of the queue. Without its answer, a
// run that is stopped early has nothing to show.
const headStart = 500 * time.Millisecond

// run starts the parts, a batch to each history. Their answers stay with them.
func run(outer workflow.Context, s runState) error {
	ctx, stop := workflow.WithCancel(outer)
	if s.Job.Timeout > 0 {
		s.Deadline = cmp.Or(s.Deadline, workflow.Now(ctx).Add(s.Job.Timeout))
		workflow.Go(ctx, func(ctx workflow.Context) {
			_ = workflow.Sleep(ctx, max(0, s.Deadline.Sub(workflow.Now(ctx)))) // fails only if stopped already
			stop()
		})
	}
	progress, done := runProgress{s.Next, s.Next}, map[int]bool{}
	failure := workflow.SetQueryHandler(ctx, progressQuery, func() (runProgress, error) { return progress, nil })
	info, ended := workflow.GetInfo(ctx), workflow.NewSelector(ctx)
	end := min(s.Job.Parts, s.Next+cluster.Batch)
	for {
		running := s.Next - progress.Done
		startsNoMore := s.Next == end || ctx.Err() != nil || info.GetContinueAsNewSuggested()
		if startsNoMore || running >= min(s.Job.AtOnce, mostAtOnce(s.Job)) {
			if running == 0 {
				break
			}
			ended.Select(ctx)
			continue
		}
		p := cluster.Part{Job: s.Job, Run: info.FirstRunID, Number: s.Next}
		options := workflow.ChildWorkflowOptions{
			WorkflowID: partID(info.WorkflowExecution.ID, p.Run, p.Number), WaitForCancellation: true,
		}
		s.Next++
		child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), partWorkflow, partState{Part: p})
		ended.AddFuture(child, func(f workflow.Future) {
			if err := f.Get(ctx, nil); err != nil && !temporal.IsCanceledError(err) {
				failure = cmp.Or(failure, err)
				stop()
			}
			progress.Done++
			done[p.Number] = true
			for done[progress.Current] {
				progress.Current++
			}
		})
		if p.Number == 0 && s.Job.Parts > 1 {
			ended.AddFuture(workflow.NewTimer(ctx, headStart), func(workflow.Future) {}).Select(ctx)
		}
	}
	if failure == nil && ctx.Err() == nil && s.Next < s.Job.Parts {
		return workflow.NewContinueAsNewError(outer, runWorkflow, s)
	}
	return cmp.Or(failure, outer.Err())
}

// partState is what one history of a part hands to the next.
type partState struct {
	Part    cluster.Part        `json:"part"`
	Search  *cluster.LongSearch `json:"search,omitempty"` // under way
	Slots   int                 `json:"slots,omitempty"`  // of the workers that were seen
	Started time.Time           `json:"started,omitzero"`
}

// part returns a part's answer. If it is cancelled, that is the best so far.
func part(ctx workflow.Context, s partState) (cluster.Answer, error) {
	s.Started = cmp.Or(s.Started, workflow.Now(ctx))
	if err := workflow.SetQueryHandler(ctx, progressQuery, s.progress); err != nil {
		return cluster.Answer{}, err
	}
	for {
		advancing := ctx
		if s.Search != nil {
			if err := s.spread(ctx); err != nil {
				return cluster.Answer{}, err
			}
			outcome := s.Search.Outcome()
			if !outcome.Complete && ctx.Err() == nil {
				return cluster.Answer{}, workflow.NewContinueAsNewError(ctx, partWorkflow, s)
			}
			s.Part.Outcomes, s.Search = append(s.Part.Outcomes, outcome), nil
		}
		if ctx.Err() != nil && len(s.Part.Outcomes) > 0 { // what was found is still to be written down
			advancing, _ = workflow.NewDisconnectedContext(ctx)
		}
		var reached cluster.Advanced
		advance := workflow.ExecuteActivity(withOptions(advancing, s.Part.Job, true), advanceActivity, s.Part)
		err := advance.Get(advancing, &reached)
		switch {
		case temporal.IsCanceledError(err) && advancing.Err() != nil && len(s.Part.Outcomes) > 0:
		case err != nil:
			return cluster.Answer{}, err
		case reached.Search == nil:
			return cluster.Answer{Value: reached.Answer, Elapsed: workflow.Now(ctx).Sub(s.Started)}, nil
		default:
			s.Part.Outcomes, s.Search = reached.Outcomes, reached.Search
		}
	}
}

// scanned is the result of the scan activity.
type scanned struct {
	cluster.Scanned
	Worker string `json:"worker"`
	Slots  int    `json:"slots"`
}

// spread has ranges scanned until none is left, ctx is cancelled or the history is long.
// It queues few ranges at a time, because each keeps the bound on errors that held when it was queued.
func (s *partState) spread(ctx workflow.Context) (failure error) {
	ctx = withOptions(ctx, s.Part.Job, false)
	ended, seen, slots := workflow.NewSelector(ctx), map[string]bool{}, 0
	queue := func(r shard.Range) {
		scan := workflow.ExecuteActivity(ctx, scanActivity, cluster.Shard{Part: s.Part, Label: s.Search.Label, Range: r})
		ended.AddFuture(scan, func(f workflow.Future) {
			var found scanned
			failure = f.Get(ctx, &found)
			if failure != nil {
				return
			}
			s.Search.Merge(r, found.Finding)
			s.Search.Errors = min(s.Search.Errors, found.Errors)
			if !seen[found.Worker] {
				seen[found.Worker] = true
				slots += found.Slots
				s.Slots = max(s.Slots, slots)
			}
		})
	}
	for failure == nil && ctx.Err() == nil {
		hasRoom := len(s.Search.Busy) < min(4+2*s.Slots, mostAtOnce(s.Part.Job))
		if hasRoom && !workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			if r, ok := s.Search.Take(); ok {
				queue(r)
				continue
			}
		}
		if len(s.Search.Busy) == 0 {
			break
		}
		ended.Select(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return failure
}

func (s *partState) progress() (learn.Progress, error) {
	if s.Search == nil {
		return learn.Progress{Stage: "on one worker", Errors: -1}, nil
	}
	return learn.Progress{Stage: s.Search.Stage, Done: int64(s.Search.Outcome().Done), Total: int64(s.Search.End),
		Errors: s.Search.Errors}, nil
}

// aloneQueue returns the queue from which a worker takes one task at a time.
func aloneQueue(queue string) string { return queue + "-timed" }

// patience is how long a worker may be silent before its shard goes to another.
func patience(job cluster.Job) time.Duration {
	return min(max(2*job.Shard, 4*time.Second), time.Minute)
}

func withOptions(ctx workflow.Context, job cluster.Job, waitForCancellation bool) workflow.Context {
	options := workflow.ActivityOptions{
		StartToCloseTimeout: 365 * 24 * time.Hour, HeartbeatTimeout: patience(job), WaitForCancellation: waitForCancellation,
		// A shard that kills its worker must not go on killing all the others.
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 1, MaximumAttempts: 20},
	}
	if job.Alone {
		options.TaskQueue = aloneQueue(workflow.GetInfo(ctx).TaskQueueName)
	}
	return workflow.WithActivityOptions(ctx, options)
}
