package bench

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"folearn/erm"
	"folearn/logic"
	"folearn/structure"
)

func build(t *testing.T, g Graph) *structure.Structure {
	t.Helper()
	s, err := g.Build()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// shape returns the numbers of edges and components, and the least and greatest degree.
func shape(s *structure.Structure) (edges, components, least, most int) {
	e, g := s.Relation("E", 2), simple.NewUndirectedGraph()
	least = s.Size()
	for v := range structure.Element(s.Size()) {
		g.AddNode(simple.Node(v))
		least = min(least, e.At(0, v).Len())
	}
	for f := range structure.Fact(e.Len()) {
		g.SetEdge(simple.Edge{F: simple.Node(e.Tuple(f)[0]), T: simple.Node(e.Tuple(f)[1])}) // panics on a loop
	}
	return e.Len() / 2, len(topo.ConnectedComponents(g)), least, e.MaxDegree(0)
}

func TestFamilies(t *testing.T) {
	const n, open = 256, -1
	want := map[string][4]int{ // as shape returns them
		"path": {n - 1, 1, 1, 2}, "grid": {2 * 16 * 15, 1, 2, 4}, "tree": {n - 1, 1, 1, open},
		"regular": {2 * n, open, 4, 4}, "loglog": {3 * n / 2, open, 3, 3}, "log": {4 * n, 1, 8, 8},
		"stars": {n - 1, 1, 1, n - 1}, "planar": {3*n - 6, 1, 3, open}, "preferential": {2*n - 3, 1, 2, open},
		"haystack": {n - 20, 20, 1, 12},
	}
	meanDegree := map[string]float64{"random": 4, "dense": n / 2}
	for _, f := range slices.DeleteFunc(Families(), func(f Family) bool { return f.Name == StringFamily }) {
		for seed := range uint64(3) {
			var got [4]int
			got[0], got[1], got[2], got[3] = shape(build(t, Graph{Family: f.Name, Size: n, Colours: 2, Seed: seed}))
			if mean, isRandom := meanDegree[f.Name]; isRandom {
				if ratio := 2 * float64(got[0]) / n / mean; math.Abs(ratio-1) > 0.2 {
					t.Errorf("%s has %d edges", f.Name, got[0])
				}
			} else if !slices.EqualFunc(got[:], new(want[f.Name])[:], func(a, b int) bool { return a == b || b == open }) {
				t.Errorf("%s, seed %d: got %v, want %v", f.Name, seed, got, want[f.Name])
			}
		}
	}
}

func TestSmallRegularGraphsAreRegular(t *testing.T) {
	for seed := range uint64(200) {
		n := 8 + 2*int(seed%5)
		if _, _, least, most := shape(build(t, Graph{Family: "regular", Size: n, Degree: n / 2, Seed: seed})); least != n/2 ||
			most != n/2 {
			t.Fatalf("seed %d: degrees from %d to %d on %d vertices", seed, least, most, n)
		}
	}
}

func TestPlantedLabels(t *testing.T) {
	for _, g := range []Graph{
		{Family: "regular", Size: 2000, Colours: 2},
		{Family: "regular", Size: 2000, Weights: true},
		{Family: "haystack", Size: 2000, Colours: 2},
	} {
		s, p := build(t, g), g.Planting()
		p.Train, p.Test, p.Noise = 1000, 200, 0.1
		planted, err := p.Plant(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		m := erm.NewModel(planted.Formula)
		train, _ := m.Score(t.Context(), s, planted.Train)
		test, _ := m.Score(t.Context(), s, planted.Test)
		if planted.Positives != 500 || train.Errors() < 70 || train.Errors() > 130 || test.Errors() != 0 ||
			test.Examples() != 200 {
			t.Errorf("%v: %d positives, %d flipped labels, %d test errors", g, planted.Positives, train.Errors(), test.Errors())
		}
		if again, _ := p.Plant(t.Context(), build(t, g)); !slices.Equal(again.Train.Names, planted.Train.Names) {
			t.Errorf("%v: the same seed gave other examples", g)
		}
	}
}

func TestSummarise(t *testing.T) {
	run := func(task, system, status string, wall float64) Run {
		return Run{Task: task, System: system, Measurement: Measurement{Status: status, Usage: Usage{Wall: wall}}}
	}
	var got []string
	for _, s := range Summarise([]Run{
		run("a", Ours, "ok", 1), run("a", "p", "ok", 2), run("a", "q", "crashed", 0.1),
		run("b", Ours, "ok", 4), run("b", "p", "timeout", 128), run("b", "q", "ok", 32),
	}) {
		got = append(got, fmt.Sprintf("%s %d %.0f %.0f %.0f", s.System, s.Tasks, s.Wall, s.Slowdown, s.LeastSlowdown))
	}
	if want := []string{"folearn 2 2 1 1", "p 2 16 8 2", "q 1 32 8 8", "fastest peer 2 8 4 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlot(t *testing.T) {
	s := Sweep{Axis: SizeAxis, Values: []int{1000, 1_000_000}, Learners: []string{"search", Naive}}
	estimate := Measurement{Status: Estimated, Usage: Usage{Wall: 10}}
	for _, points := range [][]Point{nil, {{Value: 1000, Learner: Naive, Measurement: estimate}}} {
		var svg, picture bytes.Buffer
		if err := s.Plot(&svg, "svg", points); err != nil || !strings.Contains(svg.String(), ">1M<") {
			t.Errorf("the SVG lacks the axis: %v", err)
		}
		if err := s.Plot(&picture, "png", points); err != nil {
			t.Fatal(err)
		}
		if _, err := png.DecodeConfig(&picture); err != nil {
			t.Error(err)
		}
	}
}

func TestLearnersLookDifferent(t *testing.T) {
	s, seen := Sweep{Learners: slices.Sorted(maps.Keys(learnerFlags))}, map[string]string{}
	for _, learner := range s.Learners {
		_, glyph := s.style(learner)
		look := fmt.Sprintf("%v %T", glyph.Color, glyph.Shape)
		if other, ok := seen[look]; ok {
			t.Errorf("%s and %s are drawn alike", learner, other)
		}
		seen[look] = learner
	}
}

func ExamplePlanting() {
	ctx := context.Background()
	s, _ := Graph{Family: "grid", Size: 10_000, Colours: 2}.Build()
	planted, _ := Planting{Formula: logic.MustParse("exists z (E(x1, z) & red(z))"), Train: 200, Test: 200}.Plant(ctx, s)
	result, _ := erm.Fit(ctx, s, planted.Train, erm.Options{Test: planted.Test})
	fmt.Println(result.Model.Size(), "atoms,", result.Test.Errors(), "test errors")
	// Output: 2 atoms, 0 test errors
}
