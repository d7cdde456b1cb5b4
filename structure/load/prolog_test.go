package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"folearn/internal/structure/listing"
)

// writeTask writes files into a new folder, and returns it.
func writeTask(t *testing.T, texts map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestExamplesNeedNoFacts(t *testing.T) {
	d, err := Open(t.Context(),
		writeTask(t, map[string]string{"bk.pl": "", "exs.pl": "pos(f(7)). neg(f(-1.5)). neg(f(a))."}), Options{})
	if err != nil {
		t.Fatal(err)
	}
	s, _, err := d.Examples.Resolve(d.Structure)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := listing.Of(s), "value(-1.5)=-1.5 value(7)=7"; got != want || s.Size() != 3 {
		t.Errorf("got %s on %d elements, want %s on 3", got, s.Size(), want)
	}
}

func TestTasksWithExamples(t *testing.T) {
	const two = "pos(f(a)). pos(g(a, b)). neg(f(b)). neg(g(b, b))."
	const aleph = "p(a).\n:- begin_in_pos.\nf(a).\n:- end_in_pos.\n:- begin_in_neg.\nf(b).\n:- end_in_neg.\n"
	for _, c := range []struct {
		files        map[string]string
		path, target string
		want         string
	}{
		{map[string]string{"bk.pl": "p(a).", "exs.pl": two}, "", "g", "p(a); g [a b b b] [true false]"},
		{map[string]string{"bk.pl": "p(a).", "exs.pl": two}, "", "f/1", "p(a); f [a b] [true false]"},
		{map[string]string{"bk.pl": "p(a).", "exs.pl": two}, "", "",
			"several predicates (f/1, g/2); choose one with Options.Target"},
		{map[string]string{"task.pl": aleph}, "task.pl", "", "p(a); f [a b] [true false]"},
		{map[string]string{"task.pl": aleph}, "task.pl", "f", "p(a); f [a b] [true false]"},
		{map[string]string{"e.facts": "a b\t1 \r\n \n", "f.expected": "1\n"}, "", "", "e(a b|1) value(1)=1; f [1] [true]"},
		{map[string]string{"e.facts": "a\n", "f.expected": "a\n", "g.expected": "b\n"}, "", "g", "e(a); g [b] [true]"},
		{map[string]string{"e.facts": "a\tb\nc\n"}, "", "", "e.facts:2: the line has 1 cells between tabs, and line 1 has 2"},
	} {
		d, err := Open(t.Context(), filepath.Join(writeTask(t, c.files), c.path), Options{Target: c.target})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s; %s %v %v", listing.Of(d.Structure), d.Examples.Relation, d.Examples.Names, d.Examples.Labels)
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%v with the target %q\n got %s\nwant %s", c.files, c.target, got, c.want)
		}
	}
}
