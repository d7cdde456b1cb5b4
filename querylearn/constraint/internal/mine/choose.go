package mine

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/acquire"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/solver"
)

const (
	marginBits  = 4          // of evidence that a rule needs beyond its own length
	commonCost  = 0.5        // the evidence that a common rule needs, in nats
	leastScore  = -3.5       // the least score, in nats, of a rule that is worth a mention
	sampleSteps = 60_000_000 // the work of sampling one model at one size
	mostSamples = 1024
)

// pool is random solutions of some rules in one instance, drawn as they are needed.
type pool struct {
	sampler *solver.Sampler
	samples [][]int
	budget  int
}

// get returns the sample with this number, or nil if so many cannot be drawn.
func (p *pool) get(n int) []int {
	for len(p.samples) <= n {
		values := p.sampler.Sample(&p.budget)
		if values == nil {
			p.budget = 0
			return nil
		}
		p.samples = append(p.samples, values)
	}
	return p.samples[n]
}

// pools returns a pool for each instance. It starts with the samples of the earlier pool that obey the rules.
func (m *miner) pools(rules []*candidate, earlier []*pool) []*pool {
	pools := make([]*pool, len(m.instances))
	for i, in := range m.instances {
		var conditions []*expr.Expr
		for _, c := range rules {
			conditions = append(conditions, m.groups(c, i)...)
		}
		random := rand.New(rand.NewPCG(uint64(len(rules)), 1))
		pools[i] = &pool{sampler: solver.NewSampler(in.Ranges, conditions, random), budget: sampleSteps / len(m.instances)}
		if earlier != nil {
			pools[i].samples = slices.DeleteFunc(earlier[i].samples, func(values []int) bool {
				return !m.accepts(rules, i, values)
			})
		}
	}
	return pools
}

// trial counts how often samples obey a rule, and each of its groups.
type trial struct {
	samples, obeyed int
	groups          []int
}

func (t *trial) add(groups []*expr.Expr, values []int) {
	if t.groups == nil {
		t.groups = make([]int, len(groups))
	}
	all := true
	for g, group := range groups {
		if group.Holds(values) {
			t.groups[g]++
		} else {
			all = false
		}
	}
	t.samples++
	if all {
		t.obeyed++
	}
}

// chance estimates how often a sample obeys the rule. Where none did, half of the groups are taken as independent.
func (t *trial) chance() float64 {
	direct := float64(t.obeyed+1) / float64(t.samples+1)
	if t.obeyed > 0 {
		return direct
	}
	product := 1.0
	for _, obeyed := range t.groups {
		product *= float64(obeyed+1) / float64(t.samples+1)
	}
	return max(1e-12, min(direct, math.Sqrt(product)))
}

// mostEvidence bounds the evidence for a rule, in nats. It is the surprise that every violation falls among the
// random samples and none among the solutions. The samples are few too, so a single one that breaks the rule says
// little, however many solutions there are.
func (t *trial) mostEvidence(solutions float64) float64 {
	if t.obeyed == 0 {
		return math.Inf(1)
	}
	return logOrderings(float64(t.samples), solutions) - logOrderings(float64(t.obeyed), solutions)
}

// logOrderings is the logarithm of (a+1)(a+2)...(a+b).
func logOrderings(a, b float64) float64 {
	all, _ := math.Lgamma(a + b + 1)
	first, _ := math.Lgamma(a + 1)
	return all - first
}

// weigh sets a rule's score: how surprising it is, given the rules behind the pools, that the solutions
// obey it, less the cost of stating it. It samples until the verdict is clear, and reports whether it could sample.
func (m *miner) weigh(c *candidate, pools []*pool) bool {
	cost := (c.bits + marginBits) * math.Ln2
	if c.common && slices.Max(c.broken) == 0 {
		cost = commonCost
	}
	trials := make([]trial, len(pools))
	for size := 16; ; size *= 2 {
		var evidence, atBest float64
		sampled, exhausted := 0, true
		for i, p := range pools {
			t, solutions := &trials[i], float64(len(m.instances[i].Solutions))
			for t.samples < size && m.ctx.Err() == nil && p.get(t.samples) != nil {
				t.add(m.groups(c, i), p.get(t.samples))
			}
			chance, spread := t.chance(), 2*math.Sqrt(float64(min(t.obeyed, t.samples-t.obeyed)+1))
			lowest := min(chance, max(1e-12, (float64(t.obeyed)-spread)/float64(t.samples+1)))
			evidence += min(acquire.Surprise(float64(c.broken[i]), solutions, 1-chance), t.mostEvidence(solutions))
			atBest += acquire.Surprise(float64(c.broken[i]), solutions, 1-lowest)
			sampled += t.samples
			exhausted = exhausted && t.samples < size
			c.chance = 1 - chance
		}
		// A rule that hundreds of samples all obey is as good as implied, however many solutions there are.
		implied := size >= 128 && !slices.ContainsFunc(trials, func(t trial) bool { return t.obeyed < t.samples })
		c.score = evidence - cost
		clearlyFails, clearlyPasses := atBest < cost, size >= 64 && evidence > 1.5*cost
		isClear := implied || clearlyFails || clearlyPasses
		if isClear || exhausted || size >= mostSamples {
			return sampled >= 8
		}
	}
}

func simplerFirst(c, d *candidate) int { return cmp.Compare(c.bits, d.bits) }

// choose returns the rules to keep, simplest first.
func (m *miner) choose() []*candidate {
	slices.SortStableFunc(m.candidates, simplerFirst)
	var rules []*candidate
	pools := m.pools(nil, nil)
	for _, c := range m.candidates {
		if m.ctx.Err() != nil {
			return nil
		}
		isKept := c.common // which decides where no sample can be drawn
		if m.weigh(c, pools) {
			isKept = c.score > 0 && !c.tentative
		}
		if isKept {
			rules = append(rules, c)
			pools = m.pools(rules, pools)
		} else {
			c.groups = nil // they would fill the memory
		}
	}
	if !m.options.Soft {
		rules = m.coverNonSolutions(rules)
	}
	slices.SortStableFunc(rules, simplerFirst)
	// A rule may have become needless, now that more specific ones follow it.
	for k := len(rules) - 1; k >= 0 && m.ctx.Err() == nil; k-- {
		others := slices.Delete(slices.Clone(rules), k, k+1)
		needed := !m.options.Soft && len(m.stillAccepted(others)) > len(m.stillAccepted(rules))
		if !needed && m.weigh(rules[k], m.pools(others, nil)) && rules[k].score <= 0 {
			rules = others
		}
	}
	return rules
}

// nearMisses returns the few simple rules that come closest to being kept.
func (m *miner) nearMisses(rules []*candidate) []string {
	const shown = 3
	isNear := func(c *candidate) bool { return c.score > leastScore && c.chance >= 0.5 && !slices.Contains(rules, c) }
	near := lists.Filter(m.candidates, isNear)
	if len(near) == 0 || m.ctx.Err() != nil {
		return nil
	}
	pools := m.pools(rules, nil)
	near = lists.Filter(near, func(c *candidate) bool { return m.weigh(c, pools) && isNear(c) })
	slices.SortStableFunc(near, func(c, d *candidate) int { return cmp.Compare(d.score, c.score) })
	return lists.Map(near[:min(shown, len(near))], func(c *candidate) string { return tidy(c.text) })
}

// weight compares how often a group of the rule is broken in all solutions, right or wrong, and at random.
func (m *miner) weight(rule *candidate) float64 {
	const samples = 200
	c, pools := &candidate{text: rule.text}, m.pools(nil, nil)
	var violations, trials, chance, draws float64
	for i, in := range m.instances {
		for _, group := range m.groups(c, i) {
			for _, values := range in.Solutions {
				violations += float64(1 - group.Eval(values))
				trials++
			}
			for n := 0; n < samples && pools[i].get(n) != nil; n++ {
				chance += float64(1 - group.Eval(pools[i].get(n)))
				draws++
			}
		}
	}
	return acquire.Weight(violations, trials, (chance+0.5)/(draws+1))
}
