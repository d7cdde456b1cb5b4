package erm_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/logic"
	"folearn/structure/load"
)

func ExampleModel_WithGuards() {
	ctx := context.Background()
	gym := must(load.Open(ctx, "../examples/gym", load.Options{Target: "Renewal.cancelled"}))
	rule := logic.MustParse("exists m, v (member(x1, m) & member_id(v, m))")
	result := must(erm.Fit(ctx, gym.Structure, gym.Examples, erm.Options{Template: rule}))
	fmt.Println(result.Model.AsOf())
	fmt.Println(must(result.Model.WithGuards()))
	// Output:
	// Renewal.due
	// exists m, v (Renewal_member(x1, m) & Visit_member_id(v, m) & Visit_day(v) < Renewal_due(x1))
}

func TestRowsThatMostlyLackTheirDateGiveNothingAway(t *testing.T) {
	customers, visits, refunds := "id,due,left\n", "id,customer_id,day\n", "id,customer_id,paid\n"
	for i := range 30 {
		customers += fmt.Sprintf("%d,2024-06-%02d,%t\n", i, 1+i, i%2 == 0)
		visits += fmt.Sprintf("%d,%d,2024-%02d-15\n", i, i, 1+i%12)
		refunds += fmt.Sprintf("%d,%d,%s\n", i, i/2*2, []string{"2024-12-09", "", ""}[i%3])
	}
	folder := t.TempDir()
	for name, rows := range map[string]string{"customer": customers, "visit": visits, "refund": refunds} {
		must(0, os.WriteFile(filepath.Join(folder, name+".csv"), []byte(rows), 0o600))
	}
	data := must(load.Open(t.Context(), folder, load.Options{Target: "customer.left"}))
	result := must(erm.Fit(t.Context(), data.Structure, data.Examples, erm.Options{}))
	if result.Train.Errors() < 5 {
		t.Errorf("%v reads the labels off the refunds, which are of the future", result.Model)
	}
	notes := strings.Join(result.Notes, "\n")
	if !strings.Contains(notes, "rows of refund have no date") || strings.Contains(notes, "rows of visit") {
		t.Errorf("the notes should name refund alone:\n%s", notes)
	}
}

func TestOneElementAtTwoTimesIsNoContradiction(t *testing.T) {
	gym := must(load.Open(t.Context(), "../examples/gym", load.Options{}))
	path := filepath.Join(t.TempDir(), "labels.csv")
	rows := "Member,date,label\n1,2024-01-01,no\n1,2024-06-01,yes\n2,2024-01-01,no\n2,2024-01-01,yes\n"
	must(0, os.WriteFile(path, []byte(rows), 0o600))
	o := erm.Options{Learner: answering("false", nil)}
	r := must(erm.Fit(t.Context(), gym.Structure, must(gym.ReadExamples(t.Context(), path)), o))
	if r.Train.Errors() != 2 || r.Floor != 1 || r.Optimal {
		t.Errorf("%d errors have the floor %d, and are optimal: %v", r.Train.Errors(), r.Floor, r.Optimal)
	}
	for i, want := range []bool{false, true} {
		if why := r.Mistakes[i].Why; strings.Contains(why, "same tuple") != want {
			t.Errorf("%v is wrong because %s", r.Mistakes[i].Tuple, why)
		}
	}
}
