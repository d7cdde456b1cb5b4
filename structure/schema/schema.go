// Package schema describes how the tables of a database became a structure:
// which table and columns stand behind each relation and attribute, and how
// their values are stored. That is enough to write a formula as SQL against the
// original tables, and to read new rows as the old ones were read.
//
// A row is an element named Table:key, and the unary relation Table holds of it.
// A foreign key is a binary relation from a row to the row that it refers to. A
// link table is one relation on the rows that it joins. Every other column is an
// attribute. A key that is missing, or matches no row, gives no fact.
package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"folearn/structure"
)

// Section is the name under which a structure keeps its Schema, as JSON.
const Section = "schema"

// Version is the format version that this release writes.
const Version = 2

// Schema describes a set of tables. The methods that look names up accept a nil Schema.
type Schema struct {
	Version int      `json:"version"`
	Source  string   `json:"source"` // csv, arff, xlsx, parquet, sql, sqlite, mysql or postgresql
	Tables  []*Table `json:"tables"`
	// Target is the column that holds the labels, if any.
	Target *Target `json:"target,omitempty"`
}

// Target names a column of a table.
type Target struct {
	Table  string `json:"table"`
	Column string `json:"column"`
}

// Table describes one table.
type Table struct {
	// Name is the table's name in formulas and in the names of its rows.
	Name string `json:"name"`
	// Path, if set, is the name to use in SQL instead: a namespace and a table.
	Path []string `json:"path,omitempty"`
	// Key lists the columns whose values name a row; see [RowName].
	Key []string `json:"key,omitempty"`
	// RowID names the rows of a database table without a Key: it lists hidden
	// columns such as rowid or ctid. With neither, rows count from 1.
	RowID []string `json:"row_id,omitempty"`
	// Link says that the rows are no elements. The relation Name then has one
	// argument per Reference, and the attributes belong to its tuples.
	Link bool `json:"link,omitempty"`
	// Inferred says that the Key was not declared.
	Inferred   bool         `json:"inferred,omitempty"`
	Columns    []*Column    `json:"columns"`
	References []*Reference `json:"references,omitempty"`
	// HasTime says that a schema file has named the columns that tell when a row came
	// to be. Time lists them: dates, or references to rows with a time. If it is
	// empty, the rows were always there.
	HasTime bool     `json:"has_time,omitempty"`
	Time    []string `json:"time,omitempty"`
}

// Symbol holds the names of a column in formulas.
type Symbol struct {
	// Full is Table_column. It is empty if formulas cannot use the column.
	Full string `json:"full,omitempty"`
	// Short is the column's own name, if that names nothing else.
	Short string `json:"short,omitempty"`
}

// Printed returns the name that the structure uses, and that people see.
func (s Symbol) Printed() string {
	if s.Short != "" {
		return s.Short
	}
	return s.Full
}

// Kind is the type of a column's values in formulas.
type Kind string

// The kinds. An ID only names rows, and is no attribute.
const (
	Number Kind = "number"
	Text   Kind = "text"
	Date   Kind = "date"
	ID     Kind = "id"
)

// Stored returns the kind of the attribute that holds such values.
func (k Kind) Stored() structure.Kind {
	switch k {
	case Number:
		return structure.Number
	case Date:
		return structure.Date
	}
	return structure.Text
}

// Storage is the type of a column's values in the source.
type Storage string

// The ways to store a value.
const (
	AsText     Storage = "text"     // also numbers and dates written as text
	AsDecimal  Storage = "decimal"  // integers and exact decimals
	AsFloat    Storage = "float"    // read as the shortest decimal that gives the same float64
	AsFloat32  Storage = "float32"  // the same for float32
	AsBoolean  Storage = "boolean"  // read as the texts true and false
	AsDate     Storage = "date"     // a date or timestamp without a zone
	AsInstant  Storage = "instant"  // a timestamp with a zone, read in UTC
	AsMoney    Storage = "money"    // read through a cast to a decimal
	AsInterval Storage = "interval" // read as a number of days, in a float64
	AsOther    Storage = "other"    // read through a cast to text
)

// Column describes one column.
type Column struct {
	Name string `json:"name"`
	Symbol
	Kind    Kind    `json:"kind"`
	Storage Storage `json:"storage"`
	// Missing lists the texts that were found to stand for no value, beside NULL.
	Missing []string `json:"missing,omitempty"`
	// Spelling is empty for plain decimals and ISO 8601 dates. Otherwise it is the
	// order of a date's parts (dmy, mdy or ymd) or a number's mark (point or comma).
	Spelling string `json:"spelling,omitempty"`
	// Truth is set for a column of truth values, which may be texts or the numbers
	// 0 and 1. It holds false and true as formulas spell them.
	Truth []string `json:"truth,omitempty"`
	// Respelled maps the cells that were found to spell a value in another way to that value.
	Respelled map[string]string `json:"respelled,omitempty"`
	// Values are the texts that a model's formula compares the column with. Others are
	// values of the training data that differ from one of them only by [Fold].
	Values []string `json:"values,omitempty"`
	Others []string `json:"others,omitempty"`
	// Planned says that the column's dates are known beforehand, as a due date is.
	Planned bool `json:"planned,omitempty"`
	// Loose says that people typed the texts, so that they were trimmed and their accents composed.
	Loose bool `json:"loose,omitempty"`
	// HasHardSpaces says that no-break spaces were found, and read as blanks.
	HasHardSpaces bool `json:"hard_spaces,omitempty"`
	// Dates tells which forms of ISO 8601 were found in a column of dates.
	Dates DateForms `json:"dates,omitempty"`
}

// DateForms is a class of ISO 8601 dates. The empty one has the usual times of day and zones.
type DateForms string

// The other classes.
const (
	PlainDays DateForms = "days" // only such as 2001-02-03
	RareDates DateForms = "rare" // some that databases misread, such as a year BC or an hour of one digit
)

// With returns the class that has f's forms and that of a valid date.
func (f DateForms) With(date string) DateForms {
	const day, minute = len("2001-02-03"), len("2001-02-03 04:05")
	if len(date) == day {
		return f
	}
	hasUsualClock := len(date) >= minute && date[minute-3] == ':' && date[day] != '+' && date[day] != '-'
	hasRareParts := strings.ContainsAny(date, ",B") || strings.Count(date, ":") > 3
	if f == RareDates || !hasUsualClock || date[4] != '-' || hasRareParts {
		return RareDates
	}
	return ""
}

// Reference describes a foreign key: Columns equal the columns To of a row of Table.
type Reference struct {
	Symbol            // empty in a link table
	Columns  []string `json:"columns"`
	Table    string   `json:"table"`
	To       []string `json:"to"`
	Inferred bool     `json:"inferred,omitempty"`
}

// Name returns the foreign key's columns, joined by underscores.
func (r *Reference) Name() string { return strings.Join(r.Columns, "_") }

// Of returns the schema that a structure keeps, or nil if it was not read from tables.
func Of(s interface{ Section(name string) []byte }) (*Schema, error) {
	data := s.Section(Section)
	if data == nil {
		return nil, nil
	}
	schema := new(Schema)
	if err := json.Unmarshal(data, schema); err != nil {
		return nil, err
	}
	return schema, nil
}

// UnmarshalJSON reads a schema, and refuses a damaged one or one of a newer version.
func (s *Schema) UnmarshalJSON(data []byte) error {
	type fields Schema
	err := json.Unmarshal(data, (*fields)(s))
	if s.Version > Version {
		return fmt.Errorf("the description of the tables has format version %d, and this release reads up to %d; "+
			"use a newer folearn", s.Version, Version)
	}
	if err != nil {
		return fmt.Errorf("the description of the tables is damaged: %w", err)
	}
	if slices.Contains(s.Tables, nil) || slices.ContainsFunc(s.Tables, s.damaged) {
		return fmt.Errorf("the description of the tables is damaged")
	}
	return nil
}

func (s *Schema) damaged(t *Table) bool {
	damagedColumn := func(c *Column) bool { return c == nil || c.Truth != nil && len(c.Truth) != 2 }
	return slices.ContainsFunc(t.Columns, damagedColumn) || slices.ContainsFunc(t.References, func(r *Reference) bool {
		return r == nil || len(r.Columns) == 0 || len(r.Columns) != len(r.To) || s.Table(r.Table) == nil
	})
}

// Table returns the table with that name, or nil.
func (s *Schema) Table(name string) *Table {
	for _, t := range s.tables() {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// IsLoneTable reports whether there is one table, whose rows do not refer to each other.
func (s *Schema) IsLoneTable() bool { return len(s.tables()) == 1 && len(s.Tables[0].References) == 0 }

func (s *Schema) tables() []*Table {
	if s == nil {
		return nil
	}
	return s.Tables
}

// Column returns the column with that name, or nil.
func (t *Table) Column(name string) *Column {
	for _, c := range t.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Identity returns the columns whose values name a row: the Key, or else the RowID.
func (t *Table) Identity() []string {
	if len(t.Key) > 0 {
		return t.Key
	}
	return t.RowID
}

// Arity returns the number of arguments of the table's relation and attributes.
func (t *Table) Arity() int {
	if t.Link {
		return len(t.References)
	}
	return 1
}

// Attribute returns the column behind the attribute with that full or short name, or nils.
func (s *Schema) Attribute(name string) (*Table, *Column) {
	for _, t := range s.tables() {
		for _, c := range t.Columns {
			if c.is(name) {
				return t, c
			}
		}
	}
	return nil, nil
}

// Reference returns the foreign key behind the binary relation with that full or
// short name, and the table that has it, or nils.
func (s *Schema) Reference(name string) (*Table, *Reference) {
	for _, t := range s.tables() {
		for _, r := range t.References {
			if r.is(name) {
				return t, r
			}
		}
	}
	return nil, nil
}

func (s Symbol) is(name string) bool { return name != "" && (s.Full == name || s.Short == name) }

// RowName returns the name of the row with the given key: the table's name, a
// colon, and the key's values with commas between. Where there are several values,
// a backslash goes before each comma and backslash in them.
func RowName(table string, key ...string) string {
	return string(AppendKey([]byte(table+":"), key...))
}

// AppendKey appends the part of a row's name that follows the colon.
func AppendKey(name []byte, key ...string) []byte {
	if len(key) == 1 {
		return append(name, key[0]...)
	}
	for i, value := range key {
		if i > 0 {
			name = append(name, ',')
		}
		for _, b := range []byte(value) {
			if b == ',' || b == '\\' {
				name = append(name, '\\')
			}
			name = append(name, b)
		}
	}
	return name
}

// Row is the inverse of [RowName]. It returns nils if name has no row's form.
func (s *Schema) Row(name string) (table *Table, key []string) {
	for _, t := range s.tables() {
		isLonger := table == nil || len(t.Name) > len(table.Name)
		if !t.Link && strings.HasPrefix(name, t.Name+":") && isLonger {
			table = t
		}
	}
	if table == nil {
		return nil, nil
	}
	rest, parts := name[len(table.Name)+1:], len(table.Identity())
	if parts <= 1 {
		return table, []string{rest}
	}
	var value []byte
	for i := 0; i < len(rest); i++ {
		if rest[i] == ',' {
			key, value = append(key, string(value)), value[:0]
			continue
		}
		if rest[i] == '\\' && i+1 < len(rest) {
			i++
		}
		value = append(value, rest[i])
	}
	key = append(key, string(value))
	if len(key) != parts {
		return nil, nil
	}
	return table, key
}
