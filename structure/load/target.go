package load

import (
	"fmt"
	"slices"
	"strconv"

	"folearn/internal/suggest"
	"folearn/structure"
)

// takeTarget turns an attribute or a unary relation into examples, and hides it.
func (d *Dataset) takeTarget(name string) (err error) {
	s := d.Structure
	empty := Examples{Relation: name, Arity: 1, Path: d.Inputs[len(d.Inputs)-1]}
	labelled, unlabelled := empty, empty
	switch a, r := s.Attribute(name), s.Relation(name, 1); {
	case a != nil && a.Relation() != nil:
		labelled.Arity, unlabelled.Arity = a.Arity(), a.Arity()
		for f := range structure.Fact(a.Relation().Len()) {
			if code, ok := a.FactCode(f); ok {
				labelled.add(s, a.Format(code), a.Relation().Tuple(f)...)
			} else {
				unlabelled.add(s, "", a.Relation().Tuple(f)...)
			}
		}
	case a != nil:
		for e := range structure.Element(s.Size()) {
			if code, ok := a.Code(e); ok {
				labelled.add(s, a.Format(code), e)
			} else {
				unlabelled.add(s, "", e)
			}
		}
	case r != nil:
		for e := range structure.Element(s.Size()) {
			labelled.add(s, strconv.FormatBool(r.At(0, e).Len() > 0), e)
		}
	default:
		return fmt.Errorf("--target: no attribute or unary relation is named %q%s", name, suggest.Hint(name, slices.Values(targets(s))))
	}
	d.Examples, d.Unlabelled = &labelled, nil
	if unlabelled.Len() > 0 {
		d.Unlabelled = &unlabelled
	}
	d.Structure, err = s.Without(name)
	return err
}

func (x *Examples) add(s *structure.Structure, label string, tuple ...structure.Element) {
	for _, e := range tuple {
		x.Names = append(x.Names, s.Name(e))
	}
	x.Labels = append(x.Labels, label)
}

func targets(s *structure.Structure) (names []string) {
	for _, a := range s.Attributes() {
		names = append(names, a.Name())
	}
	for _, r := range s.Relations() {
		if r.Arity() == 1 {
			names = append(names, r.Name())
		}
	}
	return names
}
