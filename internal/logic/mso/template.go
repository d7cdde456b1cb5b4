package mso

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/logic/abort"
	"folearn/internal/logic/forms"
	"folearn/internal/option"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// maxParameters is the most parameters that a template may have.
const maxParameters = 4

// ErrNoDocument is returned for a structure that is neither a string nor a tree.
var ErrNoDocument = option.Error("MSO needs a string or a tree: read a text with {As string}, " +
	"a table of strings with {As strings}, or a FASTA, XML or JSON file")

// sectionPrefix starts the name of a stored index. Its template follows, as
// "x1, y1, y2: formula".
const sectionPrefix = "mso:"

// Template is a formula with one variable and some parameters, together with
// an index of one document. It is safe for concurrent use.
type Template struct {
	formula logic.Formula
	index   *index
}

// OpenTemplate prepares f for finding parameters. Its variables are vars: first
// the one to select, then the parameters. It takes constant time if s holds the
// index of f (see [AddIndex]), and linear time otherwise.
func OpenTemplate(
	ctx context.Context, s *structure.Structure, f logic.Formula, vars []logic.Var, label Labeller,
) (*Template, error) {
	w := sectionOf(s, sectionName(f, vars))
	if w.data == nil || !isReadable(s, f) {
		data, err := encodeTemplate(ctx, s, f, vars, label)
		if err != nil {
			return nil, err
		}
		w = words{data: data}
	}
	x, err := openIndex(w, s)
	return &Template{f, x}, err
}

// AddIndex returns s with the index of a template, which is saved when s is.
func AddIndex(
	ctx context.Context, s *structure.Structure, f logic.Formula, vars []logic.Var, label Labeller,
) (*structure.Structure, error) {
	data, err := encodeTemplate(ctx, s, f, vars, label)
	if err != nil {
		return nil, err
	}
	b := s.Extend()
	b.SetSection(sectionName(f, vars), data)
	return b.Build()
}

func sectionName(f logic.Formula, vars []logic.Var) string {
	return sectionPrefix + logic.Definition{Name: "template", Vars: vars, Body: f}.String()
}

// isReadable reports whether s still shows all that f reads. A stored index
// must not answer for an attribute that has since been hidden.
func isReadable(s *structure.Structure, f logic.Formula) bool {
	return !hasNode(f, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Atom:
			return s.Relation(n.Relation, len(n.Args)) == nil
		case logic.Attr:
			return s.Attribute(n.Name) == nil
		}
		return false
	})
}

func encodeTemplate(
	ctx context.Context, s *structure.Structure, f logic.Formula, vars []logic.Var, label Labeller,
) ([]byte, error) {
	d := document.Of(s)
	if d == nil {
		return nil, ErrNoDocument
	}
	if len(vars) == 0 || len(vars) > 1+maxParameters {
		return nil, fmt.Errorf("an MSO template has one variable and at most %d parameters", maxParameters)
	}
	f, all, names := lift(f, vars)
	fixed, err := lookUp(s, names)
	if err != nil {
		return nil, err
	}
	for i := range fixed { // a named element is a label that holds there alone
		v := all[len(vars)+i]
		f = forms.Exists(v, logic.Compare{Op: logic.Eq, Left: v, Right: logic.Text(s.Name(fixed[i]))}, f)
	}
	m, err := build(ctx, d, f, all[:len(vars)], label)
	if err != nil {
		return nil, err
	}
	return m.encode(ctx, len(vars)-1)
}

// Example is an element, with what it costs to reject it and to accept it.
type Example struct {
	Element        structure.Element
	Reject, Accept float64
}

// Best returns the parameters for which the examples cost least, and that
// cost. For m examples it reads O(m log n) words of the index.
func (t *Template) Best(ctx context.Context, examples []Example) (best []structure.Element, cost float64, err error) {
	defer abort.Catch(&err)
	costs := map[int][2]float64{}
	for _, x := range examples {
		sum := costs[int(x.Element)]
		costs[int(x.Element)] = [2]float64{sum[0] + x.Reject, sum[1] + x.Accept}
	}
	withinLimit(func() { best, cost = optimise(ctx, t.index, costs) }, tooManyProfiles(t.formula))
	return best, cost, nil
}

// storedIndex finds an index in s whose template is f for some parameters, and returns those.
func storedIndex(s *structure.Structure, f logic.Formula, v logic.Var) (*index, []string, error) {
	_, names := logic.LiftParameters(f)
	for _, section := range s.Sections() {
		text, isIndex := strings.CutPrefix(section, sectionPrefix)
		if !isIndex {
			continue
		}
		template, err := logic.ParseDefinition(text)
		if err != nil || len(template.Vars) == 0 || !isReadable(s, template.Body) {
			continue
		}
		if _, fixed := logic.LiftParameters(template.Body); len(names) >= len(fixed)+len(template.Vars) {
			continue // f names more elements than any instance of the template
		}
		if chosen, ok := match(template, logic.Simplify(f), names, []logic.Term{v}); ok {
			x, err := openIndex(sectionOf(s, section), s)
			return x, chosen, err
		}
	}
	return nil, nil, nil
}

// match extends the arguments of a template by names until it is the simplified formula f.
func match(template logic.Definition, f logic.Formula, names []string, args []logic.Term) ([]string, bool) {
	if len(args) == len(template.Vars) {
		with := map[logic.Var]logic.Term{}
		for i, v := range template.Vars {
			with[v] = args[i]
		}
		return nil, logic.Equal(logic.Simplify(logic.Substitute(template.Body, with)), f)
	}
	for _, name := range names {
		if rest, ok := match(template, f, names, append(slices.Clip(args), logic.Text(name))); ok {
			return append([]string{name}, rest...), true
		}
	}
	return nil, false
}
