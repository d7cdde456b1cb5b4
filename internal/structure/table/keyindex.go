package table

import (
	"bytes"
	"hash/maphash"
	"sort"
	"strconv"
	"strings"

	"folearn/internal/structure/lines"
)

// keyIndex finds the first row that has a given value in some columns. It holds only
// the numbers of rows, and reads their cells again to compare them.
type keyIndex struct {
	distinct  int // the number of different values
	nonKeyRow int // the first row that repeats a value or lacks one, or -1

	keys   *keyReader
	ascend bool // the values are whole numbers that rise, so there are no slots
	counts bool // they rise by one
	first  int  // from this
	seed   maphash.Seed
	// slots is a table with linear probing whose length is a power of two.
	// A slot is 0, or a hash in the high half and a row plus 1 in the low.
	slots []uint64
}

// index returns the index of all rows.
func (db *Database) index(columns ...*Column) *keyIndex { return db.makeIndex(columns, true) }

// firstNonKeyRow returns the first row that keeps the columns from being a key, or -1.
func (db *Database) firstNonKeyRow(columns ...*Column) int {
	return db.makeIndex(columns, false).nonKeyRow
}

func (db *Database) isKey(columns ...*Column) bool { return db.firstNonKeyRow(columns...) < 0 }

// makeIndex stops at the first row that is no key's, unless whole is set.
func (db *Database) makeIndex(columns []*Column, whole bool) *keyIndex {
	first, isAlone := columns[0], len(columns) == 1
	if isAlone && first.asKey != nil {
		return first.asKey
	}
	x := &keyIndex{nonKeyRow: -1, keys: db.keyReader(columns...), seed: maphash.MakeSeed()}
	if isAlone && ascending(first) {
		x.ascend, x.distinct = true, first.Len()
		x.first, x.counts = countsFrom(first)
	} else {
		x.addRows(db.keyReader(columns...), whole)
	}
	if isAlone && x.nonKeyRow < 0 {
		first.asKey = x
	}
	return x
}

// forgetIndexes frees the indexes that the columns have kept. It must be called when their rows change.
func (t *Table) forgetIndexes() {
	for _, c := range t.Columns {
		c.asKey = nil
	}
}

func (x *keyIndex) addRows(keys *keyReader, whole bool) {
	x.grow()
	for row := 0; row < keys.columns[0].Len() && (whole || x.nonKeyRow < 0); row++ {
		key, ok := keys.at(row)
		if isNew := ok && x.add(key, row); !isNew && x.nonKeyRow < 0 {
			x.nonKeyRow = row
		}
	}
}

// add reports whether the value is new.
func (x *keyIndex) add(key []byte, row int) bool {
	slot, hash := x.probe(key)
	if *slot != 0 {
		return false
	}
	*slot = hash<<32 | uint64(row+1)
	x.distinct++
	if 4*x.distinct >= 3*len(x.slots) {
		x.grow()
	}
	return true
}

// probe returns the slot that holds a value, or else the free one that it would take.
func (x *keyIndex) probe(key []byte) (slot *uint64, hash uint64) {
	hash = maphash.Bytes(x.seed, key) >> 32
	for i := x.home(hash); ; i++ {
		slot = &x.slots[i&(len(x.slots)-1)]
		if *slot == 0 {
			return slot, hash
		}
		if *slot>>32 == hash {
			if other, _ := x.keys.at(rowIn(*slot)); bytes.Equal(other, key) {
				return slot, hash
			}
		}
	}
}

func rowIn(slot uint64) int { return int(uint32(slot)) - 1 }

// home goes by the top bits of the hash, so that growing writes the slots in order.
func (x *keyIndex) home(hash uint64) int { return int(hash * uint64(len(x.slots)) >> 32) }

func (x *keyIndex) grow() {
	old := x.slots
	x.slots = make([]uint64, max(16, 2*len(old)))
	for _, entry := range old {
		if entry == 0 {
			continue
		}
		i := x.home(entry >> 32)
		for x.slots[i] != 0 {
			i = (i + 1) & (len(x.slots) - 1)
		}
		x.slots[i] = entry
	}
}

// find returns the first row with a value, which is written as a keyReader writes it.
func (x *keyIndex) find(key []byte) (row int, ok bool) {
	if x.ascend {
		return x.findAscending(key)
	}
	slot, _ := x.probe(key)
	return rowIn(*slot), *slot != 0
}

// findAscending needs no search where the key counts.
func (x *keyIndex) findAscending(key []byte) (row int, ok bool) {
	n, isNumber := lines.Natural(key)
	isPadded := len(key) > 1 && key[0] == '0'
	if x.counts && isNumber && !isPadded {
		return n - x.first, x.first <= n && n-x.first < x.distinct
	}
	column, value := x.keys.columns[0], string(key)
	if !isDigits(value) {
		return 0, false
	}
	return sort.Find(column.Len(), func(row int) int { return compareWhole(value, column.text(row)) })
}

// countsFrom returns the first number of an ascending column, if the others follow without a gap.
func countsFrom(c *Column) (first int, ok bool) {
	if c.Len() == 0 {
		return 0, false
	}
	first, _ = lines.Natural([]byte(c.text(0)))
	var next []byte
	for row := range c.Len() {
		next = strconv.AppendInt(next[:0], int64(first+row), 10)
		if c.text(row) != string(next) {
			return 0, false
		}
	}
	return first, true
}

// ascending reports whether a column holds whole numbers that rise, as most keys do.
func ascending(c *Column) bool {
	last := ""
	for row := range c.Len() {
		cell := c.text(row)
		if !isDigits(cell) || compareWhole(cell, last) <= 0 {
			return false
		}
		last = cell
	}
	return true
}

// compareWhole orders whole numbers by their digits.
func compareWhole(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}
