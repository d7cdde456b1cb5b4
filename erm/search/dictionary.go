package search

import (
	"cmp"
	"math/bits"
	"slices"
)

// dictionary numbers the distinct values of a column.
type dictionary[V ~uint32 | ~int64] struct {
	values []V
	index  []int32 // by row; -1 where the value is missing
}

func newDictionary[V ~uint32 | ~int64](column []V, missing V) *dictionary[V] {
	d := &dictionary[V]{index: make([]int32, len(column))}
	width := bits.Len(uint(len(column))) + 1
	slots := make([]int32, 1<<width)
	for row, v := range column {
		if v == missing {
			d.index[row] = -1
			continue
		}
		slot := uint64(v) * 0x9e3779b97f4a7c15 >> (64 - width)
		for slots[slot] != 0 && d.values[slots[slot]-1] != v {
			slot = (slot + 1) & (1<<width - 1)
		}
		if slots[slot] == 0 {
			d.values = append(d.values, v)
			slots[slot] = int32(len(d.values))
		}
		d.index[row] = slots[slot] - 1
	}
	return d
}

// perRow spreads what is known of each distinct value over the rows.
func perRow[V ~uint32 | ~int64, T any](d *dictionary[V], byValue []T, missing T) []T {
	out := make([]T, len(d.index))
	for row, i := range d.index {
		if i < 0 {
			out[row] = missing
		} else {
			out[row] = byValue[i]
		}
	}
	return out
}

type valueRows[V any] struct {
	value V
	rows  bitset
}

// telling returns the values of a column that are worth a literal, with their
// rows: all of a few, or of many those that say most about the labels.
func telling[V ~uint32 | ~int64](f *filler, d *dictionary[V]) []valueRows[V] {
	type votes struct {
		index, positive, negative, last int32
		gain                            float32
	}
	t := f.t
	f.spend(4)
	tally := make([]votes, len(d.values))
	for row, i := range d.index {
		if example := t.example[row]; i >= 0 && tally[i].last != example+1 {
			tally[i].index, tally[i].last = i, example+1
			if int(example) < f.positives {
				tally[i].positive++
			} else {
				tally[i].negative++
			}
		}
	}
	if f.sample.Len() > fewExamples {
		// A value that one example has can only memorise that example.
		least := int32(2)
		if len(tally) > 4*maxValues {
			least = 3
		}
		tally = slices.DeleteFunc(tally, func(v votes) bool { return v.positive+v.negative < least })
	}
	if len(tally) > maxValues {
		for i, v := range tally {
			tally[i].gain = f.gain(int(v.positive), int(v.negative), f.positives, f.sample.Len()-f.positives) + 0.05*float32(v.positive+v.negative)
		}
		slices.SortFunc(tally, func(a, b votes) int { return cmp.Or(cmp.Compare(b.gain, a.gain), cmp.Compare(a.index, b.index)) })
		keep := maxValues
		for len(d.values) > 4*maxValues && keep > 4 && tally[keep-1].gain < log2(len(d.values))/2 {
			keep--
		}
		tally = tally[:keep]
	}
	out := make([]valueRows[V], len(tally))
	slot := make([]int32, len(d.values)+1)
	for i, v := range tally {
		out[i] = valueRows[V]{d.values[v.index], newBitset(t.rows)}
		slot[v.index+1] = int32(i + 1)
	}
	for row, i := range d.index {
		if k := slot[i+1]; k > 0 {
			out[k-1].rows.set(row)
		}
	}
	return out
}
