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
	"slices"
	"strconv"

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

// maxNamed limits the vertices that need a name each, though the file need not list them.
const maxNamed = 20_000_000

// graph is a Builder with the attributes that wait to be added to it.
type graph struct {
	*structure.Builder
	edges               *structure.RelationBuilder
	ofVertices, ofEdges *columns
	ofOthers            []*columns // of further relations
	implied             int        // see imply

	// Where the input has many graphs:
	many   bool
	graphs int               // so far
	whole  structure.Element // the current one
	prefix string            // of the names of its vertices
}

func newGraph(b *structure.Builder) *graph {
	edges := b.Relation(Edges, 2)
	return &graph{Builder: b, edges: edges, ofVertices: &columns{}, ofEdges: &columns{of: edges}}
}

func graphName(number int) string { return "g" + strconv.Itoa(number) }

// startGraph gives the next graph an element, if there are many.
func (g *graph) startGraph() {
	g.graphs++
	if g.many {
		g.whole, g.prefix = g.Element(graphName(g.graphs)), graphName(g.graphs)+"_"
	}
}

// endGraph joins the vertices that have been added since startGraph to their graph.
func (g *graph) endGraph() {
	for v := g.whole + 1; g.many && int(v) < g.Size(); v++ {
		g.Relation(PartOf, 2).Add(v, g.whole)
	}
}

// addEdge adds an edge, which holds both ways unless it is directed.
func addEdge(edges *structure.RelationBuilder, from, to structure.Element, directed bool) structure.Row {
	row := edges.Add(from, to)
	if !directed {
		edges.UndirectedRow(row)
	}
	return row
}

// Defaults and groups of vertices let a small file stand for very many values and edges. It may
// imply freeItems of them, and itemsPerByte for each of its bytes.
const freeItems, itemsPerByte = 10_000_000, 8

// imply accounts for n values or edges that a file of the given size does not spell out.
func (g *graph) imply(n, fileSize int) error {
	g.implied += n
	if limit := freeItems + itemsPerByte*fileSize; g.implied > limit {
		return fmt.Errorf("the defaults of attributes and the groups of vertices stand for more than %d items", limit)
	}
	return nil
}

// finish adds the attributes. One of edges yields its name to one of vertices.
func (g *graph) finish(name string) error {
	taken := map[string]bool{}
	for _, cs := range slices.Concat([]*columns{g.ofVertices}, g.ofOthers, []*columns{g.ofEdges}) {
		for _, c := range cs.all {
			for original := c.name; taken[c.name] || c.name != original && cs.byName[c.name] != nil; {
				c.name = "edge_" + c.name
			}
			if err := c.store(g.Builder, cs.of); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			taken[c.name] = true
		}
	}
	return nil
}
