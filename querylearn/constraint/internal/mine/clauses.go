package mine

import (
	"cmp"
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
	for _, sp := range m.sizes.indexSets() {
		if len(sp.sizes) <= 3 && (len(sp.arrays) > 1 || len(m.all[0].Given.Names()) > 0) {
			m.discover(m.sizes.cellGenerator(sp))
			m.discover(m.sizes.pairGenerator(sp))
		}
		if len(sp.sizes) == 1 && len(sp.arrays) > 1 {
			m.discover(m.sizes.channelGenerator(sp))
		}
	}
}

// head returns the loops, restricted by the conditions and by g.where.
func (g generator) head(conditions []string) []string {
	loops := slices.Clone(g.loops)
	if where := slices.DeleteFunc(append(conditions, g.where), func(c string) bool { return c == "" }); len(where) > 0 {
		loops[len(loops)-1] += " where " + strings.Join(where, " & ")
	}
	return loops
}

// intersect reports whether some row is in all three sets.
func intersect(r, s, t bitset.Set) bool {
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
	for _, l := range expr.MustParse(list("0", g.loops...)).Loops {
		n, _ := in.symbolic.Number(l.High)
		passes *= float64(n)
	}
	if passes > 4*clauseTuples {
		return nil
	}
	texts := slices.Clone(g.conditions)
	for _, literal := range g.literals {
		texts = append(texts, "!("+literal+")")
	}
	var tests [][]*expr.Expr
	for _, text := range append(texts, "true") {
		column, err := in.symbolic.Ground(expr.MustParse(list("("+text+")", g.head(nil)...)))
		if err != nil {
			return nil
		}
		tests = append(tests, column.Args)
	}
	return tests
}

// clause is a choice of conditions and of one or two literals, which may be the same.
type clause struct {
	conditions    []int
	first, second int
	bits          float64
}

// discover proposes the clauses of a generator that hold in the solutions.
func (m *miner) discover(g generator) {
	solved, random, ok := m.tabulate(g)
	if !ok || m.ctx.Err() != nil {
		return
	}
	var all, found []clause
	for first := range g.literals {
		for second := first; second < len(g.literals); second++ {
			bits := g.bits + 3 + float64(first)/8
			if second != first {
				bits += 2 + float64(second)/8
			}
			all = append(all, clause{first: len(g.conditions) + first, second: len(g.conditions) + second, bits: bits})
		}
	}
	// refine tests the clauses on the rows of body, and adds a condition, from the number next on, to those that fail.
	var refine func(conditions []int, next int, body bitset.Set, clauses []clause)
	refine = func(conditions []int, next int, body bitset.Set, clauses []clause) {
		var failing []clause
		for _, c := range clauses {
			if intersect(body, solved.columns[c.first], solved.columns[c.second]) {
				failing = append(failing, c)
			} else {
				c.conditions, c.bits = conditions, c.bits+2.5*float64(len(conditions))
				found = append(found, c)
			}
		}
		for ; next < len(g.conditions) && len(conditions) < g.depth; next++ {
			if narrower := body.And(solved.columns[next]); !narrower.Empty() {
				refine(append(slices.Clip(conditions), next), next+1, narrower, failing)
			}
		}
	}
	refine(nil, 0, solved.columns[len(solved.columns)-1], all)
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
		body := g.literals[c.first-len(g.conditions)]
		if c.second != c.first {
			body += " | " + g.literals[c.second-len(g.conditions)]
		}
		before := len(m.candidates)
		if g.optionalWhere {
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
