// Package lines reads line-oriented text for the readers of structures.
package lines

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// maxBytes is the length of the longest line.
const maxBytes = 256 << 20

// Reader yields the lines that are not blank, and allocates nothing for each.
type Reader struct {
	ctx     context.Context
	scanner *bufio.Scanner
	name    string
	line    int
	text    []byte
	fields  [][]byte
}

// NewReader reads lines from r until ctx is done. Errors begin with name.
func NewReader(ctx context.Context, r io.Reader, name string) *Reader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), maxBytes)
	scanner.Split(splitLines())
	return &Reader{ctx: ctx, scanner: scanner, name: name}
}

// splitLines returns a function that ends a line at LF, CR LF or CR. It looks at
// a long line once, however many reads that takes.
func splitLines() bufio.SplitFunc {
	seen := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		from := seen
		for i := range data[from:] {
			i += from
			if data[i] > '\r' {
				continue
			}
			seen = 0
			switch {
			case data[i] == '\r' && i+1 < len(data) && data[i+1] == '\n':
				return i + 2, data[:i], nil
			case data[i] == '\n', data[i] == '\r' && i+1 < len(data):
				return i + 1, data[:i], nil
			}
		}
		seen = 0
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		seen = max(len(data)-1, 0)
		return 0, nil, nil
	}
}

// Next moves to the next line, and reports whether there is one.
func (r *Reader) Next() bool {
	for (r.line%4096 != 0 || r.ctx.Err() == nil) && r.scanner.Scan() {
		r.line++
		r.text = bytes.TrimSpace(r.scanner.Bytes())
		if len(r.text) > 0 {
			return true
		}
	}
	return false
}

// Text returns the line without space at its ends. It is valid until Next.
func (r *Reader) Text() []byte { return r.text }

// Line returns the number of the line, from 1.
func (r *Reader) Line() int { return r.line }

// Fields splits the line at blanks and commas. They are valid until Next.
func (r *Reader) Fields() [][]byte {
	r.fields = r.fields[:0]
	start := 0
	for i, c := range r.text {
		if c <= ' ' || c == ',' {
			if i > start {
				r.fields = append(r.fields, r.text[start:i])
			}
			start = i + 1
		}
	}
	if start < len(r.text) {
		r.fields = append(r.fields, r.text[start:])
	}
	return r.fields
}

// Errorf returns an error that begins with the name and the line.
func (r *Reader) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, max(r.line, 1), fmt.Errorf(format, args...))
}

// Err returns what ended the lines early, or nil.
func (r *Reader) Err() error {
	if err := r.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return r.Errorf("the next line is longer than %d MB", maxBytes>>20)
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return r.ctx.Err()
}

// Natural reads up to ten digits.
func Natural(field []byte) (n int, ok bool) {
	for _, c := range field {
		if c-'0' > 9 || len(field) > 10 {
			return 0, false
		}
		n = 10*n + int(c-'0')
	}
	return n, len(field) > 0
}
