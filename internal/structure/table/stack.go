package table

import (
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/structure/schema"
)

// AddConstants gives all rows the same value in each of some columns that t lacks.
func (t *Table) AddConstants(names, values []string) {
	for i, name := range names {
		c := &Column{Name: name, Storage: schema.AsText, Loose: true}
		for range t.Len() {
			c.Add(values[i])
		}
		if t.Column(name) == nil {
			t.Columns = append(t.Columns, c)
		}
	}
}

// HaveSameColumns reports whether the tables' columns have the same names.
func HaveSameColumns(tables []*Table) bool {
	return lists.All(tables, func(t *Table) bool { return slices.Equal(namesOf(t.Columns), namesOf(tables[0].Columns)) })
}

// Stack returns one table with the rows of all parts, which it empties. A column
// that a part lacks is missing in its rows.
func Stack(name, file string, parts []*Table) (*Table, error) {
	whole, rows := &Table{Name: name, File: file, noHeader: parts[0].noHeader, decimalMark: parts[0].decimalMark}, 0
	for _, part := range parts {
		added, column := part.Len(), indexByName(whole.Columns, columnName)
		if mayLackHeader(part, whole) {
			return nil, option.Errorf("%s: its header differs from that of the parts before; "+
				"if they have none, give {Header no}", part.File)
		}
		for _, c := range part.Columns {
			stacked := column(c.Name)
			if stacked == nil {
				stacked = &Column{Name: c.Name, unnamed: c.unnamed}
				whole.Columns = append(whole.Columns, stacked)
			}
			if !stacked.hasValues() {
				stacked.Kind, stacked.Storage, stacked.Loose = c.Kind, c.Storage, c.Loose
			} else if stacked.Kind != c.Kind && c.hasValues() {
				return nil, fmt.Errorf("%s: %s holds another kind of value than in the parts before", part.File, c.Name)
			}
			stacked.PadTo(rows)
			for row := range added {
				stacked.AddFrom(&c.List, row)
			}
			c.Clear()
		}
		rows += added
	}
	for _, c := range whole.Columns {
		c.PadTo(rows)
	}
	return whole, nil
}

// PadTo adds NULLs until c has that many rows.
func (c *Column) PadTo(rows int) {
	for c.Len() < rows {
		c.AddNull()
	}
}

func (c *Column) hasValues() bool {
	for range c.values() {
		return true
	}
	return false
}

// mayLackHeader reports whether the names of a part of text may be its first row. Each of the two tables then lacks
// the other's first column.
func mayLackHeader(part, whole *Table) bool {
	if len(part.Columns) == 0 || len(whole.Columns) == 0 || !part.Columns[0].Loose {
		return false
	}
	return whole.Column(part.Columns[0].Name) == nil && part.Column(whole.Columns[0].Name) == nil
}
