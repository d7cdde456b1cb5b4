package prolog

import (
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// quantity is the value of an expression. Prolog's 1 and 1.0 are different terms.
type quantity struct {
	*apd.Decimal // nil if the expression has no value
	isFloat      bool
}

// floatDigits is how many digits of a float are kept when it becomes a term.
const floatDigits = 15

var decimals = apd.BaseContext.WithPrecision(100)

// function is an arithmetic function. One with a single argument ignores b.
type function func(a, b quantity) quantity

var functions = map[signature]function{
	{"+", 2}:   exact(decimals.Add),
	{"-", 2}:   exact(decimals.Sub),
	{"*", 2}:   exact(decimals.Mul),
	{"//", 2}:  exact(decimals.QuoInteger),
	{"rem", 2}: exact(decimals.Rem),
	{"mod", 2}: exact(modulo),
	{"/", 2}:   divide,
	{"div", 2}: func(a, b quantity) quantity { return rounding(apd.RoundFloor)(divide(a, b), b) },
	{"**", 2}:  power,
	{"^", 2}:   power,
	{"min", 2}: func(a, b quantity) quantity { return choose(a.Cmp(b.Decimal) < 0, a, b) },
	{"max", 2}: func(a, b quantity) quantity { return choose(a.Cmp(b.Decimal) >= 0, a, b) },

	{"+", 1}:     func(a, _ quantity) quantity { return a },
	{"-", 1}:     func(a, _ quantity) quantity { return quantity{new(apd.Decimal).Neg(a.Decimal), a.isFloat} },
	{"abs", 1}:   func(a, _ quantity) quantity { return quantity{new(apd.Decimal).Abs(a.Decimal), a.isFloat} },
	{"sign", 1}:  func(a, _ quantity) quantity { return quantity{apd.New(int64(a.Sign()), 0), a.isFloat} },
	{"float", 1}: func(a, _ quantity) quantity { return quantity{a.Decimal, true} },

	{"floor", 1}:    rounding(apd.RoundFloor),
	{"ceiling", 1}:  rounding(apd.RoundCeiling),
	{"truncate", 1}: rounding(apd.RoundDown),
	{"round", 1}:    rounding(apd.RoundHalfUp),
	{"integer", 1}:  rounding(apd.RoundHalfUp),

	{"sqrt", 1}: approximate(math.Sqrt),
	{"exp", 1}:  approximate(math.Exp),
	{"log", 1}:  approximate(math.Log),
	{"sin", 1}:  approximate(math.Sin),
	{"cos", 1}:  approximate(math.Cos),
}

// evaluate returns the value of an expression. It asks leaf for the values of the parts without arguments.
func evaluate(c *cell, leaf func(*cell) quantity) quantity {
	if len(c.args) == 0 {
		return leaf(c)
	}
	if c.function == nil {
		c.function = functions[c.signature()]
	}
	if c.function == nil {
		return quantity{}
	}
	a := evaluate(c.args[0], leaf)
	b := a
	if len(c.args) == 2 {
		b = evaluate(c.args[1], leaf)
	}
	if a.Decimal == nil || b.Decimal == nil {
		return quantity{}
	}
	return c.function(a, b)
}

// compare reports whether a comparison holds. It never does of something that is no number.
func compare(operator string, a, b quantity) bool {
	if a.Decimal == nil || b.Decimal == nil {
		return false
	}
	order := a.Cmp(b.Decimal)
	switch operator {
	case "<", "#<":
		return order < 0
	case "=<", "<=", "#=<":
		return order <= 0
	case "=:=", "#=":
		return order == 0
	case ">=", "#>=":
		return order >= 0
	case ">", "#>":
		return order > 0
	}
	return order != 0
}

func exact(operate func(result, a, b *apd.Decimal) (apd.Condition, error)) function {
	return func(a, b quantity) quantity {
		result := new(apd.Decimal)
		if _, err := operate(result, a.Decimal, b.Decimal); err != nil {
			return quantity{}
		}
		return quantity{result, a.isFloat || b.isFloat}
	}
}

// modulo is the remainder with the sign of b.
func modulo(result, a, b *apd.Decimal) (apd.Condition, error) {
	condition, err := decimals.Rem(result, a, b)
	if err == nil && result.Sign()*b.Sign() < 0 {
		return decimals.Add(result, result, b)
	}
	return condition, err
}

func divide(a, b quantity) quantity {
	q := exact(decimals.Quo)(a, b)
	if q.Decimal != nil {
		q.Reduce(q.Decimal)
		q.isFloat = q.isFloat || q.Exponent < 0
	}
	return q
}

func power(a, b quantity) quantity {
	switch {
	case a.isFloat || b.isFloat || b.Sign() < 0:
		return ofFloat(math.Pow(a.float(), b.float()))
	case b.IsZero(): // apd leaves 0 ** 0 undefined
		return quantity{Decimal: apd.New(1, 0)}
	}
	return exact(decimals.Pow)(a, b)
}

func choose(first bool, a, b quantity) quantity {
	if first {
		return a
	}
	return b
}

func rounding(direction apd.Rounder) function {
	return func(a, _ quantity) quantity {
		if a.Decimal == nil {
			return a
		}
		context, whole := apd.BaseContext, new(apd.Decimal)
		context.Rounding = direction
		if _, err := context.RoundToIntegralValue(whole, a.Decimal); err != nil {
			return quantity{}
		}
		return quantity{Decimal: whole}
	}
}

func approximate(f func(float64) float64) function {
	return func(a, _ quantity) quantity { return ofFloat(f(a.float())) }
}

func (q quantity) float() float64 {
	x, _ := q.Float64() // out of range it is infinite, which ofFloat refuses
	return x
}

func ofFloat(x float64) quantity {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return quantity{}
	}
	return ofNumeral(strconv.FormatFloat(x, 'e', floatDigits-1, 64))
}

func ofNumeral(text string) quantity {
	value, _, _ := apd.NewFromString(text)
	return quantity{value, strings.Contains(text, ".")}
}

// numeral spells q as the lexer would, or reports that it is too long to be exact.
func (q quantity) numeral() (text string, ok bool) {
	const longest = 90
	var d apd.Decimal
	d.Set(q.Decimal)
	if q.isFloat {
		_, _ = apd.BaseContext.WithPrecision(floatDigits).Round(&d, &d) // it fails only far beyond longest
	}
	d.Reduce(&d)
	d.Negative = d.Sign() < 0
	if d.Exponent < -longest || d.NumDigits()+int64(d.Exponent) > longest {
		return "", false
	}
	text = d.Text('f')
	if q.isFloat && d.Exponent >= 0 {
		text += ".0"
	}
	return text, true
}
