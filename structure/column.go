package structure

import "slices"

// indexColumns builds the index of each position from the sorted tuples.
func (r *Relation) indexColumns(undirected bool) {
	r.columns = make([]column, r.arity)
	for position := range r.columns {
		r.columns[position] = r.indexColumn(position)
	}
	if c := r.columns[0]; r.arity == 1 && r.len > 0 && int(c.span/256) <= r.len+256 {
		r.members = make([]uint64, c.span/64+1)
		for _, e := range r.tuples {
			r.members[(uint32(e)-c.low)/64] |= 1 << ((uint32(e) - c.low) % 64)
		}
	}
	r.symmetric = undirected || r.arity == 2 && r.equalsConverse()
}

// equalsConverse compares the tuples with their reversals, which the second
// column lists in order.
func (r *Relation) equalsConverse() bool {
	for i, f := range r.columns[1].order {
		if r.tuples[2*i] != r.tuples[2*int(f)+1] || r.tuples[2*i+1] != r.tuples[2*int(f)] {
			return false
		}
	}
	return true
}

func (r *Relation) indexColumn(position int) column {
	if r.len == 0 {
		return column{}
	}
	var c column
	low, high := columnRange(r.tuples, r.arity, position)
	if span := uint32(high-low) + 1; isDense(span, r.len) {
		c = r.denseColumn(position, keySet{low: uint32(low), span: span})
	} else {
		c = r.sparseColumn(position)
	}
	for p := range c.len() {
		degree := int(c.starts[p+1] - c.starts[p])
		c.distinct += min(degree, 1)
		c.maxDegree = max(c.maxDegree, degree)
	}
	if c.distinct == r.len && c.len() == r.len {
		c.starts = nil
	}
	return c
}

// denseColumn is a counting sort.
func (r *Relation) denseColumn(position int, keys keySet) column {
	c := column{keySet: keys}
	// Counting two places on lets starts[p+1] serve as the cursor of p, and
	// end up as the start of p+1.
	starts := makeArray[uint32](int(keys.span) + 2)
	for i := position; i < len(r.tuples); i += r.arity {
		starts[uint32(r.tuples[i])-keys.low+2]++
	}
	accumulate(starts)
	if position == 0 {
		c.starts = starts[1:]
		return c
	}
	c.order = makeArray[Fact](r.len)
	for f := range c.order {
		cursor := &starts[uint32(r.tuples[f*r.arity+position])-keys.low+1]
		c.order[*cursor] = Fact(f)
		*cursor++
	}
	c.starts = starts[:len(starts)-1]
	return c
}

// sparseColumn sorts pairs of an element and a fact. The elements are too far
// apart for newKeySet to find them dense.
func (r *Relation) sparseColumn(position int) column {
	var c column
	sorted, width := r.tuples, r.arity
	if position > 0 {
		sorted, width = makeArray[Element](2*r.len), 2
		for f := range r.len {
			sorted[2*f], sorted[2*f+1] = r.tuples[f*r.arity+position], Element(f)
		}
		sortRows(sorted, 2)
		c.order = makeArray[Fact](r.len)
		for i := range c.order {
			c.order[i] = Fact(sorted[2*i+1])
		}
	}
	keys := make([]uint32, 0, r.len)
	c.starts = make([]uint32, 0, r.len+1)
	for i := range r.len {
		if i == 0 || sorted[i*width] != sorted[(i-1)*width] {
			keys = append(keys, uint32(sorted[i*width]))
			c.starts = append(c.starts, uint32(i))
		}
	}
	c.starts = append(c.starts, uint32(r.len))
	if len(keys) < r.len/2 {
		keys, c.starts = slices.Clone(keys), slices.Clone(c.starts)
	}
	c.keySet = newKeySet(keys)
	return c
}
