package mine

// From a formula about non-solutions to rules with loops.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// pattern says that all literals hold in some pass of the loops. A rule forbids it.
type pattern struct {
	loops    []string
	literals []*expr.Expr
}

// lacks reports whether a literal is neither "true" nor one of the pattern's, read in either direction.
func (p pattern) lacks(literal *expr.Expr) bool {
	texts := []string{literal.String()}
	if literal.Op == expr.Eq || literal.Op == expr.Ne {
		texts = append(texts, expr.New(literal.Op, literal.Args[1], literal.Args[0]).String())
	}
	has := func(e *expr.Expr) bool { return slices.Contains(texts, e.String()) }
	return texts[0] != "true" && !slices.ContainsFunc(p.literals, has)
}

// scope gives each variable of a formula its indices. The example has none.
type scope struct {
	indices map[logic.Var][]string
	used    int // names of indices
}

// translator writes formulas as text of rules.
type translator struct {
	*sizes
	symbols map[string]symbol
	failed  bool // it met something that rules cannot say
}

// patterns returns the disjuncts of a formula that rules can say.
func (s *sizes) patterns(f logic.Formula, symbols []symbol) []pattern {
	t := &translator{sizes: s, symbols: map[string]symbol{}}
	for _, sy := range symbols {
		t.symbols[sy.name] = sy
	}
	return t.disjuncts(f, scope{indices: map[logic.Var][]string{"x1": nil}}, []pattern{{}})
}

// disjuncts conjoins f to each of the patterns, and multiplies out its disjunctions.
func (t *translator) disjuncts(f logic.Formula, sc scope, patterns []pattern) (result []pattern) {
	const mostPatterns = 64
	switch f := f.(type) {
	case logic.Or:
		for _, part := range f {
			result = append(result, t.disjuncts(part, sc, patterns)...)
		}
		return result[:min(len(result), mostPatterns)]
	case logic.And:
		for _, part := range f {
			patterns = t.disjuncts(part, sc, patterns)
		}
		return patterns
	}
	for _, p := range patterns {
		sc.used, t.failed = len(p.loops), false
		if exists, ok := f.(logic.Exists); ok {
			if inner, loops := t.bind(exists.Vars, exists.Body, sc); !t.failed {
				p.loops = slices.Concat(p.loops, loops)
				result = append(result, t.disjuncts(exists.Body, inner, []pattern{p})...)
			}
		} else if text := t.text(f, sc); !t.failed {
			literals := []*expr.Expr{expr.MustParse(text)}
			if literals[0].Op == expr.And {
				literals = literals[0].Args
			}
			p.literals = slices.Concat(p.literals, lists.Filter(literals, p.lacks))
			result = append(result, p)
		}
	}
	return result
}

// bind gives each variable loops over the index set that the body's symbols put it in.
func (t *translator) bind(vars []logic.Var, body logic.Formula, sc scope) (_ scope, loops []string) {
	sc.indices = maps.Clone(sc.indices)
	for _, v := range vars {
		var sorts []*indexSet
		logic.Walk(body, func(n logic.Node) bool {
			name, args := application(n)
			for k, arg := range args {
				if arg, ok := arg.(logic.Var); ok && arg == v && k < len(t.symbols[name].sorts) {
					sorts = append(sorts, t.symbols[name].sorts[k])
				}
			}
			return true
		})
		sc.indices[v] = nil
		if len(slices.Compact(sorts)) != 1 {
			t.failed = true
		} else if sp := sorts[0]; sp != nil {
			sc.indices[v] = t.indexNames(sc.used, len(sp.sizes))
			loops = append(loops, sp.loops(sc.indices[v])...)
			sc.used += len(sp.sizes)
		}
	}
	return sc, loops
}

func application(n logic.Node) (name string, args []logic.Term) {
	switch n := n.(type) {
	case logic.Atom:
		return n.Relation, n.Args
	case logic.Attr:
		return n.Name, n.Args
	}
	return "", nil
}

// text returns a formula or a term, in brackets.
func (t *translator) text(n logic.Node, sc scope) string {
	joined := func(operator string) string {
		parts := lists.Map(logic.Children(n), func(child logic.Node) string { return t.text(child, sc) })
		return "(" + strings.Join(parts, " "+operator+" ") + ")"
	}
	switch n := n.(type) {
	case logic.Truth:
		return n.String()
	case logic.Number:
		whole, ok := n.Int64()
		t.failed = t.failed || !ok || max(whole, -whole) > 1<<30
		return "(" + strconv.FormatInt(whole, 10) + ")"
	case logic.Atom, logic.Attr:
		return t.applied(n, sc)
	case logic.Not:
		return "(!" + t.text(n.Body, sc) + ")"
	case logic.And:
		return joined("&")
	case logic.Or:
		return joined("|")
	case logic.Implies:
		return joined("->")
	case logic.Iff:
		return joined("<->")
	case logic.Arith:
		return joined(n.Op.String())
	case logic.Compare:
		if logic.IsElement(n.Left) {
			return t.identity(n, sc)
		}
		return joined(n.Op.String())
	case logic.Exists:
		return t.over("exists", n.Vars, n.Body, nil, sc)
	case logic.Forall:
		return t.over("forall", n.Vars, n.Body, nil, sc)
	case logic.Count:
		if len(n.Vars) == 0 {
			return t.text(n.Body, sc)
		}
		return t.over("sum", n.Vars, n.Body, nil, sc)
	case logic.Sum:
		return t.over("sum", n.Vars, n.Body, n.Weight, sc)
	case logic.Threshold:
		return "(" + t.over("sum", n.Vars, n.Body, nil, sc) + " " + n.Op.String() + " " + strconv.Itoa(n.N) + ")"
	case logic.In, logic.Missing, logic.HasWord, logic.ExistsSet, logic.ForallSet, logic.Var, logic.Text,
		logic.Aggregate, logic.DatePart: // as below
	}
	return t.fail()
}

func (t *translator) fail() string {
	t.failed = true
	return "false"
}

func (t *translator) applied(n logic.Node, sc scope) string {
	name, args := application(n)
	sy := t.symbols[name]
	if len(sy.sorts) != len(args) {
		return t.fail()
	}
	indices := make([][]string, len(args))
	for k, arg := range args {
		v, ok := arg.(logic.Var)
		indices[k] = sc.indices[v]
		if !ok || sy.sorts[k] != nil && len(indices[k]) != len(sy.sorts[k].sizes) {
			return t.fail()
		}
	}
	return "(" + sy.text(indices) + ")"
}

// identity compares two cells.
func (t *translator) identity(c logic.Compare, sc scope) string {
	left, _ := c.Left.(logic.Var)
	right, _ := c.Right.(logic.Var)
	a, b := sc.indices[left], sc.indices[right]
	switch {
	case len(a) == 0 || len(a) != len(b):
		return t.fail()
	case c.Op == logic.Eq:
		return "(!" + distinct(a, b) + ")"
	}
	return distinct(a, b)
}

// over writes a quantifier or a sum, whose weight may be nil.
func (t *translator) over(word string, vars []logic.Var, body logic.Formula, weight logic.Term, sc scope) string {
	sc, loops := t.bind(vars, body, sc)
	if t.failed || len(loops) == 0 {
		return t.fail()
	}
	text := t.text(body, sc)
	if weight != nil {
		text = t.text(weight, sc) + " * " + text
	}
	if t.failed {
		return t.fail()
	}
	return word + "(" + strings.Join(loops, ", ") + ")(" + withoutGuards(expr.MustParse(text)).String() + ")"
}

// withoutGuards drops the conditions that a cell belongs to its example, which have become "true".
func withoutGuards(e *expr.Expr) *expr.Expr {
	always := func(e *expr.Expr) bool { return e.Op == expr.Const && e.Name == "true" }
	if e.Op != expr.And && e.Op != expr.Implies && e.Op != expr.Mul {
		return e
	}
	var parts []*expr.Expr
	for k, part := range e.Args {
		part = withoutGuards(part)
		isNeeded := k == len(e.Args)-1 && (len(parts) == 0 || e.Op == expr.Implies)
		if part.Op == expr.And && e.Op == expr.And {
			parts = append(parts, part.Args...)
		} else if !always(part) || isNeeded {
			parts = append(parts, part)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return expr.New(e.Op, parts...)
}

func negated(e *expr.Expr) *expr.Expr {
	opposites := map[expr.Op]expr.Op{
		expr.Eq: expr.Ne, expr.Ne: expr.Eq, expr.Lt: expr.Ge, expr.Le: expr.Gt, expr.Gt: expr.Le, expr.Ge: expr.Lt,
	}
	if op, ok := opposites[e.Op]; ok {
		return expr.New(op, e.Args...)
	} else if e.Op == expr.Not {
		return e.Args[0]
	}
	return expr.New(expr.Not, e)
}

// rule returns the rule that forbids a pattern. The literals without variables choose the passes of its loops.
func (m *miner) rule(p pattern) *candidate {
	const baseBits, loopBits, atomBits = 2, 1, 6
	var conditions, options []*expr.Expr
	texts := lists.Map(p.literals, (*expr.Expr).String)
	loops := lists.Filter(p.loops, func(loop string) bool { return mentions(texts, strings.Fields(loop)[0]) })
	bits := baseBits + loopBits*float64(len(loops))
	for _, literal := range p.literals {
		inBody := len(loops) == 0
		literal.Walk(func(e *expr.Expr) {
			inBody = inBody || e.Op == expr.Name && m.sizes.isVariable(e.Name)
			if e.Op.IsComparison() || e.Op == expr.Call {
				bits += atomBits
			}
		})
		if inBody {
			options = append(options, negated(literal))
		} else {
			conditions = append(conditions, literal)
		}
	}
	body := "false"
	if len(conditions) > 0 {
		loops[len(loops)-1] += " where " + expr.New(expr.And, conditions...).String()
	}
	if len(options) > 0 {
		body = expr.New(expr.Or, options...).String()
	}
	return &candidate{text: tidy(shape.Forall(loops, body)), bits: bits, broken: make([]int, len(m.instances))}
}

// generalise returns the rule against a pattern, or nil if a solution breaks it. A few non-solutions
// leave a pattern narrower than the truth, so it is widened for as long as no solution has it.
func (m *miner) generalise(p pattern) *candidate {
	best := m.rule(p)
	if !m.obeyed(best) {
		return nil
	}
	wider := map[expr.Op][]expr.Op{
		expr.Eq: {expr.Le, expr.Ge}, expr.Lt: {expr.Ne, expr.Le}, expr.Gt: {expr.Ne, expr.Ge},
	}
	try := func(k int, replacement ...*expr.Expr) bool {
		next := pattern{p.loops, slices.Replace(slices.Clone(p.literals), k, k+1, replacement...)}
		c := m.rule(next)
		if !m.obeyed(c) {
			return false
		}
		p, best = next, c
		return true
	}
	for k := range slices.Backward(p.literals) {
		try(k)
	}
	for k, literal := range p.literals {
		for _, op := range wider[literal.Op] {
			if try(k, expr.New(op, literal.Args...)) {
				break
			}
		}
	}
	return best
}
