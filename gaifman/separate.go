package gaifman

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/forms"
	"folearn/logic"
)

// The formula is a decision tree whose tests are Spoiler's moves: where two
// types of rank j+1 agree at rank j, one has more extensions of some type than
// the other, and a formula for that type is found in the same way. Each
// quantifier is guarded by the facts that link its element to the tuple, so the
// formula is evaluated locally.

// Separate returns a formula that holds of all tuples with a type in yes and of
// none with a type in no. The types are results of Global of one rank and
// length, none is in both lists, and t does not cut hubs. The formula has at
// most that rank, counts only if t has no Groups, and has the terms in the
// tuple's positions. Its bound variables are z1, z2, ... It means nothing if a
// context from [WithBudget] has ended.
func (t *Typer) Separate(yes, no []Type, terms []logic.Term) logic.Formula {
	s := separator{Typer: t, free: len(terms)}
	return s.separate(yes, no, terms)
}

type separator struct {
	*Typer
	free int
}

// isOverBudget reports whether to give up. Without a budget, the formula is written to its end.
func (s separator) isOverBudget() bool { return s.budget != nil && s.cancelled() }

// test asks for an atom, or for at least count extensions to a child.
type test struct{ subject, count uint32 }

func (s separator) separate(yes, no []Type, terms []logic.Term) logic.Formula {
	if len(yes) == 0 || len(no) == 0 || s.isOverBudget() {
		return logic.Truth(len(yes) > 0)
	}
	all := slices.Concat(yes, no)
	formula, passes := s.split(s.lowestDifference(all), len(yes), terms)
	if s.isOverBudget() {
		return formula
	}
	var sides [2][2][]Type // by outcome, then label
	for i, a := range all {
		side := &sides[bit(passes[i])][bit(i < len(yes))]
		*side = append(*side, a)
	}
	failing, passing := sides[0], sides[1]
	return forms.IfThenElse(formula, s.separate(passing[1], passing[0], terms), s.separate(failing[1], failing[0], terms))
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// lowestDifference returns the types at the lowest rank where they are not all equal.
func (s separator) lowestDifference(types []Type) []Type {
	for s.rank(types[0]) > 0 {
		lower := lists.Map(types, s.lower)
		if slices.Min(lower) == slices.Max(lower) {
			break
		}
		types = lower
	}
	return types
}

// split returns a test that tells some of the types from others, and its
// outcomes. The first yes of them should be accepted.
func (s separator) split(types []Type, yes int, terms []logic.Term) (logic.Formula, []bool) {
	if s.rank(types[0]) == 0 {
		// An atom on a repeated element is listed at its first position only,
		// so equalities must be settled first.
		best, passes := s.bestTest(types, yes, s.equalities)
		if passes == nil {
			best, passes = s.bestTest(types, yes, s.facts)
		}
		return s.atomFormula(best.subject, terms), passes
	}
	if best, passes := s.bestTest(types, yes, s.counts); passes != nil {
		return s.quantify(best, types, false, terms), passes
	}
	best, passes := s.bestTest(types, yes, s.farCounts)
	if s.isOverBudget() {
		return logic.Truth(false), nil
	}
	return s.quantify(best, types, true, terms), passes
}

func (s separator) facts(a Type) []test {
	return lists.Map(s.atomsOf(a), func(id uint32) test { return test{id, 1} })
}

func (s separator) equalities(a Type) []test {
	return lists.Filter(s.facts(a), func(t test) bool { return s.atomAt(t.subject).symbol() == equalitySymbol })
}

func (s separator) counts(a Type) (tests []test) {
	for child, count := range s.children(a) {
		tests = append(tests, test{uint32(child), uint32(count)})
	}
	return tests
}

func (s separator) farCounts(a Type) []test {
	children := s.set(s.farChildren(s.nodes[a].firstOrder))
	return lists.Map(s.words(children)[1:], func(child uint32) test { return test{child, 1} })
}

// bestTest returns the test of least Gini impurity that some types pass and
// some fail. strongest lists, for each subject, the last test that a type passes.
func (s separator) bestTest(types []Type, yes int, strongest func(Type) []test) (best test, passes []bool) {
	tests := make([][]test, len(types))
	votes := map[test][2]int{}
	for i, a := range types {
		tests[i] = strongest(a)
		s.steps += int64(8 * len(tests[i]))
		for _, t := range tests[i] {
			vote := votes[t]
			vote[bit(i < yes)]++
			votes[t] = vote
		}
	}
	sorted := slices.SortedFunc(maps.Keys(votes), func(a, b test) int {
		return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(b.count, a.count))
	})
	least, pass := float64(len(types)), [2]int{}
	for i, t := range sorted {
		if i > 0 && t.subject != sorted[i-1].subject {
			pass = [2]int{}
		}
		pass[0], pass[1] = pass[0]+votes[t][0], pass[1]+votes[t][1]
		if pass[0]+pass[1] == len(types) {
			continue
		}
		if mixed := impurity(pass[0], pass[1]) + impurity(len(types)-yes-pass[0], yes-pass[1]); mixed < least {
			best, least = t, mixed
		}
	}
	if best == (test{}) {
		return best, nil
	}
	for _, passed := range tests {
		passes = append(passes, slices.ContainsFunc(passed, func(t test) bool {
			return t.subject == best.subject && t.count >= best.count
		}))
	}
	return best, passes
}

func impurity(a, b int) float64 { return float64(a) * float64(b) / float64(a+b) }

// quantify writes a test on children. It need be right only on the given
// types, which agree at all lower ranks.
func (s separator) quantify(t test, types []Type, far bool, terms []logic.Term) logic.Formula {
	child, last := Type(t.subject), len(terms)
	z, longer := s.bind(terms)
	var parts []logic.Formula
	var fact uint32 // the guard, if it is one atom
	if !far {
		parts = append(parts, s.guard(child, 1<<last-1, longer))
		fact = s.linkingAtom(s.atomicPart(child), 1<<last-1)
	}
	var rivals []Type
	for _, a := range slices.Compact(slices.Sorted(slices.Values(types))) {
		tests := s.counts(a)
		if far {
			tests = append(tests, s.farCounts(a)...)
		}
		for _, t := range tests {
			if rival := Type(t.subject); rival != child && (fact == 0 || s.has(rival, fact)) {
				rivals = append(rivals, rival)
			}
		}
	}
	slices.Sort(rivals)
	parts = append(parts, s.outside(types[0], fact, longer)...)
	body := logic.Conjoin(append(parts, s.separate([]Type{child}, slices.Compact(rivals), longer))...)
	return forms.AtLeast(int(t.count), z, body)
}

// outside says that the last term is none of the others, where the tuple has
// type a and fact, if not 0, does not already rule that out.
func (s separator) outside(a Type, fact uint32, terms []logic.Term) (parts []logic.Formula) {
	last := uint32(len(terms) - 1)
	repeated := uint32(0)
	for _, t := range s.equalities(s.atomicPart(a)) {
		repeated |= 1 << s.atomAt(t.subject).args()[1]
	}
	for i := range last {
		identify := func(position uint32) uint32 {
			if position == last {
				return i
			}
			return position
		}
		if repeated&(1<<i) == 0 && (fact == 0 || s.has(a, s.moveAtom(fact, identify))) {
			parts = append(parts, logic.Compare{Op: logic.Ne, Left: terms[last], Right: terms[i]})
		}
	}
	return parts
}

// guard returns a chain of facts that holds of type a and implies that the
// positions in mask are linked to the others.
func (s separator) guard(a Type, mask uint32, terms []logic.Term) logic.Formula {
	if s.rank(a) == 0 {
		return s.atomFormula(s.linkingAtom(a, mask), terms)
	}
	if s.linked(s.lower(a), mask) {
		return s.guard(s.lower(a), mask, terms)
	}
	child := s.linkingChild(a, mask)
	z, longer := s.bind(terms)
	return forms.Exists(z, s.guard(child, mask, longer), s.guard(child, mask|1<<len(terms), longer))
}

func (s separator) bind(terms []logic.Term) (logic.Var, []logic.Term) {
	z := logic.Var("z" + strconv.Itoa(len(terms)-s.free+1))
	return z, append(slices.Clip(terms), z)
}

func (t *Typer) atomicPart(a Type) Type {
	for t.rank(a) > 0 {
		a = t.lower(a)
	}
	return a
}

func (s separator) has(a Type, id uint32) bool {
	return slices.Contains(s.atomsOf(s.atomicPart(a)), id)
}
