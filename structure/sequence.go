package structure

import (
	"slices"

	"folearn/internal/lists"
)

// This file has the parts that cost less than a name or a tuple per element.
// Long strings, large trees and numbered graphs are built from them.

// maxNumbered keeps the names of numbered elements to nine digits.
const maxNumbered = 999_999_999

// Numbered adds n elements named "1" to "n", whose names take no space. It
// must be the first call on a new Builder.
func (b *Builder) Numbered(n int) {
	switch {
	case b.Size() > 0:
		b.failf("numbered elements must come first")
	case n < 0 || n > maxNumbered:
		b.failf("%d elements cannot be numbered; the limit is %d", n, maxNumbered)
	default:
		b.base.size, b.base.numbered = n, n
	}
}

// Chain adds the binary relation that joins each numbered element to the
// next. It takes no space, but its Tuple method allocates.
func (b *Builder) Chain(name string) {
	if b.base.Relation(name, 2) != nil || b.relations[signature{name, 2}] != nil {
		b.failf("relation %s exists already", name)
		return
	}
	n := max(b.base.numbered-1, 0)
	r := &Relation{name: name, arity: 2, len: n, chain: true, symmetric: n == 0, slot: noSlot}
	for position := range uint32(2) {
		r.columns = append(r.columns,
			column{keySet: keySet{low: position, span: uint32(n)}, distinct: n, maxDegree: min(n, 1)})
	}
	b.base.relations = append(slices.Clip(b.base.relations), r)
	slices.SortFunc(b.base.relations, compareRelations)
}

// TextColumn adds a Text attribute that gives element e the value
// values[codes[e]]. The values must ascend, be at most 255 and all be in use.
// The Builder keeps codes, and does not read them.
func (b *Builder) TextColumn(name string, values []string, codes []uint8) {
	if len(values) > missingSmall {
		b.failf("attribute %s has too many values for one byte", name)
	}
	b.textColumn(name, values, len(codes)).small = codes
}

// WideTextColumn is like TextColumn, for any number of values.
func (b *Builder) WideTextColumn(name string, values []string, codes []uint32) {
	b.textColumn(name, values, len(codes)).codes = lists.Map(codes, func(code uint32) int64 { return int64(code) })
}

func (b *Builder) textColumn(name string, values []string, n int) *Attribute {
	exists := b.base.Attribute(name) != nil || b.attributes[name] != nil
	if exists || !slices.IsSorted(values) || n > b.Size() {
		b.failf("attribute %s must be new, have sorted values, and have no more codes than there are elements", name)
	}
	a := &Attribute{
		keySet: keySet{span: uint32(n)}, name: name, kind: Text, ranked: true,
		count: n, distinct: len(values), most: int64(max(len(values)-1, 0)),
	}
	for _, value := range values {
		a.values.add(bytesOf(value))
	}
	b.base.attributes = append(slices.Clip(b.base.attributes), a)
	slices.SortFunc(b.base.attributes, compareAttributes)
	return a
}
