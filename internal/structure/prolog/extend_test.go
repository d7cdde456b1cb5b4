package prolog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"folearn/internal/structure/listing"
	"folearn/structure"
)

func mustExtend(t *testing.T, s *structure.Structure, names ...string) *structure.Structure {
	t.Helper()
	s, err := Extend(t.Context(), s, names)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRulesOnElementsAtHand(t *testing.T) {
	for _, c := range []struct{ rules, elements, want string }{
		{"r([H|_], H).", "[1,2] [] a", "r([1,2]|1)"},
		{"r([_|T], T).", "[a,b]", "r([a,b]|[b]) r([b]|[])"},
		{"r(A) :- 0 is A mod 2.", "1 2 2.0 a [4]", "r(2) r(4)"},
		{"r(A, B) :- nonvar(A), A > B.", "1 2.5 a", "r(2.5|1)"},
		{"r(A, B, C) :- C is A + B.", "1 2", "r(1|1|2)"},
		{"r(0). r(s(X)) :- r(X).", "s(0) s(a)", "r(0) r(s(0))"},
		{"r(P, P).", "a b", "r(a|a) r(b|b)"},
		{`p(a). r(X) :- \+ p(X).`, "b", "r(b)"},
		{`r(X) :- X \= [_|_], \+ atom(X).`, "[a] f(a) 1", "r(1) r(f(a))"},
		{`r(X) :- X \= [H|T].`, "[a]", "r(a)"},
		{"p('x-ray'). p(x-y). r(X, 'non-smoker') :- p(X), atom(X).", "a", "r(x-ray|non-smoker)"},
		{"p(0). r(Y) :- p(X), Y is +X ** 0.", "a", "r(1)"},
		{"r(X) :- atom(X) ; float(X).", "a [] 1 1.5", "r(1.5) r(a)"},
		{"r(L, X) :- member(X, L).", "[a,b]", "r([a,b]|a) r([a,b]|b)"},
		{"r(L, N) :- length(L, N).", "[a,b,c]", "r([a,b,c]|3)"},
		{"r(L, S) :- sum_list(L, S), S > 0.", "[1,2.5]", "r([1,2.5]|3.5)"},
		{"r(A, B, C) :- append([A], B, C).", "[a,b]", "r(a|[b]|[a,b]) r(b|[]|[b])"},
		{"r(L, R) :- reverse(L, R).", "[a,b]", "r([a,b]|[b,a]) r([b,a]|[a,b])"},
		{"r(L) :- is_list(L), forall(member(X, L), X > 1).", "[2,3] [1,2]", "r([2,3])"},
		{"r(A, B) :- succ(B, A).", "2", "r(1|0) r(2|1)"},
		{"succ(a, b). r(A, B) :- succ(A, B), atom(A).", "2", "r(a|b)"},
		{"r(X, S) :- (X >= 0 -> S = up ; S = down).", "1 -1", "r(-1|down) r(1|up)"},
		{"p([a]). r(X, S) :- p(X), (X = [H|_] -> S = H ; H = no, S = H).", "b", "r([a]|a)"},
		{"r(w(X), w(Y)) :- X #< 3, Y #= X + 1.", "w(1)", "r(w(1)|w(2)) r(w(2)|w(3))"},
		{"r(X) :- between(1, 3, X), X =\\= 2.", "7", "r(1) r(3)"},
		{"f(0, 1). f(N, F) :- N > 0, M is N - 1, f(M, G), F is G * N. r(F) :- f(5, F).", "a", "r(120)"},
		{"at(a, 3, 4). d(p(X, Y), D) :- D is sqrt(X*X + Y**2). r(A, D) :- at(A, X, Y), d(p(X, Y), D).", "b", "r(a|5.0)"},
		{"r(A, B, C, D) :- A is 7 / 2, B is -7 // 2, C is -7 div 2, D is round(1 / 3 * 3).", "a", "r(3.5|-3|-4|1)"},
		{"e(a, b). e(b, c). r(X, Y, 1) :- e(X, Y). r(X, Z, N) :- r(X, Y, M), e(Y, Z), N is M + 1.", "d",
			"r(a|b|1) r(a|c|2) r(b|c|1)"},
	} {
		elements := strings.Fields(c.elements)
		inFacts := mustRead(t, c.rules+"\ngiven("+strings.Join(elements, "). given(")+").")
		inTurn := mustRead(t, c.rules)
		for _, name := range elements {
			inTurn = mustExtend(t, inTurn, name)
		}
		for _, s := range []*structure.Structure{inFacts, inTurn} {
			notes := slices.DeleteFunc(slices.Clone(s.Notes()), func(note string) bool { return !strings.Contains(note, " r/") })
			if got := listing.Of(s, "r"); got != c.want || len(notes) > 0 {
				t.Errorf("%s on %s\n got %s, with notes %q\nwant %s", c.rules, c.elements, got, notes, c.want)
			}
		}
	}
}

func TestNoRuleInventsWithoutBound(t *testing.T) {
	for rules, want := range map[string]string{
		"r(A, B) :- B is A + 1.":                        "r(1|2)",
		"r(A, B) :- B is A * 2.":                        "r(1|2)",
		"r(0). r(N) :- r(M), N is M+1.":                 "absent",
		"r(2). r(N) :- r(M), N is M*M.":                 "absent",
		"r(X) :- p(X), q(X). q(N) :- M is N + 1, q(M).": "absent",
	} {
		s := mustRead(t, "p(1). p(2).\n"+rules)
		got := listing.Of(s, "r")
		if s.Relation("r", 1) == nil && s.Relation("r", 2) == nil {
			got = "absent"
		}
		if got != want || s.Size() > 3 || len(s.Notes()) == 0 {
			t.Errorf("%s\n got %.60s on %d elements, with notes %q", rules, got, s.Size(), s.Notes())
		}
	}
}

func TestLargeRelations(t *testing.T) {
	var numbers []string
	for n := range 400 {
		numbers = append(numbers, fmt.Sprint(n))
	}
	const rules = "p(7). geq(A, B) :- A >= B.\nbig(A) :- geq(A, 399).\n"
	s := mustRead(t, rules+"p(["+strings.Join(numbers, ",")+"]).")
	if s.Relation("geq", 2) != nil || listing.Of(s, "big") != "big(399)" {
		t.Errorf("geq should be left out, and still serve big; the notes are %q", s.Notes())
	}
	// A learner may have used the small relation, so now it grows further.
	if r := mustExtend(t, mustRead(t, rules), numbers...).Relation("geq", 2); r == nil || r.Len() != 400*401/2 {
		t.Errorf("geq has not grown with the elements")
	}
}

func TestComputedRelationsAreLookedUp(t *testing.T) {
	const text = "n(1..20000). next(Y) :- n(X), Y is X + 1. both(X) :- n(X), next(X)."
	s, err := read(t.Context(), text, "bk.lp")
	if err != nil {
		t.Fatal(err)
	}
	if r := s.Relation("both", 1); r == nil || r.Len() != 19_999 {
		t.Errorf("both/1 is wrong, with the notes %q", s.Notes())
	}
}

func TestModelsGetWhatTheyUseOrAnError(t *testing.T) {
	uses := func(string) bool { return true }
	_, err := Read(t.Context(), strings.NewReader("n(1..3000).\ngeq(A, B) :- A >= B."), "bk.lp", Options{Uses: uses})
	if want := "bk.lp:2: the model needs geq/2, but it would have to be tried on too many tuples"; fmt.Sprint(err) !=
		want {
		t.Errorf("got %v", err)
	}
}

func TestHiddenStaysHidden(t *testing.T) {
	const text = "limit(2). p([1]). low(A) :- limit(L), A < L. first([H|_], H)."
	s, err := Read(t.Context(), strings.NewReader(text), "bk.pl", Options{Skip: []string{"limit", "first"}})
	if err == nil {
		s, err = s.Without("limit", "first", "p", ItemOf, Value)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, want := listing.Of(mustExtend(t, s, "[0,5]")), "low(0) low(1)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGoalsAreJoinedInAnyOrder(t *testing.T) {
	for _, body := range []string{"Y is X + 1", "succ(X, Y)", "Z is X + 2, Y is Z - 1"} {
		s := mustRead(t, "p(X) :- between(1, 8000, X). s(X, Y) :- p(X), p(Y), "+body+".")
		if r := s.Relation("s", 2); r == nil || r.Len() != 7999 {
			t.Errorf("%s: s is not the successor; notes: %q", body, s.Notes())
		}
	}
}
