package search

import (
	"cmp"
	"slices"

	"folearn/logic"
)

// candidate is a finished formula with its errors on all the examples.
type candidate struct {
	formula  logic.Formula
	cost     float64
	mistakes mistakes
	// support is the fewest errors that leaving out a part of it adds.
	support int
}

// candidates writes out the front, with each formula's errors on the sample.
func (s *search) candidates() []candidate {
	for _, e := range slices.Clone(s.front) {
		s.record(factor(e.node))
	}
	var list []candidate
	for _, e := range s.front {
		n := e.node
		c := candidate{formula: s.render(n), cost: float64(n.cost), mistakes: s.mistakes(n), support: s.root.rows}
		if e.loss == 0 {
			c.support = s.support(n)
		}
		list = append(list, c)
	}
	return list
}

// support returns the fewest errors of a formula that lacks one of n's
// top-level parts.
func (s *search) support(n *node) int {
	least := s.root.rows
	for _, p := range s.pressures(n, false)[1:] {
		if above := p.parent.node; above.kind != equivalence && p.parent.parent == nil {
			least = min(least, s.mistakes(p.replace(junction(above.kind, s.root, nil))).total())
		}
	}
	return least
}

// choose picks the answer from the candidates, and the simpler rule to show
// beside it if the examples are too few to decide between the two.
func (s scale) choose(list []candidate) (answer candidate, simpler logic.Formula) {
	bits := func(c candidate) float64 { return s.bits(s.loss(c.mistakes)) }
	least := func(score func(candidate) float64) candidate {
		return slices.MinFunc(list, func(a, b candidate) int { return cmp.Or(cmp.Compare(score(a), score(b)), cmp.Compare(a.cost, b.cost)) })
	}
	constant := least(func(c candidate) float64 { return 1e6*c.cost + bits(c) })
	rule := least(func(c candidate) float64 { return choiceWeight*c.cost + bits(c) })
	// Only the full cost of a formula guards against chance.
	sure := least(func(c candidate) float64 { return c.cost + bits(c) })
	decided := sure.cost+bits(sure)+decisiveBits < bits(constant)

	exact := least(func(c candidate) float64 { return 1e6*s.loss(c.mistakes) + c.cost })
	if exact.mistakes.total() == 0 && rule.mistakes.total() > 0 {
		few := s.positives+s.negatives <= fewExamples
		rareCases := exact.support > 1 && eagerWeight*2*(exact.cost-rule.cost) <= bits(rule)
		switch {
		case decided && rareCases:
			return exact, nil
		case !decided && (few || exact.cost*eagerWeight*3 <= bits(constant) && (exact.support > 1 || rule.cost == 0)):
			if rule.cost > 0 {
				simpler = rule.formula
			}
			return exact, simpler
		}
	}
	if decided || rule.mistakes.total() == 0 {
		return rule, nil
	}
	// No formula makes fewer errors than the constant by more than chance. One
	// may still show where the rare label is.
	split := least(func(c candidate) float64 { return c.cost + s.splitBits(c.mistakes) })
	if split.cost+s.splitBits(split.mistakes)+decisiveBits < s.splitBits(constant.mistakes) {
		return least(func(c candidate) float64 {
			if c.cost == 0 {
				return 1e9
			}
			return choiceWeight*c.cost + s.splitBits(c.mistakes)
		}), nil
	}
	if logic.Size(rule.formula) <= 1 {
		return rule, nil
	}
	return sure, nil
}

// alternatives lists the candidates from short to accurate, each with fewer
// errors than all shorter ones.
func (s scale) alternatives(list []candidate) []logic.Formula {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b candidate) int {
		return cmp.Or(logic.Size(a.formula)-logic.Size(b.formula), cmp.Compare(s.loss(a.mistakes), s.loss(b.mistakes)))
	})
	var formulas []logic.Formula
	var last candidate
	for i, c := range list {
		if i == 0 || s.loss(c.mistakes) < s.loss(last.mistakes) {
			formulas, last = append(formulas, c.formula), c
		}
	}
	return formulas
}
