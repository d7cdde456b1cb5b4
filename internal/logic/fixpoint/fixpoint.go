// Package fixpoint writes recursive definitions as rules that use each other
// without negation. The evaluator and the exports all start from this form, and
// a definition that has none has no least fixed point to rely on.
package fixpoint

import (
	"math"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
)

// Predicate holds of the values of Vars for which one of its rules holds.
type Predicate struct {
	// Definition is the number of the definition that the predicate is, or is a part of.
	Definition int
	IsPart     bool
	Vars       []logic.Var
	Rules      []Rule
}

// Rule holds if some values of Vars satisfy all its conditions, calls and quorums.
type Rule struct {
	Vars       []logic.Var
	Conditions []logic.Formula // they use no definition of the cycle
	Calls      []Call
	Quorums    []Quorum
}

// Call says that a predicate holds of some elements.
type Call struct {
	Predicate *Predicate
	Args      []logic.Term
}

// Quorum says that Call holds for at least N of the tuples Vars that satisfy
// Guard or, with AllBut, for all but at most N of them. A forall is all but 0.
type Quorum struct {
	Vars   []logic.Var
	Guard  logic.Formula // it uses no definition of the cycle
	Call   Call
	N      int
	AllBut bool
}

// Of returns the predicates of the cycle of definition i: first one for each
// of its definitions, and then their parts. It returns none if i is not recursive.
func Of(scope *logic.Scope, i int) (predicates []*Predicate, err error) {
	defer abort.Catch(&err)
	w := &writer{scope: scope, cycle: scope.Cycle(i)}
	for _, member := range w.cycle {
		w.predicates = append(w.predicates, &Predicate{Definition: member, Vars: scope.Definitions[member].Vars})
	}
	for k, member := range w.cycle {
		d := scope.Definitions[member]
		w.enclosing = member
		rules := w.rules(logic.RenameApart(bodyOf(d), d.Vars...))
		w.predicates[k].Rules = rules
	}
	return w.predicates, nil
}

// Check says why one of the definitions has no least fixed point to rely on, or returns nil.
func Check(scope *logic.Scope) error {
	for i := range scope.Definitions {
		if _, err := Of(scope, i); err != nil {
			return err
		}
	}
	return nil
}

// bodyOf returns the body of a definition, and writes a closure as a recursion.
func bodyOf(d logic.Definition) logic.Formula {
	if d.Body != nil {
		return d.Body
	}
	atom := func(name string, vars ...logic.Var) logic.Formula {
		return logic.Atom{Relation: name, Args: logic.Terms(vars...)}
	}
	x, y, z := d.Vars[0], d.Vars[len(d.Vars)-1], logic.Var("z")
	for slices.Contains(d.Vars, z) {
		z += "'"
	}
	further := logic.Exists{Vars: []logic.Var{z}, Body: logic.And{atom(d.Closure, x, z), atom(d.Name, z, y)}}
	return logic.Or{atom(d.Closure, x, y), further}
}

// writer turns the definitions of one cycle into rules.
type writer struct {
	scope      *logic.Scope
	cycle      []int
	enclosing  int // the definition that is being written
	predicates []*Predicate
}

// member returns the place in the cycle of the definition that an atom names, or -1.
func (w *writer) member(a logic.Atom) int {
	return slices.Index(w.cycle, w.scope.Find(a.Relation, len(a.Args), w.enclosing))
}

// firstCall returns an atom of f that names a definition of the cycle, or nil.
func (w *writer) firstCall(f logic.Formula) logic.Formula {
	for atom := range logic.All[logic.Atom](f) {
		if w.member(atom) >= 0 {
			return atom
		}
	}
	return nil
}

func (w *writer) hasNoCall(f logic.Formula) bool { return w.firstCall(f) == nil }

func (w *writer) fail(f logic.Formula, fault string) {
	name := logic.QuoteName(w.scope.Definitions[w.enclosing].Name)
	abort.Errorf("the definition of %s is recursive through %s, which %s", name, w.firstCall(f), fault)
}

// rules returns one rule for each disjunct of f.
func (w *writer) rules(f logic.Formula) []Rule {
	return lists.Map(conjuncts(not(f)), func(denied logic.Formula) (r Rule) {
		w.add(&r, not(denied))
		return r
	})
}

func not(f logic.Formula) logic.Formula {
	if negation, ok := f.(logic.Not); ok {
		return negation.Body
	}
	return logic.Not{Body: f}
}

// conjuncts splits f, through negations and implications too.
func conjuncts(f logic.Formula) []logic.Formula {
	parts, _ := f.(logic.And)
	if negation, ok := f.(logic.Not); ok {
		switch denied := negation.Body.(type) {
		case logic.Not:
			parts = logic.And{denied.Body}
		case logic.Or:
			parts = lists.Map(denied, not)
		case logic.Implies:
			parts = logic.And{denied.If, not(denied.Then)}
		}
	}
	if len(parts) == 0 {
		return []logic.Formula{f}
	}
	return slices.Concat(lists.Map(parts, conjuncts)...)
}

func (w *writer) add(r *Rule, f logic.Formula) {
	for _, part := range conjuncts(f) {
		if w.hasNoCall(part) {
			r.Conditions = append(r.Conditions, part)
		} else if negation, ok := part.(logic.Not); ok {
			w.addLiteral(r, negation.Body, false)
		} else {
			w.addLiteral(r, part, true)
		}
	}
}

// addLiteral adds the claim that f has the truth value holds, which is no conjunction.
func (w *writer) addLiteral(r *Rule, f logic.Formula, holds bool) {
	switch f := f.(type) {
	case logic.Atom:
		if !holds {
			w.fail(f, "stands under an odd number of negations, so there may be no least fixed point")
		} else if w.member(f) < 0 {
			w.fail(f, insideTerm)
		}
		r.Calls = append(r.Calls, w.call(f))
	case logic.And:
		r.Calls = append(r.Calls, w.call(not(f)))
	case logic.Or, logic.Implies:
		r.Calls = append(r.Calls, w.call(f))
	case logic.Exists:
		w.addCount(r, f.Vars, f.Body, 1, holds)
	case logic.Forall:
		w.addCount(r, f.Vars, not(f.Body), 1, !holds)
	case logic.Threshold:
		if f.Op <= logic.Ne {
			w.fail(f, "stands under an exact count; only exists>=N and exists<=N keep a least fixed point")
		}
		if f.N < math.MaxInt && (f.Op == logic.Gt || f.Op == logic.Le) {
			f.N++
		}
		w.addCount(r, f.Vars, f.Body, max(f.N, 0), holds == (f.Op >= logic.Gt))
	case logic.Iff:
		w.fail(f, "stands beside <-> and so is both negated and not")
	case logic.ExistsSet, logic.ForallSet:
		w.fail(f, "stands under a set quantifier")
	default:
		w.fail(f, insideTerm)
	}
}

const insideTerm = "stands inside a count or another term; write a threshold as exists>=N"

// addCount adds the claim that at least n tuples satisfy body or, unless holds, that fewer do.
func (w *writer) addCount(r *Rule, vars []logic.Var, body logic.Formula, n int, holds bool) {
	if holds && n == 1 {
		r.Vars = append(r.Vars, vars...)
		w.add(r, body)
		return
	}
	parts := conjuncts(body)
	q := Quorum{Vars: vars, Guard: logic.Conjoin(lists.Filter(parts, w.hasNoCall)...), N: n, AllBut: !holds}
	rest := logic.Conjoin(slices.DeleteFunc(parts, w.hasNoCall)...)
	if q.AllBut {
		q.N, rest = n-1, not(rest)
	}
	q.Call = w.call(rest)
	r.Quorums = append(r.Quorums, q)
}

// call returns a call that holds where f does.
func (w *writer) call(f logic.Formula) Call {
	if atom, ok := f.(logic.Atom); ok && w.member(atom) >= 0 {
		return Call{w.predicates[w.member(atom)], atom.Args}
	}
	part := &Predicate{Definition: w.enclosing, IsPart: true, Vars: logic.FreeVars(f)}
	w.predicates = append(w.predicates, part)
	part.Rules = w.rules(f)
	return Call{part, logic.Terms(part.Vars...)}
}
