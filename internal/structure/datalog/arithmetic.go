package datalog

import "github.com/cockroachdb/apd/v3"

// Expression is a Number, a Function of Args, or else the value of a Variable.
type Expression struct {
	Number   *apd.Decimal
	Function string
	Args     []Expression
	Variable int
}

func (x Expression) variables(vars []int) []int {
	if x.Number == nil && x.Function == "" {
		return append(vars, x.Variable)
	}
	for _, arg := range x.Args {
		vars = arg.variables(vars)
	}
	return vars
}

// IsFunction reports whether an Expression may use the Prolog function of that name.
func IsFunction(name string, arity int) bool {
	switch name {
	case "+", "*", "/", "//", "mod", "rem", "min", "max":
		return arity == 2
	case "-":
		return arity == 1 || arity == 2
	}
	return name == "abs" && arity == 1
}

// evaluate returns the value of x, or nil if it has none.
func (e *Engine) evaluate(x *Expression) *apd.Decimal {
	switch {
	case x.Number != nil:
		return x.Number
	case x.Function == "":
		element := e.values[x.Variable]
		number, ok := e.numbers[element]
		if !ok {
			number = e.valueOf(element)
			e.numbers[element] = number
		}
		return number
	}
	e.steps += stepsToCompute
	a := e.evaluate(&x.Args[0])
	switch {
	case a == nil:
		return nil
	case x.Function == "abs":
		return new(apd.Decimal).Abs(a)
	case len(x.Args) == 1:
		return new(apd.Decimal).Neg(a)
	}
	if b := e.evaluate(&x.Args[1]); b != nil {
		return Apply(x.Function, a, b)
	}
	return nil
}

// Apply returns the value of a function of two numbers, or nil if it has none.
func Apply(function string, a, b *apd.Decimal) *apd.Decimal {
	c, result := apd.BaseContext, new(apd.Decimal)
	c.Precision = 100
	var err error
	switch function {
	case "+":
		_, err = c.Add(result, a, b)
	case "-":
		_, err = c.Sub(result, a, b)
	case "*":
		_, err = c.Mul(result, a, b)
	case "/":
		_, err = c.Quo(result, a, b)
	case "**", "^":
		_, err = c.Pow(result, a, b)
	case "//":
		_, err = c.QuoInteger(result, a, b)
	case "rem", "mod":
		if _, err = c.Rem(result, a, b); err == nil && function == "mod" && result.Sign()*b.Sign() < 0 {
			_, err = c.Add(result, result, b)
		}
	default:
		result = b
		if (a.Cmp(b) < 0) == (function == "min") {
			result = a
		}
	}
	if err != nil {
		return nil
	}
	return result
}

// Outcomes returns whether an operator accepts less, equal and greater.
func Outcomes(operator string) [3]bool {
	switch operator {
	case "<":
		return [3]bool{true, false, false}
	case "=<", "<=":
		return [3]bool{true, true, false}
	case "=:=":
		return [3]bool{false, true, false}
	case ">=":
		return [3]bool{false, true, true}
	case ">":
		return [3]bool{false, false, true}
	}
	return [3]bool{true, false, true}
}
