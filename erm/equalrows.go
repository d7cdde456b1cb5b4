package erm

import (
	"slices"

	"folearn/internal/lists"
	"folearn/structure"
)

// commonRow is the share of the examples above which equal rows may be a kind of row,
// of which new data will have more, rather than copies of one.
const commonRow = 0.01

// groups returns a number for each example that is equal for those that must lie in
// one fold: the same tuple, facts of the target that are hidden together, copies
// of a row, and the rows of one entity.
func (t *task) groups(examples labelled) []uint64 {
	groups := make([]uint64, examples.len())
	for i := range groups {
		groups[i] = t.grouping.group(examples.tuple(i))
	}
	if examples.arity != 1 {
		return groups
	}
	rows, chances := describeRows(t.structure, examples.elements)
	copies := map[uint64]int{}
	for _, row := range rows {
		copies[row]++
	}
	n := float64(examples.len())
	for i, row := range rows {
		// Were the columns independent, n times its chance would be the number of such rows.
		if chances[i] < 1 && (n*chances[i] < 1 || float64(copies[row]) <= commonRow*n) {
			groups[i] = row
		}
	}
	if t.KnownLabels { // which asks to learn from the labels of related examples
		return groups
	}
	if entity, ok := t.findEntity(examples); ok {
		t.notef("Examples with the same %[1]s mostly have the same label, so they lie in one fold, and the folds "+
			"score a formula on new values of %[1]s. A file of fold numbers can choose other folds.", entity.name)
		for i, key := range entity.keys {
			if key != noValue {
				groups[i] = mix(^t.Seed, uint64(key))
			}
		}
	}
	return groups
}

// describeRows returns a hash of each element's values and facts, and the product of
// the shares of the elements that have each of its values.
func describeRows(s *structure.Structure, elements []structure.Element) (hashes []uint64, chances []float64) {
	hashes, chances = make([]uint64, len(elements)), slices.Repeat([]float64{1}, len(elements))
	add := func(column []int64) {
		counts := map[int64]int{}
		for _, v := range column {
			counts[v]++
		}
		for i, v := range column {
			hashes[i] = mix(hashes[i], uint64(v))
			chances[i] *= ratio(counts[v], len(elements))
		}
	}
	for _, a := range elementAttributes(s) {
		add(codesAt(a, elements))
	}
	for _, r := range s.Relations() {
		for position := range r.Arity() {
			add(lists.Map(elements, func(e structure.Element) int64 { return int64(describeFacts(r, position, e)) }))
		}
	}
	return hashes, chances
}

// describeFacts returns a hash of the other elements in the facts that have e at a position.
func describeFacts(r *structure.Relation, position int, e structure.Element) uint64 {
	facts := r.At(position, e)
	if facts.Len() > twinDegree {
		return mix(1, uint64(e))
	}
	hash := uint64(facts.Len())
	for i := range facts.Len() {
		for at, other := range r.Tuple(facts.Get(i)) {
			if at != position {
				hash = mix(hash, uint64(other))
			}
		}
	}
	return hash
}
