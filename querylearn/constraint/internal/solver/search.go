package solver

// The backtracking of a Sampler.

import (
	"math"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

// window is how many variables, from the first unassigned one on, compete to be next.
const window = 300

// narrowest returns an unassigned variable with the fewest values left, or -1.
// Among those it prefers one that brings an equation closest to its end.
func (s *Sampler) narrowest() int {
	best, least, ties := -1, math.MaxInt, 0
	for s.first < len(s.set) && s.set[s.order[s.first]] {
		s.first++
	}
	for _, v := range s.order[s.first:min(s.first+window, len(s.order))] {
		left := s.left[v]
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
			ties++
			if s.random.IntN(ties) == 0 {
				best = v
			}
		}
	}
	s.steps -= min(window, len(s.left))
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
	domain, mark, first := s.domains[v][:s.left[v]], len(s.trail), s.first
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
		s.values[v] = domain[i]
		s.current[v] = expr.Range{Low: domain[i], High: domain[i]}
		if s.claim(v) && !slices.ContainsFunc(s.watchers[v], func(w *watched) bool { return !s.revise(w) }) && s.search() {
			return true
		}
		s.release(v)
		for _, undo := range slices.Backward(s.trail[mark:]) {
			s.left[undo.variable] = undo.left
		}
		s.trail = s.trail[:mark]
	}
	s.mark(v, false)
	s.current[v], s.first = s.ranges[v], first
	return false
}

// claim reserves the values of the items that v has completed, and fails on one that is taken.
func (s *Sampler) claim(v int) bool {
	for _, it := range s.long[v] {
		s.steps -= 8
		if slices.ContainsFunc(it.vars, func(u int) bool { return !s.set[u] }) {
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
	for _, it := range s.long[v] {
		if it.taken[it.value] == it {
			delete(it.taken, it.value)
		}
	}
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
		s.values[v] = value
		if !w.Holds(s.values) {
			remove(i)
		}
	}
	return s.left[v] > 0
}
