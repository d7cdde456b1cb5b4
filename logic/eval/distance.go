package eval

import (
	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/option"
	"folearn/logic"
	"folearn/structure"
)

// A test "dist(a, b) <= r" is a closure whose links are those of the Gaifman
// graph, and whose search stops at depth r. So it guards a quantifier too.

// isDistance reports whether t is the built-in distance. It fails if t could
// as well be meant as a weight.
func (r *resolver) isDistance(t logic.Term) bool {
	if !logic.IsDistance(t) {
		return false
	}
	_, isWeight := r.settings.weights[signature{logic.DistanceWord, 2}]
	if stored := r.s.Attribute(logic.DistanceWord); isWeight || stored != nil && stored.Arity() == 2 {
		abort.Errorf(option.Spell("%s may be the length of a shortest path or the weight of that name: "+
			"for the weight write `dist`(...) in backquotes, and for the length hide the weight with {Ignore dist}"), t)
	}
	return true
}

// resolveDistance takes a comparison with a distance on its left.
func (r *resolver) resolveDistance(c logic.Compare) *cond {
	args := lists.Map(c.Left.(logic.Attr).Args, r.element)
	tests, ok := logic.ExpandDistance(c, func(a, b logic.Term, radius int) logic.Formula {
		return logic.Compare{Op: logic.Le, Left: logic.Distance(a, b), Right: logic.Int(int64(radius))}
	})
	if !ok {
		failDistance(c)
	}
	if !logic.Equal(tests, c) {
		return r.formula(tests)
	}
	radius, _ := c.Right.(logic.Number).Int64()
	if radius == 0 || args[0] == args[1] {
		return r.equal(args[0], args[1])
	}
	return r.reaches(&closure{graph: r.s, radius: int(radius)}, args)
}

func failDistance(n logic.Node) {
	abort.Errorf("%s: a distance can only be compared with a whole number, as in dist(x, y) <= 2", n)
}

// widen is expand in the Gaifman graph. Its first step finds the source itself.
func (s *search) widen(m *machine) []structure.Element {
	m.tuple = append(m.tuple[:0], s.source)
	if s.expanded > 0 {
		m.tuple = s.closure.graph.Neighbours(s.found[s.expanded-1], m.tuple[:0])
	}
	m.steps += int64(len(m.tuple))
	m.step()
	isLastOfLevel := s.expanded == s.levelEnd
	fresh := s.add(m.tuple)
	if isLastOfLevel {
		s.levels, s.levelEnd = s.levels+1, len(s.found)
	}
	return fresh
}
