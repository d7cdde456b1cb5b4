// Package asof lets an example see only what was known before its time.
//
// A [Timeline] says when each row of a database came to be. A [Cutoff] adds where
// an example's time is found. It filters the joins of a learner, and writes the
// same conditions into a formula for the evaluator and the exports.
package asof

import (
	"slices"

	"folearn/structure"
	"folearn/structure/schema"
)

// Timeline says when rows and values became known. It names columns in full, as Table_column.
type Timeline struct {
	Tables []*Table `json:"tables,omitempty"`
	// Dates are the attributes that have no value until the day that they hold.
	Dates []string `json:"dates,omitempty"`
	// Days and Months are the attributes whose dates stand for a whole day or month.
	Days   []string `json:"days,omitempty"`
	Months []string `json:"months,omitempty"`
}

// Table says where the rows of a table have their time from.
type Table struct {
	Name string `json:"name"`
	// Link says that the rows are the facts of the relation Name, and no elements.
	Link bool `json:"link,omitempty"`
	// Time lists the dates of which the earliest is a row's time. Without any, a row
	// has the latest time of the rows that it belongs to, or else was always there.
	Time       []string    `json:"time,omitempty"`
	References []Reference `json:"references,omitempty"`
	Attributes []string    `json:"attributes,omitempty"`
	// MostUndated says that most rows lack their time, and so are in no view. It is not stored.
	MostUndated bool `json:"-"`
}

// Reference is a foreign key, or an argument of a link table.
type Reference struct {
	Relation string `json:"relation,omitempty"` // empty in a link table
	Table    string `json:"table"`
	// Belongs says that a row takes its time from the one that it refers to.
	Belongs bool `json:"belongs,omitempty"`
}

// IsTimed reports whether the rows have a time. It accepts nil.
func (t *Table) IsTimed() bool {
	belongs := func(r Reference) bool { return r.Belongs }
	return t != nil && (len(t.Time) > 0 || slices.ContainsFunc(t.References, belongs))
}

// Table returns the table with that name, or nil.
func (l *Timeline) Table(name string) *Table {
	return l.find(func(t *Table) bool { return t.Name == name })
}

func (l *Timeline) find(test func(*Table) bool) *Table {
	if i := slices.IndexFunc(l.Tables, test); i >= 0 {
		return l.Tables[i]
	}
	return nil
}

// tableOf returns the table that has an attribute, or nil.
func (l *Timeline) tableOf(attribute string) *Table {
	return l.find(func(t *Table) bool { return slices.Contains(t.Attributes, attribute) })
}

// reference returns the foreign key behind a relation, and the table that has it or nil.
func (l *Timeline) reference(relation string) (*Table, Reference) {
	for _, t := range l.Tables {
		for _, r := range t.References {
			if r.Relation == relation && !t.Link {
				return t, r
			}
		}
	}
	return nil, Reference{}
}

// TimelineOf works out the times of the rows of s, for examples that are rows of the tables
// subjects, or else of the target's. Outside tables, a fact has the time of its earliest date.
func TimelineOf(s *structure.Structure, subjects ...string) (*Timeline, error) {
	tables, err := schema.Of(s)
	if err != nil || tables == nil {
		return timelineOfFacts(s), err
	}
	if subjects == nil && tables.Target != nil {
		subjects = []string{tables.Target.Table}
	}
	l := new(Timeline)
	for _, t := range tables.Tables {
		l.add(s, t)
	}
	for i, t := range l.Tables {
		described := tables.Tables[i]
		if len(t.Time) == 0 || described.HasTime || !mostLack(s, described, t.Time) {
			continue
		}
		if l.mayShowUndated(t, subjects) {
			t.Time = nil
		} else {
			t.MostUndated = true
		}
	}
	settled := map[*Table]bool{}
	for _, t := range l.Tables {
		l.inherit(t, tables, settled)
	}
	return l, nil
}

// mostLack reports whether each of the dates is missing in most rows of a table, as that of a cancellation is.
func mostLack(s *structure.Structure, t *schema.Table, dates []string) bool {
	rows := s.Relation(t.Name, t.Arity())
	return rows != nil && !slices.ContainsFunc(dates, func(date string) bool {
		return 2*s.Attribute(date).Len() >= rows.Len()
	})
}

// mayShowUndated reports whether it tells nothing about a label that a row of t exists. That is so for the examples,
// for the rows that they refer to, and for things such as products, which other rows refer to.
//
// Any other row, such as a refund, may give an outcome away just by being there. If only the future ones were
// hidden, the gap would give it away, so those without a date must be hidden too.
func (l *Timeline) mayShowUndated(t *Table, subjects []string) bool {
	if len(t.References) == 0 || l.isOnPath(subjects, t) {
		return true
	}
	refersToIt := func(other *Table) bool { return other != t && l.paths(other.Name, t.Name) != nil }
	isAbove := func(other *Table) bool { return l.isOnPath(subjects, other) && l.paths(t.Name, other.Name) != nil }
	return slices.ContainsFunc(l.Tables, refersToIt) && !slices.ContainsFunc(l.Tables, isAbove)
}

// isOnPath reports whether a row of t can be an example, or one that an example refers to.
func (l *Timeline) isOnPath(subjects []string, t *Table) bool {
	return slices.ContainsFunc(subjects, func(subject string) bool {
		return subject == t.Name || l.paths(subject, t.Name) != nil
	})
}

func timelineOfFacts(s *structure.Structure) *Timeline {
	l := new(Timeline)
	for _, a := range s.Attributes() {
		if a.Kind() == structure.Date {
			l.Dates = append(l.Dates, a.Name())
			l.addPeriod(a.Name(), a)
		}
	}
	for _, r := range s.Relations() {
		t := &Table{Name: r.Name(), Link: true}
		for _, w := range r.Weights() {
			t.Attributes = append(t.Attributes, w.Name())
			if w.Kind() == structure.Date {
				t.Time = append(t.Time, w.Name())
			}
		}
		if t.IsTimed() {
			l.Tables = append(l.Tables, t)
		}
	}
	return l
}

// add describes a table by its own columns.
func (l *Timeline) add(s *structure.Structure, described *schema.Table) {
	t := &Table{Name: described.Name, Link: described.Link}
	l.Tables = append(l.Tables, t)
	for _, r := range described.References {
		t.References = append(t.References, Reference{Relation: r.Full, Table: r.Table})
	}
	for _, c := range described.Columns {
		a := s.Attribute(c.Full)
		if a == nil {
			continue
		}
		t.Attributes = append(t.Attributes, c.Full)
		if a.Kind() != structure.Date {
			continue
		}
		l.addPeriod(c.Full, a)
		if !c.Planned {
			l.Dates = append(l.Dates, c.Full)
		}
		isTime := !c.Planned
		if described.HasTime {
			isTime = slices.Contains(described.Time, c.Name)
		}
		if isTime {
			t.Time = append(t.Time, c.Full)
		}
	}
}

// inherit lets a table without a date belong to the timed tables that it refers to.
// A cycle of references ends at the table where it began.
func (l *Timeline) inherit(t *Table, tables *schema.Schema, settled map[*Table]bool) {
	if _, met := settled[t]; met || len(t.Time) > 0 {
		settled[t] = settled[t] || len(t.Time) > 0
		return
	}
	settled[t] = false
	described := tables.Table(t.Name)
	for i, r := range described.References {
		parent := l.Table(r.Table)
		l.inherit(parent, tables, settled)
		isChosen := !described.HasTime || slices.Contains(described.Time, r.Columns[0])
		t.References[i].Belongs = isChosen && settled[parent] && parent.IsTimed()
	}
	settled[t] = true
}

// LongestPath is the most references that are followed from an example to the rows in its view.
const LongestPath = 4

// paths returns the chains of references from one table to another that use none twice.
func (l *Timeline) paths(from, to string) (found [][]Reference) {
	var follow func(table *Table, path []Reference)
	follow = func(table *Table, path []Reference) {
		if table == nil || len(path) == LongestPath {
			return
		}
		for _, r := range table.References {
			if slices.Contains(path, r) {
				continue
			}
			longer := append(slices.Clip(path), r)
			if r.Table == to {
				found = append(found, longer)
			}
			follow(l.Table(r.Table), longer)
		}
	}
	follow(l.Table(from), nil)
	return found
}
