// Package tabletest helps to test the readers of tables.
package tabletest

import (
	"strings"
	"testing"

	"folearn/internal/structure/table"
)

// Show writes the cells of each table on one line, or else err.
func Show(db *table.Database, err error) string {
	if err != nil {
		return err.Error()
	}
	var tables []string
	for _, t := range db.Tables {
		var columns []string
		for _, c := range t.Columns {
			cells := make([]string, c.Len())
			for row := range cells {
				cells[row] = "NULL"
				if cell, ok := c.Cell(row); ok {
					cells[row] = cell
				}
			}
			columns = append(columns, strings.TrimSpace(c.Name+" "+string(c.Kind))+" ["+strings.Join(cells, "|")+"]")
		}
		tables = append(tables, t.Name+": "+strings.Join(columns, "; "))
	}
	return strings.Join(tables, "\n")
}

// Build checks that the tables give either an error or a structure with an element for each row.
func Build(t *testing.T, db *table.Database) {
	t.Helper()
	description, err := table.Describe(db, table.Options{})
	if err != nil {
		return
	}
	rows := 0
	for _, described := range description.Tables {
		if !described.Link {
			rows += db.Table(described.Name).Len()
		}
	}
	if s, _, err := table.Build(db, description); err == nil && s.Size() != rows {
		t.Errorf("%d rows gave %d elements", rows, s.Size())
	}
}
