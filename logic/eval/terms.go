package eval

import (
	"cmp"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/logic"
)

// attributeKind is the [logic.Kinds] of the structure. The kind of an empty column is a guess, and so unknown.
func (r *resolver) attributeKind(a logic.Attr) logic.Kind {
	_, isWeight := r.settings.weights[signature{a.Name, len(a.Args)}]
	switch stored := r.s.Attribute(a.Name); {
	case isWeight:
		return logic.NumberKind
	case stored == nil || stored.Len() == 0:
		return logic.UnknownKind
	default:
		return logic.Kind(stored.Kind().String())
	}
}

func (r *resolver) check(test logic.Formula) { abort.If(logic.Kinds(r.attributeKind).Check(test)) }

func (r *resolver) kind(t logic.Term) logic.Kind {
	return abort.Must(logic.Kinds(r.attributeKind).Of(t))
}

// number resolves a term that must stand for a number or an item of a ring.
func (r *resolver) number(t logic.Term) *expr {
	kind, e := r.kind(t), r.term(t)
	if kind != logic.NumberKind && kind != logic.UnknownKind {
		abort.Errorf("%s is a %s, where a number is expected", t, kind)
	}
	return e
}

// term resolves a term whose kinds have been checked.
func (r *resolver) term(t logic.Term) *expr {
	vars, body := logic.Binding(t)
	bound, unbind := r.bind(vars)
	defer unbind()
	switch t := t.(type) {
	case logic.Number:
		return r.constant(fromDecimal(t.Decimal()))
	case logic.Text:
		return r.date(t)
	case logic.Var:
		return r.numberVariable(r.variable(t))
	case logic.Attr:
		return r.resolveAttr(t)
	case logic.Arith:
		return r.resolveArith(t)
	case logic.DatePart:
		return r.datePart(t.Part, r.term(t.Date))
	case logic.Sum:
		counted, weight := r.formula(body), r.term(t.Weight)
		if weight.elapsed != nil {
			return r.inDays(r.aggregate(bound, counted, weight.elapsed))
		}
		return r.aggregate(bound, counted, weight)
	case logic.Aggregate:
		return r.resolveAggregate(t, bound)
	case logic.Count: // as below
	}
	return r.aggregate(bound, r.formula(body), nil)
}

func (r *resolver) resolveAttr(a logic.Attr) *expr {
	name := signature{a.Name, len(a.Args)}
	if w, ok := r.settings.weights[name]; ok {
		return r.ringWeight(w, lists.Map(a.Args, r.element))
	}
	if r.isDistance(a) {
		failDistance(a)
	}
	stored := r.s.Attribute(a.Name)
	if stored == nil {
		abort.If(cmp.Or(columns.Ambiguity(a, r.tables), r.unknownAttribute(name)))
	}
	if stored.Arity() != name.arity {
		abort.Errorf("the attribute %s has arity %d, not %d", logic.QuoteName(a.Name), stored.Arity(), name.arity)
	}
	return r.attribute(stored, lists.Map(a.Args, r.element), decoder(stored))
}

func (r *resolver) resolveArith(t logic.Arith) *expr {
	left, right := r.term(t.Left), r.term(t.Right)
	ring := commonRing(t, left, right)
	isLeftDate, isRightDate := r.kind(t.Left) == logic.DateKind, r.kind(t.Right) == logic.DateKind
	needsDecimals := t.Op >= logic.Mod || isLeftDate || isRightDate
	switch {
	case ring != nil && needsDecimals:
		abort.Errorf("%s: a ring has no remainders, quotients or dates", t)
	case isLeftDate && isRightDate:
		return r.inDays(r.arithmetic(logic.Sub, left, right, nil))
	case isLeftDate:
		right = r.microseconds(right)
	case isRightDate:
		left = r.microseconds(left)
	}
	return r.arithmetic(t.Op, left, right, ring)
}

func (r *resolver) resolveAggregate(t logic.Aggregate, vars slots) *expr {
	body, v := r.formula(t.Body), r.term(t.Value)
	if v.ring != nil {
		abort.Errorf("%s: the values of a ring can only be summed", t)
	}
	return r.summary(t.Op, vars, body, v)
}

func commonRing(whole logic.Node, terms ...*expr) (common *ring) {
	for _, term := range terms {
		if term.ring != nil && common != nil && term.ring != common {
			abort.Errorf("%s mixes two rings", whole)
		} else if term.ring != nil {
			common = term.ring
		}
	}
	return common
}
