package cli

import (
	"context"
	"slices"

	"github.com/alecthomas/kong"

	"folearn/bench"
	"folearn/erm"
	"folearn/erm/learn"
	"folearn/structure/load"
)

// This file is all that package clustercli uses to build a second program around folearn's commands.

// Program is a command line with the conventions of folearn, and commands of its own.
type Program struct {
	Name, Description string
	Commands          []Command // in the order of the help
}

// Command is a command of a [Program].
type Command struct {
	Name, Heading, Help string
	Flags               any // a pointer to the kong struct
}

// Main is the function [Main] for p.
func (p Program) Main(args []string) int {
	program.name, program.description, commands = p.Name, p.Description, p.commands()
	return Main(args)
}

func (p Program) commands() []command {
	all := []command{completionCommand()}
	for i, c := range p.Commands {
		all = append(all, command{
			name: c.Name, help: c.Help, flags: c.Flags, heading: c.Heading, group: groupSetup, order: all[0].order + 1 + i,
		})
	}
	return all
}

type (
	// Env is what a command may use of the world.
	Env = env
	// JSONFlag is the flag --json.
	JSONFlag = jsonFlag
	// Span is a duration, as a flag.
	Span = span
	// FitCmd is folearn fit.
	FitCmd = fitCmd
	// TasksCmd is folearn bench tasks.
	TasksCmd = benchTasksCmd
	// ScaleCmd is folearn bench scale.
	ScaleCmd = benchScaleCmd
)

// Version returns the program's name and version, as --version prints them.
func Version() string { return versionText() }

// Usagef returns an error that ends the program with exit code 2.
func Usagef(format string, args ...any) error { return usagef(format, args...) }

// ExamplesHelp formats command lines for the end of a command's help.
func ExamplesHelp(lines ...string) string { return examplesHelp(lines...) }

// FamiliesHelp lists the families of graphs.
func FamiliesHelp() string { return familiesHelp() }

// WithoutPasswords takes the passwords of any addresses in args out of a message.
func WithoutPasswords(message string, args []string) string { return withoutPasswords(message, args) }

// Context is cancelled by Ctrl-C.
func (e *env) Context() context.Context { return e.ctx }

// Given reports whether the flag, named without dashes, is on the command line.
func (e *env) Given(flag string) bool { return e.given(flag) }

// Refuse returns a usage error if one of the flags is given.
func (e *env) Refuse(reason string, flags ...string) error { return e.refuse(reason, flags...) }

// Printf writes to standard output.
func (e *env) Printf(format string, args ...any) { e.printf(format, args...) }

// PrintJSON writes value to standard output.
func (e *env) PrintJSON(value any) error { return e.json(value) }

// PrintTable writes aligned rows to standard output.
func (e *env) PrintTable(rows [][]string) { printTable(e.stdout, rows) }

// Notef writes one line to standard error.
func (e *env) Notef(format string, args ...any) { e.notef(format, args...) }

// Progress returns the function that shows a learner's progress, or nil without a terminal.
func (e *env) Progress() func(learn.Progress) {
	if e.progress.terminal == nil {
		return nil
	}
	return e.showLearning
}

// Unattended returns e for work that has no command line and no terminal of its own.
func (e *env) Unattended() *Env {
	quiet := *e
	quiet.parsed, quiet.progress = new(kong.Context), new(progress)
	return &quiet
}

// Options turns the flags into options, and checks them.
func (c *fitCmd) Options(e *Env) (erm.Options, error) { return c.learning(e) }

// Read opens the structure and the examples, completes o, and lists the files that it read.
// The caller must Close the dataset.
func (c *fitCmd) Read(e *Env, o *erm.Options) (d *load.Dataset, examples *load.Examples, paths []string, err error) {
	if d, examples, err = c.read(e, o); err != nil {
		return nil, nil, nil, err
	}
	return d, examples, append(pathsOf(examples, o.Test), d.Inputs...), nil
}

// Fit reads the input, learns with these options, and prints and saves the result.
func (c *fitCmd) Fit(e *Env, o erm.Options) error { return c.fit(e, o) }

// Suite turns the flags into a suite.
func (c *benchTasksCmd) Suite(e *Env) (bench.Suite, error) { return c.suite(e) }

// Measure prints and saves what run returns.
func (c *benchTasksCmd) Measure(e *Env, run func(bench.Suite, []string) ([]bench.Run, error)) error {
	return c.measure(e, run)
}

// Sweep turns the flags into a sweep.
func (c *benchScaleCmd) Sweep(e *Env) (bench.Sweep, error) { return c.sweep(e) }

// Measure prints and saves what run returns.
func (c *benchScaleCmd) Measure(e *Env, run func(bench.Sweep) ([]bench.Point, error)) error {
	return c.measure(e, run)
}

// pathsOf returns the files of those examples that are not nil.
func pathsOf(examples ...*load.Examples) (paths []string) {
	for _, x := range examples {
		if x != nil {
			paths = append(paths, x.Path, x.NegativesPath)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
