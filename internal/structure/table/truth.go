package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/schema"
)

// A column of truth values keeps the words that most of its cells use, so that
// formulas speak as the table does. Every other spelling, in it or in new data
// for a model, is read as one of those two.

// maxSpellings is more than the ways in which any one column spells yes and no.
const maxSpellings = 32

// countValues counts the cells of c by their text. It stops once there are more than limit texts.
func countValues(c *Column, limit int) map[string]int {
	counts := map[string]int{}
	for _, cell := range c.values() {
		counts[cell]++
		if len(counts) > limit {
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
		isNegative := kind == schema.Number && cell[0] == '-'
		if counts[cell] == 1 && (isNegative || !delimited.IsTruth(cell)) {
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
func (d *describer) settleTruth(c *field) error {
	switch {
	case c.Full == "" || c.Kind == schema.Date:
	case c.trained != nil && c.trained.Kind == c.Kind:
		c.Truth = c.trained.Truth
	case c.Kind == schema.Text && c.kindGiven: // the schema file says that it is text
	case !d.Partial || c.data.Storage == schema.AsBoolean:
		c.Truth = truthWords(c.data, c.Kind)
	}
	if c.Truth == nil {
		return nil
	}
	cells := slices.DeleteFunc(slices.Sorted(maps.Keys(countValues(c.data, maxSpellings))), func(cell string) bool {
		return cell == "" || c.Kind == schema.Number && delimited.MissingNumber(cell)
	})
	for _, cell := range cells {
		isPlainNumber := c.Kind == schema.Number && structure.IsNumber(cell)
		if !delimited.IsTruth(cell) || isPlainNumber || slices.Contains(c.Truth, cell) {
			continue
		}
		if !delimited.AreTruths(cells) {
			return fmt.Errorf("%s: %s held %q and %q in training, but here %q stands among other values",
				c.table.data.File, c.Name, c.Truth[1], c.Truth[0], cell)
		}
		c.respell(cell, c.Truth[truthIndex(cell)])
	}
	return nil
}

func (c *field) respell(cell, value string) {
	if c.Respelled == nil {
		c.Respelled = map[string]string{}
	}
	c.Respelled[cell] = value
}
