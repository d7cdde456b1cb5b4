package bench

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/graphs/gen"
	"gonum.org/v1/gonum/graph/simple"
)

// Family is a class of undirected graphs with a member of every size.
type Family struct {
	Name  string
	About string
	// Degree is the default of Graph.Degree, or 0 if the family takes none.
	Degree int

	edges func(g drawing) error
	// pairs bounds the number of edges, so that a graph that is too large is refused at once.
	pairs func(n, degree float64) float64
}

// StringFamily names the family whose members are strings, for learning in MSO.
const StringFamily = "string"

// drawing is a graph in the making, on the vertices 0 to n-1. A family adds its edges by calling edge.
type drawing struct {
	n, degree int
	random    *rand.Rand
	edge      func(a, b int)
}

// Families returns the families that [Graph.Build] knows. All but "dense" are
// built in linear time.
func Families() []Family {
	linear := func(n, degree float64) float64 { return n * max(3, degree/2) }
	onePerVertex := func(n, _ float64) float64 { return n }
	nLogN := func(n, _ float64) float64 { return n * math.Log2(n) / 2 }
	return []Family{
		{"path", "a path", 0, path, linear},
		{"grid", "a square grid", 0, grid, linear},
		{"regular", "random, every vertex of the given degree", 4, regular, linear},
		{"loglog", "random regular of degree log log n", 0, regularOf(logLog), linear},
		{"log", "random regular of degree log n", 0, regularOf(math.Log2), nLogN},
		{"random", "each edge by chance, with the given mean degree", 4, sparseRandom, linear},
		{"tree", "a uniformly random tree", 0, tree, linear},
		{"stars", "a path of hubs, each with the given number of leaves", 1000, stars, onePerVertex},
		{"planar", "a random stacked triangulation: planar, of unbounded degree", 0, planar, linear},
		{"preferential", "preferential attachment, with the given mean degree", 4, preferential, linear},
		{"dense", "each edge with probability 1/2", 0, dense, func(n, _ float64) float64 { return n * n / 4 }},
		{haystackName, "20 stars, where a hub's label rests on one leaf: no learner is sublinear", 0, haystack, linear},
		{StringFamily, "no graph, but a random string over a, c, g and t", 0, nil, linear},
	}
}

func path(g drawing) error {
	for v := 1; v < g.n; v++ {
		g.edge(v-1, v)
	}
	return nil
}

func grid(g drawing) error {
	width := int(math.Ceil(math.Sqrt(float64(g.n))))
	for v := range g.n {
		if v%width > 0 {
			g.edge(v-1, v)
		}
		if v >= width {
			g.edge(v-width, v)
		}
	}
	return nil
}

func logLog(n float64) float64 { return math.Log2(math.Log2(n)) }

func regularOf(degree func(n float64) float64) func(drawing) error {
	return func(g drawing) error {
		g.degree = max(1, int(math.Round(degree(float64(g.n)))))
		return regular(g)
	}
}

// regular pairs the ends of edges at random, and mends each loop or repeat by
// switching it with another edge. If n times the degree is odd, one vertex
// lacks an edge.
func regular(g drawing) error {
	if g.degree > g.n/2 {
		return errors.New("the degree of a regular graph can be at most half its size")
	}
	ends := make([]uint32, g.n*g.degree)
	for i := range ends {
		ends[i] = uint32(i / g.degree)
	}
	g.random.Shuffle(len(ends), func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
	r := adjacency{g.degree, make([]uint32, len(ends)), make([]uint32, g.n)}
	var clashes [][2]uint32
	for i := 1; i < len(ends); i += 2 {
		if a, b := ends[i-1], ends[i]; r.canJoin(a, b) {
			r.join(a, b)
		} else {
			clashes = append(clashes, [2]uint32{a, b})
		}
	}
	for _, clash := range clashes {
		if !r.switchIn(clash[0], clash[1], g.random) {
			return errors.New("found no regular graph this small; try another seed")
		}
	}
	for a := range uint32(g.n) {
		for _, b := range r.of(a) {
			if a < b {
				g.edge(int(a), int(b))
			}
		}
	}
	return nil
}

// adjacency holds lists of neighbours, of bounded length.
type adjacency struct {
	width   int
	cells   []uint32
	lengths []uint32
}

func (r adjacency) of(v uint32) []uint32 { return r.cells[int(v)*r.width:][:r.lengths[v]] }

func (r adjacency) canJoin(a, b uint32) bool { return a != b && !slices.Contains(r.of(a), b) }

func (r adjacency) push(v, neighbour uint32) {
	r.cells[int(v)*r.width+int(r.lengths[v])] = neighbour
	r.lengths[v]++
}

func (r adjacency) join(a, b uint32) {
	r.push(a, b)
	r.push(b, a)
}

// switchIn replaces a random edge c-d by a-c and b-d.
func (r adjacency) switchIn(a, b uint32, random *rand.Rand) bool {
	for range 10_000 {
		c := random.Uint32N(uint32(len(r.lengths)))
		if r.lengths[c] == 0 {
			continue
		}
		at := random.IntN(len(r.of(c)))
		if d := r.of(c)[at]; r.canJoin(a, c) && r.canJoin(b, d) && a != d {
			r.of(c)[at], r.of(d)[slices.Index(r.of(d), c)] = a, b
			r.push(a, c)
			r.push(b, d)
			return true
		}
	}
	return false
}

// tree decodes a random Prüfer sequence.
func tree(g drawing) error {
	code, pending := make([]uint32, g.n-2), make([]uint32, g.n)
	for i := range code {
		code[i] = g.random.Uint32N(uint32(g.n))
		pending[code[i]]++
	}
	cursor := slices.Index(pending, 0)
	leaf := cursor
	for _, parent := range code {
		g.edge(leaf, int(parent))
		pending[parent]--
		if pending[parent] == 0 && int(parent) < cursor {
			leaf = int(parent)
		} else {
			cursor += 1 + slices.Index(pending[cursor+1:], 0)
			leaf = cursor
		}
	}
	g.edge(leaf, g.n-1)
	return nil
}

func stars(g drawing) error {
	span := g.degree + 1
	for v := 1; v < g.n; v++ {
		g.edge((v-1)/span*span, v)
	}
	return nil
}

// planar puts each new vertex into a random face, and joins it to the corners.
func planar(g drawing) error {
	g.edge(0, 1)
	g.edge(1, 2)
	g.edge(0, 2)
	faces := append(make([][3]uint32, 0, 2*g.n), [3]uint32{0, 1, 2})
	for v := uint32(3); int(v) < g.n; v++ {
		face := &faces[g.random.IntN(len(faces))]
		for _, corner := range face {
			g.edge(int(corner), int(v))
		}
		faces = append(faces, [3]uint32{v, face[1], face[2]}, [3]uint32{face[0], v, face[2]})
		face[2] = v
	}
	return nil
}

// preferential picks an old vertex in proportion to its degree by picking an end of an edge.
func preferential(g drawing) error {
	each := max(1, g.degree/2)
	ends := make([]uint32, 0, 2*each*g.n)
	for v := 1; v < g.n; v++ {
		old := len(ends)
		for next := 0; len(ends)-old < 2*min(each, v); next++ {
			target := uint32(next)
			if v > each {
				target = ends[g.random.IntN(old)]
			}
			if !slices.Contains(ends[old:], target) {
				ends = append(ends, target, uint32(v))
				g.edge(int(target), v)
			}
		}
	}
	return nil
}

func dense(g drawing) error { return gen.Gnp(&edgeSink{edge: g.edge}, g.n, 0.5, g.random) }

func sparseRandom(g drawing) error {
	return gen.Gnp(&edgeSink{edge: g.edge}, g.n, min(1, float64(g.degree)/float64(g.n-1)), g.random)
}

// edgeSink passes on the edges of a gonum generator without storing them.
type edgeSink struct {
	nodes int64
	edge  func(a, b int)
}

func (s *edgeSink) NewNode() graph.Node                { return simple.Node(s.nodes) }
func (s *edgeSink) AddNode(graph.Node)                 { s.nodes++ }
func (s *edgeSink) NewEdge(a, b graph.Node) graph.Edge { return simple.Edge{F: a, T: b} }
func (s *edgeSink) SetEdge(e graph.Edge)               { s.edge(int(e.From().ID()), int(e.To().ID())) }

// In a haystack the first vertices are the hubs, and the examples. Each leaf is
// red or blue, and every second hub has one leaf that is both. No relation is
// small enough to start from, so checking a hub reads a constant share of its leaves.
const (
	haystackName    = "haystack"
	haystackHubs    = 20
	haystackFormula = "exists z (E(x1, z) & red(z) & blue(z))"
)

func haystack(g drawing) error {
	if g.n < 3*haystackHubs {
		return errors.New("a haystack needs at least 60 vertices")
	}
	for v := haystackHubs; v < g.n; v++ {
		g.edge(v%haystackHubs, v)
	}
	return nil
}
