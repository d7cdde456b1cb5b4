package scorecard

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"folearn/erm/internal/objective"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
)

// runBrief learns a small card with no conjunctions, each of whose parts pays about its full price.
func (l *learner) runBrief() {
	l.price, l.longest, l.summands = briefPrice, 1, briefParts
	if len(l.sums) > 1 {
		l.price = votePrice
	}
	l.gather()
	if len(l.sums) == 1 {
		l.countAgreements()
	}
	l.run(briefRounds, 1)
	l.refit()
}

// LearnBrief is [Learn] for a small card, with little work. It also returns the card's score, as the default search
// counts: the weighted bits of the card, and those of the labels given its probabilities.
func LearnBrief(ctx context.Context, p *learn.Problem, target Target) (card *Card, score float64) {
	l := newLearner(ctx, p, target, briefSample)
	l.runBrief()
	bits := l.formulaBits()
	for _, s := range l.sums {
		bits += partBits * float64(len(s.parts)-1)
	}
	return l.card(), tuning.FormulaWeight*bits + l.labelBits()
}

// Improve returns the formula of a small card if that describes the labels in fewer bits than
// the default search's answer does, and otherwise that answer. It takes a fraction of the search's work.
func Improve(ctx context.Context, p *learn.Problem, rule *learn.Hypothesis) (*learn.Hypothesis, error) {
	if p.Unlisted || p.Logic == learn.FO || ctx.Err() != nil {
		return rule, nil
	}
	o, uncancelled := objective.New(p), context.WithoutCancel(ctx)
	accepted, err := p.Accepted(uncancelled, rule)
	if err != nil {
		return nil, err
	}
	tally := o.Tally(bitset.Of(accepted))
	if tally.Errors() <= fewErrors && (rule.Bits <= tuning.ShortBits || !asksTwice(rule.Formula)) {
		return rule, nil
	}
	l := newLearner(ctx, p, Target{}, briefSample)
	l.work, l.further = max(rule.Work/briefShare, tuning.FirstWork/4), 0
	l.runBrief()
	s := l.sums[0]
	if len(s.parts) == 1 || ctx.Err() != nil {
		return rule, nil
	}
	v := s.decision()
	atoms := logic.Size(v.formula)
	if atoms <= 1 || p.MaxSize > 0 && atoms > p.MaxSize { // the search has tried every single atom
		return rule, nil
	}
	// A rule has one rate of positives where it holds, and one elsewhere. A sum grades the examples more finely, and
	// the bits which that saves are evidence for it. But only its formula is returned. So the credit for them is at
	// most what the formula saves by itself, and does not excuse clearly more errors.
	graded, alone := s.labelBits(), o.SideBits(o.Constant())
	isBetter := func(own objective.Tally) bool {
		credit := max(0, min(o.SideBits(own)-graded, alone-o.SideBits(own)))
		errsMore := o.Loss(own) > o.Loss(tally)+overfitDeviations*math.Sqrt(o.Loss(own))
		return !errsMore && score(o, v.bits, own)-credit < score(o, rule.Bits, tally)
	}
	if beatsChance := v.bits+graded < alone; !beatsChance || !isBetter(v.tally) {
		return rule, nil
	}
	if accepted, err = p.Holds(uncancelled, v.formula); err != nil || !isBetter(o.Tally(bitset.Of(accepted))) {
		return rule, err
	}
	better := *rule
	better.Formula, better.Accepted, better.Bits = v.formula, accepted, v.bits
	better.Simpler, better.Notes = nil, nil // they were about the rule
	better.Alternatives = append(slices.Clip(rule.Alternatives), v.formula)
	return &better, nil
}

// score is that of the default search, where the accepted and the rejected examples have a rate each.
func score(o *objective.Objective, bits float64, t objective.Tally) float64 {
	return tuning.FormulaWeight*bits + o.SideBits(t) + o.PriorBits(t) + tuning.CleanBits*float64(min(1, t.Errors()))
}

// asksTwice reports whether a formula has one condition, or thresholds on one term, at several places within the
// reach of one quantifier. A formula that imitates a sum must.
func asksTwice(f logic.Node) bool {
	asked, twice := map[string]bool{}, false
	logic.Walk(f, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.And, logic.Or, logic.Not, logic.Iff, logic.Implies:
			return true
		case logic.Compare:
			twice = twice || asked[n.Left.String()]
			asked[n.Left.String()] = true
		case logic.Formula:
			subject := n.String()
			if vars, body := logic.Binding(n); vars != nil {
				subject, twice = body.String(), twice || asksTwice(body)
			}
			twice = twice || asked[subject]
			asked[subject] = true
		}
		return false
	})
	return twice
}

// formulaBits returns the price of the sums' tests and terms, as the default search has it. A term is paid for once.
func (l *learner) formulaBits() float64 {
	bits, isPaid := sumBits, map[*column]bool{}
	for _, s := range l.sums {
		for _, p := range s.parts[1:] {
			for _, c := range p.columns() {
				if isPaid[c] {
					bits++
				} else {
					bits, isPaid[c] = bits+float64(c.source.Bits), true
				}
			}
			for _, t := range p.tests {
				if !t.isFormula() {
					bits += tuning.LiteralBits + t.choiceBits()
				}
			}
		}
	}
	return bits
}

// labelBits estimates the length of all labels, of which the sample may be a part, given their probabilities.
func (l *learner) labelBits() (bits float64) {
	odds := make([]float64, len(l.shifts))
	for row, class := range l.classes {
		odds[0] = math.Exp(-l.shifts[0]) // of two labels, the first has no sum
		for _, s := range l.sums {
			odds[s.label] = math.Exp(s.margins[row] - l.shifts[s.label])
		}
		all := 0.0
		for _, each := range odds {
			all += each
		}
		bits += math.Log2(all/odds[class]) * math.Exp(-l.shifts[class])
	}
	return bits
}

// decision is the formula that a sum reaches its threshold.
type decision struct {
	formula logic.Formula
	bits    float64
	tally   objective.Tally // on all examples, as the sample estimates it
}

// decision chooses the best threshold, with points as small as the errors allow.
func (s *sum) decision() (v decision) {
	const errorBits = 2
	greatest, least := 0.0, math.Inf(1)
	for _, p := range s.parts[1:] {
		greatest = max(greatest, math.Abs(p.weight/cmp.Or(p.unit, 1)))
	}
	var chosen []float64
	for _, most := range []float64{1, 2, 3, 5, 9, 20, 50} {
		points := s.rounded(most / greatest)
		tally, length := s.setThreshold(points), 0.0
		for _, p := range points[1:] {
			length += 1 + math.Log2(max(1, math.Abs(p)))
		}
		// The errors count as on the sample, or a large set would buy large points with chance gains.
		loss := s.lossOf(tally) * math.Exp(max(s.shifts[0], s.shifts[1]))
		if total := errorBits*loss + tuning.FormulaWeight*length; total < least {
			chosen, least, v = points, total, decision{bits: length, tally: tally}
		}
	}
	v.formula, v.bits = s.write(chosen).reaches(), v.bits+s.formulaBits()
	return v
}

func (s *sum) lossOf(t objective.Tally) float64 {
	return s.problem.Cost.Of(t.FalsePositives, t.FalseNegatives)
}

// setThreshold sets the base so that a sum of 0 best parts the labels. It estimates the errors on all examples.
func (s *sum) setThreshold(points []float64) (best objective.Tally) {
	totals := make([]float64, s.size)
	for i, p := range s.parts[1:] {
		p.addPoints(points[i+1], totals)
	}
	var accepted, rejected [2]float64 // by label
	atLevel := map[float64][2]float64{}
	for row, total := range totals {
		counts := atLevel[math.Round(total)]
		counts[s.classes[row]]++
		accepted[s.classes[row]]++
		atLevel[math.Round(total)] = counts
	}
	tally := func() objective.Tally { // a label that was thinned out counts for more
		return objective.Tally{
			FalsePositives: int(math.Round(accepted[0] * math.Exp(-s.shifts[0]))),
			FalseNegatives: int(math.Round(rejected[1] * math.Exp(-s.shifts[1]))),
		}
	}
	levels := slices.Sorted(maps.Keys(atLevel))
	best, points[0] = tally(), -levels[0]
	for _, level := range levels {
		accepted[0], rejected[1] = accepted[0]-atLevel[level][0], rejected[1]+atLevel[level][1]
		if s.lossOf(tally()) < s.lossOf(best) {
			best, points[0] = tally(), -level-1
		}
	}
	return best
}
