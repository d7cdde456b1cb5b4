package asof

import (
	"errors"
	"fmt"
	"slices"

	"folearn/logic"
	"folearn/structure"
)

// Cutoff says what an example may see: its own row, the parts of that row, the rows
// that it refers to, and whatever else is dated before the example's time.
type Cutoff struct {
	// Column, if set, is the date that holds an example's time. It lies in the row of the
	// example's first element, or in the row to which that refers by the relation Through.
	Column  string `json:"column,omitempty"`
	Through string `json:"through,omitempty"`
	// Date, if set, is the time of all examples. With neither, each example brings its own.
	Date string `json:"date,omitempty"`
	// Name is what formulas call the time: Name(x1).
	Name string `json:"name"`
	// Subjects has the table of each element of an example, or "" if it has none.
	Subjects []string `json:"subjects"`

	// Labels are the unary relations that hold labels of examples. Each label is
	// known once Horizon days have passed since its example's time.
	Labels  []string `json:"labels,omitempty"`
	Horizon int      `json:"horizon,omitempty"`

	Timeline
}

// ErrNoDate says that a cut-off needs a date for each tuple, and has none.
var ErrNoDate = errors.New("the model takes the time of each example from a column of dates in the file of examples")

// NeedsDates reports whether each example must bring its own time. It accepts nil.
func (c *Cutoff) NeedsDates() bool { return c != nil && c.Column == "" && c.Date == "" }

// On returns a copy of c that puts every example on the given day.
func (c *Cutoff) On(date int64) *Cutoff {
	on := *c
	on.Date = structure.FormatDate(date)
	return &on
}

// Check returns an error if c, which came from a file, is inconsistent.
func (c *Cutoff) Check(arity int) error {
	if c.Name == "" || len(c.Subjects) != arity || slices.Contains(c.Tables, nil) {
		return errors.New("its cut-off in time is damaged")
	}
	if _, err := structure.ParseDate(c.Date); c.Date != "" && err != nil {
		return err
	}
	settled := map[string]bool{}
	for range c.Tables {
		for _, t := range c.Tables {
			isOpen := func(r Reference) bool { return r.Belongs && !settled[r.Table] }
			settled[t.Name] = !slices.ContainsFunc(t.References, isOpen)
		}
	}
	if t := c.find(func(t *Table) bool { return !settled[t.Name] }); t != nil {
		return fmt.Errorf("the rows of %s take their time from nowhere", t.Name)
	}
	return nil
}

// stored returns the term for the time of the example whose first element is subject,
// as the structure holds it, or nil if there is no Column.
func (c *Cutoff) stored(subject logic.Term) logic.Term {
	const row = logic.Var("row")
	switch {
	case c.Column == "":
		return nil
	case c.Through == "":
		return logic.Attr{Name: c.Column, Args: []logic.Term{subject}}
	}
	return logic.Aggregate{
		Op: logic.Max, Vars: []logic.Var{row},
		Value: logic.Attr{Name: c.Column, Args: logic.Terms(row)},
		Body:  logic.Atom{Relation: c.Through, Args: []logic.Term{subject, row}},
	}
}

// Times returns the test that finds the time of an example by its first element, or
// nil if examples bring their own.
func (c *Cutoff) Times(s *structure.Structure) (func(structure.Element) (int64, bool), error) {
	if c.Date != "" {
		date, err := structure.ParseDate(c.Date)
		return func(structure.Element) (int64, bool) { return date, true }, err
	}
	if c.Column == "" {
		return nil, nil
	}
	column, through := s.Attribute(c.Column), s.Relation(c.Through, 2)
	lacksReference := c.Through != "" && through == nil
	switch {
	case column == nil || column.Kind() != structure.Date || lacksReference:
		return nil, fmt.Errorf("the data lacks the dates of %s, as of which the model predicts", c.Column)
	case through == nil:
		return column.Code, nil
	}
	return func(e structure.Element) (int64, bool) {
		if parent, ok := parentOf(through, e); ok {
			return column.Code(parent)
		}
		return 0, false
	}, nil
}

// parentOf returns the row to which e refers. The reference is nil if the data lacks it.
func parentOf(reference *structure.Relation, e structure.Element) (structure.Element, bool) {
	if reference == nil {
		return 0, false
	}
	facts := reference.At(0, e)
	if facts.Len() == 0 {
		return 0, false
	}
	return reference.Element(facts.Get(0), 1), true
}
