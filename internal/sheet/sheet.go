// Package sheet writes CSV in which text stays text when a spreadsheet opens it.
package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// Writer writes rows of CSV through a buffer.
type Writer struct {
	csv *csv.Writer
	row []string
}

// NewWriter returns a Writer that has written the header, if there is one.
func NewWriter(w io.Writer, header ...string) *Writer {
	table := &Writer{csv: csv.NewWriter(bufio.NewWriterSize(w, 1<<16))}
	if len(header) > 0 {
		_ = table.Write(header...) // Flush reports any error
	}
	return table
}

// Write adds one row. Flush repeats any error, so a caller need only check it to stop early.
func (w *Writer) Write(cells ...string) error {
	w.row = w.row[:0]
	for _, cell := range cells {
		if computes(cell) {
			cell = "'" + cell
		}
		w.row = append(w.row, cell)
	}
	return w.csv.Write(w.row)
}

// Flush writes what is buffered and returns the first error of any write.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Unescape returns the text for which a [Writer] wrote cell.
func Unescape(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && computes(text) {
		return text
	}
	return cell
}

// computes reports whether a spreadsheet would take the cell for a formula.
// A signed number and a lone sign are harmless.
func computes(cell string) bool {
	if len(cell) < 2 || strings.IndexByte("=+-@\t\r", cell[0]) < 0 {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil
}
