package hypergraph

import (
	"context"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// A Verdict says how far the results determine the edges.
type Verdict string

// The verdicts.
const (
	// Unique: the edges fit, and the design proves that no others do.
	Unique Verdict = "unique"
	// Likely: the edges fit a randomised design, and no others were found.
	Likely Verdict = "likely"
	// Several: the edges are the fewest that fit, but others fit too.
	Several Verdict = "several"
	// None: no hypergraph within the design's bounds fits.
	None Verdict = "none"
	// NotFound: the search for a hypergraph that fits gave up.
	NotFound Verdict = "not found"
)

// A Decoding is what the results of a design show.
type Decoding struct {
	Verdict Verdict
	// Edges is the hypergraph that fits, in order; empty if there is none.
	Edges []Edge
	// Closest is, when none fits, a hypergraph that nearly does or that has too
	// many edges. It is nil if none is known.
	Closest []Edge
	// Wrong lists the pools whose results contradict Edges, or else Closest.
	Wrong []int
	// Rivals holds some of the other hypergraphs that fit.
	Rivals [][]Edge
	// FollowUp proposes pools that would settle the doubt.
	FollowUp []FollowUp
}

// Fits reports whether Edges fits the results.
func (d *Decoding) Fits() bool { return d.Verdict != None && d.Verdict != NotFound }

// A FollowUp is a pool for a second round.
type FollowUp struct {
	// Repeat is a pool of the design to run again, or -1 for a new pool.
	Repeat int
	// Items is what the new pool holds or, with AllBut, what it leaves out.
	Items  []int
	AllBut bool
	// Positive is the result to expect if Edges, or else Closest, or else the first result is right.
	Positive bool
}

// maxFollowUp bounds each kind of proposed pool.
const maxFollowUp = 32

// Decode finds the edges from the result of every pool, and checks them against
// all of the results. Its time is linear in the number of items, but for a
// search among the few that the results single out.
func (d *Design) Decode(ctx context.Context, positive []bool) (*Decoding, error) {
	if len(positive) != d.Pools() {
		return nil, fmt.Errorf("%d results for %d pools", len(positive), d.Pools())
	}
	edges, complete := d.layout.search(ctx, positive, d.spec.Errors)
	edges = sorted(edges)
	wrong := contradicted(d.layout, edges, positive)
	if len(wrong) > d.spec.Errors {
		return d.undecodable(ctx, edges, wrong, positive, complete), ctx.Err()
	}
	result := &Decoding{Verdict: Unique, Edges: edges, Wrong: wrong}
	if random, ok := d.layout.(*randomPools); ok {
		result.Verdict = Likely
		result.Rivals = random.rivals(ctx, edges, positive)
		if len(result.Rivals) > 0 {
			result.Verdict, result.FollowUp = Several, d.followUps(edges, result.Rivals)
		}
	}
	return result, ctx.Err()
}

// extraErrors is how many further wrong results a close hypergraph may have.
const extraErrors = 3

// undecodable describes results that no hypergraph was found to fit.
func (d *Design) undecodable(ctx context.Context, edges []Edge, wrong []int, positive []bool, complete bool) *Decoding {
	// A few more wrong results or edges than planned for are the usual causes.
	for _, pools := range []layout{d.layout, d.layout.withEdges(d.spec.Edges + 2)} {
		if len(wrong) <= d.spec.Errors+extraErrors {
			break
		}
		lenient, _ := pools.search(ctx, positive, d.spec.Errors+extraErrors)
		if fewer := contradicted(d.layout, lenient, positive); len(fewer) < len(wrong) {
			edges, wrong = sorted(lenient), fewer
		}
	}
	result := &Decoding{Verdict: None}
	if !complete {
		result.Verdict = NotFound
	}
	if len(edges) == 0 && len(wrong) > d.spec.Errors+extraErrors {
		// Nothing is close. If a few positive pools repeat, the results were not mixed up.
		for _, pool := range wrong[:extraErrors] {
			result.FollowUp = append(result.FollowUp, FollowUp{Repeat: pool, Positive: true})
		}
		return result
	}
	result.Closest, result.Wrong = append([]Edge{}, edges...), wrong
	for _, pool := range wrong[:min(len(wrong), maxFollowUp)] {
		result.FollowUp = append(result.FollowUp, FollowUp{Repeat: pool, Positive: !positive[pool]})
	}
	for _, e := range edges {
		result.FollowUp = append(result.FollowUp, FollowUp{Repeat: -1, Items: e, Positive: true})
	}
	return result
}

// followUps proposes pools on which edges and each rival disagree.
func (d *Design) followUps(edges []Edge, rivals [][]Edge) []FollowUp {
	var pools []FollowUp
	add := func(f FollowUp) {
		isSame := func(g FollowUp) bool { return f.AllBut == g.AllBut && slices.Equal(f.Items, g.Items) }
		if !slices.ContainsFunc(pools, isSame) {
			pools = append(pools, f)
		}
	}
	// The largest pools that hold none of edges show any further edge at all.
	blockers := transversals(edges)
	for _, rival := range rivals {
		lost := slices.IndexFunc(edges, func(e Edge) bool { return !e.holdsAny(rival) })
		switch {
		case lost >= 0:
			add(FollowUp{Repeat: -1, Items: edges[lost], Positive: true})
		case blockers != nil && d.spec.capacity() == d.spec.Items:
			for _, blocker := range blockers {
				add(FollowUp{Repeat: -1, Items: blocker, AllBut: true})
			}
		default:
			extra := slices.IndexFunc(rival, func(e Edge) bool { return !e.holdsAny(edges) })
			add(FollowUp{Repeat: -1, Items: rival[extra]})
		}
	}
	return pools
}

// transversals returns sets that meet every edge, among them all the minimal
// ones, or nil if they are too many to propose.
func transversals(edges []Edge) []Edge {
	sets := []Edge{{}}
	for _, e := range edges {
		var next []Edge
		for _, set := range sets {
			for _, item := range e {
				next = append(next, set.with(item))
			}
		}
		slices.SortStableFunc(next, func(a, b Edge) int { return len(a) - len(b) })
		sets = nil
		for _, set := range next {
			if !set.holdsAny(sets) {
				sets = append(sets, set)
			}
		}
		if len(sets) > maxFollowUp {
			return nil
		}
	}
	return sets
}

// Formula returns the monotone DNF that says when a pool x is positive, over
// the relation contains(pool, item).
func (d *Design) Formula(edges []Edge) logic.Formula {
	contains := func(item int) logic.Formula {
		return logic.Atom{Relation: "contains", Args: []logic.Term{logic.Var("x"), logic.Text(d.Name(item))}}
	}
	term := func(e Edge) logic.Formula { return logic.Conjoin(lists.Map(e, contains)...) }
	return logic.Disjoin(lists.Map(edges, term)...)
}
