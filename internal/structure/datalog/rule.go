// Package datalog applies Datalog rules with tests and negation.
//
// Evaluation is semi-naive: each round joins only with what the last round
// found, along hash indexes, so no derivation is made twice. The caller sorts
// the rules into strata.
//
// Package eval has least fixed points too, but works from one tuple outwards.
// For whole recursive relations this engine is several times faster.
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

// Goal is an Atom, Equal, Differ, Test or Not.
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

// Test is a condition that the caller decides, such as a comparison of numbers.
type Test struct {
	Variables []int // those that must have values first
	Steps     int   // its cost, in rows looked at
	Holds     func(byVariable []structure.Element) bool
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

func (g Atom) variables(vars []int) []int   { return appendVariables(vars, g.Args...) }
func (g Equal) variables(vars []int) []int  { return appendVariables(vars, g.Left, g.Right) }
func (g Differ) variables(vars []int) []int { return appendVariables(vars, g.Left, g.Right) }
func (g Test) variables(vars []int) []int   { return append(vars, g.Variables...) }

func (g Not) variables(vars []int) []int {
	for _, goal := range g {
		vars = goal.variables(vars)
	}
	return vars
}

// IsSafe reports whether positive goals give values to all variables of the head and of the tests.
func (r Rule) IsSafe() bool {
	bound := make(bindings, r.Variables)
	return bound.areSafe(r.Body) && bound.cover(r.Head)
}

// bindings tells which variables have a value.
type bindings []bool

func (b bindings) has(arg Arg) bool { return arg.Constant != nil || b[arg.Variable] }

// cover reports whether all variables of g have a value.
func (b bindings) cover(g Goal) bool {
	return !slices.ContainsFunc(g.variables(nil), func(v int) bool { return !b[v] })
}

// bind adds the variables to which g can give values, and reports whether any was new.
func (b bindings) bind(g Goal) bool {
	_, isAtom := g.(Atom)
	equal, isEqual := g.(Equal)
	copiesValue := isEqual && (b.has(equal.Left) || b.has(equal.Right))
	if !isAtom && !copiesValue {
		return false
	}
	changed := !b.cover(g)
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

func (b bindings) areSafe(goals []Goal) bool {
	b.bindAll(goals)
	return !slices.ContainsFunc(goals, func(g Goal) bool {
		if not, ok := g.(Not); ok {
			return !slices.Clone(b).areSafe(not)
		}
		return !b.cover(g)
	})
}
