package workbench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"folearn/erm"
	"folearn/gaifman/shape"
	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/load"
)

// source says what to open: a shape, a bundled task, the bytes of a file, or
// else what the workbench started with. None of these is a path.
type source struct {
	Shape, Example string

	File string // its name
	Data []byte
	// Holds is "labels" or "model" if the person has said so. Otherwise the content decides.
	Holds string
	// Graph is the one on the page, whose vertices a file of labels names.
	Graph      graph
	Undirected bool
	Header     delimited.Header
	Encoding   string
}

func (w Workbench) open(ctx context.Context, q source) (*Task, error) {
	switch {
	case q.Shape != "":
		s, err := shape.Build(q.Shape)
		if err != nil {
			return nil, err
		}
		return NewTask(s, nil)
	case q.File != "":
		return inPrivateFolder(func(folder string) (*Task, error) { return q.openFile(ctx, folder) })
	case q.Example != "":
		return openExample(ctx, q.Example)
	case w.Start != nil:
		return w.Start, nil
	}
	return openExample(ctx, "common-friend")
}

// inPrivateFolder calls open with a new folder, which its messages do not mention. The
// readers follow references only within a file's folder, so they find nothing else.
func inPrivateFolder(open func(folder string) (*Task, error)) (*Task, error) {
	folder, err := os.MkdirTemp("", "folearn-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	hide := strings.NewReplacer(folder+string(filepath.Separator), "")
	t, err := open(folder)
	if err != nil {
		return nil, errors.New(hide.Replace(err.Error()))
	}
	for i, note := range t.Notes {
		t.Notes[i] = hide.Replace(note)
	}
	return t, nil
}

func (q source) openFile(ctx context.Context, folder string) (*Task, error) {
	name := filepath.Base(q.File)
	if !filepath.IsLocal(name) {
		return nil, errors.New("the file has no usable name")
	}
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, q.Data, 0o600); err != nil {
		return nil, err
	}
	if q.Holds == "labels" {
		return q.openLabels(path)
	}
	switch m, err := erm.OpenModel(path); {
	case err == nil && len(m.Rules) == 1:
		return &Task{Model: new(writtenOf(m))}, nil
	case err == nil:
		return nil, errors.New(path + ": the page takes a model of two labels, which has one formula")
	case q.Holds == "model":
		return nil, err
	}
	options := load.Options{Undirected: q.Undirected, Header: q.Header, Encoding: q.Encoding}
	t, err := openStructure(ctx, path, options)
	if err == nil && len(t.Labels) > 0 || !q.holdsLabels(path) {
		return t, err
	}
	return q.openLabels(path)
}

func openStructure(ctx context.Context, path string, o load.Options) (*Task, error) {
	d, err := load.Open(ctx, path, o)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	return NewTask(d.Structure, d.Examples)
}

// holdsLabels reports whether each row of a file ends in a word such as yes or no. Numbers do not count, since
// they may be vertices or weights. Labelled pairs may be edges, so they count only if the page has their vertices.
func (q source) holdsLabels(path string) bool {
	x, err := load.ReadExamples(path, load.WithEncoding(q.Encoding))
	isOtherText := func(label string) bool {
		_, isTruth := delimited.Truth(label)
		return !isTruth || structure.IsNumber(label)
	}
	if err != nil || slices.ContainsFunc(x.Labels, isOtherText) {
		return false
	}
	_, err = q.openLabels(path)
	return x.Arity == 1 || x.Prolog || err == nil
}

func (q source) openLabels(path string) (*Task, error) {
	s, err := q.Graph.build()
	if err != nil {
		return nil, err
	}
	x, err := load.ReadExamples(path, load.WithStructure(s), load.WithEncoding(q.Encoding))
	if err != nil {
		return nil, err
	}
	if _, _, err := x.Resolve(s); err != nil {
		return nil, errors.Join(err, errors.New("the file holds labels, so open their graph first"))
	}
	labels, err := labelsOf(s, x)
	return &Task{Labels: labels}, err
}
