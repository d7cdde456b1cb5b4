package clustercli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"folearn/bench"
	"folearn/erm/shard"
	"folearn/internal/cli"
	"folearn/internal/cluster"
)

// tasksRun is folearn bench tasks, as workers do it.
type tasksRun struct{ cli.TasksCmd }

type clusterTasksCmd struct {
	tasksRun
	startFlags
}

func (*clusterTasksCmd) Help() string {
	return "As folearn bench tasks. A worker takes one task at a time, with all systems on it.\n\n" +
		cli.ExamplesHelp("folearn-cluster bench tasks tasks --csv runs.csv")
}

func (c *clusterTasksCmd) Run(e *cli.Env) error { return c.start(e, tasksJob, &c.tasksRun, 0) }

func (c *tasksRun) mapInputs(find func(string) (string, error)) error {
	return cmp.Or(c.checkFlags(), mapPaths(find, "", &c.Dir))
}

// checkFlags refuses flags for fit that name a file, which would escape a worker's root.
func (c *tasksRun) checkFlags() error {
	var fit fitRun
	err := parseArgs(&fit, append(slices.Clone(c.Flags), "--", ""))
	refuse := func(path string) (string, error) {
		return "", fmt.Errorf("on workers they cannot name a file, such as %s", path)
	}
	if err = cmp.Or(err, fit.mapInputs(refuse), mapPaths(refuse, "", &fit.Output, &fit.Report)); err != nil {
		return cli.Usagef("the flags for fit: %w", err)
	}
	return nil
}

func (c *tasksRun) outputs() outputFlags { return outputFlags{CSV: c.CSV, JSON: c.JSON} }

func (c *tasksRun) spread(e *cli.Env, follow follower) error {
	return c.Measure(e, func(_ bench.Suite, tasks []string) ([]bench.Run, error) {
		fingerprint, err := fingerprintFolders(tasks)
		if err != nil {
			return nil, err
		}
		runs, err := followTimed[[]bench.Run](follow, fingerprint, len(tasks))
		return slices.Concat(runs...), err
	})
}

func (c *tasksRun) open(e *cli.Env, w *workerCmd, _ cluster.Job) (cluster.Work, string, error) {
	if (len(c.Peer) > 0 || c.Scorer != "") && !w.AllowPeers {
		return nil, "", errors.New("it runs no --peer or --scorer unless it was started with --allow-peers")
	}
	suite, err := c.Suite(e)
	if err != nil {
		return nil, "", err
	}
	tasks, err := bench.Tasks(c.Dir)
	if err != nil {
		return nil, "", err
	}
	fingerprint, err := fingerprintFolders(tasks)
	return &timedWork{do: func(ctx context.Context, part int) (any, error) {
		runs, err := suite.RunTask(ctx, tasks[part])
		for i, r := range runs {
			if r.Failed() { // the cause may quote data, which must not pass through the engine
				e.Notef("%s on %s: %s", r.System, r.Task, r.Status)
				runs[i].Status = "its worker's output says why"
			}
		}
		return runs, err
	}}, fingerprint, err
}

// fingerprintFolders hashes the names and contents of all files in the folders.
func fingerprintFolders(folders []string) (string, error) {
	hash := sha256.New()
	err := cluster.Walk(folders, func(path, target string) error {
		info, err := os.Stat(target)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		file, err := os.Open(target)
		if err != nil {
			return err
		}
		defer file.Close()
		fmt.Fprintln(hash, filepath.Base(path), info.Size())
		_, err = io.Copy(hash, file)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// scaleRun is folearn bench scale, as workers do it.
type scaleRun struct{ cli.ScaleCmd }

type clusterScaleCmd struct {
	scaleRun
	startFlags
}

func (*clusterScaleCmd) Help() string {
	return "As folearn bench scale. A worker takes one point at a time, so only like machines give a fair curve.\n\n" +
		cli.FamiliesHelp() + "\n" +
		cli.ExamplesHelp("folearn-cluster bench scale --values 100k,1M,10M -o scale.svg")
}

func (c *clusterScaleCmd) Run(e *cli.Env) error { return c.start(e, scaleJob, &c.scaleRun, 0) }

func (c *scaleRun) mapInputs(find func(string) (string, error)) error {
	return mapPaths(find, "@", &c.Formula)
}

func (c *scaleRun) outputs() outputFlags { return outputFlags{Output: c.Output, JSON: c.JSON} }

func (c *scaleRun) spread(e *cli.Env, follow follower) error {
	return c.Measure(e, func(sweep bench.Sweep) ([]bench.Point, error) {
		return followTimed[bench.Point](follow, fingerprintSweep(sweep), len(sweep.Points()))
	})
}

func (c *scaleRun) open(e *cli.Env, _ *workerCmd, _ cluster.Job) (cluster.Work, string, error) {
	sweep, err := c.Sweep(e)
	if err != nil {
		return nil, "", privateError{err}
	}
	work := new(timedWork)
	work.do = func(ctx context.Context, part int) (any, error) {
		return sweep.Measure(ctx, sweep.Points()[part], &work.indexes)
	}
	return work, fingerprintSweep(sweep), nil
}

// fingerprintSweep hashes the one thing that a sweep may read.
func fingerprintSweep(s bench.Sweep) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.Planting.Formula.String())))
}

// followTimed returns the results of the parts that were done, and an error if those are not all.
func followTimed[T any](follow follower, fingerprint string, parts int) (done []T, err error) {
	answers, err := follow(cluster.Job{Fingerprint: fingerprint, Parts: parts, AtOnce: cluster.Batch, Alone: true})
	if err != nil {
		return nil, err
	}
	values, err := decodeAnswers[T](answers)
	for _, value := range values {
		if value != nil {
			done = append(done, *value)
		}
	}
	if err == nil && len(done) < parts {
		err = fmt.Errorf("the run was stopped after %d of %d parts", len(done), parts)
	}
	return done, err
}

// timedWork is a suite or a sweep on a worker.
type timedWork struct {
	mu      sync.Mutex
	do      func(ctx context.Context, part int) (any, error)
	indexes bench.Indexes
}

func (w *timedWork) Do(ctx context.Context, part int, _ shard.Runner) (json.RawMessage, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	result, err := w.do(ctx, part)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (*timedWork) Err() error { return nil }

func (w *timedWork) Close() error {
	w.indexes.Close()
	return nil
}
