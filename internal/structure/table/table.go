// Package table turns tables into a structure, as package schema describes.
//
// A reader fills a [Database] with cells. [Describe] works out what the source
// does not declare: keys, foreign keys, link tables and the kinds of the columns.
// [Build] then makes the structure. Delimited text is read here, and other
// formats by packages of their own.
package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/structure/schema"
)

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

	places places[Table]
}

func (db *Database) notef(format string, args ...any) {
	db.Notes = append(db.Notes, fmt.Sprintf(format, args...))
}

// LeaveOut notes the parts of a source that are not read, if there are any.
func (db *Database) LeaveOut(file string, parts []string) {
	if len(parts) > 0 {
		db.notef("%s: left out: %s", file, abridged(parts))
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

	freed    int // the number of rows, once Build has freed some cells
	places   places[Column]
	headless bool // the columns were named c1, c2, ...
	mark     byte // the decimal mark that the file's separator suggests, or 0
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 || t.freed > 0 {
		return t.freed
	}
	return t.Columns[0].Len()
}

// Column returns the column with that name in any letter case, or nil.
func (t *Table) Column(name string) *Column { return t.places.find(t.Columns, name, columnName) }

// place returns the index of the column with just that name, or -1.
func (t *Table) place(name string) int { return t.places.index(t.Columns, name, columnName) }

func columnName(c *Column) string { return c.Name }

// Table returns the table with that name in any letter case, or nil.
func (db *Database) Table(name string) *Table {
	return db.places.find(db.Tables, name, func(t *Table) string { return t.Name })
}

// places remembers where the items of a list were, by name. Unless the list has
// changed since the last call, it finds one in constant time.
type places[T any] map[string]int

// index returns the place of the item with just that name, or -1.
func (p *places[T]) index(items []*T, name string, nameOf func(*T) string) int {
	if i, ok := (*p)[name]; ok && i < len(items) && nameOf(items[i]) == name {
		return i
	}
	i := slices.IndexFunc(items, func(item *T) bool { return nameOf(item) == name })
	if i >= 0 {
		*p = make(places[T], len(items))
		for j, item := range slices.Backward(items) {
			(*p)[nameOf(item)] = j
		}
	}
	return i
}

// find returns the item with that name, or else one that differs in letter case, or nil.
func (p *places[T]) find(items []*T, name string, nameOf func(*T) string) *T {
	i := p.index(items, name, nameOf)
	if i < 0 {
		i = slices.IndexFunc(items, func(item *T) bool { return strings.EqualFold(nameOf(item), name) })
	}
	if i < 0 {
		return nil
	}
	return items[i]
}

func (t *Table) columns(names []string) []*Column {
	columns := make([]*Column, len(names))
	for i, name := range names {
		columns[i] = t.Column(name)
	}
	return columns
}

func (t *Table) columnNames() []string { return namesOf(t.Columns) }

func namesOf(columns []*Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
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
		c.Name = strings.Join(strings.Fields(c.Name), " ")
		if c.Name == "" {
			c.Name, c.unnamed = positionName(i), true
		}
		c.Name = freeName(c.Name, taken)
	}
}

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
