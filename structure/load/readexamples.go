package load

import (
	"bytes"
	"fmt"
	"path/filepath"

	"folearn/internal/files"
	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// ExampleOption tells ReadExamples what to expect of a table.
type ExampleOption func(*expectation)

type expectation struct {
	arity     int
	encoding  files.Encoding
	columns   []string
	relation  string
	label     string
	structure *structure.Structure
}

// WithArity says that the tuples have length k, so that a table of k columns
// has no labels. Otherwise a table's last column is the label.
func WithArity(k int) ExampleOption { return func(e *expectation) { e.arity = k } }

// WithColumns gives the Columns of the training examples. Together with WithArity,
// it lets a header with those names put the columns in any order.
func WithColumns(names []string) ExampleOption { return func(e *expectation) { e.columns = names } }

// WithLabel names the column of a table that holds the labels, unless name is empty.
// Columns after it that name no element are left out.
func WithLabel(name string) ExampleOption { return func(e *expectation) { e.label = name } }

// WithStructure says where the names come from, which settles whether a
// table's first row is a header.
func WithStructure(s *structure.Structure) ExampleOption {
	return func(e *expectation) { e.structure = s }
}

// WithRelation chooses the predicate, as "name" or "name/2", in a Prolog file
// that has examples of several.
func WithRelation(name string) ExampleOption { return func(e *expectation) { e.relation = name } }

// WithEncoding names the encoding of the file, as [Options.Encoding] does.
func WithEncoding(name string) ExampleOption {
	return func(e *expectation) { e.encoding = files.Encoding(name) }
}

// ReadExamples reads Popper's pos(f(a,b)) and neg(f(a,b)), bare Prolog tuples,
// or a table with the tuple's columns first. An Aleph stem, or its .f file,
// stands for the .f and .n files together; a task's folder for its exs.pl.
// A file with no example is an error.
func ReadExamples(path string, options ...ExampleOption) (*Examples, error) {
	var expect expectation
	for _, option := range options {
		option(&expect)
	}
	if t := findTask(path); t.examples != "" {
		path = t.examples
	} else if !files.Exists(path) && files.Exists(path+".f") {
		path += ".f"
	}
	x := &Examples{Path: path}
	if err := readExampleFile(x, expect); err != nil {
		return nil, err
	}
	if x.Len() == 0 {
		return nil, fmt.Errorf("%s: the file holds no examples", files.Name(path))
	}
	if expect.arity > 0 && x.Arity != expect.arity {
		return nil, fmt.Errorf("%s: the tuples have length %d, but should have length %d", x.Where(0), x.Arity, expect.arity)
	}
	return x, nil
}

func readExampleFile(x *Examples, expect expectation) error {
	text, err := expect.encoding.ReadAll(x.Path)
	if err != nil {
		return err
	}
	g := gatherer{Examples: x}
	switch {
	case filepath.Ext(x.Path) == ".n":
		err = g.read(text, x.Path, "false")
	case filepath.Ext(x.Path) == ".f":
		err = g.readAleph(text, expect.encoding)
	case hasExtension(x.Path, ".pl .lp") || looksLikeProlog(text):
		err = g.read(text, x.Path, "")
	default:
		return readExampleTable(x, text, expect)
	}
	if err != nil {
		return err
	}
	return g.choose(expect.relation)
}

func readExampleTable(x *Examples, text []byte, expect expectation) error {
	rows, err := delimited.NewReader(bytes.NewReader(text), files.Name(x.Path))
	if err != nil {
		return err
	}
	if len(rows.Sample()) == 0 { // the input is empty, or its first row is faulty
		rows.Next()
		return rows.Err()
	}
	if err := expect.checkLabel(rows.Sample()[0]); err != nil {
		return fmt.Errorf("%s: %w", files.Name(x.Path), err)
	}
	order := readHeader(x, rows, expect)
	width := len(order)
	room := min(bytes.Count(text, []byte{'\n'}), len(text)/width) + 1
	x.Names = make([]string, 0, room*x.Arity)
	x.Labels = make([]string, 0, room)
	x.Lines = make([]int, 0, room)
	var texts textBlock
	for rows.Next() {
		row, label := rows.Cells(), ""
		for _, column := range order[:x.Arity] {
			if len(row[column]) == 0 {
				return rows.Errorf("column %d is empty, but should name an element", column+1)
			}
			x.Names = append(x.Names, texts.keep(row[column]))
		}
		if width > x.Arity {
			label = texts.keep(row[order[x.Arity]])
			if delimited.Missing(label) {
				label = ""
			}
		}
		x.Labels, x.Lines = append(x.Labels, label), append(x.Lines, rows.Line())
	}
	return rows.Err()
}
