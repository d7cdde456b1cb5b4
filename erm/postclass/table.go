package postclass

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"folearn/erm/learn"
	"folearn/structure"
)

// A bitset is a set of features, or of vectors.
type bitset []uint64

func newBitset(n int) bitset { return make(bitset, (n+63)/64) }

func fullBitset(n int) bitset {
	b := newBitset(n)
	for i := range n {
		b.set(i)
	}
	return b
}

func (b bitset) has(i int) bool { return b[i/64]>>(i%64)&1 == 1 }
func (b bitset) set(i int)      { b[i/64] |= 1 << (i % 64) }
func (b bitset) count() int     { return b.common(b) }

func (b bitset) common(other bitset) (n int) {
	for w, word := range b {
		n += bits.OnesCount64(word & other[w])
	}
	return n
}

func (b bitset) within(other bitset) bool {
	for w, word := range b {
		if word&^other[w] != 0 {
			return false
		}
	}
	return true
}

func (b bitset) and(other bitset) bitset {
	both := slices.Clone(b)
	for w := range both {
		both[w] &= other[w]
	}
	return both
}

func (b bitset) remove(other bitset) {
	for w := range b {
		b[w] &^= other[w]
	}
}

func (b bitset) all(yield func(int) bool) {
	for w, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(64*w + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// A vector stands for the rows of one label with the same bits.
type vector struct {
	levels []int32
	// support has the features above level 0. Vectors share a bit just when they share one of these.
	support bitset
	weight  int
	row     structure.Element // the first
	twin    *vector           // the same bits with the other label
}

func newVector(levels []int32) *vector {
	v := &vector{levels: levels, support: newBitset(len(levels))}
	for j, level := range levels {
		if level > 0 {
			v.support.set(j)
		}
	}
	return v
}

func supports(vectors []*vector) []bitset {
	sets := make([]bitset, len(vectors))
	for i, v := range vectors {
		sets[i] = v.support
	}
	return sets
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

// maxPairs bounds the positive times the negative vectors, which are all compared.
const maxPairs = 1 << 31

func (c *encoding) table(sample learn.Sample, o Options) (*table, error) {
	t := &table{features: len(c.features), monotone: o.Class.Monotone(), dual: o.Class.Dual(), mu: o.Mu}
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
			if levels[j] = f.level(e); t.dual {
				levels[j] = t.top[j] - levels[j]
			}
			key = binary.AppendUvarint(key, uint64(levels[j]))
		}
		yes := sample.Positive[i] != t.dual
		v := seen[yes][string(key)]
		if v == nil {
			v = newVector(levels)
			if v.row, v.twin = e, seen[!yes][string(key)]; v.twin != nil {
				v.twin.twin = v
			}
			if seen[yes][string(key)] = v; yes {
				t.yes = append(t.yes, v)
			} else {
				t.no = append(t.no, v)
			}
		}
		v.weight++
	}
	if int64(len(t.yes))*int64(len(t.no)) > maxPairs {
		return nil, fmt.Errorf("%d and %d distinct rows of the two labels are too many: their product may be %d", len(t.yes), len(t.no), int64(maxPairs))
	}
	return t, nil
}

// mirror returns the vectors with every bit turned round.
func (t *table) mirror(vectors []*vector) []*vector {
	mirrored := make([]*vector, len(vectors))
	for i, v := range vectors {
		levels := slices.Clone(t.top)
		for j := range levels {
			levels[j] -= v.levels[j]
		}
		mirrored[i] = newVector(levels)
		mirrored[i].weight = v.weight
	}
	return mirrored
}

// clash reports whether a function that is true on yes must be true on no.
func (t *table) clash(yes, no *vector) bool {
	if !t.monotone {
		return yes.twin == no
	}
	if !yes.support.within(no.support) {
		return false
	}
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
	for i := 0; i < len(t.yes) && t.monotone; i++ {
		if at := slices.IndexFunc(t.no, func(no *vector) bool { return t.clash(t.yes[i], no) }); at >= 0 {
			return Inversion, []*vector{t.yes[i], t.no[at]}, nil
		}
	}
	if t.mu == 0 {
		return "", nil, nil
	}
	search := agreement{ctx: ctx, work: math.MaxInt}
	var rows []*vector
	for _, i := range search.dissent(supports(t.yes), fullBitset(t.features), t.mu) {
		rows = append(rows, t.yes[i])
	}
	if rows == nil && search.cut() {
		return "", nil, ctx.Err()
	}
	return Disagreement, rows, nil
}
