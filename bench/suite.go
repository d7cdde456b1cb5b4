package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"folearn/internal/files"
	"folearn/internal/lists"
)

// Suite runs folearn and its peers on task folders, one process at a time.
type Suite struct {
	Folearn string   // the path of the program
	Flags   []string // for folearn fit
	Peers   []Peer
	// Scorer, if not empty, is a shell command that reads a peer's output and
	// prints its [Outcome] as JSON. {} stands for the task's folder. It is not
	// timed. Without it, a peer may print such JSON as its last line.
	Scorer  string
	Timeout time.Duration // for one run; 0 for none
	Repeat  int           // runs, of which the median counts
	// Progress, if not nil, is called before each system starts on a task.
	Progress func(task, system string)
}

// Peer is another learner.
type Peer struct {
	Name    string
	Command string // for the shell; {} stands for the task's folder
}

// Ours is the name of folearn among the systems.
const Ours = "folearn"

// Run is one system on one task.
type Run struct {
	Task   string `json:"task"`
	System string `json:"system"`
	Measurement
}

// Tasks returns dir if it is a Popper or Aleph task, and else those of its folders that are.
func Tasks(dir string) ([]string, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, files.Plain(dir, err)
	}
	if isTask(dir) {
		return []string{dir}, nil
	}
	tasks := lists.Filter(files.List(dir), isTask)
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s: no folder here has exs.pl or an Aleph .f file", dir)
	}
	return tasks, nil
}

func isTask(dir string) bool {
	return slices.ContainsFunc(files.List(dir), func(path string) bool {
		return filepath.Base(path) == "exs.pl" || filepath.Ext(path) == ".f"
	})
}

// Run measures every system on every task. A system's failure is a result,
// not an error. When ctx is cancelled it returns the tasks that were finished.
func (s Suite) Run(ctx context.Context, tasks []string) ([]Run, error) {
	var runs []Run
	for _, task := range tasks {
		finished, err := s.RunTask(ctx, task)
		if err != nil {
			break
		}
		runs = append(runs, finished...)
	}
	return runs, nil
}

// RunTask runs all systems on one task. A cluster gives that to one worker, so that the times can be compared.
// It fails only if ctx is cancelled.
func (s Suite) RunTask(ctx context.Context, task string) (runs []Run, err error) {
	for i, system := range append([]Peer{{Name: Ours}}, s.Peers...) {
		run := Run{Task: filepath.Base(task), System: system.Name}
		if s.Progress != nil {
			s.Progress(run.Task, run.System)
		}
		if i == 0 {
			fit := fitRun{s.Folearn, task, filepath.Join(task, "test.pl"), s.Flags, s.Timeout, s.Repeat}
			run.Measurement = fit.measure(ctx)
		} else {
			run.Measurement = s.measurePeer(ctx, task, system)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (s Suite) measurePeer(ctx context.Context, task string, peer Peer) Measurement {
	output, usage, err := process{args: shellCommand(peer.Command, task), timeout: s.Timeout}.median(ctx, s.Repeat)
	m := Measurement{Status: statusOf(err), Usage: usage}
	switch {
	case m.Failed():
	case s.Scorer != "":
		scorer := process{args: shellCommand(s.Scorer, task), stdin: output, timeout: s.Timeout}
		if err := scorer.decode(ctx, &m.Outcome); err != nil {
			return Measurement{Status: "scoring: " + err.Error(), Usage: usage}
		}
	case json.Unmarshal(output, &m.Outcome) != nil:
		output = bytes.TrimSpace(output)
		_ = json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &m.Outcome) // a peer need not report
	}
	return m
}

// Fastest is the name under which [Summarise] takes, task by task, the quickest peer.
const Fastest = "fastest peer"

// Summary describes one system over the tasks on which it did not fail.
type Summary struct {
	System string `json:"system"`
	Tasks  int    `json:"tasks"`
	Usage         // geometric means
	// TestError is the arithmetic mean of the test error rates, if any is known.
	TestError *float64 `json:"test_error,omitempty"`
	// Slowdown is the geometric mean of its wall time over folearn's, and
	// LeastSlowdown the least such ratio.
	Slowdown      float64 `json:"slowdown"`
	LeastSlowdown float64 `json:"least_slowdown"`
}

// Summarise returns a summary of each system in the runs of a [Suite], and of
// [Fastest] if there are several peers.
func Summarise(runs []Run) []Summary {
	var systems []string
	ours, bySystem := map[string]Run{}, map[string][]Run{}
	var fastest []Run
	for _, run := range runs {
		if !slices.Contains(systems, run.System) {
			systems = append(systems, run.System)
		}
		if run.Failed() {
			continue
		}
		bySystem[run.System] = append(bySystem[run.System], run)
		switch last := len(fastest) - 1; {
		case run.System == Ours:
			ours[run.Task] = run
		case last < 0 || fastest[last].Task != run.Task:
			fastest = append(fastest, run)
		case run.Wall < fastest[last].Wall:
			fastest[last] = run
		}
	}
	if len(systems) > 2 {
		systems, bySystem[Fastest] = append(systems, Fastest), fastest
	}
	var summaries []Summary
	for _, system := range systems {
		summaries = append(summaries, summarise(system, bySystem[system], ours))
	}
	return summaries
}

func summarise(system string, runs []Run, ours map[string]Run) Summary {
	var ratios []float64
	errorSum, tested := 0.0, 0
	for _, run := range runs {
		if our, ok := ours[run.Task]; ok {
			ratios = append(ratios, run.Wall/our.Wall)
		}
		if run.Test != nil {
			errorSum, tested = errorSum+run.Test.ErrorRate(), tested+1
		}
	}
	s := Summary{System: system, Tasks: len(runs)}
	s.Wall = geometricMean(lists.Map(runs, func(r Run) float64 { return r.Wall }))
	s.CPU = geometricMean(lists.Map(runs, func(r Run) float64 { return r.CPU }))
	s.Memory = geometricMean(lists.Map(runs, func(r Run) float64 { return r.Memory }))
	if len(ratios) > 0 {
		s.Slowdown, s.LeastSlowdown = geometricMean(ratios), slices.Min(ratios)
	}
	if tested > 0 {
		s.TestError = new(errorSum / float64(tested))
	}
	return s
}

func geometricMean(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	logs := 0.0
	for _, v := range values {
		logs += math.Log(v)
	}
	return math.Exp(logs / float64(len(values)))
}
