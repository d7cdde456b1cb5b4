package gaifman

import "slices"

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
// without those of hubs, and without the greatest if that dwarfs the others.
func (t *Typer) countNeighbours(tuple []*vertex) {
	largest, bulk := t.chooseBulk(tuple)
	t.walker.stamp++
	for _, v := range tuple {
		v.stamp, v.extension = t.walker.stamp, 0
	}
	t.touched = t.touched[:0]
	for i, v := range tuple {
		if !isFirst(tuple, i) {
			continue
		}
		if bulk&(1<<i) == 0 {
			for _, e := range v.site.edges {
				t.touch(e.to, t.spread(e.label, 1<<i|1<<len(tuple)))
			}
		}
		if i != largest { // a wide fact that counts is at two positions
			t.touchWide(v.site, tuple)
		}
	}
	if bulk != 0 {
		t.countInBulk(tuple, bulk)
	}
	t.steps += int64(len(t.touched))
	for _, u := range t.touched {
		t.count(u.extension, u.colour, 1)
	}
}

func (t *Typer) touchWide(s *site, tuple []*vertex) {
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
