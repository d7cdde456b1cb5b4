package exact

import (
	"context"
	"fmt"
	"slices"

	"folearn/erm/shard"
)

// searchGreedily looks for a good choice of size parameters, and proves nothing. Around
// hubs the bounds are loose, and each error that the best choice so far saves
// lets them rule out several times more. So this search ignores the slack.
//
// It adds the best parameter until it has enough, and then exchanges the oldest one while that helps.
func (l *learner) searchGreedily(ctx context.Context, s *space, size int) {
	offers := s.representatives()
	var chosen []*candidate // the oldest first
	cost := s.cost
	for failures := 0; failures < size-1 && l.best > l.slack && ctx.Err() == nil; {
		kept := slices.Clone(chosen[max(0, len(chosen)-size+1):])
		found := l.bestAddition(ctx, s, kept, offers, cost)
		switch {
		case found.Path != nil:
			chosen = append(kept, offers[found.Path[0]])
			cost, failures = found.Cost, 0
		case len(chosen) == size:
			chosen = append(kept, chosen[0])
			failures++
		default:
			return
		}
		if cost < l.best {
			l.adopt(s, chosen, cost)
		}
	}
}

// representatives returns the hubs, and the first member of each group that is near a point.
func (s *space) representatives() (list []*candidate) {
	for _, g := range s.groups[:s.near] {
		for i, c := range g.members {
			if isHub := s.hubs.points[c.element] != nil; isHub || i == 0 {
				list = append(list, &g.members[i])
			}
		}
	}
	return list
}

// bestAddition returns the offer that costs least together with the kept candidates, if that is below limit.
func (l *learner) bestAddition(ctx context.Context, s *space, kept, offers []*candidate, limit int64) shard.Outcome {
	stage := fmt.Sprintf("a first guess at parameter %d, among %d elements", len(kept)+1, len(offers))
	return l.problem.Search(ctx, &shard.Search{
		Stage: stage, Depth: 1, Grain: 8, Workers: s.workers, Limit: limit, Errors: l.box.Errors,
		Branches: func([]int) (from, to int) { return 0, len(offers) },
		Bound:    func([]int, int) int64 { return 0 },
		Score: func(worker int, path []int, limit int64) int64 {
			return s.scorer(ctx, worker).score(append(slices.Clip(kept), offers[path[0]]), limit)
		},
		Report: func(o shard.Outcome) { l.reportAt(stage, o.Done, len(offers), l.best, l.floor) },
	})
}
