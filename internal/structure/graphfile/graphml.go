package graphfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"folearn/internal/files"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/xmldoc"
	"folearn/structure"
)

// graphMLKey declares an attribute.
type graphMLKey struct {
	name, domain string
	isText       bool
	boolean      bool
	fallback     string
	relation     string // set where the key stands for a relation; see namespace
}

// graphMLItem is an open node or edge, or one graph of many.
type graphMLItem struct {
	kind string
	key  uint32               // its element or row
	set  map[*graphMLKey]bool // the keys with a default that it has given a value
	into *columns
}

type graphMLReader struct {
	*graph
	in          *xmldoc.Reader
	text, label []byte // of the current value
	keys        map[string]*graphMLKey
	defaults    []*graphMLKey

	open       []graphMLItem
	directed   []bool // the edgedefault of each open graph
	size       int    // of the file
	byRelation map[string]*columns
	declared   []bool            // by element
	names      map[string]string // by id, of the nodes that are not named by theirs
}

// ReadGraphML reads GraphML. Vertices are named by their ids. Nested graphs
// are flattened, with part_of joining a node to the one that holds it. The
// text of a yEd label is the attribute label, and a hyperedge of k ends is a
// tuple of hyperedge_k. Several graphs in one file are named as by [ReadDOT].
func ReadGraphML(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	data, err := files.ReadRest(text, name)
	if err != nil {
		return err
	}
	r := &graphMLReader{
		graph: newGraph(b), in: xmldoc.NewReader(data), size: len(data),
		keys: map[string]*graphMLKey{}, names: map[string]string{},
	}
	r.many, r.byRelation = hasManyGraphs(data), map[string]*columns{Edges: r.ofEdges}
	for r.in.Next() {
		switch r.in.Kind {
		case xmldoc.Start:
			r.in.Fail(cmp.Or(r.start(), ctx.Err()))
		case xmldoc.End:
			r.in.Fail(r.end())
		}
	}
	if r.graphs == 0 {
		r.in.Fail(errors.New("there is no <graph> element; is this GraphML?"))
	}
	if err := r.in.Err(name); err != nil {
		return err
	}
	if len(r.ofOthers) > 0 && r.edges.Len() == 0 {
		b.RemoveRelation(Edges, 2)
	}
	return r.finish(name)
}

// hasManyGraphs reports whether more than one graph stands at the top of a document.
func hasManyGraphs(data []byte) bool {
	if bytes.Count(data, []byte("graph>")) < 2 { // spares most files the second reading
		return false
	}
	graphs := 0
	for in := xmldoc.NewReader(data); graphs < 2 && in.Next(); {
		if in.Kind == xmldoc.Start && in.Name.Local == "graph" {
			graphs++
			in.Skip()
		}
	}
	return graphs > 1
}

// ours returns the current element's attribute of that name in our own namespace, or "".
func (r *graphMLReader) ours(name string) string {
	for _, a := range r.in.Attrs {
		if a.Name.Local == name && a.Name.Space != "" && r.in.Namespace(a.Name) == namespace {
			return a.Value
		}
	}
	return ""
}

func (r *graphMLReader) start() error {
	switch r.in.Name.Local {
	case "graphml":
	case "key":
		r.key()
	case "graph":
		return r.openGraph()
	case "node":
		return r.node(r.in.Attr("id"))
	case "edge":
		return r.edge()
	case "hyperedge":
		r.hyperedge()
	case "data":
		r.data()
	default:
		r.in.Skip()
	}
	return nil
}

func (r *graphMLReader) openGraph() error {
	if len(r.directed) == maxDepth {
		return fmt.Errorf("graphs are nested more than %d deep", maxDepth)
	}
	if len(r.directed) == 0 {
		r.startGraph()
		if r.many {
			r.open = append(r.open, graphMLItem{kind: "graph", key: uint32(r.whole), into: r.ofVertices})
		}
	}
	r.directed = append(r.directed, r.in.Attr("edgedefault") == "directed")
	return nil
}

func (r *graphMLReader) end() error {
	switch r.in.Name.Local {
	case "graph":
		r.directed = r.directed[:len(r.directed)-1]
		if len(r.directed) == 0 && r.many {
			r.endGraph()
			return r.closeItem()
		}
	case "node", "edge":
		return r.closeItem()
	}
	return nil
}

// closeItem gives the innermost item the defaults of the keys that it has not set.
func (r *graphMLReader) closeItem() error {
	item := r.open[len(r.open)-1]
	for _, key := range r.defaults {
		if !item.set[key] && (key.domain == item.kind || key.domain == "all") {
			r.set(key, key.fallback)
		}
	}
	r.open = r.open[:len(r.open)-1]
	return r.imply(len(r.defaults), r.size)
}

// isStart reports whether the current token starts an element of that name.
func (r *graphMLReader) isStart(name string) bool {
	return r.in.Kind == xmldoc.Start && r.in.Name.Local == name
}

func (r *graphMLReader) key() {
	id := r.in.Attr("id")
	key := &graphMLKey{
		name: cmp.Or(r.in.Attr("attr.name"), id), domain: cmp.Or(r.in.Attr("for"), "all"),
		isText: r.in.Attr("attr.type") == "string", boolean: r.in.Attr("attr.type") == "boolean",
		relation: r.ours("relation"),
	}
	if r.in.Attr("yfiles.type") != "" {
		key.name, key.isText = "label", true
	}
	for depth := r.in.Depth(); r.in.Within(depth); {
		if r.isStart("default") {
			key.fallback = r.value()
		}
	}
	if key.relation != "" && key.domain == "node" {
		key.fallback = ""
		r.Relation(key.relation, 1)
	}
	r.keys[id] = key
	if key.fallback != "" {
		r.defaults = append(r.defaults, key)
	}
}

// vertex returns the element of the node with that id.
func (r *graphMLReader) vertex(id string) structure.Element {
	return r.Element(r.prefix + cmp.Or(r.names[id], id))
}

func (r *graphMLReader) node(id string) error {
	if name := r.ours("name"); name != "" {
		r.names[id] = name
	}
	e := r.vertex(id)
	r.declared = append(r.declared, make([]bool, r.Size()-len(r.declared))...)
	if len(id) == 0 || r.declared[e] {
		return fmt.Errorf("the node needs an id of its own, not %.40q", id)
	}
	r.declared[e] = true
	if len(r.open) > 0 && r.open[len(r.open)-1].kind == "node" {
		r.Relation(PartOf, 2).Add(e, structure.Element(r.open[len(r.open)-1].key))
	}
	r.open = append(r.open, graphMLItem{kind: "node", key: uint32(e), into: r.ofVertices})
	return nil
}

func (r *graphMLReader) edge() error {
	source, target := r.in.Attr("source"), r.in.Attr("target")
	if source == "" || target == "" || len(r.directed) == 0 {
		return errors.New("an edge needs a source and a target, and a graph around it")
	}
	directed := r.directed[len(r.directed)-1]
	if own := r.in.Attr("directed"); own != "" {
		directed = own != "false" && own != "0"
	}
	name := cmp.Or(r.ours("relation"), Edges)
	into := r.byRelation[name]
	if into == nil {
		into = &columns{of: r.Relation(name, 2)}
		r.byRelation[name], r.ofOthers = into, append(r.ofOthers, into)
	}
	row := addEdge(into.of, r.vertex(source), r.vertex(target), directed)
	r.open = append(r.open, graphMLItem{kind: "edge", key: uint32(row), into: into})
	return nil
}

func (r *graphMLReader) hyperedge() {
	var names []string
	for depth := r.in.Depth(); r.in.Within(depth); {
		if r.isStart("endpoint") {
			names = append(names, r.prefix+r.in.Attr("node"))
		}
	}
	r.AddFact(fmt.Sprintf("hyperedge_%d", len(names)), names...)
}

func (r *graphMLReader) data() {
	key := r.keys[r.in.Attr("key")]
	if key == nil {
		key = &graphMLKey{name: r.in.Attr("key")}
		r.keys[key.name] = key
	}
	if value := r.value(); len(r.open) > 0 {
		r.set(key, value)
	}
}

// value reads the element that has just started: its own text, or that of the first yEd label in it.
func (r *graphMLReader) value() string {
	r.text, r.label = r.text[:0], r.label[:0]
	for depth, inLabel := r.in.Depth(), false; r.in.Within(depth); {
		switch {
		case r.in.Kind != xmldoc.Text:
			inLabel = len(r.label) == 0 && (r.isStart("NodeLabel") || r.isStart("EdgeLabel"))
		case r.in.Depth() == depth:
			r.text = append(r.text, r.in.Text...)
		case inLabel:
			r.label = append(r.label, r.in.Text...)
		}
	}
	return cmp.Or(string(bytes.TrimSpace(r.label)), string(bytes.TrimSpace(r.text)))
}

func (r *graphMLReader) set(key *graphMLKey, value string) {
	item := &r.open[len(r.open)-1]
	if key.boolean {
		if truth, ok := delimited.Truth(value); ok {
			value = strconv.FormatBool(truth)
		}
	}
	if key.relation != "" {
		if item.kind == "node" && value == "true" {
			r.Relation(key.relation, 1).Add(structure.Element(item.key))
		}
		return
	}
	if key.fallback != "" {
		if item.set == nil {
			item.set = map[*graphMLKey]bool{}
		}
		item.set[key] = true
	}
	if value != "" {
		c := item.into.get(key.name)
		c.isText = c.isText || key.isText
		c.add(item.key, value)
	}
}
