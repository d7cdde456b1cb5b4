// Package hardness decides first-order sentences with a learner as its oracle.
// It follows the reduction by which van Bergerem, Grohe and Ritzert (2022) show
// that learning is at least as hard as model checking.
//
// To decide "exists x φ" it is enough to try one x of each type of φ's rank, and
// the number of types does not depend on the structure. Two elements have the
// same type just when no formula fits the two examples that label one of them
// true and the other false. So a learner that is fixed-parameter tractable
// would make model checking so.
//
// The elements chosen for outer quantifiers are the first places of both examples.
package hardness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/erm/exact"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// Call is one question to the learner.
type Call struct {
	Rank               int
	Positive, Negative []structure.Element // they differ in the last place only
	// Formula holds of Positive and not of Negative. It is nil if none of that rank does.
	Formula logic.Formula
}

// Options adjusts [Holds].
type Options struct {
	// Learner must return a formula with the fewest errors, and prove that. The default is [exact.Learn].
	Learner     func(context.Context, *learn.Problem) (*learn.Hypothesis, error)
	Definitions []logic.Definition
	Jobs        int // 0 means one goroutine per core

	// OnCall, if not nil, sees each call. OnTry sees each element that is tried
	// for a variable, as the last of the tuple. Both may keep their arguments.
	OnCall func(Call)
	OnTry  func(v logic.Var, tuple []structure.Element)
}

// Holds reports whether a first-order sentence is true in s. It evaluates only
// atoms itself, and calls the learner at most once for each element and type at
// each step.
func Holds(ctx context.Context, s *structure.Structure, sentence logic.Formula, o Options) (bool, error) {
	if free := logic.FreeVars(sentence); len(free) > 0 {
		return false, fmt.Errorf("model checking takes a sentence, and %s is free", free[0])
	}
	if _, beyond := logic.Classify(sentence); len(beyond) > 0 {
		return false, fmt.Errorf("the reduction is for first-order logic, and %.200s %s", beyond[0].Part, beyond[0].Why)
	}
	if o.Learner == nil {
		o.Learner = func(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
			return exact.Learn(ctx, p, exact.Options{AnyLength: o.OnCall == nil}) // or else nobody sees the formula
		}
	}
	// Mistakes are worded for the formula as it was typed.
	if _, err := eval.Compile(s, sentence, nil, eval.WithDefinitions(o.Definitions...)); err != nil {
		return false, err
	}
	s, sentence, err := reduct(ctx, s, sentence, o.Definitions)
	if err != nil {
		return false, err
	}
	c := checker{ctx: ctx, s: s, Options: o}
	holds := c.holds(sentence, nil, nil)
	return holds && c.err == nil, c.err
}

// A checker keeps its first error, and asks nothing after that.
type checker struct {
	Options
	ctx context.Context
	s   *structure.Structure
	err error
}

// holds evaluates f where vars have the values in tuple.
func (c *checker) holds(f logic.Formula, vars []logic.Var, tuple []structure.Element) bool {
	holds := func(part logic.Formula) bool { return c.holds(part, vars, tuple) }
	value := func(t logic.Term) structure.Element { return tuple[slices.Index(vars, t.(logic.Var))] }
	switch f := f.(type) {
	case logic.Not:
		return !holds(f.Body)
	case logic.And:
		return !slices.ContainsFunc(f, func(part logic.Formula) bool { return !holds(part) })
	case logic.Or:
		return slices.ContainsFunc(f, holds)
	case logic.Implies:
		return !holds(f.If) || holds(f.Then)
	case logic.Iff:
		return holds(f.Left) == holds(f.Right)
	case logic.Forall:
		return !holds(logic.Exists{Vars: f.Vars, Body: logic.Not{Body: f.Body}})
	case logic.Exists:
		if len(f.Vars) == 0 {
			return holds(f.Body)
		}
		return c.exists(append(slices.Clip(vars), f.Vars[0]), logic.Exists{Vars: f.Vars[1:], Body: f.Body}, tuple)
	case logic.Compare:
		return (value(f.Left) == value(f.Right)) == (f.Op == logic.Eq)
	case logic.Atom:
		args := lists.Map(f.Args, value)
		return c.s.Relation(f.Relation, len(args)).Holds(args)
	default: // the reduct of a first-order formula has no other kind
		return bool(f.(logic.Truth))
	}
}

// exists tries, for the last of vars, each element that the learner can tell from all that have failed.
func (c *checker) exists(vars []logic.Var, body logic.Formula, outer []structure.Element) bool {
	rank := logic.Rank(body)
	var failed [][]structure.Element
	for e := 0; e < c.s.Size() && c.err == nil; e++ {
		tuple := append(slices.Clip(outer), structure.Element(e))
		if slices.ContainsFunc(failed, func(old []structure.Element) bool { return !c.separates(rank, tuple, old) }) {
			continue
		}
		if c.OnTry != nil {
			c.OnTry(vars[len(outer)], tuple)
		}
		if c.holds(body, vars, tuple) {
			return true
		}
		failed = append(failed, tuple)
	}
	return false
}

func (c *checker) separates(rank int, positive, negative []structure.Element) bool {
	sample := learn.Sample{
		Arity: len(positive), Elements: slices.Concat(positive, negative), Positive: []bool{true, false},
	}
	h, err := c.Learner(c.ctx, &learn.Problem{Structure: c.s, Sample: sample, Logic: learn.FO, Rank: rank, Jobs: c.Jobs})
	c.err = cmp.Or(err, c.ctx.Err())
	if c.err == nil && !h.Optimal {
		c.err = errors.New("the learner did not prove its formula to be a best one")
	}
	if c.err != nil {
		return false
	}
	call := Call{Rank: rank, Positive: positive, Negative: negative}
	if h.Floor == 0 {
		call.Formula = h.Formula
	}
	if c.OnCall != nil {
		c.OnCall(call)
	}
	return h.Floor == 0
}
