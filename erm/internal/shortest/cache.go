package shortest

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"folearn/internal/lists"
	"folearn/structure"
)

// itemSet collects the items of one table and size, and keeps one for each column.
type itemSet struct {
	table    *table
	need     int64 // the gain bound that an item must have
	bytes    int
	slots    []*slot
	byColumn map[uint64][]*slot
}

// slot holds a group, or items that have one column and name different elements.
type slot []*item

func newItemSet(t *table, need int64) *itemSet {
	return &itemSet{table: t, need: need, byColumn: map[uint64][]*slot{}}
}

// exclude keeps out what some shorter items stand in for.
func (s *itemSet) exclude(shorter []*item) {
	for _, it := range shorter {
		if !it.isGroup() {
			hash := it.column.Hash()
			s.byColumn[hash] = append(s.byColumn[hash], &slot{it})
		}
	}
}

func (s *itemSet) add(it *item) {
	if it.gainBound < s.need {
		return
	}
	home := new(slot)
	if it.width <= tied {
		hash := it.column.Hash()
		for _, other := range s.byColumn[hash] {
			switch first := (*other)[0]; {
			case !slices.Equal(first.column, it.column):
			case first.standsFor(it):
				return
			case first.size == it.size && first.rank == it.rank:
				home = other
			}
		}
		if len(*home) == 0 {
			s.byColumn[hash] = append(s.byColumn[hash], home)
		}
	}
	if len(*home) == 0 {
		s.slots = append(s.slots, home)
	}
	if len(*home) > 0 && it.standsFor((*home)[0]) {
		(*home)[0] = it
		return
	}
	*home = append(*home, it)
	s.bytes += itemBytes + 8*s.table.words
	s.table.reserve(itemBytes + 8*s.table.words)
}

// standsFor reports whether the item can take the place of another with its column, in any formula.
func (it *item) standsFor(other *item) bool {
	isForeign := func(e structure.Element) bool { return !slices.Contains(other.names.all, e) }
	hasRoom := it.rank <= other.rank || other.size > 1 // only atoms are handed down to tables of a higher rank
	return !it.isGroup() && hasRoom && !slices.ContainsFunc(it.names.all, isForeign)
}

// items returns the items, by falling gain bound.
func (s *itemSet) items() []*item {
	items := lists.Map(s.slots, func(members *slot) *item { return anyOf(*members) })
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(b.gainBound, a.gainBound) })
	return items
}

// operandCache holds the formulas that serve as the shorter operands in the search for one size.
type operandCache struct {
	need  int64
	built sync.Map // from a cacheKey to a func() []*item
	bytes atomic.Int64
}

type cacheKey struct {
	table *table
	size  int
}

// items returns, by falling gain bound, an item for each formula of a table that has the
// size, that no shorter one stands in for, and whose parts all have the needed gain bound.
func (c *operandCache) items(t *table, size int) []*item {
	if size == 1 {
		return t.atoms()
	}
	build, ok := c.built.Load(cacheKey{t, size})
	if !ok {
		build, _ = c.built.LoadOrStore(cacheKey{t, size}, sync.OnceValue(func() []*item { return c.build(t, size) }))
	}
	return build.(func() []*item)()
}

// bodies is items for the whole body of a quantifier, which is of no use unless it mentions what that binds.
func (c *operandCache) bodies(t *table, size int) []*item {
	if size == 1 {
		fresh, _ := t.fresh()
		return fresh
	}
	return c.items(t, size)
}

// withGain returns those of some items, which stand by falling gain bound, that have the needed gain bound.
func withGain(items []*item, need int64) []*item {
	return items[:sort.Search(len(items), func(i int) bool { return items[i].gainBound < need })]
}

func (c *operandCache) build(t *table, size int) []*item {
	s := newItemSet(t, c.need)
	for shorter := 1; shorter < size; shorter++ {
		s.exclude(c.items(t, shorter))
	}
	add := func(it *item) {
		if it != nil {
			it.gainBound = min(it.gainBound, t.gainBound(it.column))
			s.add(it)
		}
	}
	for _, e := range t.edges() {
		c.addQuantified(e, size, add)
	}
	for first := 1; 2*first <= size; first++ {
		lefts, rights := withGain(c.items(t, first), c.need), withGain(c.items(t, size-first), c.need)
		for i, left := range lefts {
			if 2*first == size {
				rights = lefts[i:]
			}
			for op := and; op <= or && !t.stopped(); op++ {
				if left.op == op {
					continue // the same comes with one of its operands first
				}
				for _, right := range rights {
					add(t.combine(op, left, right))
				}
			}
		}
	}
	c.bytes.Add(int64(s.bytes))
	return s.items()
}

func (c *operandCache) addQuantified(e *edge, size int, add func(*item)) {
	t := e.from
	for op, bounds := range e.degrees().bounds {
		// Only rows with enough matches can differ from a constant.
		useful := 0
		for useful < len(bounds) && t.gain(bounds[useful], connective(op).loses()) >= c.need {
			useful++
		}
		if useful == 0 || e.to() == nil {
			continue
		}
		for _, body := range withGain(c.bodies(e.to(), size-1), c.need) {
			for least := 1; least <= useful && body.isFresh(e.to()) && !t.stopped(); least++ {
				it := e.to().quantify(quantifier{least, connective(op) == or}, body)
				if it == nil || t.gain(it.column, connective(op).loses()) < c.need {
					break
				}
				add(it)
			}
		}
	}
}
