package constraint_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/querylearn/constraint"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed of BenchmarkFamilies")

type object = map[string]any

// A family is a true model, and a source of random instances of it.
type family struct {
	name, truth string
	data        func(random *rand.Rand, n int) (given, relations object)
	small       []int // the sizes of the examples
	large       int
}

func numbers(random *rand.Rand, count, most int) []int {
	values := make([]int, count)
	for i := range values {
		values[i] = 1 + random.IntN(most)
	}
	return values
}

func families() []family {
	return []family{
		{"colouring", "let n = 2;let colours = 2;given edge(1..n,1..n) = [];var colour[1..n] in 1..colours;" +
			"forall(i in 1..n, j in 1..n where edge(i, j))(colour[i] != colour[j])",
			func(random *rand.Rand, n int) (object, object) {
				edges := [][]int{{1, n}}
				for range n + n/3 {
					pair := random.Perm(n)
					edges = append(edges, []int{pair[0] + 1, pair[1] + 1})
				}
				return object{"colours": 3 + n/8}, object{"edge": edges}
			}, []int{6, 7, 8}, 16},
		{"queens", "let n = 4;var q[1..n] in 1..n;forall(i in 1..n, j in i+1..n)(q[i] != q[j] & abs(q[i] - q[j]) != j - i)",
			nil, []int{5, 7, 8}, 9},
		{"jobshop",
			"let n = 1;let m = 1;let horizon = 9;given duration[1..n,1..m] = [[1]];given machine[1..n,1..m] = [[1]];" +
				"var start[1..n,1..m] in 0..horizon;forall(i in 1..n)(start[i,m] + duration[i,m] <= horizon);" +
				"forall(i in 1..n, j in 2..m)(start[i,j-1] + duration[i,j-1] <= start[i,j]);" +
				"forall(i in 1..n, j in 1..m, k in i+1..n, l in 1..m where machine[i,j] = machine[k,l])" +
				"(start[i,j] + duration[i,j] <= start[k,l] | start[k,l] + duration[k,l] <= start[i,j])",
			func(random *rand.Rand, n int) (object, object) {
				m := 2 + (n+1)%2 + n/5
				var durations, machines [][]int
				for range n {
					durations, machines = append(durations, numbers(random, m, 4)), append(machines, random.Perm(m))
				}
				return object{"horizon": 3*(n+m) + 2, "duration": durations, "machine": machines}, nil
			}, []int{2, 3, 4}, 5},
		{"timetable",
			"let n = 1;let m = 1;let slots = 1;given teacher[1..n] = [1];given class[1..n] = [1];given pupils[1..n] = [1];" +
				"given seats[1..m] = [1];given away(_,_) = [];var slot[1..n] in 1..slots;var room[1..n] in 1..m;" +
				"forall(i in 1..n, j in i+1..n where teacher[i] = teacher[j] | class[i] = class[j])(slot[i] != slot[j]);" +
				"forall(i in 1..n, j in i+1..n)(slot[i] != slot[j] | room[i] != room[j]);" +
				"forall(i in 1..n)(seats[room[i]] >= pupils[i] & !away(teacher[i], slot[i]))",
			func(random *rand.Rand, n int) (object, object) {
				slots := n/2 + 1
				var away [][]int
				for teacher := range n / 2 {
					away = append(away, []int{teacher + 1, 1 + random.IntN(slots)})
				}
				return object{
					"slots": slots, "teacher": numbers(random, n, n/2), "class": numbers(random, n, n/2),
					"pupils": numbers(random, n, 30), "seats": append(numbers(random, 1+n/4, 30), 30),
				}, object{"away": away}
			}, []int{6, 8, 9}, 12},
	}
}

// draw returns an instance of the true model, and its data as a member of a JSON file.
func (f family) draw(tb testing.TB, random *rand.Rand, n int) (*constraint.Instance, object) {
	if f.data == nil {
		return must(model(f.truth).Instantiate(map[string]int{"n": n})), nil
	}
	for {
		given, relations := f.data(random, n)
		file := object{"given": given, "relations": relations}
		in := must(must(model(f.truth).WithGiven(givenIn(file))).Instantiate(nil))
		if _, err := in.Solve(tb.Context(), nil); err == nil {
			return in, file
		}
	}
}

func givenIn(file object) *constraint.Given {
	given, _ := constraint.ParseGiven(must(json.Marshal(file)))
	return given
}

// randomSolution fixes the variables one by one, at random values that leave a solution.
func randomSolution(tb testing.TB, random *rand.Rand, in *constraint.Instance) []int {
	values := slices.Repeat([]int{constraint.Unset}, len(in.Variables))
	for _, v := range random.Perm(len(values)) {
		for _, step := range random.Perm(in.Variables[v].High - in.Variables[v].Low + 1) {
			values[v] = in.Variables[v].Low + step
			if broken, _ := in.Check(values); broken != "" {
				continue
			} else if _, err := in.Solve(tb.Context(), values); err == nil {
				break
			}
		}
	}
	return values
}

// examples returns 30 solutions and 30 non-solutions of six instances. A near miss has one value changed
// or two swapped, and any other non-solution is random.
func (f family) examples(tb testing.TB, random *rand.Rand, nearMisses bool) []*constraint.Examples {
	var all []*constraint.Examples
	for _, n := range slices.Repeat(f.small, 2) {
		in, file := f.draw(tb, random, n)
		x := &constraint.Examples{Path: f.name, Variables: in.Variables, Given: givenIn(file)}
		for range 5 {
			solution := randomSolution(tb, random, in)
			wrong := solution
			for accepts(in, wrong) {
				wrong = slices.Clone(solution)
				order := random.Perm(len(wrong))
				if u, v := order[0], order[1]; nearMisses && in.Variables[u].High == in.Variables[v].High && random.IntN(2) == 0 {
					wrong[u], wrong[v] = wrong[v], wrong[u]
					continue
				} else if nearMisses {
					order = order[:1]
				}
				for _, v := range order {
					wrong[v] = in.Variables[v].Low + random.IntN(in.Variables[v].High-in.Variables[v].Low+1)
				}
			}
			x.Rows = append(x.Rows, constraint.Example{Values: solution, Label: constraint.Solution},
				constraint.Example{Values: wrong, Label: constraint.NonSolution})
		}
		all = append(all, x)
	}
	return all
}

// carriesOver proves or refutes that a model has the true solutions on a new, larger instance.
func (f family) carriesOver(tb testing.TB, random *rand.Rand, mined *constraint.Model) bool {
	truth, file := f.draw(tb, random, f.large)
	x := &constraint.Examples{Variables: truth.Variables, Given: givenIn(file)}
	in, _, err := mined.For(x)
	if err != nil {
		tb.Fatalf("%v, with\n%v", err, mined)
	}
	// The two may declare other ranges, so both get wide ones, and their own as rules.
	wide := &constraint.Examples{Variables: slices.Clone(x.Variables), Given: x.Given, Declared: true}
	for v, own := range in.Variables {
		w := &wide.Variables[slices.Index(wide.Variables.Names(), in.Variables[v].Name)]
		w.Low, w.High = min(w.Low, own.Low), max(w.High, own.High)
	}
	widen := func(m constraint.Model, own constraint.Variables) *constraint.Instance {
		for _, v := range own {
			m.Rules = append(slices.Clip(m.Rules), fmt.Sprintf("%s >= %d & %[1]s <= %[3]d", v.Name, v.Low, v.High))
		}
		in, _, err := m.For(wide)
		return must(in, err)
	}
	return must(widen(*mined, in.Variables).Equivalent(tb.Context(), widen(*model(f.truth), truth.Variables)))
}

func TestMineWithGivenData(t *testing.T) {
	for _, f := range families() {
		random := rand.New(rand.NewPCG(1, 1))
		mined := must(constraint.Mine(t.Context(), f.examples(t, random, true), constraint.MineOptions{}))
		if !f.carriesOver(t, random, model(mined.String())) {
			t.Errorf("%s: got\n%v", f.name, mined.Model)
		}
	}
}

// BenchmarkFamilies reports the share of draws in which the model is right on a larger instance.
func BenchmarkFamilies(b *testing.B) {
	methods := map[string]constraint.MineOptions{"default": {}, "search": {NoGlobals: true, NoRules: true, Exact: true}}
	for _, method := range []string{"default", "search"} {
		for _, wrong := range []string{"near", "random"} {
			for _, f := range families() {
				b.Run(strings.Join([]string{method, wrong, f.name}, "/"), func(b *testing.B) {
					seed, right := *firstSeed, 0.0
					for ; b.Loop(); seed++ {
						b.StopTimer()
						random := rand.New(rand.NewPCG(seed, 2))
						examples := f.examples(b, random, wrong == "near")
						b.StartTimer()
						mined := must(constraint.Mine(b.Context(), examples, methods[method]))
						b.StopTimer()
						if f.carriesOver(b, random, mined.Model) {
							right++
						} else {
							fmt.Print(mined.Model)
						}
						b.StartTimer()
					}
					b.ReportMetric(right/float64(b.N), "right")
				})
			}
		}
	}
}

// No fixed shape of clause says that each vertex has a neighbour of a lower level.
func TestSearchDescribesWhatClausesCannot(t *testing.T) {
	f := families()[0]
	f.truth = "let n = 2;let colours = 2;given edge(1..n,1..n) = [];var level[1..n] in 1..colours;" +
		"forall(i in 1..n)(level[i] = 1 | exists(j in 1..n)(edge(i, j) & level[j] < level[i]))"
	random := rand.New(rand.NewPCG(1, 1))
	examples := f.examples(t, random, true)
	if mined := must(constraint.Mine(t.Context(), examples, constraint.MineOptions{})); !f.carriesOver(t,
		random, mined.Model) {
		t.Errorf("got\n%v", mined.Model)
	}
	if mined := must(constraint.Mine(t.Context(), examples, constraint.MineOptions{NoSearch: true})); f.carriesOver(t,
		random, mined.Model) {
		t.Errorf("this needs no search:\n%v", mined.Model)
	}
}

func TestGivenDataSolvesAsInMiniZinc(t *testing.T) {
	// The counts are of the 27 triples, by hand. A comparison that reads outside a table is false.
	const head = "let n = 3;given w[1..n] = [2,5,2];given t[1..2,1..n] = [[1,2,3],[3,3,1]];given e(1..n,_) = " +
		"[[1,2],[2,3],[3,-1]];" +
		"given none(_) = [];var x[1..n] in 1..n;"
	for rule, want := range map[string]int{
		"forall(i in 1..n, j in 1..n where e(i, j))(x[i] < x[j]) & !none(x[1])": 1,
		"e(x[1], x[2]) & !e(3, x[3] - 2)":                                       4,
		"w[x[1]] = w[x[2]] & !(w[x[3] + 1] > 0)":                                5,
		"t[x[1], x[2]] = 3 & t[2, x[3]] = 1":                                    3,
		"!alldifferent_except_0(x) & !decreasing(x) & !all_equal(x)":            12,
		"x[x[1]] = 2 & !circuit(x)":                                             5,
		"lex_less([x[1]], [x[2], x[3]]) & !circuit([x[1]])":                     18,
	} {
		in := must(model(model(head + rule).String()).Instantiate(nil))
		if got := count(t, in); got != want {
			t.Errorf("%s: %d solutions, want %d", rule, got, want)
		} else if got := miniZincCount(t, in); got != want {
			t.Errorf("%s: MiniZinc finds %d solutions, want %d", rule, got, want)
		}
	}
}

func TestBadGivenData(t *testing.T) {
	m := model("let colours = 2;let n = 2;given w[1..n] = [1,2];given e(1..n,1..n) = [[1,2]];var x[1..n] in 1..2")
	for data, want := range map[string]string{
		`{"given": {"w": [1, 2]}, "relations": {"ee": []}}`:          "needs e(1..n,1..n)",
		`{"given": {"w": [1, 2]}, "relations": {"e": [[0, 1]]}}`:     "0 is outside 1..2",
		`{"given": {"w": [1, 2]}, "relations": {"e": [[1, 3]]}}`:     "3 is outside 1..2",
		`{"given": {"w": [1, 2]}, "relations": {"e": [1, 2]}}`:       "its tuples have 1 numbers",
		`{"given": {"w": [[1], [2]]}, "relations": {"e": []}}`:       "have 2 indices",
		`{"given": {"w": [[1], [2, 3]]}}`:                            "differ in length",
		`{"given": {"w": [1.5]}}`:                                    "not a whole number",
		`{"given": {"sum": 1}}`:                                      "built-in",
		`{"given": {"e": 1}, "relations": {"e": []}}`:                "given twice",
		`{"given": {"colors": 3, "w": [1]}, "relations": {"e": []}}`: "did you mean colours",
		`{"edge": []}`: "neither",
	} {
		given, err := constraint.ParseGiven([]byte(data))
		var changed *constraint.Model
		if err == nil {
			changed, err = m.WithGiven(given)
		}
		if err == nil {
			_, err = changed.Instantiate(nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", data, err, want)
		}
	}
}
