package template_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"folearn/erm/learn"
	"folearn/internal/erm/template"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomProblem(random *rand.Rand, size int) *learn.Problem {
	b := structure.NewBuilder()
	element := func() structure.Element { return structure.Element(random.IntN(size)) }
	edges, a := b.Relation("E", 2), b.Attribute("a", structure.Number)
	for i := range size {
		if e := b.Element(fmt.Sprint("v", i)); i%5 > 0 {
			a.SetInt(e, random.Int64N(4))
		}
	}
	for range size {
		edges.Weight("b", structure.Number).SetRowInt(edges.Add(element(), element()), random.Int64N(4))
	}
	for range size / 3 {
		b.Relation("red", 1).Add(element())
	}
	p := &learn.Problem{Structure: check(b.Build()), Sample: learn.Sample{Arity: 1}, Jobs: 1 + random.IntN(3)}
	for range 10 {
		p.Sample.Elements, p.Sample.Positive = append(p.Sample.Elements, element()),
			append(p.Sample.Positive, random.IntN(2) == 0)
	}
	return p
}

// randomTemplate mixes guarded and unguarded uses of the variables.
func randomTemplate(random *rand.Rand, depth int, vars []string) string {
	v := func() string { return vars[random.IntN(len(vars))] }
	if depth == 0 {
		forms := []string{"E(%s, %s)", "E(%s, %s)", "E(%s, %s)", "%s = %s", "%s != %s", "b(%s, %s) > 1", "a(%s) < a(%s)",
			"red(%s) & E(x1, %s)", "missing(b(%s, %s))", "!missing(b(%s, %s)) & !missing(b(%[1]s, %[2]s) + 1)"}
		return "(" + fmt.Sprintf(forms[random.IntN(len(forms))], v(), v()) + ")"
	}
	z := fmt.Sprint("z", depth)
	part := func(vars ...string) string { return randomTemplate(random, random.IntN(depth), vars) }
	guard, inner := fmt.Sprintf("E(%s, %s)", v(), z), part(append(slices.Clip(vars), z, z)...)
	return "(" + []string{
		part(vars...) + " & " + part(vars...),
		part(vars...) + " | " + part(vars...),
		part(vars...) + " -> " + part(vars...),
		part(vars...) + " <-> " + part(vars...),
		"!" + part(vars...),
		fmt.Sprintf("exists %s (%s & %s)", z, guard, inner),
		fmt.Sprintf("forall %s (%s -> %s)", z, guard, inner),
		fmt.Sprintf("#(%s).(%s & %s) < a(%s)", z, guard, inner, v()),
		fmt.Sprintf("sum(%s: a(%s)).(%s & %s) >= 2", z, z, guard, inner),
		fmt.Sprintf("max(%s: a(%s)).(%s & %s) >= 2", z, z, guard, inner),
		fmt.Sprintf("missing(min(%s: a(%s)).(%s & %s))", z, z, guard, inner),
	}[random.IntN(11)] + ")"
}

func errorsOf(p *learn.Problem, query *eval.Query, params ...structure.Element) (errors int) {
	for i, positive := range p.Sample.Positive {
		if check(query.Holds(context.Background(), slices.Concat(p.Sample.Tuple(i), params))) != positive {
			errors++
		}
	}
	return errors
}

func TestLearnMatchesBruteForce(t *testing.T) {
	const size = 15
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := randomProblem(random, size)
		f := logic.MustParse(randomTemplate(random, 3, []string{"x1", "x1", "y1", "y2"}[:3+seed%2]))
		query, optimum := check(eval.Compile(p.Structure, f, []logic.Var{"x1", "y1", "y2"})), p.Sample.Len()
		for w := range structure.Element(size * (1 + (size-1)*(seed%2))) {
			optimum = min(optimum, errorsOf(p, query, w%size, w/size))
		}
		h := check(template.Learn(t.Context(), p, f))
		if got := errorsOf(p, check(eval.Compile(p.Structure, h.Formula, learn.Variables(1)))); got != optimum ||
			!h.Optimal || h.Floor != optimum {
			t.Fatalf("seed %d: %s makes %d errors with floor %d, but the optimum is %d", seed, h.Formula, got, h.Floor, optimum)
		}
	}
}

func TestAnchoredTemplatesReadOnlySurroundings(t *testing.T) {
	for _, text := range []string{
		"E(x1, y1) & red(y1)",
		"exists z (E(x1, z) & z != y1)",
		"forall z (E(x1, z) -> E(z, y1) | a(z) > a(y2) & E(y2, x1))",
		"sum(z: a(z)).(E(x1, z) & !E(z, y1)) >= 2",
		"E(x1, y1) & E(y1, y2) | b(x1, y2) > 1",
	} {
		p := randomProblem(rand.New(rand.NewPCG(1, 1)), 5000)
		p.Structure = p.Structure.Tracked()
		check(template.Learn(t.Context(), p, logic.MustParse(text)))
		if read := p.Structure.ElementsRead(); read > 200 {
			t.Errorf("%s read %d elements", text, read)
		}
	}
}

func TestCancelledRunGivesAChoice(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := randomProblem(rand.New(rand.NewPCG(2, 1)), 30)
	h := check(template.Learn(ctx, p, logic.MustParse("E(x1, y1) & !red(x1)")))
	if h.Complete || h.Optimal || logic.Mentions(h.Formula, "y1") {
		t.Errorf("got %+v", h)
	}
}

func TestUnknownVariable(t *testing.T) {
	if _, err := template.Learn(t.Context(), randomProblem(rand.New(rand.NewPCG(1, 1)), 9),
		logic.MustParse("E(x1, x2)")); err == nil {
		t.Error("x2 was accepted for examples of length 1")
	}
}

func ExampleLearn() {
	b := structure.NewBuilder()
	b.AddFact("E", "Bob", "Alice")
	b.AddFact("E", "Carol", "Alice")
	b.AddFact("E", "Emma", "Carol")
	sample := learn.Sample{
		Arity:    1,
		Elements: []structure.Element{b.Element("Bob"), b.Element("Carol"), b.Element("Emma")},
		Positive: []bool{true, true, false},
	}
	s, _ := b.Build()
	h, _ := template.Learn(context.Background(), &learn.Problem{Structure: s, Sample: sample},
		logic.MustParse("E(x1, y1)"))
	fmt.Println(h.Formula)
	// Output: E(x1, "Alice")
}
