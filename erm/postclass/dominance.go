package postclass

// Which vectors must be true if a given one is. The vectors are sorted by place
// and compared 64 at a time, and a block that lies too low in some feature is skipped.

import (
	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// steps is the most levels of one feature that get a set of their own.
const steps = 64

// A dominance finds, among some vectors, those that clash with another.
type dominance struct {
	*table
	vectors []*vector    // by place
	given   []int        // by place, the vector's index in the list that was given
	atLeast [][]blockSet // by feature, then by step
	coarse  bool         // some step holds several levels
	places  map[*vector]int
	sets    []blockSet // scratch space
}

func (t *table) dominance(vectors []*vector) *dominance {
	d := &dominance{table: t, given: byPlace(vectors)}
	d.vectors = lists.Map(d.given, func(i int) *vector { return vectors[i] })
	if !t.monotone {
		d.places = make(map[*vector]int, len(vectors))
		for i, v := range d.vectors {
			d.places[v] = i
		}
		return d
	}
	for j, top := range t.top {
		sets := make([]bitset.Set, d.step(j, top)+1)
		for step := range sets {
			sets[step] = bitset.New(len(vectors))
		}
		for i, v := range d.vectors {
			sets[d.step(j, v.levels[j])].Add(i)
		}
		for step := len(sets) - 1; step > 0; step-- {
			sets[step-1].AddAll(sets[step])
		}
		d.atLeast, d.coarse = append(d.atLeast, lists.Map(sets, newBlockSet)), d.coarse || top >= steps
	}
	return d
}

func (d *dominance) step(feature int, level int32) int {
	return int(level / (d.top[feature]/steps + 1))
}

// all returns the set of all places.
func (d *dominance) all() blockSet { return newBlockSet(bitset.Full(len(d.vectors))) }

// appendAbove appends those among some places whose vectors must be true where yes is.
func (d *dominance) appendAbove(above blockList, yes *vector, among blockSet) blockList {
	if !d.monotone {
		if place, ok := d.places[yes.twin]; ok && among.bits.Has(place) {
			above = append(above, block{place / 64, 1 << (place % 64)})
		}
		return above
	}
	d.sets = d.sets[:0]
	for j := range yes.support.All {
		d.sets = append(d.sets, d.atLeast[j][d.step(j, yes.levels[j])])
	}
	for at, word := range meet(among, d.sets...) {
		if d.coarse {
			word = d.clashing(yes, block{at, word})
		}
		if word != 0 {
			above = append(above, block{at, word})
		}
	}
	return above
}

// clashing returns the word of a block without the vectors that do not clash with yes.
func (d *dominance) clashing(yes *vector, b block) uint64 {
	for place := range (blockList{b}).members {
		if !clash(yes, d.vectors[place]) {
			b.word &^= 1 << (place % 64)
		}
	}
	return b.word
}

// apart keeps the vectors that do not follow from the accepted ones.
func (t *table) apart(vectors, accepted []*vector) (rest []*vector) {
	d, follows := t.dominance(vectors), make([]bool, len(vectors))
	open := d.all()
	var above blockList
	for _, yes := range accepted {
		above = d.appendAbove(above[:0], yes, open)
		for place := range above.members {
			open.delete(place)
			follows[d.given[place]] = true
		}
	}
	for i, v := range vectors {
		if !follows[i] {
			rest = append(rest, v)
		}
	}
	return rest
}
