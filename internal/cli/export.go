package cli

import (
	"cmp"

	"folearn/erm"
	"folearn/logic/eval"
	"folearn/logic/export"
)

func init() {
	register(command{
		name: "export", help: "Write a model as SQL, Prolog, LaTeX, SMT-LIB or TPTP.", group: groupMain,
		order: 5, flags: &exportCmd{},
	})
}

type exportCmd struct {
	Model     string `arg:"" help:"A model saved by fit -o, a formula, or @FILE with a formula."`
	Structure string `arg:"" optional:"" help:"The structure to write for. A saved model needs none; a typed formula on tables does."`

	To      string `required:"" enum:"sql,prolog,latex,smtlib,tptp" placeholder:"LANGUAGE" help:"One of sql, prolog, latex, smtlib and tptp."`
	Dialect string `enum:",sqlite,postgresql" default:"" placeholder:"NAME" help:"For sql: sqlite or postgresql. Default: that of the model's database, or sqlite."`
	View    string `placeholder:"NAME" help:"For sql: create a view of this name."`
	Name    string `placeholder:"NAME" help:"For the other languages: the predicate's name. Default: that of the examples."`
	Output  string `short:"o" overrides:"json" placeholder:"FILE" help:"Write to this file."`
	defineFlag
	AsOf string `placeholder:"DATE" help:"For a model with an as-of time: select as of this day."`
	jsonFlag
	structureFlags
}

func (*exportCmd) Help() string {
	return "SQL is one SELECT of the accepted rows' keys, against the tables that the model was fitted to. " +
		"Of a scorecard it selects every row, with its points, probability and label. " +
		"What a language cannot express is refused by name.\n\n" +
		examplesHelp(
			"folearn export model.json --to sql --view churners | sqlite3 shop.sqlite",
			"folearn export model.json --to prolog -o rule.pl",
			"folearn export 'exists>=2 z CustomerId(z, x)' shop.sqlite --to sql --dialect postgresql")
}

func (c *exportCmd) checkFlags(e *env) error {
	if err := e.refuseReading("without a STRUCTURE"); err != nil && c.Structure == "" {
		return err
	}
	if c.To == "sql" {
		return e.refuse("with --to sql; --view names a query", "name")
	}
	return e.refuse("without --to sql", "dialect", "view")
}

func (c *exportCmd) Run(e *env) error {
	if err := c.checkFlags(e); err != nil {
		return err
	}
	m, err := c.modelOrSentence(e, c.Model)
	if err != nil {
		return err
	}
	if c.AsOf != "" && m.IsHandwritten() {
		return usagef("--as-of has no effect with a typed formula; write the dates into it")
	}
	if c.AsOf != "" {
		if err := m.SetAsOf(nil, nil, c.AsOf); err != nil {
			return err
		}
	}
	if m, err = m.WithGuards(); err != nil {
		return err
	}
	concept, err := c.concept(e, m)
	if err != nil {
		return err
	}
	text, err := c.write(e, m, concept)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return e.json(map[string]string{"language": c.To, "text": text})
	}
	return e.writeText(c.Output, text)
}

// concept returns what is to be exported. With a STRUCTURE, it checks the model against that and uses its tables.
func (c *exportCmd) concept(e *env, m *erm.Model) (export.Concept, error) {
	concept, err := m.Concept()
	concept.Name = cmp.Or(c.Name, concept.Name)
	if err != nil || c.Structure == "" {
		return concept, err
	}
	d, err := c.openFor(e, m, c.Structure)
	if err != nil {
		return concept, err
	}
	defer d.Close()
	for _, f := range m.Formulas() {
		_, err := eval.Compile(d.Structure, f, m.Variables, eval.WithDefinitions(concept.Definitions...))
		if err != nil && d.Remote() == nil { // a server has sent no rows, so its elements are unknown
			return concept, err
		}
	}
	return concept.On(d.Structure)
}

func (c *exportCmd) write(e *env, m *erm.Model, concept export.Concept) (string, error) {
	isUndirected := m.Input.Undirected || c.Undirected
	if isUndirected && (c.To == "sql" || c.To == "prolog") {
		e.notef("Note: the graph was read as undirected, " +
			"so the export needs each edge in both directions, as folearn convert writes it.")
	}
	switch c.To {
	case "sql":
		if concept.Schema == nil {
			e.notef("Note: no tables are known, so the query reads a table with the columns " +
				"c1, c2, ... for each relation, and the table element(c1) of all elements. " +
				"Give a database as STRUCTURE to use its tables.")
		}
		return export.SQL(concept, export.SQLOptions{Dialect: export.Dialect(c.Dialect), View: c.View})
	case "prolog":
		return export.Prolog(concept)
	case "latex":
		return export.LaTeX(concept)
	case "smtlib":
		return export.SMTLIB(concept)
	}
	return export.TPTP(concept)
}
