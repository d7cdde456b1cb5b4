package feature

import (
	"math"
	"slices"
	"time"

	"folearn/erm/internal/ground"
	"folearn/internal/bitset"
	"folearn/internal/structure/sorts"
	"folearn/logic"
	"folearn/structure"
)

// microsPerDay converts the code of a date to the days that a term holds.
const microsPerDay = 24 * 60 * 60 * 1e6

// Values returns the value of a term at each row, or NaN where it has none. The caller
// must not change them.
func (f *Feature) Values() []float64 {
	if f.values != nil {
		return f.values
	}
	return f.evaluateTerm()
}

func (f *Feature) evaluateFormula() bitset.Set {
	switch f.Op {
	case Truth:
		if f.Is(true) {
			return f.Table.All
		}
		return bitset.New(f.Table.Rows)
	case Holds:
		return f.Step.Matched
	case Missing:
		return bitset.Where(f.Args[0].Values(), math.IsNaN)
	case HasWord:
		return f.rowsWithWord()
	case Compare:
		return f.compare()
	case Not:
		return f.Table.All.AndNot(f.Args[0].Rows)
	case And:
		rows := slices.Clone(f.Args[0].Rows)
		for _, part := range f.Args[1:] {
			rows.Keep(part.Rows)
		}
		return rows
	case Or:
		rows := slices.Clone(f.Args[0].Rows)
		for _, part := range f.Args[1:] {
			rows.AddAll(part.Rows)
		}
		return rows
	case Iff:
		return f.Table.All.AndNot(f.Args[0].Rows.Xor(f.Args[1].Rows))
	case Exists:
		return f.Edge.Project(f.Args[0].Rows)
	case Lookup:
		return f.Edge.LookUp(f.Args[0].Rows)
	}
	return f.Rows
}

func (f *Feature) rowsWithWord() bitset.Set {
	text, has := f.Args[0], map[float64]bool{}
	return bitset.Where(text.Values(), func(code float64) bool {
		found, known := has[code]
		if !known && !math.IsNaN(code) {
			found = slices.Contains(slices.Collect(logic.Words(text.Attribute.Format(int64(code)))), f.Word)
			has[code] = found
		}
		return found
	})
}

// compare leaves it to NaN to make every comparison false.
func (f *Feature) compare() bitset.Set {
	values, c := f.Args[0].Values(), f.Number
	if len(f.Args) == 2 {
		others := f.Args[1].Values()
		switch a, b := f.Args[0], f.Args[1]; {
		case a.Unit == Text && a.Attribute != b.Attribute:
			return f.compareTexts(values, others)
		case f.Order == logic.Eq:
			return bitset.WherePairs(values, others, func(a, b float64) bool { return a == b })
		case f.Order == logic.Lt:
			return bitset.WherePairs(values, others, func(a, b float64) bool { return a < b })
		case f.Order == logic.Gt:
			return bitset.WherePairs(values, others, func(a, b float64) bool { return a > b })
		}
		values = zip(values, others, func(a, b float64) float64 { return a - b })
	}
	switch f.Order {
	case logic.Eq:
		return bitset.Where(values, func(v float64) bool { return v == c })
	case logic.Ne:
		return bitset.Where(values, func(v float64) bool { return math.Abs(v-c) > 0 })
	case logic.Lt:
		return bitset.Where(values, func(v float64) bool { return v < c })
	case logic.Le:
		return bitset.Where(values, func(v float64) bool { return v <= c })
	case logic.Gt:
		return bitset.Where(values, func(v float64) bool { return v > c })
	}
	return bitset.Where(values, func(v float64) bool { return v >= c })
}

// compareTexts compares the codes of two attributes by the texts that they stand for.
func (f *Feature) compareTexts(values, others []float64) bitset.Set {
	own, other := f.Args[0].Attribute, f.Args[1].Attribute
	// A cache of the code that own has for a code of other. Those of a few classes never collide in it.
	var cache [1024]struct{ codePlusOne, ownCode float64 }
	return bitset.WherePairs(values, others, func(a, b float64) bool {
		if math.IsNaN(a + b) {
			return false
		}
		known := &cache[uint(b)%uint(len(cache))]
		if known.codePlusOne != b+1 {
			known.codePlusOne, known.ownCode = b+1, -1
			if code, ok := own.Encode(other.Format(int64(b))); ok {
				known.ownCode = float64(code)
			}
		}
		return (a == known.ownCode) == (f.Order == logic.Eq)
	})
}

func (f *Feature) evaluateTerm() []float64 {
	switch f.Op {
	case Lookup:
		return ground.Gather(f.Args[0].Values(), f.Edge.Index, math.NaN())
	case Variable:
		return convert(f.Column.Values, ground.None, func(e structure.Element) float64 { return float64(e) })
	case Attribute:
		return f.readAttribute()
	case Degree:
		return f.whereDefined(convert(f.Step.Degrees, -1, func(n int32) float64 { return float64(n) }), f.Step.Terms)
	case Now:
		times, _ := f.Table.World.Problem.View.AsOf()
		return convert(times, ground.NoCode, days)
	case DatePart:
		return partOfDates(logic.Part(f.Number), f.Args[0])
	case Scale:
		return apply(f.Args[0].Values(), func(v float64) float64 { return roundFinely(f.Number * v) })
	case Mod:
		return apply(f.Args[0].Values(), func(v float64) float64 { return v - f.Number*math.Floor(v/f.Number) })
	case Add:
		return zip(f.Args[0].Values(), f.Args[1].Values(), func(a, b float64) float64 { return round(a + b) })
	case Sub:
		return zip(f.Args[0].Values(), f.Args[1].Values(), func(a, b float64) float64 { return round(a - b) })
	case Mul:
		return zip(f.Args[0].Values(), f.Args[1].Values(), func(a, b float64) float64 { return roundFinely(a * b) })
	case Div:
		return zip(f.Args[0].Values(), f.Args[1].Values(), divide)
	}
	return f.whereDefined(f.aggregate(), f.Edge.Terms())
}

// partOfDates returns a part of each date. The calendar is slow, so it is asked once for each day if rows are more.
func partOfDates(part logic.Part, dates *Feature) []float64 {
	partOf := func(day float64) float64 { return float64(part.Of(instant(day))) }
	if part == logic.Hour || dates.Spread() >= float64(dates.Table.Rows) {
		return apply(dates.Values(), partOf)
	}
	first := math.Floor(dates.summary.least)
	byDay := make([]float64, int(dates.Spread())+2)
	for day := range byDay {
		byDay[day] = partOf(first + float64(day))
	}
	return apply(dates.Values(), func(day float64) float64 { return byDay[int(math.Floor(day)-first)] })
}

// round takes off the error of binary arithmetic, so that 0.1 + 0.2 is 0.3 as it is for
// the evaluator.
func round(v float64) float64 {
	const digits, tooLarge = 1e9, 1e6
	if math.Abs(v) >= tooLarge {
		return v
	}
	return math.RoundToEven(v*digits) / digits
}

// roundFinely is for products and quotients. It keeps more digits, so that a sum of thirds still comes to 1.
func roundFinely(v float64) float64 {
	const digits, tooLarge = 1e12, 1e3
	if math.Abs(v) >= tooLarge {
		return round(v)
	}
	return math.RoundToEven(v*digits) / digits
}

func divide(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return roundFinely(a / b)
}

func days(code int64) float64 { return float64(code) / microsPerDay }

func instant(day float64) time.Time { return time.UnixMicro(int64(math.Round(day * microsPerDay))) }

func (f *Feature) readAttribute() []float64 {
	var keys *ground.Dictionary[structure.Element]
	if f.Column != nil {
		keys = f.Column.Dictionary()
	} else {
		keys = ground.NewDictionary(f.Step.Facts, ground.None)
	}
	switch f.Unit {
	case Date:
		return f.Table.Read(f.Attribute, keys, days)
	case Text:
		return f.Table.Read(f.Attribute, keys, func(code int64) float64 { return float64(code) })
	}
	return f.Table.Read(f.Attribute, keys, sorts.Floats(f.Attribute))
}

// whereDefined makes the values missing at the rows where one of the terms is.
func (f *Feature) whereDefined(values []float64, terms ground.Terms) []float64 {
	for _, step := range terms {
		for row := range f.Table.All.Except(f.Table.Spread(step.Table, step.Matched)) {
			values[row] = math.NaN()
		}
	}
	return values
}

func (f *Feature) aggregate() []float64 {
	rows, up := f.Args[0].Rows, f.Edge.To.Outer.Index
	totals := make([]float64, f.Table.Rows)
	if f.Op == Count {
		for row := range rows.All {
			totals[up[row]]++
		}
		return totals
	}
	values := f.Args[1].Values()
	if !f.Args[1].summary.complete {
		rows = rows.AndNot(bitset.Where(values, math.IsNaN))
	}
	switch f.Op {
	case Distinct:
		lastSeenAt := map[float64]int32{}
		for row := range rows.All {
			if lastSeenAt[values[row]] != up[row]+1 {
				lastSeenAt[values[row]] = up[row] + 1
				totals[up[row]]++
			}
		}
	case Sum, Mean:
		counts := make([]int32, len(totals))
		for row := range rows.All {
			totals[up[row]] += values[row]
			counts[up[row]]++
		}
		for row, total := range totals {
			if f.Op == Mean {
				totals[row] = divide(total, float64(counts[row]))
			} else {
				totals[row] = round(total)
			}
		}
	default:
		totals = slices.Repeat([]float64{math.NaN()}, len(totals))
		for row := range rows.All {
			if best := &totals[up[row]]; math.IsNaN(*best) || (values[row] > *best) == (f.Op == Max) {
				*best = values[row]
			}
		}
	}
	return totals
}

func convert[T comparable](items []T, missing T, value func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		if item == missing {
			values[i] = math.NaN()
		} else {
			values[i] = value(item)
		}
	}
	return values
}

// apply changes each value that is not missing.
func apply(values []float64, change func(float64) float64) []float64 {
	changed := make([]float64, len(values))
	for i, v := range values {
		if math.IsNaN(v) {
			changed[i] = v
		} else {
			changed[i] = change(v)
		}
	}
	return changed
}

func zip(a, b []float64, combine func(a, b float64) float64) []float64 {
	combined := make([]float64, len(a))
	for i, v := range b[:len(a)] {
		combined[i] = combine(a[i], v)
	}
	return combined
}

func summarise(values []float64) summary {
	s := summary{least: math.Inf(1), most: math.Inf(-1), complete: true, whole: true}
	for _, v := range values {
		isInRange := s.least <= v && v <= s.most
		if isInRange && (!s.whole || v == float64(int64(v))) {
			continue // the usual case, which changes nothing
		}
		if math.IsNaN(v) {
			s.complete = false
		} else {
			s.least, s.most, s.whole = min(s.least, v), max(s.most, v), s.whole && v == math.Trunc(v)
		}
	}
	return s
}
