package mso

// Formulas as tests on types. A type settles every formula of its rank, with no look at the document.

import (
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/forms"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// predicate says whether a formula holds in a type. The variables of the formula are slots.
type predicate func(Type) bool

func (p predicate) not() predicate { return func(t Type) bool { return !p(t) } }

func allOf(parts ...predicate) predicate {
	return func(t Type) bool {
		return !slices.ContainsFunc(parts, func(part predicate) bool { return !part(t) })
	}
}

// exists quantifies over the slot below a rank.
func (a *algebra) exists(rank int, body predicate) predicate {
	known := map[Type]bool{}
	return func(t Type) bool {
		t = a.at(rank, t)
		holds, ok := known[t]
		if !ok {
			holds = slices.ContainsFunc(a.options(t), func(option uint32) bool { return body(Type(option)) })
			known[t] = holds
		}
		return holds
	}
}

func (a *algebra) linked(from slotNumber, link links, to slotNumber) predicate {
	return func(t Type) bool {
		has := a.mark(t, from).to(to)
		if has == sameLink || link == sameLink {
			return has == link
		}
		return has&link != 0
	}
}

// labelled tests the element in a slot for a label, given the classes in which that holds.
func (a *algebra) labelled(classes []bool, slot slotNumber) predicate {
	return func(t Type) bool { return classes[a.mark(t, slot).class()] }
}

// classesWith returns the classes in which a label holds.
func (t *Typer) classesWith(label logic.Formula) []bool {
	classes, err := t.label(context.WithoutCancel(t.ctx), label, labelVar, t.samples)
	abort.If(err)
	return classes
}

// readsMore reports whether a label reads more than the atoms of t.
func (t *Typer) readsMore(label logic.Formula) bool {
	return logic.Rank(label) > 0 || hasNode(label, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Atom:
			return !slices.Contains(t.names, n.Relation)
		case logic.Attr:
			return !slices.Contains(t.names, n.Name)
		}
		return false
	})
}

// predicateOf returns f, about x and the parameters, as a predicate; or nil if types do not settle it.
func (t *Typer) predicateOf(f logic.Formula, x logic.Var, params []structure.Element) predicate {
	lifted, vars, names := lift(f, []logic.Var{x})
	isFirstOrder := !hasNode(f, isAboutSets) && !logic.Contains[logic.Threshold](f)
	if !isFirstOrder || logic.Rank(f) > MaxTypeRank || len(params) > MaxTypeParameters {
		return nil
	}
	fr, err := analyse(t.document, lifted)
	if err != nil || slices.ContainsFunc(fr.labels, t.readsMore) {
		return nil
	}
	slots := map[logic.Term]slotNumber{vars[0]: exampleSlot}
	for i, name := range names {
		e, ok := t.document.Structure().Lookup(name)
		if !ok || !slices.Contains(params, e) {
			return nil
		}
		slots[vars[i+1]] = firstParam + slices.Index(params, e)
	}
	return t.translate(fr.formula, lists.Map(fr.labels, t.classesWith), slots)
}

// translate takes a first-order fragment, and the classes in which each of its labels holds.
func (t *Typer) translate(f logic.Formula, labels [][]bool, slots map[logic.Term]slotNumber) predicate {
	of := func(part logic.Formula) predicate { return t.translate(part, labels, slots) }
	switch f := f.(type) {
	case logic.Not:
		return of(f.Body).not()
	case logic.And:
		return allOf(lists.Map(f, of)...)
	case logic.Or:
		return allOf(lists.Map(lists.Map(f, of), predicate.not)...).not()
	case logic.Implies:
		return allOf(of(f.If), of(f.Then).not()).not()
	case logic.Iff:
		left, right := of(f.Left), of(f.Right)
		return func(a Type) bool { return left(a) == right(a) }
	case logic.Forall:
		return of(logic.Exists{Vars: f.Vars, Body: logic.Not{Body: f.Body}}).not()
	case logic.Exists:
		if len(f.Vars) == 0 {
			return of(f.Body)
		}
		rank := logic.Rank(f)
		slots[f.Vars[0]] = rank - 1 // no other variable of a fragment has its name
		return t.exists(rank, of(logic.Exists{Vars: f.Vars[1:], Body: f.Body}))
	case logic.Atom:
		switch f.Relation {
		case labelRelation:
			return t.labelled(labels[labelOf(f)], slots[f.Args[0]])
		case document.Next:
			return t.linked(slots[f.Args[0]], nextLink, slots[f.Args[1]])
		}
		return t.linked(slots[f.Args[0]], childLink, slots[f.Args[1]])
	case logic.Compare:
		switch f.Op {
		case logic.Lt:
			return t.linked(slots[f.Left], orderLink, slots[f.Right])
		case logic.Eq:
			return t.linked(slots[f.Left], sameLink, slots[f.Right])
		case logic.Ne:
			return of(logic.Negate(f)).not()
		}
		return of(byLessAndEqual(f))
	default:
		return func(Type) bool { return bool(f.(logic.Truth)) }
	}
}

// Settles reports whether the types of a rank settle f, whose free variable is x. They do
// unless it has a higher rank, sets, counts, other labels than the atoms, or too many parameters.
func (t *Typer) Settles(f logic.Formula, x logic.Var, rank int) bool {
	defer abort.Catch(new(error))
	return logic.Rank(f) <= rank && t.predicateOf(f, x, forms.Named(t.document.Structure(), f)) != nil
}
