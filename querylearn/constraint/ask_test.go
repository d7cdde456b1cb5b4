package constraint_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"folearn/querylearn/constraint"
)

// everyAssignment lists the assignments within the ranges, partial ones too if asked.
func everyAssignment(vars constraint.Variables, partial bool) [][]int {
	all := [][]int{nil}
	for _, v := range vars {
		var longer [][]int
		for _, values := range all {
			for value := v.Low; value <= v.High; value++ {
				longer = append(longer, append(slices.Clip(values), value))
			}
			if partial {
				longer = append(longer, append(slices.Clip(values), constraint.Unset))
			}
		}
		all = longer
	}
	return all
}

func instance(vars constraint.Variables, rules ...string) *constraint.Instance {
	return must((&constraint.Model{Variables: vars, Rules: rules}).Instantiate(nil))
}

func accepts(in *constraint.Instance, values []int) bool {
	broken, _ := in.Check(values)
	return broken == ""
}

// randomTask has four variables with uneven ranges, and constraints on one to four of them.
func randomTask(random *rand.Rand) task {
	patterns := six("a = 2", "a != 1", "abs(a - b) = 1", "a + b != c", "a % 2 = b % 2", "a + b <= c + d")
	t := task{name: "random"}
	for v := range 4 {
		low := random.IntN(2)
		t.problem.Variables = append(t.problem.Variables,
			constraint.Variable{Name: fmt.Sprintf("x[%d]", v), Low: low, High: low + 1 + random.IntN(3)})
	}
	for _, i := range random.Perm(len(patterns))[:1+random.IntN(5)] {
		t.problem.Language = append(t.problem.Language, patterns[i])
	}
	for range random.IntN(5) {
		names, order := t.problem.Variables.Names(), random.Perm(4)
		rename := strings.NewReplacer("abs", "abs", "a", names[order[0]], "b", names[order[1]], "c", names[order[2]], "d",
			names[order[3]])
		rule := rename.Replace(t.problem.Language[random.IntN(len(t.problem.Language))])
		if in := instance(t.problem.Variables, rule); slices.ContainsFunc(everyAssignment(in.Variables, false),
			func(v []int) bool { return accepts(in, v) }) {
			t.rules = append(t.rules, rule)
		}
	}
	return t
}

func TestAskAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		task := randomTask(random)
		o := constraint.AskOptions{Complete: round%3 == 1, General: round%4 == 2, Seed: uint64(round)}
		outcome, err := constraint.Ask(t.Context(), &task.problem, task.oracle(t), o)
		if err != nil || !outcome.Converged {
			t.Fatalf("%+v with %+v: %v", task, o, err)
		}
		vars := task.problem.Variables
		target, ground, summary := instance(vars, task.rules...), instance(vars, outcome.Constraints...),
			instance(vars, outcome.Rules...)
		for _, values := range everyAssignment(vars, !o.Complete) {
			if want := accepts(target, values); accepts(ground, values) != want || accepts(summary, values) != want {
				t.Fatalf("%+v with %+v: learned %v, which differs on %v", task, o, outcome.Constraints, values)
			}
		}
	}
}

func TestAskNeedsNoMoreQuestionsThanPyConA(t *testing.T) {
	rival := map[string]int{
		"sudoku4": 123, "latin4": 103, "murder": 193, "zebra": 317, "nurse-tiny": 83, "nurse": 265, "exam": 257,
	}
	for _, task := range tasks() {
		if most, ok := rival[task.name]; ok {
			if outcome := task.ask(t, constraint.AskOptions{}); outcome.Queries > most {
				t.Errorf("%s took %d questions, more than %d", task.name, outcome.Queries, most)
			}
		}
	}
}

func TestAskOtherWays(t *testing.T) {
	sudoku(2).hidden(t).ask(t, constraint.AskOptions{})
	golomb(4).ask(t, constraint.AskOptions{})
	grid("latin3", 3, []int{3, 3}, six(), latinRules(3)...).ask(t, constraint.AskOptions{Complete: true})
	if outcome := sudoku(3).ask(t, constraint.AskOptions{General: true}); outcome.Queries > 100 ||
		len(outcome.Rules) != 3 {
		t.Errorf("with families: %d questions for\n%v", outcome.Queries, outcome.Model)
	}
}

func TestAskOnWideRanges(t *testing.T) {
	task := grid("times", 20_000, []int{3}, six(), "g[1] < g[2]", "g[2] <= g[3]")
	outcome := must(constraint.Ask(t.Context(), &task.problem, task.oracle(t), constraint.AskOptions{}))
	if !outcome.Converged || !slices.Equal(outcome.Constraints, task.rules) {
		t.Errorf("learned %v", outcome.Constraints)
	}
}

func TestGivenSolutionsSaveQuestions(t *testing.T) {
	task := sudoku(2)
	given := &constraint.Examples{Variables: task.problem.Variables}
	for values := range instance(task.problem.Variables, task.rules...).Solutions(t.Context(), nil) {
		given.Rows = append(given.Rows, constraint.Example{Values: values})
	}
	if got := task.ask(t,
		constraint.AskOptions{Examples: []*constraint.Examples{given}}).Queries; len(given.Rows) != 288 || got > 56+5 {
		t.Errorf("%d questions after %d solutions, want little more than one for each of the 56 constraints", got,
			len(given.Rows))
	}
}

func TestDialogueResumesAndUndoes(t *testing.T) {
	task, path := nurses("nurse", 3, 2, 8), filepath.Join(t.TempDir(), "dialogue.jsonl")
	truth, o := task.oracle(t), constraint.AskOptions{General: true, Dialogue: path}
	calls := 0
	first := must(constraint.Ask(t.Context(), &task.problem,
		func(ctx context.Context, n int, q constraint.Question) (bool, error) {
			yes, err := truth(ctx, n, q)
			switch calls++; calls {
			case 3:
				return !yes, err
			case 4:
				return false, constraint.ErrUndo
			case 11:
				return false, constraint.ErrStop
			}
			return yes, err
		}, o))
	if first.Converged || first.Queries != 8 {
		t.Fatalf("the first sitting kept %d answers, converged: %v", first.Queries, first.Converged)
	}
	torn := append(must(os.ReadFile(path)), `{"assignment":{"g[1`...)
	if err := os.WriteFile(path, torn, 0o600); err != nil {
		t.Fatal(err)
	}
	second := task.ask(t, o)
	if third := task.ask(t, o); second.Resumed != 8 || third.Resumed != second.Queries || third.Queries != second.Queries {
		t.Errorf("resumed %d and then %d of %d answers, and ended with %d", second.Resumed, third.Resumed,
			second.Queries, third.Queries)
	}
	other := sudoku(2)
	if _, err := constraint.Ask(t.Context(), &other.problem, other.oracle(t), o); err == nil ||
		!strings.Contains(err.Error(), "other variables") {
		t.Errorf("another problem's dialogue gave %v", err)
	}
}

func TestSavedFilesOfFormat1(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dialogue.jsonl")
	if err := os.WriteFile(path, must(os.ReadFile("testdata/format1.dialogue.jsonl")), 0o600); err != nil {
		t.Fatal(err)
	}
	task := grid("latin3", 3, []int{3, 3}, six(), latinRules(3)...)
	if outcome := task.ask(t, constraint.AskOptions{General: true, Dialogue: path}); outcome.Resumed == 0 {
		t.Error("no answer was resumed")
	}
	if n := count(t,
		must(must(constraint.ReadModel("testdata/format1.json")).Instantiate(map[string]int{"n": 6}))); n != 4 {
		t.Errorf("the saved queens model has %d solutions at size 6", n)
	}
	if _, err := constraint.ParseModel([]byte(`{"format": 3, "rules": {}}`)); err == nil ||
		!strings.Contains(err.Error(), "newer release") {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestEditedDialogues(t *testing.T) {
	task, path := grid("latin3", 3, []int{3, 3}, six(), latinRules(3)...), filepath.Join(t.TempDir(), "dialogue.jsonl")
	saved := string(must(os.ReadFile("testdata/format1.dialogue.jsonl")))
	for text, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"):    "<nil>",
		strings.Replace(saved, `"format":1`, `"format":2`, 1): "newer release",
		saved + `{"assignment":{"g[1,1]":1},"yes":yes}`:       "line 8 is not",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := constraint.Ask(t.Context(), &task.problem, task.oracle(t),
			constraint.AskOptions{Dialogue: path}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTargetOutsideTheLanguageClashes(t *testing.T) {
	task := grid("sum", 4, []int{3}, []string{"a != b", "a < b"}, "g[1] + g[2] + g[3] != 6",
		"(g[1] + g[2] + g[3]) % 2 = 1")
	_, err := constraint.Ask(t.Context(), &task.problem, task.oracle(t), constraint.AskOptions{})
	clash, ok := errors.AsType[*constraint.ClashError](err)
	if !ok || clash.Claim.Yes || len(clash.Against) == 0 {
		t.Fatalf("got %v, want a clash", err)
	}
	// The answers named must clash by themselves.
	named := &constraint.Examples{Variables: task.problem.Variables}
	for _, s := range append(clash.Against, clash.Claim) {
		label := map[bool]constraint.Label{true: constraint.Solution, false: constraint.NonSolution}[s.Yes]
		named.Rows = append(named.Rows, constraint.Example{Values: must(named.Variables.Values(s.Assignment)), Label: label})
	}
	if _, err := constraint.Learn(t.Context(), &task.problem, []*constraint.Examples{named}, 0); !errors.As(err, &clash) {
		t.Errorf("the answers named fit together: %v", err)
	}
}

// On two values, the new pattern means the same as the old one, and takes its place among the candidates.
func TestDialogueOutlastsAnEquivalentPattern(t *testing.T) {
	task := grid("pairs", 2, []int{3, 2}, []string{"a != b"}, "forall(i in 1..3)(g[i,1] != g[i,2])")
	o := constraint.AskOptions{General: true, Dialogue: filepath.Join(t.TempDir(), "dialogue.jsonl")}
	first := task.ask(t, o)
	task.problem.Language = []string{"a + b = 3", "a != b"}
	if second := task.ask(t, o); second.Resumed != first.Queries {
		t.Errorf("resumed %d of %d answers", second.Resumed, first.Queries)
	}
}
