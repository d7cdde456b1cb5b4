package recursion

import (
	"slices"

	"folearn/internal/lists"
)

// skeleton is a clause with calls, and with just the joins that lead to their arguments.
type skeleton struct {
	*clause
	cost int // its joins, a universal one included, and the penalty for its calls
}

// skeletons lists those that have size joins, cost no more than most, and start from the rows of t. Each call has
// arguments of the given sorts, where nil stands for any. Seen holds the effects of the skeletons that were listed
// before, and one with the same effect is left out.
func (j joiner) skeletons(t *table, size, most int, sorts []sort, seen map[uint64]bool) (found []skeleton) {
	const fanOut = 12
	rows := t.len()
	add := func(t *table, penalty int, calls ...call) {
		if size+penalty > most {
			return
		}
		if h := j.effect(t, calls); !seen[h] {
			seen[h], found = true, append(found, skeleton{&clause{condition{joins: t.joins}, calls}, size + penalty})
		}
	}
	branching := oneIf(len(sorts) > 1) // on single elements there are few skeletons of any kind
	var visit func(t *table)
	visit = func(t *table) {
		if len(t.joins) < size {
			for i := 0; i < len(t.later) && !j.isSpent(); i++ {
				// Each call can read as many joins as it has arguments.
				calls := 1 + oneIf(size+branching <= most)
				if joined := j.join(t, i, fanOut*rows); joined != nil && len(joined.unread) <= calls*len(sorts) {
					visit(joined)
				}
			}
			return
		}
		choices := callArguments(t.sorts, sorts)
		for i, args := range choices {
			penalty := t.penalty(args)
			if t.isRead(columnSet(args)) {
				add(t, penalty, call{args: args})
				if last := len(t.joins) - 1; last >= 0 && !t.joins[last].isSelf {
					add(t.parent, penalty+branching, universal(args, t.first(), t.joins[last]))
				}
			}
			if size+penalty+branching > most {
				continue
			}
			for _, other := range choices[:i] {
				if t.isForked(args, other) && t.isRead(columnSet(args)|columnSet(other)) {
					add(t, max(penalty, t.penalty(other))+branching, call{args: other}, call{args: args})
				}
			}
		}
		j.spend(len(choices))
	}
	visit(t)
	slices.SortStableFunc(found, func(a, b skeleton) int { return a.cost - b.cost })
	return found
}

// callArguments lists the ways to choose different columns of the wanted sorts.
func callArguments(columns, wanted []sort) [][]int {
	choices := [][]int{nil}
	for _, s := range wanted {
		var longer [][]int
		for _, args := range choices {
			for column, has := range columns {
				if (s == nil || s.Common(has) > 0) && !slices.Contains(args, column) {
					longer = append(longer, append(slices.Clip(args), column))
				}
			}
		}
		choices = longer
	}
	return choices
}

func columnSet(columns []int) (set uint64) {
	for _, column := range columns {
		set |= 1 << column
	}
	return set
}

// headWidth returns the number of columns that no join has added.
func (t *table) headWidth() int {
	for t.parent != nil {
		t = t.parent
	}
	return t.width
}

// penalty is 0 if each argument of a call comes from the head's at its position,
// 1 if they change places, and 2 if one of the head's is forgotten.
func (t *table) penalty(args []int) int {
	if t.originsOf(columnSet(args)) != 1<<t.headWidth()-1 {
		return 2
	}
	for position, column := range args {
		if t.origins[column]>>position&1 == 0 {
			return 1
		}
	}
	return 0
}

// isForked reports whether two calls branch: each has a joined column that the other lacks.
func (t *table) isForked(a, b []int) bool {
	onlyA, onlyB := columnSet(a)&^columnSet(b), columnSet(b)&^columnSet(a)
	return len(t.joins) == 0 || onlyA>>t.headWidth() != 0 && onlyB>>t.headWidth() != 0
}

// universal returns the call for every fact of a join, whose columns start at first.
func universal(args []int, first int, over *literal) call {
	return call{lists.Map(args, func(column int) int {
		if column >= first {
			return ^(column - first)
		}
		return column
	}), over}
}

// effect returns a hash of what the calls ask for, from each row of the first table.
func (j joiner) effect(t *table, calls []call) (sum uint64) {
	var tuples []tuple
	r := make(row, 0, maxWidth+maxArity)
	for i, owner := range t.owners {
		tuples = tuples[:0]
		for _, c := range calls {
			tuples = c.appendTuples(tuples, append(r[:0], t.row(i)...))
		}
		var asked uint64
		for _, tuple := range tuples {
			asked += tuple.hash()
		}
		sum += mix(mix(uint64(owner), 0), asked)
	}
	j.spend(2 * t.len())
	return sum
}

func (t tuple) hash() uint64 {
	return mix(mix(0, uint64(t[0])<<32|uint64(t[1])), uint64(t[2])<<32|uint64(t[3]))
}
