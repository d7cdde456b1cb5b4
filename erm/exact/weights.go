package exact

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"folearn/gaifman"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"github.com/cockroachdb/apd/v3"
)

// With arbitrary weights every example would be a type of its own. So exact
// learning in FOWA sees weights through a finite set of tests with one free
// variable, which are computed once and then read as unary relations.

// WeightTestsSection names a section whose presence says that a structure
// already holds the relations of WeightTests.
const WeightTestsSection = "weight tests"

// quartileSample is about the most elements from which quartiles are taken.
const quartileSample = 4096

// quantity is a number that some elements x have.
type quantity struct {
	name   string
	term   logic.Term
	rest   logic.Term // of a sum over neighbours: the same over all others
	owners iter.Seq[structure.Element]
	count  int // of owners
}

// WeightTests returns the tests through which exact learning in FOWA sees the
// numbers of s. They depend on no example. The quantities are each number that
// is no atom, and each sum of a number over the neighbours or the facts of one
// binary relation, both ways unless it is symmetric. Each is compared with its three
// quartiles, and each sum over neighbours with the sum over all other elements.
func WeightTests(ctx context.Context, s *structure.Structure) (tests []logic.Definition, err error) {
	x := []logic.Var{"x"}
	for _, q := range quantities(s) {
		values, err := q.sample(ctx, s)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(values, func(d *apd.Decimal) bool { return !d.IsZero() }) {
			continue
		}
		previous := values[0]
		for quartile := 1; quartile <= 3; quartile++ {
			value := values[quartile*len(values)/4]
			if value.Cmp(previous) == 0 {
				continue
			}
			bound, err := logic.FromDecimal(value)
			if err != nil {
				return nil, err
			}
			previous = value
			body := logic.Compare{Op: logic.Ge, Left: q.term, Right: bound}
			tests = append(tests, logic.Definition{Name: fmt.Sprintf("%s_from_%s", q.name, bound), Vars: x, Body: body})
		}
		if q.rest != nil {
			body := logic.Compare{Op: logic.Le, Left: q.term, Right: q.rest}
			tests = append(tests, logic.Definition{Name: q.name + "_at_most_rest", Vars: x, Body: body})
		}
	}
	return tests, nil
}

func quantities(s *structure.Structure) (list []quantity) {
	for _, a := range s.Attributes() {
		if a.Kind() != structure.Number {
			continue
		}
		isName := a.Relation() == nil && namesElements(s, a)
		if a.Relation() == nil && !isName && !gaifman.IsAtomic(a) {
			term := logic.Attr{Name: a.Name(), Args: logic.Terms("x")}
			list = append(list, quantity{name: a.Name(), term: term, owners: owners(a), count: a.Len()})
		}
		for _, r := range s.Relations() {
			if r.Arity() != 2 || a.Relation() != nil && a.Relation().Index() != r.Index() {
				continue
			}
			list = append(list, sumAlong(a, r, 0))
			if !isName && !r.Symmetric() { // a Prolog number in first place names the subject of the fact
				list = append(list, sumAlong(a, r, 1))
			}
		}
	}
	return list
}

// sumAlong is the sum of a over the facts of r that have x at a position, or over their other ends.
func sumAlong(a *structure.Attribute, r *structure.Relation, position int) quantity {
	args, word := logic.Terms("x", "z"), "over"
	if position == 1 {
		args, word = logic.Terms("z", "x"), "into"
	}
	q := quantity{
		name:   fmt.Sprintf("sum_%s_%s_%s", a.Name(), word, r.Name()),
		owners: r.Elements(position), count: r.Distinct(position),
	}
	z, fact := []logic.Var{"z"}, logic.Atom{Relation: r.Name(), Args: args}
	weight := logic.Attr{Name: a.Name(), Args: args}
	if a.Relation() == nil {
		weight.Args = logic.Terms(z...)
		q.rest = logic.Sum{Vars: z, Weight: weight, Body: logic.Not{Body: fact}}
	}
	q.term = logic.Sum{Vars: z, Weight: weight, Body: fact}
	return q
}

func owners(a *structure.Attribute) iter.Seq[structure.Element] {
	return func(yield func(structure.Element) bool) {
		for e := range a.All() {
			if !yield(e) {
				return
			}
		}
	}
}

// namesElements reports whether each value of a is its element's name, as with
// the numbers of a Prolog file.
func namesElements(s *structure.Structure, a *structure.Attribute) bool {
	for e, code := range a.All() {
		name, _, err := apd.NewFromString(s.Name(e))
		if err != nil || name.Form != apd.Finite || name.Cmp(a.Decimal(code)) != 0 {
			return false
		}
	}
	return true
}

// sample returns the sorted values of q at evenly spaced owners.
func (q quantity) sample(ctx context.Context, s *structure.Structure) (values []*apd.Decimal, err error) {
	measure, err := eval.CompileTerm(s, q.term, []logic.Var{"x"})
	if err != nil {
		return nil, err
	}
	seen, step := 0, 1+q.count/quartileSample
	for e := range q.owners {
		seen++
		if seen%step != 0 {
			continue
		}
		value, err := measure.Value(ctx, []structure.Element{e})
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	slices.SortFunc(values, (*apd.Decimal).Cmp)
	return values, nil
}

// withWeightTests returns s with the tests as relations, and those that it had
// to compute. If ctx is cancelled it returns s as it is.
func withWeightTests(ctx context.Context, s *structure.Structure) (*structure.Structure, []logic.Definition, error) {
	if s.Section(WeightTestsSection) != nil {
		return s, nil, nil
	}
	tested := s
	tests, err := WeightTests(ctx, s)
	if err == nil {
		tested, err = eval.Define(ctx, s, tests...)
	}
	if ctx.Err() != nil {
		return s, nil, nil
	}
	return tested, tests, err
}
