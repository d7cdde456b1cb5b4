package gaifman

import "slices"

// A first-order type of rank 2 can be computed as a difference. Take a tuple
// whose children are known, and append an element v. A child by z changes in a
// way that depends on z only if z is within two steps of v, or if z now has all
// the remaining neighbours of some kind. All other elements that had one child
// still have one child, so one of them stands for the rest.
//
// The Typer keeps this state for each prefix of the last tuple. When tuples
// share a prefix that holds a hub, the hub's surroundings are walked once, and
// each tuple then costs the surroundings of its own last elements.

// prefix is the state after some first elements of a tuple.
type prefix struct {
	last         *vertex
	atoms, lower Type // its types at ranks 0 and 1
	// neighbours groups the adjacent elements by their child at rank 0, and
	// linked those within two steps by their child at rank 1. A group keeps its
	// index in all longer prefixes. Index 0 is unused.
	neighbours, linked []extension
	changed            []change
}

// groupIndexes says in which groups of the longest prefix an element lies; 0 is none.
type groupIndexes struct {
	neighbours, linked int32
	inPrefix           bool
}

// change records where an element lay in the next shorter prefix.
type change struct {
	*vertex
	before groupIndexes
}

// suitsPrefixes reports whether byPrefixes can give the type of tuple, and is likely to be quicker than a walk.
func (t *Typer) suitsPrefixes(rank int, tuple []*vertex) bool {
	isPossible := rank == 2 && !t.wide && t.options.Groups != nil
	if !isPossible || len(tuple) < 2 || t.walker.hubDegree == 0 {
		return false
	}
	for _, v := range tuple[t.sharedPrefix(tuple):] {
		if t.isStar(v) || slices.ContainsFunc(t.site(v).edges, func(e edge) bool { return t.isStar(e.to) }) {
			return false
		}
	}
	return true
}

// isStar reports whether v is a hub whose neighbours fall into few classes, which are quicker to list than they are.
func (t *Typer) isStar(v *vertex) bool {
	const classCost = 16 // in neighbours
	if t.cut || !t.walker.isHub(v) {
		return false
	}
	s := t.site(v)
	if s.classes == 0 {
		s.classes = len(t.zoneClasses(t.walker.zone(v.element, 1), 1))
	}
	return classCost*s.classes < len(s.edges)
}

// sharedPrefix returns how many first elements tuple shares with the last one.
func (t *Typer) sharedPrefix(tuple []*vertex) (length int) {
	for length < min(len(tuple), len(t.prefixes)) && t.prefixes[length].last == tuple[length] {
		length++
	}
	return length
}

// byPrefixes returns the local type of tuple at rank 2.
func (t *Typer) byPrefixes(tuple []*vertex) Type {
	for shared := t.sharedPrefix(tuple); len(t.prefixes) > shared; {
		t.shortenPrefix()
	}
	for len(t.prefixes) < len(tuple) {
		t.lengthenPrefix(tuple[:len(t.prefixes)+1])
	}
	p := &t.prefixes[len(tuple)-1]
	members := t.rareMembers(1, tuple)
	t.countAll(p.linked)
	return t.finish(2, len(tuple), p.lower, members)
}

func (t *Typer) countAll(groups []extension) {
	for _, g := range groups {
		if g.count > 0 {
			t.count(g.child, g.class, g.count)
		}
	}
}

func (t *Typer) shortenPrefix() {
	last := len(t.prefixes) - 1
	for _, c := range t.prefixes[last].changed {
		c.groups = c.before
	}
	t.walker.inUse -= len(t.prefixes[last].changed)
	t.prefixes = t.prefixes[:last]
}

// lengthenPrefix adds the state of tuple, which is one longer than the longest prefix.
func (t *Typer) lengthenPrefix(tuple []*vertex) {
	n := len(tuple) - 1
	shorter := prefix{atoms: t.atomic(), neighbours: []extension{{}}, linked: []extension{{}}}
	if n > 0 {
		shorter = t.prefixes[n-1]
	}
	t.prefixes = slices.Grow(t.prefixes, 1)[:n+1] // with the buffers of an earlier prefix
	p := &t.prefixes[n]
	p.last, p.atoms = tuple[n], t.union(shorter.atoms, t.lastAtoms(tuple))
	p.neighbours = t.appendShifted(p.neighbours[:0], shorter.neighbours, n)
	p.linked = append(p.linked[:0], shorter.linked...)
	p.changed = p.changed[:0]
	if !p.last.groups.inPrefix {
		t.regroupNeighbours(p, tuple, shorter.neighbours)
	}
	t.walker.inUse += len(p.changed)

	members := t.rareMembers(0, tuple)
	t.countAll(p.neighbours)
	p.lower = t.finish(1, len(tuple), p.atoms, members)
	t.regroupLinked(p, tuple)
}

// appendShifted appends groups of neighbours, with their new element moved from position n to the next.
func (t *Typer) appendShifted(shifted, groups []extension, n int) []extension {
	for _, g := range groups {
		if g.count > 0 {
			g.child = t.spread(g.child, (1<<n-1)|1<<(n+1))
		}
		shifted = append(shifted, g)
	}
	return shifted
}

// regroupNeighbours moves the neighbours of p's last element into new groups.
// It takes all elements whose child may change out of their linked groups.
func (t *Typer) regroupNeighbours(p *prefix, tuple []*vertex, before []extension) {
	t.walker.stamp++
	v, n := p.last, len(tuple)-1
	t.unlink(p, v)
	p.neighbours[v.groups.neighbours].count--
	v.groups = groupIndexes{inPrefix: true}
	for _, e := range t.site(v).edges {
		w := e.to
		if w.groups.inPrefix {
			continue
		}
		t.unlinkAround(p, w)
		child := t.spread(e.label, 3<<n)
		if old := w.groups.neighbours; old > 0 {
			p.neighbours[old].count--
			child = t.union(child, p.neighbours[old].child)
		}
		w.groups.neighbours = t.join(&p.neighbours, len(before), extension{by: w, child: child, class: w.colour})
	}
	// Whoever has all that is left of a group is adjacent to any one of them.
	for i := 1; i < len(before); i++ {
		if left := p.neighbours[i].count; 0 < left && left < before[i].count {
			t.unlinkAround(p, t.neighbourIn(int32(i), tuple))
		}
	}
}

// neighbourIn returns a member of a group of neighbours: if possible, not a hub.
func (t *Typer) neighbourIn(group int32, tuple []*vertex) (member *vertex) {
	for _, v := range tuple {
		for _, e := range v.site.edges {
			if e.to.groups.neighbours != group {
				continue
			}
			member = e.to
			if !t.walker.isHub(member) {
				return member
			}
		}
	}
	return member
}

func (t *Typer) unlinkAround(p *prefix, w *vertex) {
	t.unlink(p, w)
	for _, e := range t.site(w).edges {
		t.unlink(p, e.to)
	}
}

// unlink takes z out of its linked group, once for each stamp.
func (t *Typer) unlink(p *prefix, z *vertex) {
	if z.stamp != t.walker.stamp && !z.groups.inPrefix {
		z.stamp = t.walker.stamp
		p.changed = append(p.changed, change{z, z.groups})
		p.linked[z.groups.linked].count--
		z.groups.linked = 0
	}
}

// join adds an element to the group with its child, among those from an index on, and returns that group's index.
func (t *Typer) join(groups *[]extension, from int, x extension) int32 {
	at := &t.nodes[x.child].group
	if int(*at) < from || int(*at) >= len(*groups) || (*groups)[*at].child != x.child {
		*at = int32(len(*groups))
		*groups = append(*groups, x)
	}
	(*groups)[*at].count++
	return *at
}

// regroupLinked updates the children of the old linked groups, and puts the changed elements into new ones.
func (t *Typer) regroupLinked(p *prefix, tuple []*vertex) {
	t.shifted = t.appendShifted(t.shifted[:0], p.neighbours, len(tuple))
	longer := append(append(t.longer[:0], tuple...), nil)
	t.longer = longer
	childBy := func(z *vertex) Type {
		longer[len(tuple)] = z
		return t.childOfPrefix(p, longer)
	}
	old := len(p.linked)
	for i := 1; i < old; i++ {
		g := &p.linked[i]
		if g.count == 0 {
			continue
		}
		child, known := t.unchanged.get(g.child, uint32(p.lower))
		if !known {
			child = t.unchanged.put(g.child, uint32(p.lower), childBy(t.linkedIn(int32(i), g.by)))
		}
		g.child = child
	}
	for _, c := range p.changed {
		if c.groups.inPrefix {
			continue
		}
		x := extension{by: c.vertex, child: childBy(c.vertex)}
		if t.firstRare < 2 {
			x.class = t.class(1, c.vertex)
		}
		c.groups.linked = t.join(&p.linked, old, x)
	}
}

// linkedIn returns a member of a linked group that is not empty, given the first that it had.
func (t *Typer) linkedIn(group int32, first *vertex) *vertex {
	if first.groups.linked == group {
		return first
	}
	for _, p := range slices.Backward(t.prefixes) {
		if at := slices.IndexFunc(p.changed, func(c change) bool { return c.groups.linked == group }); at >= 0 {
			return p.changed[at].vertex
		}
	}
	panic("gaifman: a group has lost its members")
}

// childOfPrefix returns the type at rank 1 of a tuple that is p and one more element.
func (t *Typer) childOfPrefix(p *prefix, tuple []*vertex) Type {
	n := len(tuple) - 1
	z := tuple[n]
	own := z.groups.neighbours
	atoms := t.union(p.atoms, t.spread(t.colour(z), 1<<n))
	if own > 0 {
		atoms = t.union(atoms, p.neighbours[own].child)
	}
	if t.isStar(z) {
		return t.typeOf(1, tuple, atoms)
	}
	members, edges := t.rareMembers(0, tuple), t.site(z).edges
	// Count as if z and the prefix had no neighbour in common, and then correct that.
	t.countAll(t.shifted)
	if own > 0 {
		t.count(t.shifted[own].child, z.colour, -1)
	}
	for _, c := range t.countLabels(z.site) {
		t.count(t.spread(c.label, 3<<n), c.colour, c.count)
	}
	for _, e := range edges {
		w := e.to
		if w.groups.neighbours == 0 && !w.groups.inPrefix {
			continue
		}
		fromZ := t.spread(e.label, 3<<n)
		t.count(fromZ, w.colour, -1)
		if !w.groups.inPrefix {
			fromPrefix := t.shifted[w.groups.neighbours].child
			t.count(fromPrefix, w.colour, -1)
			t.count(t.union(fromZ, fromPrefix), w.colour, 1)
		}
	}
	return t.finish(1, len(tuple), atoms, members)
}
