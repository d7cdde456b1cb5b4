package mine

// The definitions and declarations of a mined model.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// declare gives each array its range: the declared one, or else that of its values in the solutions.
func (s *sizes) declare() {
	declared := lists.Map(s.instances, func(in *instance) bool { return len(in.Ranges) > 0 })
	for i, in := range s.instances {
		if !declared[i] {
			in.Ranges = make([]expr.Range, len(in.cells))
		}
	}
	for _, a := range slices.Concat(s.arrays, s.scalars) {
		values := " in " + s.span(a, declared)
		if a == s.scalarList { // the scalars share its range, and rules reach them through it
			for _, scalar := range s.scalars {
				s.declarations = append(s.declarations, scalar.name+values)
			}
			s.scalars = nil
			return
		}
		s.declarations = append(s.declarations, a.head()+values)
	}
}

// head returns an array's name with the ranges of its indices, as in g[1..n,1..n].
func (a *array) head() string {
	if len(a.sizes) == 0 {
		return a.name
	}
	indices := make([]string, len(a.sizes))
	for d, n := range a.sizes {
		indices[d] = fmt.Sprintf("%d..%s", a.lows[d], shape.Plus(n.text, a.lows[d]-1))
	}
	return a.name + "[" + strings.Join(indices, ",") + "]"
}

// span returns the range of an array as text, and gives it to the cells that have no declared range.
func (s *sizes) span(a *array, declared []bool) string {
	var lows, highs []int
	for i, in := range s.instances[:s.solved] {
		hull := expr.Range{Low: math.MaxInt, High: math.MinInt}
		for _, v := range a.vars[i] {
			for _, values := range in.Solutions {
				hull = hull.Join(expr.Single(values[v]))
			}
			if declared[i] {
				hull = hull.Join(in.Ranges[v])
			}
		}
		lows, highs = append(lows, hull.Low), append(highs, hull.High)
	}
	low, _, ok := s.fit(lows)
	if !ok {
		low = strconv.Itoa(slices.Min(lows))
	}
	high, _, ok := s.fit(highs)
	if _, err := strconv.Atoi(high); err == nil || !ok {
		high = strconv.Itoa(slices.Max(highs))
		if ceiling, ok := s.ceiling(highs, slices.Min(lows)); ok && !declared[0] {
			high = ceiling
		}
	}
	lows, highs = s.evaluate(low), s.evaluate(high)
	for i, in := range s.instances {
		for _, v := range a.vars[i] {
			if !declared[i] {
				in.Ranges[v] = expr.Range{Low: lows[i], High: highs[i]}
			}
		}
	}
	return low + ".." + high
}

// ceiling returns the least given number, or size of a table, that the values keep within and come near.
// A few solutions need not use the last colour, or the last hour.
func (s *sizes) ceiling(highs []int, low int) (best string, ok bool) {
	options := slices.Clone(s.numbers)
	for _, table := range s.tables {
		options = append(options, table.sizes...)
	}
	var least []int
	for _, p := range options {
		for _, text := range []string{shape.Plus(p.text, min(0, low-1)), p.text} {
			values, near := s.evaluate(text), false
			for i, high := range highs {
				near = near || 2*high >= values[i]
			}
			isLeastSoFar := !ok || atMost(values, least) && !slices.Equal(values, least)
			if near && atMost(highs, values) && isLeastSoFar {
				best, least, ok = text, values, true
			}
		}
	}
	return best, ok
}

// definitions returns those that the texts need.
func (s *sizes) definitions(texts []string) []string {
	var needed []string
	for _, definition := range slices.Backward(s.defined) {
		name, value, _ := strings.Cut(definition, " = ")
		if mentions(texts, name) {
			needed, texts = append(needed, definition), append(texts, value)
		}
	}
	slices.Reverse(needed)
	return needed
}

func mentions(texts []string, name string) bool {
	separates := func(r rune) bool { return strings.ContainsRune(" ,.()[]+-*/%<>=!|&", r) }
	return slices.ContainsFunc(texts, func(text string) bool {
		return slices.Contains(strings.FieldsFunc(text, separates), name)
	})
}
