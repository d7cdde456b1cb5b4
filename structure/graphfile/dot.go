package graphfile

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"folearn/structure"
	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

// maxDOTEdges limits the edges that statements between subgraphs multiply into.
const maxDOTEdges = 50_000_000

// ReadDOT reads Graphviz's language, with the attributes of nodes and edges
// and their defaults. In a file of several graphs, those are g1, g2, ..., and
// the name of each vertex starts with that of its graph.
func ReadDOT(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	data, err := io.ReadAll(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	file, err := dot.ParseBytes(data)
	if err != nil {
		return dotError(name, err)
	}
	r := &dotReader{graph: newGraph(b)}
	undirected := !slices.ContainsFunc(file.Graphs, func(g *ast.Graph) bool { return g.Directed })
	if undirected {
		r.edges.Undirected()
	}
	for i, g := range file.Graphs {
		first := structure.Element(b.Size())
		if len(file.Graphs) > 1 {
			b.Element(graphName(i + 1))
			r.prefix = graphName(i+1) + "_"
		}
		r.both, r.subgraphs, r.strict = !undirected && !g.Directed, map[string][]structure.Element{}, nil
		if r.directed = g.Directed; g.Strict {
			r.strict = map[[2]structure.Element]structure.Row{}
		}
		if r.statements(g.Stmts, dotDefaults{}, 0); r.err != nil {
			return fmt.Errorf("%s: %w", name, r.err)
		}
		for v := first + 1; r.prefix != "" && int(v) < b.Size(); v++ {
			b.Relation(PartOf, 2).Add(v, first)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.finish(name)
}

// dotError words an error of gonum's parser, whose type is not exported.
func dotError(name string, err error) error {
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "%d:%d:", &line, &column); scanErr == nil {
		_, cause, _ := strings.Cut(err.Error(), "error: ")
		return fmt.Errorf("%s:%d: %.300s", name, line, cause)
	}
	return fmt.Errorf("%s: %w", name, err)
}

type dotReader struct {
	*graph
	err error

	// Of the graph in hand:
	prefix    string
	directed  bool
	both      bool // its edges are undirected, but the relation is not
	subgraphs map[string][]structure.Element
	strict    map[[2]structure.Element]structure.Row // nil if edges may repeat
}

type dotDefaults struct{ node, edge map[string]string }

// unquote undoes the only escapes that the language has.
func unquote(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return strings.ReplaceAll(strings.ReplaceAll(id[1:len(id)-1], "\\\n", ""), `\"`, `"`)
	}
	if len(id) >= 2 && id[0] == '<' {
		return id[1 : len(id)-1]
	}
	return id
}

func withAttributes(values map[string]string, attributes []*ast.Attr) map[string]string {
	if len(attributes) == 0 {
		return values
	}
	merged := map[string]string{}
	maps.Copy(merged, values)
	for _, a := range attributes {
		merged[unquote(a.Key)] = unquote(a.Val)
	}
	return merged
}

func (cs *columns) addAll(key uint32, values map[string]string) {
	for name, value := range values {
		cs.get(name).add(key, value)
	}
}

// statements returns the vertices that they mention.
func (r *dotReader) statements(statements []ast.Stmt, defaults dotDefaults, depth int) (mentioned []structure.Element) {
	if depth > maxDepth {
		r.err = fmt.Errorf("subgraphs are nested more than %d deep", maxDepth)
		return nil
	}
	for _, statement := range statements {
		switch s := statement.(type) {
		case *ast.AttrStmt:
			switch s.Kind {
			case ast.NodeKind:
				defaults.node = withAttributes(defaults.node, s.Attrs)
			case ast.EdgeKind:
				defaults.edge = withAttributes(defaults.edge, s.Attrs)
			}
		case *ast.NodeStmt:
			mentioned = append(mentioned, r.vertices(s.Node, defaults, depth)...)
			r.ofVertices.addAll(uint32(mentioned[len(mentioned)-1]), withAttributes(nil, s.Attrs))
		case *ast.Subgraph:
			mentioned = append(mentioned, r.vertices(s, defaults, depth)...)
		case *ast.EdgeStmt:
			from, values := r.vertices(s.From, defaults, depth), withAttributes(defaults.edge, s.Attrs)
			mentioned = append(mentioned, from...)
			for edge := s.To; edge != nil; edge = edge.To {
				to := r.vertices(edge.Vertex, defaults, depth)
				r.connect(from, to, values)
				mentioned, from = append(mentioned, to...), to
			}
		}
	}
	return mentioned
}

func (r *dotReader) vertices(v ast.Vertex, defaults dotDefaults, depth int) []structure.Element {
	if node, ok := v.(*ast.Node); ok {
		known := r.Size()
		e := r.Element(r.prefix + unquote(node.ID))
		if int(e) >= known {
			r.ofVertices.addAll(uint32(e), defaults.node)
		}
		return []structure.Element{e}
	}
	sub := v.(*ast.Subgraph)
	members := append(r.statements(sub.Stmts, defaults, depth+1), r.subgraphs[unquote(sub.ID)]...)
	slices.Sort(members)
	if members = slices.Compact(members); sub.ID != "" {
		r.subgraphs[unquote(sub.ID)] = members
	}
	return members
}

func (r *dotReader) connect(from, to []structure.Element, values map[string]string) {
	if r.edges.Len()+len(from)*len(to) > maxDOTEdges {
		r.err = fmt.Errorf("the graph has more than %d edges", maxDOTEdges)
		return
	}
	for _, u := range from {
		for _, v := range to {
			pair := [2]structure.Element{u, v}
			if !r.directed {
				pair = [2]structure.Element{min(u, v), max(u, v)}
			}
			r.addEdge(pair, values)
			if r.both && u != v {
				r.addEdge([2]structure.Element{pair[1], pair[0]}, values)
			}
		}
	}
}

func (r *dotReader) addEdge(pair [2]structure.Element, values map[string]string) {
	row, repeated := r.strict[pair]
	if !repeated {
		if row = r.edges.Add(pair[:]...); r.strict != nil {
			r.strict[pair] = row
		}
	}
	r.ofEdges.addAll(uint32(row), values)
}
