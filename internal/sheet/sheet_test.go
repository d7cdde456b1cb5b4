package sheet

import (
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out, "name", "=label")
	for _, row := range [][]string{{"-1.5", "+"}, {"@SUM(A1)", "a,b"}, {"-2+3", "x=1"}} {
		if err := w.Write(row...); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	if want := "name,'=label\n-1.5,+\n'@SUM(A1),\"a,b\"\n'-2+3,x=1\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
