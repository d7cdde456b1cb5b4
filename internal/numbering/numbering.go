// Package numbering gives values the numbers 0, 1, ... in the order in which
// they first appear. The zero value of each type is empty and ready for use.
package numbering

import (
	"math/bits"
	"slices"
)

// Values numbers comparable values.
type Values[T comparable] struct {
	// All lists the values by number. The caller must not change it.
	All []T
	ids map[T]int
}

// ID returns the number of a value, which it adds if that is new.
func (n *Values[T]) ID(value T) int {
	id, ok := n.ids[value]
	if !ok {
		if n.ids == nil {
			n.ids = map[T]int{}
		}
		id = len(n.All)
		n.ids[value] = id
		n.All = append(n.All, value)
	}
	return id
}

// Map is a map that lists its keys and values in the order of adding.
type Map[K comparable, V any] struct {
	Keys   Values[K]
	Values []V
}

// At returns the value of a key, which starts as zero. The pointer is valid until the next key is added.
func (m *Map[K, V]) At(key K) *V {
	id := m.Keys.ID(key)
	if id == len(m.Values) {
		m.Values = append(m.Values, *new(V))
	}
	return &m.Values[id]
}

// Append adds an item to the list that a key has.
func Append[K comparable, L ~[]T, T any](m *Map[K, L], key K, item T) {
	list := m.At(key)
	*list = append(*list, item)
}

// Golden is an odd multiplier that spreads keys over the upper bits of a word.
const Golden = 0x9E3779B97F4A7C15

// Lists numbers lists of words. It keeps them in flat arrays, which the collector
// need not scan. A hash only finds the slot: equality is decided by the words.
type Lists struct {
	words []uint32
	ends  []int    // list i is words[ends[i]:ends[i+1]]
	slots []uint64 // the hash in the upper half, the number plus 1 in the lower
}

// Len returns the number of lists.
func (n *Lists) Len() int { return max(0, len(n.ends)-1) }

// At returns the list with a number. The caller must not change it.
func (n *Lists) At(id uint32) []uint32 { return n.words[n.ends[id]:n.ends[id+1]] }

// Words returns all lists, one after another.
func (n *Lists) Words() []uint32 { return n.words }

// Start returns where a list starts in Words. That of Len is where the last one ends.
func (n *Lists) Start(id uint32) int { return n.ends[id] }

// ID returns the number of a list, which it copies if that is new.
func (n *Lists) ID(list []uint32) uint32 {
	if 2*len(n.ends) >= len(n.slots) {
		n.grow()
	}
	var hash uint64
	for _, word := range list {
		hash = (bits.RotateLeft64(hash, 23) + uint64(word) + 1) * Golden
	}
	hash >>= 32
	mask := uint64(len(n.slots) - 1)
	at := hash & mask
	for ; n.slots[at] != 0; at = (at + 1) & mask {
		if id := uint32(n.slots[at]) - 1; n.slots[at]>>32 == hash && slices.Equal(n.At(id), list) {
			return id
		}
	}
	id := uint32(n.Len())
	n.words = append(n.words, list...)
	n.ends = append(n.ends, len(n.words))
	n.slots[at] = hash<<32 | uint64(id+1)
	return id
}

func (n *Lists) grow() {
	if n.ends == nil {
		n.ends = []int{0}
	}
	n.slots = Rehash(n.slots, max(64, 4*len(n.slots)))
}

// Rehash returns a hash table with linear probing in a larger size, which is a power of two.
// A slot is 0 if it is free, and otherwise has its hash in the upper half.
func Rehash(old []uint64, size int) []uint64 {
	slots, mask := make([]uint64, size), uint64(size-1)
	for _, slot := range old {
		at := slot >> 32 & mask
		for slot != 0 && slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] |= slot
	}
	return slots
}
