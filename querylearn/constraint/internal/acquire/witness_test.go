package acquire

import (
	"slices"
	"testing"

	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Bisection, and the proofs that are shared between orders of the variables, against every tuple.
func TestWitnessesAgreeWithBruteForce(t *testing.T) {
	language := []string{
		"a < b", "a != b", "a = 2", "a % 2 = b / 2", "a + b != c", "alldifferent([a, b, c])", "circuit([a, b, c])",
	}
	ranges := []expr.Range{{Low: 0, High: 3}, {Low: 0, High: 3}, {Low: 0, High: 3}, {Low: -1, High: 3}}
	b, err := NewBias(shape.New(shape.Cells("x", expr.FromOne(4))), ranges, language)
	if err != nil {
		t.Fatal(err)
	}
	f, all, verdicts, repeats := newFinder(b, 1), b.list(newSpace(b).alive), map[string]bool{}, 0
	for range 1500 {
		goal, forbiddenSets := all[f.random.IntN(len(all))], make([][]mask, len(b.scopes))
		var premises []Candidate
		for range f.random.IntN(24) {
			if c := all[f.random.IntN(len(all))]; !slices.ContainsFunc(b.vars(c), func(v int) bool {
				return !slices.Contains(b.vars(goal), v)
			}) {
				at, form := b.locate(c)
				forbiddenSets[at], premises = append(forbiddenSets[at], only(form)), append(premises, c)
			}
		}
		isWitness := func(values []int) bool {
			return b.violates(values, goal) &&
				!slices.ContainsFunc(premises, func(c Candidate) bool { return b.violates(values, c) })
		}
		want := false
		for code := range 4 * 4 * 4 * 5 {
			want = want || isWitness([]int{code % 4, code / 4 % 4, code / 16 % 4, code/64 - 1})
		}
		w := f.newWitnessSearch(t.Context(), goal, witnessRules{forbiddenSets: func(at int, _ []mask) []mask { return forbiddenSets[at] }})
		w.values = b.blank()
		if w.bisect(slices.Clone(b.scopes[b.scopeOf[goal]].kind.ranges)); (w.best != nil) != want ||
			want && !isWitness(w.best) {
			t.Fatalf("%s against %v: bisection gives %v", b.Text(goal), premises, w.best)
		}
		key := w.canonicalKey()
		if earlier, seen := verdicts[key]; seen && earlier != want {
			t.Fatalf("%s against %v shares its key with a case of the other verdict", b.Text(goal), premises)
		} else if seen {
			repeats++
		}
		verdicts[key] = want
	}
	if repeats < 100 {
		t.Errorf("only %d cases shared a key", repeats)
	}
}
