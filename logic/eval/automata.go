package eval

import (
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/mso"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// On a string or a tree, a formula with sets or order runs as an automaton, in
// linear time. The automaton in turn has this package evaluate its labels.

// Labeller returns the function with which package mso evaluates labels on s.
func Labeller(s *structure.Structure, options ...Option) mso.Labeller {
	return func(ctx context.Context, f logic.Formula, v logic.Var, elements []structure.Element) ([]bool, error) {
		q, err := Compile(s, f, []logic.Var{v}, options...)
		if err != nil {
			return nil, err
		}
		return q.HoldsAll(ctx, elements)
	}
}

// automaton returns f as an automaton over vars, or nil if it is not one.
func (r *resolver) automaton(f logic.Formula, vars []logic.Var) *mso.Query {
	labels, ok := mso.Applies(r.s, f)
	if !ok {
		return nil
	}
	inherited := *r.settings
	inherited.enclosing = r.enclosing
	inherit := func(s *settings) { *s = inherited }
	for _, v := range logic.FreeVars(f) {
		r.variable(v) // fails if it is not bound
	}
	for _, label := range labels { // a mistake in one is found now
		abort.Must(Compile(r.s, label, logic.FreeVars(label), inherit))
	}
	return abort.Must(mso.Compile(r.s, f, vars, Labeller(r.s, inherit)))
}

// asAutomaton returns the test of a quantified formula that an automaton runs, or nil.
func (r *resolver) asAutomaton(f logic.Formula) *cond {
	in, isIn := f.(logic.In)
	if _, body := logic.Binding(f); body == nil && !isIn || document.Of(r.s) == nil {
		return nil
	} else if isIn {
		abort.Errorf("%s: bind %s with \"exists set\" or \"forall set\"", in, in.Set)
	}
	vars := logic.FreeVars(f)
	if q := r.automaton(f, vars); q != nil {
		return r.accepted(q, lists.Map(vars, r.variable))
	}
	if logic.Is[logic.ExistsSet](f) || logic.Is[logic.ForallSet](f) {
		abort.Errorf("%.300s is not MSO: inside a set quantifier, a set stands only after \"in\" and outside counts, "+
			"a threshold is at most 16, and only order, succ, child, next and equality relate two elements", f)
	}
	return nil
}

func (r *resolver) accepted(q *mso.Query, args slots) *cond {
	return r.register(&cond{kind: condOpaque, free: union(slices.Clone(args)), effort: 8, test: func(m *machine) bool {
		return abort.Must(q.Holds(m.ctx, lists.Map(args, func(s slot) structure.Element { return m.env[s] })))
	}})
}
