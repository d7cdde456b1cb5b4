// Package splitter solves the Splitter game of Grohe, Kreutzer and Siebertz,
// which measures how sparse a structure is.
//
// The arena is at first the whole Gaifman graph. In each round Connector picks a
// vertex, and the arena shrinks to the ball of a fixed radius around it, with
// distances taken within the arena. Splitter then deletes one vertex of the
// ball. Splitter wins when the arena is empty. A class of graphs is nowhere
// dense just when, for each radius, he wins on all of them in a bounded number of rounds.
package splitter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/structure"
)

// MaxElements is the size of the largest structure that Solve accepts.
const MaxElements = 1_000_000

// ErrTooLarge says that even the greedy strategy took more than a fixed amount of work.
var ErrTooLarge = errors.New("the game is too large to solve; try a smaller radius")

// The steps allowed for the best strategy and for the greedy one. Each first
// move of Connector's that has been answered earns some more, so a large sparse
// graph is solved in linear time, and any other is given up early.
const (
	optimalSteps = 1 << 26
	greedySteps  = 1 << 27
	stepsPerMove = 1 << 12
)

// Arena is a set of elements, in ascending order.
type Arena []structure.Element

// Without returns the arena after Splitter has deleted e.
func (a Arena) Without(e structure.Element) Arena {
	return slices.DeleteFunc(slices.Clone(a), func(x structure.Element) bool { return x == e })
}

// Strategy is a way for Splitter to win. It is not safe for concurrent use.
type Strategy struct {
	// Rounds is the most that Splitter needs, whatever Connector does.
	Rounds int
	// Optimal says that no strategy needs fewer. Otherwise the structure was
	// too large to search, and Splitter deletes a vertex of greatest degree.
	Optimal bool

	ctx        context.Context
	radius     int
	neighbours [][]structure.Element
	mark       []int // scratch: the stamp of each element
	stamp      int
	place      []uint64           // scratch
	known      map[string]*bounds // by the key of a ball
	knownBytes int
	opening    structure.Element // Connector's best first move
	steps      int               // left
	err        error
}

// Solve returns Splitter's best strategy if a fixed amount of search finds it,
// as it does on graphs of about twenty vertices, and else a greedy one. The
// strategy's methods fail once ctx is cancelled.
func Solve(ctx context.Context, s *structure.Structure, radius int) (*Strategy, error) {
	if radius < 0 {
		return nil, errors.New("the radius must not be negative")
	}
	if s.Size() > MaxElements {
		return nil, fmt.Errorf("the structure has %d elements, and the game allows %d", s.Size(), MaxElements)
	}
	g := &Strategy{ctx: ctx, radius: radius, mark: make([]int, s.Size()), place: make([]uint64, s.Size())}
	for e := range structure.Element(s.Size()) {
		g.neighbours = append(g.neighbours, s.Neighbours(e, nil))
	}
	g.solve(true, optimalSteps)
	if errors.Is(g.err, ErrTooLarge) {
		g.solve(false, greedySteps)
	}
	if g.err != nil {
		return nil, g.err
	}
	return g, nil
}

// solve works out the best strategy or the greedy one, within so many steps.
func (g *Strategy) solve(optimal bool, steps int) {
	g.Optimal, g.steps = optimal, steps
	g.known, g.err = map[string]*bounds{}, nil
	g.Rounds, g.opening = g.value(g.Start())
}

// Start returns the first arena: all elements.
func (g *Strategy) Start() Arena {
	all := make(Arena, len(g.neighbours))
	for i := range all {
		all[i] = structure.Element(i)
	}
	return all
}

// Ball returns the arena after Connector has picked centre, which lies in a.
func (g *Strategy) Ball(a Arena, centre structure.Element) Arena {
	g.markAll(a)
	return g.markedBall(centre)
}

// Delete returns the vertex that Splitter deletes from a ball.
func (g *Strategy) Delete(ball Arena) (structure.Element, error) {
	g.steps = greedySteps
	e, _ := g.deletion(ball[0], ball, g.needs(ball[0], ball, 1)) // any vertex serves as the hint
	return e, g.err
}

// Connect returns the vertex of an arena, which is not empty, with which
// Connector holds out longest against the strategy.
func (g *Strategy) Connect(a Arena) (structure.Element, error) {
	if len(a) == len(g.neighbours) {
		return g.opening, g.err
	}
	g.steps = 2 * greedySteps
	_, best := g.value(a)
	return best, g.err
}

// Round is what the players did in one round.
type Round struct {
	Centre, Deleted structure.Element
	Ball            Arena
}

// Longest returns a play in which Connector holds out for all of g.Rounds.
func (g *Strategy) Longest() (play []Round, err error) {
	for a := g.Start(); len(a) > 0; {
		if isClique := len(a) == g.Rounds-len(play); isClique {
			play = append(play, Round{a[0], a[0], a})
			a = a[1:]
			continue
		}
		var r Round
		if r.Centre, err = g.Connect(a); err != nil {
			return nil, err
		}
		r.Ball = g.Ball(a, r.Centre)
		if r.Deleted, err = g.Delete(r.Ball); err != nil {
			return nil, err
		}
		play = append(play, r)
		a = r.Ball.Without(r.Deleted)
	}
	return play, nil
}
