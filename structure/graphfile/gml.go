package graphfile

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"folearn/structure"
)

// maxDepth limits the nesting of lists, subgraphs and XML elements.
const maxDepth = 200

// ReadGML reads the Graph Modelling Language. Vertices are named by their
// labels if all have different ones, and otherwise by their ids. A value in a
// nested list, such as x in graphics, is the attribute graphics_x.
func ReadGML(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	data, err := io.ReadAll(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	p := &gmlParser{text: data, name: name}
	var graphs []gmlPair
	for _, pair := range p.list(0) {
		if pair.key == "graph" {
			graphs = append(graphs, pair)
		}
	}
	switch {
	case p.err != nil:
		return p.err
	case len(graphs) == 0:
		return p.errorAt(0, `expected "graph [ ... ]"`)
	case len(graphs) > 1:
		return p.errorAt(graphs[1].offset, "a second graph starts here; a GML file holds one")
	}
	g := newGraph(b)
	if directed, _ := graphs[0].get("directed"); directed != "1" && directed != "true" {
		g.edges.Undirected()
	}
	vertices, err := p.addVertices(g, graphs[0].all("node"))
	if err != nil {
		return err
	}
	for _, edge := range graphs[0].all("edge") {
		var ends [2]structure.Element
		for i, key := range [...]string{"source", "target"} {
			id, _ := edge.get(key)
			var ok bool
			if ends[i], ok = vertices[id]; !ok {
				return p.errorAt(edge.offset, "the edge's %s %.40q is no node's id", key, id)
			}
		}
		edge.addTo(&g.ofEdges, uint32(g.edges.Add(ends[:]...)), "", "source", "target", "id", "key")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.finish(name)
}

// addVertices returns the elements of nodes by their ids.
func (p *gmlParser) addVertices(g *graph, nodes []gmlPair) (map[string]structure.Element, error) {
	labels, nameKey := map[string]bool{}, "id"
	for _, node := range nodes {
		if label, _ := node.get("label"); label != "" {
			labels[label] = true
		}
	}
	if len(labels) == len(nodes) {
		nameKey = "label"
	}
	vertices := make(map[string]structure.Element, len(nodes))
	for _, node := range nodes {
		id, ok := node.get("id")
		if _, taken := vertices[id]; !ok || taken {
			return nil, p.errorAt(node.offset, "the node needs an id of its own")
		}
		name, _ := node.get(nameKey)
		vertices[id] = g.Element(name)
		node.addTo(&g.ofVertices, uint32(vertices[id]), "", "id", nameKey)
	}
	return vertices, nil
}

// gmlPair is a key with a value or a list.
type gmlPair struct {
	key, value string
	quoted     bool
	list       []gmlPair
	offset     int
}

func (p gmlPair) get(key string) (string, bool) {
	for _, pair := range p.list {
		if pair.key == key {
			return pair.value, true
		}
	}
	return "", false
}

func (p gmlPair) all(key string) []gmlPair {
	return slices.DeleteFunc(slices.Clone(p.list), func(pair gmlPair) bool { return pair.key != key })
}

func (p gmlPair) addTo(cs *columns, key uint32, prefix string, except ...string) {
	for _, pair := range p.list {
		if pair.list != nil {
			pair.addTo(cs, key, prefix+pair.key+"_")
		} else if !slices.Contains(except, pair.key) {
			c := cs.get(prefix + pair.key)
			c.category = c.category || pair.quoted && structure.IsNumber(pair.value)
			c.add(key, pair.value)
		}
	}
}

type gmlParser struct {
	text []byte
	name string
	pos  int
	err  error
}

func (p *gmlParser) errorAt(offset int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.name, 1+bytes.Count(p.text[:offset], []byte{'\n'}), fmt.Sprintf(format, args...))
}

func (p *gmlParser) fail(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = p.errorAt(offset, format, args...)
	}
	p.pos = len(p.text)
}

// list reads pairs up to the bracket that ends them, or at depth 0 to the end.
func (p *gmlParser) list(depth int) (pairs []gmlPair) {
	for start := p.pos; p.err == nil; {
		pair := gmlPair{key: p.token(), offset: p.pos}
		switch {
		case pair.key == "" && depth == 0, pair.key == "]" && depth > 0:
			return pairs
		case pair.key == "":
			p.fail(start, "this list is never closed")
		case strings.ContainsAny(pair.key[:1], `[]"+-.0123456789`):
			p.fail(p.pos, "expected a key, but found %.40q", pair.key)
		}
		switch value := p.token(); {
		case value == "[" && depth == maxDepth:
			p.fail(p.pos, "lists are nested more than %d deep", maxDepth)
		case value == "[":
			pair.list = p.list(depth + 1)
		case value == "" || value == "]":
			p.fail(pair.offset, "%.40q has no value", pair.key)
		case value[0] == '"':
			pair.value, pair.quoted = html.UnescapeString(value[1:len(value)-1]), true
		default:
			pair.value = value
		}
		pairs = append(pairs, pair)
	}
	return nil
}

// token returns the next word, bracket or string with its quotes, or "" at the end.
func (p *gmlParser) token() string {
	for comment := false; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		if comment = c == '#' || comment && c != '\n' && c != '\r'; !comment && c > ' ' {
			break
		}
	}
	start, rest := p.pos, p.text[p.pos:]
	switch {
	case len(rest) == 0:
	case rest[0] == '[' || rest[0] == ']':
		p.pos++
	case rest[0] == '"':
		length := bytes.IndexByte(rest[1:], '"')
		if length < 0 {
			p.fail(start, "this string is never closed")
			return ""
		}
		p.pos += length + 2
	default:
		for p.pos < len(p.text) && p.text[p.pos] > ' ' && strings.IndexByte(`[]"`, p.text[p.pos]) < 0 {
			p.pos++
		}
	}
	if !utf8.Valid(p.text[start:p.pos]) {
		p.fail(start, "the text is not UTF-8; save the file in that encoding")
		return ""
	}
	return string(p.text[start:p.pos])
}
