package search

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/cockroachdb/apd/v3"

	"folearn/logic"
	"folearn/structure"
)

const (
	// noCode stands where a quantity is missing. It is below every threshold.
	noCode = math.MinInt64
	// farCode, and its negative, stand for a quotient with nothing to divide by.
	farCode = 1 << 62
	// countingBits is what a count pays over a plain quantifier.
	countingBits = 2
	// firstCuts is how many thresholds of one quantity start as literals.
	// Polishing then moves them to the best value.
	firstCuts = 16
)

// quantity is a value at each row of a table: an attribute, a count or a sum.
type quantity struct {
	test      // what it takes to write it; its write is unused
	table     *table
	codes     []int64
	cost      float32
	attribute *structure.Attribute // nil for counts and sums
	digits    int                  // a code is the value times 10^digits
	scaled    bool                 // otherwise only the order of the codes has a meaning
	term      func(*scope) logic.Term
	// compare, if set, writes a comparison with a bound in place of `term op bound`.
	compare  func(sc *scope, op logic.Op, bound logic.Number) logic.Formula
	balanced bool // it is a difference, so the likely thresholds are at zero
	rest     *rest

	once    sync.Once
	sorted  []int64 // the distinct codes
	partial bool    // some row has no value
}

// cut is a threshold: at least the level, or below it.
type cut struct {
	quantity *quantity
	level    int
	below    bool
}

func (q *quantity) levels() []int64 {
	q.once.Do(func() {
		d := newDictionary(q.codes, noCode)
		q.sorted, q.partial = d.values, slices.Contains(d.index, -1)
		slices.Sort(q.sorted)
	})
	return q.sorted
}

// total reports whether a comparison of q fails just where its opposite holds.
func (q *quantity) total() bool {
	q.levels()
	return !q.partial && (q.attribute != nil || termRank(q.needs...) == 0)
}

// cutCost is the cost of a threshold at a level. Small counts are the likely ones.
func (q *quantity) cutCost(level int) float32 {
	levels := q.levels()
	switch {
	case q.balanced && levels[level-1] <= 0 && levels[level] >= 0:
		return q.cost + 1
	case q.balanced:
		return q.cost + 6
	case q.attribute == nil && q.digits == 0 && len(levels) < firstCuts:
		return q.cost + 0.5 + 1.5*log2(level)
	}
	return q.cost + min(log2(len(levels)-1), 5)
}

func (c cut) rows() bitset {
	q := c.quantity
	bound := q.levels()[c.level]
	if c.below {
		return q.table.where(func(row int) bool { return q.codes[row] < bound && q.codes[row] != noCode })
	}
	return q.table.where(func(row int) bool { return q.codes[row] >= bound })
}

func (c cut) test() *test {
	x := c.quantity.test
	x.cut = &c
	x.write = c.write
	if c.quantity.total() {
		x.opposite = cut{c.quantity, c.level, !c.below}.write
	}
	return &x
}

func (c cut) leaf() *node {
	return newLeaf(c.quantity.table, c.rows(), c.quantity.cutCost(c.level)+literalBits, c.test())
}

func (c cut) write(sc *scope) logic.Formula {
	q, op := c.quantity, logic.Ge
	if c.below {
		op = logic.Lt
	}
	below, bound := q.levels()[c.level-1], q.levels()[c.level]
	if q.rest != nil && below < q.rest.code && q.rest.code <= bound {
		return logic.Compare{Op: strictly(op), Left: q.term(sc), Right: q.rest.term(sc)}
	}
	if q.scaled {
		bound = roundest(below, bound)
	}
	return q.write(sc, op, bound)
}

// strictly turns "at least" into "more than", and "less than" into "at most".
func strictly(op logic.Op) logic.Op {
	if op == logic.Ge {
		return logic.Gt
	}
	return logic.Le
}

func (q *quantity) write(sc *scope, op logic.Op, code int64) logic.Formula {
	if q.attribute != nil && q.attribute.Kind() != structure.Number {
		return logic.Compare{Op: op, Left: q.term(sc), Right: logic.Text(q.attribute.Format(code))}
	}
	value := apd.New(code, -int32(q.digits))
	if !q.scaled {
		value = q.attribute.Decimal(code)
	}
	bound := sc.number(value)
	if q.compare != nil {
		return q.compare(sc, op, bound)
	}
	return logic.Compare{Op: op, Left: q.term(sc), Right: bound}
}

// roundest returns the number in (lo, hi] with the fewest digits, and among
// those the one nearest the middle. All of them split the rows alike.
func roundest(lo, hi int64) int64 {
	switch {
	case lo <= -farCode:
		return hi
	case hi >= farCode:
		return lo + 1
	}
	middle := hi - (hi-lo)/2
	for unit := int64(1e18); ; unit /= 10 {
		for _, step := range []int64{unit, unit / 2} {
			if step == 0 {
				continue
			}
			down := floorDiv(middle, step) * step
			near, far := down, down+step
			if middle-down > step/2 {
				near, far = far, near
			}
			for _, x := range []int64{near, far} {
				if lo < x && x <= hi {
					return x
				}
			}
		}
	}
}

func floorDiv(a, b int64) int64 {
	q := a / b
	if a%b < 0 {
		q--
	}
	return q
}

// cutTests adds thresholds that are spread evenly over the rows.
func (f *filler) cutTests(q *quantity, first int) {
	levels := q.levels()
	f.spend(8)
	step := max(1, (len(levels)+firstCuts-1)/firstCuts)
	for level := first; level < len(levels); level++ {
		if level%step != 0 || q.attribute == nil && level > 3 && f.t.parent != nil && level%(4*step) != 0 {
			continue
		}
		for _, below := range []bool{false, true} {
			if c := (cut{q, level, below}); !below || q.partial {
				f.spend(1)
				f.addTest(c.rows(), q.cutCost(level), c.test())
			}
		}
	}
}

// equalityTests compares a quantity with its telling values.
func (f *filler) equalityTests(q *quantity) {
	d := newDictionary(q.codes, noCode)
	f.spend(6)
	cost := q.cost + log2(len(d.values))
	if q.attribute.Kind() != structure.Text && q.compare == nil && len(d.values) > 4 {
		cost += 2 // where values have an order, a threshold is the likelier test
	}
	for _, v := range telling(f, d) {
		f.addTest(v.rows, cost, q.equals(v.value))
	}
}

func (q *quantity) equals(code int64) *test {
	x := q.test
	x.write = func(sc *scope) logic.Formula { return q.write(sc, logic.Eq, code) }
	if q.total() {
		x.opposite = func(sc *scope) logic.Formula { return q.write(sc, logic.Ne, code) }
	}
	return &x
}

// degreeTests adds the literals that ask whether, or how often, a step matches.
func (f *filler) degreeTests(s *step, degrees []int64) {
	free := s.free()
	f.spend(2)
	f.addTest(f.t.where(func(row int) bool { return degrees[row] > 0 }), s.cost, &test{
		needs: s.args,
		rank:  free,
		step:  s,
		write: func(sc *scope) logic.Formula {
			b := sc.open()
			b.join(s, nil)
			return b.exists()
		},
	})
	if !f.counts || s.astray || slices.Max(degrees) < 2 || inputDepth(s) > 1 {
		return
	}
	q := &quantity{
		test: test{needs: s.args, rank: free, step: s}, table: f.t, codes: degrees, cost: s.cost + countingBits, scaled: true,
		term: func(sc *scope) logic.Term {
			b := sc.open()
			b.join(s, nil)
			return b.count()
		},
	}
	f.cutTests(q, 1)
}

// weightTests adds the literals on the weights of a step that matches at most
// once a row.
func (f *filler) weightTests(src source, args []*column, m *matches, cost float32) {
	if src.closure != nil {
		return
	}
	weights := src.relation.Weights()
	for _, a := range weights {
		codes := slices.Repeat([]int64{noCode}, f.t.rows)
		for i, row := range m.rows {
			if code, ok := a.FactCode(m.facts[i]); ok {
				codes[row] = code
			}
		}
		f.attributeTests(a, args, codes, cost+1+log2(len(weights)))
	}
}

// attributeTests compares an attribute with constants and with other attributes.
func (f *filler) attributeTests(a *structure.Attribute, of []*column, codes []int64, cost float32) {
	q := &quantity{
		test: test{needs: of}, table: f.t, codes: codes, cost: cost, attribute: a,
		term: func(sc *scope) logic.Term { return logic.Attr{Name: a.Name(), Args: sc.terms(of)} },
	}
	ordered, isElement := a.Kind() != structure.Text, a == f.words.value && of[0].origin.numbers != nil
	if a.Kind() == structure.Number {
		q.digits, q.scaled = a.Scale()
	}
	if ordered {
		f.cutTests(q, 1)
	}
	// A number that is an element is named by nameTests.
	if !ordered || !isElement && len(q.levels()) <= firstCuts {
		f.equalityTests(q)
	}
	if slices.Contains(codes, noCode) && !isElement {
		// Only a missing value makes a comparison with itself false.
		f.addTest(f.t.where(func(row int) bool { return codes[row] != noCode }), cost+4, &test{
			needs: of,
			write: func(sc *scope) logic.Formula { return logic.Compare{Op: logic.Eq, Left: q.term(sc), Right: q.term(sc)} },
		})
	}
	compared := 0
	others := slices.Concat(f.older, f.t.quantities)
	slices.SortStableFunc(others, func(x, y *quantity) int { return cmp.Compare(q.distance(x), q.distance(y)) })
	for _, other := range others {
		if compared < f.limits.compared && f.commensurable(q, other) {
			compared++
			f.orderTests(q, other)
		}
	}
	f.t.quantities = append(f.t.quantities, q)
}

// distance orders the attributes to compare q with: the same one first, and of
// the simplest term.
func (q *quantity) distance(other *quantity) int {
	if q.attribute == other.attribute {
		return other.needs[0].depth
	}
	return 2 + other.needs[0].depth
}

// commensurable reports whether two attributes measure the same kind of thing.
func (f *filler) commensurable(p, q *quantity) bool {
	a, b := p.needs[0], q.needs[0]
	switch {
	case a.depth+b.depth > f.limits.pair:
		return false
	case p.attribute == q.attribute:
		return p.attribute != f.words.value || a.origin.numbers == nil || f.words.comparable(a.origin, b.origin)
	case p.attribute.Kind() != q.attribute.Kind() || p.attribute.Kind() == structure.Text:
		return false
	case p.attribute.Kind() == structure.Number && (!p.scaled || !q.scaled || p.digits != q.digits):
		return false
	}
	// Different attributes must have much the same range.
	x, y := p.levels(), q.levels()
	if len(x) < 2 || len(y) < 2 {
		return false
	}
	common := float64(min(x[len(x)-1], y[len(y)-1])) - float64(max(x[0], y[0]))
	whole := float64(max(x[len(x)-1], y[len(y)-1])) - float64(min(x[0], y[0]))
	return common > whole/2 || common > 0 && p.attribute.Kind() == structure.Date
}

func (f *filler) orderTests(p, q *quantity) {
	right := inherit(f.t, q.table, q.codes)
	less, equal, greater := newBitset(f.t.rows), newBitset(f.t.rows), newBitset(f.t.rows)
	f.spend(6)
	for row, left := range p.codes {
		switch {
		case left == noCode || right[row] == noCode:
		case left < right[row]:
			less.set(row)
		case left > right[row]:
			greater.set(row)
		default:
			equal.set(row)
		}
	}
	cost := p.cost + q.cost + 4
	if p.attribute == q.attribute {
		cost -= 2 + attributeBits + p.needs[0].origin.choiceBits + sharedBits(p.needs[0], q.needs[0]) // the attribute is chosen once
	}
	add := func(op logic.Op, rows bitset) {
		f.addTest(rows, cost, &test{
			needs: slices.Concat(q.needs, p.needs),
			write: func(sc *scope) logic.Formula { return logic.Compare{Op: op, Left: p.term(sc), Right: q.term(sc)} },
		})
	}
	add(logic.Eq, equal)
	if p.attribute.Kind() != structure.Text {
		add(logic.Lt, less)
		add(logic.Gt, greater)
		add(logic.Le, less.or(equal))
		add(logic.Ge, greater.or(equal))
	}
	if p.scaled && q.scaled && f.t.parent == nil && f.sums && p.attribute == q.attribute && p.needs[0].depth+q.needs[0].depth <= 2 {
		f.gapTests(p, q, cost)
	}
}

// gapTests asks by how much one number exceeds another.
func (f *filler) gapTests(p, q *quantity, cost float32) {
	codes := make([]int64, f.t.rows)
	for row, left := range p.codes {
		codes[row] = noCode
		if right := q.codes[row]; left > -farCode && left < farCode && right > -farCode && right < farCode {
			codes[row] = left - right
		}
	}
	gap := &quantity{
		test: test{needs: slices.Concat(q.needs, p.needs)}, table: f.t, codes: codes,
		cost: cost + 2, attribute: p.attribute, digits: p.digits, scaled: true,
		compare: func(sc *scope, op logic.Op, bound logic.Number) logic.Formula {
			return logic.Compare{Op: op, Left: p.term(sc), Right: plus(q.term(sc), bound)}
		},
	}
	if len(gap.levels()) <= maxValues {
		f.equalityTests(gap)
	}
	f.cutTests(gap, 1)
}

func plus(t logic.Term, n logic.Number) logic.Term {
	switch {
	case n.Sign() > 0:
		return logic.Arith{Op: logic.Add, Left: t, Right: n}
	case n.Sign() < 0:
		return logic.Arith{Op: logic.Sub, Left: t, Right: n.Neg()}
	}
	return t
}
