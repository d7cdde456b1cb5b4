package graphfile

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// Likeness says how much rows of text look like an adjacency matrix.
type Likeness int

// The verdicts of [ResemblesMatrix].
const (
	NoMatrix      Likeness = iota
	MatrixOrEdges          // the two readings give different graphs, and both are likely
	Matrix
)

// square is the layout of an adjacency matrix.
type square struct {
	names  []string       // of the vertices, from a header; or nil
	places map[string]int // of the names, if each row starts with one; see place
	order  int
}

// findSquare takes the first row for a header if it has a word or an empty
// corner, or if it lacks the corner, as R writes it.
func findSquare(rows *delimited.Reader) square {
	first, second := rows.Sample()[0], rows.Sample()[min(1, len(rows.Sample())-1)]
	isName := func(cell string) bool { _, ok := rows.Number(cell); return !ok }
	if len(first) == len(second)-1 || isName(first[0]) {
		names := first[max(min(len(first)-len(second)+1, 1), 0):]
		m := square{names, map[string]int{}, len(names)}
		for i, name := range names {
			m.places[strings.ToLower(name)] = i
		}
		for i, name := range names {
			m.places[name] = i
		}
		if _, ok := m.place(second[0]); ok {
			return m
		}
	}
	if slices.ContainsFunc(first, isName) {
		return square{names: first, order: len(first)}
	}
	return square{order: rows.Width()}
}

// place returns the column with a row's name, if need be in another letter case.
func (m square) place(name string) (int, bool) {
	if i, ok := m.places[name]; ok {
		return i, true
	}
	i, ok := m.places[strings.ToLower(name)]
	return i, ok
}

// scan calls entry for each number other than 0.
func (m square) scan(ctx context.Context, rows *delimited.Reader, entry func(i, j int, value string) error) error {
	rows.Ragged = true
	if m.names != nil {
		rows.Next()
	}
	found, seen := 0, make([]bool, m.order)
	for ; rows.Next() && ctx.Err() == nil; found++ {
		i, cells := found, rows.Cells()
		if m.places != nil {
			var ok bool
			i, ok = m.place(string(cells[0]))
			if !ok || seen[i] {
				return rows.Errorf("the row %.40q has no column of its own in the adjacency matrix", cells[0])
			}
			seen[i], cells = true, cells[1:]
		}
		if found == m.order {
			return rows.Errorf("the matrix has more rows than its %d columns", m.order)
		} else if len(cells) != m.order {
			return rows.Errorf("the row has %d entries, but the matrix has %d columns", len(cells), m.order)
		}
		for j, cell := range cells {
			if string(cell) == "0" || len(cell) == 0 && m.places != nil {
				continue
			}
			if value, ok := rows.Number(string(cell)); !ok || isNonZero([]byte(value)) && entry(i, j, value) != nil {
				return rows.Errorf("%.40q in the adjacency matrix is not a number", cell)
			}
		}
	}
	if err := cmp.Or(rows.Err(), ctx.Err()); err != nil || found == m.order {
		return err
	}
	return rows.Errorf("the matrix ends after %d of its %d rows", found, m.order)
}

func isOne(value string) bool {
	number, _ := strconv.ParseFloat(value, 64)
	return number == 1
}

// isEvident reports whether the first rows show a matrix even if it has a flaw,
// which the reader will then name: numbers in rows that are named as the columns
// are, or a small square of 0 and 1 but for one cell.
func (m square) isEvident(rows *delimited.Reader) bool {
	sample, named, others := rows.Sample(), 0, 0
	for _, row := range sample[1:] {
		if _, ok := m.place(row[0]); ok && slices.ContainsFunc(row[1:], structure.IsNumber) {
			named++
		}
	}
	if m.places != nil {
		mostAreNamed := named >= 2 && named >= len(sample)-2
		hasEmptyCorner, hasAllRows := sample[0][0] == "", m.order > 2 && named >= m.order
		isSquare := len(sample) <= m.order+2 && (hasEmptyCorner || hasAllRows)
		return mostAreNamed && isSquare
	}
	for _, cell := range slices.Concat(sample[:min(len(sample), MaxEdgeColumns+1)]...) {
		if cell != "0" && cell != "1" {
			others++
		}
	}
	return len(sample) == rows.Width() && len(sample) > 2 && len(sample) <= MaxEdgeColumns && others <= 1
}

// ResemblesMatrix tells an adjacency matrix from a table or a list of edges. A
// matrix is square and holds numbers. Unless its rows are named as its columns
// are, it must also hold only 0 and 1, be symmetric, or have a diagonal of zeros.
// It uses up rows, but stops at the first that does not fit.
func ResemblesMatrix(ctx context.Context, rows *delimited.Reader) Likeness {
	if len(rows.Sample()) == 0 || rows.Width() < 2 {
		return NoMatrix
	}
	const corner = 32 // symmetry is judged by so many rows
	var values [corner][corner]string
	m := findSquare(rows)
	if _, _, named := EdgeColumns(m.names); named {
		return NoMatrix
	} else if m.isEvident(rows) {
		return Matrix
	}
	onlyOnes, loops, entries := true, false, 0
	err := m.scan(ctx, rows, func(i, j int, value string) error {
		onlyOnes, loops, entries = onlyOnes && isOne(value), loops || i == j, entries+1
		if i < corner && j < corner {
			values[i][j] = value
		}
		return nil
	})
	if err != nil {
		return NoMatrix
	}
	symmetric := true
	for i := range min(m.order, corner) {
		for j := range i {
			symmetric = symmetric && values[i][j] == values[j][i]
		}
	}
	isOneEdge := !loops && entries == 2                    // "0 1" and "1 0" are one graph either way
	isEdgeList := !onlyOnes || m.names != nil || isOneEdge // of two rows
	switch narrow := m.order <= MaxEdgeColumns; {
	case m.places != nil && narrow && rows.Sample()[0][0] != "" && structure.IsNumber(m.names[m.order-1]):
		return MatrixOrEdges
	case m.places != nil:
		return Matrix
	case m.order == 2 && isEdgeList:
		return NoMatrix
	case onlyOnes && m.order > 2, !narrow && (symmetric || !loops):
		return Matrix
	case onlyOnes, narrow && !loops:
		return MatrixOrEdges
	}
	return NoMatrix
}

// ReadAdjacencyMatrix reads a square of numbers, with an edge from i to j for
// each entry other than 0. The entries are weights unless all are 1. A header
// names the vertices, which are otherwise 1 to n.
func ReadAdjacencyMatrix(ctx context.Context, b *structure.Builder, rows *delimited.Reader) error {
	if len(rows.Sample()) == 0 { // the input is empty, or its first row is faulty
		rows.Next()
		return rows.Err()
	}
	m := findSquare(rows)
	if m.names == nil {
		b.Numbered(m.order)
		b.Notef("the rows are read as an adjacency matrix, whose vertices are named 1 to %d", m.order)
	}
	for i, name := range m.names {
		if int(b.Element(name)) != i || name == "" {
			rows.Next()
			return rows.Errorf("each column of an adjacency matrix needs a name of its own, not %.40q", name)
		}
	}
	edges := b.Relation(Edges, 2)
	var weight *structure.AttributeBuilder
	return m.scan(ctx, rows, func(i, j int, value string) error {
		row := edges.Add(structure.Element(i), structure.Element(j))
		if weight == nil && isOne(value) {
			return nil
		}
		if weight == nil {
			weight = edges.Weight(Weight, structure.Number)
			for earlier := range row {
				weight.SetRowInt(earlier, 1)
			}
		}
		return weight.SetRow(row, value)
	})
}
