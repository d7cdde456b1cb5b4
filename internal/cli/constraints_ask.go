package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"folearn/internal/files"
	"folearn/querylearn/constraint"
)

type constraintsAskCmd struct {
	Problem  string   `arg:"" placeholder:"PROBLEM.json" help:"The variables with their ranges, and the language."`
	Oracle   string   `xor:"oracle" placeholder:"CMD" help:"A program that reads one JSON object a line, and answers yes or no."`
	Target   string   `xor:"oracle" placeholder:"MODEL" help:"A known model that answers."`
	Complete bool     `help:"Ask only about complete assignments."`
	General  bool     `negatable:"" help:"Also ask about whole families, such as all rows. The default at a terminal."`
	Examples []string `sep:"none" placeholder:"FILE" help:"Start from these solutions and non-solutions. Repeats."`
	Dialogue string   `placeholder:"FILE" help:"Save each answer here, and resume from it. For a person, the default is PROBLEM.dialogue.jsonl."`
	Seed     uint64   `placeholder:"S" help:"Ask other questions."`
	oracleTimeoutFlag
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
	} else if err := cmp.Or(checkWritable(c.Dialogue, inputs...), c.check(append(inputs, c.Dialogue)...)); err != nil {
		return err
	}
	program, err := c.program(e, c.Oracle)
	if err != nil {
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
	oracle, stop, err := c.oracle(e, p, program)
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

func (c *constraintsAskCmd) oracle(
	e *env, p *constraint.Problem, program constraint.Program,
) (oracle constraint.Oracle, stop func(), err error) {
	stop = func() {}
	switch {
	case c.Oracle != "":
		oracle, stop, err = constraint.ProgramOracle(e.ctx, program)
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
