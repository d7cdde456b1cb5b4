package graphfile

import (
	"cmp"
	"context"
	"io"
	"slices"

	"folearn/internal/structure/lines"
	"folearn/structure"
)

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
	r := &dotReader{dotLexer: dotLexer{Source: in}, graph: newGraph(b), named: map[dotName]*dotScope{}}
	r.many = r.hasManyGraphs()
	for r.next(); r.kind != dotEnd || r.graphs == 0; {
		r.readGraph()
	}
	if err := cmp.Or(r.Err(name), ctx.Err()); err != nil {
		return err
	}
	return r.finish(name)
}

// hasManyGraphs reports whether anything follows the first graph. It reads ahead on a copy of the lexer.
func (l dotLexer) hasManyGraphs() bool {
	depth := 0
	for l.next(); l.kind != dotEnd; l.next() {
		if l.kind == '{' {
			depth++
		} else if l.kind == '}' && depth > 1 {
			depth--
		} else if l.take('}') {
			return l.kind != dotEnd
		}
	}
	return false
}

type dotReader struct {
	dotLexer
	*graph

	// Of the current graph:
	directed bool
	named    map[dotName]*dotScope
	strict   map[[2]structure.Element]structure.Row // nil if edges may repeat
}

type vertices = []structure.Element

// dotValue is an attribute. Of several with one name, the last counts.
type dotValue struct{ name, value string }

// dotDefaults are the attributes that new nodes and edges get.
type dotDefaults struct{ node, edge []dotValue }

// dotScope is a graph or subgraph. One with a name may be opened again within the same parent, and then still has
// its members and the defaults that it set.
type dotScope struct {
	depth   int
	own     dotDefaults
	members vertices
}

// dotName identifies a subgraph.
type dotName struct {
	parent *dotScope
	name   string
}

func (r *dotReader) readGraph() {
	r.startGraph()
	defer r.endGraph()
	r.strict = nil
	if r.is("strict") {
		r.strict = map[[2]structure.Element]structure.Row{}
		r.next()
	}
	r.directed = r.is("digraph")
	if !r.directed && !r.is("graph") {
		r.expected("graph or digraph")
	}
	r.next()
	if r.isName() {
		r.next()
	}
	r.statements(dotDefaults{}, new(dotScope))
}

// statements reads a list in braces, and returns the vertices that it mentions
// unless it is a whole graph.
func (r *dotReader) statements(defaults dotDefaults, scope *dotScope) (mentioned vertices) {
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
	r.allow(len(older))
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
func (r *dotReader) statement(mentioned vertices, defaults dotDefaults, scope *dotScope) vertices {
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
	if listed := mentioned[bounds[0]:]; len(bounds) == 2 && !isSubgraph && r.allow(len(listed)*len(values)) {
		for _, v := range listed {
			r.ofVertices.addAll(uint32(v), nil, values)
		}
	}
	for i := 2; i < len(bounds); i++ {
		r.connect(mentioned[bounds[i-2]:bounds[i-1]], mentioned[bounds[i-1]:bounds[i]], defaults.edge, values)
	}
	return mentioned
}

// group appends the vertices of a subgraph, or of a list with commas.
func (r *dotReader) group(mentioned vertices, defaults dotDefaults, scope *dotScope) vertices {
	if r.kind == '{' || r.is("subgraph") {
		return append(mentioned, r.subgraph(defaults, scope)...)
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
		mentioned = append(mentioned, e)
		if int(e) >= known && r.allow(len(defaults.node)) {
			r.ofVertices.addAll(uint32(e), defaults.node, nil)
		}
	}
	return mentioned
}

func (r *dotReader) subgraph(defaults dotDefaults, scope *dotScope) vertices {
	name := ""
	if r.is("subgraph") {
		r.next()
		if r.isName() {
			name = r.takeName()
		}
	}
	inner := cmp.Or(r.named[dotName{scope, name}], &dotScope{depth: scope.depth + 1})
	if name != "" { // each one without a name is new
		r.named[dotName{scope, name}] = inner
	}
	members := append(r.statements(defaults, inner), inner.members...)
	r.allow(len(members))
	slices.Sort(members)
	inner.members = slices.Compact(members)
	return inner.members
}

// allow accounts for n items that the file implies, and reports whether to go on.
func (r *dotReader) allow(n int) bool {
	if err := r.imply(n, len(r.Text)); err != nil {
		r.Fail(r.start, "%v", err)
	}
	return r.Fault == nil
}

func (r *dotReader) connect(from, to vertices, defaults, values []dotValue) {
	if !r.allow(len(from) * len(to) * (1 + len(defaults) + len(values))) {
		return
	}
	for _, u := range from {
		for _, v := range to {
			pair := [2]structure.Element{u, v}
			if !r.directed {
				pair = [2]structure.Element{min(u, v), max(u, v)}
			}
			if row, repeated := r.strict[pair]; repeated {
				r.ofEdges.addAll(uint32(row), nil, values)
				continue
			}
			row := addEdge(r.edges, u, v, r.directed)
			r.ofEdges.addAll(uint32(row), defaults, values)
			if r.strict != nil {
				r.strict[pair] = row
			}
		}
	}
}
