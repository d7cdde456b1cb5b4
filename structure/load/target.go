package load

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/suggest"
	"folearn/structure"
	"folearn/structure/schema"
)

// takeTarget turns an attribute or a unary relation into examples, and hides
// it. The facts of a wider relation become positive examples, and it stays: a
// learner may use its other facts to explain each one.
func (d *Dataset) takeTarget(name string) (err error) {
	s := d.Structure
	labelled := Examples{Relation: name, Arity: 1, Path: d.Inputs[len(d.Inputs)-1]}
	unlabelled := labelled
	a := cmp.Or(s.Attribute(name), s.Attribute(strings.Replace(name, ".", "_", 1)))
	tables, _ := schema.Of(s)
	if tables != nil && a == nil {
		if _, c := columnNamed(tables, name); c != nil {
			a = s.Attribute(c.Full)
		}
	}
	i := slices.IndexFunc(s.Relations(), func(r *structure.Relation) bool {
		return r.Arity() > 0 && (s.Relation(name, r.Arity()) == r || name == r.Name()+"/"+strconv.Itoa(r.Arity()))
	})
	switch {
	case a != nil:
		labelled.Arity, unlabelled.Arity, name = a.Arity(), a.Arity(), a.Name()
		for key, tuple := range domain(s, tables, a) {
			if code, ok := a.Code(key); ok {
				addTuple(&labelled, s, a.Format(code), tuple...)
			} else {
				addTuple(&unlabelled, s, "", tuple...)
			}
		}
	case i < 0:
		names := slices.Concat(
			lists.Map(s.Attributes(), (*structure.Attribute).Name), lists.Map(s.Relations(), (*structure.Relation).Name))
		hint := suggest.Hint(name, slices.Values(names))
		return option.Errorf("{Target}: no attribute or relation is named %q%s", name, hint)
	case s.Relations()[i].Arity() == 1:
		name = s.Relations()[i].Name() + "/1"
		for e := range structure.Element(s.Size()) {
			addTuple(&labelled, s, strconv.FormatBool(s.Relations()[i].At(0, e).Len() > 0), e)
		}
	default:
		r := s.Relations()[i]
		labelled.Relation, labelled.Arity = r.Name(), r.Arity()
		for f := range structure.Fact(r.Len()) {
			addTuple(&labelled, s, "true", r.Tuple(f)...)
		}
		d.Examples, d.Unlabelled = &labelled, nil
		return nil
	}
	d.Examples, d.Unlabelled = &labelled, nil
	if unlabelled.Len() > 0 {
		d.Unlabelled = &unlabelled
	}
	d.Structure, err = s.Without(name)
	return err
}

// domain yields the tuples that could have a value of a, each after its key in a.
func domain(
	s *structure.Structure, tables *schema.Schema, a *structure.Attribute,
) iter.Seq2[structure.Element, []structure.Element] {
	return func(yield func(structure.Element, []structure.Element) bool) {
		if r := a.Relation(); r != nil {
			for f := 0; f < r.Len() && yield(structure.Element(f), r.Tuple(structure.Fact(f))); f++ {
			}
			return
		}
		var rows *structure.Relation // of the column's table, if a is a column
		if table, _ := tables.Attribute(a.Name()); table != nil {
			rows = s.Relation(table.Name, 1)
		}
		for e := range structure.Element(s.Size()) {
			if (rows == nil || rows.At(0, e).Len() > 0) && !yield(e, []structure.Element{e}) {
				return
			}
		}
	}
}

func addTuple(x *Examples, s *structure.Structure, label string, tuple ...structure.Element) {
	for _, e := range tuple {
		x.Names = append(x.Names, s.Name(e))
	}
	x.Labels = append(x.Labels, label)
}
