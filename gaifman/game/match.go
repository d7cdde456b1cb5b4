package game

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	v     *solver
	pairs []Pair
	left  int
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

// Left returns the number of rounds still to play.
func (m *Match) Left() int { return m.left }

// MustLift reports whether all pebbles are on the board.
func (m *Match) MustLift() bool { return m.v.isFull(len(m.pairs)) }

// Lift takes the ith of Pairs off the board.
func (m *Match) Lift(i int) error {
	if winner, _ := m.Outcome(); winner != "" || i < 0 || i >= len(m.pairs) {
		return errors.New("there is no such pair of pebbles to lift")
	}
	m.pairs = without(m.pairs, i)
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
	m.pairs, m.left = append(m.pairs, p), m.left-1
	return nil
}

func (m *Match) size(side int) int { return len(m.v.boards[side].twin) }

// Outcome returns the winner and the reason, in a clause, or "" while the game goes on.
func (m *Match) Outcome() (Player, string) {
	var tuples [2][]element
	var names [2][]logic.Term
	for _, p := range m.pairs {
		for side, b := range m.v.boards {
			tuples[side], names[side] = append(tuples[side], p[side]), append(names[side], logic.Text(b.s.Name(p[side])))
		}
	}
	const clause = "%v holds in %c, but %v fails in %c"
	for side, b := range m.v.boards {
		other := 1 - side
		for i, e := range tuples[side] {
			if j := slices.Index(tuples[side], e); tuples[other][i] != tuples[other][j] {
				return Spoiler, fmt.Sprintf("%v in %c is paired with both %v and %v", names[side][i], 'A'+side, names[other][j], names[other][i])
			}
		}
		for _, a := range b.atoms(tuples[side]) {
			if !m.v.boards[other].holds(a, tuples[other]) {
				return Spoiler, fmt.Sprintf(clause, m.v.atomFormula(a, names[side]), 'A'+side, m.v.atomFormula(a, names[other]), 'A'+other)
			}
		}
	}
	switch {
	case m.left == 0:
		return Duplicator, "the pebbles still mark a partial isomorphism"
	case m.v.rules.Bijective && m.size(0) != m.size(1):
		return Spoiler, fmt.Sprintf("there is no bijection between %d and %d elements", m.size(0), m.size(1))
	}
	return "", ""
}

func (m *Match) positions(pairs []Pair) (p [2]position) {
	for side, b := range m.v.boards {
		p[side].board = b
		for _, pair := range pairs {
			if !slices.Contains(p[side].tuple, pair[side]) {
				p[side].tuple = append(p[side].tuple, pair[side])
			}
		}
	}
	return p
}

// horizon returns the fewest rounds in which Spoiler wins from pairs, or one more than are left.
func (m *Match) horizon(pairs []Pair) int {
	m.v.steps = 0
	p := m.positions(pairs)
	if rounds, won := m.v.apart(p[0], p[1], m.left); won {
		return rounds
	}
	return m.left + 1
}

// Forecast returns the winner under best play from here, in a game that is not over.
func (m *Match) Forecast() (Player, error) {
	if m.horizon(m.pairs) <= m.left {
		return Spoiler, m.v.err
	}
	return Duplicator, m.v.err
}

// BestLift returns the place in Pairs of the pair for Spoiler to lift.
func (m *Match) BestLift() (int, error) {
	return argmax(len(m.pairs), func(i int) int { return -m.horizon(without(m.pairs, i)) }), m.v.err
}

func argmax(n int, score func(int) int) int {
	scores := make([]int, n)
	for i := range scores {
		scores[i] = score(i)
	}
	return slices.Index(scores, slices.Max(scores))
}

// prospects holds, by side and element, the atoms that pebbling it adds and
// then the resulting types by rank. A pair survives as many rounds, this one
// included, as its two lists share at the start.
type prospects [2][][]int

func (m *Match) prospects() (all prospects) {
	rounds := min(m.horizon(m.pairs), m.left)
	for side, p := range m.positions(m.pairs) {
		for z := range element(len(p.twin)) {
			list, tuple := []int{-1 - slices.Index(p.tuple, z)}, p.tuple
			if list[0] == 0 {
				list[0], tuple = int(m.v.added(p.board, p.tuple, z)), inserted(tuple, p.place(tuple, z), z)
			}
			for rank := 1; rank < rounds; rank++ {
				list = append(list, int(m.v.typeOf(p.board, rank, tuple)))
			}
			all[side] = append(all[side], list)
		}
	}
	return all
}

func shared(a, b []int) (n int) {
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func (p prospects) answer(move Move) (e structure.Element, survives int) {
	own, others := p[move.Side][move.Element], p[1-move.Side]
	best := argmax(len(others), func(i int) int { return shared(own, others[i]) })
	return structure.Element(best), shared(own, others[best])
}

// BestMove returns Spoiler's move in a game that is not bijective.
func (m *Match) BestMove() (Move, error) {
	p := m.prospects()
	var moves []Move
	for side := range p {
		for z := range p[side] {
			moves = append(moves, Move{side, structure.Element(z)})
		}
	}
	return moves[argmax(len(moves), func(i int) int {
		_, survives := p.answer(moves[i])
		return -2*survives + min(0, max(-1, p[moves[i].Side][moves[i].Element][0])) // a free element, if as good
	})], m.v.err
}

// BestAnswer returns the pair that Duplicator makes of Spoiler's move.
func (m *Match) BestAnswer(move Move) (pair Pair, err error) {
	pair[move.Side] = move.Element
	pair[1-move.Side], _ = m.prospects().answer(move)
	return pair, m.v.err
}

// BestBijection returns Duplicator's image of each element of the first
// structure, in a bijective game that is not over.
func (m *Match) BestBijection() ([]structure.Element, error) {
	p := m.prospects()
	images := make([]structure.Element, m.size(0))
	done := [2][]bool{make([]bool, len(images)), make([]bool, len(images))}
	for need := len(p[0][0]); need >= 0; need-- {
		for a := range images {
			for b := 0; b < len(images) && !done[0][a]; b++ {
				if !done[1][b] && shared(p[0][a], p[1][b]) >= need {
					images[a], done[0][a], done[1][b] = structure.Element(b), true, true
				}
			}
		}
	}
	return images, m.v.err
}

// ErrNoBijection says that some element of the second structure is not an image just once.
var ErrNoBijection = errors.New("that is no bijection: name each element of B once")

// BestPick returns the pair that Spoiler picks from Duplicator's bijection.
func (m *Match) BestPick(images []structure.Element) (Pair, error) {
	sorted := slices.Compact(slices.Sorted(slices.Values(images)))
	if n := m.size(0); len(images) != n || len(sorted) != n || int(sorted[n-1]) != m.size(1)-1 {
		return Pair{}, ErrNoBijection
	}
	p := m.prospects()
	a := argmax(len(images), func(a int) int { return -shared(p[0][a], p[1][images[a]]) })
	return Pair{structure.Element(a), images[a]}, m.v.err
}
