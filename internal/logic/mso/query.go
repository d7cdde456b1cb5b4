// Package mso runs formulas of monadic second-order logic on strings and trees.
//
// It compiles a formula to a minimal deterministic automaton over the
// combinations of labels that occur in the document. A [Query] then selects all
// positions or nodes in linear time. A [Template] finds the parameters that fit
// examples best, from an index that one linear pass builds.
//
// A label is a subformula about one element, and a class is a combination of
// labels. A [Typer] computes the types of low rank, for exact learning.
//
// Most programs reach this package through eval.Compile and erm.Fit.
package mso

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// Query is a formula compiled for one document. It is safe for concurrent use.
// The automaton is built on first use, so any method may return a [LimitError].
type Query struct {
	document *document.Document
	formula  logic.Formula
	vars     []logic.Var
	label    Labeller

	named []structure.Element // the variables of the automaton after vars

	building sync.Mutex
	machine  *machine

	mu       sync.Mutex // for the rest
	index    *index
	indexed  []structure.Element // the variables of index after vars
	selected bitset.Set          // of a query with one variable
	census   censusQuery
}

// Compile prepares f, whose free variables are among vars, for the string or tree s.
func Compile(s *structure.Structure, f logic.Formula, vars []logic.Var, label Labeller) (*Query, error) {
	q := &Query{document: document.Of(s), formula: f, vars: vars, label: label}
	if q.document == nil {
		return nil, ErrNoDocument
	}
	_, _, names := lift(f, vars)
	var err error
	q.named, err = lookUp(s, names)
	if err != nil || len(vars) != 1 {
		return q, err
	}
	q.index, names, err = storedIndex(s, f, vars[0])
	if err != nil {
		return nil, err
	}
	q.indexed, err = lookUp(s, names)
	return q, err
}

func lookUp(s *structure.Structure, names []string) ([]structure.Element, error) {
	elements := make([]structure.Element, len(names))
	for i, name := range names {
		e, ok := s.Lookup(name)
		if !ok {
			return nil, fmt.Errorf(
				"no element is named %q; to test a label, compare an attribute, as in letter(x) = %[1]q", name)
		}
		elements[i] = e
	}
	return elements, nil
}

// built returns the automaton.
func (q *Query) built(ctx context.Context) (m *machine, err error) {
	q.building.Lock()
	defer q.building.Unlock()
	if q.machine == nil {
		f, all, _ := lift(q.formula, q.vars)
		q.machine, err = build(ctx, q.document, f, all, q.label)
	}
	return q.machine, err
}

// Holds reports whether the formula holds of one tuple.
func (q *Query) Holds(ctx context.Context, tuple []structure.Element) (bool, error) {
	if len(q.vars) == 0 {
		count, err := q.Count(ctx)
		return count == 1, err
	}
	holds, err := q.HoldsAll(ctx, tuple)
	return err == nil && holds[0], err
}

// HoldsAll tests tuples that stand one after another. After one linear pass,
// which a stored index spares, each takes at most logarithmic time.
func (q *Query) HoldsAll(ctx context.Context, tuples []structure.Element) (holds []bool, err error) {
	defer abort.Catch(&err)
	if size := q.document.Structure().Size(); len(tuples) > 0 && int(slices.Max(tuples)) >= size {
		return nil, fmt.Errorf("the structure has no element number %d", slices.Max(tuples))
	}
	if len(tuples) == 0 {
		return []bool{}, nil
	}
	arity := max(len(q.vars), 1)
	holds = make([]bool, len(tuples)/arity)
	if len(q.vars) == 1 && q.index == nil {
		if holds := q.holdsByCensus(ctx, tuples); holds != nil {
			return holds, nil
		}
	}
	const nodesPerLookUp = 256 // a pass over so many costs as much as one look-up
	areMany := len(holds) > max(4096, q.document.Structure().Size()/nodesPerLookUp)
	if len(q.vars) == 1 && (q.index == nil || areMany) {
		chosen, err := q.selection(ctx)
		for i := 0; i < len(tuples) && err == nil; i++ {
			holds[i] = chosen.Has(int(tuples[i]))
		}
		return holds, err
	}
	if err := q.ensureIndex(ctx); err != nil {
		return nil, err
	}
	for i := 0; i < len(holds) && ctx.Err() == nil; i++ {
		holds[i] = q.index.holds(place(slices.Concat(tuples[i*arity:(i+1)*arity], q.indexed)))
	}
	return holds, ctx.Err()
}

func (q *Query) ensureIndex(ctx context.Context) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.index != nil {
		return nil
	}
	m, err := q.built(ctx)
	if err != nil {
		return err
	}
	data, err := m.encode(ctx, 0)
	if err != nil {
		return err
	}
	q.indexed = q.named
	q.index, err = openIndex(words{data: data}, q.document.Structure())
	return err
}

func distinct(elements []structure.Element) []int {
	sorted := lists.Map(elements, func(e structure.Element) int { return int(e) })
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// selection returns all that a query with one variable accepts.
func (q *Query) selection(ctx context.Context) (bitset.Set, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.selected != nil {
		return q.selected, nil
	}
	chosen, err := q.selectWhole(ctx)
	if _, isTooLarge := errors.AsType[*LimitError](err); isTooLarge {
		chosen, err = q.selectByParts(ctx, err)
	}
	if err == nil {
		q.selected = chosen
	}
	return chosen, err
}

// selectWhole runs the automaton of the whole formula.
func (q *Query) selectWhole(ctx context.Context) (bitset.Set, error) {
	m, err := q.built(ctx)
	if err != nil {
		return nil, err
	}
	return m.selectAll(ctx, 0, place(slices.Concat([]structure.Element{nowhere}, q.named)))
}

// selectByParts runs the parts of a conjunction or disjunction one at a time,
// which needs no product of their automata.
func (q *Query) selectByParts(ctx context.Context, tooLarge error) (bitset.Set, error) {
	var parts []logic.Formula
	combine := bitset.Set.AddAll
	switch f := q.formula.(type) {
	case logic.And:
		parts, combine = f, bitset.Set.Keep
	case logic.Or:
		parts = f
	default:
		return nil, tooLarge
	}
	var all bitset.Set
	for _, f := range parts {
		part, err := Compile(q.document.Structure(), f, q.vars, q.label)
		if err != nil {
			return nil, err
		}
		chosen, err := part.selection(ctx)
		if err != nil {
			return nil, err
		}
		if all != nil {
			combine(chosen, all)
		}
		all = chosen
	}
	return all, nil
}

// Tuples yields the tuples that satisfy the formula, in ascending order, until
// yield returns false. The tuple is reused. Up to a logarithm, the time is
// linear in the document and the tuples together.
func (q *Query) Tuples(ctx context.Context, yield func([]structure.Element) bool) (err error) {
	defer abort.Catch(&err)
	if len(q.vars) > 1 {
		q.lister(ctx).stream(ctx, 0, yield)
		return nil
	}
	tuple := make([]structure.Element, 1)
	for e := range q.selectionOrTruth(ctx).All {
		tuple[0] = structure.Element(e)
		if !yield(tuple[:len(q.vars)]) {
			break
		}
	}
	return nil
}

// Count returns the number of tuples that satisfy the formula, in linear time.
func (q *Query) Count(ctx context.Context) (count int64, err error) {
	defer abort.Catch(&err)
	if len(q.vars) <= 1 {
		return int64(q.selectionOrTruth(ctx).Count()), nil
	}
	count = q.lister(ctx).count(ctx)
	if count == math.MaxInt64 {
		return 0, errors.New("the number of tuples does not fit in 64 bits")
	}
	return count, nil
}

func (q *Query) lister(ctx context.Context) *lister {
	if len(q.vars) > maxVariables {
		abort.If(fmt.Errorf("a formula with sets or order may have %d free variables, not %d", maxVariables, len(q.vars)))
	}
	m, err := q.built(ctx)
	abort.If(err)
	return newLister(m, len(q.vars), q.named)
}

// selectionOrTruth is selection, where a true sentence selects element 0.
func (q *Query) selectionOrTruth(ctx context.Context) bitset.Set {
	if len(q.vars) == 0 {
		anywhere, err := Compile(q.document.Structure(), q.formula, []logic.Var{"'"}, q.label)
		abort.If(err)
		return bitset.Of([]bool{anywhere.selectionOrTruth(ctx).Has(0)})
	}
	chosen, err := q.selection(ctx)
	abort.If(err)
	return chosen
}
