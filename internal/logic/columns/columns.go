// Package columns translates between the names that formulas give to the
// columns of tables: the full Table_column, which models store, and the column's
// own name, which people write. With a nil schema each function returns its formula.
package columns

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure/schema"
)

// Qualify names each column in f as Table_column.
func Qualify(f logic.Formula, s *schema.Schema) logic.Formula {
	return rename(Expand(f, s), s, func(symbol schema.Symbol) string { return symbol.Full })
}

// Shorten names each column in f by its own name, unless tables share that.
func Shorten(f logic.Formula, s *schema.Schema) logic.Formula {
	return rename(f, s, schema.Symbol.Printed)
}

func rename(f logic.Formula, s *schema.Schema, name func(schema.Symbol) string) logic.Formula {
	if s == nil || f == nil {
		return f
	}
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Attr:
			if _, column := s.Attribute(n.Name); column != nil {
				return logic.Attr{Name: name(column.Symbol), Args: n.Args}
			}
		case logic.Atom:
			if _, reference := s.Reference(n.Relation); reference != nil && len(n.Args) == 2 {
				return logic.Atom{Relation: name(reference.Symbol), Args: n.Args}
			}
		}
		return n
	})
}

// Expand replaces each name that several tables share by the columns that have
// it: Country(x) = "Chile" becomes Customer_Country(x) = "Chile" |
// Employee_Country(x) = "Chile". That is exact, since a row has at most one of them.
func Expand(f logic.Formula, s *schema.Schema) logic.Formula {
	if s == nil || f == nil {
		return f
	}
	return logic.Rewrite(f, func(n logic.Node) logic.Node { return expand(n, s) })
}

// ExpandTerm is [Expand] for the formulas, sums and aggregates within a term.
func ExpandTerm(t logic.Term, s *schema.Schema) logic.Term {
	if s == nil {
		return t
	}
	return logic.Rewrite(t, func(n logic.Node) logic.Node { return expand(n, s) })
}

// expand takes a node whose children are expanded.
func expand(n logic.Node, s *schema.Schema) logic.Node {
	makesSense := func(test logic.Formula) bool { return kinds(s).Check(test) == nil && !mixesKinds(s, test) }
	switch n := n.(type) {
	case logic.Atom:
		if names := sharedReferences(s, n); len(names) > 0 {
			return logic.Disjoin(lists.Map(names, func(name string) logic.Formula {
				return logic.Atom{Relation: name, Args: n.Args}
			})...)
		}
		return logic.Disjoin(readings(s, logic.Formula(n), makesSense)...)
	case logic.Compare, logic.HasWord:
		return logic.Disjoin(readings(s, n.(logic.Formula), makesSense)...)
	case logic.Missing:
		return logic.Conjoin(readings(s, logic.Formula(n), makesSense)...)
	case logic.Sum:
		weights := readings(s, n.Weight, func(t logic.Term) bool {
			kind, err := kinds(s).Of(t)
			return err == nil && (kind == logic.NumberKind || kind == logic.UnknownKind)
		})
		return logic.Total(lists.Map(weights, func(weight logic.Term) logic.Term {
			return logic.Sum{Vars: n.Vars, Weight: weight, Body: n.Body}
		})...)
	case logic.Aggregate: // no operation joins two of these, so its body must tell the table
		values := readings(s, n.Value, func(t logic.Term) bool { return canRead(s, n.Body, t) })
		if len(values) == 1 {
			n.Value = values[0]
		}
		return n
	}
	return n
}

// Ambiguity returns an error if several tables have a column of a's name, and else nil.
func Ambiguity(a logic.Attr, s *schema.Schema) error {
	if s == nil {
		return nil
	}
	if _, names := firstShared(s, a); len(names) > 1 {
		return fmt.Errorf("%s may mean a column of several tables here; write one of %s",
			a, strings.Join(lists.Map(names, logic.QuoteName), ", "))
	}
	return nil
}

// kinds gives the kinds of the columns.
func kinds(s *schema.Schema) logic.Kinds {
	return func(a logic.Attr) logic.Kind {
		if _, column := s.Attribute(a.Name); column != nil {
			return logic.Kind(column.Kind)
		}
		return logic.UnknownKind
	}
}

// canRead reports whether the columns that t reads can have values where f holds.
func canRead(s *schema.Schema, f logic.Formula, t logic.Term) bool {
	can := true
	logic.Walk(t, func(n logic.Node) bool {
		if attr, ok := n.(logic.Attr); ok && len(attr.Args) == 1 {
			table, _ := s.Attribute(attr.Name)
			can = can && (table == nil || canBeRow(s, f, attr.Args[0], table))
		}
		_, body := logic.Binding(n)
		return body == nil
	})
	return can
}

// canBeRow reports whether f can hold where element is a row of the table.
func canBeRow(s *schema.Schema, f logic.Formula, element logic.Term, table *schema.Table) bool {
	return logic.MayHold(logic.RenameApart(f, logic.FreeVars(element)...), func(guard logic.Formula) bool {
		atom, _ := guard.(logic.Atom)
		for i, name := range tablesOf(s, atom) {
			if logic.Equal(atom.Args[i], element) && name != table.Name {
				return false
			}
		}
		return true
	})
}

// tablesOf returns the table of each argument of an atom, or nil.
func tablesOf(s *schema.Schema, a logic.Atom) []string {
	if t, reference := s.Reference(a.Relation); t != nil && len(a.Args) == 2 {
		return []string{t.Name, reference.Table}
	}
	switch t := s.Table(a.Relation); {
	case t == nil || t.Arity() != len(a.Args):
		return nil
	case t.Link:
		return lists.Map(t.References, func(r *schema.Reference) string { return r.Table })
	default:
		return []string{t.Name}
	}
}

func sharedReferences(s *schema.Schema, atom logic.Atom) (names []string) {
	if t, _ := s.Reference(atom.Relation); t != nil || len(atom.Args) != 2 {
		return nil
	}
	if t := s.Table(atom.Relation); t != nil && t.Arity() == 2 {
		return nil
	}
	for _, t := range s.Tables {
		for _, r := range t.References {
			if r.Full != "" && r.Name() == atom.Relation {
				names = append(names, r.Full)
			}
		}
	}
	return names
}

// These bound the growth of one comparison, which doubles with each level of
// counts. Past them the shared names stay, and the evaluator reports them as unknown.
const (
	maxReadings = 1024
	maxAtoms    = 1 << 17
)

// readings returns n once for each choice of a table for its shared
// attributes. It leaves out those that make no sense, unless that leaves none.
func readings[N logic.Node](s *schema.Schema, n N, makesSense func(N) bool) []N {
	all := []N{n}
	for i := 0; i < len(all); {
		attr, names := firstShared(s, all[i])
		if len(names) == 0 {
			i++
			continue
		}
		if copies := len(all) + len(names); copies > maxReadings || copies*logic.Size(n) > maxAtoms {
			return []N{n}
		}
		chosen := lists.Map(names, func(name string) N { return renamed(all[i], attr, name).(N) })
		all = slices.Replace(all, i, i+1, chosen...)
	}
	if len(all) > 1 && slices.ContainsFunc(all, makesSense) {
		return lists.Filter(all, makesSense)
	}
	return all
}

// renamed gives another name to attr wherever n reads it outside a count, sum or aggregate.
func renamed(n logic.Node, attr logic.Attr, name string) logic.Node {
	if logic.Equal(n, attr) {
		return logic.Attr{Name: name, Args: attr.Args}
	}
	if _, body := logic.Binding(n); body != nil {
		return n
	}
	return logic.MapChildren(n, func(child logic.Node) logic.Node { return renamed(child, attr, name) })
}

// firstShared returns the first attribute of n, outside its counts, that means columns of several tables, and those.
func firstShared(s *schema.Schema, n logic.Node) (first logic.Attr, names []string) {
	logic.Walk(n, func(n logic.Node) bool {
		attr, ok := n.(logic.Attr)
		if t, _ := s.Attribute(attr.Name); !ok || names != nil || t != nil {
			_, body := logic.Binding(n) // it has been expanded
			return names == nil && body == nil
		}
		for _, t := range s.Tables {
			c := t.Column(attr.Name)
			if c != nil && c.Full != "" && t.Arity() == len(attr.Args) {
				first, names = attr, append(names, c.Full)
			}
		}
		return false
	})
	return first, names
}

// mixesKinds reports whether f compares a column with a literal that is written as another kind.
func mixesKinds(s *schema.Schema, f logic.Formula) bool {
	c, _ := f.(logic.Compare)
	c = c.LiteralLast()
	attr, isAttr := c.Left.(logic.Attr)
	return isAttr && logic.IsLiteral(c.Right) && logic.Is[logic.Number](c.Right) != (kinds(s)(attr) == logic.NumberKind)
}
