package normal

import (
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// A sphere is the neighbourhood of some centres. Its elements are in the order of a breadth-first search.
type sphere struct {
	centres []int // the element of each; they may coincide
	depths  []int
	// facts[i][i] has a bit for each atom on one element that holds of
	// element i, and facts[i][j] one for each binary relation that holds from i to j.
	facts [][]int
}

func (s sphere) isLinked(i, j int) bool { return i != j && s.facts[i][j]|s.facts[j][i] != 0 }

func (s sphere) neighbours(i int) (linked []int) {
	for j := range s.facts {
		if s.isLinked(i, j) {
			linked = append(linked, j)
		}
	}
	return linked
}

// with returns s with one more element, linked to nothing.
func (s sphere) with(depth, own int) sphere {
	facts := lists.Map(s.facts, func(row []int) []int { return slices.Concat(row, []int{0}) })
	return sphere{s.centres, append(slices.Clip(s.depths), depth), append(facts, append(make([]int, len(facts)), own))}
}

// A sphereLister lists the spheres of one vocabulary and degree.
type sphereLister struct {
	*rewriter
	degree     int
	undirected bool
	unary      []string
	binary     []string
	spheres    map[[2]int][]sphere // by the number of centres and the radius
}

func newSphereLister(w *rewriter, f logic.Formula, degree int, undirected bool) *sphereLister {
	a := &sphereLister{rewriter: w, degree: degree, undirected: undirected, spheres: map[[2]int][]sphere{}}
	if logic.Contains[logic.Attr](f) || len(freeElements(w.plain(f))) > len(logic.FreeVars(f)) {
		w.refuse("attributes, distances or named elements", f)
	}
	logic.Walk(f, func(n logic.Node) bool {
		switch atom, ok := n.(logic.Atom); {
		case !ok || !allNames(atom.Args):
		case len(atom.Args) > 2:
			w.refuse("relations with over two places", atom)
		case len(atom.Args) == 2 && !slices.Contains(a.binary, atom.Relation):
			a.binary = append(a.binary, atom.Relation)
		case len(atom.Args) == 1 && !slices.Contains(a.unary, atom.Relation):
			a.unary = append(a.unary, atom.Relation)
		}
		return true
	})
	if len(a.unary)+2*len(a.binary) > 20 {
		tooLarge("the formula has too many relations to list their spheres")
	}
	return a
}

// eachFact reports whether each fact that could lead from element i to j holds.
func (a *sphereLister) eachFact(s sphere, i, j int, report func(relation string, elements []int, holds bool)) {
	bits := s.facts[i][j]
	if i == j {
		for _, name := range a.unary {
			report(name, []int{i}, bits&1 != 0)
			bits >>= 1
		}
		if a.undirected {
			return
		}
	}
	for _, name := range a.binary {
		report(name, []int{i, j}, bits&1 != 0)
		bits >>= 1
	}
}

// kinds returns in how many ways an element can be by itself, and a pair can be linked or not.
func (a *sphereLister) kinds() (own, links int) {
	if a.undirected {
		return 1 << len(a.unary), 1 << len(a.binary)
	}
	return 1 << (len(a.unary) + len(a.binary)), 1 << (2 * len(a.binary))
}

// link changes s.
func (a *sphereLister) link(s sphere, i, j, kind int) sphere {
	s.facts[i][j], s.facts[j][i] = kind, kind
	if !a.undirected {
		s.facts[i][j], s.facts[j][i] = kind%(1<<len(a.binary)), kind>>len(a.binary)
	}
	return s
}

// list returns one sphere of each isomorphism type.
func (a *sphereLister) list(centres, radius int) []sphere {
	key := [2]int{centres, radius}
	if a.spheres[key] == nil {
		seen := map[string]bool{}
		l := sphereSearch{a, radius, func(s sphere) {
			if code := a.canonical(s, distinct(s.centres), 0); !seen[code] {
				seen[code] = true
				a.spheres[key] = append(a.spheres[key], sphere{s.centres, s.depths, lists.Map(s.facts, slices.Clone)})
			}
		}}
		l.placeCentres(sphere{}, centres)
	}
	return a.spheres[key]
}

func distinct(centres []int) []int { return slices.Compact(slices.Sorted(slices.Values(centres))) }

// canonical returns the least description of s over all breadth-first searches
// that start with order, and have found the neighbours of order[:done].
func (a *sphereLister) canonical(s sphere, order []int, done int) (least string) {
	a.spend(1)
	if done == len(order) {
		code := lists.Map(s.centres, func(c int) rune { return rune(c) })
		for _, i := range order {
			for _, j := range order {
				code = append(code, rune(s.facts[i][j]>>10), rune(s.facts[i][j]&1023))
			}
		}
		return string(code)
	}
	for _, next := range s.neighbours(order[done]) {
		if !slices.Contains(order, next) {
			if code := a.canonical(s, append(slices.Clip(order), next), done); least == "" || code < least {
				least = code
			}
		}
	}
	if least == "" {
		return a.canonical(s, order, done+1)
	}
	return least
}

// A sphereSearch finds each sphere of one radius at least once.
type sphereSearch struct {
	*sphereLister
	radius int
	found  func(sphere)
}

func (l sphereSearch) placeCentres(s sphere, centres int) {
	if len(s.centres) == centres {
		l.linkKnown(s, 0, 1)
		return
	}
	placed := s.centres
	for i := range s.facts {
		s.centres = append(slices.Clip(placed), i)
		l.placeCentres(s, centres)
	}
	s.centres = append(slices.Clip(placed), len(s.facts))
	own, _ := l.kinds()
	for kind := range own {
		l.placeCentres(s.with(0, kind), centres)
	}
}

// linkKnown chooses the links from element i to those from j on, and then all that follows.
func (l sphereSearch) linkKnown(s sphere, i, j int) {
	switch l.spend(1); {
	case i == len(s.facts):
		l.found(s)
	case j == len(s.facts):
		l.linkNew(s, i, 0)
	default:
		_, links := l.kinds()
		if max(len(s.neighbours(i)), len(s.neighbours(j))) >= l.degree {
			links = 1
		}
		for kind := links - 1; kind >= 0; kind-- { // ends with no link, as it began
			l.linkKnown(l.link(s, i, j, kind), i, j+1)
		}
	}
}

// linkNew gives element i new neighbours, in ascending order of their kinds.
func (l sphereSearch) linkNew(s sphere, i, least int) {
	l.linkKnown(s, i+1, i+2)
	if s.depths[i] == l.radius || len(s.neighbours(i)) >= l.degree {
		return
	}
	own, links := l.kinds()
	for kind := max(least, own); kind < own*links; kind++ {
		l.spend(len(s.facts))
		l.linkNew(l.link(s.with(s.depths[i]+1, kind%own), i, len(s.facts), kind/own), i, kind)
	}
}
