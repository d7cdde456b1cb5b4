// Package table turns tables into a structure, as package schema describes.
//
// A reader fills a [Database] with cells. [Describe] works out what the source
// does not declare: keys, foreign keys, link tables and the kinds of the columns.
// [Build] then makes the structure. Delimited text is read here, and other
// formats by packages of their own.
package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/structure/schema"
)

// MaxOmitted bounds the cells that a file may leave out. They cost the file nothing, but take memory.
const MaxOmitted = 100_000_000

// Database is a set of tables as a reader found them.
type Database struct {
	Source string // the format's name, for the schema
	// Exact says that SQL will be run against the source, so a key is only ever
	// read as it is stored. Otherwise the keys 3 and 3.0 are the same.
	Exact bool
	// Partial says that the tables hold only some of their rows. Nothing is
	// inferred from them, and a foreign key without its row is no fault.
	Partial bool
	// Consume lets Build free the cells that it has stored, which leaves only the
	// tables' names and lines.
	Consume bool
	Tables  []*Table
	Notes   []string
}

// Notef adds a note.
func (db *Database) Notef(format string, args ...any) {
	db.Notes = append(db.Notes, fmt.Sprintf(format, args...))
}

// LeaveOut notes the parts of a source that are not read, if there are any.
func (db *Database) LeaveOut(file string, parts []string) {
	if len(parts) > 0 {
		db.Notef("%s: left out: %s", file, abridged(parts))
	}
}

// abridged lists names for a message, or the first of many.
func abridged(names []string) string {
	const most = 12
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Table is a named list of columns of one length.
type Table struct {
	Name    string
	Path    []string // see schema.Table
	File    string   // what messages call the source
	Columns []*Column
	Lines   []int32 // of each row in File, if that has lines or numbered rows

	Key        []string            // as declared
	RowID      []*Column           // hidden columns that identify a row
	References []*schema.Reference // as declared; an empty To means the key

	freedRows   int  // the number of rows, once Build has freed some cells
	noHeader    bool // the columns were named c1, c2, ...
	decimalMark byte // the one that the file's separator suggests, or 0
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 || t.freedRows > 0 {
		return t.freedRows
	}
	return t.Columns[0].Len()
}

// Column returns the column with that name in any letter case, or nil.
func (t *Table) Column(name string) *Column { return findByName(t.Columns, name, columnName) }

func (t *Table) columns(names []string) []*Column { return lists.Map(names, t.Column) }

func columnName(c *Column) string { return c.Name }

func namesOf(columns []*Column) []string { return lists.Map(columns, columnName) }

// Table returns the table with that name in any letter case, or nil.
func (db *Database) Table(name string) *Table { return findByName(db.Tables, name, tableName) }

func tableName(t *Table) string { return t.Name }

// findByName returns the item with that name, or else one that differs in letter case, or nil.
func findByName[T any](items []*T, name string, nameOf func(*T) string) *T {
	i := slices.IndexFunc(items, func(item *T) bool { return nameOf(item) == name })
	if i < 0 {
		i = slices.IndexFunc(items, func(item *T) bool { return strings.EqualFold(nameOf(item), name) })
	}
	if i < 0 {
		return nil
	}
	return items[i]
}

// indexByName is findByName for many look-ups.
func indexByName[T any](items []*T, nameOf func(*T) string) func(name string) *T {
	exact, lower := map[string]*T{}, map[string]*T{}
	for _, item := range slices.Backward(items) {
		exact[nameOf(item)], lower[strings.ToLower(nameOf(item))] = item, item
	}
	return func(name string) *T { return cmp.Or(exact[name], lower[strings.ToLower(name)]) }
}

func (t *Table) allRows() []int {
	rows := make([]int, t.Len())
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// line returns a row's line in its file, or else its number.
func (t *Table) line(row int) int32 {
	if t.Lines != nil {
		return t.Lines[row]
	}
	return int32(row + 1)
}

// at says where a row is, for a message.
func (t *Table) at(row int) string {
	if t.Lines != nil {
		return fmt.Sprintf("%s:%d", t.File, t.Lines[row])
	}
	return fmt.Sprintf("%s: row %d of %s", t.File, row+1, t.Name)
}

// NameColumns makes the columns' names distinct, and names those without one by
// their position: c1, c2, ...
func (t *Table) NameColumns() {
	taken := map[string]int{}
	for i, c := range t.Columns {
		c.Name = plainName(c.Name)
		if c.Name == "" {
			c.Name, c.unnamed = positionName(i), true
		}
		c.Name = freeName(c.Name, taken)
	}
}

func plainName(name string) string { return strings.Join(strings.Fields(name), " ") }

func positionName(i int) string { return "c" + strconv.Itoa(i+1) }

// freeName returns name, with a number after it if it is taken, and takes that.
// It counts how often each name was asked for.
func freeName(name string, taken map[string]int) string {
	free := name
	for taken[free] > 0 {
		taken[name]++
		free = name + "_" + strconv.Itoa(taken[name])
	}
	taken[free] = 1
	return free
}
