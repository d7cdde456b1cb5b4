package logic

import (
	"math"
	"slices"

	"folearn/internal/lists"

	"github.com/cockroachdb/apd/v3"
)

// Simplify returns a formula that means the same as f on every structure with
// at least one element, also where attributes are missing. Its size and rank
// are no greater, and it has no new free variable. Numbers are taken as
// decimals, so do not simplify a formula that is meant for another ring.
func Simplify(f Formula) Formula {
	const passes = 3 // a pass can uncover work for the next; more seldom help
	for range passes {
		simpler := Rewrite(f, simplifyNode)
		if Equal(f, simpler) || isDeeperThan(simpler, MaxNesting/2) && !isDeeperThan(f, MaxNesting/2) {
			break
		}
		f = simpler
	}
	return Rewrite(f, restyle)
}

// isDeeperThan guards the parser's limit, since factoring makes a formula deeper.
func isDeeperThan(n Node, limit int) bool {
	return limit == 0 || slices.ContainsFunc(Children(n), func(child Node) bool { return isDeeperThan(child, limit-1) })
}

// simplifyNode simplifies a node whose children are simple. Its results use
// neither forall nor implication, which restyle brings back.
func simplifyNode(n Node) Node {
	switch n := n.(type) {
	case Not:
		return opposite(n.Body)
	case And:
		return allOf(n...)
	case Or:
		return anyOf(n...)
	case Implies:
		return anyOf(opposite(n.If), n.Then)
	case Iff:
		return simplifyIff(n.Left, n.Right)
	case Exists:
		return simplifyExists(n.Vars, n.Body)
	case Forall:
		return opposite(simplifyExists(n.Vars, opposite(n.Body)))
	case Threshold:
		return simplifyThreshold(n)
	case ExistsSet, ForallSet:
		if vars, body := Binding(n); !Mentions(body, vars...) {
			return body
		}
	case Compare:
		return simplifyCompare(n)
	case Arith:
		return simplifyArith(n)
	case Missing:
		if !MayBeMissing(n.Term) {
			return Truth(false)
		}
	case Count, Sum:
		switch vars, body := Binding(n); {
		case body == Truth(false):
			return Number{}
		case body == Truth(true) && len(vars) == 0:
			return Int(1)
		}
	case Truth, Atom, In, HasWord: // as below
	}
	return n
}

// opposite negates f, and moves the negation inwards where that leaves no more negations than before.
func opposite(f Formula) Formula {
	switch f := f.(type) {
	case And:
		if isHalfNegated(f) {
			return Disjoin(lists.Map(f, opposite)...)
		}
	case Or:
		if isHalfNegated(f) {
			return Conjoin(lists.Map(f, opposite)...)
		}
	}
	return Negate(f)
}

func isHalfNegated(parts []Formula) bool {
	gained := 0
	for _, part := range parts {
		if _, ok := part.(Not); ok {
			gained--
		} else if _, ok := Negate(part).(Not); ok {
			gained++
		}
	}
	return gained <= 0
}

func simplifyIff(left, right Formula) Formula {
	if _, ok := left.(Truth); ok {
		left, right = right, left
	}
	switch {
	case right == Truth(true):
		return left
	case right == Truth(false):
		return opposite(left)
	case Equal(left, right):
		return Truth(true)
	case Equal(Negate(left), right):
		return Truth(false)
	}
	return Iff{left, right}
}

func simplifyExists(vars []Var, body Formula) Formula {
	if inner, ok := body.(Exists); ok &&
		!slices.ContainsFunc(inner.Vars, func(v Var) bool { return slices.Contains(vars, v) }) {
		vars, body = slices.Concat(vars, inner.Vars), inner.Body
	}
	for _, part := range Conjuncts(body) {
		if v, t := namedBy(part, vars); t != nil {
			body = Substitute(body, map[Var]Term{v: t})
			return simplifyExists(without(vars, v), Rewrite(body, simplifyNode))
		}
	}
	var inside, outside []Formula
	for _, part := range Conjuncts(body) {
		if Mentions(part, vars...) {
			inside = append(inside, part)
		} else {
			outside = append(outside, part)
		}
	}
	if len(inside) == 0 {
		return body
	}
	body = Conjoin(inside...)
	free := FreeVars(body)
	vars = slices.DeleteFunc(slices.Clone(vars), func(v Var) bool { return !slices.Contains(free, v) })
	return Conjoin(append(outside, Exists{vars, body})...)
}

func without(vars []Var, v Var) []Var {
	return slices.DeleteFunc(slices.Clone(vars), func(other Var) bool { return other == v })
}

// namedBy returns one of vars and the element that f says it equals, if f is such an equation.
func namedBy(f Formula, vars []Var) (Var, Term) {
	c, ok := f.(Compare)
	if !ok || c.Op != Eq || !IsElement(c.Left) || !IsElement(c.Right) || c.Left == c.Right {
		return "", nil
	}
	if v, ok := c.Left.(Var); ok && slices.Contains(vars, v) {
		return v, c.Right
	}
	if v, ok := c.Right.(Var); ok && slices.Contains(vars, v) {
		return v, c.Left
	}
	return "", nil
}

func simplifyThreshold(t Threshold) Formula {
	switch {
	case t.N < 0 || t.Body == Truth(false):
		return Truth(t.Op.Holds(-min(max(t.N, -1), 1)))
	case t.Op == Gt && t.N < math.MaxInt:
		t.Op, t.N = Ge, t.N+1
	case t.Op == Lt:
		t.Op, t.N = Le, t.N-1
	}
	switch {
	case t.N < 0 || t.Op == Ge && t.N == 0:
		return Truth(t.Op == Ge)
	case t.Op == Ge && t.N == 1, t.Op == Ne && t.N == 0:
		return simplifyExists(t.Vars, t.Body)
	case t.N == 0:
		return opposite(simplifyExists(t.Vars, t.Body))
	}
	return t
}

func simplifyCompare(c Compare) Formula {
	if isLiteral(c.Left) && !isLiteral(c.Right) {
		c = Compare{c.Op.Swapped(), c.Right, c.Left}
	}
	if Equal(c.Left, c.Right) && !MayBeMissing(c.Left) {
		return Truth(c.Op.Holds(0))
	}
	if _, ok := c.Left.(Text); ok && IsElement(c.Right) && c.Op <= Ne {
		return Truth(c.Op == Ne)
	}
	bound, ok := c.Right.(Number)
	if !ok {
		return c
	}
	switch left := c.Left.(type) {
	case Number:
		return Truth(c.Op.Holds(left.Cmp(bound)))
	case Count:
		if len(left.Vars) == 0 {
			ifTrue, ifFalse := c.Op.Holds(Int(1).Cmp(bound)), c.Op.Holds(-bound.Sign())
			if ifTrue == ifFalse {
				return Truth(ifTrue)
			}
			return simplifyIff(left.Body, Truth(ifTrue))
		}
		if n, ok := bound.Int64(); ok && int64(int(n)) == n {
			return simplifyThreshold(Threshold{c.Op, int(n), left.Vars, left.Body})
		}
	case Arith:
		if left.Op == Sub && bound.Sign() <= 0 && !isText(left.Left) {
			return Compare{c.Op, simplifyArith(Arith{Add, left.Left, bound.Neg()}), left.Right}
		}
	}
	return c
}

func isLiteral(t Term) bool {
	switch t.(type) {
	case Number, Text:
		return true
	}
	return false
}

func isText(t Term) bool {
	_, ok := t.(Text)
	return ok
}

// isNeutral reports whether n, as the right operand of op, leaves the left one as it is.
func isNeutral(n Number, op ArithOp) bool {
	if op == Add || op == Sub {
		return n.Sign() == 0
	}
	return n == Int(1) && op != Mod
}

func simplifyArith(a Arith) Term {
	left, isLeftNumber := a.Left.(Number)
	right, isRightNumber := a.Right.(Number)
	switch {
	case isText(a.Left) || isText(a.Right): // by itself, the date would name an element
	case isLeftNumber && isRightNumber:
		if d, ok := a.Op.Apply(left.Decimal(), right.Decimal()); ok {
			if n, err := FromDecimal(d); err == nil {
				return n
			}
		}
	case isRightNumber && isNeutral(right, a.Op):
		return a.Left
	case isLeftNumber && isNeutral(left, a.Op) && (a.Op == Add || a.Op == Mul):
		return a.Right
	case isRightNumber && right.Sign() < 0 && a.Op == Add:
		return Arith{Sub, a.Left, right.Neg()}
	case isRightNumber && right.Sign() < 0 && a.Op == Sub:
		return Arith{Add, a.Left, right.Neg()}
	}
	return a
}

// Apply returns the exact result of op in a new decimal. It fails for a
// divisor of 0, a quotient that is no decimal, and a result of more than 100,000 digits.
func (op ArithOp) Apply(a, b *apd.Decimal) (*apd.Decimal, bool) {
	var result apd.Decimal
	var err error
	switch op {
	case Add:
		_, err = apd.BaseContext.Add(&result, a, b)
	case Sub:
		_, err = apd.BaseContext.Sub(&result, a, b)
	case Mul:
		_, err = apd.BaseContext.Mul(&result, a, b)
	case Div:
		const digitsPerDigit = 4 // that dividing by a power of 2 can add
		digits := a.NumDigits() + digitsPerDigit*b.NumDigits()
		condition, err := apd.BaseContext.WithPrecision(uint32(digits)).Quo(&result, a, b)
		result.Reduce(&result)
		return &result, err == nil && !condition.Inexact()
	case Mod:
		digits := a.NumDigits() + b.NumDigits() + int64(max(a.Exponent, b.Exponent)-min(a.Exponent, b.Exponent))
		_, err = apd.BaseContext.WithPrecision(uint32(digits)).Rem(&result, a, b)
		if err == nil && result.Sign()*b.Sign() < 0 {
			_, err = apd.BaseContext.Add(&result, &result, b)
		}
	}
	return &result, err == nil
}

// restyle writes "no z is A and not B" as "every z that is A is B".
func restyle(n Node) Node {
	negation, ok := n.(Not)
	if !ok {
		return n
	}
	exists, ok := negation.Body.(Exists)
	if !ok {
		return n
	}
	var conditions, consequences []Formula
	for _, part := range Conjuncts(exists.Body) {
		if denied := whatIsDenied(part); denied != nil {
			consequences = append(consequences, denied)
		} else {
			conditions = append(conditions, part)
		}
	}
	switch {
	case len(consequences) == 0:
		return n
	case len(conditions) == 0:
		return Forall{exists.Vars, Disjoin(consequences...)}
	}
	return Forall{exists.Vars, Implies{Conjoin(conditions...), Disjoin(consequences...)}}
}

// whatIsDenied returns the opposite of f if that reads better than f, and else nil.
func whatIsDenied(f Formula) Formula {
	switch f := f.(type) {
	case Not:
		return f.Body
	case Or:
		isNegation := func(part Formula) bool { _, ok := part.(Not); return ok }
		if isHalfNegated(f) && slices.ContainsFunc(f, isNegation) {
			return Conjoin(lists.Map(f, Negate)...)
		}
	case Exists:
		if every, ok := restyle(Not{f}).(Forall); ok {
			return every
		}
	}
	return nil
}
