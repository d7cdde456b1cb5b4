package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/erm/learn"
	"folearn/internal/files"
	"folearn/internal/oracle"
	"folearn/logic"
	"folearn/querylearn/subpower"
)

type algebraLearnCmd struct {
	Source   string `arg:"" name:"algebra" help:"An algebra in UACalc's format (.ua), or any structure as a constraint language."`
	Examples string `arg:"" optional:"" help:"CSV with one tuple a line, and optionally a last column of labels."`
	Oracle   string `placeholder:"CMD" help:"Ask this program: it reads one hypothesis a line as JSON, and answers yes or a tuple that is missing."`
	Target   string `placeholder:"FORMULA" help:"Learn the relation that this formula of forall, exists and & defines over the language."`
	maxKFlag
	Output string `short:"o" placeholder:"FILE.json" help:"Save the compact representation."`
	jsonFlag
	structureFlags
}

func (*algebraLearnCmd) Help() string {
	return "Over a constraint language, the result is also printed as a primitive positive formula.\n\n" + examplesHelp(
		"folearn algebra learn examples/algebra/sums.pl examples/algebra/even.csv",
		"folearn algebra learn examples/algebra/sums.pl --target 'forall u exists v (sum3(a, u, v) & sum3(v, b, u))'",
		"folearn algebra learn examples/algebra/mixed.ua --oracle ./teacher -o relation.json")
}

// A lesson is what a source of examples taught.
type lesson struct {
	relation *subpower.Representation
	vars     []logic.Var
	examples *subpower.Examples

	Formula    string           `json:"formula,omitempty"`
	Variables  []logic.Var      `json:"variables"`
	K          int              `json:"k"`
	Queries    int              `json:"queries,omitempty"`
	Bound      int              `json:"bound,omitempty"`
	Closed     bool             `json:"closed"`
	Consistent bool             `json:"consistent"`
	Conflicts  []int            `json:"conflicts,omitempty"` // lines of negative examples
	Elements   []string         `json:"elements,omitempty"`
	Generators []subpower.Tuple `json:"generators"`
	Tuples     []subpower.Tuple `json:"tuples"`
}

func (c *algebraLearnCmd) Run(e *env) error {
	if given := slices.DeleteFunc([]string{c.Examples, c.Oracle, c.Target}, func(s string) bool { return s == "" }); len(given) != 1 {
		return usagef("give one of EXAMPLES, --oracle and --target")
	}
	source, err := c.openAlgebra(e, c.Source)
	if err != nil {
		return err
	}
	if c.Target != "" && source.language == nil {
		return usagef("--target needs a constraint language: an algebra has no relations to name")
	}
	if err := guardOutput(c.Output, append(source.inputs, c.Examples, c.Target)...); err != nil {
		return err
	}
	edge, err := subpower.FindEdge(e.ctx, source.Source, c.MaxK)
	if err != nil {
		return fmt.Errorf("%s: %w", files.Name(c.Source), err)
	}
	l := &lesson{K: edge.K, Closed: true, Elements: source.names}
	switch {
	case c.Examples != "":
		err = c.fromExamples(e, l, source, edge)
	case c.Oracle != "":
		err = c.fromOracle(e, l, source, edge)
	default:
		err = c.fromTarget(e, l, source, edge)
	}
	if err != nil {
		return err
	}
	if err := l.finish(e, source.language); err != nil {
		return err
	}
	if l.relation.Names = source.names; c.Output != "" {
		if err := saveJSON(c.Output, l.relation); err != nil {
			return err
		}
	}
	if c.JSON {
		return e.json(l)
	}
	l.print(e)
	return nil
}

func (c *algebraLearnCmd) fromExamples(e *env, l *lesson, source *algebraSource, edge *subpower.Edge) (err error) {
	if l.examples, err = subpower.ReadExamples(c.Examples, source.size, source.names); err != nil {
		return err
	}
	learner, err := subpower.NewLearner(edge, len(l.examples.Tuples[0]))
	if err != nil {
		return err
	}
	for _, name := range l.examples.Columns {
		if logic.QuoteName(name) != name || slices.Contains(l.vars, logic.Var(name)) {
			l.vars = nil // the header does not serve as variables
			break
		}
		l.vars = append(l.vars, logic.Var(name))
	}
	var positive []subpower.Tuple
	for i, t := range l.examples.Tuples {
		if l.examples.Positive[i] {
			positive = append(positive, t)
		}
	}
	if err := learner.Add(e.ctx, positive...); err != nil {
		return err
	}
	l.relation = learner.Hypothesis()
	l.Closed, err = learner.Close(e.ctx)
	return err
}

func (c *algebraLearnCmd) fromTarget(e *env, l *lesson, source *algebraSource, edge *subpower.Edge) error {
	f, err := readFormula(c.Target)
	if err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	target, err := source.language.Relation(e.ctx, edge, f)
	if err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	learner, err := subpower.NewLearner(edge, target.Arity())
	if err != nil {
		return fmt.Errorf("--target: %w", err)
	}
	err = learner.Imitate(e.ctx, target)
	l.relation, l.vars, l.Queries, l.Bound = learner.Hypothesis(), logic.FreeVars(f), learner.Queries, learner.Bound()
	return err
}

func (c *algebraLearnCmd) fromOracle(e *env, l *lesson, source *algebraSource, edge *subpower.Edge) error {
	teacher, err := oracle.Start(e.ctx, c.Oracle, e.stderr.file)
	if err != nil {
		return err
	}
	defer teacher.Close()
	ask := func(generators, tuples []subpower.Tuple, whole *subpower.Representation) (subpower.Tuple, error) {
		answer, err := teacher.Ask(map[string]any{"generators": generators, "tuples": tuples, "representation": whole})
		if err != nil || strings.EqualFold(strings.Trim(answer, `"`), "yes") {
			return nil, err
		}
		return parseCounterexample(answer, source)
	}
	// The first hypothesis is empty, and its counterexample gives the arity.
	first, err := ask([]subpower.Tuple{}, []subpower.Tuple{}, nil)
	if err != nil {
		return err
	}
	learner, err := subpower.NewLearner(edge, max(1, len(first)))
	if err != nil {
		return err
	}
	if first != nil {
		if err := learner.Add(e.ctx, first); err != nil {
			return err
		}
		err = learner.Ask(e.ctx, func(_ context.Context, h *subpower.Representation) (subpower.Tuple, error) {
			return ask(h.Generators(), listed(h), h)
		})
	}
	l.relation, l.Queries, l.Bound = learner.Hypothesis(), learner.Queries+1, learner.Bound()
	return err
}

// parseCounterexample reads values by number, as the hypothesis gave them.
func parseCounterexample(answer string, source *algebraSource) (subpower.Tuple, error) {
	var t subpower.Tuple
	for cell := range strings.FieldsFuncSeq(answer, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[],", r) }) {
		if t == nil && strings.EqualFold(cell, "no") {
			continue
		}
		a, err := subpower.Element(cell, source.size, nil)
		if err != nil {
			return nil, fmt.Errorf("the oracle answered %.60q: %w", answer, err)
		}
		t = append(t, a)
	}
	if t == nil {
		return nil, fmt.Errorf("the oracle answered %.60q: expected yes, or a tuple such as [0, 1, 1]", answer)
	}
	return t, nil
}

// listed returns all tuples of r, or nil if they are too many to print.
func listed(r *subpower.Representation) []subpower.Tuple {
	const mostValues = 100_000
	tuples := []subpower.Tuple{}
	for t := range r.All() {
		if tuples = append(tuples, t); len(tuples)*len(t) > mostValues {
			return nil
		}
	}
	return tuples
}

// finish defines the relation over the language, if any, and checks the negative examples.
func (l *lesson) finish(e *env, language *subpower.Language) error {
	if l.Variables = l.vars; l.vars == nil {
		l.Variables = learn.Variables(l.relation.Arity())
	}
	if language != nil {
		f, defined, err := language.Define(e.ctx, l.relation, l.Variables)
		switch {
		case errors.Is(err, subpower.ErrTooLarge):
			e.notef("Note: %v.", err)
		case err != nil:
			return err
		case l.examples == nil && !defined.Within(l.relation):
			e.notef("Note: no primitive positive formula over the language defines the relation.")
		default:
			l.Formula, l.relation, l.Closed = f.String(), defined, true
		}
	}
	for i := 0; l.examples != nil && i < len(l.examples.Tuples); i++ {
		if !l.examples.Positive[i] && l.relation.Contains(l.examples.Tuples[i]) {
			l.Conflicts = append(l.Conflicts, l.examples.Lines[i])
		}
	}
	l.Consistent, l.Generators, l.Tuples = l.Conflicts == nil, append([]subpower.Tuple{}, l.relation.Generators()...), listed(l.relation)
	return nil
}

func (l *lesson) print(e *env) {
	const mostShown = 20
	if l.Formula != "" {
		e.printf("%s\n\n", wrapped(l.Formula))
	}
	size := "The relation"
	if l.Tuples != nil {
		size += " has " + countOf(len(l.Tuples), "tuple", "tuples") + ", and"
	}
	e.printf("%s is generated by %d under a %d-edge operation:\n", size, len(l.Generators), l.K)
	for _, t := range l.Generators[:min(mostShown, len(l.Generators))] {
		e.printf("  %s\n", strings.Join(elementNames(t, l.Elements), " "))
	}
	if len(l.Generators) > mostShown {
		e.printf("  ... (--json lists all)\n")
	}
	if l.Queries > 0 {
		e.printf("It took %s; the bound is %d.\n", countOf(l.Queries, "equivalence query", "equivalence queries"), l.Bound)
	}
	if !l.Closed {
		e.printf("It is too large to check that it holds all that the examples generate; random products found no more.\n")
	}
	if !l.Consistent {
		e.printf("%s\n", wrapped("No such relation fits the labels. The positive examples generate the negative ones on these lines: "+
			strings.Trim(fmt.Sprint(l.Conflicts), "[]")))
	}
}
