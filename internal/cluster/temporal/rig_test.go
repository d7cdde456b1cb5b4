package temporal_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"folearn/internal/cli"
	"folearn/internal/cluster/temporal"
	"folearn/internal/clustercli"
)

// The test binary is also both programs, as this variable says.
const programVariable = "FOLEARN_TEST_PROGRAM"

func TestMain(m *testing.M) {
	switch os.Getenv(programVariable) {
	case "folearn":
		os.Exit(cli.Main(os.Args[1:]))
	case "folearn-cluster":
		os.Exit(clustercli.Main(os.Args[1:], temporal.Dial))
	}
	os.Exit(m.Run())
}

// rig is a Temporal server of a test's own, on loopback, and a folder of data.
type rig struct {
	testing.TB
	address, root string
	scratch       string // a folder for the programs' temporary files
	serverFlags   []string
	server        *process
	client        client.Client
}

// newRig starts a server, which keeps its state in memory unless the flags name a file.
func newRig(t testing.TB, serverFlags ...string) *rig {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("the Temporal server is not installed: `temporal` is not on PATH")
	}
	port := freePort()
	r := &rig{TB: t, address: net.JoinHostPort(loopback, port), root: t.TempDir(), scratch: t.TempDir()}
	r.serverFlags = append([]string{
		"server", "start-dev", "--headless", "--log-level", "error",
		"--ip", loopback, "--port", port, "--http-port", freePort(), "--metrics-port", freePort(),
		// A queue of several partitions makes a task wait until it is forwarded to a worker.
		"--dynamic-config-value=matching.numTaskqueueReadPartitions=1",
		"--dynamic-config-value=matching.numTaskqueueWritePartitions=1",
	}, serverFlags...)
	r.client = must(client.NewLazyClient(client.Options{
		HostPort: r.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	}))
	t.Cleanup(r.client.Close)
	r.startServer()
	r.local("examples")
	return r
}

// onDisk returns the flags of a server whose state outlasts its process, though not a power cut.
func onDisk(t testing.TB) []string {
	return []string{
		"--db-filename", filepath.Join(t.TempDir(), "temporal.db"),
		"--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF",
	}
}

const loopback = "127.0.0.1"

var portsTried atomic.Int32

// freePort returns a port that no other rig of this process has. It lies below those that the
// system hands out, so that no connection takes it before the server does, or while that restarts.
func freePort() string {
	const first, count = 10_000, 20_000
	for {
		port := strconv.Itoa(first + (100*os.Getpid()+int(portsTried.Add(1)))%count)
		if listener, err := net.Listen("tcp", net.JoinHostPort(loopback, port)); err == nil {
			listener.Close()
			return port
		}
	}
}

// in returns the rig for a subtest.
func (r rig) in(t testing.TB) *rig {
	r.TB = t
	return &r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startServer tries again if the server dies as it starts. No flag sets the ports on which
// its parts talk to each other, and another program may take one after the server has picked it.
func (r *rig) startServer() {
	const attempts = 3
	r.server = nil
	for range attempts {
		server := r.background(exec.Command("temporal", r.serverFlags...))
		r.until("the server is up", func() bool { return server.hasEnded() || r.isServed() })
		if !server.hasEnded() {
			r.server = server
			return
		}
	}
	r.Fatalf("the server died %d times as it started", attempts)
}

func (r *rig) isServed() bool {
	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	_, err := r.client.DescribeTaskQueue(ctx, "folearn", enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err == nil
}

// until waits for a condition, but not on a server that has died.
func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if r.server != nil && r.server.hasEnded() {
			r.Fatalf("the server died before %s: %v", what, r.server.err)
		}
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting until %s", what)
		}
	}
}

// process is a program that runs beside a test.
type process struct {
	cmd        *exec.Cmd
	complaints bytes.Buffer
	ended      chan struct{}
	err        error // once it has ended
}

// background starts a process that ends with the test.
func (r *rig) background(cmd *exec.Cmd) *process {
	p := &process{cmd: cmd, ended: make(chan struct{})}
	cmd.Stderr = &p.complaints
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	go func() {
		p.err = cmd.Wait()
		close(p.ended)
	}()
	r.Cleanup(func() {
		p.kill()
		if r.Failed() && p.complaints.Len() > 0 {
			r.Logf("%s:\n%.3000s", cmd.Args[1:], &p.complaints)
		}
	})
	return p
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.ended
}

// wait waits for a process, unless the server dies first. It has no deadline: a shard lasts
// a given time, so on a busy machine a run has many more of them.
func (r *rig) wait(p *process) {
	r.Helper()
	select {
	case <-p.ended:
	case <-r.server.ended:
		r.Fatalf("the server died while %s ran: %v", p.cmd.Args[1:], r.server.err)
	}
}

// start runs a command in the background, and returns the function that waits for its output.
func (r *rig) start(cmd *exec.Cmd) (output func() string) {
	var printed strings.Builder
	cmd.Stdout = &printed
	p := r.background(cmd)
	return func() string {
		r.Helper()
		r.wait(p)
		if p.err != nil {
			r.Fatalf("%s: %v", cmd.Args[1:], p.err)
		}
		return strings.TrimSpace(printed.String())
	}
}

// command splits its line at spaces; ~ stands for a space within an argument.
func (r *rig) command(program, line string) *exec.Cmd {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Dir = r.root
	// No setting of the person who runs the tests may point them at another server.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TEMPORAL_") })
	cmd.Env = append(cmd.Env, programVariable+"="+program, "TEMPORAL_ADDRESS="+r.address,
		"TEMPORAL_CONFIG_FILE="+filepath.Join(r.scratch, "temporal.toml"), "TMPDIR="+r.scratch)
	return cmd
}

func (r *rig) worker(flags string) *process {
	return r.background(r.command("folearn-cluster", "worker --jobs 1 --address "+r.address+" "+flags))
}

func (r *rig) output(cmd *exec.Cmd) string { r.Helper(); return r.start(cmd)() }

func (r *rig) local(line string) string { r.Helper(); return r.output(r.command("folearn", line)) }
func (r *rig) spread(line string) string {
	r.Helper()
	return r.output(r.command("folearn-cluster", line))
}

// refuses checks that a command fails, and why.
func (r *rig) refuses(cmd *exec.Cmd, why string) {
	r.Helper()
	p := r.background(cmd)
	r.wait(p)
	if p.err == nil || !strings.Contains(p.complaints.String(), why) {
		r.Errorf("%s: want a failure with %q, got %v:\n%s", cmd.Args[1:], why, p.err, &p.complaints)
	}
}

// same checks that two results agree in all but their measurements.
func (r *rig) same(got, want string) {
	r.Helper()
	if !reflect.DeepEqual(unmeasured(decode(got)), unmeasured(decode(want))) {
		r.Errorf("the cluster gives\n%s\nand one machine\n%s", got, want)
	}
}

func decode(text string) (value map[string]any) {
	must(0, json.Unmarshal([]byte(text), &value))
	return value
}

func unmeasured(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			unmeasured(item)
		}
	case map[string]any:
		for _, key := range strings.Fields("seconds load_seconds elements_read wall_seconds cpu_seconds memory_mb " +
			"slowdown least_slowdown") {
			delete(value, key)
		}
		for _, item := range value {
			unmeasured(item)
		}
	}
	return value
}

// histories returns the events of one part of the latest run of a name, history by history.
func (r *rig) histories(run string, part int) (all [][]*history.HistoryEvent) {
	first := must(r.client.DescribeWorkflow(r.Context(), run, "")).RawResponse.GetWorkflowExecutionInfo().GetFirstRunId()
	for id := ""; ; {
		var events []*history.HistoryEvent
		for list := r.client.GetWorkflowHistory(r.Context(), fmt.Sprint(run, "/", first, "/", part), id, false,
			0); list.HasNext(); {
			event, err := list.Next()
			if err != nil {
				return nil // not started yet
			}
			events = append(events, event)
		}
		all = slices.Insert(all, 0, events)
		if id = events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId(); id == "" {
			return all
		}
	}
}

// task is an activity that has ended.
type task struct {
	name, input, worker string
	attempts            int
	took                time.Duration
}

func (r *rig) tasks(run string, part int) (tasks []task) {
	for _, events := range r.histories(run, part) {
		for _, event := range events {
			if done := event.GetActivityTaskCompletedEventAttributes(); done != nil {
				queued, started := events[done.GetScheduledEventId()-1].GetActivityTaskScheduledEventAttributes(),
					events[done.GetStartedEventId()-1]
				tasks = append(tasks, task{
					queued.GetActivityType().GetName(), string(queued.GetInput().GetPayloads()[0].GetData()), done.GetIdentity(),
					int(started.GetActivityTaskStartedEventAttributes().GetAttempt()),
					event.GetEventTime().AsTime().Sub(started.GetEventTime().AsTime()),
				})
			}
		}
	}
	return tasks
}

// untilMore waits until n more shards of a run's first part have ended.
func (r *rig) untilMore(run string, n int) {
	r.Helper()
	n += len(r.tasks(run, 0))
	r.until(fmt.Sprint(n, " shards have ended"), func() bool {
		time.Sleep(100 * time.Millisecond) // reading the histories is work for the server
		return len(r.tasks(run, 0)) >= n
	})
}
