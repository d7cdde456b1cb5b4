package hardness_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"folearn/erm/exact"
	"folearn/erm/hardness"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// randomFormula is over the variables z0 to z(bound-1).
func randomFormula(r *rand.Rand, bound, rank, depth int) string {
	switch choice := r.IntN(8); {
	case choice < 4 && depth > 0:
		return "(" + randomFormula(r, bound, rank, depth-1) + []string{" & ", " | ", " -> ", " <-> "}[choice] +
			randomFormula(r, bound, rank, depth-1) + ")"
	case rank > 0 && (choice < 7 || bound == 0):
		return fmt.Sprintf("%s z%d (%s)", []string{"exists", "forall"}[r.IntN(2)], bound,
			randomFormula(r, bound+1, rank-1, 1))
	}
	atoms := []string{"E(A, B)", "E(B, A)", "!E(A, B)", "A = B", "A != B", "red(A)", `E(A, "1")`, "age(A) > 2",
		"dist(A, B) <= 2", `red("0")`, "missing(age(A))", `contains(note(A), "late")`}
	f := logic.MustParse(atoms[r.IntN(len(atoms))])
	return logic.Substitute(f, map[logic.Var]logic.Term{
		"A": logic.Var("z" + strconv.Itoa(bound-1)), "B": logic.Var("z" + strconv.Itoa(r.IntN(max(bound-1, 1)))),
	}).String()
}

func randomStructure(t *testing.T, r *rand.Rand) *structure.Structure {
	b, n := structure.NewBuilder(), 2+r.IntN(6)
	edges, red, age := b.Relation("E", 2), b.Relation("red", 1), b.Attribute("age", structure.Number)
	for i := range n {
		e := b.Element(strconv.Itoa(i))
		if i%3 != 2 {
			age.SetInt(e, int64(i))
		}
		if err := b.Attribute("note", structure.Text).Set(e, []string{"too late", "on time"}[i%2]); err != nil {
			t.Fatal(err)
		}
		if r.IntN(3) == 0 {
			red.Add(e)
		}
	}
	for range r.IntN(2 * n) {
		edges.Add(structure.Element(r.IntN(n)), structure.Element(r.IntN(n)))
	}
	s, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func anyLength(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	return exact.Learn(ctx, p, exact.Options{AnyLength: true})
}

func TestHoldsAgreesWithEval(t *testing.T) {
	truths, calls, merged := 0, 0, 0
	count := func(c hardness.Call) {
		if calls++; c.Formula == nil {
			merged++
		}
	}
	const sentences = 300
	for seed := range uint64(sentences) {
		r := rand.New(rand.NewPCG(seed, 2))
		s, f := randomStructure(t, r), logic.MustParse(randomFormula(r, 0, 1+min(r.IntN(4), 2), 1))
		q, err := eval.Compile(s, f, nil)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := q.Holds(t.Context(), nil)
		o := hardness.Options{OnCall: count, Jobs: 1, Learner: anyLength}
		if seed%30 == 0 {
			o.Learner = nil // the default, which spends most of its time on making formulas short
		}
		if got, err := hardness.Holds(t.Context(), s, f, o); got != want ||
			err != nil {
			t.Fatalf("seed %d: %s is %v, want %v; %v", seed, f, got, want, err)
		} else if got {
			truths++
		}
	}
	if t.Logf("%d true, %d calls, %d without a formula", truths, calls, merged); min(truths, sentences-truths, merged,
		calls-merged) < sentences/5 {
		t.Error("the cases are too one-sided to tell")
	}
}

func ExampleHolds() {
	b := structure.NewBuilder()
	for i := range 20 {
		b.AddFact("next", strconv.Itoa(i), strconv.Itoa((i+1)%20))
	}
	cycle, _ := b.Build()
	tried := 0
	holds, _ := hardness.Holds(context.Background(), cycle, logic.MustParse("exists x, y (next(x, y) & next(y, x))"),
		hardness.Options{OnTry: func(logic.Var, []structure.Element) { tried++ }})
	fmt.Println(holds, "after trying", tried, "elements")
	// Output: false after trying 5 elements
}
