package graphfile

import (
	"strings"

	"folearn/internal/structure/lines"
)

// The kinds of token in DOT, beside signs, which are their own byte.
const (
	dotEnd    = iota
	dotWord   // which may be a keyword
	dotString // quoted, or HTML
	dotEdge   // -- or ->
)

var dotEscapes = strings.NewReplacer("\\\r\n", "", "\\\n", "", `\"`, `"`)

// dotLexer holds the next token of a DOT file.
type dotLexer struct {
	lines.Source
	kind  byte
	token string // without quotes
	start int
}

// at returns the next byte, or 0 at the end.
func (l *dotLexer) at() byte {
	if l.Pos < len(l.Text) {
		return l.Text[l.Pos]
	}
	return 0
}

func (l *dotLexer) skipLayout() {
	for l.Pos < len(l.Text) {
		switch rest := l.Text[l.Pos:]; {
		case rest[0] <= ' ':
			l.Pos++
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			for l.Pos < len(l.Text) && l.Text[l.Pos] != '\n' && l.Text[l.Pos] != '\r' {
				l.Pos++
			}
		case strings.HasPrefix(rest, "/*"):
			if end := strings.Index(rest[2:], "*/"); end >= 0 {
				l.Pos += end + 4
			} else {
				l.Fail(l.Pos, "this comment is never closed")
			}
		default:
			return
		}
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isDOTLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' || c >= 0x80 }

func (l *dotLexer) next() {
	l.skipLayout()
	l.start, l.kind = l.Pos, dotWord
	switch rest := l.Text[l.Pos:]; {
	case rest == "":
		l.kind, l.token = dotEnd, ""
	case isDOTLetter(rest[0]):
		for isDOTLetter(l.at()) || isDigit(l.at()) {
			l.Pos++
		}
		l.token = l.Since(l.start)
	case strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "->"):
		l.kind, l.token, l.Pos = dotEdge, rest[:2], l.Pos+2
	case isDigit(rest[0]) || rest[0] == '.' || rest[0] == '-':
		l.numeral()
	case rest[0] == '"':
		l.kind, l.token = dotString, l.quoted()
	case rest[0] == '<':
		l.kind, l.token = dotString, l.html()
	default:
		l.kind, l.token, l.Pos = rest[0], rest[:1], l.Pos+1
	}
	if l.Fault != nil {
		l.kind = dotEnd
	}
}

func (l *dotLexer) numeral() {
	for l.Pos++; isDigit(l.at()) || l.at() == '.'; {
		l.Pos++
	}
	l.token = l.Text[l.start:l.Pos]
	letterFollows := isDOTLetter(l.at()) // Graphviz would split the name in two
	if letterFollows || strings.Count(l.token, ".") > 1 || strings.Trim(l.token, "-.") == "" {
		l.Fail(l.start, "a name that starts like the number %.40q needs quotes", l.token)
	}
}

// quoted reads strings that are joined by +.
func (l *dotLexer) quoted() string {
	parts := []string{l.quotedPart()}
	for l.skipLayout(); l.at() == '+'; l.skipLayout() {
		l.Pos++
		l.skipLayout()
		if l.at() != '"' {
			l.Fail(l.Pos, "expected a string after +")
		}
		parts = append(parts, l.quotedPart())
	}
	return strings.Join(parts, "")
}

// quotedPart reads one string, and undoes the only escapes that the language has.
func (l *dotLexer) quotedPart() string {
	start, hasEscapes := l.Pos+1, false
	for l.Pos++; l.Pos < len(l.Text); l.Pos++ {
		switch l.Text[l.Pos] {
		case '\\':
			l.Pos, hasEscapes = l.Pos+1, true
		case '"':
			l.Pos++
			text := strings.TrimSuffix(l.Since(start), `"`)
			if hasEscapes {
				return dotEscapes.Replace(text)
			}
			return text
		}
	}
	l.Fail(start-1, "this string is never closed")
	return ""
}

func (l *dotLexer) html() string {
	for depth := 0; l.Pos < len(l.Text); l.Pos++ {
		switch l.Text[l.Pos] {
		case '<':
			depth++
		case '>':
			depth--
			if depth == 0 {
				l.Pos++
				return strings.TrimSuffix(l.Since(l.start+1), ">")
			}
		}
	}
	l.Fail(l.start, "this < is never closed")
	return ""
}

func (l *dotLexer) is(keyword string) bool {
	return l.kind == dotWord && len(l.token) == len(keyword) && strings.EqualFold(l.token, keyword)
}

func (l *dotLexer) isName() bool { return l.kind == dotWord || l.kind == dotString }

// take moves past a sign if it is next.
func (l *dotLexer) take(sign byte) bool {
	found := l.kind == sign
	if found {
		l.next()
	}
	return found
}

func (l *dotLexer) expected(what string) {
	if l.kind == dotEnd {
		l.Fail(l.start, "expected %s, but the file ends", what)
	}
	l.Fail(l.start, "expected %s, but found %.40q", what, l.token)
	l.kind = dotEnd
}

func (l *dotLexer) takeName() string {
	name := l.token
	if !l.isName() {
		l.expected("a name")
	}
	l.next()
	return name
}
