package cli

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"

	"folearn/erm/exact"
	"folearn/gaifman"
	templates "folearn/internal/erm/mso"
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
	if err := checkWritable(c.Output, slices.Concat(c.Define, c.Template, []string{c.Structure})...); err != nil {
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
	if err := checkWritable(c.Output); err != nil {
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
	definitions = notStoredIn(d, definitions)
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

// storeWeightTests computes the tests of fit --exact --logic fowa, for an index to keep.
func storeWeightTests(e *env, d *load.Dataset) error {
	tests, err := exact.WeightTests(e.ctx, d.Structure)
	if err != nil {
		return err
	}
	if err := storeDefinitions(e, d, tests); err != nil {
		return err
	}
	return setSection(d, exact.WeightTestsSection, []byte{1})
}

// storeTemplates adds to d the index of each --template.
func storeTemplates(e *env, d *load.Dataset, texts []string) error {
	defer e.progress.during("indexing")()
	for _, text := range texts {
		template, err := readFormula(text)
		if err == nil {
			d.Structure, err = templates.Index(e.ctx, d.Structure, template)
		}
		if err != nil {
			return fmt.Errorf("--template: %w", err)
		}
	}
	return nil
}

// storeCensus counts the types of the elements, for fit --exact.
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
	return setSection(d, gaifman.CensusSection, census)
}

// setSection stores data beside d's facts, or removes it if the data is nil.
func setSection(d *load.Dataset, name string, data []byte) (err error) {
	b := d.Structure.Extend()
	b.SetSection(name, data)
	d.Structure, err = b.Build()
	return err
}

// reportWritten says what went into the file at path.
func reportWritten(e *env, d *load.Dataset, path string, asJSON bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	elements, facts := d.Structure.Size(), factsIn(d.Structure)
	if asJSON {
		return e.json(map[string]any{"output": path, "bytes": info.Size(), "elements": elements, "facts": facts})
	}
	if info.Mode().IsRegular() {
		size := humanize.Bytes(uint64(info.Size()))
		e.printf("Wrote %s: %s elements, %s facts, %s.\n", path, commas(elements), commas(facts), size)
	}
	return nil
}
