package graphfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gonum6 "gonum.org/v1/gonum/graph/encoding/graph6"
	"gonum.org/v1/gonum/graph/simple"

	"folearn/internal/structure/delimited"
	"folearn/internal/structure/listing"
	"folearn/structure"
)

func readEdges(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	rows, err := delimited.NewReader(text, name)
	if err != nil {
		return err
	}
	return ReadEdgeList(ctx, b, rows, RefuseDoubt, delimited.GuessHeader)
}

func readMatrix(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	rows, err := delimited.NewReader(text, name)
	if err != nil {
		return err
	}
	return ReadAdjacencyMatrix(ctx, b, rows)
}

var readers = map[string]ReadFunc{
	"networkx": ReadNetworkX, "vertices": ReadAdjacencyList,
	"edges": readEdges, "matrix": readMatrix, "dimacs": ReadDIMACS, "mtx": ReadMatrixMarket, "graph6": ReadGraph6,
	"gml": ReadGML, "dot": ReadDOT, "graphml": ReadGraphML,
}

func read(ctx context.Context, format, text string) (*structure.Structure, error) {
	b := structure.NewBuilder()
	if err := readers[format](ctx, b, strings.NewReader(text), "in"); err != nil {
		return nil, err
	}
	return b.Build()
}

const banner = "%%MatrixMarket matrix "

var readCases = []struct {
	format, text string
	size         int
	want         string
}{
	{"edges", "# from to\n1\t2\r\n2\t01\r\n", 3, "E(1|2) E(2|01)"},
	{"edges", "source;target;km;kind\na;b;1,5;road\nb;c;;rail\nd;;;\n", 4,
		"E(a|b) E(b|c) kind(a|b)=road kind(b|c)=rail km(a|b)=1.5"},
	{"edges", "since,To,From\n31.01.2024,a,b\n", 2, "E(b|a) since(b|a)=2024-01-31"},
	{"edges", "a b 2\na b 0.5\n", 2, "E(a|b) weight(a|b)=2.5"},
	{"edges", "Who,Whom\nsource,target\na,b\n", 2, "E(a|b)"},
	{"edges", "My graph,\nto,from\na,b\n", 2, "E(b|a)"},
	{"edges", "source,target,load\nid,id,kg\n1,2,3\n", 2, "E(1|2) load(1|2)=3"},
	{"edges", "who,whom,load\n,,kg\na,b,3\nb,c,4\n", 3, "E(a|b) E(b|c) load(a|b)=3 load(b|c)=4"},
	{"edges", "left,right\nfirst,second\n1,2\n2,3\n", 3, "E(1|2) E(2|3)"},
	{"edges", "0,1,load\n0,1,3\n", 2, "E(0|1) load(0|1)=3"},
	{"edges", "root,1\n1,2\n", 3, "E(1|2) E(root|1)"},
	{"edges", "from,to\nroot,1\n1,2\n", 3, "E(1|2) E(root|1)"},
	{"edges", "node1,node2\nnode3,node4\n", 4, "E(node1|node2) E(node3|node4)"},
	{"edges", "far,from\nfrom,to\n", 3, "E(far|from) E(from|to)"},
	{"edges", ",source,target\n0,a,b\n", 2, "E(a|b)"},
	{"edges", "from,to\n1,2.0\n2,1.0\n3,\n", 3, "E(1|2) E(2|1)"},
	{"edges", "from,to\n1.0,1\n1.1,1.0\n", 3, "E(1.0|1) E(1.1|1.0)"},
	{"edges", "from,to\na,b\nb,NULL\nNA,c\n,d\n", 4, "E(a|b)"},
	{"edges", "from,to\nNA,ZA\nZA,NA\n", 2, "E(NA|ZA) E(ZA|NA)"},
	{"edges", "from,to,n\na,b,1\nTotal,,1\n", 2, "E(a|b) n(a|b)=1"},
	{"edges", "Source,Target,Type\na,b,Undirected\nb,b,Directed\n", 2,
		"E(a|b) E(b|a) E(b|b) Type(a|b)=Undirected Type(b|a)=Undirected Type(b|b)=Directed"},
	{"edges", "Source,Target,Type,w\na,b,Undirected,3\nb,a,Undirected,3\n", 2,
		"E(a|b) E(b|a) Type(a|b)=Undirected Type(b|a)=Undirected w(a|b)=3 w(b|a)=3"},
	{"dot", "graph { a -- b [w=3] b -- a [w=3] } digraph {}", 4,
		"E(g1_a|g1_b) E(g1_b|g1_a) part_of(g1_a|g1) part_of(g1_b|g1) w(g1_a|g1_b)=3 w(g1_b|g1_a)=3"},
	{"dimacs", "p edge 3 2\ne 1 2\na 2 3\n", 3, "E(1|2) E(2|1) E(2|3)"},
	{"edges", "3 1\n0 2 5\n", 3, "E(0|2) weight(0|2)=5"},
	{"networkx",
		"# c\na O'Neil {'w': np.float64(0.5), 'k': \"it's, \\xe9\", 'at': (1, 2)}\n(0, 1) a {}\nx y,a,{'w': None}\n", 4,
		"E((0, 1)|a) E(a|O'Neil) E(x y|a) at(a|O'Neil)=(1, 2) k(a|O'Neil)=it's, é w(a|O'Neil)=0.5"},
	{"vertices", "# c\n1 2 3\n2 3\n4\n", 4, "E(1|2) E(1|3) E(2|3)"},
	{"vertices", "(0, 0) ((1, 2), 0) C# # a hub\n", 3, "E((0, 0)|((1, 2), 0)) E((0, 0)|C#)"},
	{"edges", "1,2,-\n2,3,3\n", 3, "E(1|2) E(2|3) weight(2|3)=3"},
	{"edges", "1,2,unknown\n2,3,3\n", 3, "E(1|2) E(2|3) weight(2|3)=3"},
	{"edges", "a,b,none\nc,d,3\n", 4, "E(a|b) E(c|d) weight(c|d)=3"},
	{"graphml", `<graphml><key id="k" for="node" attr.type="boolean"><default>1</default></key>
		<graph><node id="a"><data key="k">False</data></node><node id="b"/></graph></graphml>`, 2, "k(a)=false k(b)=true"},
	{"matrix", ",a,b\na,1,2\nb,,0\n", 2, "E(a|a) E(a|b) weight(a|a)=1 weight(a|b)=2"},
	{"dimacs", "c x\np edge 3 2\nn 3 7\ne 1 2\ne 2 1\n", 3, "E(1|2) E(2|1) label(3)=7"},
	{"dimacs", "p sp 2 1\ra 2 1 9\r", 2, "E(2|1) weight(2|1)=9"},
	{"dimacs", "p tw 4 1\n1 4\n", 4, "E(1|4) E(4|1)"},
	{"mtx", banner + "coordinate pattern symmetric\n% c\n3 3 2\n2 1\n3 3\n", 3, "E(1|2) E(2|1) E(3|3)"},
	{"mtx", banner + "coordinate real skew-symmetric\n2 2 1\n2 1 1e-1\n", 2,
		"E(1|2) E(2|1) weight(1|2)=-0.1 weight(2|1)=0.1"},
	{"mtx", banner + "array integer general\n2 1\n0\n4\n", 3, "E(r2|c1) weight(r2|c1)=4"},
	{"mtx", banner + "array real symmetric\n2 2\n0.0\n3\n5\n", 2,
		"E(1|2) E(2|1) E(2|2) weight(1|2)=3 weight(2|1)=3 weight(2|2)=5"},
	{"graph6", ">>sparse6<<:Fa@x^\n", 7, "E(0|1) E(0|2) E(1|0) E(1|2) E(2|0) E(2|1) E(5|6) E(6|5)"},
	{"graph6", "&DI?AO?\n", 5, "E(0|2) E(0|4) E(3|1) E(3|4)"},
	{"graph6", "@\nA_\n", 5, "E(g2_0|g2_1) E(g2_1|g2_0) part_of(g1_0|g1) part_of(g2_0|g2) part_of(g2_1|g2)"},
	{"gml", `graph [ directed 1 # c
		node [ id 1 label "A &amp; B" zip "01" graphics [ x 1.5 ] ] node [ id 2 label "C" w 1 ] edge [ source 2 target 1 w 3 ] ]`,
		2, "E(C|A & B) edge_w(C|A & B)=3 graphics_x(A & B)=1.5 w(C)=1 zip(A & B)=01"},
	{"gml", `graph[node[id 1 label "x"]node[id 2 label "x"]edge[source 1 target 2]]`, 2,
		"E(1|2) E(2|1) label(1)=x label(2)=x"},
	{"dot", `digraph { a; { node [c=red]; "b \"" } a -> { c d:port } -> e [w=2]; c [c=<blue>] }`,
		5, `E(a|c) E(a|d) E(c|e) E(d|e) c(b ")=red c(c)=blue w(a|c)=2 w(a|d)=2 w(c|e)=2 w(d|e)=2`},
	{"dot",
		"# 1\nGRAPH \"g\" { rankdir=LR; edge [w=1] /* c */ {a \"b\\\nc\"} -- -1.5 [w=\"\"; k=x][k=y] subgraph s {d} " +
			"subgraph s {} -- a:p:n // c\n}", 4,
		"E(-1.5|a) E(-1.5|bc) E(a|-1.5) E(a|d) E(bc|-1.5) E(d|a) k(-1.5|a)=y k(-1.5|bc)=y k(a|-1.5)=y k(bc|-1.5)=y " +
			"w(a|d)=1 w(d|a)=1"},
	{"dot", `digraph { a -> b, c; "a" + "b" -> c }`, 4, "E(ab|c) E(a|b) E(a|c)"},
	{"dot", "digraph { subgraph A { subgraph s { a } } subgraph B { subgraph s { b } -> c } }", 3, "E(b|c)"},
	{"dot", `digraph { node [c=red]; a; a [c=""]; subgraph s { node [c=tan] } subgraph s { b } d }`, 3,
		"c(b)=tan c(d)=red"},
	{"gml", `graph [ node [ id 1 url "?x&reg=2&copy3;&#65;" tag 1 tag 2 ] ]`, 1,
		"tag(1)=1 tag_2(1)=2 url(1)=?x&reg=2&copy3;A"},
	{"graphml", `<g:graphml><g:key id="k" for="graph"><g:default>y</g:default></g:key><g:graph><g:data key="k">x</g:data>
		<g:node id="a"/></g:graph><g:graph edgedefault="directed"><g:edge source="a" target="a"/></g:graph></g:graphml>`,
		4, "E(g2_a|g2_a) k(g1)=x k(g2)=y part_of(g1_a|g1) part_of(g2_a|g2)"},
	{"dot", "strict graph { a -- b [w=1]; b -- a [w=5] }", 2, "E(a|b) E(b|a) w(a|b)=5 w(b|a)=5"},
	{"dot", "graph { a -- b } digraph { a -> a }", 5,
		"E(g1_a|g1_b) E(g1_b|g1_a) E(g2_a|g2_a) part_of(g1_a|g1) part_of(g1_b|g1) part_of(g2_a|g2)"},
	{"graphml",
		`<?xml version="1.0" encoding="ISO-8859-1"?><graphml><key id="k" for="node" attr.name="age" attr.type="int"><default>3</default></key>
		<key id="w" for="edge"/><graph edgedefault="directed"><edge source="b" target="a" directed="false"><data key="w">2</data></edge>
		<node id="a"><data key="k">NaN</data></node><node id="b"><graph><node id="` + "\xe9" +
			`"><data key="k"> 5 </data></node></graph></node>
		<edge source="a" target="a"/><hyperedge><endpoint node="a"/></hyperedge></graph></graphml>`,
		3, "E(a|a) E(a|b) E(b|a) age(b)=3 age(é)=5 hyperedge_1(a) part_of(é|b) w(a|b)=2 w(b|a)=2"},
	{"graphml", `<graphml><key id="d" for="node" yfiles.type="nodegraphics"/><graph edgedefault="undirected">
		<node id="n"><data key="d"><y:Shape><y:NodeLabel>Start<y:Model/></y:NodeLabel></y:Shape></data></node></graph></graphml>`, 1, "label(n)=Start"},
}

func TestRead(t *testing.T) {
	for _, c := range readCases {
		s, err := read(t.Context(), c.format, c.text)
		if err != nil {
			t.Errorf("%s\n%v", c.text, err)
		} else if got := listing.Of(s); got != c.want || s.Size() != c.size {
			t.Errorf("%s\n got %d elements and %s\nwant %d elements and %s", c.text, s.Size(), got, c.size, c.want)
		}
	}
}

func TestDoubtfulEdgesGetANote(t *testing.T) {
	for text, want := range map[string]int{
		"1,2,heavy\n2,3,3\n": 1, "a,b,heavy\nc,d,3\n": 1, "u,v,km\n2,3,3\n": 0,
		"from,to\nAnn,b\nANN,c\n": 1, "from,to\na,NULL\n": 1, "from,to,n\na,b,1\nSum,,1\n": 1,
	} {
		if s, err := read(t.Context(), "edges", text); err != nil {
			t.Error(err)
		} else if len(s.Notes()) != want {
			t.Errorf("%q has the notes %q", text, s.Notes())
		}
	}
}

func TestErrors(t *testing.T) {
	manyNames := strings.Trim(fmt.Sprint(rand.Perm(2000)), "[]")
	for _, c := range []struct{ format, text, want string }{
		{"edges", "Source,Target,Type\na,b,Undirectd\n", `in:2: the type "Undirectd" is unknown; did you mean`},
		{"edges", "a\nb\n", "in:1: an edge needs two columns"},
		{"edges", "a b {'weight': 3}\nb c {'weight': 4}\n", "in:1: the edges carry Python dictionaries"},
		{"edges", "a b {'w': 3, 'v': 1}\nb c {'w': 4, 'v': 1}\n", "in:1: the edges carry Python dictionaries"},
		{"edges", strings.Repeat("a,b,1\n", 5000) + "a,b,x\n", `in:5001: column 3: "x" is not a number`},
		{"edges", "from,to,n\na,b,1\nTotal,,1\nb,c,2\n", "in:3: the edge has values, but lacks"},
		{"edges", "from,to,day\na,b,01/02/2024\n", "in:1: day: dates such as"},
		{"dimacs", "e 1 2\n", "in:1: expected a line such as"},
		{"dimacs", "p edge 2 1\ne 1 3\n", `in:2: "3" is not a number from 1 to 2`},
		{"dimacs", "p edge 2 3\ne 1 2\n", "in:2: the file ends after 1 of its 3 edges"},
		{"dimacs", "p edge 9999999999 0\n", "in:1: 9999999999 vertices are more than the limit"},
		{"mtx", "1 1 1\n", "in:1: expected a first line"},
		{"mtx", banner + "coordinate real general\n2 2 2\n1 1 5\n", "in:3: the file ends after 1 of its 2 entries"},
		{"mtx", banner + "coordinate real general\n2 2 1\n1 1\n", "in:3: expected an entry"},
		{"graph6", "A_\nD?\n", "in:2: a graph of 5 vertices needs 2 characters"},
		{"graph6", ":~~~~~~~~\n", "in:1: the graphs have more than"},
		{"gml", "graph [\n node [ id 1 ]\n edge [ source 1 target 2 ] ]", `in:3: the edge's target "2" is no node's id`},
		{"gml", "graph [\n node [ id 1", "in:2: this list is never closed"},
		{"gml", strings.Repeat("a [ ", 100_000), "in:1: lists are nested more than"},
		{"dot", "digraph {\n a -- b }", "in:2: a graph has the edges --"},
		{"dot", "graph { edge [" + strings.Repeat("a=1 b=2 c=3 ", 2) + "] {" + manyNames + "} -- {" + manyNames + "} }",
			"in:1: the defaults of attributes and the groups of vertices stand for"},
		{"edges", strings.Repeat("a,", 100_000) + "a", "in:1: the row has more than 100000 cells"},
		{"vertices", "a (0, 1", "in:1: a name starts with a bracket"},
		{"networkx", "Ann Lee Bob {}", "in:1: expected two names"},
		{"networkx", "a b {'w': 1", "in:1: expected a dictionary"},
		{"dot", "graph { 1a }", "in:1: a name that starts like"},
		{"dot", "graph { a", "in:1: expected a name, but the file ends"},
		{"dot", "graph {\n a -- }", "in:2: "},
		{"dot", "graph " + strings.Repeat("{", 10_000) + strings.Repeat("}", 10_000), "in:1: subgraphs are nested more than"},
		{"graphml", "<graphml>\n<graph>\n<node id='a'>", "in:3: the file ends before <node> is closed"},
		{"graphml", "<graphml><graph>\n<edge source='a'/></graph></graphml>", "in:2: an edge needs a source and a target"},
		{"graphml", "<html/>", "in:1: there is no <graph> element"},
	} {
		if _, err := read(t.Context(), c.format, c.text); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.60q\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestGraph6AgainstGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 80; n += 3 {
		g := simple.NewUndirectedGraph()
		for v := range n {
			g.AddNode(simple.Node(v))
			for u := range v {
				if rng.IntN(4) == 0 {
					g.SetEdge(g.NewEdge(simple.Node(u), simple.Node(v)))
				}
			}
		}
		want, err := structure.FromGraph(g)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := read(t.Context(), "graph6", string(gonum6.Encode(g))); err != nil || got.Size() != n ||
			listing.Of(got) != listing.Of(want) {
			t.Fatalf("a graph of %d vertices reads wrongly (%v)", n, err)
		}
	}
}

func throughGraphML(t *testing.T, s *structure.Structure) *structure.Structure {
	t.Helper()
	var text bytes.Buffer
	if err := WriteGraphML(&text, s); err != nil {
		t.Fatal(err)
	}
	again, err := read(t.Context(), "graphml", text.String())
	if err != nil {
		t.Fatalf("%v\n%s", err, &text)
	}
	return again
}

func TestWriteGraphML(t *testing.T) {
	for _, c := range readCases {
		s, err := read(t.Context(), c.format, c.text)
		if err != nil {
			t.Fatal(err)
		}
		if again := throughGraphML(t, s); listing.Of(again) != c.want || again.Size() != c.size {
			t.Errorf("%s came back as %s", c.want, listing.Of(again))
		}
	}
	b := structure.NewBuilder()
	b.AddFact("sells", `<"&>`, "b", "c")
	b.AddFact("sells_2", "b", "b")
	b.Relation("sells", 3).Weight("price", structure.Number).SetRowInt(0, 4)
	s, err := b.Build()
	want := `price(sells#1)=4 sells(sells#1) sells_1(sells#1|<"&>) sells_2(b|b) sells_2_(sells#1|b) sells_3(sells#1|c)`
	if got := listing.Of(throughGraphML(t, s)); err != nil || got != want {
		t.Errorf("got %s, want %s (%v)", got, want, err)
	}
	b = structure.NewBuilder()
	b.Element("a\x01")
	if s, err = b.Build(); err != nil || WriteGraphML(io.Discard, s) == nil {
		t.Errorf("a name that XML cannot hold was written (%v)", err)
	}
}

// FuzzRead checks that a reader fails with a message that names its input, or
// gives a structure whose every fact can be listed.
func FuzzRead(f *testing.F) {
	formats := slices.Sorted(maps.Keys(readers))
	for _, c := range readCases {
		f.Add(uint8(slices.Index(formats, c.format)), c.text)
	}
	vast := regexp.MustCompile(`~~|\d{7}`) // a size within the limits, but slow
	f.Fuzz(func(t *testing.T, choice uint8, text string) {
		format := formats[int(choice)%len(formats)]
		if vast.MatchString(text) {
			return
		}
		s, err := read(t.Context(), format, text)
		if err != nil && !strings.HasPrefix(err.Error(), "in:") {
			t.Fatalf("the error does not name the input: %v", err)
		}
		if err == nil && s.Relation(Edges, 2) != nil && s.Relation(Edges, 2).Len() > 0 &&
			!strings.Contains(listing.Of(s), "E(") {
			t.Fatalf("no edge is listed among %d elements", s.Size())
		}
	})
}

func FuzzTU(f *testing.F) {
	f.Add("1\n1\n2\n", "1, 2\n2, 1\n", "0, 1\n0\n3\n", "0.5\nnan\n", "1\n-1\n")
	stem := filepath.Join(f.TempDir(), "M")
	f.Fuzz(func(t *testing.T, owners, edges, nodeLabels, edgeAttributes, labels string) {
		for part, text := range map[string]string{"graph_indicator": owners, "A": edges, "node_labels": nodeLabels,
			"edge_attributes": edgeAttributes, "graph_labels": labels} {
			if err := os.WriteFile(stem+"_"+part+".txt", []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		b := structure.NewBuilder()
		c, err := ReadTU(t.Context(), b, stem)
		if err != nil {
			if !strings.HasPrefix(err.Error(), stem) {
				t.Errorf("the error does not name the input: %v", err)
			}
			return
		}
		if s, err := b.Build(); err != nil || s.Relation(PartOf, 2).Len() != s.Size()-len(c.Graphs) ||
			len(c.Labels) != len(c.Graphs) {
			t.Errorf("%d graphs with %d labels: %v", len(c.Graphs), len(c.Labels), err)
		}
	})
}

func TestGraphMLWritesALongNameOnce(t *testing.T) {
	b, long := structure.NewBuilder(), strings.Repeat("é<", 500)
	for _, item := range []string{"a", "b", "c", long + "x"} {
		b.AddFact("item_of", item, long)
	}
	s, err := b.Build()
	var text strings.Builder
	if err != nil || WriteGraphML(&text, s) != nil || strings.Count(text.String(), "é") > 1300 {
		t.Errorf("wrote %d bytes (%v)", text.Len(), err)
	}
	if got := listing.Of(throughGraphML(t, s)); got != listing.Of(s) {
		t.Errorf("came back as %.300s", got)
	}
}
