package erm

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/logic"
)

// A rule need not exclude the examples that an earlier one has taken, so the order of the rules decides their
// length. A glance at each label finds a short formula that covers it. Where that also covers examples of
// another label, the other should come first.
const (
	glanceExamples = 2000
	glanceAtoms    = 5
	glanceEffort   = 0.005
	glanceMissCost = 30 // of an example that the formula leaves out, against one that it takes wrongly
)

// orderOfRules returns all classes but the default, in the order in which they get their rules.
func (t *task) orderOfRules(ctx context.Context, p learn.Problem, train labelled) ([]class, error) {
	var rarestFirst []class
	for c := class(len(t.labels) - 1); c > negative; c-- {
		rarestFirst = append(rarestFirst, c)
	}
	if p.Sample = train.sample(positive); len(rarestFirst) < 2 || !t.isSearch() || t.usesMSO(&p) {
		return rarestFirst, nil
	}
	if !t.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, t.deadline)
		defer cancel()
	}
	random := rand.New(rand.NewPCG(t.Seed, 2))
	sample := train.filter(func(int) bool { return random.IntN(train.len()) < glanceExamples })
	p.View, p.MaxSize, p.Cost = sample.view, glanceAtoms, learn.Cost{FalsePositive: 1, FalseNegative: glanceMissCost}
	glances := make([]glance, len(t.labels))
	for _, c := range rarestFirst {
		if p.Sample = sample.sample(c); ctx.Err() != nil {
			return rarestFirst, nil
		}
		h, err := search.Learn(ctx, &p, search.WithEffort(glanceEffort))
		if err != nil {
			return nil, err
		}
		glances[c] = glance{atoms: logic.Size(h.Formula), covered: make([]int, len(t.labels))}
		for example := range bitset.Of(h.Accepted).All {
			glances[c].covered[sample.classes[example]]++
		}
	}
	return byPrecedence(rarestFirst, glances), nil
}

// glance describes a short formula for one class.
type glance struct {
	atoms   int
	covered []int // the examples of each class that it accepts
}

// byPrecedence takes next the class that covers the fewest of those that are left, against how often they
// cover it. Its atoms count against it too, since they may be exceptions that the formula has made already.
func byPrecedence(left []class, glances []glance) (order []class) {
	yielding := func(c class) float64 {
		lost, won := glances[c].atoms, 1
		for _, other := range left {
			if other != c {
				lost, won = lost+glances[c].covered[other], won+glances[other].covered[c]
			}
		}
		return float64(lost) / float64(won)
	}
	for len(left) > 0 {
		next := slices.MinFunc(left, func(a, b class) int { return cmp.Compare(yielding(a), yielding(b)) })
		order, left = append(order, next), slices.DeleteFunc(left, func(c class) bool { return c == next })
	}
	return order
}

// confusionAmong returns the confusion of the same labels in another order.
func (s Score) confusionAmong(labels []string) [][]int {
	return lists.Map(labels, func(actual string) []int {
		row := s.Confusion[slices.Index(s.Labels, actual)]
		return lists.Map(labels, func(given string) int { return row[slices.Index(s.Labels, given)] })
	})
}
