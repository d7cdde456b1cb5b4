package recursion

import (
	"context"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
)

// OnlyLists reports whether h owes most of its fit to naming elements, each of
// which serves an example or two. Such a formula is no rule.
func OnlyLists(ctx context.Context, p *learn.Problem, h *learn.Hypothesis) (bool, error) {
	const examplesPerName = 2
	_, names := logic.LiftParameters(h.Formula)
	if len(names) == 0 {
		return false, nil
	}
	if e, _ := p.Structure.Lookup(names[0]); len(names) == 1 && !slices.Contains(p.Sample.Elements, e) {
		return false, nil // one landmark, as in "Alice's friends", makes no list
	}
	with, err := errorsOf(ctx, p, h)
	if err != nil {
		return false, err
	}
	positives := bitset.Of(p.Sample.Positive).Count()
	constant := min(positives, p.Sample.Len()-positives)
	// The names must mend more errors than all the rest, and few for their number.
	if gained := constant - with; gained <= 0 || gained >= 2*examplesPerName*len(names) {
		return false, nil
	}
	nameless := &learn.Hypothesis{Formula: logic.Rewrite(h.Formula, withoutNames), Definitions: h.Definitions}
	without, err := errorsOf(ctx, p, nameless)
	mended := min(without, constant) - with
	return mended > constant-without && 0 < mended && mended <= examplesPerName*len(names), err
}

// withoutNames gives an atom with a name the value that it has far from the named element.
func withoutNames(n logic.Node) logic.Node {
	isName := func(t logic.Term) bool { return logic.Is[logic.Text](t) }
	switch n := n.(type) {
	case logic.Atom:
		if slices.ContainsFunc(n.Args, isName) {
			return logic.Truth(false)
		}
	case logic.Compare:
		isOfElements := logic.IsElement(n.Left) && logic.IsElement(n.Right)
		if isOfElements && (isName(n.Left) || isName(n.Right)) {
			return logic.Truth(n.Op == logic.Ne)
		}
	}
	return n
}

func errorsOf(ctx context.Context, p *learn.Problem, h *learn.Hypothesis) (int, error) {
	holds, err := p.Accepted(ctx, h)
	falsePositives, falseNegatives := p.Sample.Errors(holds)
	return falsePositives + falseNegatives, err
}
