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
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"folearn/structure"
)

// MaxElements is the size of the largest structure that Solve accepts.
const MaxElements = 1_000_000

// ErrTooLarge says that even the greedy strategy took more than a fixed amount of work.
var ErrTooLarge = errors.New("the game is too large to solve; try a smaller radius")

// The steps allowed for the best strategy, and for the greedy one.
const (
	optimalSteps = 1 << 26
	greedySteps  = 1 << 27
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
	place      []uint64          // scratch
	known      map[string]bounds // by the key of a ball
	steps      int               // left
	err        error
}

// bounds says that Splitter needs more than lost rounds for a ball, and at most won.
type bounds struct{ lost, won int }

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
	for _, optimal := range []bool{true, false} {
		g.Optimal, g.known, g.err, g.steps = optimal, map[string]bounds{}, nil, greedySteps
		if optimal {
			g.steps = optimalSteps
		}
		if g.Rounds = g.value(g.Start()); !errors.Is(g.err, ErrTooLarge) {
			break
		}
	}
	if g.err != nil {
		return nil, g.err
	}
	return g, nil
}

// Start returns the first arena: all elements.
func (g *Strategy) Start() Arena {
	all := make(Arena, len(g.neighbours))
	for i := range all {
		all[i] = structure.Element(i)
	}
	return all
}

func (g *Strategy) markAll(a Arena) {
	g.stamp++
	for _, e := range a {
		g.mark[e] = g.stamp
	}
}

// Ball returns the arena after Connector has picked centre, which lies in a.
func (g *Strategy) Ball(a Arena, centre structure.Element) Arena {
	g.markAll(a)
	return g.markedBall(centre)
}

// markedBall is Ball for the marked arena, which stays marked.
func (g *Strategy) markedBall(centre structure.Element) Arena {
	ball := Arena{centre}
	g.mark[centre] = 0
	for distance, from := 0, 0; distance < g.radius && from < len(ball); distance++ {
		layer := ball[from:]
		from = len(ball)
		for _, e := range layer {
			g.steps -= 4 + len(g.neighbours[e])
			for _, next := range g.neighbours[e] {
				if g.mark[next] == g.stamp {
					g.mark[next], ball = 0, append(ball, next)
				}
			}
		}
	}
	for _, e := range ball {
		g.mark[e] = g.stamp
	}
	slices.Sort(ball)
	return ball
}

func (g *Strategy) going() bool {
	if g.err == nil {
		if g.err = g.ctx.Err(); g.steps < 0 {
			g.err = ErrTooLarge
		}
	}
	return g.err == nil
}

// value returns the rounds that Splitter needs when Connector is to move.
func (g *Strategy) value(a Arena) (rounds int) {
	for !g.wins(a, rounds) && g.err == nil {
		rounds++
	}
	return rounds
}

func (g *Strategy) wins(a Arena, rounds int) bool {
	if len(a) <= rounds || rounds == 0 {
		return len(a) <= rounds
	}
	return g.refutation(a, rounds) < 0 && g.err == nil
}

// refutation returns the place in a of a vertex with which Connector lasts more
// than the given rounds, or -1. It tries the largest balls first.
func (g *Strategy) refutation(a Arena, rounds int) int {
	type option struct {
		place int
		ball  Arena
	}
	var options []option
	g.markAll(a)
	for i := 0; i < len(a) && g.going(); i++ {
		ball := g.markedBall(a[i])
		if len(ball) == len(a) && g.Optimal { // it contains every other ball
			options = []option{{i, ball}}
			break
		}
		if len(ball) > rounds {
			options = append(options, option{i, ball})
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return len(b.ball) - len(a.ball) })
	for _, o := range options {
		if !g.clears(o.ball, rounds) {
			return o.place
		}
	}
	return -1
}

// clears reports whether Splitter, to move in ball, wins in the given rounds, this one included.
func (g *Strategy) clears(ball Arena, rounds int) bool {
	if len(ball) <= rounds || rounds <= 1 {
		return len(ball) <= rounds
	}
	key := g.key(ball)
	b, seen := g.known[key]
	if !seen {
		b.won = len(ball)
	}
	if b.lost < rounds && rounds < b.won && g.going() {
		if g.search(ball, rounds) {
			b.won = rounds
		} else {
			b.lost = rounds
		}
		g.known[key] = b
	}
	return rounds >= b.won
}

// search is clears without the look-up.
func (g *Strategy) search(ball Arena, rounds int) bool {
	choices := g.choices(ball)
	for i, e := range choices {
		// What Splitter cannot win on a part he cannot win on the whole, and the part is quicker to refute.
		if !g.going() || i == 1 && !g.wins(ball.Without(choices[len(choices)-1]), rounds) {
			return false
		}
		if g.wins(ball.Without(e), rounds-1) {
			return true
		}
	}
	return false
}

// key spells the graph on a ball with its vertices renumbered in order, so that
// the many like balls of a regular structure are solved once.
func (g *Strategy) key(ball Arena) string {
	g.markAll(ball)
	var key []byte
	for i, e := range ball {
		g.place[e] = uint64(i + 1)
		g.steps -= 4 + len(g.neighbours[e])
		for _, next := range g.neighbours[e] {
			if next < e && g.mark[next] == g.stamp {
				key = binary.AppendUvarint(key, g.place[next])
			}
		}
		key = append(key, 0)
	}
	return string(key)
}

// choices returns the vertices that Splitter considers deleting, by falling degree.
func (g *Strategy) choices(ball Arena) Arena {
	g.markAll(ball)
	degrees := make(map[structure.Element]int, len(ball))
	for _, e := range ball {
		degree := 0
		for _, next := range g.neighbours[e] {
			if g.mark[next] == g.stamp {
				degree++
			}
		}
		degrees[e], g.steps = degree, g.steps-8-len(g.neighbours[e])
	}
	choices := slices.Clone(ball)
	slices.SortStableFunc(choices, func(a, b structure.Element) int { return degrees[b] - degrees[a] })
	if !g.Optimal || degrees[choices[0]] == len(ball)-1 && degrees[choices[len(ball)-1]] == len(ball)-1 { // in a clique all are alike
		return choices[:1]
	}
	return choices
}

// Delete returns the vertex that Splitter deletes from a ball.
func (g *Strategy) Delete(ball Arena) (structure.Element, error) {
	g.steps = greedySteps
	choices := g.choices(ball)
	for rounds := 0; len(choices) > 1 && g.going(); rounds++ {
		if i := slices.IndexFunc(choices, func(e structure.Element) bool { return g.wins(ball.Without(e), rounds) }); i >= 0 {
			return choices[i], g.err
		}
	}
	return choices[0], g.err
}

// Connect returns the vertex of an arena, which is not empty, with which
// Connector holds out longest against the strategy.
func (g *Strategy) Connect(a Arena) (structure.Element, error) {
	g.steps = 2 * greedySteps
	place := g.refutation(a, g.value(a)-1)
	return a[max(place, 0)], g.err
}

// Round is what the players did in one round.
type Round struct {
	Centre, Deleted structure.Element
	Ball            Arena
}

// Longest returns a play in which Connector holds out for all of g.Rounds.
func (g *Strategy) Longest() (play []Round, err error) {
	for a := g.Start(); len(a) > 0; {
		var r Round
		if r.Centre, err = g.Connect(a); err != nil {
			return nil, err
		}
		r.Ball = g.Ball(a, r.Centre)
		if r.Deleted, err = g.Delete(r.Ball); err != nil {
			return nil, err
		}
		play, a = append(play, r), r.Ball.Without(r.Deleted)
	}
	return play, nil
}
