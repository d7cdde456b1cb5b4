package erm

import (
	"context"
	"fmt"
	"slices"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

// Where labels are known, the natural rule is a vote: an element gets the label
// that is commonest around it. That compares every label with every other, so
// a search for one label at a time does not reach it, and it is tried apart.

// voteBudget bounds the estimated steps of evaluating one vote.
const voteBudget = 2e8

// betterVote returns a vote along one relation if that beats m, and else m. An
// atom that was fitted to the examples counts as much as an error. A vote's
// comparisons are fixed beforehand, so it pays just one atom for each label and step, and one to compare.
func (t *task) betterVote(ctx context.Context, m *Model, train labelled) (*Model, error) {
	if !t.KnownLabels || train.arity != 1 || t.Logic == learn.FO {
		return m, nil
	}
	best, least := m, 0.0
	for _, candidate := range append([]*Model{m}, t.votes(m, train.len())...) {
		score, err := candidate.score(ctx, t.structure, train, t.labels)
		if err != nil {
			return nil, err
		}
		if candidate == m {
			least = t.cost(score) + float64(m.Size())
		} else if total := t.cost(score) + float64(1+len(t.labels)*candidate.Rank()); total < least {
			best, least = candidate, total
		}
	}
	return best, nil
}

// votes returns the votes over one and over two steps that the bounds allow.
func (t *task) votes(m *Model, examples int) (votes []*Model) {
	for _, r := range t.structure.Relations() {
		if r.Arity() != 2 || r.Len() == 0 || r.Name() == t.own {
			continue
		}
		work := float64(examples*len(t.labels)*len(t.labels)) * float64(r.Len()) / float64(min(r.Distinct(0), r.Distinct(1)))
		for steps := 1; steps <= 2 && work <= voteBudget && (t.Rank == nil || steps <= *t.Rank); steps++ {
			votes = append(votes, t.vote(*m, r, steps))
			work *= float64(max(r.MaxDegree(0), r.MaxDegree(1)))
		}
	}
	return votes
}

// directWeight is how many paths of two steps a labelled neighbour outweighs.
const directWeight = 4

// vote returns m with the rules of a vote along r. A tie goes to the more frequent label.
func (t *task) vote(m Model, r *structure.Relation, steps int) *Model {
	edge := func(a, b string) string {
		if name := logic.QuoteName(r.Name()); !r.Symmetric() {
			return fmt.Sprintf("(%s(%s, %s) | %[1]s(%[3]s, %[2]s))", name, a, b)
		}
		return fmt.Sprintf("%s(%s, %s)", logic.QuoteName(r.Name()), a, b)
	}
	m.Rules, m.Definitions = nil, slices.Clone(m.Definitions)
	tallies := make([]logic.Term, len(t.labels))
	for c, known := range m.Known {
		has := logic.QuoteName(known.Relation)
		near := m.define("near_"+known.Relation, fmt.Sprintf("%s & %s(z) & z != x1", edge("x1", "z"), has), "z")
		if tallies[c] = near; steps == 2 {
			far := m.define("beyond_"+known.Relation, fmt.Sprintf("%s & %s & %s(w) & w != x1", edge("x1", "z"), edge("z", "w"), has), "z", "w")
			tallies[c] = logic.Arith{Op: logic.Add, Left: logic.Arith{Op: logic.Mul, Left: logic.Int(directWeight), Right: near}, Right: far}
		}
	}
	for c := len(t.labels) - 1; c > 0; c-- {
		var wins []logic.Formula
		for _, rival := range slices.Backward(tallies[:c]) {
			wins = append(wins, logic.Compare{Op: logic.Gt, Left: tallies[c], Right: rival})
		}
		m.Rules = append(m.Rules, Rule{logic.Conjoin(wins...), t.labels[c]})
	}
	return &m
}

// define adds the relation name(x1, vars) and returns the number of its tuples at x1.
func (m *Model) define(name, body string, vars ...logic.Var) logic.Term {
	all := slices.Concat(m.Variables, vars)
	m.Definitions = append(m.Definitions, logic.Definition{Name: name, Vars: all, Body: logic.MustParse(body)})
	return logic.Count{Vars: vars, Body: logic.Atom{Relation: name, Args: logic.Terms(all...)}}
}
