package table

import (
	"slices"
	"strings"

	"folearn/internal/option"
	"folearn/internal/structure/delimited"
)

// findTarget finds the column with the labels. Tables for a fitted model may lack it.
// The name of a table is left to checkLinkTarget.
func (d *describer) findTarget() error {
	name := d.options.Target
	if known := d.options.Training; known != nil && known.Target != nil {
		name = known.Target.Table + "." + known.Target.Column
		if len(d.findColumns(name)) == 0 {
			d.targetTable, d.target = d.table(known.Target.Table), known.Target.Column
			return nil
		}
	}
	switch found := d.findColumns(name); {
	case name == "" || len(found) == 0 && d.table(name) != nil:
		return nil
	case len(found) == 0:
		return option.Errorf("{Target}: no column is named %q%s", name, d.hint(name))
	case len(found) > 1:
		return option.Errorf("{Target}: both %s and %s have a column %q; write TABLE.COLUMN",
			found[0].table.Name, found[1].table.Name, name)
	default:
		d.targetTable, d.target = found[0].table, found[0].column
		d.targetTable.fixed[d.target] = true
		return nil
	}
}

// checkLinkTarget makes sure that a target which is no column is a link table.
func (d *describer) checkLinkTarget() error {
	t := d.table(d.options.Target)
	mayBeLink := t != nil && (t.Link || d.db.Partial)
	if d.target != "" || d.options.Target == "" || mayBeLink {
		return nil
	}
	return option.Errorf("{Target}: %s is hidden or is no link table; "+
		"name a column, or put `link %[1]s` in a file for {Schema}",
		d.options.Target)
}

// copiesOfTarget returns the columns of other tables that repeat the labels under
// the target's name, which a formula would only have to look up.
func (d *describer) copiesOfTarget() (copies []tableColumn) {
	for _, t := range d.tables {
		c := t.raw.Column(d.target)
		if c == nil || d.targetTable == nil || t == d.targetTable {
			continue
		}
		switch known := t.knownColumns[c.Name]; {
		case known != nil && known.Full == "" && !t.known.Refers(c.Name):
			copies = append(copies, tableColumn{t, c.Name})
		case t.known != nil || t.fixed[c.Name] || d.isIgnored(t, c.Name):
		case d.agreesAlong(t, d.targetTable) || d.agreesAlong(d.targetTable, t):
			copies = append(copies, tableColumn{t, c.Name})
			d.db.notef("%s.%s repeats the target, and was hidden", t.Name, c.Name)
		}
	}
	return copies
}

// agreesAlong reports whether a reference joins the rows of two tables one to one,
// or only rows that have the same value in the column of the target's name.
func (d *describer) agreesAlong(child, parent *described) bool {
	for _, r := range child.References {
		if r.Table != parent.Name {
			continue
		}
		if slices.Equal(r.Columns, child.Key) {
			return true
		}
		if d.db.Partial {
			continue
		}
		index, keys := d.db.index(parent.raw.columns(r.To), true), d.db.keyReader(child.raw.columns(r.Columns)...)
		own, other := child.raw.Column(d.target), parent.raw.Column(d.target)
		reached, joined, differs := map[int]bool{}, 0, false
		var key []byte
		for row := range child.raw.Len() {
			key, _ = keys.appendTo(key[:0], row)
			if at, ok := index.find(key); ok {
				reached[at], joined = true, joined+1
				differs = differs || !mayBeSame(own, row, other, at)
			}
			if differs && len(reached) < joined {
				break
			}
		}
		if joined > 0 && (!differs || len(reached) == joined) {
			return true
		}
	}
	return false
}

// mayBeSame reports whether two cells say the same, or one says nothing.
func mayBeSame(a *Column, rowOfA int, b *Column, rowOfB int) bool {
	one, _ := a.value(rowOfA)
	other, _ := b.value(rowOfB)
	if delimited.Missing(one) || delimited.Missing(other) || strings.EqualFold(one, other) {
		return true
	}
	return delimited.AreTruths([]string{one}) && delimited.AreTruths([]string{other}) &&
		truthIndex(one) == truthIndex(other)
}
