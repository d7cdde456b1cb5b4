package structure

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// AttributeBuilder collects the values of one attribute. Of several values
// for one element or row, the last counts.
type AttributeBuilder struct {
	builder  *Builder
	name     string
	aliases  []string
	kind     Kind
	of       *RelationBuilder // nil for an attribute of elements
	relation *Relation        // what of became

	keys   []uint32
	values []value
	texts  nameTable
	wide   []*apd.Decimal
}

// value is a Date's code, a Text's index in texts, or a Number. That is
// mantissa / 10^scale, or wide[mantissa] if scale is wideScale.
type value struct {
	mantissa int64
	scale    int8
}

const wideScale = -1

// Attribute returns the builder of the attribute of elements with that name,
// which it adds if it is new.
func (b *Builder) Attribute(name string, kind Kind) *AttributeBuilder {
	return b.attribute(name, kind, nil)
}

// Weight returns the builder of the attribute of facts with that name, which
// it adds if it is new. All attributes of a structure have different names.
//
// Where rows repeat a tuple, their Numbers add up, and otherwise the first
// value counts. An undirected edge that is listed in both directions with the
// same Number is one edge.
func (rb *RelationBuilder) Weight(name string, kind Kind) *AttributeBuilder {
	return rb.builder.attribute(name, kind, rb)
}

func (b *Builder) attribute(name string, kind Kind, of *RelationBuilder) *AttributeBuilder {
	clash := func() { b.fail(fmt.Errorf("two different attributes are named %q", name)) }
	if ab := b.attributes[name]; ab != nil {
		if ab.kind != kind || ab.of != of {
			clash()
		}
		return ab
	}
	ab := &AttributeBuilder{builder: b, name: name, kind: kind, of: of}
	b.attributes[name] = ab
	if of != nil {
		of.weights = append(of.weights, ab)
	}
	old := b.base.Attribute(name)
	if old == nil || old.name != name {
		return ab
	}
	if old.kind != kind || (old.relation == nil) != (of == nil) || of != nil && of.signature != (signature{old.relation.name, old.relation.arity}) {
		clash()
		return ab
	}
	ab.aliases = slices.Clone(old.aliases)
	untracked := *old
	untracked.reads = nil
	for key, code := range untracked.All() {
		if kind == Number {
			ab.add(uint32(key), ab.number(old.Decimal(code)))
		} else {
			b.fail(ab.set(uint32(key), old.Format(code)))
		}
	}
	return ab
}

// Alias adds another name under which the attribute is found.
func (ab *AttributeBuilder) Alias(name string) { ab.aliases = append(ab.aliases, name) }

// Set gives e the value written as text: a decimal, any text, or an ISO date.
func (ab *AttributeBuilder) Set(e Element, text string) error { return ab.set(uint32(e), text) }

// SetRow is like Set, for an attribute of facts.
func (ab *AttributeBuilder) SetRow(row Row, text string) error { return ab.set(uint32(row), text) }

// SetInt gives e the value n. The attribute must be a Number.
func (ab *AttributeBuilder) SetInt(e Element, n int64) { ab.setInt(uint32(e), n) }

// SetRowInt is like SetInt, for an attribute of facts.
func (ab *AttributeBuilder) SetRowInt(row Row, n int64) { ab.setInt(uint32(row), n) }

func (ab *AttributeBuilder) setInt(key uint32, n int64) {
	switch {
	case ab.kind != Number:
		ab.builder.fail(fmt.Errorf("attribute %s is not a number", ab.name))
	case -maxScaled <= n && n <= maxScaled:
		ab.add(key, value{mantissa: n})
	default:
		ab.add(key, ab.number(apd.New(n, 0)))
	}
}

func (ab *AttributeBuilder) set(key uint32, text string) error {
	switch ab.kind {
	case Text:
		if ab.texts.full(bytesOf(text)) {
			return fmt.Errorf("attribute %s has more than 4 GiB of text", ab.name)
		}
		ab.add(key, value{mantissa: int64(ab.texts.intern(bytesOf(text)))})
	case Date:
		code, err := ParseDate(text)
		if err != nil {
			return err
		}
		ab.add(key, value{mantissa: code})
	default:
		if mantissa, scale, ok := parseShort(text); ok {
			ab.add(key, value{mantissa, int8(scale)})
			return nil
		}
		number, err := parseDecimal(text)
		if err != nil {
			return err
		}
		ab.add(key, ab.number(number))
	}
	return nil
}

func (ab *AttributeBuilder) add(key uint32, v value) {
	ab.keys, ab.values = append(grow(ab.keys, 1), key), append(grow(ab.values, 1), v)
}

func (ab *AttributeBuilder) number(d *apd.Decimal) value {
	if mantissa, scale, ok := parseShort(formatDecimal(d)); ok {
		return value{mantissa, int8(scale)}
	}
	ab.wide = append(ab.wide, d)
	return value{int64(len(ab.wide) - 1), wideScale}
}

func (ab *AttributeBuilder) decimal(v value) *apd.Decimal {
	if v.scale == wideScale {
		return ab.wide[v.mantissa]
	}
	return apd.New(v.mantissa, -int32(v.scale))
}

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
	values := ab.values
	ab.keys, ab.values = ab.keys[:0], make([]value, 0, len(values))
	for i := 0; i < len(pairs); i += 2 {
		if i+2 == len(pairs) || pairs[i] != pairs[i+2] {
			ab.add(uint32(pairs[i]), values[pairs[i+1]])
		}
	}
}

// assignToFacts turns values of rows into values of the facts of r. The rows
// are sorted, and each ends in its origin.
func (ab *AttributeBuilder) assignToFacts(rows []Element, r *Relation) {
	ab.relation = r
	ab.sortByKey()
	byRow := ab.values
	place := make([]uint32, ab.of.rows) // of a row's value in byRow, plus 1
	for i, row := range ab.keys {
		if int(row) >= len(place) {
			ab.builder.fail(fmt.Errorf("attribute %s has a value for row %d, which was never added", ab.name, row))
			return
		}
		place[row] = uint32(i + 1)
	}
	ab.keys, ab.values = nil, nil
	width, merged := r.arity+1, false
	for start, end, fact := 0, 0, uint32(0); start < len(rows); start, fact = end, fact+1 {
		var forward, backward []value
		var stack [2][4]value
		forward, backward = stack[0][:0], stack[1][:0]
		first := uint32(0)
		for ; end < len(rows) && slices.Equal(rows[start:start+r.arity], rows[end:end+r.arity]); end += width {
			origin := rows[end+r.arity]
			p := place[origin/2]
			switch {
			case p == 0:
				continue
			case origin%2 == 0:
				forward = append(forward, byRow[p-1])
			default:
				backward = append(backward, byRow[p-1])
			}
			if first == 0 {
				first = p
			}
		}
		if first != 0 {
			v, changed := ab.merge(byRow[first-1], forward, backward)
			ab.add(fact, v)
			merged = merged || changed
		}
	}
	if merged && ab.kind == Number {
		ab.builder.Notef("%s has repeated tuples; their values of %s are added up", r.name, ab.name)
	} else if merged {
		ab.builder.Notef("%s has repeated tuples; each keeps its first value of %s", r.name, ab.name)
	}
}

// merge combines the values of the rows of one tuple, as Weight describes,
// and reports whether they were more than copies of the result.
func (ab *AttributeBuilder) merge(first value, forward, backward []value) (value, bool) {
	if len(forward)+len(backward) == 1 {
		return first, false
	}
	if ab.kind != Number {
		differs := func(v value) bool { return v != first }
		return first, slices.ContainsFunc(forward, differs) || slices.ContainsFunc(backward, differs)
	}
	if len(forward) == 1 && slices.Equal(forward, backward) {
		return first, false
	}
	var there, back apd.Decimal
	for _, v := range forward {
		addDecimal(&there, ab.decimal(v))
	}
	for _, v := range backward {
		addDecimal(&back, ab.decimal(v))
	}
	if there.Cmp(&back) != 0 {
		addDecimal(&there, &back)
	} else if len(forward) == 1 && len(backward) == 1 {
		return first, false
	}
	return ab.number(&there), true
}

func (ab *AttributeBuilder) build() *Attribute {
	a := &Attribute{name: ab.name, aliases: ab.aliases, kind: ab.kind, relation: ab.relation}
	ab.sortByKey()
	if a.count = len(ab.keys); a.count == 0 {
		a.ranked = a.kind == Text
		return a
	}
	if last := ab.keys[a.count-1]; ab.of == nil && int(last) >= ab.builder.Size() {
		ab.builder.fail(fmt.Errorf("attribute %s has a value for element %d, which was never added", ab.name, last))
		return a
	}
	codes := make([]int64, a.count)
	for i, v := range ab.values {
		codes[i] = v.mantissa
	}
	if ab.kind == Text {
		ab.rankTexts(a, codes)
	} else if ab.kind == Number && !ab.scaleNumbers(a, codes) {
		ab.rankNumbers(a, codes)
	}
	a.least, a.most = slices.Min(codes), slices.Max(codes)
	a.distinct = countDistinct(codes, a.least, a.most)
	a.keySet, a.codes = newKeySet(ab.keys), codes
	if a.len() > len(codes) {
		a.codes = slices.Repeat([]int64{missing}, a.len())
		for i, key := range ab.keys {
			a.codes[key-a.low] = codes[i]
		}
	}
	ab.keys, ab.values = nil, nil
	return a
}

// rankTexts replaces indexes into ab.texts by ranks among the texts in use.
func (ab *AttributeBuilder) rankTexts(a *Attribute, codes []int64) {
	rank := make([]int64, ab.texts.len())
	var used []int
	for _, index := range codes {
		if rank[index] == 0 {
			rank[index] = 1
			used = append(used, int(index))
		}
	}
	slices.SortFunc(used, func(x, y int) int { return bytes.Compare(ab.texts.at(x), ab.texts.at(y)) })
	for i, index := range used {
		rank[index] = int64(i)
		a.values.add(ab.texts.at(index))
	}
	for i, index := range codes {
		codes[i] = rank[index]
	}
	a.ranked = true
}

// scaleNumbers brings all mantissas to one scale, if they then fit.
func (ab *AttributeBuilder) scaleNumbers(a *Attribute, codes []int64) bool {
	var scale int8
	for _, v := range ab.values {
		if v.scale == wideScale {
			return false
		}
		scale = max(scale, v.scale)
	}
	var total apd.Decimal
	var partial int64
	for i, v := range ab.values {
		for range scale - v.scale {
			if max(codes[i], -codes[i]) > maxScaled/10 {
				return false
			}
			codes[i] *= 10
		}
		if partial += codes[i]; max(partial, -partial) > maxScaled || i == len(codes)-1 {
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
	for i, v := range ab.values {
		numbers[i], order[i] = ab.decimal(v), i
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
		return len(slices.Compact(slices.Sorted(slices.Values(codes))))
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
