package prolog

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"folearn/internal/structure/listing"
	"folearn/structure"
)

func read(ctx context.Context, text, path string) (*structure.Structure, error) {
	return Read(ctx, strings.NewReader(text), path, Options{})
}

func mustRead(t testing.TB, text string) *structure.Structure {
	t.Helper()
	s, err := read(t.Context(), text, "bk.pl")
	if err != nil {
		t.Fatalf("%v\n%.500s", err, text)
	}
	return s
}

func TestFacts(t *testing.T) {
	for text, want := range map[string]string{
		"e(a,b). e(a, b).\r\ne( b ,\n a ).flag. e(c).": "e(a|b) e(b|a) e(c) flag()",
		"% one\np(a). /* two\n p(b). */ p(c).% three":  "p(a) p(c)",
		`p('A b', "c", 'it''s', '\x41\\n\\', émile).`:  "p(A b|c|it's|A\n\\|émile)",
		"'E'(a). Edge(a, b).\n":                        "E(a) Edge(a|b)",
		"p(007, 1.50, -2, 1.0e-3, 1e2, 0x1F, 0'a, 1_0).": "p(7|1.5|-2|0.001|100.0|31|97|10) " +
			"value(-2)=-2 value(0.001)=0.001 value(1.5)=1.5 value(10)=10 value(100.0)=100 value(31)=31 value(7)=7 value(97)=97",
		"p(f(a, 'B', g(1))). p(a-b). p(- a). p((a, b)).\n": "p('-'(a)) p((a,b)) p(a-b) p(f(a,'B',g(1))) value(1)=1",
		"p([a, [b], 1]). p([]). p([x|[y]]).\n": "item_of(1|[a,[b],1]) item_of([b]|[a,[b],1]) " +
			"item_of(a|[a,[b],1]) item_of(b|[b]) " +
			"item_of(x|[x,y]) item_of(y|[x,y]) p([]) p([a,[b],1]) p([x,y]) value(1)=1",
		":- op(700, xfx, likes).\na likes b.\n":            "likes(a|b)",
		"#T1\np(a).":                                       "p(a)",
		":- module(m, [op(700, xfx, likes)]).\na likes b.": "likes(a|b)",
		"p(a).\nend_of_file.\np(b).":                       "p(a)",
		":- if(false). p(a). :- if(true). p(b). :- endif. :- elif(\\+ fail). p(c). :- else. p(d). :- endif.": "p(c)",
		"p(a).\n:- begin_in_neg.\nf(a).\n:- end_in_neg.\np(b).":                                              "p(a) p(b)",
		":- modeb(*, atm(+drug, #int)).\n:- a b c.\n?- go.\nuser:p(a).\n#show p/1.":                          "p(a)",
	} {
		if got := listing.Of(mustRead(t, text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRules(t *testing.T) {
	const facts = "e(a,b). e(b,c). n(a,1). n(b,2.5). n(c,x).\n"
	for rules, want := range map[string]string{
		"r(X,Y) :- e(X,Y). r(X,Z) :- r(X,Y), r(Y,Z).":   "r(a|b) r(a|c) r(b|c)",
		`r(X) :- n(X,_), \+ e(X,_).`:                    "r(c)",
		"r(X) :- not e(_,X), n(X,_).":                   "r(a)",
		`r(X) :- n(X,_), \+ (e(X,Y), \+ e(Y,_)).`:       "r(a) r(c)",
		"r(X) :- (e(X,c) ; e(b,X)), X \\= absent.":      "r(b) r(c)",
		"r(X) :- n(X,V), V * 2 > 4.":                    "r(b)",
		"r(X) :- n(X,V), -V mod 3 =:= 2, V =< 1.":       "r(a)",
		"dif(a,c). r(X,Y) :- n(X,_), n(Y,_), dif(X,Y).": "r(a|c)",
		`r(X) :- n(X,V), \+ (L = 2, V > L).`:            "r(a) r(c)",
		"r(X,new) :- X = b. r(z,z).":                    "r(b|new) r(z|z)",
		":- dynamic q/1.\nr(X) :- e(X,_), \\+ q(X).":    "r(a) r(b)",
	} {
		s := mustRead(t, facts+rules)
		if got := listing.Of(s, "r"); got != want || len(s.Notes()) > 0 {
			t.Errorf("%s\n got %s, with notes %q\nwant %s", rules, got, s.Notes(), want)
		}
	}
}

func TestLeftOut(t *testing.T) {
	for rule, why := range map[string]string{
		"r(X) :- p(X), !.":               "it uses a cut",
		"r(X) :- (p(X) -> true ; fail).": "the condition of its -> is more than a built-in test",
		"r(X) :- findall(Y, p(Y), X).":   "it uses findall/3, which is not supported",
		"r(X) :- p(Y), X is cot(Y).":     "it computes cot(Y)",
		"r(X) :- p(Y).":                  "no goal gives X its values",
		":- table r(min).":               "its table keeps only some of its answers",
		":- if(foo). r(b). :- endif.":    "it stands under an :- if that cannot be decided",
		"r(Alice).":                      "Alice is a variable (if it is a name, quote it: 'Alice')",
		`r(X) :- p(X), \+ r(X).`:         "it depends on its own negation",
		"r(X) :- p(X), X.":               "it calls X",
		"0.5 :: r(a).":                   "its facts are uncertain or a choice",
	} {
		s := mustRead(t, "p(a). r(a).\n"+rule+"\ns(X) :- p(X), \\+ r(X).\nt(X) :- p(X).\n")
		want := []string{"bk.pl:2: r/1 is left out: " + why, "bk.pl:3: s/1 is left out: it is built on r/1"}
		if got := listing.Of(s); got != "p(a) t(a)" || s.Size() != 1 || !slices.Equal(s.Notes(), want) {
			t.Errorf("%s\n got %s, with notes %q", rule, got, s.Notes())
		}
	}
}

func TestAnswerSetFacts(t *testing.T) {
	s, err := read(t.Context(), "c(1..2, x). d(a;b). q(X) :- d(X), X != a.\n:- d(X), q(X).\n", "bk.lp")
	if want := "c(1|x) c(2|x) d(a) d(b) q(b)"; err != nil || listing.Of(s, "c", "d", "q") != want {
		t.Errorf("got %v, %v; want %s", s, err, want)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"p(a).\np(b)\np(c).\n": `bk.pl:3: expected an operator or a full stop, but found "p", in the clause ` +
			`that starts on line 2`,
		"p(a).\n\np(b,).":             `bk.pl:3: expected a term, but found ")"`,
		"p(a).\np(b":                  `bk.pl:2: expected "," or ")", but found the end of the file`,
		"p('a).\n":                    "bk.pl:1: this quote is not closed on its line",
		"p(a).\n/* p(b).":             "bk.pl:2: this comment is never closed",
		"p(a).\nold-wood-kind(a, b).": "bk.pl:2: in Prolog the hyphen of old-wood-kind is a minus sign; write old_wood_kind",
		":- if(true).\np(a).":         "bk.pl:1: this :- if has no :- endif",
		":- else.":                    "bk.pl:1: this :- else has no :- if",
		"p(a), p(b).":                 "bk.pl:1: a comma follows a fact",
		"p(caf\xe9).\n":               "bk.pl:1: the text is not UTF-8",
		"p(‘a’).":                     "bk.pl:1: '‘' is a typographic quote",
		"p(1e999999999).":             "bk.pl:1: a number may have at most",
		"12.":                         "bk.pl:1: 12 is no fact or rule",
		strings.Repeat("p(a).\n", 30_000) + "p(.":    "bk.pl:30001: expected a term",
		strings.Repeat("f(", 100_000):                "bk.pl:1: the term is nested more than 1000 deep",
		"p(" + strings.Repeat("a-", 100_000) + "a).": "bk.pl:1: the term is nested more than 1000 deep",
	} {
		if _, err := read(t.Context(), text, "bk.pl"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q\n got %v\nwant %s", text, err, want)
		}
	}
}

// Every clause is cut by the end of the window at each of its bytes in turn.
func TestWindowEdges(t *testing.T) {
	const tail = "p(12.50, 'é x', [a, f(b)]). /* c */ q(X) :- p(X, _, _). % d\nr(é).\n"
	want := listing.Of(mustRead(t, tail))
	for cut := range len(tail) {
		if got := listing.Of(mustRead(t, "%"+strings.Repeat(" ", windowSize-cut-2)+"\n"+tail)); got != want {
			t.Fatalf("cut at %d: got %s, want %s", cut, got, want)
		}
	}
}

func TestLoadingFiles(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"outside.pl": "secret(a).", "task/more.pl": "p(b). :- consult(bk), [sub/last].", "task/sub/last.pl": "p(c).",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Symlink(filepath.Join(root, "outside.pl"), filepath.Join(root, "task", "link.pl")) // or else it is missing
	text := "p(a).\n:- ensure_loaded(more).\n:- use_module(library(lists)).\n:- ['../outside', link, absent].\n"
	s, err := read(t.Context(), text, filepath.Join(root, "task", "more_or_less.pl"))
	if err != nil {
		t.Fatal(err)
	}
	if got := listing.Of(s); got != "p(a) p(b) p(c)" || len(s.Notes()) != 4 ||
		!strings.Contains(s.Notes()[1], "outside the task's folder") {
		t.Errorf("got %s, with notes %q", got, s.Notes())
	}
}

func TestWrite(t *testing.T) {
	b := structure.NewBuilder()
	b.AddFact("E", "it's", "007")
	b.AddFact("E", "12", "). :- halt. %\n")
	b.Element("émile")
	b.Relation("E", 2).Weight("w", structure.Number).SetRowInt(0, -3)
	s, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	want := "'E'('it\\'s','007').\n'E'(12,'). :- halt. %\\xa\\').\nw('it\\'s','007',-3).\n:- encoding(utf8).\n" +
		"element('émile').\n"
	if err := Write(&text, s); err != nil || text.String() != want {
		t.Errorf("got %v\n%s", err, &text)
	}
	b = s.Extend()
	b.AddFact(":-", "halt")
	if s, err = b.Build(); err != nil || Write(&text, s) == nil {
		t.Errorf("a relation named :- was written as a directive (%v)", err)
	}
}

func TestWriteLists(t *testing.T) {
	s := mustRead(t, "p([a, ['B', 1]]). q([x]). item_of(y, [x]). r(f(g-1)). r([]).")
	var text bytes.Buffer
	want := "item_of(y,'[x]').\nitem_of(x,'[x]').\np([a,['B',1]]).\nq('[x]').\nr(f(g-1)).\nr([]).\n"
	if err := Write(&text, s); err != nil || text.String() != want {
		t.Errorf("got %v\n%s", err, &text)
	}
	if got := listing.Of(mustRead(t, text.String())); got != listing.Of(s) {
		t.Errorf("it came back as %s", got)
	}
}

// FuzzRead checks that the scanner of plain facts agrees with the parser, and
// that what is read can be written and read again.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"p(a, 1.50, -0.0, 'x y').", "q(f( a,[1, [ ]]),[]).", "p(a). r(X) :- p(X), \\+ q(X, _), X > 1 + 2.",
		"'a'(\"b\", 0'c, 1e3).", ":- op(200, xf, z). p(a z).",
		"p([1,2]). t([_|T], T). n(L, N) :- length(L, M), N is M * 2. r(X) :- r(Y), X = f(Y) ; X = 0.",
	} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "bk.pl")
	f.Fuzz(func(t *testing.T, text string) {
		fast, err := read(t.Context(), text+"\n", path)
		if err != nil {
			return
		}
		// A comment before each full stop keeps the scanner out.
		if before, ok := strings.CutSuffix(text, ")."); ok && !strings.ContainsAny(before, "%") {
			slow, err := read(t.Context(), before+")/**/.\n", path)
			if err != nil || listing.Of(slow) != listing.Of(fast) {
				t.Fatalf("the scanner read %s, and the parser did not (%v)", listing.Of(fast), err)
			}
		}
		var written bytes.Buffer
		if Write(&written, fast) != nil {
			return
		}
		again := mustRead(t, written.String())
		for _, r := range fast.Relations() {
			if got, want := listing.Of(again, r.Name()), listing.Of(fast, r.Name()); got != want && r.Name() != "element" &&
				r.Name() != Value {
				t.Fatalf("%s came back as %s", want, got)
			}
		}
	})
}
