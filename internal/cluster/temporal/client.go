package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"folearn/erm/learn"
	"folearn/internal/cluster"
)

type engine struct {
	client    client.Client
	queue     string
	converter converter.DataConverter
}

// Dial connects as Temporal's own tools do: by the TEMPORAL_ variables and
// temporal.toml, and else to the loopback address.
func Dial(ctx context.Context, c cluster.Connection) (cluster.Engine, error) {
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{
		ConfigFileProfile: c.Profile, IncludeRemoteCodec: true,
	})
	if err != nil {
		return nil, fmt.Errorf("the settings for Temporal: %w", err)
	}
	options.HostPort = cmp.Or(c.Address, options.HostPort, "127.0.0.1:7233")
	options.Namespace = cmp.Or(c.Namespace, options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(c.Warnings,
		&slog.HandlerOptions{Level: untilDone{ctx}})))
	connected, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot use Temporal at %s (`temporal server start-dev` starts one): %w",
			options.HostPort, err)
	}
	return &engine{connected, c.Queue, cmp.Or(options.DataConverter, converter.GetDefaultDataConverter())}, nil
}

func (e *engine) Close() { e.client.Close() }

func (e *engine) HasWorkers(ctx context.Context) (bool, error) {
	queue, err := e.client.DescribeTaskQueue(ctx, e.queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return len(queue.GetPollers()) > 0, err
}

func (e *engine) Start(ctx context.Context, job cluster.Job) error {
	_, err := e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: job.Name(), TaskQueue: e.queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, runWorkflow, runState{Job: job})
	return err
}

func (e *engine) Job(ctx context.Context, run string) (cluster.Job, error) {
	job, _, err := e.describe(ctx, run)
	return job, err
}

// describe returns the job of the latest run of a name, and the ID of that run's first history.
func (e *engine) describe(ctx context.Context, run string) (job cluster.Job, first string, err error) {
	events := e.client.GetWorkflowHistory(ctx, run, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !events.HasNext() {
		return job, "", errNoRun(run)
	}
	event, err := events.Next()
	started := event.GetWorkflowExecutionStartedEventAttributes()
	if isNotFound(err) || err == nil && started.GetWorkflowType().GetName() != runWorkflow {
		return job, "", errNoRun(run)
	}
	var s runState
	if err == nil {
		err = e.converter.FromPayloads(started.GetInput(), &s)
	}
	return s.Job, started.GetFirstExecutionRunId(), err
}

func errNoRun(run string) error {
	return fmt.Errorf("there is no run %s; `folearn-cluster runs` lists them", run)
}

func isNotFound(err error) bool { return errors.As(err, new(*serviceerror.NotFound)) }

func (e *engine) Wait(ctx context.Context, run string, progress func(learn.Progress)) ([]cluster.Answer, error) {
	job, first, err := e.describe(ctx, run)
	if err != nil {
		return nil, err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	watching, stop := context.WithCancel(ctx)
	defer stop()
	if progress != nil {
		watcher.Go(func() { e.watch(watching, run, first, job, progress) })
	}
	if err := e.result(ctx, run, nil); err != nil {
		return nil, err
	}
	answers := make([]cluster.Answer, job.Parts)
	var fetches errgroup.Group
	fetches.SetLimit(8)
	for part := range answers {
		fetches.Go(func() error {
			if err := e.result(ctx, partID(run, first, part), &answers[part]); !isNotFound(err) {
				return err
			}
			return nil // it was never started, or the server has forgotten it
		})
	}
	return answers, fetches.Wait()
}

// result waits for a workflow, however long the server is away. One that was cancelled has no value.
func (e *engine) result(ctx context.Context, id string, value any) error {
	for {
		err := e.client.GetWorkflow(ctx, id, "").Get(ctx, value)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil || temporal.IsCanceledError(err):
			return nil
		case errors.As(err, new(*temporal.WorkflowExecutionError)):
			return causeOf(err)
		case !isServerAway(err):
			return err
		}
	}
}

func isServerAway(err error) bool {
	return errors.As(err, new(*serviceerror.Unavailable)) || errors.As(err, new(*serviceerror.DeadlineExceeded)) ||
		errors.Is(err, context.DeadlineExceeded)
}

// causeOf returns why a workflow failed, without the engine's wrappings.
func causeOf(err error) error {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return errors.New(failure.Message())
	}
	if temporal.IsTimeoutError(err) {
		return errors.New("each worker that took one of the shards fell silent; do they run out of memory?")
	}
	return fmt.Errorf("the run has ended: %w", errors.Unwrap(err))
}

// watch reports progress each second. Workers answer the queries, so there may be none.
func (e *engine) watch(ctx context.Context, run, first string, job cluster.Job, report func(learn.Progress)) {
	query := func(id string, into any) bool {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		value, err := e.client.QueryWorkflow(ctx, id, "", progressQuery)
		return err == nil && value.Get(into) == nil
	}
	for ctx.Err() == nil {
		var whole runProgress
		p := learn.Progress{Stage: "waiting for a worker", Errors: -1}
		if query(run, &whole) {
			p.Stage = "on one worker"
			query(partID(run, first, whole.Current), &p)
			if job.Parts > 1 {
				p.Stage = fmt.Sprintf("%d of %d parts done; the next: %s", whole.Done, job.Parts, p.Stage)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
			report(p)
		}
	}
}

func (e *engine) Cancel(ctx context.Context, run string) error {
	if _, _, err := e.describe(ctx, run); err != nil {
		return err
	}
	return e.client.CancelWorkflow(ctx, run, "")
}

func (e *engine) Runs(ctx context.Context) ([]cluster.Run, error) {
	list, err := e.client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("WorkflowType = %q AND ExecutionStatus != 'ContinuedAsNew'", runWorkflow), PageSize: 100,
	})
	runs := []cluster.Run{}
	for _, x := range list.GetExecutions() {
		runs = append(runs, cluster.Run{Name: x.GetExecution().GetWorkflowId(),
			State: strings.ToLower(x.GetStatus().String()), Started: x.GetStartTime().AsTime()})
	}
	return runs, err
}

// untilDone is a level for the log. It shows warnings until its context ends, and nothing after that,
// since Temporal would report each shard that a stopping worker hands back as an error.
type untilDone struct{ ctx context.Context }

func (u untilDone) Level() slog.Level {
	if u.ctx.Err() != nil {
		return slog.LevelError + 1
	}
	return slog.LevelWarn
}
