package shape

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"folearn/querylearn/constraint/internal/expr"
)

// Limits on the length of a family's description, and on the pairs in all families.
const (
	maxBits    = 13
	maxMembers = 3_000_000
)

// Family is the pairs of cells whose indices stand in one relation in each dimension.
type Family struct {
	Pairs []int32 // ascending, as numbered by [Pair]
	Bits  float64 // the length of its description: the family is as likely as 2^-Bits

	layout      *Layout
	left, right *Array
	links       []link
}

// Pair numbers the pair of variables u < v.
func Pair(u, v int) int32 { return int32(v*(v-1)/2 + u) }

type linkKind uint8

const (
	anyIndex linkKind = iota
	same
	block   // in one block of size a
	residue // equal modulo a
	offset  // the second is the first plus a
	near    // at distance 1
	fixed   // the first is a, and the second b
)

// link relates the two indices of one dimension.
type link struct {
	kind linkKind
	a, b int
	bits float64
}

func (k link) holds(i, j int, r expr.Range) bool {
	switch k.kind {
	case same:
		return i == j
	case block:
		return (i-r.Low)/k.a == (j-r.Low)/k.a
	case residue:
		return (j-i)%k.a == 0
	case offset:
		return j-i == k.a
	case near:
		return j-i == 1 || i-j == 1
	case fixed:
		return i == k.a && j == k.b
	default:
		return true
	}
}

func linksBetweenArrays(expr.Range) []link { return []link{{same, 0, 0, 2}, {anyIndex, 0, 0, 3}} }

func linksWithinArray(r expr.Range) []link {
	const wide = 32 // a longer dimension gets no families for single indices
	size := r.Size()
	all := []link{{anyIndex, 0, 0, 1}, {same, 0, 0, 1}, {near, 0, 0, 4.5}, {offset, -1, 0, 5},
		{fixed, r.High, r.Low, 4}, {fixed, r.Low, r.High, 5}}
	for a := 1; a < min(size, wide); a++ {
		all = append(all, link{offset, a, 0, 3 + 1.5*math.Log2(float64(a))})
		if a > 1 && size%a == 0 {
			rarity := math.Abs(math.Log2(float64(a*a) / float64(size)))
			all = append(all, link{block, a, 0, 2.5 + rarity/2}, link{residue, a, 0, 4.5 + rarity/2})
		}
	}
	for a := r.Low; a <= r.High && size <= wide; a++ {
		all = append(all, link{fixed, a, a, 3 + math.Log2(float64(size))})
	}
	return all
}

// Families returns the distinct families of at least two pairs, simplest first.
// The variables must be numbered in the layout's Order.
func (l *Layout) Families() []*Family {
	var all []*Family
	for i, a := range l.Arrays {
		if len(a.Vars) > 2 {
			all = append(all, l.combineLinks(a, a, linksWithinArray)...)
		}
		for _, b := range l.Arrays[i+1:] {
			if len(a.Vars) > 1 && slices.Equal(a.Ranges, b.Ranges) {
				all = append(all, l.combineLinks(a, b, linksBetweenArrays)...)
			}
		}
	}
	slices.SortStableFunc(all, func(f, g *Family) int { return cmp.Compare(f.Bits, g.Bits) })
	var kept []*Family
	seen, members := map[xxh3.Uint128]bool{}, 0 // a collision would only lose a guess
	for _, f := range all {
		if members > maxMembers {
			break
		}
		for _, v := range f.right.Vars {
			f.collect(v, 0, f.left.Vars)
		}
		members += len(f.Pairs) + len(f.left.Vars)
		bytes, _ := binary.Append(nil, binary.LittleEndian, f.Pairs) // numbers always encode
		if hash := xxh3.Hash128(bytes); len(f.Pairs) > 1 && !seen[hash] {
			seen[hash], kept = true, append(kept, f)
		}
	}
	return kept
}

// combineLinks returns a family, still without pairs, for each short enough choice of a link in each dimension.
func (l *Layout) combineLinks(left, right *Array, options func(expr.Range) []link) []*Family {
	families := []*Family{{layout: l, left: left, right: right}}
	for d, r := range left.Ranges {
		var longer []*Family
		for _, k := range options(r) {
			for _, f := range families {
				if g := *f; f.Bits+k.bits+float64(len(left.Ranges)-d-1) <= maxBits {
					g.links, g.Bits = append(slices.Clip(f.links), k), f.Bits+k.bits
					longer = append(longer, &g)
				}
			}
		}
		families = longer
	}
	return families
}

// collect pairs v with the earlier cells among those that agree in their first d indices.
func (f *Family) collect(v, d int, cells []int) {
	index := f.layout.Index
	for len(cells) > 0 && cells[0] < v {
		if d == len(f.links) {
			f.Pairs, cells = append(f.Pairs, Pair(cells[0], v)), cells[1:]
			continue
		}
		i := index[cells[0]][d]
		n, _ := slices.BinarySearchFunc(cells, i+1, func(u, bound int) int { return index[u][d] - bound })
		if f.links[d].holds(i, index[v][d], f.left.Ranges[d]) {
			f.collect(v, d+1, cells[:n])
		}
		cells = cells[n:]
	}
}
