package eval

import (
	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure"
)

// Ring describes weights whose values are not decimals, such as residues or
// vectors. Terms that read one of its weights are computed in the ring; whole
// numbers and counts in them stand for multiples of One. Mul need not commute.
// The functions must be safe for concurrent use and must not change their arguments.
type Ring[T any] struct {
	Zero, One T
	Add, Mul  func(a, b T) T
	Neg       func(a T) T
	Equal     func(a, b T) bool
	// Compare, if not nil, is a total order that gives meaning to < and its kin.
	Compare func(a, b T) int

	Weights    []Weight[T]
	Predicates []RingPredicate[T]
}

// Weight gives tuples values in a [Ring]. Formulas read it like an attribute.
type Weight[T any] struct {
	Name  string
	Arity int
	// Value returns false where the weight is missing. It must not keep tuple.
	Value func(tuple []structure.Element) (T, bool)
}

// RingPredicate is a test on values of a [Ring]. Formulas use it like prime.
type RingPredicate[T any] struct {
	Name  string
	Arity int
	Holds func(args ...T) bool
}

// WithRing lets the formula use the weights and predicates of r. The option
// may be given for several rings, but one term stays within one of them.
func WithRing[T any](r Ring[T]) Option {
	return func(s *settings) {
		if r.Add == nil || r.Mul == nil || r.Neg == nil || r.Equal == nil {
			abort.Errorf("the ring of %T needs Add, Mul, Neg and Equal", r.Zero)
		}
		erased := r.erase()
		for _, w := range r.Weights {
			s.weights[signature{w.Name, w.Arity}] = ringWeight{erased, func(tuple []structure.Element) value {
				item, ok := w.Value(tuple)
				if !ok {
					return value{missing: true}
				}
				return erased.wrap(item)
			}}
		}
		for _, p := range r.Predicates {
			s.predicates[signature{p.Name, p.Arity}] = predicate{erased, func(args []value) bool {
				return p.Holds(lists.Map(args, func(v value) T { return erased.item(v).(T) })...)
			}}
		}
	}
}

// ring is a Ring without its type.
type ring struct {
	zero, one any
	apply     func(op logic.ArithOp, a, b any) any
	compare   func(a, b any) int // without an order, only whether it is 0 has meaning
	isOrdered bool
}

type ringWeight struct {
	ring  *ring
	value func(tuple []structure.Element) value
}

func (r Ring[T]) erase() *ring {
	apply := func(op logic.ArithOp, a, b any) any {
		switch op {
		case logic.Add:
			return r.Add(a.(T), b.(T))
		case logic.Sub:
			return r.Add(a.(T), r.Neg(b.(T)))
		}
		return r.Mul(a.(T), b.(T))
	}
	compare := func(a, b any) int {
		switch {
		case r.Equal(a.(T), b.(T)):
			return 0
		case r.Compare == nil:
			return 1
		}
		return r.Compare(a.(T), b.(T))
	}
	return &ring{r.Zero, r.One, apply, compare, r.Compare != nil}
}

func (r *ring) wrap(item any) value { return value{box: &box{ring: r, item: item}} }

// item returns v as an item of r. A number becomes that multiple of one, by doubling.
func (r *ring) item(v value) any {
	if v.ring() != nil {
		return v.box.item
	}
	n := v.whole()
	if n == nil {
		abort.Errorf("%s is not a whole number, so it has no meaning in the ring of %T", v.decimal(), r.zero)
	}
	op := logic.Add
	if n.Sign() < 0 {
		op = logic.Sub
	}
	n.Abs(n)
	multiple := r.zero
	for i := n.BitLen() - 1; i >= 0; i-- {
		multiple = r.apply(logic.Add, multiple, multiple)
		if n.Bit(i) == 1 {
			multiple = r.apply(op, multiple, r.one)
		}
	}
	return multiple
}
