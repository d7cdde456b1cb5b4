package logic

import (
	"math"
	"slices"

	"folearn/internal/lists"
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
	return Rewrite(f, withForall)
}

// isDeeperThan guards the parser's limit, since factoring makes a formula deeper.
func isDeeperThan(n Node, limit int) bool {
	return limit == 0 || slices.ContainsFunc(Children(n), func(child Node) bool { return isDeeperThan(child, limit-1) })
}

// simplifyNode simplifies a node whose children are simple. Its results use
// neither forall nor implication, which withForall brings back.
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

// isHalfNegated reports whether negating all parts takes away as many negations as it adds.
func isHalfNegated(parts []Formula) bool {
	gained := 0
	for _, part := range parts {
		if Is[Not](part) {
			gained--
		} else if Is[Not](Negate(part)) {
			gained++
		}
	}
	return gained <= 0
}

func simplifyIff(left, right Formula) Formula {
	if Is[Truth](left) {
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
	if inner, ok := body.(Exists); ok && len(without(inner.Vars, vars...)) == len(inner.Vars) {
		vars, body = slices.Concat(vars, inner.Vars), inner.Body
	}
	for _, part := range Conjuncts(body) {
		if v, t := namedBy(part, vars); t != nil {
			body = Substitute(body, map[Var]Term{v: t})
			return simplifyExists(without(vars, v), Rewrite(body, simplifyNode))
		}
	}
	inside, outside := splitByMention(Conjuncts(body), vars)
	if len(inside) == 0 {
		return body
	}
	body = Conjoin(inside...)
	free := FreeVars(body)
	vars = lists.Filter(vars, func(v Var) bool { return slices.Contains(free, v) })
	return Conjoin(append(outside, Exists{vars, body})...)
}

// splitByMention separates the parts that mention one of vars from the others.
func splitByMention(parts []Formula, vars []Var) (mentioning, others []Formula) {
	for _, part := range parts {
		if Mentions(part, vars...) {
			mentioning = append(mentioning, part)
		} else {
			others = append(others, part)
		}
	}
	return mentioning, others
}

// namedBy returns one of vars and the element that f says it equals, if f is such an equation.
func namedBy(f Formula, vars []Var) (Var, Term) {
	c, ok := f.(Compare)
	if !ok || !c.isEquationOfElements() || c.Left == c.Right {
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

func (c Compare) isEquationOfElements() bool {
	return c.Op == Eq && IsElement(c.Left) && IsElement(c.Right)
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
	c = c.LiteralLast()
	if Equal(c.Left, c.Right) && !MayBeMissing(c.Left) {
		return Truth(c.Op.Holds(0))
	}
	if Is[Text](c.Left) && Is[Text](c.Right) && c.Op <= Ne {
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
		if t, ok := thresholdOf(c); ok {
			return simplifyThreshold(t)
		}
	case Arith:
		if left.Op == Sub && bound.Sign() <= 0 && !Is[Text](left.Left) {
			return Compare{c.Op, simplifyArith(Arith{Add, left.Left, bound.Neg()}), left.Right}
		}
	}
	return c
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
	commutes := a.Op == Add || a.Op == Mul
	switch {
	case Is[Text](a.Left) || Is[Text](a.Right): // by itself, the date would name an element
	case isLeftNumber && isRightNumber:
		if n, ok := a.Op.Of(left, right); ok {
			return n
		}
	case isRightNumber && isNeutral(right, a.Op):
		return a.Left
	case isLeftNumber && isNeutral(left, a.Op) && commutes:
		return a.Right
	case isRightNumber && right.Sign() < 0 && a.Op == Add:
		return Arith{Sub, a.Left, right.Neg()}
	case isRightNumber && right.Sign() < 0 && a.Op == Sub:
		return Arith{Add, a.Left, right.Neg()}
	}
	return a
}

// withForall writes "no z is A and not B" as "every z that is A is B".
func withForall(n Node) Node {
	negation, _ := n.(Not)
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
		if isHalfNegated(f) && slices.ContainsFunc(f, func(part Formula) bool { return Is[Not](part) }) {
			return Conjoin(lists.Map(f, Negate)...)
		}
	case Exists:
		if every, ok := withForall(Not{f}).(Forall); ok {
			return every
		}
	}
	return nil
}
