package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"folearn/internal/files"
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
	// Status is "ok", "timeout", or what went wrong.
	Status string `json:"status"`
	Usage
	Outcome
}

// Failed reports whether the run gave neither an answer nor a lower bound on its time.
func (r Run) Failed() bool { return r.Status != "ok" && r.Status != errTimeout.Error() }

// Tasks returns dir if it is a Popper or Aleph task, and else those of its folders that are.
func Tasks(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, files.Plain(dir, err)
	}
	if isTask(dir) {
		return []string{dir}, nil
	}
	var tasks []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isTask(path) {
			tasks = append(tasks, path)
		}
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s: no folder here has exs.pl or an Aleph .f file", dir)
	}
	return tasks, nil
}

func isTask(dir string) bool {
	entries, _ := os.ReadDir(dir) // a file is no task
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() == "exs.pl" || filepath.Ext(e.Name()) == ".f"
	})
}

// Run measures every system on every task. A system's failure is a result,
// not an error. When ctx is cancelled it returns the tasks that were finished.
func (s Suite) Run(ctx context.Context, tasks []string) ([]Run, error) {
	var runs []Run
	for _, task := range tasks {
		finished, err := s.RunTask(ctx, task)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, finished...)
	}
	return runs, nil
}

// RunTask is one shard of Run: all systems on one task, so that they meet on one machine.
func (s Suite) RunTask(ctx context.Context, task string) ([]Run, error) {
	var runs []Run
	for i, system := range append([]Peer{{Name: Ours}}, s.Peers...) {
		run := Run{Task: filepath.Base(task), System: system.Name, Status: "ok"}
		if s.Progress != nil {
			s.Progress(run.Task, run.System)
		}
		var err error
		if i == 0 {
			err = fitAndTest(ctx, s.Folearn, fitRun{task, filepath.Join(task, "test.pl"), s.Flags, s.Timeout, s.Repeat},
				&run.Usage, &run.Outcome)
		} else {
			err = s.runPeer(ctx, task, system, &run)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			run.Status = err.Error()
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// fitRun is one measured call of folearn fit.
type fitRun struct {
	structure, test string
	flags           []string
	timeout         time.Duration
	repeat          int
}

// fitAndTest returns errTimeout, with the outcome so far, if fit had to be interrupted.
func fitAndTest(ctx context.Context, folearn string, r fitRun, usage *Usage, outcome *Outcome) error {
	scratch, err := os.MkdirTemp("", "folearn-bench-")
	if err != nil {
		return err
	}
	defer files.Temporary(scratch)()
	model := filepath.Join(scratch, "model.json")
	args := slices.Concat([]string{folearn, "fit", "--json", "-o", model}, r.flags, []string{"--", r.structure})
	output, used, ended := process{args: args, timeout: r.timeout}.median(ctx, r.repeat)
	*usage = used
	if ended != nil && (!errors.Is(ended, errTimeout) || len(output) == 0) {
		return ended
	}
	err = json.Unmarshal(output, outcome)
	if err == nil && outcome.Test == nil && files.Exists(r.test) {
		outcome.Test, err = testModel(ctx, folearn, model, r.structure, r.test)
	}
	if err != nil {
		outcome.Test = nil
		return err
	}
	return ended
}

func (s Suite) runPeer(ctx context.Context, task string, peer Peer, run *Run) error {
	output, usage, ended := process{args: shellCommand(peer.Command, task), timeout: s.Timeout}.median(ctx, s.Repeat)
	run.Usage = usage
	if ended != nil && !errors.Is(ended, errTimeout) {
		return ended
	}
	if s.Scorer != "" {
		scorer := process{args: shellCommand(s.Scorer, task), stdin: output, timeout: s.Timeout}
		if err := scorer.decode(ctx, &run.Outcome); err != nil {
			run.Outcome = Outcome{}
			return fmt.Errorf("scoring: %w", err)
		}
		return ended
	}
	output = bytes.TrimSpace(output)
	if json.Unmarshal(output, &run.Outcome) != nil {
		_ = json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &run.Outcome) // a peer need not report
	}
	return ended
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
	var wall, cpu, memory, ratios []float64
	errorSum, tested := 0.0, 0
	for _, run := range runs {
		wall, cpu, memory = append(wall, run.Wall), append(cpu, run.CPU), append(memory, run.Memory)
		if our, ok := ours[run.Task]; ok {
			ratios = append(ratios, run.Wall/our.Wall)
		}
		if run.Test != nil {
			errorSum, tested = errorSum+run.Test.ErrorRate(), tested+1
		}
	}
	s := Summary{
		System: system, Tasks: len(runs), Usage: Usage{geometricMean(wall), geometricMean(cpu), geometricMean(memory)},
	}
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
