package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/suggest"
)

// maxSteps bounds the work of unrolling one rule.
const maxSteps = 20_000_000

// Array holds ground trees under one index for each of its Ranges, row by row.
type Array struct {
	Ranges []Range
	Cells  []*Expr
}

// ListOf returns the items as an array whose index counts from 1.
func ListOf(items []*Expr) Array { return Array{[]Range{{1, len(items)}}, items} }

// Env gives the names in a rule their meaning.
type Env struct {
	Names  map[string]*Expr // parameters, and variables by their whole names
	Arrays map[string]Array

	relations map[string]relation
}

// Ground unrolls the loops and globals of e and folds its constants. A list stays a List.
// Where the names stand for constants, the result is the value of e.
func (env *Env) Ground(e *Expr) (*Expr, error) {
	g := grounder{env: env}
	result := g.ground(e)
	return result, g.err
}

// Condition is like Ground for a rule that must be true or false.
func (env *Env) Condition(e *Expr) (*Expr, error) {
	g := grounder{env: env}
	result := g.condition(e)
	if result.Size(maxSteps) > maxSteps { // nested globals share subtrees, which every later pass visits anew
		g.spend(maxSteps)
	}
	return result, g.err
}

// List is like Ground for a list that will be used in rules under a name. A rule could not tell where an item
// is undefined, so none may divide by a variable or have one in an index.
func (env *Env) List(e *Expr) (Array, error) {
	g := grounder{env: env}
	items := g.list(e)
	if len(g.nonzero) > 0 {
		g.fail("an item may divide by zero or read outside an array: write it in the rules instead")
	}
	return ListOf(items), g.err
}

// Number returns the value of an expression that mentions no variables.
func (env *Env) Number(e *Expr) (int, error) {
	g := grounder{env: env}
	n := g.constant(e)
	return n, g.err
}

type binding struct {
	name  string
	value *Expr // nil for the index of a loop
	index int
}

// grounder keeps its first error and from then on returns constants.
type grounder struct {
	env   *Env
	bound []binding
	// The divisors, and the tests that an index is in range, since the last comparison. The next comparison
	// is made false wherever one of them is zero.
	nonzero []*Expr
	steps   int
	err     error
}

func (g *grounder) fail(format string, args ...any) *Expr {
	if g.err == nil {
		g.err = fmt.Errorf(format, args...)
	}
	return Int(0)
}

func (g *grounder) spend(steps int) bool {
	g.steps += steps
	if g.steps > maxSteps && g.err == nil {
		g.err = errors.New("unrolling it takes more than 20 million steps")
	}
	return g.err == nil
}

func (g *grounder) ground(e *Expr) *Expr {
	if !g.spend(1) {
		return Int(0)
	}
	switch e.Op {
	case Const, Var:
		return e
	case Name:
		return g.reference(e)
	case Call:
		return g.call(e)
	case List, Comprehension:
		list := New(List)
		g.each(e, func(item *Expr) bool {
			list.Args = append(list.Args, g.number(item))
			return true
		})
		return list
	case And, Or:
		return g.connect(e.Op, New(List, e.Args...))
	case Not:
		return g.fold(Not, g.condition(e.Args[0]))
	case Implies, Iff:
		return g.fold(e.Op, g.condition(e.Args[0]), g.condition(e.Args[1]))
	}
	if n, ok := g.evaluate(e); ok {
		return Int(n)
	}
	unguarded := len(g.nonzero)
	args := lists.Map(e.Args, g.number)
	divides := e.Op == Div || e.Op == Mod
	if divides && (args[1].Op != Const || args[1].Value == 0) {
		g.nonzero = append(g.nonzero, args[1])
	}
	if e.Op >= Eq {
		return g.guard(g.fold(e.Op, args...), unguarded)
	}
	return g.fold(e.Op, args...)
}

// evaluate computes plain arithmetic on indices and parameters without making a node. That is most of the work
// of grounding. It reports false for all else, and for all that could fail.
func (g *grounder) evaluate(e *Expr) (n int, ok bool) {
	const small = 1 << 29
	switch {
	case e.Op == Const:
		return e.Value, true
	case e.Op == Name && len(e.Args) == 0:
		for i := len(g.bound) - 1; i >= 0; i-- {
			if b := &g.bound[i]; b.name == e.Name {
				return b.index, b.value == nil
			}
		}
		if value := g.env.Names[e.Name]; value != nil {
			return value.Value, value.Op == Const
		}
	case e.Op >= Add && e.Op <= Ge && e.Op != Element:
		n, ok = g.evaluate(e.Args[0])
		for i := 1; i < len(e.Args) && ok; i++ {
			m, known := g.evaluate(e.Args[i])
			dividesByZero := m == 0 && (e.Op == Div || e.Op == Mod)
			ok = known && max(n, -n, m, -m) < small && !dividesByZero
			n = Apply(e.Op, n, m)
		}
		g.steps += len(e.Args)
	}
	return n, ok
}

// guard makes a condition false where an entry of g.nonzero[from:] is zero, and removes those entries.
func (g *grounder) guard(condition *Expr, from int) *Expr {
	for _, divisor := range g.nonzero[from:] {
		condition = g.fold(And, g.fold(Ne, divisor, Int(0)), condition)
	}
	g.nonzero = g.nonzero[:from]
	return condition
}

// fold returns a node, or its value if all arguments are constants.
func (g *grounder) fold(op Op, args ...*Expr) *Expr {
	if slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Op != Const }) {
		return New(op, args...)
	}
	e := Expr{Op: op, Args: args}
	grows := op == Mul || op == Add || op == Sub
	if grows && e.MayOverflow(nil) {
		return g.fail("a number is too large")
	}
	return Int(e.Eval(nil))
}

func (g *grounder) number(e *Expr) *Expr {
	result := g.ground(e)
	if result.Op == List {
		return g.fail("%v is a list, where one value is needed", e)
	}
	return result
}

func (g *grounder) condition(e *Expr) *Expr {
	result := g.ground(e)
	if !result.IsCondition() {
		return g.fail("%v is not a condition", e)
	}
	return result
}

func (g *grounder) constant(e *Expr) int {
	if n, ok := g.evaluate(e); ok {
		return n
	}
	result := g.number(e)
	if result.Op != Const {
		g.fail("%v depends on a variable, where a fixed number is needed", e)
	}
	return result.Value
}

func (g *grounder) list(e *Expr) []*Expr {
	result := g.ground(e)
	if result.Op != List {
		g.fail("%v is not a list", e)
		return nil
	}
	return result.Args
}

// connect grounds a conjunction or disjunction of a list, and stops at an item that decides it.
func (g *grounder) connect(op Op, list *Expr) *Expr {
	result, decided := New(op), false
	g.each(list, func(item *Expr) bool {
		switch part := g.condition(item); part.Op {
		case Const:
			decided = part.Value == bit(op == Or)
		case op:
			result.Args = append(result.Args, part.Args...)
		default:
			result.Args = append(result.Args, part)
		}
		return !decided
	})
	if decided {
		return Int(bit(op == Or))
	}
	return joined(op, result.Args)
}

// joined returns the conjunction or disjunction of any number of ground conditions.
func joined(op Op, parts []*Expr) *Expr {
	switch len(parts) {
	case 0:
		return Int(bit(op == And))
	case 1:
		return parts[0]
	}
	return New(op, parts...)
}

// each visits the items of a list, not yet ground, with the indices of its loops bound.
func (g *grounder) each(list *Expr, visit func(*Expr) bool) {
	items := list.Args
	if list.Op == Comprehension {
		g.loop(list.Loops, list.Args[0], visit)
		return
	} else if list.Op != List {
		items = g.list(list)
	}
	for _, item := range items {
		if !visit(item) {
			return
		}
	}
}

func (g *grounder) loop(loops []Loop, body *Expr, visit func(*Expr) bool) bool {
	if len(loops) == 0 {
		return visit(body)
	}
	low, high, slot := g.constant(loops[0].Low), g.constant(loops[0].High), len(g.bound)
	g.bound = append(g.bound, binding{name: loops[0].Name})
	defer func() { g.bound = g.bound[:slot] }()
	for i := low; i <= high && g.spend(1); i++ {
		g.bound[slot].index = i
		chosen := loops[0].Where == nil || g.constant(loops[0].Where) != 0
		if chosen && !g.loop(loops[1:], body, visit) {
			return false
		}
	}
	return true
}

func (g *grounder) reference(e *Expr) *Expr {
	for _, b := range slices.Backward(g.bound) {
		switch {
		case b.name != e.Name:
		case len(e.Args) == 0 && b.value == nil:
			return Int(b.index)
		case len(e.Args) == 0:
			return b.value
		case b.value != nil && b.value.Op == List:
			return g.cell(e, ListOf(b.value.Args))
		}
	}
	whole := e.WholeName()
	if value, ok := g.env.Names[whole]; ok {
		return value
	}
	array, isArray := g.env.Arrays[e.Name]
	if isArray && len(e.Args) > 0 {
		return g.cell(e, array)
	}
	if isArray {
		g.spend(len(array.Cells))
		return New(List, array.Cells...)
	}
	if nearest := suggest.Nearest(whole, slices.Values(slices.Sorted(maps.Keys(g.env.Names)))); nearest != "" {
		return g.fail("unknown name %s (did you mean %s?)", whole, nearest)
	}
	return g.fail("unknown name %s", whole)
}

// WholeName returns the variable that a Name means, if it is not a cell of a regular array.
func (e *Expr) WholeName() string {
	if len(e.Args) == 0 {
		return e.Name
	}
	return e.Text
}

// cell grounds a Name with indices. If an index depends on a variable, the result is an Element.
func (g *grounder) cell(e *Expr, array Array) *Expr {
	if len(e.Args) != len(array.Ranges) {
		return g.fail("%v has %d indices, and %s takes %d", e, len(e.Args), e.Name, len(array.Ranges))
	}
	offset, chosen := 0, Int(1) // from the fixed indices, and from those that depend on variables
	stride := len(array.Cells)
	for i, r := range array.Ranges {
		stride /= max(1, r.Size())
		index := &Expr{}
		if n, ok := g.evaluate(e.Args[i]); ok {
			index.Value = n
		} else {
			index = g.number(e.Args[i])
		}
		if index.Op != Const {
			g.nonzero = append(g.nonzero, New(And, New(Ge, index, Int(r.Low)), New(Le, index, Int(r.High))))
			if len(array.Ranges) == 1 && r.Low == 1 {
				chosen = index
			} else {
				chosen = New(Add, chosen, New(Mul, New(Sub, index, Int(r.Low)), Int(stride)))
			}
			continue
		}
		if !r.Contains(index.Value) {
			return g.fail("in %v the index %d is outside %d..%d", e, index.Value, r.Low, r.High)
		}
		offset += (index.Value - r.Low) * stride
	}
	if chosen.Op == Const {
		return array.Cells[offset]
	}
	g.spend(len(array.Cells))
	return New(Element, append([]*Expr{chosen}, array.Cells[offset:]...)...)
}
