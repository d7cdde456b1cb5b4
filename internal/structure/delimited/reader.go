// Package delimited reads rows of text as people and spreadsheets save them.
//
// A [Reader] works out the separator (comma, semicolon, tab, bar or blanks)
// from the start of the file. It skips comments, titles above the table and
// empty rows, trims padded cells, and accepts every kind of line end. It
// streams, and allocates nothing per row.
package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/option"
)

// maxRowBytes is the size of the longest row that a Reader accepts.
const maxRowBytes = 64 << 20

// maxColumns is the width of the widest table that a Reader accepts.
const maxColumns = 100_000

// Separators with a special meaning.
const (
	Blanks = ' '  // any run of spaces and tabs
	None   = '\n' // each line is one cell
)

// Reader yields the rows of a table. The header, if there is one, is the first
// row: [Reader.HasHeader] guesses, and callers that know better decide.
type Reader struct {
	// Ragged lets rows differ in length.
	// Otherwise a row of another length than Width is an error.
	Ragged bool

	name   string
	source io.Reader
	closer io.Closer
	eof    bool
	buf    []byte // the unread input
	memory []byte // the array that buf lies in
	split  splitter
	line   int // of the current row
	next   int // of the start of buf
	err    error
	layout
}

// Option adjusts how a Reader reads.
type Option func(*Reader)

// WithSeparator fixes the separator, which may also be [Blanks] or [None].
func WithSeparator(separator byte) Option {
	return func(r *Reader) { r.separator = separator }
}

// Open reads the file at path, or standard input for "-". The file may be
// compressed, and may be UTF-16 with a byte-order mark.
func Open(path string, options ...Option) (*Reader, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(file, path, options...)
	if err != nil {
		file.Close()
		return nil, err
	}
	r.closer = file
	return r, nil
}

// NewReader reads UTF-8 text from source. Errors begin with name.
func NewReader(source io.Reader, name string, options ...Option) (*Reader, error) {
	r := &Reader{name: name, source: source, next: 1, memory: make([]byte, sampleBytes)}
	for _, option := range options {
		option(r)
	}
	for r.fill(); r.err == nil && !r.eof && !holdsSample(r.buf); {
		r.fill()
	}
	if r.err != nil {
		return nil, r.err
	}
	r.buf = bytes.TrimPrefix(r.buf, []byte("\uFEFF"))
	if err := r.find(r.buf, r.eof); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, r.startLine, err)
	}
	r.split.reset(r.separator)
	r.buf, r.next = r.buf[r.start:], r.startLine
	return r, nil
}

// fill reads more input behind the unread bytes.
func (r *Reader) fill() {
	if len(r.buf) >= maxRowBytes {
		r.line = r.next
		r.err = r.Errorf("the row is longer than %d MB; is a quote left open?", maxRowBytes>>20)
		return
	}
	if len(r.buf) > len(r.memory)/2 {
		r.memory = make([]byte, 2*len(r.memory))
	}
	n := copy(r.memory, r.buf)
	// Not io.ReadFull: it would hide the io.ErrUnexpectedEOF of a cut-off archive.
	for n < len(r.memory) && !r.eof && r.err == nil {
		got, err := r.source.Read(r.memory[n:])
		n += got
		r.eof = errors.Is(err, io.EOF)
		if err != nil && !r.eof {
			r.err = fmt.Errorf("%s: %w", r.name, err)
		}
	}
	r.buf = r.memory[:n]
}

// Next moves to the next row that is not empty. It returns false at the end of
// the input or on an error, which Err then returns.
func (r *Reader) Next() bool {
	for r.err == nil && (len(r.buf) > 0 || !r.eof) {
		size, lines, err := r.split.row(r.buf, r.eof)
		if size == 0 && err == nil {
			r.fill()
			continue
		}
		raw := r.buf[:size]
		r.buf, r.line, r.next = r.buf[size:], r.next, r.next+lines
		if err == nil && r.isComment(raw, len(r.split.cells), false) {
			continue
		}
		if err == nil && r.split.unusual {
			err = normalise(r.split.cells)
		}
		if err != nil {
			r.err = r.Errorf("%w", err)
		} else if used := usedCells(r.split.cells); used > 0 {
			return r.fit(used)
		}
	}
	return false
}

// fit cuts empty cells beyond the table's width, and checks the row's length.
func (r *Reader) fit(used int) bool {
	if len(r.split.cells) > r.width {
		r.split.cells = r.split.cells[:max(used, r.width)]
	}
	if n := len(r.split.cells); n > maxColumns {
		r.err = r.Errorf("%w", errTooWide)
	} else if n != r.width && !r.Ragged {
		r.err = r.Errorf("the row has %d cells, but the table has %d columns (separated by %s)",
			n, r.width, separatorName(r.separator))
	}
	return r.err == nil
}

var (
	errNUL     = errors.New("the text holds a NUL byte; save the file as UTF-8 text")
	errNotUTF8 = option.Error("the text is not UTF-8; name its encoding, as in {Encoding windows-1252}, " +
		"or save it as UTF-8")
	errTooWide = fmt.Errorf("the row has more than %d cells", maxColumns)
)

// normalise checks cells that are not plain ASCII, and composes their accents,
// so that a name is the same whichever system wrote it.
func normalise(cells [][]byte) error {
	for i, cell := range cells {
		switch {
		case bytes.IndexByte(cell, 0) >= 0:
			return errNUL
		case !utf8.Valid(cell):
			return errNotUTF8
		}
		cells[i] = norm.NFC.Bytes(bytes.TrimPrefix(cell, []byte("\uFEFF"))) // where files were joined
	}
	return nil
}

// usedCells returns the length of a row without its trailing empty cells.
func usedCells[T string | []byte](cells []T) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

// Cells returns the current row. The slices are valid until the next call of Next.
func (r *Reader) Cells() [][]byte { return r.split.cells }

// Strings returns a copy of the current row.
func (r *Reader) Strings() []string { return toStrings(r.split.cells) }

func toStrings(cells [][]byte) []string {
	return lists.Map(cells, func(cell []byte) string { return string(cell) })
}

// Line returns the line, from 1, on which the current row starts.
func (r *Reader) Line() int { return r.line }

// Err returns the error that ended the rows, or nil.
func (r *Reader) Err() error { return r.err }

// Errorf returns an error that begins with the file's name and the current line.
func (r *Reader) Errorf(format string, args ...any) error {
	return r.ErrorfHere()(format, args...)
}

// ErrorfHere returns an Errorf that keeps to the current line.
func (r *Reader) ErrorfHere() func(format string, args ...any) error {
	line := r.line
	return func(format string, args ...any) error {
		return fmt.Errorf("%s:%d: %w", r.name, line, fmt.Errorf(format, args...))
	}
}

// Close closes the file that [Open] opened.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Separator returns the byte between cells, [Blanks] or [None].
func (r *Reader) Separator() byte { return r.separator }

// Width returns the number of columns, which is 0 for an empty file.
func (r *Reader) Width() int { return r.width }

// Sample returns the first rows, up to a few hundred, without consuming them.
// They may differ in length.
func (r *Reader) Sample() [][]string { return r.sample }

// Preamble returns the comments and titles that were skipped above the table.
func (r *Reader) Preamble() []string { return r.preamble }

// HasHeader guesses whether the first row names the columns; see [IsHeader].
func (r *Reader) HasHeader() bool { return IsHeader(r.sample) }

// Number returns a cell as a plain decimal, such as 1234.5 for "1.234,5". The
// decimal mark is the one that the first rows use.
func (r *Reader) Number(cell string) (string, bool) {
	if r.mark == 0 {
		r.mark = r.usualMark()
	}
	return Number(cell, r.mark)
}

func (r *Reader) usualMark() byte {
	for _, row := range r.sample {
		for _, cell := range row {
			if mark := DecimalMark(cell); mark != 0 {
				return mark
			}
		}
	}
	if r.separator == ';' {
		return ','
	}
	return '.'
}
