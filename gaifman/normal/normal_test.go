package normal_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"folearn/gaifman/normal"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

var pairsFlag = flag.Int("pairs", 100, "how many formulas and structures to try on each normal form")

// A generator writes random formulas over E/2, red/1 and T/3.
type generator struct {
	*rand.Rand
	thresholds, counts bool
}

func (g generator) formula(vars []string, rank, depth int) string {
	part := func() string { return g.formula(vars, rank, depth-1) }
	switch choice := g.IntN(10); {
	case choice < 4 && depth > 0:
		return "(" + part() + []string{" & ", " & ", " | ", " | ", " -> ", " <-> "}[g.IntN(6)] + part() + ")"
	case choice < 5 && depth > 0:
		return "!(" + g.formula(vars, rank, depth) + ")"
	case rank > 0 && (choice < 9 || len(vars) == 0):
		return g.quantified(vars, rank)
	}
	v := func() string {
		if len(vars) == 0 || g.IntN(40) == 0 {
			return `"0"`
		}
		return vars[max(g.IntN(len(vars)), g.IntN(len(vars)))]
	}
	last, other := v(), v()
	if len(vars) > 1 && g.IntN(4) > 0 {
		last, other = vars[len(vars)-1], vars[g.IntN(len(vars)-1)]
	}
	return []string{
		"red(" + v() + ")", "red(" + last + ")", "!red(" + v() + ")",
		"E(" + last + ", " + other + ")", "E(" + other + ", " + last + ")", "!E(" + other + ", " + last + ")",
		"!E(" + last + ", " + other + ")",
		last + " = " + other, last + " != " + other, "T(" + v() + ", " + other + ", " + last + ")",
		"dist(" + last + ", " + other + ") > 2",
	}[g.IntN(11)]
}

func (g generator) quantified(vars []string, rank int) string {
	z := "y" + strconv.Itoa(len(vars))
	body := func() string { return "(" + g.formula(append(slices.Clip(vars), z), rank-1, 1+g.IntN(2)) + ")" }
	op := logic.Op(g.IntN(6))
	switch choice := g.IntN(12); {
	case choice < 2 && g.thresholds:
		return fmt.Sprintf("exists%s%d %s %s", op, g.IntN(3), z, body())
	case choice == 2 && g.counts:
		return fmt.Sprintf("#(%[1]s).%[2]s %[3]s #(%[1]s).%[4]s", z, body(), op, body())
	case choice == 3 && g.counts:
		return fmt.Sprintf("even(#(%s).%s)", z, body())
	case choice == 4 && g.counts && rank > 1:
		return fmt.Sprintf("#(%s, w).(%s) %s %d", z, g.formula(append(slices.Clip(vars), z, "w"), rank-2, 2), op, g.IntN(9))
	case choice == 5 && g.counts && rank > 1:
		return fmt.Sprintf("exists $k (2 * $k + 1 = #(%s).(%s))", z, g.formula(append(slices.Clip(vars), z), rank-2, 2))
	case choice%2 == 0:
		return "forall " + z + " " + body()
	}
	return "exists " + z + " " + body()
}

// randomStructure has long paths, at most the given degree, and no fact between left and the rest.
func randomStructure(t *testing.T, r *rand.Rand, degree int) *structure.Structure {
	b, n := structure.NewBuilder(), 1+r.IntN(14)
	edges, triples, red, left := b.Relation("E", 2), b.Relation("T", 3), b.Relation("red", 1), b.Relation("left", 1)
	border, reds := r.IntN(2)*r.IntN(n+1), r.Float64()
	for i := range n {
		e := b.Element(strconv.Itoa(i))
		if r.Float64() < reds {
			red.Add(e)
		}
		if i < border {
			left.Add(e)
		}
	}
	degrees := make([]int, n)
	fits := func(elements ...int) bool {
		if slices.ContainsFunc(elements, func(e int) bool {
			return degrees[e]+len(elements)-1 > degree || e < border != (elements[0] < border)
		}) {
			return false
		}
		for _, e := range elements {
			degrees[e] += len(elements) - 1
		}
		return true
	}
	for range r.IntN(2 * n) {
		x, y, z := r.IntN(n), r.IntN(n), r.IntN(n)
		if r.IntN(8) == 0 && fits(x, y, z) {
			triples.Add(structure.Element(x), structure.Element(y), structure.Element(z))
		} else if fits(x, y) {
			if edges.Add(structure.Element(x), structure.Element(y)); r.IntN(2) == 0 {
				edges.Add(structure.Element(y), structure.Element(x))
			}
		}
	}
	s, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func extension(t *testing.T, s *structure.Structure, f logic.Formula, vars []logic.Var) []bool {
	t.Helper()
	q, err := eval.Compile(s, f, vars, eval.WithJobs(1))
	if err != nil {
		t.Fatalf("%.500s: %v", f, err)
	}
	tuples := [][]structure.Element{nil}
	for range vars {
		var longer [][]structure.Element
		for i := range len(tuples) * s.Size() {
			longer = append(longer, append(slices.Clip(tuples[i/s.Size()]), structure.Element(i%s.Size())))
		}
		tuples = longer
	}
	values := make([]bool, len(tuples))
	for i, tuple := range tuples {
		if values[i], err = q.Holds(t.Context(), tuple); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

type form struct {
	name               string
	rank               int
	thresholds, counts bool
	convert            func(f logic.Formula, degree int) (logic.Formula, error)
	check              func(logic.Formula) error
}

func anyDegree(convert func(logic.Formula) (logic.Formula, error)) func(logic.Formula, int) (logic.Formula, error) {
	return func(f logic.Formula, _ int) (logic.Formula, error) { return convert(f) }
}

func forms() []form {
	return []form{
		{"nnf", 3, true, true, anyDegree(normal.NNF), normal.CheckNNF},
		{"prenex", 2, true, false, anyDegree(normal.Prenex), normal.CheckPrenex},
		{"gaifman", 2, false, false, anyDegree(normal.Gaifman), normal.CheckGaifman},
		{"hanf", 2, false, false, normal.Hanf, normal.CheckHanf},
		{"hanf-counting", 2, true, true, normal.Hanf, normal.CheckHanf},
		{
			"feferman-vaught", 2, false, false,
			func(f logic.Formula, _ int) (logic.Formula, error) { return normal.FefermanVaught(f, "left") },
			func(f logic.Formula) error { return normal.CheckFefermanVaught(f, "left") },
		},
	}
}

func TestFormsAgreeWithTheirInput(t *testing.T) {
	pairs := *pairsFlag
	for _, form := range forms() {
		t.Run(form.name, func(t *testing.T) {
			refused, largest := 0, 0
			for seed := 0; seed < pairs+refused && refused <= pairs/10; seed++ {
				r := rand.New(rand.NewPCG(uint64(seed), 1))
				free := []string{"x", "u"}[:r.IntN(5)/2]
				f := logic.MustParse(generator{r, form.thresholds, form.counts}.formula(free, form.rank, 1))
				degree := 2 + r.IntN(2)
				g, err := form.convert(f, degree)
				if errors.Is(err, normal.ErrTooLarge) {
					refused++
					continue
				} else if err != nil {
					t.Fatalf("seed %d: %s: %v", seed, f, err)
				}
				largest = max(largest, logic.Size(g))
				if err := form.check(g); err != nil {
					t.Fatalf("seed %d: %s: %v", seed, f, err)
				}
				if logic.Size(g) < 30 && !logic.Equal(logic.MustParse(g.String()), g) {
					t.Fatalf("seed %d: %s does not read back", seed, g)
				}
				s, vars := randomStructure(t, r, degree), logic.FreeVars(f)
				if form.name == "prenex" && logic.Rank(g) > 5 { // evaluation is exponential in the prefix
					s = smallStructure(t, r)
				}
				if !slices.Equal(extension(t, s, f, vars), extension(t, s, g, vars)) {
					t.Fatalf("seed %d: %s differs from %.2000s", seed, f, g)
				}
			}
			if t.Logf("%d refused, largest size %d", refused, largest); refused > pairs/10 {
				t.Error("too many were refused")
			}
		})
	}
}

func smallStructure(t *testing.T, r *rand.Rand) *structure.Structure {
	for {
		if s := randomStructure(t, r, 3); s.Size() == 2 {
			return s
		}
	}
}

func TestSpheresAgreeWithTheirInput(t *testing.T) {
	for seed, agreed := uint64(0), 0; agreed < *pairsFlag/4; seed++ {
		r := rand.New(rand.NewPCG(seed, 3))
		free := []string{"x"}[:seed%2]
		f := logic.MustParse(generator{r, true, true}.formula(free, 2-len(free), 1))
		s, vars, undirected := randomStructure(t, r, 2), logic.FreeVars(f), seed%8 > 1
		if strings.ContainsAny(f.String(), `T"`) || logic.MentionsDistance(f) {
			continue
		}
		g, err := normal.Spheres(t.Context(), f, 2, undirected)
		if errors.Is(err, normal.ErrTooLarge) && int(seed) < 20+*pairsFlag {
			t.Logf("seed %d is refused", seed)
			continue
		} else if err == nil {
			err = normal.CheckHanf(g)
		}
		if err != nil {
			t.Fatalf("seed %d: %s: %v", seed, f, err)
		}
		if undirected {
			s = symmetric(t, s)
		}
		if agreed++; !slices.Equal(extension(t, s, f, vars), extension(t, s, g, vars)) {
			t.Fatalf("seed %d: %s differs from %.2000s", seed, f, g)
		}
	}
}

func symmetric(t *testing.T, s *structure.Structure) *structure.Structure {
	b, old := structure.NewBuilder(), s.Relation("E", 2)
	b.Numbered(s.Size())
	edges, red := b.Relation("E", 2), b.Relation("red", 1)
	for e := range s.Relation("red", 1).Elements(0) {
		red.Add(e)
	}
	for f := range old.Len() {
		if ends := old.Tuple(structure.Fact(f)); ends[0] != ends[1] {
			edges.Add(ends[0], ends[1])
			edges.Add(ends[1], ends[0])
		}
	}
	s, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The spheres of radius 1 and degree up to 3 are the graphs on up to 3 neighbours: 1 + 1 + 2 + 4.
func TestSpheresAreListedOnce(t *testing.T) {
	f, err := normal.Spheres(t.Context(), logic.MustParse("#(x).(#(y).(E(x, y)) < 9) = 5"), 3, true)
	if n := strings.Count(fmt.Sprint(f), "#"); n != 8 || err != nil {
		t.Errorf("got %d spheres, %v", n, err)
	}
}

func TestChecksRejectOtherFormulas(t *testing.T) {
	outside := map[string][]string{
		"nnf":    {"!(red(x) & red(y))", "#(z).(red(z) -> E(x, z)) = 1"},
		"prenex": {"exists x (red(x) & exists y E(x, y))", "!exists x red(x)"},
		"gaifman": {
			"exists z (red(z) & !E(x, z))",
			"exists x, y (red(x) & red(y))",
			"exists x, y (dist(x, y) > 2 & red(x) & !red(y))",
			"exists x, y (dist(x, y) > 1 & exists z (dist(x, z) <= 1 & red(z)) & exists z (dist(y, z) <= 1 & red(z)))",
			"exists x, y, z (dist(x, y) > 2 & dist(x, z) > 2 & red(x) & red(y) & red(z))",
			"#(z).(dist(x, z) <= 1) = 2",
		},
		"hanf": {"#(z).(red(z)) > #(z).(dist(x, z) <= 1)", "#(x).(exists y !E(x, y)) > 1",
			"#(x, y).(E(x, y)) = 2", "x < y"},
		"feferman-vaught": {"exists z red(z)", "left(x) & !left(y) & E(x, y)", "red(x)",
			"exists y (left(y) & exists z (!left(z) & red(z)))"},
	}
	for _, form := range forms() {
		for _, text := range outside[form.name] {
			if form.check(logic.MustParse(text)) == nil {
				t.Errorf("%s passes for %s", text, form.name)
			}
		}
	}
}

func TestLargeFormsAreRefused(t *testing.T) {
	f := logic.MustParse("red(x)" + strings.Repeat(" <-> exists y !E(x, y) <-> forall y E(y, x) <-> red(u)", 15))
	for _, form := range forms() {
		if _, err := form.convert(f, 3); !errors.Is(err, normal.ErrTooLarge) {
			t.Errorf("%s: got %v", form.name, err)
		}
	}
}

func ExampleGaifman() {
	f, _ := normal.Gaifman(logic.MustParse("exists y (red(y) & y != x)"))
	fmt.Println(logic.Pretty(f, 100))
	// Output: (exists z1 red(z1) & !red(x)) | exists z1, z2 (dist(z1, z2) > 0 & red(z1) & red(z2))
}

func TestCheckNNFAcceptsNegatedTestsOfAttributes(t *testing.T) {
	f, err := normal.NNF(logic.MustParse(`!(missing(a(x)) | contains(note(x), "late"))`))
	if err == nil {
		err = normal.CheckNNF(f)
	}
	if err != nil {
		t.Error(err)
	}
}
