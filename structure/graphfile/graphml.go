package graphfile

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"folearn/structure"
	"golang.org/x/text/encoding/ianaindex"
)

// graphMLKey declares an attribute.
type graphMLKey struct {
	name, domain string
	category     bool
	fallback     string
	relation     string // set where the key stands for a relation; see namespace
}

// graphMLItem is an open node or edge.
type graphMLItem struct {
	kind string
	key  uint32 // its element or row
	set  map[*graphMLKey]bool
	into *columns
}

type graphMLReader struct {
	*graph
	decoder  *xml.Decoder
	keys     map[string]*graphMLKey
	defaults []*graphMLKey

	open       []graphMLItem
	undirected []bool // the edgedefault of each open graph
	graphs     int
	mixed      map[*edgeSet][]mixedEdge
	sets       map[string]*edgeSet
	declared   map[structure.Element]bool
}

// mixedEdge is kept until it is known whether all edges are undirected.
type mixedEdge struct {
	from, to   structure.Element
	undirected bool
}

// ReadGraphML reads GraphML. Vertices are named by their ids. Nested graphs
// are flattened, with part_of joining a node to the one that holds it. The
// text of a yEd label is the attribute label, and a hyperedge of k ends is a
// tuple of hyperedge_k.
func ReadGraphML(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	r := &graphMLReader{graph: newGraph(b), decoder: xml.NewDecoder(text), keys: map[string]*graphMLKey{}, declared: map[structure.Element]bool{}}
	r.mixed, r.sets = map[*edgeSet][]mixedEdge{}, map[string]*edgeSet{Edges: r.edgeSet}
	r.decoder.CharsetReader = charsetReader
	err := r.read(ctx)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %s", name, syntax.Line, syntax.Msg)
	} else if err == nil && r.graphs == 0 {
		err = errors.New("there is no <graph> element; is this GraphML?")
	}
	if err != nil {
		line, _ := r.decoder.InputPos()
		return fmt.Errorf("%s:%d: %w", name, line, err)
	}
	for set, edges := range r.mixed {
		set.settleDirections(edges)
	}
	if len(r.others) > 0 && r.edges.Len() == 0 {
		b.RemoveRelation(Edges, 2)
	}
	return r.finish(name)
}

func charsetReader(charset string, text io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(charset), "utf") {
		return text, nil // decoded already, by its byte-order mark
	}
	encoding, err := ianaindex.IANA.Encoding(charset)
	if err != nil || encoding == nil {
		return nil, errors.New("unknown encoding")
	}
	return encoding.NewDecoder().Reader(text), nil
}

func (r *graphMLReader) read(ctx context.Context) error {
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		switch t := token.(type) {
		case xml.StartElement:
			if err = ctx.Err(); err == nil {
				err = r.start(t)
			}
		case xml.EndElement:
			r.end(t.Name.Local)
		}
		if err != nil {
			return err
		}
	}
}

func attribute(t xml.StartElement, name string) string {
	for _, a := range t.Attr {
		if a.Name.Local == name && (name != "relation" || a.Name.Space == namespace) {
			return a.Value
		}
	}
	return ""
}

func (r *graphMLReader) start(t xml.StartElement) error {
	switch t.Name.Local {
	case "graphml":
		return nil
	case "key":
		return r.key(t)
	case "graph":
		r.graphs++
		r.undirected = append(r.undirected, attribute(t, "edgedefault") != "directed")
		if len(r.undirected) > maxDepth {
			return fmt.Errorf("graphs are nested more than %d deep", maxDepth)
		}
		return nil
	case "node":
		return r.node(attribute(t, "id"))
	case "edge":
		return r.edge(t)
	case "hyperedge":
		return r.hyperedge(t)
	case "data":
		if len(r.open) > 0 {
			return r.data(attribute(t, "key"))
		}
	}
	return r.decoder.Skip()
}

func (r *graphMLReader) end(name string) {
	switch name {
	case "graph":
		r.undirected = r.undirected[:len(r.undirected)-1]
	case "node", "edge":
		item := r.open[len(r.open)-1]
		for _, key := range r.defaults {
			if !item.set[key] && (key.domain == item.kind || key.domain == "all") {
				r.set(key, key.fallback)
			}
		}
		r.open = r.open[:len(r.open)-1]
	}
}

func (r *graphMLReader) key(t xml.StartElement) error {
	var declaration struct {
		Default string `xml:"default"`
	}
	if err := r.decoder.DecodeElement(&declaration, &t); err != nil {
		return err
	}
	key := &graphMLKey{
		name: cmp.Or(attribute(t, "attr.name"), attribute(t, "id")), domain: cmp.Or(attribute(t, "for"), "all"),
		category: attribute(t, "attr.type") == "string", fallback: strings.TrimSpace(declaration.Default), relation: attribute(t, "relation"),
	}
	if key.relation != "" && key.domain == "node" {
		key.fallback = ""
		r.Relation(key.relation, 1)
	}
	if attribute(t, "yfiles.type") != "" {
		key.name, key.category = "label", true
	}
	if r.keys[attribute(t, "id")] = key; key.fallback != "" {
		r.defaults = append(r.defaults, key)
	}
	return nil
}

func (r *graphMLReader) node(id string) error {
	e := r.Element(id)
	if id == "" || r.declared[e] {
		return fmt.Errorf("the node needs an id of its own, not %.40q", id)
	}
	r.declared[e] = true
	if len(r.open) > 0 && r.open[len(r.open)-1].kind == "node" {
		r.Relation(PartOf, 2).Add(e, structure.Element(r.open[len(r.open)-1].key))
	}
	r.open = append(r.open, graphMLItem{kind: "node", key: uint32(e), into: &r.ofVertices})
	return nil
}

func (r *graphMLReader) edge(t xml.StartElement) error {
	source, target := attribute(t, "source"), attribute(t, "target")
	if source == "" || target == "" || len(r.undirected) == 0 {
		return errors.New("an edge needs a source and a target, and a graph around it")
	}
	edge := mixedEdge{r.Element(source), r.Element(target), r.undirected[len(r.undirected)-1]}
	if directed := attribute(t, "directed"); directed != "" {
		edge.undirected = directed == "false" || directed == "0"
	}
	name := cmp.Or(attribute(t, "relation"), Edges)
	set := r.sets[name]
	if set == nil {
		set = &edgeSet{edges: r.Relation(name, 2)}
		r.sets[name], r.others = set, append(r.others, set)
	}
	r.mixed[set] = append(r.mixed[set], edge)
	r.open = append(r.open, graphMLItem{kind: "edge", key: uint32(set.edges.Add(edge.from, edge.to)), into: &set.ofEdges})
	return nil
}

func (r *graphMLReader) hyperedge(t xml.StartElement) error {
	var hyperedge struct {
		Ends []struct {
			Node string `xml:"node,attr"`
		} `xml:"endpoint"`
	}
	if err := r.decoder.DecodeElement(&hyperedge, &t); err != nil {
		return err
	}
	var names []string
	for _, end := range hyperedge.Ends {
		names = append(names, end.Node)
	}
	r.AddFact(fmt.Sprintf("hyperedge_%d", len(names)), names...)
	return nil
}

// data reads a value: the element's own text, or that of the first yEd label in it.
func (r *graphMLReader) data(id string) error {
	var own, label []byte
	for depth, inLabel := 0, false; depth >= 0; {
		token, err := r.decoder.Token()
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			depth, inLabel = depth+1, len(label) == 0 && (t.Name.Local == "NodeLabel" || t.Name.Local == "EdgeLabel")
		case xml.EndElement:
			depth, inLabel = depth-1, false
		case xml.CharData:
			if depth == 0 {
				own = append(own, t...)
			} else if inLabel {
				label = append(label, t...)
			}
		}
	}
	if r.keys[id] == nil {
		r.keys[id] = &graphMLKey{name: id}
	}
	r.set(r.keys[id], cmp.Or(strings.TrimSpace(string(label)), strings.TrimSpace(string(own))))
	return nil
}

func (r *graphMLReader) set(key *graphMLKey, value string) {
	item := &r.open[len(r.open)-1]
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
		c.category = c.category || key.category
		c.add(item.key, value)
	}
}

// settleDirections makes the relation undirected if all edges are, and
// otherwise adds the reverse of those that are.
func (set *edgeSet) settleDirections(edges []mixedEdge) {
	if !slices.ContainsFunc(edges, func(edge mixedEdge) bool { return !edge.undirected }) {
		set.edges.Undirected()
		return
	}
	reverse := map[uint32]uint32{}
	for row, edge := range edges {
		if edge.undirected && edge.from != edge.to {
			reverse[uint32(row)] = uint32(set.edges.Add(edge.to, edge.from))
		}
	}
	for _, c := range set.ofEdges.all {
		for i, row := range c.keys {
			if other, ok := reverse[row]; ok {
				c.add(other, c.values[i])
			}
		}
	}
}
