package postclass

// The fewest errors. A function is right on a set of rows just when the set
// holds no obstacle, so the errors are the lightest set that meets them all.
// Clashing pairs form a bipartite graph, whose lightest cover is a minimum cut:
// that settles M. For infinite μ it runs once for each feature that the
// positive rows could share. For finite μ the problem is NP-hard, and branch and
// bound gives up on one row of a disagreement after another.

import (
	"context"
	"math"
	"slices"

	"folearn/internal/bitset"
)

// A fit is a choice of the positive vectors to accept.
type fit struct {
	accepted []*vector
	errors   int
	floor    int // a proved lower bound on the errors of any choice
}

type fitter struct {
	*table
	agreement
	clashes *clashes
	best    fit
}

// searchWork ends branch and bound after some seconds, unless there is a deadline.
const searchWork = 1_000_000_000

func (t *table) bestFit(ctx context.Context) fit {
	f := fitter{table: t, agreement: agreement{ctx, searchWork}, clashes: t.newClashes(), best: fit{errors: math.MaxInt}}
	if _, timed := ctx.Deadline(); timed {
		f.work = math.MaxInt
	}
	everyone := bitset.Full(len(t.yes))
	if t.mu == 0 {
		f.offer(f.relax(everyone))
	} else {
		f.shareOneFeature()
	}
	f.best.floor = f.best.errors
	if t.mu != 0 && t.mu != Infinity {
		floor := f.branch(everyone, nil)
		f.best.floor = min(floor, f.best.errors)
	}
	return f.best
}

func (f *fitter) offer(r relaxation) {
	if r.errors < f.best.errors {
		f.best = fit{errors: r.errors}
		for i := range r.accepted.All {
			f.best.accepted = append(f.best.accepted, f.yes[i])
		}
	}
}

func (f *fitter) shareOneFeature() {
	f.offer(f.relax(bitset.New(len(f.yes))))
	for feature := range f.features {
		allowed, lost := bitset.New(len(f.yes)), 0
		for i, v := range f.yes {
			if v.support.Has(feature) {
				allowed.Add(i)
			} else {
				lost += v.weight
			}
		}
		if lost < f.best.errors {
			f.offer(f.relax(allowed))
		}
	}
}

// A relaxation is the best choice among some allowed vectors, if they need not agree.
type relaxation struct {
	accepted bitset.Set
	errors   int
	spare    []int // by positive vector, the weight that the flow leaves
}

// relax finds a maximum flow from the allowed positive vectors to the negative
// ones that they clash with. It accepts those that spare weight can still reach.
func (f *fitter) relax(allowed bitset.Set) relaxation {
	n := network{
		clashes: f.clashes, room: make([]int, len(f.no)), inflow: make([][]arc, len(f.no)), full: bitset.New(len(f.no)),
	}
	for j, no := range f.clashes.vectors {
		n.room[j] = no.weight
	}
	r := relaxation{spare: make([]int, len(f.yes))}
	for i, yes := range f.yes {
		if allowed.Has(i) {
			r.spare[i] = yes.weight
		} else {
			r.errors += yes.weight
		}
	}
	for before := -1; before < r.errors; {
		before, n.seenYes, n.seenNo = r.errors, bitset.New(len(f.yes)), bitset.New(len(f.no))
		f.work -= len(f.yes) * (4 + len(n.seenNo))
		for i := range allowed.All {
			if r.spare[i] > 0 && !n.seenYes.Has(i) {
				sent := n.push(i, r.spare[i])
				r.spare[i], r.errors = r.spare[i]-sent, r.errors+sent
			}
		}
	}
	r.accepted = n.seenYes
	return r
}

// disagreement returns a disagreement of the chosen positive vectors and the promised
// supports, as the vectors in it. Found is false if there is none.
func (f *fitter) disagreement(chosen bitset.Set, promised []bitset.Set) (members []int, found bool) {
	sets, places := slices.Clone(promised), slices.Collect(chosen.All)
	for _, i := range places {
		sets = append(sets, f.yes[i].support)
	}
	disagreeing := f.disagreeing(sets, bitset.Full(f.features), f.mu)
	for _, at := range disagreeing {
		if at >= len(promised) {
			members = append(members, places[at-len(promised)])
		}
	}
	return members, disagreeing != nil
}

// branch improves f.best among the functions that accept only allowed vectors
// and agree with the promised supports. It returns a lower bound on the errors
// of those that it has not ruled out.
func (f *fitter) branch(allowed bitset.Set, promised []bitset.Set) int {
	allowed = f.keep(allowed, func(s bitset.Set) bool { return !s.Empty() && f.disagreeing(promised, s, f.mu-1) == nil })
	r := f.relax(allowed)
	if r.errors >= f.best.errors {
		return math.MaxInt
	}
	members, found := f.disagreement(r.accepted, promised)
	switch {
	case !found && f.gaveUp():
		return r.errors
	case !found:
		f.offer(r)
		return math.MaxInt
	case members == nil:
		return math.MaxInt // the promises disagree
	}
	bound := f.lowerBound(r, promised)
	if promised == nil && bound < f.best.errors {
		f.offerGreedy(allowed, r)
	}
	slices.SortStableFunc(members, func(i, j int) int { return f.yes[i].support.Count() - f.yes[j].support.Count() })
	open := math.MaxInt
	for _, i := range members {
		if bound >= f.best.errors {
			return math.MaxInt
		}
		if f.gaveUp() {
			return bound
		}
		// Either the rule does without this support, and so without all below it, or it agrees with it.
		rest := f.keep(allowed, func(s bitset.Set) bool { return !s.Within(f.yes[i].support) })
		open = min(open, f.branch(rest, promised))
		promised = append(slices.Clip(promised), f.yes[i].support)
	}
	return max(bound, open)
}

// keep returns the allowed vectors whose supports pass a test.
func (f *fitter) keep(allowed bitset.Set, test func(support bitset.Set) bool) bitset.Set {
	kept := slices.Clone(allowed)
	for i := range allowed.All {
		if !test(f.yes[i].support) {
			kept.Delete(i)
		}
	}
	return kept
}

// lowerBound raises the bound of a relaxation: each disagreement costs the least spare
// weight of its members, which is then spent.
func (f *fitter) lowerBound(r relaxation, promised []bitset.Set) int {
	bound, spare := r.errors, slices.Clone(r.spare)
	for bound < f.best.errors {
		members, _ := f.disagreement(bitset.Where(spare, func(weight int) bool { return weight > 0 }), promised)
		if members == nil {
			break
		}
		least := spare[slices.MinFunc(members, func(i, j int) int { return spare[i] - spare[j] })]
		for _, i := range members {
			spare[i] -= least
		}
		bound += least
	}
	return bound
}

// offerGreedy offers a greedy choice: the vectors with the most features first, each
// if it agrees with those before.
func (f *fitter) offerGreedy(allowed bitset.Set, r relaxation) {
	order := slices.Collect(r.accepted.And(allowed).All)
	slices.SortStableFunc(order, func(i, j int) int { return f.yes[j].support.Count() - f.yes[i].support.Count() })
	kept := bitset.New(len(f.yes))
	var sets []bitset.Set
	for _, i := range order {
		if s := f.yes[i].support; f.disagreeing(sets, s, f.mu-1) == nil && !f.gaveUp() {
			kept.Add(i)
			sets = append(sets, s)
		}
	}
	f.offer(f.relax(kept))
}
