// Package template finds the best parameters for a given formula of FO, FOCN
// or FOWA.
//
// Where the formula joins a parameter to the example by a chain of facts, only
// the examples' surroundings are read: an element can change the labels of the
// examples near it alone, which also bounds what it can gain. Any other
// parameter ranges over the whole structure.
package template

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/internal/erm/ballot"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// Learn returns template with its parameters y1, y2, ... replaced by elements
// of least cost. Its other free variables are those of learn.Variables. The
// bounds and the logic of p play no part. If ctx is cancelled, Learn returns
// the best choice so far.
func Learn(ctx context.Context, p *learn.Problem, template logic.Formula) (*learn.Hypothesis, error) {
	l := &learner{
		s: p.Structure, template: template, examples: learn.Variables(p.Sample.Arity), box: ballot.New(p.Sample, p.Cost),
	}
	if err := l.compile(); err != nil {
		return nil, err
	}
	if err := l.findCandidates(ctx); err != nil {
		return nil, err
	}
	best, floor, err := l.search(ctx, p)
	if err != nil {
		return nil, err
	}
	names := map[logic.Var]logic.Term{}
	for i, y := range l.params {
		names[y] = logic.Text(l.s.Name(best.Params[i]))
	}
	done := floor == best.Cost
	return &learn.Hypothesis{
		Formula: logic.Substitute(template, names), Complete: done, Optimal: done, Floor: l.box.Floor(floor),
	}, nil
}

type learner struct {
	s                *structure.Structure
	template         logic.Formula
	examples, params []logic.Var
	box              *ballot.Box
	query            *eval.Query

	candidates []*candidates // by parameter
	farCosts   []int64       // by point, where all parameters are far from it
	farCost    int64
}

func (l *learner) compile() (err error) {
	for _, v := range logic.FreeVars(l.template) {
		switch {
		case slices.Contains(l.examples, v):
		case strings.TrimRight(string(v), "0123456789") == "y":
			l.params = append(l.params, v)
		default:
			return fmt.Errorf("the template's variable %s is neither one of the examples' %v nor a parameter such as y1",
				v, l.examples)
		}
	}
	if len(l.params) > 0 && l.s.Size() == 0 {
		return errors.New("the structure has no element to serve as a parameter")
	}
	l.query, err = eval.Compile(l.s, l.template, slices.Concat(l.examples, l.params))
	return err
}

func (l *learner) findCandidates(ctx context.Context) error {
	anchors := findAnchors(l.s, l.template, l.examples, l.params)
	l.farCosts = make([]int64, len(l.box.Points))
	if len(l.params) > 0 && len(anchors.radius) == len(l.params) {
		query, err := eval.Compile(l.s, anchors.far, l.examples)
		if err != nil {
			return err
		}
		accepted, err := query.HoldsAll(context.WithoutCancel(ctx), l.box.Tuples())
		if err != nil {
			return err
		}
		for i, p := range l.box.Points {
			l.farCosts[i] = p.CostOf(accepted[i])
			l.farCost += l.farCosts[i]
		}
	}
	for _, y := range l.params {
		var c *candidates
		if radius, ok := anchors.radius[y]; ok {
			c = l.nearCandidates(ctx, radius)
		}
		if c == nil {
			c = l.allCandidates(ctx, y)
		}
		l.candidates = append(l.candidates, c)
	}
	return nil
}

// gain returns the most that a parameter can save with its candidates from one on.
func (l *learner) gain(param, from int) int64 {
	switch c := l.candidates[param]; {
	case c.near == nil:
		return l.farCost
	case from < len(c.near):
		return c.near[from].gain
	}
	return 0
}

// bound returns the least cost if the first parameters take the candidates of
// path, and the next takes one from a candidate on.
func (l *learner) bound(path []int, from int) int64 {
	gained := l.gain(len(path), from)
	for param, i := range path {
		gained += l.gain(param, i)
	}
	for param := len(path) + 1; param < len(l.params); param++ {
		gained += l.gain(param, 0)
	}
	return max(0, l.farCost-gained)
}

// appendElements appends the elements of one candidate for each parameter.
func (l *learner) appendElements(elements []structure.Element, chosen []int) []structure.Element {
	for param, i := range chosen {
		elements = append(elements, l.candidates[param].elements[i])
	}
	return elements
}

// search returns the best choice that it found, and a proved floor on the cost.
func (l *learner) search(ctx context.Context, p *learn.Problem) (best ballot.Choice, floor int64, err error) {
	if best, err = l.firstChoice(context.WithoutCancel(ctx)); err != nil || len(l.params) == 0 {
		return best, best.Cost, err
	}
	if ctx.Err() != nil {
		return best, 0, nil
	}
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	search := l.newSearch(running, fail, p.Workers())
	bestAndFloor := func(o shard.Outcome) (now ballot.Choice, floor int64) {
		now = best
		if o.Path != nil {
			now = ballot.Choice{Params: l.appendElements(nil, o.Path), Cost: o.Cost}
		}
		if o.Complete {
			return now, now.Cost
		}
		return now, min(now.Cost, l.bound(nil, o.Done))
	}
	search.Limit = best.Cost
	search.Report = func(o shard.Outcome) {
		now, floor := bestAndFloor(o)
		p.Report(learn.Progress{
			Stage: search.Stage, Done: int64(o.Done), Total: int64(len(l.candidates[0].elements)),
			Errors: l.box.Errors(now.Cost), Floor: l.box.Floor(floor),
		})
	}
	search.Report(shard.Outcome{})
	best, floor = bestAndFloor(p.Search(running, search))
	if ctx.Err() != nil {
		return best, floor, nil
	}
	return best, floor, context.Cause(running)
}

// newSearch returns the search in which a path has one candidate for each parameter.
func (l *learner) newSearch(ctx context.Context, fail func(error), workers int) *shard.Search {
	scorers := make([]*scorer, workers)
	return &shard.Search{
		Stage: fmt.Sprintf("trying %d elements as %s", len(l.candidates[0].elements), l.params[0]),
		Depth: len(l.params), Grain: 16 * len(l.params) * len(l.params), Workers: workers, Bound: l.bound,
		Errors:   l.box.Errors,
		Branches: func(path []int) (from, to int) { return 0, len(l.candidates[len(path)].elements) },
		Score: func(worker int, path []int, limit int64) int64 {
			if scorers[worker] == nil {
				scorers[worker] = &scorer{learner: l, ctx: ctx, fail: fail, near: ballot.NewSet(len(l.box.Points))}
			}
			return scorers[worker].score(path, limit)
		},
	}
}

// firstChoice scores the first candidate of each parameter.
func (l *learner) firstChoice(ctx context.Context) (choice ballot.Choice, err error) {
	choice.Params = l.appendElements(nil, make([]int, len(l.params)))
	var tuples []structure.Element
	for _, p := range l.box.Points {
		tuples = append(append(tuples, p.Tuple...), choice.Params...)
	}
	accepted, err := l.query.HoldsAll(ctx, tuples)
	if err != nil {
		return choice, err
	}
	choice.Cost = l.box.CostOf(accepted)
	return choice, nil
}
