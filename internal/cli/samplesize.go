package cli

import (
	"github.com/dustin/go-humanize"

	"folearn/erm/exact"
	"folearn/erm/learn"
)

func init() {
	register(command{name: "sample-size", help: "Say how many examples are enough to learn on a structure.",
		group: groupTheory, order: 5, flags: &sampleSizeCmd{}})
}

type sampleSizeCmd struct {
	Structure string   `arg:"" help:"A file, folder, database or index."`
	Rank      int      `default:"2" min:"0" help:"The most quantifier rank."`
	Params    int      `default:"1" min:"0" help:"The most parameters."`
	Epsilon   float64  `default:"0.1" help:"How far the error may be above that of the best formula."`
	Delta     float64  `default:"0.05" help:"The chance that it is further."`
	Arity     int      `default:"1" min:"1" help:"The length of an example."`
	Logic     string   `default:"fo" enum:"fo,focn,fowa" help:"fo, focn or fowa."`
	Define    []string `placeholder:"'NAME(x) := FORMULA'" sep:"none" help:"A further relation for the learner to use. Repeats."`
	jsonFlag
	structureFlags
}

func (*sampleSizeCmd) Help() string {
	return "With that many independent examples, fit --exact with the same bounds is probably approximately correct, " +
		"whatever the distribution and the labels. The bound is for the worst case: far fewer examples often do.\n\n" +
		examplesHelp("folearn sample-size --rank 1 --params 1 --epsilon 0.1 --delta 0.05 examples/common-friend")
}

func (c *sampleSizeCmd) Run(e *env) error {
	isChance := func(p float64) bool { return 0 < p && p < 1 }
	if !isChance(c.Epsilon) || !isChance(c.Delta) {
		return usagef("--epsilon and --delta must lie between 0 and 1")
	}
	definitions, err := parseDefinitions(c.Define)
	if err != nil {
		return err
	}
	d, err := c.open(e, c.Structure)
	if err != nil {
		return err
	}
	defer d.Close()
	e.printNotes(d.Structure.Notes())
	if err := storeDefinitions(e, d, definitions); err != nil {
		return err
	}
	p := &learn.Problem{Structure: d.Structure, Sample: learn.Sample{Arity: c.Arity}, Logic: learn.Logic(c.Logic),
		Rank: c.Rank, Params: c.Params}
	stop := e.progress.during("counting types")
	bound, err := exact.SampleSize(e.ctx, p, c.Epsilon, c.Delta)
	stop()
	if err != nil {
		return err
	}
	return c.print(e, d.Structure.Size(), bound)
}

func (c *sampleSizeCmd) print(e *env, elements int, b exact.SampleBound) error {
	if c.JSON {
		return e.json(map[string]any{
			"examples": b.Examples, "examples_realizable": b.Realizable, "epsilon": c.Epsilon, "delta": c.Delta,
			"logic": c.Logic, "rank": c.Rank, "params": c.Params, "arity": c.Arity,
			"elements": elements, "element_types": b.ElementTypes, "ball": b.Ball, "types": b.Types, "bits": b.Bits,
		})
	}
	e.printf("%s examples are enough.\n\n", humanize.Commaf(b.Examples))
	e.printf("With probability at least 1 - %v, the exact answer then errs at most %v more than the best\n",
		c.Delta, c.Epsilon)
	e.printf("formula within the bounds. If that formula makes no error, %s are enough.\n\n",
		humanize.Commaf(b.Realizable))
	e.printf("  elements                    %s\n", commas(elements))
	e.printf("  types of an element         at most %s\n", commas(b.ElementTypes))
	e.printf("  elements near any one       at most %s\n", commas(b.Ball))
	e.printf("  types, given the parameters at most %s\n", humanize.Commaf(b.Types))
	e.printf("  concepts                    at most 2^%.0f\n", b.Bits)
	return nil
}
