package exact_test

import (
	"fmt"
	"testing"

	"folearn/bench"
	"folearn/erm/exact"
	"folearn/erm/learn"
	"folearn/logic"
)

// plantedProblem returns noisy examples of the usual formula of a graph.
func plantedProblem(b *testing.B, g bench.Graph, examples int, noise float64) *learn.Problem {
	b.Helper()
	s, err := g.Build()
	if err != nil {
		b.Fatal(err)
	}
	planting := g.Planting()
	planting.Train, planting.Noise = examples, noise
	planted, err := planting.Plant(b.Context(), s)
	if err != nil {
		b.Fatal(err)
	}
	p := &learn.Problem{Sample: learn.Sample{Arity: planted.Train.Arity}}
	if p.Structure, p.Sample.Elements, err = planted.Train.Resolve(s); err != nil {
		b.Fatal(err)
	}
	for _, label := range planted.Train.Labels {
		p.Sample.Positive = append(p.Sample.Positive, label == "true")
	}
	return p
}

func BenchmarkLearn(b *testing.B) {
	for _, task := range []struct {
		name             string
		graph            bench.Graph
		examples, params int
	}{
		{"regular", bench.Graph{Family: "regular", Size: 100_000, Degree: 4, Colours: 2}, 1000, 1},
		{"plain", bench.Graph{Family: "regular", Size: 100_000, Degree: 4}, 1000, 1},
		{"pair", bench.Graph{Family: "regular", Size: 100_000, Degree: 4, Colours: 1}, 200, 2},
		{"grid", bench.Graph{Family: "grid", Size: 100_000, Colours: 1}, 1000, 1},
		{"tree", bench.Graph{Family: "tree", Size: 100_000, Colours: 2}, 1000, 1},
		{"hubs1k", bench.Graph{Family: "stars", Size: 10_000, Degree: 1000, Colours: 2}, 1000, 1},
		{"hubs10k", bench.Graph{Family: "stars", Size: 100_000, Degree: 10_000, Colours: 2}, 1000, 1},
		{"hubs100k", bench.Graph{Family: "stars", Size: 1_000_000, Degree: 100_000, Colours: 2}, 1000, 1},
		{"planar", bench.Graph{Family: "planar", Size: 10_000, Colours: 1}, 300, 1},
		{"preferential", bench.Graph{Family: "preferential", Size: 10_000, Degree: 2, Colours: 1}, 300, 1},
	} {
		for _, language := range []learn.Logic{learn.FOCN, learn.FO} {
			b.Run(task.name+"/"+string(language), func(b *testing.B) {
				p := plantedProblem(b, task.graph, task.examples, 0.05)
				p.Logic, p.Rank, p.Params = language, 2, task.params
				for b.Loop() {
					h, err := exact.Learn(b.Context(), p, exact.Options{})
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(h.Floor), "errors")
					b.ReportMetric(float64(logic.Size(h.Formula)), "atoms")
				}
			})
		}
	}
}

// Seed 3 has a parameter that is near almost all wrong labels, so that every other element is tried beside it.
func BenchmarkPlanarPairs(b *testing.B) {
	for _, g := range []bench.Graph{{Size: 100_000, Seed: 1}, {Size: 1_000_000, Seed: 1}, {Size: 100_000, Seed: 3}} {
		b.Run(fmt.Sprintf("size=%d/seed=%d", g.Size, g.Seed), func(b *testing.B) {
			g.Family = "planar"
			p := plantedProblem(b, g, 500, 0.1)
			p.Rank, p.Params = 2, 2
			for b.Loop() {
				h, err := exact.Learn(b.Context(), p, exact.Options{Epsilon: 0.02})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(h.Floor), "floor")
			}
		})
	}
}
