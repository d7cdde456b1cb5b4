package search

import (
	"cmp"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
)

// run climbs from the given formulas. Wherever it is stuck it tries the other moves, each
// with a share of the work, so that none can starve those after it.
func (r *round) run(given []*feature.Feature) {
	for _, f := range given {
		if r.allows(f) {
			r.adopt(r.tidy(f, trueScore))
		}
	}
	cover := func(op feature.Op) func() {
		return func() { r.cover(op) }
	}
	refine := func(move func(*feature.Feature) *feature.Feature) func() {
		return func() { r.refineLeaders(move) }
	}
	moves := []func(){
		refine(r.retune), r.measureAlone, r.complete, refine(r.regroup), r.shorten, cover(feature.Or), cover(feature.And),
		refine(r.regrow), r.resume, r.measureAnew, r.followSides, r.followStarts,
	}
	if len(given) == 0 {
		r.limit = r.work
		r.cover(feature.Or)
	}
	r.climb(r.best, trueScore)
	for next := 0; next < len(moves); next++ {
		if answer := r.answer(); answer != r.best {
			r.budget.prospect = min(r.budget.prospect, r.prospect(answer)+tuning.CleanBits)
		}
		if r.shouldGiveUp() {
			return
		}
		gainedAt := r.budget.gainedAt
		r.limit = r.sifted + r.work/2
		moves[next]()
		if r.isUneven && r.space.Work-r.extendedAt > r.work+r.extendedAt/4 {
			delete(r.visited, visit{r.best.ID, trueScore}) // the move has opened joins that the best formula may need
		}
		r.climb(r.best, trueScore)
		if r.budget.gainedAt > gainedAt {
			next = -1 // after a real gain, the cheap moves may work again
		}
	}
}

// cover builds a formula anew, from clauses that op joins. They can be no purer than the labels.
func (r *round) cover(op feature.Op) {
	m := metric{weight: tuning.DraftWeight, strict: true, covers: op, purity: tuning.Purity}
	if r.best.Op != feature.Truth && r.errors(r.best)*2*tuning.Purity > r.problem.Sample.Len() {
		m.purity /= 2
	}
	r.detour(feature.Constant(r.space.Root, op == feature.And), m)
}

// detour climbs with another metric, and then with the true score from where that has ended.
func (r *round) detour(start *feature.Feature, m metric) {
	end := r.climb(start, m)
	// If a cover errs far less than the best formula, tidying must not drop its last clauses too soon.
	isPromising := m.covers != 0 && r.mayBeClean(end) && r.errors(end) < r.errors(r.best)/2
	if isPromising && r.errors(r.tidy(end, trueScore)) > r.errors(end) {
		end = r.climb(end, eager)
	}
	end = r.tidy(end, trueScore)
	r.adopt(end)
	if end != r.best && end.Op != feature.Truth && r.best.Op != feature.Truth {
		r.climb(end, trueScore)
	}
}

// refineLeaders makes a move on the best formula, and on a longer one with no error.
func (r *round) refineLeaders(move func(*feature.Feature) *feature.Feature) {
	for _, f := range slices.Compact(withoutNil([]*feature.Feature{r.best, r.errorFree()})) {
		if next := move(f); next != nil {
			r.climb(next, trueScore)
			return
		}
	}
}

// shorten looks for a term that says at once what a formula with no error spells out case by case.
func (r *round) shorten() {
	if f := r.errorFree(); f != nil {
		if next := r.remeasure(f); next != nil {
			r.climb(next, trueScore)
		}
	}
}

// measureAlone looks for one term whose threshold explains the labels, where the best formula may
// be a patchwork for that. [round.measureAnew] starts from the patches, which crowd such a term out.
func (r *round) measureAlone() {
	lacksSomething := r.errors(r.best) > 0 && r.isUneven
	if r.hasMeasuredAlone || !lacksSomething || !hasSeveralNumbers(r.best) {
		return
	}
	r.hasMeasuredAlone = true
	began, gainedAt := r.spent(), r.budget.gainedAt
	if f := r.remeasure(feature.Constant(r.space.Root, false)); f != nil {
		r.climb(f, trueScore)
	}
	if r.budget.gainedAt == gainedAt {
		r.budget.excused += r.spent() - began // that failure says nothing about refining the best formula
	}
}

func hasSeveralNumbers(f *feature.Feature) bool {
	terms := 0
	feature.Walk(f, func(part *feature.Feature) {
		if part.IsNumeric() && part.Op != feature.Lookup {
			terms++
		}
	})
	return terms >= 2
}

// measureAnew looks for a term whose threshold fixes errors of the best formula.
func (r *round) measureAnew() {
	if r.errors(r.best) > 0 {
		r.climb(cmp.Or(r.remeasure(r.best), r.best), trueScore)
	}
}

// resume climbs from the best formula without arithmetic. Arithmetic can do a little better by
// chance, and then hide the parts that need work.
func (r *round) resume() { r.climb(r.bestWithoutArithmetic, trueScore) }

// hasArithmetic reports whether a formula calculates with numbers, beyond counts and sums.
func hasArithmetic(f *feature.Feature) bool {
	switch f.Op {
	case feature.Add, feature.Sub, feature.Mul, feature.Div, feature.Mean, feature.Min, feature.Max:
		return f.Args[0].Unit != feature.Date
	}
	return slices.ContainsFunc(f.Args, hasArithmetic)
}

// followSides looks for parts that make the errors of the best formula likelier, though they fix none yet.
func (r *round) followSides() {
	if r.errors(r.best) > 0 {
		r.detour(r.best, sides)
	}
}

// followStarts climbs from the other promising first parts, until one leads to a better formula.
func (r *round) followStarts() {
	for before := r.best; len(r.starts) > 0 && r.best == before && !r.isSpent(); {
		start := r.starts[0]
		r.starts = r.starts[1:]
		r.detour(start, sides)
	}
}

// complete looks for a formula with no error, in case those of the best one are rare cases of the
// rule. None of them need pay for itself.
func (r *round) complete() {
	// Where many errors outlast a round, a part is missing that patches could only hide.
	isFew := r.effort == 0 || r.errors(r.best) <= tuning.CleanBits
	if r.errors(r.best) > 0 && isFew && r.mayBeClean(r.best) {
		r.adopt(r.tidy(r.climb(r.best, eager), trueScore))
	}
}

// remeasure tries thresholds on new terms where most errors could be fixed.
func (r *round) remeasure(f *feature.Feature) *feature.Feature {
	if !feature.Counts(r.problem) {
		return nil
	}
	couldBeMeasured := func(part *feature.Feature) bool { return part.Edge != nil || part.IsNumeric() }
	places := replacements(f, func(part *feature.Feature) bool { return part == f || part.Has(couldBeMeasured) })
	if r.mayGrow(f) && f.Op != feature.Truth {
		places = append(places, beside(nil, feature.Or, f), beside(nil, feature.And, f))
	}
	goals := r.goals(f, places, trueScore)
	// What a part could save: its errors, and the bits of the part that it replaces.
	prospect := func(g *goal) float32 { return float32(g.errors)*g.fixBits + f.Bits - g.base.Bits }
	slices.SortStableFunc(goals, func(a, b *goal) int { return cmp.Compare(prospect(b), prospect(a)) })
	goals = goals[:min(len(goals), 2+r.effort)]
	work := max(min(r.work, r.budget.patience(r.spent())), tuning.FirstWork/2) / int64(max(1, len(goals)))
	measure := func(w *worker, s *site) *offers { return r.measure(w, s, work) }
	return r.choose(f, r.grow(goals, measure, false), trueScore)
}

// regroup moves one part of f to another place.
func (r *round) regroup(f *feature.Feature) *feature.Feature {
	if moved := r.relocate(f, trueScore); moved != nil {
		if next := r.tidy(moved, trueScore); r.isBetter(next, f, trueScore) {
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
		goals := fromScratch(r.goals(f, []place{p, instead(p.path, p.at, true)}, trueScore))
		key := visit{0, trueScore}
		for _, g := range goals {
			key.formula += g.base.Rows.Hash() ^ g.hole.Open.Hash()<<1 ^ g.table.ID
		}
		if r.visited[key] {
			continue
		}
		r.visited[key] = true
		drafts := r.grow(goals, r.scan, false)
		if p.at == f {
			r.addStarts(drafts)
		}
		if next := r.choose(f, drafts, trueScore); next != nil {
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
