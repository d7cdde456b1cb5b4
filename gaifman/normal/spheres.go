package normal

import (
	"context"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// Spheres is [Hanf] with each local formula written as the isomorphism types
// of neighbourhoods, or spheres, that satisfy it. A count over the structure
// becomes a sum of counts of spheres.
//
// The spheres are over the relations of f, which may have up to two places. If
// undirected is true, those with two are taken to be symmetric and without
// loops, which leaves far fewer spheres. Attributes, distances and named elements are refused.
func Spheres(ctx context.Context, f logic.Formula, degree int, undirected bool) (logic.Formula, error) {
	hanf, err := Hanf(f, degree)
	if err != nil {
		return nil, err
	}
	return rewrite("Hanf normal form with spheres", func(w *rewriter) logic.Formula {
		a := newSphereLister(w, f, degree, undirected)
		return finished(a.expand(ctx, w.plain(hanf)))
	})
}

// expand rewrites a plain formula in Hanf normal form.
func (a *sphereLister) expand(ctx context.Context, f logic.Formula) logic.Formula {
	return mapLeaves(f, func(leaf logic.Formula) logic.Formula {
		if !isGlobal(leaf) {
			return logic.Disjoin(a.satisfying(ctx, leaf, logic.FreeVars(leaf))...)
		}
		leaf = a.expandCounts(ctx, leaf).(logic.Formula)
		if c, ok := leaf.(logic.Compare); ok {
			return folded(c)
		}
		return leaf
	})
}

func (a *sphereLister) expandCounts(ctx context.Context, n logic.Node) logic.Node {
	count, ok := n.(logic.Count)
	if !ok {
		return logic.MapChildren(n, func(child logic.Node) logic.Node { return a.expandCounts(ctx, child) })
	}
	spheres := a.satisfying(ctx, count.Body, count.Vars)
	return logic.Total(lists.Map(spheres, func(f logic.Formula) logic.Term { return countOf(count.Vars[0], f) })...)
}

// satisfying describes the spheres round the centres in which a local formula holds.
func (a *sphereLister) satisfying(ctx context.Context, f logic.Formula, centres []logic.Var) []logic.Formula {
	var described []logic.Formula
	radius, _ := radiusOf(f, nil)
	for _, s := range a.list(len(centres), radius) {
		charged(a.rewriter, f)
		if abort.Must(a.holds(ctx, s, f, centres)) {
			described = append(described, charged(a.rewriter, a.describe(s, centres, radius)))
		}
	}
	return described
}

func (a *sphereLister) holds(ctx context.Context, s sphere, f logic.Formula, centres []logic.Var) (bool, error) {
	a.spend(50)
	asElement := func(i int) structure.Element { return structure.Element(i) }
	b := structure.NewBuilder()
	b.Numbered(len(s.facts))
	for _, name := range a.binary {
		b.Relation(name, 2)
	}
	for i := range s.facts {
		for j := range s.facts {
			a.eachFact(s, i, j, func(relation string, elements []int, holds bool) {
				if r := b.Relation(relation, len(elements)); holds {
					r.Add(lists.Map(elements, asElement)...)
				}
			})
		}
	}
	built, err := b.Build()
	if err != nil {
		return false, err
	}
	q, err := eval.Compile(built, f, centres)
	if err != nil {
		return false, err
	}
	return q.Holds(ctx, lists.Map(s.centres, asElement))
}

// describe returns the formula that holds of the centres just when s is their sphere.
func (a *sphereLister) describe(s sphere, centres []logic.Var, radius int) logic.Formula {
	names := make([]logic.Var, len(s.facts))
	var same []logic.Formula
	for i, e := range s.centres {
		if names[e] == "" {
			names[e] = centres[i]
		} else {
			same = append(same, logic.Compare{Op: logic.Eq, Left: names[e], Right: centres[i]})
		}
	}
	for i := range names {
		if names[i] == "" {
			names[i] = copyOf("", i)
		}
	}
	var parts []logic.Formula
	for i := range names {
		if s.depths[i] < radius {
			parts = append(parts, a.hasOnly(names[i], lists.Map(s.neighbours(i), func(j int) logic.Var { return names[j] })))
		}
	}
	f := logic.Conjoin(parts...)
	for i := len(names) - 1; i >= 0; i-- {
		f = logic.Conjoin(a.diagram(s, names, i), f)
		if s.depths[i] > 0 {
			f = guard{names[s.neighbours(i)[0]], names[i], 1}.exists(f)
		}
	}
	return logic.Conjoin(append(same, f)...)
}

// diagram says which facts hold of element i and those before it.
func (a *sphereLister) diagram(s sphere, names []logic.Var, i int) logic.Formula {
	var parts []logic.Formula
	say := func(relation string, elements []int, holds bool) {
		atom := logic.Atom{Relation: relation, Args: lists.Map(elements, func(e int) logic.Term { return names[e] })}
		parts = append(parts, choose(atom, logic.Truth(holds), logic.Truth(!holds)))
	}
	for j := range i {
		parts = append(parts, not(logic.Compare{Op: logic.Eq, Left: names[j], Right: names[i]}))
		a.eachFact(s, j, i, say)
		if !a.undirected {
			a.eachFact(s, i, j, say)
		}
	}
	a.eachFact(s, i, i, say)
	return logic.Conjoin(parts...)
}

// hasOnly says that v has no neighbours but the given ones.
func (a *sphereLister) hasOnly(v logic.Var, neighbours []logic.Var) logic.Formula {
	other := copyOf("", -1)
	var links, isNew []logic.Formula
	for _, name := range a.binary {
		links = append(links, logic.Atom{Relation: name, Args: logic.Terms(v, other)})
		if !a.undirected {
			links = append(links, logic.Atom{Relation: name, Args: logic.Terms(other, v)})
		}
	}
	for _, known := range append(neighbours, v) {
		isNew = append(isNew, not(logic.Compare{Op: logic.Eq, Left: other, Right: known}))
	}
	return not(guard{v, other, 1}.exists(logic.Conjoin(logic.Disjoin(links...), logic.Conjoin(isNew...))))
}
