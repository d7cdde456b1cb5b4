package recursion

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"folearn/erm/internal/objective"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world returns parts of n elements each, with the relations a, b and red. Facts
// lead a few places forward, so paths grow with n, unless they may also go back.
func world(random *rand.Rand, parts, n, back int) *structure.Structure {
	b := structure.NewBuilder()
	b.Relation("red", 1)
	for e := range parts * n {
		b.Element(fmt.Sprint("v", e))
	}
	for e := range parts * n {
		for _, relation := range []string{"a", "b"} {
			if step := 1 + random.IntN(3+back) - back; random.IntN(10) < 8 && 0 <= e%n+step && e%n+step < n {
				b.Relation(relation, 2).Add(structure.Element(e), structure.Element(e+step))
			}
		}
		if random.IntN(4) == 0 {
			b.Relation("red", 1).Add(structure.Element(e))
		}
	}
	return must(b.Build())
}

// planted labels all tuples within the parts of a world by a formula and a definition.
func planted(s *structure.Structure, n, arity int, formula, definition string) *learn.Problem {
	p := &learn.Problem{Structure: s, Rank: learn.Unbounded, Params: learn.Unbounded, Sample: learn.Sample{Arity: arity}}
	for e := range structure.Element(s.Size()) {
		if arity == 1 {
			p.Sample.Elements = append(p.Sample.Elements, e)
		}
		for other := range structure.Element(n * (arity - 1)) {
			p.Sample.Elements = append(p.Sample.Elements, e, e-e%structure.Element(n)+other)
		}
	}
	d := eval.WithDefinitions(must(logic.ParseDefinition(definition)))
	query := must(eval.Compile(s, logic.MustParse(formula), learn.Variables(arity), d))
	p.Sample.Positive = must(query.HoldsAll(context.Background(), p.Sample.Elements))
	return p
}

// givenUp is a plain answer that has taken much work and found nothing.
func givenUp() *learn.Hypothesis {
	return &learn.Hypothesis{Formula: logic.Truth(false), Work: fullWork * plainShare, Complete: true}
}

func TestFindsPlantedDefinitions(t *testing.T) {
	for name, c := range map[string]struct {
		arity               int
		formula, definition string
	}{
		"filtered path": {2, "r(x1, x2)", "r(x, y) := a(x, y) | exists z (a(x, z) & !red(z) & r(z, y))"},
		"in step":       {2, "r(x1, x2)", "r(x, y) := x = y | exists u, v (a(x, u) & b(y, v) & r(u, v))"},
		"two calls":     {1, "r(x1)", "r(x) := red(x) | exists u, v (a(x, u) & b(x, v) & r(u) & r(v))"},
		"game":          {1, "r(x1)", "r(x) := exists y (a(x, y) & forall z (a(y, z) -> r(z)))"},
		"helper":        {1, "exists z (b(z, x1) & r(z))", "r(x) := red(x) | exists z (a(x, z) & r(z))"},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			p := planted(world(random, 36/c.arity/c.arity, 14, 0), 14, c.arity, c.formula, c.definition)
			h := must(Improve(t.Context(), p, givenUp(), "f"))
			written := &learn.Hypothesis{Formula: h.Formula, Definitions: h.Definitions}
			longer := planted(world(random, 2, 60, 0), 60, c.arity, c.formula, c.definition)
			if errors := must(errorsOf(t.Context(), longer, written)); errors > 0 {
				t.Errorf("%s where %v makes %d errors on longer paths", h.Formula, h.Definitions, errors)
			}
		})
	}
}

func TestLeavesNoiseAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	p := planted(world(random, 40, 14, 0), 14, 1, "r(x1)", "r(x) := red(x)")
	for i := range p.Sample.Positive {
		p.Sample.Positive[i] = p.Sample.Positive[i] != (random.IntN(8) == 0)
	}
	plain := &learn.Hypothesis{Formula: logic.MustParse("red(x1)"), Bits: 5, Work: 1_000_000 * plainShare}
	o := objective.New(p)
	r := newPlainAnswer(plain, must(p.Accepted(t.Context(), plain)), o)
	l := newLearner(p, "r", &work{ctx: t.Context(), limit: r.allowance(p, o)})
	if l.compete(r); l.best != nil || l.used > 2*plain.Work/plainShare {
		t.Errorf("after %d ticks the best is %v", l.used, l.best)
	}
}

func TestWorkFollowsTheSignsOfRecursion(t *testing.T) {
	closure := []logic.Definition{must(logic.ParseDefinition("a_plus(x, y) := closure(a)"))}
	for formula, want := range map[string]float64{
		"a(x1, x2) | exists z (a(x1, z) & a(z, x2))":                               1,
		"red(x1) | exists z (a(x1, z) & red(z))":                                   2.0 / 3,
		"red(x1) & a_plus(x1, x2)":                                                 0.5,
		"exists z (a(x1, z) & red(z)) & exists z (a(x1, z) & !red(z))":             0,
		"exists z (a(z, x1) & a(z, x2)) & red(x1) & red(x2)":                       0,
		"exists z (a(x1, z) & exists w (b(z, w) & exists u (a(x1, u) & b(u, w))))": 0,
	} {
		h := &learn.Hypothesis{Formula: logic.MustParse(formula), Definitions: closure, Bits: 60, Work: 1e10}
		if got := unrolledShare(h); got != want {
			t.Errorf("%s is unrolled to %v, want %v", formula, got, want)
		}
		p := planted(world(rand.New(rand.NewPCG(7, 8)), 12, 14, 0), 14, 2, "a(x1, x2)", "r(x) := red(x)")
		o := objective.New(p)
		if starts := newPlainAnswer(h, p.Sample.Positive, o).allowance(p, o) >= leastWork; starts != (want > 0) {
			t.Errorf("after %s, which makes no error, the search starts: %v", formula, starts)
		}
	}
}

// The walk through a graph must give what the evaluator gives for the program as it is written.
func TestGraphAgreesWithEvaluator(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 150 {
		arity := 1 + round%2
		p := planted(world(random, 1, 8, 3), 8, arity, "r(x1)", "r(x) := red(x)")
		l := newLearner(p, "r", &work{ctx: t.Context(), limit: fullWork})
		first := l.firstTable(p.Sample.Elements, arity)
		var bases []*clause
		l.conditions(first, 2, 1000, func(c condition, _ *table, _ bitset.Set) bool {
			bases = append(bases, &clause{condition: c.clone()})
			return true
		})
		steps := l.skeletons(first, 1+random.IntN(2), maxLevel, first.sorts, map[uint64]bool{})
		pick := func() *clause { return steps[random.IntN(len(steps))].clause }
		program := &program{entry: identity(arity), clauses: []*clause{pick(), pick(), bases[random.IntN(len(bases))]}}
		var s sample
		for _, i := range l.examples {
			s.tuples, s.positives = append(s.tuples, p.Sample.Tuple(i)), s.positives+1
		}
		g, tallies := l.unfold(program, s, 1<<20), make([]tally, 1)
		g.solve(make([]uint64, len(g.nodes)), make([]uint64, len(g.nodes)), tallies, l.work)
		if c := l.evaluate(program); c.tp+c.fp != float64(tallies[0].positives) {
			_, d := program.write(p.Structure, "r", arity)
			t.Fatalf("%s holds of %v tuples, and of %d in the graph", d, c.tp+c.fp, tallies[0].positives)
		}
	}
}

func TestNamesRepeats(t *testing.T) {
	p := planted(world(rand.New(rand.NewPCG(7, 8)), 2, 10, 2), 10, 2, "r(x1)", "r(x) := red(x)")
	for text, want := range map[string]string{
		"exists z ((a(x1, z) | b(x1, z)) & (b(z, x2) | a(z, x2)))":                           "exists z (a_or_b(x1, z) & a_or_b(z, x2))",
		"exists u (a(x1, u) & b(u, x2) & red(u)) & !exists v (a(x2, v) & b(v, x1) & red(v))": "helper(x1, x2) & !helper(x2, x1)",
		"exists u (a(x1, u) & red(u)) & exists v (a(x2, v) & red(v))":                        "",
		"exists z ((a(x1, z) | b(x1, z)) & (a(z, x2) | b(x2, z)))":                           "",
	} {
		plain := &learn.Hypothesis{Formula: logic.MustParse(text)}
		h := nameRepeats(p, plain)
		if want == "" && h != plain || want != "" && h.Formula.String() != want {
			t.Errorf("%s became %s", text, h.Formula)
		}
		if !slices.Equal(must(p.Holds(t.Context(), plain.Formula)), must(p.Holds(t.Context(), h.Formula, h.Definitions...))) {
			t.Errorf("%s does not mean %s where %v", text, h.Formula, h.Definitions)
		}
	}
}

func TestRenameClashes(t *testing.T) {
	s := world(rand.New(rand.NewPCG(1, 1)), 1, 5, 0)
	earlier := []logic.Definition{must(logic.ParseDefinition("r(x) := red(x)"))}
	d := must(logic.ParseDefinition("r(x) := red(x) | exists z (a(x, z) & r(z))"))
	h := RenameClashes(s, &learn.Hypothesis{Formula: logic.MustParse("!r(x1)"), Definitions: []logic.Definition{d}}, earlier)
	if got, want := fmt.Sprint(h.Formula, h.Definitions), "!r2(x1) [r2(x) := red(x) | exists z (a(x, z) & r2(z))]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyLists(t *testing.T) {
	s := world(rand.New(rand.NewPCG(1, 1)), 4, 10, 0)
	for text, want := range map[string]bool{
		`x1 = "v1" | x1 = "v7" | a("v20", x1)`: true,
		`x1 != "v1" & x1 != "v7"`:              true,
		`red(x1) | x1 = "v1" | x1 = "v2"`:      false,
		`red(x1)`:                              false,
	} {
		p := planted(s, 10, 1, text, "r(x) := red(x)")
		if got := must(OnlyLists(t.Context(), p, &learn.Hypothesis{Formula: logic.MustParse(text)})); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
