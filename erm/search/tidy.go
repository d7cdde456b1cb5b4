package search

import (
	"cmp"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
)

// tidy makes the changes that need no new literal, while they improve the score: it drops
// parts, writes shared parts once, and moves constants.
func (r *round) tidy(f *feature.Feature, l lens) *feature.Feature { return r.tidyUp(f, l, false) }

// retune tidies f whatever that takes, and returns nil if it is no better for it.
func (r *round) retune(f *feature.Feature) *feature.Feature {
	if next := r.tidyUp(f, plain, true); r.score(next, plain) < r.score(f, plain)-1e-3 {
		return next
	}
	return nil
}

func (r *round) tidyUp(f *feature.Feature, l lens, thorough bool) *feature.Feature {
	for !r.isStopped() {
		for next := f; next != nil; next = r.shrink(f, l) {
			f = next
			r.record(f)
		}
		// In a long formula most constants stay as they are, so moving them gets a share of the work.
		if r.settled[visit{f.ID, l}] || !thorough && r.tuned > r.sifted/4+r.work/8 {
			break
		}
		r.settled[visit{f.ID, l}] = true
		before := r.sifted
		f = r.tune(f, l)
		r.tuned += r.sifted - before
	}
	return f
}

// change is a formula that could replace the present one, and the bits that it would save.
type change struct {
	formula *feature.Feature
	saved   float64
}

// bestChange returns the allowed formula that saves most of those that a job finds at
// each of the places, or nil if none saves anything.
func (r *round) bestChange(places []place, find func(w *worker, p place) []change) *feature.Feature {
	found := make([][]change, len(places))
	r.parallel(len(places), func(w *worker, i int) { found[i] = find(w, places[i]) })
	const least = 1e-3 // so that rounding cannot make the search go in circles
	changes := slices.DeleteFunc(slices.Concat(found...), func(c change) bool { return c.saved < least })
	slices.SortStableFunc(changes, func(a, b change) int { return int(1e3 * (b.saved - a.saved)) })
	for _, c := range changes {
		if r.allows(c.formula) {
			return c.formula
		}
	}
	return nil
}

func everyPart(*feature.Feature) bool { return true }

// shrink returns the best formula that has a part less or a part rewritten, or nil if none is better than f.
func (r *round) shrink(f *feature.Feature, l lens) *feature.Feature {
	score := r.score(f, l)
	return r.bestChange(replacements(f, everyPart), func(w *worker, p place) []change {
		if p.at.Op == feature.Truth {
			return nil
		}
		without := p.without()
		changes := []change{{without[0], score - r.score(without[0], l)}, {without[1], score - r.score(without[1], l)}}
		// A part that tells less than it costs goes, whatever errors it happens to mend. One of
		// the two constants may take its whole clause along, for which it does not answer.
		rest := slices.MaxFunc(changes, func(a, b change) int {
			return cmp.Or(cmp.Compare(a.formula.Bits, b.formula.Bits), cmp.Compare(a.saved, b.saved))
		}).formula
		if l.strict && r.isUneven && (r.errors(f) > 0 || r.errors(rest) == 1) {
			told := r.told(f, without) + r.credit(f, rest)
			changes = append(changes, change{rest, l.weight*float64(f.Bits-rest.Bits) - told})
		}
		for _, other := range append(rewritings(p.at), r.opposites(p.at)...) {
			whole := p.path.Plug(other)
			changes = append(changes, change{whole, score - r.score(whole, l)})
		}
		w.work += int64(len(changes)) * (p.path.Work() + 500)
		return changes
	})
}

func (r *round) priorBits(f *feature.Feature) float64 {
	return r.objective.PriorBits(r.objective.Tally(f.Rows))
}

// credit returns how many bits a formula may tell less than it costs beyond a shorter one.
// The cleaner the labels are, the less likely it is that some of them are a toss-up.
func (r *round) credit(f, shorter *feature.Feature) float64 {
	clean := 2 * (r.objective.ErrorBits(r.objective.Tally(f.Rows)) - tuning.RareBits)
	return r.priorBits(shorter) - r.priorBits(f) + min(max(0, clean), tuning.CleanBits/2)
}

// told returns the bits that a part of f tells of the labels of the examples that it decides.
// Without it, as false and as true, f would be the two given formulas.
func (r *round) told(f *feature.Feature, without [2]*feature.Feature) float64 {
	decided, wrong := without[0].Rows.Xor(without[1].Rows), without[0].Rows.Xor(r.objective.Positive)
	changed := f.Rows.Xor(without[0].Rows)
	decided.AddAll(changed)
	mendable, mended := int32(decided.Common(wrong)), int32(changed.Common(wrong))
	return float64(r.information.Gain(mended, int32(changed.Count())-mended, mendable, int32(decided.Count())-mendable))
}

// opposites returns the atoms that could say what something is, where f says what it is not.
func (r *round) opposites(f *feature.Feature) []*feature.Feature {
	if f.Op != feature.Not || f.Args[0].Op != feature.Holds {
		return nil
	}
	var opposites []*feature.Feature
	for _, atom := range r.space.Stock(f.Table).Atoms {
		if atom.Bits < f.Bits && slices.Equal(atom.Step.Args, f.Args[0].Step.Args) && atom.Rows.Within(f.Rows) {
			opposites = append(opposites, atom)
		}
	}
	return opposites
}

// rewritings returns formulas that say much the same as f, often in fewer words.
func rewritings(f *feature.Feature) []*feature.Feature {
	var others []*feature.Feature
	if f.Op == feature.Exists {
		others = append(others, feature.Negate(f.With(feature.Negate(f.Args[0])))) // every for some
	} else if f.Op == feature.Not && f.Args[0].Op == feature.Exists {
		others = append(others, f.Args[0].With(feature.Negate(f.Args[0].Args[0])))
	}
	if f.Op == feature.Iff {
		a, b := f.Args[0], f.Args[1]
		both, neither := feature.Join(feature.And, a, b), feature.Negate(feature.Join(feature.Or, a, b))
		implied, implies := feature.Join(feature.Or, a, feature.Negate(b)), feature.Join(feature.Or, feature.Negate(a), b)
		return []*feature.Feature{both, neither, implied, implies}
	}
	if !f.Op.IsJunction() {
		return others
	}
	for i, a := range f.Args {
		for k, b := range f.Args[:i] {
			for _, both := range merge(f.Op, a, b) {
				rest := slices.Delete(slices.Delete(slices.Clone(f.Args), i, i+1), k, k+1)
				others = append(others, feature.Join(f.Op, append(rest, both)...))
			}
		}
	}
	return others
}

// filterOf returns the path to the filter of the quantifier, count or sum that f consists of,
// and whether f falls as the filter grows. The path is nil if there is no such filter.
func filterOf(f *feature.Feature) (path feature.Path, filter *feature.Feature, falls bool) {
	for f.Edge == nil {
		isTest := f.Op == feature.Compare && len(f.Args) == 1
		if f.Op != feature.Not && !isTest {
			return nil, nil, false
		}
		falls = falls != (f.Op == feature.Not || f.Order.Holds(-1))
		path, f = path.Into(f, 0), f.Args[0]
	}
	if f.Args[0].Unit != feature.None {
		return nil, nil, false
	}
	return path.Into(f, 0), f.Args[0], falls
}

// merge returns formulas that could stand for two parts of a junction, with what they share written once.
func merge(op feature.Op, a, b *feature.Feature) []*feature.Feature {
	toFirst, first, firstFalls := filterOf(a)
	toSecond, second, secondFalls := filterOf(b)
	if first != nil && second != nil && first.Table == second.Table {
		merged := absorb(op, toFirst, first, feature.Signed(second, firstFalls != secondFalls), firstFalls)
		if len(toFirst) != len(toSecond) || a.Number != b.Number || firstFalls != secondFalls {
			first = feature.Signed(first, firstFalls != secondFalls)
			merged = append(merged, absorb(op, toSecond, second, first, secondFalls)...)
		}
		return merged
	}
	inner := op.Dual()
	ofA, ofB := operands(inner, a), operands(inner, b)
	if len(ofA) == 1 && len(ofB) == 1 {
		return nil
	}
	join := func(parts []*feature.Feature) *feature.Feature {
		return feature.Join(inner, append(slices.Clip(parts), feature.Constant(a.Table, inner == feature.And))...)
	}
	var merged []*feature.Feature
	for i, x := range ofA {
		restOfA := slices.Delete(slices.Clone(ofA), i, i+1)
		for k, y := range ofB {
			restOfB := slices.Delete(slices.Clone(ofB), k, k+1)
			var shared []*feature.Feature
			switch {
			case x.ID == y.ID:
				shared = append(shared, x)
			case areVariants(x, y):
				shared = append(shared, x, y)
			case len(ofA) == 2 && x.Rows.Common(y.Rows) == 0 && x.Rows.Count()+y.Rows.Count() == a.Table.Rows:
				merged = append(merged, feature.Equivalence(x, feature.Signed(join(restOfA), op == feature.And)))
			}
			for _, common := range shared {
				merged = append(merged, feature.Join(inner, common, feature.Join(op, join(restOfA), join(restOfB))))
			}
		}
	}
	return merged
}

// absorb returns the formulas in which the filter at the end of a path has taken in another.
func absorb(op feature.Op, path feature.Path, filter, other *feature.Feature, falls bool) []*feature.Feature {
	if falls {
		op = op.Dual()
	}
	return lists.Map(append(merge(op, filter, other), feature.Join(op, filter, other)), path.Plug)
}

// areVariants reports whether two formulas are thresholds on one term, or quantify over one join.
func areVariants(a, b *feature.Feature) bool {
	switch {
	case a.Op == feature.Not && b.Op == feature.Not:
		return areVariants(a.Args[0], b.Args[0])
	case a.Op == feature.Compare && b.Op == feature.Compare:
		return a.Args[0].ID == b.Args[0].ID && a.Args[0].IsNumeric() && a.Order.Holds(1) == b.Order.Holds(1)
	}
	return a.Op == feature.Exists && b.Op == feature.Exists && a.Edge == b.Edge
}

// operands returns the parts of a junction of the given kind, or else f alone.
func operands(op feature.Op, f *feature.Feature) []*feature.Feature {
	if f.Op == op {
		return f.Args
	}
	return []*feature.Feature{f}
}

// tune moves the constants of f. It finds the best for each as if the others stayed, and
// then makes those moves that still help.
func (r *round) tune(f *feature.Feature, l lens) *feature.Feature {
	by := accurate
	if l.bySide || r.problem.Unlisted {
		by = informative
	}
	var places []place
	feature.Parts(nil, f, func(path feature.Path, part *feature.Feature) {
		if part.Op == feature.Compare || part.Op == feature.Exists {
			places = append(places, instead(path, part, false))
		}
	})
	better := make([]*feature.Feature, len(places))
	r.parallel(len(places), func(w *worker, i int) {
		term := r.measured(places[i].at)
		if term == nil || term.IsWhole() && term.Spread() <= 1 && len(term.Args) == 0 {
			return
		}
		g := r.newGoal(w, f, places[i], lens{weight: l.weight}, sieve.Open)
		if g == nil {
			return
		}
		tuner := fitter{w, g, g.hole, by, 0}
		best := tuner.fit(term)
		for _, other := range append(reshape(term), r.reaggregate(term)...) {
			w.work += int64(4 * other.Table.Rows)
			if other.Unit == feature.Amount && !feature.Sums(r.problem) {
				continue
			}
			// A glance can fall short of a term's best by a good share of what it mends.
			if rough := tuner.glance(other); rough.isFound() &&
				(!best.isFound() || rough.merit > best.merit-g.mendBits*float32(rough.mended)/4) {
				if found := tuner.fit(other); !best.isFound() || found.merit > best.merit {
					best = found
				}
			}
		}
		if best.isFound() {
			better[i] = best.formula()
		}
	})
	for i, p := range slices.Backward(places) { // inner parts first
		if better[i] != nil && better[i].ID != p.at.ID {
			f = r.substitute(f, p.at, better[i], l)
		}
	}
	return f
}

// substitute returns f with one occurrence of a part replaced, if that improves it, and otherwise f.
func (r *round) substitute(f, old, part *feature.Feature, l lens) *feature.Feature {
	best := f
	feature.Parts(nil, f, func(path feature.Path, found *feature.Feature) {
		if found.ID != old.ID {
			return
		}
		r.sifted += path.Work()
		if next := path.Plug(part); r.score(next, l) < r.score(best, l) && r.allows(next) {
			best = next
		}
	})
	return best
}

// relocate returns the formulas in which one part of a junction has moved to another place in its table.
func (r *round) relocate(f *feature.Feature, l lens) *feature.Feature {
	score := r.score(f, l)
	return r.bestChange(replacements(f, everyPart), func(w *worker, from place) []change {
		if len(from.path) == 0 || !from.path[len(from.path)-1].Parent.Op.IsJunction() {
			return nil
		}
		neutral := feature.Constant(from.at.Table, from.path[len(from.path)-1].Parent.Op == feature.And)
		var changes []change
		limit := w.work + r.work/256
		for _, to := range r.extensions(from.path.Plug(neutral)) {
			if w.work > limit {
				break
			}
			if to.at.Table != from.at.Table || to.partTable() != to.at.Table {
				continue
			}
			isNegated := to.path[len(to.path)-1].Parent.Op == feature.Not
			whole := to.path.Plug(feature.Signed(from.at, isNegated))
			if w.work += to.path.Work() + 500; r.score(whole, l) < score {
				changes = append(changes, change{whole, score - r.score(whole, l)})
			}
		}
		return changes
	})
}
