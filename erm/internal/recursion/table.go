package recursion

import (
	"slices"

	"folearn/internal/bitset"
	"folearn/structure"
)

// maxWidth is the most variables of a clause.
const maxWidth = 16

// table holds the ways to satisfy some joins, starting from each row of a first table.
type table struct {
	width   int
	cells   []structure.Element // the rows, one after another
	owners  []int32             // the row of the first table that each comes from
	sorts   []sort              // by column
	origins []uint64            // by column: the columns of the first table from which joins lead to it
	rowsAt  [][]bitset.Set      // by column of the last join, and by place: the rows whose element stands there

	parent  *table
	parents []int32 // the row of parent that each comes from
	joins   []*literal
	unread  []uint64   // for each join whose columns no later one reads, those columns
	facts   []*literal // that read a column of the last join
	later   []*literal // the joins that may come next, so that each set of joins has one order
	tests   []test     // nil until they are needed
}

func (t *table) len() int { return len(t.owners) }

func (t *table) row(i int) row { return t.cells[i*t.width : (i+1)*t.width : (i+1)*t.width] }

// first returns the first column of the last join.
func (t *table) first() int {
	if t.parent == nil {
		return 0
	}
	return t.parent.width
}

// isRead reports whether the columns have one of each join that is still unread.
func (t *table) isRead(columns uint64) bool {
	return !slices.ContainsFunc(t.unread, func(own uint64) bool { return own&columns == 0 })
}

func (t *table) originsOf(columns uint64) (origins uint64) {
	for column := range (bitset.Set{columns}).All {
		origins |= t.origins[column]
	}
	return origins
}

// joiner makes tables.
type joiner struct {
	*vocabulary
	*work
}

func (j joiner) firstTable(cells []structure.Element, width int) *table {
	t := &table{width: width, cells: cells, owners: make([]int32, len(cells)/width)}
	for i := range t.owners {
		t.owners[i] = int32(i)
	}
	for column := range width {
		t.origins = append(t.origins, 1<<column)
	}
	j.describe(t, nil)
	return t
}

// describe finds the sorts of the new columns, and what can be said of them.
func (j joiner) describe(t *table, later []*literal) {
	for column := t.first(); column < t.width; column++ {
		all, rowsAt := bitset.New(j.places), make([]bitset.Set, j.places)
		for r := range t.len() {
			for place := range j.sortOf(t.cells[r*t.width+column], j.work).All {
				if rowsAt[place] == nil {
					rowsAt[place] = bitset.New(t.len())
					all.Add(place)
				}
				rowsAt[place].Add(r)
			}
		}
		t.sorts, t.rowsAt = append(t.sorts, all), append(t.rowsAt, rowsAt)
		j.spend(2*t.len() + j.places/8)
	}
	t.facts, t.later = j.facts(t.sorts, t.first(), j.work), slices.Clip(later)
	for _, l := range t.facts {
		if l.freeCount() > 0 {
			t.later = append(t.later, l)
		}
	}
}

// join returns t with the join t.later[i], or nil if that has no rows or more than limit.
func (j joiner) join(t *table, i, limit int) *table {
	l := t.later[i]
	joined := &table{width: t.width + l.freeCount(), parent: t}
	most := 0
	for r := 0; r < t.len() && most <= 2*limit; r++ {
		most += l.candidates(t.row(r)).Len()
	}
	j.spend(t.len())
	if most == 0 || most > 2*limit || joined.width > maxWidth {
		return nil
	}
	joined.cells = make([]structure.Element, 0, most*joined.width)
	joined.owners, joined.parents = make([]int32, 0, most), make([]int32, 0, most)
	for r, owner := range t.owners {
		facts := l.candidates(t.row(r))
		for f := range facts.Len() {
			if fact := l.relation.Tuple(facts.Get(f)); l.agrees(fact, t.row(r)) {
				joined.cells = l.extend(append(joined.cells, t.row(r)...), fact)
				joined.owners, joined.parents = append(joined.owners, owner), append(joined.parents, int32(r))
			}
		}
	}
	j.spend(t.len() + 2*most + 50)
	if joined.len() == 0 || joined.len() > limit {
		return nil
	}
	joined.joins, joined.sorts = append(slices.Clip(t.joins), l), slices.Clip(t.sorts)
	joined.unread = slices.DeleteFunc(slices.Clone(t.unread), func(own uint64) bool { return own&l.columns() != 0 })
	joined.unread = append(joined.unread, 1<<joined.width-1<<t.width)
	joined.origins = slices.Concat(t.origins, slices.Repeat([]uint64{t.originsOf(l.columns())}, l.freeCount()))
	j.describe(joined, t.later[i:])
	return joined
}

// mix adds a number to a hash. A collision can only cost a candidate.
func mix(h, n uint64) uint64 {
	h = (h ^ n) * 0x9e3779b97f4a7c15
	return h ^ h>>29 + 1
}
