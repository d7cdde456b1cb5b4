package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/prolog"
	"folearn/structure"
)

func init() {
	register(command{name: "convert", help: "Write a structure as Prolog facts or as GraphML.", group: groupData, order: 3,
		flags: &convertCmd{}})
}

type convertCmd struct {
	Structure string `arg:"" help:"A file, folder or database, or - for standard input."`
	To        string `enum:",facts,prolog,graphml" default:"" placeholder:"facts|graphml" help:"The format. Default: graphml if the output's name ends in .graphml or .xml, and otherwise facts."`
	Output    string `short:"o" placeholder:"FILE" help:"Where to write. Default: standard output."`
	structureFlags
	jsonFlag
}

func (*convertCmd) Help() string {
	return examplesHelp("folearn convert shop.sqlite -o shop.pl", "folearn convert facts.pl -o facts.graphml",
		"folearn convert roads.gr --to facts")
}

func (c *convertCmd) Run(e *env) error {
	if isStdout(c.Output) && c.JSON {
		return usagef("--json has no effect without -o")
	}
	write, err := c.writer()
	if err != nil {
		return err
	}
	d, err := c.open(e, c.Structure)
	if err != nil {
		return err
	}
	defer d.Close()
	e.printNotes(d.Structure.Notes())
	if err := d.Structure.Verify(); err != nil {
		return err
	}
	convert := func(w io.Writer) error { return write(files.Interruptible(e.ctx, w), d.Structure) }
	if err := e.writeTo(c.Output, convert); err != nil || isStdout(c.Output) {
		return err
	}
	return reportWritten(e, d, c.Output, c.JSON)
}

func (c *convertCmd) writer() (func(io.Writer, *structure.Structure) error, error) {
	extension := strings.ToLower(filepath.Ext(c.Output))
	switch {
	case c.To == "graphml", c.To == "" && (extension == ".graphml" || extension == ".xml"):
		return graphfile.WriteGraphML, nil
	case c.To != "", slices.Contains([]string{"", ".pl", ".pro", ".prolog", ".b", ".lp", ".txt"}, extension):
		return prolog.Write, nil
	}
	return nil, usagef("convert writes .pl and .graphml, not %s; choose one with --to", extension)
}
