package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"folearn/internal/files"
	"folearn/internal/jsonfile"
	"folearn/internal/sheet"
)

// This file has the writers of lists that may be too long to hold in memory.

// jsonArray writes an array with one item on each line.
type jsonArray struct {
	w      io.Writer
	indent string // of the line on which the array starts
	count  int
}

func (a *jsonArray) add(item any) error {
	line, err := jsonfile.Marshal(item)
	if err != nil {
		return err
	}
	before := ","
	if a.count == 0 {
		before = "["
	}
	a.count++
	_, err = fmt.Fprintf(a.w, "%s\n%s  %s", before, a.indent, line)
	return err
}

// end closes the array, and writes what comes after it.
func (a *jsonArray) end(after string) error {
	closing := "\n" + a.indent + "]"
	if a.count == 0 {
		closing = "[]"
	}
	_, err := io.WriteString(a.w, closing+after)
	return err
}

// A jsonList prints an object with one array and its "count".
type jsonList struct {
	jsonArray
	out *bufio.Writer
}

func newJSONList(e *env, key string) *jsonList {
	out := bufio.NewWriterSize(files.Interruptible(e.ctx, e.stdout), 1<<16)
	fmt.Fprintf(out, "{\n  %q: ", key)
	return &jsonList{jsonArray{w: out, indent: "  "}, out}
}

func (l *jsonList) close() error {
	return cmp.Or(l.end(fmt.Sprintf(",\n  \"count\": %d\n}\n", l.count)), l.out.Flush())
}

// labelledTuple is a line of what predict prints.
type labelledTuple struct {
	Tuple         []string           `json:"tuple"`
	Context       *string            `json:"context,omitempty"`
	Points        *float64           `json:"points,omitempty"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	Probability   *float64           `json:"probability,omitempty"`
	Label         string             `json:"label"`
}

// labelWriter writes labelled tuples as CSV or as JSON. It keeps its first error for end.
type labelWriter struct {
	csv   *sheet.Writer // nil for JSON
	json  jsonArray
	cells []string
	err   error
}

func newLabelWriter(w io.Writer, asJSON bool, header []string) *labelWriter {
	if asJSON {
		return &labelWriter{json: jsonArray{w: w}}
	}
	return &labelWriter{csv: sheet.NewWriter(w, header...)}
}

// write reports whether all went well so far. In CSV, the cells of between stand before the label.
func (l *labelWriter) write(row labelledTuple, between ...string) bool {
	switch {
	case l.err != nil:
	case l.csv == nil:
		l.err = l.json.add(row)
	default:
		l.cells = append(append(l.cells[:0], row.Tuple...), between...)
		l.cells = append(l.cells, row.Label)
		l.err = l.csv.Write(l.cells...)
	}
	return l.err == nil
}

func (l *labelWriter) end() error {
	switch {
	case l.err != nil:
		return l.err
	case l.csv == nil:
		return l.json.end("\n")
	}
	return l.csv.Flush()
}
