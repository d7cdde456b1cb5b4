package feature

import (
	"math"
	"slices"
	"strings"

	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/logic"
)

// votes counts the examples that have some element, text or word.
type votes struct {
	index              int
	positive, negative int
	lastExample        int32 // plus one
}

// vote counts the example of a row, once however many of its rows have the value.
func (k *stocker) vote(v *votes, row int) {
	example := int32(row)
	if k.table.Example != nil {
		example = k.table.Example[row]
	}
	switch {
	case v.lastExample == example+1:
	case k.table.Example == nil || k.problem.Sample.Positive[example]:
		v.positive++
	default:
		v.negative++
	}
	v.lastExample = example + 1
}

// served is the number of examples that speak for a name. Where the negatives are only
// unknown, they speak for none.
func (k *stocker) served(v votes) int {
	if k.problem.Unlisted {
		return v.positive
	}
	return v.positive + v.negative
}

// told returns the bits that it saves to give the examples with a value a rate of positives of their own.
func (k *stocker) told(v votes) float32 {
	served, all := float64(v.positive+v.negative), float64(k.problem.Sample.Len())
	saved := func(with, among int) float64 {
		if with == 0 || among == 0 {
			return 0
		}
		return float64(with) * math.Log2(float64(with)/served*all/float64(among))
	}
	return float32(saved(v.positive, k.positives) + saved(v.negative, k.problem.Sample.Len()-k.positives))
}

// worthNaming returns the values that are worth a literal: all of a few, and of many those that
// say most about the labels.
func (k *stocker) worthNaming(all []votes) []votes {
	total := votes{}
	for _, v := range all {
		total.positive, total.negative = total.positive+v.positive, total.negative+v.negative
	}
	// A value that one of many examples has can only memorise that example.
	least := 1
	if len(all) > tuning.StockValues || k.problem.Unlisted {
		least = 2
	}
	all = slices.DeleteFunc(all, func(v votes) bool { return k.served(v) < least })
	if len(all) <= tuning.StockValues {
		return all
	}
	rate := float64(total.positive) / float64(total.positive+total.negative)
	best := lists.Top[votes]{Limit: tuning.StockValues / 2}
	for _, v := range all {
		n := float64(v.positive + v.negative)
		excess := float64(v.positive) - rate*n
		// The squared deviation of the value's rate of positives, with a bonus for a common value.
		merit := (excess*excess/(rate*(1-rate)+1/n) + math.Sqrt(n)) / (n + 2)
		best.Add(v, float32(merit), uint64(v.index))
	}
	return best.Items()
}

// addNames compares a term with the elements or texts that it takes.
func (k *stocker) addNames(v *Feature) {
	if v.Op == Variable {
		addNames(k, v, v.Column.Dictionary())
	} else {
		addNames(k, v, v.Dictionary())
	}
}

func addNames[V ~uint32 | ~int64](k *stocker, v *Feature, d *ground.Dictionary[V]) {
	all := make([]votes, len(d.Values))
	for row, i := range d.Index {
		if i >= 0 {
			all[i].index = int(i)
			k.vote(&all[i], row)
		}
	}
	k.work += int64(6 * len(d.Index))
	literals := make([]*Feature, len(d.Values))
	var kept []*Feature
	for _, name := range k.worthNaming(all) {
		bits := ground.Log2(len(d.Values)) + tuning.LoneNameBits/float32(k.served(name))
		if v.Unit == Element && v.Column.Step == nil {
			bits += min(v.Column.ChoiceBits, 1.5) // the choice to name it at all
		}
		if v.Unit == Element && v.Column == k.table.Columns[0] && k.table.Entry == nil {
			bits += tuning.LoneNameBits / 2 // an example is about its first element, and new ones have others
		}
		if v.Terms == nil || v.Bits+bits <= 2*k.table.Reach() {
			literals[name.index] = &Feature{
				Op: Compare, Order: logic.Eq, Table: k.table, Args: []*Feature{v}, Number: float64(d.Values[name.index]),
				Rows: bitset.New(k.table.Rows), constantBits: bits, StandsOut: k.told(name) > bits,
			}
			kept = append(kept, literals[name.index])
		}
	}
	if kept == nil {
		return
	}
	for row, i := range d.Index {
		if i >= 0 && literals[i] != nil {
			literals[i].Rows.Add(row)
		}
	}
	for _, f := range kept {
		f.price()
		f.identify()
		k.add(f)
	}
}

// addWords asks which words a text has, if it is prose and not the name of a class.
func (k *stocker) addWords(v *Feature) {
	a := v.Attribute
	least, most := a.Range()
	isSentence := func(code int64) bool { return strings.Count(strings.TrimSpace(a.Format(code)), " ") >= 2 }
	if a.Distinct() <= tuning.HubDegree || !slices.ContainsFunc([]int64{least, (least + most) / 2, most}, isSentence) {
		return
	}
	var all []votes
	var words []string
	var rowsOf [][]int
	numberOf, wordsOf := map[string]int{}, map[float64][]int{}
	for row, code := range v.values {
		if _, known := wordsOf[code]; !known && !math.IsNaN(code) {
			wordsOf[code] = nil
			for word := range logic.Words(a.Format(int64(code))) {
				if _, known := numberOf[word]; !known {
					numberOf[word] = len(words)
					all = append(all, votes{index: len(words)})
					words = append(words, word)
					rowsOf = append(rowsOf, nil)
				}
				wordsOf[code] = append(wordsOf[code], numberOf[word])
				k.work += 100
			}
		}
		for _, number := range wordsOf[code] {
			k.vote(&all[number], row)
			rowsOf[number] = append(rowsOf[number], row)
		}
		k.work += int64(20 + 4*len(wordsOf[code]))
	}
	for _, word := range k.worthNaming(all) {
		f := &Feature{Op: HasWord, Table: k.table, Args: []*Feature{v}, Word: words[word.index]}
		f.Rows = bitset.New(k.table.Rows)
		f.constantBits = 1 + ground.Log2(len(words)) + tuning.LoneNameBits/float32(k.served(word))
		for _, row := range rowsOf[word.index] {
			f.Rows.Add(row)
		}
		f.price()
		f.identify()
		k.add(f)
	}
}
