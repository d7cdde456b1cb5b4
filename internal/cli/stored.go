package cli

import (
	"fmt"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/load"
)

// hideDerived hides the relations that an index computed from something that is
// now hidden. They would give the target, or an ignored column, away.
func hideDerived(d *load.Dataset) error {
	var kept []string
	for _, text := range d.Definitions {
		definition, err := logic.ParseDefinition(text)
		if err != nil {
			return fmt.Errorf("the index is malformed: %w", err)
		}
		if isComputable(d.Structure, definition) {
			kept = append(kept, text)
		} else if d.Structure, err = d.Structure.Without(fmt.Sprintf("%s/%d", definition.Name, len(definition.Vars))); err != nil {
			return err
		}
	}
	d.Definitions = kept
	return nil
}

// isComputable reports whether s has all that the definition reads.
func isComputable(s *structure.Structure, d logic.Definition) bool {
	if d.Body == nil {
		return s.Relation(d.Closure, 2) != nil
	}
	_, err := eval.Compile(s, d.Body, d.Vars)
	return err == nil
}
