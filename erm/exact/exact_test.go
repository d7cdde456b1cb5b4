package exact

import (
	"context"
	"flag"
	"math/rand/v2"
	"testing"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

var (
	cases = flag.Int("cases", 80, "random cases in each property test")
	scale = flag.Int("scale", 1, "multiplies the size of random structures")
)

func eachProblem(t *testing.T, share int, check func(p *learn.Problem, random *rand.Rand)) {
	t.Helper()
	for seed := range *cases / share {
		random := rand.New(rand.NewPCG(uint64(seed), uint64(share)))
		p := randomProblem(random)
		if check(p, random); t.Failed() {
			t.Fatalf("seed %d: %s, rank %d, length %d, %d parameters", seed, p.Logic, p.Rank, p.Sample.Arity, p.Params)
		}
	}
}

// learnByTypes runs without the default search, so that types do all the work.
func learnByTypes(ctx context.Context, t *testing.T, p *learn.Problem, o Options, hubDegree int) *learn.Hypothesis {
	t.Helper()
	language, err := languageOf(ctx, p, o)
	if err != nil {
		t.Fatal(err)
	}
	language.hubDegree = hubDegree
	l := newLearner(p, language, o)
	l.effort = 0
	h, err := l.learn(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// costOf evaluates a hypothesis, and checks that it keeps to the bounds.
func costOf(t *testing.T, p *learn.Problem, h *learn.Hypothesis, counting bool) (cost float64) {
	t.Helper()
	if _, names := logic.LiftParameters(h.Formula); len(names) > p.Params || logic.Rank(h.Formula) > p.Rank ||
		!counting && (logic.Contains[logic.Threshold](h.Formula) || logic.Contains[logic.Count](h.Formula)) {
		t.Errorf("out of bounds: %s", h.Formula)
	}
	query, err := eval.Compile(p.Structure, h.Formula, learn.Variables(p.Sample.Arity),
		eval.WithDefinitions(h.Definitions...))
	if err != nil {
		t.Fatal(err)
	}
	accepted, err := query.HoldsAll(t.Context(), p.Sample.Elements)
	if err != nil {
		t.Fatal(err)
	}
	falsePositive, falseNegative := p.Cost.Weights()
	for i, positive := range p.Sample.Positive {
		if accepted[i] && !positive {
			cost += falsePositive
		} else if positive && !accepted[i] {
			cost += falseNegative
		}
	}
	return cost
}

func checkOptimal(t *testing.T, p *learn.Problem, h *learn.Hypothesis, counting bool, optimum float64) {
	t.Helper()
	if cost := costOf(t, p, h, counting); cost != optimum || !h.Optimal || !h.Complete {
		t.Errorf("cost %v, optimal %v, but the optimum is %v: %s", cost, h.Optimal, optimum, h.Formula)
	}
	if p.Cost == (learn.Cost{}) && float64(h.Floor) != optimum {
		t.Errorf("floor %d, but the optimum is %v", h.Floor, optimum)
	}
}

func TestTypesMatchBruteForce(t *testing.T) {
	eachProblem(t, 1, func(p *learn.Problem, _ *rand.Rand) {
		counting := p.Logic == learn.FOCN
		optimum := bruteOptimum(p, counting)
		for _, hubDegree := range []int{0, 2, 4} {
			checkOptimal(t, p, learnByTypes(t.Context(), t, p, Options{}, hubDegree), counting, optimum)
		}
	})
}

func TestLearnMatchesBruteForce(t *testing.T) {
	eachProblem(t, 5, func(p *learn.Problem, _ *rand.Rand) {
		h, err := Learn(t.Context(), p, Options{})
		if err != nil {
			t.Fatal(err)
		}
		checkOptimal(t, p, h, p.Logic == learn.FOCN, bruteOptimum(p, p.Logic == learn.FOCN))
	})
}

func TestLocalIsNoWorseThanFirstOrder(t *testing.T) {
	eachProblem(t, 7, func(p *learn.Problem, _ *rand.Rand) {
		p.Logic = learn.FO
		h, err := Learn(t.Context(), p, Options{Local: true})
		if err != nil {
			t.Fatal(err)
		}
		checkOptimal(t, p, h, true, bruteOptimum(p, true))
		if cost, optimum := costOf(t, p, h, true), bruteOptimum(p, false); cost > optimum ||
			logic.Contains[logic.Count](h.Formula) {
			t.Errorf("cost %v, FO optimum %v: %s", cost, optimum, h.Formula)
		}
	})
}

func TestEpsilonKeepsItsGuarantee(t *testing.T) {
	inexact := 0
	eachProblem(t, 2, func(p *learn.Problem, random *rand.Rand) {
		p.Cost = learn.Cost{}
		o, counting := Options{Epsilon: 0.15 * random.Float64()}, p.Logic == learn.FOCN
		h := learnByTypes(t.Context(), t, p, o, random.IntN(4))
		cost, optimum := costOf(t, p, h, counting), bruteOptimum(p, counting)
		if cost > optimum+o.Epsilon*float64(p.Sample.Len()) || float64(h.Floor) > optimum || h.Optimal && cost > optimum {
			t.Errorf("epsilon %v: cost %v, floor %d, optimal %v, but the optimum is %v", o.Epsilon, cost, h.Floor,
				h.Optimal, optimum)
		}
		if cost > optimum {
			inexact++
		}
	})
	if inexact == 0 {
		t.Error("epsilon never ended a search early")
	}
}

// Every vertex of these graphs is near a hub, so the bounds are loose and the greedy search matters.
func TestPairsOnPlanarGraphsKeepTheGuarantee(t *testing.T) {
	noisy := 0
	for seed := range uint64(*cases / 16) {
		random := rand.New(rand.NewPCG(seed, 16))
		p := planarProblem(random)
		all, err := Naive(t.Context(), p, 0)
		if err != nil {
			t.Fatal(err)
		}
		optimum := float64(all.Errors)
		if optimum > 0 {
			noisy++
		}
		checkOptimal(t, p, learnByTypes(t.Context(), t, p, Options{}, 3+random.IntN(8)), false, optimum)
		o := Options{Epsilon: 0.1 * random.Float64()}
		h := learnByTypes(t.Context(), t, p, o, 3+random.IntN(8))
		if cost := costOf(t, p, h, false); cost > optimum+o.Epsilon*float64(p.Sample.Len()) || h.Floor > all.Errors {
			t.Errorf("seed %d: cost %v and floor %d, but the optimum is %v", seed, cost, h.Floor, optimum)
		}
	}
	if t.Logf("%d optima are not 0", noisy); noisy == 0 {
		t.Error("no bound was put to the test")
	}
}

// planarProblem labels a small stacked triangulation at random, and copies of one piece that hang from its edges.
// Two parameters cannot tell all the copies apart.
func planarProblem(random *rand.Rand) *learn.Problem {
	core, copies, piece := 4+random.IntN(5**scale), 7+random.IntN(2**scale), 2+random.IntN(2)
	b := structure.NewBuilder()
	b.Numbered(core + copies*piece)
	edges := b.Relation("e", 2)
	edges.Undirected()
	join := func(v int, others ...int) {
		for _, u := range others {
			edges.Add(structure.Element(u), structure.Element(v))
		}
	}
	join(1, 0)
	join(2, 0, 1)
	faces := [][3]int{{0, 1, 2}}
	for v := 3; v < core; v++ {
		at := random.IntN(len(faces))
		f := faces[at]
		join(v, f[:]...)
		faces[at][2] = v
		faces = append(faces, [3]int{v, f[1], f[2]}, [3]int{f[0], v, f[2]})
	}
	shape := random.Uint64()
	for i := range copies {
		face, first := faces[random.IntN(2)], core+i*piece
		join(first, face[:1+shape&1]...)
		for j := 1; j < piece; j++ {
			join(first+j, []int{first + j - 1, face[0]}[:1+shape>>j&1]...)
		}
	}
	s, err := b.Build()
	if err != nil {
		panic(err)
	}
	p := &learn.Problem{Structure: s, Logic: learn.FO, Rank: 2, Params: 2, Sample: learn.Sample{Arity: 1}, Jobs: 1}
	for e := range structure.Element(s.Size()) {
		for positive := random.IntN(2) == 0; random.IntN(3) > 0; {
			p.Sample.Elements, p.Sample.Positive = append(p.Sample.Elements, e), append(p.Sample.Positive, positive)
		}
	}
	return p
}

func TestCancelledRunBracketsTheOptimum(t *testing.T) {
	eachProblem(t, 3, func(p *learn.Problem, random *rand.Rand) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		p.Cost = learn.Cost{}
		optimum, reports := bruteOptimum(p, p.Logic == learn.FOCN), random.IntN(6)
		p.Progress = func(now learn.Progress) {
			if float64(now.Floor) > optimum || float64(now.Errors) < optimum {
				t.Errorf("%+v, but the optimum is %v", now, optimum)
			}
			if reports--; reports < 0 {
				cancel()
			}
		}
		h := learnByTypes(ctx, t, p, Options{}, random.IntN(4))
		if cost := costOf(t, p, h, true); float64(h.Floor) > optimum || (h.Optimal || h.Complete) && cost > optimum {
			t.Errorf("cost %v of %+v, but the optimum is %v", cost, h, optimum)
		}
	})
}

func TestJobsDoNotChangeTheFormula(t *testing.T) {
	eachProblem(t, 4, func(p *learn.Problem, random *rand.Rand) {
		o, hubDegree := Options{Epsilon: 0.05 * float64(random.IntN(2))}, random.IntN(4)
		alone := learnByTypes(t.Context(), t, p, o, hubDegree)
		p.Jobs = 4
		if shared := learnByTypes(t.Context(), t, p, o, hubDegree); !logic.Equal(alone.Formula, shared.Formula) {
			t.Errorf("one job: %s\nfour: %s", alone.Formula, shared.Formula)
		}
	})
}

func TestNaiveMatchesBruteForce(t *testing.T) {
	eachProblem(t, 10, func(p *learn.Problem, _ *rand.Rand) {
		p.Cost, p.Jobs = learn.Cost{}, 2
		all, err := Naive(t.Context(), p, 0)
		if optimum := bruteOptimum(p, p.Logic == learn.FOCN); err != nil || float64(all.Errors) != optimum ||
			all.Tried != all.Total {
			t.Errorf("%+v, %v, but the optimum is %v", all, err, optimum)
		}
		if some, err := Naive(t.Context(), p, 3); err != nil || some.Tried != min(3, all.Total) || some.Errors < all.Errors {
			t.Errorf("a share gives %+v, %v, and all give %+v", some, err, all)
		}
	})
}

func TestLearnRefuses(t *testing.T) {
	for name, change := range map[string]func(*learn.Problem, *Options){
		"mso":              func(p *learn.Problem, _ *Options) { p.Logic = learn.MSO },
		"a view":           func(p *learn.Problem, _ *Options) { p.View = new(learn.View) },
		"local focn":       func(p *learn.Problem, o *Options) { p.Logic, o.Local = learn.FOCN, true },
		"negative epsilon": func(_ *learn.Problem, o *Options) { o.Epsilon = -0.1 },
		"too wide":         func(p *learn.Problem, _ *Options) { p.Sample = learn.Sample{Arity: 40} },
	} {
		p, o := randomProblem(rand.New(rand.NewPCG(1, 1))), Options{}
		change(p, &o)
		if _, err := Learn(t.Context(), p, o); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
