package mso

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

func randomExamples(r *rand.Rand, size, count int) []Example {
	examples := make([]Example, count)
	for i := range examples {
		if examples[i].Element = structure.Element(r.IntN(size)); r.IntN(2) == 0 {
			examples[i].Reject = 1
		} else {
			examples[i].Accept = 2
		}
	}
	return examples
}

func costOf(examples []Example, accepts func(structure.Element) bool) (cost float64) {
	for _, x := range examples {
		cost += []float64{x.Reject, x.Accept}[bit(accepts(x.Element))]
	}
	return cost
}

// checkBest compares a template's answer with that of trying all parameters.
func checkBest(
	t *testing.T, m *model, f logic.Formula, vars []logic.Var, examples []Example, cost func([]structure.Element) float64,
) {
	t.Helper()
	best, claimed, err := must(OpenTemplate(t.Context(), m.Structure, f, vars, m.label)).Best(t.Context(), examples)
	if err != nil {
		t.Fatalf("%s: %v", f, err)
	}
	least := math.Inf(1)
	var try func(params []structure.Element)
	try = func(params []structure.Element) {
		if len(params) == len(vars)-1 {
			least = min(least, cost(params))
			return
		}
		for e := range m.Size() {
			try(append(params, structure.Element(e)))
		}
	}
	if try(nil); claimed != least || cost(best) != least {
		t.Fatalf("%s on %s: %v is said to cost %v and costs %v, but the least is %v", f, m, best, claimed, cost(best), least)
	}
}

func TestTemplatesAgreeWithBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for i := range 200 {
		kind, vars := kinds[i%len(kinds)], []logic.Var{"x", "y1", "y2", "y3"}[:1+i/4%4]
		m := randomModel(r, kind, 1+r.IntN(9), 0.5)
		g := newGenerator(r, kind, 0, false)
		f := logic.Iff{Left: g.link(vars[0], vars[len(vars)-1]), Right: g.formula(2, vars, nil)}
		examples := randomExamples(r, m.Size(), r.IntN(8))
		checkBest(t, m, f, vars, examples, func(params []structure.Element) float64 {
			at := values{}
			for i, e := range params {
				at[vars[i+1]] = int(e)
			}
			return costOf(examples, func(e structure.Element) bool { at["x"] = int(e); return m.holds(f, at) })
		})
	}
}

// Documents of this size have blocks of several levels, and long jumps.
func TestTemplatesOnLargerDocuments(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for i := range 36 {
		kind, vars, size := kinds[i%len(kinds)], []logic.Var{"x", "y1"}, 700
		if i >= 32 {
			vars, size = append(vars, "y2"), 140
		}
		m := randomModel(r, kind, size, []float64{0.1, 0.5, 0.95}[i%3])
		m.letters[1+r.IntN(size-1)] = 'd' // a parameter that must be found deep inside a piece
		m.build()
		g := newGenerator(r, kind, 1, false)
		f := logic.Formula(logic.Iff{Left: g.link(vars[0], vars[len(vars)-1]), Right: g.formula(2, vars, nil)})
		if i%5 < 2 {
			f = logic.And{f, parse(t, `letter(y1) = "d"`)}
		}
		examples := randomExamples(r, m.Size(), 1+r.IntN(12))
		direct := must(build(t.Context(), document.Of(m.Structure), f, vars, m.label))
		checkBest(t, m, f, vars, examples, func(params []structure.Element) float64 {
			chosen := must(direct.selectAll(t.Context(), 0, place(append([]structure.Element{nowhere}, params...))))
			return costOf(examples, func(e structure.Element) bool { return chosen.Has(int(e)) })
		})
	}
}

func TestStoredIndexServesLearningAndTesting(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	f, vars := parse(t, `y1 < x & !(y2 < x) & letter(y1) = "c"`), []logic.Var{"x", "y1", "y2"}
	noScan := func(context.Context, logic.Formula, logic.Var, []structure.Element) ([]bool, error) {
		return nil, errors.New("the document was scanned")
	}
	for _, kind := range kinds {
		m := randomModel(r, kind, 1000, 0.7)
		s := must(AddIndex(t.Context(), m.Structure, f, vars, m.label))
		examples := randomExamples(r, m.Size(), 30)
		best, cost, err := must(OpenTemplate(t.Context(), s, f, vars, noScan)).Best(t.Context(), examples)
		if err != nil {
			t.Fatal(err)
		}
		q := must(Compile(s, logic.BindParameters(f, map[logic.Var]string{"y1": s.Name(best[0]), "y2": s.Name(best[1])}),
			vars[:1], noScan))
		if got := costOf(examples, func(e structure.Element) bool {
			return must(q.Holds(t.Context(), []structure.Element{e}))
		}); got != cost {
			t.Errorf("the parameters cost %v, not %v", got, cost)
		}
		if _, err := OpenTemplate(t.Context(), must(s.Without("letter")), f, vars, noScan); err == nil {
			t.Error("the index answered for a hidden attribute")
		}
	}
}

func TestIndexOfAnotherVersionOrCutShort(t *testing.T) {
	m := word("abc")
	data := must(encodeTemplate(t.Context(), m.Structure, parse(t, `x < y`), []logic.Var{"x", "y"}, m.label))
	if _, err := openIndex(words{data: data[:50]}, m.Structure); !errors.Is(err, errDamaged) {
		t.Errorf("cut short: got %v", err)
	}
	newer := slices.Concat([]byte{indexVersion + 1}, data[1:])
	if _, err := openIndex(words{data: newer}, m.Structure); err == nil || errors.Is(err, errDamaged) {
		t.Errorf("newer: got %v", err)
	}
}

// Each example of a string hangs below the next, so a recursion over them would be as deep as they are many.
func TestManyExamplesNeedNoDeepStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	m := word(strings.Repeat("a", 5000))
	examples := make([]Example, m.Size())
	for e := range examples {
		examples[e] = Example{Element: structure.Element(e), Reject: float64(bit(e > 7)), Accept: float64(bit(e <= 7))}
	}
	template := must(OpenTemplate(t.Context(), m.Structure, parse(t, "y < x"), []logic.Var{"x", "y"}, m.label))
	if best, cost, err := template.Best(t.Context(), examples); err != nil || cost != 0 || best[0] != 7 {
		t.Errorf("got %v at the cost %v, %v", best, cost, err)
	}
}

// To try all choices of four among these names would take hours.
func TestFormulaWithManyNamesIsNoInstanceOfATemplate(t *testing.T) {
	m := word(strings.Repeat("a", 200))
	vars := []logic.Var{"x", "y1", "y2", "y3", "y4"}
	s := must(AddIndex(t.Context(), m.Structure, parse(t, "y1 < x & x < y2 | y3 < x & x < y4"), vars, m.label))
	var f logic.Or
	for e := range structure.Element(m.Size()) {
		f = append(f, logic.Compare{Op: logic.Lt, Left: vars[0], Right: logic.Text(m.Name(e))})
	}
	if q := must(Compile(s, f, vars[:1], m.label)); q.index != nil {
		t.Error("the index was taken for another formula")
	}
}
