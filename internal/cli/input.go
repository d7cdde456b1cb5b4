package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"folearn/erm/remote"
	"folearn/gaifman/shape"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

func init() { files.ProtectInputs() }

// structureFlags is embedded in every command that opens a STRUCTURE.
type structureFlags struct {
	As         string   `group:"Reading the structure:" placeholder:"FORMAT" help:"The format, if the name and content do not tell: ${formats}."`
	Undirected bool     `group:"Reading the structure:" help:"Let each edge hold in both directions."`
	Ignore     []string `group:"Reading the structure:" placeholder:"NAME" sep:"none" help:"Hide a column, table or relation. Repeats."`
	Schema     string   `group:"Reading the structure:" placeholder:"FILE" help:"Correct the keys and column types inferred for tables."`
	Header     string   `group:"Reading the structure:" placeholder:"yes|no" enum:",yes,no" default:"" help:"Whether the first row names the columns, if the guess is wrong."`
	Attributes string   `group:"Reading the structure:" placeholder:"TABLE" help:"Give attributes to the elements named in this table's first column."`
	Encoding   string   `group:"Reading the structure:" placeholder:"NAME" help:"The encoding of text files that are not Unicode, such as windows-1252."`
}

// options returns the flags as the readers take them.
func (f *structureFlags) options() load.Options {
	return load.Options{
		As: f.As, Undirected: f.Undirected, Ignore: f.Ignore, Schema: f.Schema, Attributes: f.Attributes,
		Header: delimited.Header(f.Header), Encoding: f.Encoding,
	}
}

// open reads the structure at path. The caller must Close the dataset.
func (f *structureFlags) open(e *env, path string) (*load.Dataset, error) {
	return openWith(e, path, f.options())
}

// openWith is structureFlags.open, for a command that adds to the options.
func openWith(e *env, path string, o load.Options) (*load.Dataset, error) {
	if o.OnDamage == nil {
		o.OnDamage = e.abortOnDamage
	}
	defer e.progress.during("reading")()
	return unlessStopped(e.ctx, func() (*load.Dataset, error) { return remote.Open(e.ctx, path, o) })
}

// IsStream reports whether path names input that can be read only once, such as a pipe.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return path == files.Stdin || err == nil && info.Mode().Type()&^os.ModeDir != 0
}

// factsIn counts the facts of all relations.
func factsIn(s *structure.Structure) (facts int) {
	for _, r := range s.Relations() {
		facts += r.Len()
	}
	return facts
}

// abortOnDamage stops at once, since nothing computed from a damaged index may be printed.
func (e *env) abortOnDamage(err error) {
	e.progress.clear()
	abort(err)
}

// readTuples reads a list of tuples of the given length, or a table of further
// rows for d's target. Such rows come with their own structure, which is nil otherwise.
// A list's header is matched against columns, those of the training examples.
func readTuples(
	e *env, d *load.Dataset, path string, arity int, columns []string,
) (*structure.Structure, *load.Examples, error) {
	if arity <= 1 { // a row is one element
		switch rows, err := d.Rows(e.ctx, path); {
		case err != nil:
			return nil, nil, err
		case rows != nil:
			return rows.Structure, rows.Examples, nil
		}
	}
	tuples, err := d.ReadExamples(e.ctx, path, load.WithArity(arity), load.WithColumns(columns))
	return nil, tuples, err
}

// readFormula parses a formula, or for @FILE the formula in that file.
func readFormula(arg string) (logic.Formula, error) { return parseArgument(arg, logic.Parse) }

// parseDefinitions parses the values of --define, each of which may be @FILE.
func parseDefinitions(args []string) ([]logic.Definition, error) {
	var definitions []logic.Definition
	for _, arg := range args {
		d, err := parseArgument(arg, logic.ParseDefinition)
		if err != nil {
			return nil, fmt.Errorf("--define: %w", err)
		}
		definitions = append(definitions, d)
	}
	return definitions, nil
}

func parseArgument[T any](arg string, parse func(string) (T, error)) (value T, err error) {
	path, isFile := strings.CutPrefix(arg, "@")
	if !isFile {
		return parse(arg)
	}
	text, err := files.ReadAll(path)
	if err != nil {
		return value, err
	}
	if value, err = parse(string(text)); err != nil {
		err = fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return value, err
}

// checkWritable fails if an output cannot be written, so that a long run need not start. The output must not
// be a file that has been read, nor one of the inputs that are yet to be read. Any of these may be empty or @FILE.
func checkWritable(output string, inputs ...string) error {
	switch folder := filepath.Dir(output); {
	case output == "":
		return nil
	case output == files.Stdin:
		return usagef("give the output a file's name, not -; --json prints the result")
	case !files.IsDir(folder):
		return fmt.Errorf("%s: there is no folder %s", output, folder)
	case files.IsDir(output):
		return fmt.Errorf("%s is a folder", output)
	}
	paths := lists.Map(inputs, func(input string) string { return strings.TrimPrefix(input, "@") })
	return files.CheckOutput(output, append(paths, inputs...)...)
}

// isSamePath reports whether two paths lead to one file, which need not exist yet.
func isSamePath(a, b string) bool {
	sameName := filepath.Base(a) == filepath.Base(b) && files.SameFile(filepath.Dir(a), filepath.Dir(b))
	return sameName || files.SameFile(a, b)
}

const shapesHelp = "In place of a file, a structure may be a shape: " + shape.Help + ".\n\n"

func isShape(path string) bool { return shape.Is(path) && !files.Exists(path) }

func buildShape(name string) (*load.Dataset, error) {
	s, err := shape.Build(name)
	return &load.Dataset{Structure: s}, err
}

// refuseReading refuses the flags that say how to read a structure, where none is read.
func (e *env) refuseReading(reason string) error {
	return e.refuse(reason, "as", "undirected", "ignore", "schema", "header", "attributes", "encoding")
}

// shapeOr builds the shape that path names, such as cycle:6, or else calls open.
func shapeOr(e *env, path string, open func() (*load.Dataset, error)) (*load.Dataset, error) {
	if !isShape(path) {
		return open()
	}
	if err := e.refuseReading("on a shape"); err != nil {
		return nil, err
	}
	return buildShape(path)
}

// withStructures runs use on the files or shapes at paths.
func (f *structureFlags) withStructures(e *env, paths []string, use func([]*structure.Structure) error) error {
	areAllShapes := len(lists.Filter(paths, isShape)) == len(paths)
	if err := e.refuseReading("on a shape"); err != nil && areAllShapes {
		return err
	}
	var all []*structure.Structure
	for _, path := range paths {
		open := func(path string) (*load.Dataset, error) { return f.open(e, path) }
		if isShape(path) {
			open = buildShape
		}
		d, err := open(path)
		if err != nil {
			return err
		}
		defer d.Close()
		e.printNotes(d.Structure.Notes())
		all = append(all, d.Structure)
	}
	return use(all)
}
