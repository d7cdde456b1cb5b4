package erm

import (
	"fmt"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/input"
)

// HideDerived hides the relations that an index computed from something that s
// hides, since they would give a target or an ignored column away. It also
// returns the definitions of those that remain. Fit calls it.
func HideDerived(s *structure.Structure) (_ *structure.Structure, kept []string, err error) {
	texts, err := input.StoredDefinitions(s)
	if err != nil {
		return nil, nil, err
	}
	for _, text := range texts {
		d, err := logic.ParseDefinition(text)
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("the index is malformed: %w", err)
		case s.Relation(d.Name, len(d.Vars)) == nil:
		case isComputable(s, d):
			kept = append(kept, text)
		default:
			if s, err = s.Without(signature(d.Name, len(d.Vars))); err != nil {
				return nil, nil, err
			}
		}
	}
	return s, kept, nil
}

// isComputable reports whether s has all that the definition reads.
func isComputable(s *structure.Structure, d logic.Definition) bool {
	if d.Body == nil {
		return s.Relation(d.Closure, 2) != nil
	}
	_, err := eval.Compile(s, d.Body, d.Vars)
	return err == nil
}
