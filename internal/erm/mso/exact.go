package mso

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/erm/exact"
	"folearn/erm/learn"
	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/internal/erm/majority"
	"folearn/internal/lists"
	"folearn/internal/logic/forms"
	automata "folearn/internal/logic/mso"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// The search for a short rule reads all of a document. Past mostSearched elements it gets only the
// letters within excerptReach of the examples, and on a tree it is left out.
const (
	mostSearched = 1 << 21
	excerptReach = 100
)

// exactRun holds one run of Exact. Its costs are net, as in package ballot.
type exactRun struct {
	problem      *learn.Problem
	typer        *automata.Typer
	box          *ballot.Box
	rank, params int
	slack        int64

	rule  *learn.Hypothesis // a short formula of the language
	vote  *vote             // if one beats the rule
	best  int64
	floor int64
}

// vote is the majority vote in the types of the points under some parameters.
type vote struct {
	rank   int
	params []structure.Element
	*majority.Vote[automata.Type]
}

// Exact returns a formula of least cost within the bounds of p, or with an error measure at most epsilon
// more: a majority vote in each MSO type, under the best parameters (Grohe, Löding and Ritzert;
// Grienenberger and Ritzert). If ctx is cancelled, it returns the best formula so far.
func Exact(ctx context.Context, p *learn.Problem, epsilon float64) (*learn.Hypothesis, error) {
	r := &exactRun{problem: p, box: ballot.New(p.Sample, p.Cost)}
	r.rank, r.params = exact.Bounds(p)
	r.slack = r.box.Slack(epsilon)
	if err := r.check(); err != nil {
		return nil, err
	}
	var err error
	r.typer, err = automata.NewTyper(context.WithoutCancel(ctx), p.Structure, r.isAtom, eval.Labeller(p.Structure))
	if err == nil {
		err = r.findRule(ctx)
	}
	if err == nil {
		err = r.optimise(ctx)
	}
	switch {
	case errors.Is(err, automata.ErrTooManyTypes):
		return nil, fmt.Errorf("exact learning in MSO at rank %d: %w; try a lower rank or fewer labels", r.rank, err)
	case err != nil && !errors.Is(err, ctx.Err()):
		return nil, err
	}
	h := &learn.Hypothesis{Formula: r.rule.Formula, Equivalent: r.rule.Equivalent}
	h.Complete, h.Floor = err == nil, r.box.Floor(r.floor)
	if r.vote != nil {
		h.Equivalent = ""
		if h.Formula, err = r.write(context.WithoutCancel(ctx)); err != nil {
			return nil, err
		}
	}
	h.Optimal = r.best == r.floor
	return h, nil
}

func (r *exactRun) check() error {
	switch d := document.Of(r.problem.Structure); {
	case d == nil:
		return automata.ErrNoDocument
	case r.problem.Sample.Arity != 1:
		return fmt.Errorf("an example for MSO is one position, node or string, not %d", r.problem.Sample.Arity)
	case ignoredSteps(d) != nil:
		return fmt.Errorf("exact learning in MSO needs the relation %s, so it cannot be ignored", ignoredSteps(d)[0])
	case r.problem.MaxSize > 0:
		return errors.New("exact learning in MSO takes no bound on the size of the formula")
	case r.problem.View != nil:
		return errors.New("exact learning needs one structure that all examples see")
	case r.rank > automata.MaxTypeRank || r.params > automata.MaxTypeParameters:
		return fmt.Errorf("exact learning in MSO goes up to rank %d and %d parameters; past that, give a template",
			automata.MaxTypeRank, automata.MaxTypeParameters)
	}
	return nil
}

// isAtom leaves out letter1, letter2 and so on, with which each of many strings would be its own label.
func (r *exactRun) isAtom(a *structure.Attribute) bool {
	if !document.Of(r.problem.Structure).IsTree() && strings.HasPrefix(a.Name(), document.Letter) {
		return a.Name() == document.Letter
	}
	return a.Name() == document.Tag || gaifman.IsAtomic(a)
}

// findRule starts from the better constant, or from the search's formula if that is in the language.
func (r *exactRun) findRule(ctx context.Context) error {
	var all ballot.Votes
	for _, point := range r.box.Points {
		all = all.Plus(point.Votes)
	}
	r.rule, r.best = &learn.Hypothesis{Formula: logic.Truth(all.For > all.Against)}, all.Cost()
	p := *r.problem
	p.Rank, p.Params = r.rank, r.params
	found, err := searchWithin(ctx, &p)
	if err != nil {
		return err
	}
	x := learn.Variables(1)[0]
	if len(forms.Named(p.Structure, found.Formula)) > r.params || !r.typer.Settles(found.Formula, x, r.rank) {
		return nil
	}
	query, err := eval.Compile(p.Structure, found.Formula, []logic.Var{x})
	if err != nil {
		return err
	}
	accepts, err := query.HoldsAll(context.WithoutCancel(ctx), r.box.Tuples())
	if err == nil && r.box.CostOf(accepts) < r.best {
		r.rule, r.best = found, r.box.CostOf(accepts)
	}
	return err
}

// searchWithin is [Learn], in a time that does not grow past that for mostSearched elements.
func searchWithin(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	s := p.Structure
	if s.Size() <= mostSearched {
		return Learn(ctx, p, nil)
	}
	letter := s.Attribute(document.Letter)
	if document.Of(s).Kind() != document.String || letter == nil || p.Sample.Len() > mostSearched/(2*excerptReach) {
		return &learn.Hypothesis{Formula: logic.Truth(false)}, nil
	}
	var kept []structure.Element
	var text []byte
	next := 0
	for _, e := range slices.Sorted(slices.Values(p.Sample.Elements)) {
		for next = max(next, int(e)-excerptReach); next < min(s.Size(), int(e)+excerptReach); next++ {
			code, _ := letter.Code(structure.Element(next))
			kept = append(kept, structure.Element(next))
			text = append(text, letter.Format(code)...)
		}
	}
	b, err := document.NewString(text)
	if err != nil {
		return nil, err
	}
	excerpt := *p
	if excerpt.Structure, err = b.Build(); err != nil {
		return nil, err
	}
	excerpt.Sample.Elements = lists.Map(p.Sample.Elements, func(e structure.Element) structure.Element {
		at, _ := slices.BinarySearch(kept, e)
		return structure.Element(at)
	})
	found, err := Learn(ctx, &excerpt, nil)
	if err != nil {
		return nil, err
	}
	lifted, _ := logic.LiftParameters(found.Formula)
	original := map[logic.Var]string{}
	for i, at := range forms.Named(excerpt.Structure, found.Formula) {
		original[logic.Var(fmt.Sprint("y", i+1))] = s.Name(kept[at])
	}
	return &learn.Hypothesis{Formula: logic.BindParameters(lifted, original)}, nil
}

// optimise lowers best until it is within the slack of the least. A lower rank is far cheaper, but
// proves nothing, so it serves only where it leaves no more than the slack.
func (r *exactRun) optimise(ctx context.Context) error {
	for rank := 0; rank <= r.rank && r.best > r.slack; rank++ {
		r.report(fmt.Sprintf("rank-%d types of %d examples", rank, len(r.box.Points)))
		if err := r.optimiseAt(ctx, rank); err != nil {
			return err
		}
	}
	r.floor = max(0, r.best-r.slack)
	return nil
}

func (r *exactRun) optimiseAt(ctx context.Context, rank int) error {
	if params := forms.Named(r.problem.Structure, r.rule.Formula); len(params) > 0 {
		if _, err := r.try(ctx, rank, params); err != nil || r.best <= r.slack {
			return err
		}
	}
	plain, err := r.try(ctx, rank, nil)
	if err != nil {
		return err
	}
	var mixed []automata.Vote // parameters only split types, so only those with both labels can gain
	for i, point := range r.box.Points {
		if plain.At(i).Cost() > 0 {
			mixed = append(mixed, automata.Vote{Element: point.Tuple[0], For: point.For, Against: point.Against})
		}
	}
	for count := 1; err == nil && count <= r.params && r.best > r.slack; count++ {
		limit := r.best - r.slack
		if rank < r.rank {
			limit = min(limit, r.slack+1)
		}
		r.report(fmt.Sprintf("choosing %d of %d elements at rank %d", count, r.problem.Structure.Size(), rank))
		var found automata.Choice
		found, err = r.typer.BestParameters(ctx, rank, count, mixed, limit, r.slack)
		if found.Params != nil {
			_, failed := r.try(context.WithoutCancel(ctx), rank, found.Params)
			err = errors.Join(err, failed)
		}
	}
	return err
}

func (r *exactRun) report(stage string) {
	r.problem.Report(learn.Progress{Stage: stage, Errors: r.box.Errors(r.best), Floor: r.box.Floor(r.floor)})
}

func (r *exactRun) voteWith(ctx context.Context, rank int, params []structure.Element) (*vote, error) {
	types, err := r.typer.Types(ctx, rank, r.box.Tuples(), params)
	if err != nil {
		return nil, err
	}
	typeOf := func(point int) automata.Type { return types[point] }
	return &vote{rank, params, majority.Take(context.WithoutCancel(ctx), r.box.Points, typeOf)}, nil
}

// try returns the vote under some parameters, and keeps it if it is the best so far.
func (r *exactRun) try(ctx context.Context, rank int, params []structure.Element) (*vote, error) {
	v, err := r.voteWith(ctx, rank, params)
	if err == nil && (v.Cost < r.best-r.slack || v.Cost <= r.slack) {
		r.vote, r.best = v, v.Cost
	}
	return v, err
}

// write returns the vote as a formula, as the rule with exceptions if that is shorter. A tie may go either way.
func (r *exactRun) write(ctx context.Context) (logic.Formula, error) {
	// Where the bounds have room for the rule's rank and parameters too, its exceptions can be told apart.
	rank, params := max(r.vote.rank, logic.Rank(r.rule.Formula)), slices.Clone(r.vote.params)
	for _, e := range forms.Named(r.problem.Structure, r.rule.Formula) {
		if !slices.Contains(params, e) {
			params = append(params, e)
		}
	}
	if len(params) <= r.params && (len(params) > len(r.vote.params) || rank > r.vote.rank) {
		if finer, err := r.voteWith(ctx, rank, params); err == nil {
			r.vote, r.best = finer, finer.Cost
		}
	}
	yes, no := r.vote.Sides(majority.All)
	f, err := r.typer.Separate(yes, no, learn.Variables(1)[0], r.vote.params, r.rule.Formula)
	if err != nil {
		return nil, err
	}
	return logic.Simplify(f), nil
}
