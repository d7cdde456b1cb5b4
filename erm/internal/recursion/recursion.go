// Package recursion learns recursive definitions, and gives a name to what a
// formula says more than once.
//
// A definition is a list of clauses: bases, and steps that call the relation
// being defined. The learner chooses the skeleton of a step first, which is the
// joins that lead to the arguments of its calls. It unfolds that from a few
// examples into a graph of the tuples that they ask for. A base is then a set of
// nodes of the graph and a filter a set of its edges, so that thousands of them
// are scored by their own fixed points at little cost. No example need show a
// base case. Clauses are added greedily, and the whole is repeated with ever
// larger clauses. What is proposed is checked with package eval.
package recursion

import (
	"context"
	"slices"
	"strings"

	"folearn/erm/internal/objective"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// tie is by how many atoms a recursive answer may be dearer than the plain one, and still win.
const tie = 0.5

// Improve returns a recursive answer to p if it finds a better one than plain,
// and else plain, with its repeated parts named.
// Target is the name of the concept, if it has one, and starts that of its definition.
func Improve(ctx context.Context, p *learn.Problem, plain *learn.Hypothesis, target string) (*learn.Hypothesis, error) {
	if p.Logic != learn.Auto || p.Rank != learn.Unbounded || p.Partial != nil || ctx.Err() != nil {
		return plain, nil
	}
	if !slices.ContainsFunc(p.Structure.Relations(), func(r *structure.Relation) bool { return r.Arity() > 1 }) {
		return plain, nil
	}
	name := freshName(p.Structure, plain.Definitions, strings.TrimPrefix(target+"_rec", "_"))
	found, err := better(ctx, p, plain, name)
	switch {
	case ctx.Err() != nil && found == nil:
		cut := *plain
		cut.Complete = false
		return &cut, nil
	case err != nil:
		return nil, err
	case found != nil:
		return found, nil
	}
	return nameRepeats(p, plain), nil
}

// better returns a recursive answer that is better than plain, or nil.
func better(ctx context.Context, p *learn.Problem, plain *learn.Hypothesis, name string) (*learn.Hypothesis, error) {
	accepted, err := p.Accepted(ctx, plain)
	if err != nil {
		return nil, err
	}
	o := objective.New(p)
	r := newPlainAnswer(plain, accepted, o)
	allowed := r.allowance(p, o)
	if allowed < leastWork {
		return nil, nil
	}
	l := newLearner(p, name, &work{ctx: ctx, limit: allowed})
	l.compete(r)
	if l.best == nil {
		return nil, nil
	}
	if !l.best.isDirect(p.Sample.Arity) || l.best.isNegated {
		name = freshName(p.Structure, plain.Definitions, "helper")
	}
	f, d := l.best.write(p.Structure, name, p.Sample.Arity)
	_, names := logic.LiftParameters(logic.And{f, d.Body})
	isTooLong := p.MaxSize > 0 && logic.Size(f)+logic.Size(d.Body) > p.MaxSize
	if isTooLong || p.Params != learn.Unbounded && len(names) > p.Params {
		return nil, nil
	}
	if accepted, err = p.Holds(context.WithoutCancel(ctx), f, d); err != nil {
		return nil, err
	}
	tally := o.Tally(bitset.Of(accepted))
	// Only a definition with no error gets its call for nothing.
	bits := r.atomBits * (l.best.price() - tie + float64(oneIf(tally.Errors() > 0)))
	if score(o, bits, tally) > score(o, plain.Bits, r.tally) {
		return nil, nil
	}
	return &learn.Hypothesis{
		Formula: f, Definitions: append(slices.Clip(plain.Definitions), d), Accepted: accepted, Bits: bits,
		Alternatives: append(slices.Clip(plain.Alternatives), f),
		Complete:     plain.Complete && ctx.Err() == nil, Work: plain.Work,
	}, nil
}

// score is that of the default search, with its preference for labels without noise.
func score(o *objective.Objective, bits float64, t objective.Tally) float64 {
	return tuning.FormulaWeight*bits + o.Bits(t) + tuning.CleanBits*float64(oneIf(t.Errors() > 0))
}
