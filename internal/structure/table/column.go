package table

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// Column holds the cells of one column as text. Use it by pointer.
type Column struct {
	Name string
	// Kind is the declared kind, or empty to have it inferred. The cells of a
	// declared Number or Date must be plain decimals or ISO dates.
	Kind    schema.Kind
	Storage schema.Storage
	// Loose says that people typed the cells: "?" and "NA" then mean no value, and
	// numbers and dates may be spelled in any usual way. That does not go for
	// cells that were added with AddTyped.
	Loose bool

	cells.List
	unnamed bool      // the header had a gap here
	asKey   *keyIndex // kept while Describe runs, if the column is a key
}

// AddFloat appends the shortest decimal that gives the same float of that many
// bits, or NULL for an infinity or NaN.
func (c *Column) AddFloat(value float64, bits int) {
	var buf [32]byte
	switch size := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		c.AddNull()
	case size == 0:
		c.Add("0")
	case size < 1e-9 || size >= 1e21:
		c.AddBytes(strconv.AppendFloat(buf[:0], value, 'e', -1, bits))
	default:
		c.AddBytes(strconv.AppendFloat(buf[:0], value, 'f', -1, bits))
	}
}

// value is like Cell, but is also false for a mark that means no value.
func (c *Column) value(row int) (string, bool) {
	cell, ok := c.Cell(row)
	isMark := c.Loose && delimited.Missing(cell) && !c.IsTyped(row)
	return cell, ok && !isMark
}

func (c *Column) hasValue(row int) bool {
	_, ok := c.value(row)
	return ok
}

// values yields the rows that have a value, with it.
func (c *Column) values() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for row := range c.Len() {
			if cell, ok := c.value(row); ok && !yield(row, cell) {
				return
			}
		}
	}
}

// untypedValues is like values, but yields only the cells whose spelling is open.
func (c *Column) untypedValues() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for row, cell := range c.values() {
			if !c.IsTyped(row) && !yield(row, cell) {
				return
			}
		}
	}
}

// keyReader writes the values of some columns as they stand in a row's name.
type keyReader struct {
	columns []*Column
	exact   bool
	parts   []string
	last    []byte
}

func (db *Database) keyReader(columns ...*Column) *keyReader {
	return &keyReader{columns: columns, exact: db.Exact, parts: make([]string, len(columns))}
}

// at returns a row's key, which is valid until the next call.
func (k *keyReader) at(row int) (key []byte, ok bool) {
	k.last, ok = k.appendTo(k.last[:0], row)
	return k.last, ok
}

// appendTo appends a row's key to name, or returns false if a part is missing.
// Marks such as NA count as values here, since they may be real keys.
func (k *keyReader) appendTo(name []byte, row int) ([]byte, bool) {
	for i, c := range k.columns {
		cell, ok := c.Cell(row)
		if !ok || cell == "" && c.Loose {
			return name, false
		}
		k.parts[i] = cell
		if !k.exact {
			k.parts[i] = withoutZeroFraction(cell)
		}
	}
	return schema.AppendKey(name, k.parts...), true
}

// withoutZeroFraction undoes the 3.0 that data frames write for 3 in a column with gaps.
func withoutZeroFraction(cell string) string {
	whole := strings.TrimSuffix(strings.TrimSuffix(cell, "0"), "0")
	if n := len(whole) - 1; n > 0 && whole != cell && isDecimalMark(whole[n]) && isDigits(whole[:n]) {
		return whole[:n]
	}
	return cell
}

func isDecimalMark(b byte) bool { return b == '.' || b == ',' }

func isDigits(text string) bool { return delimited.IsDigits(text) }

func (c *Column) text(row int) string {
	cell, _ := c.Cell(row)
	return cell
}
