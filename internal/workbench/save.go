package workbench

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/jsonfile"
	"folearn/internal/lists"
	"folearn/internal/sheet"
	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/prolog"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

// saved holds the files for what is on the page, and the command that learns the same model from them.
type saved struct {
	Files   []savedFile `json:"files"`
	Command string      `json:"command,omitempty"`
}

type savedFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func (all *saved) add(name string, write func(io.Writer) error) error {
	var text strings.Builder
	err := write(&text)
	all.Files = append(all.Files, savedFile{name, text.String()})
	return err
}

func save(ctx context.Context, q learnQuestion) (*saved, error) {
	s, err := q.Graph.build()
	if err != nil {
		return nil, err
	}
	all := &saved{}
	facts, writeFacts := factsFormat(s)
	if err := all.add(facts, func(w io.Writer) error { return writeFacts(w, s) }); err != nil || len(q.Labels) == 0 {
		return all, err
	}
	x, err := q.examples()
	if err != nil {
		return nil, err
	}
	if err := all.add("labels.csv", func(w io.Writer) error { return writeLabels(w, x) }); err != nil {
		return nil, err
	}
	if !slices.Contains(x.Labels, "true") || !slices.Contains(x.Labels, "false") {
		return all, nil
	}
	r, err := q.fit(ctx, s, x)
	if err != nil {
		return nil, err
	}
	all.Command = fmt.Sprintf("folearn fit %s labels.csv %s", facts, q.flags())
	return all, all.add("model.json", func(w io.Writer) error { return jsonfile.Indent(w, r) })
}

// factsFormat prefers GraphML, which keeps attributes and the order of the vertices.
// Only Prolog keeps a relation that is neither unary nor binary.
func factsFormat(s *structure.Structure) (name string, write func(io.Writer, *structure.Structure) error) {
	for _, r := range s.Relations() {
		if r.Arity() != 1 && r.Arity() != 2 {
			return "facts.pl", prolog.Write
		}
	}
	return "facts.graphml", graphfile.WriteGraphML
}

func writeLabels(w io.Writer, x *load.Examples) error {
	header := lists.Map(learn.Variables(x.Arity), func(v logic.Var) string { return string(v) })
	table := sheet.NewWriter(w, append(header, "label")...)
	for i, label := range x.Labels {
		_ = table.Write(append(slices.Clone(x.Tuple(i)), label)...) // Flush reports any error
	}
	return table.Flush()
}
