package search

import (
	"context"
	"math"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/objective"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/logic"
)

// round is one search, on one sample and with one effort.
type round struct {
	ctx         context.Context
	problem     *learn.Problem
	budget      *budget
	space       *feature.Space
	objective   *objective.Objective
	information objective.Information

	// coverBits is what an error is worth to a covering metric, which takes the labels to be nearly clean.
	coverBits   float64
	labelsAlone float64 // the length of the labels without a formula

	effort int
	width  int // the number of drafts that grow side by side

	work   int64 // the round's unit of work, of which each move gets a share
	sifted int64 // the work so far on trying formulas, without that on building tables
	tuned  int64 // the part of that which went into moving constants
	limit  int64 // the value of sifted up to which the present move may go

	rootWork   int64 // the work on the space before the round began to search
	unfolded   int64 // the work on the tables that the labels have asked for
	extendedAt int64 // the work on the space by the time that the best formula was last extended

	// isUneven is set while the errors of the best formula are not spread evenly, and hasClue
	// while some part tells where they lie.
	isUneven, hasClue bool

	hasMeasuredAlone bool // the move of that name, which does not depend on the best formula, has been made

	pool    *pool
	menus   map[*ground.Table]*menu
	visited map[visit]bool // the formulas that a climb has refined
	settled map[visit]bool // and those whose constants it has moved

	best                  *feature.Feature
	bestBySides           *feature.Feature
	bestWithoutArithmetic *feature.Feature
	front                 front
	starts                []*feature.Feature // formulas from which another climb might end elsewhere
	// limited is set if a round with more effort would see more of the structure.
	limited bool
}

func newRound(ctx context.Context, space *feature.Space, b *budget, effort int) *round {
	p := space.Root.World.Problem
	r := &round{
		ctx: ctx, problem: p, budget: b, objective: objective.New(p),
		information: objective.NewInformation(8 * p.Sample.Len()),
		effort:      effort, width: tuning.FirstWidth * int(math.Pow(tuning.Growth-1, float64(effort))),
		space: space, rootWork: space.Work, isUneven: true, hasClue: true,
		pool:  &pool{workers: make([]worker, p.Workers())},
		menus: map[*ground.Table]*menu{}, visited: map[visit]bool{}, settled: map[visit]bool{},
	}
	// On few examples a draft is cheap, and its first literals are hard to tell from chance.
	r.width *= min(tuning.Growth, max(1, 2*tuning.ShortBits/p.Sample.Len()))
	r.coverBits = max(tuning.CleanBits/4, r.objective.ErrorBits(r.objective.Constant())+1)
	r.labelsAlone = r.objective.ListBits(r.objective.Constant())
	size := max(0.25, float64(p.Sample.Len())/tuning.FirstSample)
	r.work = int64(b.share * size * tuning.FirstWork * math.Pow(tuning.Growth, float64(effort)))
	r.best = feature.Constant(r.space.Root, false)
	r.bestWithoutArithmetic = r.best
	r.record(r.best)
	b.reach(r.score(r.best, trueScore), r.prospect(r.best), r.spent())
	r.adopt(feature.Constant(r.space.Root, true))
	return r
}

// adopt makes a formula the best, if it is.
func (r *round) adopt(f *feature.Feature) {
	r.record(f)
	if r.score(f, trueScore) < r.score(r.bestWithoutArithmetic, trueScore) && !hasArithmetic(f) {
		r.bestWithoutArithmetic = f
	}
	if r.score(f, trueScore) < r.score(r.best, trueScore) {
		r.best = f
		r.budget.reach(r.score(f, trueScore), r.prospect(f), r.spent())
		r.problem.Report(learn.Progress{Stage: "searching", Errors: r.errors(f)})
	}
}

// record notes a formula that keeps to the bounds.
func (r *round) record(f *feature.Feature) {
	r.front.add(f, r.labelBits(f, trueScore))
	if r.bestBySides == nil || r.score(f, sides) < r.score(r.bestBySides, sides) {
		r.bestBySides = f
	}
}

// allows reports whether a formula keeps to the problem's bounds.
func (r *round) allows(f *feature.Feature) bool {
	p := r.problem
	if p.Rank == learn.Unbounded && p.Params == learn.Unbounded && p.MaxSize == 0 {
		return true
	}
	written, _ := f.Formula()
	if p.MaxSize > 0 && logic.Size(written) > p.MaxSize {
		return false
	}
	_, names := logic.LiftParameters(written)
	within := func(n, bound int) bool { return bound == learn.Unbounded || n <= bound }
	return within(logic.Rank(written), p.Rank) && within(len(names), p.Params)
}

func (r *round) spent() int64 { return r.sifted + r.space.Work }

// isStopped reports whether the search must end at once.
func (r *round) isStopped() bool { return r.ctx.Err() != nil || r.budget.isOverdrawn(r.spent()) }

// shouldGiveUp reports whether the search should try nothing further where it is stuck.
func (r *round) shouldGiveUp() bool { return r.isStopped() || r.budget.shouldGiveUp(r.spent()) }

// isSpent reports whether the present move has had its work.
func (r *round) isSpent() bool { return r.shouldGiveUp() || r.sifted > r.limit }

// parallel runs jobs on the problem's cores, and counts their work.
func (r *round) parallel(jobs int, run func(w *worker, job int)) {
	r.sifted += r.pool.do(jobs, run)
}
