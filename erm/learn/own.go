package learn

import (
	"slices"

	"folearn/logic"
)

// HideOwn returns a formula that says what f would say if the tuple of its
// variables were missing from the named relations. None of the variables may be
// bound in f.
func HideOwn(f logic.Formula, vars []logic.Var, relations []string) logic.Formula {
	if len(relations) == 0 {
		return f
	}
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		atom, ok := n.(logic.Atom)
		if !ok || len(atom.Args) != len(vars) || !slices.Contains(relations, atom.Relation) {
			return n
		}
		var differs []logic.Formula
		for i, arg := range atom.Args {
			if arg != logic.Term(vars[i]) {
				differs = append(differs, logic.Compare{Op: logic.Ne, Left: arg, Right: vars[i]})
			}
		}
		return logic.Conjoin(atom, logic.Disjoin(differs...))
	})
}
