package cli

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"

	"folearn/gaifman"
	"folearn/internal/files"
	"folearn/internal/logic/mso"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure/load"
)

func init() {
	register(command{name: "index", help: "Save a structure as an index, which opens at once whatever its size.",
		group: groupData, order: 2, flags: &indexCmd{}})
}

type indexCmd struct {
	Structure   string   `arg:"" help:"A file, folder or database, or - for standard input."`
	Output      string   `short:"o" required:"" placeholder:"FILE.folx" help:"Where to write the index."`
	Target      string   `placeholder:"[TABLE.]COLUMN" help:"Keep this column as the index's examples, and hide it."`
	Define      []string `placeholder:"'NAME(x) := FORMULA'" sep:"none" help:"Compute a further relation once, and store it. Repeats."`
	WeightTests bool     `help:"Store the tests on weights that fit --exact --logic fowa reads, so that it stays local."`
	NoCensus    bool     `help:"Skip the census of types, which only fit --exact reads, with --logic fo or mso."`
	Template    []string `placeholder:"FORMULA" sep:"none" help:"Of a string or tree: store the index with which fit --template finds this formula's parameters at once. Repeats."`
	structureFlags
	jsonFlag
}

func (*indexCmd) Help() string {
	return "An index serves as STRUCTURE in every command, and keeps the examples that its input brought.\n\n" +
		examplesHelp("folearn index edges.txt --undirected -o graph.folx", "folearn fit graph.folx examples.csv",
			"folearn index graph.folx --define 'hub(x) := exists>=100 z E(x, z)' -o hubs.folx")
}

func (c *indexCmd) Run(e *env) error {
	if c.Output == files.Stdin {
		return usagef("an index cannot go to standard output; give -o a file's name")
	}
	if err := guardOutput(c.Output, slices.Concat(c.Define, c.Template, []string{c.Structure})...); err != nil {
		return err
	}
	definitions, err := parseDefinitions(c.Define)
	if err != nil {
		return err
	}
	// The heap is a few large arrays without pointers, so collecting often
	// costs little and keeps the peak near the size of the index.
	debug.SetGCPercent(20)
	o := c.options()
	o.Target = c.Target
	d, err := openWith(e, c.Structure, o)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := guardOutput(c.Output); err != nil {
		return err
	}
	debug.FreeOSMemory() // what reading has left behind
	e.printNotes(d.Structure.Notes())
	if err := storeDefinitions(e, d, definitions); err != nil {
		return err
	}
	if c.WeightTests {
		if err := storeWeightTests(e, d); err != nil {
			return err
		}
	}
	if err := storeTemplates(e, d, c.Template); err != nil {
		return err
	}
	if err := c.storeCensus(e, d); err != nil {
		return err
	}
	e.progress.showf("writing")
	if err := d.WriteIndex(e.ctx, c.Output); err != nil {
		return err
	}
	return reportWritten(e, d, c.Output, c.JSON)
}

// storeDefinitions computes the relations that d does not hold already.
func storeDefinitions(e *env, d *load.Dataset, definitions []logic.Definition) (err error) {
	definitions = slices.DeleteFunc(definitions, func(definition logic.Definition) bool {
		return slices.Contains(d.Definitions, definition.String())
	})
	if len(definitions) == 0 {
		return nil
	}
	defer e.progress.during("computing the definitions")()
	if d.Structure, err = eval.Define(e.ctx, d.Structure, definitions...); err != nil {
		return fmt.Errorf("--define: %w", err)
	}
	for _, definition := range definitions {
		d.Definitions = append(d.Definitions, definition.String())
	}
	return nil
}

func (c *indexCmd) storeCensus(e *env, d *load.Dataset) (err error) {
	var census []byte
	defer e.progress.during("taking the census")()
	switch {
	case c.NoCensus:
	case document.Of(d.Structure) == nil:
		census, err = gaifman.EncodeCensus(e.ctx, d.Structure, runtime.GOMAXPROCS(0))
	case len(c.Template) == 0: // a template takes the place of the types
		d.Structure, err = mso.AddCensus(e.ctx, d.Structure)
	}
	if err != nil {
		return err
	}
	b := d.Structure.Extend()
	b.SetSection(gaifman.CensusSection, census)
	d.Structure, err = b.Build()
	return err
}

// reportWritten says what went into the file at path.
func reportWritten(e *env, d *load.Dataset, path string, asJSON bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	report := struct {
		Output   string `json:"output"`
		Bytes    int64  `json:"bytes"`
		Elements int    `json:"elements"`
		Facts    int    `json:"facts"`
	}{Output: path, Bytes: info.Size(), Elements: d.Structure.Size()}
	for _, r := range d.Structure.Relations() {
		report.Facts += r.Len()
	}
	if asJSON {
		return e.json(report)
	}
	if info.Mode().IsRegular() {
		e.printf("Wrote %s: %s elements, %s facts, %s.\n", path, commas(report.Elements), commas(report.Facts),
			humanize.Bytes(uint64(report.Bytes)))
	}
	return nil
}
