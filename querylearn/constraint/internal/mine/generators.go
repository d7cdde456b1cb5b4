package mine

// The conditions and literals that clauses are made of.

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/shape"
)

// generator is the loops of a clause, with what may be said in them.
type generator struct {
	loops         []string
	where         string   // a condition that every clause has
	optionalWhere bool     // it is left out if the clause holds without it
	conditions    []string // they mention no variable
	literals      []string
	bits          float64
	depth         int // the most conditions in one clause
}

// comparisons returns the six comparisons of two terms, the likeliest first.
func comparisons(a, b string) []string {
	return lists.Map([]string{"!=", "=", "<", ">", "<=", ">="}, func(op string) string { return a + " " + op + " " + b })
}

// substitute replaces the placeholders in the texts. The pairs alternate between a placeholder and its text.
func substitute(texts []string, pairs ...string) []string {
	return lists.Map(texts, strings.NewReplacer(pairs...).Replace)
}

// listGenerators relates one, two or three cells of a list. In its texts, I, J and K stand for the indices,
// A, B and C for the cells, and N for the length.
func (s *sizes) listGenerators(a *array) []generator {
	one := generator{
		loops: []string{"I in 1..N"}, bits: 4, depth: 1,
		conditions: []string{"I = 1", "I = N", "I % 2 = 0", "I % 2 = 1"},
		literals: slices.Concat(comparisons("A", "I"), comparisons("A % 2", "I % 2")[:2],
			[]string{"A = 0", "A = 1", "A = N", "A % 2 = 0", "A % 2 = 1"}),
	}
	two := generator{
		loops: []string{"I in 1..N", "J in I+1..N"}, bits: 2, depth: 2,
		conditions: []string{
			"J = I + 1", "J = I + 2", "J <= I + 2", "J = 2 * I", "I + J = N + 1", "I = 1", "J = N",
			"I % 2 = 1", "I % 2 = 0", "(J - I) % 2 = 0", "(J - I) % 2 = 1",
		},
		literals: slices.Concat(
			comparisons("A", "B"), comparisons("abs(A - B)", "J - I")[:2], comparisons("abs(A - B)", "1")[:4],
			[]string{"A + I != B + J", "A - I != B - J", "A != J", "B = I", "A = J", "B != I", "A % 2 != B % 2"}),
	}
	three := func(bits float64, where string, loops ...string) generator {
		return generator{
			loops: loops, where: where, bits: bits, depth: 1,
			conditions: []string{"J = I + 1", "I < J"},
			literals: slices.Concat(comparisons("A", "B")[:4], comparisons("B", "C")[:4], comparisons("A", "C")[:4],
				comparisons("A + B", "C")[:2], comparisons("A + C", "2 * B")[:2]),
		}
	}
	i, j, k := s.index[0], s.index[1], s.index[2]
	n := a.sizes[0].text
	named := func(g generator, thirdIndex string) generator {
		names := []string{"I", i, "J", j, "K", k, "N", n, "A", a.cell(i), "B", a.cell(j), "C", a.cell(thirdIndex)}
		g.loops, g.where = substitute(g.loops, names...), strings.NewReplacer(names...).Replace(g.where)
		g.conditions, g.literals = substitute(g.conditions, names...), substitute(g.literals, names...)
		return g
	}
	return []generator{
		named(one, k),
		named(two, k),
		named(three(3, "I + J <= N", "I in 1..N", "J in I..N"), i+"+"+j),
		named(three(3.5, "2 * J - I <= N", "I in 1..N", "J in I+1..N"), "2*"+j+"-"+i),
		named(three(3.5, "", "I in 1..N", "J in I+1..N", "K in J+1..N"), k),
	}
}

// gridGenerator relates two cells of a matrix or tensor, of which the first comes earlier.
func (s *sizes) gridGenerator(a *array) generator {
	rank := len(a.sizes)
	first, second := s.index[:rank], s.index[rank:2*rank]
	literals := append(comparisons("A", "B"), "A + B <= 1", "abs(A - B) != 1")
	g := generator{bits: 2, depth: rank, literals: substitute(literals, "A", a.cell(first...), "B", a.cell(second...))}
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
		conditions := []string{"I = K", "K = I + 1", "abs(K - I) <= 1", "I = N & K = 1"}
		block, isSquare := s.root(n)
		if isSquare {
			conditions = append(conditions, "(I - 1) / B = (K - 1) / B")
		}
		g.conditions = append(g.conditions, substitute(conditions, "I", i, "K", k, "N", n.text, "B", block.text)...)
	}
	if rank == 2 {
		// A bishop's move, a knight's move, and the mirror image.
		moves := []string{"K - I = abs(L - J)", "(K - I) * abs(L - J) = 2", "I = L & J = K"}
		moves = substitute(moves, "I", first[0], "J", first[1], "K", second[0], "L", second[1])
		g.conditions = append(g.conditions, moves...)
	}
	return g
}

func negations(atoms []string) []string {
	return lists.Map(atoms, func(atom string) string { return "!" + atom })
}

// cellGenerator compares the variables of one cell with each other and with what is given.
func (s *sizes) cellGenerator(sp *indexSet) generator {
	index := s.index[:len(sp.sizes)]
	t := s.terms(sp, index)
	a := s.cellAtoms(sp, index)
	g := generator{loops: sp.loops(index), bits: 3, depth: 1}
	g.conditions, g.literals = slices.Concat(a.fixed, negations(a.fixed)), slices.Concat(negations(a.variable), a.variable)
	bounds := slices.Concat(t.given, lists.Map(s.numbers, func(n size) string { return n.text }))
	for _, given := range t.given {
		g.conditions = append(g.conditions, given+" = 0", given+" != 0")
	}
	for _, sum := range t.sums {
		for _, other := range slices.Concat(bounds, t.values) {
			g.literals = append(g.literals, sum+" <= "+other)
		}
	}
	numbers := slices.Concat(t.values, t.lookups)
	for k, value := range numbers {
		for _, other := range slices.Concat(numbers[k+1:], bounds) {
			g.literals = append(g.literals, comparisons(value, other)...)
		}
	}
	for k, value := range t.values {
		for _, other := range t.values[k+1:] {
			g.literals = append(g.literals, value+" + "+other+" = "+sp.sizes[0].text, value+" + 1 = "+other)
			for _, given := range t.given {
				g.literals = append(g.literals, value+" + "+given+" = "+other, other+" + "+given+" = "+value)
			}
		}
		g.literals = append(g.literals, value+" = 0", value+" != 0")
	}
	return g
}

// pairGenerator relates the variables of two cells, in either order.
func (s *sizes) pairGenerator(sp *indexSet) generator {
	rank := len(sp.sizes)
	first, second := s.index[:rank], s.index[rank:2*rank]
	a, b := s.terms(sp, first), s.terms(sp, second)
	g := generator{loops: slices.Concat(sp.loops(first), sp.loops(second)), bits: 1.5, depth: 2}
	g.where, g.optionalWhere = distinct(first, second), true
	related := s.pairAtoms(sp, first, second)
	g.conditions = related.fixed
	others := slices.Concat(b.given, second)
	for k, p := range slices.Concat(a.given, first) {
		g.conditions = append(g.conditions, p+" = "+others[k], p+" < "+others[k], p+" + 1 = "+others[k])
	}
	others = slices.Concat(b.values, b.lookups)
	for k, p := range slices.Concat(a.values, a.lookups) {
		g.literals = append(g.literals, comparisons(p, others[k])...)
	}
	for k, sum := range a.sums {
		v := k / len(a.given)
		g.literals = append(g.literals, sum+" <= "+b.values[v], b.sums[k]+" <= "+a.values[v])
	}
	g.literals = slices.Concat(g.literals, negations(related.variable), related.variable)
	for k, p := range a.values {
		q := b.values[k]
		for _, gap := range s.pairTerms(sp, first, second) {
			g.literals = append(g.literals, "abs("+p+" - "+q+") >= "+gap, p+" + "+gap+" <= "+q)
		}
		g.literals = append(g.literals, "abs("+p+" - "+q+") != 1", "abs("+p+" - "+q+") > 1", p+" + 1 = "+q)
		for _, period := range s.numbers { // such as the slots of a day
			block := func(value string) string {
				return bracket(shape.Plus(value, -s.instances[0].Ranges[sp.arrays[k].vars[0][0]].Low)) + " / " + period.text
			}
			g.literals = append(g.literals, block(p)+" != "+block(q))
		}
		for l := range a.values {
			if l != k {
				g.literals = append(g.literals, p+" <= "+b.values[l], q+" <= "+a.values[l])
			}
		}
	}
	for _, gap := range s.pairTerms(sp, first, second) {
		g.conditions = append(g.conditions, gap+" != 0")
	}
	return g
}

// channelGenerator says that two lists are inverse to each other: if x[i] = j, then y[j] = i.
func (s *sizes) channelGenerator(sp *indexSet) generator {
	i, j := s.index[:1], s.index[1:2]
	a, b := s.terms(sp, i), s.terms(sp, j)
	g := generator{loops: slices.Concat(sp.loops(i), sp.loops(j)), bits: 4}
	for k := range a.values {
		g.literals = append(g.literals, a.values[k]+" != "+b.indices[0], b.values[k]+" = "+a.indices[0])
	}
	return g
}
