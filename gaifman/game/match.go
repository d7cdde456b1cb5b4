package game

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// Pair is a pebbled element of the first structure, and its partner in the second.
type Pair [2]structure.Element

// Move is Spoiler's pick of an element in structure Side, which is 0 or 1.
type Move struct {
	Side    int
	Element structure.Element
}

// Match is a game in progress. A round is [Match.Lift] if [Match.MustLift], and
// then [Match.Place]. The methods that begin with Best advise either player:
// they win as early as possible, or else lose as late. A Match is not safe for
// concurrent use.
type Match struct {
	v       *solver
	pairs   []Pair
	numbers []int // of the pairs
	left    int
}

// NewMatch starts a game on a and b. Advice fails once ctx is cancelled.
func NewMatch(ctx context.Context, a, b *structure.Structure, rules Rules) (*Match, error) {
	v, err := newSolver(ctx, rules, []*structure.Structure{a, b})
	if err != nil {
		return nil, err
	}
	return &Match{v: v, left: rules.Rounds}, nil
}

// Pairs returns the pebbles on the board, the oldest first.
func (m *Match) Pairs() []Pair { return slices.Clone(m.pairs) }

// Numbers returns the number, from 1, that each of Pairs bears. A pair keeps its
// number when another is lifted, and when it is played again.
func (m *Match) Numbers() []int { return slices.Clone(m.numbers) }

// Left returns the number of rounds still to play.
func (m *Match) Left() int { return m.left }

// MustLift reports whether all pebbles are on the board.
func (m *Match) MustLift() bool { return m.v.isFull(len(m.pairs)) }

// Lift takes the ith of Pairs off the board.
func (m *Match) Lift(i int) error {
	if winner, _ := m.Outcome(); winner != "" || i < 0 || i >= len(m.pairs) {
		return errors.New("there is no such pair of pebbles to lift")
	}
	m.pairs, m.numbers = without(m.pairs, i), without(m.numbers, i)
	return nil
}

// Place ends a round by pebbling a pair.
func (m *Match) Place(p Pair) error {
	switch winner, _ := m.Outcome(); {
	case winner != "":
		return errors.New("the game is over")
	case m.MustLift():
		return errors.New("a pair of pebbles must be lifted first")
	case int(p[0]) >= m.size(0) || int(p[1]) >= m.size(1):
		return errors.New("there is no such element")
	}
	number := 1
	for slices.Contains(m.numbers, number) {
		number++
	}
	m.pairs, m.numbers = append(m.pairs, p), append(m.numbers, number)
	m.left--
	return nil
}

func (m *Match) size(side int) int { return m.v.boards[side].size() }

// Outcome returns the winner and the reason, in a clause, or "" while the game goes on.
func (m *Match) Outcome() (Player, string) {
	if d, found := m.Difference(); found {
		return Spoiler, d.Text
	}
	switch {
	case m.left == 0:
		return Duplicator, "the rounds are over, and the pebbled parts of A and B still look the same"
	case m.v.rules.Bijective && m.size(0) != m.size(1):
		return Spoiler, fmt.Sprintf("there is no bijection between %d and %d elements", m.size(0), m.size(1))
	}
	return "", ""
}

// Difference is a fact or an equality that holds of some pebbles on one side only.
type Difference struct {
	// Side is the structure in which it holds.
	Side int
	// Pairs are the pebbles that it is about, in the order of its arguments.
	Pairs []Pair
	// Equality says that two pebbles lie on one element of Side.
	Equality bool
	// Text says it in a clause.
	Text string
}

// Difference returns what keeps the pebbles from marking a partial isomorphism, if anything does.
func (m *Match) Difference() (Difference, bool) {
	tuples := tuplesOf(m.pairs)
	var names [2][]logic.Term
	for side, b := range m.v.boards {
		names[side] = lists.Map(tuples[side], func(e element) logic.Term { return logic.Text(b.s.Name(e)) })
	}
	for side := range tuples {
		other := 1 - side
		for i, e := range tuples[side] {
			if j := slices.Index(tuples[side], e); tuples[other][i] != tuples[other][j] {
				text := fmt.Sprintf("pebbles %d and %d both lie on %v in %c, but on %v and %v in %c",
					m.numbers[j], m.numbers[i], names[side][i], 'A'+side, names[other][j], names[other][i], 'A'+other)
				return Difference{Side: side, Pairs: []Pair{m.pairs[j], m.pairs[i]}, Equality: true, Text: text}, true
			}
		}
	}
	for side, atoms := range m.unmatched(tuples) {
		if len(atoms) > 0 {
			a, other := atoms[0], 1-side
			pairs := lists.Map(a.places(), func(place byte) Pair { return m.pairs[place] })
			text := fmt.Sprintf("%v holds in %c, but %v fails in %c",
				m.v.atomFormula(a, names[side]), 'A'+side, m.v.atomFormula(a, names[other]), 'A'+other)
			return Difference{Side: side, Pairs: pairs, Text: text}, true
		}
	}
	return Difference{}, false
}

func tuplesOf(pairs []Pair) (tuples [2][]element) {
	for _, p := range pairs {
		tuples[0], tuples[1] = append(tuples[0], p[0]), append(tuples[1], p[1])
	}
	return tuples
}

// unmatched returns, by side, the atoms that hold of its tuple alone. The tuples must have the same equalities.
func (m *Match) unmatched(tuples [2][]element) [2][]atom {
	a, b := m.v.boards[0].atoms(tuples[0]), m.v.boards[1].atoms(tuples[1])
	return [2][]atom{onlyIn(a, b), onlyIn(b, a)}
}
