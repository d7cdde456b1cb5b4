package mso

import (
	"fmt"
	"slices"

	"folearn/internal/numbering"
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
	return parts.labels, isOrdered(parts.formula)
}

// hasNode reports whether n or a node below it passes a test.
func hasNode(n logic.Node, test func(logic.Node) bool) (found bool) {
	logic.Walk(n, func(n logic.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

// isOrdered reports whether f has sets, or an order between elements.
func isOrdered(f logic.Formula) bool {
	return hasNode(f, func(n logic.Node) bool {
		c, isComparison := n.(logic.Compare)
		isOrder := isComparison && c.Op != logic.Eq && c.Op != logic.Ne
		isOfElements := logic.IsElement(c.Left) && logic.IsElement(c.Right)
		return isOrder && isOfElements || isAboutSets(n)
	})
}

func isAboutSets(n logic.Node) bool {
	switch n.(type) {
	case logic.ExistsSet, logic.ForallSet, logic.In:
		return true
	}
	return false
}

func mentionsAsSet(f logic.Formula, v logic.Var) bool {
	return hasNode(f, func(n logic.Node) bool {
		in, ok := n.(logic.In)
		return ok && in.Set == v
	})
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
	document *document.Document
	formula  logic.Formula            // its atoms are axes, or stand for labels
	labels   []logic.Formula          // with the free variable labelVar
	texts    numbering.Values[string] // of the labels
}

// labelVar is the free variable of every label.
const labelVar logic.Var = "x"

// labelRelation names the atoms that stand for labels. Their arguments are an
// element and the number of the label. No relation of a document has an empty name.
const labelRelation = ""

// analyse finds the labels of f, which names no element.
func analyse(d *document.Document, f logic.Formula) (*fragment, error) {
	if err := checkSets(f, nil); err != nil {
		return nil, err
	}
	fr := &fragment{document: d}
	f = logic.RenameApart(f)
	if part := fr.irregularPart(f); part != nil && !isUnary(f) {
		return nil, fmt.Errorf("%s is not MSO: only order, succ, child, next and equality "+
			"may relate two elements", brief(part))
	}
	fr.formula = fr.split(f)
	return fr, nil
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

// isUnary reports whether f is about one element, and so can be a label.
func isUnary(f logic.Formula) bool {
	free := logic.FreeVars(f)
	return len(free) == 1 && !free[0].IsNumber() && !mentionsAsSet(f, free[0])
}

// irregularPart returns a part of f that no automaton can run, and that lies in no smaller unary part; or nil.
func (fr *fragment) irregularPart(f logic.Formula) logic.Formula {
	if !fr.isRegular(f) {
		return f
	}
	for _, child := range logic.Children(f) {
		if part, ok := child.(logic.Formula); ok && !isUnary(part) {
			if found := fr.irregularPart(part); found != nil {
				return found
			}
		}
	}
	return nil
}

// isRegular reports whether an automaton can run f, given those of its subformulas.
func (fr *fragment) isRegular(f logic.Formula) bool {
	bound, _ := logic.Binding(f)
	switch f := f.(type) {
	case logic.Atom:
		_, ok := axisOf(fr.document, f)
		return ok && areElements(f.Args...)
	case logic.In:
		return areElements(f.Element)
	case logic.Compare:
		return areElements(f.Left, f.Right) || fr.byCases(f) != nil
	case logic.Missing, logic.HasWord:
		return false
	case logic.Threshold:
		return len(bound) == 1 && !bound[0].IsNumber() && f.N <= maxThreshold
	}
	return !slices.ContainsFunc(bound, logic.Var.IsNumber)
}

// split replaces by labels the unary subformulas that have no quantifier, and those that no automaton can run.
func (fr *fragment) split(f logic.Formula) logic.Formula {
	if isUnary(f) {
		if isSimple := logic.Rank(f) == 0 && !isOrdered(f); isSimple || fr.irregularPart(f) != nil {
			return fr.label(f)
		}
	}
	if c, ok := f.(logic.Compare); ok && !areElements(c.Left, c.Right) {
		return fr.split(fr.byCases(c))
	}
	return logic.MapChildren(f, func(child logic.Node) logic.Node {
		if part, ok := child.(logic.Formula); ok {
			return fr.split(part)
		}
		return child
	}).(logic.Formula)
}

// label returns the atom that stands for a unary formula.
func (fr *fragment) label(f logic.Formula) logic.Formula {
	v := logic.FreeVars(f)[0]
	f = logic.Substitute(f, map[logic.Var]logic.Term{v: labelVar})
	id := fr.texts.ID(f.String())
	if id == len(fr.labels) {
		fr.labels = append(fr.labels, f)
	}
	return logic.Atom{Relation: labelRelation, Args: []logic.Term{v, logic.Int(int64(id))}}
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

// byCases writes a comparison such as letter(x) = letter(y) with one case for each value. For any other it returns nil.
func (fr *fragment) byCases(c logic.Compare) logic.Formula {
	left, _ := c.Left.(logic.Attr)
	right, _ := c.Right.(logic.Attr)
	if len(left.Args) != 1 || len(right.Args) != 1 || !areElements(left.Args[0], right.Args[0]) {
		return nil
	}
	attribute := fr.document.Structure().Attribute(left.Name)
	if attribute == nil || attribute.Kind() != structure.Text || attribute.Distinct() > maxSharedValues {
		return nil
	}
	cases := make([]logic.Formula, attribute.Distinct())
	for code := range cases {
		value := logic.Text(attribute.Format(int64(code)))
		cases[code] = logic.And{
			logic.Compare{Left: left, Right: value}, logic.Compare{Op: c.Op.Swapped(), Left: c.Right, Right: value},
		}
	}
	return logic.Disjoin(cases...)
}

// original undoes split, for messages.
func (fr *fragment) original(f logic.Formula) logic.Formula {
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		if atom, ok := n.(logic.Atom); ok && atom.Relation == labelRelation {
			return logic.Substitute(fr.labels[labelOf(atom)], map[logic.Var]logic.Term{labelVar: atom.Args[0]})
		}
		return n
	})
}

func labelOf(atom logic.Atom) int {
	i, _ := atom.Args[1].(logic.Number).Int64()
	return int(i)
}
