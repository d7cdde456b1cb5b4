package structure

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// stringList holds strings end to end.
type stringList struct {
	text   []byte
	bounds []uint32 // string i is text[bounds[i]:bounds[i+1]]
	guard  *guard
}

func (l *stringList) len() int { return max(len(l.bounds)-1, 0) }

func (l *stringList) at(i int) []byte {
	bounds := l.bounds[i : i+2]
	if !intact(l.guard, bounds) {
		return nil
	}
	if text := l.text[bounds[0]:bounds[1]]; intact(l.guard, text) {
		return text
	}
	return nil
}

func (l *stringList) add(text []byte) {
	if len(l.bounds) == 0 {
		l.bounds = append(l.bounds, 0)
	}
	l.text = append(grow(l.text, len(text)), text...)
	l.bounds = append(grow(l.bounds, 1), uint32(len(l.text)))
}

// full reports whether adding text would pass the limit of 4 GiB.
func (l *stringList) full(text []byte) bool {
	return uint64(len(l.text))+uint64(len(text)) > math.MaxUint32
}

// grow makes room for n more items. It doubles, where append would grow a
// large slice by a quarter and so copy it four times as often.
func grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	// Unlike append, make leaves fresh pages untouched until they are used.
	return append(make([]T, 0, 2*len(s)+n+16), s...)
}

// nameTable is a stringList without repeats, and a hash table to search it.
type nameTable struct {
	stringList
	// slots is a table with linear probing whose length is a power of two. A
	// slot is 0, or a hash in the high half and an index plus 1 in the low.
	// The top bits of the hash give the home slot, so growing keeps the order.
	slots []uint64
}

// find returns the index of name, or else the free slot that it would take.
func (t *nameTable) find(name []byte, hash uint32) (index, slot int, ok bool) {
	if len(t.slots) == 0 {
		return 0, 0, false
	}
	for slot = home(hash, len(t.slots)); ; slot = (slot + 1) & (len(t.slots) - 1) {
		if !intact(t.guard, t.slots[slot:slot+1]) || t.slots[slot] == 0 {
			return 0, slot, false
		}
		if entry := t.slots[slot]; uint32(entry>>32) == hash {
			if index = int(uint32(entry)) - 1; string(t.at(index)) == string(name) {
				return index, slot, true
			}
		}
	}
}

func home(hash uint32, slots int) int { return int(uint64(hash) * uint64(slots) >> 32) }

// intern returns the index of name, which it adds if it is new.
func (t *nameTable) intern(name []byte) int {
	if 4*t.len() >= 3*len(t.slots) {
		t.resize(max(16, 2*len(t.slots)))
	}
	hash := hashName(name)
	index, slot, ok := t.find(name, hash)
	if ok {
		return index
	}
	t.add(name)
	t.slots[slot] = uint64(hash)<<32 | uint64(t.len())
	return t.len() - 1
}

func (t *nameTable) reserve(names int) {
	if size := 1 << bits.Len(uint(names+names/3)); size > len(t.slots) {
		t.resize(size)
	}
	t.bounds = slices.Grow(t.bounds, max(names+1-len(t.bounds), 0))
}

func (t *nameTable) resize(size int) {
	slots := make([]uint64, size)
	// Writing first spares each fresh page a second fault, on reading it.
	for i := 0; i < size; i += 512 {
		slots[i] = 0
	}
	for _, entry := range t.slots {
		if entry == 0 {
			continue
		}
		slot := home(uint32(entry>>32), size)
		for slots[slot] != 0 {
			slot = (slot + 1) & (size - 1)
		}
		slots[slot] = entry
	}
	t.slots = slots
}

// hashName is part of the index format, so it must never change.
func hashName(name []byte) uint32 {
	mix := func(state, word uint64) uint64 {
		high, low := bits.Mul64(state^word, 0x9e3779b97f4a7c15)
		return high ^ low
	}
	state := mix(0x243f6a8885a308d3, uint64(len(name)))
	for ; len(name) > 8; name = name[8:] {
		state = mix(state, binary.LittleEndian.Uint64(name))
	}
	var last uint64
	if n := len(name); n >= 4 {
		last = uint64(binary.LittleEndian.Uint32(name)) | uint64(binary.LittleEndian.Uint32(name[n-4:]))<<32
	} else if n > 0 {
		last = uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16
	}
	return uint32(mix(mix(state, last), 0) >> 32)
}

// bytesOf views a string as bytes, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
