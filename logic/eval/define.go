package eval

import (
	"context"
	"errors"
	"fmt"

	"folearn/logic"
	"folearn/structure"
)

// Define returns s with each definition as a stored relation. The definitions may
// use each other and be recursive, as with [WithDefinitions].
func Define(
	ctx context.Context, s *structure.Structure, definitions ...logic.Definition,
) (*structure.Structure, error) {
	for i, d := range definitions {
		extended, err := define(ctx, s, definitions[i:])
		if err != nil {
			return nil, fmt.Errorf("the definition of %s: %w", logic.QuoteName(d.Name), err)
		}
		s = extended
	}
	return s, nil
}

// maxDefinedCells limits the memory of one defined relation, in elements.
const maxDefinedCells = 1 << 28

// define stores the first definition. The others of its cycle then have the same
// least fixed point beside the stored relation as they had together with it.
func define(ctx context.Context, s *structure.Structure, definitions []logic.Definition) (*structure.Structure, error) {
	d := definitions[0]
	if s.Relation(d.Name, len(d.Vars)) != nil {
		return nil, errors.New("the structure has a relation of that name already")
	}
	q, err := Compile(s, d.Head(), d.Vars, WithDefinitions(definitions...), WithinDefinition(1))
	if err != nil {
		return nil, err
	}
	b := s.Extend()
	relation := b.Relation(d.Name, len(d.Vars))
	fits := func() bool { return relation.Len()*len(d.Vars) <= maxDefinedCells }
	err = q.Tuples(ctx, func(tuple []structure.Element) bool {
		relation.Add(tuple...)
		return fits()
	})
	if err != nil {
		return nil, err
	}
	if !fits() {
		return nil, fmt.Errorf("it holds of more than %d tuples, too many to store", maxDefinedCells/len(d.Vars))
	}
	return b.Build()
}
