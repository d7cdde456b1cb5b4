package structure

import (
	"slices"

	"folearn/internal/bitset"
)

// chunkRows is the most rows in a chunk. Chunks let a relation grow without
// being copied.
const chunkRows = 1 << 21

// Row identifies one call of RelationBuilder.Add. Rows count from 0.
type Row uint32

// RelationBuilder collects the tuples of one relation, in any order and with
// any repeats.
type RelationBuilder struct {
	builder *Builder
	signature
	aliases    []string
	full       [][]Element
	chunk      []Element
	rows       int
	undirected bool
	twoWay     bitset.Set // the rows that hold both ways though others do not; it may end early
	weights    []*AttributeBuilder
}

// Relation returns the builder of the relation with that name and arity,
// which it adds, empty, if it is new.
func (b *Builder) Relation(name string, arity int) *RelationBuilder {
	key := signature{name, arity}
	if rb := b.relations[key]; rb != nil {
		return rb
	}
	if arity < 0 || arity > MaxArity {
		b.failf("relation %s has %d arguments; the limit is %d", name, arity, MaxArity)
	}
	rb := &RelationBuilder{builder: b, signature: key}
	b.relations[key] = rb
	if old := b.base.Relation(name, arity); old != nil && old.name == name {
		rb.aliases = slices.Clone(old.aliases)
		for f := range Fact(old.len) {
			rb.Add(old.Tuple(f)...)
		}
		for _, weight := range old.weights {
			rb.Weight(weight.name, weight.kind)
		}
	}
	return rb
}

// RemoveRelation takes back a relation that was added to b, with its weights.
func (b *Builder) RemoveRelation(name string, arity int) {
	if rb := b.relations[signature{name, arity}]; rb != nil {
		for _, weight := range rb.weights {
			delete(b.attributes, weight.name)
		}
		delete(b.relations, rb.signature)
	}
}

// Alias adds another name under which the relation is found.
func (rb *RelationBuilder) Alias(name string) { rb.aliases = append(rb.aliases, name) }

// Undirected makes a binary relation hold the reverse of each of its tuples,
// with the same weights.
func (rb *RelationBuilder) Undirected() {
	if rb.arity != 2 {
		rb.builder.failf("relation %s/%d cannot be undirected", rb.name, rb.arity)
	}
	rb.undirected = true
}

// UndirectedRow is like Undirected, for one row, which may be added later.
func (rb *RelationBuilder) UndirectedRow(row Row) {
	if rb.arity != 2 {
		rb.Undirected() // which fails
	}
	for int(row/64) >= len(rb.twoWay) {
		rb.twoWay = append(rb.twoWay, 0)
	}
	rb.twoWay.Add(int(row))
}

func (rb *RelationBuilder) holdsBothWays(row int) bool {
	return rb.undirected || row/64 < len(rb.twoWay) && rb.twoWay.Has(row)
}

// Len returns the number of rows so far, repeats included.
func (rb *RelationBuilder) Len() int { return rb.rows }

// Add adds a tuple, which it copies, and returns the row to set its weights by.
func (rb *RelationBuilder) Add(tuple ...Element) Row {
	if len(tuple) != rb.arity {
		rb.builder.failf("relation %s/%d was given a tuple of length %d", rb.name, rb.arity, len(tuple))
		return 0
	}
	if len(rb.chunk)+len(tuple) > cap(rb.chunk) {
		if len(rb.chunk) > 0 {
			rb.full = append(rb.full, rb.chunk)
		}
		rb.chunk = makeArray[Element](min(max(rb.rows/2, 16), chunkRows) * rb.arity)[:0]
	}
	rb.chunk = append(rb.chunk, tuple...)
	rb.rows++
	return Row(rb.rows - 1)
}

// Tuples yields the rows so far, in order. The caller must not change or keep them.
func (rb *RelationBuilder) Tuples(yield func([]Element) bool) {
	for i := 0; rb.arity == 0 && i < rb.rows; i++ { // such rows take no room in the chunks
		if !yield(nil) {
			return
		}
	}
	for _, chunk := range append(slices.Clip(rb.full), rb.chunk) {
		for i := 0; i < len(chunk); i += rb.arity {
			if !yield(chunk[i : i+rb.arity : i+rb.arity]) {
				return
			}
		}
	}
}

func (rb *RelationBuilder) build() *Relation {
	r := &Relation{name: rb.name, arity: rb.arity, aliases: rb.aliases, slot: noSlot, plain: true}
	if rb.rows > maxCount/2 {
		rb.builder.failf("relation %s has more than %d tuples", rb.name, maxCount/2)
		return r
	}
	width := rb.arity
	if len(rb.weights) > 0 {
		width++
	}
	if width == 0 {
		r.len = min(rb.rows, 1)
		return r
	}
	rows := sortChunks(rb.takeChunks(width), width)
	sorted := &factRows{cells: rows, arity: rb.arity}
	for _, weight := range rb.weights {
		weight.assignToFacts(sorted, r)
		if rb.builder.err == nil {
			weight.built = weight.build() // now, since it shrinks and the relation will grow
		}
	}
	r.tuples, r.len = distinctTuples(rows, width, rb.arity)
	for position := range r.arity {
		if _, high := columnRange(r.tuples, r.arity, position); r.len > 0 && int(high) >= rb.builder.Size() {
			rb.builder.failf("relation %s holds element %d, which was never added", rb.name, high)
			return r
		}
	}
	r.indexColumns(rb.undirected)
	return r
}

// takeChunks gives up the rows to be sorted, with the reverses of those that
// hold both ways. If width leaves room, a row ends in its origin: twice
// its Row, plus 1 if it is reversed.
func (rb *RelationBuilder) takeChunks(width int) [][]Element {
	chunks := append(rb.full, rb.chunk)
	if width > rb.arity {
		tagged, origin := makeArray[Element](rb.rows * width)[:0], Element(0)
		for tuple := range rb.Tuples {
			tagged = append(append(tagged, tuple...), origin)
			origin += 2
		}
		release(chunks...)
		chunks = [][]Element{tagged}
	}
	rb.full, rb.chunk = nil, nil
	if rb.undirected || rb.twoWay != nil {
		first := 0
		for _, chunk := range chunks {
			chunks = append(chunks, rb.reversedRows(chunk, width, first))
			first += len(chunk) / width
		}
	}
	return chunks
}

// reversedRows returns the reverses for a chunk that starts with the row first.
func (rb *RelationBuilder) reversedRows(rows []Element, width, first int) []Element {
	reversed := makeArray[Element](len(rows))[:0]
	for i, row := 0, first; i < len(rows); i, row = i+width, row+1 {
		if rows[i] == rows[i+1] || !rb.holdsBothWays(row) {
			continue
		}
		reversed = append(reversed, rows[i+1], rows[i])
		if width > 2 {
			reversed = append(reversed, rows[i+2]+1)
		}
	}
	return reversed
}

// distinctTuples cuts sorted rows down to arity and drops repeats, in place.
func distinctTuples(rows []Element, width, arity int) (tuples []Element, n int) {
	for i := 0; i < len(rows); i += width {
		if n > 0 && slices.Equal(rows[i:i+arity], rows[(n-1)*arity:n*arity]) {
			continue
		}
		if n*arity != i {
			copy(rows[n*arity:], rows[i:i+arity])
		}
		n++
	}
	tuples = rows[:n*arity]
	if len(tuples) <= len(rows)*2/3 {
		tuples = append(makeArray[Element](len(tuples))[:0], tuples...)
		release(rows)
	}
	return tuples, n
}
