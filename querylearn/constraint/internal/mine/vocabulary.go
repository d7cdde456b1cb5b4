package mine

// What can be said of one cell and of two, given the instance's data. Clausal discovery and the
// description of non-solutions both draw on it.

import (
	"maps"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// indexSet is the indices of an array, with all arrays of variables that have those sizes.
type indexSet struct {
	sizes  []size
	arrays []*array
}

func sameSizes(a, b []size) bool {
	return slices.EqualFunc(a, b, func(p, q size) bool { return p.text == q.text })
}

func (s *sizes) indexSets() []*indexSet {
	var indexSets []*indexSet
	for _, a := range s.arrays {
		at := slices.IndexFunc(indexSets, func(sp *indexSet) bool { return sameSizes(sp.sizes, a.sizes) })
		if at < 0 {
			at, indexSets = len(indexSets), append(indexSets, &indexSet{sizes: a.sizes})
		}
		indexSets[at].arrays = append(indexSets[at].arrays, a)
	}
	return indexSets
}

func (sp *indexSet) loops(index []string) []string {
	loops := make([]string, len(sp.sizes))
	for d, n := range sp.sizes {
		loops[d] = loop(index[d], "1", n.text)
	}
	return loops
}

// distinct is the condition that two lists of indices name different cells.
func distinct(first, second []string) string {
	text := first[0] + " != " + second[0]
	for d := 1; d < len(first); d++ {
		text += " | " + first[d] + " != " + second[d]
	}
	return "(" + text + ")"
}

// cellTerms holds the numbers that belong to one cell.
type cellTerms struct {
	indices []string // as the first array counts them
	given   []string // from the tables
	values  []string // the variables
	lookups []string // a table at a variable, such as capacity[room[i]]
	sums    []string // each variable plus each given number, such as start[i] + duration[i]
}

func (s *sizes) terms(sp *indexSet, index []string) (t cellTerms) {
	for d, i := range index {
		t.indices = append(t.indices, shape.Plus(i, sp.arrays[0].lows[d]-1))
	}
	for _, table := range s.tables {
		if sameSizes(table.sizes, sp.sizes) {
			t.given = append(t.given, table.cell(index...))
		}
		for d := 0; d < len(index) && len(index) > 1; d++ {
			if sameSizes(table.sizes, sp.sizes[d:d+1]) {
				t.given = append(t.given, table.cell(index[d]))
			}
		}
	}
	for _, a := range sp.arrays {
		value := a.cell(index...)
		t.values = append(t.values, value)
		for _, given := range t.given {
			t.sums = append(t.sums, value+" + "+given)
		}
		for _, table := range s.tables {
			if low, ok := s.isIndexedBy(table, a); ok {
				t.lookups = append(t.lookups, table.cell(shape.Plus(value, 1-low)))
			}
		}
	}
	return t
}

// isIndexedBy reports whether a table has one number for each value of an array, from low on.
func (s *sizes) isIndexedBy(table, a *array) (low int, ok bool) {
	low = s.instances[0].Ranges[a.vars[0][0]].Low
	for i, in := range s.instances {
		r := in.Ranges[a.vars[i][0]]
		if len(table.sizes) != 1 || r.Low != low || r.Size() != table.sizes[0].values[i] {
			return 0, false
		}
	}
	return low, true
}

// arities returns the relations' names and numbers of arguments. Those that are always empty are left out.
func (s *sizes) arities() (names []string, arity map[string]int) {
	arity = map[string]int{}
	for _, in := range s.instances {
		for name, tuples := range in.Given.Relations {
			if len(tuples) > 0 {
				arity[name] = len(tuples[0])
			}
		}
	}
	return slices.Sorted(maps.Keys(arity)), arity
}

// argument is a number of a cell that a relation may be applied to.
type argument struct {
	text       string
	isVariable bool
	ranges     []expr.Range // in each instance; nil for a given number, which need not take all its values
}

func (s *sizes) arguments(sp *indexSet, index []string) (args []argument) {
	t := s.terms(sp, index)
	for d, text := range t.indices {
		low := sp.arrays[0].lows[d]
		span := func(n int) expr.Range { return expr.Range{Low: low, High: low + n - 1} }
		args = append(args, argument{text: text, ranges: lists.Map(sp.sizes[d].values, span)})
	}
	for _, text := range t.given {
		args = append(args, argument{text: text})
	}
	for k, text := range t.values {
		value := argument{text: text, isVariable: true}
		for i, in := range s.instances {
			value.ranges = append(value.ranges, in.Ranges[sp.arrays[k].vars[i][0]])
		}
		args = append(args, value)
	}
	return args
}

// admits reports whether a relation has, at one position, only numbers in the ranges.
// Otherwise it is about other things.
func (s *sizes) admits(relation string, position int, ranges []expr.Range) bool {
	for i, r := range ranges {
		outside := func(t []int) bool { return !r.Contains(t[position]) }
		if slices.ContainsFunc(s.instances[i].Given.Relations[relation], outside) {
			return false
		}
	}
	return true
}

// atoms holds relations applied to numbers. Those on no variable are fixed by the data.
type atoms struct{ fixed, variable []string }

func (a *atoms) add(relation string, args ...argument) {
	atom := call(relation, lists.Map(args, func(arg argument) string { return arg.text })...)
	if slices.ContainsFunc(args, func(arg argument) bool { return arg.isVariable }) {
		a.variable = append(a.variable, atom)
	} else {
		a.fixed = append(a.fixed, atom)
	}
}

// cellAtoms applies the relations to the numbers of one cell.
func (s *sizes) cellAtoms(sp *indexSet, index []string) (a atoms) {
	const mostArguments = 3
	names, arity := s.arities()
	all := s.arguments(sp, index)
	var apply func(name string, args []argument)
	apply = func(name string, args []argument) {
		if len(args) == arity[name] {
			a.add(name, args...)
			return
		}
		for _, next := range all {
			taken := slices.ContainsFunc(args, func(arg argument) bool { return arg.text == next.text })
			if !taken && s.admits(name, len(args), next.ranges) {
				apply(name, append(slices.Clip(args), next))
			}
		}
	}
	for _, name := range names {
		if arity[name] <= mostArguments {
			apply(name, nil)
		}
	}
	return a
}

// pairAtoms applies the binary relations to the like numbers of two cells.
func (s *sizes) pairAtoms(sp *indexSet, first, second []string) (a atoms) {
	names, arity := s.arities()
	others := s.arguments(sp, second)
	for _, name := range names {
		for k, arg := range s.arguments(sp, first) {
			if arity[name] == 2 && s.admits(name, 0, arg.ranges) && s.admits(name, 1, arg.ranges) {
				a.add(name, arg, others[k])
			}
		}
	}
	return a
}

// pairTerms returns the entries of the square tables for two cells, such as distance[i,j].
func (s *sizes) pairTerms(sp *indexSet, first, second []string) (terms []string) {
	for _, table := range s.tables {
		for d, n := range sp.sizes {
			if sameSizes(table.sizes, []size{n, n}) && !sameSizes(table.sizes, sp.sizes) {
				terms = append(terms, table.cell(first[d], second[d]))
			}
		}
	}
	return terms
}

func call(name string, args ...string) string {
	return name + "(" + strings.Join(args, ", ") + ")"
}
