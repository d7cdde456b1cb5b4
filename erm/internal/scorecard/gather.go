package scorecard

import (
	"cmp"
	"math"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
)

// gather finds the first columns: what the stocks say of the examples, and aggregates along each route.
func (l *learner) gather() {
	for _, s := range l.sums {
		s.differentiate()
	}
	stock := l.space.Stock(l.space.Root)
	own := termsOf(stock)
	for _, literal := range stock.Literals {
		if !isOnOneTerm(literal) {
			own = append(own, literal)
		}
	}
	least := leastAggregate
	cuts := min(max(int(math.Sqrt(float64(l.size))), aggregateCuts), mostCuts)
	l.offer(cuts, 0, len(own), func(i int) *feature.Feature { return own[i] })
	l.open()
	if l.routes != nil && l.quantities != nil {
		l.run(2, 1) // one large column would otherwise drown what the aggregates tell
		l.sums[0].differentiate()
		least = 0
	}
	for _, r := range l.routes {
		if r.edge.IsJoin() && l.ctx.Err() == nil {
			l.aggregateAlong(r, least)
			l.evict()
		}
	}
}

// termsOf returns the terms of a stock, with the parts of dates and the days between them.
func termsOf(stock *feature.Stock) []*feature.Feature {
	terms := slices.Clone(stock.Values)
	for _, literal := range stock.Literals {
		if isOnOneTerm(literal) && !slices.Contains(terms, literal.Args[0]) {
			terms = append(terms, literal.Args[0])
		}
	}
	return terms
}

// isOnOneTerm reports whether a literal is among the tests of a term's column.
func isOnOneTerm(f *feature.Feature) bool {
	if f.Op == feature.Missing {
		return f.Args[0].Spread() > 0
	}
	return f.Op == feature.Compare && len(f.Args) == 1
}

// aggregateAlong offers the counts of the literals at the end of a route, and the aggregates of its terms.
func (l *learner) aggregateAlong(r *route, leastGain float64) {
	type form struct {
		op            feature.Op
		filter, value *feature.Feature
	}
	stock, all := l.space.Stock(r.edge.To), feature.Constant(r.edge.To, true)
	forms := []form{{feature.Count, all, nil}}
	for _, v := range termsOf(stock) {
		var ops []feature.Op
		switch {
		case !feature.Sums(l.problem):
		case v.Unit == feature.Date:
			ops = []feature.Op{feature.Min, feature.Max}
		case v.Op == feature.Degree:
			ops = []feature.Op{feature.Mean}
		case v.IsNumeric():
			ops = []feature.Op{feature.Sum, feature.Mean, feature.Min, feature.Max}
		case r.joins == 1 && (v.Unit == feature.Text || v.Terms != nil):
			ops = []feature.Op{feature.Distinct}
		}
		for _, op := range ops {
			forms = append(forms, form{op, all, v})
		}
	}
	for _, literal := range l.literalsToCount(r) {
		forms = append(forms, form{feature.Count, literal, nil})
	}
	l.offer(aggregateCuts, leastGain, len(forms), func(i int) *feature.Feature {
		return r.aggregate(forms[i].op, forms[i].filter, forms[i].value)
	})
}

// aggregate returns a term of the examples that sums up the rows at the route's end.
func (r *route) aggregate(op feature.Op, filter, value *feature.Feature) *feature.Feature {
	term := feature.Aggregate(op, r.edge, filter, value)
	if op == feature.Count || op == feature.Distinct {
		op = feature.Sum
	}
	for r = r.before; r != nil; r = r.before {
		if r.edge.IsJoin() {
			term = feature.Aggregate(op, r.edge, feature.Constant(term.Table, true), term)
		} else {
			term = feature.Along(r.edge, term)
		}
	}
	return term
}

// offer makes n features, and keeps as columns those that are new, keep to the problem's
// bounds, and promise enough.
func (l *learner) offer(cuts int, leastGain float64, n int, build func(i int) *feature.Feature) {
	columns := make([]*column, n)
	l.parallel(n, func(i int) {
		if f := build(i); l.ctx.Err() == nil && !l.seen[f.ID] && l.allows(f) {
			columns[i] = l.newColumn(f, cuts)
		}
	})
	columns = lists.Filter(columns, func(c *column) bool { return c != nil && c.gain >= leastGain })
	slices.SortStableFunc(columns, func(a, b *column) int { return cmp.Compare(a.source.Bits, b.source.Bits) })
	for _, c := range columns {
		if !l.seen[c.source.ID] && !l.seen[c.hash()] {
			l.columns = append(l.columns, c)
		}
		l.seen[c.source.ID], l.seen[c.hash()] = true, true
	}
}

func (l *learner) allows(f *feature.Feature) bool {
	if f.Unit == feature.Element && (l.problem.Params == 0 || f.Column.Sort.Measured()) {
		return false
	}
	if l.problem.Rank == learn.Unbounded {
		return true
	}
	fits := func(test *feature.Feature) bool {
		written, _ := test.Formula()
		return logic.Rank(written) <= l.problem.Rank
	}
	if f.Unit == feature.None {
		return fits(f)
	}
	// An equation with a name may need no quantifier, where the test for a missing value does.
	return fits(feature.Test(f, logic.Eq, 0, 0)) && (f.IsComplete() || fits(feature.IsMissing(f)))
}

// newColumn bins a feature, and rates it by the present slopes.
func (l *learner) newColumn(f *feature.Feature, cuts int) *column {
	c := newColumn(f, cuts)
	if c == nil {
		return nil
	}
	if l.mayMultiply(f) && c.count > 3 {
		c.allowLinear()
	}
	merit := math.Inf(-1)
	for _, s := range l.sums {
		var h histogram
		h.fill(c, s.slopes)
		s.scanColumn(c, &h, nil)
		merit = max(merit, c.merit)
	}
	c.merit = merit
	return c
}

// mayMultiply reports whether a line may give points for each unit of a term. For labels
// these must come out whole.
func (l *learner) mayMultiply(f *feature.Feature) bool {
	switch {
	case !f.IsNumeric() || f.Unit == feature.Date || !f.IsComplete() || f.Op == feature.Sub:
		return false // the days between two dates may be out of view for a new tuple
	case l.quantities != nil && feature.Sums(l.problem):
		term, _ := f.Term()
		return term != nil
	}
	_, deviation := meanAndDeviation(f.Values())
	isPlainCount := f.Unit == feature.Tally && f.Terms == nil
	return isPlainCount && (l.quantities != nil || deviation <= widestCount)
}

// hash is the same for columns that order the examples alike, unless a line could tell them apart.
func (c *column) hash() (hash uint64) {
	for _, bin := range c.bins {
		hash = hash*0x9e3779b97f4a7c15 + uint64(bin) + 1
	}
	for _, x := range c.middle {
		hash = ground.Mix(hash, uint64(math.Float32bits(x)>>8))
	}
	return hash
}

// evict drops the columns that promise least, where there are too many.
func (l *learner) evict() {
	clear(l.rowsOf)
	own := len(l.space.Stock(l.space.Root).Values)
	if room := own + l.used + min(mostColumns, mostCells/l.size); len(l.columns) > room {
		l.columns = l.bestColumns(room)
	}
}
