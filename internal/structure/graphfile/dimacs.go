package graphfile

import (
	"cmp"
	"context"
	"io"
	"slices"

	"folearn/internal/structure/lines"
	"folearn/structure"
)

// maxVertices limits the vertices that a header may announce, at no cost to the file.
const maxVertices = 500_000_000

// ReadDIMACS reads the graph formats of the DIMACS and PACE challenges. The
// vertices are 1 to n. An "e u v" or a bare "u v" is an undirected edge, an
// "a u v" an arc; a number after it is its weight. An "n v x" gives vertex v
// the label x.
func ReadDIMACS(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	in := lines.NewReader(ctx, text, name)
	announced, err := readProblemLine(in, b)
	if err != nil {
		return err
	}
	g, hasArcs := newGraph(b), false
	for in.Next() {
		fields := in.Fields()
		if len(fields) == 0 || isDIMACSComment(fields[0]) {
			continue
		}
		switch kind := fields[0][0]; {
		case (kind == 'n' || kind == 'v') && len(fields) == 3:
			var v structure.Element
			v, err = vertex(in, fields[1], b.Size())
			g.ofVertices.get("label").add(uint32(v), string(fields[2]))
		case kind == 'a' || kind == 'e':
			hasArcs = hasArcs || kind == 'a'
			err = g.numberedEdge(in, fields[1:], kind == 'a')
		default:
			err = g.numberedEdge(in, fields, false)
		}
		if err != nil {
			return err
		}
	}
	if err := in.Err(); err != nil {
		return err
	}
	// Some files count each undirected edge twice, and some list each twice.
	if found := g.edges.Len(); found < announced && (hasArcs || 2*found != announced) {
		return in.Errorf("the file ends after %d of its %d edges", found, announced)
	}
	return g.finish(name)
}

// isDIMACSComment takes the start of a line.
func isDIMACSComment(text []byte) bool { return text[0] == 'c' || text[0] == '%' || text[0] == '#' }

// readProblemLine adds the vertices, and returns the number of edges to expect.
func readProblemLine(in *lines.Reader, b *structure.Builder) (edges int, err error) {
	for in.Next() && isDIMACSComment(in.Text()) {
	}
	if err := in.Err(); err != nil {
		return 0, err
	}
	fields := in.Fields()
	if len(fields) >= 4 && string(fields[0]) == "p" {
		problem, sizes := string(fields[1]), naturals(fields[2:])
		if problem == "ocr" && len(sizes) > 2 { // two layers of vertices
			sizes = []int{sizes[0] + sizes[1], sizes[2]}
		}
		if len(sizes) >= 2 && !slices.Contains([]string{"cnf", "wcnf", "hs"}, problem) {
			return sizes[1], numberVertices(in, b, sizes[0])
		}
	}
	return 0, in.Errorf(`expected a line such as "p edge 74 301", with the numbers of vertices and edges`)
}

// naturals reads fields up to the first that is no natural number.
func naturals[T string | []byte](fields []T) (numbers []int) {
	for _, field := range fields {
		n, ok := lines.Natural([]byte(field))
		if !ok {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func numberVertices(in *lines.Reader, b *structure.Builder, n int) error {
	if n > maxVertices {
		return in.Errorf("%d vertices are more than the limit of %d", n, maxVertices)
	}
	b.Numbered(n)
	return nil
}

// vertex reads a number from 1 to n.
func vertex(in *lines.Reader, field []byte, n int) (structure.Element, error) {
	v, ok := lines.Natural(field)
	if !ok || v < 1 || v > n {
		return 0, in.Errorf("%.40q is not a number from 1 to %d", field, n)
	}
	return structure.Element(v - 1), nil
}

// numberedEdge adds the edge between two numbered vertices, and its weights.
func (g *graph) numberedEdge(in *lines.Reader, fields [][]byte, directed bool) error {
	if len(fields) < 2 || len(fields) > 5 {
		return in.Errorf("expected an edge, but found %.40q", in.Text())
	}
	from, errFrom := vertex(in, fields[0], g.Size())
	to, errTo := vertex(in, fields[1], g.Size())
	if err := cmp.Or(errFrom, errTo); err != nil {
		return err
	}
	row := addEdge(g.edges, from, to, directed)
	for i, field := range fields[2:] {
		name := [...]string{Weight, Weight + "2", Weight + "3"}[i]
		if err := g.edges.Weight(name, structure.Number).SetRow(row, string(field)); err != nil {
			return in.Errorf("%v", err)
		}
	}
	return nil
}
