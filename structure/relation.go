package structure

import (
	"iter"
	"slices"
)

// MaxArity is the greatest arity of a relation.
const MaxArity = 4096

// Relation is a set of tuples of one length, in lexicographic order, with an
// index on each argument position.
type Relation struct {
	tuples  []Element
	columns []column
	arity   int
	reads   *tracker
	guard   *guard

	name      string
	aliases   []string
	len       int
	symmetric bool
	index     int
	slot      int // in the structure's profiles, or noSlot
	weights   []*Attribute
}

// column finds the facts that have a given element at one position.
type column struct {
	keySet
	starts []uint32 // the element at position p has the facts order[starts[p]:starts[p+1]]
	order  []Fact   // nil for the first column, where it would count up from 0

	distinct, maxDegree int
}

// Facts is an ascending list of facts of one relation.
type Facts struct {
	order      []Fact
	start, end uint32
}

// Len returns the number of facts.
func (f Facts) Len() int { return int(f.end - f.start) }

// Get returns fact i, for 0 <= i < Len().
func (f Facts) Get(i int) Fact {
	if f.order == nil {
		return Fact(f.start) + Fact(i)
	}
	return f.order[i]
}

// Name returns the relation's name.
func (r *Relation) Name() string { return r.name }

// Aliases returns the other names under which the relation is found.
func (r *Relation) Aliases() []string { return r.aliases }

// Index returns the relation's place in Structure.Relations.
func (r *Relation) Index() int { return r.index }

// Arity returns the length of the tuples.
func (r *Relation) Arity() int { return r.arity }

// Len returns the number of tuples. They are the facts 0 to Len()-1.
func (r *Relation) Len() int { return r.len }

// Distinct returns how many different elements stand at a position.
func (r *Relation) Distinct(position int) int { return r.columns[position].distinct }

// MaxDegree returns the most facts that share one element at a position.
func (r *Relation) MaxDegree(position int) int { return r.columns[position].maxDegree }

// Symmetric reports whether the relation is binary and holds (b, a) with each (a, b).
func (r *Relation) Symmetric() bool { return r.symmetric }

// Weights returns the attributes of the relation's facts, sorted by name.
func (r *Relation) Weights() []*Attribute { return r.weights }

// Tuple returns the elements of f. The caller must not change them.
func (r *Relation) Tuple(f Fact) []Element {
	if r.guard != nil {
		return r.checkedTuple(f)
	}
	return r.tuples[int(f)*r.arity:][:r.arity:r.arity]
}

func (r *Relation) checkedTuple(f Fact) []Element {
	if tuple := r.tuples[int(f)*r.arity:][:r.arity:r.arity]; intact(r.guard, tuple) {
		return tuple
	}
	return make([]Element, r.arity)
}

// At returns the facts that have e at the given position. It takes expected
// constant time and does not allocate.
func (r *Relation) At(position int, e Element) Facts {
	if r.reads != nil {
		r.reads.mark(e)
	}
	c := &r.columns[position]
	p := c.position(uint32(e), r.guard)
	if p < 0 {
		return Facts{}
	}
	bounds := c.starts[p : p+2]
	if !intact(r.guard, bounds) {
		return Facts{}
	}
	facts := Facts{start: bounds[0], end: bounds[1]}
	if position > 0 {
		if facts.order = c.order[facts.start:facts.end]; !intact(r.guard, facts.order) {
			return Facts{}
		}
	}
	return facts
}

// Holds reports whether tuple, of the relation's arity, is in the relation.
func (r *Relation) Holds(tuple []Element) bool {
	_, ok := r.Find(tuple)
	return ok
}

// Find returns the fact that equals tuple, in time logarithmic in the number
// of facts that share its first element.
func (r *Relation) Find(tuple []Element) (Fact, bool) {
	if len(tuple) != r.arity {
		return 0, false
	}
	if len(tuple) == 0 {
		return 0, r.len > 0
	}
	facts := r.At(0, tuple[0])
	if len(tuple) == 1 {
		return Fact(facts.start), facts.end > facts.start
	}
	for low, high := facts.start, facts.end; low < high; {
		middle := low + (high-low)/2
		found := r.Tuple(Fact(middle))
		i := 1
		for i < len(tuple)-1 && found[i] == tuple[i] {
			i++
		}
		switch {
		case found[i] == tuple[i]:
			return Fact(middle), true
		case found[i] < tuple[i]:
			low = middle + 1
		default:
			high = middle
		}
	}
	return 0, false
}

// Elements yields the distinct elements at a position, in ascending order. A
// tracked view counts each as read.
func (r *Relation) Elements(position int) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		c := &r.columns[position]
		for p := range c.len() {
			if !intact(r.guard, c.starts[p:p+2]) || c.keys != nil && !intact(r.guard, c.keys[p:p+1]) {
				return
			}
			if c.starts[p] == c.starts[p+1] {
				continue
			}
			if r.reads != nil {
				r.reads.mark(Element(c.key(p)))
			}
			if !yield(Element(c.key(p))) {
				return
			}
		}
	}
}

// indexColumns builds the index of each position from the sorted tuples.
func (r *Relation) indexColumns(undirected bool) {
	r.columns = make([]column, r.arity)
	for position := range r.columns {
		r.columns[position] = r.indexColumn(position)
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
	return c
}

// denseColumn is a counting sort.
func (r *Relation) denseColumn(position int, keys keySet) column {
	c := column{keySet: keys}
	// Counting two places on lets starts[p+1] serve as the cursor of p, and
	// end up as the start of p+1.
	starts := make([]uint32, int(keys.span)+2)
	for i := position; i < len(r.tuples); i += r.arity {
		starts[uint32(r.tuples[i])-keys.low+2]++
	}
	accumulate(starts)
	if position == 0 {
		c.starts = starts[1:]
		return c
	}
	c.order = make([]Fact, r.len)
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
		sorted, width = make([]Element, 2*r.len), 2
		for f := range r.len {
			sorted[2*f], sorted[2*f+1] = r.tuples[f*r.arity+position], Element(f)
		}
		sortRows(sorted, 2)
		c.order = make([]Fact, r.len)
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
