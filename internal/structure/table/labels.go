package table

import (
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// manyNumbers is how many different values make labels such as "8,5" or "$1,200" numbers.
// Fewer may be classes, which keep their text.
const manyNumbers = 10

// isSpelledQuantity reports whether c is the target, and holds numbers that are not plain.
func (d *describer) isSpelledQuantity(t *described, c *schema.Column) bool {
	raw := t.raw.Column(c.Name)
	if t != d.targetTable || c.Name != d.target || raw == nil || c.Kind != "" {
		return false
	}
	if known := t.knownColumns[c.Name]; known != nil {
		return known.Kind == schema.Number && known.Spelling != ""
	}
	seen := map[string]bool{}
	for _, cell := range raw.values() {
		seen[cell] = true
		if len(seen) > manyNumbers {
			r := asNumbers(raw, false)
			return r.complete() && (len(r.spellings) > 1 || r.spellings[0] != "")
		}
	}
	return false
}

// plainLabel returns a label of the column c as a plain decimal, if the column holds
// numbers in another spelling.
func plainLabel(c *schema.Column, label string) string {
	if c == nil || c.Kind != schema.Number || c.Spelling == "" {
		return label
	}
	if plain, ok := readNumber(label, c.Spelling); ok || delimited.MissingNumber(label) {
		return plain
	}
	return label
}
