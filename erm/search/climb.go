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
		r.isLeading = false
		if isLeading {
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
