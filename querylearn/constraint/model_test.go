package constraint_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"folearn/logic/eval"
	"folearn/querylearn/constraint"
	"folearn/structure"
)

// counted holds rules on four values from 1 to 4, with numbers of solutions that are known by other means.
func counted() map[string]int {
	return map[string]int{
		"alldifferent(x)": 24, "all_equal(x)": 4, "not_all_equal(x)": 252, "increasing(x)": 35, "decreasing(x)": 35,
		"strictly_increasing(x)": 1, "strictly_decreasing([x[1], x[2], x[3]])": 16, "circuit(x)": 6, "involution(x)": 10,
		"derangement(x)": 9,
		"palindrome(x)":  16, "alldifferent(x) & zigzag(x)": 10, "alldifferent(x) & no_peak(x)": 8,
		"alldifferent(x) & no_valley(x)":                8,
		"alldifferent_except_0([x[i] - 1 | i in 1..4])": 73, "contiguous(x)": 136, "consecutive_values(x) & min(x) = 1": 75,
		"values_in_order(x) & x[1] = 1": 15, "self_counting([x[i] - 1 | i in 1..4])": 2,
		"lex_less([x[1], x[2]], [x[3], x[4]])": 120, "lex_lesseq([x[1], x[2]], [x[3], x[4]])": 136,
		"lex_greater([x[1], x[2]], [x[3], x[4]])": 120, "lex_greatereq([x[1], x[2]], [x[3], x[4]])": 136,
		"same_values([x[1], x[2]], [x[3], x[4]])": 28, "disjoint_values([x[1], x[2]], [x[3], x[4]])": 84,
		"nvalue(x) = 2": 84, "count(x, 2) = 3": 12, "sum(x) = 6": 10, "sum_squares(x) = 7": 4, "spread(x) = 1": 42,
		"changes(x) = 1":                 36,
		"alldifferent(x) & peaks(x) = 1": 16, "alldifferent(x) & inversions(x) = 3": 6, "most_repeats(x) = 3": 48,
		"longest_run(x) = 3":                             24,
		"scalar_product([x[1], x[2]], [x[3], x[4]]) = 3": 4, "hamming([x[1], x[2]], [x[3], x[4]]) = 1": 96,
		"!same_values([x[1]], [x[2], x[3]])": 256,
		"x[1] % (x[2] - 1) = 0":              112, "(0 - x[1]) / 3 = -1": 128, "x[1] < x[2] -> !(x[3] = 1) <-> max(x[4], 2) = 2": 128,
		"abs(x[1] - x[2]) * -x[3] >= -1": 88,
	}
}

func TestCheckingSolvingAndFormulasAgree(t *testing.T) {
	vars := constraint.Grid("x", 1, 4, 4)
	all, wide := everyAssignment(vars, false), append(slices.Clip(vars), constraint.Variable{Name: "y", High: 1})
	structures := make([]*structure.Structure, len(all))
	for i, values := range all {
		b := structure.NewBuilder()
		value := b.Attribute("value", structure.Number)
		for v, n := range values {
			if err := value.Set(b.Element(vars[v].Name), strconv.Itoa(n)); err != nil {
				t.Fatal(err)
			}
		}
		structures[i] = must(b.Build())
	}
	for rule, want := range counted() {
		in, accepted := instance(vars, rule), 0
		var rows []string
		formula, err := in.Formula()
		if (err != nil) != (rule == "circuit(x)") {
			t.Fatalf("%s as a formula: %v", rule, err)
		}
		for i, values := range all {
			if accepts(in, values) {
				accepted, rows = accepted+1, append(rows,
					fmt.Sprintf("x[1] = %d & x[2] = %d & x[3] = %d & x[4] = %d", values[0], values[1], values[2], values[3]))
			}
			if err == nil && i%85 == 7 &&
				must(must(eval.Compile(structures[i], formula, nil)).Holds(t.Context(), nil)) != accepts(in, values) {
				t.Errorf("%s and its formula differ on %v", rule, values)
			}
		}
		// five variables go through SAT
		if same, err := instance(wide, "y = 1 & ("+rule+") | y = 0").Equivalent(t.Context(),
			instance(wide, "y = 1 & ("+strings.Join(rows, " | ")+") | y = 0")); !same {
			t.Errorf("%s differs from its table of solutions: %v", rule, err)
		}
		if found := count(t, in); accepted != want || found != want || !accepts(in, must(in.Solve(t.Context(), nil))) {
			t.Errorf("%s: %d accepted and %d found, want %d", rule, accepted, found, want)
		}
	}
}

func miniZinc(tb testing.TB, in *constraint.Instance, flags ...string) string {
	tb.Helper()
	if _, err := exec.LookPath("minizinc"); err != nil {
		tb.Skip("minizinc is not installed")
	}
	path := filepath.Join(tb.TempDir(), "model.mzn")
	if err := os.WriteFile(path, []byte(in.MiniZinc()), 0o600); err != nil {
		tb.Fatal(err)
	}
	var warnings strings.Builder
	command := exec.CommandContext(tb.Context(), "minizinc", append([]string{"--solver", "gecode", path}, flags...)...)
	command.Stderr = &warnings
	output, err := command.Output()
	if err != nil {
		tb.Fatalf("%v: %s\n%s", err, &warnings, in.MiniZinc())
	}
	return string(output)
}

func miniZincCount(tb testing.TB, in *constraint.Instance) int {
	tb.Helper()
	return strings.Count(miniZinc(tb, in, "--all-solutions"), "\n----------")
}

func TestMiniZincExport(t *testing.T) {
	// One run checks every global: each is posted on a row of its own, given one of its solutions.
	var rules []string
	vars := constraint.Grid("x", 1, 4, 4)
	m := &constraint.Model{}
	for rule := range counted() {
		name := fmt.Sprint("row", len(rules))
		for v, value := range must(instance(vars, rule).Solve(t.Context(), nil)) {
			m.Variables = append(m.Variables,
				constraint.Variable{Name: fmt.Sprintf("%s[%d]", name, v+1), Low: value, High: value})
		}
		rules = append(rules, strings.NewReplacer("x[", name+"[", "(x)", "("+name+")", "(x,", "("+name+",").Replace(rule))
	}
	m.Rules = rules
	awkward := model("let n = 3;var array[0..n-1] in 1..n;var `a \"b\\(` in 0..1;var shift[mon,am] in 1..2;var in_ in " +
		"1..2;let int = [in_, shift[mon,am]];" +
		"alldifferent(array);increasing(int);forall(of in 1..2)(int[of] >= `a \"b\\(` + 1)")
	for m, want := range map[*constraint.Model]int{m: 1, awkward: 24} {
		if got := miniZincCount(t, must(m.Instantiate(nil))); got != want {
			t.Errorf("MiniZinc finds %d solutions, want %d, of\n%v", got, want, m)
		}
	}
}

func TestSolveBreaksTheLeastWeight(t *testing.T) {
	in := must(
		model("var x[1..4] in 1..3;x[1] < x[4];weight 2.5: forall(i in 1..4, j in i+1..4)(x[i] != x[j]);weight " +
			"1: decreasing(x);" +
			"weight 0.7: forall(i in 1..4)(x[i] = 2);weight 4: x[2] = x[3] | x[2] = 3").Instantiate(nil))
	for _, first := range []int{constraint.Unset, 1, 2} {
		least := math.Inf(1)
		for _, values := range everyAssignment(in.Variables, false) {
			if _, cost := in.Check(values); values[0] < values[3] && (first == constraint.Unset || values[0] == first) {
				least = min(least, cost)
			}
		}
		values := must(in.Solve(t.Context(), []int{first, constraint.Unset, constraint.Unset, constraint.Unset}))
		if _, cost := in.Check(values); cost != least || values[0] >= values[3] {
			t.Errorf("%v costs %v, and the least is %v", values, cost, least)
		}
		if first == constraint.Unset {
			if output := miniZinc(t, in, "--output-objective", "--output-mode", "dzn"); !strings.Contains(output,
				fmt.Sprintf("_objective = %.0f;", 10*least)) {
				t.Errorf("the least cost is %v, and MiniZinc says %s", least, output)
			}
		}
	}
	if _, err := in.Solve(t.Context(), []int{2, 1, 1, 2}); !errors.Is(err, constraint.ErrNoSolution) ||
		!strings.HasSuffix(err.Error(), "has x[1] = 2, x[4] = 2") {
		t.Errorf("clashing values gave %v", err)
	}
}

// More variables than the solver weighs at a time, in an alldifferent too long to take apart.
func TestLongLists(t *testing.T) {
	const n = 700
	in := instance(constraint.Grid("x", 1, n, n), "alldifferent(x)", "x[1] < x[700]")
	values := must(in.Solve(t.Context(), nil))
	if len(slices.Compact(slices.Sorted(slices.Values(values)))) != n || !accepts(in, values) {
		t.Fatalf("%v is no solution", values)
	}
	twice := slices.Clone(values)
	if twice[500] = twice[600]; accepts(in, twice) {
		t.Error("a repeated value is accepted")
	}
	for _, v := range []int{0, 3, 400, n - 1} {
		values[v] = constraint.Unset
	}
	completions := 0
	for range in.Solutions(t.Context(), values) {
		completions++
	}
	if completions != 12 {
		t.Errorf("%d completions, want half of the 24 orders", completions)
	}
}

// Too large for SAT, and with more inequalities than the sampler lists.
func TestManyPermutations(t *testing.T) {
	in := instance(constraint.Grid("x", 1, 120, 120, 120), "forall(i in 1..120)(alldifferent([x[i,j] | j in 1..120]))")
	if !accepts(in, must(in.Solve(t.Context(), nil))) {
		t.Error("the values are no solution")
	}
}

func TestCountsNeedNoCasesInAFormula(t *testing.T) {
	f := must(instance(constraint.Grid("x", 0, 1, 20), "count(x, 1) = 3").Formula())
	if text := f.String(); strings.Count(text, "value(") != 20 {
		t.Errorf("got %.200s", text)
	}
}

func TestBadModels(t *testing.T) {
	for text, want := range map[string]string{
		"var x in 1..3;x <":                                  "line 2, column 4",
		"var x in 1..3;1 < x < 3":                            "do not chain",
		"var xs in 1..3;xz = 1":                              "did you mean xs",
		"var x[1..3] in 1..3;x[4] = 1":                       "outside 1..3",
		"var x[1..3] in 1..3;forall(i in 1..x[1])(x[i] = 1)": "depends on a variable",
		"var x in 1..3;x + 1":                                "not a condition",
		"var x in 0..1;" + strings.Repeat("spread([", 40) + "x" + strings.Repeat("])", 40) + " = 0": "20 million steps",
		"var x in 0..1;let y = [1 / x];y[1] = 0":                                                    "may divide by zero",
		"var x[1..3] in 1..3;follow(x) = 1":                                                         "no function follow with 1",
		"let n = 3;let n = 4;var x in 1..n":                                                         "defined twice",
		"var x in 3..1":                                                                             "empty range",
		"var x in 1..3;var x in 1..3":                                                               "twice",
		"var x[1..99999,1..99999] in 0..1":                                                          "1 to 100000 variables",
		"var x in 1..99999;x*x*x*x > 0":                                                             "exceed",
		"let n = 5;var x[1..sqrt(n)] in 0..1":                                                       "not a square",
		"var x in 0..1;weight NaN: x = 1":                                                           "weight",
		"var x in 0..1;" + strings.Repeat("(", 9999):                                                "nesting",
		`{"variables": {"x": [1, 2.5]}, "constraints": ["x = 1"]}`:                                  "two whole numbers",
	} {
		m, err := constraint.ParseModel([]byte(strings.ReplaceAll(text, ";", "\n")))
		if err == nil {
			_, err = m.Instantiate(nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestParseExamples(t *testing.T) {
	const open = constraint.Unset
	for _, c := range []struct {
		text, names string
		rows        [][]int
		last        constraint.Label
	}{
		{"g[1,1],g[1,2],ok\n1,2,yes\n2,,NO\n", "g[1,1] g[1,2]", [][]int{{1, 2}, {2, open}}, constraint.NonSolution},
		{"My rota\n\nlabel;\"g[1,1]\";b\n1;3;4,0\n", "g[1,1] b", [][]int{{3, 4}}, constraint.Solution},
		{"1 2\n2 .\n", "x[1,1] x[1,2] x[2,1] x[2,2]", [][]int{{1, 2, 2, open}}, constraint.Unlabelled},
		{"12.4\n4321\n", "x[1] x[2] x[3] x[4]", [][]int{{1, 2, open, 4}, {4, 3, 2, 1}}, constraint.Unlabelled},
		{`[{"a": 1, "b": [2]}, {"b": [4], "a": 3}]`, "a b[1]", [][]int{{1, 2}, {3, 4}}, constraint.Unlabelled},
		{`{"solutions": [[1, 2]], "tests": [[3, null]]}`, "x[1] x[2]", [][]int{{1, 2}, {3, open}}, constraint.Test},
	} {
		x := must(constraint.ParseExamples([]byte(c.text), "t", constraint.ReadOptions{}))[0]
		if strings.Join(x.Variables.Names(), " ") != c.names || x.Rows[len(x.Rows)-1].Label != c.last ||
			!slices.EqualFunc(x.Rows, c.rows, func(row constraint.Example, want []int) bool {
				return slices.Equal(row.Values, want)
			}) {
			t.Errorf("%q: got %+v", c.text, x)
		}
	}
}
