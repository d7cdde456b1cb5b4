package exact

import (
	"context"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/structure"
)

// scorer finds the cost of parameter choices. Each worker has its own.
type scorer struct {
	*space
	ctx                   context.Context
	typer, fineTyper      *gaifman.Typer
	localGains, fineGains *gainMeter

	// These hold types, so they last until the typers are reset.
	localTypes []gaifman.Type                // by local block
	behindHubs map[hubPair]gaifman.Type      // global types
	scores     map[gaifman.Type]boundedScore // of choices near no point, by fine type

	// The choice being scored.
	chosen              []*candidate
	elements, tuple     []structure.Element
	localType, fineType gaifman.Type // of elements; 0 until needed
	nearSet, linkedSet  *ballot.Set  // near, and near or behind a hub
	blocks              []block
	slots               []int32 // by local block, then fine block: 1 + its place in blocks
	blockOf             []int32 // by point
	merged              map[gaifman.Type]union

	// order lists the points. Those that added to the cost of the last choices come first.
	order, rest []int32
}

type hubPair struct {
	fineBlock int32
	params    gaifman.Type
}

// boundedScore is what score returned under a limit.
type boundedScore struct{ cost, limit int64 }

// block is a set of points that the chosen parameters cannot tell apart.
type block struct {
	point int32 // any member
	ballot.Votes
	open   bool // its type may matter, and is not known yet
	costly bool // it was seen to share a type with a block of the other label
}

// union is the blocks that have one type.
type union struct {
	ballot.Votes
	last [2]*block // with a majority against, and for
}

func newScorer(ctx context.Context, s *space) *scorer {
	c := &scorer{
		space: s, ctx: ctx, typer: gaifman.NewTyper(ctx, s.structure, s.types),
		localGains: s.newGainMeter(s.local), fineGains: s.newGainMeter(s.fine),
		localTypes: make([]gaifman.Type, len(s.local.Votes)),
		behindHubs: map[hubPair]gaifman.Type{}, scores: map[gaifman.Type]boundedScore{},
		nearSet: ballot.NewSet(len(s.points)), linkedSet: ballot.NewSet(len(s.points)),
		slots: make([]int32, len(s.local.Votes)+len(s.fine.Votes)), merged: map[gaifman.Type]union{},
		blockOf: make([]int32, len(s.points)), order: make([]int32, len(s.points)),
	}
	for i := range c.order {
		c.order[i] = int32(i)
	}
	c.fineTyper = c.typer
	if s.fineTypes.Cut {
		c.fineTyper = gaifman.NewTyper(ctx, s.structure, s.fineTypes)
	}
	return c
}

// score returns the cost of some candidates, or a lower bound
// on it that is at least limit.
func (c *scorer) score(chosen []*candidate, limit int64) int64 {
	c.nearSet.Clear()
	c.chosen, c.elements = chosen, c.elements[:0]
	c.localType, c.fineType = 0, 0
	for _, one := range chosen {
		c.nearSet.Add(one.near...)
		c.elements = append(c.elements, one.element)
	}
	if bound := c.fine.Cost - c.fineGains.gain(c.nearSet.Members, 1); bound >= limit {
		return bound
	}
	c.freeMemory()
	if len(c.nearSet.Members) > 0 {
		return c.scoreBlocks(limit)
	}
	known, ok := c.scores[c.paramsFineType()]
	if isTooWeak := known.limit <= known.cost && known.cost < limit; !ok || isTooWeak {
		known = boundedScore{c.scoreBlocks(limit), limit}
		c.scores[c.fineType] = known
	}
	return known.cost
}

func (c *scorer) freeMemory() {
	if c.typer.Large() || c.fineTyper.Large() || len(c.behindHubs) > 1<<22 {
		c.typer.Reset()
		c.fineTyper.Reset()
		clear(c.localTypes)
		clear(c.behindHubs)
		clear(c.scores)
	}
}

func (c *scorer) paramsFineType() gaifman.Type {
	if c.fineType == 0 {
		c.fineType = c.fineTyper.Of(c.rank, c.elements...)
	}
	return c.fineType
}

// scoreBlocks starts from the cost of telling all blocks apart, and raises it
// as blocks turn out to have one type.
func (c *scorer) scoreBlocks(limit int64) int64 {
	c.linkedSet.Clear()
	for _, one := range c.chosen {
		one.group.addLinked(c.linkedSet)
	}
	if bound := c.local.Cost - c.localGains.gain(c.linkedSet.Members, 1); bound >= limit {
		return bound
	}
	clear(c.slots)
	c.blocks = c.blocks[:0]
	var cost int64
	start := 0
	for _, end := range c.ends {
		first := len(c.blocks)
		c.appendBlocks(start, end)
		var whole ballot.Votes
		var split int64
		for _, b := range c.blocks[first:] {
			whole, split = whole.Plus(b.Votes), split+b.Cost()
		}
		for i := first; i < len(c.blocks); i++ {
			c.blocks[i].open = split < whole.Cost()
		}
		cost, start = cost+split, end
	}
	return c.mergeBlocks(cost, limit)
}

// mergeBlocks adds to cost what the open blocks lose by sharing types, and stops at limit.
// The blocks that refute one choice mostly refute the next, so they move to the front.
func (c *scorer) mergeBlocks(cost, limit int64) int64 {
	clear(c.merged)
	seen := 0
	for ; seen < len(c.order) && cost < limit && c.ctx.Err() == nil; seen++ {
		b := &c.blocks[c.blockOf[c.order[seen]]]
		if !b.open {
			continue
		}
		b.open = false
		key := c.typeWithParams(b.point)
		u := c.merged[key]
		label := 0
		if b.For > b.Against {
			label = 1
		}
		loss := u.Plus(b.Votes).Cost() - u.Cost() - b.Cost()
		if other := u.last[1-label]; loss > 0 && other != nil {
			b.costly, other.costly = true, true
		}
		u.Votes, u.last[label] = u.Plus(b.Votes), b
		c.merged[key] = u
		cost += loss
	}
	front, rest := c.order[:0], c.rest[:0]
	for _, point := range c.order[:seen] {
		if c.blocks[c.blockOf[point]].costly {
			front = append(front, point)
		} else {
			rest = append(rest, point)
		}
	}
	c.rest = rest
	copy(c.order[len(front):], rest)
	return cost
}

// appendBlocks divides the points of one class.
func (c *scorer) appendBlocks(start, end int) {
	for i := int32(start); i < int32(end); i++ {
		if c.nearSet.Has[i] {
			c.blockOf[i] = int32(len(c.blocks))
			c.blocks = append(c.blocks, block{point: i, Votes: c.points[i].Votes})
			continue
		}
		slot := &c.slots[c.local.BlockOf[i]]
		if c.linkedSet.Has[i] {
			slot = &c.slots[len(c.local.Votes)+int(c.fine.BlockOf[i])]
		}
		if *slot == 0 {
			c.blocks = append(c.blocks, block{point: i})
			*slot = int32(len(c.blocks))
		}
		c.blockOf[i] = *slot - 1
		b := &c.blocks[*slot-1]
		b.Votes = b.Plus(c.points[i].Votes)
	}
}

// typeWithParams returns the global type of the chosen elements followed by a point.
func (c *scorer) typeWithParams(point int32) gaifman.Type {
	walk := func() gaifman.Type {
		c.tuple = append(append(c.tuple[:0], c.elements...), c.points[point].Tuple...)
		return c.typer.Global(c.typer.Of(c.rank, c.tuple...))
	}
	if c.nearSet.Has[point] {
		return walk()
	}
	if c.linkedSet.Has[point] {
		pair := hubPair{c.fine.BlockOf[point], c.paramsFineType()}
		if c.behindHubs[pair] == 0 {
			c.behindHubs[pair] = walk()
		}
		return c.behindHubs[pair]
	}
	own := &c.localTypes[c.local.BlockOf[point]]
	if *own == 0 {
		*own = c.typer.Of(c.rank, c.points[point].Tuple...)
	}
	if c.localType == 0 {
		c.localType = c.typer.Of(c.rank, c.elements...)
	}
	return c.typer.Global(c.typer.Compose(c.localType, len(c.elements), *own, c.arity))
}
