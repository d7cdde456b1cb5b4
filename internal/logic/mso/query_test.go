package mso

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

var formulas = flag.Int("formulas", 100, "how many random formulas to compare with brute force, and with MONA")

func TestSelectionAgreesWithBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i, mixed := 0, 0; mixed < *formulas; i++ { // count only formulas that select some elements but not all
		kind := kinds[i%len(kinds)]
		f := newGenerator(r, kind, 2, true).formula(2+i%3, []logic.Var{"x"}, nil)
		m := randomModel(r, kind, 1+r.IntN(6), 0.5)
		var want []structure.Element
		for e := range m.Size() {
			if m.holds(f, values{"x": e}) {
				want = append(want, structure.Element(e))
			}
		}
		isMixed := 0 < len(want) && len(want) < m.Size()
		if mixed += bit(isMixed); !isMixed && i > 200 {
			continue
		}
		if got := tuplesOf(t, m, f, "x"); !slices.Equal(got, want) {
			t.Fatalf("%s on %s: got %v, want %v", f, m, got, want)
		}
	}
}

func TestPairsSentencesAndNames(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 60 {
		kind := kinds[i%len(kinds)]
		m := randomModel(r, kind, 2+r.IntN(6), 0.5)
		f := newGenerator(r, kind, 1, true).formula(2, []logic.Var{"x", "c", "y1"}, nil)
		f = logic.BindParameters(f, map[logic.Var]string{"c": m.Name(1)})
		var all, want []structure.Element
		var holds []bool
		for x := range m.Size() {
			for y := range m.Size() {
				all, holds = append(all, structure.Element(x), structure.Element(y)),
					append(holds, m.holds(f, values{"x": x, "y1": y}))
				if holds[len(holds)-1] {
					want = append(want, all[len(all)-2:]...)
				}
			}
		}
		if got := tuplesOf(t, m, f, "x", "y1"); !slices.Equal(got, want) {
			t.Fatalf("%s on %s: got %v, want %v", f, m, got, want)
		}
		vars := []logic.Var{"x", "y1"}
		if got := must(must(Compile(m.Structure, f, vars, m.label)).HoldsAll(t.Context(), all)); !slices.Equal(got, holds) {
			t.Fatalf("%s on %s: got %v, want %v", f, m, got, holds)
		}
		sentence := logic.Exists{Vars: vars, Body: f}
		if got := must(must(Compile(m.Structure, sentence, nil, m.label)).Holds(t.Context(), nil)); got != (len(want) > 0) {
			t.Fatalf("%s on %s: got %v", sentence, m, got)
		}
	}
}

func TestTriplesComeInOrderFromSmallBatches(t *testing.T) {
	defer func(usual int64) { batchSize = usual }(batchSize)
	batchSize = 1
	r, vars, listed := rand.New(rand.NewPCG(3, 3)), []logic.Var{"x", "y", "u"}, 0
	for i := range 60 {
		kind := kinds[i%len(kinds)]
		m := randomModel(r, kind, 2+r.IntN(6), 0.5)
		f := newGenerator(r, kind, 1, true).formula(1, vars, nil)
		var want []structure.Element
		for all, n := 0, m.Size(); all < n*n*n; all++ {
			if x, y, u := all/n/n, all/n%n, all%n; m.holds(f, values{"x": x, "y": y, "u": u}) {
				want = append(want, structure.Element(x), structure.Element(y), structure.Element(u))
			}
		}
		count := must(must(Compile(m.Structure, f, vars, m.label)).Count(t.Context()))
		if got := tuplesOf(t, m, f, vars...); !slices.Equal(got, want) || 3*int(count) != len(want) {
			t.Fatalf("%s on %s: got %v and the count %d, want %v", f, m, got, count, want)
		}
		listed += len(want)
	}
	if listed < 1000 {
		t.Errorf("only %d elements were listed", listed)
	}
}

func word(text string) *model {
	m := &model{kind: document.String, letters: []byte(text)}
	for i := range text {
		m.parents = append(m.parents, i-1)
	}
	m.build()
	return m
}

const oddAs = `exists set X (x in X & forall z (z in X <-> !(letter(z) = "a" <-> exists w (succ(w, z) & w in X))))`

func TestAutomataAreMinimal(t *testing.T) {
	m := word("abc")
	for text, states := range map[string]int{
		`x < x`:                              1,
		`exists z (x < z & letter(z) = "a")`: 4, // before x, after it, after the a, and dead
		oddAs:                                4, // even, odd, accepted, dead
	} {
		built := must(build(t.Context(), document.Of(m.Structure), parse(t, text), []logic.Var{"x"}, m.label))
		if built.states != states {
			t.Errorf("%s has %d states, want %d", text, built.states, states)
		}
	}
}

// farBack says that the letter so many steps before x is an a, which takes 2^steps states.
func farBack(steps int) logic.Formula {
	f := logic.Formula(logic.Compare{Left: logic.Attr{Name: "letter", Args: logic.Terms("x")}, Right: logic.Text("a")})
	for range steps {
		f = logic.Exists{Vars: []logic.Var{"z"}, Body: logic.And{
			logic.Atom{Relation: "succ", Args: logic.Terms("z", "x")},
			logic.Substitute(f, map[logic.Var]logic.Term{"x": logic.Var("z")})}}
	}
	return f
}

func TestRefusalNamesTheSubformula(t *testing.T) {
	m := word("ab")
	f := logic.And{parse(t, `exists u (x < u & letter(u) = "b")`), farBack(20)}
	_, err := must(Compile(m.Structure, f, []logic.Var{"x"}, m.label)).Count(t.Context())
	limit, ok := errors.AsType[*LimitError](err)
	if !ok || logic.Rank(limit.Formula) < 10 || logic.Rank(limit.Formula) > 16 ||
		!strings.Contains(err.Error(), "20000 states") {
		t.Fatalf("got %v", err)
	}
}

func TestApplies(t *testing.T) {
	m := word("ab")
	for text, want := range map[string]bool{
		oddAs:                                   true,
		`"1" < x`:                               true,
		`exists z (z < x & #(w).(E(z, w)) > 1)`: true,
		`exists z succ(x, z)`:                   false,
		`#(z).(z < x) > 100`:                    false,
		`x < y & E(x, y)`:                       false,
		`x < y & missing(n(x) - n(y))`:          false,
		`x < y & missing(max(z: n(z)).(x < z))`: true,
		`letter(x) < "b"`:                       false,
	} {
		if _, got := Applies(m.Structure, parse(t, text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
