package search

import (
	"math"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/structure"
)

// prospect returns the bits that a better formula than f might save: those of its errors, and
// those of its parts that the labels do not amply pay for.
func (r *round) prospect(f *feature.Feature) float64 {
	switch {
	case r.errors(f) == 0:
		// One weak part may be a rare case of the rule. Several are a sign of a patchwork.
		weak := r.weakBits(f)
		return min(2*weak*weak/tuning.CleanBits, 2*float64(f.Bits))
	case r.problem.Unlisted:
		// Most of the bits only say which tuples happen to be listed. What a formula saves is a better guide.
		return 2*tuning.ShortBits + max(0, r.objective.Bits(r.objective.Constant())-r.score(f, trueScore))/2
	case f.Op == feature.Truth:
		return tuning.MostProspect / 2 // any rule is better than none
	case r.mayBeClean(f):
		return r.score(f, trueScore) + tuning.ShortBits
	}
	return r.score(f, trueScore)
}

// weakBits returns the bits of the parts of f that the labels do not amply pay for.
func (r *round) weakBits(f *feature.Feature) float64 {
	var weak float64
	tests := map[*structure.Attribute]int{}
	feature.Walk(f, func(part *feature.Feature) {
		if part.Op == feature.Compare && len(part.Args) == 1 {
			tests[part.Args[0].Attribute]++
		}
	})
	// A list of names may stand for a property of what they name, and a staircase of
	// thresholds or a list of cases for one comparison.
	mayStandIn := func(part *feature.Feature) bool {
		if part.Op != feature.Compare {
			return false
		}
		term := part.Args[0]
		isCase := term.Unit == feature.Text && tests[term.Attribute] > 2
		return part.IsName() || term.IsNumeric() || isCase
	}
	for _, p := range replacements(f, everyPart) {
		without := p.without()
		bits := float64(f.Bits - max(without[0].Bits, without[1].Bits))
		least := 0.0
		if mayStandIn(p.at) {
			least = bits / 4
		}
		weak += max(least, bits-r.told(f, without)/tuning.Ample)
	}
	return weak
}

// mayBeClean reports whether a longer formula than f might make no error: its errors are
// few, or all of one kind, as they are where a case of the rule is missing.
func (r *round) mayBeClean(f *feature.Feature) bool {
	t := r.objective.Tally(f.Rows)
	isOneSided := f.Op != feature.Truth && !r.problem.Unlisted && min(t.FalsePositives, t.FalseNegatives) == 0
	return isOneSided || t.Errors() <= max(tuning.CleanBits, r.problem.Sample.Len()/tuning.CleanBits)
}

// noteErrors records what the drafts for extending the best formula show of its errors.
func (r *round) noteErrors(drafts []*draft) {
	t := r.objective.Tally(r.best.Rows)
	lopsided := r.objective.ListBits(t) - r.objective.SideBits(t) // more errors on one side than on the other
	r.hasClue = slices.ContainsFunc(drafts, func(d *draft) bool { return d.merits[informative] > tuning.CleanBits/2 })
	r.isUneven = r.hasClue || lopsided > tuning.CleanBits/2
	r.extendedAt = r.space.Work
}

// prospectWhenStuck is the prospect for a formula to which nothing can be added.
func (r *round) prospectWhenStuck(f *feature.Feature) float64 {
	prospect := r.prospect(f)
	switch {
	case r.errors(f) == 0 || r.limited && r.errors(f) <= tuning.CleanBits:
		return prospect
	case !r.limited:
		return min(prospect/32, tuning.ShortBits/2) + min(prospect, tuning.CleanBits)/2 // there is little else to try
	case r.leavesNoise():
		return min(prospect, 2*tuning.ShortBits) / math.Pow(tuning.Growth, float64(r.effort))
	}
	if r.hasClue && f.Bits < 2*tuning.ShortBits && !r.explainsLittle(f) {
		return 2 * prospect // a rule has been found, and its errors show that a part of it is missing
	}
	// A formula that is long already consists of many small effects, and lacks no great one.
	length := max(1, float64(f.Bits)/(2*tuning.ShortBits))
	return min(prospect/(length*length), tuning.MostProspect/2)
}

// leavesNoise reports whether the errors of the best formula are of no use to a further round.
// They are many, and either nothing shows where they lie, or all that could has been tried.
func (r *round) leavesNoise() bool {
	if r.errors(r.best) <= tuning.CleanBits || r.best.Op == feature.Truth && r.limited {
		return false
	}
	isUntried := func(e *ground.Edge) bool {
		return e.IsClosed() && e.IsJoin() && isPlainStep(e)
	}
	if r.effort == 0 && r.explainsLittle(r.best) && slices.ContainsFunc(r.space.Root.Edges, isUntried) {
		return false
	}
	if !r.limited && !r.mayBeClean(r.best) {
		return true
	}
	// Small gains on a long formula are patches, which may have covered the traces of a missing part.
	isPatched := r.best.Bits > tuning.ShortBits && r.score(r.best, trueScore) < r.budget.score
	// Where only positives are listed, those that the formula misses are no noise, but cases that it lacks.
	lacksCases := r.problem.Unlisted && r.objective.Tally(r.best.Rows).FalseNegatives > tuning.CleanBits
	mayLackPart := r.isUneven || isPatched || lacksCases
	if r.effort == 0 && mayLackPart {
		return false
	}
	return !r.hasClue
}

func (r *round) explainsLittle(f *feature.Feature) bool {
	return r.labelBits(f, trueScore) >= 3*r.labelsAlone/4
}
