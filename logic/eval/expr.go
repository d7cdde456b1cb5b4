package eval

import (
	"cmp"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// expr is a term with its names resolved.
type expr struct {
	id           int
	eval         func(*machine) value
	free         slots
	effort       int
	ring         *ring // nil for a decimal
	mayBeMissing bool
	reads        []*expr // the attributes without which it is missing
	nonlinear    slots   // it is a linear function of every other number variable

	constant  *value
	attribute *structure.Attribute // if the term is just this attribute, of args
	args      []slot
	op        logic.ArithOp
	operands  []*expr   // if it is arithmetic
	factors   []*expr   // if it is a product of decimals
	aggregate *lazyPlan // if it is a count or a sum
	elapsed   *expr     // if it is a number of days between dates: the same in microseconds
}

func (p *planner) registerExpr(e *expr) *expr {
	p.nodes++
	e.id = p.nodes
	return e
}

func (p *planner) constant(v value) *expr {
	return p.registerExpr(&expr{constant: &v, eval: func(*machine) value { return v }})
}

// numberVariable returns the value of a number variable, or the place of an element.
func (p *planner) numberVariable(v slot) *expr {
	return p.registerExpr(&expr{free: slots{v}, eval: func(m *machine) value { return integer(int(m.env[v])) }})
}

// codeReader returns a function that looks up a's code at args.
func codeReader(a *structure.Attribute, args []slot) func(*machine) (int64, bool) {
	r := a.Relation()
	if r == nil {
		arg := args[0]
		return func(m *machine) (int64, bool) { return a.Code(m.env[arg]) }
	}
	return func(m *machine) (int64, bool) {
		if fact, ok := m.findFact(r, args); ok {
			return a.FactCode(fact)
		}
		return 0, false
	}
}

// decoder returns the function from a's codes to its values.
func decoder(a *structure.Attribute) func(code int64) value {
	switch digits, isScaled := a.Scale(); {
	case isScaled && digits <= maxScale:
		return func(code int64) value { return value{n: code, scale: uint8(digits)} }
	case a.Kind() == structure.Number:
		return func(code int64) value { return fromDecimal(a.Decimal(code)) }
	case a.Kind() == structure.Text:
		return func(code int64) value { return value{box: &box{text: a.Format(code)}} }
	}
	return asCode
}

// asCode serves where an attribute is compared only with itself or with a code.
func asCode(code int64) value { return value{n: code} }

func (p *planner) attribute(a *structure.Attribute, args []slot, decode func(int64) value) *expr {
	if a.Relation() == nil && !slices.Contains(p.reads[args[0]], a) {
		p.reads[args[0]] = append(p.reads[args[0]], a)
	}
	read := codeReader(a, args)
	e := &expr{attribute: a, args: args, free: union(args), effort: 1 + len(args), mayBeMissing: true}
	e.reads = []*expr{e}
	e.eval = func(m *machine) value {
		if code, ok := read(m); ok {
			return decode(code)
		}
		return value{missing: true}
	}
	return p.registerExpr(e)
}

func (p *planner) ringWeight(w ringWeight, args []slot) *expr {
	return p.registerExpr(&expr{
		free: union(args), effort: 1 + len(args), ring: w.ring, mayBeMissing: true,
		eval: func(m *machine) value { return w.value(m.gather(args)) },
	})
}

func (p *planner) arithmetic(op logic.ArithOp, left, right *expr, r *ring) *expr {
	apply := [...]func(a, b value) value{add, subtract, multiply, remainder, divide}[op]
	if left.constant != nil && right.constant != nil && op <= logic.Mul {
		return p.constant(apply(*left.constant, *right.constant))
	}
	e := &expr{
		free: union(left.free, right.free), effort: left.effort + right.effort, ring: r,
		op: op, operands: []*expr{left, right},
		mayBeMissing: left.mayBeMissing || right.mayBeMissing,
		reads:        slices.Concat(left.reads, right.reads),
		nonlinear:    union(left.nonlinear, right.nonlinear),
	}
	e.eval = func(m *machine) value {
		a := left.eval(m)
		if a.missing {
			return a
		}
		b := right.eval(m)
		if b.missing {
			return b
		}
		if a.box != nil || b.box != nil {
			m.checkContext() // long numbers take long
		}
		return apply(a, b)
	}
	switch op {
	case logic.Mod, logic.Div:
		e.nonlinear = e.free
		e.mayBeMissing = e.mayBeMissing || right.constant == nil || right.constant.equalsZero()
	case logic.Mul:
		e.nonlinear = union(e.nonlinear, left.free.within(right.free))
		if r == nil {
			e.factors = slices.Concat(left.asFactors(), right.asFactors())
		}
	}
	return p.registerExpr(e)
}

func (e *expr) asFactors() []*expr {
	if e.factors != nil {
		return e.factors
	}
	return []*expr{e}
}

// aggregate returns the sum of weight, or the count if weight is nil.
func (p *planner) aggregate(vars slots, body *cond, weight *expr) *expr {
	t := task{goal: counting, vars: vars, body: body}
	e := &expr{effort: quantifierEffort + body.effort}
	if weight != nil {
		t.factors, t.body = weight.asFactors(), p.withFacts(body, weight)
		e.ring, e.effort = weight.ring, e.effort+weight.effort
	}
	e.free, e.aggregate = t.free(), p.lazily(t)
	e.nonlinear = e.free
	e.eval = func(m *machine) value {
		total := e.aggregate.plan().run(m, 0)
		if e.ring != nil {
			return e.ring.wrap(e.ring.item(total))
		}
		return total
	}
	return p.registerExpr(e)
}

// withFacts adds to c the facts whose weights the terms read, which can then serve as guards.
func (p *planner) withFacts(c *cond, terms ...*expr) *cond {
	parts := []*cond{c}
	for _, term := range terms {
		for _, read := range term.reads {
			if r := read.attribute.Relation(); r != nil {
				parts = append(parts, p.atom(r, read.args))
			}
		}
	}
	return p.and(parts...)
}

func (e *expr) isCount() bool { return e.aggregate != nil && len(e.aggregate.task.factors) == 0 }

func (p *planner) comparison(op logic.Op, left, right *expr) *cond {
	if left.elapsed != nil || right.elapsed != nil {
		left, right = p.microseconds(left), p.microseconds(right)
	}
	if left.constant != nil || op == logic.Lt && right.isCount() {
		op, left, right = op.Swapped(), right, left
	}
	c := &cond{
		kind: condCompare, op: op, left: left, right: right,
		free: union(left.free, right.free), effort: left.effort + right.effort,
		test: p.comparisonTest(op, left, right),
	}
	isFalseAtZero := op == logic.Gt && right.isCount()
	if right.constant != nil {
		isFalseAtZero = !op.Holds(compare(value{}, *right.constant))
	}
	if left.aggregate != nil && left.ring == nil && isFalseAtZero {
		c.implied = p.exists(left.aggregate.task.vars, left.aggregate.task.body)
	}
	return p.register(c)
}

func (p *planner) comparisonTest(op logic.Op, left, right *expr) test {
	if bound := right.constant; left.isCount() && bound != nil && bound.isInteger() && bound.n < unlimited {
		enough := bound.n + 1 // counting further cannot change the answer
		if op == logic.Ge || op == logic.Lt {
			enough--
		}
		enough = max(enough, 1)
		return func(m *machine) bool { return op.Holds(compare(left.aggregate.plan().run(m, enough), *bound)) }
	}
	evalLeft, evalRight := p.cachedInLoops(left, right), p.cachedInLoops(right, left)
	return func(m *machine) bool {
		a := evalLeft(m)
		if a.missing {
			return false
		}
		b := evalRight(m)
		return !b.missing && op.Holds(compare(a, b))
	}
}

// codeComparison compares an attribute with a value, without decoding it. See [structure.Attribute.Ceiling].
func (p *planner) codeComparison(op logic.Op, attribute *expr, ceiling int64, isExact bool) *cond {
	verdicts := [...]bool{op.Holds(-1), op.Holds(0), op.Holds(1)} // below, at and above the ceiling
	if !isExact {
		verdicts[1] = op.Holds(1)
	}
	read := codeReader(attribute.attribute, attribute.args)
	holds := func(m *machine) bool {
		code, ok := read(m)
		return ok && verdicts[1+cmp.Compare(code, ceiling)]
	}
	key := testKey{
		attribute: attribute.attribute, args: string(appendKey(nil, attribute.args)), code: ceiling, verdicts: verdicts,
	}
	return p.shared(key, &cond{
		kind: condOpaque, left: attribute, free: attribute.free, effort: attribute.effort, test: holds,
	})
}

func (p *planner) hasWord(text *expr, word string) *cond {
	read, word := codeReader(text.attribute, text.args), logic.FoldCase(word)
	holds := func(m *machine) bool {
		if code, ok := read(m); ok {
			for found := range logic.Words(text.attribute.Format(code)) {
				if found == word {
					return true
				}
			}
		}
		return false
	}
	return p.register(&cond{kind: condOpaque, left: text, free: text.free, effort: quantifierEffort, test: holds})
}

// reads returns the attributes that must have values for c to hold.
func (c *cond) reads() []*expr {
	var reads []*expr
	for _, side := range []*expr{c.left, c.right} {
		if side != nil && !c.negated {
			reads = append(reads, side.reads...)
		}
	}
	return reads
}

func (p *planner) predicate(holds func([]value) bool, args []*expr) *cond {
	c := &cond{kind: condOpaque, effort: quantifierEffort}
	for _, arg := range args {
		c.free, c.effort = union(c.free, arg.free), c.effort+arg.effort
	}
	c.test = func(m *machine) bool {
		values := lists.Map(args, func(arg *expr) value { return arg.eval(m) })
		m.checkContext() // a predicate may take long
		return !slices.ContainsFunc(values, func(v value) bool { return v.missing }) && holds(values)
	}
	return p.register(c)
}
