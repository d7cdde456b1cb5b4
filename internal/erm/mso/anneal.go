package mso

import (
	"math/rand/v2"
	"slices"

	"folearn/internal/bitset"
)

// Some contexts, such as quotes with escapes, follow no pattern in the other
// families. For those, simulated annealing looks for a small automaton whose
// states on both sides of an example tell its label.

const (
	maxStates  = 5
	maxSpecial = 15 // letters that the automaton can tell from all others
	annealWork = 150_000_000
	maxTrials  = 12_000
)

// dfa has a column for "any other letter" and one for each special letter. It starts in state 0.
type dfa struct {
	states int
	moves  [1 + maxSpecial][maxStates]byte
}

// noMoves is the column that leaves each state as it is.
var noMoves = [maxStates]byte{0, 1, 2, 3, 4}

// tape is a reading as such automata see it, cut at the examples.
type tape struct {
	special []byte // the letter of each column but the first
	stops   []stop // in reading order
	steps   int
}

// stop is an example, with the columns that are read since the stop before.
type stop struct {
	example   int
	isRestart bool
	lead      []byte
	own       byte
	label     byte
}

// newTape shortens runs of other letters to at most longestRun.
func newTape(r *reading, positive bitset.Set, special []byte, longestRun int) *tape {
	var columns [256]byte
	for i, code := range special {
		columns[code] = byte(i + 1)
	}
	column := func(p int) byte { return columns[r.code(p)] }
	t := &tape{special: special, stops: make([]stop, len(r.at))}
	for i := range t.stops {
		t.stops[i] = stop{example: i, label: byte(positive.Bit(int32(i)))}
	}
	slices.SortStableFunc(t.stops, func(a, b stop) int { return r.at[a.example] - r.at[b.example] })
	p := -1
	for i := range t.stops {
		s, run := &t.stops[i], 0
		s.isRestart = p < r.first[s.example]
		if s.isRestart {
			p = r.first[s.example]
		}
		for ; p < r.at[s.example]; p++ {
			run++
			if column(p) != 0 {
				run = 0
			}
			if run <= longestRun {
				s.lead = append(s.lead, column(p))
			}
		}
		s.own = column(p)
		t.steps += len(s.lead) + 4
	}
	return t
}

// packed holds each column of an automaton in a word, with each state as its own offset, so a step is one shift.
type packed [1 + maxSpecial]uint64

func (a *dfa) pack() (p packed) {
	for column, moves := range a.moves {
		for q, next := range moves {
			p[column] |= uint64(8*next) << (8 * q)
		}
	}
	return p
}

// advance takes the packed state at the stop before s to that at s. The state itself is byte(q)/8.
func (p *packed) advance(q uint64, s *stop) uint64 {
	if s.isRestart {
		q = 0
	}
	for _, column := range s.lead {
		q = p[column&maxSpecial] >> (q & 63)
	}
	return q
}

// bits pays for each letter that matters, and each move that differs from the usual one.
func (a *dfa) bits(letterBits float64) float64 {
	length, move := 6+2*float64(a.states), 1+choice(a.states)
	for column, moves := range a.moves {
		usual, differing := a.moves[0], 0
		if column == 0 {
			usual = noMoves
		}
		for q, next := range moves[:a.states] {
			differing += bit(next != usual[q])
		}
		length += float64(differing)*move + float64(bit(column > 0 && differing > 0))*letterBits
	}
	return length
}

// mutate changes one move, or makes a letter ordinary. Ordinary letters follow "any other".
func (a *dfa) mutate(random *rand.Rand, columns int) {
	column, q, next := random.IntN(columns), random.IntN(a.states), byte(random.IntN(a.states))
	for range 2 { // favour the letters that matter already
		if column > 0 && a.moves[column] == a.moves[0] {
			column = random.IntN(columns)
		}
	}
	switch {
	case column == 0:
		old, isFollowed := a.moves[0], random.IntN(2) == 0
		for other := range a.moves {
			if a.moves[other] == old || isFollowed && a.moves[other][q] == old[q] {
				a.moves[other][q] = next
			}
		}
	case random.IntN(8) == 0:
		a.moves[column] = a.moves[0]
	default:
		a.moves[column][q] = next
	}
}

// labelBits is the length of the labels, given the states of a on both sides of each example.
func (t *task) labelBits(input *tape, a *dfa) (total float64) {
	var groups [maxStates * maxStates][2]int
	moves, q := a.pack(), uint64(0)
	for i := range input.stops {
		s := &input.stops[i]
		q = moves.advance(q, s)
		before := byte(q) / 8
		groups[before*maxStates+a.moves[s.own][before]][s.label]++
	}
	for _, group := range groups {
		total += t.entropy(group[0], group[1]) + float64(bit(group != [2]int{}))
	}
	return total
}

// anneal returns an automaton that is no worse than best.
func (t *task) anneal(input *tape, best dfa, letterBits float64) dfa {
	const roundLength = 1500
	length := func(a *dfa) float64 { return a.bits(letterBits)/2 + t.labelBits(input, a) }
	random := rand.New(rand.NewPCG(t.problem.Seed, 1))
	trials, hottest := min(annealWork/input.steps, maxTrials), float64(len(t.elements))/40
	var current dfa
	least, now := length(&best), 0.0
	for trial := 0; trial < trials && t.ctx.Err() == nil; trial++ {
		if round := trial / roundLength; trial%roundLength == 0 {
			current = best
			if round%2 == 0 { // every other round starts afresh
				current = dfa{states: 3 + round/2%(maxStates-2)}
				for column := range current.moves {
					current.moves[column] = noMoves
				}
			} else if round%4 == 3 {
				current.states = min(current.states+1, maxStates)
			}
			now = length(&current)
		}
		next := current
		for range 1 + random.IntN(3) {
			next.mutate(random, 1+len(input.special))
		}
		heat := hottest * (1 - float64(trial%roundLength)/roundLength)
		if then := length(&next); then <= now+heat*random.ExpFloat64() {
			current, now = next, then
			if now < least {
				best, least = current, now
			}
		}
	}
	return best.trimmed()
}

// trimmed numbers the states as they are reached, and leaves out the others.
func (a dfa) trimmed() dfa {
	var b dfa
	reached := []byte{0}
	for ; b.states < len(reached); b.states++ {
		for column, moves := range a.moves {
			next := moves[reached[b.states]]
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
			b.moves[column][b.states] = byte(slices.Index(reached, next))
		}
	}
	return b
}
