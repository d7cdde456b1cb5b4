package gaifman

import (
	"math/bits"
	"slices"
)

const golden = 0x9E3779B97F4A7C15

// table numbers distinct lists of words from 1. A hash only finds the slot:
// equality is decided by the words.
type table struct {
	words []uint32
	ends  []int    // list i is words[ends[i-1]:ends[i]]
	slots []uint64 // hash in the upper half, number in the lower
}

func newTable() table { return table{ends: []int{0}, slots: make([]uint64, 256)} }

func (t *table) list(id uint32) []uint32 { return t.words[t.ends[id-1]:t.ends[id]] }

// intern returns the number of key, and whether it is new.
func (t *table) intern(key []uint32) (id uint32, added bool) {
	var hash uint64
	for _, word := range key {
		hash = (bits.RotateLeft64(hash, 23) + uint64(word) + 1) * golden
	}
	hash >>= 32
	mask := uint64(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if slot := t.slots[at]; slot>>32 == hash && slices.Equal(t.list(uint32(slot)), key) {
			return uint32(slot), false
		}
	}
	id = uint32(len(t.ends))
	t.words = append(t.words, key...)
	t.ends = append(t.ends, len(t.words))
	t.slots[at] = hash<<32 | uint64(id)
	if 2*len(t.ends) > len(t.slots) {
		t.grow()
	}
	return id, true
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]uint64, 4*len(old))
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for t.slots[at] != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = slot
	}
}

// memo remembers recent results of a function of a type and a word. An entry
// may be overwritten at any time, which keeps a look-up to one comparison.
type memo [1 << memoBits]struct {
	from   Type
	with   uint32
	result Type
}

const memoBits = 12

func memoSlot(from Type, with uint32) uint64 {
	return (uint64(from)<<32 | uint64(with)) * golden >> (64 - memoBits)
}

func (m *memo) get(from Type, with uint32) (Type, bool) {
	entry := &m[memoSlot(from, with)]
	return entry.result, entry.from == from && entry.with == with
}

func (m *memo) put(from Type, with uint32, result Type) Type {
	entry := &m[memoSlot(from, with)]
	entry.from, entry.with, entry.result = from, with, result
	return result
}
