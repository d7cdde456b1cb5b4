package graphfile

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"folearn/internal/lists"
	"folearn/structure"
)

// namespace holds the XML attributes from which ReadGraphML restores the relation of a key or an edge, and the name
// of a node that differs from its id. Other programs pass them over.
const namespace = "urn:folearn"

// longestID is the most bytes of a name that serves as its node's id. Each edge repeats the id, so a list of n
// items would otherwise take n² bytes.
const longestID = 256

// WriteGraphML writes s as one graph with a node per element. A unary relation
// is a Boolean attribute. A binary one gives edges, which carry its name unless
// it is E alone. A fact of any other relation R becomes a node R#1, R#2, ...,
// of which R holds, with edges R_1, R_2, ... to its arguments.
func WriteGraphML(w io.Writer, s *structure.Structure) error {
	s, err := reify(s)
	if err != nil {
		return err
	}
	out := &graphMLWriter{Writer: bufio.NewWriter(w), s: s, shortIDs: map[structure.Element]string{}}
	binary := lists.Filter(s.Relations(), func(r *structure.Relation) bool { return r.Arity() == 2 })
	named := slices.ContainsFunc(binary, func(r *structure.Relation) bool { return r.Name() != Edges })
	directed := slices.ContainsFunc(binary, isDirected)
	out.printf("%s<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\" xmlns:folearn=%q>\n", xml.Header, namespace)
	out.keys(named)
	out.printf("  <graph edgedefault=%q>\n", map[bool]string{true: "directed", false: "undirected"}[directed])
	out.nodes()
	for _, r := range binary {
		out.edges(r, named, directed)
	}
	out.printf("  </graph>\n</graphml>\n")
	if out.err != nil {
		return out.err
	}
	return out.Flush()
}

type graphMLWriter struct {
	*bufio.Writer
	s   *structure.Structure
	ids map[*structure.Attribute]int
	// shortIDs has the nodes whose names are too long to be their ids.
	shortIDs map[structure.Element]string
	err      error
}

func (w *graphMLWriter) printf(format string, args ...any) {
	if w.err == nil {
		_, w.err = fmt.Fprintf(w, format, args...)
	}
}

// escape fails the writer where XML has no way to write text.
func (w *graphMLWriter) escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	replacement := string(utf8.RuneError)
	if w.err == nil && strings.Count(escaped.String(), replacement) != strings.Count(text, replacement) {
		w.err = fmt.Errorf("%.80q has a character that XML cannot hold", text)
	}
	return escaped.String()
}

func (w *graphMLWriter) keys(named bool) {
	w.ids = map[*structure.Attribute]int{}
	for i, a := range w.s.Attributes() {
		domain, kind := "node", "string"
		w.ids[a] = i
		if a.Arity() == 2 {
			domain = "edge"
		}
		if digits, ok := a.Scale(); ok && digits == 0 {
			kind = "long"
		} else if a.Kind() == structure.Number {
			kind = "double"
		}
		w.printf("  <key id=\"a%d\" for=%q attr.name=\"%s\" attr.type=%q/>\n", i, domain, w.escape(a.Name()), kind)
	}
	for _, r := range w.s.Relations() {
		if r.Arity() == 1 {
			w.printf("  <key id=\"r%d\" for=\"node\" attr.name=\"%s\" attr.type=\"boolean\" "+
				"folearn:relation=\"%[2]s\"><default>false</default></key>\n",
				r.Index(), w.escape(r.Name()))
		}
	}
	if named {
		w.printf(`  <key id="relation" for="edge" attr.name="relation" attr.type="string" folearn:relation="*"/>` +
			"\n")
	}
}

func (w *graphMLWriter) value(a *structure.Attribute, code int64) {
	w.printf("<data key=\"a%d\">%s</data>", w.ids[a], w.escape(a.Format(code)))
}

func (w *graphMLWriter) weight(a *structure.Attribute, f structure.Fact) {
	if code, ok := a.FactCode(f); ok {
		w.value(a, code)
	}
}

// byKey yields each key below n with the numbers of the lists that have it. So a node or
// an edge costs only its own data, however many attributes there are.
func byKey(keys []structure.Keys, n int) iter.Seq2[structure.Element, []int] {
	taken := make([]int, len(keys))          // from each list
	waiting := map[structure.Element][]int{} // the lists whose next key that is
	advance := func(i int) {
		if taken[i] < keys[i].Len() {
			key := keys[i].Get(taken[i])
			taken[i], waiting[key] = taken[i]+1, append(waiting[key], i)
		}
	}
	for i := range keys {
		advance(i)
	}
	return func(yield func(structure.Element, []int) bool) {
		for key := range structure.Element(n) {
			having := waiting[key]
			delete(waiting, key)
			slices.Sort(having)
			for _, i := range having {
				advance(i)
			}
			if !yield(key, having) {
				return
			}
		}
	}
}

func (w *graphMLWriter) nodes() {
	attributes := lists.Filter(w.s.Attributes(), func(a *structure.Attribute) bool { return a.Relation() == nil })
	unary := lists.Filter(w.s.Relations(), func(r *structure.Relation) bool { return r.Arity() == 1 })
	keys := lists.Map(attributes, (*structure.Attribute).Keys)
	for _, r := range unary {
		keys = append(keys, r.Keys(0))
	}
	for e, having := range byKey(keys, w.s.Size()) {
		w.startNode(e)
		for _, i := range having {
			if i >= len(attributes) {
				w.membership(unary[i-len(attributes)], e)
			} else if code, ok := attributes[i].Code(e); ok {
				w.value(attributes[i], code)
			}
		}
		w.printf("</node>\n")
		if w.err != nil {
			return
		}
	}
}

func (w *graphMLWriter) startNode(e structure.Element) {
	name := w.s.Name(e)
	if len(name) <= longestID {
		w.printf("    <node id=\"%s\">", w.escape(name))
		return
	}
	w.shortIDs[e] = w.escape(unusedName(fmt.Sprintf("%.40s...#%d", name, e), w.s.Lookup))
	w.printf("    <node id=\"%s\" folearn:name=\"%s\">", w.shortIDs[e], w.escape(name))
}

// id returns the escaped id of a node that has been written.
func (w *graphMLWriter) id(e structure.Element) string {
	if id, ok := w.shortIDs[e]; ok {
		return id
	}
	return w.escape(w.s.Name(e))
}

func (w *graphMLWriter) membership(r *structure.Relation, e structure.Element) {
	if f, ok := r.Find([]structure.Element{e}); ok {
		w.printf("<data key=\"r%d\">true</data>", r.Index())
		for _, a := range r.Weights() {
			w.weight(a, f)
		}
	}
}

func (w *graphMLWriter) edges(r *structure.Relation, named, directed bool) {
	for key, having := range byKey(lists.Map(r.Weights(), (*structure.Attribute).Keys), r.Len()) {
		if w.err != nil {
			return
		}
		f := structure.Fact(key)
		ends := r.Tuple(f)
		if !directed && ends[0] > ends[1] {
			continue
		}
		w.printf("    <edge source=\"%s\" target=\"%s\"", w.id(ends[0]), w.id(ends[1]))
		if named {
			w.printf(" folearn:relation=\"%s\"><data key=\"relation\">%[1]s</data>", w.escape(r.Name()))
		} else {
			w.printf(">")
		}
		for _, i := range having {
			w.weight(r.Weights()[i], f)
		}
		w.printf("</edge>\n")
	}
}

// isDirected reports whether a binary relation or its weights differ by direction.
func isDirected(r *structure.Relation) bool {
	return !r.Symmetric() || slices.ContainsFunc(r.Weights(), func(a *structure.Attribute) bool {
		for key, code := range a.All() {
			ends := r.Tuple(structure.Fact(key))
			reverse, _ := r.Find([]structure.Element{ends[1], ends[0]})
			if other, ok := a.FactCode(reverse); !ok || other != code {
				return true
			}
		}
		return false
	})
}
