package recursion

import (
	"iter"
	"slices"

	"folearn/internal/bitset"
)

// test is a literal with the rows of a table of which it holds.
type test struct {
	*literal
	rows bitset.Set
}

// ownTests evaluates the literals that read the last join. If one of them is to
// end a condition, it must read all joins.
func (j joiner) ownTests(t *table, isLast bool) []test {
	var tests []test
	seen := map[uint64]bool{}
	for _, l := range slices.Concat(t.facts, j.comparisons(t.sorts, t.first())) {
		leavesJoinUnread := isLast && !t.isRead(l.columns())
		if leavesJoinUnread || l.isSelf || j.isSpent() {
			continue
		}
		rows := j.rowsOf(l, t)
		if n := rows.Count(); n > 0 && n < t.len() && !seen[mix(rows.Hash(), l.columns())] {
			tests, seen[mix(rows.Hash(), l.columns())] = append(tests, test{l, rows}), true
		}
	}
	for _, positive := range tests {
		if rows := bitset.Full(t.len()).AndNot(positive.rows); !seen[mix(rows.Hash(), positive.columns())] {
			tests = append(tests, test{positive.negation(), rows})
		}
	}
	return tests
}

// rowsOf returns the rows of which a literal on the last join holds.
func (j joiner) rowsOf(l *literal, t *table) bitset.Set {
	rows, bound := bitset.Full(t.len()), len(l.args)-l.freeCount()
	for position, a := range l.args {
		if l.relation != nil && a.column >= t.first() {
			rows.Keep(t.rowsAt[a.column-t.first()][l.place+position])
		}
	}
	j.spend(5 + len(rows))
	if l.relation != nil && bound == 1 {
		return rows
	}
	for r := range rows.All {
		if !l.holds(t.row(r), j.work) {
			rows.Delete(r)
		}
	}
	return rows
}

// inheritedTests carries the tests of the parent over to t.
func (j joiner) inheritedTests(t *table) (tests []test) {
	for _, old := range t.parent.tests {
		rows := bitset.Where(t.parents, func(parent int32) bool { return old.rows.Has(int(parent)) })
		tests = append(tests, test{old.literal, rows})
	}
	j.spend(len(tests) * t.len() / 8)
	return tests
}

// condition is a conjunction on the columns of a table, and on those that its joins add.
type condition struct{ joins, tests []*literal }

func (c condition) price() (price float64) {
	for _, l := range c.joins {
		price += l.price()
	}
	for _, l := range c.tests {
		price += l.price()
	}
	return price
}

func (c condition) clone() condition { return condition{slices.Clone(c.joins), slices.Clone(c.tests)} }

// conditions calls visit with each condition of up to size literals, and the rows of a table that satisfy it.
// Visit says whether narrower conditions are of interest, and must not keep its arguments. A condition of joins
// alone comes with nil for the rows, so that visit can prune all that starts with it.
func (j joiner) conditions(t *table, size, limit int, visit func(condition, *table, bitset.Set) bool) {
	room := size - len(t.joins)
	t.tests = j.ownTests(t, room == 1)
	own := len(t.tests)
	if room > 1 && t.parent != nil {
		t.tests = append(t.tests, j.inheritedTests(t)...)
	}
	// A test that fails alone fails with any other.
	var useful []test
	for i, first := range t.tests {
		if i >= own || visit(condition{t.joins, []*literal{first.literal}}, t, first.rows) {
			useful = append(useful, first)
		}
	}
	var narrow func(tests []*literal, rows bitset.Set, rest []test)
	narrow = func(tests []*literal, rows bitset.Set, rest []test) {
		both, count := bitset.New(t.len()), rows.Count()
		for i := 0; i < len(rest) && len(tests) < room && !j.isSpent(); i++ {
			for word := range both {
				both[word] = rows[word] & rest[i].rows[word]
			}
			j.spend(1 + len(both)/4)
			more := append(tests, rest[i].literal)
			if n := both.Count(); n > 0 && n < count && visit(condition{t.joins, more}, t, both) {
				narrow(more, both, rest[i+1:])
			}
		}
	}
	for i, first := range useful {
		if room > 1 && first.columns()>>t.first() != 0 {
			narrow(append(make([]*literal, 0, room), first.literal), first.rows, useful[i+1:])
		}
	}
	for i := 0; room > 1 && i < len(t.later) && !j.isSpent(); i++ {
		if t.later[i].isSelf {
			continue
		}
		if joined := j.join(t, i, limit); joined != nil && visit(condition{joins: joined.joins}, joined, nil) {
			j.conditions(joined, size, limit, visit)
		}
	}
}

// ownersOf yields the owners of the rows, each once. Nil stands for all rows.
func (t *table) ownersOf(rows bitset.Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		last := int32(-1)
		if rows == nil {
			for _, owner := range t.owners {
				if owner != last && !yield(int(owner)) {
					return
				}
				last = owner
			}
		}
		for r := range rows.All {
			if t.owners[r] != last && !yield(int(t.owners[r])) {
				return
			}
			last = t.owners[r]
		}
	}
}
