package graphfile

import (
	"cmp"
	"context"
	"html"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/lines"
	"folearn/structure"
)

// ReadGML reads the Graph Modelling Language. Vertices are named by their
// labels if all have different ones, and otherwise by their ids. A value in a
// nested list, such as x in graphics, is the attribute graphics_x. A key that
// comes again in one node or edge is tag, tag_2, tag_3, ...
func ReadGML(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	in, err := lines.ReadSource(text, name)
	if err != nil {
		return err
	}
	r := &gmlReader{Source: in, graph: newGraph(b), nodes: map[string]structure.Element{}, uses: map[string]int{}}
	found := false
	r.pairs(0, func(key, value string) {
		switch {
		case key != "graph":
			r.skip(value, 0)
		case found:
			r.Fail(r.Pos, "a second graph starts here; a GML file holds one")
		case value == "[":
			found = true
			r.readGraph()
		}
	})
	if !found {
		r.Fail(0, `expected "graph [ ... ]"`)
	}
	r.addVertices()
	r.addEdges()
	if err := cmp.Or(r.Err(name), ctx.Err()); err != nil {
		return err
	}
	return r.finish(name)
}

// gmlReader numbers nodes and edges as they come, and names them at the end.
type gmlReader struct {
	lines.Source
	*graph
	nodes       map[string]structure.Element // by id
	ids, labels cells.List
	ends        cells.List     // two ids for each edge
	offsets     []int          // of each edge
	uses        map[string]int // of each key, in the current node or edge
}

func (r *gmlReader) readGraph() {
	directed := false
	r.pairs(1, func(key, value string) {
		clear(r.uses)
		switch {
		case key == "node" && value == "[":
			r.readNode()
		case key == "edge" && value == "[":
			r.readEdge()
		case key == "directed":
			directed = gmlText(value) == "1" || gmlText(value) == "true"
		default:
			r.skip(value, 1)
		}
	})
	if !directed {
		r.edges.Undirected()
	}
}

func (r *gmlReader) readNode() {
	start, e := r.Pos, structure.Element(r.ids.Len())
	var id, label string
	r.pairs(2, func(key, value string) {
		if key == "id" && value != "[" {
			id = cmp.Or(id, gmlText(value))
			return
		}
		if key == "label" && value != "[" {
			label = cmp.Or(label, gmlText(value))
		}
		r.addValue(r.ofVertices, uint32(e), key, value, 2)
	})
	if _, taken := r.nodes[id]; id == "" || taken {
		r.Fail(start, "the node needs an id of its own")
	}
	r.nodes[id] = e
	r.ids.Add(id)
	r.labels.Add(label)
}

func (r *gmlReader) readEdge() {
	row, ends := uint32(len(r.offsets)), [2]string{}
	r.offsets = append(r.offsets, r.Pos)
	r.pairs(2, func(key, value string) {
		switch i := slices.Index([]string{"source", "target", "id", "key"}, key); {
		case i < 0 || value == "[":
			r.addValue(r.ofEdges, row, key, value, 2)
		case i < len(ends):
			ends[i] = cmp.Or(ends[i], gmlText(value))
		}
	})
	r.ends.Add(ends[0])
	r.ends.Add(ends[1])
}

func (r *gmlReader) addValue(cs *columns, key uint32, name, value string, depth int) {
	if value == "[" {
		r.pairs(depth+1, func(inner, value string) { r.addValue(cs, key, name+"_"+inner, value, depth+1) })
		return
	}
	r.uses[name]++
	if r.uses[name] > 1 {
		name += "_" + strconv.Itoa(r.uses[name])
	}
	c, text := cs.get(name), gmlText(value)
	c.isText = c.isText || value[0] == '"' && structure.IsNumber(text) // a number in quotes is a code
	c.add(key, text)
}

func (r *gmlReader) addVertices() {
	distinct, names := map[string]bool{"": true}, &r.ids
	for _, label := range r.labels.All() {
		if distinct[label] {
			break
		}
		distinct[label] = true
	}
	if len(distinct) > r.labels.Len() {
		names, r.ofVertices.get("label").keys = &r.labels, nil
	}
	for _, name := range names.All() {
		r.Element(name)
	}
}

func (r *gmlReader) addEdges() {
	var ends [2]structure.Element
	for i, id := range r.ends.All() {
		e, ok := r.nodes[id]
		if !ok {
			r.Fail(r.offsets[i/2], "the edge's %s %.40q is no node's id", [...]string{"source", "target"}[i%2], id)
			return
		}
		ends[i%2] = e
		if i%2 == 1 {
			r.edges.Add(ends[:]...)
		}
	}
}

// gmlText undoes the quotes of a string, and its entities. Unlike those of HTML, they need their semicolon.
func gmlText(value string) string {
	if value[0] != '"' {
		return value
	}
	value = value[1 : len(value)-1]
	if !strings.Contains(value, "&") {
		return value
	}
	return gmlEntity().ReplaceAllStringFunc(value, func(entity string) string {
		if text := html.UnescapeString(entity); text == ";" || !strings.HasSuffix(text, ";") {
			return text
		}
		return entity // only its start is the name of one
	})
}

var gmlEntity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&#?\w+;`) })

// pairs reads up to the bracket that ends a list, or at depth 0 to the end. If
// a value is "[", visit must read that list.
func (r *gmlReader) pairs(depth int, visit func(key, value string)) {
	if depth > maxDepth {
		r.Fail(r.Pos, "lists are nested more than %d deep", maxDepth)
	}
	for start := r.Pos; r.Fault == nil; {
		key, offset := r.token(), r.Pos
		switch {
		case key == "" && depth == 0, key == "]" && depth > 0:
			return
		case key == "":
			r.Fail(start, "this list is never closed")
		case strings.IndexByte(`[]"+-.0123456789`, key[0]) >= 0:
			r.Fail(r.Pos, "expected a key, but found %.40q", key)
		}
		if value := r.token(); value == "" || value == "]" {
			r.Fail(offset, "%.40q has no value", key)
		} else {
			visit(key, value)
		}
	}
}

func (r *gmlReader) skip(value string, depth int) {
	if value == "[" {
		r.pairs(depth+1, func(_, value string) { r.skip(value, depth+1) })
	}
}

// token returns the next word, bracket or string with its quotes, or "" at the end.
func (r *gmlReader) token() string {
	r.Peek()
	start, rest := r.Pos, r.Text[r.Pos:]
	switch {
	case len(rest) == 0:
	case rest[0] == '[' || rest[0] == ']':
		r.Pos++
	case rest[0] == '"':
		length := strings.IndexByte(rest[1:], '"')
		if length < 0 {
			r.Fail(start, "this string is never closed")
			return ""
		}
		r.Pos += length + 2
	default:
		for ; r.Pos < len(r.Text); r.Pos++ {
			if c := r.Text[r.Pos]; c <= ' ' || c == '[' || c == ']' || c == '"' {
				break
			}
		}
	}
	return r.Since(start)
}
