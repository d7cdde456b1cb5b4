package graphfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strconv"

	"folearn/internal/structure/lines"
	"folearn/structure"
)

// ReadGraph6 reads nauty's graph6, sparse6 and digraph6, a graph per line. The
// vertices of a single graph are 0, 1, ... Several graphs are g1, g2, ..., with
// the vertices g1_0, g1_1, ...
func ReadGraph6(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	in := lines.NewReader(ctx, text, name)
	g := newGraph(b)
	var current []byte
	for more := in.Next(); more; {
		current = append(current[:0], in.Text()...)
		at := in.Line()
		more = in.Next()
		line, err := parseGraph6(current)
		if err == nil && b.Size()+line.order > maxNamed {
			err = fmt.Errorf("the graphs have more than %d vertices", maxNamed)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, at, err)
		}
		g.many = g.many || more
		g.startGraph()
		first := structure.Element(b.Size())
		for v := range line.order {
			b.Element(g.prefix + strconv.Itoa(v))
		}
		line.edges(func(from, to int) {
			addEdge(g.edges, first+structure.Element(from), first+structure.Element(to), line.kind == '&')
		})
		g.endGraph()
	}
	return in.Err()
}

// graph6 is one line. Gonum's decoders would ask about every pair of vertices
// through an interface, and lack sparse6.
type graph6 struct {
	kind  byte // ':' for sparse6, '&' for digraph6, else 0
	order int
	data  []byte // six bits in each byte, plus 63
}

func parseGraph6(line []byte) (g graph6, err error) {
	for _, header := range []string{">>graph6<<", ">>sparse6<<", ">>digraph6<<"} {
		line = bytes.TrimPrefix(line, []byte(header))
	}
	if len(line) > 0 && line[0] == ';' {
		return g, errors.New("incremental sparse6 is not read; convert it with nauty's copyg -s")
	}
	if len(line) > 0 && (line[0] == ':' || line[0] == '&') {
		g.kind, line = line[0], line[1:]
	}
	if i := bytes.IndexFunc(line, func(r rune) bool { return r < 63 || r > 126 }); i >= 0 {
		return g, fmt.Errorf("%q does not belong in graph6 or sparse6", line[i:i+1])
	}
	digits := 1
	if rest, ok := bytes.CutPrefix(line, []byte("~~")); ok {
		digits, line = 6, rest
	} else if rest, ok := bytes.CutPrefix(line, []byte("~")); ok {
		digits, line = 3, rest
	}
	if len(line) < digits {
		return g, errors.New("the line ends within the number of vertices")
	}
	g.data = line
	g.order, g.data = g.bits(0, 6*digits), line[digits:]
	cells := g.order * (g.order - 1) / 2
	if g.kind == '&' {
		cells = g.order * g.order
	}
	if g.kind != ':' && g.order <= maxNamed && len(g.data) != (cells+5)/6 {
		return g, fmt.Errorf("a graph of %d vertices needs %d characters after its size, not %d",
			g.order, (cells+5)/6, len(g.data))
	}
	return g, nil
}

// bits returns the number in n bits from the given one on.
func (g graph6) bits(from, n int) (value int) {
	for i := from; i < from+n; i++ {
		value = value<<1 | int(g.data[i/6]-63)>>(5-i%6)&1
	}
	return value
}

func (g graph6) edges(add func(from, to int)) {
	if g.kind == ':' {
		g.sparseEdges(add)
		return
	}
	bit := 0
	for from := range g.order {
		width := from
		if g.kind == '&' {
			width = g.order
		}
		for to := range width {
			if g.bits(bit, 1) == 1 {
				add(from, to)
			}
			bit++
		}
	}
}

func (g graph6) sparseEdges(add func(from, to int)) {
	width := bits.Len(uint(max(g.order-1, 0)))
	for bit, v := 0, 0; bit+1+width <= 6*len(g.data); bit += 1 + width {
		v += g.bits(bit, 1)
		if x := g.bits(bit+1, width); x > v {
			v = x
		} else if v < g.order {
			add(x, v)
		}
	}
}
