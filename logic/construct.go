package logic

import (
	"folearn/internal/lists"
	"slices"
)

// Building formulas and terms, and asking what kind of term one is.

// Terms returns the variables as terms, for use as arguments.
func Terms(vars ...Var) []Term { return lists.Map(vars, func(v Var) Term { return v }) }

// Indicator returns the term [f], which is 1 where f holds and 0 elsewhere.
func Indicator(f Formula) Count { return Count{Body: f} }

// Total returns the sum of the terms, or 0 if there are none. It brackets a
// long sum in groups, so that the result stays within [MaxNesting].
func Total(terms ...Term) Term {
	const group = MaxNesting / 10
	if len(terms) == 0 {
		return Number{}
	}
	if len(terms) > group {
		groups := slices.Collect(slices.Chunk(terms, group))
		return Total(lists.Map(groups, func(terms []Term) Term { return Total(terms...) })...)
	}
	total := terms[0]
	for _, t := range terms[1:] {
		total = Arith{Add, total, t}
	}
	return total
}

// Conjoin returns the conjunction of the parts, with nested conjunctions
// flattened and truth values folded in. Of no parts it is true.
func Conjoin(parts ...Formula) Formula { return join[And](true, parts) }

// Disjoin returns the disjunction of the parts, with nested disjunctions
// flattened and truth values folded in. Of no parts it is false.
func Disjoin(parts ...Formula) Formula { return join[Or](false, parts) }

type junction interface {
	And | Or
	Formula
}

func join[J junction](neutral Truth, parts []Formula) Formula {
	flat := make(J, 0, len(parts))
	for _, part := range parts {
		switch part := part.(type) {
		case Truth:
			if part != neutral {
				return part
			}
		case J:
			flat = append(flat, part...)
		default:
			flat = append(flat, part)
		}
	}
	switch len(flat) {
	case 0:
		return neutral
	case 1:
		return flat[0]
	}
	return flat
}

// Negate returns a formula that holds just when f does not. It removes a
// double negation, and turns a comparison round unless a side may be missing.
func Negate(f Formula) Formula {
	switch f := f.(type) {
	case Truth:
		return !f
	case Not:
		return f.Body
	case Compare:
		if isReversible(f) {
			return Compare{f.Op.Negated(), f.Left, f.Right}
		}
	case Threshold:
		if f.Op == Ge && f.N > 1 {
			return Threshold{Le, f.N - 1, f.Vars, f.Body}
		}
		if f.Op == Le && f.N+1 > 0 {
			return Threshold{Ge, f.N + 1, f.Vars, f.Body}
		}
	}
	return Not{f}
}

// isReversible reports whether the opposite comparison is c's negation.
// Elements of a tree are only partly ordered, so their order is not reversible.
func isReversible(c Compare) bool {
	if MayBeMissing(c.Left) || MayBeMissing(c.Right) {
		return false
	}
	hasElement := IsElement(c.Left) || IsElement(c.Right)
	return c.Op <= Ne || !hasElement
}

// MayBeMissing reports whether t can lack a value: outside any count or sum, it
// reads an attribute, divides by something that can be 0, or has a min, max or mean.
func MayBeMissing(t Term) bool {
	switch t := t.(type) {
	case Attr:
		return true
	case Aggregate:
		return t.Op != Distinct
	case DatePart:
		return MayBeMissing(t.Date)
	case Arith:
		mayDivideByZero := t.Op >= Mod && (!Is[Number](t.Right) || t.Right == Number{})
		return mayDivideByZero || MayBeMissing(t.Left) || MayBeMissing(t.Right)
	}
	return false
}

// IsElement reports whether t can stand for an element: it is a variable over
// elements, or a quoted name.
func IsElement(t Term) bool {
	v, isVar := t.(Var)
	return isVar && !v.IsNumber() || Is[Text](t)
}

// IsLiteral reports whether t is a [Number] or a [Text].
func IsLiteral(t Term) bool { return Is[Number](t) || Is[Text](t) }

// IsComputed reports whether t is a value that is not written out: an attribute, a number variable or a computation.
func IsComputed(t Term) bool { return !IsElement(t) && !IsLiteral(t) }
