package erm

import (
	"cmp"
	"context"
	"slices"

	"folearn/erm/learn"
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

// compare scores the other formulas that the learner offers on the training examples.
func (fit round) compare(ctx context.Context, r *Result, answer *learn.Hypothesis) error {
	if answer.Simpler != nil {
		score, err := r.Model.with(answer.Simpler).score(ctx, fit.structure, fit.train, fit.labels)
		if err != nil {
			return err
		}
		r.Simpler = &Candidate{Formula: answer.Simpler, Train: score}
	}
	if fit.Top == 0 {
		return nil
	}
	var all []Candidate
	for _, f := range append([]logic.Formula{answer.Formula}, answer.Alternatives...) {
		score, err := r.Model.with(f).score(ctx, fit.structure, fit.train, fit.labels)
		if err != nil {
			return err
		}
		all = append(all, Candidate{Formula: f, Train: score})
	}
	r.Top = fit.shortToAccurate(all)
	return nil
}

// with returns a copy of m, which has two labels, with another formula.
func (m *Model) with(f logic.Formula) *Model {
	other := *m
	other.Card, other.Rules = nil, []Rule{{f, m.Rules[0].Label}}
	return &other
}

// testCandidates scores r's alternative formulas on the round's held-out examples. These formulas were learned
// from all examples, so in a fold the fold's own alternatives are scored in their place.
func (fit round) testCandidates(ctx context.Context, r *Result, m *Model, answer *learn.Hypothesis) error {
	test := func(c *Candidate, f logic.Formula) error {
		score, err := m.with(f).score(ctx, fit.structure, fit.test, fit.labels)
		if c.Test == nil {
			c.Test = &score
		} else {
			c.Test.add(score)
		}
		return err
	}
	if r.Simpler != nil && m == r.Model {
		if err := test(r.Simpler, r.Simpler.Formula); err != nil {
			return err
		}
	}
	for i, c := range r.Top {
		f := c.Formula
		switch {
		case logic.Equal(f, r.Model.Rules[0].Formula):
			f = answer.Formula
		case m != r.Model:
			f = longestWithin(answer, logic.Size(f), logic.Truth(m.Baseline != m.Default))
		}
		if err := test(&r.Top[i], f); err != nil {
			return err
		}
	}
	return nil
}

// longestWithin returns the answer's longest formula with at most size atoms, or else the constant.
func longestWithin(answer *learn.Hypothesis, size int, constant logic.Formula) logic.Formula {
	longest := constant
	for _, f := range append([]logic.Formula{answer.Formula}, answer.Alternatives...) {
		if n := logic.Size(f); n <= size && n > logic.Size(longest) {
			longest = f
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
		return t.cost(c.Train)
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

// cost returns the weighted errors, in units of the mean weight.
func (t *task) cost(s Score) float64 {
	if len(s.Labels) > 2 {
		return float64(s.Errors())
	}
	fp, fn := t.Cost.Weights()
	counts := s.Counts(int(positive))
	return 2 * (fp*float64(counts.FP) + fn*float64(counts.FN)) / (fp + fn)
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
		parts[p].Formula, parts[p].Counts = formulas[p], r.Model.newScore(r.task.labels, r.train, predicted).Counts(int(c))
	}
	return parts, nil
}
