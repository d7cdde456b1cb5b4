package erm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

// noise is a way to draw a relation t that depends on nothing. Each returns its pairs.
var noise = map[string]func(random *rand.Rand, n int) [][2]int{
	"pairs": func(random *rand.Rand, n int) (pairs [][2]int) {
		for range 3 * n {
			pairs = append(pairs, [2]int{random.IntN(n), random.IntN(n)})
		}
		return pairs
	},
	"symmetric": func(random *rand.Rand, n int) (pairs [][2]int) {
		for range 2 * n {
			a, b := random.IntN(n), random.IntN(n)
			pairs = append(pairs, [2]int{a, b}, [2]int{b, a})
		}
		return pairs
	},
	"function": func(random *rand.Rand, n int) (pairs [][2]int) {
		for a := range n {
			pairs = append(pairs, [2]int{a, random.IntN(n)})
		}
		return pairs
	},
	"permutation": func(random *rand.Rand, n int) (pairs [][2]int) {
		for a, b := range random.Perm(n) {
			pairs = append(pairs, [2]int{a, b})
		}
		return pairs
	},
	"rare values": func(random *rand.Rand, n int) (pairs [][2]int) { // which nothing else mentions
		for range 2 * n {
			pairs = append(pairs, [2]int{random.IntN(n), n + random.IntN(2*n)})
		}
		return pairs
	},
}

// withTarget returns random facts on n elements with the pairs as the relation t, and t's facts as examples.
func withTarget(random *rand.Rand, n int, pairs [][2]int) (*structure.Structure, *load.Examples) {
	b := structure.NewBuilder()
	for e := range n {
		b.AddFact([]string{"red", "blue"}[random.IntN(2)], fmt.Sprint("e", e))
		b.AddFact("knows", fmt.Sprint("e", e), fmt.Sprint("e", random.IntN(n)))
	}
	for _, pair := range pairs {
		b.AddFact("t", fmt.Sprint("e", pair[0]), fmt.Sprint("e", pair[1]))
	}
	s, x := must(b.Build()), &load.Examples{Relation: "t", Arity: 2}
	for r, f := s.Relation("t", 2), 0; f < r.Len(); f++ {
		pair := r.Tuple(structure.Fact(f))
		x.Names, x.Labels = append(x.Names, s.Name(pair[0]), s.Name(pair[1])), append(x.Labels, "true")
	}
	return s, x
}

// leaks are the formulas that would score above chance if a positive saw another structure than a negative.
var leaks = []string{
	"t(x1, x2)", "t(x2, x1)", "exists z t(x1, z)", "exists z t(z, x2)", "exists z (t(x2, z) | t(z, x2) | knows(x2, z))",
	"exists>=2 z t(x1, z)", "exists>=3 z t(x1, z)", "exists>=2 z t(z, x2)", "exists z (t(x1, z) & t(z, x2))",
	"#(z, w).(t(z, w)) % 2 = 0",
}

// No formula tells the labels from what the examples see, if they depend on nothing. That holds
// for drawn negatives, and for given ones that were made from positives or at random.
func TestViewsOfNoiseSayNothing(t *testing.T) {
	const n = 400
	for name, draw := range noise {
		for _, negatives := range []string{"drawn", "changed", "random"} {
			if negatives != "drawn" && (name == "permutation" || name == "rare values") {
				continue // there a negative that sees a fact is rightly rejected
			}
			random := rand.New(rand.NewPCG(11, 12))
			s, x := withTarget(random, n, draw(random, n))
			for i := range x.Len() {
				first, second := x.Tuple(i)[0], fmt.Sprint("e", random.IntN(n))
				if negatives == "random" {
					first = fmt.Sprint("e", random.IntN(n))
				}
				if negatives != "drawn" {
					x.Names, x.Labels = append(x.Names, first, second), append(x.Labels, "false")
				}
			}
			p := erm.ProblemOf(t, s, x)
			for _, formula := range leaks {
				got := balancedAccuracy(p.Sample, must(p.Holds(t.Context(), logic.MustParse(formula))))
				if math.Abs(got-0.5) > 0.06 {
					t.Errorf("%s with %s negatives: %s has the balanced accuracy %.2f", name, negatives, formula, got)
				}
			}
		}
	}
}

func TestNoExampleSeesTheKnownLabelOfItsMirrorImage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s, _ := withTarget(random, 60, [][2]int{{0, 1}})
	var pairs string
	for a := range 57 {
		for b := a + 1; b <= a+3; b++ {
			pairs += fmt.Sprintf("e%[1]d,e%[2]d:%[3]t e%[2]d,e%[1]d:%[3]t ", a, b, random.IntN(2) == 0)
		}
	}
	mirror, x := answering("labelled_true(x2, x1)", nil), examples(pairs)
	r := must(erm.FitWithSearch(t, s, x, erm.Options{KnownLabels: true, Folds: 3}, mirror))
	scored := must(r.Model.Score(t.Context(), s, x))
	for name, score := range map[string]erm.Score{"training": r.Train, "the folds": *r.Test, "Score": scored} {
		if n := score.Counts(1).TP; n > 0 {
			t.Errorf("in %s, %d examples see the label of their mirror image", name, n)
		}
	}
}

func TestFactWithTheDefaultLabelDoesNotSeeItself(t *testing.T) {
	var pairs [][2]int
	for a := range 40 { // the first 20 have three facts each, and the others one
		for b := range 1 + 2*(1-a/20) {
			pairs = append(pairs, [2]int{a, (a + b) % 20})
		}
	}
	s, x := withTarget(rand.New(rand.NewPCG(1, 2)), 40, pairs)
	for i := range x.Labels {
		first, _ := s.Lookup(x.Tuple(i)[0])
		x.Labels[i] = []string{1: "weak", 3: "strong"}[s.Relation("t", 2).At(0, first).Len()]
	}
	p := erm.ProblemOf(t, s, x)
	if slices.Contains(must(p.Holds(t.Context(), logic.MustParse("t(x1, x2)"))), true) {
		t.Error("an example sees its own fact")
	}
}

func balancedAccuracy(sample learn.Sample, accepted []bool) float64 {
	right, all := map[bool]float64{}, map[bool]float64{}
	for i, isPositive := range sample.Positive {
		weight := 1.0
		if sample.Weights != nil {
			weight = sample.Weights[i]
		}
		if all[isPositive] += weight; accepted[i] == isPositive {
			right[isPositive] += weight
		}
	}
	return (right[true]/all[true] + right[false]/all[false]) / 2
}

func TestEachLearnerFindsChanceInNoise(t *testing.T) {
	const n = 60
	for learner, o := range map[string]erm.Options{
		"search":   {Rank: new(1), MaxSize: 3},
		"exact":    {Exact: true, Rank: new(1), Params: new(0)},
		"template": {Template: logic.MustParse("knows(x1, y1) | red(x2)")},
	} {
		for _, name := range []string{"pairs", "symmetric", "function"} {
			random := rand.New(rand.NewPCG(13, 14))
			s, x := withTarget(random, n, noise[name](random, n))
			for i := range x.Len() {
				x.Names, x.Labels = append(x.Names, x.Tuple(i)[0], fmt.Sprint("e", random.IntN(n))), append(x.Labels,
					"false")
			}
			o.Folds, o.Timeout = 2, 150*time.Millisecond // a leak is the first thing that a learner finds
			r := must(erm.Fit(t.Context(), s, x, o))
			if got := r.Test.BalancedAccuracy(); got > 0.5+1.5/math.Sqrt(float64(x.Len())) {
				t.Errorf("%s on %s: %v has the balanced accuracy %.2f over the folds", learner, name, r.Model, got)
			}
		}
	}
}

// teams returns the edges, in one direction, of teams whose members mostly know each other.
func teams(random *rand.Rand, n int) (edges [][2]int) {
	for a := range n {
		for b := a - a%6; b < a; b++ {
			if random.IntN(10) < 7 {
				edges = append(edges, [2]int{a, b})
			}
		}
		if random.IntN(3) == 0 {
			edges = append(edges, [2]int{a, random.IntN(n)})
		}
	}
	random.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	return edges
}

// The folds' recall is that on edges that were really withheld, and their false positives
// are as many as the pairs that the model really accepts, although few pairs were drawn.
func TestFoldsAgreeWithWithheldFacts(t *testing.T) {
	const n, rule = 900, "x1 != x2 & exists>=2 z (t(x1, z) & t(z, x2))"
	random := rand.New(rand.NewPCG(15, 16))
	edges := teams(random, n)
	withheld, known := edges[:len(edges)/10], slices.Clone(edges[len(edges)/10:])
	for _, edge := range known {
		known = append(known, [2]int{edge[1], edge[0]})
	}
	s, x := withTarget(random, n, known)
	r := must(erm.FitWithSearch(t, s, x, erm.Options{Folds: 10}, answering(rule, nil)))

	var text strings.Builder
	for _, edge := range withheld {
		fmt.Fprintf(&text, "e%d,e%d:true ", edge[0], edge[1])
	}
	recall, unlisted := must(r.Model.Score(t.Context(), s, examples(text.String()))).Recall(), 0.0
	must(0, r.Model.PredictAll(t.Context(), s, func(pair []structure.Element, _ string) bool {
		if !s.Relation("t", 2).Holds(pair) {
			unlisted++
		}
		return true
	}))
	// A fold lacks a tenth of the facts, and so finds somewhat less.
	if got := r.Test.Recall(); got > recall+0.05 || got < recall-0.2 {
		t.Errorf("the recall over the folds is %.2f, and on withheld edges %.2f", got, recall)
	}
	if got := float64(r.Test.Counts(1).FP); got > 1.1*unlisted || got < 0.6*unlisted {
		t.Errorf("the folds count %.0f false positives, and the model accepts %.0f unlisted pairs", got, unlisted)
	}
	if got := float64(r.Train.Examples()) / (n * n); math.Abs(got-1) > 0.1 {
		t.Errorf("the weights add up to %.2f times the number of pairs", got)
	}
}

func TestCopiesOfARowShareAFold(t *testing.T) {
	for _, c := range []struct{ values, rows, wantSplit int }{{10, 40, 0}, {2, 200, 8}} {
		random, b, x := rand.New(rand.NewPCG(17, 18)), structure.NewBuilder(), &load.Examples{Arity: 1}
		rowOf := map[structure.Element][3]int{}
		for i := range c.rows {
			row := [3]int{random.IntN(c.values), random.IntN(c.values), random.IntN(c.values)}
			for k := range 3 {
				e := b.Element(fmt.Sprint("row", i, "-", k))
				for column, value := range row {
					b.Attribute(fmt.Sprint("c", column), structure.Number).SetInt(e, int64(value))
				}
				rowOf[e], x.Names, x.Labels = row, append(x.Names, b.Name(e)), append(x.Labels, fmt.Sprint(i%2 == 0))
			}
		}
		var counts []map[[3]int]int
		must(erm.Fit(t.Context(), must(b.Build()), x,
			erm.Options{Folds: 2, Learner: answering("true", func(p *learn.Problem) {
				counts = append(counts, map[[3]int]int{})
				for _, e := range p.Sample.Elements {
					counts[len(counts)-1][rowOf[e]]++
				}
			})}))
		split := 0
		for row, n := range counts[1] {
			if n != counts[0][row] {
				split++
			}
		}
		if split != c.wantSplit { // with few kinds of row, each fold must have them all
			t.Errorf("with %d values a column, %d different rows lie in both folds, want %d", c.values, split,
				c.wantSplit)
		}
	}
}
