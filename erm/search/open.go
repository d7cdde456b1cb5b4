package search

import (
	"cmp"
	"slices"
)

const (
	// How many literals of a child table are quantified into its parent.
	liftedToRoot  = 160
	liftedInside  = 12
	maxTableRows  = 1 << 20
	maxTableBytes = 900 << 20 // of all tables together; past it the search makes do with those it has
)

// opening is a child table that could be built.
type opening struct {
	parent *table
	step   *step
	work   int64 // an estimate
}

// openings lists the children of t that the present effort allows, cheapest first.
func (s *search) openings(t *table) []opening {
	if t.depth >= s.effort.depth {
		return nil
	}
	var list []opening
	perRow := int64(400)
	if t.parent != nil {
		perRow = max(perRow, t.work/int64(t.rows))
	}
	for above := t; above != nil; above = above.parent {
		for _, via := range above.steps {
			rows := float32(t.rows) * via.fanout
			if !t.opened[via] && rows <= float32(s.maxRows(t)) && s.withinRank(t, via.free()+termRank(via.args...)) &&
				(above == t || s.worthPairing(t, via)) {
				list = append(list, opening{t, via, int64(rows)*perRow + int64(t.rows)*20 + 30_000})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b opening) int { return cmp.Compare(a.priority(), b.priority()) })
	return list
}

// priority puts off both large tables and unlikely steps.
func (o opening) priority() float32 { return log2(int(o.work)) + o.step.cost/2 }

func (s *search) maxRows(parent *table) int {
	rows := max(s.effort.rowsPerExample*s.root.rows, 200*s.effort.rowsPerExample)
	if parent == s.root {
		rows *= 4
	}
	return min(rows, maxTableRows)
}

// worthPairing reports whether to join t with a step that starts from older
// columns. That only pays where a literal can relate the two sides and no join
// leads from one to the other, as when two pieces have the same size.
func (s *search) worthPairing(t *table, via *step) bool {
	alike := false
	for index, bound := range via.args {
		origin := s.words.byIndex[via.source.relation.Index()][index]
		alike = alike || bound == nil && slices.ContainsFunc(t.columns, func(c *column) bool { return s.words.comparable(c.origin, origin) })
	}
	hasValues := len(t.columns) > 1 || len(t.quantities) > 0
	if s.effort.level >= 2 {
		return alike || hasValues && s.effort.level >= 3
	}
	return alike && (hasValues || !s.counts)
}

// open builds children of the tables, in their order, for at most the given
// work. A table is joined on all its rows, so that every formula can share it.
func (s *search) open(tables []*table, allowance int64) {
	var lists [][]opening
	for i, t := range tables {
		if !slices.Contains(tables[:i], t) {
			lists = append(lists, s.openings(t))
		}
	}
	wanted := slices.Concat(lists...)
	for len(wanted) > 0 && allowance > 0 && s.bytes < maxTableBytes && !s.cancelled() {
		// Small batches keep the estimates honest. Their size does not depend on the cores.
		var batch []opening
		var planned int64
		for len(wanted) > 0 && len(batch) < 32 && planned < min(allowance, 400e6) {
			if o := wanted[0]; o.work < 2*allowance {
				batch, planned = append(batch, o), planned+o.work
			}
			wanted = wanted[1:]
		}
		allowance -= s.build(batch)
	}
}

// build makes the tables in parallel, and returns the work that it took.
func (s *search) build(batch []opening) (work int64) {
	children, lifted := make([]*table, len(batch)), make([][]*node, len(batch))
	s.parallel(len(batch), func(i int) {
		o := batch[i]
		if children[i] = s.child(o.parent, o.step, 2*s.maxRows(o.parent)); children[i] != nil {
			lifted[i] = s.lift(children[i])
		}
	})
	for i, o := range batch {
		parent, child := o.parent, children[i]
		parent.opened[o.step] = true
		if child == nil {
			work += int64(20 * parent.rows)
			continue
		}
		work += child.work
		s.bytes += child.bytes() + len(lifted[i])*parent.rows/8
		if child.sibling && len(child.links) == 0 {
			continue
		}
		parent.children = append(parent.children, child)
		for _, n := range lifted[i] {
			if parent.novel(n.rows, n.cost) {
				parent.lifted = append(parent.lifted, n)
			}
		}
	}
	s.work += work
	s.opened += work
	return work
}

func (t *table) bytes() int {
	return t.rows*(8+4*len(t.columns)+8*len(t.quantities)+len(t.tests)/8) + 4*t.parent.rows + 300*len(t.tests)
}

// lift quantifies the simplest literals of a table, which makes them literals
// of its parent. Negated, they are what `forall` says.
func (s *search) lift(t *table) []*node {
	literals, limit := t.tests, liftedInside
	switch {
	case t.sibling:
		literals = slices.SortedStableFunc(slices.Values(t.links), byCost)
	case t.parent == s.root:
		limit = liftedToRoot
	}
	literals = literals[:min(limit, len(literals))]
	// Counts at the top are fitted to the labels instead.
	counted := s.counts && t.parent != s.root && !t.sibling
	var lifted []*node
	for i, literal := range literals {
		for _, body := range []*node{literal, literal.not()} {
			lifted = append(lifted, exists(body))
			if counted && i < liftedInside/2 {
				lifted = append(lifted, newTally(t.parent, body, nil).quantity().spreadCuts(2, 2)...)
			}
		}
	}
	if counted && s.sums {
		for _, weight := range t.weights(2) {
			lifted = append(lifted, newTally(t.parent, allOf(t), weight).quantity().spreadCuts(1, 6)...)
		}
	}
	t.work += int64(len(lifted) * (t.rows + 3*t.parent.rows + 300))
	return lifted
}
