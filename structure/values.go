package structure

import (
	"fmt"
	"math"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

const (
	// maxDigits limits a number's length and its exponent. It admits every float64.
	maxDigits = 1000
	// maxScaled limits the magnitude of a scaled code to 18 digits, so that
	// the sum or difference of two never overflows.
	maxScaled = 999_999_999_999_999_999
)

// IsNumber reports whether text is a value of kind Number: a finite decimal
// such as -12, 0.5 or 1e-3, whose length and exponent are at most 1,000.
func IsNumber(text string) bool {
	if _, _, ok := parseShort(text); ok {
		return true
	}
	if !looksDecimal(text) { // spares the message of an error
		return false
	}
	_, err := parseDecimal(text)
	return err == nil
}

// parseShort reads a decimal of at most 18 digits with no exponent, as
// mantissa / 10^scale with no zero at the end of its fraction.
func parseShort(text string) (mantissa int64, scale int, ok bool) {
	negative := strings.HasPrefix(text, "-")
	if negative {
		text = text[1:]
	}
	digits, point := 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9' && digits < 18:
			mantissa = 10*mantissa + int64(c-'0')
			digits++
			if point {
				scale++
			}
		case c == '.' && !point:
			point = true
		default:
			return 0, 0, false
		}
	}
	for ; scale > 0 && mantissa%10 == 0; scale-- {
		mantissa /= 10
	}
	if negative {
		mantissa = -mantissa
	}
	return mantissa, scale, digits > 0
}

func parseDecimal(text string) (*apd.Decimal, error) {
	if len(text) > maxDigits {
		return nil, fmt.Errorf("%.20q... is no number of at most %d digits", text, maxDigits)
	}
	if !looksDecimal(text) {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	value, _, err := apd.NewFromString(text)
	if err != nil || value.Exponent > maxDigits || value.Exponent < -maxDigits {
		return nil, fmt.Errorf("%q is no number with an exponent of at most %d", text, maxDigits)
	}
	return value, nil
}

// looksDecimal admits digits with a sign, a point and an exponent, and so
// keeps out the infinities and NaNs that apd reads.
func looksDecimal(text string) bool {
	unsigned := func(s string) string {
		if s != "" && (s[0] == '-' || s[0] == '+') {
			return s[1:]
		}
		return s
	}
	digits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		if !digits(unsigned(text[e+1:])) {
			return false
		}
		text = text[:e]
	}
	return digits(strings.Replace(unsigned(text), ".", "", 1))
}

// storedDecimal reads a number that formatDecimal wrote; "" is 0.
func storedDecimal(text string) *apd.Decimal {
	if value, _, err := apd.NewFromString(text); err == nil {
		return value
	}
	return new(apd.Decimal)
}

func formatDecimal(value *apd.Decimal) string {
	if value.IsZero() {
		return "0"
	}
	var reduced apd.Decimal
	reduced.Reduce(value)
	return reduced.Text('f')
}

// addDecimal adds exactly. The limit on exponents keeps the sum in range.
func addDecimal(sum, value *apd.Decimal) { _, _ = apd.BaseContext.Add(sum, sum, value) }

// scaledCeiling returns the least integer not below value * 10^scale, held
// within int64, and whether it equals that product.
func scaledCeiling(value *apd.Decimal, scale int) (code int64, exact bool) {
	var scaled, whole, fraction apd.Decimal
	scaled.Set(value).Exponent += int32(scale)
	scaled.Modf(&whole, &fraction)
	code, err := whole.Int64()
	switch {
	case err == nil && -maxScaled <= code && code <= maxScaled:
		return code + int64(max(fraction.Sign(), 0)), fraction.IsZero()
	case value.Negative:
		return math.MinInt64 + 1, false
	}
	return math.MaxInt64, false
}
