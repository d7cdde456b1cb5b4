package prolog

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"folearn/internal/files"
)

const (
	windowSize    = 64 << 10
	longestClause = 16 << 20
)

// source reads the clauses of one file through a window, so that a large
// file is never in memory whole.
type source struct {
	lexer
	path   string
	reader io.Reader // nil once the window holds all the rest
	ops    *operators

	lines, counted int // the number of line ends before offset counted
}

// lineAt returns the line of an offset. Offsets must not decrease.
func (s *source) lineAt(offset int) int {
	s.lines += bytes.Count(s.text[s.counted:offset], []byte{'\n'})
	s.counted = offset
	return s.lines + 1
}

func (s *source) errorAt(offset int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", files.Name(s.path), s.lineAt(offset), fmt.Sprintf(format, args...))
}

// refill drops the text before pos, and reads more.
func (s *source) refill() error {
	s.lineAt(s.pos)
	rest := s.text[s.pos:]
	if len(rest) >= longestClause {
		return s.errorAt(s.pos, "a clause or comment is longer than %d MB; is a full stop missing?", longestClause>>20)
	}
	window := s.text[:cap(s.text)]
	if len(rest) >= len(window)/2 {
		window = make([]byte, max(2*len(window), windowSize))
	}
	kept := copy(window, rest)
	n := kept
	var err error
	for n < len(window) && err == nil {
		var more int
		more, err = s.reader.Read(window[n:])
		n += more
	}
	s.text, s.pos, s.counted = window[:n], 0, 0
	if errors.Is(err, io.EOF) {
		s.reader = nil
	} else if err != nil {
		return files.Plain(s.path, err)
	}
	return nil
}

// try runs scan from pos, again and again until the window is wide enough.
func (s *source) try(scan func()) error {
	for {
		start := s.pos
		s.sawEnd = false
		scan()
		if !s.sawEnd || s.reader == nil {
			return nil
		}
		s.pos = start
		if err := s.refill(); err != nil {
			return err
		}
	}
}

// skipScriptLine passes a first line that starts with #, as SWI-Prolog does,
// unless it is a directive of an answer-set program.
func (s *source) skipScriptLine() error {
	return s.try(func() {
		if s.at(0) == '#' && !isLower(s.at(1)) {
			for s.at(0) != '\n' && s.pos < len(s.text) {
				s.pos++
			}
		}
	})
}

// more skips layout, and reports whether a clause follows.
func (s *source) more() (bool, error) {
	for skipped := true; skipped; {
		if err := s.try(func() { skipped = s.skipLayout() }); err != nil {
			return false, err
		}
	}
	return s.pos < len(s.text), nil
}

// clause parses the clause at pos. It returns nil for a directive that it
// cannot parse, since directives often use the operators of some library.
func (s *source) clause() (t *term, line int, err error) {
	var p parser
	var start int
	err = s.try(func() {
		start = s.pos
		p = parser{lexer: &s.lexer, ops: s.ops}
		t = p.clause()
		if p.err != nil && s.isDirective(start) {
			s.pos = start
			last := s.next()
			for last.kind != endOfClause && last.kind != endOfText && last.kind != badToken {
				last = s.next()
			}
			if last.kind == endOfClause {
				t, p.err = nil, nil
			}
		}
	})
	if err != nil {
		return nil, 0, err
	}
	line = s.lineAt(start)
	if p.err == nil {
		return t, line, nil
	}
	if p.err.offset == len(s.text) {
		return nil, 0, s.errorAt(start, "%s", p.err.cause)
	}
	if s.lineAt(p.err.offset) > line {
		return nil, 0, s.errorAt(p.err.offset, "%s, in the clause that starts on line %d", p.err.cause, line)
	}
	return nil, 0, s.errorAt(p.err.offset, "%s", p.err.cause)
}

// isDirective reports whether the clause at start is a directive of Prolog or of an answer-set program.
func (s *source) isDirective(start int) bool {
	opening := string(s.text[start:min(start+2, len(s.text))])
	isOfAnswerSets := len(opening) == 2 && opening[0] == '#' && isLower(opening[1])
	return opening == ":-" || opening == "?-" || isOfAnswerSets
}
