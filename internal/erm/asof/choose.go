package asof

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/suggest"
	"folearn/structure"
	"folearn/structure/schema"
)

// The choices of an as-of time that are neither a column nor a date.
const (
	// Automatic takes the date in the examples' rows that the data shows to be one, if any.
	Automatic = ""
	// None lets examples see everything.
	None = "none"
)

const (
	// nearlyAll is the share of the examples that must have an as-of date, and the share of
	// the rows that lie after a date of joining.
	nearlyAll = 0.95
	// fewRows is the most rows of a table that only sorts others into classes.
	fewRows = 32
	// A survey looks at so many examples, and at so many rows of each.
	surveyedExamples, surveyedRows = 1000, 1000
)

// Examples are the tuples for which a cut-off is chosen.
type Examples struct {
	Arity  int
	Tuples []structure.Element // one after another
	// Dated says that each brings its own time.
	Dated bool
	// Needed says that some date of their rows must serve, even if it would hide nothing.
	Needed bool
}

// chooser works out the cut-off for some examples.
type chooser struct {
	*Cutoff
	structure *structure.Structure
	schema    *schema.Schema
	examples  Examples
}

// Choose returns the cut-off that choice asks for: a column, an ISO date, [Automatic]
// or [None]. It returns nil if the examples are to see everything.
func Choose(s *structure.Structure, examples Examples, choice string) (*Cutoff, error) {
	if strings.EqualFold(choice, None) {
		return nil, nil
	}
	tables, err := schema.Of(s)
	if err != nil {
		return nil, err
	}
	c := chooser{Cutoff: &Cutoff{Name: "as_of"}, structure: s, schema: tables, examples: examples}
	for s.Attribute(c.Name) != nil {
		c.Name += "_"
	}
	for column := range examples.Arity {
		c.Subjects = append(c.Subjects, c.tableOfColumn(column))
	}
	timeline, err := TimelineOf(s, c.Subjects...)
	if err != nil {
		return nil, err
	}
	c.Timeline = *timeline
	switch date, err := structure.ParseDate(choice); {
	case err == nil:
		return c.On(date), nil
	case choice != Automatic:
		return c.named(choice)
	case examples.Dated:
		return c.Cutoff, nil
	}
	return c.automatic()
}

// tableOfColumn returns the table of the first example's element in a column, or "".
func (c chooser) tableOfColumn(column int) string {
	if len(c.examples.Tuples) == 0 {
		return ""
	}
	if t, _ := c.schema.Row(c.structure.Name(c.examples.Tuples[column])); t != nil {
		return t.Name
	}
	return ""
}

// candidate is a date that an example's row has, or one that it refers to.
type candidate struct{ column, through string }

func (c chooser) datesOf(t *Table, through string) (dates []candidate) {
	names := c.Dates // of elements that are no rows
	if t != nil {
		names = t.Attributes
	}
	for _, name := range names {
		if a := c.structure.Attribute(name); a.Kind() == structure.Date && a.Relation() == nil {
			dates = append(dates, candidate{name, through})
		}
	}
	return dates
}

// with returns the cut-off that takes a candidate as the time.
func (c chooser) with(date candidate) *Cutoff {
	cutoff := *c.Cutoff
	cutoff.Column, cutoff.Through = date.column, date.through
	if date.through == "" {
		cutoff.Name = date.column
	}
	// If all rows have one as-of date, it is the day of a snapshot, on which they all exist.
	if t := c.tableOf(date.column); t != nil && c.structure.Attribute(date.column).Distinct() == 1 {
		snapshot := *t
		snapshot.Time = slices.DeleteFunc(slices.Clone(t.Time), func(name string) bool { return name == date.column })
		cutoff.Tables = slices.Clone(c.Tables)
		cutoff.Tables[slices.Index(c.Tables, t)] = &snapshot
	}
	return &cutoff
}

// Title names the cut-off as a user would: by TABLE.COLUMN, or by its date.
func (c *Cutoff) Title(tables *schema.Schema) string {
	if c.Date != "" {
		return c.Date
	}
	if t, column := tables.Attribute(c.Column); t != nil {
		return t.Name + "." + column.Name
	}
	return c.Column
}

func (c chooser) named(name string) (*Cutoff, error) {
	subject := c.Table(c.Subjects[0])
	dates := c.datesOf(subject, "")
	if subject != nil {
		for _, r := range subject.References {
			dates = append(dates, c.datesOf(c.Table(r.Table), r.Relation)...)
		}
	}
	var titles []string
	for _, date := range dates {
		title := c.with(date).Title(c.schema)
		isNamed := func(spelling string) bool { return strings.EqualFold(spelling, name) }
		if isNamed(title) || isNamed(date.column) || isNamed(title[strings.LastIndex(title, ".")+1:]) {
			return c.with(date), nil
		}
		titles = append(titles, title)
	}
	return nil, fmt.Errorf("the as-of time %q is neither a date such as 2024-01-31, nor a column of dates "+
		"in the examples' rows or in those that they refer to%s", name, suggest.Hint(name, slices.Values(titles)))
}

func (c chooser) automatic() (*Cutoff, error) {
	subject := c.Table(c.Subjects[0])
	if subject == nil || c.examples.Arity > 1 {
		return nil, nil
	}
	dates := c.datesOf(subject, "")
	if len(subject.Time) > 0 {
		dates = slices.DeleteFunc(dates, func(date candidate) bool {
			return !slices.Contains(subject.Time, date.column)
		})
	}
	for _, r := range subject.References {
		if relation := c.structure.Relation(r.Relation, 2); r.Belongs && relation != nil && !isClass(relation) {
			dates = append(dates, c.datesOf(c.Table(r.Table), r.Relation)...)
		}
	}
	var chosen []*Cutoff
	var titles []string
	for _, date := range dates {
		cutoff := c.with(date)
		found, err := c.survey(cutoff)
		if err != nil {
			return nil, err
		}
		comesFirst := float64(found.hidden) >= nearlyAll*float64(found.rows) && found.rows > 0
		isUseful := found.rows > 0 || c.examples.Needed
		if isUseful && !comesFirst && float64(found.dated) >= nearlyAll*float64(found.examples) {
			chosen, titles = append(chosen, cutoff), append(titles, cutoff.Title(c.schema))
		}
	}
	switch len(chosen) {
	case 0:
		return nil, nil
	case 1:
		return chosen[0], nil
	}
	return nil, &AmbiguousError{titles}
}

// AmbiguousError says that several columns could be the examples' as-of time.
type AmbiguousError struct{ Columns []string }

func (e *AmbiguousError) Error() string {
	return "each of " + strings.Join(e.Columns, " and ") + " could be the time at which a label is to be predicted"
}
