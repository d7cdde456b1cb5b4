package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"folearn/querylearn/constraint"
)

func init() {
	register(command{name: "constraints", help: "Learn a constraint model from solutions or by asking questions.",
		group: groupLearners, order: 1, flags: &constraintsCmd{}})
}

type constraintsCmd struct {
	Learn  constraintsLearnCmd  `cmd:"" help:"Tell which constraints solutions and non-solutions make certain, possible or impossible."`
	Ask    constraintsAskCmd    `cmd:"" help:"Ask questions until one model remains."`
	Mine   constraintsMineCmd   `cmd:"" help:"Find global constraints and rules for any size, from as little as one solution."`
	Solve  constraintsSolveCmd  `cmd:"" help:"Complete a partial solution."`
	Check  constraintsCheckCmd  `cmd:"" help:"Say which examples a model accepts, and which rule the others break."`
	Export constraintsExportCmd `cmd:"" help:"Print a model as MiniZinc, text, JSON or a formula."`
}

func (*constraintsCmd) Help() string {
	return examplesHelp(
		"folearn constraints mine examples/constraints/sudoku.csv -o sudoku.json",
		"folearn constraints solve sudoku.json examples/constraints/puzzle.csv",
		"folearn constraints ask examples/constraints/rota.json")
}

// modelOutput is embedded in the commands that learn a constraint model.
type modelOutput struct {
	Output   string `short:"o" placeholder:"FILE" help:"Save the model: as MiniZinc if the name ends in .mzn, else as JSON."`
	MiniZinc bool   `name:"minizinc" help:"Print the model as MiniZinc."`
	jsonFlag
}

func (o *modelOutput) check(inputs ...string) error {
	if o.JSON && o.MiniZinc {
		return usagef("give only one of --json and --minizinc")
	}
	return checkWritable(o.Output, inputs...)
}

// write saves and prints a model. The result holds it, and the notes follow it as comments.
func (o *modelOutput) write(e *env, m *constraint.Model, result any, notes ...string) error {
	if o.Output != "" {
		if err := m.Save(o.Output); err != nil {
			return err
		}
	}
	if o.JSON {
		return e.json(result)
	}
	to, comment := constraint.Text, "#"
	if o.MiniZinc {
		to, comment = constraint.MiniZinc, "%"
	}
	err := m.Export(e.stdout, to)
	for line := range strings.Lines(strings.Join(notes, "\n") + "\n") {
		e.printf("%s %s", comment, line)
	}
	return err
}

// fail returns err. With --json it also prints the answers that clash.
func (o *modelOutput) fail(e *env, err error) error {
	if clash, ok := errors.AsType[*constraint.ClashError](err); ok && o.JSON {
		return errors.Join(err, e.json(map[string]any{"converged": false, "clash": clash}))
	}
	return err
}

func readConstraintExamples(paths []string, o constraint.ReadOptions) ([]*constraint.Examples, error) {
	var all []*constraint.Examples
	for _, path := range paths {
		groups, err := constraint.ReadExamples(path, o)
		if err != nil {
			return nil, err
		}
		all = append(all, groups...)
	}
	return all, nil
}

// someOf lists the first few items under a heading, or nothing if there are none.
func someOf(heading string, items []string) []string {
	const shown = 8
	if len(items) == 0 {
		return nil
	}
	lines := []string{heading}
	for _, item := range items[:min(shown, len(items))] {
		lines = append(lines, "  "+item)
	}
	if len(items) > shown {
		lines = append(lines, fmt.Sprintf("  and %d more (--json lists all)", len(items)-shown))
	}
	return lines
}

type constraintsLearnCmd struct {
	Problem  string   `arg:"" placeholder:"PROBLEM.json" help:"The variables with their ranges, and the language."`
	Examples []string `arg:"" placeholder:"EXAMPLES.csv" help:"One column for each variable, and one of yes or no. Without labels, all rows are solutions."`
	Soft     bool     `help:"Some examples may be wrong: learn weighted constraints."`
	Timeout  span     `placeholder:"D" help:"The time for proving constraints certain (default: 10s)."`
	modelOutput
}

func (*constraintsLearnCmd) Help() string {
	return "Prints the most specific model that fits the examples.\n\n" + examplesHelp(
		"folearn constraints learn examples/constraints/meetings.json examples/constraints/meetings.csv")
}

func (c *constraintsLearnCmd) Run(e *env) error {
	if c.Soft && e.given("timeout") {
		return e.refuse("with --soft", "timeout")
	} else if err := c.check(append(c.Examples, c.Problem)...); err != nil {
		return err
	}
	p, err := constraint.ReadProblem(c.Problem)
	if err != nil {
		return err
	}
	examples, err := readConstraintExamples(c.Examples, constraint.ReadOptions{Variables: p.Variables})
	if err != nil {
		return err
	}
	defer e.progress.during("learning")()
	if c.Soft {
		soft, err := constraint.LearnSoft(e.ctx, p, examples)
		if err != nil {
			return err
		}
		notes := []string{fmt.Sprintf("%d soft constraints.", len(soft.Constraints))}
		notes = append(notes, someOf("These examples do not fit their label:", soft.Misfits)...)
		return c.write(e, soft.Model, soft, notes...)
	}
	space, err := constraint.Learn(e.ctx, p, examples, time.Duration(c.Timeout))
	if _, clash := errors.AsType[*constraint.ClashError](err); clash {
		return c.fail(e, fmt.Errorf("%w\nWiden the language or, if some examples are wrong, use --soft", err))
	} else if err != nil {
		return err
	}
	notes := versionSpaceNotes(space)
	if !c.JSON {
		if soft, err := constraint.LearnSoft(e.ctx, p, examples); err == nil && soft.Rejected > 0 {
			const hint = "%d solutions break constraints that all others obey. If they are wrong, use --soft."
			notes = append(notes, fmt.Sprintf(hint, soft.Rejected))
		}
	}
	return c.write(e, space.Model, space, notes...)
}

func versionSpaceNotes(space *constraint.VersionSpace) []string {
	notes := []string{fmt.Sprintf("Of the candidates, %d are certain, %d possible and %d ruled out.",
		len(space.Certain), len(space.Possible), len(space.RuledOut))}
	if space.Converged {
		return append(notes, "Converged: every model that fits the examples has these solutions.")
	}
	notes = append(notes, someOf("Certain:", space.Certain)...)
	notes = append(notes, someOf("Possible:", space.Possible)...)
	if space.Undecided > 0 {
		notes = append(notes,
			fmt.Sprintf("The time ran out on %d of the possible ones, which may be certain.", space.Undecided))
	}
	if values, err := space.Variables.Values(space.Doubt); err == nil && space.Doubt != nil {
		notes = append(notes, "Not converged. Label this next, or go on with: constraints ask --examples",
			strings.TrimSuffix(space.Variables.Draw(values), "\n"))
	}
	return notes
}
