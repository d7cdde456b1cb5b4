package cli

import (
	"cmp"
	"fmt"
	"io"

	"folearn/erm"
	"folearn/erm/remote"
	"folearn/internal/lists"
	"folearn/structure"
	"folearn/structure/load"
)

func init() {
	register(command{
		name: "predict", help: "Label tuples with a model.", group: groupMain, order: 2, flags: &predictCmd{},
	})
}

type predictCmd struct {
	Model     string `arg:"" help:"A model saved by fit -o, a formula, or @FILE with a formula."`
	Structure string `arg:"" help:"The structure. It is read as it was for fit."`
	Tuples    string `arg:"" optional:"" help:"Prolog tuples or CSV, with or without labels."`

	Probability bool   `overrides:"score,context" help:"Add the probability of the positive label, or of more labels that of each, and a scorecard's points."`
	Unlabelled  bool   `help:"Label only the rows whose target is empty."`
	Context     bool   `help:"On a string or tree: show the text around each position, or the path of each node. Without TUPLES, print only the matches."`
	Score       bool   `overrides:"context,unlabelled" help:"Compare with the tuples' own labels, and print the scores in place of the table."`
	Target      string `placeholder:"[TABLE.]COLUMN" help:"With a typed formula: the column of labels."`
	defineFlag
	asOfFlag
	jsonFlag
	structureFlags
}

func (*predictCmd) Help() string {
	return "Prints CSV in the order of TUPLES, with the label last. Without TUPLES it labels every element of the " +
		"examples' sort; of pairs and longer tuples it prints the accepted ones.\n\n" +
		examplesHelp(
			"folearn predict model.json examples/grandparent",
			"folearn predict model.json shop.sqlite --unlabelled",
			"folearn predict 'exists z (parent(x1, z) & parent(z, x2))' examples/grandparent --score")
}

func (c *predictCmd) Run(e *env) error {
	m, err := c.model(e)
	if err != nil {
		return err
	}
	m.Input.OtherFiles = []string{c.Tuples}
	var d *load.Dataset
	open := func(target string) (err error) {
		m.Input.Target = target
		d, err = c.openFor(e, m, c.Structure)
		return err
	}
	if m.IsHandwritten() {
		m.Condition, err = withTarget(c.Target, c.Structure, open)
	} else {
		err = open(m.Input.Target)
	}
	if err != nil {
		return err
	}
	defer d.Close()
	whole := d.Structure
	tuples, err := c.tuples(e, d, m)
	if err != nil {
		return err
	}
	areNewRows := d.Structure != whole && d.Remote() == nil
	if err := c.setTime(e, m, d, tuples); err != nil {
		return err
	}
	if err := remote.ForModel(e.ctx, d, m, tuples); err != nil {
		return err
	}
	e.printNotes(d.Structure.Notes())
	if err := checkData(e, m, d, tuples, areNewRows); err != nil {
		return err
	}
	if c.Score {
		return c.score(e, m, d.Structure, tuples)
	}
	return e.buffered(func(w io.Writer) error { return c.print(e, w, m, d.Structure, tuples) })
}

// checkData refuses data that the model would misread. It skips a remote database, of which too few rows are fetched.
func checkData(e *env, m *erm.Model, d *load.Dataset, tuples *load.Examples, areNewRows bool) (err error) {
	if d.Remote() != nil {
		return nil
	}
	var rows []structure.Element
	if areNewRows {
		if _, rows, err = tuples.Resolve(d.Structure); err != nil {
			return err
		}
	}
	notes, err := m.CheckData(d.Structure, rows)
	e.printNotes(notes)
	return err
}

func (c *predictCmd) model(e *env) (*erm.Model, error) {
	if c.Unlabelled && c.Tuples != "" {
		return nil, usagef("--unlabelled has no effect with TUPLES")
	}
	m, err := readModel(c.Model)
	if err != nil {
		return nil, err
	}
	if c.Probability && m.IsQuantity() {
		return nil, usagef("--probability has no effect on a model of a quantity")
	}
	if !m.IsHandwritten() {
		return m, e.refuse("with a saved model, which carries its own", "target", "define")
	}
	return m, addDefinitions(m, c.Define)
}

// tuples returns what is to be labelled, or nil for all tuples of the model's sorts.
// New rows of a table join d's structure.
func (c *predictCmd) tuples(e *env, d *load.Dataset, m *erm.Model) (*load.Examples, error) {
	if c.Tuples == "" && (c.Score || c.Unlabelled) {
		if err := d.FetchTarget(e.ctx, c.Score); err != nil {
			return nil, err
		}
	}
	switch {
	case c.Tuples != "":
		arity, columns := c.layout(m)
		s, tuples, err := readTuples(e, d, c.Tuples, arity, columns)
		d.Structure = cmp.Or(s, d.Structure)
		if err != nil && m.IsHandwritten() { // a typed formula need not mention every variable
			if longer, retry := d.ReadExamples(e.ctx, c.Tuples); retry == nil {
				return longer, nil
			}
		}
		return tuples, err
	case c.Score && d.Examples == nil:
		return nil, usagef("--score needs TUPLES with labels, or a structure that brings its own")
	case c.Score:
		return d.Examples, nil
	case !c.Unlabelled:
		return nil, nil
	case m.Input.Target == "":
		return nil, usagef("--unlabelled has no effect without a --target")
	case d.Unlabelled == nil && d.Examples == nil && d.Remote() == nil:
		return nil, fmt.Errorf("--unlabelled: the data has no %s that could be empty", m.Input.Target)
	}
	return cmp.Or(d.Unlabelled, &load.Examples{Arity: len(m.Variables)}), nil
}

// layout returns how many columns a tuple has, and the header of the training examples, which ends with the label.
func (c *predictCmd) layout(m *erm.Model) (arity int, columns []string) {
	switch {
	case m.DateColumn == "":
		return len(m.Variables), m.Columns
	case c.Tuples != "" && c.AsOf == "":
		return len(m.Variables) + 1, m.Columns
	}
	return len(m.Variables), lists.Filter(m.Columns, func(name string) bool { return name != m.DateColumn })
}

func (c *predictCmd) score(e *env, m *erm.Model, s *structure.Structure, examples *load.Examples) error {
	score, err := m.Score(e.ctx, s, examples)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return e.json(score)
	}
	printScores(e.stdout, []namedScore{{countOf(score.Examples(), "example", "examples"), score}}, m.Card != nil)
	return nil
}
