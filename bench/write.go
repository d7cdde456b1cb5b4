package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/files"
	"folearn/internal/sheet"
	"folearn/internal/structure/prolog"
	"folearn/structure"
	"folearn/structure/load"
)

// IsIndex reports whether [Planted.Write] writes an index to path, rather than a folder.
func IsIndex(path string) bool { return strings.EqualFold(filepath.Ext(path), ".folx") }

// Outputs returns the files that [Planted.Write] writes for path: the
// structure, the training examples and the test examples.
func Outputs(path string) [3]string {
	if IsIndex(path) {
		stem := strings.TrimSuffix(path, filepath.Ext(path))
		return [3]string{path, stem + ".train.csv", stem + ".test.csv"}
	}
	return [3]string{filepath.Join(path, "bk.pl"), filepath.Join(path, "exs.pl"), filepath.Join(path, "test.pl")}
}

// Write saves s and the examples as a task. A path that ends in .folx gets an
// index, which holds the training examples too, and CSV files beside it. Any
// other path becomes a folder of Prolog files.
func (p *Planted) Write(ctx context.Context, s *structure.Structure, path string) error {
	outputs := Outputs(path)
	if err := os.MkdirAll(filepath.Dir(outputs[0]), 0o777); err != nil {
		return err
	}
	writeExamples := writeProlog
	var err error
	if IsIndex(path) {
		writeExamples = writeCSV
		err = (&load.Dataset{Structure: s, Examples: p.Train}).WriteIndex(ctx, path)
	} else {
		err = files.WriteAtomic(outputs[0], func(w io.Writer) error { return prolog.Write(files.Interruptible(ctx, w), s) })
	}
	for i, x := range []*load.Examples{p.Train, p.Test} {
		if err == nil {
			err = files.WriteAtomic(outputs[1+i], func(w io.Writer) error { return writeExamples(w, x) })
		}
	}
	return err
}

func writeCSV(w io.Writer, x *load.Examples) error {
	var header []string
	for _, v := range learn.Variables(x.Arity) {
		header = append(header, string(v))
	}
	table := sheet.NewWriter(w, append(header, "label")...)
	for i, label := range x.Labels {
		if err := table.Write(append(slices.Clip(x.Tuple(i)), label)...); err != nil {
			return err
		}
	}
	return table.Flush()
}

func writeProlog(w io.Writer, x *load.Examples) error {
	quoted := make([]string, x.Arity)
	for i, label := range x.Labels {
		for j, name := range x.Tuple(i) {
			quoted[j] = name
			if !structure.IsNumber(name) {
				quoted[j] = prolog.Quote(name)
			}
		}
		sign := "neg"
		if label == "true" {
			sign = "pos"
		}
		if _, err := fmt.Fprintf(w, "%s(%s(%s)).\n", sign, x.Relation, strings.Join(quoted, ",")); err != nil {
			return err
		}
	}
	return nil
}
