package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/querylearn/constraint"
	"folearn/structure/load"
)

// arrangementFlag is embedded in the commands that read tables of numbers without a header.
type arrangementFlag struct {
	As string `enum:",rows,grid" default:"" placeholder:"rows|grid" help:"What a table without a header holds: one example a row, or one grid. By default a square table is a grid."`
}

func (f arrangementFlag) read(paths []string, known constraint.Variables) ([]*constraint.Examples, error) {
	all, err := readConstraintExamples(paths,
		constraint.ReadOptions{Arrangement: constraint.Arrangement(f.As), Variables: known})
	if err == nil && f.As != "" && !slices.ContainsFunc(all, func(x *constraint.Examples) bool { return x.Unnamed }) {
		err = usagef("--as has no effect on examples that name their variables")
	}
	return all, err
}

// givenFlag is embedded in the commands that take the data of an instance.
type givenFlag struct {
	Given string `placeholder:"FILE" help:"The instance's data: JSON with given and relations, or a graph or facts on whole numbers."`
}

// readGiven returns nil without the flag.
func (f givenFlag) readGiven(e *env) (*constraint.Given, error) {
	if f.Given == "" {
		return nil, nil
	} else if files.Ext(f.Given) == ".json" {
		return constraint.ReadGiven(f.Given)
	}
	d, err := openWith(e, f.Given, load.Options{})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	given, err := constraint.GivenFrom(d.Structure)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(f.Given), err)
	}
	return given, nil
}

// giveTo hands the data to examples that bring none.
func (f givenFlag) giveTo(e *env, examples []*constraint.Examples) error {
	given, err := f.readGiven(e)
	if given == nil {
		return err
	}
	for _, x := range examples {
		if x.Given != nil {
			return usagef("--given has no effect on %s, which has data of its own", x.Path)
		}
		x.Given = given
	}
	return nil
}

type constraintsMineCmd struct {
	Solutions []string `arg:"" help:"Tables or JSON files of solutions, of any sizes. They may hold non-solutions and tests too."`
	Only      string   `enum:",globals,rules,search" default:"" placeholder:"KIND" help:"Try only globals, only quantified rules, or only the search for what non-solutions share."`
	Soft      bool     `negatable:"" help:"Some examples may be wrong: learn weighted rules. The default if all but a few solutions obey a common rule."`
	arrangementFlag
	givenFlag
	modelOutput
}

func (*constraintsMineCmd) Help() string {
	return examplesHelp(
		"folearn constraints mine examples/constraints/sudoku.csv",
		"folearn constraints mine examples/constraints/queens.csv --only rules -o queens.json")
}

func (c *constraintsMineCmd) Run(e *env) error {
	if err := c.check(append(c.Solutions, c.Given)...); err != nil {
		return err
	}
	examples, err := c.read(c.Solutions, nil)
	if err != nil {
		return err
	}
	if err := c.giveTo(e, examples); err != nil {
		return err
	}
	if c.Only == "search" && (c.Soft || !slices.ContainsFunc(examples, hasNonSolution)) {
		return usagef("--only search needs non-solutions, and does not go with --soft")
	}
	defer e.progress.during("mining")()
	skips := func(kind string) bool { return c.Only != "" && c.Only != kind }
	mined, err := constraint.Mine(e.ctx, examples, constraint.MineOptions{
		NoGlobals: skips("globals"), NoRules: skips("rules"), NoSearch: skips("search"),
		Soft: c.Soft, Exact: e.given("soft") && !c.Soft || c.Only == "search",
	})
	if err != nil {
		return err
	}
	result := struct {
		*constraint.Mined
		Scores []*constraint.Score `json:"scores"`
	}{Mined: mined}
	var notes []string
	for _, x := range examples {
		score, err := mined.Score(x)
		if err != nil {
			return err
		}
		result.Scores, notes = append(result.Scores, score), append(notes, describeScore(score))
		if n := len(x.Variables); x.Unnamed && c.As == "" && len(x.Rows) == 1 &&
			strings.Contains(x.Variables[n-1].Name, ",") {
			notes = append(notes, "  Its table was read as one grid; --as rows reads one solution a row.")
		}
	}
	if len(examples) > mostScores {
		notes = []string{describeScores(result.Scores)}
	}
	notes = append(notes, someOf("These solutions were set aside as wrong:", mined.SetAside)...)
	notes = append(notes,
		someOf("No rule uses this data. Its indices must count as the arrays' do, from 1 in JSON:", mined.Unused)...)
	notes = append(notes,
		someOf("These hold too, but could be chance. More solutions, or a non-solution, would tell:", mined.Perhaps)...)
	if len(mined.SetAside) > 0 && !c.Soft {
		notes = append(notes,
			"A few solutions break rules that all others obey, so the rules are soft; --no-soft trusts every solution.")
	}
	return c.write(e, mined.Model, result, notes...)
}

func hasNonSolution(x *constraint.Examples) bool {
	return slices.ContainsFunc(x.Rows, func(row constraint.Example) bool { return row.Label == constraint.NonSolution })
}

// mostScores is how many groups of examples get a line each.
const mostScores = 8

func describeScore(s *constraint.Score) string {
	return fmt.Sprintf("%s, %d variables: accepts %s.", s.Path, s.Variables, acceptedCounts(s))
}

func describeScores(scores []*constraint.Score) string {
	return fmt.Sprintf("%d instances: accepts %s.", len(scores), acceptedCounts(scores...))
}

func acceptedCounts(scores ...*constraint.Score) string {
	var counts []string
	for i, label := range []string{"solutions", "non-solutions", "tests"} {
		accepted, all := 0, 0
		for _, s := range scores {
			count := [][2]int{s.Solutions, s.NonSolutions, s.Tests}[i]
			accepted, all = accepted+count[0], all+count[1]
		}
		if all > 0 {
			counts = append(counts, fmt.Sprintf("%d of %d %s", accepted, all, label))
		}
	}
	return strings.Join(counts, ", ")
}

// sizedModel is embedded in the commands that take a constraint model at any size.
type sizedModel struct {
	Model string         `arg:"" help:"A saved model, or one written as text."`
	Set   map[string]int `placeholder:"n=10" help:"Give a parameter of the model another value. Repeats."`
	givenFlag
}

// open returns the model with the data of --given, at the size that --set gives.
func (f *sizedModel) open(e *env) (*constraint.Model, *constraint.Instance, error) {
	m, err := constraint.ReadModel(f.Model)
	if err != nil {
		return nil, nil, err
	}
	given, err := f.readGiven(e)
	if err != nil {
		return nil, nil, err
	}
	if m, err = m.WithGiven(given); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", files.Name(f.Given), err)
	}
	var in *constraint.Instance
	if m, err = m.With(f.Set); err == nil {
		in, err = m.Instantiate(nil)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", files.Name(f.Model), err)
	}
	return m, in, nil
}

type constraintsSolveCmd struct {
	sizedModel
	Partial string `arg:"" optional:"" help:"The values given: a grid with . for an open cell, a table with a header, or a JSON object."`
	Count   bool   `xor:"how" help:"Print the number of solutions."`
	All     bool   `xor:"how" help:"Print all solutions, as CSV."`
	jsonFlag
}

func (*constraintsSolveCmd) Help() string {
	return "A partial solution of another size sets the model's size.\n\n" + examplesHelp(
		"folearn constraints solve sudoku.json examples/constraints/puzzle.csv",
		"folearn constraints solve queens.json --set n=10 --count")
}

func (c *constraintsSolveCmd) Run(e *env) error {
	m, in, err := c.open(e)
	if err != nil {
		return err
	}
	var partial []int
	if c.Partial != "" {
		size := len(in.Variables)
		if in, partial, err = m.ReadPartial(c.Partial); err != nil {
			return err
		} else if len(c.Set) > 0 && len(in.Variables) != size {
			return usagef("--set has no effect: %s gives the size", c.Partial)
		}
	}
	if c.Count {
		return c.count(e, in, partial)
	} else if c.All {
		return c.list(e, in, partial)
	}
	done := e.progress.during("solving")
	values, err := in.Solve(e.ctx, partial)
	done()
	if errors.Is(err, constraint.ErrNoSolution) && c.JSON {
		return errors.Join(err, e.json(map[string]any{"satisfiable": false}))
	} else if err != nil {
		return err
	}
	broken, cost := in.Check(values)
	if c.JSON {
		return e.json(map[string]any{"satisfiable": true, "solution": in.Variables.Assignment(values), "cost": cost})
	}
	e.printf("%s", in.Variables.Draw(values))
	if broken != "" {
		e.notef("No solution obeys all soft rules. This one breaks the least weight, %v, in: %s", cost, broken)
	}
	return nil
}

func (c *constraintsSolveCmd) count(e *env, in *constraint.Instance, partial []int) error {
	count := 0
	for _, err := range in.Solutions(e.ctx, partial) {
		if err != nil {
			return err
		}
		count++
		e.progress.showf("%d solutions", count)
	}
	if c.JSON {
		return e.json(map[string]any{"count": count})
	}
	e.printf("%d\n", count)
	return nil
}

func (c *constraintsSolveCmd) list(e *env, in *constraint.Instance, partial []int) error {
	var add func(values []int) error
	var finish func() error
	if c.JSON {
		list := newJSONList(e, "solutions")
		add, finish = func(values []int) error { return list.add(in.Variables.Assignment(values)) }, list.close
	} else {
		table, cells := e.csv(in.Variables.Names()...), make([]string, len(in.Variables))
		add, finish = func(values []int) error {
			for v, value := range values {
				cells[v] = strconv.Itoa(value)
			}
			return table.Write(cells...)
		}, table.Flush
	}
	for values, err := range in.Solutions(e.ctx, partial) {
		if err == nil {
			err = add(values)
		}
		if err != nil {
			return err
		}
	}
	return finish()
}

type constraintsCheckCmd struct {
	Model    string   `arg:"" help:"A saved model, or one written as text."`
	Examples []string `arg:"" help:"Tables or JSON files of examples, of any sizes."`
	arrangementFlag
	givenFlag
	jsonFlag
}

func (*constraintsCheckCmd) Help() string {
	return "Prints CSV with one row for each example.\n\n" +
		examplesHelp("folearn constraints check sudoku.json examples/constraints/sudoku.csv")
}

func (c *constraintsCheckCmd) Run(e *env) error {
	m, in, err := (&sizedModel{Model: c.Model}).open(e)
	if err != nil {
		return err
	}
	known := in.Variables
	if len(m.Definitions) > 0 { // the examples may have any size
		known = nil
	}
	examples, err := c.read(c.Examples, known)
	if err != nil {
		return err
	}
	if err := c.giveTo(e, examples); err != nil {
		return err
	}
	scores := make([]*constraint.Score, len(examples))
	for i, x := range examples {
		if scores[i], err = m.Score(x); err != nil {
			return err
		}
	}
	if c.JSON {
		return e.json(map[string]any{"scores": scores})
	}
	table := e.csv("file", "example", "broken", "accepted")
	for i, score := range scores {
		for j, broken := range score.Broken {
			if err := table.Write(score.Path, examples[i].Rows[j].Place, broken, strconv.FormatBool(broken == "")); err != nil {
				return err
			}
		}
	}
	return table.Flush()
}

type constraintsExportCmd struct {
	sizedModel
	To string `enum:"minizinc,text,json,formula" default:"minizinc" placeholder:"FORMAT" help:"minizinc (the default), text, json, or formula: a sentence for folearn eval."`
}

func (*constraintsExportCmd) Help() string {
	return examplesHelp("folearn constraints export queens.json --set n=30 > queens.mzn")
}

func (c *constraintsExportCmd) Run(e *env) error {
	m, _, err := c.open(e)
	if err != nil {
		return err
	}
	return m.Export(e.stdout, constraint.Notation(c.To))
}
