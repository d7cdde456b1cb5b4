package load

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/prolog"
)

// gatherer collects Prolog examples, which may be of several predicates.
type gatherer struct {
	*Examples             // of the first predicate
	others    []*Examples // of each later one
	otherAt   string      // where the second starts
}

// read adds the examples in text. A bare tuple gets the given label.
func (g *gatherer) read(text []byte, path, label string) error {
	g.Prolog = true
	room := min(bytes.Count(text, []byte(").")), len(text)/8)
	g.Labels, g.Lines = slices.Grow(g.Labels, room), slices.Grow(g.Lines, room)
	return prolog.ReadExamples(text, path, func(example prolog.Example) error {
		if g.Len() == 0 {
			g.Names = slices.Grow(g.Names, min(room*len(example.Names), len(text)/2))
		}
		example.Label = cmp.Or(example.Label, label)
		return g.add(example, path)
	})
}

// readAleph adds the positives in text, and the negatives in the file beside it.
func (g *gatherer) readAleph(text []byte, encoding files.Encoding) error {
	negatives := strings.TrimSuffix(g.Path, "f") + "n"
	if err := g.read(text, g.Path, "true"); err != nil || !files.Exists(negatives) {
		return err
	}
	text, err := encoding.ReadAll(negatives)
	if err != nil {
		return err
	}
	g.NegativesPath = negatives
	return g.read(text, negatives, "false")
}

func (g *gatherer) add(example prolog.Example, path string) error {
	const maxPredicates = 1000
	fits := func(x *Examples) bool { return x.Relation == example.Relation && x.Arity == len(example.Names) }
	x := g.Examples
	if x.Len() > 0 && !fits(x) {
		i := slices.IndexFunc(g.others, fits)
		if i < 0 {
			at := fmt.Sprintf("%s:%d", files.Name(path), example.Line)
			i = len(g.others)
			if i == maxPredicates {
				return fmt.Errorf("%s: the examples are of more than %d predicates", at, maxPredicates)
			}
			g.others, g.otherAt = append(g.others, new(Examples)), cmp.Or(g.otherAt, at)
		}
		x = g.others[i]
	}
	x.Relation, x.Arity = example.Relation, len(example.Names)
	x.Names = append(x.Names, example.Names...)
	x.Labels = append(x.Labels, example.Label)
	x.Lines = append(x.Lines, example.Line)
	return nil
}

// choose keeps the examples of the named predicate, if there are several.
func (g *gatherer) choose(name string) error {
	if len(g.others) == 0 {
		return nil
	}
	x, err := chooseExamples(append([]*Examples{g.Examples}, g.others...), name, g.otherAt)
	if err == nil {
		x.Path, x.NegativesPath, x.Prolog = g.Path, g.NegativesPath, true
		*g.Examples = *x
	}
	return err
}

// chooseExamples returns the one set of examples whose predicate has the name. Errors start with where.
func chooseExamples(all []*Examples, name, where string) (*Examples, error) {
	chosen := lists.Filter(all, func(x *Examples) bool { return areExamplesOf(x, name) })
	if len(chosen) != 1 {
		return nil, option.Errorf("%s: the examples are of several predicates (%.200s); choose one with {Target}",
			where, strings.Join(lists.Map(all, predicateOf), ", "))
	}
	return chosen[0], nil
}

func predicateOf(x *Examples) string { return fmt.Sprintf("%s/%d", x.Relation, x.Arity) }

func areExamplesOf(x *Examples, name string) bool {
	return name != "" && (name == x.Relation || name == predicateOf(x))
}
