package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"folearn/erm"
	"folearn/erm/remote"
	"folearn/internal/files"
	"folearn/internal/logic/columns"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/explain"
	"folearn/structure"
	"folearn/structure/load"
)

func init() {
	register(command{
		name: "explain", help: "Show why a tuple gets its label.", group: groupMain, order: 4, flags: &explainCmd{},
	})
}

type explainCmd struct {
	Model     string   `arg:"" help:"A model saved by fit -o, a formula, or @FILE with a formula."`
	Structure string   `arg:"" help:"The structure. It is read as it was for fit."`
	Names     []string `arg:"" optional:"" name:"name" sep:"none" help:"The tuple: one name for each variable. A row is named Table:key, and a node by its number or path."`

	Picture string `short:"o" placeholder:"FILE" help:"Also draw the tuple's neighbourhood, as FILE.svg or FILE.dot."`
	Limit   int    `min:"1" placeholder:"N" default:"5" help:"List at most N witnesses or summands in one place. Default: 5."`
	defineFlag
	asOfFlag
	jsonFlag
	structureFlags
}

func (*explainCmd) Help() string {
	return "Takes the formula apart for one tuple: the witnesses of each exists, the counterexamples to each forall, " +
		"the candidates that came close, and the value of each attribute, count and sum. " +
		"Of a scorecard it lists the lines that gave the tuple its points.\n\n" +
		examplesHelp(
			"folearn explain model.json shop.sqlite Customer:17",
			"folearn explain 'exists z (E(x1, z) & E(z, x2))' friends.csv Alice Emma --picture why.svg")
}

type explanation struct {
	Tuple []string `json:"tuple"`
	Label string   `json:"label"`
	// Rules are those that were tried, up to the first that holds.
	Rules []explainedRule `json:"rules,omitempty"`
	// A scorecard has Sums in place of Rules, and the Probability that predict would print.
	Sums        []explainedSum `json:"sums,omitempty"`
	Probability *float64       `json:"probability,omitempty"`
}

type explainedRule struct {
	Label string `json:"label"`
	*explain.Reason
}

func (c *explainCmd) Run(e *env) error {
	e.stdout.forPeople = true
	if c.Picture != "" && !slices.Contains([]string{".svg", ".dot", ".gv"}, files.Ext(c.Picture)) {
		return usagef("the name of a --picture ends in .svg or .dot")
	}
	m, err := c.modelOrSentence(e, c.Model)
	if err != nil {
		return err
	}
	if len(c.Names) != len(m.Variables) {
		return usagef("give one name for each of the variables (%s), not %d",
			strings.Join(variableNames(m.Variables), ", "), len(c.Names))
	}
	d, err := shapeOr(e, c.Structure, func() (*load.Dataset, error) { return c.openFor(e, m, c.Structure) })
	if err != nil {
		return err
	}
	defer d.Close()
	named := &load.Examples{Arity: len(c.Names), Names: c.Names, Labels: []string{""}}
	if err := remote.ForModel(e.ctx, d, m, named); err != nil {
		return err
	}
	if c.Names, err = d.AddTerms(e.ctx, c.Names); err != nil {
		return err
	}
	tuple, err := c.tuple(m, d)
	if err != nil {
		return err
	}
	if m, err = c.withCutoff(m, d, tuple); err != nil {
		return err
	}
	why, err := c.explain(e, m, d.Structure, tuple)
	if err != nil {
		return err
	}
	if err := c.draw(d.Structure, tuple, why); err != nil {
		return err
	}
	if c.JSON {
		return e.json(why)
	}
	why.print(e, len(m.Rules) > 1)
	return nil
}

// withCutoff writes the model's as-of time into its formulas, so that the explanation shows which rows came too late.
func (c *explainCmd) withCutoff(m *erm.Model, d *load.Dataset, tuple []structure.Element) (*erm.Model, error) {
	if c.AsOf != "" {
		if err := m.SetAsOf(d.Structure, tuple, c.AsOf); err != nil {
			return nil, err
		}
	}
	if m.Card != nil && c.Picture == "" { // its lines are shown as they were learned
		return m, nil
	}
	return m.WithGuards()
}

// tuple looks the names up. Where the model labels the rows of one table, a bare key names a row too.
func (c *explainCmd) tuple(m *erm.Model, d *load.Dataset) ([]structure.Element, error) {
	tuple := make([]structure.Element, len(c.Names))
	for i, name := range c.Names {
		element, found := d.Structure.Lookup(name)
		if tree := document.Of(d.Structure); !found && tree != nil && tree.IsTree() {
			element, found = tree.Find(name)
		}
		if !found && m.Schema != nil && m.Schema.Target != nil {
			element, found = d.Structure.Lookup(m.Schema.Target.Table + ":" + name)
		}
		if !found {
			nearest := d.Structure.Nearest(name)
			if nearest != "" {
				nearest = fmt.Sprintf("; did you mean %q?", nearest)
			}
			return nil, fmt.Errorf("there is no element named %q%s", name, nearest)
		}
		tuple[i] = element
	}
	return tuple, nil
}

func (c *explainCmd) explain(
	e *env, m *erm.Model, s *structure.Structure, tuple []structure.Element,
) (*explanation, error) {
	why := &explanation{Tuple: namesIn(s, tuple), Label: m.Default}
	options := explain.Options{Limit: c.Limit}
	options.Definitions = slices.DeleteFunc(slices.Clone(m.Definitions), func(d logic.Definition) bool {
		return d.Body == nil && slices.Contains(m.Stored, d.String()) // a stored body is still worth taking apart
	})
	for i, d := range options.Definitions {
		options.Definitions[i].Body = columns.Shorten(d.Body, m.Schema)
	}
	if m.Card != nil {
		if err := why.explainCard(e, m, s, tuple); err != nil || c.Picture == "" {
			return why, err
		}
		for _, f := range m.Formulas() { // for the witnesses in the picture
			reason, err := explain.Why(e.ctx, s, f, m.Variables, tuple, options)
			if err != nil {
				return nil, err
			}
			why.Rules = append(why.Rules, explainedRule{why.Label, reason})
		}
		return why, nil
	}
	for _, rule := range m.Rules {
		reason, err := explain.Why(e.ctx, s, columns.Shorten(rule.Formula, m.Schema), m.Variables, tuple, options)
		if err != nil {
			return nil, err
		}
		why.Rules = append(why.Rules, explainedRule{rule.Label, reason})
		if reason.Holds {
			why.Label = rule.Label
			break
		}
	}
	return why, nil
}

func (x *explanation) headline() string {
	if len(x.Tuple) == 0 {
		return "The sentence is " + x.Label
	}
	return strings.Join(x.Tuple, ", ") + " gets the label " + x.Label
}

func (x *explanation) print(e *env, hasManyRules bool) {
	if x.Sums != nil {
		x.printSums(e)
		return
	}
	e.printf("%s.\n", x.headline())
	for _, rule := range x.Rules {
		e.printf("\n")
		if hasManyRules {
			e.printf("The rule for %s:\n", rule.Label)
		}
		e.printf("%s", rule.Reason)
	}
	if hasManyRules && !x.Rules[len(x.Rules)-1].Holds {
		e.printf("\nNo rule holds, and %s is the default.\n", x.Label)
	}
}

func (c *explainCmd) draw(s *structure.Structure, tuple []structure.Element, why *explanation) error {
	if c.Picture == "" {
		return nil
	}
	var reasons []*explain.Reason
	for _, rule := range slices.Backward(why.Rules) {
		reasons = append(reasons, rule.Reason)
	}
	picture := explain.Draw(s, why.headline(), tuple, reasons...)
	return files.WriteAtomic(c.Picture, func(w io.Writer) error {
		if files.Ext(c.Picture) == ".svg" {
			return picture.WriteSVG(w)
		}
		return picture.WriteDOT(w)
	})
}
