package erm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

func Example() {
	ctx := context.Background()
	task, _ := load.Open(ctx, "../examples/grandparent", load.Options{})
	result, _ := erm.Fit(ctx, task.Structure, task.Examples, erm.Options{})
	fmt.Println(result.Model)
	fmt.Println(result.Model.Predict(ctx, task.Structure, &load.Examples{Arity: 2, Names: []string{"ada", "abel"}}))
	// Output:
	// exists z1 (parent(x1, z1) & parent(z1, x2))
	// [false] <nil>
}

func ExampleNewModel() {
	ctx := context.Background()
	task, _ := load.Open(ctx, "../examples/alices-friends", load.Options{})
	score, _ := erm.NewModel(logic.MustParse(`friend(x, "Alice")`)).Score(ctx, task.Structure, task.Examples)
	fmt.Println(score.Errors(), "errors in", score.Examples())
	// Output: 0 errors in 3
}

func TestSavedModelPredictsTheSame(t *testing.T) {
	s, x := facts("E:a,b E:b,c E:c,d red:b"), examples("a:yes b:no c:yes d:no")
	r := must(erm.Fit(t.Context(), s, x, erm.Options{
		Definitions: []logic.Definition{
			must(logic.ParseDefinition("near(x) := exists z (E(x, z) & red(z))")),
			must(logic.ParseDefinition("unused(x) := red(x)")),
		},
		Learner: answering(`near(x1) | E(x1, "d")`, nil),
	}))
	path := filepath.Join(t.TempDir(), "model.json")
	if err := r.Save(path); err != nil {
		t.Fatal(err)
	}
	text := string(must(os.ReadFile(path)))
	if !strings.Contains(text, `"near(x1) | E(x1, y1)"`) || !strings.Contains(text, `"y1": "d"`) ||
		strings.Contains(text, "unused") {
		t.Errorf("saved as %s", text)
	}
	m := must(erm.OpenModel(path))
	if got := must(m.Predict(t.Context(), s, x)); !slices.Equal(got, []string{"true", "false", "true", "false"}) {
		t.Errorf("predicted %v", got)
	}
	if got := must(m.Predict(t.Context(), facts("E:a,b red:b"), examples("a b"))); !slices.Equal(got,
		[]string{"true", "false"}) {
		t.Errorf("predicted %v where the parameter is absent", got)
	}
}

func TestSavedModelCountsItsLearnedDefinitions(t *testing.T) {
	near := must(logic.ParseDefinition(`near(x) := exists z (E(x, z) & z != "d")`))
	learner := func(context.Context, *learn.Problem) (*learn.Hypothesis, error) {
		return &learn.Hypothesis{Formula: logic.MustParse("near(x1)"), Definitions: []logic.Definition{near}}, nil
	}
	r := must(erm.Fit(t.Context(), facts("E:a,b E:c,d"), examples("a:yes c:no"), erm.Options{Learner: learner}))
	m := new(erm.Model)
	if err := m.UnmarshalJSON(must(r.MarshalJSON())); err != nil {
		t.Fatal(err)
	}
	if m.Size() != 3 || m.Rank() != 1 || len(m.Parameters()) != 1 {
		t.Errorf("size %d, rank %d, parameters %v", m.Size(), m.Rank(), m.Parameters())
	}
}

func TestFormatVersion1StillOpens(t *testing.T) {
	s := facts("E:a,b E:b,c E:c,d red:d size:a,small")
	var got []string
	err := must(erm.OpenModel("testdata/model-v1.json")).PredictAll(t.Context(), s,
		func(tuple []structure.Element, label string) bool {
			got = append(got, s.Name(tuple[0])+":"+label)
			return true
		})
	if want := []string{"a:first", "b:upstream", "c:upstream", "d:other"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadModels(t *testing.T) {
	for text, want := range map[string]string{
		`{"format_version": 99, "formula": 5}`: "from a newer release",
		"{\n\"variables\": 5}":                 "line 2: unexpected number",
		`{"sorts": 3}`:                         "unexpected number in sorts",
		`[1]`:                                  "not a model",
		`{"variables": ["x1"]}`:                `needs a "formula"`,
		`{"formula": "E(x1, y1)", ` +
			`"variables": ["x1"]}`: "y1 is neither",
		`{"formula": "E(x1", "variables": ["x1"]}`: "not a model",
		`{"formula": "true", "variables": ["x1"], "sorts": [[{"relation": "E", "arity": 2, ` +
			`"argument": 3}]]}`: "no argument 3",
	} {
		if err := json.Unmarshal([]byte(text), new(erm.Model)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzModel(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/model-v1.json")))
	f.Add([]byte(`{"formula": "E(x1, x2) & x1 != y1", "variables": ["x1", "x2"], "parameters": {"y1": "a"}}`))
	s := facts("E:a,b E:b,c red:c")
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again erm.Model
		if m.UnmarshalJSON(data) != nil || len(m.Variables)+m.Rank() > 6 {
			return
		}
		_ = m.PredictAll(t.Context(), s, func([]structure.Element, string) bool { return true }) // must not panic
		if err := again.UnmarshalJSON(must(m.MarshalJSON())); err != nil {
			t.Errorf("%s does not open after saving: %v", data, err)
		}
	})
}
