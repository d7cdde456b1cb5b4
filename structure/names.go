package structure

import (
	"encoding/binary"
	"math"
	"math/bits"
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

// nameTable is a stringList without repeats, and two tables to search it.
type nameTable struct {
	stringList
	// direct has, at n, the index plus 1 of the name "n". Large graphs name
	// their vertices so, and this costs one cache miss where hashing costs
	// three. A number that came before direct reached it is in slots.
	direct []uint32
	// slots is a table with linear probing whose length is a power of two. A
	// slot is 0, or a hash in the high half and an index plus 1 in the low.
	// The top bits of the hash give the home slot, so growing keeps the order.
	slots  []uint64
	hashed int // names in slots

	prefetched byte // keeps the compiler from dropping the loads of prefetch
}

// smallNumber reads up to nine digits with no leading zero. Any other name
// gives a number above all those.
func smallNumber(name []byte) (n int) {
	hasLeadingZero := len(name) > 1 && name[0] == '0'
	if len(name) == 0 || len(name) > 9 || hasLeadingZero {
		return math.MaxInt32
	}
	for _, c := range name {
		if c-'0' > 9 {
			return math.MaxInt32
		}
		n = 10*n + int(c-'0')
	}
	return n
}

// find returns the index of name.
func (t *nameTable) find(name []byte) (index int, ok bool) {
	if n := smallNumber(name); n < len(t.direct) && intact(t.guard, t.direct[n:n+1]) && t.direct[n] != 0 {
		return int(t.direct[n] - 1), true
	}
	if len(t.slots) == 0 {
		return 0, false
	}
	index, _ = t.probe(name, hashName(name))
	return index, index >= 0
}

// probe returns the index of name, or else -1 and the free slot that it would take.
func (t *nameTable) probe(name []byte, hash uint32) (index, slot int) {
	slot = home(hash, len(t.slots))
	for range t.slots { // only a malformed index has no free slot
		if !intact(t.guard, t.slots[slot:slot+1]) || t.slots[slot] == 0 {
			return -1, slot
		}
		if entry := t.slots[slot]; uint32(entry>>32) == hash {
			index = int(uint32(entry)) - 1
			if string(t.at(index)) == string(name) {
				return index, slot
			}
		}
		slot = (slot + 1) & (len(t.slots) - 1)
	}
	return -1, slot
}

func home(hash uint32, slots int) int { return int(uint64(hash) * uint64(slots) >> 32) }

// intern returns the index of name, which it adds if it is new.
func (t *nameTable) intern(name []byte) int {
	n := smallNumber(name)
	if n < len(t.direct) && t.direct[n] != 0 {
		return int(t.direct[n] - 1)
	}
	if n >= len(t.direct) && n < min(16*t.len()+4096, maxNumbered) {
		t.direct = grow(t.direct, n+1-len(t.direct))[:n+1]
	}
	if 4*t.hashed >= 3*len(t.slots) {
		t.resize(max(16, 2*len(t.slots)))
	}
	hash := hashName(name)
	index, slot := t.probe(name, hash)
	if index < 0 {
		index = t.len()
		t.add(name)
		if n >= len(t.direct) {
			t.slots[slot] = uint64(hash)<<32 | uint64(index+1)
			t.hashed++
		}
	}
	if n < len(t.direct) {
		t.direct[n] = uint32(index + 1)
	}
	return index
}

// reserve spares n more hashed names, of size bytes in all, the copies of growing.
func (t *nameTable) reserve(n, size int) {
	t.text = grow(t.text, size)
	if slots := 1 << bits.Len(uint(4*(t.hashed+n)/3)); slots > max(16, len(t.slots)) {
		t.resize(slots)
	}
}

// cachedNames is about how many names fit in the processor's caches.
const cachedNames = 1 << 15

// prefetch reads the memory that interning up to 128 names will need. Each
// loop has only loads that do not depend on each other, so their cache misses overlap.
func (t *nameTable) prefetch(names [][]byte) {
	var places, hashes [128]uint32
	var entries [128]uint64
	for i, name := range names {
		places[i] = uint32(smallNumber(name))
	}
	for i, n := range places[:len(names)] {
		places[i] = 0
		if int(n) < len(t.direct) {
			places[i] = t.direct[n]
		}
	}
	unknown := hashes[:0]
	for i, name := range names {
		if places[i] == 0 {
			unknown = append(unknown, hashName(name))
		}
	}
	for i, hash := range unknown {
		entries[i] = t.slots[home(hash, len(t.slots))]
	}
	for i, hash := range unknown {
		for slot := home(hash, len(t.slots)); entries[i] != 0 && uint32(entries[i]>>32) != hash; {
			slot = (slot + 1) & (len(t.slots) - 1)
			entries[i] = t.slots[slot]
		}
	}
	for i := range unknown {
		places[i] = t.bounds[max(uint32(entries[i]), 1)-1]
	}
	for _, start := range places[:len(unknown)] {
		t.prefetched += t.text[min(int(start), len(t.text)-1)]
	}
}

func (t *nameTable) resize(size int) {
	slots := makeArray[uint64](size)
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
	release(t.slots)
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
