package postclass

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/structure"
)

// A vector stands for the rows of one label with the same bits.
type vector struct {
	levels []int32
	// support has the features above level 0. Vectors share a bit just when they share one of these.
	support bitset.Set
	weight  int
	row     structure.Element // the first
	twin    *vector           // the same bits with the other label
}

func newVector(levels []int32) *vector {
	v := &vector{levels: levels, support: bitset.New(len(levels))}
	for j, level := range levels {
		if level > 0 {
			v.support.Add(j)
		}
	}
	return v
}

func supports(vectors []*vector) []bitset.Set {
	return lists.Map(vectors, func(v *vector) bitset.Set { return v.support })
}

// A table is a task for M, F7 or F8. A dual class becomes one of these by
// exchanging the labels and turning every bit round.
type table struct {
	yes, no  []*vector
	features int
	top      []int32 // each feature's highest level
	monotone bool
	dual     bool
	mu       int // 0 for M
}

// maxPairs bounds the positive times the negative vectors, since at worst all pairs are compared.
const maxPairs = 1 << 34

func (c *encoding) table(sample learn.Sample, o Options) (*table, error) {
	t := &table{features: len(c.features), monotone: o.Class.monotone(), dual: o.Class.Dual(), mu: o.Mu}
	for _, f := range c.features {
		t.top = append(t.top, int32(len(f.codes)))
	}
	if t.mu > t.features {
		t.mu = Infinity // if all share no bit, one row for each feature shows it
	}
	seen := map[bool]map[string]*vector{true: {}, false: {}}
	var key []byte
	for i, e := range sample.Elements {
		levels := make([]int32, t.features)
		key = key[:0]
		for j, f := range c.features {
			levels[j] = f.level(e)
			if t.dual {
				levels[j] = t.top[j] - levels[j]
			}
			key = binary.AppendUvarint(key, uint64(levels[j]))
		}
		yes := sample.Positive[i] != t.dual
		v := seen[yes][string(key)]
		if v == nil {
			v = newVector(levels)
			v.row, v.twin = e, seen[!yes][string(key)]
			if v.twin != nil {
				v.twin.twin = v
			}
			seen[yes][string(key)] = v
			if yes {
				t.yes = append(t.yes, v)
			} else {
				t.no = append(t.no, v)
			}
		}
		v.weight++
	}
	if int64(len(t.yes))*int64(len(t.no)) > maxPairs {
		return nil, fmt.Errorf("%d and %d distinct rows of the two labels are too many: their product may be %d",
			len(t.yes), len(t.no), int64(maxPairs))
	}
	return t, nil
}

// mirror returns the vectors with every bit turned round, and without their weights.
func (t *table) mirror(vectors []*vector) []*vector {
	return lists.Map(vectors, func(v *vector) *vector {
		levels := slices.Clone(t.top)
		for j := range levels {
			levels[j] -= v.levels[j]
		}
		return newVector(levels)
	})
}

// clash reports whether a monotone function that is true on yes must be true on no.
func clash(yes, no *vector) bool {
	for j, level := range yes.levels {
		if level > no.levels[j] {
			return false
		}
	}
	return true
}

// obstacle returns vectors that no function of the class fits, or nil. If there
// are none, the positive vectors, with all above them in a monotone class, are
// the true vectors of one that does.
func (t *table) obstacle(ctx context.Context) (ObstacleKind, []*vector, error) {
	for _, yes := range t.yes {
		if yes.twin != nil {
			return Contradiction, []*vector{yes, yes.twin}, nil
		}
	}
	if t.monotone {
		if rows, err := t.inversion(ctx); rows != nil || err != nil {
			return Inversion, rows, err
		}
	}
	if t.mu == 0 {
		return "", nil, nil
	}
	search := agreement{ctx: ctx, work: math.MaxInt}
	var rows []*vector
	for _, i := range search.disagreeing(supports(t.yes), bitset.Full(t.features), t.mu) {
		rows = append(rows, t.yes[i])
	}
	if rows == nil && search.gaveUp() {
		return "", nil, ctx.Err()
	}
	return Disagreement, rows, nil
}

// inversion returns a positive vector and a negative one above it, or nil.
func (t *table) inversion(ctx context.Context) ([]*vector, error) {
	x := t.index(t.no)
	for _, yes := range t.yes {
		first := len(t.no)
		for place := range x.appendAbove(nil, yes, x.all).members {
			first = min(first, x.given[place])
		}
		if first < len(t.no) {
			return []*vector{yes, t.no[first]}, nil
		}
		if errors.Is(ctx.Err(), context.Canceled) { // a timeout is for the search that follows
			return nil, ctx.Err()
		}
	}
	return nil, nil
}
