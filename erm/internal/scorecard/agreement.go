package scorecard

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/internal/lists"
	"folearn/logic"
)

// In "exactly two of these six columns say yes", no column predicts anything alone, so no gradient leads to it.
// Such tests ask for the same value, though, so counts of those are offered from the start.

// countAgreements offers, for each value that several columns take, the number of those that do.
func (l *learner) countAgreements() {
	const fewest, most, fewValues = 3, 40, 6
	var values []string // in a fixed order
	groups := map[string][]*feature.Feature{}
	add := func(value string, f *feature.Feature) {
		if groups[value] == nil {
			values = append(values, value)
		}
		groups[value] = append(groups[value], f)
	}
	for _, c := range l.columns {
		switch f := c.source; {
		case f.Op == feature.Holds:
			add("", f)
		case f.Op == feature.Attribute && c.count <= fewValues+2:
			distinct := slices.Compact(feature.Sample(f.Values(), nil, samplePerCut*fewValues))
			for _, value := range distinct[:min(len(distinct), fewValues)] {
				add(f.Literal(value).String(), feature.Test(f, logic.Eq, value, 0))
			}
		}
	}
	for _, value := range values {
		if group := groups[value]; len(group) >= fewest && len(group) <= most {
			if members := l.sums[0].bestAgreeing(group); len(members) >= fewest {
				l.columns = append(l.columns, l.agreement(members))
			}
		}
	}
}

// bestAgreeing starts from all tests of a group, and takes one out or in while their count then predicts better.
func (s *sum) bestAgreeing(group []*feature.Feature) []*feature.Feature {
	counts, signs := &column{bins: make([]uint8, s.size), count: len(group) + 1}, slices.Repeat([]uint8{1}, len(group))
	var h histogram
	// The sign of a test is 1 while it is left out, and wraps round to 255 while it is counted.
	toggle := func(i int) {
		for row := range group[i].Rows.All {
			counts.bins[row] += signs[i]
		}
		signs[i] = -signs[i]
	}
	worth := func() (sum float32) {
		h.fill(counts, s.slopes)
		for _, bin := range h[:counts.count] {
			sum += bin.first * bin.first / (bin.second + 1)
		}
		return sum
	}
	for i := range group {
		toggle(i)
	}
	for best, most := 0, worth(); best >= 0; {
		best = -1
		for i := range group {
			toggle(i)
			if w := worth(); w > most {
				best, most = i, w
			}
			toggle(i)
		}
		if best >= 0 {
			toggle(best)
		}
	}
	var members []*feature.Feature
	for i, f := range group {
		if signs[i] != 1 {
			members = append(members, f)
		}
	}
	return members
}

// agreement returns the column that counts how many of some formulas hold.
func (l *learner) agreement(members []*feature.Feature) *column {
	values, id := make([]float64, l.size), uint64(0)
	for _, f := range members {
		id = ground.Mix(id, f.ID)
		for row := range f.Rows.All {
			values[row]++
		}
	}
	const memberBits = 2
	tally := feature.NewTally(l.space.Root, id, values, members[0].Bits+memberBits*float32(len(members)))
	c := &column{source: tally, bins: make([]uint8, l.size)}
	c.binNumbers(values, mostCuts)
	c.term = logic.Total(lists.Map(members, func(f *feature.Feature) logic.Term {
		written, _ := f.Formula()
		return logic.Indicator(written)
	})...)
	c.atoms = logic.Size(c.term) + 1
	return c
}

// isAgreement reports whether the column is such a count, which only its own term can write.
func (c *column) isAgreement() bool { return c.source.Op == feature.Given }
