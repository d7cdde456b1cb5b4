package graphfile

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"folearn/internal/structure/delimited"
	"folearn/internal/structure/lines"
	"folearn/structure"
)

// matrix is what the banner and the size line of a Matrix Market file say.
type matrix struct {
	dense                  bool
	parts                  []string // the attributes that an entry's numbers give
	symmetry               string
	rows, columns, entries int
}

// ReadMatrixMarket reads a matrix as a graph with an edge per stored entry,
// or per entry other than zero if it is dense. The value is the edge's weight.
// The vertices of a square matrix are 1 to n, and of any other r1, r2, ...
// and c1, c2, ... A symmetric matrix is undirected.
func ReadMatrixMarket(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	in := lines.NewReader(ctx, text, name)
	m, err := readMatrixHeader(in)
	if err == nil {
		err = m.addVertices(in, b)
	}
	if err != nil {
		return err
	}
	edges := b.Relation(Edges, 2)
	if m.symmetry == "symmetric" {
		edges.Undirected()
	}
	found := 0
	for i, j := m.firstRow(0), 0; in.Next(); {
		if in.Text()[0] == '%' {
			continue
		}
		found++
		if found > m.entries {
			return in.Errorf("the matrix has more than its %d entries", m.entries)
		}
		if err := m.addEntry(in, edges, structure.Element(i), structure.Element(j)); err != nil {
			return err
		}
		i++
		if i == m.rows {
			i, j = m.firstRow(j+1), j+1
		}
	}
	if in.Err() == nil && found < m.entries {
		return in.Errorf("the file ends after %d of its %d entries", found, m.entries)
	}
	return in.Err()
}

var matrixBanner = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%*matrixmarket\s+matrix\s+(coordinate|array)\s+` +
		`(pattern|real|double|integer|complex)\s+(general|symmetric|skew-symmetric|hermitian)$`)
})

func readMatrixHeader(in *lines.Reader) (m matrix, err error) {
	in.Next()
	banner := matrixBanner().FindStringSubmatch(strings.ToLower(string(in.Text())))
	if banner == nil {
		return m, in.Errorf("expected a first line such as %q", "%%MatrixMarket matrix coordinate real general")
	}
	m.dense, m.symmetry = banner[1] == "array", banner[3]
	if banner[2] == "complex" {
		m.parts = []string{Weight, "imaginary"}
	} else if banner[2] != "pattern" {
		m.parts = []string{Weight}
	}
	for in.Next() && in.Text()[0] == '%' {
	}
	sizes, wanted := naturals(in.Fields()), 3
	if m.dense {
		wanted = 2
	}
	isComplete := len(sizes) == wanted && len(in.Fields()) == wanted
	if !isComplete || m.symmetry != "general" && sizes[0] != sizes[1] {
		return m, in.Errorf("expected the size of a %s matrix, in %d numbers", m.symmetry, wanted)
	}
	m.rows, m.columns = sizes[0], sizes[1]
	switch side := m.rows - m.firstRow(0); {
	case !m.dense:
		m.entries = sizes[2]
	case m.symmetry == "general":
		m.entries = m.rows * m.columns
	default:
		m.entries = side * (side + 1) / 2
	}
	return m, nil
}

// firstRow returns where the stored part of column j of a dense matrix starts.
func (m matrix) firstRow(j int) int {
	switch m.symmetry {
	case "general":
		return 0
	case "skew-symmetric":
		return j + 1
	}
	return j
}

func (m matrix) addVertices(in *lines.Reader, b *structure.Builder) error {
	if m.rows == m.columns {
		return numberVertices(in, b, m.rows)
	}
	if m.rows+m.columns > maxNamed {
		return in.Errorf("a matrix that is not square may have at most %d rows and columns", maxNamed)
	}
	for i := range m.rows {
		b.Element("r" + strconv.Itoa(i+1))
	}
	for j := range m.columns {
		b.Element("c" + strconv.Itoa(j+1))
	}
	return nil
}

// addEntry adds the entry on the current line. That of a dense matrix is at (i, j).
func (m matrix) addEntry(in *lines.Reader, edges *structure.RelationBuilder, i, j structure.Element) (err error) {
	values := in.Fields()
	if !m.dense && len(values) >= 2 {
		row, errRow := vertex(in, values[0], m.rows)
		column, errColumn := vertex(in, values[1], m.columns)
		if err := cmp.Or(errRow, errColumn); err != nil {
			return err
		}
		i, j, values = row, column, values[2:]
	} else if m.dense && len(values) > 0 && !slices.ContainsFunc(values, isNonZero) {
		return nil
	}
	if len(values) != len(m.parts) || len(in.Fields()) == 0 {
		return in.Errorf("expected an entry with %d values, but found %.40q", len(m.parts), in.Text())
	}
	if m.rows != m.columns {
		j += structure.Element(m.rows)
	}
	err = m.setParts(edges, edges.Add(i, j), values, len(values))
	if err == nil && i != j && m.symmetry == "skew-symmetric" {
		err = m.setParts(edges, edges.Add(j, i), values, 0)
	} else if err == nil && i != j && m.symmetry == "hermitian" {
		err = m.setParts(edges, edges.Add(j, i), values, 1)
	}
	if err != nil {
		return in.Errorf("%v", err)
	}
	return nil
}

func isNonZero(value []byte) bool {
	mantissa, _, _ := strings.Cut(strings.ToLower(string(value)), "e")
	return mantissa == "" || strings.Trim(mantissa, "+-.0") != ""
}

// setParts sets the numbers of an entry, negated from the given part on.
func (m matrix) setParts(edges *structure.RelationBuilder, row structure.Row, values [][]byte, negatedFrom int) error {
	for part, value := range values {
		text := string(value)
		if positive, negative := strings.CutPrefix(text, "-"); part >= negatedFrom && negative {
			text = positive
		} else if part >= negatedFrom {
			text = "-" + strings.TrimPrefix(text, "+")
		}
		err := edges.Weight(m.parts[part], structure.Number).SetRow(row, text)
		if err != nil && !delimited.MissingNumber(text) {
			return err
		}
	}
	return nil
}
