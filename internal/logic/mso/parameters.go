package mso

// The best parameters for a majority vote in the types, by branch and bound over the pieces of the
// document. While a parameter may be anywhere in a piece, the types with that piece replaced tell
// apart at least as much as any choice there does. The cost of their vote is the bound.

import (
	"cmp"
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/structure"
)

// Vote is an element, with what it costs to reject it and to accept it.
type Vote struct {
	Element      structure.Element
	For, Against int64
}

// Choice is some parameters, and the cost of the vote in their types.
type Choice struct {
	Params []structure.Element
	Cost   int64
}

type parameterSearch struct {
	view
	votes        []Vote // ascending
	elements     []int
	limit, slack int64
	best         Choice
}

// BestParameters looks for count parameters under which a majority vote in the types of a rank costs
// less than limit, and at most slack more than the least. The votes' elements must be distinct.
// The Params are nil if there are none. With an error it returns the best so far.
func (t *Typer) BestParameters(
	ctx context.Context, rank, count int, votes []Vote, limit, slack int64,
) (best Choice, err error) {
	s := &parameterSearch{view: view{Typer: t, rank: rank, marked: map[piece][]Type{}}, limit: limit, slack: slack}
	defer func() { best = s.best }()
	defer abort.Catch(&err)
	t.ctx = ctx
	s.votes = slices.SortedFunc(slices.Values(votes), func(a, b Vote) int { return cmp.Compare(a.Element, b.Element) })
	s.elements = lists.Map(s.votes, func(v Vote) int { return int(v.Element) })
	s.branch(slices.Repeat([]parameterPlace{{within: t.pieces.whole(), isOpen: true}}, count))
	return s.best, nil
}

func (s *parameterSearch) cost(params []parameterPlace) (cost int64) {
	abort.If(s.ctx.Err())
	s.params = params
	sums := map[Type]Vote{}
	for i, t := range s.types(s.elements) {
		if sum := sums[t]; t != unknown {
			sums[t] = Vote{For: sum.For + s.votes[i].For, Against: sum.Against + s.votes[i].Against}
		}
	}
	for _, sum := range sums {
		cost += min(sum.For, sum.Against)
	}
	return cost
}

// branch splits the largest piece in which parameters are open, and tries its parts from the most promising.
func (s *parameterSearch) branch(params []parameterPlace) {
	type option struct {
		params []parameterPlace
		bound  int64
	}
	options := lists.Map(s.split(params), func(next []parameterPlace) option { return option{next, s.cost(next)} })
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(a.bound, b.bound) })
	for _, o := range options {
		switch {
		case o.bound >= s.limit:
			return
		case slices.ContainsFunc(o.params, func(at parameterPlace) bool { return at.isOpen }):
			s.branch(o.params)
		default:
			elements := lists.Map(o.params, func(at parameterPlace) structure.Element { return structure.Element(at.element) })
			s.best, s.limit = Choice{elements, o.bound}, o.bound-s.slack
		}
	}
}

// split returns the ways to share out the parameters of one piece among its parts.
func (s *parameterSearch) split(params []parameterPlace) [][]parameterPlace {
	open := lists.Filter(params, func(at parameterPlace) bool { return at.isOpen })
	largest := slices.MinFunc(open, func(a, b parameterPlace) int { return a.depth - b.depth })
	var places []parameterPlace
	var parts []piece
	if p := largest.within; p.kind != nodePiece {
		parts = s.pieces.parts(p)
	} else {
		places = []parameterPlace{{element: p.at}}
		if subtree, ok := s.pieces.beside(p); ok {
			parts = []piece{subtree}
		}
	}
	for _, part := range slices.Backward(parts) {
		if member, ok := s.pieces.member(part); ok {
			places = append(places, parameterPlace{member, part, true, largest.depth + 1})
		}
	}
	ways := [][]parameterPlace{params}
	for i := range params {
		if params[i] != largest {
			continue
		}
		var more [][]parameterPlace
		for _, way := range ways {
			for k, place := range places {
				// The parameters of one piece can be exchanged, so they take its parts in order.
				if i == 0 || params[i-1] != largest || slices.Index(places, way[i-1]) <= k {
					more = append(more, slices.Replace(slices.Clone(way), i, i+1, place))
				}
			}
		}
		ways = more
	}
	return ways
}
