// Package bench makes learning tasks of any size and measures folearn on them.
//
// [Graph] builds a coloured graph from one of the [Families], and [Planting]
// labels its vertices by a formula. [Sweep] measures how learning scales, and
// [Suite] runs folearn and other programs on folders of tasks.
package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/structure/document"
	"folearn/structure"
)

// The limits of [Graph.Build].
const (
	MaxSize    = 100_000_000
	MaxEdges   = 400_000_000
	MaxColours = 64
)

// colourShare is the chance that a vertex has a colour, whatever others it has.
const colourShare = 0.3

// Graph describes a random graph with the symmetric edge relation E.
type Graph struct {
	Family string
	Size   int // the number of vertices
	Degree int // for the families that take one; 0 means their default
	// Colours is the number of unary relations: red, blue, green, colour4, ...
	Colours int
	// Weights gives each vertex x a weight a(x), and each edge a weight
	// b(x, y): whole numbers from 1 to 9.
	Weights bool
	// Prefix goes before a vertex's number, which counts from 1, in its name.
	Prefix string
	Seed   uint64
}

// Check returns an error if g cannot be built.
func (g Graph) Check() error {
	_, err := g.family()
	return err
}

func (g Graph) family() (Family, error) {
	all := Families()
	i := slices.IndexFunc(all, func(f Family) bool { return f.Name == g.Family })
	if i < 0 {
		names := lists.Map(all, func(f Family) string { return f.Name })
		return Family{}, fmt.Errorf("no family is named %q; there are %s", g.Family, strings.Join(names, ", "))
	}
	f := all[i]
	switch {
	case g.Size < 4 || g.Size > MaxSize:
		return f, fmt.Errorf("the size must be from 4 to %d", MaxSize)
	case g.Degree != 0 && f.Degree == 0:
		return f, fmt.Errorf("a degree has no effect on the family %s", f.Name)
	case g.Degree < 0 || g.Degree >= g.Size:
		return f, errors.New("the degree must be positive and below the size")
	case f.pairs(float64(g.Size), float64(cmp.Or(g.Degree, f.Degree))) > MaxEdges:
		return f, fmt.Errorf("this graph would have more than %d edges", MaxEdges)
	case g.Colours < 0 || g.Colours > MaxColours:
		return f, fmt.Errorf("the number of colours must be from 0 to %d", MaxColours)
	case f.Name == haystackName && g.Colours != 2:
		return f, errors.New("a haystack has two colours")
	}
	return f, nil
}

// Build returns the graph. The same description always gives the same graph.
func (g Graph) Build() (*structure.Structure, error) {
	f, err := g.family()
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(g.Seed, 1))
	if f.Name == StringFamily {
		return randomString(g.Size, random)
	}
	b := structure.NewBuilder()
	g.addVertices(b)
	if err := f.edges(drawing{g.Size, cmp.Or(g.Degree, f.Degree), random, g.edgeAdder(b)}); err != nil {
		return nil, err
	}
	if f.Name == haystackName {
		colourHaystack(b, g.Size, random)
		g.Colours = 0
	}
	g.decorate(b)
	return b.Build()
}

func randomString(size int, random *rand.Rand) (*structure.Structure, error) {
	text := make([]byte, size)
	for i := range text {
		text[i] = "acgt"[random.Uint32()%4]
	}
	b, err := document.NewString(text)
	if err != nil {
		return nil, err
	}
	return b.Build()
}

// Decorate returns s with g's colours and vertex weights, so that a formula
// can be planted in a real graph.
func (g Graph) Decorate(s *structure.Structure) (*structure.Structure, error) {
	if g.Colours < 0 || g.Colours > MaxColours {
		return nil, fmt.Errorf("the number of colours must be from 0 to %d", MaxColours)
	}
	for i := range g.Colours {
		if s.Relation(colourName(i), 1) != nil {
			return nil, fmt.Errorf("the graph has the colour %s already", colourName(i))
		}
	}
	b := s.Extend()
	g.decorate(b)
	return b.Build()
}

func (g Graph) addVertices(b *structure.Builder) {
	if g.Prefix == "" {
		b.Numbered(g.Size)
		return
	}
	b.Grow(g.Size)
	name := []byte(g.Prefix)
	for v := range int64(g.Size) {
		name = strconv.AppendInt(name[:len(g.Prefix)], v+1, 10)
		b.ElementBytes(name)
	}
}

func (g Graph) edgeAdder(b *structure.Builder) func(u, v int) {
	edges := b.Relation("E", 2)
	edges.Undirected()
	if !g.Weights {
		return func(u, v int) { edges.Add(structure.Element(u), structure.Element(v)) }
	}
	weight, random := edges.Weight("b", structure.Number), rand.New(rand.NewPCG(g.Seed, 2))
	return func(u, v int) {
		weight.SetRowInt(edges.Add(structure.Element(u), structure.Element(v)), 1+random.Int64N(9))
	}
}

func colourName(i int) string {
	if named := []string{"red", "blue", "green"}; i < len(named) {
		return named[i]
	}
	return "colour" + strconv.Itoa(i+1)
}

func (g Graph) decorate(b *structure.Builder) {
	random, n := rand.New(rand.NewPCG(g.Seed, 3)), structure.Element(b.Size())
	for i := range g.Colours {
		colour := b.Relation(colourName(i), 1)
		for v := range n {
			if random.Float64() < colourShare {
				colour.Add(v)
			}
		}
	}
	if g.Weights {
		weight := b.Attribute("a", structure.Number)
		for v := range n {
			weight.SetInt(v, 1+random.Int64N(9))
		}
	}
}

func colourHaystack(b *structure.Builder, n int, random *rand.Rand) {
	var needles []int
	for hub := 0; hub < haystackHubs; hub += 2 {
		needles = append(needles, hub+haystackHubs*(1+random.IntN(n/haystackHubs-1)))
	}
	colours := []*structure.RelationBuilder{b.Relation("red", 1), b.Relation("blue", 1)}
	for v := haystackHubs; v < n; v++ {
		first := random.IntN(2)
		colours[first].Add(structure.Element(v))
		if slices.Contains(needles, v) {
			colours[1-first].Add(structure.Element(v))
		}
	}
}
