package constraint_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"folearn/querylearn/constraint"
)

// TestLearnAgreesWithBruteForce tries all 512 networks over nine candidates.
func TestLearnAgreesWithBruteForce(t *testing.T) {
	p := &constraint.Problem{Variables: constraint.Grid("x", 1, 3, 3), Language: []string{"a != b", "a <= b"}}
	all, random := everyAssignment(p.Variables, false), rand.New(rand.NewPCG(3, 4))
	candidates := must(constraint.Learn(t.Context(), p, nil, 0)).Possible
	solutions := func(rules ...string) (set uint32) {
		in := instance(p.Variables, rules...)
		for i, values := range all {
			if accepts(in, values) {
				set |= 1 << i
			}
		}
		return set
	}
	networks := []uint32{solutions()}
	for _, c := range candidates {
		for _, set := range networks {
			networks = append(networks, set&solutions(c))
		}
	}
	converged, clashes := 0, 0
	for round := range 150 {
		target, x, fitting := networks[random.IntN(512)&random.IntN(512)], &constraint.Examples{Variables: p.Variables},
			slices.Clone(networks)
		for k, i := range random.Perm(len(all))[:random.IntN(len(all)+1)] {
			yes := (target>>i&1 == 1) != (k == 0 && round%3 == 0)
			x.Rows = append(x.Rows, constraint.Example{
				Values: all[i], Label: map[bool]constraint.Label{true: constraint.Solution, false: constraint.NonSolution}[yes],
			})
			fitting = slices.DeleteFunc(fitting, func(set uint32) bool { return (set>>i&1 == 1) != yes })
		}
		space, err := constraint.Learn(t.Context(), p, []*constraint.Examples{x}, 0)
		if _, clash := errors.AsType[*constraint.ClashError](err); clash && len(fitting) == 0 {
			clashes++
			continue
		} else if err != nil || len(fitting) == 0 {
			t.Fatalf("%v: %d networks fit, and the error is %v", x.Rows, len(fitting), err)
		}
		for _, c := range candidates {
			allowed := solutions(c)
			implies := func(set uint32) bool { return set&^allowed == 0 }
			certain, ruledOut := !slices.ContainsFunc(fitting, func(set uint32) bool { return !implies(set) }),
				!slices.ContainsFunc(fitting, implies)
			if slices.Contains(space.Certain, c) != certain || slices.Contains(space.RuledOut, c) != ruledOut {
				t.Fatalf("%v: %s is certain: %v, ruled out: %v, but got %+v", x.Rows, c, certain, ruledOut, space)
			}
		}
		if space.Converged != (slices.Min(fitting) == slices.Max(fitting)) ||
			solutions(space.Rules...) != slices.Min(fitting) {
			t.Fatalf("%v: got %+v", x.Rows, space)
		} else if space.Converged {
			converged++
		}
	}
	if len(candidates) != 9 || converged == 0 || clashes == 0 {
		t.Errorf("%d candidates, %d rounds converged and %d clashed", len(candidates), converged, clashes)
	}
}

// randomSudoku fills a grid by backtracking over values in random order.
func randomSudoku(random *rand.Rand) []int {
	g := make([]int, 81)
	var fill func(p int) bool
	fill = func(p int) bool {
		if p == len(g) {
			return true
		}
		for _, v := range random.Perm(9) {
			free := true
			for k := range 9 {
				free = free && g[p/9*9+k] != v+1 && g[k*9+p%9] != v+1 && g[(p/27*3+k/3)*9+p%9/3*3+k%3] != v+1
			}
			if g[p] = v + 1; free && fill(p+1) {
				return true
			}
		}
		g[p] = 0
		return false
	}
	fill(0)
	return g
}

// noisySudokus returns 200 examples of which 10 are wrong: solutions with a few cells changed or,
// among equally many non-solutions, swapped labels.
func noisySudokus(seed uint64, swapLabels bool) []*constraint.Examples {
	random, x := rand.New(rand.NewPCG(seed, 9)), &constraint.Examples{Variables: sudoku(3).problem.Variables}
	for i := range 200 {
		row, wrong := constraint.Example{Values: randomSudoku(random), Label: constraint.Solution}, i < 10
		if swapLabels && i%2 == 1 || !swapLabels && wrong {
			for _, p := range random.Perm(81)[:1+random.IntN(1+i%4*i%20)] {
				row.Values[p] = (row.Values[p]+random.IntN(8))%9 + 1
			}
		}
		if swapLabels && (i%2 == 1) != wrong {
			row.Label = constraint.NonSolution
		}
		x.Rows = append(x.Rows, row)
	}
	return []*constraint.Examples{x}
}

func isSudoku(tb testing.TB, m *constraint.Model) bool {
	tb.Helper()
	task := sudoku(3)
	return len(m.Rules)+len(m.Soft) == 3 &&
		must(must(m.Instantiate(nil)).Equivalent(tb.Context(), instance(task.problem.Variables, task.rules...)))
}

func TestLearnSoftRecoversSudoku(t *testing.T) {
	for _, swapLabels := range []bool{false, true} {
		task := sudoku(3)
		soft := must(constraint.LearnSoft(t.Context(), &task.problem, noisySudokus(1, swapLabels)))
		if !isSudoku(t, soft.Model) || len(soft.Misfits) != 10 {
			t.Errorf("%d misfits of\n%v", len(soft.Misfits), soft.Model)
		}
	}
}

// A constraint that unrolls to several comparisons must stay if only one of them is implied.
func TestLearnKeepsConstraintsThatArePartlyImplied(t *testing.T) {
	p := &constraint.Problem{Variables: constraint.Grid("x", 1, 4, 4), Language: []string{"increasing([a, b, c])"}}
	target := instance(p.Variables, "x[1] <= x[2] & x[2] <= x[3] & x[2] <= x[4]")
	x := &constraint.Examples{Variables: p.Variables}
	for _, values := range everyAssignment(p.Variables, false) {
		row := constraint.Example{Values: values, Label: constraint.NonSolution}
		if accepts(target, values) {
			row.Label = constraint.Solution
		}
		x.Rows = append(x.Rows, row)
	}
	space := must(constraint.Learn(t.Context(), p, []*constraint.Examples{x}, 0))
	if !must(must(space.Instantiate(nil)).Equivalent(t.Context(), target)) {
		t.Errorf("learned\n%v", space.Model)
	}
}
