package table

import (
	"fmt"
	"slices"

	"folearn/internal/option"
	"folearn/internal/structure/cells"
	"folearn/structure/schema"
)

// This file deals with a table's own id where a slip keeps it from being the key.

// isBareID reports whether a column is called id or the like, and nothing more.
func isBareID(name string) bool {
	stem, ok := idStem(name)
	return ok && len(stem) == 0
}

// isOwnID reports whether a column is named as the id of t's own rows.
func (t *described) isOwnID(c *Column) bool {
	return (isBareID(c.Name) || isIDOf(c.Name, t.Name)) && !isHierarchyName(c.Name)
}

// promisesKey is like isOwnID, but also accepts a first column such as customer_no.
func (t *described) promisesKey(c *Column) bool {
	return t.isOwnID(c) || c == t.raw.Columns[0] && isCounterOf(c.Name, t.Name)
}

// dropRepeats leaves out the rows that are copies of earlier ones, if there are
// some and that makes id a key. A database keeps them, since its SQL would count them.
func (d *describer) dropRepeats(t *described, id *Column) bool {
	if d.db.Exact {
		return false
	}
	compared := t.raw.Columns
	if compared[0] != id && t.isFrameIndex(compared[0]) {
		compared = compared[1:]
	}
	index, reader := d.db.index([]*Column{id}, true), d.db.keyReader(id)
	var copies []int
	var key []byte
	for row := range id.Len() {
		var ok bool
		if key, ok = reader.appendTo(key[:0], row); !ok {
			return false
		}
		switch first, _ := index.find(key); {
		case first == row:
		case slices.ContainsFunc(compared, func(c *Column) bool { return c.text(row) != c.text(first) }):
			return false
		default:
			copies = append(copies, row)
		}
	}
	if len(copies) == 0 {
		return false
	}
	d.db.notef("%s: the row with the %s %.40q is a copy of an earlier one; copies are left out (%d in all)",
		t.raw.at(copies[0]), id.Name, id.text(copies[0]), len(copies))
	t.raw.dropRows(copies)
	return true
}

// dropRows removes the given rows, which must rise.
func (t *Table) dropRows(rows []int) {
	t.forgetIndexes()
	var kept []int
	for row := range t.Len() {
		if len(rows) > 0 && rows[0] == row {
			rows = rows[1:]
		} else {
			kept = append(kept, row)
		}
	}
	for _, c := range t.Columns {
		old := new(cells.List)
		for _, row := range kept {
			old.AddFrom(&c.List, row)
		}
		c.Clear()
		for row := range kept {
			c.AddFrom(old, row)
		}
	}
	if t.Lines != nil {
		for i, row := range kept {
			t.Lines[i] = t.Lines[row]
		}
		t.Lines = t.Lines[:len(kept)]
	}
}

// checkBrokenKey says why no reference leads to t's own id. Where that is nearly
// a key and another table names it, going on would lose a join, so it is an error.
func (d *describer) checkBrokenKey(t *described) error {
	id := t.brokenKey
	if id == nil || len(d.tables) == 1 || d.options.Hides(t.Name) || d.kindOfID(id) != schema.ID {
		return nil
	}
	index := d.db.index([]*Column{id}, true)
	row := index.fault
	cause := fmt.Sprintf("%s: the %s %.40q of %s comes again", t.raw.at(row), id.Name, id.text(row), t.Name)
	if id.text(row) == "" {
		cause = fmt.Sprintf("%s: the %s of %s is missing", t.raw.at(row), id.Name, t.Name)
	}
	if id.Len()-index.distinct <= max(1, id.Len()/10) {
		if child, c := d.namedReference(t); c != nil {
			return option.Errorf("%s, so %s of %s cannot refer to one row; correct the row, or {Ignore %s.%s}", cause, c.Name,
				child.Name, child.Name, c.Name)
		}
	}
	d.db.notef(option.Spell("%s, so that column is no key; a file for {Schema} can name keys and references"), cause)
	return nil
}

// namedReference returns a visible column of another table that is named as parent's key, or nil.
func (d *describer) namedReference(parent *described) (*described, *Column) {
	for _, t := range d.tables {
		if t == parent || t.known != nil || d.options.Hides(t.Name) {
			continue
		}
		for _, c := range t.open() {
			named := isIDOf(c.Name, parent.Name) || isCounterOf(c.Name, parent.Name)
			if named && !t.isOwnID(c) && !d.isIgnored(t, c.Name) {
				return t, c
			}
		}
	}
	return nil, nil
}
