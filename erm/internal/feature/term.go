package feature

import (
	"math"

	"folearn/erm/internal/ground"
	"folearn/logic"
)

// IsMissing returns the formula that a term has no value.
func IsMissing(a *Feature) *Feature {
	return finish(&Feature{Op: Missing, Table: a.Table, Args: []*Feature{a}})
}

// Literal writes one of the values of a term as a number, a text, a date or a name.
func (f *Feature) Literal(value float64) logic.Term {
	if f.Unit == Tally {
		return number(value)
	}
	test := &Feature{Args: []*Feature{f}, Number: value}
	return newWriter(f.Table).comparison(test).(logic.Compare).Right
}

// Term writes a term of the root table, and counts the atoms that it takes. A value at the
// far end of a reference is the greatest of the one that is there. The term is nil where
// the logic cannot say that, and only formulas about it can be written.
func (f *Feature) Term() (term logic.Term, atoms int) {
	w := newWriter(f.Table)
	var vars []logic.Var
	var references []logic.Formula
	for len(w.ready(f.Terms)) > 0 {
		more, atom := w.bind(w.ready(f.Terms)[0])
		vars, references = append(vars, more...), append(references, atom)
	}
	term = w.term(f)
	if references != nil {
		term = logic.Aggregate{Op: logic.Max, Vars: vars, Value: term, Body: logic.Conjoin(references...)}
	}
	term = logic.MapChildren(term, func(child logic.Node) logic.Node {
		if body, ok := child.(logic.Formula); ok {
			return logic.Simplify(body)
		}
		return child
	}).(logic.Term)
	isStrict := len(f.strictTerms()) == len(f.Terms)
	canLookUp := f.IsNumeric() && isStrict && vars != nil && Sums(f.Table.World.Problem)
	if f.Unit == Element || references != nil && !canLookUp {
		return nil, logic.Size(term)
	}
	return logic.Renumber(logic.Missing{Term: term}).(logic.Missing).Term, logic.Size(term)
}

// NewTally returns a count whose values were computed elsewhere. Whoever makes it must also
// write it, and any formula about it.
func NewTally(t *ground.Table, id uint64, values []float64, bits float32) *Feature {
	return &Feature{Op: Given, Unit: Tally, Table: t, ID: id, Bits: bits, values: values, summary: summarise(values)}
}

// Dictionary returns the distinct values of a term whose values are codes: a text or an element.
func (f *Feature) Dictionary() *ground.Dictionary[int64] {
	codes := make([]int64, f.Table.Rows)
	for row, code := range f.Values() {
		codes[row] = int64(code)
		if math.IsNaN(code) {
			codes[row] = ground.NoCode
		}
	}
	return ground.NewDictionary(codes, ground.NoCode)
}
