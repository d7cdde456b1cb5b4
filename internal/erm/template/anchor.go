package template

import (
	"maps"
	"slices"

	"folearn/logic"
	"folearn/structure"
)

// A parameter is anchored if each place that mentions it matters only when a
// chain of facts joins it to the example. In exists z (E(x1, z) & z != y1), the
// test on y1 matters only where E(x1, z) holds, and then fails only if y1 is a
// neighbour of x1. All elements further away than the longest chain give an
// example the same label.

// link is a fact or an equation that holds, and so keeps its variables close.
type link struct {
	vars   []logic.Var
	length int
}

// anchors is the result of reading a template.
type anchors struct {
	s        *structure.Structure
	examples []logic.Var
	radius   map[logic.Var]int // by parameter; unanchored ones are absent
	far      logic.Formula     // the template where all anchored parameters are far
}

func findAnchors(s *structure.Structure, f logic.Formula, examples, params []logic.Var) *anchors {
	a := &anchors{s: s, examples: examples, radius: map[logic.Var]int{}}
	for _, y := range params {
		a.radius[y] = 0
	}
	a.far = a.visit(logic.RenameApart(f, examples...), nil).(logic.Formula)
	return a
}

// visit returns n for far parameters, where n matters only if all of context holds.
func (a *anchors) visit(n logic.Node, context []link) logic.Node {
	switch n := n.(type) {
	case logic.And:
		return logic.And(a.visitSiblings(n, true, context))
	case logic.Or:
		return logic.Or(a.visitSiblings(n, false, context))
	case logic.Implies:
		return a.visit(logic.Or{logic.Not{Body: n.If}, n.Then}, context)
	case logic.Compare:
		if n.Op == logic.Ne && isEquation(n) {
			return logic.Not{Body: a.visit(logic.Compare{Op: logic.Eq, Left: n.Left, Right: n.Right}, context).(logic.Formula)}
		}
		if a.anchor(n, false, context) {
			return logic.Truth(false)
		}
	case logic.Atom, logic.In, logic.Missing, logic.HasWord:
		_, whenFar := n.(logic.Missing) // without a fact there is no value
		if a.anchor(n.(logic.Formula), whenFar, context) {
			return logic.Truth(whenFar)
		}
	}
	return logic.MapChildren(n, func(child logic.Node) logic.Node { return a.visit(child, context) })
}

// visitSiblings visits parts, each of which matters only if the others have a value.
func (a *anchors) visitSiblings(parts []logic.Formula, value bool, context []link) []logic.Formula {
	implied := make([][]link, len(parts))
	for i, part := range parts {
		implied[i] = a.implied(part, value)
	}
	visited := slices.Clone(parts)
	for i, part := range parts {
		if slices.ContainsFunc(logic.FreeVars(part), a.isAnchored) {
			others := slices.Concat(context, slices.Concat(implied[:i]...), slices.Concat(implied[i+1:]...))
			visited[i] = a.visit(part, others).(logic.Formula)
		}
	}
	return visited
}

func (a *anchors) isAnchored(v logic.Var) bool {
	_, ok := a.radius[v]
	return ok
}

// anchor widens the radius of each parameter that test reads itself, and reports whether
// there is one. Beyond that radius the test has the value whenFar, or does not matter.
func (a *anchors) anchor(test logic.Formula, whenFar bool, context []link) (reads bool) {
	distances := a.distances(slices.Concat(context, a.implied(test, !whenFar)))
	var walk func(n logic.Node) bool
	walk = func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Count:
			return false
		case logic.Sum:
			logic.Walk(n.Weight, walk)
			return false
		case logic.Var:
			if distance, reached := distances[n]; a.isAnchored(n) && reached {
				a.radius[n], reads = max(a.radius[n], distance), true
			} else {
				delete(a.radius, n)
			}
		}
		return true
	}
	logic.Walk(test, walk)
	if reads {
		// The test will be dropped, though its counts may read other parameters.
		logic.MapChildren(test, func(child logic.Node) logic.Node { return a.visit(child, context) })
	}
	return reads
}

// distances returns how far the links let each variable be from the example.
func (a *anchors) distances(links []link) map[logic.Var]int {
	distances := map[logic.Var]int{}
	for _, x := range a.examples {
		distances[x] = 0
	}
	for before := map[logic.Var]int(nil); !maps.Equal(before, distances); {
		before = maps.Clone(distances)
		for _, l := range links {
			for _, from := range l.vars {
				start, reached := distances[from]
				for _, to := range l.vars {
					if old, known := distances[to]; reached && (!known || start+l.length < old) {
						distances[to] = start + l.length
					}
				}
			}
		}
	}
	return distances
}

// implied returns links that hold, for some values of f's bound variables, if f has a value.
func (a *anchors) implied(f logic.Formula, value bool) (links []link) {
	if !value {
		f = logic.Not{Body: f}
	}
	logic.Walk(logic.Guards(f), func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Or:
			return false
		case logic.Atom:
			if a.s.Relation(n.Relation, len(n.Args)) != nil {
				links = append(links, link{variables(n.Args...), 1})
			}
		case logic.Attr:
			links = append(links, link{variables(n.Args...), 1})
		case logic.Compare:
			links = append(links, link{variables(n.Left, n.Right), 0})
		}
		return true
	})
	return links
}

func isEquation(c logic.Compare) bool {
	return (c.Op == logic.Eq || c.Op == logic.Ne) && len(variables(c.Left, c.Right)) == 2
}

// variables returns the terms that are variables for elements.
func variables(terms ...logic.Term) (vars []logic.Var) {
	for _, t := range terms {
		if v, ok := t.(logic.Var); ok && !v.IsNumber() {
			vars = append(vars, v)
		}
	}
	return vars
}

// properties returns the unary relations and attributes through which f reads
// y, and whether it reads y in no other way.
func properties(
	s *structure.Structure, f logic.Formula, y logic.Var,
) (relations []*structure.Relation, attributes []*structure.Attribute, only bool) {
	only = true
	isY := func(args []logic.Term) bool {
		return len(args) == 1 && slices.Equal(variables(args...), []logic.Var{y})
	}
	logic.Walk(f, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Atom:
			if r := s.Relation(n.Relation, 1); r != nil && isY(n.Args) {
				relations = append(relations, r)
				return false
			}
		case logic.Attr:
			if a := s.Attribute(n.Name); a != nil && a.Relation() == nil && isY(n.Args) {
				attributes = append(attributes, a)
				return false
			}
		case logic.Var:
			only = only && n != y
		}
		return true
	})
	return relations, attributes, only
}
