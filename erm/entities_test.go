package erm_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

// Each of 40 patients has 6 visits. The folds must keep a patient whole just where that settles the label.
func TestFoldsKeepAnEntityWhole(t *testing.T) {
	const patients, visits = 40, 6
	random := rand.New(rand.NewPCG(1, 1))
	luck := random.Perm(patients)
	labels := map[string]func(patient int) string{
		"own":      func(patient int) string { return strconv.FormatBool(luck[patient]%2 == 0) },
		"quantity": func(patient int) string { return fmt.Sprint(float64(luck[patient]) + random.Float64()) },
		"ordered":  func(patient int) string { return strconv.FormatBool(patient < patients/2) },
		"noise":    func(int) string { return strconv.FormatBool(random.IntN(2) == 0) },
	}
	links := map[string]func(b *structure.Builder, visit string, patient int){
		"text": func(b *structure.Builder, visit string, patient int) {
			_ = b.Attribute("patient", structure.Text).Set(b.Element(visit), fmt.Sprint("p", 10+patient))
		},
		"number": func(b *structure.Builder, visit string, patient int) {
			b.Attribute("patient", structure.Number).SetInt(b.Element(visit), int64(patient))
		},
		"two references": func(b *structure.Builder, visit string, patient int) {
			b.AddFact("stay", visit, "stay "+visit)
			b.AddFact("patient", fmt.Sprint("p", patient), "stay "+visit)
		},
	}
	for label, labelOf := range labels {
		for link, addLink := range links {
			b, examples := structure.NewBuilder(), &load.Examples{Arity: 1}
			for i := range patients * visits {
				visit := strconv.Itoa(i)
				b.Attribute("pulse", structure.Number).SetInt(b.Element(visit), int64(random.IntN(1000)))
				addLink(b, visit, i/visits)
				examples.Names, examples.Labels = append(examples.Names, visit), append(examples.Labels, labelOf(i/visits))
			}
			s, err := b.Build()
			if err != nil {
				t.Fatal(err)
			}
			isSplit, o := false, erm.Options{Folds: 2}
			if label != "quantity" {
				o.Learner = func(_ context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
					seen := make([]int, patients)
					for _, e := range p.Sample.Elements {
						i, _ := strconv.Atoi(s.Name(e))
						seen[i/visits]++
					}
					isSplit = isSplit || slices.ContainsFunc(seen, func(n int) bool { return n%visits != 0 })
					return &learn.Hypothesis{Formula: logic.Truth(true), Complete: true}, nil
				}
			}
			r, err := erm.Fit(t.Context(), s, examples, o)
			if err != nil {
				t.Fatal(err)
			}
			isNoted := strings.Contains(strings.Join(r.Notes, " "), "the same patient")
			isEntity := label != "noise" && (label != "ordered" || link != "number")
			if isNoted != isEntity || isSplit == isEntity && o.Learner != nil {
				t.Errorf("labels %q, patients by %s: split is %v, with the notes %q", label, link, isSplit, r.Notes)
			}
		}
	}
}
