package erm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure/load"
)

func TestFitDoesNotSeeWhatAnIndexBuiltOnTheTarget(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	facts, index := filepath.Join(t.TempDir(), "bk.pl"), filepath.Join(t.TempDir(), "bk.folx")
	check(os.WriteFile(facts, []byte("e(a,a). e(b,b). e(c,d). e(d,c). rich(a). rich(b).\n"), 0o600))
	d, err := load.Open(t.Context(), facts, load.Options{})
	check(err)
	copied, err := logic.ParseDefinition("copied(x) := rich(x)")
	check(err)
	d.Structure, err = eval.Define(t.Context(), d.Structure, copied)
	check(err)
	d.Definitions = []string{copied.String()}
	check(d.WriteIndex(t.Context(), index))

	d, err = load.Open(t.Context(), index, load.Options{Target: "rich"})
	check(err)
	defer d.Close()
	result, err := erm.Fit(t.Context(), d.Structure, d.Examples, erm.Options{})
	check(err)
	if got := result.Model.String(); !strings.Contains(got, "e(x1, x1)") {
		t.Errorf("learned %s", got)
	}
}
