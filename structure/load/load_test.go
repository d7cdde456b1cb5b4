package load_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	"folearn/internal/structure/listing"
	"folearn/structure"
	"folearn/structure/load"
)

// inFolder writes files, by name, to a new folder, and works there.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func mustOpen(t *testing.T, path string, o load.Options) *load.Dataset {
	t.Helper()
	d, err := load.Open(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return d
}

func spell(x *load.Examples) string {
	var items []string
	for i := 0; x != nil && i < x.Len(); i++ {
		items = append(items, strings.Join(x.Tuple(i), "|")+"="+x.Labels[i])
	}
	return strings.Join(items, " ")
}

func compress(t *testing.T, text string, format string) string {
	var packed bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&packed)
	if format == "xz" {
		w, _ = xz.WriterConfig{DictCap: 4096}.NewWriter(&packed)
	}
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestFormatsAreToldByContent(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"prolog", "% facts\ne(a, b).\n", "e(a|b)"},
		{"prolog", "\xff\xfep\x00(\x00a\x00)\x00.\x00", "p(a)"},
		{"edges", "alice,bob\nbob,carol\n", "E(alice|bob) E(bob|carol)"},
		{"edges", "a b 1\nb c 2\n", "E(a|b) E(b|c) weight(a|b)=1 weight(b|c)=2"},
		{"edges", "a,b,road\nb,c,road\n", "E(a|b) E(b|c) weight(a|b)=road weight(b|c)=road"},
		{"triples", "01\taunt\t2\n3\tson\t01\n", "aunt(01|2) son(3|01)"},
		{"triples", "subject,predicate,object\na,likes,b\n", "likes(a|b)"},
		{"ntriples", "# c\n<http://e/a> <http://e/v#age> \"4\"^^<http://www.w3.org/2001/XMLSchema#integer> .\n" +
			"_:b <http://e/name> \"B\\u00e9\"@fr .\n_:b <http://f/name> \"http://e/a\" .\n",
			`age(http://e/a|4) http://e/name(_:b|Bé@fr) http://f/name(_:b|"http://e/a") value(4)=4`},
		{"dimacs", "c graph\np sp 2 1\na 1 2\n", "E(1|2)"},
		{"mtx", "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "E(1|2)"},
		{"gml", "Creator \"x\"\ngraph\n[\nnode [ id 1 ] edge [ source 1 target 1 ] ]", "E(1|1)"},
		{"dot", "// c\ndigraph g {\na -> b }", "E(a|b)"},
		{"networkx", "a b {}\nb c {'w': 1, 'v': 2}\n", "E(a|b) E(b|c) v(b|c)=2 w(b|c)=1"},
		{"graph6", "A_\n", "E(0|1) E(1|0)"},
		{"graphml", `<graphml><graph edgedefault="directed"><edge source="a" target="b"/></graph></graphml>`, "E(a|b)"},
	} {
		inFolder(t,
			map[string]string{"plain": c.text, "a.gz": compress(t, c.text, "gzip"), "a.xz": compress(t, c.text, "xz")})
		for _, path := range []string{"plain", "a.gz", "a.xz"} {
			if d := mustOpen(t, path, load.Options{}); d.Format != c.format || listing.Of(d.Structure) != c.want {
				t.Errorf("%q in %s\n got %s: %s\nwant %s: %s", c.text, path, d.Format, listing.Of(d.Structure), c.format, c.want)
			}
		}
	}
}

func TestSquaresAndCounts(t *testing.T) {
	wide := strings.Repeat(strings.Repeat("0 ", 200)+"\n", 199) + "1" + strings.Repeat(" 0", 199) + "\n"
	for _, c := range []struct {
		text, as string
		size     int
		want     string // the facts, or part of an error
	}{
		{"0 1 0\n0 0 1\n0 0 0\n", "", 3, "E(1|2) E(2|3)"},
		{"0,1,0,0\n1,0,0,0\n0,0,0,0\n0,0,0,1.0\n", "", 4, "E(1|2) E(2|1) E(4|4)"},
		{wide, "", 200, "E(200|1)"},
		{",a,b\na,0,1\nb,0,0\n", "", 2, "E(a|b)"},
		{",0,1\n0,0,2\n1,0,0\n", "", 2, "E(0|1) weight(0|1)=2"},
		{"a b c\na 0 1 0\nb 0 0 0\nc 0 0 0\n", "", 3, "E(a|b)"},
		{"a;b;c\n0;1;0\n0;0;0\n1;0;0\n", "", 3, "E(a|b) E(c|a)"},
		{",B,A\na,1E+00,0\nb,0,0\n", "", 2, "E(A|B)"},
		{",a,b\na,0,1\nb,0,0\nTotal,0,1\n", "", 0, `g:4: the row "Total" has no column`},
		{"0 1 0\n0 NA 1\n0 0 0\n", "", 0, `g:2: "NA" in the adjacency matrix is not a number`},
		{"a b 1\nb c 2\n", "", 3, "E(a|b) E(b|c) weight(a|b)=1 weight(b|c)=2"},
		{"a b c\nb c d\nc d e\n", "edges", 4, "E(a|b) E(b|c) E(c|d) weight(a|b)=c weight(b|c)=d weight(c|d)=e"},
		{"a b 1\nb a 2\n", "", 2, "E(a|b) E(b|a) weight(a|b)=1 weight(b|a)=2"},
		{"a 1 2\n1 2 3\n2 1 4\n", "", 0, `Options.As "matrix" or Options.As "edges"`},
		{"a likes b 2020\nb likes c 2021\n", "", 0, "triples with a fourth column"},
		{"0 1\n1 0\n", "", 2, "E(0|1) E(1|0)"},
		{"0 1\n1 1\n", "", 0, `Options.As "matrix" or Options.As "edges"`},
		{"0 2 3\n2 0 1\n3 1 0\n", "", 0, `Options.As "matrix" or Options.As "edges"`},
		{"0 1\n1 1\n", "edges", 2, "E(0|1) E(1|1)"},
		{"0 1\n1 1\n", "matrix", 2, "E(1|2) E(2|1) E(2|2)"},
		{"0 1 5\n1 2 3\n2 0 1\n", "", 3, "E(0|1) E(1|2) E(2|0) weight(0|1)=5 weight(1|2)=3 weight(2|0)=1"},
		{"0 1\n1 1\n1 0\n", "matrix", 0, "g:3: the matrix has more rows"},

		{"3 4\n1 2\n2 1\n2 3\n3 1\n", "", 3, "E(1|2) E(2|1) E(2|3) E(3|1)"},
		{"4 2\n0 1 7\n1 2 8\n", "", 4, "E(0|1) E(1|2) weight(0|1)=7 weight(1|2)=8"},
		{"4\n1 2\n2 3\n", "", 4, "E(1|2) E(2|3)"},
		{"3 3 2\n1 2 7\n2 3 8\n", "", 3, "E(1|2) E(2|3) weight(1|2)=7 weight(2|3)=8"},
		{"4 3\n0 1 7\n1 2 8\n", "", 0, "g:1: the row counts 3 edges, but 2 follow"},
		{"3 2\n1 2\n2 3\n", "", 0, "g:1: the row may be an edge, or may count"},
		{"3 2\n1 2\n2 3\n", "edges", 3, "E(1|2) E(2|3) E(3|2)"},
		{"3 2\n1 2\n2 3\n", "counted", 3, "E(1|2) E(2|3)"},
		{"3 2\n1 2\n2 3\n3 1\n", "", 3, "E(1|2) E(2|3) E(3|1) E(3|2)"},
		{"3 3 9\n1 2 7\n", "", 3, "E(1|2) E(3|3) weight(1|2)=7 weight(3|3)=9"},
		{"a b\nb c\n", "counted", 0, "g:1: expected the numbers"},
	} {
		inFolder(t, map[string]string{"g": c.text})
		if d, err := load.Open(t.Context(), "g", load.Options{As: c.as}); err != nil &&
			(c.size > 0 || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%.60q: %v", c.text, err)
		} else if err == nil && (listing.Of(d.Structure) != c.want || d.Structure.Size() != c.size) {
			t.Errorf("%.60q: got %d elements and %.200s", c.text, d.Structure.Size(), listing.Of(d.Structure))
		}
	}
}

var folders = map[string]string{
	"popper/bk.pl": "p(a).\n:- [test].\n", "popper/exs.pl": "pos(f(a)).\nneg(f(b)).\n", "popper/bias.pl": "max_vars(3).\n",
	"popper/test.pl": "pos(f(c)).\n",
	"aleph/t.b":      ":- modeh(1, f(+x)).\np(a).\n", "aleph/t.f": "f(a).\n", "aleph/t.n": "f(b).\n",
	"tu/M_A.txt": "1, 2\n2, 1\n", "tu/M_graph_indicator.txt": "1\n1\n2\n", "tu/M_graph_labels.txt": "1\n-1\n",
	"tu/M_node_labels.txt": "0\n0\n3\n", "tu/M_edge_labels.txt": "7\n7\n", "tu/M_graph_attributes.txt": "0.5, 1\n2, 3\n",
	"kg/train.txt": "a\tr\tb\nb\ts\ta\n", "kg/test.txt": "a\tr\tc\n",
	"edges.csv": "1,2\n2,3\n", "nodes.csv": "node;age;class\n1;1,5;x\n2;NA;y\n4;7;\n",
}

func TestInputsWithExamples(t *testing.T) {
	inFolder(t, folders)
	for _, c := range []struct {
		path                       string
		options                    load.Options
		want, examples, unlabelled string
	}{
		{path: "popper", want: "p(a)", examples: "a=true b=false"},
		{path: "aleph/t", want: "p(a)", examples: "a=true b=false"},
		{path: "aleph", want: "p(a)", examples: "a=true b=false"},
		{"tu", load.Options{Ignore: []string{"graph_attribute2"}},
			"E(1|2) E(2|1) edge_label(1|2)=7 edge_label(2|1)=7 graph_attribute1(g1)=0.5 graph_attribute1(g2)=2 " +
				"label(1)=0 label(2)=0 label(3)=3 part_of(1|g1) part_of(2|g1) part_of(3|g2)", "g1=1 g2=-1", ""},
		{"kg", load.Options{Target: "r"}, "r(a|b) s(b|a)", "a|b=true", ""},
		{"kg/train.txt", load.Options{Target: "s"}, "r(a|b) s(b|a)", "b|a=true", ""},
		{"edges.csv", load.Options{Attributes: "nodes.csv", Target: "class", Undirected: true},
			"E(1|2) E(2|1) E(2|3) E(3|2) age(1)=1.5 age(4)=7", "1=x 2=y", "3= 4="},
	} {
		d := mustOpen(t, c.path, c.options)
		if got := listing.Of(d.Structure); got != c.want || spell(d.Examples) != c.examples ||
			spell(d.Unlabelled) != c.unlabelled {
			t.Errorf("%s: got %s, with examples %s and %s", c.path, got, spell(d.Examples), spell(d.Unlabelled))
		}
		// An index serves with or without the options that made it.
		index := filepath.Join(t.TempDir(), "index")
		if err := d.WriteIndex(t.Context(), index); err != nil {
			t.Fatal(err)
		}
		for _, o := range []load.Options{{}, c.options} {
			again := mustOpen(t, index, o)
			if listing.Of(again.Structure) != c.want || !reflect.DeepEqual(again.Examples, d.Examples) ||
				!reflect.DeepEqual(again.Unlabelled, d.Unlabelled) {
				t.Errorf("the index of %s differs: %s, with examples %+v", c.path, listing.Of(again.Structure), again.Examples)
			}
		}
	}
	if err := mustOpen(t, "popper", load.Options{}).WriteIndex(t.Context(), "popper/exs.pl"); err == nil {
		t.Error("an index overwrote its input")
	}
}

// The sample was written by the first release, and must open in all later ones.
func TestIndexFormat1(t *testing.T) {
	d := mustOpen(t, "testdata/format1.folx", load.Options{})
	source := mustOpen(t, "testdata/format1", load.Options{})
	if got, want := listing.Of(d.Structure), listing.Of(source.Structure); got != want ||
		spell(d.Examples) != spell(source.Examples) {
		t.Errorf(" got %s\nwant %s", got, want)
	}
	for _, name := range []string{"ann", "12", "a name of more than sixteen bytes"} {
		if e, ok := d.Structure.Lookup(name); !ok || len(d.Structure.Incident(e, nil)) == 0 {
			t.Errorf("%q is not found, or has no facts", name)
		}
	}
}

func TestOpenErrors(t *testing.T) {
	inFolder(t, map[string]string{
		"empty.pl": "% nothing\n", "empty.csv": "", "binary": "\x00\x01\x02", "text.folx": "p(a).", "p.pl": "p(a).",
		"rules.pl":  "p(X).",
		"cut.pl.gz": compress(t, strings.Repeat("p(a).\n", 100), "gzip")[:30], "e.csv": "a,b\n",
		"twice.csv":                "id,n\na,1\na,2\n",
		"tu/M_graph_indicator.txt": "1\n1\n", "tu/M_A.txt": "1,2\n", "tu/M_node_labels.txt": "1\n",
	})
	for _, c := range []struct {
		path    string
		options load.Options
		want    string
		usage   bool
	}{
		{path: "empty.pl", want: "empty.pl: the input is empty"},
		{path: "empty.csv", want: "empty.csv: the input is empty"},
		{path: "rules.pl", want: "rules.pl: no facts remain\nrules.pl:1: p/1 is left out"},
		{path: "missing.pl", want: "missing.pl: "},
		{path: "binary", want: "binary: the file is not text"},
		{path: "text.folx", want: "text.folx: the file is not a folearn index"},
		{path: "cut.pl.gz", want: "cut.pl.gz: unexpected EOF"},
		{path: "tu", want: filepath.Join("tu", "M_node_labels.txt") + ": the file has 1 lines, but should have 2"},
		{"e.csv", load.Options{Attributes: "twice.csv"}, `twice.csv:3: "a" has a row already, on line 2`, false},
		{"p.pl", load.Options{Ignore: []string{"q"}},
			`Options.Ignore: no relation or attribute is named "q"; did you mean "p"?`, false},
		{"p.pl", load.Options{Target: "q"}, `Options.Target: no attribute or relation is named "q"`, false},
		{"p.pl", load.Options{As: "prolg"}, `Options.As: no format is named "prolg"; did you mean "prolog"?`, true},
		{"p.pl", load.Options{Undirected: true}, "Options.Undirected has no effect", true},
	} {
		_, err := load.Open(t.Context(), c.path, c.options)
		if _, usage := errors.AsType[*load.OptionError](err); err == nil || !strings.HasPrefix(err.Error(), c.want) ||
			usage != c.usage {
			t.Errorf("%s: got %v, want %s", c.path, err, c.want)
		}
	}
}

func TestReadExamples(t *testing.T) {
	inFolder(t, map[string]string{"bk.pl": "e(alice, bob). e(bob, carol). e(carol, 1). person(alice)."})
	s := mustOpen(t, "bk.pl", load.Options{}).Structure
	for _, c := range []struct {
		text  string
		arity int
		want  string // the examples, or the start of an error
	}{
		{"% c\n:- discontiguous pos/1.\npos(f(a,'B c')).\nneg( f(1.50, [x, y]) ).\npos(f(a,'B c')).", 0,
			"a|B c=true 1.5|[x,y]=false a|B c=true"},
		{"f(alice).\nf(bob).\n", 1, "alice= bob="},
		{"alice,bob,yes\nbob,alice,no\n", 0, "alice|bob=yes bob|alice=no"},
		{"Who;Rich\r\n\r\n\"alice\" ; +\r\nbob;-\r\n", 0, "alice=+ bob=-"},
		{"who,kind\nalice,cat\nbob,dog\n", 0, "alice=cat bob=dog"},
		{"alice,cat\nbob,dog\n", 0, "alice=cat bob=dog"},
		{"alise,yes\nbob,no\n", 0, "alise=yes bob=no"},
		{"x\nalice\nbob\n", 1, "alice= bob="},
		{"x\nalice\nbob\n", 0, "alice= bob="},
		{"x,y\nalice,yes\nbob,no\n", 0, "alice=yes bob=no"},
		{"account\n1\n", 1, "1="},
		{"1O\n1\n", 1, "1O= 1="},
		{"1O,yes\n1,no\n", 0, "1O=yes 1=no"},
		{"alcie,cat\nbob,dog\n", 0, "alcie=cat bob=dog"},
		{"zed,bob,cat\nbob,bob,dog\n", 0, "zed|bob=cat bob|bob=dog"},
		{"alice,ture\nbob,true\ncarol,false\n", 0, "alice=ture bob=true carol=false"},
		{"label,x2,x1\nyes,bob,alice\n", 0, "alice|bob=yes"},
		{"Label,who\nyes,bob\nno,alice\n", 1, "bob=yes alice=no"},
		{"who,label,remarks\nbob,yes,checked\n", 0, "bob=yes"},
		{",node,label\n0,bob,1\n1,alice,0\n", 0, "bob=1 alice=0"},
		{"\"\",\"who\",\"rich\"\n\"7\",bob,yes\n", 0, "bob=yes"},
		{",who\n0,bob\n", 1, "bob="},
		{",rich\n1,yes\n", 0, "1=yes"},
		{"x2,x1\nbob,alice\n", 2, "alice|bob="},
		{"x1,x2\nalice,bob\n", 2, "alice|bob="},
		{"person\nalice\nbob\n", 1, "alice= bob="},
		{"alice,bob\nbob,carol\n", 0, "alice|bob= bob|carol="},
		{"alice,1\nbob,1\n", 0, "alice=1 bob=1"},
		{"", 0, "exs: the file holds no examples"},
		{"pos(f(a)).\nneg(f(a, b)).\n", 0, "exs:2: the examples are of several predicates (f/1, f/2)"},
		{"pos(f(Alice)).\n", 0, "exs:1: f(Alice) has a variable"},
		{"alice,yes\nbob,no\nbob,no\nalice,bob,no\n", 0, "exs:4: "},
		{"alice,bob,yes\n", 1, "exs:1: the tuples have length 2, but should have length 1"},
	} {
		if err := os.WriteFile("exs", []byte(c.text), 0o644); err != nil {
			t.Fatal(err)
		}
		x, err := load.ReadExamples("exs", load.WithArity(c.arity), load.WithStructure(s))
		if spell(x) != c.want && (err == nil || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%q: got %s, %v; want %s", c.text, spell(x), err, c.want)
		}
	}
}

func TestHeaderFollowsTheTrainingColumns(t *testing.T) {
	for text, want := range map[string]string{
		"Parent,child,label\na,b,yes\n": "b|a=yes",
		"ok,parent,child\nyes,a,b\n":    "b|a=yes",
		",parent,child\n0,a,b\n":        "b|a=",
		"child,parent\nb,a\n":           "b|a=",
		"a,b,yes\n":                     "a|b=yes",
	} {
		inFolder(t, map[string]string{"bk.pl": "e(a, b).", "x.csv": text})
		x, err := mustOpen(t, "bk.pl", load.Options{}).ReadExamples(t.Context(), "x.csv", load.WithArity(2),
			load.WithColumns([]string{"child", "parent", "ok"}))
		if spell(x) != want {
			t.Errorf("%q: got %s, %v; want %s", text, spell(x), err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	inFolder(t, map[string]string{"bk.pl": "e(alice, bob)."})
	s := mustOpen(t, "bk.pl", load.Options{}).Structure
	x := &load.Examples{
		Arity: 1, Names: []string{"bob", "alise", "alise"}, Labels: make([]string, 3), Lines: []int{2, 3, 4}, Path: "exs",
	}
	if _, _, err := x.Resolve(s); fmt.Sprint(err) != `exs:3: no element is named "alise"; the nearest is "alice"` {
		t.Errorf("got %v", err)
	}
	x.Prolog = true
	extended, elements, err := x.Resolve(s)
	if err != nil || !slices.Equal(elements, []structure.Element{1, 2, 2}) ||
		extended.Name(2) != "alise" || s.Size() != 2 {
		t.Errorf("got %v, %v", elements, err)
	}
}

// FuzzText reads any text as triples, as a table of attributes and as examples.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"a\tr\tb\n", "<http://a> <http://b> \"1\"^^<http://www.w3.org/2001/XMLSchema#int> .\n",
		"id;n;d\na;1,5;3.4.2001\nb;;\n", "pos(f(a,[1])).\n", "x1,label\na,yes\n",
	} {
		f.Add(seed)
	}
	graph, path := filepath.Join(f.TempDir(), "graph.pl"), filepath.Join(f.TempDir(), "text")
	f.Fuzz(func(t *testing.T, text string) {
		if err := errors.Join(os.WriteFile(graph, []byte("e(a, b)."), 0o644),
			os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
		_, errTriples := load.Open(t.Context(), path, load.Options{As: "triples"})
		_, errNTriples := load.Open(t.Context(), path, load.Options{As: "ntriples"})
		_, errAttributes := load.Open(t.Context(), graph, load.Options{Attributes: path})
		x, errExamples := load.ReadExamples(path, load.WithStructure(mustOpen(t, graph, load.Options{}).Structure))
		for _, err := range []error{errTriples, errNTriples, errAttributes, errExamples} {
			if err != nil && !strings.HasPrefix(err.Error(), path) {
				t.Errorf("the error does not name the input: %v", err)
			}
		}
		if errExamples == nil && (len(x.Names) != x.Len()*x.Arity || len(x.Lines) != x.Len()) {
			t.Errorf("%d examples have %d names and %d lines", x.Len(), len(x.Names), len(x.Lines))
		}
	})
}

// FuzzOpen lets the content choose the format.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		",a,b\na,0,1\nb,2,0\n", "0 1 0\n0 0 1\n0 0 0\n", "3 3 2\n1 2 7\n2 3 8\n", "source,target,w\na,b,$1\n",
		"a,b,c,d,e\n1,2,3,4,5\n",
		"p(a).\nq(X) :- p(X), \\+ r(X).\n", "digraph { a -> b }", "graph [ node [ id 1 ] ]", "p edge 2 1\ne 1 2\n",
		":Fa@x^\n", ">a\nAC\n",
		"@relation t\n@attribute a numeric\n@data\n{0 1}\n", "PAR1\x00\x00\x00\x00PAR1",
	} {
		f.Add(seed)
	}
	path, vast := filepath.Join(f.TempDir(), "input"), regexp.MustCompile(`~~|\d{7}`)
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil || vast.MatchString(text) {
			t.Skip(err)
		}
		d, err := load.Open(t.Context(), path, load.Options{})
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Errorf("the error does not name the input: %v", err)
			}
			return
		}
		var index bytes.Buffer
		if err := d.Structure.WriteIndex(&index); err != nil {
			t.Fatal(err)
		}
		if s, err := structure.ReadIndex(index.Bytes(), "index", nil); err != nil ||
			listing.Of(s) != listing.Of(d.Structure) {
			t.Errorf("the index differs from its %s: %v", d.Format, err)
		}
	})
}
