package search

import (
	"math"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/internal/lists"
)

// measurer looks for the term whose threshold best fills a hole. It takes the terms in
// stock and the aggregates along the cheapest routes, and then combines the best of them.
// There are too many to stock, so they are made for one hole and thrown away.
type measurer struct {
	fitter
	round   *round
	limit   int64
	seen    map[uint64]bool
	leaders lists.Top[*feature.Feature]
	// sameEdge are the terms that are worth combining with an aggregate: the others along its edge.
	sameEdge map[*ground.Edge][]*feature.Feature
}

// measure offers thresholds on terms for the empty hole of a goal.
func (r *round) measure(w *worker, s *site, allowance int64) *offers {
	g := s.goal
	m := &measurer{
		fitter: fitter{w, g, g.hole, informative}, round: r, limit: w.work + 2*allowance/3,
		seen: map[uint64]bool{}, leaders: lists.Top[*feature.Feature]{Limit: 3 + 2*r.effort},
		sameEdge: map[*ground.Edge][]*feature.Feature{},
	}
	seeds, filters := m.seeds()
	stocked := m.stockedTerms()
	for _, term := range slices.Concat(seeds, stocked) {
		m.try(term)
	}
	m.tryAggregates(filters)
	m.limit = max(m.limit, w.work) + allowance/3
	m.tryArithmetic(seeds, stocked)
	best := newOffers(r.width)
	for _, term := range m.leaders.Items() {
		if found := m.fit(term); found.isFound() {
			o := offer{site: s, choice: choice{literal: found.formula()}}
			best.add(o, found.fixed, found.broken, g.merits(found.fixed, found.broken, o.literal.Bits))
		}
	}
	return best
}

// tryAggregates tries the aggregates along short routes. Their filters are the given ones, and
// the literals that the examples in error have more often than the others, or less often.
func (m *measurer) tryAggregates(filters map[*ground.Table][]*feature.Feature) {
	routes := lists.Filter(m.round.menus[m.goal.table].open, func(p *route) bool {
		return p.edge.IsJoin() && p.joins <= 2
	})
	// Counts along every route come before the many other aggregates along any.
	uneven := make([][]*feature.Feature, len(routes))
	for i, p := range routes {
		if m.isSpent() {
			break
		}
		for _, found := range m.round.unevenLiterals(m.worker, m.hole, p).Items() {
			uneven[i] = append(uneven[i], found.literal, feature.Negate(found.literal))
		}
		for _, filter := range slices.Concat(uneven[i], filters[p.edge.To]) {
			m.aggregate(p, feature.Count, filter, nil)
		}
		m.aggregateAlong(p, feature.Constant(p.edge.To, true))
	}
	for _, p := range routes {
		m.aggregateAlong(p, filters[p.edge.To]...)
	}
	for i, p := range routes {
		m.aggregateAlong(p, uneven[i]...)
	}
}

// tryArithmetic combines the seeds and the best terms so far with each other and with those in stock.
func (m *measurer) tryArithmetic(seeds, stocked []*feature.Feature) {
	leaders := m.leaders.Items()
	// Differences, which compare two terms, come before all other arithmetic.
	for _, combine := range []func(a, b *feature.Feature){m.subtract, m.calculate} {
		queue := slices.Concat(seeds, leaders)
		for i := 0; i < len(queue); i++ {
			term := queue[i]
			partners := slices.Concat([]*feature.Feature{term}, m.sameEdge[term.Edge], leaders, seeds, stocked)
			// A term that tells little alone may show its worth as a partner, and have a still better one.
			if best := m.combineWith(term, partners, combine); best != nil && !slices.Contains(queue, best) {
				queue = slices.Insert(queue, i+1, best)
			}
		}
	}
}

// combineWith combines a term with each partner. It returns the one that gave a better term than any before, or nil.
func (m *measurer) combineWith(
	term *feature.Feature, partners []*feature.Feature, combine func(a, b *feature.Feature),
) (best *feature.Feature) {
	for _, partner := range partners {
		isAlike := (term.Unit == feature.Date) == (partner.Unit == feature.Date)
		if m.isSpent() || !isAlike || !m.round.mayCombine(term, partner) {
			continue
		}
		before := m.bestMerit()
		combine(term, partner)
		if m.bestMerit() > before {
			best = partner
		}
	}
	return best
}

// bestMerit returns that of the best term so far, and at least 0.
func (m *measurer) bestMerit() float32 {
	if len(m.leaders.Entries) == 0 {
		return 0
	}
	return max(0, m.leaders.Entries[0].Merit)
}

func (m *measurer) isSpent() bool { return m.work > m.limit || m.round.ctx.Err() != nil }

// try fits a term roughly, and keeps it if it is among the best.
func (m *measurer) try(term *feature.Feature) {
	m.work += int64(4 * term.Table.Rows)
	if m.seen[term.ID] || term.Spread() == 0 {
		return
	}
	m.seen[term.ID] = true
	if found := m.fitRoughly(term); found.isFound() {
		m.leaders.Add(term, found.merit, term.ID)
	}
}

// seeds returns what the part that is being replaced suggests: the terms that it compares
// here, and by table the filters that it uses, whole and with one conjunct less.
func (m *measurer) seeds() (terms []*feature.Feature, filters map[*ground.Table][]*feature.Feature) {
	filters = map[*ground.Table][]*feature.Feature{}
	if m.goal.old == nil {
		return nil, filters
	}
	feature.Walk(m.goal.old, func(part *feature.Feature) {
		if part.Table == m.goal.table && part.Op == feature.Compare && part.Args[0].IsNumeric() {
			terms = append(terms, part.Args...)
		}
		if part.Op != feature.Exists && !part.Op.IsAggregate() {
			return
		}
		filter := part.Args[0]
		filters[filter.Table] = append(filters[filter.Table], filter)
		for i := 0; filter.Op == feature.And && i < len(filter.Args); i++ {
			rest := slices.Delete(slices.Clone(filter.Args), i, i+1)
			filters[filter.Table] = append(filters[filter.Table], feature.Join(feature.And, rest...))
		}
	})
	return terms[:min(len(terms), m.round.width)], filters
}

// stockedTerms returns the cheapest numeric terms in stock, of the hole's table and of its ancestors.
func (m *measurer) stockedTerms() []*feature.Feature {
	var terms []*feature.Feature
	for t := m.goal.table; t != nil; t = t.Parent() {
		for _, v := range m.numbersOf(t, 16*m.round.width) {
			terms = append(terms, feature.Inherit(m.goal.table, v))
		}
	}
	return terms
}

// numbersOf returns the n cheapest numeric terms in the stock of a table.
func (m *measurer) numbersOf(t *ground.Table, n int) []*feature.Feature {
	var numbers []*feature.Feature
	for _, v := range m.round.space.Stock(t).Values {
		if v.IsNumeric() && len(numbers) < n {
			numbers = append(numbers, v)
		}
	}
	return numbers
}

// aggregateAlong tries each aggregate over the rows at the end of a route that each filter keeps.
func (m *measurer) aggregateAlong(p *route, filters ...*feature.Feature) {
	t := p.edge.To
	var numbers, names []*feature.Feature
	if feature.Sums(m.round.problem) {
		numbers = m.numbersOf(t, m.round.width)
		numbers = slices.DeleteFunc(numbers, func(v *feature.Feature) bool { return v.Op == feature.Degree })
	}
	for _, v := range m.round.space.Stock(t).Values {
		repeats := v.Unit == feature.Element && (v.Terms != nil || p.edge.Step.Free() > 1)
		isText := v.Unit == feature.Text && feature.Sums(m.round.problem)
		if (repeats || isText) && len(names) < m.round.width/2 {
			names = append(names, v)
		}
	}
	for _, filter := range filters {
		m.aggregate(p, feature.Count, filter, nil)
		for _, v := range numbers {
			for _, op := range []feature.Op{feature.Sum, feature.Mean, feature.Min, feature.Max} {
				if v.Unit != feature.Date || op > feature.Mean {
					m.aggregate(p, op, filter, v)
				}
			}
		}
		for _, v := range names {
			m.aggregate(p, feature.Distinct, filter, v)
		}
	}
	if len(filters) != 1 {
		return
	}
	for i, a := range numbers {
		for _, b := range numbers[:i] {
			if a.Unit != feature.Date && b.Unit != feature.Date && !m.isSpent() {
				m.aggregate(p, feature.Sum, filters[0], feature.Combine(feature.Mul, b, a))
			}
		}
	}
}

func (m *measurer) aggregate(p *route, op feature.Op, filter, value *feature.Feature) {
	addsUp := op == feature.Count || op == feature.Sum
	if m.isSpent() || p.joins > 1 && !addsUp {
		return
	}
	term := feature.Aggregate(op, p.edge, filter, value)
	m.work += int64(2 * p.edge.Size)
	for before := p.before; before != nil; before = before.before {
		if before.edge.IsJoin() {
			term = feature.Aggregate(feature.Sum, before.edge, feature.Constant(term.Table, true), term)
		} else {
			term = feature.Along(before.edge, term)
		}
	}
	isTotal := filter.Is(true) && op != feature.Distinct
	if !m.seen[term.ID] && (op == feature.Count || isTotal) {
		m.sameEdge[term.Edge] = append(m.sameEdge[term.Edge], term)
	}
	m.try(term)
}

// subtract tries the difference of two terms, or the remainders of one.
func (m *measurer) subtract(a, b *feature.Feature) {
	switch {
	case a.ID != b.ID:
		cheaper, dearer := inOrder(a, b)
		m.try(feature.Combine(feature.Sub, dearer, cheaper))
	case a.IsWhole() && a.Unit != feature.Date && len(a.Args) < 2:
		for divisor := 2.0; divisor <= min(tuning.MostDivisor, a.Spread()); divisor++ {
			m.try(feature.Transform(feature.Mod, a, divisor))
		}
	}
}

// calculate tries the sum of two terms, a weighted sum, their quotient and their product.
func (m *measurer) calculate(a, b *feature.Feature) {
	if a.ID == b.ID || a.Unit == feature.Date {
		return
	}
	cheaper, dearer := inOrder(a, b)
	m.try(feature.Combine(feature.Add, cheaper, dearer))
	if weighed := m.weigh(a, b); weighed != nil {
		m.try(weighed)
	}
	if feature.Sums(m.round.problem) {
		m.try(feature.Combine(feature.Div, dearer, cheaper))
		m.try(feature.Combine(feature.Mul, cheaper, dearer))
	}
}

func inOrder(a, b *feature.Feature) (cheaper, dearer *feature.Feature) {
	if feature.ByBits(a, b) > 0 {
		return b, a
	}
	return a, b
}

// weigh returns the sum of two terms with the round factor that best parts the rows of the
// examples in error from the others, by Fisher's discriminant. It may return nil.
func (m *measurer) weigh(a, b *feature.Feature) *feature.Feature {
	ratio := fisher(m.hole, a.Values(), b.Values())
	m.work += int64(4 * len(m.hole.Rows))
	size := math.Abs(ratio)
	if !(size > 1e-9 && size < 1e9) {
		return nil
	}
	op := feature.Add
	if ratio < 0 {
		op = feature.Sub
	}
	if size < 1 && len(a.Args) < 2 {
		a, b, size = b, a, 1/size
	}
	factor, _ := feature.Roundest(0.85*size, 1.15*size)
	b = feature.Transform(feature.Scale, b, factor)
	if !m.round.mayCombine(a, b) {
		return nil
	}
	return feature.Combine(op, a, b)
}

// fisher returns the weight of b, against 1 for a, in Fisher's linear discriminant.
func fisher(h *sieve.Hole, a, b []float64) float64 {
	var meanA, meanB [2]float64
	var aa, ab, bb float64
	for side, rows := range [2][]int32{h.Rows[:h.Wanted], h.Rows[h.Wanted:]} {
		var n, sumA, sumB float64
		for _, row := range rows {
			if x, y := a[row], b[row]; !math.IsNaN(x + y) {
				n, sumA, sumB = n+1, sumA+x, sumB+y
				aa, ab, bb = aa+x*x, ab+x*y, bb+y*y
			}
		}
		meanA[side], meanB[side] = sumA/n, sumB/n
		aa, ab, bb = aa-sumA*meanA[side], ab-sumA*meanB[side], bb-sumB*meanB[side]
	}
	apartA, apartB := meanA[0]-meanA[1], meanB[0]-meanB[1]
	return (aa*apartB - ab*apartA) / (bb*apartA - ab*apartB)
}
