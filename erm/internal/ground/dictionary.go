package ground

import (
	"math/bits"
	"slices"
)

// Dictionary numbers the distinct values of a column, in the order in which they appear.
type Dictionary[V ~uint32 | ~int64] struct {
	Values []V
	Counts []int32 // of the rows with each value
	Index  []int32 // by row; -1 where the value is missing
}

// NewDictionary returns the dictionary of a column.
func NewDictionary[V ~uint32 | ~int64](column []V, missing V) *Dictionary[V] {
	d := &Dictionary[V]{Index: make([]int32, len(column))}
	var small [256]int32
	slots := small[:] // a hash table of indexes, plus one
	for row, v := range column {
		if v == missing {
			d.Index[row] = -1
			continue
		}
		slot := d.slot(slots, v)
		if *slot == 0 {
			d.Values, d.Counts = append(d.Values, v), append(d.Counts, 0)
			*slot = int32(len(d.Values))
		}
		d.Index[row] = *slot - 1
		d.Counts[*slot-1]++
		if 2*len(d.Values) > len(slots) {
			slots = d.grow(min(16*len(slots), 2<<bits.Len(uint(len(column)))))
		}
	}
	return d
}

// slot finds a value's place in a hash table whose size is a power of two.
func (d *Dictionary[V]) slot(slots []int32, v V) *int32 {
	mask := uint64(len(slots) - 1)
	at := uint64(v) * 0x9e3779b97f4a7c15 >> (bits.LeadingZeros64(mask) & 63)
	for slots[at] != 0 && d.Values[slots[at]-1] != v {
		at = (at + 1) & mask
	}
	return &slots[at]
}

// grow makes room for more values, and returns their hash table of the given size.
func (d *Dictionary[V]) grow(size int) []int32 {
	room := min(size/2+1, len(d.Index)) - len(d.Values)
	d.Values, d.Counts = slices.Grow(d.Values, room), slices.Grow(d.Counts, room)
	slots := make([]int32, size)
	for i, v := range d.Values {
		*d.slot(slots, v) = int32(i + 1)
	}
	return slots
}

// PerRow spreads what is known of each distinct value over the rows.
func PerRow[V ~uint32 | ~int64, T any](d *Dictionary[V], byValue []T, missing T) []T {
	return Gather(byValue, d.Index, missing)
}

// Gather returns the values at the given places, and missing for a place of -1.
func Gather[T any](values []T, places []int32, missing T) []T {
	gathered := make([]T, len(places))
	for i, place := range places {
		if place < 0 {
			gathered[i] = missing
		} else {
			gathered[i] = values[place]
		}
	}
	return gathered
}
