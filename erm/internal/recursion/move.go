package recursion

import (
	"math"
	"slices"

	"folearn/internal/bitset"
)

// The widths of one move.
const (
	basesKept     = 12   // by each of three measures
	trialsKept    = 3    // by each of two
	maxCondition  = 3    // the literals of a base or of a filter
	maxSkeleton   = 3    // the joins of a step
	smallGraph    = 3000 // a graph that is four times larger counts as one literal more
	conditionRows = 4    // how much the joins of a condition may multiply the rows
)

// move seeks the best clauses to add to a program. The first move adds a step
// together with its base, since neither may accept an example alone.
type move struct {
	*learner
	from *candidate
	sample
	level int // the most literals of a skeleton and its base

	best, pure *proposal // of all, and of those that accept no negative of the sample
	least      int       // positives, below which nothing can beat pure
	byScore    shortlist[*trial]
	byPromise  shortlist[*trial]
}

// proposal is a program with its score as estimated on the sample.
type proposal struct {
	*program
	score float64
}

// trial is a program with new skeletons, whose filters are yet to be chosen.
type trial struct {
	*program
	*graph
	open  []int // the steps of the graph that may get a filter
	bases []*base
	given []uint64 // by node: which of the bases hold
}

// base is a choice of a further base. The first of a trial is none, and has no clause.
type base struct {
	*clause
	nodes bitset.Set
}

func (b *base) price() float64 {
	if b.clause == nil {
		return 0
	}
	return b.clause.price()
}

// shortlist keeps the items with the least keys.
type shortlist[T any] struct {
	size  int
	keys  []float64
	items []T
}

func (s *shortlist[T]) wants(key float64) bool { return len(s.keys) < s.size || key < s.keys[s.size-1] }

func (s *shortlist[T]) add(key float64, item T) {
	i := len(s.keys)
	for i > 0 && key < s.keys[i-1] {
		i--
	}
	n := min(len(s.keys)+1, s.size)
	s.keys, s.items = slices.Insert(s.keys, i, key)[:n], slices.Insert(s.items, i, item)[:n]
}

// estimate returns the score of a program of the given price that accepts so much of the sample.
func (m *move) estimate(t tally, price float64) float64 {
	c := m.from.counts
	positives := c.fn * float64(t.positives) / float64(m.positives)
	negatives := c.tn * float64(t.negatives) / float64(max(1, len(m.tuples)-m.positives))
	return counts{c.tp + positives, c.fp + negatives, c.fn - positives, c.tn - negatives}.bits() + m.atomBits*price
}

// run returns with m.best and m.pure set, if it finds any program better than the one at hand.
func (m *move) run() {
	m.byScore.size, m.byPromise.size, m.least = trialsKept, trialsKept, max(1, m.positives/8)
	p, j := m.from.program, m.joiner
	isFirst := len(p.clauses) == 0
	start := m.startingTuples()
	if len(start) == 0 {
		return
	}
	m.try(nil, m.level-1, m.level-1)
	if len(m.from.accepted) > 0 && p.isDirect(m.Sample.Arity) && p.arity() > 1 {
		j.vocabulary = j.withSelf(m.from.accepted)
	}
	t, seen := j.firstTable(start, p.arity()), map[uint64]bool{}
	seen[j.effect(t, identity(p.arity()).calls)] = true
	var small []skeleton
	// A step without a join is of use only beside another.
	for size := oneIf(isFirst); size <= min(m.level-1, maxSkeleton) && !m.isDone(p.price()+float64(size+1)); size++ {
		for _, step := range j.skeletons(t, size, m.level-1, t.sorts, seen) {
			room := m.level - step.cost
			if m.try([]*clause{step.clause}, room, room*oneIf(isFirst)) && len(step.calls) == 1 {
				small = append(small, step)
			}
		}
	}
	// Two steps may accept nothing unless they take turns, as in keeping some items of a list.
	for i := 0; isFirst && i < len(small); i++ {
		for _, other := range small[:i] {
			if room := m.level - other.cost - small[i].cost - 1; room > 0 {
				m.try([]*clause{other.clause, small[i].clause}, room, room)
			}
		}
		m.spend(i / 8)
	}
	trials := slices.Concat(m.byScore.items, m.byPromise.items)
	for i, t := range trials {
		if !slices.Contains(trials[:i], t) && !m.isDone(t.price()+1) {
			m.filter(t)
		}
	}
}

// isDone reports whether no program of the given price can be of use.
func (m *move) isDone(price float64) bool {
	perfect := m.estimate(tally{positives: m.positives}, price)
	isBeaten := m.pure != nil && perfect >= m.pure.score
	return m.isSpent() || perfect >= m.bound || isBeaten
}

// startingTuples returns what the positives of the sample ask for, one after another.
func (m *move) startingTuples() row {
	entry := &program{entry: m.from.entry}
	if g := m.unfold(entry, sample{m.tuples[:m.positives], m.positives}, smallGraph); g != nil {
		return slices.Clone(g.cells)
	}
	return nil
}

// try adds skeletons to the program, with each base of up to size literals. A
// large graph uses up room, and leaves less for the base. It reports whether the
// graph is small and reaches enough positives.
func (m *move) try(steps []*clause, room, size int) bool {
	p := *m.from.program
	p.clauses = slices.Concat(p.clauses, steps)
	if m.isDone(p.price()) {
		return false
	}
	g := m.unfold(&p, m.sample, (smallGraph+2*m.from.graphSize)<<(2*(room-1)))
	if g == nil {
		return false
	}
	if reached, _ := g.findAskers(m.work).counts(); len(steps) > 0 && 2*reached < m.least {
		return false
	}
	for allowed := smallGraph + 2*m.from.graphSize; allowed < g.size(); allowed *= 4 {
		room--
	}
	t := &trial{program: &p, graph: g, bases: []*base{{}}, given: make([]uint64, len(g.nodes))}
	if size > 0 && len(g.nodes) > 0 {
		t.bases = append(t.bases, m.bases(t, min(room, size, maxCondition))...)
	}
	for i, b := range t.bases {
		for n := range b.nodes.All {
			t.given[n] |= 1 << i
		}
	}
	for i := range steps {
		t.open = append(t.open, len(g.steps)-1-i)
	}
	if len(m.from.clauses) == 0 && len(steps) > 0 {
		t.open = append(t.open, 0)
	}
	m.rank(t)
	return g.size() <= smallGraph
}

// rank proposes the trial as it is with each base, and keeps it if filters might make it good.
func (m *move) rank(t *trial) {
	tallies := make([]tally, len(t.bases))
	t.solve(t.given, make([]uint64, len(t.given)), tallies, m.work)
	score, promise := math.Inf(1), math.Inf(1)
	for i, b := range t.bases {
		price := t.price() + b.price()
		if !t.isRecursive() && tallies[i].positives == m.positives {
			continue // it leaves nothing for a step to do
		}
		m.propose(tallies[i], price, func() *program { return t.withBase(b) })
		if tallies[i].negatives > 0 && tallies[i].positives >= m.least && len(t.open) > 0 {
			var direct cover
			for n := range b.nodes.All {
				direct = direct.or(t.nodes[n].direct)
			}
			score = min(score, m.estimate(tallies[i], price))
			promise = min(promise, m.promise(tallies[i], direct, price))
		}
	}
	if !math.IsInf(score, 1) && (m.byScore.wants(score) || m.byPromise.wants(promise)) {
		m.keep()
		m.byScore.add(score, t)
		m.byPromise.add(promise, t)
	}
}

// promise is about the score after the best filter, which cannot help where the base holds of an example itself.
func (m *move) promise(t tally, direct cover, price float64) float64 {
	const unfilteredShare = 0.1
	_, stay := direct.counts()
	filtered := m.estimate(tally{t.positives, min(stay, t.negatives)}, price)
	return (1-unfilteredShare)*filtered + unfilteredShare*m.estimate(t, price)
}

func (p *program) withBase(b *base) *program {
	with := *p
	if b.clause != nil {
		with.clauses = append(slices.Clip(p.clauses), b.clause)
	}
	return &with
}

// propose records a program, which it builds only if that is the best so far.
func (m *move) propose(t tally, price float64, build func() *program) {
	score := m.estimate(t, price)
	if t.positives == 0 || score >= m.from.score {
		return
	}
	if m.best == nil || score < m.best.score {
		m.best = &proposal{build(), score}
	}
	if t.negatives > 0 || m.pure != nil && score >= m.pure.score {
		return
	}
	m.pure = m.best
	if score > m.best.score {
		m.pure = &proposal{build(), score}
	}
	for m.least < m.positives && m.estimate(tally{positives: m.least}, m.from.price()+1) >= score {
		m.least++
	}
}

// bases returns the best conditions on the nodes of a graph. They are judged by
// the examples that lead to their nodes, which is exact if no instance has two children.
func (m *move) bases(t *trial, size int) (bases []*base) {
	kept := [3]shortlist[*base]{{size: basesKept}, {size: basesKept}, {size: basesKept}}
	prices, start := map[uint64]float64{}, t.price()
	first := m.firstTable(t.cells, t.graph.arity)
	m.conditions(first, size, conditionRows*first.len(), func(c condition, in *table, rows bitset.Set) bool {
		var askers, direct cover
		var hash uint64
		count := 0
		for n := range in.ownersOf(rows) {
			askers, direct = askers.or(t.nodes[n].askers), direct.or(t.nodes[n].direct)
			hash, count = mix(hash, uint64(n)), count+1
		}
		m.spend(10 + count/3)
		positives, negatives := askers.counts()
		price := start + c.price()
		if positives < m.least || m.isDone(price) {
			return false
		}
		if known, ok := prices[hash]; rows == nil || ok && known <= price {
			return true
		}
		prices[hash] = price
		accepted := tally{positives, negatives}
		keys := [3]float64{m.estimate(accepted, price), m.promise(accepted, direct, price), math.Inf(1)}
		if negatives == 0 {
			keys[2] = keys[0]
		}
		m.spend(20)
		var b *base
		for i, key := range keys {
			if kept[i].wants(key) && !math.IsInf(key, 1) {
				if b == nil {
					b = &base{&clause{condition: c.clone()}, bitset.New(first.len())}
					for n := range in.ownersOf(rows) {
						b.nodes.Add(n)
					}
				}
				kept[i].add(key, b)
			}
		}
		return negatives > 0
	})
	for _, b := range slices.Concat(kept[0].items, kept[1].items, kept[2].items) {
		if !slices.Contains(bases, b) {
			bases = append(bases, b)
		}
	}
	return bases
}

// filter gives the open steps of a trial the conditions that shut out the most negatives, one step at a time.
func (m *move) filter(t *trial) {
	score := math.Inf(1)
	for open := t.open; len(open) > 0; {
		var best *filtered
		for _, step := range open {
			if f := m.bestFilter(t, step); f != nil && (best == nil || f.score < best.score) {
				best = f
			}
		}
		if best == nil || best.score >= score || best.negatives == 0 {
			return
		}
		t.program, score = best.program, best.score
		t.steps[best.step].alive = best.alive
		open = slices.DeleteFunc(slices.Clone(open), func(step int) bool { return step == best.step })
	}
}

// filtered is a trial's program with a filter on one step.
type filtered struct {
	*program
	step      int
	alive     bitset.Set
	score     float64
	negatives int
}

func (m *move) bestFilter(t *trial, step int) (best *filtered) {
	rows := &t.steps[step]
	if len(rows.cells) == 0 {
		return nil
	}
	first := m.firstTable(rows.cells, rows.width)
	rows.alive = bitset.New(first.len())
	defer func() { rows.alive = nil }()
	truth, tallies := make([]uint64, len(t.given)), make([]tally, len(t.bases))
	type outcome struct {
		price      float64
		mayImprove bool
	}
	known, start := map[uint64]outcome{}, t.price()
	size := min(m.level-1, maxCondition)
	if step == 0 || t.size() > 4*smallGraph {
		size = 1
	}
	m.conditions(first, size, conditionRows*first.len(), func(c condition, in *table, kept bitset.Set) bool {
		price := start + c.price()
		if m.isDone(price) {
			return false
		}
		clear(rows.alive)
		for r := range in.ownersOf(kept) {
			rows.alive.Add(r)
		}
		m.spend(10 + in.len()/8)
		hash := rows.alive.Hash()
		if before, ok := known[hash]; ok && (before.price <= price || kept == nil) {
			return before.mayImprove
		}
		t.solve(t.given, truth, tallies, m.work)
		mayImprove := false
		for i, b := range t.bases {
			if tallies[i].positives < m.least {
				continue
			}
			mayImprove = mayImprove || tallies[i].negatives > 0
			if kept == nil {
				continue
			}
			m.spend(10)
			m.propose(tallies[i], price+b.price(), func() *program { return t.withFilter(rows.clause, c).withBase(b) })
			if score := m.estimate(tallies[i], price+b.price()); best == nil || score < best.score {
				narrowed := t.withFilter(rows.clause, c)
				best = &filtered{narrowed, step, slices.Clone(rows.alive), score, tallies[i].negatives}
			}
		}
		if kept == nil {
			price = math.Inf(1)
		}
		known[hash] = outcome{price, mayImprove}
		return mayImprove
	})
	return best
}

// withFilter returns p with one of its clauses narrowed.
func (p *program) withFilter(old *clause, filter condition) *program {
	narrowed := *p
	if old == p.entry {
		narrowed.entry = old.with(filter)
	} else {
		narrowed.clauses = slices.Clone(p.clauses)
		narrowed.clauses[slices.Index(p.clauses, old)] = old.with(filter)
	}
	return &narrowed
}
