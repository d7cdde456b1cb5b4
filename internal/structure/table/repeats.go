package table

import (
	"fmt"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/structure/schema"
)

// This file deals with a table's own id where a mistake in the data keeps it from being the key.

// isOwnID reports whether c is named as the id of its table's own rows.
func (c *field) isOwnID() bool {
	return (isBareID(c.Name) || isIDOf(c.Name, c.table.Name)) && !isHierarchyName(c.Name)
}

// isNamedAsKey is like isOwnID, but also accepts a first column such as customer_no.
func (c *field) isNamedAsKey() bool {
	return c.isOwnID() || c.place == 0 && isCounterOf(c.Name, c.table.Name)
}

// dropCopiedRows leaves out the rows that are copies of earlier ones, and reports whether that has
// made id a key. If it would not, all rows stay. They also do in a database, whose SQL counts them.
func (d *describer) dropCopiedRows(id *field) bool {
	if d.Exact {
		return false
	}
	t := id.table.data
	compared := t.Columns
	if id.table.fields[0].isFrameIndex() {
		compared = compared[1:]
	}
	index, keys := d.index(id.data), d.keyReader(id.data)
	var kept []int
	for row := range t.Len() {
		key, ok := keys.at(row)
		first, _ := index.find(key)
		if !ok || first != row && !lists.All(compared, func(c *Column) bool { return c.text(row) == c.text(first) }) {
			return false
		}
		if first == row {
			kept = append(kept, row)
		}
	}
	d.Notef("%s: the row with the %s %.40q is a copy of an earlier one; copies are left out (%d in all)",
		t.at(index.nonKeyRow), id.Name, id.data.text(index.nonKeyRow), t.Len()-len(kept))
	t.keepRows(kept)
	return true
}

func (t *Table) keepRows(rows []int) {
	t.forgetIndexes()
	for _, c := range t.Columns {
		old := c.List // which is only read
		c.Clear()
		for _, row := range rows {
			c.AddFrom(&old, row)
		}
	}
	if t.Lines != nil {
		t.Lines = lists.Map(rows, t.line)
	}
}

// checkBrokenKey says why no reference leads to t's own id. Where that is nearly
// a key and another table names it, going on would lose a join, so it is an error.
func (d *describer) checkBrokenKey(t *draft) error {
	id := t.brokenKey
	if id == nil || len(d.drafts) == 1 || d.options.Hides(t.Name) || d.kindOfID(id.data) != schema.ID {
		return nil
	}
	index, rows := d.index(id.data), id.data.Len()
	where, cell := t.data.at(index.nonKeyRow), id.data.text(index.nonKeyRow)
	cause := fmt.Sprintf("%s: the %s %.40q of %s comes again", where, id.Name, cell, t.Name)
	if cell == "" {
		cause = fmt.Sprintf("%s: the %s of %s is missing", where, id.Name, t.Name)
	}
	if c := d.namedReference(t); c != nil && rows-index.distinct <= max(1, rows/10) {
		return option.Errorf("%s, so %s of %s cannot refer to one row; correct the row, or {Ignore %s.%s}",
			cause, c.Name, c.table.Name, c.table.Name, c.Name)
	}
	d.Notef(option.Spell("%s, so that column is no key; a file for {Schema} can name keys and references"), cause)
	return nil
}

// namedReference returns a visible column of another table that is named as parent's key, or nil.
func (d *describer) namedReference(parent *draft) *field {
	for _, t := range d.drafts {
		if t == parent || t.trained != nil || d.options.Hides(t.Name) {
			continue
		}
		for _, c := range t.undecided() {
			isNamedSo := isIDOf(c.Name, parent.Name) || isCounterOf(c.Name, parent.Name)
			if isNamedSo && !c.isOwnID() && !c.isHidden {
				return c
			}
		}
	}
	return nil
}
