package table

import (
	"fmt"
	"slices"

	"folearn/structure/schema"
)

// matchKnown pairs the tables with the known ones, and gives them the known names.
// A lone table matches a lone table whatever its file is called.
func (d *describer) matchKnown() map[*Table]*schema.Table {
	matches, known := map[*Table]*schema.Table{}, d.options.Training
	if known == nil {
		return matches
	}
	for _, t := range known.Tables {
		raw := d.db.Table(t.Name)
		if len(known.Tables) == 1 && len(d.db.Tables) == 1 {
			raw = d.db.Tables[0]
		}
		if raw != nil && matches[raw] == nil {
			matches[raw] = t
			d.db.rename(raw, t, known.Target)
		}
	}
	return matches
}

// rename spells the names of a table and its columns as the known table does.
func (db *Database) rename(raw *Table, known *schema.Table, target *schema.Target) {
	if db.Exact {
		if raw.Path == nil && raw.Name != known.Name {
			raw.Path = []string{raw.Name}
		}
		for _, r := range raw.References {
			if db.Table(r.Table) == raw {
				r.Table = known.Name
			}
		}
		raw.Name = known.Name
		return
	}
	raw.Name = known.Name
	for i, name := range positionalNames(raw, known, target) {
		raw.Columns[i].Name = name
	}
	for _, c := range known.Columns {
		if column := raw.Column(c.Name); column != nil && column.Name != c.Name && known.Column(column.Name) == nil {
			column.Name = c.Name
		}
	}
}

// positionalNames returns the known names for a table without a header that has all
// the known columns, or all but the target. Otherwise it returns nil.
func positionalNames(raw *Table, known *schema.Table, target *schema.Target) (names []string) {
	for _, c := range known.Columns {
		isTarget := target != nil && target.Table == known.Name && target.Column == c.Name
		if !isTarget || len(raw.Columns) == len(known.Columns) {
			names = append(names, c.Name)
		}
	}
	if !raw.headless || len(names) != len(raw.Columns) {
		return nil
	}
	return names
}

// follow takes from a known table what the source does not declare.
func (t *described) follow(known *schema.Table) {
	present := func(names []string) ([]string, bool) {
		columns := t.raw.columns(names)
		if slices.Contains(columns, nil) {
			return nil, false
		}
		return namesOf(columns), true
	}
	if !t.keyed {
		t.keyed = true
		if key, ok := present(known.Key); ok && len(key) > 0 {
			t.Key, t.Inferred = key, known.Inferred
		}
	}
	for _, r := range known.References {
		columns, ok := present(r.Columns)
		if ok && (len(t.raw.References) == 0 || !t.Refers(columns[0])) {
			t.References = append(t.References,
				&schema.Reference{Columns: columns, Table: r.Table, To: r.To, Inferred: r.Inferred})
		}
	}
	t.knownColumns = map[string]*schema.Column{}
	for _, c := range known.Columns {
		t.knownColumns[c.Name] = c
	}
	for _, c := range t.Columns {
		if old := t.knownColumns[c.Name]; old != nil && (old.Full != "" || old.Kind == schema.ID) {
			c.Kind, t.fixed[c.Name] = old.Kind, true
		}
	}
	t.link = &known.Link
}

// Merge returns db with the rows of a lone table in place of the target table's
// rows with the same keys, or after them. It also returns where the new rows start.
// It fails if rows lacks a column that formulas may use: any, or one that uses
// accepts unless that is nil. s describes db.
func (db *Database) Merge(
	s *schema.Schema, rows *Table, uses func(name string) bool,
) (merged *Database, from int, err error) {
	known, old := s.Table(s.Target.Table), db.Table(s.Target.Table)
	(&Database{}).rename(rows, known, s.Target)
	if rows.headless && positionalNames(rows, known, s.Target) == nil {
		return nil, 0, fmt.Errorf("%s: the rows have %d columns and no header, but those of %s have %d", rows.File,
			len(rows.Columns), known.Name, len(known.Columns))
	}
	for _, c := range known.Columns {
		if rows.Column(c.Name) == nil && isNeeded(known, c, uses) {
			return nil, 0,
				fmt.Errorf("%s: the rows lack the column %s of %s, which the formula may use; add it, or to list rows by name "+
					"keep only the key and the label", rows.File, c.Name, known.Name)
		}
	}
	merged = &Database{Source: db.Source, Tables: []*Table{rows}}
	if s.IsLoneTable() {
		return merged, 0, nil
	}
	var replaced *keyIndex
	if key := rows.columns(known.Key); len(key) > 0 && !slices.Contains(key, nil) {
		replaced = merged.index(key, true)
		rows.forgetIndexes()
	}
	both := &Table{Name: old.Name, File: rows.File, Key: old.Key, References: old.References, mark: rows.mark}
	for _, c := range old.Columns {
		both.Columns = append(both.Columns, &Column{Name: c.Name, Storage: schema.AsText, Loose: true})
	}
	keys := merged.keyReader(old.columns(known.Key)...)
	for row := range old.Len() {
		if replaced != nil {
			key, _ := keys.appendTo(nil, row)
			if _, ok := replaced.find(key); ok {
				continue
			}
		}
		both.addFrom(old, row, known)
	}
	from = both.Len()
	for row := range rows.Len() {
		both.addFrom(rows, row, nil)
	}
	merged.Tables = slices.Clone(db.Tables)
	merged.Tables[slices.Index(db.Tables, old)] = both
	return merged, from, nil
}

// isNeeded reports whether a column stands behind an attribute or a reference that is used.
func isNeeded(t *schema.Table, c *schema.Column, uses func(name string) bool) bool {
	used := func(symbol schema.Symbol, name string) bool {
		return symbol.Full != "" && (uses == nil || uses(symbol.Full) || uses(name))
	}
	return used(c.Symbol, c.Name) || slices.ContainsFunc(t.References, func(r *schema.Reference) bool {
		return slices.Contains(r.Columns, c.Name) && used(r.Symbol, r.Name())
	})
}

// addFrom appends a row of another table, matching the columns by name. If it is
// known how that table is spelled, its numbers and dates are added as their values.
func (t *Table) addFrom(other *Table, row int, known *schema.Table) {
	for i, c := range t.Columns {
		source := other.Column(c.Name)
		if source == nil {
			c.AddNull()
			continue
		}
		switch cell, ok := source.value(row); {
		case ok && !source.Loose:
			c.AddTyped(cell)
		case ok && known != nil && isSpelledValue(known, known.Columns[i]) && !source.IsTyped(row):
			value, _ := readerOf(known.Columns[i].Kind)(cell, known.Columns[i].Spelling)
			c.AddTyped(value)
		default:
			c.AddFrom(&source.List, row)
		}
	}
	t.Lines = append(t.Lines, int32(other.line(row)))
}

// isSpelledValue reports whether a column has a spelling of its own, and names no row.
func isSpelledValue(t *schema.Table, c *schema.Column) bool {
	return c.Spelling != "" && !slices.Contains(t.Key, c.Name) && !t.Refers(c.Name)
}

// line returns a row's line in its file, or else its number.
func (t *Table) line(row int) int {
	if t.Lines != nil {
		return int(t.Lines[row])
	}
	return row + 1
}
