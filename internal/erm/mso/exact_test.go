package mso_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/erm/learn"
	automata "folearn/internal/logic/mso"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/load"
)

func exactly(rank, params int) erm.Options {
	return erm.Options{Exact: true, Logic: learn.MSO, Rank: &rank, Params: &params}
}

func opened(tb testing.TB, as string, data []byte) *load.Dataset {
	source := filepath.Join(tb.TempDir(), "source")
	must(0, os.WriteFile(source, data, 0o600))
	return must(load.Open(tb.Context(), source, load.Options{As: as}))
}

// noisy labels random elements by a formula, and flips some labels.
func noisy(
	tb testing.TB, r *rand.Rand, s *structure.Structure, formula string, count int, noise float64,
) *load.Examples {
	x := &load.Examples{Arity: 1}
	var elements []structure.Element
	for range count {
		elements = append(elements, structure.Element(r.IntN(s.Size())))
	}
	f := logic.BindParameters(logic.MustParse(formula), map[logic.Var]string{"y1": strconv.Itoa(s.Size() / 3)})
	for i, holds := range must(must(eval.Compile(s, f, []logic.Var{"x1"})).HoldsAll(tb.Context(), elements)) {
		x.Names = append(x.Names, s.Name(elements[i]))
		x.Labels = append(x.Labels, strconv.FormatBool(holds != (r.Float64() < noise)))
	}
	return x
}

func periodicText(_ *rand.Rand, size int) []byte { return []byte(strings.Repeat("aacgt", size/5)) }

const (
	plantedOnText = `y1 < x1 & exists z (succ(z, x1) & letter(z) != "t")`
	plantedOnTree = `!(y1 < x1) & exists z (child(z, x1) & tag(z) != "t")`
)

// The evaluator counts the errors, and each template of the same bounds is a rival.
func TestExactMeetsItsFloorAndBeatsTemplates(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, as := range []string{"string", "xml"} {
		document, planted := periodicText(r, 200), plantedOnText
		if as == "xml" {
			document, planted = randomTree(0.3, 3)(r, 60), plantedOnTree
		}
		s := opened(t, as, document).Structure
		examples := noisy(t, r, s, planted, 50, 0.2)
		before := must(erm.Fit(t.Context(), s, examples,
			erm.Options{Logic: learn.MSO, Template: logic.MustParse(planted)})).Train.Errors()
		for rank := 1; rank <= 2; rank++ {
			result := must(erm.Fit(t.Context(), s, examples, exactly(rank, 1)))
			f, errors := result.Model.Rules[0].Formula, result.Train.Errors()
			if !result.Optimal || errors != result.Floor || errors > before || logic.Rank(f) > rank ||
				len(result.Model.Parameters()) > 1 {
				t.Errorf("%s at rank %d: %d errors, a floor of %d and a rival with %d: %v", as, rank, errors,
					result.Floor, before, f)
			}
			before = errors
		}
	}
}

func TestExactPrintsTheShortFormula(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	s := opened(t, "string", randomText(r, 2000)).Structure
	examples := noisy(t, r, s, `exists z (succ(z, x1) & letter(z) = "t")`, 100, 0)
	if result := must(erm.Fit(t.Context(), s, examples, exactly(2, 1))); !result.Optimal || result.Model.Size() != 2 {
		t.Errorf("got %v", result.Model)
	}
	if _, err := erm.Fit(t.Context(), s, examples, exactly(3, 0)); err == nil ||
		!strings.Contains(err.Error(), "up to rank 2") {
		t.Errorf("rank 3 gave %v", err)
	}
}

func TestIgnoredStepIsNotUsed(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	s := opened(t, "string", randomText(r, 200)).Structure
	examples := noisy(t, r, s, `exists z (succ(z, x1) & letter(z) = "t")`, 20, 0)
	s = must(s.Without("succ"))
	if _, err := erm.Fit(t.Context(), s, examples, erm.Options{Logic: learn.MSO}); err != nil {
		t.Error(err)
	}
	if _, err := erm.Fit(t.Context(), s, examples, exactly(2, 1)); err == nil ||
		!strings.Contains(err.Error(), "needs the relation succ") {
		t.Errorf("exact learning gave %v", err)
	}
}

// BenchmarkExact times all that fit --exact does with an index: rank 2, one parameter, 300 examples.
func BenchmarkExact(b *testing.B) {
	for _, family := range []struct {
		name, as, planted string
		sizes             []int
		write             func(*rand.Rand, int) []byte
	}{
		{"random", "string", plantedOnText, []int{1e5, 1e8}, randomText},
		{"periodic", "string", plantedOnText, []int{1e5, 1e8}, periodicText},
		{"bush", "xml", plantedOnTree, []int{1e3, 3e3}, randomTree(0.5, 12)},
	} {
		for _, size := range family.sizes {
			b.Run(fmt.Sprint(family.name, "/", size), func(b *testing.B) {
				r, index := rand.New(rand.NewPCG(1, 2)), filepath.Join(b.TempDir(), "index.folx")
				d := opened(b, family.as, family.write(r, size))
				d.Structure = must(automata.AddCensus(b.Context(), d.Structure))
				must(0, d.WriteIndex(b.Context(), index))
				examples := noisy(b, r, d.Structure, family.planted, 300, 0.1)
				for b.Loop() {
					stored := must(load.Open(b.Context(), index, load.Options{}))
					result := must(erm.Fit(b.Context(), stored.Structure, examples, exactly(2, 1)))
					if must(0, stored.Close()); !result.Optimal || result.Train.Errors() != result.Floor {
						b.Fatalf("%d errors, and a floor of %d", result.Train.Errors(), result.Floor)
					}
					b.ReportMetric(float64(result.Floor), "errors")
					b.ReportMetric(float64(result.Model.Size()), "atoms")
				}
			})
		}
	}
}
