package scorecard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"folearn/erm/internal/scorecard"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// vertex is what a test knows of one example.
type vertex struct {
	a, b, redNeighbours int
	votes               [7]bool
}

// world returns a random graph whose vertices are the examples. A fifth of them lack b.
func world(seed uint64, size int) (*learn.Problem, []vertex, *rand.Rand) {
	random, builder := rand.New(rand.NewPCG(seed, 9)), structure.NewBuilder()
	p := &learn.Problem{Rank: learn.Unbounded, Params: learn.Unbounded}
	p.Sample = learn.Sample{Arity: 1, Positive: make([]bool, size)}
	vertices := make([]vertex, size)
	set := func(name string, kind structure.Kind, i int, value any) {
		if err := builder.Attribute(name, kind).Set(builder.Element(strconv.Itoa(i)), fmt.Sprint(value)); err != nil {
			panic(err)
		}
	}
	for i := range vertices {
		v := &vertices[i]
		v.a, v.b = random.IntN(20), random.IntN(100)-20
		if set("a", structure.Number, i, v.a); v.b >= 0 {
			set("b", structure.Number, i, v.b)
		}
		for k := range v.votes {
			v.votes[k] = random.IntN(3) == 0
			set(fmt.Sprint("vote", k), structure.Text, i, v.votes[k])
		}
		if i%3 == 0 {
			builder.AddFact("red", strconv.Itoa(i))
		}
		for _, j := range random.Perm(size)[:random.IntN(7)] {
			if builder.AddFact("E", strconv.Itoa(i), strconv.Itoa(j)); j%3 == 0 {
				v.redNeighbours++
			}
		}
	}
	p.Structure = must(builder.Build())
	for i := range vertices {
		e, _ := p.Structure.Lookup(strconv.Itoa(i))
		p.Sample.Elements = append(p.Sample.Elements, e)
	}
	return p, vertices, random
}

func pointsOf(p *learn.Problem, sum scorecard.Sum) []float64 {
	question := learn.Question{Structure: p.Structure, Variables: learn.Variables(1), Tuples: p.Sample.Elements}
	return must(scorecard.Scorer{Question: question}.Sum(context.Background(), sum))
}

// risky labels the vertices by chance, and returns the true probabilities.
func risky(seed uint64, size int) (*learn.Problem, []float64) {
	p, vertices, random := world(seed, size)
	chances := make([]float64, size)
	for i, v := range vertices {
		margin := 0.7*float64(v.redNeighbours) + float64(v.a)/8 - 2.5
		if v.b < 0 {
			margin++
		} else if v.b > 40 && v.votes[0] {
			margin -= 3
		}
		chances[i] = 1 / (1 + math.Exp(-margin))
		p.Sample.Positive[i] = random.Float64() < chances[i]
	}
	return p, chances
}

func TestProbabilitiesAreNearTheTrueOnes(t *testing.T) {
	p, _ := risky(1, 2000)
	card := scorecard.Learn(t.Context(), p, scorecard.Target{})
	fresh, chances := risky(2, 1000)
	off := 0.0
	for i, points := range pointsOf(fresh, card.Sums[0]) {
		off += math.Abs(card.Probabilities(points)[1]-chances[i]) / float64(len(chances))
		if points != math.Trunc(points) {
			t.Fatalf("%v points are no whole number", points)
		}
	}
	if off > 0.1 { // the mean alone is off by 0.2
		t.Errorf("the probabilities are off by %.3f on average, with %d lines", off, card.Lines())
	}
}

// TestEveryFormOfACardAgrees compares the points with the printed formula, the tables of steps and the JSON.
func TestEveryFormOfACardAgrees(t *testing.T) {
	p, _ := risky(3, 800)
	p.Cost = learn.Cost{FalsePositive: 1, FalseNegative: 4}
	card := scorecard.Learn(t.Context(), p, scorecard.Target{})
	if card.Least != -40 {
		t.Errorf("the cut-off is %d, and not at odds of 1 to 4", card.Least)
	}
	sum := card.Sums[0]
	byRanges := scorecard.Sum{Base: sum.Base}
	for _, line := range sum.Lines {
		byRanges.Lines = append(byRanges.Lines, scorecard.Line{Term: line.Term, Each: line.Each})
		for _, r := range line.Ranges() {
			byRanges.Lines = append(byRanges.Lines, scorecard.Line{Term: logic.Indicator(r.Of(line.Term)), Each: r.Points})
		}
	}
	var saved scorecard.Card
	if err := json.Unmarshal(must(json.Marshal(card)), &saved); err != nil {
		t.Fatal(err)
	}
	want := pointsOf(p, sum)
	for name, other := range map[string]scorecard.Sum{
		"ranges": byRanges, "JSON": saved.Sums[0], "term": {Lines: []scorecard.Line{{Term: sum.Term(), Each: 1}}},
	} {
		if !reflect.DeepEqual(pointsOf(p, other), want) {
			t.Errorf("the %s gives other points", name)
		}
	}
	for i, holds := range must(p.Holds(t.Context(), logic.MustParse(card.Formula(1).String()))) {
		if holds != (card.Winner(want[i]) == 1) {
			t.Fatalf("the formula is %v at %v points", holds, want[i])
		}
	}
}

func TestBoundsAndJobs(t *testing.T) {
	p, _ := risky(4, 600)
	for _, size := range []int{1, 2, 5, 12} {
		p.MaxSize, p.Rank, p.Jobs = size, size%2, 1
		card := scorecard.Learn(t.Context(), p, scorecard.Target{})
		if card.Size() > size || card.Size() < size-2 || logic.Rank(card.Formula(1)) > p.Rank {
			t.Errorf("for size %d and rank %d it learned %v", size, p.Rank, card.Formula(1))
		}
		if p.Jobs = 5; !reflect.DeepEqual(scorecard.Learn(t.Context(), p, scorecard.Target{}), card) {
			t.Errorf("with more jobs, the card of size %d differs", size)
		}
	}
}

func TestPlantedTermIsRecovered(t *testing.T) {
	for seed, noise := range []float64{0, 0.5, 2} {
		p, vertices, random := world(uint64(seed), 500)
		var target scorecard.Target
		for _, v := range vertices {
			target.Quantities = append(target.Quantities, float64(3*v.redNeighbours+2*v.a)+noise*random.NormFloat64())
		}
		got := scorecard.Learn(t.Context(), p, target).Sums[0].Term().String()
		if want := "2 * a(x1) + 3 * #(z1).(E(x1, z1) & red(z1))"; got != want {
			t.Errorf("with noise %v it learned %s, want %s", noise, got, want)
		}
	}
}

func TestImprove(t *testing.T) {
	yes := func(v vertex) (n int) {
		for _, vote := range v.votes[:6] {
			if vote {
				n++
			}
		}
		return n
	}
	for name, c := range map[string]struct {
		label      func(vertex, *rand.Rand) bool
		mostErrors int
		mostAtoms  int
	}{
		"two of six": {func(v vertex, _ *rand.Rand) bool { return yes(v) == 2 }, 0, 7},
		"a majority": {func(v vertex, _ *rand.Rand) bool { return yes(v) >= 3 }, 0, 7},
		"a sum":      {func(v vertex, _ *rand.Rand) bool { return 4*v.redNeighbours+v.a > 14 }, 25, 20},
		"the rule":   {func(v vertex, r *rand.Rand) bool { return (v.a >= 10) != (r.IntN(8) == 0) }, 90, 1},
		"noise":      {func(_ vertex, r *rand.Rand) bool { return r.IntN(2) == 0 }, 500, 0},
	} {
		p, vertices, random := world(5, 500)
		for i, v := range vertices {
			p.Sample.Positive[i] = c.label(v, random)
		}
		rule := &learn.Hypothesis{Formula: logic.Truth(false)}
		if name == "the rule" {
			rule = &learn.Hypothesis{Formula: logic.MustParse("a(x1) >= 10"), Bits: 9}
		}
		got, errors := must(scorecard.Improve(t.Context(), p, rule)).Formula, 0
		for i, holds := range must(p.Holds(t.Context(), got)) {
			if holds != p.Sample.Positive[i] {
				errors++
			}
		}
		if errors > c.mostErrors || logic.Size(got) > c.mostAtoms || strings.Contains(got.String(), "vote6") {
			t.Errorf("%s: %v makes %d errors", name, got, errors)
		}
	}
}

// A rule with no error gives way only to a sum that saves its repetitions.
func TestImproveShortensARuleThatImitatesASum(t *testing.T) {
	const twoOfFour = "A & (B | C | D) | B & (C | D) | C & D"
	votes := strings.NewReplacer("A", `vote0(x1) = "true"`, "B", `vote1(x1) = "true"`,
		"C", `vote2(x1) = "true"`, "D", `vote3(x1) = "true"`)
	for formula, atoms := range map[string]int{twoOfFour: 5, "A & B | C & D": 4} {
		p, _, _ := world(5, 500)
		rule := &learn.Hypothesis{Formula: logic.MustParse(votes.Replace(formula)), Bits: 70}
		p.Sample.Positive = must(p.Holds(t.Context(), rule.Formula))
		got := must(scorecard.Improve(t.Context(), p, rule))
		if logic.Size(got.Formula) != atoms || !slices.Equal(must(p.Holds(t.Context(), got.Formula)), p.Sample.Positive) {
			t.Errorf("%s became %s", formula, got.Formula)
		}
	}
}

func TestCancelledRunGivesTheRate(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, _, _ := world(6, 100)
	for i := range 20 {
		p.Sample.Positive[i] = true
	}
	if sum := scorecard.Learn(ctx, p, scorecard.Target{}).Sums[0]; len(sum.Lines) > 0 || sum.Base != -40 {
		t.Errorf("got %v, want odds of 1 to 4", sum.Term())
	}
}

func FuzzLine(f *testing.F) {
	f.Add(`{"formula":"E(x1, \"a\")","points":-3}`)
	f.Add(`{"term":"a(x1) - 2","each":0.5,"steps":[{"if":">= -1","points":2},{"if":"missing","points":1}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var line, again scorecard.Line
		if json.Unmarshal([]byte(text), &line) != nil || line.Term == nil {
			return
		}
		line.Ranges()
		if err := json.Unmarshal(must(json.Marshal(line)), &again); err != nil || !logic.Equal(line.Term, again.Term) {
			t.Errorf("%v came back as %v: %v", line, again, err)
		}
	})
}
