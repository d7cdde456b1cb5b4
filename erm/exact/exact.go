// Package exact finds a formula that no other within the bounds beats.
//
// With its parameters fixed, the best formula of a rank is a majority vote in
// each type of that rank. So the learner enumerates no formulas. It computes
// types, searches the parameters by branch and bound, and writes the vote as a
// short rule with exceptions.
//
// A point is a distinct example tuple, with what it costs to accept it and to
// reject it. Package gaifman explains local and fine types, and hubs.
package exact

import (
	"context"
	"errors"
	"fmt"

	"folearn/erm/learn"
	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/logic"
)

// The bounds that stand for learn.Unbounded.
const (
	DefaultRank   = 2
	DefaultParams = 1
)

// Bounds returns the rank and the number of parameters that exact learning allows for p.
func Bounds(p *learn.Problem) (rank, params int) {
	rank, params = p.Rank, p.Params
	if rank == learn.Unbounded {
		rank = DefaultRank
	}
	if params == learn.Unbounded {
		params = DefaultParams
	}
	return rank, params
}

// Options selects a variant of exact learning.
type Options struct {
	// Local makes learning in FO read only the examples' surroundings. The
	// answer may use threshold quantifiers, and is a best one with counting.
	Local bool
	// Epsilon allows an error rate this much above the optimum. With unequal
	// costs, the extra errors are of the cheaper kind.
	Epsilon float64
	// AnyLength skips the search for a short formula, for a caller that wants only the number of errors.
	// An attribute with too many values to be atoms is then not used.
	AnyLength bool
}

// Learn returns a formula of least cost within the bounds of p. Its logic is FO
// unless p names another; FOWA is FOCN over the [WeightTests]. If ctx is
// cancelled, it returns the best formula so far and the floor that it has proved.
func Learn(ctx context.Context, p *learn.Problem, o Options) (*learn.Hypothesis, error) {
	l, err := languageOf(ctx, p, o)
	if err != nil {
		return nil, err
	}
	return newLearner(p, l, o).learn(ctx)
}

func languageOf(ctx context.Context, p *learn.Problem, o Options) (l language, err error) {
	l = language{arity: p.Sample.Arity, workers: p.Workers()}
	l.counting = o.Local || p.Logic == learn.FOCN || p.Logic == learn.FOWA
	l.rank, l.params = Bounds(p)
	// More of either than there are elements say nothing new.
	l.rank, l.params = min(l.rank, p.Structure.Size()), min(l.params, p.Structure.Size())
	switch {
	case p.Logic == learn.MSO:
		return l, errors.New("exact learning is for fo, focn and fowa, not mso")
	case p.View != nil:
		return l, errors.New("exact learning needs one structure that all examples see")
	case o.Local && p.Logic != learn.Auto && p.Logic != learn.FO:
		return l, fmt.Errorf("local learning is for fo, not %s", p.Logic)
	case !(o.Epsilon >= 0 && o.Epsilon <= 1):
		return l, fmt.Errorf("epsilon is %v, but must be an error rate from 0 to 1", o.Epsilon)
	case l.rank < 0 || l.params < 0:
		return l, errors.New("rank and number of parameters must not be negative")
	case l.arity+l.params+l.rank > gaifman.MaxWidth:
		return l, fmt.Errorf("the tuple length, the rank and the number of parameters add up to more than %d, "+
			"the limit of exact learning", gaifman.MaxWidth)
	}
	l.structure = p.Structure
	if p.Logic == learn.FOWA {
		p.Report(learn.Progress{Stage: fmt.Sprintf("tests on the weights of %d elements", p.Structure.Size()), Errors: -1})
		if l.structure, l.tests, err = withWeightTests(ctx, p.Structure); err != nil {
			return l, err
		}
	}
	var hidden []string
	for _, a := range l.structure.Attributes() {
		if !gaifman.IsAtomic(a) {
			hidden = append(hidden, a.Name())
		}
	}
	l.structure, err = l.structure.Without(hidden...)
	return l, err
}

// learner holds one run. All its costs are net, as in package ballot.
type learner struct {
	language
	problem  *learn.Problem
	box      *ballot.Box
	slack    int64   // how far the answer may be above the optimum
	isRuleFO bool    // the short rule may not count
	effort   float64 // of the search for the rule; with 0 it is a constant

	rule  rule
	vote  *vote // if one beats the rule
	best  int64 // the cost of the vote, or else of the rule
	floor int64 // no formula costs less
}

// vote is the majority vote in the types of a space, under some parameters.
type vote struct {
	*space
	ballot.Choice
}

func newLearner(p *learn.Problem, l language, o Options) *learner {
	box := ballot.New(p.Sample, p.Cost)
	effort := searchEffort
	if o.AnyLength {
		effort = 0
	}
	return &learner{
		language: l, problem: p, box: box, slack: box.Slack(o.Epsilon), isRuleFO: o.Local || !l.counting, effort: effort,
	}
}

func (l *learner) learn(ctx context.Context) (_ *learn.Hypothesis, err error) {
	// The answer of the default search is short, and often a best one. If it is not, it still bounds the search.
	if l.rule, err = l.searchRule(ctx, l.problem.Sample, l.params); err != nil {
		return nil, err
	}
	l.best = l.rule.cost
	complete := l.optimise(ctx)
	formula, err := l.write(ctx)
	if err != nil {
		return nil, err
	}
	return &learn.Hypothesis{
		Formula: formula, Definitions: logic.UsedDefinitions(formula, l.tests),
		Complete: complete, Floor: l.box.Floor(l.floor), Optimal: l.best == l.floor,
	}, nil
}

// optimise lowers best and raises floor until they meet, within the slack. It
// reports whether it got there before ctx was cancelled.
func (l *learner) optimise(ctx context.Context) bool {
	// A lower rank is far cheaper, and is enough if it makes no error.
	for rank := min(l.rank, DefaultRank); rank <= l.rank && l.best > l.slack; rank++ {
		if l.optimiseAt(ctx, rank) != nil {
			return false
		}
	}
	l.floor = max(l.floor, l.best-l.slack)
	return true
}

// optimiseAt fails only if ctx is cancelled.
func (l *learner) optimiseAt(ctx context.Context, rank int) error {
	language := l.language
	language.rank = rank
	stage := fmt.Sprintf("rank-%d types of %d examples", rank, len(l.box.Points))
	if !l.counting {
		stage += fmt.Sprintf(", with a census of %d elements", l.structure.Size())
	}
	l.report(stage)
	s, err := newSpace(ctx, language, l.box.Points, l.rule.params)
	if err != nil {
		return err
	}
	if s.start.Cost < l.best-l.slack {
		l.vote, l.best = &vote{s, s.start}, s.start.Cost
	}
	if l.params == 0 && rank == l.rank {
		l.floor = s.cost
	}
	if l.params == 0 || l.best <= l.slack {
		return nil
	}
	l.report(fmt.Sprintf("surroundings of %d examples in %d mixed types", len(s.points), len(s.ends)))
	if err := s.findCandidates(ctx); err != nil {
		return err
	}
	l.searchParameters(ctx, s)
	return ctx.Err()
}

func (l *learner) report(stage string) { l.reportAt(stage, 0, 0, l.best, l.floor) }

func (l *learner) reportAt(stage string, done, total int, best, floor int64) {
	l.problem.Report(learn.Progress{
		Stage: stage, Done: int64(done), Total: int64(total), Errors: l.box.Errors(best), Floor: l.box.Floor(floor),
	})
}
