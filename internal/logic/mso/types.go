package mso

// The type of a piece of a document at rank q says all that formulas of that rank can say of it.
// At rank 0 it lists the atoms that hold of the piece's marked elements. At rank q it is the type one
// rank lower, and the set of those types that one more mark can give. The type of two joined pieces
// follows from theirs (Feferman and Vaught), so it takes no time in their size.
//
// Up to rank 2 a set quantifier adds nothing. Below it there is room for one more quantifier, which
// can only tell whether none, one or more elements are of some kind, and two first-order ones can too.

import (
	"context"
	"errors"
	"slices"
)

// Type identifies a type within one [Typer].
type Type uint32

// The limits of a [Typer].
const (
	MaxTypeRank       = 2
	MaxTypeParameters = 3
	maxTypeClasses    = 126
	maxTypeWords      = 40_000_000
)

// ErrTooManyTypes is returned once a [Typer] holds as much as it may.
var ErrTooManyTypes = errors.New("the document has too many types of this rank")

// A slot is a name for a marked element. The quantifier of rank r binds slot r-1.
type (
	slotNumber = int
	slotSet    = int
)

const (
	exampleSlot = MaxTypeRank
	firstParam  = exampleSlot + 1
	slotCount   = firstParam + MaxTypeParameters
)

// links is a set of relations from one element to a later one. A string is a path, with succ as child.
type links uint32

const (
	orderLink links = 1 << iota
	childLink
	nextLink
	allLinks = orderLink | childLink | nextLink
	// sameLink stands for equality, since no two elements have all three relations.
	sameLink = allLinks
)

// mark is a marked element, or 0. An element of an outer piece has a relation to one of an inner
// piece just if the first has it among its exits, and the second among its entries.
type mark uint32

func newMark(class int, entries, exits links) mark {
	return mark(class+1) | mark(entries)<<7 | mark(exits)<<10
}

func (m mark) class() int                      { return int(m&127) - 1 }
func (m mark) entries() links                  { return links(m>>7) & allLinks }
func (m mark) exits() links                    { return links(m>>10) & allLinks }
func (m mark) to(other slotNumber) links       { return links(m>>(13+3*other)) & allLinks }
func (m mark) with(s slotNumber, l links) mark { return m | mark(l)<<(13+3*s) }

func (m mark) keeping(entries, exits links) mark {
	return m &^ (mark(allLinks&^entries)<<7 | mark(allLinks&^exits)<<10)
}

// A type is a list of words: its rank, and then at rank 0 the links that pass through the piece and
// a mark for each slot, and at any other the lower type and the options.
const (
	rankWord = iota
	passWord
	markWords
	lowerWord   = passWord
	optionWords = markWords
)

// joining is a way to put two pieces together.
type joining uint8

const (
	intoHole   joining = iota // the second fills the hole of the first
	asSiblings                // the second follows a node whose hole is for its children
	asChildren                // the second lies below a node whose hole is for its later siblings
)

// stop is thrown to end a computation of types, and caught by halt.
type stop struct{ err error }

func halt(err *error) {
	thrown := recover()
	if s, ok := thrown.(stop); ok {
		*err = s.err
	} else if thrown == errDamaged { //nolint:errorlint // the very value that bytes throws
		*err = errDamaged
	} else if thrown != nil {
		panic(thrown)
	}
}

// algebra numbers types, and remembers their products.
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
	return &a.products[key*golden>>32&uint64(len(a.products)-1)]
}

// golden spreads keys over the places of a table.
const golden = 0x9E3779B97F4A7C15

// intern returns the type with this head and these further words. Above rank 0 those are a set,
// whose members must have the current stamp, so that neither the hash nor the comparison needs an order.
func (a *algebra) intern(rank, second uint32, rest []uint32) Type {
	hash := uint64(rank) + uint64(second)*golden
	for i, word := range rest {
		mixed := (uint64(word) + uint64(i*bit(rank == 0))<<32 + 1) * golden
		hash += (mixed ^ mixed>>29) * golden
	}
	hash >>= 32
	if 2*len(a.entries) >= len(a.places) {
		a.grow()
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
		panic(stop{ErrTooManyTypes})
	} else if t%1024 == 0 && a.ctx.Err() != nil {
		panic(stop{a.ctx.Err()})
	}
	a.words = append(append(a.words, rank, second), rest...)
	added := entry{start: start, end: uint32(len(a.words)), marks: start + markWords}
	if rank > 0 {
		added.marks = a.entries[second].marks
	}
	a.entries, a.places[at] = append(a.entries, added), hash<<32|uint64(t+1)
	return t
}

func (a *algebra) is(t Type, rank, second uint32, rest []uint32) bool {
	list := a.list(t)
	if list[rankWord] != rank || list[lowerWord] != second || len(list) != optionWords+len(rest) {
		return false
	} else if rank == 0 {
		return slices.Equal(list[markWords:], rest)
	}
	return !slices.ContainsFunc(list[optionWords:], func(option uint32) bool {
		return a.entries[option].stamp != a.stamp
	})
}

func (a *algebra) grow() {
	old := a.places
	a.places = make([]uint64, max(256, 4*len(old)))
	mask := uint64(len(a.places) - 1)
	for _, place := range old {
		at := place >> 32 & mask
		for place != 0 && a.places[at] != 0 {
			at = (at + 1) & mask
		}
		a.places[at] |= place
	}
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
			e.stamp, distinct = a.stamp, append(distinct, option)
		}
	}
	return a.intern(uint32(a.rank(lower)+1), uint32(lower), distinct)
}

func (a *algebra) atomic(list []uint32) Type { return a.intern(0, list[passWord], list[markWords:]) }

// empty returns the type of a piece without elements, through which some links pass.
func (a *algebra) empty(rank int, pass links) Type {
	if rank > 0 {
		return a.raised(a.empty(rank-1, pass), nil)
	}
	list := [markWords + slotCount]uint32{passWord: uint32(pass)}
	return a.atomic(list[:])
}

// element returns the type of a piece with one element, which is in some slots.
func (a *algebra) element(rank int, m mark, pass links, slots slotSet) Type {
	if rank > 0 {
		marked := a.element(rank-1, m, pass, slots|1<<(rank-1))
		return a.raised(a.element(rank-1, m, pass, slots), []uint32{uint32(marked)})
	}
	list := [markWords + slotCount]uint32{passWord: uint32(pass)}
	eachBit(slots, func(s int) { m = m.with(s, sameLink) })
	eachBit(slots, func(s int) { list[markWords+s] = uint32(m) })
	return a.atomic(list[:])
}

// join returns the type of two joined pieces, from their types of one rank.
func (a *algebra) join(how joining, first, second Type) Type {
	key := uint64(first)<<32 | uint64(second)<<2 | uint64(how+1)
	if known := a.product(key); known.key == key {
		return known.joined
	}
	var joined Type
	if rank := a.rank(first); rank == 0 {
		joined = a.joinAtoms(how, first, second)
	} else {
		plainFirst, plainSecond := a.at(rank-1, first), a.at(rank-1, second)
		lower, start := a.join(how, plainFirst, plainSecond), len(a.pending)
		for _, option := range a.options(first) {
			t := a.join(how, Type(option), plainSecond)
			a.pending = append(a.pending, uint32(t))
		}
		for _, option := range a.options(second) {
			t := a.join(how, plainFirst, Type(option))
			a.pending = append(a.pending, uint32(t))
		}
		joined, a.pending = a.raised(lower, a.pending[start:]), a.pending[:start]
	}
	*a.product(key) = knownProduct{key, joined}
	return joined
}

func (a *algebra) joinAtoms(how joining, first, second Type) Type {
	outer, inner := a.list(first), a.list(second)
	// What the outer marks offer the inner ones, and what is left of either's ways in and out.
	var offered, innerEntries, innerExits links
	outerExits := allLinks
	switch how {
	case intoHole:
		innerEntries, innerExits, outerExits = links(outer[passWord]), allLinks, links(inner[passWord])
	case asSiblings:
		offered, innerEntries = nextLink, orderLink|childLink
	case asChildren:
		offered, innerEntries = orderLink|childLink, orderLink
	}
	list := [markWords + slotCount]uint32{passWord: outer[passWord] & uint32(outerExits)}
	for s := range slotCount {
		m := mark(outer[markWords+s])
		if m == 0 {
			list[markWords+s] = uint32(mark(inner[markWords+s]).keeping(innerEntries, innerExits))
			continue
		}
		if how == intoHole {
			offered = m.exits()
		}
		for other, word := range inner[markWords:] {
			m = m.with(other, offered&mark(word).entries())
		}
		list[markWords+s] = uint32(m.keeping(allLinks, outerExits))
	}
	return a.atomic(list[:])
}

// between returns the type of a piece in the hole of another, with a third in its own.
func (a *algebra) between(outer, middle, inner Type) Type {
	return a.join(intoHole, a.join(intoHole, outer, middle), inner)
}
