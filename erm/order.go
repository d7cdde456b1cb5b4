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
// length. To choose it, a quick search drafts a short formula that covers each label. Where a draft also covers
// examples of another label, the other should come first.
const (
	draftExamples = 2000
	draftAtoms    = 5
	draftEffort   = 0.005
	draftMissCost = 30 // of an example that the formula leaves out, against one that it takes wrongly
)

// orderOfRules returns all classes but the default, in the order in which they get their rules.
func (t *task) orderOfRules(ctx context.Context, p learn.Problem, train labelled) ([]class, error) {
	if t.given != nil && t.given.Order != nil {
		return lists.Map(t.given.Order, func(label string) class { return class(slices.Index(t.labels, label)) }), nil
	}
	var rarestFirst []class
	for c := class(len(t.labels) - 1); c > negative; c-- {
		rarestFirst = append(rarestFirst, c)
	}
	p.Sample.Arity = train.arity
	if len(rarestFirst) < 2 || !t.isSearch() || t.usesMSO(&p) {
		return rarestFirst, nil
	}
	if !t.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, t.deadline)
		defer cancel()
	}
	random := rand.New(rand.NewPCG(t.Seed, 2))
	sample := train.filter(func(int) bool { return random.IntN(train.len()) < draftExamples })
	p.MaxSize, p.Cost = draftAtoms, learn.Cost{FalsePositive: 1, FalseNegative: draftMissCost}
	drafts := make([]draft, len(t.labels))
	for _, c := range rarestFirst {
		if ctx.Err() != nil {
			return rarestFirst, nil
		}
		sample.putInto(&p, c)
		h, err := search.Learn(ctx, &p, search.WithEffort(draftEffort))
		if err != nil {
			return nil, err
		}
		drafts[c] = draft{atoms: logic.Size(h.Formula), covered: make([]int, len(t.labels))}
		for example := range bitset.Of(h.Accepted).All {
			drafts[c].covered[sample.classes[example]]++
		}
	}
	return byPrecedence(rarestFirst, drafts), nil
}

// draft describes a short formula for one class.
type draft struct {
	atoms   int
	covered []int // the examples of each class that it accepts
}

// byPrecedence orders the classes greedily. A class comes early if its draft covers few examples of the remaining
// classes, and theirs cover many of its own. A long draft comes later, since its atoms may be such exceptions.
func byPrecedence(left []class, drafts []draft) (order []class) {
	lateness := func(c class) float64 {
		lost, won := drafts[c].atoms, 1
		for _, other := range left {
			if other != c {
				lost, won = lost+drafts[c].covered[other], won+drafts[other].covered[c]
			}
		}
		return float64(lost) / float64(won)
	}
	for len(left) > 0 {
		next := slices.MinFunc(left, func(a, b class) int { return cmp.Compare(lateness(a), lateness(b)) })
		order, left = append(order, next), slices.DeleteFunc(left, func(c class) bool { return c == next })
	}
	return order
}
