package clustercli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"folearn/internal/cli"
	"folearn/internal/cluster"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/postgres"
)

// spreadable is a command that workers can do. It is a kong struct, and is sent as the command line of argsOf.
type spreadable interface {
	// mapInputs replaces the path of each input by what find returns.
	mapInputs(find func(path string) (string, error)) error
	// outputs returns the flags that say where the result goes.
	outputs() outputFlags
	// spread is Run, with the answers of the parts from follow.
	spread(e *cli.Env, follow follower) error
	// open prepares for the parts on a worker, and returns the data's fingerprint.
	open(e *cli.Env, w *workerCmd, job cluster.Job) (work cluster.Work, fingerprint string, err error)
}

// A follower starts or joins a job and waits for its answers. The caller sets the job's fingerprint and its parts.
type follower func(cluster.Job) ([]cluster.Answer, error)

// startFlags is embedded in the commands that start a run.
type startFlags struct {
	Detach bool `group:"Temporal:" help:"Start the run, print its name and leave."`
	queueFlags
}

var errDetached = errors.New("detached")

// start runs c on the workers.
func (f *startFlags) start(e *cli.Env, kind string, c spreadable, shard time.Duration) error {
	job, err := newJob(kind, c)
	if err != nil {
		return err
	}
	engine, err := f.dial(e, f.TaskQueue, nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	err = c.spread(e, func(parts cluster.Job) ([]cluster.Answer, error) {
		parts.Kind, parts.Version, parts.Args = job.Kind, job.Version, job.Args
		parts.Folder, parts.Shard = job.Folder, shard
		if err := engine.Start(e.Context(), parts); err != nil {
			return nil, err
		}
		attach := &attachCmd{parts.Name(), c.outputs(), f.engineFlags}
		e.Notef("The run goes on if you leave. To come back: %s", commandLine("attach", attach))
		if working, err := engine.HasWorkers(e.Context()); err == nil && !working {
			e.Notef("It waits until a `folearn-cluster worker` joins the task queue %s. It must be this version: %s.",
				f.TaskQueue, job.Version)
		}
		if f.Detach {
			e.Printf("%s\n", parts.Name())
			return nil, errDetached
		}
		return f.wait(e, engine, parts.Name())
	})
	if errors.Is(err, errDetached) {
		return nil
	}
	return err
}

// newJob describes c, without any password.
func newJob(kind string, c spreadable) (job cluster.Job, err error) {
	job.Kind = kind
	if job.Version, err = build(); err != nil {
		return job, err
	}
	if job.Folder, err = os.Getwd(); err != nil {
		return job, err
	}
	if job.Args, err = argsOf(c); err != nil {
		return job, err
	}
	sent, err := commandOfJob(job) // a copy, so that c keeps its passwords
	if err != nil {
		return job, err
	}
	err = sent.mapInputs(func(path string) (string, error) {
		if cli.IsStream(path) {
			return "", cli.Usagef("workers cannot read %s: save it as a file under their root", files.Name(path))
		}
		return cluster.WithoutSecrets(path)
	})
	if err != nil {
		return job, err
	}
	job.Args, err = argsOf(sent)
	if job.ArgsSize() > cluster.MaxFlags {
		err = cli.Usagef("the flags take more than %d bytes; give long formulas as @FILE", cluster.MaxFlags)
	}
	return job, err
}

func (f *engineFlags) wait(e *cli.Env, engine cluster.Engine, run string) ([]cluster.Answer, error) {
	answers, err := engine.Wait(e.Context(), run, e.Progress())
	if e.Context().Err() != nil {
		return nil, fmt.Errorf("left the run going. To end it: %s", commandLine("cancel", &cancelCmd{run, *f}))
	}
	return answers, err
}

// commandLine returns a command on a run, to be pasted into a shell.
func commandLine(name string, command any) string {
	args, _ := argsOf(command) // its grammar is the program's own, so it is valid
	flags, run := args[:len(args)-2], args[len(args)-1]
	return strings.Join(lists.Map(append([]string{programName, name, run}, flags...), cli.ShellWord), " ")
}

// outputFlags say where the result of any kind of run goes.
type outputFlags struct {
	Output []string `short:"o" placeholder:"FILE" sep:"none" help:"As for fit or bench scale."`
	Report string   `placeholder:"FILE.html" help:"As for fit."`
	CSV    string   `name:"csv" placeholder:"FILE" help:"As for bench tasks."`
	JSON   bool     `name:"json" help:"Print the result as JSON."`
}

// attachCmd takes its own outputs, so that no run can choose what a client overwrites.
type attachCmd struct {
	Name string `arg:"" name:"run" help:"The name that the run printed when it started."`
	outputFlags
	engineFlags
}

func (*attachCmd) Help() string {
	return "It needs the run's data: where the run was started, or at the same relative paths from here.\n\n" +
		cli.ExamplesHelp("folearn-cluster attach fit-3fa9c2d41b07 -o model.json")
}

func (c *attachCmd) Run(e *cli.Env) error {
	engine, err := c.dial(e, "", nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	job, err := engine.Job(e.Context(), c.Name)
	if err != nil {
		return err
	}
	command, err := commandOfJob(job)
	if err != nil {
		return err
	}
	if err := c.setOutputs(e, command); err != nil {
		return err
	}
	if !files.SameFile(job.Folder, ".") && files.IsDir(job.Folder) {
		_ = command.mapInputs(func(path string) (string, error) { // this function never fails
			if filepath.IsAbs(path) || postgres.IsAddress(path) {
				return path, nil
			}
			return filepath.Join(job.Folder, path), nil
		})
	}
	return command.spread(e, func(here cluster.Job) ([]cluster.Answer, error) {
		if here.Fingerprint != job.Fingerprint {
			return nil, errors.New("the data has changed since the run was started: its fingerprint differs")
		}
		return c.wait(e, engine, c.Name)
	})
}

// setOutputs gives the run's command the outputs that were asked for here.
func (c *attachCmd) setOutputs(e *cli.Env, command spreadable) error {
	reason := "on the run " + strconv.Quote(c.Name)
	switch run := command.(type) {
	case *fitRun:
		if len(c.Output) > 1 {
			return cli.Usagef("a fit has one model: give -o once")
		}
		run.Output, run.Report, run.JSON = strings.Join(c.Output, ""), c.Report, c.JSON
		return e.Refuse(reason, "csv")
	case *tasksRun:
		run.CSV, run.JSON = c.CSV, c.JSON
		return e.Refuse(reason, "output", "report")
	case *scaleRun:
		run.Output, run.JSON = c.Output, c.JSON
	}
	return e.Refuse(reason, "csv", "report")
}

// mapPaths replaces each path that is not empty by what find returns. With the
// prefix "@", only the values that have it are paths.
func mapPaths(find func(string) (string, error), prefix string, values ...*string) error {
	for _, value := range values {
		if path, ok := strings.CutPrefix(*value, prefix); ok && path != "" {
			found, err := find(path)
			if err != nil {
				return err
			}
			*value = prefix + found
		}
	}
	return nil
}

// decodeAnswers returns the value of each answer, and nil for a part that was not done.
func decodeAnswers[T any](answers []cluster.Answer) ([]*T, error) {
	values := make([]*T, len(answers))
	for i, a := range answers {
		if a.Value != nil {
			if err := json.Unmarshal(a.Value, &values[i]); err != nil {
				return nil, fmt.Errorf("the answer of part %d: %w", i, err)
			}
		}
	}
	return values, nil
}
