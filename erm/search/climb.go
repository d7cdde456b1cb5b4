package search

import (
	"cmp"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
	"folearn/logic"
)

// climb extends a formula while that improves its score, and returns the last.
func (r *round) climb(f *feature.Feature, m metric) *feature.Feature {
	start := f
	f = r.tidy(f, m)
	for {
		if m == trueScore {
			r.adopt(f)
		}
		f = r.unfoldParts(f)
		if r.endsClimb(start, f, m) {
			return f
		}
		r.visited[visit{f.ID, m}] = true
		isLeading := f == r.best && m == trueScore
		drafts := r.extend(f, m, isLeading)
		if isLeading {
			r.noteErrors(drafts)
		}
		next := r.choose(f, drafts, m)
		if next == nil {
			if isLeading {
				r.budget.prospect = r.prospectWhenStuck(f)
			}
			return f
		}
		if m.covers != 0 && r.score(next, drafting) >= r.score(f, drafting) {
			return f // the new clause tells too little, so what is left looks like noise
		}
		// A detour goes on only while it makes good progress, once it has had its work.
		isDetour := !isLeading && m != eager
		if isDetour && r.isSpent() && r.labelBits(next, m) > 0.85*r.labelBits(f, m) {
			return next
		}
		f = next
	}
}

// endsClimb reports whether a climb that has come from start to f should not extend f.
func (r *round) endsClimb(start, f *feature.Feature, m metric) bool {
	switch {
	case r.visited[visit{f.ID, m}] || r.isStopped() || r.budget.prospect == 0:
		return true
	case m == trueScore:
		return false // even a formula with no error may get shorter
	}
	return r.errors(f) == 0 || m == eager && !r.mayEndErrorFree(start, f)
}

// mayEndErrorFree reports whether a climb would end with no error at a price that may be
// paid, if it went on fixing errors at the price that it has paid so far.
func (r *round) mayEndErrorFree(start, now *feature.Feature) bool {
	fixed, lost := r.errors(start)-r.errors(now), r.score(now, trueScore)-r.score(start, trueScore)
	if lost > 0 && r.sifted > r.limit+r.work {
		return false
	}
	return fixed <= 0 || lost*float64(r.errors(start))/float64(fixed) <= float64(tuning.CleanBits*(3+r.effort))
}

// choose tidies the most promising drafts, and returns the best result if it is better than f.
func (r *round) choose(f *feature.Feature, drafts []*draft, m metric) *feature.Feature {
	promising := lists.Top[*feature.Feature]{Limit: 1 + r.effort}
	for _, d := range drafts {
		score := r.score(d.whole, m)
		if m.strict && r.isUneven && d.goal.old == nil && !r.problem.Unlisted {
			score = max(score, r.score(f, m)-float64(d.merits[informative])-r.credit(d.whole, f))
		}
		if d.whole.ID != f.ID && score < r.score(f, m)+m.weight*float64(f.Bits)/2 {
			promising.Add(d.whole, float32(-score), d.whole.Rows.Hash())
		}
	}
	best := f
	for i, entry := range promising.Entries {
		next := entry.Item
		if i == 0 {
			next = r.withOthers(next, drafts, m)
		}
		next = r.tidy(next, m)
		if r.isBetter(next, best, m) {
			best = next
		}
	}
	if best == f {
		return nil
	}
	return best
}

// withOthers makes in f the changes of those drafts that still help, the best first.
func (r *round) withOthers(f *feature.Feature, drafts []*draft, m metric) *feature.Feature {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool {
		return d.goal.depth == 0 || d.merits[d.goal.aim()] <= 0
	})
	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Compare(b.merits[b.goal.aim()], a.merits[a.goal.aim()])
	})
	for _, d := range drafts {
		// A change that has lost much of its worth to an earlier one was another way to the same.
		next := r.substitute(f, d.goal.at, d.goal.path[d.goal.depth:].Plug(d.part), m)
		if r.score(f, m)-r.score(next, m) > 0.8*float64(d.merits[d.goal.aim()]) {
			f = next
		}
	}
	return f
}

// isLiteral reports whether a formula has at most one join and no junction.
func isLiteral(f *feature.Feature) bool {
	return !f.Has(func(part *feature.Feature) bool { return part.Op.IsJunction() })
}

// extend grows a part beside f, and others beside each part of f and in place of each literal.
// If f is the best formula, isLeading gives it more work for opening joins.
func (r *round) extend(f *feature.Feature, m metric, isLeading bool) []*draft {
	var whole []place
	for _, op := range []feature.Op{feature.Or, feature.And} {
		switch {
		case m.covers == op.Dual():
		case f.Op == feature.Truth:
			whole = append(whole, instead(nil, f, op == feature.And))
		case r.mayGrow(f):
			whole = append(whole, beside(nil, op, f))
		}
	}
	drafts := r.grow(fromScratch(r.goals(f, whole, m)), r.scan, isLeading)
	if f.Op == feature.Truth {
		r.addStarts(drafts)
	}
	if f.Op == feature.Truth || m.covers != 0 {
		return drafts
	}
	parts := replacements(f, isLiteral)
	for _, p := range parts {
		usesAncestor := p.at.Uses&^(1<<p.at.Table.Depth) != 0
		if usesAncestor && hasOuterRows(p.at.Table) {
			parts = append(parts, p.outward())
		}
	}
	if r.mayGrow(f) {
		parts = append(parts, slices.DeleteFunc(r.extensions(f), func(p place) bool {
			return p.at == f && p.path[0].Parent.Op != feature.Iff
		})...)
	}
	return append(drafts, r.grow(r.goals(f, parts, m), r.scan, isLeading)...)
}

// fromScratch makes the goals forget the parts that they replace, so that a new part can start small.
func fromScratch(goals []*goal) []*goal {
	for _, g := range goals {
		g.oldMerits, g.isFresh = [rankings]float32{}, true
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
