package prolog

import (
	"fmt"
	"strconv"
)

// truth is the value of the condition of an :- if. With this order, and is min and or is max.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

// condition is an :- if whose :- endif has not come yet.
type condition struct {
	at      place
	current truth // whether the current branch is read, given the outer ones
	left    truth // whether a later one can be
}

func isConditional(t *term) bool {
	return t.is("if", 1) || t.is("elif", 1) || t.is("else", 0) || t.is("endif", 0)
}

// taken tells whether the clauses at this point belong to the program.
func (r *reader) taken() truth {
	if len(r.conditions) == 0 {
		return yes
	}
	return r.conditions[len(r.conditions)-1].current
}

// branch follows a directive of conditional compilation.
func (r *reader) branch(t *term, at place) error {
	if t.name == "if" {
		r.conditions = append(r.conditions, condition{at: at, left: r.taken()})
	}
	last := len(r.conditions) - 1
	switch {
	case last < 0:
		return fmt.Errorf("%s: this :- %s has no :- if", at, t.name)
	case t.name == "endif":
		r.conditions = r.conditions[:last]
		return nil
	}
	holds, c := yes, &r.conditions[last]
	if t.name != "else" {
		holds = r.decide(t.args[0])
	}
	c.current, c.left = min(c.left, holds), min(c.left, -holds)
	return nil
}

// decide evaluates the conditions that need no running Prolog.
func (r *reader) decide(t *term) truth {
	switch {
	case t.is("true", 0):
		return yes
	case t.is("false", 0), t.is("fail", 0):
		return no
	case t.isNegation():
		return -r.decide(t.args[0])
	case t.is(",", 2):
		return min(r.decide(t.args[0]), r.decide(t.args[1]))
	case t.is(";", 2):
		return max(r.decide(t.args[0]), r.decide(t.args[1]))
	case t.is("current_prolog_flag", 2) && t.args[0].is("dialect", 0) && t.args[1].isGround():
		if t.args[1].is("swi", 0) {
			return yes
		}
		return no
	case t.is("current_predicate", 1) && t.args[0].is("/", 2):
		arity, err := strconv.Atoi(t.args[0].args[1].name)
		if err == nil && r.predicate(t.args[0].args[0].name, arity).defined {
			return yes
		}
	}
	return unknown
}
