package search

import (
	"folearn/erm/internal/feature"
	"folearn/erm/internal/tuning"
)

// metric is a way to score formulas.
type metric struct {
	weight float64 // of the formula's own bits
	// bySide codes the labels with one rate of positives for the accepted examples, and one for
	// the rejected. So it sees progress in a formula that does not yet make fewer errors.
	bySide bool
	// strict drops each part that tells less than it costs, even if it fixes errors. Where
	// the labels are a toss-up, chance fixes many.
	strict bool
	// covers is Or to add clauses that accept little but positives, and And for the opposite.
	// It weighs the other kind of error more, since later clauses can fix what one leaves.
	covers feature.Op
	// purity is how many errors a covering metric would rather leave than make one.
	purity int
}

var (
	// trueScore is the score that the search minimises. The others lead it out of local minima.
	trueScore = metric{weight: tuning.FormulaWeight, strict: true}
	// sides credits a formula that only makes a label likelier.
	sides = metric{weight: tuning.FormulaWeight, bySide: true}
	// drafting does so too, and charges less for an unfinished formula.
	drafting = metric{weight: tuning.DraftWeight, bySide: true}
	// eager pays much to be rid of the last errors.
	eager = metric{weight: tuning.EagerWeight}
)

type visit struct {
	formula uint64
	metric  metric
}

func (r *round) errors(f *feature.Feature) int { return r.objective.Tally(f.Rows).Errors() }

// leastGain is the fewest bits that a change must save, so that rounding cannot make the search go in circles.
const leastGain = 1e-3

func (r *round) isBetter(f, other *feature.Feature, m metric) bool {
	return r.score(f, m) < r.score(other, m)-leastGain
}

// labelBits returns the length of the labels, given the formula.
func (r *round) labelBits(f *feature.Feature, m metric) float64 {
	t := r.objective.Tally(f.Rows)
	switch {
	case m.bySide || r.problem.Unlisted:
		return r.objective.SideBits(t)
	case m == eager:
		return r.objective.Bits(t) + r.coverBits*r.objective.Loss(t)
	case m.covers == feature.Or:
		t.FalsePositives *= m.purity
	case m.covers == feature.And:
		t.FalseNegatives *= m.purity
	default:
		return r.objective.Bits(t)
	}
	return r.coverBits * r.objective.Loss(t)
}

func (r *round) score(f *feature.Feature, m metric) float64 {
	return m.weight*float64(f.Bits) + r.labelBits(f, m)
}
