package triples

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"folearn/internal/files"
)

// This file has what the parsers of all syntaxes of RDF share.

// The namespaces of the standards.
const (
	rdf  = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	rdfs = "http://www.w3.org/2000/01/rdf-schema#"
	owl  = "http://www.w3.org/2002/07/owl#"
	xsd  = "http://www.w3.org/2001/XMLSchema#"
)

// maxDepth limits the nesting of descriptions and lists.
const maxDepth = 10_000

type termKind uint8

const (
	iri termKind = iota + 1
	blank
	literal
)

// term is a subject or an object, without its brackets and escapes. The text of a blank node starts with "_:".
type term struct {
	kind               termKind
	text               string
	datatype, language string // of a literal
}

func iriTerm(text string) term { return term{kind: iri, text: text} }

// emitFunc takes one triple.
type emitFunc func(subject term, predicate string, object term) error

// output passes a parser's triples on, and reports its own faults to the parser.
type output struct {
	ctx    context.Context
	emit   emitFunc
	fail   func(error)
	room   int64 // bytes of IRIs and texts; prefixes let a small file stand for very many
	blanks int
}

func newOutput(ctx context.Context, emit emitFunc, fail func(error), fileSize int) output {
	return output{ctx: ctx, emit: emit, fail: fail, room: files.MaxUnpacked(int64(fileSize))}
}

// spend accounts for a text that the file does not spell out, and returns it.
func (o *output) spend(text string) string {
	o.room -= int64(len(text))
	if o.room < 0 {
		o.fail(errors.New("written out, the triples take more than 256 MiB and 200 times the size of the file"))
		return ""
	}
	return text
}

func (o *output) triple(subject term, predicate string, object term) {
	o.spend(subject.text)
	o.spend(object.language)
	if err := cmp.Or(o.emit(subject, o.spend(predicate), object), o.ctx.Err()); err != nil {
		o.fail(err)
	}
}

// newBlank returns a blank node whose name no file can write.
func (o *output) newBlank() term {
	o.blanks++
	return term{kind: blank, text: "_:[" + strconv.Itoa(o.blanks) + "]"}
}

// list links the items by first and rest, and returns the head.
func (o *output) list(items []term) term {
	head := iriTerm(rdf + "nil")
	for i := len(items) - 1; i >= 0; i-- {
		cell := o.newBlank()
		o.triple(cell, rdf+"first", items[i])
		o.triple(cell, rdf+"rest", head)
		head = cell
	}
	return head
}

// resolve makes a reference absolute, as RFC 3986 does. With no base it stays as
// it is written. Only the path goes through net/url, which would escape an IRI's letters.
func (o *output) resolve(base, reference string) string {
	if base == "" || hasScheme(reference) {
		return reference
	}
	base, _, _ = strings.Cut(o.spend(base), "#")
	if reference == "" || reference[0] == '#' {
		return base + reference
	}
	base, _, _ = strings.Cut(base, "?")
	start := strings.IndexByte(base, ':') + 1 // of the path
	switch {
	case reference[0] == '?':
		return base + reference
	case strings.HasPrefix(reference, "//"):
		return base[:start] + reference
	case strings.HasPrefix(base[start:], "//"):
		start += 2 + strings.IndexByte(base[start+2:]+"/", '/')
	}
	end := strings.IndexAny(reference+"#", "?#")
	path := (&url.URL{Path: base[start:]}).ResolveReference(&url.URL{Path: reference[:end]}).Path
	return base[:start] + path + reference[end:]
}

func hasScheme(reference string) bool {
	end := strings.IndexAny(reference, ":/?#")
	return end > 0 && reference[end] == ':'
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func isDigit(c byte) bool { return c-'0' <= 9 }

func isWordPart(c byte) bool { return isLetter(c) || isDigit(c) || c == '-' }

// languageLength returns how much of the start of text is a language tag.
func languageLength(text string) (n int) {
	if text == "" || !isLetter(text[0]) {
		return 0
	}
	for n < len(text) && isWordPart(text[n]) {
		n++
	}
	return n
}

func isLanguage(text string) bool { return text != "" && languageLength(text) == len(text) }
