package mso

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

// cast yields the lexer with its marks in different columns, in every way.
func (l lexer) cast(columns int, yield func(dfa)) {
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
