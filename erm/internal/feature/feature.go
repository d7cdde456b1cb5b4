// Package feature holds the expressions of the default search. A [Feature] is a formula
// or a term together with its column of values over one context, and its price in bits.
// The search can look into a feature, and replace any part of it.
//
// There is one way to evaluate a feature (evaluate.go), one to price it (price.go) and one
// to write it as a formula (write.go). A [Space] holds the contexts of one sample, and the
// literals that each has in stock.
package feature

import (
	"cmp"
	"math"
	"slices"

	"folearn/erm/internal/ground"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// Op is the kind of a feature.
type Op uint8

// The formulas. Args are named a and b.
const (
	Truth   Op = iota // true if Number is 1
	Given             // the problem's literal of that Number
	Holds             // Step has a match
	Missing           // a has no value
	HasWord           // the text a has Word
	Compare           // a Order b, or a Order Number
	Not
	And
	Or
	Iff
	Exists // a holds at some row that Edge joins
	Lookup // a, at the row that Edge looks up; a formula or a term
)

// The terms.
const (
	Variable  Op = Lookup + 1 + iota // the element in Column
	Attribute                        // of Column, or of the fact of Step
	Degree                           // the number of matches of Step
	Now                              // the example's time
	DatePart                         // the logic.Part Number of a
	Scale                            // Number times a
	Mod                              // a modulo Number
	Add
	Sub
	Mul
	Div
	Count // of the rows that Edge joins and at which a holds
	Distinct
	Sum // of b over those rows, like the aggregates that follow
	Mean
	Min
	Max
)

// IsAggregate reports whether op sums up the rows of a join.
func (op Op) IsAggregate() bool { return op >= Count }

// IsJunction reports whether op is And or Or.
func (op Op) IsJunction() bool { return op == And || op == Or }

// Dual returns Or for And, and And for Or.
func (op Op) Dual() Op { return And + Or - op }

// Unit is what the values of a term stand for.
type Unit uint8

// The units.
const (
	None    Unit = iota // a formula
	Amount              // any number
	Tally               // a number that is made of counts alone, as FOCN allows
	Date                // days since 1970
	Text                // the code of a text of Attribute
	Element             // an element of the sort of Column
)

// Feature is a formula or a term over the rows of a table. It does not change once it is made.
type Feature struct {
	Op    Op
	Order logic.Op
	Unit  Unit
	Table *ground.Table
	Args  []*Feature

	Step      *ground.Step
	Edge      *ground.Edge
	Column    *ground.Column
	Attribute *structure.Attribute
	Number    float64
	Word      string

	// ID is the same for features of the same form, on any sample.
	ID uint64
	// Bits is the price of writing the feature down, its terms included.
	Bits float32
	// Terms are the steps of this table and its ancestors that give its terms their values.
	Terms ground.Terms
	// Uses has a bit for the depth of each table whose columns it mentions.
	Uses uint32
	// Rows are the rows at which a formula holds.
	Rows bitset.Set
	// StandsOut is set for a name whose examples have one label so often that this alone would pay for it.
	StandsOut bool

	values       []float64 // of a term, NaN where it is missing; nil if they are computed when asked for
	summary      summary
	constructs   constructs // those that it or a part of it uses
	ownBits      float32    // without the terms
	constantBits float32    // of Number or Word
}

// summary describes the values of a term.
type summary struct {
	least, most float64
	whole       bool // all are whole numbers
	complete    bool // none is missing
}

// finish computes all that follows from the form of f.
func finish(f *Feature) *Feature {
	switch {
	case f.Unit == None:
		f.Rows = f.evaluateFormula()
	case f.Op == Lookup && f.Edge == f.Table.Outer:
		f.summary = f.Args[0].summary // its values are an ancestor's, and are not worth keeping twice
	default:
		f.values = f.evaluateTerm()
		f.summary = summarise(f.values)
	}
	f.price()
	f.identify()
	return f
}

func (f *Feature) identify() {
	id := ground.Mix(f.Table.ID, uint64(f.Op)<<8|uint64(f.Order))
	id = ground.Mix(id, math.Float64bits(f.Number))
	for _, arg := range f.Args {
		id = ground.Mix(id, arg.ID)
	}
	switch {
	case f.Edge != nil:
		id = ground.Mix(id, f.Edge.ID)
	case f.Step != nil:
		id = ground.Mix(id, f.Step.ID)
	case f.Column != nil:
		id = ground.Mix(id, f.Column.ID)
	}
	text := f.Word
	if f.Op == Attribute {
		text = f.Attribute.Name()
	}
	for _, letter := range text {
		id = ground.Mix(id, uint64(letter))
	}
	f.ID = id
}

// Constant returns true or false.
func Constant(t *ground.Table, value bool) *Feature {
	f := &Feature{Op: Truth, Table: t}
	if value {
		f.Number = 1
	}
	return finish(f)
}

// Is reports whether f is the given constant.
func (f *Feature) Is(value bool) bool { return f.Op == Truth && (f.Number == 1) == value }

// At returns a formula that holds at just the given rows. It stands in for others, and cannot be written.
func At(t *ground.Table, rows bitset.Set) *Feature {
	return finish(&Feature{Op: Given, Table: t, Rows: rows})
}

// Negate returns the negation of a formula, with the negation moved inwards.
func Negate(f *Feature) *Feature {
	switch f.Op {
	case Truth:
		return Constant(f.Table, f.Is(false))
	case Not:
		return f.Args[0]
	case And, Or:
		return Join(f.Op.Dual(), lists.Map(f.Args, Negate)...)
	case Iff:
		return Equivalence(f.Args[0], Negate(f.Args[1]))
	case Compare:
		if !slices.ContainsFunc(f.Args, func(arg *Feature) bool { return !arg.summary.complete }) {
			opposite := *f
			opposite.Order, opposite.Rows = f.Order.Negated(), f.Table.All.AndNot(f.Rows)
			opposite.price()
			opposite.identify()
			return &opposite
		}
	}
	return finish(&Feature{Op: Not, Table: f.Table, Args: []*Feature{f}})
}

// Signed returns f, or its negation if negated is set.
func Signed(f *Feature, negated bool) *Feature {
	if negated {
		return Negate(f)
	}
	return f
}

// Join returns the conjunction or the disjunction of at least one formula. It is flat,
// has no constant or repeated part, and has its cheapest parts first.
func Join(op Op, parts ...*Feature) *Feature {
	if len(parts) == 1 {
		return parts[0]
	}
	flat := make([]*Feature, 0, len(parts)+len(parts[0].Args))
	for _, part := range parts {
		switch {
		case part.Is(op == Or):
			return part
		case part.Op == op:
			flat = append(flat, part.Args...)
		case part.Op != Truth:
			flat = append(flat, part)
		}
	}
	slices.SortFunc(flat, ByBits)
	flat = slices.CompactFunc(flat, func(a, b *Feature) bool { return a.ID == b.ID })
	switch len(flat) {
	case 0:
		return Constant(parts[0].Table, op == And)
	case 1:
		return flat[0]
	}
	return finish(&Feature{Op: op, Table: flat[0].Table, Args: flat})
}

// ByBits orders features from cheap to dear, and equally dear ones by their form.
func ByBits(a, b *Feature) int { return cmp.Or(cmp.Compare(a.Bits, b.Bits), cmp.Compare(a.ID, b.ID)) }

// Equivalence returns a <-> b.
func Equivalence(a, b *Feature) *Feature {
	if ByBits(a, b) > 0 {
		a, b = b, a
	}
	if a.Op == Truth {
		return Signed(b, a.Is(false))
	}
	if a.Op == Not {
		a, b = a.Args[0], Negate(b)
	}
	return finish(&Feature{Op: Iff, Table: a.Table, Args: []*Feature{a, b}})
}

// Along returns what a feature of the edge's far table says at its near one. Along a join
// that is whether a formula holds at some row.
func Along(e *ground.Edge, f *Feature) *Feature {
	switch {
	case f.Is(false):
		return Constant(e.From, false)
	case e.IsJoin():
		return finish(&Feature{Op: Exists, Table: e.From, Edge: e, Args: []*Feature{f}})
	case f.Is(true):
		return Constant(e.From, true)
	}
	return finish(&Feature{
		Op: Lookup, Unit: f.Unit, Table: e.From, Edge: e, Args: []*Feature{f}, Attribute: f.Attribute, Column: f.Column,
	})
}

// Inherit returns a feature of an ancestor of t as one of t.
func Inherit(t *ground.Table, f *Feature) *Feature {
	if f.Table == t {
		return f
	}
	return Along(t.Outer, Inherit(t.Parent(), f))
}

// Folded returns the joins of which f only asks whether they have rows, or how many. It can
// do that without their tables.
func (f *Feature) Folded() []*ground.Edge {
	var edges []*ground.Edge
	Walk(f, func(part *Feature) {
		if (part.Op == Holds || part.Op == Degree) && part.Step.Edge != nil {
			edges = append(edges, part.Step.Edge)
		}
	})
	return edges
}

// Unfolded returns f with quantifiers and counts, whose filters can be looked into, in
// place of what it says of those [Feature.Folded] joins that are open.
func (f *Feature) Unfolded() *Feature {
	if f.Op == Holds || f.Op == Degree {
		switch e := f.Step.Edge; {
		case e == nil || e.To == nil:
			return f
		case f.Op == Holds:
			return Along(e, Constant(e.To, true))
		default:
			return Aggregate(Count, e, Constant(e.To, true), nil)
		}
	}
	if args := lists.Map(f.Args, (*Feature).Unfolded); !slices.Equal(args, f.Args) {
		return f.With(args...)
	}
	return f
}

// Aggregate returns the count of the joined rows at which filter holds, or with a value,
// another aggregate of that.
func Aggregate(op Op, e *ground.Edge, filter, value *Feature) *Feature {
	f := &Feature{Op: op, Unit: Tally, Table: e.From, Edge: e, Args: []*Feature{filter}}
	if op != Count {
		f.Args = append(f.Args, value)
	}
	if op >= Sum {
		f.Unit, f.Attribute = value.Unit, value.Attribute
	}
	if op == Mean && f.Unit == Tally {
		f.Unit = Amount
	}
	return finish(f)
}

// Combine returns the sum, difference, product or quotient of two terms.
func Combine(op Op, a, b *Feature) *Feature {
	f := &Feature{Op: op, Unit: Amount, Table: a.Table, Args: []*Feature{a, b}}
	if a.Unit == Tally && b.Unit == Tally && op != Div {
		f.Unit = Tally
	}
	return finish(f)
}

// Transform returns a term scaled by a number, its remainder by one, or a part of a date.
func Transform(op Op, a *Feature, number float64) *Feature {
	if op == Scale && number == 1 {
		return a
	}
	f := &Feature{Op: op, Unit: Amount, Table: a.Table, Args: []*Feature{a}, Number: number}
	if a.Unit == Tally && number == math.Trunc(number) {
		f.Unit = Tally
	}
	return finish(f)
}

// Relate returns the comparison of two terms.
func Relate(a *Feature, order logic.Op, b *Feature) *Feature {
	return finish(&Feature{Op: Compare, Order: order, Table: a.Table, Args: []*Feature{a, b}})
}

// Test returns the comparison of a term with a constant that costs so many bits.
func Test(a *Feature, order logic.Op, number float64, bits float32) *Feature {
	f := finish(&Feature{
		Op: Compare, Order: order, Table: a.Table, Args: []*Feature{a}, Number: number, constantBits: bits,
	})
	ofNone := order.Holds(cmp.Compare(0, number))
	isQuantifier := ofNone != order.Holds(cmp.Compare(1, number)) && ofNone != order.Holds(1)
	if a.Op == Count && isQuantifier && a.summary.complete {
		return Signed(Along(a.Edge, a.Args[0]), ofNone)
	}
	return f
}

// With returns f with other arguments.
func (f *Feature) With(args ...*Feature) *Feature {
	switch {
	case f.Op == Not:
		return Negate(args[0])
	case f.Op.IsJunction():
		return Join(f.Op, args...)
	case f.Op == Iff:
		return Equivalence(args[0], args[1])
	case f.Op == Exists || f.Op == Lookup:
		return Along(f.Edge, args[0])
	case f.Op == Compare && len(args) == 1:
		return Test(args[0], f.Order, f.Number, f.constantBits)
	}
	changed := *f
	changed.Args = args
	return finish(&changed)
}

// IsName reports whether f compares an element with a named one, of which there are more than a few.
func (f *Feature) IsName() bool {
	const few = 4
	return f.Op == Compare && f.namesElement() && f.Args[0].Column.Sort.Distinct > few
}

// IsNumeric reports whether f is a term whose values have an order.
func (f *Feature) IsNumeric() bool { return f.Unit == Amount || f.Unit == Tally || f.Unit == Date }

// IsWhole reports whether all values of a term are whole numbers.
func (f *Feature) IsWhole() bool { return f.summary.whole }

// IsComplete reports whether a term has a value at every row.
func (f *Feature) IsComplete() bool { return f.summary.complete }

// Spread returns the difference between the greatest and the least value of a term.
func (f *Feature) Spread() float64 { return max(0, f.summary.most-f.summary.least) }
