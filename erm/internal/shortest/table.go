package shortest

import (
	"context"
	"math/bits"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/structure/sorts"
	"folearn/logic"
	"folearn/structure"
)

// side is the positive or the negative examples.
type side int

const (
	positives side = iota
	negatives
)

func (s side) other() side { return 1 - s }

// shared is what all the tables of one proof share.
type shared struct {
	tuning
	ctx     context.Context
	problem *learn.Problem
	sorts   *sorts.Catalog
	weights [2]int64 // of an error, by side

	hubFacts sync.Map // from an anchoring to its anchoredFacts

	bytesLeft atomic.Int64 // the bytes that may still be taken
	exhausted atomic.Bool
}

// stopped reports whether time or memory has run out. That is final, so whatever is
// being built may then be left unfinished, as long as no proof is drawn from it.
func (w *shared) stopped() bool { return w.exhausted.Load() || w.ctx.Err() != nil }

// table lists the values that the variables in hand take: a row for each example at the
// root, and below a guard a row for each match at each row of the parent.
//
// A row is known by its bit. The bits are in post-order: the matches at a row of the parent
// stand just before a bit for that row, and so on up to the example. The carry of one
// addition therefore takes a truth value from the matches to their parent, for 64 bits at once.
// The positive examples come first, and the negative ones start a new word.
type table struct {
	*shared
	parent *table
	guard  *guard // that leads here from the parent
	depth  int
	rank   int                 // the number of bound variables
	named  []structure.Element // by the guards that lead here
	// skipsHubs says that the table and those below it lack the atoms that start at a hub.
	skipsHubs bool
	taken     atomic.Int64 // bytes

	split, words int // the words before split belong to the positives
	rows         []int32
	example      []int32               // by bit
	values       [][]structure.Element // by variable and bit
	isQuantity   []bool                // by variable: whether its numbers are more than names
	newest       int                   // the first variable that the parent lacks

	levels []bitset.Set // by depth, the bits for the rows of that ancestor, and last for its own
	inner  []bitset.Set // by depth, all bits but those of that level and the ones above it
	up     []int32      // for a row and for the bit after its siblings, the parent's row
	moved  []int32      // by bit of the parent, the bit here

	constant [2]bitset.Set // false and true, by the side on which they err

	// fresh are the formulas of one atom that mention a newest variable, and guards are
	// such guards. atoms and edges add those of the ancestors.
	fresh func() ([]*item, []*guard)
	atoms func() []*item
	edges func() []*edge
}

// reserve sets memory aside for the table, and reports whether the proof can go on.
func (t *table) reserve(bytes int) bool {
	t.taken.Add(int64(bytes))
	if t.bytesLeft.Add(-int64(bytes)) < 0 {
		t.exhausted.Store(true)
	}
	return !t.stopped()
}

func newRoot(w *shared, skipsHubs bool) *table {
	sample := w.problem.Sample
	t := &table{shared: w, skipsHubs: skipsHubs}
	for _, isPositive := range []bool{true, false} {
		t.split = len(t.example) / 64
		for example, label := range sample.Positive {
			if label == isPositive {
				t.rows, t.example = append(t.rows, int32(len(t.example))), append(t.example, int32(example))
			}
		}
		t.example = padded(t.example)
	}
	t.words = len(t.example) / 64
	columns := make([][]structure.Element, sample.Arity)
	for v := range columns {
		for example := range sample.Len() {
			columns[v] = append(columns[v], sample.Tuple(example)[v])
		}
		t.values = append(t.values, byRow(t, t.example, columns[v]))
	}
	if w.sorts == nil {
		w.sorts = sorts.New(w.problem.Structure, columns...)
	}
	for v := range columns {
		t.isQuantity = append(t.isQuantity, w.holdsQuantities(w.sorts.Given(v)))
	}
	t.finish()
	return t
}

func (w *shared) holdsQuantities(s *sorts.Sort) bool {
	return slices.Contains(s.Attributes(), w.sorts.Numeral())
}

// padded fills up the last word of a list that has an entry for each bit.
func padded[T any](byBit []T) []T { return append(byBit, make([]T, -len(byBit)&63)...) }

// join returns the table of a guard's matches, of which there are so many, or nil if the proof has stopped.
func (t *table) join(g *guard, matches int) *table {
	child := &table{shared: t.shared, parent: t, depth: t.depth + 1, rank: t.rank + len(g.binds), newest: len(t.values)}
	size := 64*(t.words+2) + matches
	if !child.reserve(size * 4 * (len(t.values) + len(g.binds) + 3)) {
		return nil
	}
	child.guard, child.named, child.skipsHubs = g, distinct(slices.Concat(t.named, g.names.all)), t.skipsHubs
	child.up, child.rows, child.moved = make([]int32, 0, size), make([]int32, 0, matches), make([]int32, 64*t.words)
	facts, isRow, unused := make([]structure.Fact, 0, matches), t.all(), t.inner[t.depth]
	for bit := range int32(64 * t.words) {
		if isRow.Has(int(bit)) {
			for facts = g.appendMatches(facts, t, bit); len(child.rows) < len(facts); {
				child.rows, child.up = append(child.rows, int32(len(child.up))), append(child.up, bit)
			}
		}
		if !unused.Has(int(bit)) {
			child.moved[bit], child.up = int32(len(child.up)), append(child.up, bit)
		}
		if int(bit) == 64*t.split-1 {
			child.up = padded(child.up)
			child.split = len(child.up) / 64
		}
	}
	child.up = padded(child.up)
	child.words = len(child.up) / 64
	child.bind(facts)
	for _, level := range t.levels {
		child.levels = append(child.levels, child.move(child.newSet(), level))
	}
	child.finish()
	return child
}

// bind gives the variables their values, from the parent and from the fact that each row matches.
func (t *table) bind(facts []structure.Fact) {
	g := t.guard
	t.example, t.isQuantity = byRow(t, t.up, t.parent.example), slices.Clone(t.parent.isQuantity)
	for _, values := range t.parent.values {
		t.values = append(t.values, byRow(t, t.up, values))
	}
	for _, position := range g.binds {
		values := make([]structure.Element, len(t.up))
		for i, row := range t.rows {
			values[row] = g.relation.Tuple(facts[i])[position]
		}
		t.values = append(t.values, values)
		t.isQuantity = append(t.isQuantity, t.holdsQuantities(t.sorts.At(g.relation)[position]))
	}
}

// byRow returns, for each bit that is a row of t, the value at its index.
func byRow[T any](t *table, indexes []int32, values []T) []T {
	picked := make([]T, len(indexes))
	for _, row := range t.rows {
		picked[row] = values[indexes[row]]
	}
	return picked
}

// finish adds what follows from the rows and from the ancestors' levels.
func (t *table) finish() {
	t.levels = append(t.levels, t.setOf(t.rows))
	inner := bitset.Full(64 * t.words)
	for _, level := range t.levels {
		inner = inner.AndNot(level)
		t.inner = append(t.inner, inner)
	}
	t.constant = [2]bitset.Set{t.newSet(), t.all()}
	t.fresh = sync.OnceValues(t.explore)
	t.atoms = sync.OnceValue(t.collectAtoms)
	t.edges = sync.OnceValue(t.collectEdges)
}

func (t *table) all() bitset.Set    { return t.levels[t.depth] }
func (t *table) newSet() bitset.Set { return make(bitset.Set, t.words) }
func (t *table) rankLeft() int      { return t.problem.Rank - t.rank }

func (t *table) setOf(rows []int32) bitset.Set {
	set := t.newSet()
	for _, row := range rows {
		set.Add(int(row))
	}
	return set
}

// span returns the words of one side.
func (t *table) span(s side) (from, to int) {
	if s == positives {
		return 0, t.split
	}
	return t.split, t.words
}

func (t *table) sideOf(row int32) side {
	if int(row) < 64*t.split {
		return positives
	}
	return negatives
}

// move adds to a set the bits that stand for some bits of the parent.
func (t *table) move(set, above bitset.Set) bitset.Set {
	for bit := range above.All {
		set.Add(int(t.moved[bit]))
	}
	return set
}

// spread returns the rows that extend some rows of the parent.
func (t *table) spread(above bitset.Set) bitset.Set {
	set := t.newSet()
	for _, row := range t.rows {
		set[row>>6] |= above.Bit(t.up[row]) << (row & 63)
	}
	return set
}

// project returns the rows of the parent at which a quantifier holds, if its body holds at some rows of t.
func (t *table) project(q quantifier, body bitset.Set) bitset.Set {
	witnesses := slices.Clone(body)
	if q.dual {
		witnesses = t.all().AndNot(body)
	}
	gather(witnesses, t.inner[t.depth-1], make([]uint64, q.least))
	if q.dual {
		witnesses = t.levels[t.depth-1].AndNot(witnesses)
	} else {
		witnesses.Keep(t.levels[t.depth-1])
	}
	projected := t.parent.newSet()
	for bit := range witnesses.All {
		projected.Add(int(t.up[bit]))
	}
	return projected
}

// gather sets each bit that inner lacks if the run of inner bits before it has as many
// witnesses as there are carries. It leaves the inner bits in no useful state. The carries
// start at 0, and link one call to the next on a longer set.
//
// Adding a run of ones takes one from the run, so it carries just if there is a witness,
// and what the sum has in common with the witnesses is all of them but the first.
func gather(witnesses, inner, carries []uint64) {
	inner = inner[:len(witnesses)]
	last := len(carries) - 1
	for pass, carry := range carries[:last] {
		for i, word := range witnesses {
			var sum uint64
			sum, carry = bits.Add64(word, inner[i], carry)
			witnesses[i] = word & sum
		}
		carries[pass] = carry
	}
	carry := carries[last]
	for i, word := range witnesses {
		witnesses[i], carry = bits.Add64(word, inner[i], carry)
	}
	carries[last] = carry
}

// gain returns the most by which a formula with this column can beat the constant that errs on a
// side. It beats false only on positives where it holds at some row, and true only on negatives
// where it fails at some row.
func (t *table) gain(column bitset.Set, s side) int64 {
	constant, roots, inner := t.constant[s], t.levels[0], t.inner[0]
	var sum, carry uint64
	examples := 0
	for i, to := t.span(s); i < to; i++ {
		sum, carry = bits.Add64(column[i]^constant[i], inner[i], carry)
		examples += bits.OnesCount64(sum & roots[i])
	}
	return int64(examples) * t.weights[s]
}

// gainBound returns the most by which a formula with this column can beat both constants in its place.
func (t *table) gainBound(column bitset.Set) int64 {
	return min(t.gain(column, positives), t.gain(column, negatives))
}

// variable returns the name of a variable, by its number.
func (w *shared) variable(v int) logic.Var {
	if arity := w.problem.Sample.Arity; v >= arity {
		return logic.Var("z" + strconv.Itoa(v-arity+1))
	}
	return logic.Var("x" + strconv.Itoa(v+1))
}
