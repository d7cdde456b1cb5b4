// Package syntax has the small questions about formulas that several learners ask.
package syntax

import (
	"slices"

	"folearn/logic"
)

// Relations returns the different names of relations in a tree, in the order in which they occur.
func Relations(tree logic.Node) (names []string) {
	for atom := range logic.All[logic.Atom](tree) {
		names = AppendNew(names, atom.Relation)
	}
	return names
}

// Attributes returns the different names of attributes in a tree, in the order in which they occur.
func Attributes(tree logic.Node) (names []string) {
	for attribute := range logic.All[logic.Attr](tree) {
		names = AppendNew(names, attribute.Name)
	}
	return names
}

// AppendNew appends those items that the list does not have yet.
func AppendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// RenameRelation returns f with another name for a relation. It returns nil for nil.
func RenameRelation(f logic.Formula, from, to string) logic.Formula {
	if f == nil {
		return nil
	}
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		if atom, ok := n.(logic.Atom); ok && atom.Relation == from {
			return logic.Atom{Relation: to, Args: atom.Args}
		}
		return n
	})
}
