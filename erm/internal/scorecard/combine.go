package scorecard

import (
	"slices"

	"folearn/erm/internal/feature"
)

// combine offers arithmetic on the leading columns: the share that a count is of all rows,
// and for a quantity the products and quotients of two numbers.
func (l *learner) combine() {
	if !feature.Sums(l.problem) {
		return
	}
	var makers []func() *feature.Feature
	var numbers []*feature.Feature
	for _, c := range l.bestColumns(l.used) {
		f := c.source
		if f.Edge != nil && isCount(f) && !c.combined {
			makers = append(makers, func() *feature.Feature { return feature.Combine(feature.Div, f, unfiltered(f)) })
		}
		isPlain := f.Op == feature.Attribute || f.Op == feature.Degree || f.Op.IsAggregate()
		isNumber := f.IsNumeric() && f.Unit != feature.Date && c.count > 3
		if isPlain && isNumber && len(numbers) < combinedNumbers {
			numbers = append(numbers, f)
		}
		c.combined = true
	}
	slices.SortFunc(numbers, feature.ByBits)
	for i, b := range numbers {
		for _, a := range numbers[:i+1] {
			if pair := [2]*feature.Feature{a, b}; !l.paired[pair] && l.quantities != nil {
				l.paired[pair] = true
				makers = append(makers,
					func() *feature.Feature { return feature.Combine(feature.Mul, a, b) },
					func() *feature.Feature { return feature.Combine(feature.Div, a, b) },
					func() *feature.Feature { return feature.Combine(feature.Div, b, a) })
			}
		}
	}
	l.offer(aggregateCuts, 0, len(makers), func(i int) *feature.Feature { return makers[i]() })
}

// isCount reports whether a term counts the rows at the end of some edges.
func isCount(f *feature.Feature) bool {
	isOnTheWay := f.Op == feature.Sum || f.Op == feature.Lookup
	return f.Op == feature.Count || isOnTheWay && isCount(f.Args[len(f.Args)-1])
}

// unfiltered returns the count of all those rows.
func unfiltered(f *feature.Feature) *feature.Feature {
	args := slices.Clone(f.Args)
	for i, arg := range args {
		if arg.Unit == feature.None {
			args[i] = feature.Constant(arg.Table, true)
		} else {
			args[i] = unfiltered(arg)
		}
	}
	return f.With(args...)
}
