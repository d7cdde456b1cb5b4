// Package game solves and plays Ehrenfeucht-Fraïssé games, and turns Spoiler's
// strategies into sentences that tell structures apart.
//
// In each round Spoiler puts a pebble on an element of one structure, and
// Duplicator its partner on an element of the other. Duplicator wins if the
// pebbles always mark a partial isomorphism. She can do so for q rounds just
// when no first-order sentence of rank q tells the structures apart.
//
// The atoms are those of exact learning: relations, equality, and the values of
// attributes for which [folearn/gaifman.IsAtomic] holds. A relation that one
// structure lacks is empty there.
package game

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// The limits of a game.
const (
	MaxElements = 2000
	MaxRounds   = 100
)

// ErrTooLarge says that solving took more than a fixed amount of work.
var ErrTooLarge = errors.New("the game is too large to solve")

// Rules selects a game, and with it a logic.
type Rules struct {
	// Rounds is the length of the game: the quantifier rank.
	Rounds int
	// Pebbles, if not 0, is the number of pairs of pebbles: the variables.
	// When all are in use, Spoiler lifts a pair and plays it again.
	Pebbles int
	// Bijective makes Duplicator answer first, with a bijection from which
	// Spoiler picks a pair. The logic then has counting quantifiers.
	Bijective bool
}

// Check returns an error if a number is out of range.
func (r Rules) Check() error {
	if r.Rounds < 0 || r.Rounds > MaxRounds || r.Pebbles < 0 || r.Pebbles > MaxRounds {
		return fmt.Errorf("the numbers of rounds and of pebbles must lie between 0 and %d", MaxRounds)
	}
	return nil
}

// Player is Spoiler or Duplicator.
type Player string

// The players.
const (
	Spoiler    Player = "spoiler"
	Duplicator Player = "duplicator"
)

// Result is the outcome of a game under best play.
type Result struct {
	Winner Player
	// Rounds is the fewest in which Spoiler wins, if he does.
	Rounds int
	// Sentence has that rank, and holds in the first structures and in none of
	// the second; the evaluator has checked that. It is nil if Duplicator wins,
	// or if it grew too long to write or to check, as a note then says.
	Sentence logic.Formula
	// Alike, if Duplicator wins, are the places of a first and a second
	// structure that no sentence tells apart.
	Alike [2]int
	// Isomorphic says that those two were found to be isomorphic, so that no logic tells them apart.
	Isomorphic bool
	// Notes say what was left out, one sentence each.
	Notes []string
}

// Solve says who wins the game on a and b. On n elements it takes up to n^q
// steps for q rounds, or q·n^k with k pebbles; past about 10^8 it returns [ErrTooLarge].
func Solve(ctx context.Context, a, b *structure.Structure, rules Rules) (*Result, error) {
	return Separate(ctx, []*structure.Structure{a}, []*structure.Structure{b}, rules)
}

// Separate finds a short sentence of least rank, within the rules, that holds
// in all of yes and in none of no. Spoiler is the winner if there is one.
func Separate(ctx context.Context, yes, no []*structure.Structure, rules Rules) (*Result, error) {
	v, err := newSolver(ctx, rules, slices.Concat(yes, no))
	if err != nil {
		return nil, err
	}
	result := &Result{Winner: Spoiler, Notes: v.vocabulary.Notes()}
	first, second := v.boards[:len(yes)], v.boards[len(yes):]
	for i, a := range first {
		for j, b := range second {
			if v.areIsomorphic(a, b) {
				return &Result{Winner: Duplicator, Alike: [2]int{i, j}, Isomorphic: true, Notes: result.Notes}, nil
			}
			rounds, won := v.apart(position{board: a}, position{board: b}, rules.Rounds)
			switch {
			case errors.Is(v.err, ErrTooLarge):
				return nil, fmt.Errorf("%w at %d rounds; Duplicator survives %d", v.err, rounds, rounds-1)
			case v.err != nil:
				return nil, v.err
			case !won:
				return &Result{Winner: Duplicator, Alike: [2]int{i, j}, Notes: result.Notes}, nil
			}
			result.Rounds = max(result.Rounds, rounds)
		}
	}
	v.renewSteps()
	result.Sentence, err = v.sentence(first, second, result.Rounds)
	switch {
	case errors.Is(err, ErrTooLarge):
		result.Notes = append(result.Notes, "The sentence is left out: it is too long to write.")
	case errors.Is(err, eval.ErrStepLimit):
		result.Notes = append(result.Notes, "The sentence is left out: it takes too long to check.")
	case err != nil:
		return nil, err
	}
	return result, nil
}
