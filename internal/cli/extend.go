package cli

import (
	"context"

	"github.com/alecthomas/kong"

	"folearn/erm/learn"
)

// This file lets package clustercli build a second program with the conventions of folearn.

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
	program, commands = p, p.commands()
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
)

// Usagef returns an error that ends the program with exit code 2.
func Usagef(format string, args ...any) error { return usagef(format, args...) }

// ExamplesHelp formats command lines for the end of a command's help.
func ExamplesHelp(lines ...string) string { return examplesHelp(lines...) }

// Context is cancelled by Ctrl-C.
func (e *env) Context() context.Context { return e.ctx }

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
