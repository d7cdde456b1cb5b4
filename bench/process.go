package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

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
var errTimeout = errors.New("timeout")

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
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(p.stdin), &stdout, &stderr, gracePeriod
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
		err = fmt.Errorf("%w: %s", err, complaint(stderr.String()))
	}
	return stdout.Bytes(), usage, err
}

// complaint picks the line of a failed program's messages that names the cause.
func complaint(stderr string) string {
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
			slices.SortFunc(usages, func(a, b Usage) int { return int(1e9 * (a.Wall - b.Wall)) })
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

// testModel scores a saved model, in a process of its own so that it is not timed.
func testModel(ctx context.Context, folearn, model, structure, examples string) (*TestResult, error) {
	result := new(TestResult)
	err := process{args: []string{folearn, "predict", "--score", "--json", "--", model, structure, examples}}.decode(ctx,
		result)
	return result, err
}
