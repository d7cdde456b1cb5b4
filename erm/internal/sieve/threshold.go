package sieve

import (
	"math"
	"math/bits"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/internal/bitset"
	"folearn/logic"
)

// mostNeed is the greatest sum that a gate counts up to. Greater ones are scaled down.
const mostNeed = 255

// threshold describes how a comparison depends on the filter of a count or a sum in it. It
// takes the compared term to move evenly between its values with none and with all of
// the free rows. That is exact for a count, and close for a sum or a share.
type threshold struct {
	edges     []*ground.Edge // from the comparison's table down to the filter's
	weights   []float64      // by row of the filter's table; nil for a count
	whole     bool           // the weights are whole numbers
	none, all []float64      // the compared term, by row
	test      *feature.Feature
	withNone  bitset.Set // the rows at which the comparison holds with no free row
}

// newThreshold takes the path from a comparison down to a filter. It also returns the signal above.
func newThreshold(path feature.Path, below signal) (*threshold, signal) {
	test, last := path[0].Parent, path[len(path)-1]
	x := &threshold{test: test, whole: true}
	for _, frame := range path[1:] {
		switch f := frame.Parent; f.Op {
		case feature.Count, feature.Sum, feature.Distinct:
			x.edges = append(x.edges, f.Edge)
		case feature.Add, feature.Sub, feature.Mul, feature.Div, feature.Scale:
		default:
			return nil, signal{}
		}
	}
	if test.Order == logic.Eq || test.Order == logic.Ne || len(test.Args) == 2 {
		return nil, signal{}
	}
	if f := last.Parent; f.Op == feature.Sum {
		x.weights, x.whole = f.Args[1].Values(), f.Args[1].IsWhole()
	}
	with := func(rows bitset.Set) ([]float64, bitset.Set) {
		term := path[1:].Plug(feature.At(last.Parent.Edge.To, rows))
		return term.Values(), test.With(term).Rows
	}
	var withAll bitset.Set
	x.none, x.withNone = with(below.value.AndNot(below.free))
	x.all, withAll = with(below.value.Or(below.free))
	return x, signal{x.withNone.Xor(withAll), slices.Clone(x.withNone)}
}

// sums is a gate whose output is true where the weights of the true inputs of a group reach its need.
type sums struct {
	ends   []int32 // of each group
	needs  []uint8
	inputs []weighted
	planes int // the binary digits of the greatest need
}

type weighted struct {
	weight  uint8
	negated bool
}

func (x *threshold) newSums(groups int) *sums {
	return &sums{ends: make([]int32, 0, groups), needs: make([]uint8, 0, groups), planes: 1}
}

func (x *threshold) weight(row int32) float64 {
	if x.weights == nil {
		return 1
	}
	if w := x.weights[row]; w > 0 {
		return w
	}
	return 0
}

// addGroup adds the free rows below a row of the comparison to the gate and to rows.
func (x *threshold) addGroup(g *sums, rows []int32, above int32, below signal) []int32 {
	first, end := above, above+1
	for _, e := range x.edges {
		first, end = e.Starts[first], e.Starts[end]
	}
	start, total := len(rows), 0.0
	for row := first; row < end; row++ {
		if below.free.Bit(row) == 1 {
			rows, total = append(rows, row), total+x.weight(row)
		}
	}
	needed := total * (x.test.Number - x.none[above]) / (x.all[above] - x.none[above])
	if !(needed > 0) {
		needed = 0
	}
	unit := 1.0
	if needed > 0 && (!x.whole || needed >= mostNeed) {
		unit = needed / (mostNeed - 1)
	}
	const slack = 1e-6
	need := math.Floor(needed/unit+slack) + 1
	if changesAtEquality := x.test.Order.Holds(0) != x.withNone.Has(int(above)); changesAtEquality {
		need = max(1, math.Ceil(needed/unit-slack))
	}
	need = min(need, mostNeed)
	for _, row := range rows[start:] {
		g.inputs = append(g.inputs, weighted{uint8(min(need, math.Round(x.weight(row)/unit))), below.value.Bit(row) == 1})
	}
	g.ends, g.needs = append(g.ends, int32(len(rows))), append(g.needs, uint8(need))
	g.planes = max(g.planes, bits.Len8(uint8(need)))
	return rows
}

// run adds in 64 lanes at once, with a word for each binary digit. A counter starts so
// that it overflows at the need.
func (g *sums) run(in, out []uint64, negate uint64) {
	start := int32(0)
	for group, end := range g.ends {
		var digits [8]uint64
		planes := bits.Len8(g.needs[group])
		for plane := range planes {
			digits[plane&7] = -(uint64(-g.needs[group]) >> plane & 1)
		}
		var reached uint64
		for i := start; i < end; i++ {
			lanes := in[i] ^ negate
			if g.inputs[i].negated {
				lanes = ^lanes
			}
			var carry uint64
			for plane := range planes {
				digit, add := digits[plane&7], lanes&-(uint64(g.inputs[i].weight)>>plane&1)
				digits[plane&7], carry = digit^add^carry, digit&add|(digit^add)&carry
			}
			reached |= carry
		}
		out[group], start = reached, end
	}
}
