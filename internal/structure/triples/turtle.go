package triples

import (
	"context"
	"io"
	"math"
	"regexp"
	"strings"
	"sync"

	"folearn/internal/structure/lines"
	"folearn/structure"
)

// ReadTurtle reads RDF 1.1 Turtle. It is a [ReadRDFFunc].
func ReadTurtle(ctx context.Context, b *structure.Builder, text io.Reader, name string, hidden ...string) error {
	source, err := lines.ReadSource(text, name)
	if err != nil {
		return err
	}
	g := newGraph(b)
	p := newTurtle(ctx, source, g.add)
	for p.Peek() != 0 {
		p.statement()
	}
	if err := p.Err(name); err != nil {
		return err
	}
	return g.finish(name, hidden)
}

// ReadNTriples is like [ReadTurtle] for N-Triples, or N-Quads less their graph
// labels. It holds one line at a time.
func ReadNTriples(ctx context.Context, b *structure.Builder, text io.Reader, name string, hidden ...string) error {
	in, g := lines.NewReader(ctx, text, name), newGraph(b)
	p := newTurtle(ctx, lines.Source{}, g.add)
	p.isLineBased = true
	p.room = math.MaxInt64 // all is written out
	for in.Next() {
		for p.Source = (lines.Source{Text: string(in.Text())}); p.Peek() != 0; {
			p.triple(p.resource(), p.predicate(), p.object())
			if p.Peek() != '.' {
				p.resource()
			}
			p.need('.', "a full stop")
		}
		if p.Fault != nil {
			return in.Errorf("%w", p.Fault)
		}
	}
	if err := in.Err(); err != nil {
		return err
	}
	return g.finish(name, hidden)
}

// turtle is a parser by recursive descent.
type turtle struct {
	lines.Source
	output
	base     string
	prefixes map[string]string
	depth    int
	// isLineBased is set for N-Triples, where published dumps have escaped blanks in IRIs and colons in labels.
	isLineBased bool
}

func newTurtle(ctx context.Context, source lines.Source, emit emitFunc) *turtle {
	p := &turtle{Source: source, prefixes: map[string]string{}}
	p.output = newOutput(ctx, emit, func(err error) { p.Fail(p.Pos, "%w", err) }, len(source.Text))
	return p
}

func (p *turtle) statement() {
	start, hasSign := p.Pos, p.take('@')
	word := p.name()
	if hasSign && word != strings.ToLower(word) && !strings.HasPrefix(word, "prefix:") {
		p.Fail(start, "@%.40s must be written in small letters", word)
	}
	if hasSign && strings.HasPrefix(word, "prefix:") { // no blank need follow
		word, p.Pos = "prefix", start+len("@prefix")
	}
	switch {
	case strings.EqualFold(word, "prefix"):
		p.Peek()
		prefix, ok := strings.CutSuffix(p.name(), ":")
		if !ok || strings.HasSuffix(prefix, ".") {
			p.Fail(p.Pos, "expected a prefix that ends in a colon, with no point before that")
		}
		p.prefixes[prefix] = p.bracketed()
	case strings.EqualFold(word, "base"):
		p.base = p.bracketed()
	case p.Fault == nil:
		p.Pos, hasSign = start, true
		isDescribed := p.Peek() == '['
		if subject := p.resource(); !isDescribed || p.Peek() != '.' {
			p.properties(subject)
		}
	}
	if hasSign {
		p.need('.', "a full stop")
	}
}

// properties reads predicates with their objects.
func (p *turtle) properties(subject term) {
	for {
		predicate := p.predicate()
		for more := true; more; more = p.take(',') {
			p.triple(subject, predicate, p.object())
		}
		if p.Peek() != ';' {
			return
		}
		for p.take(';') {
		}
		if next := p.Peek(); next == '.' || next == ']' {
			return
		}
	}
}

func (p *turtle) predicate() string {
	if p.Peek() == '<' {
		return p.bracketed()
	}
	if name := p.name(); name != "a" {
		return p.expand(name, "a predicate")
	}
	return rdf + "type"
}

// resource reads any term but a literal.
func (p *turtle) resource() term {
	start := p.Pos
	t := p.object()
	if t.kind == literal {
		p.Fail(start, "the literal %.40q stands where only an IRI or a blank node may", t.text)
	}
	return t
}

func (p *turtle) object() term {
	switch c := p.Peek(); {
	case c == '<':
		return iriTerm(p.bracketed())
	case c == '[' || c == '(':
		return p.nested()
	case c == '"' || c == '\'':
		return p.literal()
	case isDigit(c) || c == '+' || c == '-' || c == '.':
		return p.number()
	}
	switch name := p.name(); {
	case name == "true" || name == "false":
		return term{kind: literal, text: name, datatype: xsd + "boolean"}
	case strings.HasPrefix(name, "_:") && name != "_:":
		if !p.isLineBased && strings.Contains(name[2:], ":") {
			p.Fail(p.Pos, "the label of the blank node %.40s holds a colon", name)
		}
		return term{kind: blank, text: name}
	default:
		return iriTerm(p.expand(name, "an IRI, a blank node or a literal"))
	}
}

// nested reads a blank node with its properties, or a list.
func (p *turtle) nested() term {
	defer func() { p.depth-- }()
	p.depth++
	if p.depth > maxDepth {
		p.Fail(p.Pos, "brackets are nested more than %d deep", maxDepth)
	}
	if p.take('[') {
		node := p.newBlank()
		if !p.take(']') {
			p.properties(node)
			p.need(']', "]")
		}
		return node
	}
	var items []term
	for p.take('('); p.Fault == nil && !p.take(')'); {
		items = append(items, p.object())
	}
	return p.list(items)
}

func (p *turtle) literal() term {
	t := term{kind: literal, text: p.quoted()}
	switch {
	case p.take('@'):
		start := p.Pos
		p.Pos += languageLength(p.Text[start:])
		t.language = p.Text[start:p.Pos]
		if t.language == "" {
			p.expected("a language")
		}
	case p.take('^'):
		p.need('^', "^^")
		t.datatype = p.predicate()
	}
	return t
}

// expand returns the IRI that a name such as foaf:knows stands for, which has just been read.
func (p *turtle) expand(name, wanted string) string {
	prefix, local, hasColon := strings.Cut(name, ":")
	namespace, isDeclared := p.prefixes[prefix]
	switch {
	case !hasColon:
		p.Pos -= len(name)
		p.expected(wanted)
	case !isDeclared:
		p.Fail(p.Pos, "the prefix %.40s: is not declared with @prefix", prefix)
	case strings.HasPrefix(local, "-"):
		p.Fail(p.Pos, `in %.40s, the - after the colon must be written \-`, name)
	case strings.Contains(local, "%") && hasStrayPercent(local):
		p.Fail(p.Pos, "in %.40s, two hexadecimal digits must follow the %%", name)
	}
	return p.spend(namespace) + strings.ReplaceAll(local, `\`, "")
}

var percentEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\%|%[[:xdigit:]]{2}`) })

func hasStrayPercent(local string) bool {
	return strings.Contains(percentEscape().ReplaceAllString(local, ""), "%")
}
