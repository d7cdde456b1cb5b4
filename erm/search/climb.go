package search

import (
	"cmp"
	"math"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
	"folearn/logic"
)

// climb extends a formula while that improves its score, and returns the last.
func (r *round) climb(f *feature.Feature, l lens) *feature.Feature {
	start := f
	for f = r.tidy(f, l); ; {
		if l == plain {
			r.adopt(f)
		}
		f = r.unfoldParts(f)
		if r.visited[visit{f.ID, l}] || r.isStopped() || r.budget.hope == 0 || l != plain && r.errors(f) == 0 ||
			l == eager && !r.mayEndFlawless(start, f) {
			return f
		}
		r.visited[visit{f.ID, l}] = true
		isLeading := f == r.best && l == plain
		r.lead, r.isLeading = 0, isLeading
		drafts := r.extend(f, l)
		if r.isLeading = false; isLeading {
			r.noteErrors()
		}
		next := r.choose(f, drafts, l)
		if next == nil && isLeading {
			r.budget.hope = r.hopeWhenStuck(f)
		}
		if next != nil && l.covers != 0 && r.score(next, drafting) >= r.score(f, drafting) {
			return f // the new clause tells too little, so what is left looks like noise
		}
		// A detour goes on only while it makes good progress, once it has had its work.
		if next == nil || !isLeading && l != eager && r.isSpent() && r.labelBits(next, l) > 0.85*r.labelBits(f, l) {
			return cmp.Or(next, f)
		}
		f = next
	}
}

// noteErrors records what the last extension of the best formula has shown of its errors.
func (r *round) noteErrors() {
	t := r.objective.Tally(r.best.Rows)
	lopsided := r.objective.ListBits(t) - r.objective.SideBits(t) // more errors on one side than on the other
	r.hasLead = r.lead > tuning.CleanBits/2
	r.isUneven = r.hasLead || lopsided > tuning.CleanBits/2
	r.extendedAt = r.space.Work
}

// mayEndFlawless reports whether a climb would end with no error at a price that may be
// paid, if it went on mending errors at the price that it has paid so far.
func (r *round) mayEndFlawless(start, now *feature.Feature) bool {
	mended, lost := r.errors(start)-r.errors(now), r.score(now, plain)-r.score(start, plain)
	if lost > 0 && r.sifted > r.limit+r.work {
		return false
	}
	return mended <= 0 || lost*float64(r.errors(start))/float64(mended) <= float64(tuning.CleanBits*(3+r.effort))
}

// choose tidies the most promising drafts, and returns the best result if it is better than f.
func (r *round) choose(f *feature.Feature, drafts []*draft, l lens) *feature.Feature {
	promising := lists.Top[*feature.Feature]{Limit: 1 + r.effort}
	for _, d := range drafts {
		score := r.score(d.whole, l)
		if l.strict && r.isUneven && d.goal.old == nil && !r.problem.Unlisted {
			score = max(score, r.score(f, l)-float64(d.merits[informative])-r.credit(d.whole, f))
		}
		if d.whole.ID != f.ID && score < r.score(f, l)+l.weight*float64(f.Bits)/2 {
			promising.Add(d.whole, float32(-score), d.whole.Rows.Hash())
		}
	}
	best := f
	for i, entry := range promising.Entries {
		next := entry.Item
		if i == 0 {
			next = r.withOthers(next, drafts, l)
		}
		if next = r.tidy(next, l); r.score(next, l) < r.score(best, l)-1e-3 {
			best = next
		}
	}
	if best == f {
		return nil
	}
	return best
}

// withOthers makes in f the changes of those drafts that still help, the best first.
func (r *round) withOthers(f *feature.Feature, drafts []*draft, l lens) *feature.Feature {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool {
		return d.goal.depth == 0 || d.merits[d.goal.aim()] <= 0
	})
	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Compare(b.merits[b.goal.aim()], a.merits[a.goal.aim()])
	})
	for _, d := range drafts {
		// A change that has lost much of its worth to an earlier one was another way to the same.
		next := r.substitute(f, d.goal.at, d.goal.path[d.goal.depth:].Plug(d.part), l)
		if r.score(f, l)-r.score(next, l) > 0.8*float64(d.merits[d.goal.aim()]) {
			f = next
		}
	}
	return f
}

// hopeWhenStuck is the hope for a formula to which nothing can be added.
func (r *round) hopeWhenStuck(f *feature.Feature) float64 {
	hope := r.hope(f)
	switch {
	case r.errors(f) == 0 || r.limited && r.errors(f) <= tuning.CleanBits:
		return hope
	case !r.limited:
		return min(hope/32, tuning.ShortBits/2) + min(hope, tuning.CleanBits)/2 // there is little else to try
	case r.leavesNoise():
		return min(hope, 2*tuning.ShortBits) / math.Pow(tuning.Growth, float64(r.effort))
	}
	// A formula that is long already consists of many small effects, and lacks no great one.
	length := max(1, float64(f.Bits)/(2*tuning.ShortBits))
	return hope / (length * length)
}

// leavesNoise reports whether the errors of the best formula are of no use to a further round.
// They are many, and either nothing shows where they lie, or all that could has been tried.
func (r *round) leavesNoise() bool {
	if r.errors(r.best) <= tuning.CleanBits || r.best.Op == feature.Truth && r.limited {
		return false
	}
	if !r.limited && !r.mayBeClean(r.best) {
		return true
	}
	// Small gains on a long formula are patches, which may have covered the traces of a missing part.
	isPatched := r.best.Bits > tuning.ShortBits && r.score(r.best, plain) < r.budget.score
	return !r.hasLead && (r.effort > 0 || !r.isUneven && !isPatched)
}

// isLiteral reports whether a formula has at most one join and no junction.
func isLiteral(f *feature.Feature) bool {
	literal := true
	feature.Walk(f, func(part *feature.Feature) { literal = literal && !part.Op.IsJunction() })
	return literal
}

// extend grows a part beside f, and others beside each part of f and in place of each literal.
func (r *round) extend(f *feature.Feature, l lens) []*draft {
	var whole, parts []place
	for _, op := range []feature.Op{feature.Or, feature.And} {
		switch {
		case l.covers == op.Dual():
		case f.Op == feature.Truth:
			whole = append(whole, instead(nil, f, op == feature.And))
		case r.mayGrow(f):
			whole = append(whole, beside(nil, op, f))
		}
	}
	drafts := r.grow(withoutDebt(r.goals(f, whole, l)), r.scan)
	if f.Op == feature.Truth {
		r.addStarts(drafts)
	}
	if f.Op == feature.Truth || l.covers != 0 {
		return drafts
	}
	parts = replacements(f, isLiteral)
	for _, p := range parts {
		if p.at.Table.Parent() != nil && !p.at.Table.Parent().IsHubs() && p.at.Uses&^(1<<p.at.Table.Depth) != 0 {
			parts = append(parts, p.outward())
		}
	}
	if r.mayGrow(f) {
		parts = append(parts, slices.DeleteFunc(r.extensions(f), func(p place) bool {
			return p.at == f && p.path[0].Parent.Op != feature.Iff
		})...)
	}
	return append(drafts, r.grow(r.goals(f, parts, l), r.scan)...)
}

// withoutDebt makes the goals forget the parts that they replace, so that a new part can start small.
func withoutDebt(goals []*goal) []*goal {
	for _, g := range goals {
		g.debt, g.isFresh = [rankings]float32{}, true
	}
	return goals
}

func (r *round) mayGrow(f *feature.Feature) bool {
	if r.problem.MaxSize == 0 {
		return true
	}
	written, _ := f.Formula()
	return logic.Size(written) < r.problem.MaxSize
}

// complete looks for a formula with no error, in case those of the best one are rare cases of the
// rule. None of them need pay for itself.
func (r *round) complete() {
	// Where many errors outlast a round, a part is missing that patches could only hide.
	isFew := r.effort == 0 || r.errors(r.best) <= tuning.CleanBits
	if r.errors(r.best) > 0 && isFew && r.mayBeClean(r.best) {
		r.adopt(r.tidy(r.climb(r.best, eager), plain))
	}
}

// remeasure tries thresholds on new terms where most errors could be mended.
func (r *round) remeasure(f *feature.Feature) *feature.Feature {
	if !feature.Counts(r.problem) {
		return nil
	}
	places := replacements(f, func(part *feature.Feature) bool {
		isNumeric := false
		feature.Walk(part, func(inner *feature.Feature) { isNumeric = isNumeric || inner.Edge != nil || inner.IsNumeric() })
		return isNumeric || part == f
	})
	if r.mayGrow(f) && f.Op != feature.Truth {
		places = append(places, beside(nil, feature.Or, f), beside(nil, feature.And, f))
	}
	goals := r.goals(f, places, plain)
	// What a part could save: its errors, and the bits of the part that it replaces.
	hope := func(g *goal) float32 { return float32(g.hope)*g.mendBits + f.Bits - g.base.Bits }
	slices.SortStableFunc(goals, func(a, b *goal) int { return cmp.Compare(hope(b), hope(a)) })
	goals = goals[:min(len(goals), 2+r.effort)]
	work := max(min(r.work, r.budget.patience(r.spent())), tuning.FirstWork) / 2 / int64(max(1, len(goals)))
	return r.choose(f, r.grow(goals, func(w *worker, s *site) *offers { return r.measure(w, s, work) }), plain)
}

// regroup moves one part of f to another place.
func (r *round) regroup(f *feature.Feature) *feature.Feature {
	if moved := r.relocate(f, plain); moved != nil {
		if next := r.tidy(moved, plain); r.score(next, plain) < r.score(f, plain)-1e-3 {
			return next
		}
	}
	return nil
}

// regrow grows each compound part of f anew, given the rest.
func (r *round) regrow(f *feature.Feature) *feature.Feature {
	for _, p := range replacements(f, func(part *feature.Feature) bool { return !isLiteral(part) || part == f }) {
		if r.isSpent() {
			return nil
		}
		goals := withoutDebt(r.goals(f, []place{p, instead(p.path, p.at, true)}, plain))
		key := visit{0, plain}
		for _, g := range goals {
			key.formula += g.base.Rows.Hash() ^ g.hole.Open.Hash()<<1 ^ g.table.ID
		}
		if r.visited[key] {
			continue
		}
		r.visited[key] = true
		drafts := r.grow(goals, r.scan)
		if p.at == f {
			r.addStarts(drafts)
		}
		if next := r.choose(f, drafts, plain); next != nil {
			return next
		}
	}
	return nil
}

// addStarts keeps the best of some drafts by each ranking as further starts.
func (r *round) addStarts(drafts []*draft) {
	var best [rankings]lists.Top[*feature.Feature]
	for by := range best {
		best[by].Limit = 1 + 2*r.effort
		for _, d := range drafts {
			best[by].Add(d.whole, d.merits[by], d.whole.Rows.Hash())
		}
	}
	for i := range 1 + 2*r.effort {
		for _, by := range []ranking{pure, informative} {
			if i < len(best[by].Entries) {
				r.starts = append(r.starts, best[by].Entries[i].Item)
			}
		}
	}
}
