package gaifman

import "folearn/internal/numbering"

// memo remembers recent results of a function of a type and a word. An entry
// may be overwritten at any time, which keeps a look-up to one comparison.
type memo [1 << memoBits]struct {
	from   Type
	with   uint32
	result Type
}

const memoBits = 12

func memoSlot(from Type, with uint32) uint64 {
	return (uint64(from)<<32 | uint64(with)) * numbering.Golden >> (64 - memoBits)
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
