package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"folearn/internal/files"
	"folearn/internal/memory"
)

// repeatWindow is the time within which a second signal counts as a copy of the first. The Unix
// command timeout sends two: one to its child, and one to the child's process group.
const repeatWindow = 200 * time.Millisecond

// stoppable returns a context that ends at a first Ctrl-C, or when memory gets
// scarce, so that the command finishes with what it has. A second Ctrl-C, or the
// end of memory, ends the program.
func stoppable() context.Context {
	ctx, finish := context.WithCancelCause(context.Background())
	signals, handled := make(chan os.Signal, 2), []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		handled = append(handled, syscall.SIGHUP)
	}
	signal.Notify(signals, handled...)
	go func() {
		<-signals
		finish(nil)
		for first := time.Now(); time.Since(first) < repeatWindow; {
			<-signals
		}
		abort(context.Canceled)
	}()
	go memory.Watch(finish, abort)
	return ctx
}

// abort ends the program at once, and leaves no half-written file.
func abort(err error) {
	files.RemoveTemporaries()
	os.Exit(exitCode(err, ""))
}

// unlessStopped returns the result of work, or an error as soon as ctx ends. It is for work that cannot watch
// ctx, such as sorting or waiting on a pipe. The work is then abandoned, since the program is about to end.
func unlessStopped[T any](ctx context.Context, work func() (*T, error)) (*T, error) {
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		files.RemoveTemporaries()
		return nil, ctx.Err()
	}
}
