package structure

import (
	"errors"
	"slices"
)

// Element returns the element with the given name, which it adds if it is
// new. Elements are numbered in the order in which they are added.
func (b *Builder) Element(name string) Element { return b.ElementBytes(bytesOf(name)) }

// ElementBytes is like Element. It does not keep name.
func (b *Builder) ElementBytes(name []byte) Element {
	// Large graphs name their vertices by numbers, and an array finds those
	// with one cache miss where the hash table takes three.
	n, isNumber := smallNumber(name)
	if !isNumber || n <= b.base.numbered && b.base.numbered > 0 {
		return b.intern(name)
	}
	if n >= len(b.numbered) {
		if n > 16*b.names.len()+1024 {
			return b.intern(name)
		}
		size := max(n+1, 2*len(b.numbered))
		b.numbered = append(make([]Element, 0, size), b.numbered...)[:size]
	}
	if b.numbered[n] == 0 {
		b.numbered[n] = b.intern(name) + 1
	}
	return b.numbered[n] - 1
}

// AppendElements appends to buf the element of each name, as ElementBytes
// does. On a large universe, batches of some hundred names are several times
// faster than single calls.
func (b *Builder) AppendElements(buf []Element, names [][]byte) []Element {
	if b.names.len() > cachedNames {
		b.prefetch(names)
	}
	for _, name := range names {
		buf = append(buf, b.ElementBytes(name))
	}
	return buf
}

// cachedNames is about how many names fit in the processor's caches.
const cachedNames = 1 << 15

// prefetch reads the memory that looking up names will need. Each loop has
// only loads that do not depend on each other, so their cache misses overlap.
func (b *Builder) prefetch(names [][]byte) {
	t := b.names
	for batch := range slices.Chunk(names, 128) {
		var places [128]uint32
		for i, name := range batch {
			n, _ := smallNumber(name)
			if places[i] = 0; n < len(b.numbered) {
				places[i] = uint32(n)
			}
		}
		if len(b.numbered) > 0 {
			for i, n := range places[:len(batch)] {
				places[i] = min(n, uint32(b.numbered[n]))
			}
		}
		var hashes [128]uint32
		unknown := hashes[:0]
		for i, name := range batch {
			if places[i] == 0 {
				unknown = append(unknown, hashName(name))
			}
		}
		var entries [128]uint64
		for i, hash := range unknown {
			entries[i] = t.slots[home(hash, len(t.slots))]
		}
		for i, hash := range unknown {
			slot := home(hash, len(t.slots))
			for entries[i] != 0 && uint32(entries[i]>>32) != hash {
				slot = (slot + 1) & (len(t.slots) - 1)
				entries[i] = t.slots[slot]
			}
		}
		for i := range unknown {
			places[i] = t.bounds[max(uint32(entries[i]), 1)-1]
		}
		for _, start := range places[:len(unknown)] {
			b.prefetched += t.text[min(int(start), len(t.text)-1)]
		}
	}
}

// smallNumber reads up to nine digits with no leading zero.
func smallNumber(name []byte) (n int, ok bool) {
	if len(name) == 0 || len(name) > 9 || name[0] == '0' && len(name) > 1 {
		return 0, false
	}
	for _, c := range name {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int(c-'0')
	}
	return n, true
}

func (b *Builder) intern(name []byte) Element {
	if b.base.size > 0 {
		if e, ok := b.base.LookupBytes(name); ok {
			return e
		}
	}
	if b.names.full(name) || b.Size() == maxCount {
		b.fail(errors.New("a structure holds at most 2,147,483,647 elements, with 4 GiB of names"))
		return 0
	}
	return Element(b.base.size + b.names.intern(name))
}

// Lookup returns the element with the given name, if it has been added.
func (b *Builder) Lookup(name string) (Element, bool) {
	if i, _, ok := b.names.find(bytesOf(name), hashName(bytesOf(name))); ok {
		return Element(b.base.size + i), true
	}
	return b.base.Lookup(name)
}

// Name returns the name of e.
func (b *Builder) Name(e Element) string { return string(b.nameBytes(e)) }

func (b *Builder) nameBytes(e Element) []byte {
	if int(e) < b.base.size {
		return b.base.nameBytes(e)
	}
	return b.names.at(int(e) - b.base.size)
}
