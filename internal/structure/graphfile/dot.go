package graphfile

import (
	"cmp"
	"context"
	"io"
	"slices"

	"folearn/internal/structure/lines"
	"folearn/structure"
)

// maxDOTEdges limits the edges that statements between groups of vertices
// multiply into, and the vertices that nested or repeated subgraphs list.
const maxDOTEdges = 20_000_000

// ReadDOT reads Graphviz's language, with the attributes of nodes and edges
// and their defaults. In a file of several graphs, those are g1, g2, ..., and
// the name of each vertex starts with that of its graph.
//
// The parser is our own because gonum's refuses `a -> b, c` and `"a" + "b"`, and builds a syntax tree: on
// a file of 20 MB it takes 3.3 s of CPU and 413 MB, and this one 0.8 s and 115 MB.
func ReadDOT(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	in, err := lines.ReadSource(text, name)
	if err != nil {
		return err
	}
	r := &dotReader{dotLexer: dotLexer{Source: in}, graph: newGraph(b)}
	graphs, anyDirected := r.countGraphs()
	if !anyDirected {
		r.edges.Undirected()
	}
	r.next()
	for number := 1; r.kind != dotEnd || number == 1; number++ {
		first := structure.Element(b.Size())
		if graphs > 1 {
			b.Element(graphName(number))
			r.prefix = graphName(number) + "_"
		}
		r.readGraph(anyDirected)
		for v := first + 1; graphs > 1 && int(v) < b.Size(); v++ {
			b.Relation(PartOf, 2).Add(v, first)
		}
	}
	if err := cmp.Or(r.Err(name), ctx.Err()); err != nil {
		return err
	}
	return r.finish(name)
}

// countGraphs counts the graphs ahead, and reports whether any is directed.
func (l dotLexer) countGraphs() (graphs int, anyDirected bool) {
	depth := 0
	for l.next(); l.kind != dotEnd; l.next() {
		switch {
		case l.kind == '{':
			depth++
		case l.kind == '}':
			depth--
		case depth == 0 && (l.is("graph") || l.is("digraph")):
			graphs, anyDirected = graphs+1, anyDirected || l.is("digraph")
		}
	}
	return graphs, anyDirected
}

type dotReader struct {
	dotLexer
	*graph
	multiplied int // see maxDOTEdges

	// Of the graph in hand:
	prefix   string
	directed bool
	both     bool                                   // its edges are undirected, but the relation is not
	strict   map[[2]structure.Element]structure.Row // nil if edges may repeat
}

// dotValue is an attribute. Of several with one name, the last counts.
type dotValue struct{ name, value string }

type dotDefaults struct{ node, edge []dotValue }

// dotScope is a graph or subgraph. One with a name may be opened again within the same parent, and then still has
// its members and the defaults that it set.
type dotScope struct {
	depth   int
	named   map[string]*dotScope
	own     dotDefaults
	members []structure.Element
}

// child returns the subgraph with this name. Each one without a name is new.
func (s *dotScope) child(name string) *dotScope {
	if known := s.named[name]; known != nil {
		return known
	}
	child := &dotScope{depth: s.depth + 1}
	if name != "" {
		if s.named == nil {
			s.named = map[string]*dotScope{}
		}
		s.named[name] = child
	}
	return child
}

func (r *dotReader) readGraph(anyDirected bool) {
	r.strict = nil
	if r.is("strict") {
		r.strict = map[[2]structure.Element]structure.Row{}
		r.next()
	}
	r.directed = r.is("digraph")
	if !r.directed && !r.is("graph") {
		r.expected("graph or digraph")
	}
	r.both = anyDirected && !r.directed
	r.next()
	if r.isName() {
		r.next()
	}
	r.statements(dotDefaults{}, new(dotScope))
}

// statements reads a list in braces, and returns the vertices that it mentions
// unless it is a whole graph.
func (r *dotReader) statements(defaults dotDefaults, scope *dotScope) (mentioned []structure.Element) {
	if scope.depth > maxDepth {
		r.Fail(r.start, "subgraphs are nested more than %d deep", maxDepth)
	} else if !r.take('{') {
		r.expected("{")
	}
	defaults = dotDefaults{r.override(defaults.node, scope.own.node), r.override(defaults.edge, scope.own.edge)}
	for r.Fault == nil && !r.take('}') {
		switch {
		case r.take(';'):
		case r.is("node"):
			r.next()
			values := r.values(nil)
			defaults.node, scope.own.node = r.override(defaults.node, values), r.override(scope.own.node, values)
		case r.is("edge"):
			r.next()
			values := r.values(nil)
			defaults.edge, scope.own.edge = r.override(defaults.edge, values), r.override(scope.own.edge, values)
		case r.is("graph"):
			r.next()
			r.values(nil)
		case scope.depth == 0:
			mentioned = r.statement(mentioned[:0], defaults, scope)
		default:
			mentioned = r.statement(mentioned, defaults, scope)
		}
	}
	return mentioned
}

// values appends the attributes in any square brackets ahead.
func (r *dotReader) values(values []dotValue) []dotValue {
	for r.take('[') {
		for r.Fault == nil && !r.take(']') {
			name := r.takeName()
			if !r.take('=') {
				r.expected("=")
			}
			values = append(values, dotValue{name, r.takeName()})
			if !r.take(',') {
				r.take(';')
			}
		}
	}
	return values
}

// override returns the newer defaults, and the older ones that they do not replace.
func (r *dotReader) override(older, newer []dotValue) (kept []dotValue) {
	if len(newer) == 0 {
		return older
	}
	r.multiply(len(older))
	seen := map[string]bool{}
	for _, v := range slices.Backward(slices.Concat(older, newer)) {
		if !seen[v.name] {
			kept, seen[v.name] = append(kept, v), true
		}
	}
	return kept
}

// addAll adds the values, and the defaults that they do not replace. An empty value takes back an earlier one.
func (cs *columns) addAll(key uint32, defaults, values []dotValue) {
	for _, v := range defaults {
		if !slices.ContainsFunc(values, func(own dotValue) bool { return own.name == v.name }) {
			cs.get(v.name).add(key, v.value)
		}
	}
	for _, v := range values {
		cs.get(v.name).set(key, v.value)
	}
}

// statement reads groups of vertices with edges between them, or just one, and
// appends them to mentioned.
func (r *dotReader) statement(
	mentioned []structure.Element, defaults dotDefaults, scope *dotScope,
) []structure.Element {
	isSubgraph := r.kind == '{' || r.is("subgraph")
	bounds := append(make([]int, 0, 4), len(mentioned))
	for {
		mentioned = r.group(mentioned, defaults, scope)
		bounds = append(bounds, len(mentioned))
		if r.kind != dotEdge {
			break
		}
		if (r.token == "->") != r.directed {
			r.Fail(r.start, "a graph has the edges --, and a digraph ->")
		}
		r.next()
	}
	values := r.values(make([]dotValue, 0, 8))
	if len(bounds) == 2 && !isSubgraph {
		vertices := mentioned[bounds[0]:]
		r.multiply(max(len(vertices)-1, 0) * len(values))
		for i := 0; i < len(vertices) && r.Fault == nil; i++ {
			r.ofVertices.addAll(uint32(vertices[i]), nil, values)
		}
	}
	for i := 2; i < len(bounds) && r.Fault == nil; i++ {
		r.connect(mentioned[bounds[i-2]:bounds[i-1]], mentioned[bounds[i-1]:bounds[i]], defaults.edge, values)
	}
	return mentioned
}

// group appends the vertices of a subgraph, or of a list with commas.
func (r *dotReader) group(vertices []structure.Element, defaults dotDefaults, scope *dotScope) []structure.Element {
	if r.kind == '{' || r.is("subgraph") {
		return append(vertices, r.subgraph(defaults, scope)...)
	}
	for more := true; more; more = r.take(',') {
		name := r.takeName()
		if r.take('=') { // an attribute of the graph
			r.takeName()
			break
		}
		for r.take(':') { // a port
			r.takeName()
		}
		known := r.Size()
		e := r.Element(r.prefix + name)
		vertices = append(vertices, e)
		if int(e) >= known {
			r.ofVertices.addAll(uint32(e), defaults.node, nil)
			r.countDefaults(len(defaults.node))
		}
	}
	return vertices
}

func (r *dotReader) subgraph(defaults dotDefaults, scope *dotScope) []structure.Element {
	name := ""
	if r.is("subgraph") {
		r.next()
		if r.isName() {
			name = r.takeName()
		}
	}
	inner := scope.child(name)
	members := append(r.statements(defaults, inner), inner.members...)
	r.multiply(len(members))
	slices.Sort(members)
	inner.members = slices.Compact(members)
	return inner.members
}

func (r *dotReader) multiply(n int) {
	r.multiplied += n
	if r.multiplied > maxDOTEdges {
		r.Fail(r.start, "groups of vertices stand for more than %d edges, members and values", maxDOTEdges)
	}
}

func (r *dotReader) countDefaults(n int) {
	if err := r.applyDefaults(n); err != nil {
		r.Fail(r.start, "%v", err)
	}
}

func (r *dotReader) connect(from, to []structure.Element, defaults, values []dotValue) {
	pairs := len(from) * len(to)
	r.multiply(max(pairs-1, 0) * (1 + len(values)))
	r.countDefaults(pairs * len(defaults))
	if r.Fault != nil {
		return
	}
	for _, u := range from {
		for _, v := range to {
			pair := [2]structure.Element{u, v}
			if !r.directed {
				pair = [2]structure.Element{min(u, v), max(u, v)}
			}
			r.addEdge(pair, defaults, values)
			if r.both && u != v {
				r.addEdge([2]structure.Element{pair[1], pair[0]}, defaults, values)
			}
		}
	}
}

func (r *dotReader) addEdge(pair [2]structure.Element, defaults, values []dotValue) {
	row, repeated := r.strict[pair]
	if !repeated {
		row = r.edges.Add(pair[:]...)
		if r.strict != nil {
			r.strict[pair] = row
		}
	} else {
		defaults = nil
	}
	r.ofEdges.addAll(uint32(row), defaults, values)
}
