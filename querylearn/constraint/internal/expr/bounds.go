package expr

import (
	"fmt"
	"math"

	"folearn/internal/lists"
)

// Range is the integers from Low to High.
type Range struct{ Low, High int }

// Single returns the range that holds only n.
func Single(n int) Range { return Range{n, n} }

// FromOne returns the range from 1 to each size.
func FromOne(sizes ...int) []Range {
	return lists.Map(sizes, func(size int) Range { return Range{1, size} })
}

// String writes r as in 1..9.
func (r Range) String() string { return fmt.Sprintf("%d..%d", r.Low, r.High) }

// Size returns the number of integers in r.
func (r Range) Size() int { return r.High - r.Low + 1 }

// Values returns the integers in r, in ascending order.
func (r Range) Values() []int {
	values := make([]int, r.Size())
	for i := range values {
		values[i] = r.Low + i
	}
	return values
}

// Contains reports whether n lies in r.
func (r Range) Contains(n int) bool { return r.Low <= n && n <= r.High }

// Join returns the smallest range that holds r and s.
func (r Range) Join(s Range) Range { return Range{min(r.Low, s.Low), max(r.High, s.High)} }

// Bounds returns a range that holds every value of a ground tree whose variables lie in the given ranges.
// It is exact if each of those is one value.
func (e *Expr) Bounds(ranges []Range) Range {
	switch e.Op {
	case Const:
		return Single(e.Value)
	case Var:
		return ranges[e.Value]
	case AllDifferent:
		return differBounds(e.Args, ranges)
	case Neg, Abs, Not:
		return unaryBounds(e.Op, e.Args[0].Bounds(ranges))
	case Element:
		var r Range // the value outside the list is 0
		index := e.Args[0].Bounds(ranges)
		if index.Size() > 1 {
			for _, arg := range e.Args[1:] {
				r = r.Join(arg.Bounds(ranges))
			}
		} else if index.Low >= 1 && index.Low < len(e.Args) {
			r = e.Args[index.Low].Bounds(ranges)
		}
		return r
	}
	r := e.Args[0].Bounds(ranges)
	for _, arg := range e.Args[1:] {
		r = binaryBounds(e.Op, r, arg.Bounds(ranges))
	}
	return r
}

func differBounds(items []*Expr, ranges []Range) Range {
	values := make([]*Expr, len(items))
	for i, item := range items {
		r := item.Bounds(ranges)
		if r.Size() > 1 {
			return Range{0, 1}
		}
		values[i] = Int(r.Low)
	}
	return Single(bit(differ(values, nil)))
}

func unaryBounds(op Op, a Range) Range {
	x, y := Apply(op, a.Low, 0), Apply(op, a.High, 0)
	if op == Abs && a.Contains(0) {
		return Range{0, max(x, y)}
	}
	return Range{min(x, y), max(x, y)}
}

func binaryBounds(op Op, a, b Range) Range {
	switch op {
	case And:
		op = Min
	case Or:
		op = Max
	case Eq, Ne, Iff, Div, Mod: // not monotone in each argument
		switch {
		case a.Size() == 1 && b.Size() == 1:
		case op == Div || op == Mod:
			widest := max(a.High, -a.Low)
			return Range{-widest, widest}
		case a.Low <= b.High && b.Low <= a.High:
			return Range{0, 1}
		}
	}
	w, x := Apply(op, a.Low, b.Low), Apply(op, a.Low, b.High)
	y, z := Apply(op, a.High, b.Low), Apply(op, a.High, b.High)
	return Range{min(w, x, y, z), max(w, x, y, z)}
}

// largest bounds every intermediate value, so that no arithmetic overflows.
const largest = 1 << 60

// MayOverflow reports whether evaluating a ground tree could leave the machine's integers.
func (e *Expr) MayOverflow(ranges []Range) bool { return math.IsInf(e.magnitude(ranges), 0) }

// magnitude bounds the absolute value of a ground tree. It is infinite if some subtree may pass largest.
func (e *Expr) magnitude(ranges []Range) float64 {
	if e.Op == Const || e.Op == Var {
		r := e.Bounds(ranges)
		return max(1, math.Abs(float64(r.Low)), math.Abs(float64(r.High)))
	}
	total := 0.0
	for i, arg := range e.Args {
		switch size := arg.magnitude(ranges); {
		case e.Op == Mul && i > 0:
			total *= size
		case e.Op == Add || e.Op == Sub:
			total += size
		default:
			total = max(total, size)
		}
	}
	switch {
	case total > largest:
		return math.Inf(1)
	case e.Op >= Eq:
		return 1
	}
	return total
}
