package search

import (
	"cmp"
	"slices"
)

// cover builds a disjunction clause by clause, each for the examples that the
// others leave. With negatives set, it describes the negative examples and
// returns the negation. It gives up if the first clause gains less than least.
func (s *search) cover(negatives bool, least float32) (formula *node, firstGain float32) {
	formula = anyOf(s.root)
	for first := true; !s.exhausted() && (first || !s.settled()); first = false {
		g := s.newGoal(s.root.all.andNot(formula.rows), negatives)
		if g.want == 0 {
			break
		}
		best := s.beam(g, allOf(s.root))
		if first {
			firstGain = best.scores[byGain]
		}
		by := byCaution
		if best.scores[by] <= 0 {
			by = byAccuracy
		}
		if best.scores[by] <= 0 || best.clauses[by].cost == 0 || firstGain < least {
			break
		}
		if first && s.effort.level >= 1 {
			s.deepen(best.clauses[by])
			s.adopt(s.polish(best.clauses[by].signed(negatives), choiceWeight, true))
		}
		formula = anyOf(s.root, formula, best.clauses[by])
		s.show("cover", g, best.clauses[by])
		s.record(formula.signed(negatives))
	}
	return formula.signed(negatives), firstGain
}

// coverPurely is cover for labels without noise: it takes only clauses that
// accept no wrong example, whatever they cost. It returns nil as soon as the
// examples left would take too many more.
func (s *search) coverPurely(negatives bool) *node {
	formula := anyOf(s.root)
	for !s.exhausted() {
		g := s.newGoal(s.root.all.andNot(formula.rows), negatives)
		if g.want == 0 {
			return formula.signed(negatives)
		}
		g.wantBits, g.avoidBits = 2*g.wantBits, 8*g.avoidBits
		clause := s.beam(g, allOf(s.root)).clauses[byPurity]
		r := g.reach(clause)
		s.show("pure", g, clause)
		if r.n > r.p/16 || r.p*maxPureCases < g.want {
			break
		}
		formula = anyOf(s.root, formula, clause)
	}
	return nil
}

// maxPureCases is how many clauses like the last one coverPurely is ready to add.
const maxPureCases = 12

// assemble is cover with no search: it takes its clauses from the pool.
func (s *search) assemble(negatives bool, by ranking) *node {
	formula := anyOf(s.root)
	for {
		g := s.newGoal(s.root.all.andNot(formula.rows), negatives)
		want, avoid := g.sides(s.root)
		want, avoid = want.and(g.rows), avoid.and(g.rows)
		best := top[*node]{limit: 1}
		for _, clause := range s.pool.clauses {
			best.add(s.rate(by, g, reach{clause.rows.countAnd(want), clause.rows.countAnd(avoid), clause.cost}), clause)
		}
		s.work += int64(len(s.pool.clauses) * (20 + 2*len(want)))
		if len(best.items) == 0 || best.scores[0] <= 0 {
			break
		}
		next := anyOf(s.root, formula, best.items[0])
		if !s.allowed(next) {
			break
		}
		formula = next
	}
	return formula.signed(negatives)
}

// recombine tries fresh combinations of the pool, and polishes the best.
func (s *search) recombine(negatives bool, starts ...*node) {
	for by := byCaution; by < rankings; by++ {
		starts = append(starts, s.assemble(negatives, by))
	}
	starts = slices.DeleteFunc(starts, func(n *node) bool { return !s.allowed(n) })
	for i, start := range starts {
		starts[i] = s.polish(start, choiceWeight, false)
	}
	slices.SortStableFunc(starts, func(a, b *node) int { return cmp.Compare(s.score(a, choiceWeight), s.score(b, choiceWeight)) })
	s.adopt(s.polish(starts[0], choiceWeight, true))
}

// repair is a search for a clause to put at one place of a formula.
type repair struct {
	pressure
	negate   bool // it works on the negation of the subformula
	replace  bool // the clause takes the subformula's place; otherwise it is a further case
	mendable int  // the errors that it could mend
}

// repairs lists the searches that could improve a formula, most promising first.
func (s *search) repairs(formula *node) []repair {
	var list []repair
	for _, p := range s.pressures(formula, false) {
		if p.mixed || p.node.kind == leaf && p.parent != nil && p.parent.parent != nil {
			continue
		}
		missed, wrong := p.toTrue.andNot(p.node.rows).count(), p.toFalse.countAnd(p.node.rows)
		for _, negate := range []bool{false, true} {
			n := p.node.signed(negate)
			// A case for a part of a disjunction is a case for the whole.
			isCase := p.parent != nil && (p.parent.node.kind == disjunction) != negate
			if !isCase && (p.parent == nil || n.kind != leaf) {
				list = append(list, repair{p, negate, false, missed})
			}
			isClause := len(n.parts(conjunction)) > 1 || n.kind == existential && !n.negated
			if isClause && (isCase || p.parent == nil || n.kind == existential) || isCase && n.kind == leaf {
				list = append(list, repair{p, negate, true, missed + wrong + int(n.cost/8)})
			}
			missed, wrong = wrong, missed
		}
	}
	slices.SortStableFunc(list, func(a, b repair) int { return b.mendable - a.mendable })
	return list
}

// mend searches for better clauses at each place of a formula, given the rest.
func (s *search) mend(formula *node, weight float64, enough func(before, after *node) bool) *node {
	for improved := true; improved && !s.exhausted(); {
		improved = false
		for _, r := range s.repairs(formula) {
			next := s.tryRepair(r, weight)
			if next != nil && s.score(next, weight) < s.score(formula, weight)-1e-3 {
				next = s.polish(next, weight, true)
				improved = enough(formula, next)
				formula = next
				break
			}
		}
	}
	return formula
}

// tryRepair returns the best formula that a repair gives, or nil.
func (s *search) tryRepair(r repair, weight float64) *node {
	n := r.node.signed(r.negate)
	rows, seeds := r.toTrue.or(r.toFalse), []*node{allOf(s.root)}
	if r.replace {
		seeds = append([]*node{n}, n.shorter()...)
	} else {
		rows = rows.andNot(n.rows)
	}
	g := s.newGoal(rows, r.flipped != r.negate)
	g.wantBits *= float32(choiceWeight / weight)
	g.avoidBits *= float32(choiceWeight / weight)
	key := mix(mix(rows.hash(), seeds[0].hash), mix(uint64(g.want), uint64(100*weight)))
	if s.tried[key] || s.exhausted() || s.rate(byAccuracy, g, reach{p: r.mendable, cost: 2 * literalBits}) <= 0 {
		return nil
	}
	s.tried[key] = true
	if s.counts && !r.replace && r.parent == nil && n.cost > 0 {
		s.aggregate(g, nil)
	}
	// Only the clause itself and the best of its shortenings are worth refining.
	slices.SortStableFunc(seeds[1:], func(a, b *node) int {
		return cmp.Compare(s.rate(byGain, g, g.reach(b)), s.rate(byGain, g, g.reach(a)))
	})
	seeds = seeds[:min(len(seeds), 2+s.effort.width)]
	if r.replace && (weight < choiceWeight || s.effort.level >= 2) {
		seeds = append(seeds, allOf(s.root))
	}
	best := top[*node]{limit: 1}
	for _, clause := range s.beam(g, seeds...).clauses {
		if !r.replace {
			clause = anyOf(s.root, n, clause)
		}
		if next := r.place.replace(clause.signed(r.negate)); s.allowed(next) {
			next = s.polish(next, weight, false)
			best.add(float32(-s.score(next, weight)), next)
		}
	}
	if len(best.items) == 0 {
		return nil
	}
	return best.items[0]
}
