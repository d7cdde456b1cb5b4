package exact

import (
	"context"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/erm/ballot"
	"folearn/internal/erm/majority"
	"folearn/internal/logic/forms"
	"folearn/logic"
)

// write returns a formula that costs l.best: the rule, or the vote written as
// a rule with exceptions. It finishes even if ctx is cancelled.
func (l *learner) write(ctx context.Context) (logic.Formula, error) {
	if l.vote == nil {
		return l.rule.formula, nil
	}
	v := voteWith(context.WithoutCancel(ctx), l.vote.typer, l.vote.rank, l.box.Points, l.vote.Params)
	r, err := l.ruleFor(ctx, v)
	if err != nil {
		return nil, err
	}
	terms := logic.Terms(learn.Variables(l.arity)...)
	for _, e := range l.vote.Params {
		terms = append(terms, logic.Text(l.structure.Name(e)))
	}
	separate := func(among func(point int) bool) logic.Formula {
		yes, no := v.Sides(among)
		return l.vote.typer.Separate(yes, no, terms)
	}
	formula := separate(majority.All)
	if _, constant := r.formula.(logic.Truth); !constant {
		settleTies(v, r.accepts)
		accepted := separate(func(i int) bool { return r.accepts[i] })
		rejected := separate(func(i int) bool { return !r.accepts[i] })
		if patched := forms.IfThenElse(r.formula, accepted, rejected); logic.Size(patched) <= logic.Size(formula) {
			formula = patched
		}
	}
	return logic.Simplify(formula), nil
}

// ruleFor returns a rule whose parameters the bound allows beside the vote's.
func (l *learner) ruleFor(ctx context.Context, v *partition) (rule, error) {
	named := slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.rule.params, l.vote.Params))))
	if len(named) <= l.params {
		return l.rule, nil
	}
	voted := learn.Sample{Arity: l.arity, Elements: l.box.Tuples()}
	for i := range l.box.Points {
		voted.Positive = append(voted.Positive, v.At(i).For > v.At(i).Against)
	}
	return l.searchRule(ctx, voted, l.params-len(l.vote.Params))
}

// settleTies decides the ties that a rule cuts in two, since their halves must not go different ways.
func settleTies(v *partition, accepts []bool) {
	labels := map[int32]bool{}
	for i, block := range v.BlockOf {
		if label, ok := labels[block]; ok && label != accepts[i] && v.At(i).For == v.At(i).Against {
			v.Votes[block] = ballot.Votes{Against: 1}
		}
		labels[block] = accepts[i]
	}
}
