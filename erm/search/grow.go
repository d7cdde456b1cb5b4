package search

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
)

// draft is a part that is being grown for a goal.
type draft struct {
	outcome
	goal        *goal
	part, whole *feature.Feature
	merits      [rankings]float32
	// deficit is what its last literals have cost beyond what each told when it came.
	deficit float32
}

func (g *goal) newDraft(part *feature.Feature) *draft {
	d := &draft{goal: g, part: part, whole: g.path.Plug(part)}
	d.fixed, d.broken = g.changes(d.whole)
	d.bits = d.whole.Bits - g.base.Bits
	d.merits = g.merits(d.fixed, d.broken, d.bits)
	return d
}

// site is a place where one literal can go: a goal's empty hole, or a place in a draft.
type site struct {
	goal  *goal
	draft *draft       // nil at the empty hole
	path  feature.Path // within the draft
	table *ground.Table
}

// offer is a literal that a site could take, before it is put there.
type offer struct {
	site *site
	choice
	negatedWhole bool // the choice is negated as a whole
	// effect stands for what it does, so that one of many that do the same is enough.
	effect uint64
}

// offers holds the best offers by each ranking.
type offers [rankings]lists.Top[offer]

func newOffers(width int) *offers {
	return &offers{
		informative: {Limit: width / 2}, accurate: {Limit: width / 4}, pure: {Limit: width / 2}, fresh: {Limit: width / 2},
		dense: {Limit: width / 2},
	}
}

// plateau is how many bits a draft may cost beyond what it tells. Its next literal may
// make up for that, and few labels tell little in any case.
func (r *round) plateau(g *goal) float32 {
	steps := 2 + r.effort
	if g.metric == eager {
		steps += 2
	}
	return max(tuning.Plateau*float32(steps), tuning.ShortBits/2-float32(r.labelsAlone))
}

// grow grows parts for the goals, a literal at a time, and returns all drafts. The goals
// compete for one beam, so the work goes where the most is to be gained. The
// first literal of each part comes from first, and the others from [round.scan].
func (r *round) grow(goals []*goal, first func(*worker, *site) *offers, isLeading bool) []*draft {
	var all []*draft
	sites := make([]*site, len(goals))
	for i, g := range goals {
		sites[i] = &site{goal: g, table: g.table}
	}
	seen := map[uint64]bool{}
	most := map[*feature.Feature]float32{} // that a draft has saved, by its goal's baseline
	for limit := r.sifted + 2*r.work; len(sites) > 0 && r.sifted < limit && !r.isStopped(); {
		drafts := r.accept(r.collect(sites, first, isLeading), seen)
		all = append(all, drafts...)
		sites, first = nil, r.scan
		for _, d := range drafts {
			most[d.goal.baseline()] = max(most[d.goal.baseline()], d.merits[d.goal.aim()])
		}
		for _, d := range drafts[:min(len(drafts), 2*r.width)] {
			sites = append(sites, r.sitesIn(d, most[d.goal.baseline()])...)
		}
	}
	return all
}

// baseline returns the formula against which the goal's merits are counted, or nil for the
// one that is being refined.
func (g *goal) baseline() *feature.Feature {
	if g.isFresh {
		return g.base
	}
	return nil
}

// aim is the ranking that comes closest to the goal's metric.
func (g *goal) aim() ranking {
	if g.metric.bySide {
		return informative
	}
	return accurate
}

// collect returns the best offers of all the sites.
func (r *round) collect(sites []*site, scan func(*worker, *site) *offers, isLeading bool) *offers {
	var tables []*ground.Table
	for _, s := range sites {
		if !slices.Contains(tables, s.table) {
			tables = append(tables, s.table)
		}
	}
	r.updateMenus(tables, isLeading)
	found := make([]*offers, len(sites))
	r.parallel(len(sites), func(w *worker, i int) { found[i] = scan(w, sites[i]) })
	best := newOffers(r.width)
	best[accurate].Limit += len(sites) / 2 // in a long formula, many changes can be made at once
	for _, o := range withoutNil(found) {
		for by := range rankings {
			for _, entry := range o[by].Entries {
				best[by].Add(entry.Item, entry.Merit, entry.Item.effect)
			}
		}
	}
	return best
}

// accept puts the offers in their places, and moves the constants of the new drafts.
func (r *round) accept(best *offers, seen map[uint64]bool) []*draft {
	var chosen []offer
	var chosenBy []ranking
	for by := range rankings {
		sure := r.width / 2 // so many are taken even if they save nothing yet
		if by == accurate {
			sure = r.width / 4
		}
		for i, entry := range best[by].Entries {
			if (i < sure || entry.Merit > 0) && !slices.Contains(chosen, entry.Item) {
				chosen, chosenBy = append(chosen, entry.Item), append(chosenBy, by)
			}
		}
	}
	var folded []*ground.Edge
	for _, o := range chosen {
		folded = append(folded, o.literal.Folded()...)
	}
	r.unfold(folded, min(r.work/2, r.work+r.sifted-r.unfolded, r.budget.patience(r.spent())))
	drafts := make([]*draft, len(chosen))
	r.parallel(len(chosen), func(w *worker, i int) {
		o := chosen[i]
		literal := feature.Signed(o.formula(r.space), o.negatedWhole)
		d := o.site.goal.newDraft(o.site.path.Plug(literal))
		w.work += 2 * (o.site.goal.path.Work() + o.site.path.Work())
		if !o.isOpening {
			d = r.tuneDraft(w, d, o.site.draft, chosenBy[i])
			d.deficit = max(0, -o.site.surplus(d.outcome))
		}
		if r.allows(d.whole) {
			drafts[i] = d
		}
	})
	return slices.DeleteFunc(drafts, func(d *draft) bool {
		if d == nil {
			return true
		}
		// One formula grows in different ways from true and from false.
		key := d.whole.ID
		if d.goal.base.Is(true) {
			key = ^key
		}
		if seen[key] {
			return true
		}
		seen[key] = true
		d.goal.note(d.outcome)
		r.record(d.whole)
		return false
	})
}

// sitesIn lists where a draft can take one more literal: at its top, and in the filter of
// each quantifier or aggregate. It leaves out those that could not save more than most.
func (r *round) sitesIn(d *draft, most float32) []*site {
	g := d.goal
	if d.deficit > r.plateau(g) {
		return nil
	}
	bits := d.bits + 2*tuning.LiteralBits
	mayNarrow := d.broken > 0 && g.merits(d.fixed, 0, bits)[g.aim()] > most
	mayWiden := d.fixed < g.fixable && g.merits(g.fixable, d.broken, bits)[g.aim()] > most && d.deficit == 0
	var sites []*site
	feature.Parts(nil, d.part, func(path feature.Path, part *feature.Feature) {
		if len(path) > 0 && path[len(path)-1].Parent.Edge == nil || part.Table.IsHubs() {
			return
		}
		isNegative := false
		for _, frame := range path {
			isNegative = isNegative != (frame.Parent.Op == feature.Not)
		}
		add := func(op feature.Op) {
			mayGain := mayWiden && len(path) > 0
			if narrows := (op == feature.And) != isNegative; narrows {
				mayGain = mayNarrow
			}
			if mayGain {
				sites = append(sites, &site{goal: d.goal, draft: d, path: path.Beside(op, part), table: part.Table})
			}
		}
		add(feature.And)
		if isNegative || r.effort > 0 {
			add(feature.Or)
		}
	})
	return sites
}

// hole pushes the labels down to a site.
func (s *site) hole(w *worker) *sieve.Hole {
	if s.draft == nil {
		return s.goal.hole
	}
	return s.goal.holeAt(w, s.path, s.table)
}

// holeAt pushes the labels down to a place within the goal's part.
func (g *goal) holeAt(w *worker, within feature.Path, t *ground.Table) *sieve.Hole {
	if len(within) == 0 {
		return g.hole
	}
	path := slices.Concat(g.path, within)
	h := sieve.OpenRoughly(path, t, g.base.Rows, g.wrong)
	w.work += 2 * path.Work()
	if h != nil {
		w.work += h.Work
	}
	return h
}

func (o *offers) admits(merits [rankings]float32) bool {
	for _, by := range outcomeRankings {
		if o[by].Admits(merits[by]) {
			return true
		}
	}
	return false
}

// outcome is what a part does for its goal, and what it costs.
type outcome struct {
	fixed, broken int32
	bits          float32
}

// dominates reports whether o does as well as another part, for no more bits.
func (o outcome) dominates(other outcome) bool {
	return o.fixed >= other.fixed && o.broken <= other.broken && o.bits <= other.bits
}

// losesTo reports whether another part does as well as o, for clearly fewer bits.
func (o outcome) losesTo(other outcome) bool {
	o.bits -= tuning.RareBits
	return other.dominates(o)
}

// note keeps the outcome of a draft, and forgets those that it dominates.
func (g *goal) note(o outcome) {
	if !slices.ContainsFunc(g.drafts, func(known outcome) bool { return known.dominates(o) }) {
		g.drafts = append(slices.DeleteFunc(g.drafts, o.dominates), o)
	}
}

// surplus returns what one more literal would tell beyond its price, if it gave the site's draft
// this outcome. It is judged by the examples on which it has a say, so a draft that has told
// much cannot spend that on literals that tell nothing.
func (s *site) surplus(o outcome) float32 {
	g, d := s.goal, s.draft
	switch {
	case d == nil:
		return g.information.Gain(o.fixed, o.broken, g.fixable, g.breakable) - tuning.DraftWeight*o.bits
	case o.fixed > d.fixed:
		told := g.information.Gain(o.fixed-d.fixed, max(0, o.broken-d.broken), g.fixable-d.fixed, g.breakable-d.broken)
		return told - tuning.DraftWeight*(o.bits-d.bits) - d.deficit
	}
	return g.information.Gain(o.fixed, o.broken, d.fixed, d.broken) - tuning.DraftWeight*(o.bits-d.bits) - d.deficit
}

// add keeps an offer that fixes and breaks so many examples, in each ranking where its merit is enough.
func (o *offers) add(found offer, fixed, broken int32, merits [rankings]float32) {
	g := found.site.goal
	found.effect = ground.Mix(ground.Mix(g.base.ID, uint64(g.breakable)), uint64(fixed)<<32|uint64(broken))
	family := found.family()
	for _, by := range outcomeRankings {
		o[by].Add(found, merits[by], family)
	}
}

func (o offer) family() uint64 {
	if o.negatedWhole {
		return o.choice.family() + 1
	}
	return o.choice.family()
}
