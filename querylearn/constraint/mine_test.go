package constraint_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/querylearn/constraint"
)

func count(tb testing.TB, in *constraint.Instance) (n int) {
	tb.Helper()
	for _, err := range in.Solutions(tb.Context(), nil) {
		if n++; err != nil {
			tb.Fatal(err)
		}
	}
	return n
}

func model(text string) *constraint.Model {
	return must(constraint.ParseModel([]byte(strings.ReplaceAll(text, ";", "\n"))))
}

func oneSudoku(seed uint64) []*constraint.Examples {
	return []*constraint.Examples{{Variables: sudoku(3).problem.Variables,
		Rows: []constraint.Example{{Values: randomSudoku(rand.New(rand.NewPCG(seed, 5)))}}}}
}

func TestMineOneSudoku(t *testing.T) {
	if mined := must(constraint.Mine(t.Context(), oneSudoku(1), constraint.MineOptions{})); !isSudoku(t, mined.Model) {
		t.Errorf("got\n%v", mined.Model)
	}
}

func TestQueensCarryOverToAnotherSize(t *testing.T) {
	boards := must(constraint.ReadExamples("../../examples/constraints/queens.csv", constraint.ReadOptions{}))
	for _, o := range []constraint.MineOptions{{NoGlobals: true}, {NoRules: true}} {
		mined := must(constraint.Mine(t.Context(), boards, o))
		if n := count(t, must(mined.Instantiate(map[string]int{"n": 10}))); n != 724 {
			t.Errorf("%d solutions at size 10 of\n%v", n, mined.Model)
		}
	}
}

// TestMinePlantedModels mines from half of a model's solutions, and compares at a larger size.
func TestMinePlantedModels(t *testing.T) {
	for _, text := range []string{
		"let n = 6;var x[1..n] in 1..n;circuit(x)",
		"let n = 6;var x[1..n] in 1..n;involution(x)",
		"let n = 5;var x[0..n-1] in 0..9;strictly_increasing(x);sum(x) = 20",
		"let n = 6;var x[1..n] in 1..n;alldifferent(x);forall(k in 1..n-2)(alldifferent([x[i+k] - x[i] | i in 1..n-k]))",
		"let n = 6;var x[1..n] in 1..3;forall(i in 1..n, j in i..n-i)(x[i] != x[j] | x[j] != x[i+j])",
		"let n = 4;var x[1..n] in 1..n;var y[1..n] in 1..n;forall(i in 1..n, j in 1..n)(x[i] = j <-> y[j] = i)",
		"let n = 3;var x[1..n,1..n] in 0..1;forall(i in 2..n)(lex_less([x[i-1,j] | j in 1..n], [x[i,j] | j in 1..n]))",
	} {
		planted := model(text)
		small := must(planted.Instantiate(nil))
		x, random := &constraint.Examples{Variables: small.Variables, Declared: true}, rand.New(rand.NewPCG(1, 1))
		for values := range small.Solutions(t.Context(), nil) {
			if random.IntN(2) == 0 {
				x.Rows = append(x.Rows, constraint.Example{Values: values})
			}
		}
		mined := must(constraint.Mine(t.Context(), []*constraint.Examples{x}, constraint.MineOptions{}))
		larger := map[string]int{"n": int(text[len("let n = ")]-'0') + 1}
		if same, err := must(mined.Instantiate(larger)).Equivalent(t.Context(), must(planted.Instantiate(larger))); !same {
			t.Errorf("planted %s, and from %d solutions mined (%v)\n%v", text, len(x.Rows), err, mined.Model)
		}
	}
}

func TestNonSolutionsSettleWhatSolutionsCannot(t *testing.T) {
	mine := func(table string) *constraint.Mined {
		return must(constraint.Mine(t.Context(), must(constraint.ParseExamples([]byte(table), "t", constraint.ReadOptions{})),
			constraint.MineOptions{}))
	}
	const solutions = "1,1,2,3,yes\n1,2,2,3,yes\n"
	if rules := mine(solutions).Rules; len(rules) != 0 {
		t.Errorf("two short solutions gave %v", rules)
	}
	if rules := mine(solutions +
		"1,2,1,3,no\n3,1,2,2,no\n1,3,2,3,no\n2,1,2,3,no\n1,1,3,2,no\n").Rules; !slices.Equal(rules,
		[]string{"increasing(x)"}) {
		t.Errorf("with non-solutions: %v", rules)
	}
}

func TestMineNoticesNoise(t *testing.T) {
	x := &constraint.Examples{Variables: sudoku(2).problem.Variables}
	for values := range instance(x.Variables, sudoku(2).rules...).Solutions(t.Context(), nil) {
		if n := len(x.Rows); n%20 == 0 {
			values[n/20] = values[n/20]%4 + 1
		}
		x.Rows = append(x.Rows, constraint.Example{Values: values})
	}
	mined := must(constraint.Mine(t.Context(), []*constraint.Examples{x}, constraint.MineOptions{}))
	if len(mined.Soft) != 3 || len(mined.SetAside) != 15 || count(t, must(mined.Instantiate(nil))) != 288 {
		t.Errorf("got\n%v", mined.Model)
	}
}

func TestChallengeInstances(t *testing.T) {
	// Each line has the files to mine from and to test on, and the tests that the true model accepts.
	for files, want := range map[string][]int{
		"02-instance4 02-instance8": {19, 250}, "04-instance2": {0}, "06-instance0 06-instance2": {20, 20},
		"06-instance1 06-instance2": {20, 20},
		"07-instance3":              {24}, "08-instance4": {8}, "10-instance1": {100}, "13-instance4": {24},
		"21-instance0": {0},
	} {
		var examples []*constraint.Examples
		for name := range strings.FieldsSeq(files) {
			examples = append(examples,
				must(constraint.ReadExamples(dataFile(t, "pthg21-type"+name+".json"), constraint.ReadOptions{}))...)
		}
		mined := must(constraint.Mine(t.Context(), examples, constraint.MineOptions{}))
		for i, x := range examples {
			if s := must(mined.Score(x)); s.Solutions[0] != s.Solutions[1] || s.NonSolutions[0] != 0 || s.Tests[0] != want[i] {
				t.Errorf("%s: accepts %v, %v and %v with\n%v", x.Path, s.Solutions, s.NonSolutions, s.Tests, mined.Model)
			}
		}
	}
}

// randomLatinSquare draws each row until it fits below the others.
func randomLatinSquare(random *rand.Rand, n int) (values []int) {
	for len(values) < n*n {
		row, fits := random.Perm(n), true
		for cell, value := range values {
			fits = fits && value != row[cell%n]
		}
		if fits {
			values = append(values, row...)
		}
	}
	return values
}

// Among many solutions, the extreme of any sum looks like a bound.
func TestManySolutionsBringNoLuckyRule(t *testing.T) {
	const n = 6
	x, random := &constraint.Examples{Variables: constraint.Grid("g", 0, n-1, n, n)}, rand.New(rand.NewPCG(2, 1))
	for range 1500 {
		x.Rows = append(x.Rows, constraint.Example{Values: randomLatinSquare(random, n)})
	}
	mined := must(constraint.Mine(t.Context(), []*constraint.Examples{x}, constraint.MineOptions{NoRules: true}))
	if len(mined.Rules) != 2 {
		t.Errorf("got\n%v", mined.Model)
	}
}

// The products of these values have thirteen digits.
func TestMineLargeValues(t *testing.T) {
	const text = "1000001,1000003,1000002,1000005\n1000004,1000001,1000002,1000003\n1000005,1000002,1000004,1000001\n"
	examples := must(constraint.ParseExamples([]byte(text), "large", constraint.ReadOptions{}))
	mined := must(constraint.Mine(t.Context(), examples, constraint.MineOptions{}))
	if score := must(mined.Score(examples[0])); score.Solutions != [2]int{3, 3} {
		t.Errorf("%v solutions are accepted by\n%v", score.Solutions, mined.Model)
	}
}
