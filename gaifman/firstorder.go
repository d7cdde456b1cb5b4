package gaifman

import (
	"context"
	"slices"

	"folearn/structure"
)

// A first-order type is the set of the types of all extensions, linked or not.
// The unlinked ones follow by composition from the groups of elements that
// have a member not linked to the tuple. Most groups are too widely spread for
// any tuple to be linked to all their members. Only in the others, the rare
// ones, does a local type have to count.

// Groups partitions the elements of a structure at each rank below some bound,
// and tells which parts are rare. It is immutable.
type Groups struct {
	ranks [][]group
}

type group struct {
	member structure.Element
	rare   int // its size if it is rare, else 0
}

// HasRare reports whether some group is rare. If none is, local types are
// first-order types, and an element far from a tuple tells nothing about it.
func (g *Groups) HasRare() bool {
	return slices.ContainsFunc(slices.Concat(g.ranks...), func(g group) bool { return g.rare > 0 })
}

// Groups returns what a Typer needs for the first-order types of tuples up to
// a length, at the rank for which c was taken.
func (c *Census) Groups(ctx context.Context, length int) (*Groups, error) {
	groups, options := &Groups{}, c.options
	options.Groups = groups
	t := NewTyper(ctx, c.s, options)
	for rank, classes := range c.ranks {
		var merged []group
		for _, class := range mergeClasses(t, rank, classes) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			g := group{member: class.sample[0]}
			if !t.isSpread(class.sample, 1<<rank, length+len(c.ranks)-1-rank) {
				g.rare = class.size
			}
			merged = append(merged, g)
		}
		groups.ranks = append(groups.ranks, merged)
		t.addGroups(merged)
	}
	return groups, ctx.Err()
}

// isSpread reports whether every tuple of that length is further than radius from some member of sample.
// One element is near at most so many members, and one with a hub close by counts as near all elements.
func (t *Typer) isSpread(sample []structure.Element, radius, length int) bool {
	covers := map[structure.Element]int{}
	most, unknown := 0, 0
	var queue []visit
	for i, e := range sample {
		t.walker.Trim()
		var hubs []Reach
		queue, hubs = t.walker.walk(queue[:0], []*vertex{t.walker.vertex(e)}, radius)
		if !t.cut && slices.ContainsFunc(hubs, func(hub Reach) bool { return hub.Distance < radius }) {
			unknown++
			continue
		}
		cover := func(e structure.Element) {
			covers[e]++
			most = max(most, covers[e])
		}
		for _, v := range queue {
			cover(v.element)
		}
		for _, hub := range hubs {
			if !t.cut {
				cover(hub.Element)
			}
		}
		if unknown+length*most <= i {
			return true
		}
	}
	return false
}

// addGroups takes in the groups of the next rank.
func (t *Typer) addGroups(groups []group) {
	rank := len(t.groups)
	classes := make([]Type, len(groups))
	for i, g := range groups {
		classes[i] = t.Of(rank, g.member)
		t.nodes[classes[i]].rare = int32(g.rare)
		if g.rare > 0 {
			t.firstRare = min(t.firstRare, rank)
		}
	}
	t.groups = append(t.groups, classes)
}

// Global returns the type that says all that formulas can about a tuple of the
// given local type: its first-order type if t has Groups, and else the local
// type itself, which is as good as the type with counting.
func (t *Typer) Global(local Type) Type {
	rank := t.rank(local)
	if rank <= t.firstRare || t.cancelled() {
		return local
	}
	if known := t.nodes[local].firstOrder; known != 0 {
		return known
	}
	lower := t.Global(t.lower(local))
	var buffer [32]Type
	children := buffer[:0]
	for child := range t.children(local) {
		if !t.isMember(child) {
			children = append(children, t.Global(child))
		}
	}
	for _, child := range children {
		t.count(child, t.nodes[child].class, 1)
	}
	// Far sets are large, and the linked children mostly settle the matter. So
	// the first type met with these children goes without its far set.
	global := t.collect(head(firstOrderKind, t.width(local), rank), lower, firstFarSet)
	if first := t.nodes[global].firstOrder; first != 0 && t.farKey(first) != t.farKey(local) {
		if far := t.farSet(local); far != t.farSet(first) {
			key := slices.Clone(t.words(global))
			key[farWord] = uint32(far)
			global = t.intern(key)
		}
	}
	t.nodes[local].firstOrder = global
	if t.nodes[global].firstOrder == 0 {
		t.nodes[global].firstOrder = local
	}
	return global
}

// firstFarSet stands in for the far set of the first type that has some linked children.
const firstFarSet = ^Type(0)

// farKey returns what the unlinked extensions of a tuple depend on.
func (t *Typer) farKey(local Type) [2]Type { return [2]Type{t.lower(local), t.exhausted(local)} }

// farSet identifies the unlinked extensions, among tuples that agree at lower ranks.
func (t *Typer) farSet(local Type) Type {
	key := t.farKey(local)
	if t.firstRare >= t.rank(local)-1 {
		return key[1] // each group gives a far child of its own
	}
	if t.farSets[key] == 0 {
		t.farSets[key] = t.set(t.farChildren(local))
	}
	return t.farSets[key]
}

// exhausted returns the set of groups whose members are all linked to a tuple.
func (t *Typer) exhausted(local Type) Type {
	for child, count := range t.children(local) {
		if class := t.nodes[child].class; t.nodes[class].rare > 0 {
			t.count(class, t.nodes[class].class, count)
		}
	}
	var classes []Type
	for _, class := range t.counted {
		node := &t.nodes[class]
		if node.count == node.rare {
			classes = append(classes, class)
		}
		node.count, node.counted = 0, false
	}
	t.counted = t.counted[:0]
	return t.set(classes)
}

// farChildren returns the first-order types of the unlinked extensions of a tuple.
func (t *Typer) farChildren(local Type) (children []Type) {
	rank, width := t.rank(local), t.width(local)
	exhausted := t.words(t.exhausted(local))[1:]
	for _, class := range t.groups[rank-1] {
		if _, found := slices.BinarySearch(exhausted, uint32(class)); found {
			continue
		}
		if rank == 1 {
			children = append(children, t.spread(class, 1<<width))
		} else {
			children = append(children, t.Global(t.Compose(t.lower(local), width, class, 1)))
		}
	}
	return children
}

// set numbers a set of types. It overwrites them.
func (t *Typer) set(types []Type) Type {
	slices.Sort(types)
	t.key = append(t.key[:0], setKind)
	for _, a := range slices.Compact(types) {
		t.key = append(t.key, uint32(a))
	}
	return t.intern(t.key)
}
