package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"folearn/erm/remote"
	"folearn/internal/files"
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

// printNotes shows what a reader left out or assumed.
func (e *env) printNotes(notes []string) {
	for _, note := range notes {
		e.notef("Note: %s", note)
	}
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

// checkWritable is guardOutput for the result of a long run: it also fails at
// once if the output's folder is missing.
func checkWritable(output string, inputs ...string) error {
	if output == "" {
		return nil
	}
	if output == files.Stdin {
		return usagef("give the output a file's name, not -; --json prints the result")
	}
	if folder := filepath.Dir(output); !files.IsDir(folder) {
		return fmt.Errorf("%s: there is no folder %s", output, folder)
	}
	if files.IsDir(output) {
		return fmt.Errorf("%s is a folder", output)
	}
	return guardOutput(output, inputs...)
}

// guardOutput returns an error if output, unless empty, would overwrite a file that has been read, or one of
// the inputs that are yet to be read. These may be empty, or @FILE.
func guardOutput(output string, inputs ...string) error {
	if output == "" {
		return nil
	}
	paths := slices.Clone(inputs)
	for _, input := range inputs {
		if path, isFile := strings.CutPrefix(input, "@"); isFile {
			paths = append(paths, path)
		}
	}
	return files.CheckOutput(output, paths...)
}
