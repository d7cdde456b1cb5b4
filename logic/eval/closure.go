package eval

import "folearn/structure"

// closure is the transitive closure of a binary formula. It is never
// materialised: a breadth-first search starts at a bound end, goes only as far
// as it must, and resumes while that end stays the same.
type closure struct {
	ends       slots        // of one link
	neighbours [2]*lazyPlan // lists end i, given the other

	graph  *structure.Structure // if not nil, its Gaifman graph has the links
	radius int                  // and paths have from 0 to this many
}

func (p *planner) newClosure(link *cond, ends slots) *closure {
	c := &closure{ends: ends}
	for i, end := range ends {
		c.neighbours[i] = p.lazily(task{goal: listing, vars: slots{end}, body: link, out: []slot{end}})
	}
	return c
}

// search holds the elements that are known to be end `towards` of a path whose other end is source.
type search struct {
	closure  *closure
	towards  int
	source   structure.Element
	found    []structure.Element
	isFound  map[structure.Element]bool
	expanded int // how many of source and found have had their neighbours added

	levels, levelEnd int // how many distances are complete, and where in found they end
}

type searchPair [2]search

// search returns c's search towards one of its arguments, from the value of the other.
func (m *machine) search(c *cond, towards int) *search {
	if m.searches[c] == nil {
		m.searches[c] = new(searchPair)
	}
	s, source := &m.searches[c][towards], m.env[c.args[1-towards]]
	if s.closure == nil || s.source != source {
		const reusable = 64 // clearing a large map costs its capacity
		if s.isFound == nil || len(s.found) > reusable {
			s.isFound = map[structure.Element]bool{}
		}
		clear(s.isFound)
		*s = search{closure: c.closure, towards: towards, source: source, found: s.found[:0], isFound: s.isFound}
	}
	return s
}

func (s *search) isDone() bool { return s.expanded > len(s.found) || s.levels > s.closure.radius }

// expand takes one more element's links, and returns the elements that are new.
func (s *search) expand(m *machine) []structure.Element {
	if s.closure.graph != nil {
		return s.widen(m)
	}
	from := s.source
	if s.expanded > 0 {
		from = s.found[s.expanded-1]
	}
	m.env[s.closure.ends[1-s.towards]] = from
	links := m.list(s.closure.neighbours[s.towards].plan(), 1, unlimited, unlimited)
	defer m.release(links)
	return s.add(links.cells)
}

// add ends one expansion, and returns those of its elements that are new.
func (s *search) add(linked []structure.Element) []structure.Element {
	known := len(s.found)
	for _, e := range linked {
		if !s.isFound[e] {
			s.isFound[e] = true
			s.found = append(s.found, e)
		}
	}
	s.expanded++
	return s.found[known:]
}

// reaches searches from both ends in turn. So the search from an end that stays the same
// finishes at some point, and answers all later tests.
func (p *planner) reaches(closure *closure, args []slot) *cond {
	c := &cond{kind: condClosure, closure: closure, args: args, free: union(args), effort: quantifierEffort}
	isUnbounded := closure.graph == nil // so any two paths that meet make one
	if isUnbounded {
		c.effort *= 4
	}
	c.test = func(m *machine) bool {
		one, other := m.search(c, 0), m.search(c, 1)
		if one.isFound[other.source] || other.isFound[one.source] {
			return true
		}
		for !one.isDone() && !other.isDone() {
			for _, e := range one.expand(m) {
				if e == other.source || isUnbounded && other.isFound[e] {
					return true
				}
			}
			one, other = other, one
		}
		return false
	}
	return p.register(c)
}

// closureGuard offers the elements that a search finds, as it finds them.
type closureGuard struct {
	cond    *cond
	towards int
	next    *lazyPlan
}

// open searches a little way. If there is more, it guesses that the task will end before the search does.
func (g *closureGuard) open(m *machine) candidates {
	const lookAhead = 16
	s := m.search(g.cond, g.towards)
	for !s.isDone() && s.expanded < lookAhead {
		s.expand(m)
	}
	if s.isDone() {
		return candidates{size: len(s.found)}
	}
	return candidates{size: lookAhead * lookAhead}
}

func (g *closureGuard) follow(m *machine, _ candidates, limit int64) (total value) {
	s, next := m.search(g.cond, g.towards), g.next.plan()
	for i := 0; ; i++ {
		for i == len(s.found) && !s.isDone() {
			s.expand(m)
		}
		if i == len(s.found) {
			return total
		}
		m.env[g.cond.args[g.towards]] = s.found[i]
		if next.addTo(&total, m, limit) {
			return total
		}
	}
}
