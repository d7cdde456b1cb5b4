package feature

import (
	"cmp"
	"slices"

	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// Stock holds the simplest features of a table: its atoms, its terms without arithmetic,
// and their comparisons with constants and with each other. Of literals that hold at the
// same rows, or at just the others, it keeps the cheapest.
type Stock struct {
	// Literals are the formulas, from cheap to dear. Bundles hold them too.
	Literals []*Feature
	Bundles  []*Bundle
	// Atoms are all the table's facts, also those that hold at the same rows as another literal.
	Atoms []*Feature
	// Other says that the table's join has led to a new element. It is nil where that goes without saying.
	Other *Feature
	// Shared are the cheapest literals by which a row has a value in common with the one that it extends.
	Shared []*Feature
	// Values are the terms, from cheap to dear.
	Values []*Feature

	leaves map[uint64]*Feature // the features without arguments, by ID
	work   int64
}

// Bundle is up to 64 literals, laid out to be tried all at once.
type Bundle struct {
	Literals []*Feature
	// Words has a word for each row, whose bit i says whether literal i holds there.
	Words []uint64
	// Links is set if the literals compare the table's rows with those that they extend.
	Links bool
}

// NewBundle lays out at most 64 formulas of one table.
func NewBundle(literals []*Feature) *Bundle {
	return &Bundle{
		Literals: literals, Words: bitset.Transpose(lists.Map(literals, func(f *Feature) bitset.Set { return f.Rows })),
	}
}

// SplitKey returns a hash that is the same for some rows of a table and for the others.
func SplitKey(t *ground.Table, rows bitset.Set) uint64 {
	if rows.Has(0) {
		return rows.HashOfXor(t.All)
	}
	return rows.Hash()
}

// Counts reports whether the problem's logic has counts.
func Counts(p *learn.Problem) bool { return p.Logic != learn.FO && p.Logic != learn.MSO }

// Sums reports whether the problem's logic has sums, and arithmetic on attributes.
func Sums(p *learn.Problem) bool { return p.Logic == learn.Auto || p.Logic == learn.FOWA }

// stocker fills the stock of a new table.
type stocker struct {
	*Stock
	table     *ground.Table
	problem   *learn.Problem
	positives int // among the examples
	literals  []*Feature
	cheap     []*Feature // the terms whose values are not worth keeping
}

func (s *Space) newStock(t *ground.Table) *Stock {
	k := &stocker{Stock: &Stock{leaves: map[uint64]*Feature{}}, table: t, problem: t.World.Problem}
	k.positives = bitset.Of(k.problem.Sample.Positive).Count()
	if t.IsHubs() {
		return k.Stock // what can be said of a hub without a join is said where it is reached
	}
	if k.problem.Literals != nil {
		for i, given := range k.problem.Literals {
			k.add(k.leaf(&Feature{Op: Given, Number: float64(i), Rows: given.Holds, constantBits: given.Bits}))
		}
		k.bundle()
		return k.Stock
	}
	if times, _ := k.problem.View.AsOf(); times != nil && t.Entry == nil {
		k.addValue(&Feature{Op: Now, Unit: Date})
	}
	if t.Entry != nil {
		k.addWeights(t.Entry.Step)
	}
	for _, c := range t.Columns {
		k.addValue(&Feature{Op: Variable, Unit: Element, Column: c})
		for _, a := range c.Sort.Attributes() {
			k.addValue(&Feature{Op: Attribute, Unit: unitOfKind(a.Kind()), Column: c, Attribute: a})
		}
	}
	for _, step := range t.Steps {
		atom := k.leaf(&Feature{Op: Holds, Step: step})
		k.Atoms = append(k.Atoms, atom)
		k.add(atom)
		if step.Degrees != nil && !step.Astray && Counts(k.problem) {
			k.addValue(&Feature{Op: Degree, Unit: Tally, Step: step})
		}
		if step.IsTerm || step.Free() == 0 {
			k.addWeights(step)
		}
	}
	slices.SortStableFunc(k.Values, func(a, b *Feature) int { return cmp.Compare(a.Bits, b.Bits) })
	var older []*Feature
	for above := t.Parent(); above != nil; above = above.Parent() {
		older = append(older, s.stocks[above].Values...)
	}
	k.addPairs(older)
	k.Other = k.findOther()
	k.bundle()
	for _, f := range k.cheap {
		f.values = nil
	}
	return k.Stock
}

func unitOfKind(kind structure.Kind) Unit {
	return [...]Unit{structure.Number: Amount, structure.Text: Text, structure.Date: Date}[kind]
}

func (k *stocker) leaf(f *Feature) *Feature {
	f.Table = k.table
	k.leaves[finish(f).ID] = f
	return f
}

func (k *stocker) add(literal *Feature) {
	k.work += int64(k.table.Rows + 200)
	if k.problem.Rank == learn.Unbounded || k.table.Rank+literal.rankInPlace() <= k.problem.Rank {
		k.literals = append(k.literals, literal)
	}
}

// rankInPlace is the number of variables that a literal adds to those of its table.
func (f *Feature) rankInPlace() int {
	rank := f.Terms.Rank()
	Walk(f, func(part *Feature) {
		if part.Step != nil && !part.Step.IsTerm && part.Op != Attribute {
			rank += part.Step.Free()
		}
	})
	if f.Op == Compare && f.Args[0].Op == Variable && f.Args[0].Column.Step != nil {
		rank-- // the other side takes the variable's place
	}
	return rank
}

func (k *stocker) addWeights(step *ground.Step) {
	if step.Facts == nil {
		return
	}
	for _, a := range step.Relation.Weights() {
		k.addValue(&Feature{Op: Attribute, Unit: unitOfKind(a.Kind()), Step: step, Attribute: a})
	}
}

// addValue adds a term, and its comparisons with constants.
func (k *stocker) addValue(v *Feature) {
	k.leaf(v)
	k.work += int64(6 * k.table.Rows)
	if v.Op != Attribute {
		k.cheap = append(k.cheap, v)
	} else if !v.summary.complete && v.Attribute != k.table.World.Sorts.Numeral() {
		k.add(IsMissing(v))
	}
	if v.Spread() == 0 {
		v.values = nil
		return
	}
	k.Values = append(k.Values, v)
	switch v.Unit {
	case Element:
		if k.problem.Params != 0 && !v.Column.Sort.Measured() {
			k.addNames(v)
		}
	case Text:
		k.addNames(v)
		k.addWords(v)
	case Date:
		k.addCuts(v, tuning.StockCuts)
		k.addDateParts(v)
	default:
		k.addCuts(v, tuning.StockCuts)
	}
}

func (k *stocker) addCuts(v *Feature, n int) {
	sample := Sample(v.values, nil, 16*n)
	k.work += int64(len(sample) * 30)
	cuts := v.Cuts(sample, n)
	for _, cut := range cuts {
		k.add(cut.Above(v))
		if !v.summary.complete {
			k.add(cut.Below(v))
		}
	}
	if distinct := slices.Compact(sample); v.summary.whole && len(distinct) > 2 && len(distinct) == len(cuts)+1 {
		for _, number := range distinct[1 : len(distinct)-1] {
			k.add(v.Equal(number))
		}
	}
}

func (k *stocker) addDateParts(date *Feature) {
	if !Sums(k.problem) || date.Terms != nil {
		return
	}
	parts := []logic.Part{logic.Month, logic.Weekday}
	if !date.summary.whole {
		parts = append(parts, logic.Hour)
	}
	for _, part := range parts {
		v := Transform(DatePart, date, float64(part))
		k.work += int64(20 * k.table.Rows)
		k.cheap = append(k.cheap, v)
		k.addCuts(v, tuning.StockCuts)
	}
}

// addPairs compares the table's terms with each other and with older ones, the cheapest pairs first.
func (k *stocker) addPairs(older []*Feature) {
	type pair struct {
		own, other *Feature
		bits       float32
	}
	var pairs []pair
	reach := k.table.Reach()
	for i, own := range k.Values {
		for _, others := range [][]*Feature{k.Values[:i], older} {
			for _, other := range others {
				k.work += 4
				if !areAlike(own, other, reach) {
					continue
				}
				if terms := own.Terms.Union(other.Terms).Bits(); terms <= reach {
					pairs = append(pairs, pair{own, other, terms + own.ownBits + other.ownBits - sharedBits(own, other)})
				}
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.bits, b.bits) })
	pairs = pairs[:min(len(pairs), int(reach*reach))]
	// An older term is brought down to the table's rows once, for all its pairs.
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.other.ID, b.other.ID) })
	buffer := make([]float64, k.table.Rows)
	for i := 0; i < len(pairs); {
		other := pairs[i].other
		inherited := Inherit(k.table, other)
		if inherited != other {
			inherited.values = ground.InheritInto(buffer, k.table, other.Table, other.Values())
			k.work += int64(2 * k.table.Rows)
		}
		for ; i < len(pairs) && pairs[i].other == other; i++ {
			k.addPair(pairs[i].own, inherited)
		}
		if inherited != other {
			inherited.values = nil
		}
	}
}

// areAlike reports whether two terms measure the same kind of thing.
func areAlike(a, b *Feature, reach float32) bool {
	switch {
	case a.Unit != b.Unit:
		return false
	case a.Unit == Element:
		return a.Column.Sort.Distance(b.Column.Sort) <= reach/2 && !a.Column.Sort.Measured()
	case a.Op == Degree:
		return a.Step.Relation == b.Step.Relation && a.Step.Free() == b.Step.Free() && a.Step.Free() == len(a.Step.Args)-1
	case a.Unit == Text && a.Attribute != b.Attribute:
		return shareTexts(a.Attribute, b.Attribute)
	case a.Unit == Amount && a.Attribute == b.Attribute && a.Column != nil:
		return a.Column.Sort == b.Column.Sort || a.Column.Sort.Distance(b.Column.Sort) < tuning.RareBits
	case a.Unit == Amount && a.Attribute != b.Attribute:
		// Two numbers of an example's own row are compared only once the labels suggest it.
		isOwnRow := a.Table.Entry == nil && a.Column == b.Column
		overlap := min(a.summary.most, b.summary.most) - max(a.summary.least, b.summary.least)
		return !isOwnRow && a.Terms == nil && overlap >= max(a.Spread(), b.Spread())/3
	}
	return a.Unit == Date || a.Attribute == b.Attribute
}

// shareTexts reports whether the first, the middle and the last text of a are mostly texts of b.
func shareTexts(a, b *structure.Attribute) bool {
	if a.Distinct() > b.Distinct() {
		a, b = b, a
	}
	least, most := a.Range()
	shared := 0
	for _, code := range []int64{least, (least + most) / 2, most} {
		if _, ok := b.Encode(a.Format(code)); ok {
			shared++
		}
	}
	return shared >= 2
}

func (k *stocker) addPair(a, b *Feature) {
	k.work += int64(3 * k.table.Rows)
	if a.Unit == Date {
		gap := Combine(Sub, b, a)
		if gap.summary.most < -gap.summary.least {
			gap = Combine(Sub, a, b)
		}
		k.cheap = append(k.cheap, gap)
		k.addCuts(gap, tuning.StockCuts)
	}
	if a.Unit != Amount || a.Attribute == b.Attribute {
		k.add(Relate(a, logic.Eq, b))
	}
	if a.IsNumeric() {
		k.add(Relate(a, logic.Lt, b))
		k.add(Relate(a, logic.Gt, b))
	}
}

// isLink reports whether a literal compares the table's rows with those that they extend.
func (k *stocker) isLink(f *Feature) bool { return f.Uses>>(k.table.Depth-1)&1 == 1 }

// isShared reports whether a literal says that a row and the one that it extends have a value in common.
func (k *stocker) isShared(f *Feature) bool {
	isEquation := f.Op == Compare && f.Order == logic.Eq && len(f.Args) == 2 && f.Args[0].Op != Degree
	isIdentity := isEquation && f.Args[0].Op == Variable && f.Terms == nil
	isOfTerms := f.Op == Holds && f.Step.Free() == 0 && f.Terms != nil
	if k.table.Depth == 0 || !k.isLink(f) {
		return false
	}
	hasSameValue := isEquation && !isIdentity || isOfTerms
	return hasSameValue && f.Rows.Count() >= k.table.Parent().Rows/2
}

// findOther returns the formula that a join has not led back to a variable in hand, or nil
// if it seldom does.
func (k *stocker) findOther() *Feature {
	others := []*Feature{Constant(k.table, true)}
	for _, f := range k.literals {
		isIdentity := f.Op == Compare && len(f.Args) == 2 && f.Args[0].Unit == Element && f.Args[1].Op == Lookup
		if isIdentity && f.Terms == nil && 2*f.Rows.Count() > k.table.Parent().Rows {
			others = append(others, Negate(f))
		}
	}
	if len(others) == 1 {
		return nil
	}
	return Join(And, others...)
}

// bundle drops the literals that say nothing new, and lays out the rest.
func (k *stocker) bundle() {
	t := k.table
	slices.SortStableFunc(k.literals, func(a, b *Feature) int { return cmp.Compare(a.Bits, b.Bits) })
	seen := map[uint64]bool{SplitKey(t, t.All): true}
	var groups [2][]*Feature
	for _, literal := range k.literals {
		if key := SplitKey(t, literal.Rows); !seen[key] {
			seen[key] = true
			k.Literals = append(k.Literals, literal)
			if len(k.Shared) < tuning.SharedValues && k.isShared(literal) {
				k.Shared = append(k.Shared, literal)
			}
			if t.Entry != nil && t.Entry.Sibling && k.isLink(literal) {
				groups[1] = append(groups[1], literal)
			} else {
				groups[0] = append(groups[0], literal)
			}
		}
	}
	for group, literals := range groups {
		for part := range slices.Chunk(literals, 64) {
			b := NewBundle(part)
			b.Links = group == 1
			k.Bundles = append(k.Bundles, b)
			k.work += int64(4 * t.Rows)
		}
	}
}

// bytes estimates the memory of a table and its stock.
func (s *Stock) bytes(t *ground.Table) int64 {
	const featureBytes = 300
	perRow := 12 + 12*len(t.Columns) + 16*len(s.Bundles) + len(t.Steps)/8
	for _, v := range s.Values {
		if v.Op == Attribute || v.Op == Degree {
			perRow += 8
		}
	}
	return int64(perRow*t.Rows + featureBytes*(len(s.leaves)+64*len(s.Bundles)))
}
