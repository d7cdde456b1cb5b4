package delimited

import (
	"bytes"
	"errors"
	"unicode/utf8"
)

var errOpenQuote = errors.New("a quote opens a cell and is never closed")

// splitter cuts rows into cells. Unlike encoding/csv it takes runs of blanks as
// a separator, padding around quotes and a lone CR as a line end, and it does
// not copy the cells.
type splitter struct {
	separator byte
	stops     [256]bool // the bytes at which the scan of a cell must look closer
	cells     [][]byte
	unusual   bool // the row may hold a NUL or bytes outside ASCII
}

func (s *splitter) reset(separator byte) {
	s.separator = separator
	for b := range s.stops {
		s.stops[b] = b == 0 || b >= utf8.RuneSelf || s.endsCell(byte(b))
	}
}

func (s *splitter) endsCell(b byte) bool {
	separates := b == s.separator || b == '\t' && s.separator == Blanks
	return separates || isLineEnd(rune(b))
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

func (s *splitter) isPadding(b byte) bool { return b == ' ' || b == '\t' && s.separator != '\t' }

// skipPadding returns the first position from i that holds no padding.
func (s *splitter) skipPadding(data []byte, i int) int {
	for i < len(data) && s.isPadding(data[i]) {
		i++
	}
	return i
}

// row splits the first row of data, and returns its size in bytes and in lines.
// The size is 0 if data ends within the row and is not the last of the input.
func (s *splitter) row(data []byte, last bool) (size, lines int, err error) {
	s.cells, s.unusual = s.cells[:0], false
	for i := 0; ; i++ {
		i = s.skipPadding(data, i)
		end := -1
		if i < len(data) && data[i] == '"' {
			var closed bool
			end, closed = s.quoted(data, i)
			if !closed && last {
				return 0, 0, errOpenQuote
			} else if !closed {
				return 0, 0, nil
			}
		}
		if end >= 0 {
			lines += countLines(data[i:end])
			i = end
		} else {
			i = s.bare(data, i)
		}
		if n := len(s.cells) - 1; n > maxColumns { // one cell beyond the limit stands for all
			if len(s.cells[n]) > 0 {
				s.cells[maxColumns] = s.cells[n]
			}
			s.cells = s.cells[:n]
		}
		switch {
		case !last && mayGoOn(data[i:]):
			return 0, 0, nil
		case i == len(data):
			return s.finish(i, lines)
		case data[i] == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return s.finish(i+2, lines)
		case isLineEnd(rune(data[i])):
			return s.finish(i+1, lines)
		}
	}
}

// mayGoOn reports whether the rest of the data after a cell is too short to tell where the row ends.
func mayGoOn(rest []byte) bool { return len(rest) == 0 || string(rest) == "\r" }

func (s *splitter) finish(size, innerLines int) (int, int, error) {
	if n := len(s.cells); s.separator == Blanks && len(s.cells[n-1]) == 0 {
		s.cells = s.cells[:n-1]
	}
	return size, innerLines + 1, nil
}

// bare adds the unquoted cell that starts at from, and returns its end.
func (s *splitter) bare(data []byte, from int) int {
	i := from
	for ; i < len(data); i++ {
		if b := data[i]; s.stops[b] {
			if s.endsCell(b) {
				break
			}
			s.unusual = true
		}
	}
	cell := data[from:i:i]
	if s.unusual || len(cell) > 0 && cell[len(cell)-1] <= ' ' {
		cell = bytes.TrimSpace(cell)
	}
	s.cells = append(s.cells, cell)
	return i
}

// quoted adds the cell whose opening quote is at from, and returns its end. The
// end is -1 if text follows the closing quote, as in `"Ann" Lee`: the quotes are
// then part of a bare cell.
func (s *splitter) quoted(data []byte, from int) (end int, closed bool) {
	i, doubled := from+1, false
	for {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return 0, false
		}
		i += n + 1
		if i == len(data) || data[i] != '"' {
			break
		}
		i, doubled = i+1, true
	}
	cell := data[from+1 : i-1 : i-1]
	if s.separator != Blanks {
		i = s.skipPadding(data, i)
	}
	if i < len(data) && !s.endsCell(data[i]) {
		return -1, true
	}
	if doubled {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	s.cells, s.unusual = append(s.cells, cell), true
	return i, true
}

func countLines(text []byte) int {
	if n := bytes.Count(text, []byte{'\n'}); n > 0 {
		return n
	}
	return bytes.Count(text, []byte{'\r'})
}
