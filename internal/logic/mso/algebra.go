package mso

import (
	"context"
	"slices"

	"folearn/internal/logic/abort"
	"folearn/internal/numbering"
)

// algebra numbers types, and remembers their products. It has a table of its own,
// since numbering.Lists would need the options sorted, which is slower.
type algebra struct {
	ctx      context.Context
	words    []uint32       // the lists of all types
	entries  []entry        // by type
	places   []uint64       // a hash table, with the hash in the upper half and the type plus 1 in the lower
	products []knownProduct // a power of two of them; a later one may overwrite an earlier
	stamp    uint32
	pending  []uint32 // the options of the products that are being made
}

type entry struct {
	start, end uint32 // in words
	marks      uint32 // where those of its type of rank 0 start
	stamp      uint32 // the current one, if it is an option of the type that is being looked up
}

type knownProduct struct {
	key    uint64
	joined Type
}

// product returns the place for a product. The table keeps pace with the number of types.
func (a *algebra) product(key uint64) *knownProduct {
	const least, most = 1 << 12, 1 << 22
	if len(a.products) < min(most, max(least, 4*len(a.entries))) {
		a.products = make([]knownProduct, max(least, 4*len(a.products)))
	}
	return &a.products[key*numbering.Golden>>32&uint64(len(a.products)-1)]
}

// intern returns the type with this head and these further words. Above rank 0 those are a set,
// whose members must have the current stamp, so that neither the hash nor the comparison needs an order.
func (a *algebra) intern(rank, second uint32, rest []uint32) Type {
	hash := uint64(rank) + uint64(second)*numbering.Golden
	for i, word := range rest {
		mixed := (uint64(word) + uint64(i*bit(rank == 0))<<32 + 1) * numbering.Golden
		hash += (mixed ^ mixed>>29) * numbering.Golden
	}
	hash >>= 32
	if 2*len(a.entries) >= len(a.places) {
		a.places = numbering.Rehash(a.places, max(256, 4*len(a.places)))
	}
	mask := uint64(len(a.places) - 1)
	at := hash & mask
	for ; a.places[at] != 0; at = (at + 1) & mask {
		if t := Type(a.places[at] - 1); a.places[at]>>32 == hash && a.is(t, rank, second, rest) {
			return t
		}
	}
	t, start := Type(len(a.entries)), uint32(len(a.words))
	if len(a.words) > maxTypeWords {
		abort.If(ErrTooManyTypes)
	}
	poll(a.ctx, int(t))
	a.words = append(append(a.words, rank, second), rest...)
	added := entry{start: start, end: uint32(len(a.words)), marks: start + markWords}
	if rank > 0 {
		added.marks = a.entries[second].marks
	}
	a.entries = append(a.entries, added)
	a.places[at] = hash<<32 | uint64(t+1)
	return t
}

func (a *algebra) is(t Type, rank, second uint32, rest []uint32) bool {
	list := a.list(t)
	if list[rankWord] != rank || list[lowerWord] != second || len(list) != optionWords+len(rest) {
		return false
	}
	if rank == 0 {
		return slices.Equal(list[markWords:], rest)
	}
	return !slices.ContainsFunc(list[optionWords:], func(option uint32) bool {
		return a.entries[option].stamp != a.stamp
	})
}

func (a *algebra) list(t Type) []uint32    { return a.words[a.entries[t].start:a.entries[t].end] }
func (a *algebra) rank(t Type) int         { return int(a.words[a.entries[t].start+rankWord]) }
func (a *algebra) options(t Type) []uint32 { return a.list(t)[optionWords:] }

// at returns the type of the same piece at a rank that is no higher.
func (a *algebra) at(rank int, t Type) Type {
	for a.rank(t) > rank {
		t = Type(a.list(t)[lowerWord])
	}
	return t
}

func (a *algebra) mark(t Type, s slotNumber) mark { return mark(a.words[int(a.entries[t].marks)+s]) }

// raised returns the type above lower with these options, which it overwrites.
func (a *algebra) raised(lower Type, options []uint32) Type {
	a.stamp++
	distinct := options[:0]
	for _, option := range options {
		if e := &a.entries[option]; e.stamp != a.stamp {
			e.stamp = a.stamp
			distinct = append(distinct, option)
		}
	}
	return a.intern(uint32(a.rank(lower)+1), uint32(lower), distinct)
}

func (a *algebra) atomic(list []uint32) Type { return a.intern(0, list[passWord], list[markWords:]) }
