// Package datalog applies Datalog rules with comparisons and negation.
//
// Evaluation is semi-naive: each round joins only with what the last round
// found, along hash indexes, so no derivation is made twice. The caller sorts
// the rules into strata.
package datalog

import (
	"slices"

	"folearn/structure"
)

// Rule derives its head wherever all goals of its body hold.
type Rule struct {
	Head      Atom
	Body      []Goal
	Variables int // they count from 0
}

// Goal is an Atom, Equal, Differ, Compare or Not.
type Goal interface {
	// variables appends the variables that occur in the goal.
	variables([]int) []int
}

// Arg is a constant or, if Constant is nil, a variable.
type Arg struct {
	Variable int
	Constant *structure.Element
}

// Atom holds of the tuples of a table.
type Atom struct {
	Table *Table
	Args  []Arg
}

// Equal holds of one element twice. Either side can give the other its value.
type Equal struct{ Left, Right Arg }

// Differ holds of two different elements.
type Differ struct{ Left, Right Arg }

// Compare compares numbers, with an operator spelled as in Prolog. It fails
// where an element is no number.
type Compare struct {
	Operator    string
	Left, Right Expression
}

// Not holds where its goals cannot all hold, for any values of the variables
// that occur only inside negations.
type Not []Goal

func appendVariables(vars []int, args ...Arg) []int {
	for _, arg := range args {
		if arg.Constant == nil {
			vars = append(vars, arg.Variable)
		}
	}
	return vars
}

func (g Atom) variables(vars []int) []int    { return appendVariables(vars, g.Args...) }
func (g Equal) variables(vars []int) []int   { return appendVariables(vars, g.Left, g.Right) }
func (g Differ) variables(vars []int) []int  { return appendVariables(vars, g.Left, g.Right) }
func (g Compare) variables(vars []int) []int { return g.Left.variables(g.Right.variables(vars)) }

func (g Not) variables(vars []int) []int {
	for _, goal := range g {
		vars = goal.variables(vars)
	}
	return vars
}

// Unbound returns a variable that makes the rule unsafe, if there is one: the
// head or a test needs its value, and no positive goal gives it one.
func (r Rule) Unbound() (variable int, found bool) {
	bound := make(bindings, r.Variables)
	if v, found := bound.unboundIn(r.Body); found {
		return v, true
	}
	return bound.firstUnbound(r.Head)
}

// bindings tells which variables have a value.
type bindings []bool

func (b bindings) has(arg Arg) bool { return arg.Constant != nil || b[arg.Variable] }

func (b bindings) firstUnbound(g Goal) (variable int, found bool) {
	for _, v := range g.variables(nil) {
		if !b[v] {
			return v, true
		}
	}
	return 0, false
}

// bind adds the variables to which g can give values, and reports whether any was new.
func (b bindings) bind(g Goal) bool {
	_, isAtom := g.(Atom)
	if equal, ok := g.(Equal); !isAtom && (!ok || !b.has(equal.Left) && !b.has(equal.Right)) {
		return false
	}
	_, changed := b.firstUnbound(g)
	for _, v := range g.variables(nil) {
		b[v] = true
	}
	return changed
}

// bindAll adds the variables to which a conjunction gives values.
func (b bindings) bindAll(goals []Goal) {
	for changed := true; changed; {
		changed = false
		for _, g := range goals {
			changed = b.bind(g) || changed
		}
	}
}

func (b bindings) unboundIn(goals []Goal) (variable int, found bool) {
	b.bindAll(goals)
	for _, g := range goals {
		if not, ok := g.(Not); ok {
			variable, found = slices.Clone(b).unboundIn(not)
		} else {
			variable, found = b.firstUnbound(g)
		}
		if found {
			return variable, true
		}
	}
	return 0, false
}
