package learn

import (
	"context"
	"math"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// View says what each example may see. A formula holds of an example if it holds
// in the structure that has only the facts and values in the example's view. So a
// learner filters every join through it, and writes formulas with no guard.
//
// Examples are known by their places in the [Sample]. A nil View lets every
// example see everything. A View is safe for concurrent use.
type View struct {
	lots *Lots
	lot  []Lot // of each example, if there are lots

	past   Past
	times  []int64             // of each example, if there is a past
	tuples []structure.Element // the examples, likewise
	arity  int
}

// Past says what was known before a time, which is the code of a [structure.Date].
// That depends on the example too, whose own rows are always known.
type Past interface {
	// Term names an example's time in a formula.
	Term() logic.Term
	// Facts returns the test of whether a fact of r was known, or nil if all were.
	Facts(r *structure.Relation) func(example []structure.Element, time int64, f structure.Fact) bool
	// Values returns the test of whether a value of a was known, or nil if all were.
	Values(a *structure.Attribute) func(example []structure.Element, time int64, e structure.Element) bool
	// Guard returns a question that asks, of the whole structure, what q asks of what was
	// known at each tuple's time.
	Guard(q Question, times []int64) (Question, error)
}

// WithLots returns a view that also hides from example i the facts of the lot lot[i].
func (v *View) WithLots(lots *Lots, lot []Lot) *View {
	with := v.clone()
	with.lots, with.lot = lots, lot
	return with
}

// WithPast returns a view that also hides from example i all that was unknown before times[i].
func (v *View) WithPast(past Past, tuples []structure.Element, times []int64) *View {
	with := v.clone()
	with.past, with.tuples, with.times = past, tuples, times
	with.arity = len(tuples) / max(1, len(times))
	return with
}

func (v *View) tuple(example int) []structure.Element { return v.tuples[example*v.arity:][:v.arity] }

func (v *View) clone() *View {
	if v == nil {
		return new(View)
	}
	return new(*v)
}

// Subset returns the view of the examples with the given indexes, in that order.
func (v *View) Subset(indexes []int) *View {
	if v == nil {
		return nil
	}
	part := v.clone()
	part.lot, part.times = pick(v.lot, indexes), pick(v.times, indexes)
	part.tuples = pickTuples(v.tuples, v.arity, indexes)
	return part
}

// pick returns the items with the given indexes, or nil if there are no items.
func pick[T any](items []T, indexes []int) []T {
	if items == nil {
		return nil
	}
	picked := make([]T, len(indexes))
	for to, from := range indexes {
		picked[to] = items[from]
	}
	return picked
}

// Facts returns the test of whether an example sees a fact of r, or nil if every
// example sees them all. Ask once for each relation: the test itself is cheap.
func (v *View) Facts(r *structure.Relation) func(example int, f structure.Fact) bool {
	if v == nil {
		return nil
	}
	var known func([]structure.Element, int64, structure.Fact) bool
	if v.past != nil {
		known = v.past.Facts(r)
	}
	switch {
	case v.lots.covers(r):
		return func(example int, f structure.Fact) bool {
			inView := v.lots.lotOf(r.Tuple(f)) != v.lot[example]
			return inView && (known == nil || known(v.tuple(example), v.times[example], f))
		}
	case known != nil:
		return func(example int, f structure.Fact) bool { return known(v.tuple(example), v.times[example], f) }
	}
	return nil
}

// Values returns the test of whether an example sees the value that a has at an
// element, or nil if every example sees them all. A value out of view is missing.
// For an attribute of facts, e is the number of a [structure.Fact].
//
// The test holds only for the example's own elements and those that facts in its
// view lead to, as no others can be reached.
func (v *View) Values(a *structure.Attribute) func(example int, e structure.Element) bool {
	if v == nil || v.past == nil {
		return nil
	}
	known := v.past.Values(a)
	if known == nil {
		return nil
	}
	return func(example int, e structure.Element) bool { return known(v.tuple(example), v.times[example], e) }
}

// AsOf returns the time of each example, as the code of a [structure.Date], and the
// term that names it in a formula, such as held(x1). Without times both are nil.
// Take the term as it is: it need not be an attribute of the structure.
func (v *View) AsOf() (times []int64, term logic.Term) {
	if v == nil || v.past == nil {
		return nil, nil
	}
	return v.times, v.past.Term()
}

// Question asks of some tuples whether they satisfy a formula.
type Question struct {
	Structure   *structure.Structure
	Formula     logic.Formula
	Variables   []logic.Var
	Definitions []logic.Definition
	Tuples      []structure.Element // one after another
	Options     []eval.Option
}

// Holds answers the question on the whole structure.
func (q Question) Holds(ctx context.Context) ([]bool, error) {
	query, err := eval.Compile(q.Structure, q.Formula, q.Variables, q.options()...)
	if err != nil {
		return nil, err
	}
	return query.HoldsAll(ctx, q.Tuples)
}

func (q Question) options() []eval.Option {
	return append([]eval.Option{eval.WithDefinitions(q.Definitions...)}, q.Options...)
}

// Holds answers a question whose tuples are the view's examples, each on what it may see.
func (v *View) Holds(ctx context.Context, q Question) ([]bool, error) {
	return ask(v, q, func(q Question) ([]bool, error) { return q.Holds(ctx) })
}

// Numbers returns the value of a term at each of the view's examples, on what that may
// see, or NaN where it is missing. The term takes the place of the question's formula.
func (v *View) Numbers(ctx context.Context, q Question, term logic.Term) ([]float64, error) {
	q.Formula = logic.Compare{Op: logic.Ge, Left: term, Right: logic.Int(0)}
	return ask(v, q, func(q Question) ([]float64, error) {
		// A view in time adds the conditions under which the term's attributes are in view.
		parts := logic.Conjuncts(q.Formula)
		measure, err := eval.CompileTerm(q.Structure, parts[0].(logic.Compare).Left, q.Variables, q.options()...)
		if err != nil {
			return nil, err
		}
		numbers, err := measure.Floats(ctx, q.Tuples)
		if err != nil || len(parts) == 1 {
			return numbers, err
		}
		q.Formula = logic.Conjoin(parts[1:]...)
		inView, err := q.Holds(ctx)
		for i := range inView {
			if !inView[i] {
				numbers[i] = math.NaN()
			}
		}
		return numbers, err
	})
}

// ask turns a question through a view into questions on whole structures, and gathers their answers.
func ask[T any](v *View, q Question, answer func(Question) ([]T, error)) (_ []T, err error) {
	switch {
	case v == nil:
	case v.lots.areReadBy(q):
		return askByLot(v, q, answer)
	case v.past != nil:
		if q, err = v.past.Guard(q, v.times); err != nil {
			return nil, err
		}
	}
	return answer(q)
}
