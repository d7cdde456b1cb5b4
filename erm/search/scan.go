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
		w.work += h.Work + 1000
		if w.work > limit {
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
	g := s.goal
	// A literal must fix more than this, or break less: an eighth beyond what the draft does.
	bar := outcome{broken: g.breakable + 1}
	if d := s.draft; d != nil {
		bar = outcome{d.fixed + d.fixed/8, d.broken - d.broken/8, d.bits}
	}
	bits := bar.bits
	if o.Negated {
		bits += feature.NegationBits
	}
	for i := range b.choices {
		fixed, broken := o.Fixed[i&63], o.Broken[i&63]
		isPoorer := int64(fixed)*int64(g.breakable) < int64(broken)*int64(g.fixable)
		isProgress := fixed > bar.fixed || broken < bar.broken
		if fixed == 0 || isPoorer || !isProgress {
			continue
		}
		result := outcome{fixed, broken, bits + b.bits[i&63]}
		surplus := s.surplus(result)
		if surplus < -plateau && g.saved(result) < 0 {
			continue
		}
		merits := g.merits(fixed, broken, result.bits)
		if s.draft != nil {
			merits[fresh] = surplus
		}
		if best.admits(merits) && !slices.ContainsFunc(g.drafts, result.losesTo) {
			best.add(offer{site: s, choice: b.choices[i], negatedWhole: o.Negated}, fixed, broken, merits)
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
		for _, entry := range r.unevenLiterals(w, s.goal.hole, p).Entries {
			for _, negatedWhole := range []bool{false, true} {
				o := offer{site: s, choice: entry.Item, negatedWhole: negatedWhole}
				o.isOpening, o.negated = true, o.negated != negatedWhole
				o.effect = ground.Mix(s.goal.base.ID, ground.Mix(p.edge.ID, o.family()))
				best[dense].Add(o, entry.Merit-p.bits, o.effect)
			}
		}
	}
}

// unevenLiterals returns the literals whose share among the rows at the end of a route differs most
// between the examples in error and the others, each with the sign that the former have more often.
func (r *round) unevenLiterals(w *worker, h *sieve.Hole, p *route) *lists.Top[choice] {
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
