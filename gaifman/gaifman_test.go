package gaifman

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"folearn/logic"
	"folearn/structure"
)

// Package exact compares types with their definition, through the optimum that
// they give. These tests compare the ways of computing them with each other.

var cases = flag.Int("cases", 30, "random structures on which to compare types")

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomStructure is sparse but for two hubs. With arity 3 its facts are wide.
func randomStructure(random *rand.Rand, size, arity int) *structure.Structure {
	b := structure.NewBuilder()
	for i := range size {
		if e := b.Element(fmt.Sprint("v", i)); random.IntN(4) == 0 {
			b.Relation("red", 1).Add(e)
		}
	}
	for i := range size {
		tuple := make([]structure.Element, arity)
		for j := range tuple {
			tuple[j] = structure.Element(random.IntN(size))
		}
		if i%2 == 0 {
			tuple[0] = structure.Element(i % 4 / 2)
		}
		if i%2 == 0 || random.IntN(arity) == 0 {
			b.Relation("e", arity).Add(tuple...)
		}
	}
	return check(b.Build())
}

func TestHubsDoNotChangeTypes(t *testing.T) {
	for seed := range uint64(12) {
		s := randomStructure(rand.New(rand.NewPCG(seed, 0)), 24, 2+int(seed%2))
		plain, sharing := NewTyper(t.Context(), s, Options{}), NewTyper(t.Context(), s, Options{HubDegree: 3})
		forward, back := map[Type]Type{}, map[Type]Type{}
		for pair := range structure.Element(24 * 24) {
			a, b := plain.Of(2, pair/24, pair%24), sharing.Of(2, pair/24, pair%24)
			if forward[a] == 0 && back[b] == 0 {
				forward[a], back[b] = b, a
			}
			if forward[a] != b {
				t.Fatalf("seed %d: the partitions differ at (%d, %d)", seed, pair/24, pair%24)
			}
		}
	}
}

func TestPrefixesAgreeWithWalking(t *testing.T) {
	for seed := range uint64(*cases) {
		random := rand.New(rand.NewPCG(seed, 4))
		size := 6 + random.IntN(60)
		s := randomStructure(random, size, 2)
		if seed%2 == 0 {
			s = denseStructure(random, size)
		}
		o := Options{HubDegree: 2 + random.IntN(6), Cut: seed%5 == 0}
		o.Groups = check(check(TakeCensus(t.Context(), s, 2, 1, o)).Groups(t.Context(), random.IntN(4)))
		typer, tuple := NewTyper(t.Context(), s, o), make([]structure.Element, 2+random.IntN(3))
		typer.walker.capacity = []int{-1 << 20, 1 << 20, 1 << 20}[seed%3] // the first forgets at each call
		for range 60 {
			for i := random.IntN(len(tuple)); i < len(tuple); i++ {
				tuple[i] = structure.Element(random.IntN(size))
			}
			typer.walker.Trim()
			vertices := typer.walker.lookUp(nil, tuple)
			got := typer.byPrefixes(vertices)
			if got != typer.typeOf(2, vertices, typer.atomicPart(got)) || typer.atomicPart(got) != typer.Of(0, tuple...) {
				t.Fatalf("seed %d: the types of %v differ", seed, tuple)
			}
		}
	}
}

// denseStructure is an undirected graph in which each new vertex joins an old one and some of that one's neighbours.
func denseStructure(random *rand.Rand, size int) *structure.Structure {
	b := structure.NewBuilder()
	b.Numbered(size)
	edges, neighbours := b.Relation("e", 2), make([][]int, size)
	edges.Undirected()
	for v := 1; v < size; v++ {
		parent := random.IntN(v)
		for i, u := range append([]int{parent}, neighbours[parent]...) {
			if i == 0 || random.IntN(len(neighbours[parent])) < 2 {
				edges.Add(structure.Element(u), structure.Element(v))
				neighbours[u], neighbours[v] = append(neighbours[u], v), append(neighbours[v], u)
			}
		}
	}
	return check(b.Build())
}

func TestComposeAgreesWithWalking(t *testing.T) {
	composed := 0
	for seed := range uint64(8) {
		s := randomStructure(rand.New(rand.NewPCG(seed, 1)), 24, 2+int(seed%2))
		typer := NewTyper(t.Context(), s, Options{})
		for pair := range structure.Element(24 * 24) {
			a, b := pair/24, pair%24
			if whole := typer.Of(2, a, b); !typer.linked(whole, 1) {
				if composed++; typer.Compose(typer.Of(2, a), 1, typer.Of(2, b), 1) != whole {
					t.Fatalf("seed %d: (%d, %d) composes to another type", seed, a, b)
				}
			}
		}
	}
	if composed == 0 {
		t.Error("all pairs were linked")
	}
}

func TestBallBoundHolds(t *testing.T) {
	for seed := range uint64(20) {
		s := randomStructure(rand.New(rand.NewPCG(seed, 2)), 200, 2+int(seed%2))
		radius, walker := int(seed%5), NewWalker(s, 0)
		bound := check(BallBound(t.Context(), s, radius))
		for e := range structure.Element(s.Size()) {
			if ball, _ := walker.Ball([]structure.Element{e}, radius); len(ball) > bound {
				t.Fatalf("seed %d: a ball of %d elements, but the bound is %d", seed, len(ball), bound)
			}
		}
	}
}

func withCensus(s *structure.Structure, data []byte) *structure.Structure {
	b := s.Extend()
	b.SetSection(CensusSection, data)
	return check(b.Build())
}

func TestStoredCensus(t *testing.T) {
	s := randomStructure(rand.New(rand.NewPCG(1, 3)), 2*censusChunk, 2)
	data := check(EncodeCensus(t.Context(), s, 3))
	want := check(TakeCensus(t.Context(), s, storedRank, 1, Options{})).ranks

	stored := withCensus(s, data).Tracked()
	if got := check(TakeCensus(t.Context(), stored, storedRank, 1, Options{})).ranks; !reflect.DeepEqual(got, want) ||
		stored.ElementsRead() > 0 {
		t.Errorf("the stored census differs, or %d elements were read", stored.ElementsRead())
	}
	for name, other := range map[string]*structure.Structure{
		"a hidden relation": check(stored.Without("red")),
		"truncated data":    withCensus(s, data[:len(data)-1]),
		"a newer version":   withCensus(s, slices.Concat([]byte("census 2"), data[len("census 1"):])),
	} {
		if decodeCensus(other) != nil {
			t.Errorf("the census was used despite %s", name)
		}
	}
}

func TestCensusOfVersion1(t *testing.T) {
	b := structure.NewBuilder()
	b.AddFact("e", "a", "b")
	s := withCensus(check(b.Build()), []byte("census 1 of 2\n\"e\"/2 1[0 1]\x00\x01\x02\x00\x01\x02\x01\x00\x01\x01"))
	if ranks := decodeCensus(s); len(ranks) != 2 || ranks[0][0].size != 2 || len(ranks[1]) != 2 {
		t.Errorf("got %v", ranks)
	}
}

func TestIsAtomic(t *testing.T) {
	b := structure.NewBuilder()
	for i := range int64(40) {
		e := b.Element(fmt.Sprint("v", i))
		b.Attribute("few", structure.Number).SetInt(e, i%MaxValues)
		b.Attribute("many", structure.Number).SetInt(e, i%(MaxValues+1))
		if i < 5 {
			b.Attribute("serial", structure.Number).SetInt(e, i)
		}
	}
	for _, a := range check(b.Build()).Attributes() {
		if IsAtomic(a) != (a.Name() == "few") {
			t.Errorf("IsAtomic(%s) = %v", a.Name(), IsAtomic(a))
		}
	}
}

func ExampleTyper_Separate() {
	b := structure.NewBuilder()
	b.AddFact("likes", "Ann", "tea")
	b.AddFact("likes", "Ann", "jam")
	b.AddFact("likes", "Bob", "tea")
	ann, bob := b.Element("Ann"), b.Element("Bob")
	s, _ := b.Build()

	t := NewTyper(context.Background(), s, Options{})
	fmt.Println(t.Separate([]Type{t.Of(1, ann)}, []Type{t.Of(1, bob)}, logic.Terms("x")))
	// Output: exists>=2 z1 likes(x, z1)
}

func TestScannerAgreesWithOf(t *testing.T) {
	for seed := range uint64(12) {
		s := randomStructure(rand.New(rand.NewPCG(seed, 0)), 40, 2+int(seed%2))
		typer := NewTyper(t.Context(), s, Options{HubDegree: 4})
		scan := typer.scanner(1)
		for e := range structure.Element(s.Size()) {
			if scan(e) != typer.Of(1, e) {
				t.Fatalf("seed %d: element %d", seed, e)
			}
		}
	}
}

func BenchmarkCensus(b *testing.B) {
	const size = 1_000_000
	random, builder := rand.New(rand.NewPCG(1, 0)), structure.NewBuilder()
	builder.Numbered(size)
	edges, red := builder.Relation("E", 2), builder.Relation("red", 1)
	edges.Undirected()
	for e := range structure.Element(size) {
		edges.Add(e, (e+1)%size)
		edges.Add(e, structure.Element(random.IntN(size)))
		if random.IntN(3) == 0 {
			red.Add(e)
		}
	}
	s := check(builder.Build())
	for b.Loop() {
		check(EncodeCensus(b.Context(), s, 1))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/size, "ns/element")
}

func TestBudgetEndsOnlyCostlyRuns(t *testing.T) {
	s := randomStructure(rand.New(rand.NewPCG(1, 0)), 400, 2)
	for rank, want := range map[int]error{1: nil, 6: ErrTooLarge} {
		ctx := WithBudget(t.Context(), 10_000, 200)
		typer := NewTyper(ctx, s, Options{})
		for e := range structure.Element(s.Size()) {
			typer.Global(typer.Of(rank, e))
			typer.cancelled()
		}
		if err := context.Cause(ctx); !errors.Is(err, want) {
			t.Errorf("rank %d: %v", rank, err)
		}
	}
}
