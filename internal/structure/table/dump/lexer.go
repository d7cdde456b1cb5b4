package dump

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// The kinds of token. Any other is a sign, and has itself as its kind.
const (
	endOfFile byte = iota
	endOfStatement
	word
	quoted // a text or a name, which the dialects quote in each other's ways
	number
	blob
	null // only as a value
)

type token struct {
	kind byte
	text []byte
}

// lexer holds one token of a text. After an error it is at the end of the file.
type lexer struct {
	token
	data        []byte
	start, pos  int // of the token, and after it
	file        string
	dialect     string
	delimiter   string
	backslashes bool // escape the next character of a text
	inVersioned bool // within /*! */, whose content MySQL runs
	err         error
}

func (l *lexer) line() int { return 1 + bytes.Count(l.data[:l.start], []byte{'\n'}) }

func (l *lexer) failf(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf("%s:%d: %s", l.file, l.line(), fmt.Sprintf(format, args...))
	}
	l.token, l.pos = token{}, len(l.data)
}

func (l *lexer) at(prefix string) bool {
	return len(l.data)-l.pos >= len(prefix) && string(l.data[l.pos:l.pos+len(prefix)]) == prefix
}

// readUpTo returns the text up to a mark, or else up to the end, and moves past both.
func (l *lexer) readUpTo(mark string) (text []byte, found bool) {
	text, rest, found := bytes.Cut(l.data[l.pos:], []byte(mark))
	l.pos = len(l.data) - len(rest)
	return text, found
}

func (l *lexer) skipWhile(test func(byte) bool) {
	for l.pos < len(l.data) && test(l.data[l.pos]) {
		l.pos++
	}
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 || b == '_' || b >= 0x80 }
func isInWord(b byte) bool { return isLetter(b) || isDigit(b) }

func (l *lexer) skipBlanks() {
	for l.pos < len(l.data) {
		switch b := l.data[l.pos]; {
		case b <= ' ':
			l.pos++
		case b > '/':
			return
		case l.at("--") || b == '#' && l.dialect != postgres:
			l.readUpTo("\n")
		case l.at("/*!") && l.dialect == MySQL:
			l.pos, l.inVersioned = l.pos+len("/*!"), true
			l.skipWhile(isDigit)
		case l.inVersioned && l.at("*/"):
			l.pos, l.inVersioned = l.pos+len("*/"), false
		case l.at("/*"):
			l.start = l.pos
			if _, closed := l.readUpTo("*/"); !closed {
				l.failf("a comment is never closed")
			}
		default:
			return
		}
	}
}

func (l *lexer) next() {
	l.skipBlanks()
	l.start = l.pos
	if l.pos == len(l.data) {
		l.token = token{}
		return
	}
	b, following := l.data[l.pos], byte(0)
	if l.pos+1 < len(l.data) {
		following = l.data[l.pos+1]
	}
	switch {
	case b == l.delimiter[0] && l.at(l.delimiter):
		l.token, l.pos = token{kind: endOfStatement}, l.pos+len(l.delimiter)
	case b == '\'' || b == '"' || b == '`':
		isText := b == '\'' || b == '"' && l.dialect == MySQL
		l.readQuoted(b, l.backslashes && isText)
	case b == '[' && isLetter(following) && !l.followsWord():
		l.readQuoted(']', false)
	case following == '\'' && strings.IndexByte("NnEeXxBb", b) >= 0:
		l.pos++
		l.readQuoted('\'', l.backslashes || b|0x20 == 'e')
		l.decode(b|0x20, l.text)
	case isDigit(b) || b == '.' && isDigit(following):
		l.readNumber()
	case isLetter(b):
		l.skipWhile(func(b byte) bool { return isInWord(b) || b == '$' && l.delimiter == ";" })
		l.token = token{word, l.data[l.start:l.pos]}
	case b == '$' && l.dialect != MySQL && l.readDollarQuoted():
	default:
		l.token, l.pos = token{b, l.data[l.pos : l.pos+1]}, l.pos+1
	}
}

func (l *lexer) followsWord() bool { return l.pos > 0 && isInWord(l.data[l.pos-1]) }

func (l *lexer) readNumber() {
	l.skipWhile(func(b byte) bool {
		signsExponent := (b == '-' || b == '+') && l.data[l.pos-1]|0x20 == 'e'
		return isInWord(b) || b == '.' || signsExponent
	})
	l.token = token{number, l.data[l.start:l.pos]}
	if len(l.text) > 2 && string(l.text[:2]) == "0x" {
		l.decode('x', l.text[2:])
	}
}

// decode reads the digits of X'1F' and B'101'.
func (l *lexer) decode(base byte, digits []byte) {
	var err error
	if base == 'x' {
		l.kind = blob
		l.text, err = hex.AppendDecode(nil, append([]byte("0")[:len(digits)%2], digits...))
	} else if base == 'b' && l.dialect == MySQL {
		var n uint64
		n, err = strconv.ParseUint(string(digits), 2, 64)
		l.token = token{number, strconv.AppendUint(nil, n, 10)}
	}
	if err != nil {
		l.failf("%.40q is no binary value", digits)
	}
}

// readQuoted starts on the opening quote. A closing one stands for itself if it is doubled.
func (l *lexer) readQuoted(closing byte, backslashes bool) {
	var text []byte // nil until it differs from the source
	from := l.pos + 1
	for i := from; i < len(l.data); i++ {
		switch b := l.data[i]; {
		case b == '\\' && backslashes && i+1 < len(l.data):
			text, from = l.unescape(append(text, l.data[from:i]...), l.data, i+1)
			i = from - 1
		case b != closing:
		case i+1 < len(l.data) && l.data[i+1] == closing:
			text, from = append(text, l.data[from:i+1]...), i+2
			i++
		case text == nil:
			l.token, l.pos = token{quoted, l.data[from:i]}, i+1
			return
		default:
			l.token, l.pos = token{quoted, append(text, l.data[from:i]...)}, i+1
			return
		}
	}
	l.failf("a quote is never closed")
}

// unescape appends what follows a backslash at data[i], and returns where the escape ends.
func (l *lexer) unescape(text, data []byte, i int) ([]byte, int) {
	letters, meanings := "btnrfv", "\b\t\n\r\f\v"
	if l.dialect == MySQL {
		letters, meanings = "btnr0Z", "\b\t\n\r\x00\x1a"
	} else if b := data[i]; isDigit(b) || b|0x20 == 'u' || b == 'x' { // as in Go
		rest := string(data[i-1 : min(i+len("U0010FFFF"), len(data))])
		if r, isRune, tail, err := strconv.UnquoteChar(rest, 0); err == nil && isRune {
			return append(text, string(r)...), i - 1 + len(rest) - len(tail)
		} else if err == nil {
			return append(text, byte(r)), i - 1 + len(rest) - len(tail)
		}
	}
	if k := strings.IndexByte(letters, data[i]); k >= 0 {
		return append(text, meanings[k]), i + 1
	}
	return append(text, data[i]), i + 1
}

// readDollarQuoted reads PostgreSQL's $tag$text$tag$, if that is what comes.
func (l *lexer) readDollarQuoted() bool {
	l.pos++
	l.skipWhile(isInWord)
	if !l.at("$") {
		l.pos = l.start
		return false
	}
	l.pos++
	text, closed := l.readUpTo(string(l.data[l.start:l.pos]))
	l.token = token{quoted, text}
	if !closed {
		l.failf("a quote is never closed")
	}
	return true
}

// is reports whether the token is one of some keywords, which are given in capitals.
func (l *lexer) is(keywords ...string) bool {
	for _, keyword := range keywords {
		if l.kind == word && len(l.text) == len(keyword) && strings.EqualFold(string(l.text), keyword) {
			return true
		}
	}
	return false
}

// take moves past the token if it is one of the keywords.
func (l *lexer) take(keywords ...string) bool {
	found := l.is(keywords...)
	if found {
		l.next()
	}
	return found
}

// takeAll moves past any run of the keywords.
func (l *lexer) takeAll(keywords ...string) {
	for l.is(keywords...) {
		l.next()
	}
}

func (l *lexer) takeSign(sign byte) bool {
	found := l.kind == sign
	if found {
		l.next()
	}
	return found
}

func (l *lexer) expect(sign byte) {
	if !l.takeSign(sign) {
		l.unexpected(strconv.QuoteRune(rune(sign)))
	}
}

func (l *lexer) unexpected(wanted string) {
	if l.kind == endOfFile {
		l.failf("expected %s, but the file ends; is it cut off?", wanted)
	}
	l.failf("expected %s, not %.40q", wanted, l.data[l.start:l.pos])
}

func (l *lexer) ended() bool { return l.kind == endOfFile || l.kind == endOfStatement }

// inItem reports whether an item of a list goes on.
func (l *lexer) inItem() bool { return !l.ended() && l.kind != ',' && l.kind != ')' }

// skip moves past a token, or past a bracket with all that it holds.
func (l *lexer) skip() {
	for depth := 0; !l.ended(); {
		switch l.kind {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		l.next()
		if depth <= 0 {
			return
		}
	}
}

func (l *lexer) skipItem() {
	for l.inItem() {
		l.skip()
	}
}

func (l *lexer) name() string {
	name := string(l.text)
	if l.kind != word && l.kind != quoted && l.kind != number {
		l.unexpected("a name")
	} else if l.kind == word && l.dialect == postgres {
		name = strings.ToLower(name)
	}
	l.next()
	return name
}

// names reads a list of columns in brackets, if one comes, and passes over their sizes and orders.
func (l *lexer) names() (names []string) {
	if !l.takeSign('(') {
		return nil
	}
	for more := true; more; more = l.takeSign(',') {
		names = append(names, l.name())
		l.skipItem()
	}
	l.expect(')')
	return names
}
