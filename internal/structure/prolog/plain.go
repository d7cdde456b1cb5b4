package prolog

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

// Nearly all of a large file is plain facts: a name and arguments that are
// atoms, numbers, or terms and lists of those, in their usual spelling. The
// functions here scan them with no tokens and no allocation. They give up on
// anything else, and on meeting the end of the text, and leave that clause to
// the parser.

// plainArguments holds the arguments of plain facts, as slices of their text.
type plainArguments struct {
	names [][]byte
	kinds []termKind
	terms []byte // the names of compound terms and lists, which lose their spaces
}

func (a *plainArguments) truncate(n int) { a.names, a.kinds = a.names[:n], a.kinds[:n] }

func skipSpaces(text []byte, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// scanFunctor scans `name(` at i. It returns the offset after it, or -1.
func scanFunctor(text []byte, i int) (name []byte, end int) {
	isLetter := func(i int) bool { return i < len(text) && isLower(text[i]|' ') }
	switch {
	case isLetter(i):
		end = skipWord(text, i)
		name = text[i:end]
	case isLetter(i+1) && text[i] == '\'':
		name, end = scanQuoted(text, i)
	}
	if end <= 0 || end == len(text) || text[end] != '(' {
		return nil, -1
	}
	return name, end + 1
}

func skipWord(text []byte, i int) int {
	for i < len(text) && isWord(text[i]) {
		i++
	}
	return i
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

// scan appends the arguments at i. It returns the offset after their closing
// bracket, or -1.
func (a *plainArguments) scan(text []byte, i int) int {
	for {
		i = skipSpaces(text, i)
		if i == len(text) {
			return -1
		}
		var name []byte
		c, start := text[i], i
		switch {
		case isLower(c) || c == '[':
			i = skipWord(text, i)
			name = text[start:i]
			if c == '[' || i < len(text) && text[i] == '(' {
				first := len(a.terms)
				i = a.scanTerm(text, start, 0)
				name = a.terms[first:]
			}
		case c == '\'' || c == '"':
			name, i = scanQuoted(text, i)
		default:
			name, i = scanNumber(text, i)
		}
		if i < 0 {
			return -1
		}
		a.names = append(a.names, name)
		a.kinds = append(a.kinds, plainKind(c, name))
		i = skipSpaces(text, i)
		if i == len(text) || text[i] != ',' && text[i] != ')' {
			return -1
		}
		i++
		if text[i-1] == ')' {
			return i
		}
	}
}

// withArguments is the kind of a scanned compound that is no atom.
const withArguments = list + 1

// plainKind returns the kind of a scanned argument, whose text starts with first.
func plainKind(first byte, name []byte) termKind {
	switch {
	case isDigit(first) || first == '-':
		return number
	case first == '[':
		return list
	case isLower(first) && name[len(name)-1] == ')':
		return withArguments
	}
	return compound
}

// scanTerm appends to a.terms the term at i, which has no quotes or operators.
// It returns the offset after it, or -1.
func (a *plainArguments) scanTerm(text []byte, i, depth int) int {
	if i == len(text) || depth > 20 {
		return -1
	}
	start, closing := i, byte(']')
	if isLower(text[i]) {
		i, closing = skipWord(text, i), ')'
		if i == len(text) || text[i] != '(' {
			a.terms = append(a.terms, text[start:i]...)
			return i
		}
	} else if text[i] != '[' {
		numeral, end := scanNumber(text, i)
		a.terms = append(a.terms, numeral...)
		return end
	} else if i+1 < len(text) && text[i+1] == ']' {
		a.terms = append(a.terms, "[]"...)
		return i + 2
	}
	a.terms = append(a.terms, text[start:i+1]...)
	for {
		i = a.scanTerm(text, skipSpaces(text, i+1), depth+1)
		if i < 0 {
			return -1
		}
		i = skipSpaces(text, i)
		if i == len(text) || text[i] != ',' && text[i] != closing {
			return -1
		}
		a.terms = append(a.terms, text[i])
		if text[i] == closing {
			return i + 1
		}
	}
}

// plainParts yields the items of a list, or the arguments of a compound, that scanTerm wrote.
func plainParts(name []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth := bytes.IndexAny(name, "([")+1, 0
		for i := start; i < len(name); i++ {
			switch c := name[i]; {
			case c == '(' || c == '[':
				depth++
			case depth > 0 && (c == ')' || c == ']'):
				depth--
			case depth == 0 && (c == ',' || i == len(name)-1):
				if i > start && !yield(name[start:i]) {
					return
				}
				start = i + 1
			}
		}
	}
}

// scanQuoted scans an atom in quotes that has no escapes.
func scanQuoted(text []byte, start int) (name []byte, end int) {
	for i := start + 1; i < len(text) && text[i] != '\\' && text[i] != '\n'; i++ {
		if text[i] == text[start] {
			name = text[start+1 : i]
			if utf8.Valid(name) {
				return name, i + 1
			}
			break
		}
	}
	return nil, -1
}

// scanNumber scans a number that is spelled as its element is named, but for zeros at the end of a fraction.
func scanNumber(text []byte, start int) (name []byte, end int) {
	first := start
	if text[start] == '-' {
		first++
	}
	end = skipDigits(text, first)
	if end == first || end-first > 1 && text[first] == '0' {
		return nil, -1
	}
	last := end
	if end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
		point := end
		end = skipDigits(text, point+1)
		for last = end; last > point+2 && text[last-1] == '0'; {
			last--
		}
	} else if first > start && text[first] == '0' {
		return nil, -1
	}
	if end-start > 100 {
		return nil, -1
	}
	return text[start:last], end
}

// scanFullStop returns the offset of what follows the full stop at i and the
// spaces after it, or -1.
func scanFullStop(text []byte, i int) int {
	if i < 0 || i+1 >= len(text) || text[i] != '.' || !isSpace(text[i+1]) {
		return -1
	}
	return skipSpaces(text, i+2)
}
