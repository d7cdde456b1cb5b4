package exact

import (
	"cmp"
	"context"
	"slices"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/internal/erm/majority"
	"folearn/structure"
)

// partition divides points by their type.
type partition = majority.Vote[gaifman.Type]

// voteWith takes the vote in the global types of points that are followed by params.
func voteWith(
	ctx context.Context, t *gaifman.Typer, rank int, points []ballot.Point, params []structure.Element,
) *partition {
	return majority.Take(ctx, points, func(i int) gaifman.Type {
		return t.Global(t.Of(rank, slices.Concat(points[i].Tuple, params)...))
	})
}

// classes is the sample as formulas of one rank without parameters see it.
// Parameters only split classes, so just those with both labels are kept.
type classes struct {
	points []ballot.Point // class by class, each with its minority first
	ends   []int          // of the classes in points
	cost   int64
}

// classify sorts points by their global type.
func classify(ctx context.Context, t *gaifman.Typer, rank int, points []ballot.Point) classes {
	all := voteWith(ctx, t, rank, points, nil)
	var mixed []int
	for i, class := range all.BlockOf {
		if all.Votes[class].Cost() > 0 {
			mixed = append(mixed, i)
		}
	}
	majorityVotes := func(i int) int64 {
		class := all.At(i)
		return min(1, points[i].CostOf(class.For < class.Against))
	}
	slices.SortStableFunc(mixed, func(i, j int) int {
		return cmp.Or(cmp.Compare(all.BlockOf[i], all.BlockOf[j]), cmp.Compare(majorityVotes(i), majorityVotes(j)))
	})
	c := classes{cost: all.Cost}
	for n, i := range mixed {
		c.points = append(c.points, points[i])
		if n+1 == len(mixed) || all.BlockOf[mixed[n+1]] != all.BlockOf[i] {
			c.ends = append(c.ends, n+1)
		}
	}
	return c
}

// gainMeter measures what taking points out of a partition can save.
type gainMeter struct {
	*partition
	points  []ballot.Point
	taken   []ballot.Votes // by block
	touched []int32
}

func (s *space) newGainMeter(p *partition) *gainMeter {
	return &gainMeter{partition: p, points: s.points, taken: make([]ballot.Votes, len(p.Votes))}
}

// gain returns the cost that is saved if the points all get their own labels.
// A block saves its minority among them, or else it changes sides and saves
// its majority among them less its margin. With the margin cut into shares,
// the gains of that many sets add up to a bound on the gain of their union.
func (g *gainMeter) gain(points []int32, shares int) (gain int64) {
	for _, i := range points {
		block := g.BlockOf[i]
		if g.taken[block] == (ballot.Votes{}) {
			g.touched = append(g.touched, block)
		}
		g.taken[block] = g.taken[block].Plus(g.points[i].Votes)
	}
	for _, block := range g.touched {
		all, taken := g.Votes[block], g.taken[block]
		accept := all.For > all.Against
		margin := all.CostOf(!accept) - all.Cost()
		gain += min(all.Cost(), max(taken.CostOf(accept), taken.CostOf(!accept)-margin/int64(shares)))
		g.taken[block] = ballot.Votes{}
	}
	g.touched = g.touched[:0]
	return gain
}
