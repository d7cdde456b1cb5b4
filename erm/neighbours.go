package erm

import (
	"context"

	"folearn/erm/learn"
	"folearn/erm/scorecard"
)

// Where labels are known, the natural rule is a vote: an element gets the label that is
// commonest around it. That weighs every label against every other, so a search for one
// label at a time does not reach it. A scorecard with a sum for each label does.

// mayVote reports whether a small scorecard is to be tried beside the list of rules.
func (t *task) mayVote() bool { return t.KnownLabels && len(t.labels) > 2 && t.Logic != learn.FO }

// betterVote returns a small scorecard if that beats the rules of m, and else m. An atom of
// a rule counts as much as an error, and a line of the card as two.
func (t *task) betterVote(ctx context.Context, m *Model, train labelled) (*Model, error) {
	vote, p, err := t.newModel(ctx, train)
	if err != nil {
		return nil, err
	}
	t.addAllLabels(p, train)
	vote.SetCard(t.finishCard(scorecard.LearnBrief(ctx, p, t.targetOf(train)), p))
	ctx = context.WithoutCancel(ctx)
	if err := t.checkFormulas(&learn.Hypothesis{Formula: vote.formulas()}, vote); err != nil {
		return nil, err
	}
	ofRules, err := m.score(ctx, t.structure, train, t.labels)
	if err != nil {
		return nil, err
	}
	ofVote, err := vote.score(ctx, t.structure, train, t.labels)
	if ofVote.Errors()+2*vote.Card.Lines() < ofRules.Errors()+m.Size() {
		return vote, err
	}
	return m, err
}
