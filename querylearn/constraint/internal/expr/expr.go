// Package expr is the language of constraints: integer arithmetic, comparisons, connectives,
// arrays, loops and global constraints. [Parse] reads a rule, [Env.Ground] unrolls it into a tree
// over numbered variables, and the other functions work on such ground trees.
//
// This is not the tree of package logic, because the two speak of different things. A formula is about
// the elements of one given structure, and has exact decimals for values. A rule is about integer unknowns
// that a solver must choose, is unrolled over index ranges before anything is evaluated, and is then evaluated
// billions of times on machine integers. Arrays, loops, lists, division and globals would be dead weight in
// every pass over a formula. The two share the spelling of connectives and comparisons, and the type of their
// syntax errors, and Instance.Formula turns ground rules into a formula.
package expr

import "slices"

// Op is the kind of a node.
type Op uint8

// The kinds of node. Name, List, Comprehension and Call do not occur in ground trees.
// The kinds from Eq on are conditions, whose value is 0 or 1.
const (
	Const Op = iota
	Var
	Name
	List
	Comprehension
	Call
	Neg
	Abs
	Add
	Sub
	Mul
	Div
	Mod
	Min
	Max
	Element // Args[Args[0]], or 0 outside the list
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Not
	And
	Or
	Implies
	Iff
	AllDifferent
)

// IsComparison reports whether op is one of the six comparisons.
func (op Op) IsComparison() bool { return op >= Eq && op <= Ge }

// Expr is a node of a rule. It is immutable by convention, and subtrees may be shared.
type Expr struct {
	Op    Op
	Value int    // of a Const; the number of a Var
	Name  string // of a Name or Call
	Text  string // a Name with its indices, as written
	Args  []*Expr
	Loops []Loop // of a Comprehension, whose body is Args[0]
}

// Loop lets Name run from Low to High, over the values for which Where, if any, holds.
type Loop struct {
	Name             string
	Low, High, Where *Expr
}

var truthValues = [2]Expr{{Value: 0}, {Value: 1}}

// Int returns a constant.
func Int(n int) *Expr {
	if n == 0 || n == 1 {
		return &truthValues[n]
	}
	return &Expr{Op: Const, Value: n}
}

// Variable returns the variable with the given number.
func Variable(n int) *Expr { return &Expr{Op: Var, Value: n} }

// New returns a node with the given arguments.
func New(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Args: args} }

// IsCondition reports whether a ground tree is true or false rather than a number.
func (e *Expr) IsCondition() bool {
	if e.Op == Const {
		return e.Value == 0 || e.Value == 1
	}
	return e.Op >= Eq
}

// Holds reports whether a ground condition is true for the given values of the variables.
func (e *Expr) Holds(values []int) bool { return e.Eval(values) != 0 }

// Eval returns the value of a ground tree.
func (e *Expr) Eval(values []int) int {
	switch e.Op {
	case Const:
		return e.Value
	case Var:
		return values[e.Value]
	case Neg, Abs, Not:
		return Apply(e.Op, e.Args[0].Eval(values), 0)
	case And, Or:
		for _, arg := range e.Args {
			if arg.Holds(values) == (e.Op == Or) {
				return bit(e.Op == Or)
			}
		}
		return bit(e.Op == And)
	case Element:
		if i := e.Args[0].Eval(values); i >= 1 && i < len(e.Args) {
			return e.Args[i].Eval(values)
		}
		return 0
	case AllDifferent:
		return bit(differ(e.Args, values))
	}
	result := e.Args[0].Eval(values)
	for _, arg := range e.Args[1:] {
		result = Apply(e.Op, result, arg.Eval(values))
	}
	return result
}

// differ reports whether the items have distinct values. Most lists repeat early, so it compares the first
// items as they come, and sorts only a long list.
func differ(items []*Expr, values []int) bool {
	const few = 32
	seen := make([]int, 0, few)
	for _, item := range items {
		value := item.Eval(values)
		if len(seen) < few && slices.Contains(seen, value) {
			return false
		}
		seen = append(seen, value)
	}
	if len(seen) > few {
		slices.Sort(seen)
		seen = slices.Compact(seen)
	}
	return len(seen) == len(items)
}

// Apply computes an operator of one or two arguments. Division rounds towards zero.
// Dividing by zero gives 0; grounding makes the comparison around it false.
func Apply(op Op, a, b int) int {
	switch op {
	case Neg:
		return -a
	case Abs:
		return max(a, -a)
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div, Mod:
		if b == 0 {
			return 0
		}
		if op == Div {
			return a / b
		}
		return a % b
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Eq, Iff:
		return bit(a == b)
	case Ne:
		return bit(a != b)
	case Lt:
		return bit(a < b)
	case Le, Implies:
		return bit(a <= b)
	case Gt:
		return bit(a > b)
	case Ge:
		return bit(a >= b)
	default:
		return bit(a == 0)
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Vars returns the numbers of the variables of a ground tree, in ascending order.
func (e *Expr) Vars() []int {
	var vars []int
	e.Walk(func(node *Expr) {
		if node.Op == Var {
			vars = append(vars, node.Value)
		}
	})
	slices.Sort(vars)
	return slices.Compact(vars)
}

// Walk visits e and all nodes below it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
	for _, loop := range e.Loops {
		for _, part := range []*Expr{loop.Low, loop.High, loop.Where} {
			if part != nil {
				part.Walk(visit)
			}
		}
	}
}

// Renumber returns a ground tree with each variable v replaced by the variable numbers[v].
func (e *Expr) Renumber(numbers []int) *Expr {
	return e.Replace(func(leaf *Expr) *Expr {
		if leaf.Op == Var {
			return Variable(numbers[leaf.Value])
		}
		return leaf
	})
}

// Replace returns a copy of e with each leaf outside the heads of loops replaced.
func (e *Expr) Replace(with func(leaf *Expr) *Expr) *Expr {
	if len(e.Args) == 0 {
		return with(e)
	}
	node := *e
	node.Args = make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		node.Args[i] = arg.Replace(with)
	}
	return &node
}

// Conjuncts returns the conditions whose conjunction is e: none if it is true.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e.Op == And:
		return e.Args
	case e.Op == Const && e.Value == 1:
		return nil
	}
	return []*Expr{e}
}

// longList is the length past which an alldifferent has too many pairs to list.
const longList = 300

// Split is like Conjuncts, but also takes each alldifferent apart into inequalities, unless it is long.
func (e *Expr) Split() []*Expr {
	var parts []*Expr
	for _, part := range e.Conjuncts() {
		if part.Op == AllDifferent && len(part.Args) <= longList {
			parts = append(parts, part.Pairs()...)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// Pairs returns the inequalities of an alldifferent.
func (e *Expr) Pairs() (pairs []*Expr) {
	for i, a := range e.Args {
		for _, b := range e.Args[i+1:] {
			pairs = append(pairs, New(Ne, a, b))
		}
	}
	return pairs
}

// Size counts the nodes of a ground tree, shared ones each time, and stops once it has passed limit.
func (e *Expr) Size(limit int) int {
	size := 1
	for i := 0; i < len(e.Args) && size <= limit; i++ {
		size += e.Args[i].Size(limit - size)
	}
	return size
}

// Passes turns a rule that is not yet ground into a list, with an item for each pass of its outermost forall.
// Any other rule gives a list of one item.
func Passes(rule *Expr) *Expr {
	if rule.Op == Call && rule.Name == "forall" && rule.Args[0].Op == Comprehension {
		return rule.Args[0]
	}
	return New(List, rule)
}
