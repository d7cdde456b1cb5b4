package eval

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"folearn/internal/logic/abort"
	"folearn/logic"
)

// value is the value of a term: n / 10^scale, unless it is missing or boxed.
// The zero value is the number 0.
type value struct {
	n       int64
	scale   uint8
	missing bool
	box     *box
}

// box holds what a machine integer cannot: a wide decimal, a fraction
// that is no decimal, a text, or an item of a user's ring.
type box struct {
	decimal  *apd.Decimal
	fraction *big.Rat
	text     string
	ring     *ring
	item     any
}

const maxScale = 18

var powersOfTen = [maxScale + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

func integer(n int) value { return value{n: int64(n)} }

func fromDecimal(d *apd.Decimal) value {
	if d.Coeff.IsInt64() && d.Exponent <= 0 && d.Exponent >= -maxScale {
		v := value{n: d.Coeff.Int64(), scale: uint8(-d.Exponent)}
		if d.Negative {
			v.n = -v.n
		}
		return v
	}
	return value{box: &box{decimal: d}}
}

// decimal returns a number as a decimal that the caller must not change. It rounds a fraction.
func (v value) decimal() *apd.Decimal {
	if v.isFraction() {
		return rounded(v.box.fraction)
	}
	if v.box != nil {
		return v.box.decimal
	}
	return apd.New(v.n, -int32(v.scale))
}

// whole returns a number as a new integer, or nil if it has a fraction.
func (v value) whole() *big.Int {
	if v.isInteger() {
		return big.NewInt(v.n)
	}
	if r := v.rational(); r.IsInt() {
		return new(big.Int).Set(r.Num())
	}
	return nil
}

func (v value) isZero() bool { return v.n == 0 && v.box == nil }

// isInteger reports whether the value is just n.
func (v value) isInteger() bool { return v.box == nil && v.scale == 0 }

// equalsZero is isZero for a number that may be boxed.
func (v value) equalsZero() bool { return v.isZero() || v.box != nil && compare(v, value{}) == 0 }

// reaches reports whether the count v has reached limit. A limit of 0 is none.
// A boxed count is beyond every limit.
func (v value) reaches(limit int64) bool { return limit > 0 && (v.n >= limit || v.box != nil) }

func (v value) ring() *ring {
	if v.box == nil {
		return nil
	}
	return v.box.ring
}

func product(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low <= math.MaxInt64
}

// align returns both numbers at the greater of their scales, if they fit.
func align(a, b value) (x, y int64, scale uint8, ok bool) {
	switch {
	case a.box != nil || b.box != nil:
		return 0, 0, 0, false
	case a.scale < b.scale:
		x, ok = product(a.n, powersOfTen[b.scale-a.scale])
		return x, b.n, b.scale, ok
	case a.scale > b.scale:
		y, ok = product(b.n, powersOfTen[a.scale-b.scale])
		return a.n, y, a.scale, ok
	}
	return a.n, b.n, a.scale, true
}

func add(a, b value) value {
	if x, y, scale, ok := align(a, b); ok && (x+y > x) == (y > 0) {
		return value{n: x + y, scale: scale}
	}
	return wide(logic.Add, a, b)
}

func subtract(a, b value) value {
	if x, y, scale, ok := align(a, b); ok && (x-y < x) == (y > 0) {
		return value{n: x - y, scale: scale}
	}
	return wide(logic.Sub, a, b)
}

func multiply(a, b value) value {
	isUnboxed := a.box == nil && b.box == nil
	if n, ok := product(a.n, b.n); ok && isUnboxed && a.scale+b.scale <= maxScale {
		return value{n: n, scale: a.scale + b.scale}
	}
	return wide(logic.Mul, a, b)
}

func remainder(a, b value) value {
	if b.equalsZero() {
		return value{missing: true}
	}
	x, y, scale, ok := align(a, b)
	if !ok {
		return wide(logic.Mod, a, b)
	}
	x %= y
	if x != 0 && (x < 0) != (y < 0) {
		x += y
	}
	return value{n: x, scale: scale}
}

var errTooLong = errors.New("a number grew beyond 100,000 digits")

// wide is arithmetic beyond machine integers.
func wide(op logic.ArithOp, a, b value) value {
	if r := cmp.Or(a.ring(), b.ring()); r != nil {
		return r.wrap(r.apply(op, r.item(a), r.item(b)))
	}
	if op == logic.Div || a.isFraction() || b.isFraction() {
		return fromRational(applyRational(op, a.rational(), b.rational()))
	}
	d, ok := op.Apply(a.decimal(), b.decimal())
	if !ok {
		abort.If(errTooLong)
	}
	return fromDecimal(d)
}

// compare orders two values of one kind. Neither is missing.
func compare(a, b value) int {
	if x, y, _, ok := align(a, b); ok {
		return cmp.Compare(x, y)
	}
	if r := cmp.Or(a.ring(), b.ring()); r != nil {
		return r.compare(r.item(a), r.item(b))
	}
	if a.isFraction() || b.isFraction() {
		return a.rational().Cmp(b.rational())
	}
	if a.box != nil && a.box.decimal == nil {
		return strings.Compare(a.box.text, b.box.text)
	}
	return a.decimal().Cmp(b.decimal())
}
