package gaifman

import (
	"cmp"
	"math"
	"slices"

	"folearn/structure"
)

// site holds the facts that join an element to others.
type site struct {
	edges []edge                // facts on two elements, sorted by the other one
	wide  []structure.Incidence // facts on more
	types []Type                // of the element alone, by rank
	// The rest is set on demand.
	labels      []labelCount             // the edges, counted by label
	jointLabels map[bulkKey][]labelCount // the same, together with some other hubs
	classes     int                      // of a hub: how many fine types its neighbours have
}

// An edge's label has the facts between positions 0 and 1, and the colour of 1.
type edge struct {
	to      *vertex
	element structure.Element
	label   Type
}

// label returns that of the edge to a vertex, if there is one. The search is written out for speed.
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

// place writes the arguments of a fact as positions in tuple, and counts the other elements of
// the fact, up to 2. If there is just one, it takes the next position and is returned.
func (t *Typer) place(fact structure.Incidence, tuple []*vertex) (args []uint32, other structure.Element, others int) {
	args = t.args[:0]
	for _, e := range fact.Relation.Tuple(fact.Fact) {
		position := slices.IndexFunc(tuple, func(v *vertex) bool { return v.element == e })
		switch {
		case t.cut && t.walker.isHub(t.walker.vertex(e)):
			args = append(args, t.constantOf(e))
		case position >= 0:
			args = append(args, uint32(position))
		case others > 0 && e != other:
			return nil, 0, 2
		default:
			args = append(args, uint32(len(tuple)))
			other, others = e, 1
		}
	}
	t.args = args
	return args, other, others
}

// colour returns the type of rank 0 of v alone.
func (t *Typer) colour(v *vertex) Type {
	switch {
	case v.colour != 0:
	case t.paletteIndexes == nil:
		v.colour = t.readColour(v)
	case t.paletteIndexes[v.element] != 0:
		v.colour = t.palette[t.paletteIndexes[v.element]-1]
	default:
		v.colour = t.readColour(v)
		if len(t.palette) < math.MaxUint8 && !slices.Contains(t.palette, v.colour) {
			t.palette = append(t.palette, v.colour)
		}
		t.paletteIndexes[v.element] = uint8(slices.Index(t.palette, v.colour) + 1)
	}
	return v.colour
}

func (t *Typer) readColour(v *vertex) Type {
	if t.isCut(v) {
		return t.atomic(t.atom(equalitySymbol, 0, 0, 0, t.constantOf(v.element)))
	}
	atoms := t.colourAtoms[:0]
	t.colourFacts = t.loops(v.element, t.colourFacts[:0])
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
				atoms = append(atoms, t.atom(adjacencySymbol, 0, 0, 0, t.constantOf(u.element)))
			}
		}
	}
	t.colourAtoms = atoms
	return t.atomic(atoms...)
}

// fewRelations is how many relations are quicker to ask one by one than to
// list all facts at an element.
const fewRelations = 12

// loops appends some facts, among which are all that give e its colour.
func (t *Typer) loops(e structure.Element, facts []structure.Incidence) []structure.Incidence {
	if t.cut || len(t.s.Relations()) > fewRelations {
		return t.s.Incident(e, facts)
	}
	for _, r := range t.s.Relations() {
		if r.Arity() == 0 {
			continue
		}
		t.loop = t.loop[:0]
		for range r.Arity() {
			t.loop = append(t.loop, e)
		}
		if fact, ok := r.Find(t.loop); ok {
			facts = append(facts, structure.Incidence{Relation: r, Fact: fact})
		}
	}
	return facts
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
	edges := slices.Clone(t.readEdges(v))
	for i := range edges {
		e := &edges[i]
		e.to = t.walker.vertex(e.element)
		e.label = t.union(t.spread(t.colour(e.to), 1<<1), e.label)
	}
	v.site.edges = edges
	if len(edges) > t.walker.hubDegree && t.walker.isHub(v) {
		t.walker.pinned += len(edges)
	}
}

// readEdges returns one edge for each neighbour of v, in order, with neither
// its vertex nor its colour. The next call overwrites them.
func (t *Typer) readEdges(v *vertex) []edge {
	if t.arcs != nil {
		t.edges = t.appendArcs(t.edges[:0], v)
	} else {
		t.edges = t.appendEdges(t.edges[:0], v)
	}
	slices.SortFunc(t.edges, func(a, b edge) int { return cmp.Compare(a.element, b.element) })
	merged := t.edges[:0]
	for _, e := range t.edges {
		if last := len(merged) - 1; last >= 0 && merged[last].element == e.element {
			merged[last].label = t.union(merged[last].label, e.label)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// appendEdges appends an edge for each fact at v on two elements, with no
// colour in its label yet, and keeps the wider facts.
func (t *Typer) appendEdges(edges []edge, v *vertex) []edge {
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
	return edges
}

// arc is one way to follow a binary relation, and the label that it gives.
type arc struct {
	relation *structure.Relation
	from     int
	label    Type
}

// listArcs returns the arcs of a structure that is a graph with few relations
// and no values on its edges, and nil for any other.
func (t *Typer) listArcs() (arcs []arc) {
	if t.wide || len(t.s.Relations()) > fewRelations || len(slices.Concat(t.factValues...)) > 0 {
		return nil
	}
	for i, r := range t.s.Relations() {
		forward, back := t.atom(relationSymbol, i, 0, 0, 1), t.atom(relationSymbol, i, 0, 1, 0)
		if r.Symmetric() {
			arcs = append(arcs, arc{r, 0, t.atomic(forward, back)})
		} else if r.Arity() == 2 {
			arcs = append(arcs, arc{r, 0, t.atomic(forward)}, arc{r, 1, t.atomic(back)})
		}
	}
	return arcs
}

// appendArcs is a quicker appendEdges where t.arcs is set.
func (t *Typer) appendArcs(edges []edge, v *vertex) []edge {
	for _, a := range t.arcs {
		facts := a.relation.At(a.from, v.element)
		for i := range facts.Len() {
			other := a.relation.Tuple(facts.Get(i))[1-a.from]
			if other != v.element && (!t.cut || !t.isCut(t.walker.vertex(other))) {
				edges = append(edges, edge{element: other, label: a.label})
			}
		}
	}
	return edges
}

// constantOf returns the argument that stands for a hub that is cut out.
func (t *Typer) constantOf(hub structure.Element) uint32 {
	return constant | uint32(t.hubNumbers.ID(hub))
}
