package graphfile

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"folearn/structure"
	"folearn/structure/delimited"
)

// ReadEdgeList reads a directed edge from the first two cells of each row. A
// row with only the first is a vertex. Further columns are attributes of the
// edges, named by the header or else weight, weight2, ...
func ReadEdgeList(ctx context.Context, b *structure.Builder, rows *delimited.Reader) error {
	if rows.Width() == 0 {
		return nil
	}
	if rows.Width() == 1 {
		rows.Next()
		return rows.Errorf("an edge needs two columns, but there is one")
	}
	edges := b.Relation(Edges, 2)
	weights := edgeColumns(rows, edges)
	var batch edgeBatch
	for rows.Next() {
		cells := rows.Cells()
		switch {
		case len(cells[0]) == 0:
			return rows.Errorf("the edge has no source")
		case !utf8.Valid(cells[0]) || !utf8.Valid(cells[1]):
			return rows.Errorf("the text is not UTF-8; save the file in that encoding")
		case len(cells[1]) == 0:
			batch.flush(b, edges)
			b.ElementBytes(cells[0])
			continue
		}
		for i, w := range weights {
			if err := w.set(rows, structure.Row(edges.Len()+len(batch.names)/2), string(cells[2+i])); err != nil {
				return rows.Errorf("column %d: %v", 3+i, err)
			}
		}
		batch.add(cells[0])
		if batch.add(cells[1]); len(batch.names) >= 256 {
			if batch.flush(b, edges); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	batch.flush(b, edges)
	return rows.Err()
}

// edgeBatch holds the names of some edges, which are quicker to look up together.
type edgeBatch struct {
	text     []byte
	names    [][]byte
	elements []structure.Element
}

func (batch *edgeBatch) add(name []byte) {
	batch.text = append(batch.text, name...)
	batch.names = append(batch.names, batch.text[len(batch.text)-len(name):])
}

func (batch *edgeBatch) flush(b *structure.Builder, edges *structure.RelationBuilder) {
	batch.elements = b.AppendElements(batch.elements[:0], batch.names)
	for i := 0; i < len(batch.elements); i += 2 {
		edges.Add(batch.elements[i : i+2]...)
	}
	batch.text, batch.names = batch.text[:0], batch.names[:0]
}

// edgeColumn is a further column of an edge list. The first rows decide its
// kind, since a list may be too long to hold as text.
type edgeColumn struct {
	*structure.AttributeBuilder
	kind structure.Kind
}

// edgeColumns reads the header, if there is one, and adds the attributes.
func edgeColumns(rows *delimited.Reader, edges *structure.RelationBuilder) []edgeColumn {
	sample, header := rows.Sample(), []string(nil)
	if rows.HasHeader() && rows.Next() {
		sample, header = sample[1:], rows.Strings()
	}
	var weights []edgeColumn
	for i, name := range columnNames(header, 2, rows.Width(), Weight) {
		c := column{}
		for _, row := range sample {
			if 2+i < len(row) {
				c.add(0, plainNumber(rows, row[2+i]))
			}
		}
		kind := c.kind()
		if !slices.ContainsFunc(c.values, func(value string) bool { return !lacksNumber(value) }) {
			kind = structure.Number
		}
		weights = append(weights, edgeColumn{edges.Weight(name, kind), kind})
	}
	return weights
}

func (c edgeColumn) set(rows *delimited.Reader, row structure.Row, cell string) error {
	if c.kind == structure.Number {
		cell = plainNumber(rows, cell)
	}
	if delimited.Missing(cell) {
		return nil
	}
	if err := c.SetRow(row, cell); err != nil && !lacksNumber(cell) {
		return fmt.Errorf("%w, unlike the cells above", err)
	}
	return nil
}

func plainNumber(rows *delimited.Reader, cell string) string {
	if number, ok := rows.Number(cell); ok {
		return number
	}
	return cell
}

// columnNames returns distinct names for the columns from first on: those of
// the header, which may be nil, or else fallback, fallback2, ...
func columnNames(header []string, first, width int, fallback string) []string {
	names, taken := []string(nil), map[string]int{}
	for i := first; i < width; i++ {
		name := fallback
		if i < len(header) && header[i] != "" {
			name = header[i]
		}
		for base := name; taken[name] > 0; name = base + strconv.Itoa(taken[base]) {
			taken[base]++
		}
		names, taken[name] = append(names, name), 1
	}
	return names
}

// AddAttributes reads a table whose first column names elements of s, and
// whose others are their attributes. A name that s lacks is an isolated vertex.
func AddAttributes(s *structure.Structure, rows *delimited.Reader) (*structure.Structure, error) {
	header, err := attributeHeader(s, rows)
	if err != nil {
		return nil, err
	}
	b := s.Extend()
	var cs columns
	for _, name := range columnNames(header, 1, rows.Width(), "attribute") {
		if s.Attribute(name) != nil {
			return nil, rows.Errorf("the structure has an attribute %q already; rename the column", name)
		}
		cs.get(name)
	}
	lineOf, known := map[structure.Element]int{}, 0
	for rows.Next() {
		cells := rows.Strings()
		e := b.Element(cells[0])
		if cells[0] == "" {
			return nil, rows.Errorf("the first column is empty, but should name a vertex")
		} else if lineOf[e] != 0 {
			return nil, rows.Errorf("%.80q has a row already, on line %d", cells[0], lineOf[e])
		}
		if lineOf[e] = rows.Line(); int(e) < s.Size() {
			known++
		}
		for i, c := range cs.all {
			if !delimited.Missing(cells[1+i]) {
				c.add(uint32(e), cells[1+i])
			}
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if known == 0 {
		return nil, rows.Errorf("the first column names no element of the structure, such as %.80q", s.Name(0))
	} else if added := len(lineOf) - known; added > 0 {
		b.Notef("the table of attributes adds %d isolated vertices, such as %.80q", added, b.Name(structure.Element(s.Size())))
	}
	for _, c := range cs.all {
		c.readNumbers(rows)
		if err := c.storeAtElements(b); err != nil {
			return nil, rows.Errorf("%v", err)
		}
	}
	return b.Build()
}

func attributeHeader(s *structure.Structure, rows *delimited.Reader) ([]string, error) {
	if rows.Width() < 2 {
		rows.Next()
		return nil, rows.Errorf("a table of attributes needs a column of vertices and at least one more")
	}
	first := rows.Sample()[0]
	_, isElement := s.Lookup(first[0])
	repeats := false // a value of the first row comes again in its column, as no header does
	for _, row := range rows.Sample()[1:] {
		for i := 1; i < min(len(row), len(first)); i++ {
			repeats = repeats || strings.EqualFold(row[i], first[i])
		}
	}
	if !isElement && (rows.HasHeader() || !repeats && !slices.ContainsFunc(first, structure.IsNumber)) && rows.Next() {
		return rows.Strings(), nil
	}
	return nil, nil
}

// readNumbers rewrites the values as plain decimals, if all are numbers in the table's spelling.
func (c *column) readNumbers(rows *delimited.Reader) {
	plain := column{values: make([]string, len(c.values))}
	for i, value := range c.values {
		plain.values[i] = plainNumber(rows, value)
	}
	if plain.kind() == structure.Number {
		c.values = plain.values
	}
}
