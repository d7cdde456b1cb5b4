package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"folearn/erm"
	"folearn/erm/hardness"
	"folearn/erm/remote"
	"folearn/internal/jsonfile"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/logic/explain"
	"folearn/structure"
	"folearn/structure/load"
)

func init() {
	register(command{
		name: "eval", help: "Evaluate a formula: its truth value, its tuples or their number.",
		group: groupMain, order: 3, flags: &evalCmd{},
	})
}

type evalCmd struct {
	Structure string `arg:"" help:"A file, folder, database, index, or a shape such as cycle:6."`
	Formula   string `arg:"" help:"A formula, or @FILE with one."`

	Count  bool     `overrides:"limit" help:"Print the number of tuples in place of the tuples."`
	Limit  int      `min:"1" placeholder:"N" help:"Print only the first N tuples."`
	Define []string `placeholder:"'NAME(x) := FORMULA'" sep:"none" help:"A relation that the formula uses. Repeats."`
	Jobs   int      `min:"1" placeholder:"N" help:"Use at most N cores. Default: all."`

	ViaLearning bool `help:"Decide a first-order sentence with the learner as an oracle, and show its calls."`
	jsonFlag
	structureFlags
}

func (*evalCmd) Help() string {
	return "A sentence gives true or false. Any other formula gives its tuples as CSV, " +
		"with a column for each free variable in the order of their first appearance.\n\n" +
		examplesHelp(
			"folearn eval examples/grandparent 'exists z (parent(x, z) & parent(z, y))'",
			"folearn eval examples/grandparent 'forall x exists<=2 z parent(z, x)'",
			"folearn eval examples/grandparent 'ancestor(x, y)' --define 'ancestor(x, y) := closure(parent)' --count")
}

func (c *evalCmd) Run(e *env) error {
	f, err := readFormula(c.Formula)
	if err != nil {
		return err
	}
	vars := logic.FreeVars(f)
	if err := e.refuse("on a sentence, which has no free variable", "count", "limit"); err != nil && len(vars) == 0 {
		return err
	}
	if c.ViaLearning && len(vars) > 0 {
		return usagef("--via-learning takes a sentence, and %s is free", vars[0])
	}
	m := erm.NewModel(f)
	if err := addDefinitions(m, c.Define); err != nil {
		return err
	}
	o := c.options()
	o.Local = !c.ViaLearning // the learner compares all elements
	d, err := shapeOr(e, c.Structure, func() (*load.Dataset, error) { return openWith(e, c.Structure, o) })
	if err != nil {
		return err
	}
	defer d.Close()
	if err := remote.ForFormula(e.ctx, d, f, m.Definitions...); err != nil {
		return err
	}
	e.printNotes(d.Structure.Notes())
	definitions := notStoredIn(d, m.Definitions)
	if c.ViaLearning {
		return c.viaLearning(e, d.Structure, f, definitions)
	}
	q, err := eval.Compile(d.Structure, f, vars, eval.WithDefinitions(definitions...), eval.WithJobs(c.Jobs))
	if err != nil {
		return err
	}
	e.printNotes(explain.Unquoted(d.Structure, vars))
	switch {
	case len(vars) == 0:
		stop := e.progress.during("evaluating")
		holds, err := q.Holds(e.ctx, nil)
		stop()
		return c.printValue(e, "holds", holds, err)
	case c.Count:
		stop := e.progress.during("counting")
		n, err := q.Count(e.ctx)
		stop()
		return c.printValue(e, "count", n, err)
	case c.JSON:
		return e.buffered(func(w io.Writer) error { return c.printJSON(e, w, d.Structure, q) })
	}
	table := e.csv(variableNames(vars)...)
	if err := c.eachRow(e, d.Structure, q, table.Write); err != nil {
		return err
	}
	return table.Flush()
}

func (c *evalCmd) printValue(e *env, key string, value any, err error) error {
	switch {
	case err != nil:
		return err
	case c.JSON:
		return e.json(map[string]any{key: value})
	}
	e.printf("%v\n", value)
	return nil
}

func (c *evalCmd) eachRow(e *env, s *structure.Structure, q *eval.Query, write func(names ...string) error) error {
	var writeErr error
	names, rows := make([]string, len(q.Vars())), 0
	err := q.Tuples(e.ctx, func(tuple []structure.Element) bool {
		for i, element := range tuple {
			names[i] = s.Name(element)
		}
		rows++
		writeErr = write(names...)
		return writeErr == nil && rows != c.Limit
	})
	return cmp.Or(err, writeErr)
}

// printJSON streams the tuples, one to a line.
func (c *evalCmd) printJSON(e *env, w io.Writer, s *structure.Structure, q *eval.Query) error {
	variables, err := jsonfile.Marshal(variableNames(q.Vars()))
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "{\n  \"variables\": %s,\n  \"tuples\": ", variables)
	tuples := jsonArray{w: w, indent: "  "}
	if err := c.eachRow(e, s, q, func(names ...string) error { return tuples.add(names) }); err != nil {
		return err
	}
	return tuples.end("\n}\n")
}

type learnerCall struct {
	Rank     int      `json:"rank"`
	Positive []string `json:"positive"`
	Negative []string `json:"negative"`
	Formula  *string  `json:"formula"` // null if none fits
}

// viaLearning decides a sentence with the learner as an oracle. The calls go
// to standard error, so that the result is the same as without.
func (c *evalCmd) viaLearning(e *env, s *structure.Structure, f logic.Formula, definitions []logic.Definition) error {
	calls, made := []learnerCall{}, 0
	o := hardness.Options{Definitions: definitions, Jobs: c.Jobs}
	o.OnCall = func(call hardness.Call) {
		made++
		shown := learnerCall{Rank: call.Rank, Positive: namesIn(s, call.Positive), Negative: namesIn(s, call.Negative)}
		answer := "none, so the same type"
		if call.Formula != nil {
			answer = call.Formula.String()
			shown.Formula = &answer
		}
		if c.JSON {
			calls = append(calls, shown)
			return
		}
		e.notef("%slearn +(%s) -(%s) at rank %d: %s", strings.Repeat("  ", len(call.Positive)-1),
			strings.Join(shown.Positive, ", "), strings.Join(shown.Negative, ", "), call.Rank, answer)
	}
	if !c.JSON {
		o.OnTry = func(v logic.Var, tuple []structure.Element) {
			e.notef("%stry %s = %s", strings.Repeat("  ", len(tuple)-1), v, s.Name(tuple[len(tuple)-1]))
		}
	}
	holds, err := hardness.Holds(e.ctx, s, f, o)
	if err != nil {
		return err
	}
	if c.JSON {
		return e.json(map[string]any{"holds": holds, "calls": calls})
	}
	e.notef("Calls to the learner: %d", made)
	e.printf("%v\n", holds)
	return nil
}
