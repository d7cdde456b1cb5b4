package eval

import (
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/internal/option"
	"folearn/internal/suggest"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// maxExpanded limits how many nodes the definitions may add when they are written out.
const maxExpanded = 1_000_000

// resolver checks a formula against a structure and turns it into conds. It
// aborts at the first error.
type resolver struct {
	*planner
	tables      *schema.Schema // nil unless the structure was read from tables
	scope       map[logic.Var]slot
	definitions *logic.Scope
	enclosing   int                // the definition that is being resolved, if any
	recursives  map[int]*recursive // by definition; nil for one that is known not to be recursive
	isExpanding bool
}

// bind gives new slots to vars until the returned function is called.
func (r *resolver) bind(vars []logic.Var) (bound slots, unbind func()) {
	outer := map[logic.Var]slot{}
	for i, v := range vars {
		if slices.Contains(vars[:i], v) {
			abort.Errorf("the variable %s is listed twice", v)
		}
		if s, ok := r.scope[v]; ok {
			outer[v] = s
		}
		kind := elementSlot
		if v.IsNumber() {
			kind = numberSlot
		}
		r.scope[v] = r.newSlot(kind, 0)
		bound = append(bound, r.scope[v])
	}
	return bound, func() {
		for _, v := range vars {
			if s, ok := outer[v]; ok {
				r.scope[v] = s
			} else {
				delete(r.scope, v)
			}
		}
	}
}

// overTables resolves a formula in which a name may stand for the columns of several tables.
func (r *resolver) overTables(f logic.Formula) *cond { return r.formula(columns.Expand(f, r.tables)) }

func (r *resolver) formula(f logic.Formula) *cond {
	if c := r.asAutomaton(f); c != nil {
		return c
	}
	switch f := f.(type) {
	case logic.Truth:
		return r.truth(bool(f))
	case logic.Atom:
		return r.resolveAtom(f)
	case logic.Compare:
		return r.resolveCompare(f)
	case logic.Missing:
		r.check(f)
		return r.not(r.hasValue(r.term(f.Term)))
	case logic.HasWord:
		r.check(f)
		text := r.term(f.Text)
		return r.withFacts(r.hasWord(text, f.Word), text)
	case logic.Not:
		return r.not(r.formula(f.Body))
	case logic.And:
		return r.and(lists.Map(f, r.formula)...)
	case logic.Or:
		return r.or(lists.Map(f, r.formula)...)
	case logic.Implies:
		return r.or(r.not(r.formula(f.If)), r.formula(f.Then))
	case logic.Iff:
		return r.iff(r.formula(f.Left), r.formula(f.Right))
	case logic.Exists:
		vars, unbind := r.bind(f.Vars)
		defer unbind()
		return r.exists(vars, r.formula(f.Body))
	case logic.Forall:
		return r.not(r.formula(logic.Exists{Vars: f.Vars, Body: logic.Not{Body: f.Body}}))
	case logic.Threshold:
		return r.resolveCompare(f.Comparison())
	case logic.In, logic.ExistsSet, logic.ForallSet:
		abort.If(option.Error("sets need a string or a tree: read the structure with {As string} or {As tree}"))
	}
	abort.Errorf("there is no formula")
	return nil
}

func (r *resolver) resolveAtom(a logic.Atom) *cond {
	name := signature{a.Relation, len(a.Args)}
	defined, stored := r.definitions.Find(name.name, name.arity, r.enclosing), r.s.Relation(name.name, name.arity)
	takesElements := !slices.ContainsFunc(a.Args, logic.IsComputed)
	p, isPredicate := r.settings.predicate(name)
	switch {
	case takesElements && defined >= 0:
		return r.expand(defined, lists.Map(a.Args, r.element))
	case takesElements && stored != nil:
		return r.atom(stored, lists.Map(a.Args, r.element))
	case isPredicate && !slices.ContainsFunc(a.Args, logic.IsElement): // as below
	case defined >= 0 || stored != nil:
		abort.Errorf("%s: the arguments of a relation are variables or quoted names", a)
	default:
		abort.If(r.unknownRelation(name))
	}
	args := lists.Map(a.Args, r.number)
	if ring := commonRing(a, args...); ring != nil && ring != p.ring {
		abort.Errorf("%s: the predicate %s does not take values of that ring", a, a.Relation)
	}
	return r.withFacts(r.predicate(p.holds, args), args...)
}

// inside returns a resolver for the body of definition i.
func (r *resolver) inside(i int) *resolver {
	inner := *r
	inner.scope, inner.enclosing, inner.isExpanding = map[logic.Var]slot{}, i, true
	return &inner
}

func (r *resolver) expand(i int, args []slot) *cond {
	if relation := r.recursiveRelation(i); relation != nil {
		return r.called(call{relation, args})
	}
	d, inner := r.definitions.Definitions[i], r.inside(i)
	if r.isExpanding {
		r.expanded += 1 + logic.Size(d.Body)
		if r.expanded > maxExpanded {
			abort.Errorf("the definitions use each other so often that they have over %d atoms when written out", maxExpanded)
		}
	}
	if d.Body == nil {
		if len(args) != 2 {
			abort.Errorf("%s: a closure has two variables", d)
		}
		ends, _ := inner.bind([]logic.Var{"from", "to"})
		link := inner.overTables(logic.Atom{Relation: d.Closure, Args: logic.Terms("from", "to")})
		return r.reaches(r.newClosure(link, ends), args)
	}
	for i, v := range d.Vars {
		inner.scope[v] = args[i]
	}
	return inner.overTables(d.Body)
}

// element resolves a term that must stand for an element. A number stands for the element of that name.
func (r *resolver) element(t logic.Term) slot {
	if logic.IsComputed(t) {
		abort.Errorf("%s is a value, where an element is expected", t)
	}
	if v, ok := t.(logic.Var); ok {
		return r.variable(v)
	}
	name := spelling(t)
	e, ok := r.s.Lookup(name)
	if !ok {
		nearest := slices.DeleteFunc([]string{r.s.Nearest(name)}, func(s string) bool { return s == "" })
		abort.Errorf("there is no element named %s%s", logic.Text(name), suggest.Hint(name, slices.Values(nearest)))
	}
	return r.namedSlot(e)
}

// spelling returns a literal as the structure would have read it.
func spelling(literal logic.Term) string {
	if text, ok := literal.(logic.Text); ok {
		return string(text)
	}
	return literal.String()
}

func (r *resolver) variable(v logic.Var) slot {
	s, ok := r.scope[v]
	if !ok && v.IsNumber() {
		abort.Errorf("the number variable %[1]s needs a quantifier, as in exists %[1]s (...)", v)
	} else if !ok {
		abort.Errorf("the variable %s has no value; if it is a name, put it in quotes: %s", v, logic.Text(v))
	}
	return s
}

func (r *resolver) resolveCompare(c logic.Compare) *cond {
	c = c.LiteralLast()
	if r.isDistance(c.Left) {
		return r.resolveDistance(c)
	}
	hasElement := logic.IsElement(c.Left) || logic.IsElement(c.Right)
	if hasElement && !logic.IsComputed(c.Left) && !logic.IsComputed(c.Right) {
		return r.compareElements(c, r.element(c.Left), r.element(c.Right))
	}
	r.check(c)
	a, isAttr := c.Left.(logic.Attr)
	b, isAlsoAttr := c.Right.(logic.Attr)
	switch {
	case isAttr && logic.IsLiteral(c.Right):
		if left := r.resolveAttr(a); left.attribute != nil {
			return r.withFacts(r.compareWithLiteral(c, left), left)
		}
	case isAttr && isAlsoAttr:
		if left, right := r.resolveAttr(a), r.resolveAttr(b); left.attribute != nil && right.attribute != nil {
			return r.withFacts(r.compareAttributes(c, left, right), left, right)
		}
	}
	left, right := r.term(c.Left), r.term(c.Right)
	if ring := commonRing(c, left, right); ring != nil && !ring.isOrdered && c.Op > logic.Ne {
		abort.Errorf("%s: the ring has no order", c)
	}
	return r.withFacts(r.comparison(c.Op, left, right), left, right)
}

func (r *resolver) compareElements(c logic.Compare, a, b slot) *cond {
	switch c.Op {
	case logic.Eq:
		return r.equal(a, b)
	case logic.Ne:
		return r.not(r.equal(a, b))
	}
	return r.ordered(c, a, b)
}

func (r *resolver) compareWithLiteral(c logic.Compare, left *expr) *cond {
	if left.attribute.Kind() == structure.Text && logic.Is[logic.Number](c.Right) && c.Op > logic.Ne {
		abort.Errorf("%s: %s holds text, not numbers", c, left.attribute.Name())
	}
	ceiling, isExact, err := left.attribute.Ceiling(spelling(c.Right))
	if err != nil {
		abort.Errorf("%s: %w", c, err)
	}
	return r.codeComparison(c.Op, left, ceiling, isExact)
}

func (r *resolver) compareAttributes(c logic.Compare, left, right *expr) *cond {
	a, b := left.attribute, right.attribute
	if a.Len() == 0 || b.Len() == 0 {
		return r.truth(false) // the kind of an empty column is a guess
	}
	if a == b {
		left, right = r.attribute(a, left.args, asCode), r.attribute(b, right.args, asCode)
	}
	return r.comparison(c.Op, left, right)
}
