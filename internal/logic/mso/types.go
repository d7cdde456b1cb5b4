package mso

// The type of a piece of a document at rank q says all that formulas of that rank can say of it.
// At rank 0 it lists the atoms that hold of the piece's marked elements. At rank q it is the type one
// rank lower, and the set of those types that one more mark can give. The type of two joined pieces
// follows from theirs (Feferman and Vaught), so it takes no time in their size.
//
// Up to rank 2 a set quantifier adds nothing. Below it there is room for one more quantifier, which
// can only tell whether none, one or more elements are of some kind, and two first-order ones can too.

import "errors"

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
