package load

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/structure/table"
	"folearn/structure"
	"folearn/structure/schema"
)

// This file lets an index of tables take the same options as the tables do.

// forIndexedTables returns o in the names of the structure's relations and attributes.
func (d *Dataset) forIndexedTables(o Options) (Options, error) {
	if o.Target == "" && len(o.Ignore) == 0 && o.Training == nil {
		return o, nil
	}
	tables, err := schema.Of(d.Structure)
	if tables == nil {
		return o, err
	}
	if taken := tables.Target; taken != nil && table.NamesColumn(o.Target, taken.Table, taken.Column) {
		o.Target = ""
	}
	var hidden []string
	for _, name := range o.Ignore {
		symbols := symbolsBehind(tables, name)
		if symbols == nil {
			hidden = append(hidden, name)
		}
		for _, symbol := range symbols {
			if _, err := d.Structure.Without(symbol); err == nil { // it is not hidden already
				hidden = append(hidden, symbol)
			}
		}
	}
	o.Ignore = hidden
	if _, c := columnNamed(tables, o.Target); c == nil {
		d.link = linkTarget(tables, o.Target)
	}
	if o.Training != nil {
		return o, checkTruths(tables, o)
	}
	return d.hideCopiesOfTarget(tables, o)
}

// columnNamed returns the one column that an option names, or nils.
func columnNamed(tables *schema.Schema, name string) (home *schema.Table, column *schema.Column) {
	found := 0
	for _, t := range tables.Tables {
		for _, c := range t.Columns {
			if c.Short == name && name != "" {
				return t, c
			} else if table.NamesColumn(name, t.Name, c.Name) {
				home, column, found = t, c, found+1
			}
		}
	}
	if found != 1 {
		return nil, nil
	}
	return home, column
}

// hideCopiesOfTarget adds to o.Ignore the columns that reading the tables with o.Target would have hidden.
func (d *Dataset) hideCopiesOfTarget(tables *schema.Schema, o Options) (_ Options, err error) {
	s := d.Structure
	home, labels := columnNamed(tables, o.Target)
	for _, t := range tables.Tables {
		for _, c := range t.Columns {
			isNamesake := labels != nil && t != home && strings.EqualFold(c.Name, labels.Name)
			if !isNamesake || slices.Contains(o.Ignore, c.Full) {
				continue
			}
			if isCopy(s, t, c, home, labels) || isCopy(s, home, labels, t, c) {
				b := d.Structure.Extend()
				b.Notef("%s.%s repeats the target, and was hidden", t.Name, c.Name)
				o.Ignore = append(o.Ignore, c.Full)
				if d.Structure, err = b.Build(); err != nil {
					return o, err
				}
			}
		}
	}
	return o, nil
}

// isCopy reports whether a reference from child to parent lets one of their columns give the other away.
func isCopy(
	s *structure.Structure, child *schema.Table, own *schema.Column, parent *schema.Table, other *schema.Column,
) bool {
	a, b := s.Attribute(own.Full), s.Attribute(other.Full)
	text := func(a *structure.Attribute, key structure.Element) string {
		if code, ok := a.Code(key); ok {
			return a.Format(code)
		}
		return ""
	}
	for i, r := range child.References {
		relation, end := s.Relation(r.Full, 2), 1
		if child.Link {
			relation, end = s.Relation(child.Name, child.Arity()), i
		}
		if r.Table != parent.Name || relation == nil || a == nil || b == nil {
			continue
		}
		if table.IsCopy(func(yield func(int, bool) bool) {
			for f := range structure.Fact(relation.Len()) {
				tuple := relation.Tuple(f)
				row := tuple[0]
				if child.Link {
					row = structure.Element(f)
				}
				if !yield(int(tuple[end]), table.MayBeSame(text(a, row), text(b, tuple[end]))) {
					return
				}
			}
		}) {
			return true
		}
	}
	return false
}

// symbolsBehind returns the relations and attributes that stand for a column,
// or for a table and the references to it.
func symbolsBehind(tables *schema.Schema, name string) (symbols []string) {
	for _, t := range tables.Tables {
		whole := strings.EqualFold(name, t.Name)
		for _, r := range t.References {
			switch refers := strings.EqualFold(name, r.Table); {
			case t.Link:
				whole = whole || refers
			case whole || refers || table.NamesColumn(name, t.Name, r.Name()):
				symbols = append(symbols, r.Full)
			}
		}
		if whole {
			symbols = append(symbols, t.Name)
		}
		for _, c := range t.Columns {
			if whole || table.NamesColumn(name, t.Name, c.Name) {
				symbols = append(symbols, c.Full)
			}
		}
	}
	return symbols
}

// checkTruths refuses an index that spells the truth values of a column in other words than a model does.
func checkTruths(indexed *schema.Schema, o Options) error {
	for _, t := range o.Training.Tables {
		for _, c := range t.Columns {
			_, other := indexed.Attribute(c.Full)
			used := o.Uses == nil || o.Uses(c.Full) || o.Uses(c.Name)
			haveTruths := c.Truth != nil && other != nil && other.Truth != nil
			if used && haveTruths && !slices.Equal(c.Truth, other.Truth) {
				return fmt.Errorf("the index has %q in %s where the model has %q; give the tables in its place",
					other.Truth, c.Name, c.Truth)
			}
		}
	}
	return nil
}
