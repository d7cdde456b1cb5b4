package erm

import (
	"context"
	"math"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/erm/scorecard"
)

// Where labels are known, the natural rule is a vote: an element gets the label that is
// commonest around it. That weighs every label against every other, so a search for one
// label at a time does not reach it. A scorecard with a sum for each label does.

// mayVote reports whether a small scorecard is to be tried beside the list of rules.
func (t *task) mayVote() bool {
	return t.KnownLabels && len(t.labels) > 2 && t.Logic != learn.FO && t.isSearch()
}

// betterVote returns a small scorecard if that describes the labels in fewer bits than the rules
// of m do, which have the given price, and else m.
func (t *task) betterVote(ctx context.Context, m *Model, bits float64, train labelled) (*Model, error) {
	vote, p, err := t.newModel(ctx, train)
	if err != nil {
		return nil, err
	}
	t.addAllLabels(p, train)
	card, voteBits := scorecard.LearnBrief(ctx, p, t.targetOf(train))
	vote.SetCard(t.finishCard(card, p))
	ctx = context.WithoutCancel(ctx)
	if err := t.checkFormulas(&learn.Hypothesis{Formula: vote.formulas()}, vote); err != nil {
		return nil, err
	}
	ofRules, err := m.score(ctx, t.structure, train, t.labels)
	if err != nil {
		return nil, err
	}
	ofVote, err := vote.score(ctx, t.structure, train, t.labels)
	if tuning.FormulaWeight*(voteBits-bits) < labelBits(ofRules)-labelBits(ofVote) {
		return vote, err
	}
	return m, err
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
