package structure

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// This file turns the values that an AttributeBuilder collected into codes.

// sortByKey leaves the last value of each key, in ascending order of keys.
func (ab *AttributeBuilder) sortByKey() {
	ascending := true
	for i := 1; i < len(ab.keys) && ascending; i++ {
		ascending = ab.keys[i-1] < ab.keys[i]
	}
	if ascending {
		return
	}
	pairs := make([]Element, 0, 2*len(ab.keys))
	for i, key := range ab.keys {
		pairs = append(pairs, Element(key), Element(i))
	}
	sortRows(pairs, 2)
	unsorted := ab.values
	release(ab.keys)
	defer release(pairs)
	defer unsorted.release()
	ab.keys, ab.values = nil, values{}
	ab.Grow(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		if i+2 == len(pairs) || pairs[i] != pairs[i+2] {
			ab.add(uint32(pairs[i]), unsorted.at(int(pairs[i+1])))
		}
	}
}

func (ab *AttributeBuilder) build() *Attribute {
	if ab.built != nil {
		ab.built.aliases = ab.aliases
		if len(ab.keys) > 0 {
			ab.builder.failf("attribute %s was given a value after it was done", ab.name)
		}
		return ab.built
	}
	a := &Attribute{name: ab.name, aliases: ab.aliases, kind: ab.kind, relation: ab.relation}
	ab.sortByKey()
	a.count = len(ab.keys)
	if a.count == 0 {
		a.ranked = a.kind == Text
		return a
	}
	ab.needed = int(ab.keys[a.count-1]) + 1
	codes := ab.values.mantissas // turned into codes in place
	if ab.kind == Text {
		ab.rankTexts(a, codes)
	} else if ab.kind == Number && !ab.scaleNumbers(a, codes) {
		ab.rankNumbers(a, codes)
	}
	a.least, a.most = slices.Min(codes), slices.Max(codes)
	a.distinct = countDistinct(codes, a.least, a.most)
	isRun := int(ab.keys[a.count-1]-ab.keys[0]) == a.count-1
	a.ascends = a.kind == Date && isRun && slices.IsSorted(codes)
	a.store(ab.keys, codes)
	release(ab.values.scales)
	if a.keys == nil {
		release(ab.keys)
	}
	ab.keys, ab.values = nil, values{}
	ab.texts, ab.wide = nameTable{}, nil
	return a
}

// store lays out the codes of the given keys, which ascend. It keeps or releases codes.
func (a *Attribute) store(keys []uint32, codes []int64) {
	a.keySet = newKeySet(keys)
	switch {
	case a.most-a.least < missingSmall:
		a.small = bytes.Repeat([]byte{missingSmall}, a.len())
		for i, key := range keys {
			a.small[a.position(key, nil)] = uint8(codes[i] - a.least)
		}
		release(codes)
	case a.len() > len(codes):
		a.codes = slices.Repeat([]int64{missing}, a.len())
		for i, key := range keys {
			a.codes[key-a.low] = codes[i]
		}
		release(codes)
	default:
		a.codes = codes
	}
}

// rankTexts replaces indexes into ab.texts by ranks among the texts in use.
func (ab *AttributeBuilder) rankTexts(a *Attribute, codes []int64) {
	release(ab.texts.slots)
	ab.texts.slots = nil
	rank, used := makeArray[uint32](ab.texts.len()), makeArray[uint32](ab.texts.len())[:0]
	defer release(rank, used[:cap(used)], ab.texts.bounds)
	defer release(ab.texts.text)
	for _, index := range codes {
		if rank[index] == 0 {
			rank[index], used = 1, append(used, uint32(index))
		}
	}
	slices.SortFunc(used, func(x, y uint32) int { return bytes.Compare(ab.texts.at(int(x)), ab.texts.at(int(y))) })
	a.values.text, a.values.bounds = grow(a.values.text, len(ab.texts.text)), grow(a.values.bounds, len(used)+1)
	for i, index := range used {
		rank[index] = uint32(i)
		a.values.add(ab.texts.at(int(index)))
	}
	for i, index := range codes {
		codes[i] = int64(rank[index])
	}
	a.ranked = true
}

// scaleNumbers brings all mantissas to one scale, if they then fit.
func (ab *AttributeBuilder) scaleNumbers(a *Attribute, codes []int64) bool {
	if slices.Contains(ab.values.scales, wideScale) {
		return false
	}
	scale := slices.Max(ab.values.scales)
	var factors [19]int64 // by a value's own scale
	for own, factor := scale, int64(1); own >= 0; own, factor = own-1, 10*factor {
		factors[own] = factor
	}
	for i, own := range ab.values.scales {
		if own < scale && max(codes[i], -codes[i]) > maxScaled/factors[own] {
			return false
		}
	}
	var total apd.Decimal
	var partial int64
	for i, own := range ab.values.scales {
		codes[i] *= factors[own]
		partial += codes[i]
		if max(partial, -partial) > maxScaled || i == len(codes)-1 {
			addDecimal(&total, apd.New(partial, -int32(scale)))
			partial = 0
		}
	}
	a.scale, a.total = int(scale), formatDecimal(&total)
	return true
}

func (ab *AttributeBuilder) rankNumbers(a *Attribute, codes []int64) {
	numbers, order := make([]*apd.Decimal, len(codes)), make([]int, len(codes))
	var total apd.Decimal
	for i := range codes {
		numbers[i], order[i] = ab.decimal(ab.values.at(i)), i
		addDecimal(&total, numbers[i])
	}
	slices.SortFunc(order, func(x, y int) int { return numbers[x].Cmp(numbers[y]) })
	for k, i := range order {
		if k == 0 || numbers[i].Cmp(numbers[order[k-1]]) != 0 {
			a.values.add([]byte(formatDecimal(numbers[i])))
		}
		codes[i] = int64(a.values.len() - 1)
	}
	a.ranked, a.total = true, formatDecimal(&total)
}

func countDistinct(codes []int64, least, most int64) int {
	if most-least > 8*int64(len(codes)) {
		return countSparse(codes)
	}
	seen, distinct := make([]bool, most-least+1), 0
	for _, code := range codes {
		if !seen[code-least] {
			seen[code-least] = true
			distinct++
		}
	}
	return distinct
}

// countSparse sorts a copy, unless the codes are few, as dates are.
func countSparse(codes []int64) int {
	seen := map[int64]struct{}{}
	for i, code := range codes {
		if i > 0 && code == codes[i-1] {
			continue
		}
		seen[code] = struct{}{}
		if len(seen) > 1<<14 {
			sorted := append(makeArray[int64](len(codes))[:0], codes...)
			defer release(sorted)
			slices.Sort(sorted)
			return len(slices.Compact(sorted))
		}
	}
	return len(seen)
}
