package erm

import (
	"context"
	"math"

	"folearn/erm/internal/scorecard"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/erm/search"
)

// Where labels are known, the natural rule is a vote: an element gets the label that is
// commonest around it. That weighs every label against every other, so a search for one
// label at a time does not reach it. A scorecard with a sum for each label does.

// mayVote reports whether a small scorecard is to be tried beside the list of rules.
func (t *task) mayVote() bool {
	return t.KnownLabels && len(t.labels) > 2 && t.Logic != learn.FO && t.isSearch()
}

// quickEffort is the share of the search's work within which rules must catch up with a vote. Where the labels
// follow the neighbours, the search would spend all its work on imitating that.
const quickEffort = 0.05

// learnRulesOrVote returns a small scorecard, unless a list of rules describes the labels in fewer bits.
func (t *task) learnRulesOrVote(ctx context.Context, train labelled, stage string) (*Model, *learn.Hypothesis, error) {
	vote, p, err := t.newModel(ctx, train)
	if err != nil {
		return nil, nil, err
	}
	card, ofVote := scorecard.LearnBrief(ctx, p, t.cardTarget(p, train))
	ofRules, err := t.scoreQuickRules(ctx, train, stage)
	if err != nil {
		return nil, nil, err
	}
	if ofRules <= ofVote {
		return t.learnRules(ctx, train, stage)
	}
	*t.fitsLeft -= len(t.labels) - 1
	return t.cardModel(ctx, vote, t.finishCard(card))
}

// scoreQuickRules returns the score of a list of rules that is learned with little work.
func (t *task) scoreQuickRules(ctx context.Context, train labelled, stage string) (float64, error) {
	quick := *t
	quick.fitsLeft, quick.CheckFormula = new(*t.fitsLeft+len(t.labels)-1), nil
	quick.ruleLearner = func(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
		ctx, cancel := quick.shareOfTime(ctx)
		defer cancel()
		return search.Learn(ctx, p, search.WithEffort(quickEffort))
	}
	m, answer, err := quick.learnRules(ctx, train, stage)
	if err != nil {
		return 0, err
	}
	s, err := m.score(context.WithoutCancel(ctx), t.structure, train, t.labels)
	return tuning.FormulaWeight*answer.Bits + labelBits(s), err
}

// labelBits returns the length of the true labels for someone who knows those that a model gives.
func labelBits(s Score) (bits float64) {
	for given := range s.Confusion {
		all := 0
		for _, row := range s.Confusion {
			all += row[given]
		}
		for _, row := range s.Confusion {
			if n := float64(row[given]); n > 0 {
				bits += n * math.Log2(float64(all)/n)
			}
		}
	}
	return bits
}
