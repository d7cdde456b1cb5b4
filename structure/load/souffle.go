package load

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/prolog"
	"folearn/structure"
)

func isSouffle(path string, _ Options) bool {
	return files.Ext(path) == ".facts" || len(souffleFiles(path, ".facts")) > 0
}

// souffleFiles lists the files of a folder that have the extension.
func souffleFiles(folder, extension string) []string {
	return slices.DeleteFunc(files.List(folder), func(path string) bool {
		return files.Ext(path) != extension || isHiddenFile(filepath.Base(path))
	})
}

// openSouffle reads each NAME.facts as a relation, and a NAME.expected as positive examples.
func openSouffle(ctx context.Context, path string, o Options) (*Dataset, error) {
	facts, expected := []string{path}, souffleFiles(path, ".expected")
	if files.IsDir(path) {
		facts = souffleFiles(path, ".facts")
	}
	d, b := &Dataset{Inputs: slices.Concat(facts, expected)}, structure.NewBuilder()
	var targets []*Examples
	for i, file := range d.Inputs {
		x, err := readSouffle(file, encodingOf(o))
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		switch {
		case x.Len() == 0:
			b.Notef("%s is left out: it is empty", files.Name(file))
		case i >= len(facts):
			targets = append(targets, x)
		default:
			for row := range x.Len() {
				b.AddFact(x.Relation, x.Tuple(row)...)
			}
		}
	}
	if len(targets) == 1 {
		d.Examples = targets[0]
	} else if len(targets) > 1 {
		var err error
		if d.Examples, err = chooseExamples(targets, o.Target, files.Name(path)); err != nil {
			return nil, err
		}
	}
	if err := prolog.SetValues(b); err != nil {
		return nil, err
	}
	if _, err := d.build(b, path, o); err != nil {
		return nil, err
	}
	d.hasTarget = d.isTargetOfExamples(o)
	return d, nil
}

// readSouffle reads tuples with a tab between their elements. The format has no header and no quotes.
func readSouffle(path string, encoding files.Encoding) (*Examples, error) {
	text, err := encoding.ReadAll(path)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	x := &Examples{Relation: name[:strings.LastIndex(strings.ToLower(name), files.Ext(path))], Path: path, Prolog: true}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		number, cells := i+1, lists.Map(strings.Split(line, "\t"), strings.TrimSpace)
		if x.Len() == 0 {
			x.Arity = len(cells)
		}
		if len(cells) != x.Arity {
			return nil, fmt.Errorf("%s:%d: the line has %d cells between tabs, and line %d has %d",
				files.Name(path), number, len(cells), x.Lines[0], x.Arity)
		}
		x.Names = append(x.Names, cells...)
		x.Labels = append(x.Labels, "true")
		x.Lines = append(x.Lines, number)
	}
	return x, nil
}
