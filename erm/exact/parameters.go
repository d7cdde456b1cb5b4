package exact

import (
	"context"
	"fmt"

	"folearn/erm/shard"
	"folearn/internal/erm/ballot"
	"folearn/internal/lists"
	"folearn/structure"
)

// searchParameters looks for parameters that beat the best formula by more than
// the slack. Fewer are preferred, and then those near the examples.
func (l *learner) searchParameters(ctx context.Context, s *space) {
	for size := 1; size <= s.params; size++ {
		floor := min(s.groupBound(nil, 0, size), s.distantBound(size))
		if size > 1 && len(s.hubs.points) > 0 && floor < l.best-l.slack {
			l.searchGreedily(ctx, s, size)
		}
		for _, distant := range []bool{false, true} {
			if ctx.Err() != nil || distant && s.distantBound(size) >= l.best-l.slack {
				continue
			}
			if distant && len(s.groups) == s.near {
				s.addDistant()
			}
			l.run(ctx, pass{s, size, distant})
		}
	}
}

// pass is the search among the sets of one size that have, or lack, a distant
// member. A path lists the groups of a set's candidates in ascending order, and
// then the place of each candidate in its group.
type pass struct {
	*space
	size    int
	distant bool
}

func (l *learner) run(ctx context.Context, p pass) {
	search := p.search(ctx)
	search.Limit, search.Slack, search.Errors = l.best-l.slack, l.slack, l.box.Errors
	bestAndFloor := func(o shard.Outcome) (best, floor int64) {
		best = l.best
		if o.Path != nil {
			best = o.Cost
		}
		if p.rank < l.rank {
			return best, l.floor
		}
		return best, max(l.floor, min(p.floor(o.Done), best-l.slack))
	}
	search.Report = func(o shard.Outcome) {
		best, floor := bestAndFloor(o)
		l.reportAt(search.Stage, o.Done, p.end(), best, floor)
	}
	search.Report(shard.Outcome{})
	found := l.problem.Search(ctx, search)
	l.best, l.floor = bestAndFloor(found)
	if found.Path != nil {
		l.adopt(p.space, p.appendChosen(nil, found.Path), found.Cost)
	}
}

// adopt makes the vote under some parameters the best formula so far.
func (l *learner) adopt(s *space, chosen []*candidate, cost int64) {
	params := lists.Map(chosen, func(c *candidate) structure.Element { return c.element })
	l.vote, l.best = &vote{s, ballot.Choice{Params: params, Cost: cost}}, cost
}

func (p pass) search(ctx context.Context) *shard.Search {
	where, grain := "near the examples", 256
	switch {
	case p.distant:
		where, grain = "with those further off", 1024 // most have the type of an earlier one
	case p.size == 1:
		grain = 16
	}
	elements := 0
	for _, g := range p.groups[:p.end()] {
		elements += len(g.members)
	}
	return &shard.Search{
		Stage: fmt.Sprintf("choosing %d of %d elements %s", p.size, elements, where),
		Depth: 2 * p.size, Grain: grain, Workers: p.workers, Branches: p.branches, Bound: p.boundFrom,
		Score: func(worker int, path []int, limit int64) int64 {
			c := p.scorer(ctx, worker)
			return c.score(p.appendChosen(c.chosen[:0], path), limit)
		},
	}
}

func (p pass) appendChosen(chosen []*candidate, path []int) []*candidate {
	for i, place := range path[p.size:] {
		chosen = append(chosen, &p.groups[path[i]].members[place])
	}
	return chosen
}

func (p pass) end() int {
	if p.distant {
		return len(p.groups)
	}
	return p.near
}

func (p pass) branches(path []int) (from, to int) {
	if next := len(path) - p.size; next >= 0 {
		if next > 0 && path[next] == path[next-1] {
			from = path[len(path)-1] + 1
		}
		return from, len(p.groups[path[next]].members)
	}
	if len(path) > 0 {
		from = path[len(path)-1]
	}
	if p.distant && len(path) == p.size-1 {
		from = max(from, p.near)
	}
	return from, p.end()
}

// boundFrom returns the least cost of a choice that starts with path, and goes on with a branch from one on.
func (p pass) boundFrom(path []int, from int) int64 {
	if len(path) < p.size {
		return p.groupBound(path, from, p.size)
	}
	groups, places := path[:p.size], path[p.size:]
	var fineGain int64
	for i, g := range groups {
		place := 0
		if i < len(places) {
			place = places[i]
		} else if i == len(places) {
			place = from
		}
		fineGain += p.groups[g].members[place].fineGain
	}
	return max(p.fine.Cost-fineGain, p.jointBound(groups))
}

// floor returns the least cost of any choice that is left, in this pass or a
// later one, once the sets that start before a group are done.
func (p pass) floor(done int) int64 {
	if p.size < p.params {
		done = 0
	}
	floor := p.groupBound(nil, done, p.params)
	if !p.distant || p.size < p.params {
		floor = min(floor, p.distantBound(p.params))
	}
	return floor
}
