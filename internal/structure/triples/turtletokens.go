package triples

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// take moves past a sign if it is next.
func (p *turtle) take(sign byte) bool {
	found := p.Peek() == sign
	if found {
		p.Pos++
	}
	return found
}

func (p *turtle) need(sign byte, what string) {
	if !p.take(sign) {
		p.expected(what)
	}
}

func (p *turtle) expected(what string) {
	if p.Peek() == 0 {
		p.Fail(p.Pos, "expected %s, but nothing follows", what)
		return
	}
	found, _, _ := strings.Cut(p.Text[p.Pos:], "\n")
	p.Fail(p.Pos, "expected %s, but found %.40q", what, found)
}

// at returns the byte at an offset from the place, or 0.
func (p *turtle) at(offset int) byte {
	if p.Pos+offset < len(p.Text) {
		return p.Text[p.Pos+offset]
	}
	return 0
}

// name reads a keyword, a prefixed name or a blank node's label, with its escapes. None ends in a point.
func (p *turtle) name() string {
	start, end := p.Pos, p.Pos
	for ; ; p.Pos++ {
		switch c := p.at(0); {
		case isWordPart(c), c == ':', c == '_', c == '%', c >= utf8.RuneSelf:
			end = p.Pos + 1
		case c == '\\' && strings.IndexByte("_~.-!$&'()*+,;=/?#@%", p.at(1)) >= 0:
			p.Pos++
			end = p.Pos + 1
		case c != '.' || p.Pos == start:
			p.Pos = end
			return p.Since(start)
		}
	}
}

// bracketed reads an IRI in angle brackets.
func (p *turtle) bracketed() string {
	p.need('<', "an IRI in angle brackets")
	start := p.Pos
	for ; p.at(0) != '>'; p.Pos++ {
		if !mayBeInIRI(p.at(0)) {
			p.expected("the > that ends an IRI")
			return ""
		}
	}
	reference := p.unescape(start, 1, "")
	wasEscaped := len(reference) < p.Pos-start-1
	if wasEscaped && !p.isLineBased && strings.ContainsAny(reference, " <>") {
		p.Fail(start, "the IRI %.40q holds a blank or an angle bracket", reference)
	}
	return p.resolve(p.base, reference)
}

func mayBeInIRI(c byte) bool {
	switch c {
	case '<', '"', '^', '`', '{', '|', '}':
		return false
	}
	return c > ' '
}

// quoted reads a string in one or three quotes of either kind.
func (p *turtle) quoted() string {
	quote := p.Text[p.Pos : p.Pos+1]
	if p.at(1) == quote[0] && p.at(2) == quote[0] {
		quote = p.Text[p.Pos : p.Pos+3]
	}
	p.Pos += len(quote)
	for start := p.Pos; ; p.Pos++ {
		switch c := p.at(0); {
		case p.Pos >= len(p.Text), len(quote) == 1 && (c == '\n' || c == '\r'):
			p.Fail(start, "this string is never closed")
			return ""
		case c == '\\':
			p.Pos++
		case c == quote[0] && strings.HasPrefix(p.Text[p.Pos:], quote):
			return p.unescape(start, len(quote), `tbnrf"'\`)
		}
	}
}

// unescape returns the text since start, and moves past the sign of that length
// which closes it. Beside \u and \U, the given letters may follow a backslash.
func (p *turtle) unescape(start, closer int, letters string) string {
	text := p.Since(start)
	p.Pos = min(p.Pos+closer, len(p.Text))
	var out []byte
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 && out == nil {
			return text
		} else if i < 0 {
			return string(out) + text
		}
		escape, quote := text[i:], byte('"')
		if strings.HasPrefix(escape, `\'`) {
			quote = '\''
		}
		c, _, rest, err := strconv.UnquoteChar(escape, quote)
		if err != nil || !strings.Contains("uU"+letters, escape[1:2]) {
			p.Fail(start, "%.10q does not start with a valid escape", escape)
			return ""
		}
		out, text = utf8.AppendRune(append(out, text[:i]...), c), rest
	}
}

func (p *turtle) number() term {
	start, datatype := p.Pos, xsd+"integer"
	digits := func() bool {
		from := p.Pos
		for isDigit(p.at(0)) {
			p.Pos++
		}
		return p.Pos > from
	}
	sign := func(offset int) int {
		if c := p.at(offset); c == '+' || c == '-' {
			return 1
		}
		return 0
	}
	isExponent := func(offset int) bool { return p.at(offset)|0x20 == 'e' && isDigit(p.at(offset+1+sign(offset+1))) }
	p.Pos += sign(0)
	hasDigits := digits()
	if p.at(0) == '.' && (isDigit(p.at(1)) || isExponent(1)) { // otherwise the point ends the statement
		p.Pos++
		datatype, hasDigits = xsd+"decimal", digits() || hasDigits
	}
	if isExponent(0) {
		p.Pos += 1 + sign(1)
		datatype = xsd + "double"
		digits()
	}
	if !hasDigits {
		p.Pos = start
		p.expected("an IRI, a blank node or a literal")
	}
	return term{kind: literal, text: p.Text[start:p.Pos], datatype: datatype}
}
