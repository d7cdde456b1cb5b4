package splitter

import (
	"encoding/binary"
	"iter"
	"slices"

	"folearn/structure"
)

// The search asks "does Splitter win here in so many rounds?", and remembers
// the answers by the graph on each ball.

// bounds says that Splitter needs more than lost rounds for a ball, and at most won.
type bounds struct{ lost, won int }

func (g *Strategy) markAll(a Arena) {
	g.stamp++
	for _, e := range a {
		g.mark[e] = g.stamp
	}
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
					g.mark[next] = 0
					ball = append(ball, next)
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

func (g *Strategy) mayGoOn() bool {
	if g.err == nil {
		g.err = g.ctx.Err()
		if g.steps < 0 {
			g.err = ErrTooLarge
		}
	}
	return g.err == nil
}

// balls yields Connector's moves in a, with their balls. It makes a batch of
// them at a time, and yields the largest of each first.
func (g *Strategy) balls(a Arena) iter.Seq2[structure.Element, Arena] {
	type move struct {
		centre structure.Element
		ball   Arena
	}
	return func(yield func(structure.Element, Arena) bool) {
		for left := a; len(left) > 0 && g.mayGoOn(); {
			var batch []move
			g.markAll(a)
			for room := max(len(a), 1<<16); len(left) > 0 && room > 0; left = left[1:] {
				ball := g.markedBall(left[0])
				if len(ball) == len(a) && g.Optimal { // it contains every other ball
					yield(left[0], ball)
					return
				}
				batch = append(batch, move{left[0], ball})
				room -= len(ball)
			}
			slices.SortStableFunc(batch, func(a, b move) int { return len(b.ball) - len(a.ball) })
			for _, m := range batch {
				if !g.mayGoOn() || !yield(m.centre, m.ball) {
					return
				}
			}
		}
	}
}

// value returns the rounds that Splitter needs when Connector is to move, and her best move.
func (g *Strategy) value(a Arena) (rounds int, best structure.Element) {
	for centre, ball := range g.balls(a) {
		if needed := g.needs(centre, ball, rounds); needed > rounds {
			rounds, best = needed, centre
		}
		g.steps += stepsPerMove
	}
	return rounds, best
}

// needs returns the rounds in which Splitter, to move, clears ball, or least if that is more.
func (g *Strategy) needs(centre structure.Element, ball Arena, least int) int {
	if len(ball) <= least {
		return least
	}
	rounds, b := least, g.boundsOf(ball)
	for !g.decide(b, centre, ball, rounds) && g.err == nil {
		rounds++
	}
	return rounds
}

// wins reports whether Splitter wins in the given rounds when Connector is to move.
func (g *Strategy) wins(a Arena, rounds int) bool {
	g.steps -= len(a)
	if len(a) <= rounds || rounds == 0 {
		return len(a) <= rounds
	}
	for centre, ball := range g.balls(a) {
		if len(ball) > rounds && (rounds == 1 || !g.decide(g.boundsOf(ball), centre, ball, rounds)) {
			return false
		}
	}
	return g.err == nil
}

func (g *Strategy) boundsOf(ball Arena) *bounds {
	const mostBytes, entryBytes = 1 << 28, 64
	key, edges := g.key(ball)
	if g.known[key] == nil {
		g.knownBytes += len(key) + entryBytes
		if g.knownBytes > mostBytes {
			g.known, g.knownBytes = map[string]*bounds{}, 0
		}
		g.known[key] = &bounds{lost: min(len(ball)-1, 1), won: len(ball)}
		if isClique := 2*edges == len(ball)*(len(ball)-1); isClique {
			g.known[key].lost = len(ball) - 1
		}
	}
	return g.known[key]
}

// decide reports whether Splitter, to move in ball, wins in the given rounds, this one included.
func (g *Strategy) decide(b *bounds, centre structure.Element, ball Arena, rounds int) bool {
	if b.lost < rounds && rounds < b.won && g.mayGoOn() {
		if _, wins := g.deletion(centre, ball, rounds); wins {
			b.won = rounds
		} else if g.err == nil {
			b.lost = rounds
		}
	}
	return rounds >= b.won
}

// deletion returns a vertex by deleting which Splitter clears ball in the given rounds, if there is one.
// The centre is only a hint.
func (g *Strategy) deletion(centre structure.Element, ball Arena, rounds int) (structure.Element, bool) {
	choices := g.choices(ball)
	if i := slices.Index(choices, centre); i > 1 { // in a tree the centre is always right
		choices = slices.Insert(slices.Delete(choices, i, i+1), 1, centre)
	}
	for i, e := range choices {
		// What Splitter cannot win on a part he cannot win on the whole, and the part is quicker to refute.
		if !g.mayGoOn() || i == 2 && !g.wins(ball.Without(choices[len(choices)-1]), rounds) {
			break
		}
		if g.wins(ball.Without(e), rounds-1) {
			return e, true
		}
	}
	return choices[0], false
}

// key spells the graph on a ball with its vertices renumbered in order, so that
// the many like balls of a regular structure are solved once.
func (g *Strategy) key(ball Arena) (text string, edges int) {
	g.markAll(ball)
	var key []byte
	for i, e := range ball {
		g.place[e] = uint64(i + 1)
		g.steps -= 4 + len(g.neighbours[e])
		for _, next := range g.neighbours[e] {
			if next < e && g.mark[next] == g.stamp {
				key, edges = binary.AppendUvarint(key, g.place[next]), edges+1
			}
		}
		key = append(key, 0)
	}
	return string(key), edges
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
	if !g.Optimal {
		return choices[:1]
	}
	return choices
}
