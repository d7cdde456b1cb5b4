package mso

// Formulas as tests on types. A type settles every formula of its rank, with no look at the document.

import (
	"context"
	"errors"
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

type testKind uint8

const (
	labelTest testKind = iota
	linkTest
	notTest
	allTest
	existsTest // of a conjunction, binding the slot below its rank
)

// test is a formula whose variables are slots.
type test struct {
	kind     testKind
	rank     int
	size     int // in atoms
	parts    []*test
	from, to slotNumber
	link     links
	label    logic.Formula
	classes  []bool // where the label holds
	known    map[Type]bool
}

func combined(kind testKind, parts ...*test) *test {
	t := &test{kind: kind, parts: parts}
	for _, part := range parts {
		t.rank, t.size = max(t.rank, part.rank), t.size+part.size
	}
	return t
}

func not(t *test) *test {
	if t.kind == notTest {
		return t.parts[0]
	}
	return combined(notTest, t)
}

func either(parts ...*test) *test { return not(combined(allTest, lists.Map(parts, not)...)) }

func exists(rank int, parts ...*test) *test {
	t := combined(existsTest, parts...)
	t.rank, t.known = rank, map[Type]bool{}
	return t
}

func linked(from slotNumber, link links, to slotNumber) *test {
	return &test{kind: linkTest, size: 1, from: from, to: to, link: link}
}

func (a *algebra) passes(t Type, x *test) bool {
	switch x.kind {
	case labelTest:
		return x.classes[a.mark(t, x.from).class()]
	case linkTest:
		has := a.mark(t, x.from).to(x.to)
		return has == x.link || has != sameLink && x.link != sameLink && has&x.link != 0
	case notTest:
		return !a.passes(t, x.parts[0])
	case allTest:
		return a.passesAll(t, x.parts)
	default:
		t = a.at(x.rank, t)
		holds, ok := x.known[t]
		if !ok {
			holds = slices.ContainsFunc(a.options(t), func(option uint32) bool {
				return a.passesAll(Type(option), x.parts)
			})
			x.known[t] = holds
		}
		return holds
	}
}

func (a *algebra) passesAll(t Type, tests []*test) bool {
	for _, x := range tests {
		if !a.passes(t, x) {
			return false
		}
	}
	return true
}

// labelled returns the test of a label at a slot, or nil if the label reads more than the atoms.
func (t *Typer) labelled(label logic.Formula, at slotNumber) *test {
	isAtomic := logic.Rank(label) == 0
	logic.Walk(label, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Atom:
			isAtomic = isAtomic && slices.Contains(t.names, n.Relation)
		case logic.Attr:
			isAtomic = isAtomic && slices.Contains(t.names, n.Name)
		}
		return isAtomic
	})
	if !isAtomic {
		return nil
	}
	classes, err := t.label(context.WithoutCancel(t.ctx), label, labelVar, t.samples)
	if err != nil {
		panic(stop{err})
	}
	return &test{kind: labelTest, size: logic.Size(label), from: at, label: label, classes: classes}
}

// testOf returns f, about x and the parameters, as a test; or nil if types do not settle it.
func (t *Typer) testOf(f logic.Formula, x logic.Var, params []structure.Element) *test {
	lifted, vars, names := lift(f, []logic.Var{x})
	fr, err := analyse(t.document, lifted)
	if err != nil || logic.Rank(f) > MaxTypeRank {
		return nil
	}
	slots := map[logic.Var]slotNumber{vars[0]: exampleSlot}
	for i, name := range names {
		e, ok := t.document.Structure().Lookup(name)
		if !ok || !slices.Contains(params, e) {
			return nil
		}
		slots[vars[i+1]] = firstParam + slices.Index(params, e)
	}
	labels := lists.Map(fr.labels, func(label logic.Formula) *test { return t.labelled(label, 0) })
	if slices.Contains(labels, nil) {
		return nil
	}
	return t.translate(fr.formula, labels, slots)
}

func (t *Typer) translate(f logic.Formula, labels []*test, slots map[logic.Var]slotNumber) *test {
	slotOf := func(term logic.Term) slotNumber { return slots[term.(logic.Var)] }
	switch f := f.(type) {
	case logic.Truth:
		if f {
			return combined(allTest)
		}
		return either()
	case logic.Atom:
		switch f.Relation {
		case "":
			label := *labels[labelOf(f)]
			label.from = slotOf(f.Args[0])
			return &label
		case document.Next:
			return linked(slotOf(f.Args[0]), nextLink, slotOf(f.Args[1]))
		}
		return linked(slotOf(f.Args[0]), childLink, slotOf(f.Args[1]))
	case logic.Compare:
		return compared(slotOf(f.Left), f.Op, slotOf(f.Right))
	case logic.Forall:
		return t.translate(logic.Not{Body: logic.Exists{Vars: f.Vars, Body: logic.Not{Body: f.Body}}}, labels, slots)
	case logic.Exists:
		body, inner, rank := f.Body, maps.Clone(slots), logic.Rank(f)
		inner[f.Vars[0]] = rank - 1
		if len(f.Vars) > 1 {
			body = logic.Exists{Vars: f.Vars[1:], Body: body}
		}
		if part := t.translate(body, labels, inner); part != nil {
			return exists(rank, part)
		}
	case logic.Not, logic.And, logic.Or, logic.Implies, logic.Iff:
		parts := lists.Map(logic.Children(f), func(n logic.Node) *test {
			return t.translate(n.(logic.Formula), labels, slots)
		})
		if !slices.Contains(parts, nil) {
			return connected(f, parts)
		}
	case logic.In, logic.Missing, logic.HasWord, logic.Threshold, logic.ExistsSet, logic.ForallSet: // as below
	}
	return nil
}

func connected(f logic.Formula, parts []*test) *test {
	switch f.(type) {
	case logic.Not:
		return not(parts[0])
	case logic.Or:
		return either(parts...)
	case logic.Implies:
		return either(not(parts[0]), parts[1])
	case logic.Iff:
		return either(combined(allTest, parts...), not(either(parts...)))
	}
	return combined(allTest, parts...)
}

func compared(a slotNumber, op logic.Op, b slotNumber) *test {
	switch op {
	case logic.Eq:
		return linked(a, sameLink, b)
	case logic.Ne:
		return not(linked(a, sameLink, b))
	case logic.Lt:
		return linked(a, orderLink, b)
	case logic.Le:
		return either(linked(a, orderLink, b), linked(a, sameLink, b))
	default:
		return compared(b, op.Swapped(), a)
	}
}

// parametersOf returns the elements that f names, or false if they are too many or unknown.
func (t *Typer) parametersOf(f logic.Formula) ([]structure.Element, bool) {
	_, names := logic.LiftParameters(f)
	params, err := lookUp(t.document.Structure(), names)
	return params, err == nil && len(params) <= MaxTypeParameters
}

// Settles reports whether the types of a rank settle f, whose free variable is x. They do
// unless it has a higher rank, sets, counts, other labels than the atoms, or too many parameters.
func (t *Typer) Settles(f logic.Formula, x logic.Var, rank int) bool {
	var err error
	defer halt(&err)
	params, ok := t.parametersOf(f)
	return ok && logic.Rank(f) <= rank && t.testOf(f, x, params) != nil
}

// holdsByCensus evaluates a query at some elements without a pass over the string. It returns
// nil if there is no census, or if types do not settle the query.
func (q *Query) holdsByCensus(ctx context.Context, elements []structure.Element) (holds []bool, err error) {
	defer halt(&err)
	s := q.document.Structure()
	data, _ := s.OpenSection(censusSection)
	if data == nil || len(elements) > s.Size()/censusChunk || len(s.Relations()) > 1 {
		return nil, nil
	}
	t, err := NewTyper(ctx, s, isLetter, q.label)
	if err != nil {
		return nil, err
	}
	params, ok := t.parametersOf(q.formula)
	whole := t.testOf(q.formula, q.vars[0], params)
	if !ok || whole == nil {
		return nil, nil
	}
	types, err := t.Types(ctx, whole.rank, elements, params)
	if errors.Is(err, ErrTooManyTypes) {
		return nil, nil
	}
	return lists.Map(types, func(a Type) bool { return t.passes(a, whole) }), err
}
