package table

import (
	"fmt"
	"strconv"

	"folearn/structure"
)

// ForAttributes returns the options with which to read a table for [Database.AddAttributes].
func ForAttributes(s *structure.Structure) Options { return Options{attributesOf: s} }

// namesElement returns the test whether a cell is in the sample's column of names, and names an element of s.
func namesElement(s *structure.Structure, sample [][]string) func(column int, cell string) bool {
	key := max(0, keyColumn(s, len(sample), len(sample[0]), func(row, column int) string {
		if column < len(sample[row]) {
			return sample[row][column]
		}
		return ""
	}))
	return func(column int, cell string) bool {
		_, isElement := s.Lookup(cell)
		return column == key && isElement
	}
}

// keyColumn returns the first column in which the rows name elements of s, or -1.
func keyColumn(s *structure.Structure, rows, width int, cell func(row, column int) string) int {
	for i := range width {
		named := map[structure.Element]bool{}
		for row := range rows {
			if row >= sampleCells && (i > 0 || len(named) > 0) { // the first column is searched until a name is found
				break
			}
			if e, ok := s.Lookup(cell(row, i)); ok {
				named[e] = true
			}
		}
		if len(named) > 0 && (i == 0 || 2*len(named) >= min(rows, sampleCells)-1) {
			return i
		}
	}
	return -1
}

// AddAttributes extends s by db's one table, in which a column, usually the first,
// names elements and the others are their attributes. A name that s lacks is an
// isolated vertex.
func (db *Database) AddAttributes(s *structure.Structure) (*structure.Structure, error) {
	t := db.Tables[0]
	if len(db.Tables) > 1 {
		return nil, fmt.Errorf("%s and %s: attributes must be in one table", t.File, db.Tables[1].File)
	}
	key := keyColumn(s, t.Len(), len(t.Columns), func(row, column int) string { return t.Columns[column].text(row) })
	if key < 0 || len(t.Columns) < 2 {
		return nil, fmt.Errorf("%s: a table of attributes needs a column that names elements, "+
			"such as %.80q, and at least one more", t.File, s.Name(0))
	}
	if key == 0 && t.Columns[0].unnamed && countsRows(t.Columns[0]) && namesVertices(s, t.Columns[1]) {
		key = 1 // a data frame's row numbers name numbered vertices by chance
	}
	b := s.Extend()
	elements, err := t.elements(b, key)
	if err != nil {
		return nil, err
	}
	if added := b.Size() - s.Size(); added > 0 {
		first := b.Name(structure.Element(s.Size()))
		b.Notef("isolated vertices that only the table of attributes names: %d, such as %.80q", added, first)
	}
	unnamed := 0
	for i, c := range t.Columns {
		isFrameIndex := i == 0 && c.unnamed && !t.noHeader
		if i == key || isFrameIndex {
			continue
		}
		if c.unnamed {
			unnamed, c.Name = unnamed+1, "attribute"
			if unnamed > 1 {
				c.Name += strconv.Itoa(unnamed)
			}
		}
		if s.Attribute(c.Name) != nil {
			return nil, fmt.Errorf("%s: the structure has an attribute %q already; rename the column", t.File, c.Name)
		}
		if err := db.addAttribute(b, t, c, elements); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", t.File, c.Name, err)
		}
	}
	for _, note := range db.Notes {
		b.Note(note)
	}
	return b.Build()
}

// namesVertices reports whether both the header and the cells of a column say that it names elements of s.
func namesVertices(s *structure.Structure, c *Column) bool {
	if !isIDName(c.Name) && !hasWord(c.Name, "node", "vertex") {
		return false
	}
	return keyColumn(s, c.Len(), 1, func(row, _ int) string { return c.text(row) }) == 0
}

// elements returns the element that each row names.
func (t *Table) elements(b *structure.Builder, key int) ([]structure.Element, error) {
	elements, rowOf := make([]structure.Element, t.Len()), make([]int32, b.Size()+t.Len())
	for row, name := range t.Columns[key].All() {
		if name == "" {
			return nil, fmt.Errorf("%s: column %d is empty, but should name a vertex", t.at(row), key+1)
		}
		e := b.Element(name)
		if rowOf[e] != 0 {
			return nil, fmt.Errorf("%s: %.80q has a row already, on line %d", t.at(row), name, t.line(int(rowOf[e]-1)))
		}
		elements[row], rowOf[e] = e, int32(row+1)
	}
	return elements, nil
}

func (db *Database) addAttribute(b *structure.Builder, t *Table, c *Column, elements []structure.Element) error {
	spelling, err := inferSpelling(c, t.decimalMark == ',')
	if err != nil {
		return err
	}
	spelling.Note(b, c.Name)
	if spelling.Kind == structure.Text {
		db.noteLetterCase(t, c)
	}
	var a *structure.AttributeBuilder
	for row, cell := range c.values() {
		value := cell
		if !c.IsTyped(row) {
			value, _ = spelling.Read(cell)
		}
		if value == "" {
			continue
		}
		if a == nil {
			a = b.Attribute(c.Name, spelling.Kind)
			defer a.Done()
		}
		if err := a.Set(elements[row], value); err != nil {
			return err
		}
	}
	c.Clear()
	return nil
}
