package mso

import (
	"math"
	"slices"

	"folearn/internal/logic/forms"
	"folearn/logic"
)

// One wrong move in an automaton that toggles makes it useless from there on,
// so annealing has no slope to follow towards it. It therefore also starts
// from the shapes that lexers are made of, with any letters in their roles.

// lexer has the moves on any other letter, and then on each of its marks.
type lexer [][]byte

func lexers() []lexer {
	return []lexer{
		{{0, 1, 1}, {1, 0, 1}, {0, 2, 1}},                                    // quotes, with an escape inside them
		{{0, 1, 1, 0}, {1, 0, 1, 0}, {3, 2, 1, 0}},                           // with an escape anywhere
		{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}},                                    // two kinds of quotes
		{{0, 0, 2, 2}, {1, 1, 2, 0}, {0, 2, 3, 3}},                           // a comment between ab and ba
		{{0, 1, 2, 3, 4}, {1, 2, 3, 4, 4}, {0, 0, 1, 2, 3}},                  // brackets, four deep
		{{0, 1, 2}, {1, 0, 2}, {2, 1, 2}, {0, 1, 0}},                         // quotes, and comments between two marks
		{{0, 1, 2, 1, 2}, {1, 0, 2, 1, 2}, {2, 1, 0, 1, 2}, {0, 3, 4, 1, 2}}, // two kinds of quotes, with an escape
	}
}

// assignLetters yields the lexer with its marks in different columns, in every way.
func (l lexer) assignLetters(columns int, yield func(dfa)) {
	a := dfa{states: len(l[0])}
	for column := range a.moves {
		copy(a.moves[column][:], l[0])
	}
	var assign func(a dfa, role int)
	assign = func(a dfa, role int) {
		if role == len(l) {
			yield(a)
			return
		}
		for column := 1; column < columns; column++ {
			if next := a; a.moves[column] == a.moves[0] {
				copy(next.moves[column][:], l[role])
				assign(next, role+1)
			}
		}
	}
	assign(a, 1)
}

// offerAutomata offers the states of the best lexer, and of the automaton that annealing makes of it.
func (t *task) offerAutomata(r *reading) {
	const fewest = 6
	var special []byte
	for _, mark := range bestTokens(r.text.singles[:len(r.text.letters)], noLetter) {
		isInformative := len(r.text.letters) <= fewest || mark.information > 2*mark.bits && len(special) < fewest
		if code := mark.word[0]; len(special) < maxSpecial && (isInformative || r.text.isPunctuation(code)) {
			special = append(special, code)
		}
	}
	input, whole := newTape(r, t.pool.positive, special, 2), newTape(r, t.pool.positive, special, math.MaxInt)
	letterBits, work := choice(len(r.text.letters)), 10*annealWork
	best, bestBits, least := dfa{states: 1}, 0.0, math.Inf(1)
	for _, shape := range lexers() {
		length := 6 + letterBits*float64(len(shape)-1)
		shape.assignLetters(1+len(special), func(a dfa) {
			work -= input.steps
			if work <= 0 || t.ctx.Err() != nil {
				return
			}
			if total := length + t.labelBits(input, &a); total < least {
				best, bestBits, least = a, length, total
			}
		})
	}
	t.offerStates(r, whole, best, bestBits)
	best = t.anneal(input, best, letterBits)
	t.offerStates(r, whole, best, best.bits(letterBits))
}

// offerStates offers that an automaton is in some states before an example or in
// some after it. A mark of two letters may take it there only one letter later.
func (t *task) offerStates(r *reading, input *tape, a dfa, length float64) {
	if a.states < 2 {
		return
	}
	const atEnd = maxStates // in no set of states
	states := make([][3]byte, len(t.elements))
	moves, q := a.pack(), uint64(0)
	for _, s := range input.stops {
		q = moves.advance(q, &s)
		i, before := s.example, byte(q)/8
		after := a.moves[s.own][before]
		states[i] = [3]byte{before, after, atEnd}
		if r.at[i] < r.last[i] {
			states[i][2] = a.moves[1+slices.Index(input.special, r.code(r.at[i]+1))][after]
		}
	}
	for before := range 1 << a.states {
		for after := range 1 << a.states {
			for _, later := range []int{0, after} {
				setBits := a.states*(bit(before != 0)+bit(after != 0)) + bit(later != 0)
				holds := func(i int) bool { return (before>>states[i][0]|after>>states[i][1]|later>>states[i][2])&1 == 1 }
				t.pool.offer(length+float64(setBits), holds, described(r.automaton(a, input.special, [3]int{before, after, later})))
			}
		}
	}
}

// automaton says that a is in one of three sets of states: before x, after it, or one letter later.
func (r *reading) automaton(a dfa, special []byte, sets [3]int) formulaOf {
	moves := func(x logic.Var, in inState, from, to int) logic.Formula {
		var cases []logic.Formula
		for q := range a.states {
			isWanted := func(column int) bool { return (from>>q|to>>a.moves[column][q])&1 == 1 }
			var exceptions []logic.Formula
			for i, code := range special {
				if isWanted(i+1) != isWanted(0) {
					exceptions = append(exceptions, r.text.isLetter(x, code))
				}
			}
			letters := logic.Disjoin(exceptions...)
			if isWanted(0) {
				letters = logic.Negate(letters)
			}
			cases = append(cases, logic.Conjoin(in(x, q), letters))
		}
		return logic.Disjoin(cases...)
	}
	return func(x logic.Var, ns *names) logic.Formula {
		return r.run(ns, a.states, func(w logic.Var, q int, in inState) logic.Formula {
			return moves(w, in, 0, 1<<q)
		}, func(in inState) logic.Formula {
			if sets[2] == 0 {
				return moves(x, in, sets[0], sets[1])
			}
			y := ns.element()
			return logic.Disjoin(moves(x, in, sets[0], sets[1]), forms.Exists(y, r.step(x, y), moves(y, in, 0, sets[2])))
		})
	}
}
