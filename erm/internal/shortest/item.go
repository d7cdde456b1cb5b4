package shortest

import (
	"slices"
	"sync"

	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// connective is the outermost part of an item.
type connective uint8

const (
	and connective = iota
	or
	neither
)

// loses returns the side on which a further operand can cause errors: the positives for and, the negatives for or.
func (c connective) loses() side { return side(c) }

// item is a formula in negation normal form, or a group of formulas that differ only in
// their atoms, such as a range of thresholds.
type item struct {
	// column has the rows at which the formula holds. That of a group is optimistic: it has a
	// row of a positive example if any member has, and of a negative one only if all have.
	// Formulas are monotone in their parts, so no member does better anywhere than the column.
	column bitset.Set
	size   int
	op     connective
	// depths has a bit for each table whose newest variables may occur.
	depths uint64
	// rank is, for one atom, the number of variables that it binds.
	rank int
	// gainBound is the most that the item, or any one of its atoms, can gain over a constant.
	gainBound int64
	// width is 0 for one formula, and else says roughly by what share of the rows the members differ.
	width float32
	names names

	left, right *item  // the operands, or the body alone
	below       *table // of the body
	quantifier  quantifier

	write  func(negated bool) logic.Formula // of an atom
	halves func() [2]*item                  // of a group that has no operands or body
}

// tied is the width of a group whose members all have its column, and differ in their parameters.
const tied = 1e-12

// itemBytes is about what an item takes without its column.
const itemBytes = 256

func (it *item) isGroup() bool { return it.width > 0 }

// isFresh reports whether the item may mention a newest variable of t.
func (it *item) isFresh(t *table) bool { return it.depths>>t.depth != 0 }

// names says which elements an item names.
type names struct {
	all   []structure.Element // every member names all of these
	oneOf []structure.Element // if there are any, every member names one of these; ascending
}

// with returns what two items name together, and false if that must be more than most.
func (n names) with(other names, most int) (names, bool) {
	both := n
	for _, e := range other.all {
		if !slices.Contains(both.all, e) {
			both.all = append(slices.Clip(both.all), e)
		}
	}
	needsAnother := func() bool { return !n.isMetBy(both.all) || !other.isMetBy(both.all) }
	if len(both.all) > most || len(both.all) == most && needsAnother() {
		return both, false
	}
	if both.oneOf == nil {
		both.oneOf = other.oneOf
	}
	return both, true
}

func (n names) isMetBy(named []structure.Element) bool {
	for _, e := range named {
		if _, found := slices.BinarySearch(n.oneOf, e); found {
			return true
		}
	}
	return n.oneOf == nil
}

// namesOfAny returns what is known of a group with n members.
func namesOfAny(n int, member func(int) names) names {
	var oneOf []structure.Element
	for i := range n {
		switch m := member(i); {
		case len(m.all) > 0:
			oneOf = append(oneOf, m.all[0])
		case m.oneOf != nil:
			oneOf = append(oneOf, m.oneOf...)
		default:
			return names{}
		}
	}
	return names{oneOf: distinct(oneOf)}
}

// quantifier says that the body holds at so many matches of a guard at least. Its dual
// says that the body fails at fewer than so many. With 1, these are exists and forall.
type quantifier struct {
	least int
	dual  bool
}

// like returns the connective that the quantifier has between its guard and its body.
func (q quantifier) like() connective {
	if q.dual {
		return or
	}
	return and
}

// combine returns a & b or a | b, or nil if that names too many elements.
func (w *shared) combine(op connective, a, b *item) *item {
	named, ok := a.names.with(b.names, w.problem.Params)
	if !ok {
		return nil
	}
	it := &item{
		size: a.size + b.size, op: op, depths: a.depths | b.depths, gainBound: min(a.gainBound, b.gainBound),
		width: max(a.width, b.width), names: named, left: a, right: b,
	}
	if op == and {
		it.column = a.column.And(b.column)
	} else {
		it.column = a.column.Or(b.column)
	}
	return it
}

// quantify makes a formula of t into one of its parent, or returns nil if that names too many elements.
func (t *table) quantify(q quantifier, body *item) *item {
	named, ok := t.guard.names.with(body.names, t.problem.Params)
	if !ok {
		return nil
	}
	return &item{
		column: t.project(q, body.column), size: 1 + body.size, op: neither,
		depths: t.guard.depths | body.depths&(1<<t.depth-1), gainBound: body.gainBound, width: body.width, names: named,
		left: body, below: t, quantifier: q,
	}
}

// half returns the first or the second half of a group, or nil if that names too many elements.
func (w *shared) half(it *item, which int) *item {
	switch {
	case it.left == nil:
		return it.halves()[which]
	case it.right != nil && it.right.width > it.left.width:
		if right := w.half(it.right, which); right != nil {
			return w.combine(it.op, it.left, right)
		}
		return nil
	}
	switch left := w.half(it.left, which); {
	case left == nil:
		return nil
	case it.right != nil:
		return w.combine(it.op, left, it.right)
	default:
		return it.below.quantify(it.quantifier, left)
	}
}

// inherit returns a formula of one atom of the parent as one of t.
func (t *table) inherit(above *item) *item {
	t.reserve(itemBytes + 8*t.words)
	it := *above
	it.column = t.spread(above.column)
	if it.isGroup() {
		it.halves = sync.OnceValue(func() [2]*item {
			halves := above.halves()
			return [2]*item{t.inherit(halves[0]), t.inherit(halves[1])}
		})
	}
	return &it
}

// anyOf returns the group of some items that have one column, size and rank.
func anyOf(members []*item) *item {
	if len(members) == 1 {
		return members[0]
	}
	first := members[0]
	group := &item{column: first.column, size: first.size, op: first.op, rank: first.rank, width: tied}
	for _, m := range members {
		group.depths, group.gainBound = group.depths|m.depths, max(group.gainBound, m.gainBound)
		if m.op != group.op {
			group.op = neither
		}
	}
	group.names = namesOfAny(len(members), func(i int) names { return members[i].names })
	group.halves = sync.OnceValue(func() [2]*item {
		return [2]*item{anyOf(members[:len(members)/2]), anyOf(members[len(members)/2:])}
	})
	return group
}

// formula writes an item that is no group. If it is negated, the formula says the opposite on the examples.
func (it *item) formula(negated bool) logic.Formula {
	switch {
	case it.left == nil:
		return it.write(negated)
	case it.right == nil:
		return it.below.guard.formula(it.quantifier, it.left, negated)
	case it.op == and != negated:
		return logic.Conjoin(it.left.formula(negated), it.right.formula(negated))
	}
	return logic.Disjoin(it.left.formula(negated), it.right.formula(negated))
}

// negations counts the signs of negation in a formula.
func negations(f logic.Formula) (n int) {
	for c := range logic.All[logic.Compare](f) {
		if c.Op == logic.Ne {
			n++
		}
	}
	return n + len(slices.Collect(logic.All[logic.Not](f)))
}
