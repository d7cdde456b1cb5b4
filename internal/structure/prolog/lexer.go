package prolog

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"folearn/structure"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	endOfClause
	atomToken
	quotedToken // never an operator
	variableToken
	numberToken
	punctuation
	badToken // text says what is wrong
)

type token struct {
	kind   tokenKind
	text   string
	offset int
	spaced bool // layout precedes it
}

func (t token) is(mark string) bool { return t.kind == punctuation && t.text == mark }

func (t token) String() string {
	switch t.kind {
	case endOfText:
		return "the end of the file"
	case endOfClause:
		return "a full stop"
	}
	return fmt.Sprintf("%.40q", t.text)
}

// lexer splits text into the tokens of standard Prolog.
type lexer struct {
	text []byte
	pos  int
	// sawEnd records a look at the end of text, after which the result may
	// change if the text goes on.
	sawEnd bool
}

// at returns the byte i places ahead, or 0 past the end.
func (l *lexer) at(i int) byte {
	if l.pos+i >= len(l.text) {
		l.sawEnd = true
		return 0
	}
	return l.text[l.pos+i]
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isWord(c byte) bool   { return wordBytes[c] == 'w' }
func isSymbol(c byte) bool { return strings.IndexByte(`+-*/\^<>=~:.?@#&$`, c) >= 0 }
func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }

// wordBytes has a w for each ASCII letter, digit and the underscore.
const wordBytes = "................................................wwwwwwwwww......" +
	".wwwwwwwwwwwwwwwwwwwwwwwwww....w.wwwwwwwwwwwwwwwwwwwwwwwwww....." +
	"................................................................" +
	"................................................................"

// rune returns the character ahead, which is not ASCII.
func (l *lexer) rune() (r rune, size int) {
	l.at(utf8.UTFMax - 1)
	return utf8.DecodeRune(l.text[l.pos:])
}

// skipLayout passes one space or comment, and reports whether there was one.
func (l *lexer) skipLayout() bool {
	switch c := l.at(0); {
	case isSpace(c):
		l.pos++
	case c == '%':
		length := bytes.IndexAny(l.text[l.pos:], "\n\r")
		if length < 0 {
			length, l.sawEnd = len(l.text)-l.pos, true
		}
		l.pos += length
	case c == '/' && l.at(1) == '*':
		length := bytes.Index(l.text[l.pos+2:], []byte("*/"))
		if length < 0 {
			l.sawEnd = true
			return false
		}
		l.pos += length + 4
	case c >= utf8.RuneSelf:
		r, size := l.rune()
		if !unicode.IsSpace(r) && r != '\ufeff' {
			return false
		}
		l.pos += size
	default:
		return false
	}
	return true
}

func (l *lexer) next() token {
	var t token
	for l.skipLayout() {
		t.spaced = true
	}
	t.offset = l.pos
	t.kind, t.text = l.scan()
	return t
}

// endsClause reports whether the point at hand is a full stop. It is one too between facts, as in p(a).p(b).
func (l *lexer) endsClause() bool {
	next := l.at(1)
	isBetweenFacts := isLower(next) && l.pos > 0 && l.text[l.pos-1] == ')'
	return isSpace(next) || next == '%' || l.pos+1 == len(l.text) || isBetweenFacts
}

func (l *lexer) scan() (tokenKind, string) {
	start := l.pos
	switch c := l.at(0); {
	case l.pos == len(l.text):
		return endOfText, ""
	case isDigit(c):
		return l.number()
	case isWord(c) || c >= utf8.RuneSelf:
		return l.word()
	case c == '\'' || c == '"' || c == '`':
		return l.quoted(c)
	case c == '/' && l.at(1) == '*':
		l.pos = len(l.text)
		return badToken, "this comment is never closed"
	case c == '.' && l.endsClause():
		l.pos++
		return endOfClause, "."
	case c == '!' && l.at(1) == '=':
		l.pos += 2
		return atomToken, "!="
	case c == '!' || c == ';':
		l.pos++
		return atomToken, string(c)
	case strings.IndexByte("()[]{},|", c) >= 0:
		l.pos++
		return punctuation, string(c)
	case isSymbol(c):
		for l.pos++; isSymbol(l.at(0)) && (l.at(0) != '/' || l.at(1) != '*'); {
			l.pos++
		}
		return atomToken, string(l.text[start:l.pos])
	}
	l.pos++
	return badToken, fmt.Sprintf("the byte 0x%02x does not belong in Prolog text", l.text[start])
}

const notUTF8 = "the text is not UTF-8; save the file in that encoding"

func (l *lexer) word() (tokenKind, string) {
	start := l.pos
	for {
		if c := l.at(0); isWord(c) {
			l.pos++
			continue
		} else if c < utf8.RuneSelf {
			break
		}
		r, size := l.rune()
		if r == utf8.RuneError && size == 1 {
			l.pos++
			return badToken, notUTF8
		}
		if unicode.IsSpace(r) || unicode.In(r, unicode.Pi, unicode.Pf) {
			if l.pos > start {
				break
			}
			l.pos += size
			return badToken, fmt.Sprintf("%q is a typographic quote; use ' instead", r)
		}
		l.pos += size
	}
	if first, _ := utf8.DecodeRune(l.text[start:]); first == '_' || unicode.IsUpper(first) {
		return variableToken, string(l.text[start:l.pos])
	}
	return atomToken, string(l.text[start:l.pos])
}

func (l *lexer) quoted(quote byte) (tokenKind, string) {
	var text []byte
	for l.pos++; ; {
		switch c := l.at(0); {
		case l.pos >= len(l.text) || c == '\n':
			return badToken, "this quote is not closed on its line"
		case c == quote && l.at(1) == quote:
			text = append(text, quote)
			l.pos += 2
		case c == quote:
			l.pos++
			if !utf8.Valid(text) {
				return badToken, notUTF8
			}
			return quotedToken, string(text)
		case c == '\\':
			r, ok := l.escape()
			if !ok {
				return badToken, `unknown escape after \; write \\ for a backslash`
			}
			if r >= 0 {
				text = utf8.AppendRune(text, r)
			}
		default:
			text = append(text, c)
			l.pos++
		}
	}
}

// escape reads a backslash and what follows. A continued line gives -1.
func (l *lexer) escape() (rune, bool) {
	c := l.at(1)
	l.pos = min(l.pos+2, len(l.text))
	if i := strings.IndexByte("abfnrtves\\'\"`", c); i >= 0 {
		return rune("\a\b\f\n\r\t\v\x1b \\'\"`"[i]), true
	}
	base, length := 16, 8
	switch {
	case c == '\r' && l.at(0) == '\n':
		l.pos++
		return -1, true
	case c == '\n':
		return -1, true
	case c == 'u':
		length = 4
	case isDigit(c):
		base = 8
		l.pos--
	case c != 'x' && c != 'U':
		return 0, false
	}
	start := l.pos
	for l.pos-start < length && digitValue(l.at(0)) < base {
		l.pos++
	}
	code, err := strconv.ParseInt(string(l.text[start:l.pos]), base, 32)
	if c != 'u' && c != 'U' && l.at(0) == '\\' {
		l.pos++
	}
	return rune(code), err == nil && utf8.ValidRune(rune(code))
}

func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case isLower(c | ' '):
		return int(c|' '-'a') + 10
	}
	return 36
}

// number returns a number in the one spelling that names its element.
func (l *lexer) number() (tokenKind, string) {
	if l.at(0) == '0' {
		base := [...]int{0, 2, 8, 16}[strings.IndexByte("box", l.at(1))+1] // of 0b, 0o and 0x
		if base > 0 && digitValue(l.at(2)) < base {
			l.pos += 2
			return integer(l.digits(base), base)
		}
		if l.at(1) == '\'' {
			return l.characterCode()
		}
	}
	text := l.digits(10)
	if l.at(0) == '\'' { // as in 16'FF
		if base, _ := strconv.Atoi(text); 2 <= base && base <= 36 && digitValue(l.at(1)) < base {
			l.pos++
			return integer(l.digits(base), base)
		}
	}
	start := l.pos
	if l.at(0) == '.' && isDigit(l.at(1)) {
		l.pos++
		l.digits(10)
	}
	if l.atExponent() {
		l.pos += 2
		l.digits(10)
	}
	if l.pos == start {
		return integer(text, 10)
	}
	return float(text + strings.ReplaceAll(string(l.text[start:l.pos]), "_", ""))
}

func (l *lexer) atExponent() bool {
	if l.at(0) != 'e' && l.at(0) != 'E' {
		return false
	}
	isSigned := l.at(1) == '-' || l.at(1) == '+'
	return isDigit(l.at(1)) || isSigned && isDigit(l.at(2))
}

func (l *lexer) digits(base int) string {
	start := l.pos
	for digitValue(l.at(0)) < base || l.at(0) == '_' && digitValue(l.at(1)) < base {
		l.pos++
	}
	return strings.ReplaceAll(string(l.text[start:l.pos]), "_", "")
}

func (l *lexer) characterCode() (tokenKind, string) {
	l.pos += 2
	code, size := l.rune()
	switch {
	case size == 0:
		return badToken, "a character must follow 0'"
	case code == '\\':
		var ok bool
		code, ok = l.escape()
		if !ok {
			return badToken, `unknown escape after 0'\`
		}
	case code == '\'' && l.at(1) == '\'':
		l.pos += 2
	default:
		l.pos += size
	}
	return numberToken, strconv.Itoa(int(code))
}

const (
	longestNumber = 500
	numberTooLong = "a number may have at most 500 digits, and an exponent of at most 400"
)

func integer(digits string, base int) (tokenKind, string) {
	if len(digits) > longestNumber {
		return badToken, numberTooLong
	}
	if base == 10 && digits[0] != '0' {
		return numberToken, digits
	}
	n, _ := new(big.Int).SetString(digits, base)
	return numberToken, n.String()
}

// float spells a float with a point, no exponent and no needless zeros.
func float(text string) (tokenKind, string) {
	if len(text) > longestNumber || !structure.IsNumber(text) {
		return badToken, numberTooLong
	}
	value, _, _ := apd.NewFromString(text)
	value.Reduce(value)
	if magnitude := value.NumDigits() + int64(value.Exponent); magnitude > 400 || magnitude < -400 {
		return badToken, numberTooLong
	}
	text = value.Text('f')
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return numberToken, text
}
