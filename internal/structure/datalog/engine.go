package datalog

import (
	"context"
	"errors"
	"slices"

	"folearn/structure"
)

// The limits of one Engine, over all its runs.
const (
	maxFacts = 20_000_000    // a wide one counts once more for each four arguments
	maxSteps = 1_000_000_000 // rows looked at
)

// ErrTooLarge says that the rules pass a limit.
var ErrTooLarge = errors.New("the rules derive more than 20,000,000 facts, or take more than 1,000,000,000 steps")

// Engine runs the strata of one program.
type Engine struct {
	ctx       context.Context
	values    []structure.Element // by variable
	factsLeft int
	steps     int64
	nextCheck int64 // the step at which to look at the limit and the context
	err       error
}

// NewEngine returns an Engine that stops when ctx is done.
func NewEngine(ctx context.Context) *Engine { return &Engine{ctx: ctx, factsLeft: maxFacts} }

// step runs the rest of a plan under the current values, and reports whether
// to stop: a negation has found its witness, or the run has failed.
type step func() (stop bool)

// window says which rows of a table an atom sees.
type window uint8

const (
	allRows   window = iota
	knownRows        // those from before this round
	oldRows          // those from before the last round
	lastRound        // those that the last round added
)

// Run adds to the heads' tables all that rules derive. The rules must be
// safe, and must not negate the table of any head.
func (e *Engine) Run(rules []Rule) error {
	heads := map[*Table]bool{}
	for _, r := range rules {
		heads[r.Head.Table] = true
		e.values = slices.Grow(e.values[:0], r.Variables)
	}
	e.values = e.values[:cap(e.values)]
	var recursive []step
	for _, r := range rules {
		plans := e.planRecursion(r, heads)
		recursive = append(recursive, plans...)
		if plans != nil {
			continue
		}
		if e.checkProduct(r) != nil || e.planRule(r, make([]window, len(r.Body)))() {
			return e.err
		}
	}
	for t := range heads {
		for position := range t.arity {
			if err := e.checkClosure(rules, t, position); err != nil {
				return err
			}
		}
	}
	for grown := true; grown; {
		grown = false
		for t := range heads {
			t.old, t.known = t.known, t.rows
			grown = grown || t.old < t.known
		}
		for _, plan := range recursive {
			if plan() {
				return e.err
			}
		}
	}
	return nil
}

// planRecursion returns a plan for each atom of r that may bring the new fact, and none if r is not recursive.
func (e *Engine) planRecursion(r Rule, heads map[*Table]bool) (plans []step) {
	windows := make([]window, len(r.Body))
	var atoms []int
	for i, g := range r.Body {
		if atom, ok := g.(Atom); ok && heads[atom.Table] {
			atoms, windows[i] = append(atoms, i), knownRows
		}
	}
	for _, i := range atoms {
		windows[i] = lastRound
		plans = append(plans, e.planRule(r, windows))
		windows[i] = oldRows
	}
	return plans
}

func (e *Engine) planRule(r Rule, windows []window) step {
	head, t := e.reader(r.Head), r.Head.Table
	return e.plan(r.Body, windows, make(bindings, r.Variables), func() bool {
		if t.Add(head()) {
			e.factsLeft -= t.weight()
		}
		if e.factsLeft < 0 {
			e.err = ErrTooLarge
		}
		return e.err != nil
	})
}

// reader returns a function that gives the tuple of an atom under the current values, until its next call.
func (e *Engine) reader(atom Atom) func() []structure.Element {
	cells, tuple := e.cells(atom.Args), make([]structure.Element, len(atom.Args))
	return func() []structure.Element {
		for i, cell := range cells {
			tuple[i] = *cell
		}
		return tuple
	}
}

// cells returns where the values of args are kept.
func (e *Engine) cells(args []Arg) []*structure.Element {
	cells := make([]*structure.Element, len(args))
	for i, arg := range args {
		cells[i] = arg.Constant
		if arg.Constant == nil {
			cells[i] = &e.values[arg.Variable]
		}
	}
	return cells
}

// plan orders goals greedily: the last round's facts first, tests as soon as
// they can run, and otherwise the atom with the most arguments known.
func (e *Engine) plan(goals []Goal, windows []window, bound bindings, then step) step {
	eventually := slices.Clone(bound)
	eventually.bindAll(goals)
	done := make([]bool, len(goals))
	var rest func() step
	rest = func() step {
		best, bestScore := -1, 0
		for i, g := range goals {
			if score := urgency(g, windows[i], bound, eventually); !done[i] && score > bestScore {
				best, bestScore = i, score
			}
		}
		if best < 0 {
			return then
		}
		before := slices.Clone(bound)
		bound.bind(goals[best])
		done[best] = true
		return e.compile(goals[best], windows[best], before, rest())
	}
	return rest()
}

// urgency is higher for a goal that should run sooner, and 0 for one that cannot run yet.
func urgency(g Goal, w window, bound, eventually bindings) int {
	const test = 2 * structure.MaxArity
	waits := slices.ContainsFunc(g.variables(nil), func(v int) bool { return eventually[v] && !bound[v] })
	switch g := g.(type) {
	case Atom:
		if w == lastRound {
			return test + 1
		}
		if waits {
			return 1 + len(g.Args) - len(slices.DeleteFunc(slices.Clone(g.Args), bound.has))
		}
	case Equal:
		waits = !bound.has(g.Left) && !bound.has(g.Right)
	}
	if waits {
		return 0
	}
	return test
}

func (e *Engine) compile(g Goal, w window, bound bindings, next step) step {
	switch g := g.(type) {
	case Equal:
		if !bound.has(g.Right) {
			g.Left, g.Right = g.Right, g.Left
		}
		cells := e.cells([]Arg{g.Left, g.Right})
		if bound.has(g.Left) {
			return func() bool { return *cells[0] == *cells[1] && next() }
		}
		return func() bool {
			*cells[0] = *cells[1]
			return next()
		}
	case Differ:
		cells := e.cells([]Arg{g.Left, g.Right})
		return func() bool { return *cells[0] != *cells[1] && next() }
	case Test:
		return func() bool {
			e.steps += int64(g.Steps)
			return g.Holds(e.values) && next()
		}
	case Not:
		holds := e.plan(g, make([]window, len(g)), bound, func() bool { return true })
		return func() bool { return !holds() && next() || e.err != nil }
	}
	return e.join(g.(Atom), w, bound, next)
}

// join runs next for each row that matches an atom.
func (e *Engine) join(atom Atom, w window, bound bindings, next step) step {
	t, cells := atom.Table, e.cells(atom.Args)
	var given, taken, checked []int // positions
	for position, arg := range atom.Args {
		switch {
		case bound.has(arg) && w != lastRound:
			given = append(given, position)
		case bound.has(arg) || slices.Index(cells, cells[position]) < position:
			checked = append(checked, position)
		default:
			taken = append(taken, position)
		}
	}
	visit := func(row int) bool {
		e.steps++
		if e.steps >= e.nextCheck && e.mustStop() {
			return true
		}
		tuple := t.Tuple(row)
		for _, position := range taken {
			*cells[position] = tuple[position]
		}
		for _, position := range checked {
			if *cells[position] != tuple[position] {
				return false
			}
		}
		return next()
	}
	if len(given) == 0 {
		return func() bool {
			for row, end := t.visible(w); row < end; row++ {
				if visit(row) {
					return true
				}
			}
			return false
		}
	}
	ix, key := t.indexOn(given), make([]structure.Element, t.arity)
	return func() bool {
		for _, position := range given {
			key[position] = *cells[position]
		}
		_, end := t.visible(w)
		for row := ix.first(t, key); row >= 0; row = int(ix.next[row]) - 1 {
			if row < end && visit(row) {
				return true
			}
			if ix.next == nil {
				break
			}
		}
		return false
	}
}

func (t *Table) visible(w window) (start, end int) {
	switch w {
	case knownRows:
		return 0, t.known
	case oldRows:
		return 0, t.old
	case lastRound:
		return t.old, t.known
	}
	return 0, t.rows
}

func (e *Engine) mustStop() bool {
	e.nextCheck = e.steps + 1<<16
	e.err = e.ctx.Err()
	if e.steps > maxSteps {
		e.err = ErrTooLarge
	}
	return e.err != nil
}
