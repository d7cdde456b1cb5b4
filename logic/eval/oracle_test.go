package eval_test

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/logic/internal/logictest"
	"folearn/structure"
)

var rounds = flag.Int("rounds", 900, "random cases per property test")

// checkAgainstOracle compares Tuples, Count and HoldsAll with naive evaluation, with and without detours.
func checkAgainstOracle(
	t *testing.T, w *logictest.World, f logic.Formula, vars []logic.Var, definitions ...logic.Definition,
) {
	t.Helper()
	s := w.Structure()
	w.Fix(definitions)
	tuplesOf := func(f logic.Formula) (cells []structure.Element, n int) {
		solutions := w.Solutions(vars, f, logictest.Env{})
		for _, solution := range solutions {
			for _, v := range vars {
				e, _ := s.Lookup(solution[v].(string))
				cells = append(cells, e)
			}
		}
		return cells, len(solutions)
	}
	all, _ := tuplesOf(logic.Truth(true))
	want, wantCount := tuplesOf(f)
	for _, small := range []int{0, 2, 1000} {
		q, err := eval.Compile(s, f, vars, eval.WithSmall(small), eval.WithRoom(1+5*small),
			eval.WithManyRepeats(small), eval.WithDefinitions(definitions...))
		if err != nil {
			t.Fatalf("%s: %v", f, err)
		}
		var listed, accepted []structure.Element
		err = q.Tuples(t.Context(), func(tuple []structure.Element) bool { listed = append(listed, tuple...); return true })
		if err != nil || !slices.Equal(listed, want) {
			t.Fatalf("%s (small %d)\nTuples = %v, %v\nwant     %v", f, small, listed, err, want)
		}
		if n, err := q.Count(t.Context()); err != nil || n != int64(wantCount) {
			t.Fatalf("%s (small %d)\nCount = %d, %v, want %d", f, small, n, err, wantCount)
		}
		holds, err := q.HoldsAll(t.Context(), all)
		for i := range holds {
			if holds[i] {
				accepted = append(accepted, all[i*len(vars):][:len(vars)]...)
			}
		}
		if err != nil || !slices.Equal(accepted, want) {
			t.Fatalf("%s (small %d)\nHoldsAll accepts %v, %v\nwant %v", f, small, accepted, err, want)
		}
	}
}

func TestRandomFormulasAgreeWithOracle(t *testing.T) {
	for seed := range uint64(*rounds) {
		r := rand.New(rand.NewPCG(seed, 1))
		w := logictest.NewWorld(r, logictest.Names(1+r.IntN(5)), true)
		vars := []logic.Var{"x", "y", "u"}[:r.IntN(7)/2]
		f := logictest.Generator{Rand: r, Elements: w.Elements}.Formula(vars, 4-max(len(vars), 1))
		checkAgainstOracle(t, w, f, vars)
	}
}

func TestSeveralBatchesAgreeWithOracle(t *testing.T) {
	w := logictest.NewWorld(rand.New(rand.NewPCG(1, 1)), logictest.Names(70), false)
	f := logic.MustParse(`(a(x) > 0 & (a(y) > 0 | !(a(x) >= 2))) | (!(a(x) > 0) & !(a(y) > 0) & red(y)) | E(x, y)`)
	s, vars := w.Structure(), []logic.Var{"x", "y"}
	q, err := eval.Compile(s, f, vars, eval.WithManyRepeats(0), eval.WithJobs(1))
	if err != nil {
		t.Fatal(err)
	}
	var tuples []structure.Element
	var want []bool
	for _, env := range w.Solutions(vars, logic.Truth(true), nil) {
		x, _ := s.Lookup(env["x"].(string))
		y, _ := s.Lookup(env["y"].(string))
		tuples, want = append(tuples, x, y), append(want, w.Holds(f, env))
	}
	if got, err := q.HoldsAll(t.Context(), tuples); err != nil || !slices.Equal(got, want) {
		t.Errorf("HoldsAll differs from the oracle; error: %v", err)
	}
}

// A comparison can hide a wrong count, so this test looks at the values themselves.
func TestRandomCountsAndSumsAgreeWithOracle(t *testing.T) {
	for seed := range uint64(*rounds) {
		r := rand.New(rand.NewPCG(seed, 2))
		w := logictest.NewWorld(r, logictest.Names(3+r.IntN(4)), true)
		s := w.Structure()
		vars := []logic.Var{"x", "y"}[:1+r.IntN(4)/3]
		term := logictest.Generator{Rand: r, Elements: w.Elements}.Aggregate(vars, 2)
		m, err := eval.CompileTerm(s, term, vars, eval.WithSmall(r.IntN(3)))
		if err != nil {
			t.Fatalf("%s: %v", term, err)
		}
		for _, env := range w.Solutions(vars, logic.Truth(true), nil) {
			var tuple []structure.Element
			for _, v := range vars {
				e, _ := s.Lookup(env[v].(string))
				tuple = append(tuple, e)
			}
			got, err := m.Value(t.Context(), tuple)
			want, hasValue := w.Value(term, env).(*big.Rat)
			if err != nil || hasValue != (got != nil) {
				t.Fatalf("seed %d: %s at %v = %v, %v, want %v", seed, term, env, got, err, want)
			}
			if hasValue && !isRounded(got.Text('f'), want) {
				t.Fatalf("seed %d: %s at %v = %v, want %v", seed, term, env, got, want.FloatString(30))
			}
		}
	}
}

// isRounded reports whether text is want or, if that is no decimal, has its first 30 digits.
func isRounded(text string, want *big.Rat) bool {
	got, _ := new(big.Rat).SetString(text)
	if _, isDecimal := want.FloatPrec(); isDecimal {
		return got.Cmp(want) == 0
	}
	off, _ := got.Quo(got.Sub(got, want), want).Float64()
	return -1e-30 < off && off < 1e-30
}

func TestComplementsAgreeWithOracle(t *testing.T) {
	for i, text := range []string{
		`sum(z: a(z)).(E(x, z)) <= sum(z: a(z)).(!E(x, z))`,
		`exists z (red(z) & !E(x, z) & !F(y, z) & z != x)`,
		`exists=3 z (!E(x, z) & !E(z, y) & !T(x, y, z))`,
		`#(z).(E(x, z) <-> F(y, z)) % 3 = 1`,
		`#(z, w).(E(z, w) & !E(x, z) & !F(x, w)) > #(z).(E(x, z) | red(z))`,
		`exists>=2 z (red(z) & !exists w (E(x, w) & F(w, z)))`,
		`exists<=3 z (exists<=1 w (F(x, w) & F(w, z)))`,
		`2 * #(z).(a(z) > a(x) & red(z)) > #(z).(kind(z) != tag(y) & z != y)`,
		`sum(z: b(z) * a(x)).(born(z) <= born(y)) > 1`,
		`sum(z, v: w(z, v)).(true) > sum(z, v: a(z) * a(v)).(!E(z, v)) + a(x)`,
		`exists $n (2 * $n + 1 = #(z).(!F(x, z)) & $n <= a(y))`,
		`sum(z: a(z)).(E(z, x) & born(z) < born(y) & born(y) - born(z) <= 400) > #(z).(E(z, x) & 1 + a(z) != ` +
			`a(y) & a(z) > b(y))`,
		`max(z: born(z)).(F(x, z) & born(z) <= born(y) & z != y) > min(z: born(z)).(F(x, z) & born(z) - 1 >= born(y) - 500)`,
		`max(z, v: a(z)).(F(x, z) & E(z, v) & a(z) != a(y)) < mean(z: a(z)).(E(z, x) & a(z) - a(y) < 1)`,
		`forall z (blue(z) -> E(x, z) | E(y, z))`,
	} {
		for seed := range uint64(*rounds / 150) {
			r := rand.New(rand.NewPCG(seed, uint64(i)))
			checkAgainstOracle(t, logictest.NewWorld(r, logictest.Names(6), true), logic.MustParse(text), []logic.Var{"x", "y"})
		}
	}
}

func TestClosuresAgreeWithOracle(t *testing.T) {
	definitions := define(t, "step(x, y) := E(x, y) & !blue(y)", "T(x, y, z) := E(x, y) & F(y, z)",
		"F(x, y) := closure(step)")
	for seed := range uint64(*rounds / 3) {
		r := rand.New(rand.NewPCG(seed, 3))
		w := logictest.NewWorld(r, logictest.Names(2+r.IntN(5)), false)
		s := w.Structure()
		applyDefinitions(w)
		vars := []logic.Var{"x", "y"}
		f := logictest.Generator{Rand: r, Elements: w.Elements}.Formula(vars, 2)
		q, err := eval.Compile(s, f, vars, eval.WithDefinitions(definitions...), eval.WithSmall(r.IntN(4)))
		if err != nil {
			t.Fatal(err)
		}
		if n, err := q.Count(t.Context()); err != nil || n != int64(len(w.Solutions(vars, f, nil))) {
			t.Fatalf("seed %d: %s has %d tuples, %v; want %d", seed, f, n, err, len(w.Solutions(vars, f, nil)))
		}
	}
}

// applyDefinitions replaces T and F as TestClosuresAgreeWithOracle defines them, the closure by Warshall's algorithm.
func applyDefinitions(w *logictest.World) {
	key := func(name string, args ...string) (k logictest.Key) { k.Name = name; copy(k.Args[:], args); return k }
	triples := func(do func(x, y, z string)) {
		for _, env := range w.Solutions([]logic.Var{"x", "y", "z"}, logic.Truth(true), nil) {
			do(env["x"].(string), env["y"].(string), env["z"].(string))
		}
	}
	facts := w.Facts
	triples(func(x, y, z string) { facts[key("T", x, y, z)] = facts[key("E", x, y)] && facts[key("F", y, z)] })
	triples(func(x, y, _ string) { facts[key("F", x, y)] = facts[key("E", x, y)] && !facts[key("blue", y)] })
	triples(func(via, x, y string) {
		facts[key("F", x, y)] = facts[key("F", x, y)] || facts[key("F", x, via)] && facts[key("F", via, y)]
	})
}

func define(t testing.TB, texts ...string) (definitions []logic.Definition) {
	for _, text := range texts {
		d, err := logic.ParseDefinition(text)
		if err != nil {
			t.Fatal(err)
		}
		definitions = append(definitions, d)
	}
	return definitions
}
