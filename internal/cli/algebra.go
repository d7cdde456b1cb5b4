package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"folearn/internal/files"
	"folearn/querylearn/subpower"
)

func init() {
	register(command{
		name: "algebra", help: "Classify a constraint language, solve its instances, and learn its relations.",
		group: groupLearners, order: 2, flags: &algebraCmd{},
	})
}

type algebraCmd struct {
	Terms    algebraTermsCmd    `cmd:"" help:"Find Mal'cev, near-unanimity and edge operations, or prove that there are none."`
	Solve    algebraSolveCmd    `cmd:"" help:"Solve constraints that an edge operation preserves."`
	Learn    algebraLearnCmd    `cmd:"" help:"Learn a relation from examples or equivalence queries."`
	Contains algebraContainsCmd `cmd:"" help:"Test tuples against a saved representation."`
}

func (*algebraCmd) Help() string {
	return examplesHelp(
		"folearn algebra terms examples/algebra/mixed.ua",
		"folearn algebra solve examples/algebra/parity.json",
		"folearn algebra learn examples/algebra/sums.pl examples/algebra/even.csv")
}

type maxKFlag struct {
	MaxK int `name:"max-k" default:"4" placeholder:"K" help:"Look for k-edge and k-ary operations up to this k (default: 4)."`
}

// Validate makes a bound out of range a usage error.
func (f maxKFlag) Validate() error {
	if f.MaxK < 2 || f.MaxK > subpower.MaxK {
		return fmt.Errorf("--max-k must be 2 to %d", subpower.MaxK)
	}
	return nil
}

// An algebraSource is an algebra, or else a constraint language.
type algebraSource struct {
	subpower.Source
	language *subpower.Language
	size     int
	names    []string
	inputs   []string
}

func (f *structureFlags) openAlgebra(e *env, path string) (*algebraSource, error) {
	if files.Ext(path) == ".ua" {
		if err := e.refuse("on an algebra", "as", "undirected", "ignore", "schema", "attributes"); err != nil {
			return nil, err
		}
		algebra, err := subpower.ReadUA(path)
		if err != nil {
			return nil, err
		}
		return &algebraSource{Source: algebra, size: algebra.Size, inputs: []string{path}}, nil
	}
	d, err := f.open(e, path)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	e.printNotes(d.Structure.Notes())
	language, err := subpower.LanguageOf(d.Structure)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return &algebraSource{language, language, language.Size, language.Names, d.Inputs}, nil
}

// elementNames writes each value by its name, or as a number if there are none.
func elementNames(t subpower.Tuple, names []string) []string {
	texts := make([]string, len(t))
	for i, a := range t {
		texts[i] = strconv.Itoa(int(a))
		if names != nil {
			texts[i] = names[a]
		}
	}
	return texts
}

type algebraTermsCmd struct {
	Source string `arg:"" name:"algebra" help:"An algebra in UACalc's format (.ua), or any structure as a constraint language."`
	maxKFlag
	Timeout span `placeholder:"D" help:"Stop after this long, and leave the rest unknown. Ctrl-C does the same."`
	jsonFlag
	structureFlags
}

func (*algebraTermsCmd) Help() string {
	return "Every no is proved. An edge operation makes the language tractable and its relations learnable.\n\n" +
		examplesHelp(
			"folearn algebra terms examples/algebra/mixed.ua",
			"folearn algebra terms examples/algebra/sums.pl --max-k 3 --json")
}

// within returns the command's context, ended after the span if there is one.
func (s span) within(e *env) (context.Context, context.CancelFunc) {
	if s == 0 {
		return context.WithCancel(e.ctx)
	}
	return context.WithTimeout(e.ctx, time.Duration(s))
}

func (c *algebraTermsCmd) Run(e *env) error {
	source, err := c.openAlgebra(e, c.Source)
	if err != nil {
		return err
	}
	ctx, cancel := c.Timeout.within(e)
	defer cancel()
	done := e.progress.during("searching")
	found, err := source.Classify(ctx, c.MaxK)
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		return e.json(classificationJSON(found, source.names))
	}
	table := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	for _, f := range found.Findings {
		why := "a direct search"
		if f.Term != nil {
			why = f.Term.String()
		} else if f.Because != "" {
			why = "follows from " + f.Because
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Kind.Title(f.K), f.Answer, why)
	}
	table.Flush()
	e.printf("\n%s\n", wrapped(verdictOn(found, c.MaxK)))
	if found.Edge != nil {
		printEdge(e, found.Edge, source.names)
	}
	return nil
}

func verdictOn(c *subpower.Classification, maxK int) string {
	switch k, _ := c.LeastK(); {
	case k > 0:
		return fmt.Sprintf("There is a %d-edge operation. "+
			"So the constraint problem is tractable, and the relations can be learned with equivalence queries.", k)
	case c.Blocker != nil:
		return fmt.Sprintf("There is no edge term for any k: "+
			"within %v, each operation has a place where a value in %v forces the result there.", c.Blocker.D, c.Blocker.C)
	case c.FewSubpowers == subpower.Yes:
		return "The algebra is idempotent and has no blocker, so it has an edge term for some k, and is tractable."
	case c.Tractable == subpower.No:
		return "There is no Siggers polymorphism. " +
			"So the constraint problem is NP-complete, and there is no edge operation for any k."
	}
	text := fmt.Sprintf("There is no k-edge operation for k up to %d.", maxK)
	if c.Finding(subpower.KEdge, maxK).Answer != subpower.No {
		text = "The search reached its limit without an edge operation."
	}
	if c.Tractable == subpower.Yes {
		text += " The constraint problem is tractable all the same: there is a Siggers polymorphism."
	}
	return text
}

// printEdge shows the operations, with their tables where those are short.
func printEdge(e *env, edge *subpower.Edge, names []string) {
	const longestTable = 27
	rest, xs := strings.Repeat(", x", edge.K-1), "x2"
	for i := 3; i <= edge.K; i++ {
		xs += fmt.Sprint(", x", i)
	}
	e.printf("\nFrom that operation e, in %s each:\n", countOf(edge.Power, "step", "steps"))
	e.printf("  d(x, y):     y -> e(x, y%s)\n", rest)
	e.printf("  p(x, y, z):  first w = e(y, z%s), then w -> e(x, w%s)\n", rest, rest)
	e.printf("  s(x1, ...):  x1 -> e(x2, x1, %s)\n", xs)
	e.printf("Tables, the last argument changing fastest:\n")
	for _, op := range []subpower.Operation{edge.E, edge.D, edge.P, edge.S} {
		text := fmt.Sprintf("%d entries; see --json", len(op.Table))
		if len(op.Table) <= longestTable {
			text = strings.Join(elementNames(op.Table, names), " ")
		}
		e.printf("  %s: %s\n", op.Name, text)
	}
}

func classificationJSON(c *subpower.Classification, names []string) map[string]any {
	truth := func(a subpower.Answer) any { return map[subpower.Answer]any{subpower.Yes: true, subpower.No: false}[a] }
	type finding struct {
		Kind      subpower.Kind       `json:"kind"`
		K         int                 `json:"k"`
		Exists    any                 `json:"exists"`
		Term      string              `json:"term,omitempty"`
		Because   string              `json:"because,omitempty"`
		Operation *subpower.Operation `json:"operation,omitempty"`
	}
	var findings []finding
	for _, f := range c.Findings {
		findings = append(findings, finding{f.Kind, f.K, truth(f.Answer), "", f.Because, f.Operation})
		if f.Term != nil {
			findings[len(findings)-1].Term = f.Term.String()
		}
	}
	j := map[string]any{
		"malcev": truth(c.Finding(subpower.Malcev, 3).Answer), "majority": truth(c.Finding(subpower.NearUnanimity, 3).Answer),
		"few_subpowers": truth(c.FewSubpowers), "tractable": truth(c.Tractable), "least_k": nil, "findings": findings,
	}
	if e := c.Edge; e != nil {
		j["edge"] = map[string]any{"k": e.K, "e": e.E.Table, "d": e.D.Table, "p": e.P.Table, "s": e.S.Table, "power": e.Power}
	}
	if k, proved := c.LeastK(); proved {
		j["least_k"] = k
	}
	if c.Blocker != nil {
		j["blocker"] = c.Blocker
	}
	if names != nil {
		j["elements"] = names
	}
	return j
}
