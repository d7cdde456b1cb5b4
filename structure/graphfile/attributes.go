package graphfile

import (
	"slices"
	"strings"

	"folearn/structure"
	"folearn/structure/delimited"
)

// AddAttributes reads a table in which one column, usually the first, names
// elements of s, and the others are their attributes. A name that s lacks is
// an isolated vertex.
func AddAttributes(s *structure.Structure, rows *delimited.Reader) (*structure.Structure, error) {
	key := keyColumn(s, rows)
	if key < 0 || rows.Width() < 2 {
		if !rows.Next() && rows.Err() != nil {
			return nil, rows.Err()
		}
		return nil, rows.Errorf("a table of attributes needs a column that names elements, such as %.80q, and at least one more", s.Name(0))
	}
	var header []string
	if hasAttributeHeader(s, rows, key) && rows.Next() {
		header = rows.Strings()
	}
	names := columnNames(header, rows.Width(), "attribute", key)
	for _, name := range names {
		if name != "" && s.Attribute(name) != nil {
			return nil, rows.Errorf("the structure has an attribute %q already; rename the column", name)
		}
	}
	b := s.Extend()
	elements, cells, err := readAttributeRows(b, rows, key)
	if err != nil {
		return nil, err
	}
	if added := b.Size() - s.Size(); added == len(elements) {
		return nil, rows.Errorf("no row names an element of the structure, such as %.80q", s.Name(0))
	} else if added > 0 {
		b.Notef("isolated vertices that only the table of attributes names: %d, such as %.80q", added, b.Name(structure.Element(s.Size())))
	}
	for i, name := range names {
		if name == "" {
			continue
		}
		spelling, err := inferSpelling(b, rows, name, cells[i])
		for row := 0; err == nil && row < len(elements); row++ {
			if value, _ := spelling.Read(cells[i][row]); value != "" {
				err = b.Attribute(name, spelling.Kind).Set(elements[row], value)
			}
		}
		if err != nil {
			return nil, rows.Errorf("%s: %v", name, err)
		}
	}
	return b.Build()
}

// keyColumn returns the first column in which the first rows name elements of
// s. Where none does, only a long table may yet do so in its first.
func keyColumn(s *structure.Structure, rows *delimited.Reader) int {
	for i := range rows.Width() {
		known := map[string]bool{}
		for _, cell := range sampleColumn(rows.Sample(), i) {
			if _, ok := s.Lookup(cell); ok {
				known[cell] = true
			}
		}
		if i == 0 && len(known) > 0 || len(known) > 0 && 2*len(known) >= len(rows.Sample())-1 {
			return i
		}
	}
	if len(rows.Sample()) >= 100 {
		return 0
	}
	return -1
}

func hasAttributeHeader(s *structure.Structure, rows *delimited.Reader, key int) bool {
	first := rows.Sample()[0]
	if _, isElement := s.Lookup(first[min(key, len(first)-1)]); isElement {
		return false
	}
	for i, cell := range first {
		repeats := slices.ContainsFunc(sampleColumn(rows.Sample()[1:], i), func(other string) bool { return strings.EqualFold(cell, other) })
		if repeats || structure.IsNumber(cell) {
			return rows.HasHeader()
		}
	}
	return true
}

// readAttributeRows returns the element of each row, and the cells by column.
func readAttributeRows(b *structure.Builder, rows *delimited.Reader, key int) ([]structure.Element, [][]string, error) {
	var elements []structure.Element
	cells, lineOf := make([][]string, rows.Width()), make([]int, b.Size())
	for rows.Next() {
		row := rows.Strings()
		e := b.Element(row[key])
		if int(e) == len(lineOf) {
			lineOf = append(lineOf, 0)
		}
		if row[key] == "" {
			return nil, nil, rows.Errorf("column %d is empty, but should name a vertex", key+1)
		} else if lineOf[e] != 0 {
			return nil, nil, rows.Errorf("%.80q has a row already, on line %d", row[key], lineOf[e])
		}
		elements, lineOf[e] = append(elements, e), rows.Line()
		for i := range cells {
			cells[i] = append(cells[i], row[i])
		}
	}
	return elements, cells, rows.Err()
}
