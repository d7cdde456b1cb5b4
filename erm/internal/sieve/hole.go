// Package sieve tries 64 formulas at once at one place in a larger formula.
//
// It pushes the labels down to that place. All that lies between the place and the root
// becomes a circuit over the rows that can still change an example's label, so depth and
// nesting cost nothing special. A word of 64 bits for each of those rows then runs
// through the circuit, and yields how many errors each formula would fix and make.
package sieve

import (
	"math"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/internal/bitset"
)

// Hole is a place in a formula, ready to be filled.
type Hole struct {
	Table *ground.Table
	// Rows are the rows of Table at which the filling can matter.
	Rows []int32
	// Wanted is the number of Rows, from the first on, that belong to examples in error.
	Wanted int
	// Open are the examples whose label can depend on the filling.
	Open bitset.Set
	// Work is the number of cells that it takes to try one bundle.
	Work int64

	gates []gate // from the place up to the examples
	// strata are the numbers of the open examples: those in error and then the others, and of
	// each kind first those whose label changes if the circuit's output is true.
	strata [4]int
	// scales say for how many open examples of each kind one stands. They are 1 in an exact hole.
	scales [2]float32
	always [2]int32 // the errors that are fixed and made whatever fills the hole
}

// signal says of each row of a table whether a formula's value there depends on the hole.
// Where it does not, value is that value. Where it does, value says whether it is the
// negation of the circuit's output.
type signal struct{ free, value bitset.Set }

// stage is an edge on the way up from the hole, with the signal below it.
type stage struct {
	edge      *ground.Edge
	below     signal
	threshold *threshold // set if it counts or sums
}

// Open returns the hole at the end of a path, whose fillings are formulas of the table t.
// It counts changes against the examples that base accepts, of which wrong are in error.
// It returns nil if the place lies in a term that it cannot follow, such as a mean.
func Open(path feature.Path, t *ground.Table, base, wrong bitset.Set) *Hole {
	return open(path, t, base, wrong, math.MaxInt)
}

// OpenRoughly is like [Open], but where each example has many rows it takes only some of the
// examples. Its outcomes are then estimates.
func OpenRoughly(path feature.Path, t *ground.Table, base, wrong bitset.Set) *Hole {
	rowsEach := t.Rows / (64 * len(base))
	if rowsEach < 2*tuning.DenseRows {
		return Open(path, t, base, wrong)
	}
	return open(path, t, base, wrong, max(tuning.FirstSample/8, tuning.RoughRows/rowsEach))
}

// open takes at most so many examples in error, and so many others.
func open(path feature.Path, t *ground.Table, base, wrong bitset.Set, most int) *Hole {
	s := signal{slices.Clone(t.All), bitset.New(t.Rows)}
	h := &Hole{Table: t}
	var stages []stage
	for i := len(path) - 1; i >= 0; i-- {
		f := path[i].Parent
		switch {
		case f.Op == feature.Exists:
			stages = append(stages, stage{edge: f.Edge, below: s})
			settled := f.Edge.Project(s.value.AndNot(s.free))
			s = signal{f.Edge.Project(s.free).AndNot(settled), settled}
		case f.Op == feature.Lookup:
			stages = append(stages, stage{edge: f.Edge, below: s})
			s = signal{f.Edge.LookUp(s.free), f.Edge.LookUp(s.value)}
		case f.Op.IsAggregate():
			top := i
			for path[top].Parent.Op != feature.Compare {
				top--
			}
			x, above := newThreshold(path[top:i+1], s)
			if x == nil {
				return nil
			}
			stages = append(stages, stage{below: s, threshold: x})
			s, i = above, top
		default:
			s.pass(path[i])
		}
	}
	h.listExamples(s, base, wrong, most)
	for _, st := range slices.Backward(stages) {
		h.gates = append(h.gates, h.descend(st))
	}
	slices.Reverse(h.gates)
	return h
}

// pass takes the signal through a connective, in place.
func (s *signal) pass(frame feature.Frame) {
	f := frame.Parent
	if f.Op == feature.Not {
		s.value = s.value.Xor(f.Table.All)
	}
	for i, other := range f.Args {
		switch {
		case i == frame.Index:
		case f.Op == feature.And:
			s.free.Keep(other.Rows)
			s.value.Keep(other.Rows)
		case f.Op == feature.Or:
			s.free.DeleteAll(other.Rows)
			s.value.AddAll(other.Rows)
		case f.Op == feature.Iff:
			s.value = s.value.Xor(other.Rows).Xor(f.Table.All)
		}
	}
}

// listExamples makes the open examples the hole's rows, and counts the changes among the others.
func (h *Hole) listExamples(s signal, base, wrong bitset.Set, most int) {
	h.Open = s.free
	differs := s.value.Xor(base)
	changed := differs.AndNot(s.free)
	h.always = [2]int32{int32(changed.Common(wrong)), int32(changed.Count() - changed.Common(wrong))}
	h.Rows = make([]int32, 0, s.free.Count())
	for i, examples := range [2]bitset.Set{s.free.And(wrong), s.free.AndNot(wrong)} {
		stride, skip := (examples.Count()-1)/most+1, 0
		for k, part := range [2]bitset.Set{examples.AndNot(differs), examples.And(differs)} {
			for example := range part.All {
				skip--
				if skip < 0 {
					h.Rows, skip = append(h.Rows, int32(example)), stride-1
					h.strata[2*i+k]++
				}
			}
		}
		h.scales[i] = float32(max(1, examples.Count())) / float32(max(1, h.strata[2*i]+h.strata[2*i+1]))
	}
	h.Wanted = h.strata[0] + h.strata[1]
	h.Work = int64(2*len(h.Rows) + 600)
}

// descend replaces the hole's rows by those below them, and returns the gate that leads back up.
func (h *Hole) descend(st stage) gate {
	g := gate{outputs: len(h.Rows)}
	above, wanted := h.Rows, h.Wanted
	switch {
	case st.threshold != nil:
		h.Rows = nil
		g.sums = st.threshold.newSums(len(above))
	case st.edge.IsJoin():
		room := len(above)*st.edge.To.Rows/st.edge.From.Rows + 8
		h.Rows, g.wires = make([]int32, 0, room+room/4), make([]uint32, 0, room+room/4)
	default:
		h.Rows, g.sources = nil, make([]int32, len(above))
	}
	var placeOf []int32 // of a row that is looked up, plus one
	if g.sources != nil {
		placeOf = make([]int32, st.edge.To.Rows)
	}
	for i, row := range above {
		if i == wanted {
			h.Wanted = len(h.Rows)
		}
		switch {
		case g.sums != nil:
			h.Rows = st.threshold.addGroup(g.sums, h.Rows, row, st.below)
		case g.sources == nil:
			h.Rows = g.wire(h.Rows, i, st.edge.Starts[row], st.edge.Starts[row+1], st.below)
		case st.edge.Index[row] < 0:
			g.sources[i] = -1
		default:
			target := st.edge.Index[row]
			if placeOf[target] == 0 {
				h.Rows = append(h.Rows, target)
				placeOf[target] = int32(len(h.Rows))
			}
			g.sources[i] = placeOf[target] - 1
		}
	}
	if wanted == len(above) {
		h.Wanted = len(h.Rows)
	}
	h.Work += int64(3*len(h.Rows) + g.outputs)
	if g.sums != nil {
		h.Work += int64(2 * g.sums.planes * len(h.Rows))
	}
	return g
}

// wire connects the free rows from first up to end with an output, and appends them to rows.
func (g *gate) wire(rows []int32, output int, first, end int32, below signal) []int32 {
	for row := first; row < end; row++ {
		if below.free.Bit(row) == 1 {
			rows, g.wires = append(rows, row), append(g.wires, uint32(output)<<1|uint32(below.value.Bit(row)))
		}
	}
	return rows
}

// Descend returns the rows that an open edge leads to from some rows of which the first few are
// wanted, and how many of those are wanted.
func Descend(e *ground.Edge, rows []int32, wanted int) ([]int32, int) {
	h := Hole{Rows: rows, Wanted: wanted}
	h.descend(stage{edge: e, below: signal{e.To.All, bitset.New(e.To.Rows)}})
	return h.Rows, h.Wanted
}
