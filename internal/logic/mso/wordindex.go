package mso

import (
	"context"
	"math/bits"
)

// chunk is the number of letters in the smallest block of a word.
const chunk = 64

// wordLayout is a balanced product tree over the chunks of a word, level after
// level, followed by the class of each letter as a byte.
type wordLayout struct {
	words
	size    int
	levels  []int // where each starts
	classes int   // where they start, in bytes
}

func layOutWord(ctx context.Context, m *monoid, classes []byte) []profile {
	chunks := len(classes) / chunk
	blocks := make([]profile, chunks, 2*chunks)
	width := m.table.classes
	var longer []profile // by profile and class, the profile with that letter added; 0 until known
	for i := range blocks {
		poll(ctx, i)
		p := neutralProfile
		for _, class := range classes[i*chunk : (i+1)*chunk] {
			at := int(p)*width + int(class)
			if at >= len(longer) {
				longer = append(longer, make([]profile, at+1-len(longer))...)
			}
			if longer[at] == 0 {
				longer[at] = m.product(p, m.node(class, 0, m.emptyTree))
			}
			p = longer[at]
		}
		blocks[i] = p
	}
	for level := blocks; len(level) > 1; {
		start := len(blocks)
		for i := 0; i+1 < len(level); i += 2 {
			blocks = append(blocks, m.product(level[i], level[i+1]))
		}
		level = blocks[start:]
	}
	return blocks
}

func newWordLayout(w words, start, size int) *wordLayout {
	l := &wordLayout{words: w, size: size}
	for blocks := size / chunk; blocks > 0; blocks /= 2 {
		l.levels = append(l.levels, start)
		start += blocks
	}
	l.classes = 4 * start
	return l
}

func (l *wordLayout) cut(elements []int) skeleton {
	joints := make([]joint, len(elements))
	from := 0
	for i, e := range elements {
		joints[i] = joint{e, [2]branch{{i - 1, l.between(from, e)}, {from: noJoint}}}
		from = e + 1
	}
	return skeleton{joints, branch{len(joints) - 1, l.between(from, l.size)}}
}

// between covers the positions from up to to with the largest blocks that fit.
func (l *wordLayout) between(from, to int) []piece {
	pieces := make([]piece, 0, min(to-from, 2*chunk))
	for from < to {
		if from%chunk != 0 || to-from < chunk {
			pieces = append(pieces, piece{nodePiece, from, 0})
			from++
			continue
		}
		level := min(bits.TrailingZeros(uint(from/chunk)), bits.Len(uint((to-from)/chunk))-1)
		pieces = append(pieces, piece{blockPiece, from / chunk >> level, level})
		from += chunk << level
	}
	return pieces
}

func (l *wordLayout) class(e int) byte           { return l.bytes(l.classes+e, 1)[0] }
func (l *wordLayout) beside(piece) (piece, bool) { return piece{}, false }
func (l *wordLayout) stored(p piece) profile     { return profile(l.at(l.levels[p.size] + p.at)) }

func (l *wordLayout) parts(p piece) []piece {
	if p.size > 0 {
		return []piece{{blockPiece, 2 * p.at, p.size - 1}, {blockPiece, 2*p.at + 1, p.size - 1}}
	}
	letters := make([]piece, chunk)
	for i := range letters {
		letters[i] = piece{nodePiece, p.at*chunk + i, 0}
	}
	return letters
}
