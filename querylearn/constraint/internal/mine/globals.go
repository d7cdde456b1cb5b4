package mine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// global is an entry of the catalogue: its name, the bits that it costs, and the longest list that it is tried on.
type global struct {
	name    string
	bits    float64
	longest int
}

const unlimited = 1 << 30

// predicates are the conditions on one list.
var predicates = []global{
	{"alldifferent", 1, unlimited}, {"strictly_increasing", 3, unlimited}, {"strictly_decreasing", 4, unlimited},
	{"all_equal", 3, unlimited}, {"increasing", 4, unlimited}, {"decreasing", 5, unlimited},
	{"alldifferent_except_0", 5, 100}, {"circuit", 5, 100}, {"involution", 5.5, 60}, {"derangement", 6, 100},
	{"palindrome", 5, unlimited}, {"self_counting", 6, 60}, {"zigzag", 6, unlimited}, {"not_all_equal", 7, unlimited},
	{"no_peak", 7, 60}, {"no_valley", 7, 60}, {"contiguous", 7, 60}, {"consecutive_values", 7, 60},
	{"values_in_order", 7, 60},
}

// functions are compared with a number that is fitted to the solutions.
var functions = []global{
	{"sum", 2, unlimited}, {"max", 6, unlimited}, {"min", 6, unlimited}, {"nvalue", 6, 40}, {"most_repeats", 6, 40},
	{"spread", 7, unlimited}, {"changes", 7, 100}, {"longest_run", 7, 16}, {"sum_squares", 8, 30}, {"peaks", 8, 40},
	{"inversions", 8, 20},
}

// relations are the conditions on two lists.
var relations = []global{
	{"lex_less", 4, 60}, {"lex_lesseq", 5, 60}, {"lex_greater", 5, 60}, {"lex_greatereq", 6, 60},
	{"same_values", 7, 30}, {"disjoint_values", 7, 60},
}

func (m *miner) proposeGlobals() {
	for _, a := range m.sizes.arrays {
		for _, p := range m.distinctPartitions(a) {
			m.proposeOn(p, true)
			allDifferent := call("alldifferent", p.list)
			distinct := slices.ContainsFunc(m.candidates, func(c *candidate) bool { return c.text == allDifferent })
			m.proposeCounts(a, p)
			before := len(m.candidates)
			m.proposeBetween(p)
			for _, derived := range m.sizes.transforms(p) {
				derived.common = derived.common && distinct
				if p.bits <= 5 {
					m.proposeOn(derived, false)
				}
			}
			for _, c := range m.candidates[before:] {
				c.tentative = c.tentative || len(p.outer) > 0 && m.solutions == 1
			}
		}
		for _, b := range m.sizes.arrays {
			m.proposeAcross(a, b)
		}
		for _, table := range m.sizes.tables {
			if sameSizes(a.sizes, table.sizes) {
				m.proposeBounds(nil, call("scalar_product", a.name, table.name), 4)
			}
		}
	}
	m.proposeScalars()
}

// distinctPartitions returns each way to group an array once, in its simplest words.
func (m *miner) distinctPartitions(a *array) []partition {
	var all []partition
	for _, v := range m.sizes.views(a) {
		all = append(all, m.sizes.partitions(a, v)...)
	}
	slices.SortStableFunc(all, func(p, q partition) int { return cmp.Compare(p.bits, q.bits) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(p partition) bool {
		key := ""
		for _, in := range m.instances {
			groups, err := in.symbolic.Ground(expr.Passes(expr.MustParse(shape.Forall(p.outer, "sum("+p.list+")"))))
			if err != nil || m.ctx.Err() != nil {
				return true
			}
			key += groups.String()
		}
		repeated := seen[key]
		seen[key] = true
		return repeated || p.longest < 2
	})
}

// proposeOn tries the catalogue on a partition. On the cells themselves it tries every entry, and on derived
// values only the cheapest.
func (m *miner) proposeOn(p partition, cells bool) {
	const derivedBits = 6
	for _, g := range predicates {
		if p.longest <= g.longest && (cells || g.bits < 5) {
			isCommon := p.common && g.name == "alldifferent" && p.longest >= 4
			m.propose(shape.Forall(p.outer, call(g.name, p.list)), p.bits+g.bits, isCommon)
		}
	}
	for _, g := range functions {
		suitsDerived := !p.shifted && g.bits <= derivedBits && g.longest == unlimited
		if p.longest <= g.longest && (cells || suitsDerived) {
			m.proposeBounds(p.outer, call(g.name, p.list), p.bits+g.bits)
		}
	}
}

// proposeCounts bounds how often values occur: each alone, and all alike.
func (m *miner) proposeCounts(a *array, p partition) {
	const mostValues = 12
	var lows, highs []int
	for i, in := range m.instances {
		r := in.Ranges[a.vars[i][0]]
		lows, highs = append(lows, r.Low), append(highs, r.High)
	}
	low, _, lowFits := m.sizes.fit(lows)
	high, _, highFits := m.sizes.fit(highs)
	least, most := slices.Min(lows), slices.Max(highs)
	if most-least >= max(mostValues, p.longest) || most == least+1 {
		return // two values are counted by their sum
	}
	if value := m.sizes.index[7]; lowFits && highFits {
		m.proposeBounds(append(slices.Clip(p.outer), loop(value, low, high)), call("count", p.list, value), p.bits+4)
	}
	for value := least; value <= min(most, least+mostValues-1) && p.bits < 6; value++ {
		m.proposeBounds(p.outer, call("count", p.list, strconv.Itoa(value)), p.bits+6)
	}
}

// proposeBetween relates each group to the next, and each to all later ones.
func (m *miner) proposeBetween(p partition) {
	if p.group == nil {
		return
	}
	k, l := m.sizes.index[4], m.sizes.index[5]
	neighbours, pairs := []string{loop(k, "2", p.count)}, []string{loop(k, "1", p.count), loop(l, k+"+1", p.count)}
	for _, g := range relations {
		if p.longest <= g.longest {
			m.propose(shape.Forall(neighbours, call(g.name, p.group(k+"-1"), p.group(k))), p.bits+g.bits, false)
		}
	}
	if p.bits < 4 {
		m.proposeBounds(pairs, call("scalar_product", p.group(k), p.group(l)), p.bits+6)
		m.proposeBounds(pairs, call("hamming", p.group(k), p.group(l)), p.bits+6)
	}
}

// proposeAcross relates two arrays of the same sizes.
func (m *miner) proposeAcross(a, b *array) {
	if a == b || !sameSizes(a.sizes, b.sizes) {
		return
	}
	for _, g := range relations {
		if len(a.vars[0]) <= g.longest {
			m.propose(call(g.name, a.name, b.name), 3+g.bits, false)
		}
	}
	m.proposeBounds(nil, call("scalar_product", a.name, b.name), 9)
}

// proposeScalars explains a lone variable, such as an objective, by an array or another scalar.
func (m *miner) proposeScalars() {
	for _, scalar := range m.sizes.scalars {
		var terms []string
		for _, a := range m.sizes.arrays {
			if len(a.sizes) == 1 {
				terms = append(terms, a.cell(a.sizes[0].text), a.cell("1"))
			}
			for _, g := range functions {
				if len(a.vars[0]) <= g.longest {
					terms = append(terms, call(g.name, a.name))
				}
			}
		}
		for _, other := range m.sizes.scalars {
			if other != scalar {
				terms = append(terms, other.name)
			}
		}
		for rank, term := range terms {
			for cost, op := range []string{"=", "<=", ">=", "!="} {
				m.propose(scalar.name+" "+op+" "+term, 4+float64(min(4, 3*cost))+float64(rank)/10, false)
			}
		}
		m.proposeBounds(nil, scalar.name, 5)
	}
}

// proposeBounds fits a number to a term: its one value, or else its least and its greatest.
func (m *miner) proposeBounds(outer []string, term string, bits float64) {
	const boundBits = 2
	// The sum of a row, column or diagonal may be that of a magic square.
	isLineSum := strings.HasPrefix(term, "sum(") && !strings.Contains(term, ", ") && bits <= 6.5
	if m.onlyCommon && !isLineSum || m.ctx.Err() != nil {
		return
	}
	tree := expr.Passes(expr.MustParse(shape.Forall(outer, term)))
	var lows, highs, medians []int
	for _, in := range m.instances {
		terms, err := in.symbolic.Ground(tree)
		if cmp.Or(err, m.ctx.Err()) != nil || len(terms.Args) == 0 || terms.MayOverflow(in.Ranges) {
			return
		}
		var values []int
		for _, solution := range in.Solutions {
			for _, term := range terms.Args {
				values = append(values, term.Eval(solution))
			}
		}
		if m.tolerance > 0 {
			slices.Sort(values) // otherwise the median serves only where all values are equal
		}
		lows = append(lows, slices.Min(values))
		highs = append(highs, slices.Max(values))
		medians = append(medians, values[len(values)/2])
	}
	// try fits a term to the values of the instances. A bound falls back on the most extreme of them.
	try := func(op string, values []int, extreme int, cost float64) {
		number, numberBits, ok := m.sizes.fit(values)
		if !ok && op != "=" {
			number, numberBits, ok = m.sizes.fit(m.sizes.constant(extreme).values)
		}
		if !ok {
			return
		}
		// Where no solution may be wrong, the number was chosen so that the rule holds.
		isCommon := isLineSum && op == "=" && isMagicConstant(number)
		c := m.newCandidate(shape.Forall(outer, term+" "+op+" "+number), bits+cost+numberBits, isCommon)
		if c != nil && (m.tolerance == 0 || m.obeyed(c)) {
			c.groups, m.candidates = nil, append(m.candidates, c)
		}
	}
	if m.tolerance > 0 || slices.Equal(lows, highs) {
		try("=", medians, 0, 0)
		return
	}
	try("<=", highs, slices.Max(highs), boundBits)
	try(">=", lows, slices.Min(lows), boundBits)
	for _, given := range m.sizes.numbers {
		if atMost(highs, given.values) {
			m.propose(shape.Forall(outer, term+" <= "+given.text), bits+boundBits, false)
		} else if atMost(given.values[:len(lows)], lows) {
			m.propose(shape.Forall(outer, term+" >= "+given.text), bits+boundBits, false)
		}
	}
}

func isMagicConstant(text string) bool {
	side, _, _ := strings.Cut(text, "*")
	return text == strings.ReplaceAll(magicConstant, "#", side)
}
