// Package clustercli is the command line of folearn-cluster. It wraps the commands of package cli, and has
// package cluster do their work.
package clustercli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"folearn/internal/cli"
	"folearn/internal/cluster"
)

const programName = "folearn-cluster"

const clusterDescription = `Spread long runs of folearn over many machines, with Temporal.

Try it in three terminals:

	temporal server start-dev
	folearn-cluster worker --root .
	folearn-cluster fit examples/grandparent --folds 5`

// asFolearn, set in the environment, makes folearn-cluster act as folearn. A worker starts its own
// program in that way for benchmarks, so what it measures has the same version.
const asFolearn = "FOLEARN_CLUSTER_AS_FOLEARN"

// dialer connects to the engine. It is passed to Main, so that this package's tests do not link Temporal.
var dialer cluster.Dialer

// Main runs folearn-cluster with the given arguments, and returns its exit code.
func Main(args []string, dial cluster.Dialer) int {
	if os.Getenv(asFolearn) != "" {
		return cli.Main(args)
	}
	dialer = dial
	return Program().Main(args)
}

// Program returns the commands of folearn-cluster.
func Program() cli.Program {
	const spread, runs = "Spread a run:", "Look after runs:"
	type benchCmd struct {
		Tasks clusterTasksCmd `cmd:"" help:"Run every task folder, beside any other programs."`
		Scale clusterScaleCmd `cmd:"" help:"Sweep size, degree, rank, parameters or examples, and plot the cost."`
	}
	return cli.Program{Name: programName, Description: clusterDescription, Commands: []cli.Command{
		{Name: "worker", Heading: spread, Flags: &workerCmd{}, Help: "Do the shards of a task queue."},
		{Name: "fit", Heading: spread, Flags: &clusterFitCmd{},
			Help: "Learn a formula, with the workers on its parameters and folds."},
		{Name: "bench", Heading: spread, Flags: &benchCmd{},
			Help: "Measure folearn, with the workers on the tasks or points."},
		{Name: "runs", Heading: runs, Flags: &runsCmd{}, Help: "List the latest runs."},
		{Name: "attach", Heading: runs, Flags: &attachCmd{}, Help: "Wait for a run, and print its result."},
		{Name: "cancel", Heading: runs, Flags: &cancelCmd{}, Help: "End a run with what it has so far."},
	}}
}

// engineFlags is embedded in every command of folearn-cluster.
type engineFlags struct {
	Address   string `group:"Temporal:" placeholder:"HOST:PORT" help:"The server. By default TEMPORAL_ADDRESS, the profile's, or 127.0.0.1:7233."`
	Namespace string `group:"Temporal:" placeholder:"NAME" help:"By default TEMPORAL_NAMESPACE, the profile's, or default."`
	Profile   string `group:"Temporal:" placeholder:"NAME" help:"The profile in temporal.toml that has the address, TLS and credentials."`
}

// queueFlags is engineFlags for the commands that give or take work.
type queueFlags struct {
	engineFlags
	TaskQueue string `group:"Temporal:" default:"folearn" placeholder:"NAME" help:"The task queue. By default folearn."`
}

func (f *engineFlags) dial(e *cli.Env, queue string, warnings io.Writer) (cluster.Engine, error) {
	own, err := build()
	if err != nil {
		return nil, err
	}
	return dialer(e.Context(), cluster.Connection{
		Address: f.Address, Namespace: f.Namespace, Profile: f.Profile,
		Queue: queueOf(queue, own), Warnings: cmp.Or(warnings, io.Discard),
	})
}

type runsCmd struct {
	cli.JSONFlag
	engineFlags
}

func (c *runsCmd) Run(e *cli.Env) error {
	engine, err := c.dial(e, "", nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	runs, err := engine.Runs(e.Context())
	if err != nil {
		return err
	}
	if c.JSON {
		return e.PrintJSON(runs)
	}
	rows := [][]string{{"run", "state", "started"}}
	for _, r := range runs {
		rows = append(rows, []string{r.Name, r.State, r.Started.Local().Format(time.DateTime)})
	}
	e.PrintTable(rows)
	return nil
}

type cancelCmd struct {
	Name string `arg:"" name:"run" help:"The name that the run printed when it started."`
	engineFlags
}

func (c *cancelCmd) Run(e *cli.Env) error {
	engine, err := c.dial(e, "", nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	if err := engine.Cancel(e.Context(), c.Name); err != nil {
		return fmt.Errorf("cannot cancel: %w", err)
	}
	e.Notef("For the best so far: %s", commandLine("attach", &attachCmd{Name: c.Name, engineFlags: c.engineFlags}))
	return nil
}
