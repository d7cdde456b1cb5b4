package erm

import (
	"cmp"
	"context"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
)

// Candidate is a formula that could stand in for a model with two labels.
type Candidate struct {
	Formula logic.Formula
	Train   Score
	// Test is the score on held-out examples, or nil if there are none. Over folds it
	// is that of each fold's longest formula that is no longer than Formula.
	Test *Score
}

// addCandidates scores the other formulas that the learner offers on the training examples.
func (fit round) addCandidates(ctx context.Context, r *Result, answer *learn.Hypothesis) (err error) {
	candidate := func(f logic.Formula) Candidate {
		score, failure := r.Model.with(f).score(ctx, fit.structure, fit.train, fit.labels)
		err = cmp.Or(err, failure)
		return Candidate{Formula: f, Train: score}
	}
	if answer.Simpler != nil {
		r.Simpler = new(candidate(answer.Simpler))
	}
	if fit.Top > 0 {
		r.Top = lists.Map(offeredBy(answer), candidate)
	}
	if fit.Top > 0 && err == nil {
		r.Top = fit.shortToAccurate(r.Top)
	}
	return err
}

// offeredBy returns the answer's formula, and then its alternatives.
func offeredBy(answer *learn.Hypothesis) []logic.Formula {
	return append([]logic.Formula{answer.Formula}, answer.Alternatives...)
}

// with returns a copy of m, which has two labels, with another formula.
func (m *Model) with(f logic.Formula) *Model {
	other := *m
	other.Card, other.Rules = nil, []Rule{{f, m.Rules[0].Label}}
	return &other
}

// counterpart returns the formula that is tested for one of Result.Top. Those were learned from all examples, so
// a fold tests the longest of its own formulas that is no longer.
func (r *Result) counterpart(f logic.Formula, m *Model, answer *learn.Hypothesis) logic.Formula {
	switch {
	case m == r.Model:
		return f
	case logic.Equal(f, r.Model.Rules[0].Formula):
		return answer.Formula
	}
	var longest logic.Formula = logic.Truth(m.Baseline != m.Default)
	for _, own := range offeredBy(answer) {
		if n := logic.Size(own); n <= logic.Size(f) && n > logic.Size(longest) {
			longest = own
		}
	}
	return longest
}

// shortToAccurate returns the first candidate, and those of the others that make fewer errors than every shorter
// one. Of these it prefers the ones whose length is nearest to that of the first.
func (t *task) shortToAccurate(all []Candidate) []Candidate {
	chosen := all[0].Formula
	cost := func(c Candidate) float64 {
		if t.unlisted { // an accepted tuple that is not listed need not be wrong
			return -c.Train.BalancedAccuracy()
		}
		counts := c.Train.Counts(int(positive))
		return t.Cost.Of(counts.FP, counts.FN)
	}
	slices.SortStableFunc(all, func(a, b Candidate) int {
		return cmp.Or(logic.Size(a.Formula)-logic.Size(b.Formula), cmp.Compare(cost(a), cost(b)))
	})
	var front []Candidate
	at := -1
	for _, c := range all {
		isChosen := at < 0 && logic.Equal(c.Formula, chosen)
		if isChosen {
			at = len(front)
		}
		if isChosen || len(front) == 0 || cost(c) < cost(front[len(front)-1]) {
			front = append(front, c)
		}
	}
	end := min(len(front), max(at+1+(t.Top-1)/2, t.Top))
	return front[max(0, end-t.Top):end]
}

// Part is a piece of a rule, and the training examples of which it holds.
type Part struct {
	Formula logic.Formula
	// Counts treats the part as a rule of its own for the rule's label.
	Counts Counts
	// Decides counts the examples on which the rule would answer otherwise without the part.
	Decides int
}

// Parts splits Model.Rules[rule] into its cases if it is a disjunction, or else
// into its conditions, and measures each on the training examples.
func (r *Result) Parts(ctx context.Context, rule int) ([]Part, error) {
	f, label := r.Model.Rules[rule].Formula, r.Model.Rules[rule].Label
	_, deciding := f.(logic.Or) // the truth value with which one part settles the rule
	formulas := logic.Conjuncts(f)
	if deciding {
		formulas = logic.Disjuncts(f)
	}
	holds := make([][]bool, len(formulas))
	deciders := make([]int, r.train.len())
	for p, part := range formulas {
		var err error
		if holds[p], err = r.Model.holds(ctx, r.task.structure, part, r.train); err != nil {
			return nil, err
		}
		for i, value := range holds[p] {
			if value == deciding {
				deciders[i]++
			}
		}
	}
	c, _ := classOf(r.task.labels, label)
	parts := make([]Part, len(formulas))
	for p := range parts {
		predicted := slices.Repeat([]class{(c + 1) % class(len(r.task.labels))}, r.train.len())
		for i, value := range holds[p] {
			if value {
				predicted[i] = c
			}
			if value == deciding && deciders[i] == 1 {
				parts[p].Decides++
			}
		}
		parts[p].Formula = formulas[p]
		parts[p].Counts = newScore(r.task.labels, r.train, predicted, "").Counts(int(c))
	}
	return parts, nil
}
