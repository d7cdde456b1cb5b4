package mine

// Lallouet's method. Each example becomes a structure whose elements are its cells. The default
// search learns a formula that holds of the non-solutions, and each of its disjuncts, negated, is a rule.

import (
	"fmt"
	"slices"

	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
	"folearn/structure"
)

const (
	describedPairs = 400_000 // of cells, in the examples of each label
	describedRank  = 3
)

// symbol is a relation or attribute of the structure, with its meaning as text of a rule.
type symbol struct {
	name      string
	sorts     []*indexSet // of the arguments; nil stands for the example
	attribute bool
	text      func(args [][]string) string // from the indices of each argument
}

// signature lists what the search may say of an example and its cells.
func (s *sizes) signature() []symbol {
	var symbols []symbol
	add := func(attribute bool, texts func(args [][]string) []string, sorts ...*indexSet) {
		for k := range texts(s.argumentIndices(sorts)) {
			text := func(args [][]string) string { return texts(args)[k] }
			symbols = append(symbols, symbol{fmt.Sprint("s", len(symbols)), sorts, attribute, text})
		}
	}
	add(true, func([][]string) (texts []string) {
		for _, n := range s.numbers {
			texts = append(texts, n.text)
		}
		for _, scalar := range s.scalars {
			texts = append(texts, scalar.name)
		}
		return texts
	}, nil)
	for _, sp := range s.indexSets() {
		add(false, func([][]string) []string { return []string{"true"} }, nil, sp)
		add(true, func(args [][]string) []string {
			t := s.terms(sp, args[0])
			return slices.Concat(t.values, t.lookups, t.sums, t.given, t.indices)
		}, sp)
		add(false, func(args [][]string) []string {
			a := s.cellAtoms(sp, args[0])
			return append(a.variable, a.fixed...)
		}, sp)
		add(false, func(args [][]string) []string { return s.links(sp, args[0], args[1]) }, sp, sp)
	}
	return symbols
}

// links returns the ways in which two cells can be joined: by a number that they share, by being
// neighbours, or by a given relation. The search follows facts, so it needs these as relations.
func (s *sizes) links(sp *indexSet, first, second []string) []string {
	shared := func(index []string) []string {
		t := s.terms(sp, index)
		terms := slices.Concat(t.values, t.lookups, t.given)
		if len(index) > 1 {
			return append(terms, index...)
		}
		for _, value := range t.values { // the diagonals of a board with one piece in each column
			terms = append(terms, value+" + "+index[0], value+" - "+index[0])
		}
		return terms
	}
	var links []string
	for k, term := range shared(first) {
		links = append(links, distinct(first, second)+" & "+term+" = "+shared(second)[k])
	}
	for d := range first {
		next := first[d] + " + 1 = " + second[d]
		for other := range first {
			if other != d {
				next += " & " + first[other] + " = " + second[other]
			}
		}
		links = append(links, next)
	}
	for _, entry := range s.pairTerms(sp, first, second) {
		links = append(links, entry+" != 0")
	}
	related := s.pairAtoms(sp, first, second)
	return slices.Concat(links, related.fixed, related.variable)
}

// indexNames returns the names of count indices, after the first from.
func (s *sizes) indexNames(from, count int) []string {
	for len(s.index) < from+count {
		s.index = append(s.index, s.fresh(fmt.Sprint("i", len(s.index)))...)
	}
	return s.index[from : from+count : from+count]
}

func (s *sizes) argumentIndices(sorts []*indexSet) [][]string {
	args, used := make([][]string, len(sorts)), 0
	for k, sp := range sorts {
		if sp != nil {
			args[k] = s.indexNames(used, len(sp.sizes))
			used += len(sp.sizes)
		}
	}
	return args
}

// unroll returns a symbol's text for each choice of its arguments, the last changing fastest.
func (m *miner) unroll(sy symbol, in *instance) []*expr.Expr {
	args := m.sizes.argumentIndices(sy.sorts)
	var loops []string
	for k, sp := range sy.sorts {
		if sp != nil {
			loops = append(loops, sp.loops(args[k])...)
		}
	}
	ground, err := in.symbolic.Ground(expr.Passes(expr.MustParse(shape.Forall(loops, sy.text(args)))))
	if err != nil {
		return nil
	}
	return ground.Args
}

// thinOut returns as many of the examples as the structure has room for, evenly spread.
func (m *miner) thinOut(examples []example) []example {
	pairs := 0
	for _, x := range examples {
		pairs += len(x.values) * len(x.values)
	}
	var kept []example
	for k := 0; k < len(examples); k += 1 + pairs/describedPairs {
		if n := len(examples[k].values); n*n <= describedPairs {
			kept = append(kept, examples[k])
		}
	}
	return kept
}

// structureOf returns the disjoint union of the examples, and the element that stands for each.
func (m *miner) structureOf(examples []example, symbols []symbol) (*structure.Structure, []structure.Element, error) {
	b := structure.NewBuilder()
	roots := make([]structure.Element, len(examples))
	for k := range examples {
		roots[k] = b.Element(fmt.Sprint("example ", k))
	}
	for _, sy := range symbols {
		var record func(tuple []structure.Element, value int)
		if sy.attribute {
			attribute := b.Attribute(sy.name, structure.Number)
			record = func(tuple []structure.Element, value int) { attribute.SetInt(tuple[0], int64(value)) }
		} else {
			relation := b.Relation(sy.name, len(sy.sorts))
			record = func(tuple []structure.Element, _ int) { relation.Add(tuple...) }
		}
		unrolled, tuple := map[int][]*expr.Expr{}, make([]structure.Element, len(sy.sorts))
		for k, x := range examples {
			if unrolled[x.instance] == nil {
				unrolled[x.instance] = m.unroll(sy, m.all[x.instance])
			}
			for place, term := range unrolled[x.instance] {
				value := term.Eval(x.values)
				if value == 0 && !sy.attribute {
					continue
				}
				for arg, sp := range slices.Backward(sy.sorts) {
					tuple[arg] = roots[k]
					if sp != nil {
						cells := len(sp.arrays[0].vars[x.instance])
						tuple[arg] = b.Element(fmt.Sprint("cell ", k, sp.arrays[0].name, " ", place%cells))
						place /= cells
					}
				}
				record(tuple, value)
			}
		}
	}
	s, err := b.Build()
	return s, roots, err
}

// describe returns rules that the solutions obey, from a formula of the logic for the accepted non-solutions.
func (m *miner) describe(accepted []example, logic learn.Logic) ([]*candidate, error) {
	var solutions []example
	for i, in := range m.instances {
		for _, values := range in.Solutions {
			solutions = append(solutions, example{i, values})
		}
	}
	accepted, solutions = m.thinOut(accepted), m.thinOut(solutions)
	if len(accepted) == 0 || len(solutions) == 0 {
		return nil, nil
	}
	symbols := m.sizes.signature()
	s, roots, err := m.structureOf(slices.Concat(accepted, solutions), symbols)
	if err != nil {
		return nil, err
	}
	sample := learn.Sample{Arity: 1, Elements: roots}
	for k := range sample.Elements {
		sample.Positive = append(sample.Positive, k < len(accepted))
	}
	found, err := search.Learn(m.ctx, &learn.Problem{Structure: s, Sample: sample, Logic: logic, Rank: describedRank})
	if err != nil {
		return nil, err
	}
	var rules []*candidate
	for _, pattern := range m.sizes.patterns(found.Formula, symbols) {
		if c := m.generalise(pattern); c != nil && !m.seen[c.text] {
			m.seen[c.text], rules = true, append(rules, c)
		}
	}
	return rules, nil
}
