package cli

import (
	"fmt"
	"io"
	"strings"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/internal/erm/mso"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/document"
	"folearn/structure"
	"folearn/structure/load"
)

// This file has what fit, index and predict do for strings and trees.

// stringFormat returns how to read for MSO a file that would otherwise be a graph or a table, or "".
func stringFormat(path string) string {
	switch files.Ext(path) {
	case ".csv", ".tsv", ".arff":
		return "strings"
	case ".txt", ".log", ".md":
		return "string"
	case ".json", ".jsonl", ".ndjson":
		return "json"
	}
	return ""
}

// storeTemplates adds to d the index of each --template.
func storeTemplates(e *env, d *load.Dataset, templates []string) error {
	defer e.progress.during("indexing")()
	for _, text := range templates {
		template, err := readFormula(text)
		if err == nil {
			d.Structure, err = mso.Index(e.ctx, d.Structure, template)
		}
		if err != nil {
			return fmt.Errorf("--template: %w", err)
		}
	}
	return nil
}

// predictInContext labels the tuples, or else finds the matches, and shows where each stands.
func predictInContext(e *env, m *erm.Model, s *structure.Structure, tuples *load.Examples, asJSON bool) error {
	d := document.Of(s)
	if d == nil {
		return usagef("--context has no effect unless the structure is a string or a tree")
	}
	arity := len(m.Variables)
	if tuples != nil {
		arity = tuples.Arity
	}
	return e.buffered(func(w io.Writer) error {
		out := newLabelWriter(w, asJSON, append(variableNames(learn.Variables(arity)), "context", "label"))
		write := func(tuple []structure.Element, label string) bool {
			context := strings.Join(lists.Map(tuple, d.Context), "  ")
			return out.write(labelledTuple{Tuple: lists.Map(tuple, s.Name), Context: &context, Label: label}, context)
		}
		if tuples == nil {
			if err := m.PredictAll(e.ctx, s, func(tuple []structure.Element, label string) bool {
				isMatch := label != m.Default || len(m.Rules) != 1
				return !isMatch || write(tuple, label)
			}); err != nil {
				return err
			}
			return out.end()
		}
		labels, err := m.Predict(e.ctx, s, tuples)
		if err != nil {
			return err
		}
		_, elements, err := tuples.Resolve(s)
		if err != nil {
			return err
		}
		for i, label := range labels {
			write(elements[i*arity:][:arity], label)
		}
		return out.end()
	})
}
