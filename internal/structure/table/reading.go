package table

import (
	"errors"
	"fmt"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/schema"
)

// reading is a way to read a column, and how many of its cells it can read.
type reading struct {
	kind         schema.Kind
	spellings    []string // one, or two that are equally possible
	read, unread int
	firstUnread  int // a row
}

func (r reading) complete() bool    { return r.read > 0 && r.unread == 0 }
func (r reading) readsMost() bool   { return r.read >= 2*r.unread }
func (r reading) isAmbiguous() bool { return len(r.spellings) > 1 }

// tryReading counts the cells that reads accepts. It stops early once it is plain that most cannot be read.
func tryReading(c *Column, kind schema.Kind, spelling string, reads func(cell string, typed bool) bool) reading {
	type verdict struct{ isMissing, isRead bool }
	judge := func(cell string, typed bool) verdict {
		isMissing := delimited.MissingNumber(cell)
		return verdict{isMissing, !isMissing && reads(cell, typed)}
	}
	r := reading{kind: kind, spellings: []string{spelling}}
	for row, v := range cells.Map(&c.List, judge) {
		switch {
		case v.isRead:
			r.read++
		case !v.isMissing:
			if r.unread == 0 {
				r.firstUnread = row
			}
			r.unread++
			if r.unread > 20+r.read {
				return r
			}
		}
	}
	return r
}

// orElse returns the better of two readings of one kind, with both spellings if both read all cells.
func (r reading) orElse(other reading) reading {
	if r.complete() && other.complete() {
		r.spellings = append(r.spellings, other.spellings...)
	} else if other.read > r.read {
		return other
	}
	return r
}

// bestReading reads a column as numbers or as dates, whichever takes more of its cells.
func bestReading(c *Column) reading {
	numbers := asNumbers(c, false)
	if numbers.complete() {
		return numbers
	}
	if dates := asDates(c, false); dates.complete() || dates.read > numbers.read {
		return dates
	}
	return numbers
}

// firstDifference returns the first row in which an ambiguous reading gives two values, or -1.
func (r reading) firstDifference(c *Column) (row int, one, other string) {
	for row, cell := range c.untypedValues() {
		one, _ = readCell(r.kind, r.spellings[0], cell)
		other, _ = readCell(r.kind, r.spellings[1], cell)
		if one != other && !delimited.MissingNumber(cell) {
			return row, one, other
		}
	}
	return -1, "", ""
}

// bySeparator decides between two spellings by the decimal mark that a file's separator
// suggests, or 0. Semicolons go with either mark, so they leave 1.250 open.
func (r reading) bySeparator(mark byte) (string, bool) {
	switch isPlain := r.spellings[0] == ""; {
	case r.kind == schema.Date:
		return "", false
	case mark == ',':
		return commaMark, !isPlain
	default:
		return r.spellings[0], isPlain || mark == '.'
	}
}

// readCell rewrites a cell of some kind as the store takes it.
func readCell(kind schema.Kind, spelling, cell string) (string, bool) {
	switch kind {
	case schema.Number:
		return readNumber(cell, spelling)
	case schema.Date:
		return readDate(cell, spelling)
	}
	return cell, true
}

// cached calls read only once for each of the first few thousand cells that it can
// read: a date takes a microsecond, and a column has few.
func cached(read func(cell string) (string, bool)) func(cell string) (string, bool) {
	const room = 1 << 13
	values := map[string]string{}
	return func(cell string) (string, bool) {
		if len(values) == room {
			return read(cell)
		}
		if value, ok := values[cell]; ok {
			return value, true
		}
		value, ok := read(cell)
		if ok {
			values[cell] = value
		}
		return value, ok
	}
}

// Spelling is how people typed the cells of a column that has no schema, such
// as the weights of an edge list.
type Spelling struct {
	Kind structure.Kind

	kind     schema.Kind
	spelling string
	odd      string // the first cell that keeps a column of mostly numbers or dates from being one
}

func looseColumn(cells []string) *Column {
	c := &Column{Loose: true}
	for _, cell := range cells {
		c.Add(cell)
	}
	return c
}

// InferSpelling reads cells as a table's column would be read. Where a number
// such as 1,250 could have either decimal mark, comma decides. It fails on cells
// that still have two readings.
func InferSpelling(cells []string, comma bool) (Spelling, error) {
	return inferSpelling(looseColumn(cells), comma)
}

func inferSpelling(c *Column, comma bool) (Spelling, error) {
	best := bestReading(c)
	s := Spelling{Kind: best.kind.Stored(), kind: best.kind, spelling: best.spellings[0]}
	switch {
	case best.unread > 0:
		s = Spelling{Kind: structure.Text}
		if odd := c.text(best.firstUnread); best.readsMost() && !isCode(odd) {
			s.odd = odd
		}
	case !best.isAmbiguous():
	case best.kind == schema.Date:
		return s, fmt.Errorf("dates such as %q may have the day or the month first; write them as 2001-02-03", c.text(0))
	case comma && s.spelling == "":
		return s, errors.New("the point in numbers such as 1.250 may mark decimals or thousands; " +
			"write them as 1,25 or 1250")
	case comma:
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
	return readCell(s.kind, s.spelling, cell)
}
