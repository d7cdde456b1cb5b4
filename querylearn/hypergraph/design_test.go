package hypergraph

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

func plan(tb testing.TB, spec Spec) *Design {
	tb.Helper()
	d, err := Plan(tb.Context(), spec)
	if err != nil {
		tb.Fatal(spec, err)
	}
	return d
}

func decode(tb testing.TB, d *Design, positive []bool) *Decoding {
	tb.Helper()
	got, err := d.Decode(tb.Context(), positive)
	if err != nil {
		tb.Fatal(err)
	}
	return got
}

func same(a, b []Edge) bool { return slices.EqualFunc(sorted(a), sorted(b), slices.Equal) }

// everyHypergraph visits the Sperner hypergraphs within spec.
func everyHypergraph(spec Spec, visit func([]Edge)) {
	var sets []Edge
	for size := 1; size <= spec.Rank; size++ {
		for _, set := range combin.Combinations(spec.Items, size) {
			sets = append(sets, set)
		}
	}
	var extend func(edges []Edge, from int)
	extend = func(edges []Edge, from int) {
		visit(edges)
		for i := from; i < len(sets) && len(edges) < spec.Edges; i++ {
			if !sets[i].holdsAny(edges) {
				extend(append(edges, sets[i]), i+1)
			}
		}
	}
	extend(nil, 0)
}

// shapes names the kinds of hidden hypergraph that trials draw.
var shapes = []string{"disjoint", "singles", "masked", "fewer", "star", "crowded"}

func draw(rng *rand.Rand, spec Spec, shape string) []Edge {
	var items []int
	for len(items) < min(spec.Items, spec.Edges*spec.Rank+1) {
		if item := rng.IntN(spec.Items); !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	var edges []Edge
	for i := range spec.Edges {
		e, last := Edge(slices.Clone(items[i*spec.Rank:][:spec.Rank])), i == spec.Edges-1
		switch {
		case shape == "fewer" && last:
			continue
		case shape == "singles" || shape == "fewer" || shape == "masked" && !last:
			e = e[:1]
		case shape == "star":
			copy(e, items[:spec.Rank-1])
		case shape == "crowded":
			for j, at := range rng.Perm(min(len(items), spec.Rank+2))[:spec.Rank] {
				e[j] = items[at]
			}
			e = e[:max(1, spec.Rank-rng.IntN(4)/3)]
		}
		slices.Sort(e)
		if !e.holdsAny(edges) {
			edges = append(slices.DeleteFunc(edges, e.within), e)
		}
	}
	return edges
}

func TestExactDesignsDecodeEveryHypergraph(t *testing.T) {
	var designs []*Design
	for _, spec := range []Spec{
		{Items: 2, Edges: 1, Rank: 2}, {Items: 4, Edges: 6, Rank: 3}, {Items: 5, Edges: 3, Rank: 3},
		{Items: 8, Edges: 2, Rank: 2}, {Items: 9, Edges: 3, Rank: 2}, {Items: 8, Edges: 2, Rank: 3},
		{Items: 60, Edges: 2, Rank: 1}, {Items: 64, Edges: 1, Rank: 2}, {Items: 9, Edges: 2, Rank: 2, PoolSize: 3},
	} {
		designs = append(designs, plan(t, spec))
	}
	// So few items never call for hashing, which must be covered too.
	hashed := &code{Degree: 2, Layers: 5, Inner: family{Symbols: 4, Subsets: 2}}
	hashed.prepare(Spec{Items: 16, Edges: 2, Rank: 2})
	for _, d := range append(designs, &Design{hashed.spec, hashed}) {
		everyHypergraph(d.spec, func(edges []Edge) {
			if got := decode(t, d, d.Results(edges)); got.Verdict != Unique || !same(got.Edges, edges) {
				t.Fatalf("%+v, %s: hid %v, got %+v", d.spec, d.Construction(), edges, got)
			}
		})
	}
}

func TestHighRankIsDecodedWithoutTryingEverySet(t *testing.T) {
	d, rng := plan(t, Spec{Items: 60, Edges: 2, Rank: maxRank}), rand.New(rand.NewPCG(4, 4))
	for _, shape := range []string{"disjoint", "crowded"} {
		edges := draw(rng, d.spec, shape)
		if got := decode(t, d, d.Results(edges)); !same(got.Edges, edges) {
			t.Errorf("%s: hid %v, got %+v", d.Construction(), edges, got)
		}
	}
}

func TestFamiliesAreCoverFree(t *testing.T) {
	for _, c := range []struct {
		f    family
		s, r int
	}{
		{trimmed(affinePlanes(), 8, 2, 2), 2, 2}, {trimmed(inversivePlane(3), 10, 3, 2), 3, 2},
		{trimmed(inversivePlane(4), 13, 3, 2), 3, 2}, {trimmed(inversivePlane(5), 19, 3, 2), 3, 2}, {greedyFamily(9, 2, 3), 2, 3},
		{trimmed(wittDesign(1), 21, 4, 1), 4, 1}, {trimmed(wittDesign(2), 21, 3, 2), 3, 2}, {trimmed(wittDesign(3), 13, 3, 3), 3, 3},
		{trimmed(wittDesign(4), 11, 4, 4), 4, 4},
	} {
		blocks := make([]uint64, len(c.f.Blocks))
		for i, block := range c.f.Blocks {
			for _, symbol := range block {
				blocks[i] |= 1 << symbol
			}
		}
		outs := masks(c.f.Symbols, c.s)
		for _, in := range masks(c.f.Symbols, c.r) {
			for _, out := range outs {
				if in&out == 0 && !slices.ContainsFunc(blocks, func(b uint64) bool { return b&in == in && b&out == 0 }) {
					t.Fatalf("%d symbols: no block has %b without %b", c.f.Symbols, in, out)
				}
			}
		}
	}
}

func TestWittDesignsHoldEachSubsetOnce(t *testing.T) {
	for r := 1; r <= 4; r++ {
		seen, visits := map[uint64]bool{}, 0
		for _, block := range wittDesign(r) {
			for _, places := range combin.Combinations(len(block), r+1) {
				var subset uint64
				for _, at := range places {
					subset |= 1 << block[at]
				}
				seen[subset], visits = true, visits+1
			}
		}
		if want := combin.Binomial(r+20, r+1); len(seen) != want || visits != want {
			t.Errorf("rank %d: %d subsets in %d places, want %d", r, len(seen), visits, want)
		}
	}
}

func TestFieldsHaveNoZeroDivisorsAndDistribute(t *testing.T) {
	for _, q := range []int{4, 7, 8, 9, 16, 25, 27, 49} {
		f := newField(q)
		for a := 1; a < q; a++ {
			for b := 1; b < q; b++ {
				if c := (a + 3*b) % q; f.mul(a, b) == 0 || f.mul(a, f.add(b, c)) != f.add(f.mul(a, b), f.mul(a, c)) {
					t.Fatalf("GF(%d) fails at %d, %d, %d", q, a, b, c)
				}
			}
		}
	}
}

func TestPoolCounts(t *testing.T) {
	for _, c := range []struct{ n, s, r, bound, exact, random int }{
		{100, 2, 2, 24, 126, 102}, {1000, 3, 2, 55, 884, 252}, {1000, 3, 3, 80, 3344, 747}, {10000, 5, 2, 121, 2730, 730},
	} {
		spec := Spec{Items: c.n, Edges: c.s, Rank: c.r}
		exact := plan(t, spec).Pools()
		spec.Failure = 0.01
		if random := planRandom(spec).Pools; spec.LowerBound() != c.bound || exact > c.exact || random > c.random {
			t.Errorf("%+v: bound %d, exact %d, randomised %d", c, spec.LowerBound(), exact, random)
		}
	}
}

func TestWrongResultsAndCappedPools(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, spec := range []Spec{
		{Items: 300, Edges: 2, Rank: 2, Errors: 2},
		{Items: 200, Edges: 2, Rank: 2, PoolSize: 40},
		{Items: 500, Edges: 3, Rank: 1, Errors: 1, PoolSize: 32},
		{Items: 300, Edges: 3, Rank: 2, Errors: 1, Failure: 1e-4},
		{Items: 300, Edges: 3, Rank: 2, PoolSize: 100, Failure: 1e-4},
	} {
		d := plan(t, spec)
		var pools []Edge
		for _, items := range d.Members() {
			if pools = append(pools, slices.Clone(items)); len(items) > spec.capacity() {
				t.Fatalf("%+v: a pool has %d items", spec, len(items))
			}
		}
		for trial := range 30 {
			edges := draw(rng, spec, shapes[trial%len(shapes)])
			positive := make([]bool, len(pools))
			for pool, items := range pools {
				positive[pool] = items.holdsAny(edges)
			}
			for i := range spec.Errors {
				showing := d.layout.holding(edges[0])
				pool := []int{showing[rng.IntN(len(showing))], rng.IntN(len(pools))}[(trial/len(shapes)+i)%2]
				positive[pool] = !positive[pool]
			}
			if got := decode(t, d, positive); !same(got.Edges, edges) {
				t.Fatalf("%+v: hid %v, got %+v", spec, edges, got)
			}
		}
	}
}

// Single items that collide with a pair in as many layers as they can leave it barely in sight.
func TestEdgeThatOthersMostlyHide(t *testing.T) {
	d := plan(t, Spec{Items: 1000, Edges: 3, Rank: 2})
	c, edges := d.layout.(*code), []Edge{{123, 877}}
	for range 2 {
		hidden := func(item int) (layers int) {
			for layer := range c.Layers {
				hides := func(e Edge) bool { return c.image(e, layer).within(c.image(edges[0], layer)) }
				if hides(Edge{item}) || slices.ContainsFunc(edges[1:], hides) {
					layers++
				}
			}
			return layers
		}
		worst := 0
		for item := range d.spec.Items {
			if !slices.Contains(edges[0], item) && hidden(item) > hidden(worst) {
				worst = item
			}
		}
		edges = append(edges, Edge{worst})
	}
	if got := decode(t, d, d.Results(edges)); !same(got.Edges, edges) {
		t.Errorf("hid %v, got %+v", edges, got)
	}
}

func TestRandomisedDesignsRarelyFail(t *testing.T) {
	spec := Spec{Items: 100, Edges: 2, Rank: 2, Failure: 0.01}
	for _, shape := range shapes {
		if failed, _ := trials(t, spec, shape, 200); failed > 2 {
			t.Errorf("%s: %d of 200 trials failed", shape, failed)
		}
	}
}

// trials draws a fresh design and hypergraph each time.
func trials(tb testing.TB, spec Spec, shape string, n int) (failed, several int) {
	rng := rand.New(rand.NewPCG(2, 2))
	pools := planRandom(spec)
	for range n {
		pools.spec.Seed = rng.Uint64()
		d, edges := &Design{pools.spec, pools}, draw(rng, spec, shape)
		got := decode(tb, d, d.Results(edges))
		if !same(got.Edges, edges) {
			failed++
		}
		if got.Verdict == Several {
			several++
		}
	}
	return failed, several
}

func TestResultsThatFitNothing(t *testing.T) {
	edges := []Edge{{3, 50}, {7, 90}}
	for _, failure := range []float64{0, 0.01} {
		d := plan(t, Spec{Items: 100, Edges: 2, Rank: 2, Failure: failure})
		positive := d.Results(edges)
		flipped := d.layout.holding(edges[0])[0]
		positive[flipped] = false
		got := decode(t, d, positive)
		if got.Verdict != None || len(got.Edges) != 0 || !same(got.Closest, edges) || got.FollowUp[0].Repeat != flipped {
			t.Errorf("one wrong result: %+v", got)
		}
		if got := decode(t, d, d.Results(append(edges, Edge{11, 12}, Edge{20, 70}))); got.Verdict != None ||
			len(got.FollowUp) == 0 {
			t.Errorf("too many edges: %+v", got)
		}
	}
}

func TestFollowUpPoolsSeparateRivals(t *testing.T) {
	spec := Spec{Items: 30, Edges: 2, Rank: 2}
	d := &Design{spec, &randomPools{Pools: 16, Density: fullDensity / 2, spec: spec}}
	got := decode(t, d, d.Results([]Edge{{4, 9}}))
	if got.Verdict != Several {
		t.Fatalf("16 pools cannot decide, but got %+v", got)
	}
	for _, rival := range got.Rivals {
		separates := func(f FollowUp) bool {
			var pool Edge
			for item := range spec.Items {
				if slices.Contains(f.Items, item) != f.AllBut {
					pool = append(pool, item)
				}
			}
			return pool.holdsAny(got.Edges) == f.Positive && pool.holdsAny(rival) != f.Positive
		}
		if !slices.Equal(d.Results(rival), d.Results(got.Edges)) || !slices.ContainsFunc(got.FollowUp, separates) {
			t.Errorf("rival %v of %v, follow-up %+v", rival, got.Edges, got.FollowUp)
		}
	}
}

// A laboratory may decode long after it pipetted, so stored pools never change.
func TestStoredDesignsKeepTheirPools(t *testing.T) {
	for name, want := range map[string][]int{
		"exact":  {5, 15, 17, 18, 29, 49, 56, 82, 89, 93, 94, 98, 100, 102, 105, 107, 109, 111, 114, 118, 122},
		"random": {12, 24, 37, 47, 56, 68, 69, 79, 81},
	} {
		data, err := os.ReadFile("testdata/" + name + "-v1.json")
		if err != nil {
			t.Fatal(err)
		}
		var d Design
		if err := json.Unmarshal(data, &d); err != nil {
			t.Fatal(err)
		}
		if got := d.layout.holding(Edge{17, 42, 93}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the items are in pools %#v", name, got)
		}
		newer := strings.Replace(string(data), `"version":1`, `"version":2`, 1)
		if err := json.Unmarshal([]byte(newer), &d); err == nil || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("a newer version gives %v", err)
		}
	}
}

func TestCancelledWorkGivesNoAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, failure := range []float64{0, 0.01} {
		spec := Spec{Items: 100, Edges: 2, Rank: 2, Failure: failure}
		d := plan(t, spec)
		_, planning := Plan(ctx, spec)
		if _, err := d.Decode(ctx, d.Results([]Edge{{1, 2}})); !errors.Is(err, context.Canceled) ||
			!errors.Is(planning, context.Canceled) {
			t.Errorf("got %v and %v", planning, err)
		}
	}
}

func TestRequestsPastTheLimits(t *testing.T) {
	for want, spec := range map[string]Spec{
		"over a million pools": {Items: maxItems, Edges: maxEdges, Rank: maxRank, Failure: 0.01},
		"too many to hold":     {Items: maxItems, Edges: 3, Rank: 2, Failure: 0.01, PoolSize: 1_000_000},
	} {
		if _, err := Plan(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", spec, err)
		}
	}
}
