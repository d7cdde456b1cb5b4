package table

import (
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/lists"
	"folearn/structure/schema"
)

// This file reads new tables and rows as those were read on which a model was trained.

// matchTraining pairs the tables with those of the training, and gives them their names.
// A lone table matches a lone table whatever its file is called.
func (d *describer) matchTraining() map[*Table]*schema.Table {
	matches, training := map[*Table]*schema.Table{}, d.options.Training
	if training == nil {
		return matches
	}
	table := indexByName(d.Tables, tableName)
	for _, trained := range training.Tables {
		t := table(trained.Name)
		if len(training.Tables) == 1 && len(d.Tables) == 1 {
			t = d.Tables[0]
		}
		if t == nil || matches[t] != nil {
			continue
		}
		if d.Exact {
			d.keepSQLName(t, trained.Name)
		} else {
			t.renameColumns(trained, training.Target)
		}
		matches[t], t.Name = trained, trained.Name
	}
	return matches
}

// keepSQLName prepares a table of a database for a new name in formulas.
func (db *Database) keepSQLName(t *Table, name string) {
	if t.Path == nil && t.Name != name {
		t.Path = []string{t.Name}
	}
	for _, r := range t.References {
		if db.Table(r.Table) == t {
			r.Table = name
		}
	}
}

// renameColumns spells the names of t's columns as in training. A table without a header gets those
// names if it has all the columns, or all but the target. The result is false if it has not.
func (t *Table) renameColumns(trained *schema.Table, target *schema.Target) bool {
	names := lists.Map(trained.Columns, func(c *schema.Column) string { return c.Name })
	column := indexByName(t.Columns, columnName)
	if target != nil && target.Table == trained.Name && t.noHeader && len(t.Columns) < len(names) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == target.Column })
	}
	byPosition := t.noHeader && len(names) == len(t.Columns)
	for i, name := range names {
		if byPosition {
			t.Columns[i].Name = name
		} else if c := column(name); c != nil && c.Name != name && trained.Column(c.Name) == nil {
			c.Name = name
		}
	}
	return byPosition || !t.noHeader
}

// follow takes from the training what the source does not declare.
func (t *draft) follow(trained *schema.Table) {
	t.trained, t.linkGiven = trained, &trained.Link
	if key := t.columns(trained.Key); !t.keyGiven && key != nil {
		t.Key, t.Inferred = namesOf(key), trained.Inferred
	}
	t.keyGiven = true
	for _, r := range trained.References {
		names := namesOf(t.columns(r.Columns))
		if names != nil && (len(t.data.References) == 0 || !t.Refers(names[0])) {
			again := &schema.Reference{Columns: names, Table: r.Table, To: r.To, Inferred: r.Inferred}
			t.References = append(t.References, again)
		}
	}
	for _, old := range trained.Columns {
		if c := t.field(old.Name); c != nil && c.Name == old.Name {
			c.trained = old
			if old.Full != "" || old.Kind == schema.ID {
				c.Kind, c.kindGiven = old.Kind, true
			}
		}
	}
}

// matchTrainedValues reads a cell of a file as the value that a model names, if it differs from
// that only in letter case or blanks, and was no value of its own in training. The texts of a
// database are exact, and only get their accents composed if those of the model's file were.
func (d *describer) matchTrainedValues(c *field) {
	switch old := c.trained; {
	case old == nil || c.Kind != schema.Text:
	case d.Exact && old.Loose:
		for _, cell := range c.data.values() {
			if !norm.NFC.IsNormalString(cell) {
				c.respell(cell, norm.NFC.String(cell))
			}
		}
	case !d.Exact && len(old.Values) > 0 && old.Truth == nil:
		c.Values, c.Others = old.Values, old.Others // for further rows
		byFolded, isNamed := map[string]string{}, map[string]bool{}
		for _, value := range old.Values {
			byFolded[schema.Fold(value)], isNamed[value] = value, true
		}
		match := cached(func(cell string) (string, bool) { return byFolded[schema.Fold(cell)], true })
		for _, cell := range c.data.values() {
			if value, _ := match(cell); value != "" && !isNamed[cell] && !slices.Contains(old.Others, cell) {
				c.respell(cell, value)
			}
		}
	}
}

// Merge returns db with the rows of a lone table in place of the target table's
// rows with the same keys, or after them. It also returns where the new rows start.
// It fails if rows lacks a column that formulas may use: any, or one that uses
// accepts unless that is nil. s describes db.
func (db *Database) Merge(s *schema.Schema, rows *Table, uses func(name string) bool) (*Database, int, error) {
	trained, old := s.Table(s.Target.Table), db.Table(s.Target.Table)
	rows.Name = trained.Name
	if !rows.renameColumns(trained, s.Target) {
		return nil, 0, fmt.Errorf("%s: the rows have %d columns and no header, but those of %s have %d",
			rows.File, len(rows.Columns), trained.Name, len(trained.Columns))
	}
	column := indexByName(rows.Columns, columnName)
	for _, c := range trained.Columns {
		if column(c.Name) == nil && isUsed(trained, c, uses) {
			return nil, 0, fmt.Errorf("%s: the rows lack the column %s of %s, which the formula may use; "+
				"add it, or to list rows by name keep only the key and the label", rows.File, c.Name, trained.Name)
		}
	}
	merged := &Database{Source: db.Source, Tables: []*Table{rows}}
	if s.IsLoneTable() {
		return merged, 0, nil
	}
	kept := merged.rowsNotIn(old, rows, trained.Key)
	both := &Table{Name: old.Name, File: rows.File, Key: old.Key, References: old.References}
	both.decimalMark = rows.decimalMark
	both.Lines = slices.Concat(lists.Map(kept, old.line), lists.Map(rows.allRows(), rows.line))
	for i, described := range trained.Columns {
		c := &Column{Name: described.Name, Storage: schema.AsText, Loose: true}
		if slices.Contains(trained.Key, c.Name) || trained.Refers(c.Name) {
			described = new(schema.Column) // what names a row must stay as it is written
		}
		c.addRows(old.Columns[i], kept, described)
		if fresh := column(c.Name); fresh != nil {
			c.addRows(fresh, rows.allRows(), new(schema.Column))
		}
		c.PadTo(len(both.Lines))
		both.Columns = append(both.Columns, c)
	}
	merged.Tables = slices.Clone(db.Tables)
	merged.Tables[slices.Index(db.Tables, old)] = both
	return merged, len(kept), nil
}

// rowsNotIn returns the rows of old whose keys are not among those of fresh.
func (db *Database) rowsNotIn(old, fresh *Table, key []string) []int {
	if len(key) == 0 || slices.Contains(fresh.columns(key), nil) {
		return old.allRows()
	}
	defer fresh.forgetIndexes()
	index, keys := db.index(fresh.columns(key)...), db.keyReader(old.columns(key)...)
	return slices.DeleteFunc(old.allRows(), func(row int) bool {
		key, _ := keys.at(row)
		_, isReplaced := index.find(key)
		return isReplaced
	})
}

// isUsed reports whether a column stands behind an attribute or a reference that is used.
func isUsed(t *schema.Table, c *schema.Column, uses func(name string) bool) bool {
	used := func(symbol schema.Symbol, name string) bool {
		mayUse := uses == nil || uses(symbol.Full) || uses(name)
		return symbol.Full != "" && mayUse
	}
	return used(c.Symbol, c.Name) || slices.ContainsFunc(t.References, func(r *schema.Reference) bool {
		return slices.Contains(r.Columns, c.Name) && used(r.Symbol, r.Name())
	})
}

// addRows appends some cells of another column. If its description has a spelling, they are
// added as their values, so that further cells may be spelled in another way.
func (c *Column) addRows(other *Column, rows []int, described *schema.Column) {
	for _, row := range rows {
		switch cell, ok := other.value(row); {
		case ok && !other.Loose:
			c.AddTyped(cell)
		case ok && described.Spelling != "" && !other.IsTyped(row):
			value, _ := readCell(described.Kind, described.Spelling, cell)
			c.AddTyped(value)
		default:
			c.AddFrom(&other.List, row)
		}
	}
}
