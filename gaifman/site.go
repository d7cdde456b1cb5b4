package gaifman

import (
	"cmp"
	"slices"

	"folearn/structure"
)

// site holds the facts that join an element to others.
type site struct {
	edges []edge                // facts on two elements, sorted by the other one
	wide  []structure.Incidence // facts on more
	tally []labelCount          // of the edges, made only where they are many
	types []Type                // of the element alone, by rank
}

// An edge's label has the facts between positions 0 and 1, and the colour of 1.
type edge struct {
	to      *vertex
	element structure.Element
	label   Type
}

type labelCount struct {
	label, colour Type
	count         int32
}

func (s *site) label(to *vertex) (Type, bool) {
	low, high := 0, len(s.edges)
	for low < high {
		if middle := (low + high) / 2; s.edges[middle].element < to.element {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == len(s.edges) || s.edges[low].to != to {
		return 0, false
	}
	return s.edges[low].label, true
}

// isCut reports whether v is a hub that the typer treats as a constant.
func (t *Typer) isCut(v *vertex) bool { return t.cut && t.walker.isHub(v) }

// place writes the arguments of a fact as positions in tuple. One further
// element may occur, which takes the next position and is returned.
func (t *Typer) place(fact structure.Incidence, tuple []*vertex) (args []uint32, other structure.Element, others int) {
	args = t.args[:0]
	for _, e := range fact.Relation.Tuple(fact.Fact) {
		position := slices.IndexFunc(tuple, func(v *vertex) bool { return v.element == e })
		switch {
		case t.cut && t.walker.isHub(t.walker.vertex(e)):
			args = append(args, constant|t.hubNumber(e))
		case position >= 0:
			args = append(args, uint32(position))
		case others > 0 && e != other:
			return nil, 0, 2
		default:
			args, other, others = append(args, uint32(len(tuple))), e, 1
		}
	}
	t.args = args
	return args, other, others
}

func (t *Typer) hubNumber(hub structure.Element) uint32 {
	number, ok := t.hubNumbers[hub]
	if !ok {
		number = uint32(len(t.hubNumbers))
		t.hubNumbers[hub] = number
	}
	return number
}

// colour returns the type of rank 0 of v alone.
func (t *Typer) colour(v *vertex) Type {
	if v.colour == 0 {
		v.colour = t.readColour(v)
	}
	return v.colour
}

func (t *Typer) readColour(v *vertex) Type {
	if t.isCut(v) {
		return t.atomic(t.atom(equalitySymbol, 0, 0, 0, constant|t.hubNumber(v.element)))
	}
	atoms := t.colourAtoms[:0]
	t.colourFacts = t.s.Incident(v.element, t.colourFacts[:0])
	for _, fact := range t.colourFacts {
		if args, _, others := t.place(fact, []*vertex{v}); others == 0 {
			atoms = t.appendFact(atoms, fact, args)
		}
	}
	for _, index := range t.elementValues {
		if code, ok := t.s.Attributes()[index].Code(v.element); ok {
			atoms = append(atoms, t.atom(valueSymbol, index, code, 0))
		}
	}
	if t.cut && t.wide {
		for _, u := range t.walker.neighbours(v) {
			if t.isCut(u) {
				atoms = append(atoms, t.atom(adjacencySymbol, 0, 0, 0, constant|t.hubNumber(u.element)))
			}
		}
	}
	t.colourAtoms = atoms
	return t.atomic(atoms...)
}

func (t *Typer) site(v *vertex) *site {
	if v.site == nil {
		v.site = &site{}
		if !t.isCut(v) {
			t.readSite(v)
		}
	}
	return v.site
}

func (t *Typer) readSite(v *vertex) {
	edges := t.edges[:0]
	t.siteFacts = t.s.Incident(v.element, t.siteFacts[:0])
	for _, fact := range t.siteFacts {
		switch args, other, others := t.place(fact, []*vertex{v}); others {
		case 1:
			t.siteAtoms = t.appendFact(t.siteAtoms[:0], fact, args)
			edges = append(edges, edge{element: other, label: t.atomic(t.siteAtoms...)})
		case 2:
			v.site.wide = append(v.site.wide, fact)
		}
	}
	if t.cut && t.wide {
		adjacent := t.atomic(t.atom(adjacencySymbol, 0, 0, 0, 1), t.atom(adjacencySymbol, 0, 0, 1, 0))
		for _, u := range t.walker.neighbours(v) {
			if !t.isCut(u) {
				edges = append(edges, edge{element: u.element, label: adjacent})
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.element, b.element) })
	merged := edges[:0]
	for _, e := range edges {
		if n := len(merged); n == 0 || merged[n-1].element != e.element {
			to := t.walker.vertex(e.element)
			merged = append(merged, edge{to, e.element, t.spread(t.colour(to), 1<<1)})
		}
		last := &merged[len(merged)-1]
		last.label = t.union(last.label, e.label)
	}
	t.edges, v.site.edges = edges, slices.Clone(merged)
}

// labelCounts returns how often each label occurs at s.
func (s *site) labelCounts() []labelCount {
	if s.tally == nil {
		index := map[Type]int{}
		for _, e := range s.edges {
			at, ok := index[e.label]
			if !ok {
				at, index[e.label] = len(s.tally), len(s.tally)
				s.tally = append(s.tally, labelCount{label: e.label, colour: e.to.colour})
			}
			s.tally[at].count++
		}
	}
	return s.tally
}

// isFirst reports whether position i holds the first occurrence of its element.
// Atoms other than equality mention only such positions.
func isFirst(tuple []*vertex, i int) bool { return !slices.Contains(tuple[:i], tuple[i]) }

// lastAtoms returns the atoms of tuple that mention its last position.
func (t *Typer) lastAtoms(tuple []*vertex) Type {
	last := len(tuple) - 1
	u := tuple[last]
	if !isFirst(tuple, last) {
		var equalities []uint32
		for i, v := range tuple[:last] {
			if v == u {
				equalities = append(equalities, t.atom(equalitySymbol, 0, 0, uint32(i), uint32(last)))
			}
		}
		return t.atomic(equalities...)
	}
	atoms := t.spread(t.colour(u), 1<<last)
	for i, v := range tuple[:last] {
		if label, ok := t.site(v).label(u); ok && isFirst(tuple, i) {
			atoms = t.union(atoms, t.spread(label, 1<<i|1<<last))
		}
	}
	if t.wide && last >= 2 {
		for _, fact := range t.site(u).wide {
			if args, _, others := t.place(fact, tuple); others == 0 {
				atoms = t.union(atoms, t.atomic(t.appendFact(nil, fact, args)...))
			}
		}
	}
	return atoms
}

// countNeighbours counts the children of tuple at rank 1: for each linked
// element, the atoms that mention it. It takes time in the sum of the degrees,
// without the greatest if that dwarfs the others.
func (t *Typer) countNeighbours(tuple []*vertex) {
	largest, total := 0, 0
	for i, v := range tuple {
		degree := len(t.site(v).edges)
		if total += degree; degree > len(tuple[largest].site.edges) {
			largest = i
		}
	}
	if degree := len(tuple[largest].site.edges); degree <= t.tallyDegree*(1+total-degree) {
		largest = -1
	}
	t.walker.stamp++
	for _, v := range tuple {
		v.stamp, v.extension = t.walker.stamp, 0
	}
	t.touched = t.touched[:0]
	for i, v := range tuple {
		if i != largest && isFirst(tuple, i) {
			t.touchAround(v.site, tuple, 1<<i|1<<len(tuple))
		}
	}
	if largest >= 0 {
		t.countByTally(tuple, largest)
	}
	for _, u := range t.touched {
		t.count(u.extension, u.colour, 1)
	}
}

func (t *Typer) touchAround(s *site, tuple []*vertex, mask uint32) {
	for _, e := range s.edges {
		t.touch(e.to, t.spread(e.label, mask))
	}
	for _, fact := range s.wide {
		if args, other, others := t.place(fact, tuple); others == 1 {
			atoms := t.atomic(t.appendFact(nil, fact, args)...)
			u := t.walker.vertex(other)
			t.touch(u, t.union(atoms, t.spread(t.colour(u), 1<<len(tuple))))
		}
	}
}

// touch adds atoms to the extension by u, unless u is in the tuple.
func (t *Typer) touch(u *vertex, atoms Type) {
	if u.stamp != t.walker.stamp {
		u.stamp, u.extension = t.walker.stamp, atoms
		t.touched = append(t.touched, u)
	} else if u.extension != 0 {
		u.extension = t.union(u.extension, atoms)
	}
}

// countByTally counts all edges at one position in bulk, and takes back those
// that lead to an element met otherwise.
func (t *Typer) countByTally(tuple []*vertex, position int) {
	s, mask := tuple[position].site, uint32(1<<position|1<<len(tuple))
	for _, c := range s.labelCounts() {
		t.count(t.spread(c.label, mask), c.colour, c.count)
	}
	takeBack := func(u *vertex) {
		if label, ok := s.label(u); ok {
			atoms := t.spread(label, mask)
			t.count(atoms, u.colour, -1)
			t.touch(u, atoms)
		}
	}
	for _, u := range t.touched {
		takeBack(u)
	}
	for i, u := range tuple {
		if isFirst(tuple, i) {
			takeBack(u)
		}
	}
}
