package game

import (
	"maps"
	"slices"
)

// Which of Spoiler's moves the next quantifier of a sentence stands for.

// moves groups the extensions of a position by child.
type moves struct {
	position
	by map[child][]element
}

func (w *writer) movesOf(p position, rank int) moves {
	m := moves{p, map[child][]element{}}
	w.spend(32 * p.size())
	children := w.extensions(p.board, rank, p.tuple, nil)
	for z := range element(p.size()) {
		if !slices.Contains(p.tuple, z) {
			if c := children[0]; w.rules.Bijective || m.by[c] == nil {
				m.by[c] = append(m.by[c], z)
			}
			children = children[1:]
		}
	}
	return m
}

// test asks for at least count extensions to a child. The position to accept passes, unless the test is negated.
type test struct {
	rank, count int
	child       child
	negated     bool
	passing     moves      // one position that passes
	failing     []moves    // the positions that must fail
	left        []position // the rivals that it does not rule out
}

// bestTest returns a test of least rank among those that rule out the most rivals.
func (w *writer) bestTest(p position, rivals []position, most int) (best test) {
	best.left = rivals
	for rank := 1; rank <= most && len(best.left) > 0; rank++ {
		own, all := w.movesOf(p, rank), []moves{}
		children := slices.Collect(maps.Keys(own.by))
		for _, q := range rivals {
			all = append(all, w.movesOf(q, rank))
			children = slices.AppendSeq(children, maps.Keys(all[len(all)-1].by))
		}
		slices.Sort(children)
		children = slices.Compact(children)
		w.random.Shuffle(len(children), func(i, j int) { children[i], children[j] = children[j], children[i] })
		for _, c := range children {
			for _, negated := range []bool{false, true} {
				if !w.spend(4 * len(all)) {
					return best
				}
				if leavesFewer(own, all, c, negated, len(best.left)) {
					best = newTest(own, all, c, negated)
					best.rank = rank
				}
			}
		}
	}
	return best
}

// leavesFewer reports whether the test for a child leaves fewer than n rivals, without building it.
func leavesFewer(own moves, rivals []moves, c child, negated bool, n int) bool {
	count := len(own.by[c])
	if negated {
		count++
	}
	for i := 0; i < len(rivals) && n > 0; i++ {
		if passes := len(rivals[i].by[c]) >= count; passes != negated {
			n--
		}
	}
	return n > 0
}

func newTest(own moves, rivals []moves, c child, negated bool) test {
	t := test{child: c, count: len(own.by[c]), negated: negated, passing: own}
	if negated {
		t.count, t.failing = t.count+1, []moves{own}
	}
	for _, q := range rivals {
		switch passes := len(q.by[c]) >= t.count; {
		case passes != negated:
			t.left = append(t.left, q.position)
		case negated:
			t.passing = q
		default:
			t.failing = append(t.failing, q)
		}
	}
	return t
}
