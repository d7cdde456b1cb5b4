package erm

import (
	"context"
	"testing"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/load"
)

// FitWithSearch is Fit with a stand-in for the default search, which gets drawn negatives and lots as that does.
func FitWithSearch(t *testing.T, s *structure.Structure, x *load.Examples, o Options,
	search func(context.Context, *learn.Problem) (*learn.Hypothesis, error)) (*Result, error) {
	o.Delegate = func(ctx context.Context, plan *Plan) (answers []*Answer, _ error) {
		for part := range plan.Parts() {
			fit, err := plan.round(part)
			if err != nil {
				return nil, err
			}
			fit.ruleLearner = search
			_, h, err := fit.learnRules(ctx, fit.train, "")
			if err != nil {
				return nil, err
			}
			answers = append(answers, &Answer{Rules: []WrittenRule{writeRule(h)}})
		}
		return answers, nil
	}
	return Fit(t.Context(), s, x, o)
}

// ProblemOf returns the problem that the default search is given.
func ProblemOf(t *testing.T, s *structure.Structure, x *load.Examples) (problem *learn.Problem) {
	_, err := FitWithSearch(t, s, x, Options{}, func(_ context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
		problem = p
		return &learn.Hypothesis{Formula: logic.Truth(true), Complete: true}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return problem
}
