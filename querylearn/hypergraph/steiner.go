package hypergraph

// Cover-free families from Steiner systems. In an S(r+1,k,v), the blocks through
// r points share no further point, so s other points lie in at most s of them.

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// affinePlanes returns the Steiner system S(3,4,8).
func affinePlanes() [][]int {
	blocks := make([][]int, 14)
	for normal := 1; normal < 8; normal++ {
		for point := range 8 {
			i := 2*(normal-1) + bits.OnesCount(uint(normal&point))%2
			blocks[i] = append(blocks[i], point)
		}
	}
	return blocks
}

// inversivePlane returns the Steiner system S(3,o+1,o²+1): the lines and then
// the circles of GF(o²), with infinity as the last point.
func inversivePlane(o int) [][]int {
	f := newField(o * o)
	rays, rings := map[int][]int{}, map[int][]int{}
	for z := 1; z < f.order; z++ {
		direction, norm := f.pow(z, o-1), f.pow(z, o+1)
		rays[direction] = append(rays[direction], z)
		rings[norm] = append(rings[norm], z)
	}
	shifted := func(shape []int, by int) []int {
		block := lists.Map(shape, func(z int) int { return f.add(z, by) })
		slices.Sort(block)
		return block
	}
	var blocks [][]int
	for _, direction := range slices.Sorted(maps.Keys(rays)) {
		for through := range f.order {
			if line := shifted(append(rays[direction], 0), through); line[0] == through {
				blocks = append(blocks, append(line, f.order))
			}
		}
	}
	for _, norm := range slices.Sorted(maps.Keys(rings)) {
		for centre := range f.order {
			blocks = append(blocks, shifted(rings[norm], centre))
		}
	}
	return blocks
}

// wittDesign returns the Steiner system S(r+1,r+4,r+20), for r up to 4: the words of
// weight 8 in the Golay code that have the points from r+20 on.
func wittDesign(r int) (blocks [][]int) {
	const generator = 0b110001110101
	for message := range 1 << 12 {
		var word uint64
		for i := range (bitset.Set{uint64(message)}).All {
			word ^= generator << i
		}
		word |= uint64(bits.OnesCount64(word)%2) << 23
		if block := slices.Collect(bitset.Set{word}.All); len(block) == 8 && bits.OnesCount64(word>>(r+20)) == 4-r {
			blocks = append(blocks, block[:r+4])
		}
	}
	return blocks
}

// trimmed cuts a Steiner system down to q points, and drops the blocks that rank r and s edges
// can spare. It takes the best of three orders: as given, those through the last points first,
// and the smallest first.
func trimmed(design [][]int, q, s, r int) family {
	lastFirst := slices.Clone(design)
	slices.SortStableFunc(lastFirst, func(a, b []int) int { return b[len(b)-1] - a[len(a)-1] })
	for _, blocks := range [][][]int{design, lastFirst} {
		for i, block := range blocks {
			end, _ := slices.BinarySearch(block, q)
			blocks[i] = block[:end]
		}
	}
	smallestFirst := slices.Clone(lastFirst)
	slices.SortStableFunc(smallestFirst, func(a, b []int) int { return len(a) - len(b) })
	families := []family{needed(design, q, s, r), needed(lastFirst, q, s, r), needed(smallestFirst, q, s, r)}
	return slices.MinFunc(families, func(f, g family) int { return len(f.Blocks) - len(g.Blocks) })
}

// needed drops each block in turn if every r of its points stay in more than s.
func needed(design [][]int, q, s, r int) family {
	through := make([]int, int(math.Pow(float64(q), float64(r))))
	var everySubset func(block []int, size, code int, visit func(count *int))
	everySubset = func(block []int, size, code int, visit func(count *int)) {
		for i, point := range block {
			if size == 1 {
				visit(&through[code*q+point])
			} else {
				everySubset(block[:i], size-1, code*q+point, visit)
			}
		}
	}
	for _, block := range design {
		everySubset(block, r, 0, func(count *int) { *count++ })
	}
	kept := family{Symbols: q}
	for _, block := range design {
		scarce := false
		everySubset(block, r, 0, func(count *int) { scarce = scarce || *count <= s+1 })
		if scarce {
			kept.Blocks = append(kept.Blocks, block)
		} else {
			everySubset(block, r, 0, func(count *int) { *count-- })
		}
	}
	return kept
}
