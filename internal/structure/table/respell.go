package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/schema"
)

// A column of truth values keeps the words that most of its cells use, so that
// formulas speak as the table does. Every other spelling, in it or in new data
// for a model, is read as one of those two.

// maxSpellings is more than the ways in which any one column spells yes and no.
const maxSpellings = 32

// spellings counts the cells of c by their text, and stops at the first that is too many.
func spellings(c *Column) map[string]int {
	counts := map[string]int{}
	for _, cell := range c.values() {
		counts[cell]++
		if len(counts) > maxSpellings {
			break
		}
	}
	return counts
}

// truthWords returns false and true as c mostly spells them, or nil if it holds other values.
func truthWords(c *Column, kind schema.Kind) []string {
	if c.Storage == schema.AsBoolean {
		return []string{"false", "true"}
	}
	counts := map[string]int{}
	for _, cell := range c.values() {
		if cell == "" {
			continue
		}
		counts[cell]++
		if counts[cell] > 1 {
			continue
		}
		if _, ok := delimited.Truth(cell); !ok || kind == schema.Number && cell[0] == '-' {
			return nil
		}
	}
	cells := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	switch {
	case len(cells) == 0 || !delimited.AreTruths(cells):
		return nil
	case kind == schema.Number:
		return []string{"0", "1"}
	case len(cells) == 1 && len(cells[0]) <= 2: // a code, such as F or NO
		return nil
	}
	words := []string{"false", "true"}
	for _, cell := range slices.Backward(cells) {
		words[truthIndex(cell)] = cell
	}
	return words
}

func truthIndex(cell string) int {
	if yes, _ := delimited.Truth(cell); yes {
		return 1
	}
	return 0
}

// settleTruth finds out whether c holds truth values, and which of its cells are to be
// respelled. A model's column does so just if it did in training.
func (d *describer) settleTruth(t *described, c *schema.Column) error {
	raw := t.raw.Column(c.Name)
	switch known := t.knownColumns[c.Name]; {
	case c.Full == "" || c.Kind == schema.Date:
	case known != nil && known.Kind == c.Kind:
		c.Truth = known.Truth
	case c.Kind == schema.Text && t.fixed[c.Name]: // the schema file says that it is text
	case !d.db.Partial || raw.Storage == schema.AsBoolean:
		c.Truth = truthWords(raw, c.Kind)
	}
	if c.Truth == nil {
		return nil
	}
	cells := slices.Sorted(maps.Keys(spellings(raw)))
	cells = slices.DeleteFunc(cells, func(cell string) bool {
		return cell == "" || c.Kind == schema.Number && delimited.MissingNumber(cell)
	})
	for _, cell := range cells {
		_, isTruth := delimited.Truth(cell)
		isPlainNumber := c.Kind == schema.Number && structure.IsNumber(cell)
		if !isTruth || isPlainNumber || slices.Contains(c.Truth, cell) {
			continue
		}
		if !delimited.AreTruths(cells) {
			return fmt.Errorf("%s: %s held %q and %q in training, but here %q stands among other values",
				t.raw.File, c.Name, c.Truth[1], c.Truth[0], cell)
		}
		respell(c, cell, c.Truth[truthIndex(cell)])
	}
	return nil
}

func respell(c *schema.Column, cell, value string) {
	if c.Respelled == nil {
		c.Respelled = map[string]string{}
	}
	c.Respelled[cell] = value
}

// matchKnownValues reads a cell of a file as the value that a model names, if it
// differs from that only in letter case or blanks, and was no value of its own in training.
func (d *describer) matchKnownValues(t *described, c *schema.Column) {
	known := t.knownColumns[c.Name]
	namesValues := known != nil && len(known.Values) > 0 && known.Truth == nil
	if !namesValues || c.Kind != schema.Text || d.db.Exact {
		return
	}
	c.Values, c.Others = known.Values, known.Others // for further rows
	values, isKnown := map[string]string{}, map[string]bool{}
	for _, value := range known.Values {
		values[schema.Fold(value)], isKnown[value] = value, true
	}
	match := remembering(func(cell, _ string) (string, bool) { return values[schema.Fold(cell)], true }, "")
	for _, cell := range t.raw.Column(c.Name).values() {
		value, _ := match(cell)
		if value != "" && !isKnown[cell] && !slices.Contains(known.Others, cell) {
			respell(c, cell, value)
		}
	}
}

// composeAccents reads the exact texts of a database as a model's file was read.
func (d *describer) composeAccents(t *described, c *schema.Column) {
	if known := t.knownColumns[c.Name]; known == nil || !known.Loose || !d.db.Exact || c.Kind != schema.Text {
		return
	}
	for _, cell := range t.raw.Column(c.Name).values() {
		if !norm.NFC.IsNormalString(cell) && c.Respelled[cell] == "" {
			respell(c, cell, norm.NFC.String(cell))
		}
	}
}
