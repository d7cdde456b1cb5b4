package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"folearn/internal/files"
)

// Measurement is how one run of a learner ended, what it took and what it found.
type Measurement struct {
	// Status is one of the constants below, or says what went wrong.
	Status string `json:"status"`
	Usage
	Outcome
}

// The statuses of a run that has not failed.
const (
	OK        = "ok"
	TimedOut  = "timeout"   // its time is a lower bound
	Estimated = "estimated" // its time was scaled up from a part of the work
)

// Failed reports whether the run tells nothing about the learner's time.
func (m Measurement) Failed() bool {
	return m.Status != OK && m.Status != TimedOut && m.Status != Estimated
}

// statusOf returns the status of a run that ended with err, which may be nil.
func statusOf(err error) string {
	if err != nil {
		return err.Error()
	}
	return OK
}

// Usage is what a whole process took, with the children that it waited for.
type Usage struct {
	Wall float64 `json:"wall_seconds"`
	CPU  float64 `json:"cpu_seconds"` // user and system
	// Memory is the peak resident size in MB, or 0 where the system does not
	// tell. Linux never reports less than the measuring program's own.
	Memory float64 `json:"memory_mb"`
}

// Outcome is what a learner says of its answer: the part of the JSON of
// `folearn fit` that is measured. What it does not say is nil.
type Outcome struct {
	Size         *int        `json:"size,omitempty"`
	Errors       *int        `json:"errors,omitempty"`
	ElementsRead *int        `json:"elements_read,omitempty"`
	Complete     *bool       `json:"complete,omitempty"`
	Test         *TestResult `json:"test,omitempty"`
}

// TestResult counts errors on held-out examples.
type TestResult struct {
	Examples int      `json:"examples"`
	Errors   int      `json:"errors"`
	F1       *float64 `json:"f1,omitempty"`
}

// ErrorRate returns the share of examples that were wrong.
func (t *TestResult) ErrorRate() float64 { return float64(t.Errors) / float64(max(1, t.Examples)) }

// errTimeout is the failure of a process that was stopped for its time.
var errTimeout = errors.New(TimedOut)

// gracePeriod is how long an interrupted process has to print what it has.
const gracePeriod = 5 * time.Second

// A process is a command line to be measured.
type process struct {
	args    []string
	stdin   []byte
	timeout time.Duration // 0 for none
}

// run returns what the process printed and took, even if it failed.
func (p process) run(ctx context.Context) ([]byte, Usage, error) {
	limited := ctx
	if p.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, p.timeout)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, p.args[0], p.args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(p.stdin), &stdout, &stderr
	cmd.WaitDelay = gracePeriod
	endGroup := inOwnGroup(cmd)
	start := time.Now()
	err := cmd.Run()
	usage := Usage{Wall: time.Since(start).Seconds()}
	if state := cmd.ProcessState; state != nil {
		usage.CPU, usage.Memory = (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state)
		if limited.Err() != nil {
			endGroup()
		}
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = errTimeout
	case err != nil:
		err = fmt.Errorf("%w: %s", err, causeIn(stderr.String()))
	}
	return stdout.Bytes(), usage, err
}

// causeIn picks the line of a failed program's messages that names the cause.
func causeIn(stderr string) string {
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	if cause, ok := strings.CutPrefix(lines[0], "folearn: "); ok {
		return cause
	}
	return lines[len(lines)-1]
}

// median runs the process the given number of times, and returns the run of median wall time.
func (p process) median(ctx context.Context, times int) ([]byte, Usage, error) {
	var usages []Usage
	for {
		output, usage, err := p.run(ctx)
		if err != nil {
			return output, usage, err
		}
		usages = append(usages, usage)
		if len(usages) >= times {
			slices.SortFunc(usages, func(a, b Usage) int { return cmp.Compare(a.Wall, b.Wall) })
			return output, usages[len(usages)/2], nil
		}
	}
}

// decode runs the process, and reads its output as JSON into value.
func (p process) decode(ctx context.Context, value any) error {
	output, _, err := p.run(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(output, value)
}

// fitRun is one measured call of folearn fit.
type fitRun struct {
	folearn         string // the path of the program
	structure, test string // the test examples need not exist
	flags           []string
	timeout         time.Duration
	repeat          int
}

// measure times the fit, and then tests its model. A fit that times out is tested with what it had found.
func (r fitRun) measure(ctx context.Context) (m Measurement) {
	scratch, err := os.MkdirTemp("", "folearn-bench-")
	if err != nil {
		return Measurement{Status: err.Error()}
	}
	defer files.Temporary(scratch)()
	model := filepath.Join(scratch, "model.json")
	args := slices.Concat([]string{r.folearn, "fit", "--json", "-o", model}, r.flags, []string{"--", r.structure})
	output, usage, err := process{args: args, timeout: r.timeout}.median(ctx, r.repeat)
	m = Measurement{Status: statusOf(err), Usage: usage}
	if m.Failed() || len(output) == 0 {
		return m
	}
	err = json.Unmarshal(output, &m.Outcome)
	if err == nil && m.Test == nil && files.Exists(r.test) { // in a process of its own, so that it is not timed
		predict := process{args: []string{r.folearn, "predict", "--score", "--json", "--", model, r.structure, r.test}}
		err = predict.decode(ctx, &m.Test)
	}
	if err != nil {
		m.Status, m.Test = err.Error(), nil
	}
	return m
}
