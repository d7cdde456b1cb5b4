package search

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
)

// scan tries the choices on the menu of a site's table, the cheapest first.
func (r *round) scan(w *worker, s *site) *offers {
	h := s.hole(w)
	if h == nil || len(h.Rows) == 0 {
		return nil
	}
	best, limit := newOffers(min(r.width, 4*tuning.FirstWidth)), w.work+r.work/16
	for _, b := range r.menus[s.table].bundles {
		h.Sift(&w.Scratch, b.words, func(o *sieve.Outcome) { s.rank(best, b, o, r.plateau(s.goal)) })
		if w.work += h.Work + 1000; w.work > limit {
			break
		}
	}
	if s.draft == nil && s.goal.isFresh {
		r.offerDense(w, s, best)
	}
	return best
}

// rank offers the choices of a bundle that do well enough.
func (s *site) rank(best *offers, b *bundle, o *sieve.Outcome, plateau float32) {
	g, bits, wasMended, wasBroken := s.goal, float32(0), int32(0), s.goal.breakable+1
	if s.draft != nil {
		bits, wasMended, wasBroken = s.draft.bits, s.draft.mended+s.draft.mended/8, s.draft.broken-s.draft.broken/8
	}
	if o.Negated {
		bits += feature.NegationBits
	}
	for i := range b.choices {
		mended, broken := o.Mended[i&63], o.Broken[i&63]
		isPoorer := int64(mended)*int64(g.breakable) < int64(broken)*int64(g.mendable)
		if mended == 0 || isPoorer || mended <= wasMended && broken >= wasBroken {
			continue
		}
		result := outcome{mended, broken, bits + b.bits[i&63]}
		surplus := s.surplus(result)
		if surplus < -plateau && g.saved(result) < 0 {
			continue
		}
		merits := g.merits(mended, broken, result.bits)
		if s.draft != nil {
			merits[fresh] = surplus
		}
		if !best.admits(merits) || slices.ContainsFunc(g.drafts, result.losesTo) {
			continue
		}
		for by, merit := range merits {
			if ranking(by) != dense && best[by].Admits(merit) {
				found := offer{site: s, choice: b.choices[i], denied: o.Negated}
				best[by].Add(found.with(mended, broken), merit, found.family())
			}
		}
	}
}

// offerDense looks into the joins that have so many rows, or so few examples, that nearly every
// example has a row with any given property. How many have it may still differ between the
// labels, and show the first of two literals that tell only together.
func (r *round) offerDense(w *worker, s *site, best *offers) {
	for _, p := range r.menus[s.table].open {
		isDense := p.edge.Size >= tuning.DenseRows*s.table.Rows || s.table.Rows <= tuning.HubDegree
		if !p.edge.IsJoin() || p.edge.Step.Closure || !p.isDirect() || !isDense {
			continue
		}
		for _, entry := range r.tellingRows(w, s.goal.hole, p).Entries {
			for _, denied := range []bool{false, true} {
				o := offer{site: s, choice: entry.Item, denied: denied}
				o.level, o.negated = true, o.negated != denied
				o.effect = ground.Mix(s.goal.base.ID, ground.Mix(p.edge.ID, o.family()))
				best[dense].Add(o, entry.Merit-p.bits, o.effect)
			}
		}
	}
}

// tellingRows returns the literals whose share among the rows at the end of a route differs most
// between the examples in error and the others, each with the sign that the former have more often.
func (r *round) tellingRows(w *worker, h *sieve.Hole, p *route) *lists.Top[choice] {
	rows, wanted := p.below(h)
	best := &lists.Top[choice]{Limit: 2 + r.width/8}
	for _, bundle := range r.space.Stock(p.edge.To).Bundles {
		w.work += int64(3*len(rows) + 1000)
		inError := sieve.CountRows(&w.Scratch, bundle.Words, rows[:wanted])
		others := sieve.CountRows(&w.Scratch, bundle.Words, rows[wanted:])
		for i, literal := range bundle.Literals {
			told := r.information.Gain(inError[i], others[i], int32(wanted), int32(len(rows)-wanted))
			c := choice{route: p, literal: literal}
			family := c.family()
			c.negated = told < 0
			best.Add(c, max(told, -told)-literal.Bits, family)
		}
	}
	return best
}
