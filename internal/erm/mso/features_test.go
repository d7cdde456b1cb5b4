package mso

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"folearn/erm/learn"
	"folearn/internal/structure/document"
	"folearn/internal/structure/markup"
	"folearn/internal/structure/sequence"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// someFeatures takes every element of s as an example, and returns a few features of each stage.
func someFeatures(t *testing.T, r *rand.Rand, s *structure.Structure, labels []bool) (*task, []*feature) {
	task := newTask(t.Context(), problem(s, sampleOf(r.Perm(s.Size()), labels)), document.Of(s))
	var chosen []*feature
	for _, next := range task.stages() {
		task.pool.features, task.pool.index = nil, map[string]int{}
		if next.offer(); len(task.pool.features) == 0 {
			t.Errorf("there are no %s", next.name)
		}
		for _, i := range r.Perm(len(task.pool.features))[:min(15, len(task.pool.features))] {
			chosen = append(chosen, task.pool.features[i])
		}
	}
	return task, chosen
}

func randomLabels(r *rand.Rand, s *structure.Structure) []bool {
	labels := make([]bool, s.Size())
	for i := range labels {
		labels[i] = r.IntN(2) == 0
	}
	return labels
}

// The search computes each feature by its own fast means, and prints a formula that must say the same.
func TestFeaturesMeanTheirFormulas(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	text := make([]byte, 200)
	for i := range text {
		text[i] = "ab01/*\n"[r.IntN(7)]
	}
	xml, _ := randomXML(r, 150)
	texts := strings.Split(string(text), "\n")
	var heads []string
	for i := range texts {
		heads = append(heads, strconv.Itoa(i))
	}
	for _, s := range []*structure.Structure{
		must(must(document.NewStrings(heads, texts)).Build()),
		must(sequence.ReadText(text, "text")).Structure,
		must(markup.ReadXML([]byte(xml), "xml", "")).Structure,
	} {
		task, features := someFeatures(t, r, s, randomLabels(r, s))
		for _, f := range features {
			formula := f.formula("x1", &names{})
			q := must(eval.Compile(s, formula, learn.Variables(1)))
			for i, e := range task.elements {
				if must(q.Holds(t.Context(), []structure.Element{structure.Element(e)})) != f.holds.Has(i) {
					t.Fatalf("%s is taken to be %v at %s", formula, f.holds.Has(i), s.Name(structure.Element(e)))
				}
			}
		}
	}
}

func TestXPathsAgreeWithXmllint(t *testing.T) {
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip("xmllint is not installed")
	}
	r, path := rand.New(rand.NewPCG(9, 9)), filepath.Join(t.TempDir(), "doc.xml")
	xml, _ := randomXML(r, 150)
	must(0, os.WriteFile(path, []byte(xml), 0o600))
	s := must(markup.ReadXML([]byte(xml), "xml", "")).Structure
	task, features := someFeatures(t, r, s, randomLabels(r, s))
	features = slices.DeleteFunc(features, func(f *feature) bool { return f.xpath == "" })
	task.pool.features = features
	task.problem.Literals = task.pool.literals()
	for i, literal := range task.problem.Literals {
		a, b := literal.Formula(), task.problem.Literals[r.IntN(len(features))].Formula()
		rule := []logic.Formula{
			logic.And{a, b}, logic.Or{a, logic.Not{Body: b}}, logic.Iff{Left: a, Right: b},
			logic.And{logic.Not{Body: a}, logic.Not{Body: logic.And{b, logic.Or{a, b}}}},
		}[i%4]
		// it fails if nothing is found
		output, _ := exec.CommandContext(t.Context(), "xmllint", "--xpath", task.pool.xpath(rule)+"/@i", path).Output()
		for at, holds := range must(task.problem.Holds(t.Context(), rule)) {
			if e := task.elements[at] + 1; strings.Contains(string(output), `"e`+strconv.Itoa(e)+`"`) != holds {
				t.Fatalf("%s and %s differ at %d", task.pool.xpath(rule), task.pool.formula(rule), e)
			}
		}
	}
	if len(features) < 20 {
		t.Errorf("only %d features have a path", len(features))
	}
}
