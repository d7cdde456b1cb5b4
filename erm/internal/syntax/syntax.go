// Package syntax has the small questions about formulas that several learners ask.
package syntax

import (
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// Nodes returns the nodes of the type N in a tree, each before its children.
func Nodes[N logic.Node](tree logic.Node) (found []N) {
	logic.Walk(tree, func(n logic.Node) bool {
		if node, ok := n.(N); ok {
			found = append(found, node)
		}
		return true
	})
	return found
}

// Relations returns the different names of relations in a tree, in the order in which they occur.
func Relations(tree logic.Node) []string {
	return AppendNew(nil, lists.Map(Nodes[logic.Atom](tree), func(a logic.Atom) string { return a.Relation })...)
}

// Attributes returns the different names of attributes in a tree, in the order in which they occur.
func Attributes(tree logic.Node) []string {
	return AppendNew(nil, lists.Map(Nodes[logic.Attr](tree), func(a logic.Attr) string { return a.Name })...)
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
