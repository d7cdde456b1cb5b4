package logic

import (
	"iter"
	"reflect"
	"slices"

	"folearn/internal/lists"
)

// Walk calls visit on n and then, if visit returned true, walks n's children
// from left to right. Variables in binding position are not children.
func Walk(n Node, visit func(Node) bool) {
	if visit(n) {
		eachChild(n, func(child Node) { Walk(child, visit) })
	}
}

// All yields n and the nodes below it, as far as they have the type N, in the order of [Walk].
func All[N Node](n Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		more := true
		Walk(n, func(n Node) bool {
			if found, ok := n.(N); ok && more {
				more = yield(found)
			}
			return more
		})
	}
}

// Is reports whether n has the type N.
func Is[N Node](n Node) bool {
	_, ok := n.(N)
	return ok
}

// Rewrite rebuilds n from the leaves up, and passes each rebuilt node through
// change, which must return a formula for a formula and a term for a term.
// N is [Formula] or [Term].
func Rewrite[N Node](n N, change func(Node) Node) N {
	var rewrite func(Node) Node
	rewrite = func(n Node) Node { return change(MapChildren(n, rewrite)) }
	return rewrite(n).(N)
}

// Children returns the formulas and terms directly below n, from left to right.
func Children(n Node) []Node {
	var children []Node
	eachChild(n, func(child Node) { children = append(children, child) })
	return children
}

func eachChild(n Node, do func(Node)) {
	switch n := n.(type) {
	case Atom:
		each(n.Args, do)
	case Attr:
		each(n.Args, do)
	case And:
		each(n, do)
	case Or:
		each(n, do)
	case Compare:
		each([]Term{n.Left, n.Right}, do)
	case Arith:
		each([]Term{n.Left, n.Right}, do)
	case In:
		each([]Term{n.Element, n.Set}, do)
	case Implies:
		each([]Formula{n.If, n.Then}, do)
	case Iff:
		each([]Formula{n.Left, n.Right}, do)
	case Not:
		do(n.Body)
	case Missing:
		do(n.Term)
	case HasWord:
		do(n.Text)
	case DatePart:
		do(n.Date)
	case Aggregate:
		do(n.Value)
		do(n.Body)
	case Sum:
		do(n.Weight)
		do(n.Body)
	default:
		if _, body := Binding(n); body != nil {
			do(body)
		}
	}
}

func each[N Node](nodes []N, do func(Node)) {
	for _, n := range nodes {
		do(n)
	}
}

// MapChildren returns n with each child replaced by its image under change.
func MapChildren(n Node, change func(Node) Node) Node {
	formula := func(f Formula) Formula { return change(f).(Formula) }
	term := func(t Term) Term { return change(t).(Term) }
	switch n := n.(type) {
	case Atom:
		return Atom{n.Relation, lists.Map(n.Args, term)}
	case Attr:
		return Attr{n.Name, lists.Map(n.Args, term)}
	case And:
		return And(lists.Map(n, formula))
	case Or:
		return Or(lists.Map(n, formula))
	case Compare:
		return Compare{n.Op, term(n.Left), term(n.Right)}
	case Arith:
		return Arith{n.Op, term(n.Left), term(n.Right)}
	case In:
		if set, ok := change(n.Set).(Var); ok { // nothing else can stand for a set
			n.Set = set
		}
		return In{term(n.Element), n.Set}
	case Implies:
		return Implies{formula(n.If), formula(n.Then)}
	case Iff:
		return Iff{formula(n.Left), formula(n.Right)}
	case Not:
		return Not{formula(n.Body)}
	case Missing:
		return Missing{term(n.Term)}
	case HasWord:
		return HasWord{term(n.Text), n.Word}
	case DatePart:
		return DatePart{n.Part, term(n.Date)}
	case Aggregate:
		return Aggregate{n.Op, n.Vars, term(n.Value), formula(n.Body)}
	case Sum:
		return Sum{n.Vars, term(n.Weight), formula(n.Body)}
	case Truth, Exists, Forall, Threshold, ExistsSet, ForallSet, Var, Text, Number, Count: // as below
	}
	if vars, body := Binding(n); body != nil {
		return rebind(n, vars, formula(body))
	}
	return n
}

// Binding returns the variables and the body of a quantifier, count, sum or
// aggregate, and nil for any other node.
func Binding(n Node) ([]Var, Formula) {
	switch n := n.(type) {
	case Exists:
		return n.Vars, n.Body
	case Forall:
		return n.Vars, n.Body
	case Threshold:
		return n.Vars, n.Body
	case ExistsSet:
		return n.Vars, n.Body
	case ForallSet:
		return n.Vars, n.Body
	case Count:
		return n.Vars, n.Body
	case Sum:
		return n.Vars, n.Body
	case Aggregate:
		return n.Vars, n.Body
	}
	return nil, nil
}

// rebind returns the quantifier, count or sum n with other variables and another body.
func rebind(n Node, vars []Var, body Formula) Node {
	switch n := n.(type) {
	case Exists:
		return Exists{vars, body}
	case Forall:
		return Forall{vars, body}
	case Threshold:
		return Threshold{n.Op, n.N, vars, body}
	case ExistsSet:
		return ExistsSet{vars, body}
	case ForallSet:
		return ForallSet{vars, body}
	case Count:
		return Count{vars, body}
	case Sum:
		return Sum{vars, n.Weight, body}
	case Aggregate:
		return Aggregate{n.Op, vars, n.Value, body}
	}
	return n
}

// Rank returns the depth of nested bound variables.
func Rank(n Node) int {
	deepest := 0
	eachChild(n, func(child Node) { deepest = max(deepest, Rank(child)) })
	vars, _ := Binding(n)
	return len(vars) + deepest
}

// Size returns the number of atoms and comparisons.
func Size(n Node) (size int) {
	for n := range All[Node](n) {
		switch n.(type) {
		case Atom, Compare, In, Missing, HasWord:
			size++
		}
	}
	return size
}

// Contains reports whether n or a node below it has the type N.
func Contains[N Node](n Node) bool {
	for range All[N](n) {
		return true
	}
	return false
}

// Equal reports whether two trees are the same, names of variables included.
func Equal(a, b Node) bool {
	aVars, _ := Binding(a)
	bVars, _ := Binding(b)
	isSameNode := reflect.TypeOf(a) == reflect.TypeOf(b) && label(a) == label(b) && slices.Equal(aVars, bVars)
	return isSameNode && slices.EqualFunc(Children(a), Children(b), Equal)
}

// label returns, as a comparable value, what n holds beside its children and bound variables.
func label(n Node) any {
	switch n := n.(type) {
	case Truth, Var, Text, Number:
		return n
	case Atom:
		return n.Relation
	case Attr:
		return n.Name
	case Threshold:
		return [2]int{int(n.Op), n.N}
	case Compare:
		return n.Op
	case Arith:
		return n.Op
	case Aggregate:
		return n.Op
	case DatePart:
		return n.Part
	case HasWord:
		return n.Word
	default:
		return nil
	}
}
