package prolog

import (
	"slices"

	"folearn/structure"
)

// candidates lists elements in the ways in which guesses need them.
type candidates struct {
	all, numbers []*cell
	compounds    map[signature][]*cell
	size         int // the sum of their sizes
	largest      int
}

func newCandidates(elements []*cell) *candidates {
	cs := &candidates{compounds: map[signature][]*cell{}}
	cs.add(elements)
	return cs
}

func (cs *candidates) add(elements []*cell) {
	for _, c := range elements {
		cs.all = append(cs.all, c)
		cs.size, cs.largest = cs.size+int(c.size), max(cs.largest, int(c.size))
		if s := c.signature(); c.kind == number {
			cs.numbers = append(cs.numbers, c)
		} else if s.arity > 0 {
			cs.compounds[s] = append(cs.compounds[s], c)
		}
	}
}

// atHand returns the elements of the structure, and those that have been admitted.
func (p *prover) atHand() *candidates {
	if p.candidates == nil {
		elements := make([]*cell, p.s.Size())
		for e := range elements {
			elements[e] = p.ofElement(structure.Element(e))
		}
		p.candidates = newCandidates(elements)
	}
	return p.candidates
}

// guess is called when every goal waits for a value. It tries each element at hand for a pattern in the answer or,
// failing that, for a variable that the first goal needs.
func (p *prover) guess(goals *agenda, then func() bool) bool {
	unknown := p.openPattern(goals)
	if unknown == nil && goals.op == opCall && goals.called.isTabled {
		return p.run(goals, goals.next, then)
	}
	p.hasGuessed = true
	if p.negations > 0 {
		panic(giveUp{errGuessInNot})
	}
	from := p.from
	if from == nil {
		from = p.atHand()
	} else if p.guesses > 0 {
		return false
	}
	choices := from.all
	if unknown != nil {
		choices = from.compounds[unknown.signature()]
	} else {
		unknown = p.neededBy(goals)
		if p.isNumber(unknown, goals) {
			choices = from.numbers
		}
	}
	// One guess among all elements is always allowed, in each of a few clauses.
	const fewClauses = 10
	width := p.width
	p.guesses++
	p.width = width * len(choices)
	p.tried += len(choices)
	if p.guesses > 1 && p.width > p.maxGuesses || p.tried > p.maxGuesses+fewClauses*len(p.atHand().all) {
		panic(giveUp{errTooManyGuesses})
	}
	stop, pattern := false, []*cell{unknown}
	for i := 0; i < len(choices) && !stop; i++ {
		stop = p.match(pattern, choices[i:i+1], goals, then)
	}
	p.guesses, p.width = p.guesses-1, width
	return stop
}

// openPattern returns an argument of the answer that is a compound with variables, or nil.
func (p *prover) openPattern(goals *agenda) *cell {
	for a := goals; a != nil; a = a.next {
		if a.op == opGround && a.needs[0].deref().kind != variable {
			return a.needs[0].deref()
		}
	}
	return nil
}

// neededBy returns a variable for which a goal waits.
func (p *prover) neededBy(a *agenda) *cell {
	if a.op == opCall { // the last, since the third list of append gives the two others
		return p.instantiate(a.args[slices.Max(a.called.descends)], a.frame)
	}
	for _, c := range slices.Concat(a.needs, a.args) {
		if v := p.unbound(c, a.frame); v != nil {
			return v
		}
	}
	return nil
}

// isNumber reports whether one of the goals takes the variable for a number.
func (p *prover) isNumber(v *cell, goals *agenda) bool {
	for a := goals; a != nil; a = a.next {
		g := a.goal
		if g.op == opNot && len(g.branches[0]) == 1 && g.branches[0][0].op == opCompare {
			g = g.branches[0][0]
		}
		hasVariable := func(c *cell) bool { return p.occurs(v, p.instantiate(c, a.frame)) }
		if g.takesNumbers() && slices.ContainsFunc(g.args, hasVariable) {
			return true
		}
	}
	return false
}

func (g *goal) takesNumbers() bool {
	if g.op == opType {
		return g.name == "number" || g.name == "integer" || g.name == "float"
	}
	return slices.Contains([]operation{opIs, opEquation, opCompare, opBetween}, g.op)
}

// admit appends c and its parts to fresh, as far as they are not at hand yet.
func (p *prover) admit(c *cell, fresh []*cell) []*cell {
	if p.locate(c) != outside {
		return fresh
	}
	c.status, fresh = admitted, append(fresh, c)
	if !c.isPair() {
		for _, arg := range c.args {
			fresh = p.admit(arg, fresh)
		}
	}
	for ; c.isPair(); c = c.args[1] {
		fresh = p.admit(c.args[0], fresh)
	}
	return fresh
}

// The bounds within which following rules from element to element counts as ending.
const (
	maxRounds        = 1000
	longestFollowed  = 30        // digits of a number
	maxFollowedCells = 5_000_000 // the sizes of all new elements
)

// follow admits the elements that procedures give for one element at hand, such
// as the tail of a list, and goes on from those. If that does not end, it takes
// them all back, and returns the procedure that is to blame.
func (p *prover) follow(procs []*procedure) (endless *procedure, err error) {
	given := p.atHand()
	var found []*cell
	size := 0
	for round, from := 0, given; len(from.all) > 0; round++ {
		start := len(found)
		for _, proc := range procs {
			err := p.ask(proc, query{from: from, maxGuesses: fewGuesses}, func(tuple []*cell) {
				for _, c := range tuple {
					known := len(found)
					found = p.admit(c, found)
					if len(found) == known {
						continue
					}
					size += int(c.size)
					// A list has as many tails as items, so the bounds grow with the input.
					tooMany := round > maxRounds+given.largest || len(found) > maxMade+given.size
					tooLarge := size > maxFollowedCells+100*given.size
					tooLong := c.kind == number && len(c.name) > longestFollowed
					if tooMany || tooLarge || tooLong {
						panic(giveUp{errEndless})
					}
				}
			})
			if err != nil {
				for _, c := range found {
					c.status = outside
				}
				return proc, p.ctx.Err()
			}
		}
		from = newCandidates(found[start:])
	}
	given.add(found)
	return nil, nil
}
