// Package cli is the command line of folearn: flags and output, and no logic
// of its own.
//
// A command is a kong struct in a file of its own, with a method
// Run(*env) error and a method Help() string that gives examples. It adds
// itself to the program with register.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"folearn/internal/memory"
	"folearn/internal/option"
	"folearn/structure/load"
)

// The exit codes.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// A group is a heading in the program's help.
type group int

const (
	groupMain group = iota
	groupData
	groupTheory
	groupLearners
	groupBench
	groupSetup
)

func (g group) title() string {
	return [...]string{
		"Learn a formula and use it:",
		"Look at data and prepare it:",
		"Teach and explore the theory:",
		"Other learners:",
		"Generate and measure:",
		"Get started:",
	}[g]
}

// A command is an entry of the program's help and the struct behind it.
type command struct {
	name  string
	help  string // one sentence
	group group
	order int // its place within the group
	flags any // a pointer to the kong struct

	heading string // in place of the group's title
}

var commands []command

// register adds a command. Call it from the init function of the command's file.
func register(c command) { commands = append(commands, c) }

// usageError is a mistake in the command line, as opposed to one in the input.
type usageError struct{ error }

// usagef returns an error that ends the program with exit code 2.
func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

const description = `Learn short logical formulas from a graph or database and labelled examples.

Start with:

	folearn examples
	folearn fit examples/grandparent`

// program is the one that runs: folearn, unless [Program.Main] has replaced it.
var program = Program{Name: "folearn", Description: description}

// version is set by release builds, with -ldflags "-X folearn/internal/cli.version=...".
var version string

// Version returns the program's name and version, as --version prints them.
func Version() string {
	if version != "" {
		return "folearn " + version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return "folearn " + info.Main.Version
	}
	return "folearn (devel)"
}

// newParser builds the grammar of the given commands.
func newParser(chosen []command) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name(program.Name),
		kong.Description(program.Description),
		kong.Vars{"version": Version(), "formats": strings.Join(load.Formats(), ", ")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true, WrapUpperBound: 100}),
		kong.WithHyphenPrefixedParameters(true),
	}
	chosen = slices.SortedFunc(slices.Values(chosen), func(a, b command) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.order, b.order), cmp.Compare(a.name, b.name))
	})
	for _, c := range chosen {
		options = append(options, kong.DynamicCommand(c.name, c.help, cmp.Or(c.heading, c.group.title()), c.flags))
	}
	var global struct {
		Version kong.VersionFlag `help:"Print the version."`
	}
	return kong.New(&global, options...)
}

// needed returns the commands that args can mean. Building the grammar of just
// one keeps start-up short.
func needed(args []string) []command {
	if args[0] == "--version" {
		return nil
	}
	for i, c := range commands {
		if c.name == args[0] {
			return commands[i : i+1]
		}
	}
	return commands
}

// Main runs the program with the given arguments and returns its exit code.
func Main(args []string) int {
	option.UseFlags()
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser, err := newParser(needed(args))
	if err != nil {
		return exitCode(err, "")
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return exitCode(usageError{err}, commandOf(err))
	}

	e := newEnv(stoppable(), parsed)
	err = e.checkTags()
	if err == nil {
		err = askForDate(parsed.Run(e))
	}
	e.progress.clear()
	if cause := context.Cause(e.ctx); errors.As(cause, new(memory.Error)) {
		err = cause
	}
	return exitCode(cmp.Or(err, e.stdout.err), parsed.Selected().FullPath())
}

// commandOf returns as much of the command's name as was understood before err.
func commandOf(err error) string {
	failed, ok := errors.AsType[*kong.ParseError](err)
	if !ok || failed.Context == nil || failed.Context.Selected() == nil {
		return program.Name
	}
	return failed.Context.Selected().FullPath()
}

// exitCode prints err, if any, and returns the exit code for it.
func exitCode(err error, command string) int {
	if err == nil {
		return exitOK
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, program.Name+":", escapeControls(WithoutPasswords(err.Error(), os.Args)))
	if errors.As(err, new(usageError)) || errors.As(err, new(*load.OptionError)) {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command)
		return exitUsage
	}
	return exitFailure
}
