package graphfile

import (
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/lines"
	"folearn/structure"
)

// FirstRow says what to make of a first row such as "5 4", which may be an edge
// or may count the vertices and edges below it.
type FirstRow int

// A row that can only be counts is read so even under PreferEdge.
const (
	RefuseDoubt FirstRow = iota // fail where both readings are likely
	PreferEdge
	Counts
)

// counts is a first row "n m", "n n m" or "n" that is held back until the rest
// of the list shows what it is.
type counts struct {
	cells           []string
	vertices, edges int  // edges is -1 if not given
	certain         bool // the row is no edge
	fail            func(format string, args ...any) error
}

// takeCounts consumes the first row if it may be counts, and otherwise returns nil.
func takeCounts(rows *delimited.Reader, first FirstRow) (*counts, error) {
	sample := rows.Sample()
	c := &counts{cells: lists.Filter(sample[0], func(cell string) bool { return cell != "" }), edges: -1}
	differsInWidth := len(sample) > 1 && len(sample[0]) != len(sample[1]) && len(sample[0]) == len(c.cells)
	c.certain = first == Counts || differsInWidth
	numbers := naturals(c.cells)
	fits := len(numbers) == len(c.cells) && mayBeCounts(numbers, c.certain) && numbers[0] <= maxNamed
	if fits {
		c.vertices = numbers[0]
		if len(numbers) > 1 {
			c.edges = numbers[len(numbers)-1]
		}
		fits = first == Counts || len(sample) > 1 && c.allows(sample[1:])
	}
	if !fits && first != Counts {
		return nil, nil
	}
	rows.Ragged = true
	rows.Next()
	rows.Ragged, c.fail = false, rows.ErrorfHere()
	if !fits {
		return nil, c.fail("expected the numbers of vertices, at most %d, and of edges", maxNamed)
	}
	return c, nil
}

func (c *counts) allowsVertex(name string) bool {
	v, ok := lines.Natural([]byte(name))
	return ok && v <= c.vertices
}

// mayBeCounts reports whether the numbers have one of the forms "vertices", "vertices edges" and "rows columns edges".
func mayBeCounts(numbers []int, certain bool) bool {
	switch len(numbers) {
	case 1:
		return certain
	case 3:
		return numbers[0] == numbers[1]
	}
	return len(numbers) == 2
}

// allows reports whether a list with these counts can start with these rows.
func (c *counts) allows(rows [][]string) bool {
	if c.edges >= 0 && len(rows) > 2*c.edges {
		return false
	}
	return !slices.ContainsFunc(rows, func(row []string) bool {
		return len(row) < 2 || !c.allowsVertex(row[0]) || !c.allowsVertex(row[1])
	})
}

// confirm reports whether the row is counts, given the list that b now holds. If
// so it adds the vertices that are in no edge.
func (c *counts) confirm(b *structure.Builder, found int, first FirstRow) (bool, error) {
	unexpected := "" // a vertex that the counts do not allow
	for e := structure.Element(0); int(e) < b.Size() && unexpected == ""; e++ {
		if name := b.Name(e); !c.allowsVertex(name) {
			unexpected = name
		}
	}
	_, fromZero := b.Lookup("0")
	_, hasLast := b.Lookup(strconv.Itoa(c.vertices))
	if fromZero && hasLast {
		unexpected = strconv.Itoa(c.vertices)
	}
	isListedBothWays := found == 2*c.edges && (c.certain || c.edges > c.vertices)
	agrees := c.edges < 0 || found == c.edges || isListedBothWays
	// As an edge, the row would lead to a vertex whose number is beyond all others.
	beyond := len(c.cells) == 3 || c.edges > c.vertices
	isAmbiguous := !c.certain && !beyond
	switch {
	case c.certain && unexpected != "":
		return false, c.fail("the row counts %d vertices, but there is also one named %.40q", c.vertices, unexpected)
	case c.certain && !agrees:
		return false, c.fail("the row counts %d edges, but %d follow", c.edges, found)
	case unexpected == "" && !agrees && beyond && found > 2:
		b.Notef("the first row is read as an edge; it would count the edges if %d followed, but %d do", c.edges, found)
		return false, nil
	case unexpected != "", !agrees, isAmbiguous && first == PreferEdge:
		return false, nil
	case isAmbiguous:
		const doubt = "the row may be an edge, or may count %d vertices and the %d edges below it; "
		return false, c.fail(option.Spell(doubt+"choose with {As edges} or {As counted}"), c.vertices, c.edges)
	}
	lowest := 1
	if fromZero {
		lowest = 0
	}
	for v := range c.vertices {
		b.Element(strconv.Itoa(lowest + v))
	}
	b.Notef("the first row is read as counts, and the vertices as %d to %d", lowest, lowest+c.vertices-1)
	return true, nil
}
