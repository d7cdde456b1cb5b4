package logic

import (
	"strings"
	"time"
)

// Node is a [Formula] or a [Term]. String gives text that [Parse] reads back
// as the same tree.
type Node interface{ String() string }

// Formula is a node with a truth value: [Truth], [Atom], [Compare], [In],
// [Missing], [HasWord], [Not], [And], [Or], [Implies], [Iff], [Exists],
// [Forall], [Threshold], [ExistsSet] or [ForallSet].
type Formula interface {
	Node
	formula()
}

// Term is a node that stands for an element or a value: [Var], [Text],
// [Number], [Attr], [Count], [Sum], [Aggregate], [Arith] or [DatePart].
type Term interface {
	Node
	term()
}

// Op is a comparison.
type Op uint8

// The comparisons.
const (
	Eq Op = iota
	Ne
	Lt
	Le
	Gt
	Ge
)

func (op Op) String() string { return [...]string{"=", "!=", "<", "<=", ">", ">="}[op] }

// Negated returns the comparison that holds of two values just when op does
// not. Where a value is missing, both are false.
func (op Op) Negated() Op { return [...]Op{Ne, Eq, Ge, Gt, Le, Lt}[op] }

// Swapped returns the comparison that says the same with its sides exchanged.
func (op Op) Swapped() Op { return [...]Op{Eq, Ne, Gt, Ge, Lt, Le}[op] }

// Holds reports whether op accepts two values whose order is negative, zero
// or positive, as from [cmp.Compare].
func (op Op) Holds(order int) bool {
	switch op {
	case Eq:
		return order == 0
	case Ne:
		return order != 0
	case Lt:
		return order < 0
	case Le:
		return order <= 0
	case Gt:
		return order > 0
	default:
		return order >= 0
	}
}

// ArithOp is an arithmetic operation.
type ArithOp uint8

// The operations. A quotient is exact, and a remainder has the sign of its
// divisor. Both are missing if the divisor is 0.
const (
	Add ArithOp = iota
	Sub
	Mul
	Mod
	Div
)

func (op ArithOp) String() string { return [...]string{"+", "-", "*", "%", "/"}[op] }

// AggregateOp is what an [Aggregate] makes of some values.
type AggregateOp uint8

// The aggregates. Of no values, Distinct is 0 and the others are missing.
const (
	Min AggregateOp = iota
	Max
	Mean
	Distinct // the number of different values
)

var aggregateWords = []string{"min", "max", "mean", "distinct"}

func (op AggregateOp) String() string { return aggregateWords[op] }

// Part is a field of a date, in UTC.
type Part uint8

// The parts of a date.
const (
	Year    Part = iota
	Month        // from 1 to 12
	Weekday      // from 1 for Monday to 7 for Sunday, as in ISO 8601
	Hour         // from 0 to 23
)

var partWords = []string{"year", "month", "weekday", "hour"}

func (p Part) String() string { return partWords[p] }

// Of returns this part of an instant.
func (p Part) Of(t time.Time) int {
	t = t.UTC()
	switch p {
	case Year:
		return t.Year()
	case Month:
		return int(t.Month())
	case Weekday:
		return (int(t.Weekday())+6)%7 + 1
	}
	return t.Hour()
}

// Truth is true or false.
type Truth bool

// Atom says that a relation holds of some elements, or that a numerical
// predicate such as prime holds of some numbers.
type Atom struct {
	Relation string
	Args     []Term
}

// Compare compares two elements or two values. It is false, whatever Op is,
// if either side reads a missing attribute.
type Compare struct {
	Op          Op
	Left, Right Term
}

// Swapped says the same as c with its sides exchanged.
func (c Compare) Swapped() Compare { return Compare{c.Op.Swapped(), c.Right, c.Left} }

// LiteralLast says the same as c, with a literal on the right if it has one.
func (c Compare) LiteralLast() Compare {
	if IsLiteral(c.Left) && !IsLiteral(c.Right) {
		return c.Swapped()
	}
	return c
}

// In says that an element belongs to a set.
type In struct {
	Element Term
	Set     Var
}

// Missing says that a term has no value. The term is no variable or literal:
// missing(x) is an [Atom].
type Missing struct{ Term Term }

// HasWord is contains(Text, "Word"). It says that Word, in any letter case, is
// among the [Words] of a text attribute, and is false where that is missing.
type HasWord struct {
	Text Term
	Word string
}

// Not is negation.
type Not struct{ Body Formula }

// And is a conjunction. [Conjoin] builds one with at least two parts.
type And []Formula

// Or is a disjunction. [Disjoin] builds one with at least two parts.
type Or []Formula

// Implies is material implication.
type Implies struct{ If, Then Formula }

// Iff says that two formulas have the same truth value.
type Iff struct{ Left, Right Formula }

// Exists says that some values of Vars satisfy Body.
type Exists struct {
	Vars []Var
	Body Formula
}

// Forall says that all values of Vars satisfy Body.
type Forall struct {
	Vars []Var
	Body Formula
}

// Threshold compares with N the number of tuples Vars that satisfy Body.
type Threshold struct {
	Op   Op
	N    int
	Vars []Var
	Body Formula
}

// ExistsSet says that some sets of elements satisfy Body.
type ExistsSet struct {
	Vars []Var
	Body Formula
}

// ForallSet says that all sets of elements satisfy Body.
type ForallSet struct {
	Vars []Var
	Body Formula
}

// Var is a variable. One whose name starts with $ is a number variable, which
// ranges from 0 to the size of the universe.
type Var string

// IsNumber reports whether v is a number variable.
func (v Var) IsNumber() bool { return strings.HasPrefix(string(v), "$") }

// Text is a quoted name: an element, or the value of a text or date attribute.
type Text string

// Attr is the value of an attribute of one element, or the weight of a tuple.
// It may be missing.
type Attr struct {
	Name string
	Args []Term
}

// Count is the number of tuples Vars that satisfy Body. Without variables it
// is an [Indicator].
type Count struct {
	Vars []Var
	Body Formula
}

// Sum adds Weight over the tuples Vars that satisfy Body, and skips those
// whose weight is missing.
type Sum struct {
	Vars   []Var
	Weight Term
	Body   Formula
}

// Aggregate is the least, the greatest or the mean of Value over the tuples
// Vars that satisfy Body, or its number of different values. It skips the
// tuples where Value is missing.
type Aggregate struct {
	Op    AggregateOp
	Vars  []Var
	Value Term
	Body  Formula
}

// DatePart is the year, month, weekday or hour of a date. The date is no
// variable or literal: year(x) is an [Attr].
type DatePart struct {
	Part Part
	Date Term
}

// Arith is exact arithmetic. It is missing if either side is. A date less a
// date is a number of days, and a date plus or less a number of days is a date.
// A [Text] in it is a date.
type Arith struct {
	Op          ArithOp
	Left, Right Term
}

func (Truth) formula()     {}
func (Atom) formula()      {}
func (Compare) formula()   {}
func (In) formula()        {}
func (Missing) formula()   {}
func (HasWord) formula()   {}
func (Not) formula()       {}
func (And) formula()       {}
func (Or) formula()        {}
func (Implies) formula()   {}
func (Iff) formula()       {}
func (Exists) formula()    {}
func (Forall) formula()    {}
func (Threshold) formula() {}
func (ExistsSet) formula() {}
func (ForallSet) formula() {}

func (Var) term()       {}
func (Text) term()      {}
func (Number) term()    {}
func (Attr) term()      {}
func (Count) term()     {}
func (Sum) term()       {}
func (Aggregate) term() {}
func (DatePart) term()  {}
func (Arith) term()     {}

// Definition names a relation: the tuples Vars that satisfy Body, or, if Body
// is nil, the transitive closure of the binary relation Closure. Body may use
// the definition itself and later ones, as [Scope] says, under an even number
// of negations. The relations are then the least that satisfy their definitions.
type Definition struct {
	Name    string
	Vars    []Var
	Body    Formula
	Closure string
}

// Head returns the defined relation as an atom of its variables.
func (d Definition) Head() Atom { return Atom{d.Name, Terms(d.Vars...)} }
