package workbench

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/gaifman/game"
	"folearn/gaifman/shape"
	"folearn/logic"
	"folearn/structure/load"
)

func open(t *testing.T, q source) *Task {
	t.Helper()
	task, err := Workbench{}.open(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func TestReadsOnlyWhatItIsGiven(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other.pl")
	must(0, os.WriteFile(other, []byte("hidden(c)."), 0o600))
	task := open(t, source{File: other, Data: []byte("edge(a, b).\n:- consult('" + filepath.ToSlash(other) + "').\n")})
	if len(task.Graph.Vertices) != 2 || len(task.Graph.Relations) != 1 {
		t.Errorf("got %+v", task.Graph)
	}
}

func TestModelOfManyLabelsIsNotTakenForAGraph(t *testing.T) {
	m := erm.NewModel(logic.MustParse("red(x1)"))
	m.Rules, m.Default = []erm.Rule{{Formula: m.Rules[0].Formula, Label: "a"}, {Formula: logic.Truth(false), Label: "b"}}, "c"
	_, err := Workbench{}.open(t.Context(), source{File: "model.json", Data: must(m.MarshalJSON())})
	if err == nil || !strings.Contains(err.Error(), "two labels") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAreReadAsTheCommandReadsThem(t *testing.T) {
	latin := []byte("from,to\nZo\xeb,Zo\xe9\n")
	if _, err := (Workbench{}).open(t.Context(), source{File: "g.csv", Data: latin}); err == nil ||
		!strings.HasPrefix(err.Error(), "g.csv:2") {
		t.Errorf("text that is not Unicode gives %v", err)
	}
	for _, q := range []source{
		{File: "g.csv", Data: latin, Encoding: "windows-1252"},
		{File: "g.csv.gz", Data: gzipped([]byte("from,to\nZoë,Zoé\n"))},
		{File: "g.csv", Data: []byte("person,friend\nZoë,Zoé\n"), Header: "yes"},
	} {
		if got := open(t, q).Graph.Vertices; len(got) != 2 || got[0].Name != "Zoë" || got[1].Name != "Zoé" {
			t.Errorf("%s has the vertices %v", q.File, got)
		}
	}
}

func TestLabelsAreToldFromGraphs(t *testing.T) {
	g := graphOf(must(shape.Build("path:3")))
	for _, c := range []struct {
		q      source
		labels int
	}{
		{source{File: "a.csv", Data: []byte("1,yes\n2,no\n")}, 2},
		{source{File: "a.csv", Data: []byte("x1,x2,label\n1,2,true\n")}, 1},
		{source{File: "a.pl", Data: []byte("pos(f(1)).\nneg(f(3)).\n")}, 2},
		{source{File: "a.csv", Data: []byte("2,1\n3,0\n"), Holds: "labels"}, 2},
		{source{File: "a.csv", Data: []byte("from,to,weight\n1,2,1\n2,3,1\n")}, 0},
		{source{File: "a.csv", Data: []byte("from,to,paved\na,b,yes\nb,c,no\n")}, 0},
	} {
		c.q.Graph = g
		if task := open(t, c.q); len(task.Labels) != c.labels || (task.Graph == nil) != (c.labels > 0) {
			t.Errorf("%q opens as %+v", c.q.Data, task)
		}
	}
}

func TestGraphsKeepTheirValues(t *testing.T) {
	for _, q := range []source{
		{File: "g.dot", Data: []byte("graph { a [size=2, team=x]; b [size=2.5]; a -- b }")},
		{File: "g.csv", Data: []byte("from,to,weight\na,b,1.5\nb,c,2\n")},
	} {
		g := *open(t, q).Graph
		if again := graphOf(must(g.build())); len(g.Kinds) == 0 || !reflect.DeepEqual(g, again) {
			t.Errorf("%s changed, or has no attributes", q.File)
		}
	}
}

func TestExamplesGiveTheirOwnRules(t *testing.T) {
	for name, rule := range map[string]string{
		"common-friend":  `exists z (friend(x1, z) & friend(x2, z) & z != "Carol")`,
		"alices-friends": `friend(x1, "Alice")`,
		"grandparent":    `exists z (parent(x1, z) & parent(z, x2))`,
		"outvoted":       `#(z).(edge(x1, z) & red(z)) > #(z).(edge(x1, z) & blue(z))`,
	} {
		task := open(t, source{Example: name})
		got := must(learnFormula(t.Context(), learnQuestion{*task.Graph, task.Labels, *task.Bounds}))
		want := must(evalFormula(t.Context(), evalQuestion{Graph: *task.Graph, written: written{Formula: rule}}))
		if !reflect.DeepEqual(got.Tuples, want.Tuples) {
			t.Errorf("%s gives %s", name, got.Formula)
		}
	}
}

func TestSavedFilesGiveTheSameFormula(t *testing.T) {
	for _, q := range []source{
		{Example: "common-friend"}, {Example: "grandparent"}, {Example: "outvoted"}, {Shape: "path:6"},
		{File: "g.dot", Data: []byte(`digraph { "=a" [size=2]; "b,c" [size=5]; d [size=9]; "=a" -> d }`)},
		{File: "g.pl", Data: []byte("between(a, b, c). between(b, c, d).")},
	} {
		task := open(t, q)
		question := learnQuestion{*task.Graph, task.Labels, bounds{Rank: 2, Params: 1}}
		if task.Bounds != nil {
			question.bounds = *task.Bounds
		} else {
			for i, v := range task.Graph.Vertices {
				question.Labels = append(question.Labels, label{[]string{v.Name}, i == 1})
			}
		}
		folder, all := t.TempDir(), must(save(t.Context(), question))
		var paths []string
		for i, file := range all.Files {
			paths = append(paths, filepath.Join(folder, file.Name))
			must(0, os.WriteFile(paths[i], []byte(file.Text), 0o600))
		}
		s := must(load.Open(t.Context(), paths[0], load.Options{})).Structure
		again := must(question.fit(t.Context(), s, must(load.ReadExamples(paths[1], load.WithStructure(s)))))
		if want := must(erm.OpenModel(paths[2])); again.Model.String() != want.String() {
			t.Errorf("%s: the files give %s, and the page %s", all.Command, again.Model, want)
		}
	}
}

func TestTheLearnerReadsOnlyNearTheLabels(t *testing.T) {
	g := graphOf(must(shape.Build("path:400")))
	labels := []label{{[]string{"1"}, true}, {[]string{"50"}, false}, {[]string{"52"}, false}}
	a := must(learnFormula(t.Context(), learnQuestion{g, labels, bounds{Rank: 1, Counting: true}}))
	if len(a.Wrong) != 0 || a.Count != 2 || len(a.Read) < 3 || len(a.Read) > 200 {
		t.Errorf("%s is wrong on %v, selects %v, and read %v", a.Formula, a.Wrong, a.Tuples, a.Read)
	}
}

func TestCompletionsGoPastTheListedTuples(t *testing.T) {
	q := evalQuestion{Graph: graphOf(must(shape.Build("path:60"))), Tuple: []string{"60"}}
	q.Formula = "x != y"
	if a := must(evalFormula(t.Context(), q)); len(a.Tuples) != mostTuples || len(a.Last) != 59 {
		t.Errorf("%d tuples are listed, and %d vertices complete the last", len(a.Tuples), len(a.Last))
	}
}

func TestAGameStaysWhenItsRoundsChange(t *testing.T) {
	q := efQuestion{Side: game.Spoiler, Turns: []turn{{Pick: &move{0, 2}}}}
	q.Graphs = [2]graph{graphOf(must(shape.Build("order:6"))), graphOf(must(shape.Build("order:7")))}
	var logs []string
	for _, q.Rounds = range []int{1, 3} {
		logs = append(logs, fmt.Sprint(must(playEF(t.Context(), q)).Log))
	}
	if logs[0] == logs[1] {
		t.Fatal("the computer's answer does not depend on the rounds, so this tests nothing")
	}
	q.Turns, q.Rounds = must(playEF(t.Context(), q)).Turns, 1
	if log := must(playEF(t.Context(), q)).Log; slices.Index(logs, fmt.Sprint(log)) != 1 {
		t.Errorf("the game became %v", log)
	}
}
