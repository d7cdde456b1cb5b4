package search

import (
	"math"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/logic"
)

// fitted is the best comparison of a term with a constant at some hole.
type fitted struct {
	term          *feature.Feature
	cut           feature.Cut
	side          sieve.Side
	negated       bool
	equal         float64 // the value, if the side is Between
	fixed, broken int32
	merit         float32
}

func (f fitted) isFound() bool { return f.term != nil }

func (f fitted) formula() *feature.Feature {
	switch f.side {
	case sieve.AtLeast:
		return feature.Signed(f.cut.Above(f.term), f.negated)
	case sieve.Below:
		return feature.Signed(f.cut.Below(f.term), f.negated)
	}
	return feature.Signed(f.term.Equal(f.equal), f.negated)
}

// fitter compares terms with constants at one hole.
type fitter struct {
	*worker
	goal *goal
	hole *sieve.Hole
	by   ranking
}

// fitRoughly fits a term roughly, to see whether it deserves more.
func (f fitter) fitRoughly(term *feature.Feature) fitted {
	const cuts = 12
	values := term.Values()
	best, _ := f.among(term, values, feature.Sample(values, f.hole.Rows, 4*cuts), cuts, fitted{})
	return best
}

// fit finds the best constant for a term. It narrows down on it, 64 thresholds at a time.
func (f fitter) fit(term *feature.Feature) fitted {
	const cuts, sampled, mostPasses = 40, 160, 3
	values, rows := term.Values(), f.hole.Rows
	var best fitted
	for range mostPasses {
		sample := feature.Sample(values, rows, sampled)
		var window [2]float64
		best, window = f.among(term, values, sample, cuts, best)
		isPinned := term.IsWhole() && window[1]-window[0] <= 2
		if !best.isFound() || len(rows) <= cuts || isPinned {
			break
		}
		near := make([]int32, 0, len(rows)/8)
		for _, row := range rows {
			if window[0] <= values[row] && values[row] <= window[1] {
				near = append(near, row)
			}
		}
		if len(near) == len(rows) || len(rows) <= sampled && len(slices.Compact(sample)) <= cuts {
			break
		}
		rows = near
	}
	return best
}

// among tries the thresholds that divide a sample of a term's values. It returns the best of
// those and of the best so far, and the values between which a better one could lie.
func (f fitter) among(term *feature.Feature, values, sample []float64, n int, best fitted) (fitted, [2]float64) {
	cuts := term.Cuts(sample, n)
	window := [2]float64{math.Inf(-1), math.Inf(1)}
	if len(cuts) == 0 {
		return best, window
	}
	least := make([]float64, len(cuts))
	for i, cut := range cuts {
		least[i] = cut.Least()
	}
	sides := []sieve.Side{sieve.AtLeast}
	if !term.IsComplete() {
		sides = append(sides, sieve.Below)
	}
	if term.IsWhole() && term.Spread() <= float64(n) && len(cuts) > 1 {
		sides = append(sides, sieve.Between)
	}
	for _, side := range sides {
		f.work += f.hole.Work + int64(5*len(f.hole.Rows)+25*len(sample)+120*len(cuts))
		f.hole.SiftCuts(&f.Scratch, values, least, side, func(o *sieve.Outcome) {
			for i, cut := range cuts {
				bits := term.Bits + cut.Bits
				if side == sieve.Between {
					bits += tuning.RareBits
				}
				merit := f.goal.merits(o.Fixed[i], o.Broken[i], bits)[f.by]
				if o.Fixed[i] > 0 && (!best.isFound() || merit > best.merit) {
					best = fitted{term, cut, side, o.Negated, math.Ceil(least[i]), o.Fixed[i], o.Broken[i], merit}
				}
			}
		})
	}
	at, _ := slices.BinarySearch(least, best.cut.Least())
	if at > 0 {
		window[0] = cuts[at-1].Number
	}
	if at+1 < len(cuts) {
		window[1] = cuts[at+1].Number
	}
	return best, window
}

// measured returns the term that a formula compares with a constant, or could be read as
// doing: a quantifier compares a count with 1. It returns nil if there is none.
func (r *round) measured(f *feature.Feature) *feature.Feature {
	switch {
	case f.Op == feature.Exists && feature.Counts(r.problem) && f.Edge.Size > f.Rows.Count():
		return feature.Aggregate(feature.Count, f.Edge, f.Args[0], nil)
	case f.Op != feature.Compare || !f.Args[0].IsNumeric():
		return nil
	case f.Args[0].Unit == feature.Date && f.Order == logic.Eq:
		return nil
	case len(f.Args) == 1:
		return f.Args[0]
	case r.mayCombine(f.Args[0], f.Args[1]):
		return feature.Combine(feature.Sub, f.Args[0], f.Args[1])
	}
	return nil
}

// isBinary reports whether a term has two neighbouring values at most, so that there is no threshold to move.
func isBinary(term *feature.Feature) bool { return term.IsWhole() && term.Spread() <= 1 }

// mayCombine reports whether the logic has arithmetic on two terms.
func (r *round) mayCombine(a, b *feature.Feature) bool {
	return feature.Sums(r.problem) || a.Unit == feature.Tally && b.Unit == feature.Tally
}

// tuneDraft moves the constants of a draft to where they do best by a ranking, but for
// those of the parts that it has from the draft before.
func (r *round) tuneDraft(w *worker, d, before *draft, by ranking) *draft {
	tried := map[uint64]bool{}
	if before != nil {
		feature.Walk(before.part, func(part *feature.Feature) { tried[part.ID] = true })
	}
	for changed := true; changed; {
		changed = false
		feature.Parts(nil, d.part, func(path feature.Path, part *feature.Feature) {
			if changed || tried[part.ID] {
				return
			}
			tried[part.ID] = true
			term := r.measured(part)
			if term == nil || isBinary(term) {
				return
			}
			h := d.goal.holeAt(w, path, part.Table)
			if h == nil {
				return
			}
			found := fitter{w, d.goal, h, by}.fit(term)
			if !found.isFound() || found.fixed == d.fixed && found.broken == d.broken {
				return
			}
			better := found.formula()
			tried[better.ID] = true
			if next := d.goal.newDraft(path.Plug(better)); next.merits[by] > d.merits[by] {
				d, changed = next, true
			}
		})
	}
	return d
}

// reaggregate returns the sums that could stand for a count. A sum takes the place of the
// filter's thresholds on its value, which may only have stood in for it.
func (r *round) reaggregate(count *feature.Feature) []*feature.Feature {
	if count.Op != feature.Count && count.Op != feature.Sum || !feature.Sums(r.problem) {
		return nil
	}
	e, filter := count.Edge, count.Args[0]
	var values, sums []*feature.Feature
	for _, part := range operands(feature.And, filter) {
		if part.Op == feature.Compare && part.Args[0].Op.IsAggregate() && part.Args[0].Unit != feature.Date {
			values = append(values, part.Args[0])
		}
	}
	for _, v := range r.space.Stock(e.To).Values {
		if v.Op == feature.Attribute && v.Unit == feature.Amount && len(values) < r.width {
			values = append(values, v)
		}
	}
	for _, v := range values {
		rest := slices.DeleteFunc(slices.Clone(operands(feature.And, filter)), func(part *feature.Feature) bool {
			return part.Op == feature.Compare && part.Args[0] == v && len(part.Args) == 1 && part.Order.Holds(1)
		})
		rest = append(rest, feature.Constant(e.To, true))
		sums = append(sums, feature.Aggregate(feature.Sum, e, feature.Join(feature.And, rest...), v))
	}
	if count.Op == feature.Sum {
		sums = append(sums, feature.Aggregate(feature.Count, e, filter, nil))
	}
	return sums
}

// reshape returns the terms that differ from one by a summand less, by two counts made one, or by
// another factor.
func reshape(term *feature.Feature) []*feature.Feature {
	var others []*feature.Feature
	switch term.Op {
	case feature.Scale:
		for _, ratio := range []float64{0.5, 0.8, 0.93, 1.08, 1.25, 2} {
			slack := math.Abs(ratio-1) / 3
			factor, _ := feature.Roundest(term.Number*(ratio-slack), term.Number*(ratio+slack))
			others = append(others, feature.Transform(feature.Scale, term.Args[0], factor))
		}
	case feature.Mul, feature.Div:
		others = slices.Clone(term.Args)
	case feature.Add, feature.Sub:
		a, b := term.Args[0], term.Args[1]
		if a.Unit == feature.Date {
			break
		}
		others = append(others, a, b)
		others = slices.Concat(others, countOnce(term.Op, a, b), countOnce(term.Op, b, a))
		for _, other := range reshape(a) {
			others = append(others, feature.Combine(term.Op, other, b))
		}
		for _, other := range reshape(b) {
			others = append(others, feature.Combine(term.Op, a, other))
		}
	}
	return others
}

// countOnce returns what one count could say in place of the sum or the difference of two
// along one join: the rows of either or of both, or those of the first alone.
func countOnce(op feature.Op, a, b *feature.Feature) []*feature.Feature {
	var toFilter feature.Path
	for ; a.Op == feature.Lookup && a.Edge == b.Edge; a, b = a.Args[0], b.Args[0] {
		toFilter = toFilter.Into(a, 0)
	}
	if a.Op != feature.Count || b.Op != feature.Count || a.Edge != b.Edge {
		return nil
	}
	toFilter = toFilter.Into(a, 0)
	if op == feature.Sub {
		return absorb(feature.And, toFilter, a.Args[0], feature.Negate(b.Args[0]), false)
	}
	either := absorb(feature.Or, toFilter, a.Args[0], b.Args[0], false)
	return append(either, absorb(feature.And, toFilter, a.Args[0], b.Args[0], false)...)
}
