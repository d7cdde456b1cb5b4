// Package ground holds the contexts of the default search: tables of the rows
// (example, z1, ..., zj) that chains of joins reach from the examples. It is the only
// part of the search that reads the structure, and it reads through the examples' view.
//
// A [Table] knows its variables ([Column]), the atoms that match at its rows ([Step]),
// and the ways to further tables ([Edge]), which are built when they are opened.
// A table does not change once it is built, but for the opening of its edges.
package ground

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/structure/sorts"
	"folearn/structure"
)

// None fills a column where its term has no value.
const None = structure.Element(math.MaxUint32)

// World is what the tables of one sample share.
type World struct {
	Problem *learn.Problem
	Sorts   *sorts.Catalog
	// Reach is the most bits that the terms of one atom at the root may cost.
	Reach float32

	first *Column                                    // of the examples
	sees  []func(example int, f structure.Fact) bool // by relation; nil if all is in view
}

// Table is a context. Its rows are in the order of their examples.
type Table struct {
	World *World
	// ID depends only on the joins that lead here, so it is the same for another sample.
	ID   uint64
	Rows int
	All  bitset.Set
	// Entry is the edge that leads here, or nil at the root.
	Entry *Edge
	// Example is the example of each row. It is nil where a row serves many examples.
	Example []int32
	Depth   int // the number of joins from the root
	Rank    int // the number of variables that they bind

	Columns []*Column // its own: the variables, and then the terms
	Steps   []*Step
	Edges   []*Edge
	// Outer leads back to the rows that a join has extended. It is nil unless Entry is a join.
	Outer *Edge
	// Work counts the cells that were touched to build the table.
	Work int64
	// IsIncomplete is set if the table is near the root, and its allowance of work did not cover all atoms.
	IsIncomplete bool

	ancestors [][]int32 // by depth, the row of that ancestor which each row extends
}

// Column is a variable of the examples, one that a join binds, or a term. A term is
// the output of a step with at most one match a row. It adds no rows, so a literal
// sees through it at once, as in small(size(z)).
type Column struct {
	ID     uint64
	Table  *Table
	Sort   *sorts.Sort
	Values []structure.Element
	// Step binds the column at the position Sort.Index. It is nil for a variable of the examples.
	Step *Step
	// Terms are the steps that give a term its value. They are nil for a variable.
	Terms Terms
	// Bits is the price of choosing the column, beside that of its terms, and
	// ChoiceBits that of choosing a relation or an attribute for it.
	Bits, ChoiceBits float32

	dictionary *Dictionary[structure.Element]
}

// Step is an atom with some positions bound to columns, and the others free.
type Step struct {
	ID       uint64
	Table    *Table // at whose rows it is asked
	Relation *structure.Relation
	Closure  bool      // it follows the relation any number of times
	Args     []*Column // nil at a free position
	// Outputs are the columns at the free positions, once they exist: terms of the same
	// table, or variables of the table that the step's edge leads to.
	Outputs []*Column
	IsTerm  bool
	// Astray marks a step from a value to the things that have it, such as from a size to all
	// pieces of that size. It leaves the example's surroundings, and is seldom meant.
	Astray bool
	Terms  Terms // that its arguments need
	Bits   float32

	Matched bitset.Set // the rows with a match
	Degrees []int32    // the number of matches of each row; nil if none has two
	// Facts are, for a relation with weights, the fact at each row of the outputs' table.
	// They are nil until then, and hold None where there is no match.
	Facts []structure.Element

	// Edge leads to the step's matches. It is nil unless the step is offered as a join.
	Edge *Edge

	anchor int // the bound position to join from
}

// Free returns the number of the step's free positions.
func (s *Step) Free() int {
	free := 0
	for _, c := range s.Args {
		if c == nil {
			free++
		}
	}
	return free
}

// IsStatic reports whether a step starts from a few classes alone, so that it finds much the
// same for every example.
func (s *Step) IsStatic() bool {
	return !slices.ContainsFunc(s.Args, func(c *Column) bool {
		return c != nil && (c.Sort.Distinct > 2*tuning.HubDegree || c.Sort == s.Table.World.first.Sort)
	})
}

// NewRoot returns the table that has a row for each example of p.
func NewRoot(p *learn.Problem, reach float32) *Table {
	lists := make([][]structure.Element, p.Sample.Arity)
	for index := range lists {
		lists[index] = make([]structure.Element, p.Sample.Len())
		for row := range lists[index] {
			lists[index][row] = p.Sample.Tuple(row)[index]
		}
	}
	w := &World{Problem: p, Sorts: sorts.New(p.Structure, lists...), Reach: reach}
	for _, r := range p.Structure.Relations() {
		w.sees = append(w.sees, p.View.Facts(r))
	}
	t := &Table{World: w, ID: 1, Rows: p.Sample.Len(), All: bitset.Full(p.Sample.Len())}
	t.Example = make([]int32, t.Rows)
	for row := range t.Example {
		t.Example[row] = int32(row)
	}
	for index, values := range lists {
		c := t.newColumn(Mix(t.ID, uint64(index)), w.Sorts.Given(index), values)
		c.Bits = t.variableBits()
		t.Columns = append(t.Columns, c)
	}
	w.first = t.Columns[0]
	if p.Literals == nil {
		t.explore()
	}
	return t
}

// variableBits is the price of picking one of the variables in hand.
func (t *Table) variableBits() float32 { return 0.8 * Log2(t.World.Problem.Sample.Arity+t.Depth) }

func (t *Table) newColumn(id uint64, sort *sorts.Sort, values []structure.Element) *Column {
	choices := 1 + len(sort.Attributes())
	for _, partner := range sort.Partners() {
		if partner.Relation.Len() > 1 && sort.Distance(partner) < tuning.RareBits {
			choices++
		}
	}
	return &Column{ID: id, Table: t, Sort: sort, Values: values, ChoiceBits: Log2(choices)}
}

// newOutput returns the column of t that a step binds at a position.
func (t *Table) newOutput(s *Step, index int, values []structure.Element) *Column {
	c := t.newColumn(Mix(s.ID, uint64(index)), t.World.Sorts.At(s.Relation)[index], values)
	c.Step, s.Outputs[index] = s, c
	return c
}

// Dictionary returns the distinct elements of the column. It may be first called only
// by whoever builds the column's table.
func (c *Column) Dictionary() *Dictionary[structure.Element] {
	if c.dictionary == nil {
		c.dictionary = NewDictionary(c.Values, None)
		c.Table.Work += int64(3 * len(c.Values))
	}
	return c.dictionary
}

// Parent returns the table that a join has extended to t, or nil.
func (t *Table) Parent() *Table {
	if t.Outer == nil {
		return nil
	}
	return t.Outer.To
}

// Inherit returns, for each row of t, the value at its row of t itself or of an ancestor.
func Inherit[T any](t, from *Table, values []T) []T {
	if t == from {
		return values
	}
	return InheritInto(make([]T, t.Rows), t, from, values)
}

// InheritInto is like [Inherit] for a proper ancestor. It fills and returns the given slice.
func InheritInto[T any](below []T, t, from *Table, values []T) []T {
	for row, up := range t.ancestors[from.Depth] {
		below[row] = values[up]
	}
	return below
}

// Spread returns the rows of t that are or extend the given rows of t itself or of an ancestor.
func (t *Table) Spread(from *Table, rows bitset.Set) bitset.Set {
	switch {
	case t == from:
		return rows
	case rows.Count() == from.Rows:
		return t.All
	}
	return t.Outer.LookUp(t.Parent().Spread(from, rows))
}

// Read returns the value that an attribute has at each row of t, or NaN. The keys are
// elements, or for a weight, facts. A value out of the example's view is missing.
func (t *Table) Read(a *structure.Attribute, keys *Dictionary[structure.Element], value func(int64) float64) []float64 {
	byKey := make([]float64, len(keys.Values))
	for i, key := range keys.Values {
		if code, ok := a.Code(key); ok {
			byKey[i] = value(code)
		} else {
			byKey[i] = math.NaN()
		}
	}
	values := PerRow(keys, byKey, math.NaN())
	if sees := t.World.Problem.View.Values(a); sees != nil {
		for row, i := range keys.Index {
			if !math.IsNaN(values[row]) && (t.Example == nil || !sees(int(t.Example[row]), keys.Values[i])) {
				values[row] = math.NaN()
			}
		}
	}
	return values
}

// NoCode stands for a missing value among codes.
const NoCode = math.MinInt64

// Terms is a set of steps that give terms their values. Steps of one relation stand together.
type Terms []*Step

func compareSteps(a, b *Step) int {
	if a.Relation != b.Relation {
		return a.Relation.Index() - b.Relation.Index()
	}
	return cmp.Compare(a.ID, b.ID)
}

// Union returns the steps of both sets. It changes neither.
func (terms Terms) Union(other Terms) Terms {
	if len(terms) < len(other) {
		terms, other = other, terms
	}
	isShared := true
	for i, step := range other {
		at, found := slices.BinarySearchFunc(terms, step, compareSteps)
		if !found && isShared {
			terms, isShared = append(make(Terms, 0, len(terms)+len(other)-i), terms...), false
		}
		if !found {
			terms = slices.Insert(terms, at, step)
		}
	}
	return terms
}

// Bits returns the price of the steps. Where terms are built alike, as size(z1) and
// size(z2) are, the relation is paid for once.
func (terms Terms) Bits() float32 {
	var sum float32
	for i, step := range terms {
		if i > 0 && terms[i-1].Relation == step.Relation {
			sum += step.Bits / 2
		} else {
			sum += step.Bits
		}
	}
	return sum
}

// Rank returns the number of variables that it takes to write the terms.
func (terms Terms) Rank() int {
	rank := 0
	for _, step := range terms {
		rank += step.Free()
	}
	return rank
}

// Mix combines two hashes.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b*2+0xd6e8feb86659fd93)
	return high ^ low
}

// Log2 returns the bits that it takes to pick one of n things.
func Log2(n int) float32 { return float32(math.Log2(float64(max(n, 1)))) }
