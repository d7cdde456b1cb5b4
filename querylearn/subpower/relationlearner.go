package subpower

// The three ways to teach a Learner, each ending in a definition over the language.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/internal/oracle"
	"folearn/internal/sat"
	"folearn/logic"
)

// A RelationLearner learns relations that its edge operation preserves.
type RelationLearner struct {
	Edge *Edge
	// Language, if set, is the one to define the relations over. Edge must preserve it.
	Language *Language
}

// A LearnedRelation is a relation with what it took to learn it.
type LearnedRelation struct {
	Relation  *Representation
	Variables []logic.Var
	// Formula is primitive positive. If the language gives none, it is nil and Undefined says why.
	Formula   logic.Formula
	Undefined error
	// Queries counts the equivalence queries, which never pass Bound.
	Queries, Bound int
	// Closed is false if Relation may lack tuples that the examples generate.
	Closed bool
	// Conflicts holds the lines of the negative examples that are in Relation.
	Conflicts []int
}

// FromExamples learns the least relation that holds the positive examples.
func (p RelationLearner) FromExamples(ctx context.Context, x *Examples) (*LearnedRelation, error) {
	if len(x.Tuples) == 0 {
		return nil, errors.New("there are no examples")
	}
	learner, err := NewLearner(p.Edge, len(x.Tuples[0]))
	if err != nil {
		return nil, err
	}
	var positive []Tuple
	for i, t := range x.Tuples {
		if x.Positive[i] {
			positive = append(positive, t)
		}
	}
	if err := learner.Add(ctx, positive...); err != nil {
		return nil, err
	}
	l := &LearnedRelation{Relation: learner.Hypothesis(), Variables: asVariables(x.Columns)}
	if l.Closed, err = learner.Close(ctx); err != nil {
		return nil, err
	}
	if err := p.define(ctx, l, true); err != nil {
		return nil, err
	}
	for i, t := range x.Tuples {
		if !x.Positive[i] && ctx.Err() == nil && l.Relation.Contains(t) {
			l.Conflicts = append(l.Conflicts, x.Lines[i])
		}
	}
	return l, ctx.Err()
}

// asVariables returns nil if the header does not serve as variables.
func asVariables(header []string) (vars []logic.Var) {
	for _, name := range header {
		if logic.QuoteName(name) != name || slices.Contains(vars, logic.Var(name)) {
			return nil
		}
		vars = append(vars, logic.Var(name))
	}
	return vars
}

// FromFormula learns, by equivalence queries, the relation that [Language.Relation] gives for f.
func (p RelationLearner) FromFormula(ctx context.Context, f logic.Formula) (*LearnedRelation, error) {
	if p.Language == nil {
		return nil, errors.New("a formula needs a constraint language")
	}
	target, err := p.Language.Relation(ctx, p.Edge, f)
	if err != nil {
		return nil, err
	}
	learner, err := NewLearner(p.Edge, target.Arity())
	if err != nil {
		return nil, err
	}
	if err := learner.learnFromTarget(ctx, target); err != nil {
		return nil, err
	}
	l := &LearnedRelation{Relation: learner.Hypothesis(), Variables: logic.FreeVars(f), Queries: learner.Queries,
		Bound: learner.Bound(), Closed: true}
	return l, p.define(ctx, l, false)
}

// A Program is a shell Command that answers questions, with a writer for its
// Stderr and a Timeout for each answer, by default a minute.
type Program = oracle.Program

// FromProgram learns from a program that reads each hypothesis as one line of
// JSON, and answers yes or a tuple that is missing.
func (p RelationLearner) FromProgram(ctx context.Context, program Program) (*LearnedRelation, error) {
	process, err := oracle.Start(ctx, program)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	ask := func(generators, tuples []Tuple, whole *Representation) (Tuple, error) {
		answer, err := process.Ask(map[string]any{"generators": generators, "tuples": tuples, "representation": whole})
		if err != nil {
			return nil, err
		}
		return parseAnswer(answer, p.Edge.size())
	}
	// The first hypothesis is empty, and its counterexample gives the arity.
	first, err := ask([]Tuple{}, []Tuple{}, nil)
	if err != nil {
		return nil, err
	}
	learner, err := NewLearner(p.Edge, max(1, len(first)))
	if err == nil && first != nil {
		if err = learner.Add(ctx, first); err == nil {
			err = learner.Ask(ctx, func(_ context.Context, h *Representation) (Tuple, error) {
				return ask(h.Generators(), h.Listed(), h)
			})
		}
	}
	if err != nil {
		return nil, err
	}
	l := &LearnedRelation{
		Relation: learner.Hypothesis(), Queries: learner.Queries + 1, Bound: learner.Bound(), Closed: true,
	}
	return l, p.define(ctx, l, false)
}

// parseAnswer returns nil for yes, or else a counterexample, whose values are numbers as in the hypothesis.
func parseAnswer(answer string, size int) (Tuple, error) {
	if strings.EqualFold(strings.Trim(answer, `"`), "yes") {
		return nil, nil
	}
	var t Tuple
	for cell := range strings.FieldsFuncSeq(answer, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("[](),", r)
	}) {
		if t == nil && strings.EqualFold(cell, "no") {
			continue
		}
		a, err := element(cell, size, nil)
		if err != nil {
			return nil, fmt.Errorf("the oracle answered %.60q: %w", answer, err)
		}
		t = append(t, a)
	}
	if t == nil {
		return nil, fmt.Errorf("the oracle answered %.60q: expected yes, or a tuple such as [0, 1, 1]", answer)
	}
	return t, nil
}

// define adds the formula. Only a relation from examples may grow to one that the language defines.
func (p RelationLearner) define(ctx context.Context, l *LearnedRelation, mayGrow bool) error {
	for v := len(l.Variables); v < l.Relation.Arity(); v++ {
		l.Variables = append(l.Variables, logic.Var(fmt.Sprint("x", v+1)))
	}
	if p.Language == nil {
		return nil
	}
	f, defined, err := p.Language.Define(ctx, l.Relation, l.Variables)
	switch {
	case errors.Is(err, errNoDefinition) || errors.Is(err, sat.ErrTooLarge):
		l.Undefined = errNoDefinition
	case err != nil:
		return err
	case !mayGrow && !defined.Within(l.Relation):
		l.Undefined = errors.New("no primitive positive formula over the language defines the relation")
	default:
		l.Formula, l.Relation, l.Closed = f, defined, true
	}
	l.Relation.Names = p.Language.Names
	return nil
}

// Listed returns all tuples of r, or nil if they hold more than 100,000 values.
func (r *Representation) Listed() []Tuple {
	const mostValues = 100_000
	tuples := []Tuple{}
	for t := range r.All() {
		tuples = append(tuples, t)
		if len(tuples)*len(t) > mostValues {
			return nil
		}
	}
	return tuples
}
