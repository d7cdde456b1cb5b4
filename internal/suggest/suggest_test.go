package suggest

import (
	"slices"
	"testing"
)

func TestNearest(t *testing.T) {
	known := slices.Values([]string{"parent", "Partner", "émile", "E"})
	for name, want := range map[string]string{"parnet": "parent", "PARTNER": "Partner", "emile": "émile", "e": "E"} {
		if got := Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
	if hint := Hint("x", slices.Values([]string{})); hint != "" {
		t.Errorf("with no names, Hint = %q", hint)
	}
}
