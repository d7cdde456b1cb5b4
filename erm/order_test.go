package erm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/internal/lists"
)

// The first label of this list is the commonest of the three, so with the rarest first each rule would need exceptions.
func TestExceptionsComeFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var known, labelled strings.Builder
	for i := range 400 {
		fmt.Fprintf(&known, "row:n%d ", i)
		label := "none"
		for _, relation := range []string{"c", "b", "a"} {
			if random.IntN(5) == 0 {
				fmt.Fprintf(&known, "%s:n%d ", relation, i)
				label = relation
			}
		}
		fmt.Fprintf(&labelled, "n%d:%s ", i, label)
	}
	s, x := facts(known.String()), examples(labelled.String())
	r := must(erm.Fit(t.Context(), s, x, erm.Options{Folds: 2, Jobs: 2}))
	order := lists.Map(r.Model.Rules, func(rule erm.Rule) string { return rule.Label })
	if !slices.Equal(order, []string{"a", "b", "c"}) || r.Model.Size() != 3 || r.Test.Errors() != 0 {
		t.Fatalf("the rules %v make %d errors over the folds", r.Model.Rules, r.Test.Errors())
	}
	for label, row := range r.Model.Confusion {
		name := r.Model.Labels()[label]
		if want := strings.Count(labelled.String(), ":"+name+" "); row[label] != want {
			t.Errorf("the model has %d examples of %s, want %d", row[label], name, want)
		}
	}
}
