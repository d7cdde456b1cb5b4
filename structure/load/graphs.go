package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/triples"
	"folearn/structure"
)

// withText passes the text of a file to read, until ctx is done.
func withText(ctx context.Context, path string, o Options, read func(io.Reader) error) error {
	file, err := encodingOf(o).Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(files.Cancellable(ctx, file))
}

// opener makes an opener of a function that adds a file's text to a structure.
func opener(read graphfile.ReadFunc) openFunc {
	return func(ctx context.Context, path string, o Options) (*Dataset, error) {
		b := structure.NewBuilder()
		err := withText(ctx, path, o, func(text io.Reader) error { return read(ctx, b, text, files.Name(path)) })
		if err != nil {
			return nil, err
		}
		return new(Dataset).build(b, path, o)
	}
}

// build gives d the structure in b, and returns d. A structure with nothing in it is an error.
func (d *Dataset) build(b *structure.Builder, path string, o Options) (_ *Dataset, err error) {
	if o.Undirected {
		b.Relation(graphfile.Edges, 2).Undirected()
	}
	if d.Structure, err = b.Build(); err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return d, checkNotEmpty(d.Structure, path)
}

func checkNotEmpty(s *structure.Structure, path string) error {
	switch {
	case s.Size() > 0:
		return nil
	case len(s.Notes()) > 0:
		return fmt.Errorf("%s: no facts remain\n%s", files.Name(path), strings.Join(s.Notes(), "\n"))
	}
	return fmt.Errorf("%s: the input is empty: it holds no facts about any element", files.Name(path))
}

func rdfOpener(read triples.ReadRDFFunc) openFunc {
	return func(ctx context.Context, path string, o Options) (*Dataset, error) {
		return opener(func(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
			return read(ctx, b, text, name, append([]string{o.Target}, o.Ignore...)...)
		})(ctx, path, o)
	}
}

// asXML leaves the encoding to the file, which declares it.
func asXML(open openFunc) openFunc {
	return func(ctx context.Context, path string, o Options) (*Dataset, error) {
		o.Encoding = ""
		return open(ctx, path, o)
	}
}

func openEdges(ctx context.Context, path string, o Options) (*Dataset, error) {
	first := map[string]graphfile.FirstRow{
		"": graphfile.RefuseDoubt, "edges": graphfile.PreferEdge, "counted": graphfile.Counts,
	}[strings.ToLower(o.As)]
	return rowsOpener(func(ctx context.Context, b *structure.Builder, rows *delimited.Reader) error {
		return graphfile.ReadEdgeList(ctx, b, rows, first, o.Header)
	})(ctx, path, o)
}

func rowsOpener(read func(context.Context, *structure.Builder, *delimited.Reader) error) openFunc {
	return opener(func(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
		rows, err := delimited.NewReader(text, name)
		if err != nil {
			return err
		}
		return read(ctx, b, rows)
	})
}

// tripleFiles returns the background and training triples in a folder of
// facts.txt, train.txt, valid.txt and test.txt.
func tripleFiles(folder string, o Options) []string {
	paths := []string{filepath.Join(folder, "facts.txt"), filepath.Join(folder, "train.txt")}
	return lists.Filter(paths, func(path string) bool {
		return files.Exists(path) && areTriples(firstRows(peekText(path, o)))
	})
}

func holdsTriples(path string, o Options) bool { return len(tripleFiles(path, o)) > 0 }

func openTriples(ctx context.Context, path string, o Options) (*Dataset, error) {
	b, d, paths := structure.NewBuilder(), new(Dataset), []string{path}
	if inside := tripleFiles(path, o); len(inside) > 0 {
		b.Notef("%s: only facts.txt and train.txt are read; valid.txt and test.txt are held out", path)
		paths, d.Inputs = inside, append(inside, filepath.Join(path, "valid.txt"), filepath.Join(path, "test.txt"))
	}
	for _, file := range paths {
		if err := withText(ctx, file, o, func(text io.Reader) error {
			rows, err := delimited.NewReader(text, file)
			if err != nil {
				return err
			}
			return triples.Read(ctx, b, rows, o.Header)
		}); err != nil {
			return nil, err
		}
	}
	return d.build(b, path, o)
}

// tuStem returns what the paths of a TU collection's files start with, or "".
// PyTorch Geometric keeps them in a folder named raw.
func tuStem(folder string) string {
	for _, inside := range []string{folder, filepath.Join(folder, "raw")} {
		for _, suffix := range []string{"", ".gz", ".xz"} {
			if stem, ok := onlyFile(inside, "_graph_indicator.txt"+suffix); ok {
				return stem
			}
		}
	}
	return ""
}

func isTU(path string, _ Options) bool { return tuStem(path) != "" }

func openTU(ctx context.Context, path string, o Options) (*Dataset, error) {
	b := structure.NewBuilder()
	c, err := graphfile.ReadTU(ctx, b, cmp.Or(tuStem(path), path))
	if err != nil {
		return nil, err
	}
	d := &Dataset{Inputs: c.Files}
	if c.Labels != nil {
		d.Examples = &Examples{
			Columns: []string{"graph", "label"}, Arity: 1, Names: c.Graphs, Labels: c.Labels, Path: c.LabelsPath,
		}
		for i := range c.Labels {
			d.Examples.Lines = append(d.Examples.Lines, i+1)
		}
	}
	return d.build(b, path, o)
}
