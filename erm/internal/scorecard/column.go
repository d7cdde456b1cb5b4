package scorecard

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/internal/bitset"
	"folearn/logic"
)

// column is a formula or a term of the examples, with its values sorted into bins. Bin 0
// is for false and for missing.
type column struct {
	source *feature.Feature
	bins   []uint8
	count  int           // of bins
	cuts   []feature.Cut // of a number or date: cut i lies between the bins i+1 and i+2
	names  []float64     // of a text or an element: name i has bin i+1, and the last bin has all others
	linear bool          // whether a line may multiply it
	middle []float32     // if so, the mean of each bin

	whole          []slope    // its histogram at the last scan
	gain           float64    // the most that one of its tests has promised
	merit          float64    // the gain of its best test when last scanned, less the price
	users          int        // the parts of the sums that read it
	nextRefinement int        // the first round in which it may be refined again
	combined       bool       // whether its share of all rows has been offered
	term           logic.Term // once written; nil if the source is no term of the language
	atoms          int        // of one test; 0 until written
}

// mostBins is what a byte can number.
const mostBins = 256

// newColumn sorts the values of a feature into bins, with about so many cuts. It returns
// nil if all are alike.
func newColumn(f *feature.Feature, cuts int) *column {
	c := &column{source: f, bins: make([]uint8, f.Table.Rows), count: 2}
	switch {
	case f.Unit == feature.None:
		for row := range f.Rows.All {
			c.bins[row] = 1
		}
	case f.IsNumeric():
		c.binNumbers(f.Values(), cuts)
	default:
		c.binNames()
	}
	if !slices.ContainsFunc(c.bins, func(bin uint8) bool { return bin != c.bins[0] }) {
		return nil
	}
	return c
}

func (c *column) binNumbers(values []float64, cuts int) {
	c.cuts = c.source.Cuts(feature.Sample(values, nil, samplePerCut*cuts), cuts)
	c.count = len(c.cuts) + 2
	// With a length of a power of two, the search needs no unpredictable branch.
	size := 1 << bits.Len(uint(len(c.cuts)))
	var least [mostBins]float64
	for i := range size {
		least[i] = math.Inf(1)
		if i < len(c.cuts) {
			least[i] = c.cuts[i].Least()
		}
	}
	for row, v := range values {
		if math.IsNaN(v) {
			continue
		}
		at := 0
		for step := size / 2; step > 0; step /= 2 {
			above := 0
			if v >= least[uint8(at+step-1)] {
				above = 1
			}
			at += step & -above
		}
		c.bins[row] = uint8(min(at, len(c.cuts)) + 1)
	}
}

// binNames gives a bin to each of the commonest names that several examples have.
func (c *column) binNames() {
	d := c.source.Dictionary()
	var common []int
	for i, n := range d.Counts {
		if int(n) >= fewestNamed {
			common = append(common, i)
		}
	}
	slices.SortStableFunc(common, func(a, b int) int { return cmp.Compare(d.Counts[b], d.Counts[a]) })
	common = common[:min(len(common), mostBins-2)]
	c.count = len(common) + 2
	binOf := slices.Repeat([]uint8{uint8(c.count - 1)}, len(d.Values))
	for rank, i := range common {
		binOf[i], c.names = uint8(rank+1), append(c.names, float64(d.Values[i]))
	}
	c.bins = ground.PerRow(d, binOf, 0)
}

// allowLinear lets lines multiply the column, which has no missing value.
func (c *column) allowLinear() {
	sums, counts, values := make([]float64, c.count), make([]float64, c.count), c.source.Values()
	for row, v := range values {
		sums[c.bins[row]] += v - values[0]
		counts[c.bins[row]]++
	}
	c.linear, c.middle = true, make([]float32, c.count)
	for bin := range sums {
		c.middle[bin] = float32(sums[bin] / max(1, counts[bin]) / c.source.Spread())
	}
}

func (c *column) isFormula() bool { return c.source.Unit == feature.None }

// test is a formula on one column: its bin lies from low to high, or if negated, does not.
type test struct {
	*column
	low, high uint8
	negated   bool
}

func (c *column) is(bin int) test     { return test{column: c, low: uint8(bin), high: uint8(bin)} }
func (c *column) above(cut int) test  { return test{column: c, low: uint8(cut + 2), high: mostBins - 1} }
func (c *column) below(cut int) test  { return test{column: c, low: 1, high: uint8(cut + 1)} }
func (t test) isMissing() bool        { return t.high == 0 && !t.isFormula() }
func (t test) isCut() bool            { return t.high > 0 && t.cuts != nil }
func (t test) isAbove() bool          { return t.high == mostBins-1 }
func (t test) accepts(bin uint8) bool { return (bin-t.low <= t.high-t.low) != t.negated }

// cut returns the number of the cut that a test of a number makes.
func (t test) cut() int {
	if t.isAbove() {
		return int(t.low) - 2
	}
	return int(t.high) - 1
}

// opposite returns the test that holds just where t does not.
func (t test) opposite() test {
	switch {
	case !t.isCut() || !t.source.IsComplete():
		t.negated = !t.negated
		return t
	case t.isAbove():
		return t.below(t.cut())
	}
	return t.above(t.cut())
}

func (t test) rows() bitset.Set {
	var accepted [mostBins]bool
	for bin := range t.count {
		accepted[bin] = t.accepts(uint8(bin))
	}
	return bitset.Where(t.bins, func(bin uint8) bool { return accepted[bin] })
}

func (t test) key() uint64 {
	form := uint64(t.low)<<9 | uint64(t.high)<<1
	if t.negated {
		form++
	}
	return ground.Mix(t.source.ID, form)
}

// choiceBits is the price of a test among those of its column.
func (t test) choiceBits() float64 {
	switch {
	case t.isFormula():
		return 0
	case t.isCut():
		return cutBits * math.Log2(float64(t.count))
	}
	return math.Log2(float64(t.count - 1))
}

// feature returns the test as a formula of the search.
func (t test) feature() *feature.Feature {
	f := t.source
	switch {
	case t.isFormula():
	case t.isMissing():
		f = feature.IsMissing(f)
	case !t.isCut():
		f = feature.Test(f, logic.Eq, t.names[t.low-1], 0)
	case t.isAbove():
		f = t.cuts[t.cut()].Above(f)
	default:
		f = t.cuts[t.cut()].Below(f)
	}
	return feature.Signed(f, t.negated)
}

// step returns a test that is not negated as a step of the column's term.
func (t test) step() Step {
	switch {
	case t.isMissing():
		return Step{}
	case !t.isCut():
		return Step{Op: logic.Eq, Value: t.source.Literal(t.names[t.low-1])}
	}
	cut := t.cuts[t.cut()]
	step := Step{Op: logic.Ge, Value: t.source.Literal(cut.Number)}
	const small = 10
	if cut.Strict && t.source.IsWhole() && math.Abs(cut.Number) < small && cut.Number == math.Trunc(cut.Number) {
		step.Value = t.source.Literal(cut.Number + 1) // in a table, ">= 1, < 3" reads better than "> 0, < 3"
	} else if cut.Strict {
		step.Op = logic.Gt
	}
	if !t.isAbove() {
		step.Op = step.Op.Negated()
	}
	return step
}

// write finds the column's term and the size of its tests, once.
func (c *column) write() {
	switch {
	case c.atoms > 0:
	case c.isFormula():
		f, _ := c.source.Formula()
		c.atoms = max(1, logic.Size(f))
	default:
		var atoms int
		c.term, atoms = c.source.Term()
		c.atoms = atoms + 1
	}
}
