package postclass

import (
	"cmp"
	"iter"
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// An index finds those among some vectors of which a term holds. It sorts them as a k-d
// tree does, by one feature after another, so that a block of 64 holds similar ones.
// A vector's place is its number in that order.
type index struct {
	*table
	vectors []*vector // by place
	given   []int     // by place, the vector's number in the list that was given
	levels  [][]int32 // by feature, then by place
	all     blockSet
	extents map[uint64]blockSet // by the key of a literal
	places  map[*vector]int     // only if the class is not monotone

	term term       // scratch space
	sets []blockSet // scratch space
}

const (
	// steps is the most levels of one feature that appendAbove keeps a set for.
	steps = 64
	// maxCachedWords bounds the memory of the extents of one index.
	maxCachedWords = 1 << 24
)

func (t *table) index(vectors []*vector) *index {
	x := &index{table: t, given: make([]int, len(vectors)), all: fullSet(len(vectors)), extents: map[uint64]blockSet{}}
	for i := range x.given {
		x.given[i] = i
	}
	columns := t.columns(vectors)
	halve(x.given, columns, 0)
	x.vectors = lists.Map(x.given, func(i int) *vector { return vectors[i] })
	for _, column := range columns {
		x.levels = append(x.levels, lists.Map(x.given, func(i int) int32 { return column[i] }))
	}
	if !t.monotone {
		x.places = make(map[*vector]int, len(vectors))
		for place, v := range x.vectors {
			x.places[v] = place
		}
	}
	return x
}

// columns returns the levels of some vectors by feature. Scanning or sorting those touches far less memory.
func (t *table) columns(vectors []*vector) [][]int32 {
	columns := lists.Map(t.top, func(int32) []int32 { return make([]int32, len(vectors)) })
	for i, v := range vectors {
		for feature, level := range v.levels {
			columns[feature][i] = level
		}
	}
	return columns
}

// halve sorts some vectors by one feature, and then each half by the next.
func halve(order []int, columns [][]int32, depth int) {
	if len(order) <= 64 || len(columns) == 0 {
		return
	}
	column := columns[depth%len(columns)]
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(column[i], column[j]) })
	middle := (len(order) + 127) / 128 * 64
	halve(order[:middle], columns, depth+1)
	halve(order[middle:], columns, depth+1)
}

// extent returns the places at which l holds.
func (x *index) extent(l literal) blockSet {
	key := uint64(l.feature)<<33 | uint64(l.level)<<1
	if l.negated {
		key++
	}
	set, ok := x.extents[key]
	if !ok {
		if len(x.extents)*len(x.all.bits) > maxCachedWords {
			clear(x.extents)
		}
		set = newBlockSet(bitset.Where(x.levels[l.feature], l.holdsAt))
		x.extents[key] = set
	}
	return set
}

// extentsOf returns the extent of each literal of the terms. The next call overwrites the result.
func (x *index) extentsOf(terms ...term) []blockSet {
	x.sets = x.sets[:0]
	for _, t := range terms {
		for _, l := range t {
			x.sets = append(x.sets, x.extent(l))
		}
	}
	return x.sets
}

// where yields the places at which all the terms hold.
func (x *index) where(terms ...term) iter.Seq[int] { return common(x.all, x.extentsOf(terms...)...) }

// appendAbove appends those among some places whose vectors must be true where yes is.
func (x *index) appendAbove(above blockList, yes *vector, among blockSet) blockList {
	if !x.monotone {
		if place, ok := x.places[yes.twin]; ok && among.bits.Has(place) {
			above = append(above, block{place / 64, 1 << (place % 64)})
		}
		return above
	}
	x.term = x.term[:0]
	isRounded := false
	for feature := range yes.support.All {
		level := yes.levels[feature]
		rest := level % (x.top[feature]/steps + 1)
		x.term, isRounded = append(x.term, literal{feature, level - rest, false}), isRounded || rest > 0
	}
	for at, word := range meet(among, x.extentsOf(x.term)...) {
		if isRounded {
			word = x.clashing(yes, block{at, word})
		}
		if word != 0 {
			above = append(above, block{at, word})
		}
	}
	return above
}

// clashing returns the word of a block without the vectors that do not clash with yes.
func (x *index) clashing(yes *vector, b block) uint64 {
	for place := range (blockList{b}).members {
		if !clash(yes, x.vectors[place]) {
			b.word &^= 1 << (place % 64)
		}
	}
	return b.word
}

// notAbove keeps the vectors that may be false although the accepted ones are true.
func (t *table) notAbove(vectors, accepted []*vector) []*vector {
	x, kept := t.index(vectors), slices.Clone(vectors)
	open := fullSet(len(vectors))
	var above blockList
	for _, yes := range accepted {
		above = x.appendAbove(above[:0], yes, open)
		for place := range above.members {
			open.delete(place)
			kept[x.given[place]] = nil
		}
	}
	return slices.DeleteFunc(kept, func(v *vector) bool { return v == nil })
}
