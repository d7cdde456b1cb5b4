package logic

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// MaxDigits is the most digits that a number may have before its decimal
// point, and the most after it.
const MaxDigits = 1000

var errTooLong = errors.New("a number has more than " + strconv.Itoa(MaxDigits) + " digits")

// Number is an exact decimal. Equal numbers are equal Go values, and the zero
// value is 0.
type Number struct {
	text string // plain notation without needless zeros; empty for 0
}

// Int returns n as a Number.
func Int(n int64) Number {
	if n == 0 {
		return Number{}
	}
	return Number{strconv.FormatInt(n, 10)}
}

// ParseNumber reads a decimal such as 12, -0.5 or 1e-3.
func ParseNumber(text string) (Number, error) {
	if len(text) > 2*MaxDigits+2 {
		return Number{}, errTooLong
	}
	d, _, err := apd.NewFromString(text)
	unsigned := strings.TrimPrefix(text, "-")
	if err != nil && isDigit(unsigned) && numberLen(unsigned) == len(unsigned) {
		return Number{}, errTooLong // the exponent is out of range
	}
	if err != nil || d.Form != apd.Finite {
		return Number{}, fmt.Errorf("%q is not a number", text)
	}
	return FromDecimal(d)
}

// FromDecimal returns the finite decimal d as a Number. It fails if d has more
// than [MaxDigits] digits on either side of its point.
func FromDecimal(d *apd.Decimal) (Number, error) {
	if d.IsZero() {
		return Number{}, nil
	}
	var reduced apd.Decimal
	reduced.Reduce(d)
	if reduced.Exponent < -MaxDigits || reduced.NumDigits()+int64(reduced.Exponent) > MaxDigits {
		return Number{}, errTooLong
	}
	return Number{reduced.Text('f')}, nil
}

func (n Number) String() string {
	if n.text == "" {
		return "0"
	}
	return n.text
}

// Decimal returns a new decimal with n's value.
func (n Number) Decimal() *apd.Decimal {
	d, _, _ := apd.NewFromString(n.String()) // the text came from a decimal
	return d
}

// Int64 returns n, if it is an integer that fits.
func (n Number) Int64() (int64, bool) {
	i, err := strconv.ParseInt(n.String(), 10, 64)
	return i, err == nil
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int {
	switch {
	case n.text == "":
		return 0
	case n.text[0] == '-':
		return -1
	}
	return 1
}

// Cmp returns -1, 0 or 1 as n is less than, equal to or greater than m.
func (n Number) Cmp(m Number) int { return n.Decimal().Cmp(m.Decimal()) }

// Neg returns -n.
func (n Number) Neg() Number {
	switch n.Sign() {
	case -1:
		return Number{n.text[1:]}
	case 1:
		return Number{"-" + n.text}
	}
	return n
}

// Of returns the exact result of op. It reports false if that is missing, too long, or no decimal.
func (op ArithOp) Of(a, b Number) (Number, bool) {
	d, ok := op.Apply(a.Decimal(), b.Decimal())
	if !ok {
		return Number{}, false
	}
	n, err := FromDecimal(d)
	return n, err == nil
}

// Apply returns the exact result of op in a new decimal. It fails for a
// divisor of 0, a quotient that is no decimal, and a result of more than 100,000 digits.
func (op ArithOp) Apply(a, b *apd.Decimal) (*apd.Decimal, bool) {
	var result apd.Decimal
	var err error
	switch op {
	case Add:
		_, err = apd.BaseContext.Add(&result, a, b)
	case Sub:
		_, err = apd.BaseContext.Sub(&result, a, b)
	case Mul:
		_, err = apd.BaseContext.Mul(&result, a, b)
	case Div:
		const digitsPerDigit = 4 // that dividing by a power of 2 can add
		digits := a.NumDigits() + digitsPerDigit*b.NumDigits()
		condition, err := apd.BaseContext.WithPrecision(uint32(digits)).Quo(&result, a, b)
		result.Reduce(&result)
		return &result, err == nil && !condition.Inexact()
	case Mod:
		digits := a.NumDigits() + b.NumDigits() + int64(max(a.Exponent, b.Exponent)-min(a.Exponent, b.Exponent))
		_, err = apd.BaseContext.WithPrecision(uint32(digits)).Rem(&result, a, b)
		if err == nil && result.Sign()*b.Sign() < 0 {
			_, err = apd.BaseContext.Add(&result, &result, b)
		}
	}
	return &result, err == nil
}
