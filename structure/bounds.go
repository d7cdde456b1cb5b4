package structure

import (
	"math/bits"
	"slices"
	"unsafe"
)

// Checksums find accidental damage. An index that a faulty program wrote has
// good checksums, so its sizes and values are also held to the bounds on which
// the accessors rely: the sizes on opening, and the values with their blocks.

// A bound is what must hold of the values of one array.
type bound struct {
	start, end int                     // in the file
	holds      func(from, to int) bool // of the values between these offsets from start
}

// boundsCheck collects the bounds of an index, in the order of its arrays.
type boundsCheck struct {
	data   []byte
	bounds []bound
	failed bool
}

func (b *boundsCheck) require(conditions ...bool) {
	b.failed = b.failed || slices.Contains(conditions, false)
}

// addBound requires holds of each stretch of values, given by its indexes.
func addBound[T any](b *boundsCheck, values []T, holds func(from, to int) bool) {
	if len(values) == 0 {
		return
	}
	size := int(unsafe.Sizeof(values[0]))
	start := int(uintptr(unsafe.Pointer(&values[0])) - uintptr(unsafe.Pointer(&b.data[0])))
	b.require(len(b.bounds) == 0 || b.bounds[len(b.bounds)-1].end <= start)
	b.bounds = append(b.bounds,
		bound{start, start + size*len(values), func(from, to int) bool { return holds(from/size, to/size) }})
}

// within requires that low <= v < low+span for each value.
func within[T ~uint32](b *boundsCheck, values []T, low uint32, span int) {
	addBound(b, values, func(from, to int) bool {
		var most uint32
		for _, v := range values[from:to] {
			most = max(most, uint32(v)-low)
		}
		return int(most) < span
	})
}

// ascend requires that the values never fall, and end at limit or below.
func ascend(b *boundsCheck, values []uint32, limit int) {
	addBound(b, values, func(from, to int) bool {
		return slices.IsSorted(values[max(from-1, 0):to]) && int(values[to-1]) <= limit
	})
}

func every[T any](b *boundsCheck, values []T, ok func(i int, v T) bool) {
	addBound(b, values, func(from, to int) bool {
		for i := from; i < to; i++ {
			if !ok(i, values[i]) {
				return false
			}
		}
		return true
	})
}

func (b *boundsCheck) structure(s *Structure) {
	named := 0
	for _, t := range s.layers {
		n := t.len()
		named += n
		b.stringList(&t.stringList)
		within(b, t.direct, 0, n+1)
		b.require(len(t.slots) == 0 || bits.OnesCount(uint(len(t.slots))) == 1)
		every(b, t.slots, func(_ int, slot uint64) bool { return slot == 0 || uint32(slot)-1 < uint32(n) })
	}
	b.require(0 <= s.numbered, s.numbered <= maxNumbered, s.size == s.numbered+named, s.size <= maxCount)
	b.require(slices.IsSortedFunc(s.relations, compareRelations), slices.IsSortedFunc(s.attributes, compareAttributes))
	for _, r := range s.relations {
		b.relation(r, s)
	}
	for _, a := range s.attributes {
		b.attribute(a, s)
	}
	if p := s.profiles; p != nil {
		within(b, p.node, 0, len(p.trie)/2)
		every(b, p.trie, func(i int, v uint32) bool {
			switch node := i / 2; {
			case node == 0:
				return true
			case i%2 == 0: // its parent
				return int(v) < node
			}
			return int(v) < len(s.relations)
		})
	}
}

func (b *boundsCheck) stringList(l *stringList) { ascend(b, l.bounds, len(l.text)) }

func (b *boundsCheck) keySet(k *keySet, limit int) {
	b.require(int(k.low)+int(k.span) <= limit || k.span == 0)
	if k.keys != nil {
		b.require(k.span > 0, k.shift < 32, len(k.buckets) == int((k.span-1)>>k.shift)+2)
		within(b, k.keys, k.low, int(k.span))
		ascend(b, k.buckets, len(k.keys))
	}
}

func (b *boundsCheck) relation(r *Relation, s *Structure) {
	b.require(r.arity <= MaxArity, 0 <= r.len, r.len <= maxCount)
	b.require(r.arity > 0 || r.len <= 1, r.arity == 2 || !r.symmetric, r.arity == 1 || r.members == nil)
	if r.chain {
		b.require(r.arity == 2, r.len <= max(s.numbered-1, 0), r.tuples == nil)
	} else {
		b.require(len(r.tuples) == r.len*r.arity)
	}
	within(b, r.tuples, 0, s.size)
	for i := range r.columns {
		c := &r.columns[i]
		b.keySet(&c.keySet, s.size)
		b.require(len(c.starts) == c.len()+1 || c.starts == nil && c.len() == r.len)
		b.require(c.order == nil || len(c.order) == r.len)
		b.require(uint(c.distinct) <= uint(r.len), uint(c.maxDegree) <= uint(r.len))
		ascend(b, c.starts, r.len)
		within(b, c.order, 0, r.len)
	}
}

func (b *boundsCheck) attribute(a *Attribute, s *Structure) {
	b.stringList(&a.values)
	if a.relation != nil {
		b.keySet(&a.keySet, a.relation.len)
	} else {
		b.keySet(&a.keySet, s.size)
	}
	b.require(a.kind <= Date, uint(a.scale) <= 18, a.ranked || a.kind != Text)
	b.require(uint(a.count) <= uint(a.len()), uint(a.distinct) <= uint(max(a.count, a.values.len())))
	b.require(-maxScaled <= a.least, a.least <= a.most, a.most <= maxScaled)
	if a.ranked && a.count > 0 {
		b.require(0 <= a.least, a.most < int64(a.values.len()))
	}
	b.require(len(a.codes)+len(a.small) == a.len(), a.codes == nil || a.small == nil)
	every(b, a.codes, func(_ int, code int64) bool { return a.least <= code && code <= a.most || code == missing })
	every(b, a.small, func(_ int, code uint8) bool { return int64(code) <= a.most-a.least || code == missingSmall })
}
