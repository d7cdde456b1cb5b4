// Package graphfile reads graphs as structures: edge and adjacency lists, GraphML, GML, DOT,
// graph6, DIMACS and PACE, Matrix Market and TU collections. It writes GraphML.
//
// Each reader adds to an empty Builder the vertices as elements, the edges as
// the relation E, and their attributes. An undirected edge holds both ways.
// Where an input has many graphs, each is one more element, to which part_of
// joins its vertices.
package graphfile

import (
	"context"
	"fmt"
	"io"
	"unicode/utf8"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// The names that the readers give.
const (
	Edges  = "E"
	PartOf = "part_of"
	Weight = "weight"
)

// maxDepth limits the nesting of lists, subgraphs and graphs.
const maxDepth = 200

// ReadFunc is the type of the readers of single files. Errors begin with name.
type ReadFunc func(ctx context.Context, b *structure.Builder, text io.Reader, name string) error

// column collects the values of one attribute, so that all of them can decide its kind.
type column struct {
	name     string
	category bool     // Text, even if all values are numbers
	keys     []uint32 // elements or rows
	values   cells.List
	cleared  map[uint32]int // by key, how many of the first values no longer count for it
}

// columns are the attributes of the vertices, or of the edges, in order of appearance.
type columns struct {
	byName map[string]*column
	all    []*column
}

func (cs *columns) get(name string) *column {
	c := cs.byName[name]
	if c == nil {
		if cs.byName == nil {
			cs.byName = map[string]*column{}
		}
		c = &column{name: name}
		cs.byName[name], cs.all = c, append(cs.all, c)
	}
	return c
}

func (c *column) add(key uint32, value string) {
	if value != "" {
		c.keys = append(c.keys, key)
		c.values.Add(value)
	}
}

// set is like add, but an empty value takes back those that the key has so far.
func (c *column) set(key uint32, value string) {
	c.add(key, value)
	if value == "" {
		if c.cleared == nil {
			c.cleared = map[uint32]int{}
		}
		c.cleared[key] = len(c.keys)
	}
}

func (c *column) kind() structure.Kind {
	numbers, dates, some := !c.category, true, false
	for _, value := range c.values.All() {
		if !numbers && !dates {
			break
		}
		if delimited.MissingNumber(value) {
			continue
		}
		some, numbers = true, numbers && structure.IsNumber(value)
		if dates {
			_, err := structure.ParseDate(value)
			dates = err == nil
		}
	}
	switch {
	case some && numbers:
		return structure.Number
	case some && dates:
		return structure.Date
	}
	return structure.Text
}

// store passes the values to set, less those that stand for none.
func (c *column) store(kind structure.Kind, set func(key uint32, value string) error) error {
	for i, value := range c.values.All() {
		if !utf8.ValidString(value) {
			return fmt.Errorf("a value of %s is not UTF-8; save the file in that encoding", c.name)
		}
		if i >= c.cleared[c.keys[i]] && (kind == structure.Text || !delimited.MissingNumber(value)) {
			if err := set(c.keys[i], value); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	c.keys = nil
	c.values.Clear()
	return nil
}

// graph is a Builder with the attributes that wait to be added to it.
type graph struct {
	*structure.Builder
	*edgeSet
	ofVertices columns
	others     []*edgeSet
	defaulted  int // see applyDefaults
}

// edgeSet is a binary relation with the attributes of its rows.
type edgeSet struct {
	edges   *structure.RelationBuilder
	ofEdges columns
}

func newGraph(b *structure.Builder) *graph {
	return &graph{Builder: b, edgeSet: &edgeSet{edges: b.Relation(Edges, 2)}}
}

// The values that defaults give cost the file nothing. There may be freeDefaults
// of them, and defaultsEach for each vertex or edge that is written out.
const freeDefaults, defaultsEach = 10_000_000, 32

// applyDefaults accounts for giving n defaults to one vertex or edge.
func (g *graph) applyDefaults(n int) error {
	g.defaulted += n - defaultsEach
	if g.defaulted > freeDefaults {
		return fmt.Errorf("the defaults of attributes stand for more than %d values", freeDefaults)
	}
	return nil
}

// finish adds the attributes. One of edges yields its name to one of vertices.
func (g *graph) finish(name string) error {
	taken := map[string]bool{}
	for _, c := range g.ofVertices.all {
		if err := c.storeAtElements(g.Builder); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		taken[c.name] = true
	}
	for _, set := range append(g.others, g.edgeSet) {
		for _, c := range set.ofEdges.all {
			for original := c.name; taken[c.name] || c.name != original && set.ofEdges.byName[c.name] != nil; {
				c.name = "edge_" + c.name
			}
			if err := c.storeAtRows(set.edges); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			taken[c.name] = true
		}
	}
	return nil
}

func (c *column) storeAtRows(edges *structure.RelationBuilder) error {
	if len(c.keys) == 0 {
		return nil
	}
	kind := c.kind()
	weight := edges.Weight(c.name, kind)
	weight.Grow(len(c.keys))
	return c.store(kind, func(row uint32, value string) error { return weight.SetRow(structure.Row(row), value) })
}

func (c *column) storeAtElements(b *structure.Builder) error {
	if len(c.keys) == 0 {
		return nil
	}
	kind := c.kind()
	attribute := b.Attribute(c.name, kind)
	attribute.Grow(len(c.keys))
	defer attribute.Done()
	return c.store(kind, func(e uint32, value string) error { return attribute.Set(structure.Element(e), value) })
}
