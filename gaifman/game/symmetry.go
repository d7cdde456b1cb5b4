package game

import (
	"math"
	"slices"

	"folearn/gaifman/internal/facts"
	"folearn/gaifman/internal/isomorphism"
	"folearn/internal/lists"
)

// Textbook examples are full of symmetry. Two moves lead to the same type if an
// automorphism exchanges them and fixes the pebbles, so only one is played.
// Looking for automorphisms may take only a fraction of what it could save.

// symmetryFrom is the size of a game tree from which the look pays. The tests lower it.
var symmetryFrom = 1e6

// forIsomorphism returns b as the isomorphism test takes it.
func (b *board) forIsomorphism() isomorphism.Structure {
	all := slices.Clone(b.nullary)
	for e, list := range b.at {
		all = append(all, lists.Filter(list, func(f facts.Fact) bool { return f.Args[0] == element(e) })...)
	}
	return isomorphism.New(len(b.at), all)
}

// allowance returns a budget of so many steps, which count as the solver's too.
func (v *solver) allowance(left int) isomorphism.Budget {
	const cost = 4 // of one of its steps, in the solver's
	return func(steps int) bool {
		left -= cost * steps
		return left >= 0 && v.spend(cost*steps)
	}
}

// areIsomorphic may miss an isomorphism that is hard to find.
func (v *solver) areIsomorphic(a, b *board) bool {
	spend := v.allowance(mostSteps / 16)
	return len(a.at) == len(b.at) && isomorphism.Exists(spend, a.graph().SingleOut(spend), b.graph().SingleOut(spend))
}

// alike returns, for each element, one that is no greater and extends tuple to the same type.
func (v *solver) alike(b *board, rank int, tuple []element) []element {
	if rank < 3 || v.rules.Pebbles > 0 {
		return b.twin
	}
	tree := math.Pow(float64(b.twinClasses), float64(rank))
	if tree < symmetryFrom {
		return b.twin
	}
	spend := v.allowance(int(min(max(tree, 1e6)/8, mostSteps/16)))
	pebbled := b.graph().SingleOut(spend, tuple...)
	after := map[element]isomorphism.Structure{}
	with := func(z element) isomorphism.Structure {
		if _, known := after[z]; !known {
			after[z] = pebbled.SingleOut(spend, z)
		}
		return after[z]
	}
	alike := slices.Clone(b.twin)
	firsts := map[uint64][]element{} // the least element of each orbit, by colour
	for z := range element(len(alike)) {
		if b.twin[z] != z || slices.Contains(tuple, z) || !spend(1) {
			continue
		}
		colour := pebbled.Colour(z)
		isImage := func(first element) bool { return spend(len(alike)) && isomorphism.Exists(spend, with(first), with(z)) }
		if i := slices.IndexFunc(firsts[colour], isImage); i >= 0 {
			alike[z] = firsts[colour][i]
		} else {
			firsts[colour] = append(firsts[colour], z)
		}
	}
	for z, twin := range b.twin {
		alike[z] = alike[twin]
	}
	return alike
}
