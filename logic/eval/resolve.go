package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"folearn/internal/lists"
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
// reports an error by panicking with an abort.
type resolver struct {
	*planner
	tables      *schema.Schema // nil unless the structure was read from tables
	scope       map[logic.Var]slot
	definitions *logic.Scope
	user        int                // the definition that is being resolved, if any
	recursives  map[int]*recursive // by definition; nil for one that is known not to be recursive
	isExpanding bool
}

func failf(format string, args ...any) { panic(abort{fmt.Errorf(format, args...)}) }

// catch turns an abort into an error. It must be deferred.
func catch(err *error) {
	if caught := recover(); caught != nil {
		stop, ok := caught.(abort)
		if !ok {
			panic(caught)
		}
		*err = stop.err
	}
}

// bind gives new slots to vars until the returned function is called.
func (r *resolver) bind(vars []logic.Var) (bound slots, unbind func()) {
	outer := map[logic.Var]slot{}
	for i, v := range vars {
		if slices.Contains(vars[:i], v) {
			failf("the variable %s is listed twice", v)
		}
		if s, ok := r.scope[v]; ok {
			outer[v] = s
		}
		r.scope[v] = r.newSlot(v.IsNumber())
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

func (r *resolver) formula(f logic.Formula) *cond {
	if c := r.regular(f); c != nil {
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
		return r.comparison(f.Op, r.number(logic.Count{Vars: f.Vars, Body: f.Body}), r.constant(integer(f.N)))
	case nil:
		panic(abort{errors.New("there is no formula")})
	case logic.In, logic.ExistsSet, logic.ForallSet: // as below
	}
	panic(abort{option.Error("sets need a string or a tree: read the structure with {As string} or {As tree}")})
}

func canBeElement(t logic.Term) bool {
	_, isNumber := t.(logic.Number)
	return isNumber || logic.IsElement(t)
}

func (r *resolver) resolveAtom(a logic.Atom) *cond {
	name := signature{a.Relation, len(a.Args)}
	if !slices.ContainsFunc(a.Args, func(t logic.Term) bool { return !canBeElement(t) }) {
		if build := r.relation(name); build != nil {
			return build(lists.Map(a.Args, r.element))
		}
	}
	if p, ok := r.settings.predicate(name); ok && !slices.ContainsFunc(a.Args, logic.IsElement) {
		args := lists.Map(a.Args, r.number)
		if ring := commonRing(a, args...); ring != nil && ring != p.ring {
			failf("%s: the predicate %s does not take values of that ring", a, a.Relation)
		}
		return r.withFacts(r.predicate(p.holds, args), args...)
	}
	if r.relation(name) != nil {
		failf("%s: the arguments of a relation are variables or quoted names", a)
	}
	panic(abort{r.unknownRelation(name)})
}

// relation returns a function that applies the defined or stored relation to arguments, or nil.
func (r *resolver) relation(name signature) func(args []slot) *cond {
	if i := r.definitions.Find(name.name, name.arity, r.user); i >= 0 {
		return func(args []slot) *cond { return r.expand(i, args) }
	}
	if stored := r.s.Relation(name.name, name.arity); stored != nil {
		return func(args []slot) *cond { return r.atom(stored, args) }
	}
	return nil
}

// inside returns a resolver for the body of definition i.
func (r *resolver) inside(i int) *resolver {
	inner := *r
	inner.scope, inner.user, inner.isExpanding = map[logic.Var]slot{}, i, true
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
			failf("the definitions use each other so often that they have over %d atoms when written out", maxExpanded)
		}
	}
	if d.Body == nil {
		if len(args) != 2 {
			failf("%s: a closure has two variables", d)
		}
		ends, _ := inner.bind([]logic.Var{"from", "to"})
		link := inner.formula(columns.Expand(logic.Atom{Relation: d.Closure, Args: logic.Terms("from", "to")},
			r.tables))
		return r.reaches(r.newClosure(link, ends), args)
	}
	for i, v := range d.Vars {
		inner.scope[v] = args[i]
	}
	return inner.formula(columns.Expand(d.Body, r.tables))
}

// element resolves a term that must stand for an element. A number stands for the element of that name.
func (r *resolver) element(t logic.Term) slot {
	name := t.String()
	switch t := t.(type) {
	case logic.Var:
		if !t.IsNumber() {
			return r.variable(t)
		}
	case logic.Text:
		name = string(t)
	}
	if !canBeElement(t) {
		failf("%s is a value, where an element is expected", t)
	}
	e, ok := r.s.Lookup(name)
	if !ok {
		failf("there is no element named %s%s", logic.Text(name), suggest.Hint(name, nonEmpty(r.s.Nearest(name))))
	}
	return r.namedSlot(e)
}

func nonEmpty(name string) iter.Seq[string] {
	return slices.Values(lists.Filter([]string{name}, func(s string) bool { return s != "" }))
}

func (r *resolver) variable(v logic.Var) slot {
	s, ok := r.scope[v]
	if !ok && v.IsNumber() {
		failf("the number variable %[1]s needs a quantifier, as in exists %[1]s (...)", v)
	} else if !ok {
		failf("the variable %s has no value; if it is a name, put it in quotes: %s", v, logic.Text(v))
	}
	return s
}

func (r *resolver) resolveCompare(c logic.Compare) *cond {
	isLiteral := func(t logic.Term) bool { _, isVar := t.(logic.Var); return !isVar && canBeElement(t) }
	if isLiteral(c.Left) && !isLiteral(c.Right) {
		c = logic.Compare{Op: c.Op.Swapped(), Left: c.Right, Right: c.Left}
	}
	if r.isDistance(c.Left) {
		return r.resolveDistance(c)
	}
	hasElement := logic.IsElement(c.Left) || logic.IsElement(c.Right)
	if hasElement && canBeElement(c.Left) && canBeElement(c.Right) {
		return r.compareElements(c, r.element(c.Left), r.element(c.Right))
	}
	r.check(c)
	a, isAttr := c.Left.(logic.Attr)
	b, isAlsoAttr := c.Right.(logic.Attr)
	switch {
	case isAttr && isLiteral(c.Right):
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
		failf("%s: the ring has no order", c)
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

func (r *resolver) compareWithLiteral(c logic.Compare, attribute *expr) *cond {
	text, isText := c.Right.(logic.Text)
	if !isText {
		text = logic.Text(c.Right.String())
		if attribute.attribute.Kind() == structure.Text && c.Op > logic.Ne {
			failf("%s: %s holds text, not numbers", c, attribute.attribute.Name())
		}
	}
	comparison, err := r.codeComparison(c.Op, attribute, string(text))
	if err != nil {
		failf("%s: %w", c, err)
	}
	return comparison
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
