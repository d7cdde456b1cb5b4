package solver

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

// Sampler draws random solutions by backtracking with forward checking and restarts.
// Its effort is counted in steps, so its results do not depend on the machine.
type Sampler struct {
	ranges       []expr.Range
	watchers     [][]*watched // the constraints on each variable
	all          []*watched
	wide         [][]*watched // the equations on more than two variables
	permutations []permutation
	random       *rand.Rand

	current     []expr.Range // one value for an assigned variable
	values      []int
	set         []bool
	domains     [][]int // the values left come first
	left        []int
	trail       []shrink
	found       func([]int) bool // if set, the search goes on while it returns true
	interrupted func() bool      // if set, it ends the search
	steps       int              // left in this attempt
}

type watched struct {
	*expr.Expr
	vars   []int
	size   int
	open   int  // unassigned variables
	simple bool // two variables differ
}

// permutation is an alldifferent whose variables use up all their values.
type permutation struct {
	vars   []int
	values expr.Range
	places []int // for each value: 0, the one variable that can take it plus one, or -1
}

type shrink struct{ variable, left int }

// NewSampler returns a sampler for the solutions of the conditions.
func NewSampler(ranges []expr.Range, conditions []*expr.Expr, random *rand.Rand) *Sampler {
	n := len(ranges)
	s := &Sampler{ranges: ranges, random: random, watchers: make([][]*watched, n), wide: make([][]*watched, n), current: slices.Clone(ranges),
		values: make([]int, n), set: make([]bool, n), domains: make([][]int, n), left: make([]int, n)}
	for v, r := range ranges {
		for value := r.Low; value <= r.High; value++ {
			s.domains[v] = append(s.domains[v], value)
		}
	}
	for _, condition := range conditions {
		for _, part := range condition.Conjuncts() {
			if values, ok := Permutation(part, ranges); ok {
				s.permutations = append(s.permutations, permutation{part.Vars(), values, make([]int, values.Size())})
			}
		}
		for _, part := range condition.Local() {
			w := &watched{Expr: part, vars: part.Vars()}
			w.simple = part.Op == expr.Ne && len(w.vars) == 2 && part.Args[0].Op == expr.Var && part.Args[1].Op == expr.Var
			part.Walk(func(*expr.Expr) { w.size++ })
			s.all = append(s.all, w)
			for _, v := range w.vars {
				if s.watchers[v] = append(s.watchers[v], w); w.Op == expr.Eq && len(w.vars) > 2 {
					s.wide[v] = append(s.wide[v], w)
				}
			}
		}
	}
	return s
}

// Permutation reports whether e is an alldifferent of variables with no value to spare, and returns their values.
func Permutation(e *expr.Expr, ranges []expr.Range) (values expr.Range, ok bool) {
	if e.Op != expr.AllDifferent || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op != expr.Var }) {
		return values, false
	}
	values = ranges[e.Args[0].Value]
	for _, arg := range e.Args {
		values = values.Join(ranges[arg.Value])
	}
	return values, values.Size() == len(e.Vars())
}

// Sample returns a solution, or nil if it finds none within budget, from which it deducts its steps.
// A step takes a few nanoseconds.
func (s *Sampler) Sample(budget *int) []int {
	for attempt := 20000 + 200*len(s.all); *budget > 0; attempt += attempt / 4 {
		granted := min(attempt, *budget)
		s.steps = granted
		found := s.reset() && s.search()
		*budget -= granted - s.steps + len(s.all) + 1
		if found {
			return slices.Clone(s.values)
		}
		if s.steps > 0 { // the search was complete
			break
		}
	}
	return nil
}

// All yields every solution, until the context ends.
func (s *Sampler) All(ctx context.Context) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		s.found, s.interrupted, s.steps = yield, func() bool { return ctx.Err() != nil }, math.MaxInt
		defer func() { s.found, s.interrupted = nil, nil }()
		_ = s.reset() && s.search()
	}
}

// Refutes reports whether one exhaustive search within the budget shows that there is no solution.
func (s *Sampler) Refutes(budget int) bool {
	s.steps = budget
	return !s.reset() || !s.search() && s.steps > 0
}

func (s *Sampler) reset() bool {
	s.trail = s.trail[:0]
	clear(s.set)
	copy(s.current, s.ranges)
	for v, domain := range s.domains {
		s.left[v] = len(domain)
	}
	for _, w := range s.all {
		if w.open = len(w.vars); w.open == 0 && !w.Holds(nil) || w.open == 1 && !s.revise(w) {
			return false
		}
	}
	return true
}

// narrowest returns an unassigned variable with the fewest values left, or -1.
// Among those it prefers one that brings an equation closest to its end.
func (s *Sampler) narrowest() int {
	best, least, ties := -1, math.MaxInt, 0
	for v, left := range s.left {
		if s.set[v] || left<<16 > least {
			continue
		} else if left == 1 {
			return v
		}
		open := 1<<16 - 1
		for _, w := range s.wide[v] {
			open = min(open, w.open)
		}
		if rank := left<<16 + open; rank < least {
			best, least, ties = v, rank, 1
		} else if rank == least {
			if ties++; s.random.IntN(ties) == 0 {
				best = v
			}
		}
	}
	s.steps -= len(s.left)
	return best
}

// forced finds a value of a permutation that only one variable can take. It fails on a value that none can.
func (s *Sampler) forced() (v, value int, ok bool) {
	for _, p := range s.permutations {
		clear(p.places)
		for _, v := range p.vars {
			if s.set[v] {
				p.places[s.values[v]-p.values.Low] = -1
				continue
			}
			for _, value := range s.domains[v][:s.left[v]] {
				if place := &p.places[value-p.values.Low]; *place == 0 {
					*place = v + 1
				} else {
					*place = -1
				}
			}
			s.steps -= s.left[v] / 2
		}
		s.steps -= len(p.vars)
		if i := slices.IndexFunc(p.places, func(place int) bool { return place >= 0 }); i >= 0 {
			return p.places[i] - 1, p.values.Low + i, p.places[i] > 0
		}
	}
	return -1, 0, true
}

func (s *Sampler) search() bool {
	v := s.narrowest()
	if v < 0 {
		return s.found == nil || !s.found(slices.Clone(s.values))
	}
	if s.interrupted != nil && s.interrupted() {
		return true
	}
	domain, mark := s.domains[v][:s.left[v]], len(s.trail)
	if len(domain) > 1 {
		if only, value, ok := s.forced(); !ok {
			return false
		} else if only >= 0 {
			v, domain = only, []int{value}
		}
	}
	s.mark(v, true)
	for i := 0; i < len(domain) && s.steps > 0; i++ {
		j := i + s.random.IntN(len(domain)-i)
		domain[i], domain[j] = domain[j], domain[i]
		s.values[v], s.current[v] = domain[i], expr.Range{Low: domain[i], High: domain[i]}
		if !slices.ContainsFunc(s.watchers[v], func(w *watched) bool { return !s.revise(w) }) && s.search() {
			return true
		}
		for _, undo := range slices.Backward(s.trail[mark:]) {
			s.left[undo.variable] = undo.left
		}
		s.trail = s.trail[:mark]
	}
	s.mark(v, false)
	s.current[v] = s.ranges[v]
	return false
}

func (s *Sampler) mark(v int, set bool) {
	s.set[v] = set
	change := 1
	if set {
		change = -1
	}
	for _, w := range s.watchers[v] {
		w.open += change
	}
}

// revise removes the values that w rules out for its last open variable, and reports whether w can still hold.
func (s *Sampler) revise(w *watched) bool {
	const wide = 4 // below this many variables, bounds seldom decide anything
	s.steps--
	if w.open == 0 || w.open > 1 && len(w.vars) <= wide && w.Op != expr.Eq {
		return true
	}
	if w.open > 1 {
		s.steps -= 2 * w.size
		return w.Bounds(s.current).High != 0
	}
	at := slices.IndexFunc(w.vars, func(v int) bool { return !s.set[v] })
	v := w.vars[at]
	domain := s.domains[v][:s.left[v]]
	s.trail = append(s.trail, shrink{v, len(domain)})
	remove := func(i int) {
		s.left[v]--
		domain[i], domain[s.left[v]] = domain[s.left[v]], domain[i]
	}
	if w.simple {
		if i := slices.Index(domain, s.values[w.vars[1-at]]); i >= 0 {
			remove(i)
		}
		s.steps -= 2 + len(domain)/8
		return s.left[v] > 0
	}
	s.steps -= w.size * len(domain)
	for i, value := range slices.Backward(domain) {
		if s.values[v] = value; !w.Holds(s.values) {
			remove(i)
		}
	}
	return s.left[v] > 0
}
