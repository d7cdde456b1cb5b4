package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// settleKinds gives each attribute its kind and spelling, and finds the cells that stand for other values.
func (d *describer) settleKinds() error {
	for _, t := range d.drafts {
		if err := d.settleSpellings(t); err != nil {
			return err
		}
		for _, c := range t.fields {
			d.matchTrainedValues(c)
			if err := d.settleTruth(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *describer) settleSpellings(t *draft) error {
	ambiguous := map[*field]reading{}
	for _, c := range t.fields {
		isUnread := c.Full == "" && !c.isSpelledQuantity()
		isDeclared := c.Kind != "" && c.Kind == c.data.Kind
		if isUnread || isDeclared || c.Kind == schema.Text || c.Spelling != "" {
			c.Kind = cmp.Or(c.Kind, schema.Text)
			continue
		}
		r := d.read(c)
		c.Kind, c.Spelling = r.kind, r.spellings[0]
		if r.isAmbiguous() {
			ambiguous[c] = r
		}
	}
	if len(ambiguous) == 0 {
		return nil
	}
	evidence := map[schema.Kind]*field{}
	for _, c := range t.fields {
		if !ambiguous[c].isAmbiguous() && c.Full != "" && evidence[c.Kind] == nil && c.showsSpelling() {
			evidence[c.Kind] = c
		}
	}
	for _, c := range t.fields {
		if r := ambiguous[c]; r.isAmbiguous() {
			spelling, ok := c.chooseSpelling(r, evidence[r.kind])
			if !ok {
				return c.ambiguity(r)
			}
			c.Spelling = spelling
		}
	}
	return nil
}

// read chooses how to read a column, whose kind may be given.
func (d *describer) read(c *field) reading {
	switch c.Kind {
	case schema.Date:
		return asDates(c.data, true)
	case schema.Number:
		return asNumbers(c.data, true)
	}
	best := bestReading(c.data)
	mayBeNumber := c.data.Loose || c.data.Storage != schema.AsText // a database's schema had the choice
	if best.complete() && (mayBeNumber || best.kind == schema.Date) {
		return best
	}
	if best.unread > 0 && mayBeNumber {
		if cell := c.data.text(best.firstUnread); !isCode(cell) && (best.readsMost() || mostCells(c.data, isQuantity)) {
			where := c.table.data.at(best.firstUnread)
			d.Notef("%s: %.40q is no %s, so all of %s is read as text", where, cell, best.kind, c.Name)
		}
	}
	if c.data.Loose && truthWords(c.data, schema.Text) == nil {
		d.noteLetterCase(c.table.data, c.data)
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
	const maxCategories = 50
	seen := map[string]string{}
	for row, cell := range c.values() {
		if row > sampleCells || len(seen) > maxCategories {
			return
		}
		lower := strings.ToLower(cell)
		if first, ok := seen[lower]; ok && first != cell && len(cell) > 2 {
			db.Notef("%s: %s has both %.40q and %.40q, which count as two values", t.at(row), c.Name, first, cell)
			return
		}
		seen[lower] = cell
	}
}

// chooseSpelling decides between two spellings by the training data, by another column
// that shows its own, if there is one, or by the file's separator.
func (c *field) chooseSpelling(r reading, other *field) (string, bool) {
	same := func(spelling string) (string, bool) {
		if spelling == "" || spelling == pointMark {
			return r.spellings[0], r.kind == schema.Number
		}
		return spelling, slices.Contains(r.spellings, spelling)
	}
	if c.trained != nil && (c.trained.Spelling != "" || other == nil) { // plain numbers may have had no mark
		if spelling, ok := same(c.trained.Spelling); ok {
			return spelling, true
		}
	}
	if other != nil {
		return same(other.Spelling)
	}
	return r.bySeparator(c.table.data.decimalMark)
}

// showsSpelling reports whether a column is evidence of how its table is spelled.
func (c *field) showsSpelling() bool {
	if c.Kind != schema.Number {
		return c.Spelling == dayFirst || c.Spelling == monthFirst
	}
	for _, cell := range c.data.untypedValues() {
		if number, _ := cutUnit(cell); delimited.DecimalMark(number) != 0 {
			return true
		}
	}
	return false
}

func (c *field) ambiguity(r reading) error {
	row, one, other := r.firstDifference(c.data)
	if row < 0 {
		return nil
	}
	line := fmt.Sprintf("%s %s", r.kind, schema.List(c.table.Name, c.Name))
	return option.Errorf("%s: %q in %s may be %s or %s; "+
		"put `%s %s` or `%s %s` in a file for {Schema}, or {Ignore} the column",
		c.table.data.at(row), c.data.text(row), c.Name, one, other,
		line, cmp.Or(r.spellings[0], pointMark), line, r.spellings[1])
}
