// Package majority takes a majority vote in each type of some examples. No
// formula that sees only those types has a lower cost.
package majority

import (
	"context"

	"folearn/internal/erm/ballot"
	"folearn/internal/numbering"
)

// Vote divides points into blocks by their type. The blocks are numbered as they first appear.
type Vote[T comparable] struct {
	BlockOf []int32        // by point
	Types   []T            // by block
	Votes   []ballot.Votes // by block
	Cost    int64
}

// Take returns the vote in the types that typeOf gives. It stops early if ctx is cancelled.
func Take[T comparable](ctx context.Context, points []ballot.Point, typeOf func(point int) T) *Vote[T] {
	v := &Vote[T]{}
	var types numbering.Values[T]
	for i := 0; i < len(points) && ctx.Err() == nil; i++ {
		block := types.ID(typeOf(i))
		if block == len(v.Votes) {
			v.Votes = append(v.Votes, ballot.Votes{})
		}
		v.BlockOf = append(v.BlockOf, int32(block))
		v.Votes[block] = v.Votes[block].Plus(points[i].Votes)
	}
	v.Types = types.All
	for _, votes := range v.Votes {
		v.Cost += votes.Cost()
	}
	return v
}

// At returns the votes of a point's block.
func (v *Vote[T]) At(point int) ballot.Votes { return v.Votes[v.BlockOf[point]] }

// Sides returns the types that are accepted and those that are rejected, of
// the points that are among some. A tie is in neither list.
func (v *Vote[T]) Sides(among func(point int) bool) (yes, no []T) {
	seen := make([]bool, len(v.Votes))
	for i, block := range v.BlockOf {
		if seen[block] || !among(i) {
			continue
		}
		seen[block] = true
		if votes := v.Votes[block]; votes.For > votes.Against {
			yes = append(yes, v.Types[block])
		} else if votes.For < votes.Against {
			no = append(no, v.Types[block])
		}
	}
	return yes, no
}

// All is the test of [Vote.Sides] that every point passes.
func All(int) bool { return true }
