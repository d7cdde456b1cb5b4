package structure

import (
	"iter"
	"strconv"
)

// MaxArity is the greatest arity of a relation.
const MaxArity = 4096

// Relation is a set of tuples of one length, in lexicographic order, with an
// index on each argument position.
type Relation struct {
	tuples  []Element
	columns []column
	members []uint64 // of a unary relation, unless very sparse: a bit per key of its column's range
	arity   int
	reads   *tracker
	guard   *guard
	plain   bool // tuples may be read as they are: they are stored, and need no check

	chain     bool // the tuples are (0, 1), (1, 2), ..., and are not stored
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
	// The element at position p has the facts order[starts[p]:starts[p+1]].
	// Either slice is nil where it would only count up from 0.
	starts []uint32
	order  []Fact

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

// Position is an argument position of a relation. It holds names, so it means the same in every structure.
type Position struct {
	Relation string `json:"relation"`
	Arity    int    `json:"arity"`
	Argument int    `json:"argument"` // counted from 1
}

// Position returns the position of r's argument with that index, which is counted from 0.
func (r *Relation) Position(index int) Position { return Position{r.Name(), r.Arity(), index + 1} }

// Name returns the relation's name.
func (r *Relation) Name() string { return r.name }

func (r *Relation) nameAndArity() string { return r.name + "/" + strconv.Itoa(r.arity) }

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
	if r.plain {
		return r.tuples[int(f)*r.arity:][:r.arity:r.arity]
	}
	return r.slowTuple(f)
}

// Element returns the element that f has at a position. It reads no memory for the first
// position of a foreign key that every row has.
func (r *Relation) Element(f Fact, position int) Element {
	if c := &r.columns[0]; position == 0 && c.starts == nil && c.keys == nil {
		return Element(c.low) + Element(f)
	}
	return r.Tuple(f)[position]
}

func (r *Relation) slowTuple(f Fact) []Element {
	if r.chain {
		return []Element{Element(f), Element(f + 1)}
	}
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
	facts := Facts{start: uint32(p), end: uint32(p + 1)}
	if c.starts != nil {
		bounds := c.starts[p : p+2]
		if !intact(r.guard, bounds) {
			return Facts{}
		}
		facts.start, facts.end = bounds[0], bounds[1]
	}
	if c.order != nil {
		facts.order = c.order[facts.start:facts.end]
		if !intact(r.guard, facts.order) {
			return Facts{}
		}
	}
	return facts
}

// Holds reports whether tuple, of the relation's arity, is in the relation.
func (r *Relation) Holds(tuple []Element) bool {
	if r.members == nil || len(tuple) != 1 {
		_, ok := r.Find(tuple)
		return ok
	}
	if r.reads != nil {
		r.reads.mark(tuple[0])
	}
	bit := uint(uint32(tuple[0]) - r.columns[0].low)
	word := bit / 64
	return word < uint(len(r.members)) && intact(r.guard, r.members[word:][:1]) && r.members[word]>>(bit%64)&1 != 0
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
	if len(tuple) == 2 && r.plain {
		return findSecond(r.tuples, facts, tuple[1])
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

// findSecond searches pairs with the same first element. Its loop has no
// branch that depends on the data.
func findSecond(pairs []Element, facts Facts, second Element) (Fact, bool) {
	low, n := int(facts.start), facts.Len()
	if n == 0 {
		return 0, false
	}
	for ; n > 1; n -= n / 2 {
		low += n / 2 &^ int((int64(second)-int64(pairs[2*(low+n/2)+1]))>>63)
	}
	if pairs[2*low+1] != second {
		return 0, false
	}
	return Fact(low), true
}

// Elements yields the distinct elements at a position, in ascending order. A
// tracked view counts each as read.
func (r *Relation) Elements(position int) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		c := &r.columns[position]
		for p := range c.len() {
			if c.starts != nil && !intact(r.guard, c.starts[p:p+2]) {
				return
			}
			if c.keys != nil && !intact(r.guard, c.keys[p:p+1]) {
				return
			}
			if c.starts != nil && c.starts[p] == c.starts[p+1] {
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
