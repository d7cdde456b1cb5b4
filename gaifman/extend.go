package gaifman

import (
	"math/bits"
	"slices"
)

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

// chooseBulk returns the position with the most edges, and the set of positions
// whose edges are better taken from a tally than walked.
func (t *Typer) chooseBulk(tuple []*vertex) (largest int, bulk uint32) {
	const lookUpCost = 8 // in steps of a walk
	walked := 0
	for i, v := range tuple {
		degree := len(t.site(v).edges)
		if degree+len(v.site.wide) > len(tuple[largest].site.edges)+len(tuple[largest].site.wide) {
			largest = i
		}
		isHub := t.walker.hubDegree > 0 && degree > t.walker.hubDegree
		hasRoom := bits.OnesCount32(bulk) < len(bulkKey{})
		if isHub && hasRoom && isFirst(tuple, i) {
			bulk |= 1 << i
		} else {
			walked += degree
		}
	}
	if degree := len(tuple[largest].site.edges); bulk == 0 && degree > lookUpCost*(1+walked-degree) {
		bulk = 1 << largest
	}
	return largest, bulk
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

// bulkKey lists the elements of a tally.
type bulkKey [4]*vertex

// labelCount says how many elements have one label: the facts that join them to
// the elements of a tally, and their colour.
type labelCount struct {
	label, colour Type
	count         int32
}

// countInBulk counts all edges at some positions from their tally, and takes
// back those that lead to an element met otherwise.
func (t *Typer) countInBulk(tuple []*vertex, bulk uint32) {
	var key bulkKey
	hubs := key[:0]
	for i, v := range tuple {
		if bulk&(1<<i) != 0 {
			hubs = append(hubs, v)
		}
	}
	mask := bulk | 1<<len(tuple)
	for _, c := range t.tallyOf(key, len(hubs)) {
		t.count(t.spread(c.label, mask), c.colour, c.count)
	}
	takeBack := func(u *vertex) {
		if label := t.jointLabel(hubs, u); label != 0 {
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

// jointLabel returns the label of u in the tally of hubs, or 0 if it has none.
func (t *Typer) jointLabel(hubs []*vertex, u *vertex) (joint Type) {
	for i, hub := range hubs {
		label, ok := hub.site.label(u)
		if !ok {
			continue
		}
		label = t.spread(label, 1<<i|1<<len(hubs))
		if joint == 0 {
			joint = label
		} else {
			joint = t.union(joint, label)
		}
	}
	return joint
}

// ownTally counts the neighbours of v by label.
func (t *Typer) ownTally(v *vertex) []labelCount {
	s := v.site
	if s.tally != nil {
		return s.tally
	}
	for _, e := range s.edges {
		at := &t.nodes[e.label].group
		if int(*at) >= len(s.tally) || s.tally[*at].label != e.label {
			*at, s.tally = int32(len(s.tally)), append(s.tally, labelCount{label: e.label, colour: e.to.colour})
		}
		s.tally[*at].count++
	}
	return s.tally
}

// tally counts the neighbours of several hubs by label. It starts from the tally of the
// largest alone, and so walks only the others.
func (t *Typer) tally(hubs []*vertex) (counts []labelCount) {
	index := map[Type]int{}
	add := func(label, colour Type, n int32) {
		at, ok := index[label]
		if !ok {
			at, index[label] = len(counts), len(counts)
			counts = append(counts, labelCount{label: label, colour: colour})
		}
		counts[at].count += n
	}
	largest := slices.MaxFunc(hubs, func(a, b *vertex) int { return len(a.site.edges) - len(b.site.edges) })
	mask := uint32(1<<slices.Index(hubs, largest) | 1<<len(hubs))
	for _, c := range t.ownTally(largest) {
		add(t.spread(c.label, mask), c.colour, c.count)
	}
	var walked []*vertex
	for _, hub := range hubs {
		if hub == largest {
			continue
		}
		t.steps += int64(4 * len(hub.site.edges))
		for _, e := range hub.site.edges {
			if t.jointLabel(walked, e.to) != 0 {
				continue
			}
			if label, ok := largest.site.label(e.to); ok {
				add(t.spread(label, mask), e.to.colour, -1)
			}
			add(t.jointLabel(hubs, e.to), e.to.colour, 1)
		}
		walked = append(walked, hub)
	}
	return counts
}

// tallyOf returns the tally of the first n elements of key, which it keeps.
func (t *Typer) tallyOf(key bulkKey, n int) []labelCount {
	if n == 1 {
		return t.ownTally(key[0])
	}
	s := key[0].site
	tally, ok := s.tallies[key]
	if !ok {
		tally = t.tally(slices.Clone(key[:n]))
		if s.tallies == nil {
			s.tallies = map[bulkKey][]labelCount{}
		}
		s.tallies[key] = tally
	}
	return tally
}
