package search

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"folearn/erm/learn"
	"folearn/structure"
)

// effort bounds one round of the search. Work is counted in units of about a
// nanosecond of one core, and never by the clock, so the answer does not depend
// on the machine.
type effort struct {
	level          int
	depth          int   // of nested joins
	width          int   // of the beam
	patience       int   // levels of the beam that may pass without a new leader
	rowsPerExample int   // in one table
	counted        int   // literals tried in the body of a count
	opening        int64 // work on new tables
	work           int64 // all work
}

var efforts = [...]effort{
	{level: 0, depth: 2, width: 2, patience: 1, rowsPerExample: 16, counted: 12, opening: 12e6, work: 50e6},
	{level: 1, depth: 3, width: 5, patience: 2, rowsPerExample: 48, counted: 32, opening: 90e6, work: 220e6},
	{level: 2, depth: 5, width: 12, patience: 2, rowsPerExample: 192, counted: 64, opening: 400e6, work: 700e6},
	{level: 3, depth: 7, width: 30, patience: 3, rowsPerExample: 512, counted: 160, opening: 1500e6, work: 2500e6},
	{level: 4, depth: 9, width: 80, patience: 3, rowsPerExample: 1024, counted: 400, opening: 4000e6, work: 7000e6},
}

// No formula with a join and a literal costs less than shortestJoin.
const shortestJoin = 10

// A formula of more than patchworkBits has a dozen atoms or more.
const patchworkBits = 100

// No round is given more than roundWork, and none starts after totalWork.
const roundWork, totalWork = 5e9, 12e9

// search is one run on one sample.
type search struct {
	ctx       context.Context
	problem   *learn.Problem
	sample    learn.Sample // positives first
	positives int
	scale     scale
	xLogX     []float64
	own       []bool // by relation: whether it holds labels
	counts    bool
	sums      bool
	budget    float64 // as a share of the usual work

	words      *vocabulary
	root       *table
	rootFiller *filler
	closures   map[*structure.Relation]*closure
	bytes      int

	effort       effort
	work, opened int64 // in this round
	limit        int64 // of the work, for this phase of the round
	spent        int64 // in the rounds before, also on other samples
	pool         pool
	tried        map[uint64]bool // repairs, in this round
	polished     map[uint64]bool
	best         *node
	front        front
}

func newSearch(ctx context.Context, p *learn.Problem, sample learn.Sample, weights scale, budget float64) *search {
	s := &search{
		ctx: ctx, problem: p, sample: sample, positives: weights.positives, scale: weights, budget: budget,
		xLogX:    xLogXTable(sample.Len()),
		counts:   p.Logic != learn.FO && p.Logic != learn.MSO,
		sums:     p.Logic == learn.Auto || p.Logic == learn.FOWA,
		words:    newVocabulary(p.Structure, sample),
		closures: map[*structure.Relation]*closure{},
		pool:     pool{index: map[uint64]int{}},
		polished: map[uint64]bool{},
	}
	for _, r := range p.Structure.Relations() {
		s.own = append(s.own, r.Arity() == sample.Arity && slices.Contains(p.Own, r.Name()))
	}
	if p.Cut != nil {
		for _, at := range s.words.positions {
			at.blocked = at.relation != nil && slices.Contains(p.Cut.Blocked, learn.Position{Relation: at.relation.Name(), Index: at.index})
		}
	}
	s.root = &table{rows: sample.Len(), example: make([]int32, sample.Len())}
	for row := range s.root.example {
		s.root.example[row] = int32(row)
	}
	s.root.layOut(s.positives)
	s.rootFiller = newFiller(s, s.root)
	s.rootFiller.fillRoot()
	s.dump()
	s.best = anyOf(s.root)
	s.record(s.best)
	s.adopt(allOf(s.root))
	return s
}

// run searches in rounds of growing effort, until a further one is unlikely to
// find anything shorter that pays for itself.
func (s *search) run(rounds int) {
	s.runRounds(efforts[:rounds])
	if s.counts && rounds == len(efforts) && s.loss(s.best) > 0 && !s.cancelled() {
		t0 := time.Now()
		s.startRound(efforts[2])
		s.weigh()
		if debug {
			fmt.Fprintf(os.Stderr, "Linear %v work %d: score %.1f cost %.1f err %v %v\n", time.Since(t0), s.work/1e6, s.score(s.best, choiceWeight), s.best.cost, s.mistakes(s.best), s.render(s.best))
		}
	}
}

func (s *search) runRounds(rounds []effort) {
	for _, e := range rounds {
		before := s.standing()
		s.startRound(e)
		t0 := time.Now()
		s.round()
		if debug {
			nt := 0
			var walk func(t *table)
			walk = func(t *table) {
				nt++
				for _, c := range t.children {
					walk(c)
				}
			}
			walk(s.root)
			last := s.front[len(s.front)-1]
			fmt.Fprintf(os.Stderr, "L%d %v work %dms open %dms tables %d rootlits %d+%d steps %d cols %d pool %d MB %d: score %.1f cost %.1f err %v (front end %.0f/%.0f) %s\n", e.level, time.Since(t0).Round(time.Millisecond), s.work/1e6, s.opened/1e6, nt, len(s.root.tests), len(s.root.lifted), len(s.root.steps), len(s.root.columns), len(s.pool.clauses), s.bytes>>20, s.score(s.best, choiceWeight), s.best.cost, s.mistakes(s.best), last.node.cost, last.loss, s.render(s.best))
		}
		if s.spent += s.work; float64(s.spent) > s.budget*totalWork {
			return
		}
		if s.cancelled() || s.settled() || !s.worthAnotherRound(before) {
			return
		}
	}
}

func (s *search) startRound(e effort) {
	// The work grows with the examples, but more slowly: more of them make a rule plainer.
	share := s.budget * min(max(0.3, math.Sqrt(float64(s.root.rows)/1000)), 4)
	share = min(share, s.budget*roundWork/float64(e.work))
	e.work, e.opening = int64(share*float64(e.work)), int64(share*float64(e.opening))
	s.effort, s.work, s.opened, s.tried = e, 0, 0, map[uint64]bool{}
	s.grant(1)
}

func (s *search) round() {
	if s.problem.Logic == learn.Auto && s.problem.Rank == learn.Unbounded && s.problem.Cut == nil && s.effort.level >= 1 {
		s.offerClosures([]int{smallReach, largeReach}[min(s.effort.level-1, 1)])
	}
	if s.effort.level == 0 {
		if s.adopt(s.polish(s.best, choiceWeight, false)); s.best.cost < shortestJoin && s.settled() {
			return
		}
	}
	s.open(s.openings(s.root), 2*s.effort.opening)
	s.thinLifted()
	s.opened = 0
	s.grant(0.1)
	for _, negatives := range []bool{false, true} {
		s.recombine(negatives, s.best)
	}
	if s.effort.level >= 1 {
		s.deepen(s.best)
		s.open(slices.SortedStableFunc(slices.Values(s.openings(s.root.children...)), byPriority), s.effort.opening/2)
	}
	var gain float32
	for _, negatives := range []bool{false, true} {
		if s.settled() && (negatives || s.best.cost < 2*shortestJoin) {
			return
		}
		var formula *node
		if s.grant(0.7); negatives {
			s.grant(0.3)
		}
		formula, gain = s.cover(negatives, 0.8*gain)
		s.recombine(negatives, formula)
		if s.counts && !negatives && !s.settled() {
			s.aggregate(s.newGoal(s.root.all, false), s.bodies())
			s.grant(0)
			s.recombine(false, anyOf(s.root))
		}
	}
	if s.settled() {
		return
	}
	s.deepen(s.best)
	s.grant(0.5)
	s.adopt(s.polish(s.best, choiceWeight, true))
	s.adopt(s.mend(s.best, choiceWeight, func(_, _ *node) bool { return !s.settled() }))
	s.chase()
	s.adopt(s.polish(factor(s.best), choiceWeight, true))
}

// bodies lists what the best formula quantifies at its top level.
func (s *search) bodies() []*node {
	var list []*node
	for _, p := range s.best.places() {
		if p.node.kind == existential && p.node.table == s.root {
			list = append(list, p.node.kids[0])
		}
	}
	return list
}

// chase looks for a formula with no error, in case the labels are clean and
// the errors left are rare cases. On noisy labels it soon gives up, since each
// step mends too few.
func (s *search) chase() {
	if s.settled() || s.noisy() {
		return
	}
	s.grant(0.5)
	if pure := s.coverPurely(false); pure != nil && s.allowed(pure) {
		s.perfect(pure)
		s.perfect(s.assemble(false, byPurity))
	}
	if flawless := s.flawless(); flawless != nil {
		s.perfect(flawless)
	}
	if s.mistakes(s.best).total() <= max(fewExamples, s.root.rows/25) {
		s.perfect(s.best)
	}
}

// noisy reports whether the errors of the best formula look like noise: there
// are more than a few, and no literal tells where they are. A missing case of the
// rule would show on one side of the formula, or in one corner of the data.
func (s *search) noisy() bool {
	wrong := s.best.rows.xor(s.root.positive)
	errors := wrong.count()
	for _, literals := range [][]*node{{s.best}, s.root.tests, s.root.lifted} {
		for _, n := range literals {
			inside := n.rows.countAnd(wrong)
			gain := s.gain(inside, n.rows.count()-inside, errors, s.root.rows-errors)
			chance := n.cost + 2
			if n == s.best {
				chance = 5
			}
			if max(gain, -gain) > chance+float32(errors)/50 {
				return false
			}
		}
	}
	return errors >= 8
}

// perfect mends a formula with little regard for its length.
func (s *search) perfect(start *node) {
	if !s.allowed(start) {
		return
	}
	s.grant(0.3)
	eager := s.mend(s.polish(start, eagerWeight, true), eagerWeight, func(before, after *node) bool {
		was, left := s.mistakes(before).total(), s.mistakes(after).total()
		return left == 0 || 8*(was-left) >= was || left == was
	})
	s.adopt(s.polish(factor(eager), eagerWeight, true))
}

// flawless returns the cheapest formula found with no error, or nil.
func (s *search) flawless() *node {
	if last := s.front[len(s.front)-1]; last.loss == 0 {
		return last.node
	}
	return nil
}

// settled reports whether the best formula has no error, and the labels pay for
// each of its parts so amply that a different rule would be a coincidence.
func (s *search) settled() bool {
	n := s.best
	if s.loss(n) > 0 {
		return false
	}
	if n.kind == leaf && n.rank() == 0 || n.cost == 0 {
		return true
	}
	paid := s.scale.bits(s.front[0].loss) / float64(n.cost)
	for _, shorter := range n.shorter() {
		lost := s.scale.bits(s.loss(shorter))
		if lost < float64(n.cost-shorter.cost)+decisiveBits && (paid < 4 || s.mistakes(shorter).total() < 2) {
			return false
		}
	}
	return paid > 4 || paid > 1.25 && n.cost < float32(40*(s.effort.level+1)*(s.effort.level+1))
}

// standing is the score to beat in a round.
func (s *search) standing() float64 {
	score := s.score(s.best, choiceWeight)
	if flawless := s.flawless(); flawless != nil {
		score = min(score, s.score(flawless, 0.75*choiceWeight))
	}
	return score
}

// worthAnotherRound decides by what the last round gained, and by how much of
// the labels is still unexplained.
func (s *search) worthAnotherRound(before float64) bool {
	now, constant := s.standing(), s.scale.bits(s.front[0].loss)
	gained, unexplained := before-now, s.scale.bits(s.loss(s.best))/constant
	clean := s.flawless() != nil && s.mistakes(s.best).total() <= 4
	switch s.effort.level {
	case 0:
		return true
	case 1:
		switch {
		case s.best.cost > patchworkBits && !clean:
			return gained > 0.15*now // many small effects: depth is not what is missing
		case s.noisy() && unexplained < 0.55:
			return gained > 0.06*now+decisiveBits
		}
		return !clean || gained > 8
	case 2:
		return !clean && gained > 0.05*now+2*decisiveBits || unexplained > 0.9 && (constant > 400 || s.best.cost == 0 && constant > 60)
	}
	return gained > 0.15*now+5*decisiveBits
}

// record enters a formula in the front.
func (s *search) record(n *node) {
	if s.allowed(n) {
		s.front.add(n, s.loss(n))
	}
}

// adopt makes a formula the best, if it is.
func (s *search) adopt(n *node) {
	s.record(n)
	for _, e := range s.front {
		if s.score(e.node, choiceWeight) < s.score(s.best, choiceWeight)-1e-3 {
			s.best = e.node
		}
	}
	s.problem.Report(learn.Progress{
		Stage: "searching", Done: int64(s.effort.level), Total: int64(len(efforts)), Errors: s.mistakes(s.best).total(),
	})
}

// allowed reports whether a formula keeps to the bound on parameters. The bound
// on rank is kept by making no table or literal beyond it.
func (s *search) allowed(n *node) bool {
	return s.problem.Params == learn.Unbounded || len(n.names(nil)) <= s.problem.Params
}

func (s *search) withinRank(t *table, more int) bool {
	return s.problem.Rank == learn.Unbounded || t.rank+more <= s.problem.Rank
}

func (s *search) cancelled() bool { return s.ctx.Err() != nil }

// exhausted reports whether the round may start no further search for a clause.
func (s *search) exhausted() bool { return s.work > s.limit || s.cancelled() }

// overspent reports whether the round may not even polish what it has.
func (s *search) overspent() bool { return s.work > s.limit+s.effort.work/3 }

// grant gives the next phase of a round a share of the round's work.
func (s *search) grant(share float64) { s.limit = s.work + int64(share*float64(s.effort.work)) }

// parallel runs the jobs on the problem's cores. Each job writes only to its own
// slot of the results, so their order does not matter.
func (s *search) parallel(jobs int, run func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < jobs; i = int(next.Add(1)) - 1 {
			run(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(s.problem.Workers(), jobs) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
