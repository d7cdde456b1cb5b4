package cli

import (
	"fmt"
	"slices"
	"strings"

	"folearn/bench"
	"folearn/internal/files"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

func init() {
	register(command{name: "gen", help: "Generate a graph with a planted formula and its examples.", group: groupBench,
		order: 1, flags: &genCmd{}})
}

// plantFlags describe a generated task, apart from its family.
type plantFlags struct {
	Size     amount  `short:"n" default:"10000" help:"The number of vertices, such as 20k or 30M."`
	Degree   amount  `placeholder:"D" help:"The degree, for the families that take one."`
	Colours  int     `default:"2" aliases:"colors" help:"The number of colours: red, blue, green, colour4, ... A vertex has each with chance 0.3."`
	Weights  bool    `help:"Add weights from 1 to 9: a(x) on vertices and b(x, y) on edges."`
	Formula  string  `placeholder:"FORMULA" help:"The formula to plant, in x1, x2, ... Its parameters y1, y2, ... are chosen at random."`
	Examples amount  `default:"1000" help:"The number of training examples."`
	Noise    float64 `placeholder:"P" help:"The chance that a training label is flipped."`
	Seed     uint64  `placeholder:"S" help:"The same seed gives the same task."`
}

// testExamples is the size of a generated test set.
const testExamples = 1000

func (f *plantFlags) task(family string) (g bench.Graph, p bench.Planting, err error) {
	g = bench.Graph{
		Family: family, Size: int(f.Size), Degree: int(f.Degree), Colours: f.Colours, Weights: f.Weights, Seed: f.Seed,
	}
	p = g.Planting()
	p.Train, p.Test, p.Noise = int(f.Examples), testExamples, f.Noise
	if err := p.Check(); err != nil {
		return g, p, usageError{err}
	}
	if f.Formula != "" {
		p.Formula, err = readFormula(f.Formula)
	}
	return g, p, err
}

type genCmd struct {
	Family string `arg:"" help:"A family from the list above, or the file of a graph of your own."`
	Output string `short:"o" required:"" placeholder:"FILE.folx|DIR" help:"An index with FILE.train.csv and FILE.test.csv beside it, or a task folder of Prolog files."`
	plantFlags
	Undirected bool `help:"With a graph of your own: let each edge hold in both directions."`
	Census     bool `help:"Keep the census in the index, for fit --exact with --logic fo or mso."`
	jsonFlag
}

func (*genCmd) Help() string {
	return FamiliesHelp() + "\n" + examplesHelp(
		"folearn gen regular --size 1M -o big.folx",
		"folearn fit big.folx --test big.test.csv",
		"folearn gen tree --formula 'exists>=2 z (E(x1, z) & !red(z))' --noise 0.05 -o task")
}

// FamiliesHelp lists the families of graphs.
func FamiliesHelp() string {
	text := "Families:\n\n"
	for _, f := range bench.Families() {
		text += fmt.Sprintf("\t%-13s %s\n", f.Name, f.About)
	}
	return text
}

func (c *genCmd) Run(e *env) error {
	g, p, err := c.task(c.Family)
	if err != nil {
		return err
	}
	switch {
	case bench.IsIndex(c.Output):
	case isStdout(c.Output):
		return usagef("a task has several files; give -o the name of an index or a folder")
	case c.Family == bench.StringFamily:
		return usagef("a string needs an output that ends in .folx")
	case c.Weights:
		return usagef("--weights needs an output that ends in .folx: Prolog facts have no weights")
	case c.Census:
		return e.refuse("unless the output ends in .folx", "census")
	default:
		g.Prefix = "v" // Prolog would take bare numbers for quantities
	}
	defer e.progress.during("generating")()
	d, err := c.graph(e, g)
	if err != nil {
		return err
	}
	defer d.Close()
	outputs := bench.Outputs(c.Output)
	for _, output := range outputs {
		if err := files.CheckOutput(output, d.Inputs...); err != nil {
			return err
		}
	}
	planted, err := p.Plant(e.ctx, d.Structure)
	if err != nil {
		return err
	}
	if c.Census {
		if err := new(indexCmd).storeCensus(e, d); err != nil {
			return err
		}
	}
	if err := planted.Write(e.ctx, d.Structure, c.Output); err != nil {
		return err
	}
	return c.print(e, d.Structure, planted, outputs[:])
}

// graph builds g, or reads and decorates the user's own graph.
func (c *genCmd) graph(e *env, g bench.Graph) (d *load.Dataset, err error) {
	isFamily := slices.ContainsFunc(bench.Families(), func(f bench.Family) bool { return f.Name == c.Family })
	if !isFamily && files.Exists(c.Family) {
		if err := e.refuse("on a graph of your own", "size", "degree"); err != nil {
			return nil, err
		}
		if d, err = openWith(e, c.Family, load.Options{Undirected: c.Undirected}); err == nil {
			d.Structure, err = g.Decorate(d.Structure)
		}
		return d, err
	}
	if err := g.Check(); err != nil {
		return nil, usageError{err}
	}
	if c.Family == bench.StringFamily {
		if err := e.refuse("on a string, which has four letters", "colours", "weights"); err != nil {
			return nil, err
		}
	}
	if err := e.refuse("on a family: all are undirected", "undirected"); err != nil {
		return nil, err
	}
	d = new(load.Dataset)
	d.Structure, err = unlessStopped(e.ctx, g.Build)
	return d, err
}

func (c *genCmd) print(e *env, s *structure.Structure, planted *bench.Planted, outputs []string) error {
	facts := factsIn(s)
	if planted.Positives == 0 || planted.Positives == planted.Train.Len() {
		e.notef("Note: the formula gives all examples the same label on this graph.")
	}
	if c.JSON {
		return e.json(map[string]any{
			"formula": planted.Formula.String(), "elements": s.Size(), "facts": facts,
			"examples": planted.Train.Len(), "positives": planted.Positives, "files": outputs,
		})
	}
	e.printf("%s\n\n%d elements, %d facts, %d examples (%d positive) in %s\n",
		logic.Pretty(planted.Formula, formulaWidth), s.Size(), facts, planted.Train.Len(), planted.Positives,
		strings.Join(outputs, ", "))
	return nil
}
