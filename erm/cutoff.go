package erm

import (
	"errors"
	"fmt"
	"slices"

	"folearn/internal/erm/asof"
	"folearn/structure"
	"folearn/structure/schema"
)

// ErrNoDate says that a model needs the time of each tuple, and got none.
var ErrNoDate = asof.ErrNoDate

// inTime returns the examples with views that end at their dates.
func (m *Model) inTime(s *structure.Structure, examples labelled) labelled {
	if m.Cutoff == nil {
		return examples
	}
	past := m.Cutoff.Past(s, m.Schema)
	past.Defined = m.Cutoff.Dated(m.Schema, m.unstored())
	examples.view = examples.view.WithPast(past, examples.elements, examples.dates)
	return examples
}

// forDates returns a copy of m that takes the times which the tuples bring, if any.
func (m *Model) forDates(s *structure.Structure, tuples labelled) (_ *Model, err error) {
	dated := *m
	switch {
	case tuples.dates == nil || m.DateColumn != "":
	case m.Cutoff != nil:
		dated.Cutoff = new(*m.Cutoff)
		dated.Cutoff.Column, dated.Cutoff.Through, dated.Cutoff.Date = "", "", ""
	case m.handwritten:
		examples := asof.Examples{Arity: len(m.Variables), Tuples: tuples.elements, Dated: true}
		err = dated.chooseCutoff(s, examples, asof.Automatic)
	default:
		err = errNoCutoff
	}
	return &dated, err
}

var errNoCutoff = errors.New("the model was learned with no as-of time, and sees all rows; fit it again with one")

func (m *Model) chooseCutoff(s *structure.Structure, examples asof.Examples, choice string) (err error) {
	if m.Schema, err = schema.Of(s); err != nil {
		return err
	}
	m.Cutoff, err = asof.Choose(s, examples, choice)
	if m.Cutoff == nil || slices.Contains(m.Cutoff.Subjects, "") {
		return err
	}
	m.Sorts = nil // the cut-off is for rows of these tables only
	for _, table := range m.Cutoff.Subjects {
		m.Sorts = append(m.Sorts, Sort{{Relation: table, Arity: 1, Argument: 1}})
	}
	return nil
}

// asOfTheirTimes is inTime for tuples that are to be labelled, which must all have a time.
func (m *Model) asOfTheirTimes(s *structure.Structure, tuples labelled) (labelled, error) {
	m, err := m.forDates(s, tuples)
	if err != nil || m.Cutoff == nil {
		return tuples, err
	}
	timeOf, err := m.Cutoff.Times(s)
	switch {
	case err != nil:
		return tuples, err
	case timeOf == nil && tuples.dates == nil:
		return tuples, ErrNoDate
	case timeOf != nil:
		tuples.dates = make([]int64, 0, len(tuples.elements)/len(m.Variables))
		for tuple := range slices.Chunk(tuples.elements, len(m.Variables)) {
			date, ok := timeOf(tuple[0])
			if !ok {
				name := s.Name(tuple[0])
				return tuples, fmt.Errorf("%s has no date in %s, as of which the model predicts", name, m.AsOf())
			}
			tuples.dates = append(tuples.dates, date)
		}
	}
	return m.inTime(s, tuples), nil
}

// AsOf names the time as of which the model predicts: TABLE.COLUMN, a date, or the
// column of dates in a file of examples. It is empty if the model sees everything.
func (m *Model) AsOf() string {
	switch {
	case m.Cutoff == nil:
		return ""
	case m.Cutoff.NeedsDates():
		return m.DateColumn
	}
	return m.Cutoff.Title(m.Schema)
}

// SetAsOf makes the model label each tuple as of a time. A learned model takes an ISO
// date, and only if it has a cut-off. A typed one also takes a column, as [Options.AsOf]
// does, and finds its tables by the sample, which is one tuple of elements of s.
func (m *Model) SetAsOf(s *structure.Structure, sample []structure.Element, choice string) error {
	if m.handwritten {
		return m.chooseCutoff(s, asof.Examples{Arity: len(m.Variables), Tuples: sample}, choice)
	}
	date, err := structure.ParseDate(choice)
	switch {
	case m.Cutoff == nil:
		return errNoCutoff
	case err != nil:
		return fmt.Errorf("a saved model takes a date such as 2024-01-31 as its as-of time, not %q", choice)
	}
	m.Cutoff = m.Cutoff.On(date)
	return nil
}

// WithGuards returns a model that gives the same labels with no cut-off, because its
// formulas say themselves what is in view. It fails with [ErrNoDate] if tuples
// must bring their times.
func (m *Model) WithGuards() (*Model, error) {
	if m.Cutoff == nil {
		return m, nil
	}
	if m.Card != nil {
		return m.guardCard()
	}
	guarded := *m
	formulas, definitions, err := m.Cutoff.Write(m.Schema, m.Variables, m.Definitions, m.formulas()...)
	if err != nil {
		return nil, err
	}
	guarded.Cutoff, guarded.Definitions, guarded.Rules = nil, definitions, slices.Clone(m.Rules)
	for i, f := range formulas {
		guarded.Rules[i].Formula = f
	}
	return &guarded, nil
}

// guardedOnAnyDay is WithGuards for those who ask only what the guards read, which no day changes.
func (m *Model) guardedOnAnyDay() (*Model, error) {
	dated := *m
	if m.Cutoff.NeedsDates() {
		dated.Cutoff = m.Cutoff.On(0)
	}
	return dated.WithGuards()
}
