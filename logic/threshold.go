package logic

import (
	"fmt"
	"slices"
	"strconv"
)

// Comparison says the same as t with a [Count].
func (t Threshold) Comparison() Compare { return Compare{t.Op, Count{t.Vars, t.Body}, Int(int64(t.N))} }

// thresholdOf undoes [Threshold.Comparison]. It reports false if c is no such comparison.
func thresholdOf(c Compare) (Threshold, bool) {
	count, _ := c.Left.(Count)
	bound, isNumber := c.Right.(Number)
	if len(count.Vars) == 0 || !isNumber {
		return Threshold{}, false
	}
	n, err := strconv.Atoi(bound.String())
	return Threshold{c.Op, n, count.Vars, count.Body}, err == nil
}

// WrittenOut says the same as t with exists and inequalities. The result has
// [Threshold.Copies] copies of the body, and about N² inequalities.
func (t Threshold) WrittenOut() Formula { return t.Op.byLowerBounds(t.N, t.atLeast) }

// byLowerBounds compares a whole number with n, given formulas that say that it is at least some number.
func (op Op) byLowerBounds(n int, atLeast func(int) Formula) Formula {
	switch op {
	case Ge:
		return atLeast(n)
	case Gt:
		return atLeast(n + 1)
	case Lt:
		return Negate(atLeast(n))
	case Le:
		return Negate(atLeast(n + 1))
	case Eq:
		return Conjoin(atLeast(n), Negate(atLeast(n+1)))
	}
	return Disjoin(Negate(atLeast(n)), atLeast(n+1))
}

// Copies bounds how often [Threshold.WrittenOut] repeats the body.
func (t Threshold) Copies() int {
	if t.Op == Eq || t.Op == Ne {
		return max(2*t.N+1, 0)
	}
	return max(t.N+1, 0)
}

// atLeast says that n different tuples satisfy the body. The copies of z are z_1, z_2, ...
func (t Threshold) atLeast(n int) Formula {
	if n <= 0 {
		return Truth(true)
	}
	used := namesIn(t).used
	var tuples [][]Var
	var parts []Formula
	for range n {
		tuple, copies := make([]Var, len(t.Vars)), map[Var]Term{}
		for k, v := range t.Vars {
			tuple[k] = v
			for i := len(tuples) + 1; used[tuple[k]]; i++ {
				tuple[k] = Var(fmt.Sprintf("%s_%d", string(v), i))
			}
			used[tuple[k]], copies[v] = true, tuple[k]
		}
		parts = append(parts, Substitute(t.Body, copies))
		for _, earlier := range tuples {
			parts = append(parts, differ(earlier, tuple))
		}
		tuples = append(tuples, tuple)
	}
	return Exists{slices.Concat(tuples...), Conjoin(parts...)}
}

func differ(a, b []Var) Formula {
	places := make([]Formula, len(a))
	for i := range a {
		places[i] = Compare{Ne, a[i], b[i]}
	}
	return Disjoin(places...)
}
