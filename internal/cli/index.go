package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"folearn/gaifman"
	"folearn/internal/files"
	"folearn/structure/document"
	"folearn/structure/load"
	"github.com/dustin/go-humanize"
)

func init() {
	register(command{name: "index", help: "Save a structure as an index, which opens at once whatever its size.", group: groupData, order: 2, flags: &indexCmd{}})
}

type indexCmd struct {
	Structure string   `arg:"" help:"A file, folder or database, or - for standard input."`
	Output    string   `short:"o" required:"" placeholder:"FILE.folx" help:"Where to write the index."`
	Target    string   `placeholder:"[TABLE.]COLUMN" help:"Keep this column as the index's examples, and hide it."`
	NoCensus  bool     `help:"Skip the census of neighbourhoods, which only fit --exact --logic fo reads."`
	Template  []string `placeholder:"FORMULA" sep:"none" help:"Of a string or tree: store the index with which fit --template finds this formula's parameters at once. Repeats."`
	structureFlags
	jsonFlag
}

func (*indexCmd) Help() string {
	return "An index serves as STRUCTURE in every command, and keeps the examples that its input brought.\n\n" +
		examplesHelp("folearn index edges.txt --undirected -o graph.folx", "folearn fit graph.folx examples.csv")
}

func (c *indexCmd) Run(e *env) error {
	if c.Output == files.Stdin {
		return usagef("an index cannot go to standard output; give -o a file's name")
	}
	if err := guardOutput(c.Output, c.Structure); err != nil {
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
	e.printNotes(d.Structure.Notes())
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

func (c *indexCmd) storeCensus(e *env, d *load.Dataset) (err error) {
	var census []byte
	if !c.NoCensus && document.Of(d.Structure) == nil { // it would take longer than all the rest
		defer e.progress.during("taking the census")()
		if census, err = gaifman.EncodeCensus(e.ctx, d.Structure, runtime.GOMAXPROCS(0)); err != nil {
			return err
		}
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
		e.printf("Wrote %s: %s elements, %s facts, %s.\n", path, commas(report.Elements), commas(report.Facts), humanize.Bytes(uint64(report.Bytes)))
	}
	return nil
}
