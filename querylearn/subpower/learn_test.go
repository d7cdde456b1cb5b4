package subpower

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// oracleOf returns the first tuple of the target that the hypothesis lacks.
func oracleOf(target []Tuple) Oracle {
	return func(_ context.Context, hypothesis *Representation) (Tuple, error) {
		for _, t := range target {
			if !hypothesis.Contains(t) {
				return t, nil
			}
		}
		return nil, nil
	}
}

func TestExamplesCloseToWhatTheyGenerate(t *testing.T) {
	rng, edges := rand.New(rand.NewPCG(7, 8)), testEdges(t)
	for trial := range 100 {
		edge := pickEdge(rng, edges, trial)
		examples := []Tuple{
			randomTuple(rng, edge.size(), 5), randomTuple(rng, edge.size(), 5), randomTuple(rng, edge.size(), 5),
		}
		want := closeUp(edge.E, 10, examples...)
		if want == nil {
			continue
		}
		learner := must(NewLearner(edge, 5))
		if err := learner.Add(t.Context(), examples...); err != nil || !must(learner.Close(t.Context())) {
			t.Fatalf("trial %d: not closed: %v", trial, err)
		}
		expect(t, "closing", learner.Hypothesis(), want)
	}
}

func TestTargetThatIsNotPreserved(t *testing.T) {
	answers := []Tuple{{0, 1}, {1, 0}, {1, 1}, {0, 0}}
	err := must(NewLearner(edgeOf(t, cyclic(2)), 2)).Ask(t.Context(),
		func(context.Context, *Representation) (Tuple, error) {
			next := answers[0]
			answers = answers[1:]
			return next, nil
		})
	if err == nil || !strings.Contains(err.Error(), "does not preserve") {
		t.Errorf("got %v", err)
	}
}

func structureOf(facts string) *structure.Structure {
	b := structure.NewBuilder()
	for fact := range strings.FieldsSeq(facts) {
		name, args, _ := strings.Cut(fact, ":")
		b.AddFact(name, strings.Split(args, "")...)
	}
	return must(b.Build())
}

func TestQuantifiedFormulasAreLearnedAndDefined(t *testing.T) {
	const sums, order = "S:000 S:011 S:101 S:110 One:1", "L:00 L:01 L:02 L:11 L:12 L:22 Top:2 Low:0 Low:1"
	for _, c := range []struct{ facts, formula string }{
		{sums, "S(a, b, c) & One(d)"},
		{sums, "exists u, v (S(a, b, u) & S(u, c, v) & S(v, d, e))"},
		{sums, "forall u exists v, w (S(a, u, v) & S(v, b, w) & S(w, u, c))"},
		{sums, "forall u S(a, u, b)"},
		{order, "forall u (L(u, a) & L(b, c))"},
		{order, "exists u (L(a, u) & L(b, u) & Low(u)) & b = c"},
	} {
		s, f := structureOf(c.facts), must(logic.Parse(c.formula))
		language, vars := must(LanguageOf(s)), logic.FreeVars(f)
		tuplesOf := func(f logic.Formula) []Tuple {
			query := must(eval.Compile(s, f, vars))
			return everyTuple(language.Size, len(vars), func(tuple Tuple) bool {
				elements := make([]structure.Element, len(tuple))
				for i, a := range tuple {
					elements[i], _ = s.Lookup(language.Names[a])
				}
				return must(query.Holds(t.Context(), elements))
			})
		}
		edge, want := must(FindEdge(t.Context(), language, 3)), tuplesOf(f)
		learner := must(NewLearner(edge, len(vars)))
		if err := learner.learnFromTarget(t.Context(), must(language.Relation(t.Context(), edge, f))); err != nil {
			t.Fatal(err)
		}
		expect(t, c.formula, learner.Hypothesis(), want)
		defined, _, err := language.Define(t.Context(), learner.Hypothesis(), vars)
		if err != nil || logic.Contains[logic.Forall](defined) || !slices.EqualFunc(tuplesOf(defined), want, slices.Equal) {
			t.Fatalf("%s is defined as %v, %v", c.formula, defined, err)
		}
		t.Log(defined)
	}
}
