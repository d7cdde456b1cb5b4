package logic

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
)

// FreeVars returns the free variables of n in the order of their first appearance.
func FreeVars(n Node) []Var {
	var free []Var
	hidden := map[Var]int{} // bound here, or listed already
	var visit func(Node)
	visit = func(n Node) {
		if v, ok := n.(Var); ok {
			if hidden[v] == 0 {
				hidden[v]++
				free = append(free, v)
			}
			return
		}
		vars, _ := Binding(n)
		for _, v := range vars {
			hidden[v]++
		}
		eachChild(n, visit)
		for _, v := range vars {
			hidden[v]--
		}
	}
	visit(n)
	return free
}

// Mentions reports whether one of vars is free in n.
func Mentions(n Node, vars ...Var) (found bool) {
	if v, ok := n.(Var); ok {
		return slices.Contains(vars, v)
	}
	if bound, _ := Binding(n); len(bound) > 0 {
		vars = without(vars, bound...)
	}
	eachChild(n, func(child Node) { found = found || Mentions(child, vars...) })
	return found
}

// without returns a copy of vars that lacks the others.
func without(vars []Var, others ...Var) []Var {
	return lists.Filter(vars, func(v Var) bool { return !slices.Contains(others, v) })
}

// BoundVars returns the variables that n and the nodes below it bind, once for each binding.
func BoundVars(n Node) (bound []Var) {
	for n := range All[Node](n) {
		vars, _ := Binding(n)
		bound = append(bound, vars...)
	}
	return bound
}

// names hands out variables that are not in use.
type names struct {
	used map[Var]bool
	last map[string]int // by stem, the last suffix tried
}

// namesIn reserves every variable of the nodes, free or bound.
func namesIn(nodes ...Node) *names {
	used := map[Var]bool{}
	for _, n := range nodes {
		for _, v := range slices.AppendSeq(BoundVars(n), All[Var](n)) {
			used[v] = true
		}
	}
	return &names{used, map[string]int{}}
}

// fresh returns an unused variable of the same kind and stem as like.
func (ns *names) fresh(like Var) Var {
	stem := strings.TrimRight(string(like), "0123456789")
	for {
		ns.last[stem]++
		if v := Var(stem + strconv.Itoa(ns.last[stem])); !ns.used[v] {
			ns.used[v] = true
			return v
		}
	}
}

// Substitute replaces free variables by terms, all at once. It renames the
// bound variables that share a name with a variable of those terms.
func Substitute(f Formula, with map[Var]Term) Formula {
	return substitute(f, with).(Formula)
}

// Assign gives each variable the term at its place, for [Substitute].
func Assign(vars []Var, terms []Term) map[Var]Term {
	with := make(map[Var]Term, len(vars))
	for i, v := range vars {
		with[v] = terms[i]
	}
	return with
}

// SubstituteTerm is [Substitute] for a term.
func SubstituteTerm(t Term, with map[Var]Term) Term {
	return substitute(t, with).(Term)
}

func substitute(n Node, with map[Var]Term) Node {
	nodes := []Node{n}
	incoming := map[Var]bool{}
	for _, t := range with {
		nodes = append(nodes, t)
		for _, v := range FreeVars(t) {
			incoming[v] = true
		}
	}
	ns := namesIn(nodes...)
	return rename(n, with, func(v Var) Var {
		if incoming[v] {
			return ns.fresh(v)
		}
		return v
	})
}

// RenameApart gives every bound variable of f a name that no other variable
// has, and that is not among reserved. Names that are unique already stay.
func RenameApart(f Formula, reserved ...Var) Formula {
	ns := namesIn(f, Atom{Args: Terms(reserved...)})
	taken := map[Var]bool{}
	for _, v := range slices.Concat(FreeVars(f), reserved) {
		taken[v] = true
	}
	return rename(f, nil, func(v Var) Var {
		if taken[v] {
			return ns.fresh(v)
		}
		taken[v] = true
		return v
	}).(Formula)
}

// Renumber names each bound variable over elements z1, z2, ... by how many such variables
// are in scope where it is bound. No free variable of f may have such a name.
func Renumber(f Formula) Formula {
	f = RenameApart(f)
	names := map[Var]Var{}
	var visit func(n Node, depth int)
	visit = func(n Node, depth int) {
		vars, _ := Binding(n)
		bindsSets := Is[ExistsSet](n) || Is[ForallSet](n)
		for _, v := range vars {
			if !bindsSets && !v.IsNumber() {
				depth++
				names[v] = Var("z" + strconv.Itoa(depth))
			}
		}
		eachChild(n, func(child Node) { visit(child, depth) })
	}
	visit(f, 0)
	return rename(f, nil, func(v Var) Var { return cmp.Or(names[v], v) }).(Formula)
}

// rename replaces free variables as with says, and each binding by what choose returns.
func rename(n Node, with map[Var]Term, choose func(Var) Var) Node {
	scope := map[Var]Term{}
	maps.Copy(scope, with)
	var visit func(Node) Node
	visit = func(n Node) Node {
		if v, ok := n.(Var); ok && scope[v] != nil {
			return scope[v]
		}
		vars, body := Binding(n)
		if body == nil {
			return MapChildren(n, visit)
		}
		outer := lists.Map(vars, func(v Var) Term { return scope[v] })
		chosen := lists.Map(vars, choose)
		for i, v := range vars {
			scope[v] = chosen[i]
		}
		n = MapChildren(n, visit)
		for i, v := range vars {
			scope[v] = outer[i]
		}
		_, body = Binding(n)
		return rebind(n, chosen, body)
	}
	return visit(n)
}

// LiftParameters replaces the elements that f names by the variables y1, y2,
// ..., and returns their names in that order. Values of attributes stay. Bound
// variables of those names are renamed; f must have no such free variable.
func LiftParameters(f Formula) (Formula, []string) {
	var elements []string
	marks := map[Text]Var{}
	lifted := map[Var]Term{}
	lift := func(t Term) Term {
		name, ok := t.(Text)
		if !ok {
			return t
		}
		if marks[name] == "" {
			elements = append(elements, string(name))
			marks[name] = Var("\x00" + name) // stands in until Substitute has made room
			lifted[marks[name]] = Var("y" + strconv.Itoa(len(elements)))
		}
		return marks[name]
	}
	f = Rewrite(f, func(n Node) Node { return mapElements(n, lift) })
	return Substitute(f, lifted), elements
}

// mapElements changes those children of n that stand where an element can.
func mapElements(n Node, change func(Term) Term) Node {
	switch n := n.(type) {
	case Atom:
		return Atom{n.Relation, lists.Map(n.Args, change)}
	case Attr:
		return Attr{n.Name, lists.Map(n.Args, change)}
	case In:
		return In{change(n.Element), n.Set}
	case Compare:
		if IsElement(n.Left) && IsElement(n.Right) {
			return Compare{n.Op, change(n.Left), change(n.Right)}
		}
	}
	return n
}

// BindParameters undoes [LiftParameters]: it replaces each free variable in
// parameters by the element of that name.
func BindParameters(f Formula, parameters map[Var]string) Formula {
	with := make(map[Var]Term, len(parameters))
	for v, name := range parameters {
		with[v] = Text(name)
	}
	return Substitute(f, with)
}
