package triples

import (
	"context"
	"io"
	"strings"

	"folearn/structure"
	"folearn/structure/internal/lines"
	"gonum.org/v1/gonum/graph/formats/rdf"
)

// ReadNTriples reads N-Triples, or N-Quads less their graph labels.
//
// A relation is named by the last part of its predicate's IRI where no other
// ends so, and is always found by the whole IRI. An element is named by its
// IRI, or by the text of a literal and any "@language". Numeric literals have
// the attribute value, and dates the attribute date.
func ReadNTriples(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	in := lines.NewReader(ctx, text, name)
	pairs := map[string][]structure.Element{}
	for in.Next() {
		if in.Text()[0] == '#' {
			continue
		}
		statement, err := rdf.ParseNQuad(string(in.Text()))
		if err != nil || statement == nil {
			return in.Errorf("expected <subject> <predicate> object and a full stop, with whole IRIs: %v", err)
		}
		predicate, _, _, err := statement.Predicate.Parts()
		for _, term := range []rdf.Term{statement.Subject, statement.Object} {
			var e structure.Element
			if err == nil {
				e, err = element(b, term)
			}
			pairs[predicate] = append(pairs[predicate], e)
		}
		if err != nil {
			return in.Errorf("%v", err)
		}
	}
	uses := map[string]int{}
	for iri := range pairs {
		uses[lastPart(iri)]++
	}
	for iri, elements := range pairs {
		name := iri
		if short := lastPart(iri); short != "" && uses[short] == 1 {
			name = short
		}
		r := b.Relation(name, 2)
		if name != iri {
			r.Alias(iri)
		}
		for i := 0; i < len(elements); i += 2 {
			r.Add(elements[i : i+2]...)
		}
	}
	return in.Err()
}

func lastPart(iri string) string { return iri[strings.LastIndexAny(iri, "#/:")+1:] }

func element(b *structure.Builder, term rdf.Term) (structure.Element, error) {
	text, qualifier, kind, err := term.Parts()
	switch {
	case err != nil:
		return 0, err
	case kind == rdf.Blank:
		return b.Element("_:" + text), nil
	case kind == rdf.IRI:
		return b.Element(text), nil
	}
	// A literal that could pass for an IRI or a blank node keeps its quotes.
	name := text
	if scheme, _, ok := strings.Cut(text, ":"); text == "" || ok && !strings.ContainsAny(scheme, " -") {
		name = `"` + text + `"`
	}
	if strings.HasPrefix(qualifier, "@") {
		name += qualifier
	}
	e := b.Element(name)
	datatype, _ := strings.CutPrefix(qualifier, "http://www.w3.org/2001/XMLSchema#")
	switch strings.TrimPrefix(strings.ToLower(datatype), "unsigned") {
	case "integer", "decimal", "double", "float", "int", "long", "short", "byte",
		"nonnegativeinteger", "positiveinteger", "nonpositiveinteger", "negativeinteger":
		if structure.IsNumber(text) {
			err = b.Attribute("value", structure.Number).Set(e, text)
		}
	case "date", "datetime":
		if _, invalid := structure.ParseDate(text); invalid == nil {
			err = b.Attribute("date", structure.Date).Set(e, text)
		}
	}
	return e, err
}
