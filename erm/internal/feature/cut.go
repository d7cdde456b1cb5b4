package feature

import (
	"cmp"
	"math"
	"slices"
	"time"

	"folearn/logic"
)

// Cut is a threshold on a term.
type Cut struct {
	Number float64
	Strict bool // the values above it are the greater ones, and not the equal ones too
	Bits   float32
}

// Least returns the least value that lies above the cut.
func (c Cut) Least() float64 {
	if c.Strict {
		return math.Nextafter(c.Number, math.Inf(1))
	}
	return c.Number
}

// Above returns the formula that a term lies above the cut.
func (c Cut) Above(a *Feature) *Feature {
	if c.Strict {
		return Test(a, logic.Gt, c.Number, c.Bits)
	}
	return Test(a, logic.Ge, c.Number, c.Bits)
}

// Below returns the formula that a term lies below the cut.
func (c Cut) Below(a *Feature) *Feature {
	if c.Strict {
		return Test(a, logic.Le, c.Number, c.Bits)
	}
	return Test(a, logic.Lt, c.Number, c.Bits)
}

// CutBetween returns the roundest threshold that parts two values of a term, low < high.
func (f *Feature) CutBetween(low, high float64) Cut {
	number, unit := Roundest(low, high)
	if f.Unit == Date {
		number, unit = roundestDate(low, high, number, unit)
	}
	if f.summary.whole {
		unit = max(unit, 1)
	}
	return Cut{Number: number, Strict: number == low, Bits: 1 + numberBits(number, unit, f.Spread())}
}

// Equal returns the formula that a numeric term has just this value.
func (f *Feature) Equal(number float64) *Feature {
	return Test(f, logic.Eq, number, 1+numberBits(number, 1, f.Spread()))
}

// numberBits is the price of a multiple of unit, for a term whose values lie spread apart.
func numberBits(number, unit, spread float64) float32 {
	const most = 7 // about three digits; a finer threshold is no more of a choice
	return float32(min(most, math.Log2(1+min(math.Abs(number), spread)/unit)))
}

// Roundest returns the number from low to high with the fewest digits, and the unit of its
// last digit: a power of ten, or half of one. Of several it takes the nearest to the middle.
func Roundest(low, high float64) (number, unit float64) {
	if low <= 0 && 0 <= high {
		return 0, 1
	}
	const mostDigits = 17
	top := int(math.Floor(math.Log10(max(-low, high)))) + 1
	for exponent := top; exponent > top-mostDigits; exponent-- {
		for _, step := range [...]float64{10, 5} {
			unit = shift(step, exponent-1)
			multiple := math.Floor((low/2+high/2)/unit + 0.5)
			number = shift(multiple*step, exponent-1)
			if low <= number && number <= high {
				return number, unit
			}
		}
	}
	return high, unit
}

// shift multiplies a whole number by a power of ten. The result is the float nearest to that decimal.
func shift(whole float64, exponent int) float64 {
	if exponent < 0 {
		return whole / math.Pow10(-exponent)
	}
	return whole * math.Pow10(exponent)
}

func unitOf(number float64) float64 {
	_, unit := Roundest(number, number)
	return unit
}

// roundestDate prefers the start of a year, of a month, and of a day, in that order.
func roundestDate(low, high, number, unit float64) (float64, float64) {
	const year, month = 365, 30
	end := instant(high).UTC()
	for _, start := range []struct {
		month time.Month
		unit  float64
	}{{time.January, year}, {end.Month(), month}} {
		if day := days(time.Date(end.Year(), start.month, 1, 0, 0, 0, 0, time.UTC).UnixMicro()); day > low {
			return day, start.unit
		}
	}
	if unit >= 1 && math.Floor(high) > low {
		return math.Ceil((low + math.Floor(high)) / 2), 1
	}
	return number, min(unit, 1)
}

// Sample returns at most n of the values that are not missing, in ascending order. They
// are those at the given rows, or with none given, at all.
func Sample(values []float64, rows []int32, n int) []float64 {
	size := len(rows)
	if rows == nil {
		size = len(values)
	}
	n = min(n, size)
	sample := make([]float64, 0, n)
	for i := range n {
		row := i * size / n
		if rows != nil {
			row = int(rows[row])
		}
		if v := values[row]; !math.IsNaN(v) && !math.IsInf(v, 0) {
			sample = append(sample, v)
		}
	}
	slices.Sort(sample)
	return sample
}

// Cuts returns round thresholds, in ascending order, that divide a sample of the values
// of a term evenly: n of them, or one in each gap if there are not half as many more.
func (f *Feature) Cuts(sample []float64, n int) []Cut {
	distinct := slices.Compact(slices.Clone(sample))
	var cuts []Cut
	if len(distinct) <= n+n/2 {
		for i := 1; i < len(distinct); i++ {
			cuts = append(cuts, f.CutBetween(distinct[i-1], distinct[i]))
		}
		return cuts
	}
	for i := range n {
		low, high := sample[(4*i+1)*len(sample)/(4*n)], sample[(4*i+3)*len(sample)/(4*n)]
		if low == high {
			// Many rows have this value, so part it from the next.
			at, _ := slices.BinarySearch(distinct, low)
			at = min(at, len(distinct)-2)
			low, high = distinct[at], distinct[at+1]
		}
		cuts = append(cuts, f.CutBetween(low, high))
	}
	slices.SortFunc(cuts, func(a, b Cut) int { return cmp.Compare(a.Least(), b.Least()) })
	return slices.Compact(cuts)
}
