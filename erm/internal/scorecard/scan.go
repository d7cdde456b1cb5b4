package scorecard

import (
	"cmp"
	"slices"

	"folearn/erm/shard"
	"folearn/internal/bitset"
)

// slope holds the first two derivatives of the likelihood by the points of some examples.
type slope struct{ first, second float32 }

func (s slope) plus(t slope) slope  { return slope{s.first + t.first, s.second + t.second} }
func (s slope) minus(t slope) slope { return slope{s.first - t.first, s.second - t.second} }

// gain returns the loss that is saved by giving a share of some examples points of its own.
func gain(share, all slope, precision float32) float32 {
	part, whole := float64(share.second), float64(all.second)
	excess := float64(share.first)*whole - float64(all.first)*part
	spread := max(0, part*(whole-part)) + float64(precision)*whole
	return float32(excess * excess / (2*spread*whole + 1e-20))
}

// histogram sums the slopes in each bin of a column.
type histogram [mostBins]slope

func (h *histogram) add(bin uint8, s slope) { h[bin] = h[bin].plus(s) }

func (h *histogram) fill(c *column, slopes []slope) {
	clear(h[:c.count])
	for row, bin := range c.bins {
		h.add(bin, slopes[row])
	}
}

// lanes is the number of histograms that are filled in one pass. Where neighbouring rows
// share a bin, one alone would leave the processor waiting for each sum.
const lanes = 4

// fillLanes is fill for some rows and up to so many columns.
func fillLanes(h *[lanes]histogram, columns []*column, d slopedRows) {
	var bins [lanes][]uint8
	for lane := range lanes {
		c := columns[min(lane, len(columns)-1)]
		clear(h[lane][:c.count])
		bins[lane] = c.bins
	}
	size := len(bins[0])
	bins0, bins1 := bins[0], bins[1][:size]
	bins2, bins3 := bins[2][:size], bins[3][:size]
	slopes := d.slopes[:len(d.rows)]
	for i, row := range d.rows {
		h[0].add(bins0[row], slopes[i])
		h[1].add(bins1[row], slopes[i])
		h[2].add(bins2[row], slopes[i])
		h[3].add(bins3[row], slopes[i])
	}
}

func total(bins []slope) (sum slope) {
	for _, s := range bins {
		sum = sum.plus(s)
	}
	return sum
}

// proposal is a part that a scan finds promising, with its gain less half its price.
type proposal struct {
	tests  []test
	linear *column
	merit  float64
}

// bestCut returns the cut from first to last that best splits the bins between them.
func (h *histogram) bestCut(first, last int, precision float32) (cut int, most float32) {
	all, below := total(h[first+1:last+3]), slope{}
	for i := first; i <= last; i++ {
		if h[i+1].second == 0 {
			continue
		}
		below = below.plus(h[i+1])
		if g := gain(below, all, precision); g > most {
			cut, most = i, g
		}
	}
	return cut, most
}

// tests calls found with the best tests of a column: its best cut between each two of those
// that are taken, and each bin that stands by itself.
func (h *histogram) tests(c *column, taken []int, precision float32, found func(t test, gain float32)) {
	all := total(h[:c.count])
	if c.isFormula() {
		found(c.is(1), gain(h[1], all, precision))
		return
	}
	if !c.source.IsComplete() {
		found(c.is(0), gain(h[0], all, precision))
	}
	for i := range c.names {
		found(c.is(i+1), gain(h[i+1], all, precision))
	}
	for i, first := 0, 0; i <= len(taken); i++ {
		last := len(c.cuts) - 1
		if i < len(taken) {
			last = taken[i] - 1
		}
		if first <= last {
			cut, g := h.bestCut(first, last, precision)
			found(h.sideOf(c, cut, all, g, precision))
		}
		first = last + 2
	}
}

// sideOf returns the side of a cut that is to get the points: the smaller, or where some
// values are missing, the one that those are less like.
func (h *histogram) sideOf(c *column, cut int, all slope, most, precision float32) (test, float32) {
	below := total(h[1 : cut+2])
	above := all.minus(below).minus(h[0])
	isBelow := below.second < above.second
	if h[0].second > 0 {
		isBelow = gain(below, all, precision) > gain(above, all, precision)
	}
	if isBelow {
		return c.below(cut), most
	}
	return c.above(cut), most
}

// linearGain estimates the gain of a line that multiplies the column.
func (h *histogram) linearGain(c *column) float32 {
	all := total(h[:c.count])
	var mean, excess, spread float32
	for bin, x := range c.middle {
		mean += x * h[bin].second / all.second
	}
	for bin, x := range c.middle {
		excess += (x - mean) * h[bin].first
		spread += (x - mean) * (x - mean) * h[bin].second
	}
	return excess * excess / (2*spread + 1e-20)
}

// scanColumn proposes parts on one column alone, whose histogram is given, and notes its merit.
func (s *sum) scanColumn(c *column, h *histogram, taken []int) (found []proposal) {
	c.merit = -s.columnPrice(c)
	propose := func(p proposal, fall float32) {
		gain, price := s.saving(0, float64(fall)), s.priceOf(p.tests, p.linear)
		c.gain, c.merit = max(c.gain, gain), max(c.merit, gain-price)
		p.merit = gain - price/2
		if p.merit > 0 {
			found = append(found, p)
		}
	}
	h.tests(c, taken, float32(s.precision), func(t test, gain float32) {
		if gain > s.leastGain() {
			propose(proposal{tests: []test{t}}, gain)
		}
	})
	if c.linear {
		propose(proposal{linear: c}, h.linearGain(c))
	}
	return found
}

// leastGain is less than half the price of any part.
func (s *sum) leastGain() float32 { return float32(s.price * partBits / 2) }

// scan returns the parts that the slopes speak for, the most promising first.
func (s *sum) scan() []proposal {
	taken := map[*column][]int{}
	for _, p := range s.parts {
		if len(p.tests) == 1 && p.tests[0].isCut() {
			t := p.tests[0]
			taken[t.column] = append(taken[t.column], t.cut())
		}
	}
	found := make([][]proposal, len(s.columns))
	root := s.rootRows()
	s.parallel((len(s.columns)+lanes-1)/lanes, func(job int) {
		var filled [lanes]histogram
		columns := s.columns[lanes*job : min(lanes*job+lanes, len(s.columns))]
		fillLanes(&filled, columns, root)
		for lane, c := range columns {
			slices.Sort(taken[c])
			c.whole = append(c.whole[:0], filled[lane][:c.count]...)
			found[lanes*job+lane] = s.scanColumn(c, &filled[lane], taken[c])
		}
	})
	all := slices.Concat(append(found, s.scanJointly()...)...)
	slices.SortStableFunc(all, func(a, b proposal) int { return cmp.Compare(b.merit, a.merit) })
	return all
}

// scanJointly proposes to add a test to a part, or to the opposite of one. It takes turns
// among the parts, the weightiest first.
func (s *sum) scanJointly() [][]proposal {
	parents := slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool {
		return len(p.tests) == 0 || len(p.tests) >= s.longest
	})
	slices.SortStableFunc(parents, func(a, b *part) int { return cmp.Compare(b.urgency(s.round), a.urgency(s.round)) })
	allowance := scanRows * max(s.size, 2000)
	for i, p := range parents {
		allowance -= min(p.support, s.size-p.support) + 200
		if allowance < 0 {
			parents = parents[:i]
			break
		}
		p.scanned = s.round
	}
	if len(parents) == 0 {
		return nil
	}
	others := s.bestColumns(partners)
	found := make([][]proposal, len(parents))
	s.parallel(len(parents), func(i int) { found[i] = s.scanUnder(parents[i], others) })
	return found
}

// urgency grows with a part's weight, and with the rounds since it was last extended.
func (p *part) urgency(round int) float64 { return p.strength * float64(round-p.scanned) }

// scanUnder reads only the smaller side of a part, and finds the other by subtraction.
func (s *sum) scanUnder(parent *part, others []*column) []proposal {
	side, sides := parent.rows, [2][]test{parent.tests}
	if len(parent.tests) == 1 {
		sides[1] = []test{parent.tests[0].opposite()}
	}
	if 2*parent.support > s.size {
		side, sides = bitset.Full(s.size).AndNot(side), [2][]test{sides[1], sides[0]}
	}
	rows, slopes := make([]int32, 0, side.Count()), make([]slope, 0, side.Count())
	for row := range side.All {
		rows, slopes = append(rows, int32(row)), append(slopes, s.slopes[row])
	}
	var found []proposal
	var filled [lanes]histogram
	for i, c := range others {
		if i%lanes == 0 {
			fillLanes(&filled, others[i:], slopedRows{rows, slopes})
		}
		h := &filled[i%lanes]
		found = s.appendBest(found, sides[0], c, h)
		for bin := range c.count {
			h[bin] = c.whole[bin].minus(h[bin])
			if h[bin].second <= 1e-4*c.whole[bin].second {
				h[bin] = slope{} // what is left is the error of rounding
			}
		}
		found = s.appendBest(found, sides[1], c, h)
	}
	slices.SortStableFunc(found, func(a, b proposal) int { return cmp.Compare(b.merit, a.merit) })
	return found[:min(len(found), 4)]
}

// appendBest proposes the best conjunction of some tests with one on another column.
func (s *sum) appendBest(found []proposal, tests []test, c *column, h *histogram) []proposal {
	if tests == nil || slices.ContainsFunc(tests, func(t test) bool { return t.column == c }) {
		return found
	}
	best, most := test{}, s.leastGain()
	h.tests(c, nil, float32(s.precision), func(t test, gain float32) {
		if gain > most {
			best, most = t, gain
		}
	})
	if best.column == nil {
		return found
	}
	if !best.isCut() && 2*h[best.low].second > total(h[:c.count]).second {
		best = best.opposite()
	}
	p := proposal{tests: append(slices.Clip(tests), best)}
	p.merit = float64(most) - s.priceOf(p.tests, nil)/2
	if p.merit > 0 {
		found = append(found, p)
	}
	return found
}

// bestColumns returns the n columns that are in use or promise most.
func (l *learner) bestColumns(n int) []*column {
	ranked := slices.Clone(l.columns)
	slices.SortStableFunc(ranked, func(a, b *column) int {
		return cmp.Or(cmp.Compare(b.users, a.users), cmp.Compare(b.merit, a.merit))
	})
	return ranked[:min(n, len(ranked))]
}

// parallel runs jobs on the problem's cores, if they are worth waking another.
func (l *learner) parallel(jobs int, run func(job int)) {
	const worthwhile = 20_000 // rows
	workers := min(l.problem.Workers(), 1+jobs*l.size/worthwhile)
	shard.Each(l.uncancelled, workers, jobs, func(_, job int) { run(job) })
}
