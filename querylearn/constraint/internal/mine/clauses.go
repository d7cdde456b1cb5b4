package mine

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Clausal discovery: a clause is forall(generators where conditions)(literal | literal). Over the
// rows (solution, tuple of indices) each condition and literal is a bitset, and a clause holds if
// its literals cover the rows that its conditions leave. The search refines only clauses that fail.

const (
	clauseRows   = 60_000 // from the solutions, and as many again at random
	clauseTuples = 40_000
)

// generator is the loops of a clause, with what may be said in them.
type generator struct {
	loops      []string
	where      string // always part of the body
	sparable   bool   // where is left out if the clause holds without it
	cells      []string
	conditions []string // they mention no variable
	literals   []string // with $0, $1, ... for the cells
	bits       float64
	depth      int // the most conditions in one clause
}

func comparisons(a, b string) []string {
	return lists.Map([]string{"!=", "=", "<", ">", "<=", ">="}, func(op string) string { return a + " " + op + " " + b })
}

func (s *sizes) listGenerators(a *array) []generator {
	i, j, k, n := s.index[0], s.index[1], s.index[2], a.sizes[0].text
	all, later := loop(i, "1", n), loop(j, i+"+1", n)
	pairs := slices.Concat(comparisons("$0", "$1"), comparisons("abs($0 - $1)", j+" - "+i)[:2],
		comparisons("abs($0 - $1)", "1")[:4],
		[]string{"$0 + " + i + " != $1 + " + j, "$0 - " + i + " != $1 - " + j, "$0 != " + j, "$1 = " + i, "$0 = " + j,
			"$1 != " + i, "$0 % 2 != $1 % 2"})
	triples := slices.Concat(comparisons("$0", "$1")[:4], comparisons("$1", "$2")[:4], comparisons("$0", "$2")[:4],
		comparisons("$0 + $1", "$2")[:2], comparisons("$0 + $2", "2 * $1")[:2])
	triple := func(bits float64, second, where, third string, more ...string) generator {
		return generator{loops: append([]string{all, second}, more...), where: where, bits: bits,
			cells: []string{a.cell(i), a.cell(j), a.cell(third)}, literals: triples,
			conditions: []string{j + " = " + i + " + 1", i + " < " + j}, depth: 1}
	}
	return []generator{
		{loops: []string{all}, cells: []string{a.cell(i)}, bits: 4, depth: 1,
			conditions: []string{i + " = 1", i + " = " + n, i + " % 2 = 0", i + " % 2 = 1"},
			literals: slices.Concat(comparisons("$0", i), comparisons("$0 % 2", i+" % 2")[:2],
				[]string{"$0 = 0", "$0 = 1", "$0 = " + n, "$0 % 2 = 0", "$0 % 2 = 1"})},
		{loops: []string{all, later}, cells: []string{a.cell(i), a.cell(j)}, literals: pairs, bits: 2, depth: 2,
			conditions: []string{j + " = " + i + " + 1", j + " = " + i + " + 2", j + " <= " + i + " + 2", j + " = 2 * " + i,
				i + " + " + j + " = " + n + " + 1",
				i + " = 1", j + " = " + n, i + " % 2 = 1", i + " % 2 = 0", "(" + j + " - " + i + ") % 2 = 0",
				"(" + j + " - " + i + ") % 2 = 1"}},
		triple(3, loop(j, i, n), i+" + "+j+" <= "+n, i+"+"+j),
		triple(3.5, later, "2 * "+j+" - "+i+" <= "+n, "2*"+j+"-"+i),
		triple(3.5, later, "", k, loop(k, j+"+1", n)),
	}
}

// gridGenerator joins two cells of a matrix or tensor.
func (s *sizes) gridGenerator(a *array) generator {
	rank := len(a.sizes)
	first, second := s.index[:rank], s.index[rank:2*rank]
	g := generator{cells: []string{a.cell(first...), a.cell(second...)}, bits: 2, depth: rank,
		literals: slices.Concat(comparisons("$0", "$1"), []string{"$0 + $1 <= 1", "abs($0 - $1) != 1"})}
	for d, index := range s.index[:2*rank] {
		g.loops = append(g.loops, loop(index, "1", a.sizes[d%rank].text))
	}
	for d, n := range slices.Backward(a.sizes) {
		i, k := first[d], second[d]
		if d == rank-1 {
			g.where = i + " < " + k
		} else {
			g.where = fmt.Sprintf("(%s < %s | %[1]s = %[2]s & %s)", i, k, g.where)
		}
		g.conditions = append(g.conditions, i+" = "+k, k+" = "+i+" + 1", "abs("+k+" - "+i+") <= 1",
			i+" = "+n.text+" & "+k+" = 1")
		if b, ok := s.root(n); ok {
			g.conditions = append(g.conditions, fmt.Sprintf("(%s - 1) / %s = (%s - 1) / %[2]s", i, b.text, k))
		}
	}
	if i, j, k, l := s.index[0], s.index[1], s.index[2], s.index[3]; rank == 2 {
		g.conditions = append(g.conditions, fmt.Sprintf("%s - %s = abs(%s - %s)", k, i, l, j),
			fmt.Sprintf("(%s - %s) * abs(%s - %s) = 2", k, i, l, j), fmt.Sprintf("%s = %s & %s = %s", i, l, j, k))
	}
	return g
}

func (m *miner) proposeClauses() {
	for _, a := range m.sizes.arrays {
		switch len(a.sizes) {
		case 1:
			for _, g := range m.sizes.listGenerators(a) {
				m.discover(g)
			}
		case 2, 3:
			m.discover(m.sizes.gridGenerator(a))
		}
	}
	for _, sp := range m.sizes.spaces() {
		if len(sp.sizes) <= 3 && (len(sp.arrays) > 1 || len(m.all[0].Given.Names()) > 0) {
			m.discover(m.sizes.cellGenerator(sp))
			m.discover(m.sizes.pairGenerator(sp))
		}
		if len(sp.sizes) == 1 && len(sp.arrays) > 1 {
			m.discover(m.sizes.channelGenerator(sp))
		}
	}
}

func (g generator) head(conditions []string) []string {
	loops := slices.Clone(g.loops)
	if where := slices.DeleteFunc(append(conditions, g.where), func(c string) bool { return c == "" }); len(where) > 0 {
		loops[len(loops)-1] += " where " + strings.Join(where, " & ")
	}
	return loops
}

// meet reports whether some row is in all three sets.
func meet(r, s, t bitset.Set) bool {
	for i := range r {
		if r[i]&s[i]&t[i] != 0 {
			return true
		}
	}
	return false
}

// truthTable has for each condition the rows where it holds, then for each literal those where it fails,
// and last all rows.
type truthTable struct {
	columns []bitset.Set
	count   int
}

// add makes a row for each pass of the loops.
func (t *truthTable) add(tests [][]*expr.Expr, values []int) {
	for c, passes := range tests {
		for pass, test := range passes {
			row := t.count + pass
			if row%64 == 0 {
				t.columns[c] = append(t.columns[c], 0)
			}
			if test.Holds(values) {
				t.columns[c].Add(row)
			}
		}
	}
	t.count += len(tests[0])
}

// tabulate evaluates a generator's conditions and literals on the solutions and on random values.
func (m *miner) tabulate(g generator) (solved, random *truthTable, ok bool) {
	width := len(g.conditions) + len(g.literals) + 1
	solved = &truthTable{columns: make([]bitset.Set, width)}
	random = &truthTable{columns: make([]bitset.Set, width)}
	source := rand.New(rand.NewPCG(1, 1))
	for _, in := range m.instances {
		tests := g.tests(in)
		if len(tests) == 0 || len(tests[0]) == 0 || m.ctx.Err() != nil {
			continue
		}
		share := max(1, clauseRows/len(m.instances)/len(tests[0]))
		for _, solution := range in.Solutions[:min(len(in.Solutions), share)] {
			solved.add(tests, solution)
		}
		for range min(share, 1+4000/len(tests[0])) {
			random.add(tests, lists.Map(in.Ranges, func(r expr.Range) int { return r.Low + source.IntN(r.Size()) }))
		}
	}
	return solved, random, solved.count > 0
}

// tests returns each column of the truth table in each pass of the loops, or nothing if there are too many.
func (g generator) tests(in *instance) [][]*expr.Expr {
	passes := 1.0
	for _, l := range parse(list("0", g.loops...)).Loops {
		n, _ := in.symbolic.Number(l.High)
		passes *= float64(n)
	}
	if passes > 4*clauseTuples {
		return nil
	}
	texts := slices.Clone(g.conditions)
	for _, literal := range g.literals {
		texts = append(texts, "!("+fill(literal, g.cells)+")")
	}
	var tests [][]*expr.Expr
	for _, text := range append(texts, "true") {
		column, err := in.symbolic.Ground(parse(list("("+text+")", g.head(nil)...)))
		if err != nil {
			return nil
		}
		tests = append(tests, column.Args)
	}
	return tests
}

func fill(literal string, cells []string) string {
	for p, cell := range cells {
		literal = strings.ReplaceAll(literal, fmt.Sprint("$", p), cell)
	}
	return literal
}

// clause is a choice of conditions and of one or two literals, which may be the same.
type clause struct {
	conditions    []int
	first, second int
	bits          float64
}

func (m *miner) discover(g generator) {
	solved, random, ok := m.tabulate(g)
	if !ok || m.ctx.Err() != nil {
		return
	}
	var open, found []clause
	for first := range g.literals {
		for second := first; second < len(g.literals); second++ {
			bits := g.bits + 3 + float64(first)/8
			if second != first {
				bits += 2 + float64(second)/8
			}
			open = append(open, clause{first: len(g.conditions) + first, second: len(g.conditions) + second, bits: bits})
		}
	}
	var refine func(conditions []int, body bitset.Set, open []clause)
	refine = func(conditions []int, body bitset.Set, open []clause) {
		var failing []clause
		for _, c := range open {
			if meet(body, solved.columns[c.first], solved.columns[c.second]) {
				failing = append(failing, c)
			} else {
				c.conditions, c.bits = conditions, c.bits+2.5*float64(len(conditions))
				found = append(found, c)
			}
		}
		for next := slices.Max(append([]int{-1}, conditions...)) + 1; next < len(g.conditions) &&
			len(conditions) < g.depth; next++ {
			if narrower := body.And(solved.columns[next]); !narrower.Empty() {
				refine(append(slices.Clip(conditions), next), narrower, failing)
			}
		}
	}
	refine(nil, solved.columns[len(solved.columns)-1], open)
	m.proposeNew(g, found, random)
}

// proposeNew skips the clauses that reject no random row that a simpler one accepts: tautologies,
// variants and consequences.
func (m *miner) proposeNew(g generator, found []clause, random *truthTable) {
	slices.SortStableFunc(found, func(c, d clause) int { return cmp.Compare(c.bits, d.bits) })
	accepted := slices.Clone(random.columns[len(random.columns)-1])
	for _, c := range found {
		rejected := random.columns[c.first].And(random.columns[c.second])
		var conditions []string
		for _, k := range c.conditions {
			rejected = rejected.And(random.columns[k])
			conditions = append(conditions, g.conditions[k])
		}
		if rejected.Common(accepted) == 0 {
			continue
		}
		body := fill(g.literals[c.first-len(g.conditions)], g.cells)
		if c.second != c.first {
			body += " | " + fill(g.literals[c.second-len(g.conditions)], g.cells)
		}
		before := len(m.candidates)
		if g.sparable {
			m.propose(shape.Forall(generator{loops: g.loops}.head(conditions), body), c.bits, false)
		}
		if len(m.candidates) == before {
			m.propose(shape.Forall(g.head(conditions), body), c.bits, false)
		}
		if len(m.candidates) > before {
			accepted.DeleteAll(rejected)
		}
	}
}
