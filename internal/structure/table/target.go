package table

import (
	"iter"
	"slices"
	"strings"

	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// findTarget finds the column with the labels. Tables for a fitted model may lack it.
// The name of a table is left to checkLinkTarget.
func (d *describer) findTarget() error {
	name := d.options.Target
	if training := d.options.Training; training != nil && training.Target != nil {
		name = training.Target.Table + "." + training.Target.Column
		if d.findFields(name) == nil {
			d.targetTable, d.target = d.draft(training.Target.Table), training.Target.Column
			return nil
		}
	}
	found := d.findFields(name)
	switch {
	case name == "" || found == nil && d.draft(name) != nil:
		return nil
	case found == nil:
		return option.Errorf("{Target}: no column is named %q%s", name, d.hint(name))
	case len(found) > 1:
		return option.Errorf("{Target}: both %s and %s have a column %q; write TABLE.COLUMN",
			found[0].table.Name, found[1].table.Name, name)
	}
	c := found[0]
	d.targetTable, d.target = c.table, c.Name
	c.isTarget, c.isHidden, c.kindGiven = true, true, true
	return nil
}

// checkLinkTarget makes sure that a target which is no column is a link table.
func (d *describer) checkLinkTarget() error {
	t := d.draft(d.options.Target)
	mayBeLink := t != nil && (t.Link || d.Partial)
	if d.target != "" || d.options.Target == "" || mayBeLink {
		return nil
	}
	return option.Errorf("{Target}: %s is hidden or is no link table; "+
		"name a column, or put `link %[1]s` in a file for {Schema}", d.options.Target)
}

// hideCopiesOfTarget hides the columns of other tables that repeat the labels under
// the target's name, which a formula would only have to look up.
func (d *describer) hideCopiesOfTarget() {
	for _, t := range d.drafts {
		switch c := t.field(d.target); {
		case c == nil || d.targetTable == nil || c.isHidden:
		case t.trained != nil:
			c.isHidden = c.trained != nil && c.trained.Full == "" && !t.trained.Refers(c.Name)
		case !c.kindGiven && (d.copiesLabels(t, d.targetTable) || d.copiesLabels(d.targetTable, t)):
			c.isHidden = true
			d.Notef("%s.%s repeats the target, and was hidden", t.Name, c.Name)
		}
	}
}

// copiesLabels reports whether a reference joins the rows of two tables one to one,
// or only rows that have the same value in the column of the target's name.
func (d *describer) copiesLabels(child, parent *draft) bool {
	return slices.ContainsFunc(child.References, func(r *schema.Reference) bool {
		isKey := slices.Equal(r.Columns, child.Key)
		if r.Table != parent.Name || isKey || d.Partial {
			return r.Table == parent.Name && isKey
		}
		index, keys := d.index(parent.columns(r.To)...), d.keyReader(child.columns(r.Columns)...)
		own, other := child.field(d.target), parent.field(d.target)
		if own == nil || other == nil {
			return false
		}
		return IsCopy(func(yield func(int, bool) bool) {
			for row := range child.data.Len() {
				key, _ := keys.at(row)
				at, found := index.find(key)
				if found && !yield(at, MayBeSame(own.data.text(row), other.data.text(at))) {
					return
				}
			}
		})
	})
}

// IsCopy reports whether one column gives another away. joined yields, for each row with
// a reference, the row that it refers to and whether the two columns agree in those rows.
func IsCopy(joined iter.Seq2[int, bool]) bool {
	reached, allAgree, oneToOne := map[int]bool{}, true, true
	for parent, agrees := range joined {
		allAgree, oneToOne = allAgree && agrees, oneToOne && !reached[parent]
		if !allAgree && !oneToOne {
			return false
		}
		reached[parent] = true
	}
	return len(reached) > 0
}

// MayBeSame reports whether two cells say the same, or one says nothing.
func MayBeSame(a, b string) bool {
	if delimited.Missing(a) || delimited.Missing(b) || strings.EqualFold(a, b) {
		return true
	}
	return delimited.AreTruths([]string{a}) && delimited.AreTruths([]string{b}) && truthIndex(a) == truthIndex(b)
}

// manyNumbers is how many different values make labels such as "8,5" or "$1,200" numbers.
// Fewer may be classes, which keep their text.
const manyNumbers = 10

// isSpelledQuantity reports whether c is the target, and holds numbers that are not plain.
func (c *field) isSpelledQuantity() bool {
	switch {
	case !c.isTarget || c.Kind != "":
		return false
	case c.trained != nil:
		return c.trained.Kind == schema.Number && c.trained.Spelling != ""
	case len(countValues(c.data, manyNumbers)) <= manyNumbers:
		return false
	}
	r := asNumbers(c.data, false)
	return r.complete() && (r.isAmbiguous() || r.spellings[0] != "")
}

// plainLabel returns a label of the column c as a plain decimal, if the column holds
// numbers in another spelling.
func plainLabel(c *schema.Column, label string) string {
	if c.Kind != schema.Number || c.Spelling == "" {
		return label
	}
	if plain, ok := readNumber(label, c.Spelling); ok || delimited.MissingNumber(label) {
		return plain
	}
	return label
}
