package search

import (
	"context"
	"errors"
	"math"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/objective"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
)

// Option changes how Learn searches.
type Option func(*learner)

// WithEffort scales the budget of work: 1 is the default, 0.1 a tenth of it.
func WithEffort(share float64) Option { return func(l *learner) { l.budget.share = share } }

// OneOf says that a model takes so many searches. If they are many, they share one limit on their work.
func OneOf(searches int) Option {
	return func(l *learner) { l.budget.ceded = max(0, 1-tuning.MostSearches/float64(searches)) }
}

// learner runs rounds on samples, and confirms their formulas on all examples.
type learner struct {
	problem   *learn.Problem
	objective *objective.Objective
	budget    budget
	sampler   sampler
	last      *round
	found     []candidate
}

// Learn returns a short formula that explains the labels. The answer is the same
// for any number of jobs. If ctx ends first, Learn returns the best so far.
func Learn(ctx context.Context, p *learn.Problem, options ...Option) (*learn.Hypothesis, error) {
	if p.Sample.Len() == 0 {
		return nil, errors.New("there are no examples to learn from")
	}
	l := &learner{problem: p, objective: objective.New(p), budget: budget{share: 1}, sampler: sampler{problem: p}}
	if l.objective.Positives == 0 || l.objective.Negatives == 0 {
		return &learn.Hypothesis{Formula: logic.Truth(l.objective.Positives > 0), Complete: true}, nil
	}
	for _, option := range options {
		option(l)
	}
	if err := l.run(ctx); err != nil {
		return nil, err
	}
	return l.answer(ctx), nil
}

// run alternates between more effort and more examples, while either is likely to help.
func (l *learner) run(ctx context.Context) error {
	sample, level := l.sampler.first(), level{reach: tuning.FirstReach}
	fruitfulReach := level.reach
	l.budget.restart(sample.Sample.Len())
	scoreOfSmaller := math.Inf(1) // of the answer from the last, smaller sample
	for {
		gainedAt := l.budget.gainedAt
		r := l.search(ctx, sample, level)
		hasGained := l.budget.gainedAt > gainedAt
		if hasGained {
			fruitfulReach = level.reach
		}
		mayGain := (r.limited || hasGained) && l.affordsHarderRound(r)
		if mayGain && ctx.Err() == nil && l.sampler.takesForNoise(r.errors(r.best)) {
			level.raise(r.space) // the other examples could only confirm that the formula errs
			continue
		}
		wrong, isErrorFree, err := l.confirm(ctx, r)
		if err != nil || ctx.Err() != nil || l.budget.isOverdrawn(0) {
			return err
		}
		var next *learn.Problem
		// More examples in error help a formula that has few of its own, or that is stuck for good.
		if !r.leavesNoise() && (!mayGain || r.errors(r.best) <= len(wrong)/tuning.Growth) {
			next = l.sampler.refute(wrong, isErrorFree)
		}
		switch score := l.score(l.rule()); {
		case next != nil:
		case mayGain:
			level.raise(r.space)
			continue
		case score < 0.99*scoreOfSmaller:
			next, scoreOfSmaller = l.sampler.enlarge(wrong), score
		}
		if next == nil {
			return nil
		}
		sample, level.effort, level.reach = next, 0, fruitfulReach
		l.budget.restart(sample.Sample.Len())
	}
}

// affordsHarderRound reports whether a round with more effort than the last is worth its work.
// One that would be given up soon after its start can add nothing.
func (l *learner) affordsHarderRound(last *round) bool {
	start := min(last.spent()/2, tuning.Growth*last.work)
	return !l.budget.shouldGiveUp(start) && !l.budget.isOverdrawn(last.work) && !last.leavesNoise()
}

// level says how hard a round tries.
type level struct {
	effort int
	reach  float32 // the most bits of the terms of a literal
}

// raise goes on to the next round. With the same reach it can keep the last one's tables,
// so the reach grows only every other time, unless those tables lack some atoms within it.
func (l *level) raise(last *feature.Space) {
	l.effort++
	if last.IsIncomplete || l.effort%2 == 0 {
		l.reach = max(l.reach, float32(tuning.FirstReach+tuning.ReachStep*l.effort))
	}
}

// search runs a round, starting from what the last one found.
func (l *learner) search(ctx context.Context, sample *learn.Problem, level level) *round {
	var starts []*feature.Feature
	var space *feature.Space
	if last := l.last; last != nil {
		starts = withoutNil([]*feature.Feature{last.best, last.errorFree(), last.bestWithoutArithmetic})
		space = last.space
		l.last = nil // so that its tables can be freed
	}
	if space != nil && space.Root.World.Problem == sample && space.Root.World.Reach == level.reach {
		space.Work = 0
	} else {
		space = feature.NewSpace(sample, level.reach)
		starts = withoutNil(lists.Map(starts, space.Transfer))
	}
	r := newRound(ctx, space, &l.budget, level.effort)
	r.objective.IsEstimate = l.objective.IsEstimate // what only fits a sample fails on all examples
	r.run(starts)
	l.budget.spent += r.spent()
	l.last = r
	return r
}

// errorFree returns the shortest formula with no error that the round has found, or nil.
func (r *round) errorFree() *feature.Feature {
	if last := r.front[len(r.front)-1].formula; r.errors(last) == 0 {
		return last
	}
	return nil
}
