package cli

import (
	"fmt"

	"folearn/gaifman/normal"
	"folearn/logic"
)

func init() {
	register(command{name: "normal-form", help: "Rewrite a formula into a normal form.", group: groupTheory, order: 5,
		flags: &normalFormCmd{}})
}

type normalFormCmd struct {
	Formula string `arg:"" help:"A formula, or @FILE with one."`

	To         string `required:"" enum:"nnf,prenex,gaifman,hanf,feferman-vaught" placeholder:"FORM" help:"One of nnf, prenex, gaifman, hanf and feferman-vaught."`
	Degree     int    `placeholder:"D" help:"For hanf: the most neighbours that an element has."`
	Spheres    bool   `help:"For hanf: list the isomorphism types of neighbourhoods in place of local formulas."`
	Undirected bool   `needs:"spheres" help:"For --spheres: take binary relations to be symmetric and without loops."`
	Part       string `default:"left" placeholder:"NAME" help:"For feferman-vaught: the unary relation that marks one side of a disjoint union (default: left)."`
	jsonFlag
}

func (*normalFormCmd) Help() string {
	return fmt.Sprintf("Normal forms can be far larger than the formula. One with over %d atoms, "+
		"or that takes over %d steps to write, is refused.\n\n", normal.MaxSize, normal.MaxWork) +
		examplesHelp(
			"folearn normal-form 'exists y E(x, y) -> red(x)' --to prenex",
			"folearn normal-form 'exists y (red(y) & y != x)' --to gaifman",
			"folearn normal-form 'exists>=2 y (red(y) & !E(x, y))' --to hanf --degree 2")
}

func (c *normalFormCmd) checkFlags(e *env) error {
	switch {
	case c.To != "feferman-vaught" && e.given("part"):
		return e.refuse("without --to feferman-vaught", "part")
	case c.To != "hanf":
		return e.refuse("without --to hanf", "degree", "spheres")
	case !e.given("degree") || c.Degree < 0:
		return usagef("--to hanf needs --degree D, the most neighbours that an element has: 0 or more")
	}
	return nil
}

func (c *normalFormCmd) convert(e *env, f logic.Formula) (logic.Formula, error) {
	switch c.To {
	case "nnf":
		return normal.NNF(f)
	case "prenex":
		return normal.Prenex(f)
	case "gaifman":
		return normal.Gaifman(f)
	case "hanf":
		if c.Spheres {
			return normal.Spheres(e.ctx, f, c.Degree, c.Undirected)
		}
		return normal.Hanf(f, c.Degree)
	}
	return normal.FefermanVaught(f, c.Part)
}

func (c *normalFormCmd) Run(e *env) error {
	if err := c.checkFlags(e); err != nil {
		return err
	}
	f, err := readFormula(c.Formula)
	if err != nil {
		return err
	}
	if f, err = c.convert(e, f); err != nil {
		return err
	}
	if c.JSON {
		return e.json(map[string]any{"form": c.To, "formula": f.String(), "size": logic.Size(f), "rank": logic.Rank(f)})
	}
	e.printf("%s\n", logic.Pretty(f, wideFormulaWidth))
	return nil
}
