package scorecard

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/internal/lists"
)

// There are too many aggregates with a filter to try all. So those that the sums use are
// refined: the slopes are pushed down to the rows that a filter keeps, and show which further
// literal would split these best. That grows patterns of any shape, one literal at a time.

// slopedRows is some rows of a table, each with the slope of its example.
type slopedRows struct {
	rows   []int32
	slopes []slope
}

func (s *sum) rootRows() slopedRows {
	return slopedRows{s.space.Root.Example, s.slopes} // each row is its own example
}

// along returns the rows that an edge leads to, of those at which a formula of its far table holds.
func (d slopedRows) along(e *ground.Edge, filter *feature.Feature) (far slopedRows) {
	add := func(row int32, s slope) {
		if filter == nil || filter.Rows.Bit(row) == 1 {
			far.rows, far.slopes = append(far.rows, row), append(far.slopes, s)
		}
	}
	if e.IsJoin() {
		for i, row := range d.rows {
			for below := e.Starts[row]; below < e.Starts[row+1]; below++ {
				add(below, d.slopes[i])
			}
		}
		return far
	}
	sums := make([]slope, e.To.Rows)
	for i, row := range d.rows {
		if hub := e.Index[row]; hub >= 0 {
			sums[hub] = sums[hub].plus(d.slopes[i])
		}
	}
	for hub, s := range sums {
		if s.second > 0 {
			add(int32(hub), s)
		}
	}
	return far
}

// times returns the slopes for an aggregate of some values, which a row moves by its distance from their mean.
func (d slopedRows) times(values []float64) slopedRows {
	known := slices.DeleteFunc(lists.Map(d.rows, func(row int32) float64 { return values[row] }), math.IsNaN)
	mean, deviation := meanAndDeviation(known)
	weighted := slopedRows{d.rows, make([]slope, len(d.rows))}
	for i, row := range d.rows {
		if x := float32((values[row] - mean) / deviation); !math.IsNaN(float64(x)) {
			weighted.slopes[i] = slope{x * d.slopes[i].first, x * x * d.slopes[i].second}
		}
	}
	return weighted
}

// bundle is up to 64 literals of a table, or what those of a further join say there.
type bundle struct {
	*feature.Bundle
	edge  *ground.Edge // of that join, or nil
	words []uint64
}

func (l *learner) menu(t *ground.Table) []*bundle {
	if _, ok := l.menus[t]; ok {
		return l.menus[t]
	}
	var menu []*bundle
	for _, b := range l.space.Stock(t).Bundles {
		menu = append(menu, &bundle{b, nil, b.Words})
	}
	for _, e := range t.Edges {
		if e.To == nil || !e.IsJoin() {
			continue
		}
		for _, b := range l.space.Stock(e.To).Bundles {
			menu = append(menu, &bundle{b, e, e.Bring(b.Words, false, nil)})
		}
	}
	l.menus[t] = menu
	return menu
}

// split is a literal that tells apart the rows at hand.
type split struct {
	bundle *bundle
	index  int
	gain   float32
}

func (s split) literal() *feature.Feature {
	if s.bundle.edge != nil {
		return feature.Along(s.bundle.edge, s.bundle.Literals[s.index])
	}
	return s.bundle.Literals[s.index]
}

// splits rates the literals of a menu on some rows, the best first. Of the thresholds on one
// term it keeps the best.
func (s *sum) splits(menu []*bundle, d slopedRows) []split {
	var found []split
	all := total(d.slopes)
	for _, b := range menu {
		for i, share := range sumByBit(b.words, d)[:len(b.Literals)] {
			if share.second > 0 && share.second < 0.999*all.second {
				price := float32(s.price) * b.Literals[i].Bits / 2
				found = append(found, split{b, i, gain(share, all, float32(s.precision)) - price})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b split) int { return cmp.Compare(b.gain, a.gain) })
	cut := map[*feature.Feature]bool{}
	return slices.DeleteFunc(found, func(s split) bool {
		f := s.bundle.Literals[s.index]
		if !isOnOneTerm(f) || !f.Args[0].IsNumeric() || f.Order == 0 {
			return false
		}
		isRepeat := cut[f.Args[0]]
		cut[f.Args[0]] = true
		return isRepeat
	})
}

// sumByBit adds up the slopes of the rows whose word has each bit. It takes a byte at a time.
func sumByBit(words []uint64, d slopedRows) []slope {
	var byByte [8][256]slope
	for i, row := range d.rows {
		word, s := words[row], d.slopes[i]
		for at := 0; word != 0; at, word = at+1, word>>8 {
			byByte[at&7][uint8(word)] = byByte[at&7][uint8(word)].plus(s)
		}
	}
	sums := make([]slope, 64)
	for at := range byByte {
		for value, s := range byByte[at] {
			for rest := uint8(value); rest != 0 && s.second > 0; rest &= rest - 1 {
				bit := 8*at + bits.TrailingZeros8(rest)
				sums[bit] = sums[bit].plus(s)
			}
		}
	}
	return sums
}

// literalsToCount returns the literals at the end of a route that are worth counting.
func (l *learner) literalsToCount(r *route) (literals []*feature.Feature) {
	stock := l.space.Stock(r.edge.To)
	room := 64 / (r.joins * r.joins)
	if len(stock.Literals) <= room {
		return stock.Literals
	}
	own := lists.Filter(l.menu(r.edge.To), func(b *bundle) bool { return b.edge == nil })
	for _, s := range l.sums {
		found := s.splits(own, r.rows(s))
		for _, best := range found[:min(len(found), max(2, room/len(l.sums)))] {
			literals = append(literals, best.literal())
		}
	}
	return literals
}

func (r *route) rows(s *sum) slopedRows {
	if r == nil {
		return s.rootRows()
	}
	return r.before.rows(s).along(r.edge, nil)
}

// change is a literal to add to a filter.
type change struct {
	split
	path   feature.Path
	filter *feature.Feature
}

// refine offers narrower filters for the aggregates that the sum uses or nearly does, once for each.
func (s *sum) refine() {
	if len(s.routes) == 0 || s.round == 1 || s.longest == 1 {
		return
	}
	var seeds []*column
	for _, c := range s.bestColumns(s.used + refinedUnused) {
		if c.source.Edge != nil && s.round >= c.nextRefinement {
			seeds = append(seeds, c)
		}
	}
	slices.SortStableFunc(seeds, func(a, b *column) int { return cmp.Compare(a.nextRefinement, b.nextRefinement) })
	seeds = seeds[:min(len(seeds), max(2, (s.breadth/2+s.used/4)/len(s.sums)))]
	for _, r := range s.routes {
		s.menu(r.edge.To) // so that the workers only read them
	}
	root, found := s.rootRows(), make([][]change, len(seeds))
	s.parallel(len(seeds), func(i int) {
		changes := s.changesOf(nil, seeds[i].source, root)
		slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.gain, a.gain) })
		found[i], seeds[i].nextRefinement = changes[:min(len(changes), refinements)], s.round+4
	})
	changes := slices.Concat(found...)
	s.offer(aggregateCuts, leastRefined, 2*len(changes), func(i int) *feature.Feature {
		c := changes[i/2]
		return c.path.Plug(narrowed(c.filter, feature.Signed(c.literal(), i%2 == 1)))
	})
}

// narrowed adds a literal to a filter, and drops the conjuncts that it implies.
func narrowed(filter, literal *feature.Feature) *feature.Feature {
	parts := []*feature.Feature{filter}
	if filter.Op == feature.And {
		parts = filter.Args
	}
	parts = lists.Filter(parts, func(part *feature.Feature) bool { return !literal.Rows.Within(part.Rows) })
	return feature.Join(feature.And, append(parts, literal)...)
}

// changesOf returns the best changes to each filter in f, where path leads to f and the rows are of its table.
func (s *sum) changesOf(path feature.Path, f *feature.Feature, d slopedRows) (changes []change) {
	switch {
	case f.Op == feature.And:
		for i, part := range f.Args {
			changes = append(changes, s.changesOf(path.Into(f, i), part, d)...)
		}
		return changes
	case f.Edge == nil || f.Edge == f.Table.Outer:
		return nil
	case f.Op == feature.Lookup:
		return s.changesOf(path.Into(f, 0), f.Args[0], d.along(f.Edge, nil))
	}
	filter := f.Args[0]
	d = d.along(f.Edge, filter)
	if len(f.Args) == 2 && f.Args[1].Edge != nil {
		changes = s.changesOf(path.Into(f, 1), f.Args[1], d)
	} else if f.Op > feature.Sum {
		d = d.times(f.Args[1].Values())
	}
	found := s.splits(s.menus[filter.Table], d)
	for _, best := range found[:min(len(found), refinements)] {
		changes = append(changes, change{best, path.Into(f, 0), filter})
	}
	return append(changes, s.changesOf(path.Into(f, 0), filter, d)...)
}
