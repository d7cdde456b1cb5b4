package mine

// Rejecting the non-solutions that the rules drawn from the solutions accept.

import (
	"cmp"
	"math"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/bitset"
)

type example struct {
	instance int
	values   []int
}

// unexplained returns the non-solutions that neither a rule nor a range rejects.
func (m *miner) unexplained(rules []*candidate) []example {
	var list []example
	for i, in := range m.all {
		for _, values := range in.NonSolutions {
			inside := true
			for v, value := range values {
				inside = inside && in.Ranges[v].Contains(value)
			}
			if inside && m.accepts(rules, i, values) {
				list = append(list, example{i, values})
			}
		}
	}
	return list
}

// coverNonSolutions adds rules that reject the remaining non-solutions. Where the candidates fall
// short, the default search proposes more: first in plain logic, and then with counts and sums.
func (m *miner) coverNonSolutions(rules []*candidate) []*candidate {
	covered, certain := m.cover(rules), rules
	for _, logic := range []learn.Logic{learn.FO, learn.FOWA} {
		for !m.options.NoSearch && m.err == nil && len(m.unexplained(covered)) > 0 {
			open := m.unexplained(certain)
			var found []*candidate
			if found, m.err = m.describe(open, logic); len(found) == 0 {
				break
			}
			m.candidates = append(m.candidates, found...)
			// A rule of the catalogue may reject a few non-solutions for the wrong reason, so the search still
			// gets to see those.
			certain = m.coverBy(found, certain)
			covered = m.cover(rules)
			if len(m.unexplained(certain)) == len(open) {
				break
			}
		}
	}
	return covered
}

func (m *miner) cover(rules []*candidate) []*candidate { return m.coverBy(m.candidates, rules) }

// coverBy adds the candidates that reject the most remaining non-solutions for their length. It skips a candidate
// if its agreement with the solutions and these non-solutions could be due to chance.
func (m *miner) coverBy(candidates, rules []*candidate) []*candidate {
	open := m.unexplained(rules)
	if len(open) == 0 {
		return rules
	}
	rejects := map[*candidate]bitset.Set{}
	for _, c := range candidates {
		rejects[c] = bitset.New(len(open))
		for k, x := range open {
			if m.ctx.Err() == nil && !m.holds(c, x.instance, x.values) {
				rejects[c].Add(k)
			}
		}
		c.groups = nil
	}
	pools, left := m.pools(rules, nil), bitset.Full(len(open))
	rules, candidates = slices.Clone(rules), slices.Clone(candidates)
	worth := func(c *candidate) float64 { return float64(rejects[c].Common(left)) / c.bits }
	for len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(c, d *candidate) int { return cmp.Compare(worth(c), worth(d)) })
		if worth(best) == 0 {
			break
		}
		m.weigh(best, pools)
		if best.score+m.separation(len(open), rejects[best].Count()) > nearMiss {
			rules = append(rules, best)
			left.DeleteAll(rejects[best])
		}
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c == best })
	}
	return rules
}

// separation is the surprise, in nats, that the examples which break a rule are all among the open non-solutions.
func (m *miner) separation(open, rejected int) (nats float64) {
	for k := range rejected {
		nats += math.Log(float64(m.solutions+open-k) / float64(open-k))
	}
	return nats
}
