package solver

import (
	"math/rand/v2"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

// Sampler draws random solutions by backtracking with forward checking and restarts.
// Its effort is counted in steps, so its results do not depend on the machine.
type Sampler struct {
	ranges   []expr.Range
	watchers [][]*watched // the constraints on each variable
	all      []*watched
	random   *rand.Rand

	current []expr.Range // one value for an assigned variable
	values  []int
	set     []bool
	domains [][]int // the values left come first
	left    []int
	trail   []shrink
	steps   int // left in this attempt
}

type watched struct {
	*expr.Expr
	vars   []int
	size   int
	open   int  // unassigned variables
	simple bool // two variables differ
}

type shrink struct{ variable, left int }

// NewSampler returns a sampler for the solutions of the conditions.
func NewSampler(ranges []expr.Range, conditions []*expr.Expr, random *rand.Rand) *Sampler {
	n := len(ranges)
	s := &Sampler{ranges: ranges, random: random, watchers: make([][]*watched, n), current: slices.Clone(ranges),
		values: make([]int, n), set: make([]bool, n), domains: make([][]int, n), left: make([]int, n)}
	for v, r := range ranges {
		for value := r.Low; value <= r.High; value++ {
			s.domains[v] = append(s.domains[v], value)
		}
	}
	for _, condition := range conditions {
		for _, part := range condition.Local() {
			w := &watched{Expr: part, vars: part.Vars()}
			w.simple = part.Op == expr.Ne && len(w.vars) == 2 && part.Args[0].Op == expr.Var && part.Args[1].Op == expr.Var
			part.Walk(func(*expr.Expr) { w.size++ })
			s.all = append(s.all, w)
			for _, v := range w.vars {
				s.watchers[v] = append(s.watchers[v], w)
			}
		}
	}
	return s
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
func (s *Sampler) narrowest() int {
	best, ties := -1, 0
	for v, left := range s.left {
		if s.set[v] || best >= 0 && left > s.left[best] {
			continue
		}
		if best < 0 || left < s.left[best] {
			ties = 0
		}
		if ties++; ties == 1 || left > 1 && s.random.IntN(ties) == 0 {
			best = v
		}
	}
	s.steps -= len(s.left) / 2
	return best
}

func (s *Sampler) search() bool {
	v := s.narrowest()
	if v < 0 {
		return true
	}
	domain, mark := s.domains[v][:s.left[v]], len(s.trail)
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
