package search

import (
	"cmp"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
)

// tidy makes the changes that need no new literal, while they improve the score: it drops
// parts, writes shared parts once, and moves constants.
func (r *round) tidy(f *feature.Feature, m metric) *feature.Feature { return r.tidyUp(f, m, false) }

// retune tidies f whatever that takes, and returns nil if it is no better for it.
func (r *round) retune(f *feature.Feature) *feature.Feature {
	if next := r.tidyUp(f, trueScore, true); r.isBetter(next, f, trueScore) {
		return next
	}
	return nil
}

func (r *round) tidyUp(f *feature.Feature, m metric, thorough bool) *feature.Feature {
	for !r.isStopped() {
		for next := f; next != nil; next = r.shrink(f, m) {
			f = next
			r.record(f)
		}
		// In a long formula most constants stay as they are, so moving them gets a share of the work.
		if r.settled[visit{f.ID, m}] || !thorough && r.tuned > r.sifted/4+r.work/8 {
			break
		}
		r.settled[visit{f.ID, m}] = true
		before := r.sifted
		f = r.tune(f, m)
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
	changes := slices.DeleteFunc(slices.Concat(found...), func(c change) bool { return c.saved < leastGain })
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
func (r *round) shrink(f *feature.Feature, m metric) *feature.Feature {
	score := r.score(f, m)
	return r.bestChange(replacements(f, everyPart), func(w *worker, p place) []change {
		if p.at.Op == feature.Truth {
			return nil
		}
		without := p.without()
		changes := []change{{without[0], score - r.score(without[0], m)}, {without[1], score - r.score(without[1], m)}}
		// A part that tells less than it costs goes, whatever errors it happens to fix. One of
		// the two constants may take its whole clause along, for which it does not answer.
		rest := slices.MaxFunc(changes, func(a, b change) int {
			return cmp.Or(cmp.Compare(a.formula.Bits, b.formula.Bits), cmp.Compare(a.saved, b.saved))
		}).formula
		if m.strict && r.mayFitByChance(f, rest) {
			told := r.told(f, without) + r.credit(f, rest)
			changes = append(changes, change{rest, m.weight*float64(f.Bits-rest.Bits) - told})
		}
		for _, other := range append(rewritings(p.at), r.opposites(p.at)...) {
			whole := p.path.Plug(other)
			changes = append(changes, change{whole, score - r.score(whole, m)})
		}
		w.work += int64(len(changes)) * (p.path.Work() + 500)
		return changes
	})
}

// mayFitByChance reports whether the score could favour f over a shorter formula for what is only chance.
func (r *round) mayFitByChance(f, shorter *feature.Feature) bool {
	if r.objective.IsEstimate {
		return true // the score counts each drawn negative many times
	}
	return r.isUneven && (r.errors(f) > 0 || r.errors(shorter) == 1)
}

func (r *round) priorBits(f *feature.Feature) float64 {
	return r.objective.PriorBits(r.objective.Tally(f.Rows))
}

// credit returns how many bits a formula may tell less than it costs beyond a shorter one.
// The cleaner the labels are, the less likely it is that some of them are a toss-up.
func (r *round) credit(f, shorter *feature.Feature) float64 {
	if r.objective.IsEstimate {
		// The score is no guard here, so a part must pay its full price.
		return (tuning.FormulaWeight - 1) * float64(f.Bits-shorter.Bits)
	}
	clean := 2 * (r.objective.ErrorBits(r.objective.Tally(f.Rows)) - tuning.RareBits)
	return r.priorBits(shorter) - r.priorBits(f) + min(max(0, clean), tuning.CleanBits/2)
}

// told returns the bits that a part of f tells of the labels of the examples that it decides.
// Without it, as false and as true, f would be the two given formulas.
func (r *round) told(f *feature.Feature, without [2]*feature.Feature) float64 {
	decided, wrong := without[0].Rows.Xor(without[1].Rows), without[0].Rows.Xor(r.objective.Positive)
	changed := f.Rows.Xor(without[0].Rows)
	decided.AddAll(changed)
	fixable, fixed := int32(decided.Common(wrong)), int32(changed.Common(wrong))
	return float64(r.information.Gain(fixed, int32(changed.Count())-fixed, fixable, int32(decided.Count())-fixable))
}

// tune moves the constants of f. It finds the best for each as if the others stayed, and
// then makes those moves that still help.
func (r *round) tune(f *feature.Feature, m metric) *feature.Feature {
	by := accurate
	if m.bySide || r.problem.Unlisted {
		by = informative
	}
	var places []place
	feature.Parts(nil, f, func(path feature.Path, part *feature.Feature) {
		if part.Op == feature.Compare || part.Op == feature.Exists {
			places = append(places, instead(path, part, false))
		}
	})
	better := make([]*feature.Feature, len(places))
	r.parallel(len(places), func(w *worker, i int) { better[i] = r.tunePart(w, f, places[i], m, by) })
	for i, p := range slices.Backward(places) { // inner parts first
		if better[i] != nil && better[i].ID != p.at.ID {
			f = r.substitute(f, p.at, better[i], m)
		}
	}
	return f
}

// tunePart returns the best comparison for a place in f, of its term or a similar one. It may return nil.
func (r *round) tunePart(w *worker, f *feature.Feature, p place, m metric, by ranking) *feature.Feature {
	term := r.measured(p.at)
	if term == nil || isBinary(term) && len(term.Args) == 0 {
		return nil
	}
	g := r.newGoal(w, f, p, metric{weight: m.weight}, sieve.Open)
	if g == nil {
		return nil
	}
	tuner := fitter{w, g, g.hole, by}
	best := tuner.fit(term)
	for _, other := range append(reshape(term), r.reaggregate(term)...) {
		w.work += int64(4 * other.Table.Rows)
		if other.Unit == feature.Amount && !feature.Sums(r.problem) {
			continue
		}
		rough := tuner.fitRoughly(other)
		// A rough fit can fall short of a term's best by a good share of what it fixes.
		if !rough.isFound() || best.isFound() && rough.merit <= best.merit-g.fixBits*float32(rough.fixed)/4 {
			continue
		}
		if found := tuner.fit(other); !best.isFound() || found.merit > best.merit {
			best = found
		}
	}
	if !best.isFound() {
		return nil
	}
	return best.formula()
}

// substitute returns f with one occurrence of a part replaced, if that improves it, and otherwise f.
func (r *round) substitute(f, old, part *feature.Feature, m metric) *feature.Feature {
	best := f
	feature.Parts(nil, f, func(path feature.Path, found *feature.Feature) {
		if found.ID != old.ID {
			return
		}
		r.sifted += path.Work()
		if next := path.Plug(part); r.score(next, m) < r.score(best, m) && r.allows(next) {
			best = next
		}
	})
	return best
}

// relocate returns the formulas in which one part of a junction has moved to another place in its table.
func (r *round) relocate(f *feature.Feature, m metric) *feature.Feature {
	score := r.score(f, m)
	return r.bestChange(replacements(f, everyPart), func(w *worker, from place) []change {
		if !from.path.ParentOp().IsJunction() {
			return nil
		}
		neutral := feature.Constant(from.at.Table, from.path.ParentOp() == feature.And)
		var changes []change
		limit := w.work + r.work/256
		for _, to := range r.extensions(from.path.Plug(neutral)) {
			if w.work > limit {
				break
			}
			if to.at.Table != from.at.Table || to.partTable() != to.at.Table {
				continue
			}
			whole := to.path.Plug(feature.Signed(from.at, to.path.ParentOp() == feature.Not))
			w.work += to.path.Work() + 500
			if r.score(whole, m) < score {
				changes = append(changes, change{whole, score - r.score(whole, m)})
			}
		}
		return changes
	})
}
