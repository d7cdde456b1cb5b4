package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/objective"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

// round is one search, on one sample and with one effort.
type round struct {
	ctx         context.Context
	problem     *learn.Problem
	budget      *budget
	space       *feature.Space
	objective   *objective.Objective
	information objective.Information

	// coverBits is what an error is worth to a covering lens, which takes the labels to be nearly clean.
	coverBits   float64
	labelsAlone float64 // the length of the labels without a formula

	effort   int
	width    int   // the number of drafts that grow side by side
	work     int64 // that the round may take
	rootWork int64 // on the root table
	unfolded int64 // on the tables that drafts have asked for
	sifted   int64 // the work so far, but for that on the space

	// extendedAt is the work on the space by the time that the best formula was last extended.
	extendedAt int64
	limit      int64 // of that, up to which the present move may go
	tuned      int64 // the part of that which went into moving constants
	// lead is the most that a draft has told beyond its price, in the present step of a climb.
	lead float32
	// isUneven is set while the errors of the best formula are not spread evenly, and hasLead
	// while some part tells where they lie.
	isUneven, hasLead bool

	// isLeading is set while the best formula is being extended.
	isLeading bool

	workers []worker
	menus   map[*ground.Table]*menu
	visited map[visit]bool // the formulas that a climb has refined
	settled map[visit]bool // and those whose constants it has moved

	best    *feature.Feature
	telling *feature.Feature // the best by sides
	lucid   *feature.Feature // the best without arithmetic
	front   front
	starts  []*feature.Feature // formulas from which another climb might end elsewhere
	// limited is set if a round with more effort would see more of the structure.
	limited bool
}

// worker is what one goroutine may change.
type worker struct {
	sieve.Scratch
	work int64
}

// lens is a way to score formulas.
type lens struct {
	weight float64 // of the formula's own bits
	// bySide gives the accepted and the rejected examples a rate each. It sees progress
	// in a formula that does not yet make fewer errors.
	bySide bool
	// strict drops each part that tells less than it costs, even if it mends errors. Where
	// the labels are a toss-up, chance mends many.
	strict bool
	// covers is Or to add clauses that accept little but positives, and And for the opposite.
	// It weighs the other kind of error more, since later clauses can mend what one leaves.
	covers feature.Op
	// purity is how many errors a covering lens would rather leave than make one.
	purity int
}

var (
	plain    = lens{weight: tuning.FormulaWeight, strict: true}
	sides    = lens{weight: tuning.FormulaWeight, bySide: true}
	drafting = lens{weight: tuning.DraftWeight, bySide: true}
	eager    = lens{weight: tuning.EagerWeight}
)

type visit struct {
	formula uint64
	lens    lens
}

func newRound(ctx context.Context, space *feature.Space, b *budget, effort int) *round {
	p := space.Root.World.Problem
	r := &round{
		ctx: ctx, problem: p, budget: b, objective: objective.New(p),
		information: objective.NewInformation(8 * p.Sample.Len()),
		effort:      effort, width: tuning.FirstWidth * int(math.Pow(tuning.Growth-1, float64(effort))),
		workers: make([]worker, p.Workers()),
		menus:   map[*ground.Table]*menu{}, visited: map[visit]bool{}, settled: map[visit]bool{},
	}
	// On few examples a draft is cheap, and its first literals are hard to tell from chance.
	r.width *= min(tuning.Growth, max(1, 2*tuning.ShortBits/p.Sample.Len()))
	r.space, r.rootWork, r.isUneven, r.hasLead = space, space.Work, true, true
	r.coverBits = max(tuning.CleanBits/4, r.objective.ErrorBits(r.objective.Constant())+1)
	r.labelsAlone = r.objective.ListBits(r.objective.Constant())
	size := max(0.25, float64(p.Sample.Len())/tuning.FirstSample)
	r.work = int64(b.share * size * tuning.FirstWork * math.Pow(tuning.Growth, float64(effort)))
	r.best = feature.Constant(r.space.Root, false)
	r.lucid = r.best
	r.record(r.best)
	b.reach(r.score(r.best, plain), r.hope(r.best), r.spent())
	r.adopt(feature.Constant(r.space.Root, true))
	return r
}

// run climbs from the given formulas. Wherever it is stuck it tries the other moves, each
// with a share of the work, so that none can starve those after it.
func (r *round) run(given []*feature.Feature) {
	for _, f := range given {
		if r.allows(f) {
			r.adopt(r.tidy(f, plain))
		}
	}
	cover := func(op feature.Op) func() {
		return func() { r.cover(op) }
	}
	refine := func(move func(*feature.Feature) *feature.Feature) func() {
		return func() { r.refineLeaders(move) }
	}
	moves := []func(){
		refine(r.retune), r.complete, refine(r.regroup), r.shorten, cover(feature.Or), cover(feature.And),
		refine(r.regrow), r.resume, r.measureAnew, r.followSides, r.followStarts,
	}
	if len(given) == 0 {
		r.limit = r.work
		r.cover(feature.Or)
	}
	r.climb(r.best, plain)
	for next := 0; next < len(moves); next++ {
		if answer := r.answer(); answer != r.best {
			r.budget.hope = min(r.budget.hope, r.hope(answer)+tuning.CleanBits)
		}
		if r.isHopeless() {
			return
		}
		gainedAt := r.budget.gainedAt
		r.limit = r.sifted + r.work/2
		moves[next]()
		if r.isUneven && r.space.Work-r.extendedAt > r.work+r.extendedAt/4 {
			delete(r.visited, visit{r.best.ID, plain}) // the move has opened joins that the best formula may need
		}
		if r.climb(r.best, plain); r.budget.gainedAt > gainedAt {
			next = -1 // after a real gain, the cheap moves may work again
		}
	}
}

// cover builds a formula anew, from clauses that op joins. They can be no purer than the labels.
func (r *round) cover(op feature.Op) {
	l := lens{weight: tuning.DraftWeight, strict: true, covers: op, purity: tuning.Purity}
	if r.best.Op != feature.Truth && r.errors(r.best)*2*tuning.Purity > r.problem.Sample.Len() {
		l.purity /= 2
	}
	r.detour(feature.Constant(r.space.Root, op == feature.And), l)
}

// refineLeaders makes a move on the best formula, and on a longer one with no error.
func (r *round) refineLeaders(move func(*feature.Feature) *feature.Feature) {
	for _, f := range slices.Compact(withoutNil([]*feature.Feature{r.best, r.flawless()})) {
		if next := move(f); next != nil {
			r.climb(next, plain)
			return
		}
	}
}

// shorten looks for a term that says at once what a formula with no error spells out case by case.
func (r *round) shorten() {
	if f := r.flawless(); f != nil {
		if next := r.remeasure(f); next != nil {
			r.climb(next, plain)
		}
	}
}

func (r *round) measureAnew() {
	if r.errors(r.best) > 0 {
		r.climb(cmp.Or(r.remeasure(r.best), r.best), plain)
	}
}

// resume climbs from the best formula without arithmetic. Arithmetic can do a little better by
// chance, and then hide the parts that need work.
func (r *round) resume() { r.climb(r.lucid, plain) }

// followSides looks for parts that make the errors of the best formula likelier, though they mend none yet.
func (r *round) followSides() {
	if r.errors(r.best) > 0 {
		r.detour(r.best, sides)
	}
}

func (r *round) followStarts() {
	for before := r.best; len(r.starts) > 0 && r.best == before && !r.isSpent(); {
		start := r.starts[0]
		r.starts = r.starts[1:]
		r.detour(start, sides)
	}
}

// mayBeClean reports whether a longer formula than f might make no error: its errors are
// few, or all of one kind, as they are where a case of the rule is missing.
func (r *round) mayBeClean(f *feature.Feature) bool {
	t := r.objective.Tally(f.Rows)
	isOneSided := f.Op != feature.Truth && !r.problem.Unlisted && min(t.FalsePositives, t.FalseNegatives) == 0
	return isOneSided || t.Errors() <= max(tuning.CleanBits, r.problem.Sample.Len()/tuning.CleanBits)
}

// detour climbs with another lens, and then with the plain one from where that has ended.
func (r *round) detour(start *feature.Feature, l lens) {
	end := r.climb(start, l)
	if l.covers != 0 && r.mayBeClean(end) && r.errors(end) < r.errors(r.best)/2 &&
		r.errors(r.tidy(end, plain)) > r.errors(end) {
		end = r.climb(end, eager)
	}
	end = r.tidy(end, plain)
	if r.adopt(end); end != r.best && end.Op != feature.Truth && r.best.Op != feature.Truth {
		r.climb(end, plain)
	}
}

func (r *round) errors(f *feature.Feature) int { return r.objective.Tally(f.Rows).Errors() }

// labelBits returns the length of the labels, given the formula.
func (r *round) labelBits(f *feature.Feature, l lens) float64 {
	t := r.objective.Tally(f.Rows)
	switch {
	case l.bySide || r.problem.Unlisted:
		return r.objective.SideBits(t)
	case l == eager:
		return r.objective.Bits(t) + r.coverBits*r.objective.Loss(t)
	case l.covers == feature.Or:
		t.FalsePositives *= l.purity
	case l.covers == feature.And:
		t.FalseNegatives *= l.purity
	default:
		return r.objective.Bits(t)
	}
	return r.coverBits * r.objective.Loss(t)
}

func (r *round) score(f *feature.Feature, l lens) float64 {
	return l.weight*float64(f.Bits) + r.labelBits(f, l)
}

// adopt makes a formula the best, if it is.
func (r *round) adopt(f *feature.Feature) {
	r.record(f)
	if r.score(f, plain) < r.score(r.lucid, plain) && isLucid(f) {
		r.lucid = f
	}
	if r.score(f, plain) < r.score(r.best, plain) {
		r.best = f
		r.budget.reach(r.score(f, plain), r.hope(f), r.spent())
		r.problem.Report(learn.Progress{Stage: "searching", Errors: r.errors(f)})
	}
}

// hope returns the bits that a better formula than f might save: those of its errors, and
// those of its parts that the labels do not amply pay for.
func (r *round) hope(f *feature.Feature) float64 {
	if r.errors(f) > 0 {
		if r.problem.Unlisted {
			// Most of the bits only say which tuples happen to be listed. What a formula saves is a better guide.
			return 2*tuning.ShortBits + max(0, r.objective.Bits(r.objective.Constant())-r.score(f, plain))/2
		}
		if f.Op == feature.Truth {
			return tuning.MostHope // any rule is better than none
		}
		if r.mayBeClean(f) {
			return r.score(f, plain) + tuning.ShortBits
		}
		return r.score(f, plain)
	}
	var weak float64
	tests := map[*structure.Attribute]int{}
	feature.Walk(f, func(part *feature.Feature) {
		if part.Op == feature.Compare && len(part.Args) == 1 {
			tests[part.Args[0].Attribute]++
		}
	})
	isCase := func(test *feature.Feature) bool {
		return test.Args[0].Unit == feature.Text && tests[test.Args[0].Attribute] > 2
	}
	for _, p := range replacements(f, everyPart) {
		without := p.without()
		bits := float64(f.Bits - max(without[0].Bits, without[1].Bits))
		if p.at.IsName() || p.at.Op == feature.Compare && (p.at.Args[0].IsNumeric() || isCase(p.at)) {
			// A list of names may stand for a property of what they name, and a staircase of
			// thresholds or a list of cases for one comparison.
			weak += max(bits/4, bits-r.told(f, without)/tuning.Ample)
		} else {
			weak += max(0, bits-r.told(f, without)/tuning.Ample)
		}
	}
	// One weak part may be a rare case of the rule. Several are a sign of a patchwork.
	return min(weak*weak/tuning.CleanBits*2, 2*float64(f.Bits))
}

// record notes a formula that keeps to the bounds.
func (r *round) record(f *feature.Feature) {
	r.front.add(f, r.labelBits(f, plain))
	if r.telling == nil || r.score(f, sides) < r.score(r.telling, sides) {
		r.telling = f
	}
}

// isLucid reports whether a formula has no arithmetic but counts and sums.
func isLucid(f *feature.Feature) bool {
	switch f.Op {
	case feature.Add, feature.Sub, feature.Mul, feature.Div, feature.Mean, feature.Min, feature.Max:
		return f.Args[0].Unit == feature.Date
	}
	return !slices.ContainsFunc(f.Args, func(arg *feature.Feature) bool { return !isLucid(arg) })
}

// allows reports whether a formula keeps to the problem's bounds.
func (r *round) allows(f *feature.Feature) bool {
	p := r.problem
	if p.Rank == learn.Unbounded && p.Params == learn.Unbounded && p.MaxSize == 0 {
		return true
	}
	written, _ := f.Formula()
	_, names := logic.LiftParameters(written)
	within := func(n, bound int) bool { return bound == learn.Unbounded || n <= bound }
	return within(logic.Rank(written), p.Rank) && within(len(names), p.Params) &&
		(p.MaxSize == 0 || logic.Size(written) <= p.MaxSize)
}

func (r *round) spent() int64 { return r.sifted + r.space.Work }

// isStopped reports whether the search must end at once.
func (r *round) isStopped() bool { return r.ctx.Err() != nil || r.budget.isOverdrawn(r.spent()) }

// isHopeless reports whether the search should try nothing further where it is stuck.
func (r *round) isHopeless() bool { return r.isStopped() || r.budget.isHopeless(r.spent()) }

// isSpent reports whether the present move has had its work.
func (r *round) isSpent() bool { return r.isHopeless() || r.sifted > r.limit }

// parallel runs jobs on the problem's cores. Each writes only to its own place in the
// results, so their order does not matter.
func (r *round) parallel(jobs int, run func(w *worker, job int)) {
	var next atomic.Int64
	var unfinished sync.WaitGroup // of jobs, so that a helper which starts late holds up nobody
	unfinished.Add(jobs)
	work := func(w *worker) {
		for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
			run(w, job)
			unfinished.Done()
		}
	}
	for i := 1; i < min(len(r.workers), jobs); i++ {
		go work(&r.workers[i])
	}
	work(&r.workers[0])
	unfinished.Wait()
	for i := range r.workers {
		r.sifted += r.workers[i].work
		r.workers[i].work = 0
	}
}
