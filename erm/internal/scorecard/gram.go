package scorecard

import (
	"math"
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// The curvature of the loss by the weights of all parts is a matrix of weighted counts. It
// need not be exact, since only the gradient decides where the weights come to rest. So the
// examples are sorted into bands of like curvature, and each count is a popcount.

// bands is an order of the examples in which each word of a bitset has one curvature.
type bands struct {
	place     []int32   // of each example
	ends      []int     // the word at which each band ends
	curvature []float64 // the mean of each band
	rounded   []float64 // for each example, that of its band
}

func newBands(slopes []slope) bands {
	const count = 24 // two for each halving
	keys := make([]uint8, len(slopes))
	key := func(s slope) int { return int(math.Float32bits(s.second) >> 22) }
	top := 0
	for _, s := range slopes {
		top = max(top, key(s))
	}
	var sizes, starts [count]int
	var sums [count]float64
	for row, s := range slopes {
		keys[row] = uint8(min(top-key(s), count-1))
		sizes[keys[row]]++
		sums[keys[row]] += float64(s.second)
	}
	b, end := bands{place: make([]int32, len(slopes)), rounded: make([]float64, len(slopes))}, 0
	for band, size := range sizes {
		if size > 0 {
			starts[band], sums[band] = 64*end, sums[band]/float64(size)
			end += (size + 63) / 64
			b.ends, b.curvature = append(b.ends, end), append(b.curvature, sums[band])
		}
	}
	for row, band := range keys {
		b.place[row], b.rounded[row] = int32(starts[band]), sums[band]
		starts[band]++
	}
	return b
}

// arrange returns at most 64 sets of examples in the order of the bands.
func (b bands) arrange(sets []bitset.Set) []bitset.Set {
	words, arranged := bitset.Transpose(sets), make([]uint64, 64*b.ends[len(b.ends)-1])
	for row, place := range b.place {
		arranged[place] = words[row]
	}
	return bitset.Untranspose(arranged, len(sets))
}

// common returns the curvature of the examples in both of two arranged sets.
func (b bands) common(one, other bitset.Set) (sum float64) {
	start := 0
	for band, end := range b.ends {
		sum += b.curvature[band] * float64(one[start:end].Common(other[start:end]))
		start = end
	}
	return sum
}

// curvature returns the lower triangle of the matrix of second derivatives.
func (s *sum) curvature(parts []*part) [][]float64 {
	b := newBands(s.slopes)
	sets := lists.Map(parts, func(p *part) bitset.Set {
		if p.rows == nil {
			return parts[0].rows
		}
		return p.rows
	})
	var arranged []bitset.Set
	for chunk := range slices.Chunk(sets, 64) {
		arranged = append(arranged, b.arrange(chunk)...)
	}
	matrix := make([][]float64, len(parts))
	for i := range matrix {
		matrix[i] = make([]float64, i+1)
	}
	s.parallel(len(parts), func(i int) {
		if parts[i].rows != nil {
			for j, other := range parts[:i+1] {
				if other.rows != nil {
					matrix[i][j] = b.common(arranged[i], arranged[j])
				}
			}
			return
		}
		weighted := make([]float64, s.size)
		for row, v := range parts[i].values {
			weighted[row] = v * b.rounded[row]
		}
		for j, other := range parts {
			if other.rows != nil || j <= i {
				matrix[max(i, j)][min(i, j)] = other.dot(weighted)
			}
		}
	})
	return matrix
}
