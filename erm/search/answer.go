package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/objective"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/logic"
)

// candidate is a finished formula with its errors on all the examples.
type candidate struct {
	id          uint64
	formula     logic.Formula
	definitions []logic.Definition
	bits        float64
	accepted    bitset.Set
	tally       objective.Tally
	// partsPay is set if it was the best formula of a round, so that each part tells more than it costs.
	partsPay bool
	// singledOut is the number of examples that a part of it is there for alone.
	singledOut int
}

// confirm counts the errors of a round's formulas on all examples. It returns the examples
// that the answer on the round's own sample gets wrong.
func (l *learner) confirm(ctx context.Context, r *round) (wrong []int, isErrorFree bool, err error) {
	if len(l.found) == 0 {
		for _, value := range []bool{false, true} {
			accepted := bitset.Where(l.problem.Sample.Positive, func(bool) bool { return value })
			constant := candidate{formula: logic.Truth(value), accepted: accepted, partsPay: true}
			constant.tally = l.objective.Tally(accepted)
			l.found = append(l.found, constant)
		}
	}
	chosen := r.answer()
	formulas := []*feature.Feature{r.best, chosen}
	if !isDecisive(r.objective, r.draftCandidate(r.best)) {
		formulas = append(formulas, r.bestAtFullPrice(), r.bestVeryShort())
	}
	if isRare(l.objective) && !l.problem.Unlisted {
		formulas = append(formulas, r.bestBySides)
	}
	for _, f := range formulas {
		c, err := l.finish(ctx, r, f)
		if err != nil {
			return nil, false, err
		}
		if f == chosen {
			wrong = slices.Collect(c.accepted.Xor(l.objective.Positive).All)
		}
	}
	return wrong, r.errors(chosen) == 0, nil
}

// answer returns the best formula, or one with no error if that is to be preferred.
func (r *round) answer() *feature.Feature {
	f := r.errorFree()
	if f != nil && f != r.best && prefersErrorFree(r.objective, r.draftCandidate(f), r.draftCandidate(r.best)) {
		return f
	}
	return r.best
}

// bestAtFullPrice returns the formula that tells most at its full price.
func (r *round) bestAtFullPrice() *feature.Feature {
	length := func(e frontEntry) float64 { return float64(e.formula.Bits) + r.labelBits(e.formula, sides) }
	return slices.MinFunc(r.front, func(a, b frontEntry) int { return cmp.Compare(length(a), length(b)) }).formula
}

// bestVeryShort returns the very short formula that tells most beyond its price.
func (r *round) bestVeryShort() *feature.Feature {
	brief := lists.Filter(r.front, func(e frontEntry) bool { return isVeryShort(float64(e.formula.Bits)) })
	return slices.MinFunc(brief, func(a, b frontEntry) int {
		return cmp.Compare(r.score(a.formula, sides), r.score(b.formula, sides))
	}).formula
}

// isVeryShort reports whether a formula of so many bits has about two atoms at most.
func isVeryShort(bits float64) bool { return bits <= tuning.ShortBits/4 }

// draftCandidate describes a formula by the round's own sample, without writing it down.
func (r *round) draftCandidate(f *feature.Feature) candidate {
	c := candidate{id: f.ID, bits: float64(f.Bits), accepted: f.Rows, tally: r.objective.Tally(f.Rows)}
	c.partsPay = f == r.best
	singledOut := map[uint64]bool{}
	for _, p := range replacements(f, everyPart) {
		for _, shorter := range p.without() {
			if r.errors(shorter) == c.tally.Errors()+1 {
				singledOut[shorter.Rows.Hash()] = true
			}
		}
	}
	c.singledOut = len(singledOut)
	return c
}

// finish writes a formula down, evaluates it on all examples, and adds it to those found.
func (l *learner) finish(ctx context.Context, r *round, f *feature.Feature) (candidate, error) {
	if at := slices.IndexFunc(l.found, func(known candidate) bool { return known.id == f.ID }); at >= 0 {
		l.found[at].partsPay = l.found[at].partsPay || f == r.best
		return l.found[at], nil
	}
	c := r.draftCandidate(f)
	c.formula, c.definitions = f.Formula()
	if r.problem != l.problem {
		// An interrupted run still has to compare its answer with the earlier ones.
		holds, err := l.problem.Holds(context.WithoutCancel(ctx), c.formula, c.definitions...)
		if err != nil {
			return c, err
		}
		c.accepted = bitset.Of(holds)
		c.tally = l.objective.Tally(c.accepted)
	}
	l.found = append(l.found, c)
	return c, nil
}

func isRare(o *objective.Objective) bool {
	return float64(min(o.Positives, o.Negatives)) < tuning.RareShare*float64(o.Positives+o.Negatives)
}

func (l *learner) score(c candidate) float64 {
	return tuning.FormulaWeight*c.bits + l.objective.Bits(c.tally)
}

// least returns the candidate with the least score among those that pass a test, or nil.
func (l *learner) least(score func(candidate) float64, test func(candidate) bool) *candidate {
	var best *candidate
	for i, c := range l.found {
		if test(c) && (best == nil || score(c) < score(*best)) {
			best = &l.found[i]
		}
	}
	return best
}

// rule returns the best formula that fits no noise.
func (l *learner) rule() candidate {
	return *l.least(l.score, func(c candidate) bool { return c.partsPay })
}

// isDecisive reports whether a formula beats chance. Only its full price guards against that.
func isDecisive(o *objective.Objective, c candidate) bool {
	return c.bits+o.ListBits(c.tally)+tuning.RareBits < o.ListBits(o.Constant())
}

// makesLabelLikelier reports whether a formula shows where a label is likelier, better than chance would.
func makesLabelLikelier(o *objective.Objective, c candidate) bool {
	return c.bits+o.SideBits(c.tally)+tuning.RareBits < o.SideBits(objective.Tally{FalseNegatives: o.Positives})
}

// prefersErrorFree reports whether a formula with no error is a better answer than the rule.
// Labels are often clean, so it may cost some more bits than it saves, unless it spends
// them on single examples. Labels that are too few to pay for any formula get any short one.
func prefersErrorFree(o *objective.Objective, errorFree, rule candidate) bool {
	extra, saved := errorFree.bits-rule.bits, o.Evidence(errorFree.tally, rule.tally)
	allowed := tuning.CleanBits - 2*tuning.RareBits*float64(errorFree.singledOut)
	switch {
	case rule.tally.Errors() == 0:
		return false
	case o.ListBits(o.Constant()) <= tuning.ShortBits/3:
		return errorFree.bits <= tuning.ShortBits
	case rule.bits == 0 && isRare(o):
		// A few positives cannot pay for the cases of a rule, but seldom fit a formula by chance.
		return extra <= 2*saved+allowed
	case rule.tally.Errors() == 1 && isDecisive(o, rule):
		return extra <= saved-tuning.RareBits
	}
	return extra <= saved+allowed
}

// answer chooses among the formulas of all rounds.
func (l *learner) answer(ctx context.Context) *learn.Hypothesis {
	h := &learn.Hypothesis{Complete: ctx.Err() == nil, Work: l.budget.spent}
	rule := l.rule()
	chosen := rule
	errorFree := l.least(l.score, func(c candidate) bool { return c.tally.Errors() == 0 })
	switch {
	case errorFree != nil && prefersErrorFree(l.objective, *errorFree, rule):
		chosen = *errorFree
		if rule.bits > 0 && rule.bits < chosen.bits {
			h.Simpler = rule.formula
		}
	case l.mayBeChance(rule):
		// A very short formula is too little to mislead anyone, so it need not beat chance by as much.
		chosen = *l.least(l.score, func(c candidate) bool { return isVeryShort(c.bits) && (c.partsPay || rule.bits > 0) })
		if best := l.bestForRareLabel(); best != nil {
			chosen = *best
			h.Notes = append(h.Notes, l.rareNote(chosen)...)
		}
	}
	if l.last.space.Narrowed && chosen.tally.Errors() > 0 {
		h.Notes = append(h.Notes,
			"The search left out some joins that have too many rows, so it may have missed a better formula.")
	}
	h.Formula, h.Definitions = chosen.formula, slices.Concat(chosen.definitions, rule.definitions)
	h.Bits, h.Accepted = chosen.bits, make([]bool, l.problem.Sample.Len())
	for example := range chosen.accepted.All {
		h.Accepted[example] = true
	}
	l.addAlternatives(h, chosen)
	return h
}

// mayBeChance reports whether the rule errs, and the search has found nothing that chance could not explain.
func (l *learner) mayBeChance(rule candidate) bool {
	if rule.tally.Errors() == 0 || l.problem.Unlisted {
		return false
	}
	beatsChance := func(c candidate) bool {
		return isDecisive(l.objective, c) || !isRare(l.objective) && makesLabelLikelier(l.objective, c)
	}
	return rule.bits == 0 || !slices.ContainsFunc(l.found, beatsChance)
}

// bestForRareLabel returns, of the formulas that show where a rare label is better than chance
// would, the one with the best F1 for that label. It returns nil if there is none.
func (l *learner) bestForRareLabel() *candidate {
	o := l.objective
	return l.least(
		func(c candidate) float64 {
			found := min(o.Positives-c.tally.FalseNegatives, o.Negatives-c.tally.FalsePositives)
			return float64(c.tally.Errors()) / float64(found)
		},
		func(c candidate) bool { return isRare(o) && makesLabelLikelier(o, c) },
	)
}

func (l *learner) rareNote(c candidate) []string {
	rare := min(l.objective.Positives, l.objective.Negatives)
	if c.tally.Errors() < rare {
		return nil
	}
	const note = "Only %d of %d examples have the rarer label. No formula that is worth its length errs less than " +
		"always answering the other one, so this one shows where the rarer label is most likely."
	return []string{fmt.Sprintf(note, rare, l.problem.Sample.Len())}
}

// addAlternatives lists the answer and the front of the last round, from the shortest useful formula to the longest.
func (l *learner) addAlternatives(h *learn.Hypothesis, chosen candidate) {
	r := l.last
	h.Alternatives = []logic.Formula{chosen.formula}
	for _, e := range r.front {
		isUseful := e.formula.Op != feature.Truth &&
			r.score(e.formula, trueScore) < r.objective.Bits(r.objective.Constant())+tuning.ShortBits
		if isUseful && e.formula.ID != chosen.id && r.allows(e.formula) {
			formula, definitions := e.formula.Formula()
			h.Alternatives = append(h.Alternatives, formula)
			h.Definitions = append(h.Definitions, definitions...)
		}
	}
	slices.SortStableFunc(h.Alternatives, func(a, b logic.Formula) int { return logic.Size(a) - logic.Size(b) })
	slices.SortStableFunc(h.Definitions, func(a, b logic.Definition) int { return cmp.Compare(a.Name, b.Name) })
	h.Definitions = slices.CompactFunc(h.Definitions, func(a, b logic.Definition) bool { return a.Name == b.Name })
}
