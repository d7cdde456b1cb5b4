package erm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"folearn/erm/exact"
	"folearn/erm/internal/shortest"
	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/gaifman"
	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// learnExactly runs the exact learner. That learner cannot use attributes with many values, which would memorise
// any labels, nor facts that only some examples see. If the structure has either, the default search runs first.
// Its tests then become atoms, and its answer stands if no formula over the atoms beats it.
func (t *task) learnExactly(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	if t.isBySize() {
		return t.learnBySize(ctx, p)
	}
	options := exact.Options{Local: t.Local, Epsilon: t.Epsilon}
	shared := *p
	unseen, wide := t.outOfView(p), wideAttributes(p.Structure)
	shared.View = nil
	if unseen == nil && wide == nil && p.Logic != learn.FOWA {
		return exact.Learn(ctx, &shared, options)
	}
	plain, err := search.Learn(ctx, withinExactBounds(p))
	if err != nil {
		return nil, err
	}
	if shared.Structure, err = p.Structure.Without(unseen...); err != nil {
		return nil, err
	}
	tests := testsIn(plain.Formula, shared.Structure)
	if shared.Structure, err = eval.Define(context.WithoutCancel(ctx), shared.Structure, tests...); err != nil {
		return nil, err
	}
	h, err := exact.Learn(ctx, &shared, options)
	if err != nil {
		return nil, err
	}
	h.Formula = inline(h.Formula, tests)
	rest := wideAttributes(shared.Structure)
	if t.base.Cutoff != nil {
		rest = append(rest, "all that is dated")
	}
	if t.ownRelation != "" {
		rest = append(rest, "the other facts of "+t.ownRelation)
	}
	if rest != nil {
		h.Notes = append(h.Notes, describeAtoms(tests, rest))
	}
	return better(context.WithoutCancel(ctx), p, h, plain)
}

// learnBySize proves a formula of bounded size best, starting from what the default search finds.
// That runs without bounds first, so that its usual answer is matched wherever it is within them.
func (t *task) learnBySize(ctx context.Context, asked *learn.Problem) (*learn.Hypothesis, error) {
	p, free := withinExactBounds(asked), *asked
	free.Rank, free.Params, free.MaxSize = learn.Unbounded, learn.Unbounded, 0
	options := shortest.Options{Frontier: t.Top > 0}
	var usual *learn.Hypothesis
	for _, problem := range []*learn.Problem{&free, p} {
		plain, err := search.Learn(ctx, problem)
		if err != nil {
			return nil, err
		}
		usual = cmp.Or(usual, plain)
		isAllowed := func(f logic.Formula) bool {
			return f != nil && logic.UsedDefinitions(f, plain.Definitions) == nil && shortest.IsWithin(p, f)
		}
		offered := append([]logic.Formula{plain.Formula, plain.Simpler}, plain.Alternatives...)
		options.Known = append(options.Known, lists.Filter(offered, isAllowed)...)
		if isAllowed(plain.Formula) {
			break
		}
	}
	h, err := shortest.Learn(ctx, p, options)
	if err != nil {
		return nil, err
	}
	if len(p.Structure.Attributes()) > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("The proof is over atoms that compare an attribute with a "+
			"threshold, with one of at most %d values, or with itself elsewhere. Only the default search "+
			"tried other tests, such as arithmetic.", gaifman.MaxValues))
	}
	return h, noteWiderBounds(context.WithoutCancel(ctx), asked, h, usual)
}

// noteWiderBounds says so if the usual formula is better than the proved one, and only the default bounds shut it out.
func noteWiderBounds(ctx context.Context, asked *learn.Problem, proved, usual *learn.Hypothesis) error {
	wider := *withinExactBounds(asked)
	if asked.Rank == learn.Unbounded {
		wider.Rank = max(wider.Rank, logic.Rank(usual.Formula))
	}
	if _, named := logic.LiftParameters(usual.Formula); asked.Params == learn.Unbounded {
		wider.Params = max(wider.Params, len(named))
	}
	if usual.Definitions != nil || !shortest.IsWithin(&wider, usual.Formula) {
		return nil
	}
	order, err := compareCosts(ctx, asked, usual, proved)
	if err == nil && order < 0 {
		note := option.Spell("A formula of size %d does better beyond the default bounds. " +
			"To admit it, give {Rank %d} and {Params %d}.")
		proved.Notes = append(proved.Notes, fmt.Sprintf(note, logic.Size(usual.Formula), wider.Rank, wider.Params))
	}
	return err
}

func withinExactBounds(p *learn.Problem) *learn.Problem {
	bounded := *p
	bounded.Logic = cmp.Or(p.Logic, learn.FO)
	if p.Rank == learn.Unbounded {
		bounded.Rank = exact.DefaultRank
	}
	if p.Params == learn.Unbounded {
		bounded.Params = exact.DefaultParams
	}
	return &bounded
}

// outOfView names the relations and attributes of which some example does not see all.
func (t *task) outOfView(p *learn.Problem) (names []string) {
	cutoff := t.base.Cutoff
	for _, r := range p.Structure.Relations() {
		if p.View.Facts(r) != nil {
			names = append(names, signature(r.Name(), r.Arity()))
		}
	}
	for _, a := range p.Structure.Attributes() {
		table, _ := t.base.Schema.Attribute(a.Name())
		isOfDatedRows := cutoff != nil && table != nil && cutoff.Table(table.Name).IsTimed() &&
			!slices.Contains(cutoff.Subjects, table.Name)
		if p.View.Values(a) != nil || isOfDatedRows {
			names = append(names, a.Name())
		}
	}
	return names
}

func wideAttributes(s *structure.Structure) (names []string) {
	for _, a := range s.Attributes() {
		if !gaifman.IsAtomic(a) {
			names = append(names, a.Name())
		}
	}
	return names
}

// testsIn returns, as unary relations named by their text, the tests that f makes on
// the wide attributes of one element.
func testsIn(f logic.Formula, s *structure.Structure) (tests []logic.Definition) {
	const x = logic.Var("x")
	isWide := func(a *structure.Attribute) bool { return !gaifman.IsAtomic(a) }
	for test := range logic.All[logic.Formula](f) {
		if !logic.Is[logic.Compare](test) && !logic.Is[logic.HasWord](test) && !logic.Is[logic.Missing](test) {
			continue
		}
		free, read := logic.FreeVars(test), lists.Map(syntax.Attributes(test), s.Attribute)
		_, named := logic.LiftParameters(test)
		isOfOneElement := len(free) == 1 && logic.Rank(test) == 0 && named == nil
		if !isOfOneElement || slices.Contains(read, nil) || !slices.ContainsFunc(read, isWide) {
			continue
		}
		body := logic.Substitute(test, map[logic.Var]logic.Term{free[0]: x})
		if !slices.ContainsFunc(tests, func(d logic.Definition) bool { return d.Name == body.String() }) {
			tests = append(tests, logic.Definition{Name: body.String(), Vars: []logic.Var{x}, Body: body})
		}
	}
	return tests
}

// inline replaces each atom of a test by the test.
func inline(f logic.Formula, tests []logic.Definition) logic.Formula {
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		atom, _ := n.(logic.Atom)
		for _, d := range tests {
			if d.Name == atom.Relation {
				return logic.Substitute(d.Body, logic.Assign(d.Vars, atom.Args))
			}
		}
		return n
	})
}

func describeAtoms(tests []logic.Definition, rest []string) string {
	note := fmt.Sprintf("The optimum is over formulas whose atoms are relations, equality, and the "+
		"values of attributes that have at most %d", gaifman.MaxValues)
	texts := lists.Map(tests, func(d logic.Definition) string { return d.Name })
	if texts != nil {
		note += ", and the tests " + strings.Join(texts, ", ")
	}
	return note + ". Other tests on these attributes are outside the proof: " + strings.Join(rest, ", ") + "."
}

// better returns the proved answer, with the plain formula if that costs less, or as much and is shorter.
func better(ctx context.Context, p *learn.Problem, proved, plain *learn.Hypothesis) (*learn.Hypothesis, error) {
	order, err := compareCosts(ctx, p, plain, proved)
	if err != nil {
		return nil, err
	}
	if cmp.Or(order, logic.Size(plain.Formula)-logic.Size(proved.Formula)) < 0 {
		proved.Formula, proved.Definitions = plain.Formula, plain.Definitions
	}
	proved.Complete = proved.Complete && plain.Complete
	return proved, nil
}

// compareCosts is negative if the errors of a cost less than those of b, and 0 if they cost as much.
func compareCosts(ctx context.Context, p *learn.Problem, a, b *learn.Hypothesis) (int, error) {
	ofA, errA := p.Holds(ctx, a.Formula, a.Definitions...)
	ofB, errB := p.Holds(ctx, b.Formula, b.Definitions...)
	return cmp.Compare(p.Cost.Of(p.Sample.Errors(ofA)), p.Cost.Of(p.Sample.Errors(ofB))), cmp.Or(errA, errB)
}
