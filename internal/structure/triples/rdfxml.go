package triples

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"folearn/internal/files"
	"folearn/internal/structure/xmldoc"
	"folearn/structure"
)

// ReadRDFXML is like [ReadTurtle] for RDF 1.1 in XML, as most OWL files are written.
func ReadRDFXML(ctx context.Context, b *structure.Builder, text io.Reader, name string, hidden ...string) error {
	data, err := files.ReadRest(text, name)
	if err != nil {
		return err
	}
	g := newGraph(b)
	if err := parseRDFXML(ctx, data, "", g.add).Err(name); err != nil {
		return err
	}
	return g.finish(name, hidden)
}

// rdfXML is a parser by recursive descent: elements of nodes and of properties alternate.
type rdfXML struct {
	output
	in  *xmldoc.Reader
	ids map[string]bool // the IRIs that rdf:ID has given
}

// inherited is what an element passes on to those within it.
type inherited struct{ base, language string }

// tag is a start tag, with its attributes sorted by what they do.
type tag struct {
	inherited
	name       string            // as an IRI
	syntax     map[string]string // about, ID, nodeID, resource, parseType and datatype
	properties [][2]string       // the other attributes, as IRIs, with their values
}

// parseRDFXML returns the reader, which holds any error.
func parseRDFXML(ctx context.Context, data []byte, base string, emit emitFunc) *xmldoc.Reader {
	in := xmldoc.NewReader(data)
	p := &rdfXML{newOutput(ctx, emit, in.Fail, len(data)), in, map[string]bool{}}
	for in.Next() {
		if root := p.tag(inherited{base: base}); root.name == rdf+"RDF" {
			p.children(root, func(child tag) { p.node(child) })
		} else {
			p.node(root)
		}
	}
	return in
}

func (p *rdfXML) failf(format string, args ...any) { p.in.Fail(fmt.Errorf(format, args...)) }

// iriOf returns what the name of an element or attribute stands for.
func (p *rdfXML) iriOf(name xml.Name) string {
	namespace := p.spend(p.in.Namespace(name))
	if namespace == "" {
		p.failf("%s has no namespace, so it names nothing in RDF", name.Local)
	}
	return namespace + name.Local
}

func isSyntax(local string) bool {
	return slices.Contains([]string{"about", "ID", "nodeID", "resource", "parseType", "datatype"}, local)
}

// checkName refuses an IRI that RDF keeps for its own syntax, or has withdrawn. Beside those, each kind of place
// forbids some of rdf:Description and rdf:li.
func (p *rdfXML) checkName(name, place string, forbidden ...string) {
	local, inRDF := strings.CutPrefix(name, rdf)
	switch {
	case !inRDF:
	case slices.Contains([]string{"aboutEach", "aboutEachPrefix", "bagID"}, local):
		p.failf("rdf:%s was withdrawn from RDF in 2004, and is not read", local)
	case local == "RDF" || isSyntax(local) || slices.Contains(forbidden, local):
		p.failf("rdf:%s cannot be %s", local, place)
	}
}

// xmlName matches a name of XML that has no colon.
var xmlName = sync.OnceValue(func() *regexp.Regexp {
	const first = `A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{200C}\x{200D}` +
		`\x{2070}-\x{218F}\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFD}\x{10000}-\x{EFFFF}`
	return regexp.MustCompile(`^[` + first + `][-.0-9\xB7\x{300}-\x{36F}\x{203F}\x{2040}` + first + `]*$`)
})

func (p *rdfXML) checkDepth() {
	if p.in.Depth() > maxDepth {
		p.failf("the document is nested more than %d deep", maxDepth)
	}
}

func (p *rdfXML) tag(outer inherited) tag {
	p.checkDepth()
	t := tag{inherited: outer, name: p.iriOf(p.in.Name), syntax: map[string]string{}}
	for _, a := range p.in.Attrs {
		inRDF := a.Name.Space == "" || p.in.Namespace(a.Name) == rdf // old files leave the prefix out
		switch written := xmldoc.Written(a.Name); {
		case written == "xml:base":
			t.base = p.resolve(outer.base, a.Value)
		case written == "xml:lang":
			t.language = a.Value
		case len(written) >= 3 && strings.EqualFold(written[:3], "xml"): // reserved by XML
		case inRDF && isSyntax(a.Name.Local):
			t.syntax[a.Name.Local] = a.Value
		case written == "type":
			t.properties = append(t.properties, [2]string{rdf + "type", a.Value})
		case a.Name.Space == "":
			p.failf("the attribute %s has no prefix, so it names nothing in RDF", written)
		default:
			name := p.iriOf(a.Name)
			p.checkName(name, "an attribute", "Description", "li")
			t.properties = append(t.properties, [2]string{name, a.Value})
		}
	}
	return t
}

// children visits the elements within the current one, which may hold no text. Each visit must read to its End.
func (p *rdfXML) children(parent tag, visit func(tag)) {
	if text := bytes.TrimSpace(p.content(parent, visit)); len(text) > 0 {
		p.failf("the text %.40q stands where elements should", text)
	}
}

// content is like children, but returns the text.
func (p *rdfXML) content(parent tag, visit func(tag)) (text []byte) {
	for depth := p.in.Depth(); p.in.Within(depth); {
		if p.in.Kind == xmldoc.Text {
			text = append(text, p.in.Text...)
		} else {
			visit(p.tag(parent.inherited))
		}
	}
	return text
}

// named returns the node that one of the given attributes names, or else a new blank one.
func (p *rdfXML) named(t tag, attributes ...string) (node term) {
	for _, attribute := range attributes {
		switch value, ok := t.syntax[attribute]; {
		case !ok:
		case node.kind != 0:
			p.failf("only one of rdf:%s may name a node", strings.Join(attributes, ", rdf:"))
		case (attribute == "nodeID" || attribute == "ID") && !xmlName().MatchString(value):
			p.failf("rdf:%s must be a name that starts with a letter or _ and has no colon, not %.40q",
				attribute, value)
		case attribute == "nodeID":
			node = term{kind: blank, text: "_:" + value}
		case attribute == "ID":
			node = iriTerm(p.resolve(t.base, "#"+value))
			if p.ids[node.text] {
				p.failf("rdf:ID=%.40q is given twice; to describe a node again, name it with rdf:about", value)
			}
			p.ids[node.text] = true
		default:
			node = iriTerm(p.resolve(t.base, value))
		}
	}
	if node.kind == 0 {
		return p.newBlank()
	}
	return node
}

func (p *rdfXML) node(t tag) term {
	p.checkName(t.name, "a node", "li")
	subject := p.named(t, "about", "ID", "nodeID")
	if _, ok := t.syntax["resource"]; ok {
		p.failf("rdf:resource belongs to a property; a node is named by rdf:about")
	}
	if t.name != rdf+"Description" {
		p.triple(subject, rdf+"type", iriTerm(t.name))
	}
	p.describe(subject, t)
	p.properties(subject, t)
	return subject
}

// describe adds the properties that stand as attributes.
func (p *rdfXML) describe(subject term, t tag) {
	for _, property := range t.properties {
		object := term{kind: literal, text: property[1], language: t.language}
		if property[0] == rdf+"type" {
			object = iriTerm(p.resolve(t.base, property[1]))
		}
		p.triple(subject, property[0], object)
	}
}

// properties adds those that stand as elements.
func (p *rdfXML) properties(subject term, parent tag) {
	items := 0
	p.children(parent, func(t tag) {
		p.checkName(t.name, "a property", "Description")
		if t.name == rdf+"li" {
			items++
			t.name = rdf + "_" + strconv.Itoa(items)
		}
		if _, ok := t.syntax["about"]; ok {
			p.failf("rdf:about belongs to a node; the object of a property is named by rdf:resource")
		}
		object := p.object(t)
		p.triple(subject, t.name, object)
		if _, isReified := t.syntax["ID"]; isReified {
			statement := p.named(t, "ID")
			p.triple(statement, rdf+"type", iriTerm(rdf+"Statement"))
			p.triple(statement, rdf+"subject", subject)
			p.triple(statement, rdf+"predicate", iriTerm(t.name))
			p.triple(statement, rdf+"object", object)
		}
	})
}

// object reads the element of a property.
func (p *rdfXML) object(t tag) term {
	var nodes []term
	collect := func(child tag) { nodes = append(nodes, p.node(child)) }
	_, hasResource := t.syntax["resource"]
	_, hasNodeID := t.syntax["nodeID"]
	hasObject := hasResource || hasNodeID || t.properties != nil
	parseType := t.syntax["parseType"]
	if hasObject && parseType != "" {
		p.failf("a property that has its object in attributes takes no rdf:parseType")
	}
	switch {
	case hasObject:
		object := p.named(t, "resource", "nodeID")
		p.describe(object, t)
		p.children(t, func(tag) { p.failf("a property that has its object in attributes must be empty") })
		return object
	case parseType == "Resource":
		object := p.newBlank()
		p.properties(object, t)
		return object
	case parseType == "Collection":
		p.children(t, collect)
		return p.list(nodes)
	case parseType != "":
		var text strings.Builder
		p.markup(&text, map[string]string{})
		return term{kind: literal, text: text.String(), datatype: rdf + "XMLLiteral"}
	}
	text := p.content(t, collect)
	switch datatype := t.syntax["datatype"]; {
	case len(nodes) == 0 && datatype != "":
		return term{kind: literal, text: string(text), datatype: p.resolve(t.base, datatype)}
	case len(nodes) == 0:
		return term{kind: literal, text: string(text), language: t.language}
	case len(nodes) > 1 || len(bytes.TrimSpace(text)) > 0:
		p.failf("the property %s holds more than one node or text", lastPart(t.name))
	}
	return nodes[0]
}

var (
	textEscapes      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#xD;")
	attributeEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;",
		"\r", "&#xD;", "\n", "&#xA;", "\t", "&#x9;")
)

// markup writes what is within the current element as canonical XML, in which an
// element declares the prefixes that it uses, unless one around it has.
func (p *rdfXML) markup(out *strings.Builder, declared map[string]string) {
	for depth := p.in.Depth(); p.in.Within(depth) && p.in.Depth() <= maxDepth; {
		if p.in.Kind == xmldoc.Text {
			out.WriteString(textEscapes.Replace(string(p.in.Text)))
			continue
		}
		var declarations, attributes []string
		name, outer := xmldoc.Written(p.in.Name), map[string]string{}
		use := func(name xml.Name) {
			if namespace := p.in.Namespace(name); declared[name.Space] != namespace && name.Space != "xml" {
				outer[name.Space], declared[name.Space] = declared[name.Space], namespace
				declarations = append(declarations, attribute(strings.TrimSuffix("xmlns:"+name.Space, ":"), namespace))
			}
		}
		use(p.in.Name)
		for _, a := range p.in.Attrs {
			attributes = append(attributes, attribute(xmldoc.Written(a.Name), a.Value))
			if a.Name.Space != "" {
				use(a.Name)
			}
		}
		slices.Sort(declarations)
		slices.Sort(attributes)
		out.WriteString(p.spend("<" + name + strings.Join(append(declarations, attributes...), "") + ">"))
		p.markup(out, declared)
		out.WriteString("</" + name + ">")
		maps.Copy(declared, outer)
	}
	p.checkDepth()
}

func attribute(name, value string) string {
	return " " + name + `="` + attributeEscapes.Replace(value) + `"`
}
