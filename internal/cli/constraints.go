package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"folearn/internal/files"
	"folearn/querylearn/constraint"
)

func init() {
	register(command{name: "constraints", help: "Learn a constraint model from solutions or by asking questions.", group: groupLearners, order: 1, flags: &constraintsCmd{}})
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
	} else if o.Output == "" {
		return nil
	}
	return checkWritable(o.Output, inputs...)
}

// write saves and prints a model. The result holds it, and the notes follow it as comments.
func (o *modelOutput) write(e *env, m *constraint.Model, result any, notes ...string) error {
	if o.Output != "" {
		to := "json"
		if strings.EqualFold(filepath.Ext(o.Output), ".mzn") {
			to = "minizinc"
		}
		if err := files.WriteAtomic(o.Output, func(w io.Writer) error { return writeConstraintModel(w, m, to) }); err != nil {
			return err
		}
	}
	if o.JSON {
		return e.json(result)
	}
	to, comment := "text", "#"
	if o.MiniZinc {
		to, comment = "minizinc", "%"
	}
	err := writeConstraintModel(e.stdout, m, to)
	for line := range strings.Lines(strings.Join(notes, "\n") + "\n") {
		e.printf("%s %s", comment, line)
	}
	return err
}

func writeConstraintModel(w io.Writer, m *constraint.Model, to string) error {
	if to == "json" {
		return m.WriteJSON(w)
	}
	in, err := m.Instantiate(nil)
	if err != nil {
		return err
	}
	var text string
	switch to {
	case "minizinc":
		text = in.MiniZinc()
	case "formula":
		f, err := in.Formula()
		if err != nil {
			return err
		}
		text = f.String() + "\n"
	default:
		text = m.String()
	}
	_, err = io.WriteString(w, text)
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
	Problem  string        `arg:"" placeholder:"PROBLEM.json" help:"The variables with their ranges, and the language."`
	Examples []string      `arg:"" placeholder:"EXAMPLES.csv" help:"One column for each variable, and one of yes or no. Without labels, all rows are solutions."`
	Soft     bool          `help:"Some examples may be wrong: learn weighted constraints."`
	Timeout  time.Duration `default:"10s" placeholder:"D" help:"The time for proving constraints certain."`
	modelOutput
}

func (*constraintsLearnCmd) Help() string {
	return "Prints the most specific model that fits the examples.\n\n" + examplesHelp(
		"folearn constraints learn examples/constraints/meetings.json examples/constraints/meetings.csv")
}

func (c *constraintsLearnCmd) Run(e *env) error {
	if c.Soft && e.given("timeout") {
		return e.refuse("with --soft", "timeout")
	} else if c.Timeout <= 0 {
		return usagef("--timeout must be positive")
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
		return c.write(e, soft.Model, soft, append([]string{fmt.Sprintf("%d soft constraints.", len(soft.Constraints))},
			someOf("These examples do not fit their label:", soft.Misfits)...)...)
	}
	space, err := constraint.Learn(e.ctx, p, examples, c.Timeout)
	if _, clash := errors.AsType[*constraint.ClashError](err); clash {
		return c.fail(e, fmt.Errorf("%w\nWiden the language or, if some examples are wrong, use --soft", err))
	} else if err != nil {
		return err
	}
	notes := versionSpaceNotes(space)
	if !c.JSON {
		if soft, err := constraint.LearnSoft(e.ctx, p, examples); err == nil && soft.Rejected > 0 {
			notes = append(notes, fmt.Sprintf("%d solutions break constraints that all others obey. If they are wrong, use --soft.", soft.Rejected))
		}
	}
	return c.write(e, space.Model, space, notes...)
}

func versionSpaceNotes(space *constraint.VersionSpace) []string {
	notes := []string{fmt.Sprintf("Of the candidates, %d are certain, %d possible and %d ruled out.", len(space.Certain), len(space.Possible), len(space.RuledOut))}
	if space.Converged {
		return append(notes, "Converged: every model that fits the examples has these solutions.")
	}
	notes = append(notes, someOf("Certain:", space.Certain)...)
	notes = append(notes, someOf("Possible:", space.Possible)...)
	if space.Undecided > 0 {
		notes = append(notes, fmt.Sprintf("The time ran out on %d of the possible ones, which may be certain.", space.Undecided))
	}
	if values, err := space.Variables.Values(space.Doubt); err == nil && space.Doubt != nil {
		notes = append(notes, "Not converged. Label this next, or go on with: constraints ask --examples", strings.TrimSuffix(space.Variables.Draw(values), "\n"))
	}
	return notes
}

type constraintsAskCmd struct {
	Problem  string   `arg:"" placeholder:"PROBLEM.json" help:"The variables with their ranges, and the language."`
	Oracle   string   `xor:"oracle" placeholder:"CMD" help:"A program that reads one JSON object a line, and answers yes or no."`
	Target   string   `xor:"oracle" placeholder:"MODEL" help:"A known model that answers."`
	Complete bool     `help:"Ask only about complete assignments."`
	General  bool     `negatable:"" help:"Also ask about whole families, such as all rows. The default at a terminal."`
	Examples []string `sep:"none" placeholder:"FILE" help:"Start from these solutions and non-solutions. Repeats."`
	Dialogue string   `placeholder:"FILE" help:"Save each answer here, and resume from it. For a person, the default is PROBLEM.dialogue.jsonl."`
	Seed     uint64   `placeholder:"S" help:"Ask other questions."`
	modelOutput
}

func (*constraintsAskCmd) Help() string {
	return "Without --oracle or --target, you answer.\n\n" + examplesHelp(
		"folearn constraints ask examples/constraints/rota.json -o rota-model.json",
		"folearn constraints ask examples/constraints/rota.json --target examples/constraints/rota.txt --general")
}

func (c *constraintsAskCmd) Run(e *env) error {
	person := c.Oracle == "" && c.Target == ""
	if person && c.Problem == files.Stdin {
		return usagef("the answers come from standard input, so the problem cannot")
	}
	if person && !e.given("general") {
		c.General = term.IsTerminal(int(os.Stdin.Fd()))
	}
	if person && c.Dialogue == "" {
		c.Dialogue = strings.TrimSuffix(c.Problem, filepath.Ext(c.Problem)) + ".dialogue.jsonl"
	}
	inputs := append([]string{c.Problem, c.Target}, c.Examples...)
	if c.Output != "" && filepath.Clean(c.Output) == filepath.Clean(c.Dialogue) {
		return usagef("the model and the dialogue need different files")
	} else if err := errors.Join(guardOutput(c.Dialogue, inputs...), c.check(append(inputs, c.Dialogue)...)); err != nil {
		return err
	}
	p, err := constraint.ReadProblem(c.Problem)
	if err != nil {
		return err
	}
	o := constraint.AskOptions{Complete: c.Complete, General: c.General, Seed: c.Seed, Dialogue: c.Dialogue}
	if o.Examples, err = readConstraintExamples(c.Examples, constraint.ReadOptions{Variables: p.Variables}); err != nil {
		return err
	}
	oracle, stop, err := c.oracle(e, p)
	if err != nil {
		return err
	}
	defer stop()
	outcome, err := constraint.Ask(e.ctx, p, oracle, o)
	if _, clash := errors.AsType[*constraint.ClashError](err); clash && c.Dialogue != "" {
		err = fmt.Errorf("%w\nWiden the language, or correct the answer in %s", err, c.Dialogue)
	}
	if err != nil {
		return c.fail(e, err)
	}
	if person {
		e.notef("")
	}
	return c.write(e, outcome.Model, outcome, c.summary(outcome))
}

func (c *constraintsAskCmd) summary(o *constraint.Outcome) string {
	text := fmt.Sprintf("%d constraints of %d candidates, after %d questions", len(o.Constraints), o.Candidates, o.Queries)
	if o.Resumed > 0 {
		text += fmt.Sprintf(" (%d of them from %s)", o.Resumed, c.Dialogue)
	}
	switch {
	case o.Converged:
		return text + ".\nConverged: every model that fits the answers has these solutions."
	case c.Dialogue != "":
		return text + ".\nNot converged: there may be more. Run the same command to resume from " + c.Dialogue + "."
	}
	return text + ".\nNot converged: there may be more."
}

func (c *constraintsAskCmd) oracle(e *env, p *constraint.Problem) (oracle constraint.Oracle, stop func(), err error) {
	switch stop = func() {}; {
	case c.Oracle != "":
		oracle, stop, err = constraint.ProgramOracle(e.ctx, c.Oracle, os.Stderr)
	case c.Target != "":
		var target *constraint.Model
		if target, err = constraint.ReadModel(c.Target); err != nil {
			return nil, nil, err
		}
		if oracle, err = constraint.TargetOracle(p, target); err != nil {
			err = fmt.Errorf("%s: %w", c.Target, err)
		}
	default:
		return constraint.PersonOracle(p, e.stderr, e.stdin), stop, nil
	}
	return oracle.Watched(func(number int) { e.progress.showf("question %d", number) }), stop, err
}
