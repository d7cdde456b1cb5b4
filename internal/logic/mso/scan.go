package mso

import (
	"math/bits"
	"slices"

	"folearn/internal/numbering"
)

// The types of the short stretches of a string, which are scanned letter by letter.

// stretches cuts a string of this length at multiples of powers of two. A block's size is its length.
type stretches int

func stretch(at, size int) piece {
	if size == 1 {
		return piece{nodePiece, at, 0}
	}
	return piece{blockPiece, at, size}
}

func (s stretches) whole() piece               { return stretch(0, int(s)) }
func (stretches) beside(piece) (piece, bool)   { return piece{}, false }
func (stretches) contains(p piece, e int) bool { return p.at <= e && e < p.at+max(1, p.size) }
func (stretches) member(p piece) (int, bool)   { return p.at, true }

func (stretches) parts(p piece) []piece {
	first := 1 << (bits.Len(uint(p.size-1)) - 1)
	return []piece{stretch(p.at+first, p.size-first), stretch(p.at, first)}
}

// scanner holds the buffers of scan, and tables of the products with one letter.
type scanner struct {
	classes  []byte
	suffixes []uint32
	sides    [MaxTypeRank][2]letterSteps // by rank: to the left, and to the right
}

// letterSteps numbers the types that a scan has met. It has the next one by number and class, or 0.
type letterSteps struct {
	types numbering.Values[Type]
	next  []uint32
}

// step returns the number of the type with one more letter, and notes it.
func (t *Typer) step(steps *letterSteps, isLeft bool, from uint32, class byte) uint32 {
	outer := steps.types.All[from]
	inner := t.node(t.rank(outer), class, 0, 0)
	if isLeft {
		outer, inner = inner, outer
	}
	to := uint32(steps.types.ID(t.join(intoHole, outer, inner)))
	steps.next = append(steps.next, make([]uint32, len(steps.types.All)*len(t.samples)-len(steps.next))...)
	steps.next[int(from)*len(t.samples)+int(class)] = to
	return to
}

// scan returns the type of a stretch. Its options are the lower types of a prefix, a marked letter and a suffix.
func (t *Typer) scan(rank int, classes []byte) Type {
	lower, width := max(0, rank-1), len(t.samples)
	left, right := &t.scanner.sides[lower][0], &t.scanner.sides[lower][1]
	for _, steps := range []*letterSteps{left, right} {
		if steps.next == nil {
			steps.types.ID(t.empty(lower, allLinks))
			steps.next = make([]uint32, width)
		}
	}
	suffixes := slices.Grow(t.scanner.suffixes[:0], len(classes))[:len(classes)]
	t.scanner.suffixes = suffixes
	var suffix, prefix uint32
	for i := len(classes) - 1; i >= 0; i-- {
		suffixes[i] = suffix
		suffix = left.next[int(suffix)*width+int(classes[i])]
		if suffix == 0 {
			suffix = t.step(left, true, suffixes[i], classes[i])
		}
	}
	if rank == 0 {
		return left.types.All[suffix]
	}
	var options []uint32
	var recent [1 << 10]uint64 // most positions repeat an earlier one
	marked := map[byte]Type{}
	for i, class := range classes {
		key := 1<<63 | uint64(prefix)<<35 | uint64(suffixes[i])<<7 | uint64(class)
		if seen := &recent[key*numbering.Golden>>54]; *seen != key {
			if _, ok := marked[class]; !ok {
				marked[class] = t.node(lower, class, 0, 1<<lower)
			}
			option := t.between(right.types.All[prefix], marked[class], left.types.All[suffixes[i]])
			*seen = key
			options = append(options, uint32(option))
		}
		next := right.next[int(prefix)*width+int(class)]
		if next == 0 {
			next = t.step(right, false, prefix, class)
		}
		prefix = next
	}
	return t.raised(left.types.All[suffix], options)
}
