package game

import (
	"context"
	"math"
	"slices"

	"folearn/logic"
	"folearn/logic/eval"
)

// checker checks sentences with the evaluator, and drops the parts that they do not need.
type checker struct {
	ctx     context.Context
	yes, no []*board
	trials  int // left for shortening
}

// A trial may cost n^rank steps on each structure, so large games get few.
const (
	mostTrials = 1000
	trialSteps = 1e8
	checkSteps = 1 << 27 // of the evaluator, on one structure
)

func newChecker(ctx context.Context, yes, no []*board, rank int) *checker {
	cost := 1.0
	for _, b := range slices.Concat(yes, no) {
		cost += math.Pow(float64(b.size()), float64(rank))
	}
	return &checker{ctx, yes, no, int(min(mostTrials, trialSteps/cost))}
}

func (c *checker) separates(f logic.Formula) (bool, error) {
	for i, b := range slices.Concat(c.yes, c.no) {
		q, err := eval.Compile(b.s, f, nil, eval.WithJobs(1), eval.WithStepLimit(checkSteps))
		if err != nil {
			return false, err
		}
		if holds, err := q.Holds(c.ctx, nil); err != nil || holds != (i < len(c.yes)) {
			return false, err
		}
	}
	return true, nil
}

// shorten tries f without each part of its conjunctions and disjunctions, the outermost first.
func (c *checker) shorten(f logic.Formula) logic.Formula {
	for i := 0; c.trials > 0; c.trials-- {
		skip := i
		shorter := dropPart(f, &skip)
		if skip >= 0 {
			break
		}
		if ok, _ := c.separates(shorter); ok { // an error shows again in the last check
			f = shorter
		} else {
			i++
		}
	}
	return f
}

// dropPart returns f without the part that comes after *skip others. It leaves
// *skip negative if there is such a part.
func dropPart(f logic.Formula, skip *int) logic.Formula {
	if *skip < 0 {
		return f
	}
	within := func(parts []logic.Formula) []logic.Formula {
		*skip -= len(parts)
		if *skip < 0 {
			return without(parts, *skip+len(parts))
		}
		parts = slices.Clone(parts)
		for i := range parts {
			parts[i] = dropPart(parts[i], skip)
		}
		return parts
	}
	switch f := f.(type) {
	case logic.And:
		return logic.Conjoin(within(f)...)
	case logic.Or:
		return logic.Disjoin(within(f)...)
	case logic.Exists, logic.Forall, logic.Threshold:
		return logic.MapChildren(f, func(n logic.Node) logic.Node {
			return dropPart(n.(logic.Formula), skip)
		}).(logic.Formula)
	}
	return f
}
