// Package cells holds the texts of a column until all of them have decided its kind.
package cells

import (
	"hash/maphash"
	"iter"
	"math"
	"strings"
	"unsafe"
)

// blockSize is the number of cells that are packed together.
const blockSize = 1024

// List is a growing list of texts and NULLs. A cell costs its text and two
// bytes, or just one byte where few different texts recur. Nothing large is
// ever copied. Use it by pointer.
type List struct {
	full []block
	text strings.Builder // of the cells after the full blocks
	ends []int           // as in a block
}

// block is blockSize cells. Their texts lie end to end.
type block struct {
	text  string
	ends  []int    // twice where each text ends, plus 1 for a typed cell; one without text is a NULL
	short []uint16 // in place of ends, where they fit
	codes []uint8  // if not nil, which of the texts each cell has
}

// Len returns the number of cells.
func (l *List) Len() int { return len(l.full)*blockSize + len(l.ends) }

// Add appends a cell.
func (l *List) Add(cell string) {
	l.text.WriteString(cell)
	l.end(0)
}

// AddBytes is like Add. It does not keep cell.
func (l *List) AddBytes(cell []byte) { l.Add(unsafe.String(unsafe.SliceData(cell), len(cell))) }

// AddTyped appends a cell that its source holds as a number, a date or an exact
// text, so that no spelling applies to it. An empty one is a NULL.
func (l *List) AddTyped(cell string) {
	l.text.WriteString(cell)
	l.end(1)
}

// AddNull appends a cell without a value.
func (l *List) AddNull() { l.end(1) }

// AddFrom appends a row of another list.
func (l *List) AddFrom(other *List, row int) {
	if cell, untyped := other.at(row); untyped {
		l.Add(cell)
	} else {
		l.AddTyped(cell)
	}
}

func (l *List) end(typed int) {
	l.ends = append(l.ends, l.text.Len()<<1|typed)
	if len(l.ends) < blockSize {
		return
	}
	size := l.text.Len()
	l.full, l.ends = append(l.full, pack(l.text.String(), l.ends)), l.ends[:0]
	l.text.Reset()
	l.text.Grow(size + size/16)
}

// Cell returns the text in a row, or false for a NULL.
func (l *List) Cell(row int) (string, bool) {
	cell, untyped := l.at(row)
	return cell, untyped || cell != ""
}

// IsTyped reports whether a row was added by AddTyped or AddNull.
func (l *List) IsTyped(row int) bool {
	_, untyped := l.at(row)
	return !untyped
}

func (l *List) at(row int) (cell string, untyped bool) {
	i := row % blockSize
	if row/blockSize == len(l.full) {
		return cut(l.text.String(), l.ends, i)
	}
	b := &l.full[row/blockSize]
	if b.codes != nil {
		i = int(b.codes[i])
	}
	if b.short != nil {
		return cut(b.text, b.short, i)
	}
	return cut(b.text, b.ends, i)
}

// All yields each row with its text, which is empty for a NULL. Cells that are
// added meanwhile are left out.
func (l *List) All() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for row := range l.Len() {
			if cell, _ := l.Cell(row); !yield(row, cell) {
				return
			}
		}
	}
}

// Map yields each row with what read makes of its cell, whose text is empty for a NULL.
// Where a few texts recur in nearby rows, read sees only the first row of each.
func Map[T any](l *List, read func(cell string, typed bool) T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		var known []T // by code, which count up in the order of their first rows
		for row := range l.Len() {
			if row%blockSize == 0 {
				known = known[:0]
			}
			code := -1
			if b := row / blockSize; b < len(l.full) && l.full[b].codes != nil {
				code = int(l.full[b].codes[row%blockSize])
			}
			var result T
			if 0 <= code && code < len(known) {
				result = known[code]
			} else {
				cell, untyped := l.at(row)
				result = read(cell, !untyped)
				if code >= 0 {
					known = append(known, result)
				}
			}
			if !yield(row, result) {
				return
			}
		}
	}
}

// Truncate drops all but the first n cells.
func (l *List) Truncate(n int) {
	kept := &List{full: l.full[: n/blockSize : n/blockSize]}
	for row := kept.Len(); row < n; row++ {
		kept.AddFrom(l, row)
	}
	l.full, l.ends = kept.full, kept.ends
	l.text.Reset()
	l.text.WriteString(kept.text.String())
}

// Clear frees all cells. Texts that were returned stay valid.
func (l *List) Clear() { *l = List{} }

func cut[End int | uint16](text string, ends []End, i int) (string, bool) {
	var start End
	if i > 0 {
		start = ends[i-1]
	}
	return text[start>>1 : ends[i]>>1], ends[i]&1 == 0
}

// pack keeps text, but not ends.
func pack(text string, ends []int) block {
	b, ok := packDistinct(text, ends)
	if !ok {
		b = block{text: text, ends: ends}
	}
	if b.ends[len(b.ends)-1] > math.MaxUint16 {
		b.ends = append([]int(nil), b.ends...)
		return b
	}
	b.short = make([]uint16, len(b.ends))
	for i, end := range b.ends {
		b.short[i] = uint16(end)
	}
	b.ends = nil
	return b
}

// packDistinct keeps each different cell once, if a byte can tell them apart.
func packDistinct(text string, ends []int) (b block, ok bool) {
	var slots [1024]uint16 // a hash table of codes plus 1
	var codes [blockSize]uint8
	var firsts [256]int // the row in which each code first occurs
	seed, n, last := maphash.MakeSeed(), 0, ""
	for row := range ends {
		cell, untyped := cut(text, ends, row)
		if row > 0 && cell == last && ends[row]&1 == ends[row-1]&1 {
			codes[row] = codes[row-1]
			continue
		}
		last = cell
		slot := maphash.String(seed, cell) % uint64(len(slots))
		for ; slots[slot] != 0; slot = (slot + 1) % uint64(len(slots)) {
			if other, same := cut(text, ends, firsts[slots[slot]-1]); other == cell && same == untyped {
				break
			}
		}
		if slots[slot] == 0 {
			if n == len(firsts) {
				return b, false
			}
			firsts[n], slots[slot] = row, uint16(n+1)
			n++
		}
		codes[row] = uint8(slots[slot] - 1)
	}
	var distinct []byte
	for _, row := range firsts[:n] {
		cell, _ := cut(text, ends, row)
		distinct = append(distinct, cell...)
		b.ends = append(b.ends, len(distinct)<<1|ends[row]&1)
	}
	b.text, b.codes = string(distinct), append([]uint8(nil), codes[:]...)
	return b, true
}
