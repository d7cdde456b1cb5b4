package solver

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
)

// Sampler draws random solutions by backtracking with forward checking and restarts.
// Its effort is counted in steps, so its results do not depend on the machine.
type Sampler struct {
	ranges       []expr.Range
	all          []*watched
	watchers     [][]*watched // by variable, the constraints on it
	equations    [][]*watched // by variable, those that are equations on more than two variables
	longItems    [][]*item    // by variable, the items of long alldifferents that mention it
	permutations []permutation
	order        []int // of the variables, those with one value first
	random       *rand.Rand

	assigned    []bool
	values      []int
	current     []expr.Range // one value for an assigned variable
	domains     [][]int      // the values of each variable, the remaining ones first
	remaining   []int        // how many those are
	trail       []shrink
	first       int              // no variable before this place in the order is unassigned
	found       func([]int) bool // if set, the search goes on while it returns true
	interrupted func() bool      // if set, it ends the search
	steps       int              // left in this attempt
}

// watched is a constraint with a count of its unassigned variables.
type watched struct {
	*expr.Expr
	vars         []int
	size         int
	unassigned   int
	isInequality bool // it says that two variables differ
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

// shrink records how many values a variable had before some were removed.
type shrink struct{ variable, remaining int }

// NewSampler returns a sampler for the solutions of the conditions.
func NewSampler(ranges []expr.Range, conditions []*expr.Expr, random *rand.Rand) *Sampler {
	n := len(ranges)
	s := &Sampler{
		ranges: ranges, random: random,
		watchers: make([][]*watched, n), equations: make([][]*watched, n), longItems: make([][]*item, n),
		assigned: make([]bool, n), values: make([]int, n), current: slices.Clone(ranges),
		domains: lists.Map(ranges, expr.Range.Values), remaining: make([]int, n),
	}
	var fixed, free []int
	for v, r := range ranges {
		if r.Size() == 1 {
			fixed = append(fixed, v)
		} else {
			free = append(free, v)
		}
	}
	s.order = append(fixed, free...)
	for _, condition := range conditions {
		for _, part := range condition.Conjuncts() {
			s.add(part)
		}
	}
	return s
}

// maxWatched bounds the memory of a sampler. Past so many constraints, every alldifferent counts as long.
const maxWatched = 500_000

func (s *Sampler) add(conjunct *expr.Expr) {
	parts := []*expr.Expr{conjunct}
	if len(s.all) < maxWatched {
		parts = conjunct.Split()
	}
	isLong := len(parts) == 1 && parts[0].Op == expr.AllDifferent
	if isLong && !slices.ContainsFunc(conjunct.Args, func(e *expr.Expr) bool { return len(e.Vars()) == 0 }) {
		taken := map[int]*item{}
		for _, arg := range conjunct.Args {
			it := &item{Expr: arg, vars: arg.Vars(), taken: taken}
			for _, v := range it.vars {
				s.longItems[v] = append(s.longItems[v], it)
			}
		}
		return
	}
	if values, ok := Permutation(conjunct, s.ranges); ok {
		s.permutations = append(s.permutations, permutation{conjunct.Vars(), values, make([]int, values.Size())})
	}
	for _, part := range parts {
		w := &watched{Expr: part, vars: part.Vars(), size: part.Size(math.MaxInt)}
		w.isInequality = part.Op == expr.Ne && len(w.vars) == 2 && areVariables(part.Args)
		s.all = append(s.all, w)
		for _, v := range w.vars {
			s.watchers[v] = append(s.watchers[v], w)
			if w.Op == expr.Eq && len(w.vars) > 2 {
				s.equations[v] = append(s.equations[v], w)
			}
		}
	}
}

func areVariables(items []*expr.Expr) bool {
	return !slices.ContainsFunc(items, func(item *expr.Expr) bool { return item.Op != expr.Var })
}

// Permutation reports whether e is an alldifferent of variables with no value to spare, and returns their values.
func Permutation(e *expr.Expr, ranges []expr.Range) (values expr.Range, ok bool) {
	if e.Op != expr.AllDifferent || !areVariables(e.Args) {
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
	for attempt := s.FirstAttempt(); *budget > 0; attempt += attempt / 4 {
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

// FirstAttempt returns the steps before the first restart. They suffice to assign every variable, if few values
// are taken back.
func (s *Sampler) FirstAttempt() int {
	return 20000 + 200*len(s.all) + 4*window*max(0, len(s.ranges)-window)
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
	s.trail, s.first = s.trail[:0], 0
	for v := range s.longItems {
		s.release(v)
	}
	clear(s.assigned)
	copy(s.current, s.ranges)
	for v, domain := range s.domains {
		s.remaining[v] = len(domain)
	}
	for _, w := range s.all {
		w.unassigned = len(w.vars)
		isFalse := w.unassigned == 0 && !w.Holds(nil)
		if isFalse || w.unassigned == 1 && !s.revise(w) {
			return false
		}
	}
	return true
}
