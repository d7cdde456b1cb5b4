package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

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
