package search

// A move combines a subformula with a literal.
type move int

const (
	conjoin move = iota
	disjoin
	swap
	toggle // the subformula is flipped where the literal holds
	moveKinds
)

func (m move) apply(n, literal *node) *node {
	switch m {
	case conjoin:
		return allOf(n.table, n, literal)
	case disjoin:
		return anyOf(n.table, n, literal)
	case swap:
		return literal
	}
	return iff(literal.not(), n)
}

// demand counts the examples that want a subformula to hold, or to fail, and
// in which it would hold after each move.
type demand struct {
	holding, failing, all view
	held                  int
}

func (d *demand) load(t *table, rows, current bitset, byRow bool) {
	holding := rows.and(current)
	if byRow {
		none := newBitset(t.rows)
		d.holding.load(holding, t.all, none)
		d.failing.load(rows.andNot(current), t.all, none)
		d.all.load(rows, t.all, none)
		d.held = d.holding.rows
		return
	}
	d.holding.load(holding, t.all, t.inner)
	d.held, _ = d.holding.examples(t.all)
	if t.parent != nil {
		d.all.load(rows, t.all, t.inner)
		satisfied := holding
		root := t
		for ; root.parent != nil; root = root.parent {
			satisfied = root.project(satisfied)
		}
		holding = t.spread(root, satisfied)
	}
	d.failing.load(rows.andNot(holding), t.all, t.inner)
}

func (d *demand) work() int64 { return d.holding.work() + d.failing.work() + d.all.work() }

// after returns the change in that count, by move and by sign of the literal.
func (d *demand) after(t *table, literal bitset) (change [moveKinds][2]int) {
	kept, keptNot := d.holding.examples(literal)
	added, addedNot := d.failing.examples(literal)
	all, allNot := kept+added, keptNot+addedNot
	if t.parent != nil {
		all, allNot = d.all.examples(literal)
	}
	return [moveKinds][2]int{
		conjoin: {kept - d.held, keptNot - d.held},
		disjoin: {added, addedNot},
		swap:    {all - d.held, allNot - d.held},
		toggle:  {added - kept, addedNot - keptNot},
	}
}

// moves returns the whole formulas that the most promising moves at one place
// give. The estimate is exact at the top level and along plain quantifiers.
func (s *search) moves(p pressure, perError float32) (formulas []*node, work int64) {
	n, t := p.node, p.node.table
	var toTrue, toFalse demand
	toTrue.load(t, p.toTrue, n.rows, p.alternating)
	toFalse.load(t, p.toFalse, n.rows, p.alternating)
	gained, lost := perError*float32(s.scale.falseNegative), perError*float32(s.scale.falsePositive)
	if p.flipped {
		gained, lost = lost, gained
	}
	if p.alternating {
		// Rows stand in for examples, and either side weighs the same in all.
		weight := 2 * perError * float32(min(toTrue.all.rows, toFalse.all.rows))
		gained, lost = weight/float32(toTrue.all.rows+1), weight/float32(toFalse.all.rows+1)
	}
	type choice struct {
		literal *node
		negate  bool
	}
	var best [moveKinds]top[choice]
	kinds, lists := toggle, [][]*node{t.tests, t.lifted}
	if t == s.root {
		kinds, lists = moveKinds, append(lists, s.pool.clauses)
	}
	for m := range kinds {
		if best[m].limit = 2; p.alternating {
			best[m].limit = 4
		}
	}
	for _, literals := range lists {
		work += int64(len(literals)) * (toTrue.work() + toFalse.work() + 30)
		for _, literal := range literals {
			up, down := toTrue.after(t, literal.rows), toFalse.after(t, literal.rows)
			for m := range kinds {
				for sign := range 2 {
					saved := gained*float32(up[m][sign]) - lost*float32(down[m][sign])
					if m == swap {
						saved += n.cost
					}
					if saved > literal.cost/2 && literal.hash != n.hash && literal.hash != ^n.hash {
						best[m].add(saved-literal.cost-negationBits*float32(sign), choice{literal, sign == 1})
					}
				}
			}
		}
	}
	for m := range kinds {
		for _, c := range best[m].items {
			formulas = append(formulas, p.replace(m.apply(n, c.literal.signed(c.negate))))
		}
	}
	for _, moved := range n.movedCuts() {
		formulas = append(formulas, p.replace(moved))
	}
	return formulas, work + int64(t.rows*(4+2*len(formulas)))
}

// movedCuts returns a threshold at other levels, more of them near its own.
func (n *node) movedCuts() []*node {
	if n.test == nil || n.test.cut == nil {
		return nil
	}
	var moved []*node
	levels := len(n.test.cut.quantity.levels())
	for distance := 1; distance < levels; distance += 1 + distance/2 {
		for _, offset := range []int{-distance, distance} {
			c := *n.test.cut
			if c.level += offset; c.level > 0 && c.level < levels {
				moved = append(moved, c.leaf().signed(n.negated))
			}
		}
	}
	return moved
}
