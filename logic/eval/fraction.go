package eval

import (
	"math/big"

	"github.com/cockroachdb/apd/v3"

	"folearn/internal/logic/abort"
	"folearn/logic"
)

// Quotients are exact. One that is a decimal is kept as a decimal, so that each number has one form.

// fractionDigits is how many significant digits of a fraction leave this package.
const fractionDigits = 34

// maxFractionBits is about as long as the longest decimal.
const maxFractionBits = 330_000

func (v value) isFraction() bool { return v.box != nil && v.box.fraction != nil }

func divide(a, b value) value {
	if b.equalsZero() {
		return value{missing: true}
	}
	if x, y, _, ok := align(a, b); ok && y > 0 && x%y == 0 {
		return value{n: x / y}
	}
	return wide(logic.Div, a, b)
}

// rational returns a number as a fraction that the caller must not change.
func (v value) rational() *big.Rat {
	switch {
	case v.box == nil:
		return big.NewRat(v.n, powersOfTen[v.scale])
	case v.isFraction():
		return v.box.fraction
	}
	r, _ := new(big.Rat).SetString(v.box.decimal.Text('f'))
	return r
}

func fromRational(r *big.Rat) value {
	if r.Num().BitLen()+r.Denom().BitLen() > maxFractionBits {
		abort.If(errTooLong)
	}
	digits, isDecimal := r.FloatPrec()
	if !isDecimal {
		return value{box: &box{fraction: r}}
	}
	d, _, err := apd.NewFromString(r.FloatString(digits))
	if err != nil {
		abort.If(errTooLong)
	}
	return fromDecimal(d)
}

func applyRational(op logic.ArithOp, a, b *big.Rat) *big.Rat {
	result := new(big.Rat)
	switch op {
	case logic.Add:
		return result.Add(a, b)
	case logic.Sub:
		return result.Sub(a, b)
	case logic.Mul:
		return result.Mul(a, b)
	case logic.Div:
		return result.Quo(a, b)
	}
	result.SetInt(floor(result.Quo(a, b)))
	return result.Sub(a, result.Mul(result, b))
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

func rounded(r *big.Rat) *apd.Decimal {
	exact := func(n *big.Int) *apd.Decimal { return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(n), 0) }
	var d apd.Decimal
	if _, err := apd.BaseContext.WithPrecision(fractionDigits).Quo(&d, exact(r.Num()), exact(r.Denom())); err != nil {
		abort.If(errTooLong)
	}
	return &d
}
