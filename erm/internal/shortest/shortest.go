// Package shortest finds, among all formulas of at most so many atoms, one with the fewest
// errors, and among those a shortest one. docs/exact.md says which formulas these are.
//
// It searches one size after another, each by branch and bound. The formulas are taken in
// negation normal form, where each is monotone in its parts, and all the bounds rest on that:
//
//   - A part that is still open is at best true of the positives and false of the negatives.
//   - A group of atoms, such as a range of thresholds, is at best as good as its optimistic
//     column, and is looked into only where that column would win.
//   - Each part must gain what the formula gains over the best shorter one.
//
// Of the parts with one column, one is kept. Time is exponential in the size.
package shortest

import (
	"context"
	"fmt"
	"slices"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/internal/erm/ballot"
	"folearn/logic"
)

// tuning holds the numbers that change the time and the memory of a proof, but not what it proves.
type tuning struct {
	// bytes is about the most memory that the tables and the caches may take.
	bytes int64
	// groupsPerFamily is about how many groups the search starts with for the thresholds on
	// one number. With fewer, it has to look into more of them.
	groupsPerFamily int
	// A value that more than one row in commonValue has is put in no group.
	commonValue int
	// An argument position with more facts than hubDegree for each of its elements has hubs.
	hubDegree int
}

var defaultTuning = tuning{bytes: 1 << 30, groupsPerFamily: 16, commonValue: 64, hubDegree: 128}

// Options adjusts [Learn].
type Options struct {
	// Known are formulas to start from. One that is within the problem's bounds is
	// the answer for its size, unless the search finds a better one.
	Known []logic.Formula
	// Frontier asks for the best formula of each size, as the hypothesis's Alternatives.
	Frontier bool
}

// candidate is a formula with its cost, in whole units.
type candidate struct {
	formula logic.Formula
	cost    int64
}

type prover struct {
	*shared
	box      *ballot.Box
	roots    []*table    // the last is complete
	lowest   int64       // no formula costs less
	best     []candidate // by size, the best formula known that is no longer
	floor    int64       // no formula that is no longer than proved costs less
	proved   int
	frontier bool
}

// Learn solves a problem whose Logic is FO or FOCN, and whose Rank, Params and MaxSize are all
// bounded. If ctx ends or memory runs out, it returns the best formula so far, and the size up to
// which that is proved.
func Learn(ctx context.Context, p *learn.Problem, o Options) (*learn.Hypothesis, error) {
	return learnWith(ctx, p, o, defaultTuning)
}

func learnWith(ctx context.Context, p *learn.Problem, o Options, t tuning) (*learn.Hypothesis, error) {
	w := &shared{tuning: t, ctx: ctx, problem: p}
	v := &prover{shared: w, box: ballot.New(p.Sample, p.Cost), frontier: o.Frontier}
	v.bytesLeft.Store(t.bytes)
	v.weights[negatives], v.weights[positives] = ballot.WholeWeights(p.Cost)
	if p.View == nil { // otherwise two examples with one tuple may see different things
		v.lowest = v.box.Unavoidable()
	}
	for _, f := range append([]logic.Formula{logic.Truth(false), logic.Truth(true)}, o.Known...) {
		if err := v.offerKnown(context.WithoutCancel(ctx), f); err != nil {
			return nil, err
		}
	}
	// Joins through hubs cost the most and are seldom meant, so each size is first searched without them.
	if slices.ContainsFunc(p.Structure.Relations(), v.hasHubsAnywhere) {
		v.roots = append(v.roots, newRoot(v.shared, true))
	}
	v.roots, v.floor = append(v.roots, newRoot(v.shared, false)), v.best[0].cost
	for v.proved < v.lastSize() && ctx.Err() == nil && v.prove(ctx, v.proved+1) {
		v.proved++
	}
	return v.hypothesis(), nil
}

// IsWithin reports whether a formula keeps to the logic and the bounds of a problem for [Learn].
func IsWithin(p *learn.Problem, f logic.Formula) bool {
	_, named := logic.LiftParameters(f)
	counts := logic.Contains[logic.Count](f) || logic.Contains[logic.Threshold](f)
	aggregates := logic.Contains[logic.Sum](f) || logic.Contains[logic.Aggregate](f)
	if aggregates || counts && p.Logic == learn.FO {
		return false
	}
	return logic.Size(f) <= p.MaxSize && logic.Rank(f) <= p.Rank && len(named) <= p.Params
}

// offerKnown takes a formula as a candidate, if it is within the bounds.
func (v *prover) offerKnown(ctx context.Context, f logic.Formula) error {
	p := v.problem
	if !IsWithin(p, f) {
		return nil
	}
	holds, err := p.Holds(ctx, f)
	if err != nil {
		return err
	}
	falsePositives, falseNegatives := p.Sample.Errors(holds)
	v.offer(candidate{f, int64(falsePositives)*v.weights[negatives] + int64(falseNegatives)*v.weights[positives]})
	return nil
}

func (v *prover) offer(c candidate) {
	size := logic.Size(c.formula)
	if len(v.best) == 0 {
		v.best = []candidate{c}
	}
	for len(v.best) <= size {
		v.best = append(v.best, v.answer())
	}
	for longer := size; longer < len(v.best); longer++ {
		if b := v.best[longer]; c.cost < b.cost || c.cost == b.cost && size < logic.Size(b.formula) {
			v.best[longer] = c
		}
	}
}

func (v *prover) answer() candidate { return v.best[len(v.best)-1] }

func (v *prover) bestWithin(size int) candidate { return v.best[min(size, len(v.best)-1)] }

// lastSize returns the greatest size at which a formula could still replace the answer.
func (v *prover) lastSize() int {
	if answer := v.answer(); answer.cost == v.lowest {
		return logic.Size(answer.formula) - 1
	}
	return v.problem.MaxSize
}

// prove searches the formulas of one size, and reports whether it came to the end.
func (v *prover) prove(ctx context.Context, size int) bool {
	// The best formula of a size gives the next size its floor. The last one need only match the answer.
	limit := v.bestWithin(size).cost
	if size == v.lastSize() && !v.frontier {
		limit = min(limit, v.answer().cost+1)
	}
	for _, root := range v.roots {
		// A low limit prunes far more, so a much better formula is found soonest by asking for one.
		for _, trial := range v.trials(limit) {
			if !v.improve(ctx, root, size, trial) {
				return false
			}
			if cost := v.bestWithin(size).cost; cost < trial {
				limit = cost
				break
			}
		}
	}
	v.floor = limit
	return true
}

// trials returns some limits that rise to the given one.
func (v *prover) trials(limit int64) (trials []int64) {
	for _, share := range []int64{16, 4, 2, 1} {
		if limit > v.lowest {
			trials = append(trials, v.lowest+(limit-v.lowest+share-1)/share)
		}
	}
	return slices.Compact(trials)
}

// improve finds the best formula of a size, if that costs less than limit. It reports whether it came to the end.
func (v *prover) improve(ctx context.Context, root *table, size int, limit int64) bool {
	r := newRound(root, size, v.floor, limit, v.lowest)
	if v.stopped() {
		return false
	}
	search := r.search()
	search.Stage = fmt.Sprintf("proved up to size %d, trying size %d", size-1, size)
	answer := v.answer().cost
	search.Errors = func(cost int64) int { return v.box.Errors(min(cost, answer) - v.box.Unavoidable()) }
	search.Report = func(o shard.Outcome) {
		cost := answer
		if o.Path != nil && o.Cost != givenUp {
			cost = o.Cost
		}
		v.problem.Report(learn.Progress{
			Stage: search.Stage, Done: int64(o.Done), Total: int64(r.openings()), Errors: search.Errors(cost),
		})
	}
	search.Report(shard.Outcome{})
	outcome := v.problem.Search(ctx, search)
	winner, cost := r.winner(outcome)
	v.ctx = ctx
	if winner != nil {
		v.offer(candidate{logic.Renumber(winner.formula(false)), cost})
	}
	if outcome.Cost == givenUp && ctx.Err() == nil {
		v.exhausted.Store(true)
	}
	v.bytesLeft.Add(r.bytes.Load())
	return outcome.Complete && outcome.Cost != givenUp && !v.exhausted.Load()
}

func (v *prover) hypothesis() *learn.Hypothesis {
	answer := v.answer()
	h := &learn.Hypothesis{Formula: answer.formula, Complete: v.proved >= v.lastSize()}
	h.Proof = &learn.Proof{Size: v.proved, Shortest: v.proved >= logic.Size(answer.formula)-1}
	h.Optimal = h.Complete || answer.cost == v.lowest
	if h.Complete {
		h.Proof.Size = v.problem.MaxSize
		h.Floor = v.box.Floor(answer.cost - v.box.Unavoidable())
	}
	for size := 1; v.frontier && size <= min(v.proved, len(v.best)-1); size++ {
		if c := v.best[size]; c.cost < v.best[size-1].cost && c.cost > answer.cost {
			h.Alternatives = append(h.Alternatives, c.formula)
		}
	}
	if !h.Complete && v.exhausted.Load() {
		h.Notes = append(h.Notes, fmt.Sprintf("The proof stopped at size %d, which would take more than "+
			"%d GB of memory. A lower rank, or fewer parameters, take less.", v.proved+1, v.bytes>>30))
	}
	return h
}
