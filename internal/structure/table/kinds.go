package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/internal/option"
	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// survey counts the cells of a column that one kind and spelling can read.
type survey struct {
	read, unread int
	firstUnread  int // a row
}

// surveyCells asks readsTyped about typed cells, and reads about the others. It
// stops early once it is plain that most cells cannot be read.
func surveyCells(c *Column, readsTyped, reads func(cell string) bool) (s survey) {
	type verdict struct{ isMissing, isRead bool }
	judge := func(_ int, cell string, typed bool) verdict {
		switch {
		case delimited.MissingNumber(cell):
			return verdict{isMissing: true}
		case typed:
			return verdict{isRead: readsTyped(cell)}
		}
		return verdict{isRead: reads(cell)}
	}
	for row, v := range cells.Map(&c.List, judge) {
		switch {
		case v.isMissing:
		case v.isRead:
			s.read++
		default:
			if s.unread == 0 {
				s.firstUnread = row
			}
			s.unread++
			if s.unread > 20+s.read {
				return s
			}
		}
	}
	return s
}

func (s survey) complete() bool { return s.read > 0 && s.unread == 0 }

// isCode reports whether a cell is digits with a leading zero, as postal codes are.
func isCode(cell string) bool { return len(cell) > 1 && cell[0] == '0' && isDigits(cell) }

// reading is a way to read a column: a kind, and one spelling or two that are equally possible.
type reading struct {
	kind      schema.Kind
	spellings []string
	survey
}

// asDates finds the orders under which the most cells are dates.
func asDates(c *Column, declared bool) reading {
	best := reading{schema.Date, []string{""}, surveyCells(c, isISODate, isISODate)}
	if best.complete() || !c.Loose && !declared {
		return best
	}
	open, own := false, "" // whether the order matters, and the one that the cells show
	for _, order := range []string{dayFirst, monthFirst} {
		read := remembering(func(cell, order string) (string, bool) {
			d, split := splitDate(cell)
			if split && d.order == "" && d.numbers[0] != d.numbers[1] {
				open = true
			}
			own = cmp.Or(own, d.order)
			_, ok := readDate(cell, order)
			return "", ok && (split || declared)
		}, order)
		reads := func(cell string) bool { _, ok := read(cell); return ok }
		s := surveyCells(c, reads, reads)
		if s.complete() && best.complete() && open {
			best.spellings = append(best.spellings, order)
		} else if s.read > best.read {
			best = reading{schema.Date, []string{order}, s}
		}
	}
	if !open && own != "" && best.spellings[0] != "" {
		best.spellings[0] = own
	}
	return best
}

// settleKinds gives each attribute of a table its kind and spelling.
func (d *describer) settleKinds(t *described) error {
	open := map[*schema.Column]reading{}
	for _, c := range t.Columns {
		raw := t.raw.Column(c.Name)
		isUnread := c.Full == "" && !d.isSpelledQuantity(t, c)
		isDeclared := c.Kind != "" && c.Kind == raw.Kind
		if isUnread || isDeclared || c.Kind == schema.Text || c.Spelling != "" {
			c.Kind = cmp.Or(c.Kind, schema.Text)
			continue
		}
		r := d.read(t, raw, c.Kind)
		c.Kind, c.Spelling = r.kind, r.spellings[0]
		if len(r.spellings) > 1 {
			open[c] = r
		}
	}
	if len(open) == 0 {
		return nil
	}
	evidence := map[schema.Kind]*schema.Column{}
	for _, c := range t.Columns {
		if _, undecided := open[c]; undecided || c.Full == "" {
			continue
		}
		if evidence[c.Kind] == nil && showsSpelling(t.raw.Column(c.Name), c) {
			evidence[c.Kind] = c
		}
	}
	for _, c := range t.Columns {
		if r, ok := open[c]; ok {
			if c.Spelling, ok = t.choose(c, r, evidence[r.kind]); !ok {
				return ambiguity(t, c, r)
			}
		}
	}
	return nil
}

// read chooses how to read a column, whose kind may be given.
func (d *describer) read(t *described, c *Column, kind schema.Kind) reading {
	if kind == schema.Date {
		return asDates(c, true)
	}
	best := asNumbers(c, kind == schema.Number)
	mayBeNumber := c.Loose || c.Storage != schema.AsText // a database's schema had the choice
	if kind == schema.Number || best.complete() && mayBeNumber {
		return best
	}
	if dates := asDates(c, false); dates.complete() {
		return dates
	} else if dates.read > best.read {
		best = dates
	}
	nearly := best.read >= 2*best.unread || mostCells(c, isQuantity)
	if best.unread > 0 && nearly && mayBeNumber {
		if cell, _ := c.Cell(best.firstUnread); !isCode(cell) {
			d.db.notef("%s: %.40q is no %s, so all of %s is read as text", t.raw.at(best.firstUnread), cell, best.kind, c.Name)
		}
	}
	if c.Loose && truthWords(c, schema.Text) == nil {
		d.db.noteLetterCase(t.raw, c)
	}
	return reading{kind: schema.Text, spellings: []string{""}}
}

// isQuantity reports whether a cell is a number, with or without a unit such as kg.
func isQuantity(cell string) bool {
	return isNumberOrDate(strings.TrimRightFunc(cell, unicode.IsLetter))
}

// noteLetterCase warns of a category that is written in two ways among the first
// rows. Single letters are codes, in which case matters.
func (db *Database) noteLetterCase(t *Table, c *Column) {
	const rows, categories = 5000, 50
	seen := map[string]string{}
	for row, cell := range c.values() {
		lower := strings.ToLower(cell)
		if row > rows || len(seen) > categories {
			return
		} else if first, ok := seen[lower]; ok && first != cell && len(cell) > 2 {
			db.notef("%s: %s has both %.40q and %.40q, which count as two values", t.at(row), c.Name, first, cell)
			return
		}
		seen[lower] = cell
	}
}

// choose decides between two spellings by the training data, by another column
// that shows its own, if there is one, or by its separator.
func (t *described) choose(c *schema.Column, r reading, other *schema.Column) (string, bool) {
	same := func(spelling string) (string, bool) {
		if spelling == "" || spelling == pointMark {
			return r.spellings[0], r.kind == schema.Number
		}
		return spelling, slices.Contains(r.spellings, spelling)
	}
	known := t.knownColumns[c.Name]
	if known != nil && (known.Spelling != "" || other == nil) { // plain numbers may have had no mark
		if spelling, ok := same(known.Spelling); ok {
			return spelling, true
		}
	}
	if other != nil {
		return same(other.Spelling)
	}
	return r.bySeparator(t.raw.mark)
}

// bySeparator decides between two spellings by the decimal mark that a file's separator
// suggests, or 0. Semicolons go with either mark, so they leave 1.250 open.
func (r reading) bySeparator(mark byte) (string, bool) {
	switch plain := r.spellings[0] == ""; {
	case r.kind == schema.Date:
		return "", false
	case mark == ',':
		return commaMark, !plain
	default:
		return r.spellings[0], plain || mark == '.'
	}
}

// showsSpelling reports whether a column is evidence of how its table is spelled.
func showsSpelling(raw *Column, c *schema.Column) bool {
	if c.Kind != schema.Number {
		return c.Spelling == dayFirst || c.Spelling == monthFirst
	}
	for _, cell := range raw.written() {
		cell, _ = cutUnit(cell)
		if delimited.DecimalMark(cell) != 0 {
			return true
		}
	}
	return false
}

func ambiguity(t *described, c *schema.Column, r reading) error {
	raw, read := t.raw.Column(c.Name), readerOf(r.kind)
	for row, cell := range raw.written() {
		one, _ := read(cell, r.spellings[0])
		if other, _ := read(cell, r.spellings[1]); one != other {
			line := fmt.Sprintf("%s %s", r.kind, schema.List(t.Name, c.Name))
			return option.Errorf("%s: %q in %s may be %s or %s; "+
				"put `%s %s` or `%s %s` in a file for {Schema}, or {Ignore} the column",
				t.raw.at(row), cell, c.Name, one, other, line, cmp.Or(r.spellings[0], pointMark), line, r.spellings[1])
		}
	}
	return nil
}

// readerOf returns the function that rewrites cells of a kind as the store takes them.
func readerOf(kind schema.Kind) func(cell, spelling string) (string, bool) {
	switch kind {
	case schema.Number:
		return readNumber
	case schema.Date:
		return readDate
	}
	return func(cell, _ string) (string, bool) { return cell, true }
}

// remembering reads cells in one spelling, and each of the first few thousand
// only once: a date takes a microsecond, and a column has few.
func remembering(read func(cell, spelling string) (string, bool), spelling string) func(cell string) (string, bool) {
	const room = 1 << 13
	values := map[string]string{}
	return func(cell string) (string, bool) {
		if len(values) == room {
			return read(cell, spelling)
		}
		value, ok := values[cell]
		if !ok {
			if value, ok = read(cell, spelling); ok {
				values[cell] = value
			}
		}
		return value, ok
	}
}
