package structure

import (
	"iter"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// This file turns the values of a relation's rows into values of its facts.

// factRows are the sorted rows of a relation, each of which ends in its origin.
type factRows struct {
	cells []Element
	arity int
	facts []uint32 // by origin, the fact plus 1; made only for an attribute that few rows have
}

// all yields the fact and the origin of each row.
func (f *factRows) all(yield func(fact uint32, origin Element) bool) {
	width, fact := f.arity+1, uint32(0)
	for i := 0; i < len(f.cells); i += width {
		if i > 0 && !slices.Equal(f.cells[i:i+f.arity], f.cells[i-width:i-1]) {
			fact++
		}
		if !yield(fact, f.cells[i+f.arity]) {
			return
		}
	}
}

// with yields, in the order of the facts, the rows that are among keys. Each
// comes as its fact, and twice its place in keys, plus 1 if it is reversed.
func (f *factRows) with(keys []uint32, rows int) iter.Seq2[uint32, uint32] {
	if 64*len(keys) < rows {
		return f.withFew(keys, rows)
	}
	if len(keys) == rows { // each is at its own place
		return func(yield func(uint32, uint32) bool) {
			f.all(func(fact uint32, origin Element) bool { return yield(fact, uint32(origin)) })
		}
	}
	place := make([]uint32, rows) // in keys, plus 1
	for i, row := range keys {
		place[row] = uint32(i + 1)
	}
	return func(yield func(uint32, uint32) bool) {
		defer release(place)
		for fact, origin := range f.all {
			if p := place[origin/2]; p != 0 && !yield(fact, 2*(p-1)+uint32(origin%2)) {
				return
			}
		}
	}
}

// withFew is like with, in time that does not depend on the other rows.
func (f *factRows) withFew(keys []uint32, rows int) iter.Seq2[uint32, uint32] {
	if f.facts == nil {
		f.facts = make([]uint32, 2*rows)
		for fact, origin := range f.all {
			f.facts[origin] = fact + 1
		}
	}
	var pairs []uint64
	for i := range 2 * len(keys) {
		if fact := f.facts[2*int(keys[i/2])+i%2]; fact != 0 {
			pairs = append(pairs, uint64(fact-1)<<32|uint64(i))
		}
	}
	slices.Sort(pairs)
	return func(yield func(uint32, uint32) bool) {
		for _, pair := range pairs {
			if !yield(uint32(pair>>32), uint32(pair)) {
				return
			}
		}
	}
}

// assignToFacts turns values of rows into values of the facts of r.
func (ab *AttributeBuilder) assignToFacts(rows *factRows, r *Relation) {
	ab.relation = r
	ab.sortByKey()
	if n := len(ab.keys); n > 0 && int(ab.keys[n-1]) >= ab.of.rows {
		ab.builder.failf("attribute %s has a value for row %d, which was never added", ab.name, ab.keys[n-1])
		return
	}
	byRow, valued := ab.values, rows.with(ab.keys, ab.of.rows)
	release(ab.keys)
	defer byRow.release()
	ab.keys, ab.values = nil, values{}
	ab.Grow(len(byRow.scales))
	var ways [2][]Value // forward and backward
	var first Value
	current, merged := uint32(0), false
	flush := func() {
		if len(ways[0])+len(ways[1]) > 0 {
			v, changed := ab.merge(first, ways[0], ways[1])
			ab.add(current, v)
			merged = merged || changed
			ways[0], ways[1] = ways[0][:0], ways[1][:0]
		}
	}
	for fact, i := range valued {
		v := byRow.at(int(i / 2))
		if fact != current || len(ways[0])+len(ways[1]) == 0 {
			flush()
			current, first = fact, v
		}
		ways[i%2] = append(ways[i%2], v)
	}
	flush()
	if merged && ab.kind == Number {
		ab.builder.Notef("%s has repeated tuples; their values of %s are added up", r.name, ab.name)
	} else if merged {
		ab.builder.Notef("%s has repeated tuples; each keeps its first value of %s", r.name, ab.name)
	}
}

// merge combines the values of the rows of one tuple, as Weight describes,
// and reports whether they were more than copies of the result.
func (ab *AttributeBuilder) merge(first Value, forward, backward []Value) (Value, bool) {
	if len(forward)+len(backward) == 1 {
		return first, false
	}
	if ab.kind != Number {
		differs := func(v Value) bool { return v != first }
		return first, slices.ContainsFunc(forward, differs) || slices.ContainsFunc(backward, differs)
	}
	if len(forward) == 1 && slices.Equal(forward, backward) { // the usual case, without decimals
		return first, false
	}
	var there, back apd.Decimal
	for _, v := range forward {
		addDecimal(&there, ab.decimal(v))
	}
	for _, v := range backward {
		addDecimal(&back, ab.decimal(v))
	}
	if there.Cmp(&back) != 0 {
		addDecimal(&there, &back)
	} else if len(forward) == 1 && len(backward) == 1 {
		return first, false
	}
	return ab.number(&there), true
}
