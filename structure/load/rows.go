package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/structure/table"
	"folearn/structure"
	"folearn/structure/schema"
)

// Rows reads a file of further rows of the target's table, such as a test set, as
// that table was read. The result's Examples are all those rows in order, labelled
// or not, and its Structure holds them with whatever they refer to. Rows returns
// nil if d has no target table, or if the file is a list of examples. The rows must
// have all columns, or those that Options.Uses asks for. An index takes no new rows.
func (d *Dataset) Rows(ctx context.Context, path string) (*Dataset, error) {
	training, err := d.targetSchema()
	if training == nil || files.IsDir(path) {
		return nil, err
	}
	target := training.Table(training.Target.Table)
	o := table.Options{
		Target: training.Target.Column, Ignore: d.applied.Ignore, Training: &schema.Schema{Tables: []*schema.Table{target}},
	}
	f, err := chooseFormat(ctx, path, Options{Training: training, Encoding: d.applied.Encoding})
	if err != nil || !f.takes(schemaFile) || isDatabase(f.name) {
		return nil, nil
	}
	if f.name == "table" && !isJSON(path) && !mayBeRows(firstRows(peekText(path, d.applied)), target) {
		return nil, nil
	}
	if d.tables == nil {
		return nil, fmt.Errorf("%s: new rows of %s need the source tables; "+
			"give those in place of the index, or list only the keys of rows that it holds", files.Name(path), target.Name)
	}
	if d.tables.Partial {
		return nil, fmt.Errorf("%s: new rows cannot be joined to a large PostgreSQL database; "+
			"insert them there, and list their keys", files.Name(path))
	}
	db, err := readTables(ctx, f.name, path, d.applied, o)
	if err != nil {
		return nil, err
	}
	fresh := cmp.Or(db.Table(target.Name), db.Tables[0])
	if len(db.Tables) > 1 {
		db.Notef("%s: only the rows of %s are read", files.Name(path), fresh.Name)
	}
	merged, from, err := d.tables.Merge(training, fresh, d.uses)
	if err != nil {
		return nil, err
	}
	if d.uses == nil {
		listValues(target, d.Structure)
	}
	o.Training, o.Target, merged.Notes = training, "", db.Notes
	description, err := table.Describe(merged, o)
	if err != nil {
		return nil, err
	}
	s, labelled, err := table.Build(merged, description)
	if err != nil {
		return nil, err
	}
	rows := &Dataset{Structure: s, Format: f.name, Inputs: []string{path}, tables: merged}
	rows.Examples = rows.rowExamples(labelled, description.Target, path, func(row int) bool { return row >= from })
	return rows, nil
}

// listValues gives each column of texts all the values that it has in s. New rows are then
// read in the same spelling, although no model yet says which texts matter.
func listValues(t *schema.Table, s *structure.Structure) {
	for _, c := range t.Columns {
		if a := s.Attribute(c.Full); a != nil && a.Kind() == structure.Text && c.Values == nil {
			for code := range int64(a.Distinct()) {
				c.Values = append(c.Values, a.Format(code))
			}
		}
	}
}

// targetSchema describes the tables that d or its index was read from, if one holds the target, or is nil.
// The caller may change the result.
func (d *Dataset) targetSchema() (*schema.Schema, error) {
	if d.tables == nil && (d.Format != "index" || d.applied.Target == "") {
		return nil, nil
	}
	training, err := schema.Of(d.Structure)
	if training == nil || d.tables != nil {
		return training, err
	}
	t, c := columnNamed(training, d.applied.Target) // it may have been chosen after indexing
	if c == nil {
		return nil, nil
	}
	training.Target, c.Full = &schema.Target{Table: t.Name, Column: c.Name}, ""
	return training, nil
}

// mayBeRows tells the first rows of a table from those of a list of examples.
func mayBeRows(rows [][]string, target *schema.Table) bool {
	if len(rows) == 0 || strings.HasPrefix(rows[len(rows)/2][0], target.Name+":") {
		return false
	}
	namesUsedColumn := slices.ContainsFunc(target.Columns, func(c *schema.Column) bool {
		isNamed := func(name string) bool { return strings.EqualFold(name, c.Name) }
		return (c.Full != "" || target.Refers(c.Name)) && slices.ContainsFunc(rows[0], isNamed)
	})
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	hasAllColumns := len(target.Key) == 0 && width >= len(target.Columns)-1
	return namesUsedColumn || width > 2 || hasAllColumns
}
