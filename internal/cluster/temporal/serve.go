package temporal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"folearn/internal/cluster"
)

const heartbeatInterval = time.Second

func (e *engine) Serve(ctx context.Context, w *cluster.Worker) error {
	host, _ := os.Hostname() // only for messages
	a := &activities{Worker: w, name: fmt.Sprintf("%d@%s", os.Getpid(), host)}
	defer a.running.Lock() // waits for the activities
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	options := worker.Options{
		Identity: a.name, MaxConcurrentActivityExecutionSize: w.Slots, MaxHeartbeatThrottleInterval: heartbeatInterval,
		OnFatalError: fail,
		// Shards keep all cores busy, and a workflow that waits for one is not stuck.
		DeadlockDetectionTimeout: time.Minute,
	}
	shared := worker.New(e.client, e.queue, options)
	shared.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: runWorkflow})
	shared.RegisterWorkflowWithOptions(part, workflow.RegisterOptions{Name: partWorkflow})
	options.MaxConcurrentActivityExecutionSize, options.DisableWorkflowWorker = 1, true
	for _, poller := range []worker.Worker{shared, worker.New(e.client, aloneQueue(e.queue), options)} {
		poller.RegisterActivityWithOptions(a.advance, activity.RegisterOptions{Name: advanceActivity})
		poller.RegisterActivityWithOptions(a.scan, activity.RegisterOptions{Name: scanActivity})
		if err := poller.Start(); err != nil {
			return err
		}
		defer poller.Stop()
	}
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type activities struct {
	*cluster.Worker
	name    string
	running sync.RWMutex // each activity holds it for reading, so that Serve can wait for all
}

func (a *activities) advance(ctx context.Context, p cluster.Part) (cluster.Advanced, error) {
	defer a.begin(ctx)()
	reached, err := a.Advance(ctx, p)
	if ctx.Err() != nil && (err != nil || !temporal.IsCanceledError(context.Cause(ctx))) {
		return cluster.Advanced{}, ctx.Err() // only a run that was stopped wants the best so far
	}
	return reached, a.final(err)
}

func (a *activities) scan(ctx context.Context, x cluster.Shard) (scanned, error) {
	defer a.begin(ctx)()
	found, err := a.Scan(ctx, x)
	return scanned{found, a.name, a.Slots}, a.final(err)
}

// begin sends heartbeats until end is called. Their replies bring cancellation.
func (a *activities) begin(ctx context.Context) (end func()) {
	a.running.RLock()
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beats sync.WaitGroup
	beats.Go(func() {
		for ticks := time.Tick(heartbeatInterval); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	})
	return func() {
		stop()
		beats.Wait()
		a.running.RUnlock()
	}
}

// final tells Temporal not to retry after an error, since a second attempt would meet it again.
func (a *activities) final(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf("worker %s: %v", a.name, err), "", nil)
}
