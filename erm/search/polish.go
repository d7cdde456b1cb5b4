package search

import "slices"

// pressure is a subformula with the rows at which the labels want it to hold,
// and those at which they want it to fail. Its other rows do not matter.
type pressure struct {
	*place
	toTrue, toFalse bitset
	flipped         bool // holding serves the negative examples
	// alternating is set under a negated quantifier within a quantifier. One row
	// then no longer decides its example.
	alternating bool
	mixed       bool // it lies under an equivalence, so it serves both
}

// pressures lists the subformulas of a formula, from the top down.
func (s *search) pressures(formula *node, inside bool) []pressure {
	list := []pressure{{place: &place{node: formula}, toTrue: s.root.positive, toFalse: s.root.negative}}
	for i := 0; i < len(list); i++ {
		above := list[i]
		n := above.node
		if n.negated {
			above.toTrue, above.toFalse, above.flipped = above.toFalse, above.toTrue, !above.flipped
		}
		if n.kind == existential && !inside {
			continue
		}
		for index, kid := range n.kids {
			p := above
			p.place = &place{kid, above.place, index}
			switch n.kind {
			case existential:
				if n.negated && n.table != s.root {
					// The rows that pass and those that fail call for opposite changes.
					p.alternating = true
					list = append(list, p.into(n.table, n.table.all.andNot(n.rows)))
					p = p.into(n.table, n.rows)
				} else {
					p = p.into(n.table, n.table.all)
				}
			case equivalence:
				other := n.kids[1-index].rows
				p.toTrue = above.toTrue.and(other).or(above.toFalse.andNot(other))
				p.toFalse = above.toFalse.and(other).or(above.toTrue.andNot(other))
				p.mixed = true
			default:
				free := n.decidedBy(index)
				p.toTrue, p.toFalse = p.toTrue.and(free), p.toFalse.and(free)
			}
			list = append(list, p)
		}
	}
	return list
}

// into carries the pressure at some rows of a table down to p's own table.
func (p pressure) into(from *table, rows bitset) pressure {
	t := p.node.table
	p.toTrue, p.toFalse = t.spread(from, p.toTrue.and(rows)), t.spread(from, p.toFalse.and(rows))
	return p
}

// decidedBy returns the rows at which a junction has the value of one kid.
func (n *node) decidedBy(index int) bitset {
	rows := slices.Clone(n.table.all)
	for i, kid := range n.kids {
		for w := range rows {
			if i != index && n.kind == conjunction {
				rows[w] &= kid.rows[w]
			} else if i != index {
				rows[w] &^= kid.rows[w]
			}
		}
	}
	return rows
}

// polish improves a formula by local moves until none helps: it drops a
// subformula, moves a threshold, or joins or replaces a subformula with a
// literal. Unless inside is set, quantified parts stay as they are.
func (s *search) polish(formula *node, weight float64, inside bool) *node {
	score := s.score(formula, weight)
	for s.record(formula); !s.cancelled(); s.record(formula) {
		next, nextScore := formula, score-1e-3
		consider := func(candidates []*node) {
			for _, n := range candidates {
				if candidate := s.score(n, weight); candidate < nextScore && s.allowed(n) {
					next, nextScore = n, candidate
				}
			}
			s.work += int64(len(candidates) * (1500 + 2*s.root.rows))
		}
		shorter := formula.shorter()
		consider(shorter)
		if next == formula {
			// These are the short end of the front.
			for _, n := range shorter {
				s.record(n)
			}
			key := mix(mix(formula.hash, uint64(len(s.pool.clauses)+len(s.root.lifted))), mix(uint64(s.bytes), uint64(100*weight)))
			if s.polished[key] && !inside || s.polished[^key] || s.overspent() {
				break
			}
			if s.polished[key] = true; inside {
				s.polished[^key] = true
			}
			places := s.pressures(formula, inside)
			moves, work := make([][]*node, len(places)), make([]int64, len(places))
			perError := float32(s.scale.bitsPerError(s.loss(formula)) / weight)
			s.parallel(len(places), func(i int) { moves[i], work[i] = s.moves(places[i], perError) })
			for i := range places {
				consider(moves[i])
				s.work += work[i]
			}
		}
		if next == formula {
			break
		}
		formula, score = next, nextScore
	}
	return formula
}
