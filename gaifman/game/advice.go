package game

import (
	"errors"
	"math"
	"slices"

	"folearn/structure"
)

// How the computer plays a match, and what it foresees.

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

// roundsToWin returns the fewest rounds in which Spoiler wins from pairs, or one more than are left.
func (m *Match) roundsToWin(pairs []Pair) int {
	m.v.renewSteps()
	p := m.positions(pairs)
	if rounds, won := m.v.apart(p[0], p[1], m.left); won {
		return rounds
	}
	return m.left + 1
}

// Forecast returns the winner under best play from here, in a game that is not over.
func (m *Match) Forecast() (Player, error) {
	if m.roundsToWin(m.pairs) <= m.left {
		return Spoiler, m.v.err
	}
	return Duplicator, m.v.err
}

// BestLift returns the place in Pairs of the pair for Spoiler to lift.
func (m *Match) BestLift() (int, error) {
	return argmax(len(m.pairs), func(i int) int { return -m.roundsToWin(without(m.pairs, i)) }), m.v.err
}

func argmax(n int, score func(int) int) int {
	scores := make([]int, n)
	for i := range scores {
		scores[i] = score(i)
	}
	return slices.Index(scores, slices.Max(scores))
}

// moveTypes holds a list for each side and element: the atoms that pebbling it adds, or a
// negative number for the pebble that it has, and then the resulting types by rank.
// A pair survives as many rounds, this one included, as its two lists share at the start.
type moveTypes [2][][]int

func (m *Match) moveTypes() (all moveTypes) {
	rounds := min(m.roundsToWin(m.pairs), m.left)
	for side, p := range m.positions(m.pairs) {
		for z := range element(p.size()) {
			list, tuple := []int{-1 - slices.Index(p.tuple, z)}, p.tuple
			if !slices.Contains(tuple, z) {
				list[0] = int(m.v.added(p.board, tuple, z))
				tuple = inserted(tuple, p.place(tuple, z), z)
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

// answers returns the elements with which Duplicator survives a move longest, and for how many rounds.
func (p moveTypes) answers(move Move) (best []element, survives int) {
	for e, other := range p[1-move.Side] {
		n := shared(p[move.Side][move.Element], other)
		if n > survives {
			best, survives = best[:0], n
		}
		if n == survives {
			best = append(best, element(e))
		}
	}
	return best, survives
}

// fastest returns the moves after which Duplicator survives least. Where some go to an element without a
// pebble, it returns only those.
func (p moveTypes) fastest() (moves []Move) {
	least := math.MaxInt
	for side := range p {
		for z, list := range p[side] {
			move := Move{side, element(z)}
			_, survives := p.answers(move)
			cost := 2 * survives
			if isPebbled := list[0] < 0; isPebbled {
				cost++
			}
			if cost < least {
				moves, least = moves[:0], cost
			}
			if cost == least {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

// BestMoves returns all moves that serve Spoiler equally well against best play, in a game that is not
// bijective. They are in the order of sides and elements.
func (m *Match) BestMoves() ([]Move, error) { return m.moveTypes().fastest(), m.v.err }

// BestMove returns the one of BestMoves that leaves Duplicator the fewest good answers. So a Spoiler
// who cannot force a win still gives her every chance to go wrong.
func (m *Match) BestMove() (Move, error) {
	p := m.moveTypes()
	moves := p.fastest()
	return moves[argmax(len(moves), func(i int) int {
		answers, _ := p.answers(moves[i])
		return -len(answers)
	})], m.v.err
}

// Pair returns the pair that an answer on the other side makes of the move.
func (move Move) Pair(answer structure.Element) (pair Pair) {
	pair[move.Side], pair[1-move.Side] = move.Element, answer
	return pair
}

// BestAnswer returns the pair that Duplicator makes of Spoiler's move. If every answer
// loses at once, she takes the one that gets the fewest facts wrong.
func (m *Match) BestAnswer(move Move) (Pair, error) {
	answers, survives := m.moveTypes().answers(move)
	best := 0
	if survives == 0 {
		best = argmax(len(answers), func(i int) int { return -m.mismatches(move.Pair(answers[i])) })
	}
	return move.Pair(answers[best]), m.v.err
}

// mismatches counts the facts on which the two sides would differ after pair. To break an equality is worse than any.
func (m *Match) mismatches(pair Pair) int {
	tuples := tuplesOf(append(m.Pairs(), pair))
	if slices.Index(tuples[0], pair[0]) != slices.Index(tuples[1], pair[1]) {
		return math.MaxInt
	}
	only := m.unmatched(tuples)
	return len(only[0]) + len(only[1])
}

// SafeAnswers returns the elements with which Duplicator can answer a move without losing at once.
func (m *Match) SafeAnswers(move Move) (safe []structure.Element) {
	for e := range element(m.size(1 - move.Side)) {
		if m.mismatches(move.Pair(e)) == 0 {
			safe = append(safe, e)
		}
	}
	return safe
}

// BestBijection returns Duplicator's image of each element of the first
// structure, in a bijective game that is not over.
func (m *Match) BestBijection() ([]structure.Element, error) {
	p := m.moveTypes()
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
	p := m.moveTypes()
	a := argmax(len(images), func(a int) int { return -shared(p[0][a], p[1][images[a]]) })
	return Pair{structure.Element(a), images[a]}, m.v.err
}
