package shortest

import (
	"slices"
	"sync"
	"sync/atomic"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// guard is the fact that a quantifier follows.
type guard struct {
	pattern
	shared *shared
	sees   func(example int, f structure.Fact) bool // may be nil
	depths uint64
	names  names
}

func (w *shared) newGuard(p pattern, depths uint64) *guard {
	sees := w.problem.View.Facts(p.relation)
	return &guard{pattern: p, shared: w, sees: sees, depths: depths, names: names{all: p.named()}}
}

// given returns the element that a position must have at a row, if the guard does not bind it.
func (g *guard) given(position int, t *table, row int32) (structure.Element, bool) {
	switch arg := g.args[position]; {
	case arg.variable == parameter:
		return arg.element, true
	case arg.variable < g.inHand:
		return t.values[arg.variable][row], true
	}
	return 0, false
}

// appendMatches appends the facts that match at a row of the guard's table, or of one below it.
func (g *guard) appendMatches(matches []structure.Fact, t *table, row int32) []structure.Fact {
	var fewest structure.Facts
	isFirst := true
	for position := range g.args {
		if e, ok := g.given(position, t, row); ok {
			if facts := g.relation.At(position, e); isFirst || facts.Len() < fewest.Len() {
				fewest, isFirst = facts, false
			}
		}
	}
	for i := range fewest.Len() {
		if fact := fewest.Get(i); g.fits(fact, t, row) {
			matches = append(matches, fact)
		}
	}
	return matches
}

func (g *guard) fits(fact structure.Fact, t *table, row int32) bool {
	tuple := g.relation.Tuple(fact)
	for position, e := range tuple {
		wanted, ok := g.given(position, t, row)
		if !ok {
			wanted = tuple[g.binds[g.args[position].variable-g.inHand]]
		}
		if e != wanted {
			return false
		}
	}
	return g.sees == nil || g.sees(int(t.example[row]), fact)
}

// below returns the guard for a table with more variables in hand.
func (g *guard) below(t *table) *guard {
	moved := *g
	moved.args, moved.inHand = slices.Clone(g.args), len(t.values)
	for i, arg := range g.args {
		if arg.variable >= g.inHand {
			moved.args[i].variable += moved.inHand - g.inHand
		}
	}
	return &moved
}

// formula writes a quantifier over a body, which may be nil for true, or its negation.
func (g *guard) formula(q quantifier, body *item, negated bool) logic.Formula {
	var variables []logic.Var
	for i := range g.binds {
		variables = append(variables, g.shared.variable(g.inHand+i))
	}
	atom := g.shared.atom(g.pattern)
	witness := logic.Formula(atom)
	if body != nil {
		witness = logic.Conjoin(atom, body.formula(q.dual))
	}
	switch isAtLeast := q.dual == negated; {
	case isAtLeast && q.least == 1:
		return logic.Exists{Vars: variables, Body: witness}
	case isAtLeast:
		return logic.Threshold{Op: logic.Ge, N: q.least, Vars: variables, Body: witness}
	case q.least > 1:
		return logic.Threshold{Op: logic.Le, N: q.least - 1, Vars: variables, Body: witness}
	case body != nil && negations(body.formula(!q.dual)) < negations(witness):
		return logic.Forall{Vars: variables, Body: logic.Implies{If: atom, Then: body.formula(!q.dual)}}
	}
	return logic.Not{Body: logic.Exists{Vars: variables, Body: witness}}
}

// edge is a guard as a way from one table to the table of its matches.
type edge struct {
	*guard
	from    *table
	degrees func() degrees
	// to returns the table of the matches, or nil if that is of no use or the proof has stopped.
	to     func() *table
	isKept atomic.Bool // to has been called
}

// borrow returns the table of the matches for a body of one atom. Such tables are the most and the largest, so once
// half the memory is taken they are not kept. Call giveBack when done with the table.
func (e *edge) borrow() (to *table, giveBack func()) {
	w := e.shared
	if e.isKept.Load() || w.bytesLeft.Load() > w.bytes/2 {
		return e.to(), func() {}
	}
	to = e.follow()
	if to == nil {
		return nil, func() {}
	}
	return to, func() { w.bytesLeft.Add(to.taken.Load()) }
}

// degrees says how many matches the rows of a table have.
type degrees struct {
	total int
	// bounds has, for each quantifier, its column over a body that is true, or for a dual false.
	// They stand by the connective that the quantifier is like, and then by its number less one.
	bounds [2][]bitset.Set
	// isFunction says that every row has just one match.
	isFunction bool
}

func (t *table) collectEdges() (edges []*edge) {
	_, guards := t.fresh()
	if t.parent != nil {
		guards = slices.Clip(guards)
		for _, above := range t.parent.edges() {
			_, mayName := names{all: t.named}.with(above.names, t.problem.Params)
			if mayName && len(above.binds) <= t.rankLeft() {
				guards = append(guards, above.below(t))
			}
		}
	}
	t.reserve(itemBytes * len(guards))
	for _, g := range guards {
		e := &edge{guard: g, from: t}
		e.degrees = sync.OnceValue(e.count)
		e.to = sync.OnceValue(func() *table {
			e.isKept.Store(true)
			return e.follow()
		})
		edges = append(edges, e)
	}
	return edges
}

func (e *edge) count() (d degrees) {
	t := e.from
	var rowsWith [][]int32 // by the number of matches less one
	var matches []structure.Fact
	for i, row := range t.rows {
		if i%stepsPerCheck == 0 && t.stopped() {
			return degrees{}
		}
		matches = e.appendMatches(matches[:0], t, row)
		degree := len(matches)
		d.total += degree
		if t.problem.Logic == learn.FO {
			degree = min(degree, 1)
		}
		if degree > 0 {
			rowsWith = append(rowsWith, make([][]int32, max(0, degree-len(rowsWith)))...)
			rowsWith[degree-1] = append(rowsWith[degree-1], row)
		}
	}
	d.bounds = [2][]bitset.Set{make([]bitset.Set, len(rowsWith)), make([]bitset.Set, len(rowsWith))}
	enough, fewer := t.newSet(), t.all()
	for i, rows := range slices.Backward(rowsWith) {
		if rows != nil && t.reserve(16*t.words) {
			enough = enough.Or(t.setOf(rows))
			fewer = t.all().AndNot(enough)
		}
		d.bounds[and][i], d.bounds[or][i] = enough, fewer
	}
	d.isFunction = d.total == len(t.rows) && fewer.Empty()
	if d.isFunction {
		d.bounds[or] = nil // forall says the same as exists
	}
	return d
}

func (e *edge) follow() *table {
	d := e.degrees()
	to := e.from.join(e.guard, d.total)
	if to != nil && d.isFunction && to.onlyRepeats() {
		to.bytesLeft.Add(to.taken.Load())
		return nil
	}
	return to
}

// onlyRepeats reports whether an earlier variable could stand in for each of the newest.
func (t *table) onlyRepeats() bool {
	for v := t.newest; v < len(t.values); v++ {
		if !t.repeatsEarlier(v) {
			return false
		}
	}
	return true
}

func (t *table) repeatsEarlier(v int) bool {
	for u := range t.newest {
		differs := func(row int32) bool { return t.values[u][row] != t.values[v][row] }
		hasItsAtoms := t.isQuantity[u] || !t.isQuantity[v]
		if hasItsAtoms && !slices.ContainsFunc(t.rows, differs) {
			return true
		}
	}
	return false
}
