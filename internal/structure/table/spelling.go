package table

import (
	"errors"
	"fmt"

	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/schema"
)

// Spelling is how people typed the cells of a column that has no schema, such
// as the weights of an edge list.
type Spelling struct {
	Kind structure.Kind

	odd      string // the first cell that keeps a column of mostly numbers or dates from being one
	read     func(cell, spelling string) (string, bool)
	spelling string
}

// InferSpelling reads cells as a table's column would be read. Where a number
// such as 1,250 could have either decimal mark, comma decides. It fails on cells
// that still have two readings.
func InferSpelling(cells []string, comma bool) (Spelling, error) {
	c := &Column{Loose: true}
	for _, cell := range cells {
		c.Add(cell)
	}
	return inferSpelling(c, comma)
}

func inferSpelling(c *Column, comma bool) (Spelling, error) {
	best, kind := asNumbers(c, false), structure.Number
	if !best.complete() {
		if dates := asDates(c, false); dates.read > best.read {
			best, kind = dates, structure.Date
		}
	}
	s := Spelling{Kind: kind, read: readerOf(best.kind), spelling: best.spellings[0]}
	switch {
	case best.unread > 0:
		s = Spelling{Kind: structure.Text, read: readerOf(schema.Text)}
		if odd := c.text(best.firstUnread); best.read >= 2*best.unread && !isCode(odd) {
			s.odd = odd
		}
	case len(best.spellings) > 1 && kind == structure.Date:
		return s, fmt.Errorf("dates such as %q may have the day or the month first; write them as 2001-02-03", c.text(0))
	case len(best.spellings) > 1 && comma && s.spelling == "":
		return s, errors.New("the point in numbers such as 1.250 may mark decimals or thousands; " +
			"write them as 1,25 or 1250")
	case len(best.spellings) > 1 && comma:
		s.spelling = commaMark
	}
	return s, nil
}

// Note records in b if a few cells have made the named column a text.
func (s Spelling) Note(b *structure.Builder, name string) {
	if s.odd != "" {
		b.Notef("all of %s is read as text, because of %.40q", name, s.odd)
	}
}

// Read returns a cell as package structure takes it, or "" for no value. It
// returns false if the cell is not of the column's kind.
func (s Spelling) Read(cell string) (string, bool) {
	if delimited.Missing(cell) || s.Kind != structure.Text && delimited.MissingNumber(cell) {
		return "", true
	}
	return s.read(cell, s.spelling)
}
