package game

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/forms"
	"folearn/logic"
)

// A formula that holds of one position and of none of its rivals is a
// conjunction. Each conjunct is a literal or one of Spoiler's moves, chosen
// greedily to rule out the most rivals. Ties are broken in several ways, and
// the shortest sentence is kept.

const (
	mostAtoms = 20_000
	attempts  = 12
	// Further attempts start only within this many steps.
	attemptSteps = 1 << 21
)

type writer struct {
	*solver
	random *rand.Rand
	size   int
}

func (v *solver) sentence(yes, no []*board, rank int) (logic.Formula, error) {
	check := newChecker(v.ctx, yes, no, rank)
	var best logic.Formula
	for attempt := uint64(0); attempt < attempts && v.steps < attemptSteps; attempt++ {
		w := &writer{solver: v, random: rand.New(rand.NewPCG(attempt, 0))}
		var f logic.Formula
		if attempt%2 == 0 {
			f = w.cases(yes, no, rank)
		} else {
			f = negate(w.cases(no, yes, rank))
		}
		if v.err != nil {
			break
		}
		f = check.shorten(f)
		if best == nil || length(f) < length(best) {
			best = f
		}
	}
	if best == nil {
		return nil, v.err
	}
	best = logic.Rewrite(best, withGuards)
	if ok, err := check.separates(best); err != nil || !ok {
		return nil, cmp.Or(err, fmt.Errorf("internal error: %v does not separate the structures", best))
	}
	return best, nil
}

// withGuards writes forall z (!a | !b | φ) as forall z (a & b -> φ), and without φ as !exists z (a & b).
func withGuards(n logic.Node) logic.Node {
	f, ok := n.(logic.Forall)
	if !ok {
		return n
	}
	var guards, rest []logic.Formula
	for _, part := range logic.Disjuncts(f.Body) {
		if not, ok := part.(logic.Not); ok && logic.Rank(not) == 0 {
			guards = append(guards, not.Body)
		} else {
			rest = append(rest, part)
		}
	}
	switch {
	case len(guards) == 0:
		return f
	case len(rest) == 0:
		return logic.Not{Body: logic.Exists{Vars: f.Vars, Body: logic.Conjoin(guards...)}}
	}
	return logic.Forall{Vars: f.Vars, Body: logic.Implies{If: logic.Conjoin(guards...), Then: logic.Disjoin(rest...)}}
}

// length counts the nodes of f.
func length(f logic.Formula) (n int) {
	logic.Walk(f, func(logic.Node) bool { n++; return true })
	return n
}

// cases returns a disjunction with one case for each of yes.
func (w *writer) cases(yes, no []*board, rank int) logic.Formula {
	rivals := lists.Map(no, func(b *board) position { return position{board: b} })
	var cases []logic.Formula
	for _, b := range yes {
		f := w.separate(position{board: b}, rivals, rank, nil)
		if !slices.ContainsFunc(cases, func(g logic.Formula) bool { return logic.Equal(f, g) }) {
			cases = append(cases, f)
		}
	}
	return logic.Disjoin(cases...)
}

// separate returns a formula in vars that holds of p and of no rival. Each
// rival differs from p at the given rank.
func (w *writer) separate(p position, rivals []position, rank int, vars []logic.Var) logic.Formula {
	parts, rivals := w.literals(p, rivals, vars)
	for len(rivals) > 0 && w.err == nil {
		var part logic.Formula
		if w.isFull(len(vars)) {
			part, rivals = w.lift(p, rivals, rank, vars)
		} else {
			part, rivals = w.quantify(p, rivals, rank, vars)
		}
		parts = append(parts, part)
	}
	w.size += len(parts)
	if w.size > mostAtoms && w.err == nil {
		w.err = ErrTooLarge
	}
	return logic.Conjoin(parts...)
}

// literals rules out the rivals whose atoms are not those of p, and returns the others.
func (w *writer) literals(p position, rivals []position, vars []logic.Var) (parts []logic.Formula, alike []position) {
	own := p.atoms(p.tuple)
	var differences [][]atom
	for _, q := range rivals {
		w.spend(64 * len(vars))
		other := q.atoms(q.tuple)
		if d := append(onlyIn(own, other), onlyIn(other, own)...); len(d) > 0 {
			differences = append(differences, d)
		} else {
			alike = append(alike, q)
		}
	}
	for len(differences) > 0 {
		votes := map[atom]int{}
		for _, d := range differences {
			for _, a := range d {
				votes[a]++
			}
		}
		best := slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b atom) int { return votes[a] - votes[b] })
		literal := w.atomFormula(best, logic.Terms(vars...))
		if !slices.Contains(own, best) {
			literal = logic.Negate(literal)
		}
		parts = append(parts, literal)
		differences = slices.DeleteFunc(differences, func(d []atom) bool { return slices.Contains(d, best) })
	}
	return parts, alike
}

func (v *solver) atomFormula(a atom, terms []logic.Term) logic.Formula {
	args := lists.Map(a.places(), func(place byte) logic.Term { return terms[place] })
	return v.vocabulary.Symbols.All[binary.BigEndian.Uint32([]byte(a))].Of(args)
}

// lift frees the variable without which the most rivals still differ from p.
// It returns a formula that rules those out, and the others.
func (w *writer) lift(p position, rivals []position, rank int, vars []logic.Var) (logic.Formula, []position) {
	var best int
	var beaten, left []position
	for i := range vars {
		var differ, same []position
		own := w.typeOf(p.board, rank, without(p.tuple, i))
		for _, q := range rivals {
			if shorter := without(q.tuple, i); w.typeOf(q.board, rank, shorter) != own {
				differ = append(differ, position{q.board, shorter})
			} else {
				same = append(same, q)
			}
		}
		if len(differ) > len(beaten) {
			best, beaten, left = i, differ, same
		}
	}
	return w.separate(position{p.board, without(p.tuple, best)}, beaten, rank, without(vars, best)), left
}

// quantify returns a quantified formula that rules out some rivals, and the others.
func (w *writer) quantify(p position, rivals []position, rank int, vars []logic.Var) (logic.Formula, []position) {
	t := w.bestTest(p, rivals, rank)
	if w.err != nil {
		return logic.Truth(true), nil
	}
	z, witness := freshVar(vars), t.passing.by[t.child][0]
	place := t.passing.place(t.passing.tuple, witness)
	seen := map[child]bool{t.child: true}
	var others []position
	for _, q := range t.failing {
		for _, c := range slices.Sorted(maps.Keys(q.by)) {
			if !seen[c] {
				seen[c] = true
				others = append(others, position{q.board, inserted(q.tuple, place, q.by[c][0])})
			}
		}
	}
	chosen, longer := position{t.passing.board, inserted(t.passing.tuple, place, witness)}, inserted(vars, place, z)
	rest := w.separate(chosen, others, t.rank-1, longer)
	f := forms.AtLeast(t.count, z, append(w.inequalities(chosen, place, longer, logic.Conjuncts(rest)), rest)...)
	if t.negated {
		f = negate(f)
	}
	return f, t.left
}

// inequalities says that the variable at place is none of the others, where
// the literals among parts do not already fail for a repeated element.
func (w *writer) inequalities(p position, place int, vars []logic.Var, parts []logic.Formula) (all []logic.Formula) {
	holding := p.atoms(p.tuple)
	for i, v := range vars {
		repeated := slices.Clone(p.tuple)
		repeated[place] = repeated[i]
		rulesOut := func(a atom) bool {
			f := w.atomFormula(a, logic.Terms(vars...))
			return slices.ContainsFunc(parts, func(g logic.Formula) bool { return logic.Equal(f, g) }) && !p.holds(a, repeated)
		}
		if i != place && !slices.ContainsFunc(holding, rulesOut) {
			all = append(all, logic.Compare{Op: logic.Ne, Left: vars[place], Right: v})
		}
	}
	return all
}

// holds reports whether a holds of tuple, which may repeat elements.
func (b *board) holds(a atom, tuple []element) bool {
	first := []byte(a)
	for i := 4; i < len(first); i++ {
		first[i] = byte(slices.Index(tuple, tuple[first[i]]))
	}
	return slices.Contains(b.atoms(tuple), atom(first))
}

func freshVar(used []logic.Var) logic.Var {
	for i := 1; ; i++ {
		if z := logic.Var("z" + strconv.Itoa(i)); !slices.Contains(used, z) {
			return z
		}
	}
}

// negate moves the negation of f down to its atoms.
func negate(f logic.Formula) logic.Formula {
	switch f := f.(type) {
	case logic.And:
		return logic.Disjoin(lists.Map(f, negate)...)
	case logic.Or:
		return logic.Conjoin(lists.Map(f, negate)...)
	case logic.Exists:
		return logic.Forall{Vars: f.Vars, Body: negate(f.Body)}
	case logic.Forall:
		return logic.Exists{Vars: f.Vars, Body: negate(f.Body)}
	}
	return logic.Negate(f)
}
