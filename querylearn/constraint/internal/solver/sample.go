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
	long         [][]*item // the items of long alldifferents that each variable is in
	random       *rand.Rand

	current     []expr.Range // one value for an assigned variable
	values      []int
	set         []bool
	domains     [][]int // the values left come first
	left        []int
	trail       []shrink
	order       []int            // of the variables, those with one value first
	first       int              // no variable before this place in the order is unassigned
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

// item is part of an alldifferent that is too long to take apart. It is only checked, once it has a value.
type item struct {
	*expr.Expr
	vars  []int
	taken map[int]*item // shared by the list
	value int
}

type shrink struct{ variable, left int }

// NewSampler returns a sampler for the solutions of the conditions.
func NewSampler(ranges []expr.Range, conditions []*expr.Expr, random *rand.Rand) *Sampler {
	n := len(ranges)
	s := &Sampler{ranges: ranges, random: random, watchers: make([][]*watched, n), wide: make([][]*watched, n),
		long: make([][]*item, n), current: slices.Clone(ranges),
		values: make([]int, n), set: make([]bool, n), domains: make([][]int, n), left: make([]int, n)}
	for v, r := range ranges {
		s.domains[v] = make([]int, r.Size())
		for i := range s.domains[v] {
			s.domains[v][i] = r.Low + i
		}
	}
	for _, fixed := range []bool{true, false} {
		for v, r := range ranges {
			if (r.Size() == 1) == fixed {
				s.order = append(s.order, v)
			}
		}
	}
	for _, condition := range conditions {
		for _, part := range condition.Conjuncts() {
			s.add(part)
		}
	}
	return s
}

func (s *Sampler) add(conjunct *expr.Expr) {
	parts := conjunct.Local()
	if len(parts) == 1 && parts[0].Op == expr.AllDifferent &&
		!slices.ContainsFunc(conjunct.Args, func(e *expr.Expr) bool { return len(e.Vars()) == 0 }) {
		taken := map[int]*item{}
		for _, arg := range conjunct.Args {
			it := &item{Expr: arg, vars: arg.Vars(), taken: taken}
			for _, v := range it.vars {
				s.long[v] = append(s.long[v], it)
			}
		}
		return
	}
	if values, ok := Permutation(conjunct, s.ranges); ok {
		s.permutations = append(s.permutations, permutation{conjunct.Vars(), values, make([]int, values.Size())})
	}
	for _, part := range parts {
		w := &watched{Expr: part, vars: part.Vars(), size: part.Size(math.MaxInt)}
		w.simple = part.Op == expr.Ne && len(w.vars) == 2 && part.Args[0].Op == expr.Var && part.Args[1].Op == expr.Var
		s.all = append(s.all, w)
		for _, v := range w.vars {
			s.watchers[v] = append(s.watchers[v], w)
			if w.Op == expr.Eq && len(w.vars) > 2 {
				s.wide[v] = append(s.wide[v], w)
			}
		}
	}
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
	for attempt := 20000 + 200*len(s.all) + s.Descent(); *budget > 0; attempt += attempt / 4 {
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

// Descent returns about the steps that a large model needs beyond those of a small one, if nothing is taken back.
func (s *Sampler) Descent() int { return 4 * window * max(0, len(s.ranges)-window) }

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
	s.trail, s.first = s.trail[:0], 0
	for v := range s.long {
		s.release(v)
	}
	clear(s.set)
	copy(s.current, s.ranges)
	for v, domain := range s.domains {
		s.left[v] = len(domain)
	}
	for _, w := range s.all {
		w.open = len(w.vars)
		if w.open == 0 && !w.Holds(nil) || w.open == 1 && !s.revise(w) {
			return false
		}
	}
	return true
}
