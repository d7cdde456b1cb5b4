package mso

import (
	"fmt"
	"slices"

	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

const (
	maxThreshold    = 16  // of exists>=N
	maxSharedValues = 128 // of an attribute that is compared between two elements
)

// Applies reports whether f should run as an automaton: s is a string or a
// tree, and f is a formula that [Compile] takes and that needs it, because it
// has a set quantifier or compares elements by their order. It also returns
// the labels: the subformulas about one element that a [Labeller] will be given.
func Applies(s *structure.Structure, f logic.Formula) (labels []logic.Formula, ok bool) {
	d := document.Of(s)
	if d == nil || f == nil || !isOrdered(f) {
		return nil, false
	}
	lifted, _, _ := lift(f, logic.FreeVars(f))
	parts, err := analyse(d, lifted)
	if err != nil {
		return nil, false
	}
	return parts.labels, parts.isOrdered
}

// isOrdered reports whether n has a set quantifier or an order between elements.
func isOrdered(n logic.Node) bool {
	found := false
	logic.Walk(n, func(n logic.Node) bool {
		found = found || isOrderedAtom(n)
		return !found
	})
	return found
}

func isOrderedAtom(n logic.Node) bool {
	switch n := n.(type) {
	case logic.ExistsSet, logic.ForallSet, logic.In:
		return true
	case logic.Compare:
		isOrder := n.Op != logic.Eq && n.Op != logic.Ne
		return isOrder && logic.IsElement(n.Left) && logic.IsElement(n.Right)
	}
	return false
}

// lift turns the elements that f names into further free variables, after vars.
func lift(f logic.Formula, vars []logic.Var) (lifted logic.Formula, all []logic.Var, names []string) {
	_, names = logic.LiftParameters(f)
	all = slices.Clone(vars)
	renamed := map[logic.Var]logic.Term{}
	for i := range names {
		y := logic.Var(fmt.Sprint("y", i+1))
		if at := slices.Index(vars, y); at >= 0 {
			all[at] = y + "\x00" // no typed variable has such a name
			renamed[y] = all[at]
		}
		all = append(all, y)
	}
	lifted, _ = logic.LiftParameters(logic.Substitute(f, renamed))
	return lifted, all, names
}

// fragment is a formula split into what automata run and the labels that they read.
type fragment struct {
	document  *document.Document
	formula   logic.Formula   // its atoms other than axes are labelAtoms
	labels    []logic.Formula // with the free variable labelVar
	ids       numbering[string]
	isOrdered bool
}

// labelVar is the free variable of every label.
const labelVar logic.Var = "x"

// labelAtom stands for label number i. No relation of a document has an empty name.
func labelAtom(i int, v logic.Var) logic.Formula {
	return logic.Atom{Args: []logic.Term{v, logic.Int(int64(i))}}
}

// analyse finds the labels of f, which names no element.
func analyse(d *document.Document, f logic.Formula) (*fragment, error) {
	fr := &fragment{document: d}
	if err := checkSets(f, nil); err != nil {
		return nil, err
	}
	var err error
	fr.formula, err = fr.split(logic.RenameApart(f))
	return fr, err
}

// checkSets makes sure that sets are bound, and are not used as elements.
func checkSets(n logic.Node, sets []logic.Var) error {
	bound, _ := logic.Binding(n)
	children := logic.Children(n)
	switch n := n.(type) {
	case logic.ExistsSet, logic.ForallSet:
		sets = slices.Concat(sets, bound)
	case logic.In:
		if !slices.Contains(sets, n.Set) {
			return fmt.Errorf("in %s, %s is not a set: bind it with \"exists set\" or \"forall set\"", n, n.Set)
		}
		children = children[:1]
	case logic.Var:
		if slices.Contains(sets, n) {
			return fmt.Errorf("the set %s stands where an element should", n)
		}
	default:
		sets = slices.DeleteFunc(slices.Clone(sets), func(v logic.Var) bool { return slices.Contains(bound, v) })
	}
	for _, child := range children {
		if err := checkSets(child, sets); err != nil {
			return err
		}
	}
	return nil
}

// split replaces by labels the subformulas about one element that have no
// quantifier, and those that no automaton can run.
func (fr *fragment) split(f logic.Formula) (logic.Formula, error) {
	free := logic.FreeVars(f)
	isUnary := len(free) == 1 && !free[0].IsNumber() && !mentionsAsSet(f, free[0])
	if isUnary && logic.Rank(f) == 0 && !isOrdered(f) {
		return fr.label(f, free[0]), nil
	}
	wasOrdered, known := fr.isOrdered, len(fr.labels)
	parts, err := fr.splitParts(f)
	if err != nil && isUnary {
		for _, dropped := range fr.ids.values[known:] {
			delete(fr.ids.ids, dropped)
		}
		fr.isOrdered = wasOrdered
		fr.labels = fr.labels[:known]
		fr.ids.values = fr.ids.values[:known]
		return fr.label(f, free[0]), nil
	}
	return parts, err
}

func mentionsAsSet(f logic.Formula, v logic.Var) bool {
	found := false
	logic.Walk(f, func(n logic.Node) bool {
		in, ok := n.(logic.In)
		found = found || ok && in.Set == v
		return !found
	})
	return found
}

func (fr *fragment) label(f logic.Formula, v logic.Var) logic.Formula {
	f = logic.Substitute(f, map[logic.Var]logic.Term{v: labelVar})
	id := fr.ids.id(f.String())
	if id == len(fr.labels) {
		fr.labels = append(fr.labels, f)
	}
	return labelAtom(id, v)
}

func (fr *fragment) splitParts(f logic.Formula) (logic.Formula, error) {
	fr.isOrdered = fr.isOrdered || isOrderedAtom(f)
	bound, _ := logic.Binding(f)
	isRegular := !slices.ContainsFunc(bound, logic.Var.IsNumber)
	switch f := f.(type) {
	case logic.Atom:
		_, ok := axisOf(fr.document, f)
		return f, unless(ok && areElements(f.Args...), f)
	case logic.In:
		return f, unless(areElements(f.Element), f)
	case logic.Compare:
		if cases, ok := fr.byCases(f); ok {
			return fr.split(cases)
		}
		return f, unless(areElements(f.Left, f.Right), f)
	case logic.Threshold:
		isRegular = isRegular && len(f.Vars) == 1 && f.N <= maxThreshold
	}
	err := unless(isRegular, f)
	parts := logic.MapChildren(f, func(child logic.Node) logic.Node {
		if err != nil {
			return child
		}
		var part logic.Formula
		if part, err = fr.split(child.(logic.Formula)); err != nil {
			return child
		}
		return part
	})
	return parts.(logic.Formula), err
}

func unless(isRegular bool, f logic.Formula) error {
	if isRegular {
		return nil
	}
	return fmt.Errorf("%s is not MSO: only order, succ, child, next and equality may relate two elements", brief(f))
}

func areElements(terms ...logic.Term) bool {
	return !slices.ContainsFunc(terms, func(t logic.Term) bool {
		v, ok := t.(logic.Var)
		return !ok || v.IsNumber()
	})
}

func axisOf(d *document.Document, atom logic.Atom) (axis, bool) {
	if len(atom.Args) != 2 || d.Structure().Relation(atom.Relation, 2) == nil {
		return 0, false
	}
	switch atom.Relation {
	case document.Succ:
		return succAxis, !d.IsTree()
	case document.Child:
		return childAxis, d.IsTree()
	case document.Next:
		return nextAxis, d.IsTree()
	}
	return 0, false
}

// byCases rewrites a comparison such as letter(x) = letter(y) with one case for each value.
func (fr *fragment) byCases(c logic.Compare) (logic.Formula, bool) {
	left, isAttr := c.Left.(logic.Attr)
	if _, ok := c.Right.(logic.Attr); !ok || !isAttr {
		return nil, false
	}
	attribute := fr.document.Structure().Attribute(left.Name)
	if attribute == nil || attribute.Kind() != structure.Text || attribute.Distinct() > maxSharedValues {
		return nil, false
	}
	cases := make([]logic.Formula, attribute.Distinct())
	for code := range cases {
		value := logic.Text(attribute.Format(int64(code)))
		cases[code] = logic.And{
			logic.Compare{Left: left, Right: value}, logic.Compare{Op: c.Op.Swapped(), Left: c.Right, Right: value},
		}
	}
	return logic.Disjoin(cases...), true
}

// restore undoes split, for messages.
func (fr *fragment) restore(f logic.Formula) logic.Formula {
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		if atom, ok := n.(logic.Atom); ok && atom.Relation == "" {
			return logic.Substitute(fr.labels[labelOf(atom)], map[logic.Var]logic.Term{labelVar: atom.Args[0]})
		}
		return n
	})
}

func labelOf(atom logic.Atom) int {
	i, _ := atom.Args[1].(logic.Number).Int64()
	return int(i)
}

// brief prints a formula for a message.
func brief(f logic.Formula) string {
	const most = 300
	if text := []rune(f.String()); len(text) > most {
		return string(text[:most]) + " ..."
	}
	return f.String()
}
