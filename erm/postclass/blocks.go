package postclass

// Sets of vectors that skip the blocks of 64 in which they have no member. Vectors that are sorted
// by place share their blocks with similar ones, so a conjunction of a few literals leaves few blocks.

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"

	"folearn/internal/bitset"
)

// A blockSet is a set together with the places of its words that are not 0.
type blockSet struct{ bits, filled bitset.Set }

func newBlockSet(members bitset.Set) blockSet {
	s := blockSet{members, bitset.New(len(members))}
	for at, word := range members {
		if word != 0 {
			s.filled.Add(at)
		}
	}
	return s
}

// fullSet returns the set of the numbers below n.
func fullSet(n int) blockSet { return newBlockSet(bitset.Full(n)) }

// meet yields the places and the contents of the words in which all the sets have a member.
func meet(first blockSet, others ...blockSet) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for group, filled := range first.filled {
			for _, s := range others {
				filled &= s.filled[group]
			}
			for ; filled != 0; filled &= filled - 1 {
				at := 64*group + bits.TrailingZeros64(filled)
				word := first.bits[at]
				for i := 0; i < len(others) && word != 0; i++ {
					word &= others[i].bits[at]
				}
				if word != 0 && !yield(at, word) {
					return
				}
			}
		}
	}
}

// countCommon returns the number of members that all the sets have.
func countCommon(first blockSet, others ...blockSet) (n int) {
	for _, word := range meet(first, others...) {
		n += bits.OnesCount64(word)
	}
	return n
}

// common yields the members that all the sets have.
func common(first blockSet, others ...blockSet) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range meet(first, others...) {
			for ; word != 0; word &= word - 1 {
				if !yield(64*at + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (s blockSet) delete(member int) {
	s.bits.Delete(member)
	if s.bits[member/64] == 0 {
		s.filled.Delete(member / 64)
	}
}

// sampleBlocks is the fewest blocks from which a share is estimated.
const sampleBlocks = 32

// blockSamples returns sets of random whole blocks among so many vectors. Each
// is about a quarter of the next, and the last has them all.
func blockSamples(vectors int) []blockSet {
	all := fullSet(vectors)
	samples, order := []blockSet{all}, rand.New(rand.NewPCG(1, 1)).Perm(len(all.bits))
	for size := len(order) / 4; size >= 2*sampleBlocks; size /= 4 {
		sample := blockSet{all.bits, bitset.New(len(order))}
		for _, at := range order[:size] {
			sample.filled.Add(at)
		}
		samples = append(samples, sample)
	}
	slices.Reverse(samples)
	return samples
}

// A blockList is the words of a set that are not 0, for a set that only shrinks.
type blockList []block

type block struct {
	at   int
	word uint64
}

// appendMeet appends the words that meet yields.
func (l blockList) appendMeet(first blockSet, others ...blockSet) blockList {
	for at, word := range meet(first, others...) {
		l = append(l, block{at, word})
	}
	return l
}

// members yields the members of l.
func (l blockList) members(yield func(int) bool) {
	for _, b := range l {
		for word := b.word; word != 0; word &= word - 1 {
			if !yield(64*b.at + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// except yields the members of l that a set lacks. The set may grow meanwhile.
func (l blockList) except(set bitset.Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, b := range l {
			for left := b.word &^ set[b.at]; left != 0; left &= (left - 1) &^ set[b.at] {
				if !yield(64*b.at + bits.TrailingZeros64(left)) {
					return
				}
			}
		}
	}
}

func (l blockList) common(s blockSet) (count int) {
	for _, b := range l {
		count += bits.OnesCount64(b.word & s.bits[b.at])
	}
	return count
}

// keep overwrites l with its members in s.
func (l blockList) keep(s blockSet) blockList {
	kept := l[:0]
	for _, b := range l {
		b.word &= s.bits[b.at]
		if b.word != 0 {
			kept = append(kept, b)
		}
	}
	return kept
}
