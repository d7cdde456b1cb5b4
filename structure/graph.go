package structure

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/iterator"

	"folearn/internal/lists"
)

// ID makes an element a node of a gonum graph.
func (e Element) ID() int64 { return int64(e) }

// edge is an edge of a view.
type edge struct{ from, to Element }

func (e edge) From() graph.Node         { return e.from }
func (e edge) To() graph.Node           { return e.to }
func (e edge) ReversedEdge() graph.Edge { return edge{e.to, e.from} }

func listNodes(list []Element) graph.Nodes {
	if len(list) == 0 {
		return graph.Empty
	}
	return iterator.NewOrderedNodes(lists.Map(list, func(e Element) graph.Node { return e }))
}

// universe is the set of nodes of every view.
type universe struct{ s *Structure }

func (u universe) has(id int64) bool { return 0 <= id && id < int64(u.s.size) }

func (u universe) Node(id int64) graph.Node {
	if !u.has(id) {
		return nil
	}
	return Element(id)
}

func (u universe) Nodes() graph.Nodes {
	if u.s.size == 0 {
		return graph.Empty
	}
	return iterator.NewImplicitNodes(0, u.s.size, func(id int) graph.Node { return Element(id) })
}

func edgeIf(exists bool, from, to int64) graph.Edge {
	if !exists {
		return nil
	}
	return edge{Element(from), Element(to)}
}

// Gaifman returns the Gaifman graph as a gonum graph whose nodes are Elements.
// Two different elements are adjacent if they share a fact. Nothing is copied.
func (s *Structure) Gaifman() graph.Undirected { return gaifmanGraph{universe{s}} }

type gaifmanGraph struct{ universe }

func (g gaifmanGraph) From(id int64) graph.Nodes {
	if !g.has(id) {
		return graph.Empty
	}
	return listNodes(g.s.Neighbours(Element(id), nil))
}

func (g gaifmanGraph) HasEdgeBetween(x, y int64) bool {
	if !g.has(x) || !g.has(y) || x == y {
		return false
	}
	a, b := Element(x), Element(y)
	return slices.ContainsFunc(g.s.relationsAt(a, nil), func(r *Relation) bool {
		if r.arity == 2 {
			return r.Holds([]Element{a, b}) || r.Holds([]Element{b, a})
		}
		for position := range r.arity {
			for facts, i := r.At(position, a), 0; i < facts.Len(); i++ {
				if slices.Contains(r.Tuple(facts.Get(i)), b) {
					return true
				}
			}
		}
		return false
	})
}

func (g gaifmanGraph) Edge(u, v int64) graph.Edge        { return edgeIf(g.HasEdgeBetween(u, v), u, v) }
func (g gaifmanGraph) EdgeBetween(x, y int64) graph.Edge { return g.Edge(x, y) }

// Graph returns the binary relation with that name as a gonum graph on all
// Elements, or nil if there is none. Nothing is copied. For an undirected
// graph, wrap it in graph.Undirect.
func (s *Structure) Graph(relation string) graph.Directed {
	if r := s.Relation(relation, 2); r != nil {
		return relationGraph{universe{s}, r}
	}
	return nil
}

type relationGraph struct {
	universe
	r *Relation
}

func (g relationGraph) ends(id int64, position int) graph.Nodes {
	if !g.has(id) {
		return graph.Empty
	}
	facts := g.r.At(position, Element(id))
	others := make([]Element, facts.Len())
	for i := range others {
		others[i] = g.r.Tuple(facts.Get(i))[1-position]
	}
	return listNodes(others)
}

func (g relationGraph) From(id int64) graph.Nodes { return g.ends(id, 0) }
func (g relationGraph) To(id int64) graph.Nodes   { return g.ends(id, 1) }

func (g relationGraph) HasEdgeFromTo(u, v int64) bool {
	return g.has(u) && g.has(v) && g.r.Holds([]Element{Element(u), Element(v)})
}

func (g relationGraph) HasEdgeBetween(x, y int64) bool {
	return g.HasEdgeFromTo(x, y) || g.HasEdgeFromTo(y, x)
}

func (g relationGraph) Edge(u, v int64) graph.Edge { return edgeIf(g.HasEdgeFromTo(u, v), u, v) }

// FromGraph copies a gonum graph into a structure with the relation E, which
// holds both ways unless g is directed. Elements follow the order of the
// nodes' IDs and are named by them. A weighted graph gives the attribute
// weight, and nodes that are encoding.Attributers give their attributes: as
// Numbers where all values are, and otherwise as Text.
func FromGraph(g graph.Graph) (*Structure, error) {
	all := graph.NodesOf(g.Nodes())
	slices.SortFunc(all, func(a, b graph.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	b, elements := NewBuilder(), make(map[int64]Element, len(all))
	for _, node := range all {
		elements[node.ID()] = b.Element(strconv.FormatInt(node.ID(), 10))
	}
	edges := b.Relation("E", 2)
	weighted, _ := g.(graph.Weighted)
	for _, from := range all {
		for to := g.From(from.ID()); to.Next(); {
			row := edges.Add(elements[from.ID()], elements[to.Node().ID()])
			if weighted == nil {
				continue
			}
			weight := weighted.WeightedEdge(from.ID(), to.Node().ID()).Weight()
			if err := edges.Weight("weight", Number).SetRow(row, strconv.FormatFloat(weight, 'g', -1, 64)); err != nil {
				return nil, fmt.Errorf("an edge has no finite weight: %w", err)
			}
		}
	}
	addNodeAttributes(b, all)
	return b.Build()
}

func addNodeAttributes(b *Builder, all []graph.Node) {
	each := func(visit func(Element, encoding.Attribute)) {
		for e, node := range all {
			if attributer, ok := node.(encoding.Attributer); ok {
				for _, a := range attributer.Attributes() {
					visit(Element(e), a)
				}
			}
		}
	}
	kinds := map[string]Kind{} // Number unless set
	each(func(_ Element, a encoding.Attribute) {
		if !IsNumber(a.Value) {
			kinds[a.Key] = Text
		}
	})
	each(func(e Element, a encoding.Attribute) { b.fail(b.Attribute(a.Key, kinds[a.Key]).Set(e, a.Value)) })
}
