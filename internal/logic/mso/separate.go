package mso

// A formula that tells some types from others: a decision tree whose tests are Spoiler's winning moves.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/forms"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// test is a formula about slots, together with its predicate.
type test struct {
	formula    logic.Formula
	holds      predicate
	rank, size int
}

func newTest(f logic.Formula, holds predicate) *test {
	return &test{f, holds, logic.Rank(f), logic.Size(f)}
}

func (x *test) not() *test { return &test{logic.Negate(x.formula), x.holds.not(), x.rank, x.size} }

func conjoined(parts []*test) predicate {
	return allOf(lists.Map(parts, func(x *test) predicate { return x.holds })...)
}

func countPassing(types []Type, holds predicate) (passing int) {
	for _, t := range types {
		passing += bit(holds(t))
	}
	return passing
}

type separator struct {
	*Typer
	labels  [][]bool // by atom, the classes in which it holds
	byScope map[slotSet][]*test
	free    slotSet // the example and the parameters
	terms   [slotCount]logic.Term
}

// Separate returns a formula about x that holds in the types yes and fails in the types no. They
// must differ, and come from [Typer.Types] with one rank and these parameters. The formula has at most
// that rank. It builds on the hint, if that is not nil, where the hint helps and stays within those bounds.
func (t *Typer) Separate(
	yes, no []Type, x logic.Var, params []structure.Element, hint logic.Formula,
) (f logic.Formula, err error) {
	defer abort.Catch(&err)
	t.ctx = context.Background()
	s := &separator{Typer: t, byScope: map[slotSet][]*test{}, free: 1<<(firstParam+len(params)) - 1<<exampleSlot}
	s.terms = [slotCount]logic.Term{logic.Var("z2"), logic.Var("z1"), x}
	for i, e := range params {
		s.terms[firstParam+i] = logic.Text(t.document.Structure().Name(e))
	}
	s.labels = lists.Map(t.atoms, t.classesWith)
	f = s.decide(yes, no, nil)
	if hint == nil || len(yes) == 0 || len(no) == 0 {
		return f, nil
	}
	if holds := t.predicateOf(hint, x, params); holds != nil && logic.Rank(hint) <= t.rank(yes[0]) {
		if patched := s.branchOn(newTest(hint, holds), yes, no, nil); logic.Size(patched) <= logic.Size(f) {
			f = patched
		}
	}
	return f, nil
}

// literals returns the atoms about some slots, and their negations.
func (s *separator) literals(scope slotSet) []*test {
	if known, ok := s.byScope[scope]; ok {
		return known
	}
	kinds := []links{childLink, orderLink}
	if s.document.IsTree() {
		kinds = []links{childLink, nextLink, orderLink}
	}
	var atoms []*test
	eachBit(scope, func(from int) {
		for i, atom := range s.atoms {
			label := logic.Substitute(atom, map[logic.Var]logic.Term{labelVar: s.terms[from]})
			atoms = append(atoms, newTest(label, s.labelled(s.labels[i], from)))
		}
		eachBit(scope&^(1<<from), func(to int) {
			for _, link := range kinds {
				atoms = append(atoms, s.link(from, link, to))
			}
			if from < to {
				atoms = append(atoms, s.link(from, sameLink, to))
			}
		})
	})
	s.byScope[scope] = append(atoms, lists.Map(atoms, (*test).not)...)
	return s.byScope[scope]
}

// link returns the test for one link between two slots.
func (s *separator) link(from slotNumber, link links, to slotNumber) *test {
	args := []logic.Term{s.terms[from], s.terms[to]}
	var f logic.Formula
	switch {
	case link == sameLink:
		f = logic.Compare{Op: logic.Eq, Left: args[0], Right: args[1]}
	case link == orderLink:
		f = logic.Compare{Op: logic.Lt, Left: args[0], Right: args[1]}
	case link == nextLink:
		f = logic.Atom{Relation: document.Next, Args: args}
	case s.document.IsTree():
		f = logic.Atom{Relation: document.Child, Args: args}
	default:
		f = logic.Atom{Relation: document.Succ, Args: args}
	}
	return newTest(f, s.linked(from, link, to))
}

func (s *separator) scopeOf(t Type) (scope slotSet) {
	for slot := range slotCount {
		scope |= bit(s.mark(t, slot) != 0) << slot
	}
	return scope
}

// moves returns a few tests that a passes and b fails, of the least rank above 0 that has any.
func (s *separator) moves(a, b Type, each int) (tests []*test) {
	for rank := 1; rank <= s.rank(a) && len(tests) == 0; rank++ {
		a, b := s.at(rank, a), s.at(rank, b)
		tests = slices.Concat(s.witnesses(a, b, each), lists.Map(s.witnesses(b, a, each), (*test).not))
	}
	return tests
}

// witnesses returns tests that some option of a is like no option of b.
func (s *separator) witnesses(a, b Type, most int) (tests []*test) {
	others := lists.Map(s.options(b), func(option uint32) Type { return Type(option) })
	own := lists.Filter(s.options(a), func(option uint32) bool { return !slices.Contains(others, Type(option)) })
	// An element that is next to a marked one makes for a short test that is quick to evaluate.
	slices.SortStableFunc(own, func(p, q uint32) int { return s.nearness(Type(q)) - s.nearness(Type(p)) })
	for _, option := range own[:min(most, len(own))] {
		rank, parts := s.rank(a), s.describe(Type(option), others)
		f := forms.Exists(s.terms[rank-1].(logic.Var), lists.Map(parts, func(x *test) logic.Formula { return x.formula })...)
		tests = append(tests, &test{f, s.exists(rank, conjoined(parts)), rank, logic.Size(f)})
	}
	return tests
}

// nearness says how closely the newest mark of an option is tied to another.
func (s *separator) nearness(option Type) (nearness int) {
	newest := s.rank(option)
	for slot := newest + 1; slot < slotCount; slot++ {
		if l := s.mark(option, newest).to(slot) | s.mark(option, slot).to(newest); l != sameLink {
			nearness = max(nearness, bit(l&(childLink|nextLink) != 0))
		}
	}
	return nearness
}

// describe returns tests that a passes, and of which each of the others fails one.
func (s *separator) describe(a Type, others []Type) (parts []*test) {
	const movesTried = 3
	own := lists.Filter(s.literals(s.scopeOf(a)), func(x *test) bool { return x.holds(a) })
	for left := others; len(left) > 0; {
		own = lists.Filter(own, func(x *test) bool { return countPassing(left, x.holds) < len(left) })
		choices := own
		if len(own) == 0 {
			choices = s.moves(a, left[0], movesTried)
		}
		var best *test
		most := 0.0
		for _, x := range choices {
			if worth := float64(len(left)-countPassing(left, x.holds)) / float64(max(1, x.size)); worth > most {
				best, most = x, worth
			}
		}
		parts = append(parts, best)
		left = lists.Filter(left, best.holds)
	}
	for i := range slices.Backward(parts) {
		if rest := slices.Delete(slices.Clone(parts), i, i+1); countPassing(others, conjoined(rest)) == 0 {
			parts = rest
		}
	}
	return parts
}

// impurity is the length in nats of the labels of so many types.
func impurity(yes, no int) float64 {
	part := func(n int) float64 { return float64(n) * math.Log(float64(max(1, n))) }
	return part(yes+no) - part(yes) - part(no)
}

// decide chooses among the atoms, a few new moves, and the tests that did well one level up.
func (s *separator) decide(yes, no []Type, earlier []*test) logic.Formula {
	const pairsTried, movesTried, mostKept = 2, 3, 24
	if len(yes) == 0 || len(no) == 0 {
		return logic.Truth(len(yes) > 0)
	}
	tests := slices.Concat(s.literals(s.free), earlier)
	for i := range min(pairsTried, max(len(yes), len(no))) {
		tests = append(tests, s.moves(yes[i*len(yes)/pairsTried], no[i*len(no)/pairsTried], movesTried)...)
	}
	worth := map[*test]float64{}
	for _, x := range tests {
		if p, n := countPassing(yes, x.holds), countPassing(no, x.holds); p+n > 0 && p+n < len(yes)+len(no) {
			gain := impurity(len(yes), len(no)) - impurity(p, n) - impurity(len(yes)-p, len(no)-n)
			worth[x] = (1e-6 + gain) / float64(2+x.size)
		}
	}
	slices.SortStableFunc(tests, func(x, y *test) int { return cmp.Compare(worth[y], worth[x]) })
	kept := lists.Filter(tests[1:], func(x *test) bool { return x.rank > 0 && worth[x] > 0 })
	return s.branchOn(tests[0], yes, no, kept[:min(len(kept), mostKept)])
}

// branchOn decides the types that pass a test, and those that fail it.
func (s *separator) branchOn(x *test, yes, no []Type, tests []*test) logic.Formula {
	among := func(holds predicate) logic.Formula {
		return s.decide(lists.Filter(yes, holds), lists.Filter(no, holds), tests)
	}
	return forms.IfThenElse(x.formula, among(x.holds), among(x.holds.not()))
}
