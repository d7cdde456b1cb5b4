package gaifman

// linked reports whether, in a tuple of type a, the positions in mask are
// linked to the others at the rank of a.
func (t *Typer) linked(a Type, mask uint32) bool {
	key := [2]uint32{uint32(a), mask}
	result, ok := t.links[key]
	if ok {
		return result
	}
	if t.rank(a) == 0 {
		result = t.linkingAtom(a, mask) != 0
	} else {
		result = t.linked(t.lower(a), mask) || t.linkingChild(a, mask) != 0
	}
	t.links[key] = result
	return result
}

// linkingAtom returns an atom of a, other than a value, that mentions positions
// inside and outside mask, or 0.
func (t *Typer) linkingAtom(a Type, mask uint32) uint32 {
	for _, id := range t.atomsOf(a) {
		atom := t.atomAt(id)
		if at := atom.positions(); at&mask != 0 && at&^mask != 0 && atom.symbol() != valueSymbol {
			return id
		}
	}
	return 0
}

// linkingChild returns a child of a whose new element links the two sides, or 0.
func (t *Typer) linkingChild(a Type, mask uint32) Type {
	for child := range t.children(a) {
		if !t.isMember(child) && t.linked(child, mask) && t.linked(child, mask|1<<t.width(a)) {
			return child
		}
	}
	return 0
}

// Compose returns the local type of one tuple followed by another that is not
// linked to it, from their local types of one rank and their lengths. This is
// the theorem of Feferman and Vaught.
func (t *Typer) Compose(first Type, firstLength int, second Type, secondLength int) Type {
	return t.compose(first, second, 1<<firstLength-1, firstLength+secondLength)
}

// compose puts the positions of a at the members of mask, and those of b at the others.
func (t *Typer) compose(a, b Type, mask uint32, width int) Type {
	others := (1<<width - 1) &^ mask
	rank := t.rank(a)
	if rank == 0 {
		return t.union(t.spread(a, mask), t.spread(b, others))
	}
	key := [3]uint32{uint32(a), uint32(b), mask}
	if result, ok := t.composites[key]; ok {
		return result
	}
	lower, next := t.compose(t.lower(a), t.lower(b), mask, width), uint32(1)<<width
	var buffer [32]extension
	children := buffer[:0]
	add := func(side, otherSide Type, mask uint32) {
		for child, count := range t.children(side) {
			x := extension{child: child, class: t.nodes[child].class, count: count}
			switch {
			case t.isMember(child):
			case rank == 1:
				x.child = t.spread(child, mask|next)
			default:
				x.child = t.compose(child, t.lower(otherSide), mask|next, width+1)
			}
			children = append(children, x)
		}
	}
	add(a, b, mask)
	add(b, a, others)
	for _, x := range children {
		t.count(x.child, x.class, x.count)
	}
	result := t.collect(head(localKind, width, rank), lower, 0)
	t.composites[key] = result
	return result
}
