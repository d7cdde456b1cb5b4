// Package forms builds the small formulas from which learners and games write their answers.
package forms

import (
	"folearn/logic"
	"folearn/structure"
)

// Exists says that some z satisfies all the parts.
func Exists(z logic.Var, parts ...logic.Formula) logic.Formula {
	return logic.Exists{Vars: []logic.Var{z}, Body: logic.Conjoin(parts...)}
}

// AtLeast says that n or more elements z satisfy all the parts.
func AtLeast(n int, z logic.Var, parts ...logic.Formula) logic.Formula {
	if n == 1 {
		return Exists(z, parts...)
	}
	return logic.Threshold{Op: logic.Ge, N: n, Vars: []logic.Var{z}, Body: logic.Conjoin(parts...)}
}

// IfThenElse returns a formula that agrees with then where condition holds, and with otherwise elsewhere.
func IfThenElse(condition, then, otherwise logic.Formula) logic.Formula {
	switch {
	case then == logic.Truth(true):
		return logic.Disjoin(condition, otherwise)
	case otherwise == logic.Truth(true):
		return logic.Disjoin(logic.Negate(condition), then)
	}
	return logic.Disjoin(logic.Conjoin(condition, then), logic.Conjoin(logic.Negate(condition), otherwise))
}

// Has compares an attribute of x with a value.
func Has(attribute string, x logic.Term, op logic.Op, value logic.Term) logic.Formula {
	return logic.Compare{Op: op, Left: logic.Attr{Name: attribute, Args: []logic.Term{x}}, Right: value}
}

// Value returns the term for the value of a that has the given code.
func Value(a *structure.Attribute, code int64) logic.Term {
	text := a.Format(code)
	if a.Kind() == structure.Number {
		if number, err := logic.ParseNumber(text); err == nil {
			return number
		}
	}
	return logic.Text(text)
}

// Named returns the elements that f names, in the order of [logic.LiftParameters]. All must be in s.
func Named(s *structure.Structure, f logic.Formula) (elements []structure.Element) {
	_, names := logic.LiftParameters(f)
	for _, name := range names {
		e, _ := s.Lookup(name)
		elements = append(elements, e)
	}
	return elements
}
