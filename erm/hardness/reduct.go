package hardness

import (
	"context"
	"fmt"
	"slices"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// reduct returns a structure on the elements of s with one relation for each
// kind of atom in f, and f over those. The learner then sees all that f sees,
// such as names and attributes, and nothing that would only make more types.
func reduct(
	ctx context.Context, s *structure.Structure, f logic.Formula, definitions []logic.Definition,
) (*structure.Structure, logic.Formula, error) {
	b := structure.NewBuilder()
	b.Numbered(s.Size())
	var copied []string
	var err error
	f = logic.Rewrite(logic.RenameApart(f), func(n logic.Node) logic.Node {
		atom, meaning, ok := asAtom(n)
		if !ok {
			return n
		}
		if key := meaning.String(); err == nil && !slices.Contains(copied, key) {
			copied = append(copied, key)
			err = store(ctx, s, meaning, b.Relation(atom.Relation, len(atom.Args)), definitions)
		}
		return atom
	})
	if err != nil {
		return nil, nil, err
	}
	s, err = b.Build()
	return s, f, err
}

// asAtom returns an atomic formula as an atom on variables, and what that
// atom's relation means. Equations between variables stay as they are.
func asAtom(n logic.Node) (atom logic.Atom, meaning logic.Formula, ok bool) {
	isConstant := func(t logic.Term) bool { _, isVar := t.(logic.Var); return !isVar }
	switch n := n.(type) {
	case logic.Atom:
		if !slices.ContainsFunc(n.Args, isConstant) {
			return n, logic.Atom{Relation: n.Relation, Args: logic.Terms(places(len(n.Args))...)}, true
		}
	case logic.Compare:
		if n.Op <= logic.Ne && !isConstant(n.Left) && !isConstant(n.Right) {
			return atom, nil, false
		}
	case logic.Missing, logic.HasWord:
	default:
		return atom, nil, false
	}
	vars, names := logic.FreeVars(n), map[logic.Var]logic.Term{}
	for i, place := range places(len(vars)) {
		names[vars[i]] = place
	}
	meaning = logic.Substitute(n.(logic.Formula), names)
	return logic.Atom{Relation: meaning.String(), Args: logic.Terms(vars...)}, meaning, true
}

// places returns the variables _1, _2, ...
func places(n int) []logic.Var {
	vars := make([]logic.Var, n)
	for i := range vars {
		vars[i] = logic.Var(fmt.Sprint("_", i+1))
	}
	return vars
}

func store(
	ctx context.Context, s *structure.Structure, f logic.Formula, into *structure.RelationBuilder,
	definitions []logic.Definition,
) error {
	q, err := eval.Compile(s, f, logic.FreeVars(f), eval.WithDefinitions(definitions...))
	if err != nil {
		return err
	}
	return q.Tuples(ctx, func(tuple []structure.Element) bool { into.Add(tuple...); return true })
}
