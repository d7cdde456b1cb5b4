package load

import (
	"fmt"
	"slices"
	"strings"

	"folearn/structure"
	"folearn/structure/schema"
)

// forIndexedTables returns o in the names of s's relations and attributes, so
// that an index of tables takes the same Target and Ignore as the tables do.
func forIndexedTables(s *structure.Structure, o Options) (Options, error) {
	if o.Target == "" && len(o.Ignore) == 0 {
		return o, nil
	}
	tables, err := schema.Of(s)
	if tables == nil {
		return o, err
	}
	if taken := tables.Target; taken != nil && namesColumn(o.Target, taken.Table, taken.Column) {
		o.Target = ""
	}
	var ignore []string
	for _, name := range o.Ignore {
		symbols := symbolsBehind(tables, name)
		if symbols == nil {
			ignore = append(ignore, name)
		}
		for _, symbol := range symbols {
			if _, err := s.Without(symbol); err == nil { // it is not hidden already
				ignore = append(ignore, symbol)
			}
		}
	}
	o.Ignore = ignore
	return o, nil
}

func namesColumn(name, table, column string) bool {
	return slices.ContainsFunc([]string{column, table + "." + column, table + "_" + column},
		func(spelling string) bool { return strings.EqualFold(name, spelling) })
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
			case whole || refers || namesColumn(name, t.Name, r.Name()):
				symbols = append(symbols, r.Full)
			}
		}
		if whole {
			symbols = append(symbols, t.Name)
		}
		for _, c := range t.Columns {
			if whole || namesColumn(name, t.Name, c.Name) {
				symbols = append(symbols, c.Full)
			}
		}
	}
	return symbols
}

// checkTruths refuses an index that spells the truth values of a column in other words than a model does.
func checkTruths(s *structure.Structure, o Options) error {
	indexed, err := schema.Of(s)
	if o.Training == nil || indexed == nil {
		return err
	}
	for _, t := range o.Training.Tables {
		for _, c := range t.Columns {
			_, other := indexed.Attribute(c.Full)
			used := o.Uses == nil || o.Uses(c.Full) || o.Uses(c.Name)
			if used && c.Truth != nil && other != nil && other.Truth != nil && !slices.Equal(c.Truth, other.Truth) {
				return fmt.Errorf("the index has %q in %s where the model has %q; give the tables in its place",
					other.Truth, c.Name, c.Truth)
			}
		}
	}
	return nil
}
