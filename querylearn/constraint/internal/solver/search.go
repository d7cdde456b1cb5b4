package solver

// The backtracking of a Sampler.

import (
	"math"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

// window is how many variables, from the first unassigned one on, compete to be next.
const window = 300

// largeModel is the number of variables past which a step of the search may not look at every permutation.
const largeModel = 2500

// narrowest returns an unassigned variable with the fewest values left, or -1.
// Among those it prefers one in an equation that has few unassigned variables.
func (s *Sampler) narrowest() int {
	best, least, ties := -1, math.MaxInt, 0
	for s.first < len(s.assigned) && s.assigned[s.order[s.first]] {
		s.first++
	}
	for _, v := range s.order[s.first:min(s.first+window, len(s.order))] {
		remaining := s.remaining[v]
		if s.assigned[v] || remaining<<16 > least {
			continue
		} else if remaining == 1 {
			return v
		}
		open := 1<<16 - 1
		for _, w := range s.equations[v] {
			open = min(open, w.unassigned)
		}
		if rank := remaining<<16 + open; rank < least {
			best, least, ties = v, rank, 1
		} else if rank == least {
			ties++
			if s.random.IntN(ties) == 0 {
				best = v
			}
		}
	}
	s.steps -= min(window, len(s.remaining))
	return best
}

// forced finds a value of a permutation that only one variable can take. It fails on a value that none can.
// In a large model it looks only at the permutations of the variable that is next, since each look costs time.
func (s *Sampler) forced(next int) (v, value int, ok bool) {
	for _, p := range s.permutations {
		if len(s.ranges) > largeModel {
			if _, has := slices.BinarySearch(p.vars, next); !has {
				continue
			}
		}
		clear(p.places)
		for _, v := range p.vars {
			if s.assigned[v] {
				p.places[s.values[v]-p.values.Low] = -1
				continue
			}
			for _, value := range s.domains[v][:s.remaining[v]] {
				if place := &p.places[value-p.values.Low]; *place == 0 {
					*place = v + 1
				} else {
					*place = -1
				}
			}
			s.steps -= s.remaining[v] / 2
		}
		s.steps -= len(p.vars)
		if i := slices.IndexFunc(p.places, func(place int) bool { return place >= 0 }); i >= 0 {
			return p.places[i] - 1, p.values.Low + i, p.places[i] > 0
		}
	}
	return -1, 0, true
}

// search assigns the other variables. It returns true if the search is to end, with a solution or by request.
func (s *Sampler) search() bool {
	v := s.narrowest()
	if v < 0 {
		return s.found == nil || !s.found(slices.Clone(s.values))
	}
	if s.interrupted != nil && s.interrupted() {
		return true
	}
	domain, mark, first := s.domains[v][:s.remaining[v]], len(s.trail), s.first
	if len(domain) > 1 {
		only, value, ok := s.forced(v)
		if !ok {
			return false
		}
		if only >= 0 {
			v, domain = only, []int{value}
		}
	}
	s.setAssigned(v, true)
	for i := 0; i < len(domain) && s.steps > 0; i++ {
		j := i + s.random.IntN(len(domain)-i)
		domain[i], domain[j] = domain[j], domain[i]
		s.values[v] = domain[i]
		s.current[v] = expr.Single(domain[i])
		fails := func(w *watched) bool { return !s.revise(w) }
		if s.claim(v) && !slices.ContainsFunc(s.watchers[v], fails) && s.search() {
			return true
		}
		s.release(v)
		for _, undo := range slices.Backward(s.trail[mark:]) {
			s.remaining[undo.variable] = undo.remaining
		}
		s.trail = s.trail[:mark]
	}
	s.setAssigned(v, false)
	s.current[v], s.first = s.ranges[v], first
	return false
}

// claim reserves the values of the items that v has completed, and fails on one that is taken.
func (s *Sampler) claim(v int) bool {
	for _, it := range s.longItems[v] {
		s.steps -= 8
		if slices.ContainsFunc(it.vars, func(u int) bool { return !s.assigned[u] }) {
			continue
		}
		it.value = it.Eval(s.values)
		if it.taken[it.value] != nil {
			return false
		}
		it.taken[it.value] = it
	}
	return true
}

func (s *Sampler) release(v int) {
	for _, it := range s.longItems[v] {
		if it.taken[it.value] == it {
			delete(it.taken, it.value)
		}
	}
}

func (s *Sampler) setAssigned(v int, assigned bool) {
	s.assigned[v] = assigned
	change := 1
	if assigned {
		change = -1
	}
	for _, w := range s.watchers[v] {
		w.unassigned += change
	}
}

// revise removes the values that w rules out for its last unassigned variable, and reports whether w can still hold.
func (s *Sampler) revise(w *watched) bool {
	const few = 4 // with no more variables than this, bounds seldom decide anything
	s.steps--
	if w.unassigned == 0 {
		return true
	}
	if w.unassigned > 1 {
		if len(w.vars) <= few && w.Op != expr.Eq {
			return true
		}
		s.steps -= 2 * w.size
		return w.Bounds(s.current).High != 0
	}
	at := slices.IndexFunc(w.vars, func(v int) bool { return !s.assigned[v] })
	v := w.vars[at]
	domain := s.domains[v][:s.remaining[v]]
	s.trail = append(s.trail, shrink{v, len(domain)})
	remove := func(i int) {
		s.remaining[v]--
		domain[i], domain[s.remaining[v]] = domain[s.remaining[v]], domain[i]
	}
	if w.isInequality {
		if i := slices.Index(domain, s.values[w.vars[1-at]]); i >= 0 {
			remove(i)
		}
		s.steps -= 2 + len(domain)/8
		return s.remaining[v] > 0
	}
	s.steps -= w.size * len(domain)
	for i, value := range slices.Backward(domain) {
		s.values[v] = value
		if !w.Holds(s.values) {
			remove(i)
		}
	}
	return s.remaining[v] > 0
}
