package search

import (
	"folearn/erm/internal/feature"
	"folearn/erm/internal/tuning"
)

// lens is a way to score formulas.
type lens struct {
	weight float64 // of the formula's own bits
	// bySide gives the accepted and the rejected examples a rate each. It sees progress
	// in a formula that does not yet make fewer errors.
	bySide bool
	// strict drops each part that tells less than it costs, even if it mends errors. Where
	// the labels are a toss-up, chance mends many.
	strict bool
	// covers is Or to add clauses that accept little but positives, and And for the opposite.
	// It weighs the other kind of error more, since later clauses can mend what one leaves.
	covers feature.Op
	// purity is how many errors a covering lens would rather leave than make one.
	purity int
}

var (
	plain    = lens{weight: tuning.FormulaWeight, strict: true}
	sides    = lens{weight: tuning.FormulaWeight, bySide: true}
	drafting = lens{weight: tuning.DraftWeight, bySide: true}
	eager    = lens{weight: tuning.EagerWeight}
)

type visit struct {
	formula uint64
	lens    lens
}

func (r *round) errors(f *feature.Feature) int { return r.objective.Tally(f.Rows).Errors() }

// labelBits returns the length of the labels, given the formula.
func (r *round) labelBits(f *feature.Feature, l lens) float64 {
	t := r.objective.Tally(f.Rows)
	switch {
	case l.bySide || r.problem.Unlisted:
		return r.objective.SideBits(t)
	case l == eager:
		return r.objective.Bits(t) + r.coverBits*r.objective.Loss(t)
	case l.covers == feature.Or:
		t.FalsePositives *= l.purity
	case l.covers == feature.And:
		t.FalseNegatives *= l.purity
	default:
		return r.objective.Bits(t)
	}
	return r.coverBits * r.objective.Loss(t)
}

func (r *round) score(f *feature.Feature, l lens) float64 {
	return l.weight*float64(f.Bits) + r.labelBits(f, l)
}
