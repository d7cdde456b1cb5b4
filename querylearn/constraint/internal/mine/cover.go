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

// stillAccepted returns the non-solutions that neither a rule nor a range rejects.
func (m *miner) stillAccepted(rules []*candidate) []example {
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
	covered, described := m.cover(m.candidates, rules), rules
	for _, logic := range []learn.Logic{learn.FO, learn.FOWA} {
		for !m.options.NoSearch && m.err == nil && len(m.stillAccepted(covered)) > 0 {
			accepted := m.stillAccepted(described)
			found, err := m.describe(accepted, logic)
			if len(found) == 0 {
				m.err = err
				break
			}
			m.candidates = append(m.candidates, found...)
			// A rule of the catalogue may reject a few non-solutions for the wrong reason, so the search still
			// gets to see those.
			described = m.cover(found, described)
			covered = m.cover(m.candidates, rules)
			if len(m.stillAccepted(described)) == len(accepted) {
				break
			}
		}
	}
	return covered
}

// cover adds the candidates that reject the most remaining non-solutions for their length. It skips a candidate
// if its agreement with the solutions and these non-solutions could be due to chance.
func (m *miner) cover(candidates, rules []*candidate) []*candidate {
	accepted := m.stillAccepted(rules)
	if len(accepted) == 0 {
		return rules
	}
	rejects := map[*candidate]bitset.Set{}
	for _, c := range candidates {
		rejects[c] = bitset.New(len(accepted))
		for k, x := range accepted {
			if m.ctx.Err() == nil && !m.holds(c, x.instance, x.values) {
				rejects[c].Add(k)
			}
		}
		c.groups = nil
	}
	pools, left := m.pools(rules, nil), bitset.Full(len(accepted))
	rules, candidates = slices.Clone(rules), slices.Clone(candidates)
	worth := func(c *candidate) float64 { return float64(rejects[c].Common(left)) / c.bits }
	for len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(c, d *candidate) int { return cmp.Compare(worth(c), worth(d)) })
		if worth(best) == 0 {
			break
		}
		m.weigh(best, pools)
		if best.score+m.separation(len(accepted), rejects[best].Count()) > leastScore {
			rules = append(rules, best)
			left.DeleteAll(rejects[best])
		}
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c == best })
	}
	return rules
}

// separation is the surprise, in nats, that the examples which break a rule are all among the accepted non-solutions.
func (m *miner) separation(accepted, rejected int) (nats float64) {
	for k := range rejected {
		nats += math.Log(float64(m.solutions+accepted-k) / float64(accepted-k))
	}
	return nats
}
