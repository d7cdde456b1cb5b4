package game

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"folearn/gaifman/shape"
)

func startMatch(t *testing.T, a, b string, rules Rules, pairs ...Pair) *Match {
	m := must(NewMatch(t.Context(), must(shape.Build(a)), must(shape.Build(b)), rules))
	for _, pair := range pairs {
		must(0, m.Place(pair))
	}
	return m
}

func TestALostDuplicatorTakesTheNearestAnswer(t *testing.T) {
	m := startMatch(t, "path:5", "cycle:5", Rules{Rounds: 3}, Pair{0, 0}, Pair{1, 1})
	move := Move{Side: 1, Element: 4}
	if safe := m.SafeAnswers(move); len(safe) != 0 {
		t.Fatalf("%v are safe", safe)
	}
	must(0, m.Place(must(m.BestAnswer(move))))
	d, _ := m.Difference()
	const want = `E("1", "5") holds in B, but E("1", "4") fails in A`
	if d.Text != want || !slices.Equal(d.Pairs, []Pair{{0, 0}, {3, 4}}) {
		t.Errorf("got %+v", d)
	}
}

func TestALostSpoilerSetsTheHardestQuestion(t *testing.T) {
	// Of the stars' vertices, only the centre has a single good answer.
	m := startMatch(t, "empty:3+star:4", "empty:3+star:5", Rules{Rounds: 3})
	if winner, move := must(m.Forecast()), must(m.BestMove()); winner != Duplicator || move != (Move{0, 3}) {
		t.Errorf("%s wins, and Spoiler plays %+v", winner, move)
	}
}

func TestPairsKeepTheirNumbers(t *testing.T) {
	m := startMatch(t, "empty:3", "empty:3", Rules{Rounds: 4, Pebbles: 2}, Pair{0, 0}, Pair{1, 1})
	must(0, m.Lift(0))
	must(0, m.Place(Pair{2, 2}))
	if !slices.Equal(m.Numbers(), []int{2, 1}) {
		t.Errorf("the pairs %v have the numbers %v", m.Pairs(), m.Numbers())
	}
}

func TestSafeAnswersAreThoseThatDoNotLose(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		kind := r.IntN(4)
		m := must(NewMatch(t.Context(), randomStructure(r, 4, kind), randomStructure(r, 4, kind), Rules{Rounds: 3}))
		for winner := Player(""); winner == ""; winner, _ = m.Outcome() {
			move, answer := Move{r.IntN(2), element(r.IntN(4))}, element(r.IntN(4))
			isSafe := slices.Contains(m.SafeAnswers(move), answer)
			must(0, m.Place(move.Pair(answer)))
			if _, differs := m.Difference(); differs == isSafe {
				t.Fatalf("%v: safe is %v", m.Pairs(), isSafe)
			}
		}
	}
}

func TestAdviceEndsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := must(NewMatch(ctx, must(shape.Build("order:7")), must(shape.Build("order:8")), Rules{Rounds: 3}))
	must(m.Forecast())
	cancel()
	if _, err := m.Forecast(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
