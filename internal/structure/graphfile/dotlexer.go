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

func isDOTLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' || c >= 0x80 }

func (l *dotLexer) next() {
	l.skipLayout()
	l.start, l.kind = l.Pos, dotWord
	switch rest := l.Text[l.Pos:]; {
	case rest == "":
		l.kind, l.token = dotEnd, ""
	case isDOTLetter(rest[0]):
		for l.Pos < len(l.Text) && (isDOTLetter(l.Text[l.Pos]) || l.Text[l.Pos]-'0' <= 9) {
			l.Pos++
		}
		l.token = l.Since(l.start)
	case strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "->"):
		l.kind, l.token, l.Pos = dotEdge, rest[:2], l.Pos+2
	case rest[0]-'0' <= 9 || rest[0] == '.' || rest[0] == '-':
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
	for l.Pos++; l.Pos < len(l.Text) && (l.Text[l.Pos]-'0' <= 9 || l.Text[l.Pos] == '.'); {
		l.Pos++
	}
	l.token = l.Text[l.start:l.Pos]
	letterFollows := l.Pos < len(l.Text) && isDOTLetter(l.Text[l.Pos]) // Graphviz would split the name in two
	if letterFollows || strings.Count(l.token, ".") > 1 || strings.Trim(l.token, "-.") == "" {
		l.Fail(l.start, "a name that starts like the number %.40q needs quotes", l.token)
	}
}

// quoted reads strings that are joined by +, and undoes the only escapes that the language has.
func (l *dotLexer) quoted() string {
	var parts []string
	for {
		start := l.Pos + 1
		for l.Pos++; l.Pos < len(l.Text) && l.Text[l.Pos] != '"'; l.Pos++ {
			if l.Text[l.Pos] == '\\' {
				l.Pos++
			}
		}
		if l.Pos >= len(l.Text) {
			l.Fail(start, "this string is never closed")
			return ""
		}
		part := l.Since(start)
		if strings.Contains(part, `\`) {
			part = dotEscapes.Replace(part)
		}
		l.Pos = min(l.Pos+1, len(l.Text))
		l.skipLayout()
		if !strings.HasPrefix(l.Text[l.Pos:], "+") {
			if parts == nil {
				return part
			}
			return strings.Join(append(parts, part), "")
		}
		parts, l.Pos = append(parts, part), l.Pos+1
		l.skipLayout()
		if !strings.HasPrefix(l.Text[l.Pos:], `"`) {
			l.Fail(l.Pos, "expected a string after +")
			return ""
		}
	}
}

func (l *dotLexer) html() string {
	for depth := 0; l.Pos < len(l.Text); l.Pos++ {
		switch l.Text[l.Pos] {
		case '<':
			depth++
		case '>':
			depth--
			if depth == 0 {
				text := l.Since(l.start + 1)
				l.Pos = min(l.Pos+1, len(l.Text))
				return text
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
