package prolog

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"folearn/internal/structure/datalog"
)

// quantity is the value of an expression. Prolog's 1 and 1.0 are different terms.
type quantity struct {
	*apd.Decimal // nil if the expression has no value
	isFloat      bool
}

// floatDigits is how many digits of a float are kept when it becomes a term.
const floatDigits = 15

func checkExpressions(terms []*term) error {
	for _, t := range terms {
		if t.kind == number || t.kind == variable {
			continue
		}
		if t.kind == list || !isFunction(t.signature()) {
			return fmt.Errorf("it computes %.40s", t)
		}
		if err := checkExpressions(t.args); err != nil {
			return err
		}
	}
	return nil
}

func isFunction(s signature) bool {
	switch s.name {
	case "**", "^", "div":
		return s.arity == 2
	case "float", "sign":
		return s.arity == 1
	}
	if realFunction(s.name) != nil || rounding(s.name) != "" {
		return s.arity == 1
	}
	return datalog.IsFunction(s.name, s.arity)
}

func realFunction(name string) func(float64) float64 {
	switch name {
	case "sqrt":
		return math.Sqrt
	case "exp":
		return math.Exp
	case "log":
		return math.Log
	case "sin":
		return math.Sin
	case "cos":
		return math.Cos
	}
	return nil
}

func rounding(name string) apd.Rounder {
	switch name {
	case "floor":
		return apd.RoundFloor
	case "ceiling":
		return apd.RoundCeiling
	case "truncate":
		return apd.RoundDown
	case "round", "integer":
		return apd.RoundHalfUp
	}
	return ""
}

// evaluate returns the value of a ground expression, whose variables are in frame.
func (p *prover) evaluate(c *cell, frame []cell) quantity {
	p.spend(1)
	if c.kind == variable {
		if frame != nil {
			c = &frame[c.index]
		}
		c, frame = c.deref(), nil
	}
	if c.kind == number {
		if c.value == nil {
			c.value, _, _ = apd.NewFromString(c.name)
		}
		return quantity{c.value, strings.Contains(c.name, ".")}
	}
	if !isFunction(signature{c.name, len(c.args)}) {
		return quantity{}
	}
	a := p.evaluate(c.args[0], frame)
	if a.Decimal == nil {
		return a
	}
	if len(c.args) == 1 {
		return applyToOne(c.name, a)
	}
	if b := p.evaluate(c.args[1], frame); b.Decimal != nil {
		return applyToTwo(c.name, a, b)
	}
	return quantity{}
}

func applyToOne(function string, a quantity) quantity {
	switch function {
	case "-":
		return quantity{new(apd.Decimal).Neg(a.Decimal), a.isFloat}
	case "abs":
		return quantity{new(apd.Decimal).Abs(a.Decimal), a.isFloat}
	case "sign":
		return quantity{apd.New(int64(a.Sign()), 0), a.isFloat}
	case "float":
		return quantity{a.Decimal, true}
	}
	if f := realFunction(function); f != nil {
		return ofFloat(f(a.float()))
	}
	context, whole := apd.BaseContext, new(apd.Decimal)
	context.Rounding = rounding(function)
	if _, err := context.RoundToIntegralValue(whole, a.Decimal); err != nil {
		return quantity{}
	}
	return quantity{Decimal: whole}
}

func applyToTwo(function string, a, b quantity) quantity {
	isFloat := a.isFloat || b.isFloat
	switch function {
	case "**", "^":
		if isFloat || b.Negative {
			return ofFloat(math.Pow(a.float(), b.float()))
		}
	case "div":
		if q := applyToTwo("/", a, b); q.Decimal != nil {
			return applyToOne("floor", q)
		}
		return quantity{}
	}
	result := datalog.Apply(function, a.Decimal, b.Decimal)
	switch {
	case result == nil:
	case function == "min", function == "max":
		isFloat = result == a.Decimal && a.isFloat || result == b.Decimal && b.isFloat
	case function == "/":
		result.Reduce(result)
		isFloat = isFloat || result.Exponent < 0
	}
	return quantity{result, isFloat}
}

func (q quantity) float() float64 {
	x, _ := q.Float64() // out of range it is infinite, which ofFloat refuses
	return x
}

func ofFloat(x float64) quantity {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return quantity{}
	}
	d, _, _ := apd.NewFromString(strconv.FormatFloat(x, 'e', floatDigits-1, 64))
	return quantity{d, true}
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
