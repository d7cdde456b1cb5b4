package asof

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/structure/schema"
)

// Write returns formulas and definitions that say on the whole structure what the
// given ones say on the view of the example vars. The formulas name columns in full,
// and a definition that reads anything dated takes the example as further arguments.
// It fails with [ErrNoDate] if examples bring their own times.
func (c *Cutoff) Write(tables *schema.Schema, vars []logic.Var, definitions []logic.Definition,
	formulas ...logic.Formula) ([]logic.Formula, []logic.Definition, error) {
	if c.NeedsDates() {
		return nil, nil, ErrNoDate
	}
	g := newGuard(c, tables, vars, c.now(vars[0]), definitions)
	return g.write(formulas...)
}

func (g *guard) write(formulas ...logic.Formula) ([]logic.Formula, []logic.Definition, error) {
	guarded := make([]logic.Formula, len(formulas))
	for i, f := range formulas {
		guarded[i] = g.prepared(f)
		g.findUsesElsewhere(guarded[i], g.vars)
	}
	for _, d := range g.given {
		g.findUsesElsewhere(bodyOf(d), nil)
	}
	for i, f := range guarded {
		guarded[i] = g.formula(f, g.start())
	}
	return guarded, g.definitions(), g.err
}

// findUsesElsewhere notes the relations that f applies to anything but the first of the variables.
func (g *guard) findUsesElsewhere(f logic.Formula, vars []logic.Var) {
	for a := range logic.All[logic.Atom](f) {
		own := logic.Terms(vars[:min(len(vars), len(a.Args))]...)
		g.elsewhere[a.Relation] = g.elsewhere[a.Relation] || !logic.Equal(a, atom(a.Relation, own...))
	}
}

// Dated returns the names of the definitions that read something dated.
func (c *Cutoff) Dated(tables *schema.Schema, definitions []logic.Definition) []string {
	return slices.Sorted(maps.Keys(newGuard(c, tables, nil, logic.Text(""), definitions).dated))
}

// now returns the term that gives the time of the example with the first element
// subject, or nil if examples bring their own.
func (c *Cutoff) now(subject logic.Var) logic.Term {
	if c.Date != "" {
		return logic.Text(c.Date)
	}
	return c.stored(subject)
}

// guard adds to each atom and attribute the condition that it is in view.
type guard struct {
	*Cutoff
	schema *schema.Schema
	vars   []logic.Var // of the example, and of its time if that is an element
	now    logic.Term
	given  []logic.Definition
	dated  map[string]bool // the definitions that take vars
	// elsewhere has those that are not only applied to the example, and so keep their own variables too.
	elsewhere map[string]bool
	fresh     int
	err       error
}

func newGuard(c *Cutoff, tables *schema.Schema, vars []logic.Var, now logic.Term, given []logic.Definition) *guard {
	g := &guard{Cutoff: c, schema: tables, vars: vars, now: now, given: given}
	g.dated, g.elsewhere = map[string]bool{}, map[string]bool{}
	for before := -1; before < len(g.dated); {
		before = len(g.dated)
		for _, d := range given {
			if g.readsDated(bodyOf(d)) {
				g.dated[d.Name] = true
			}
		}
	}
	return g
}

// bodyOf returns the body of a definition, and that of a closure as a recursion.
func bodyOf(d logic.Definition) logic.Formula {
	if d.Body != nil {
		return d.Body
	}
	from, to, via := d.Vars[0], d.Vars[1], d.Vars[0]+d.Vars[1]
	return logic.Disjoin(atom(d.Closure, from, to), logic.Exists{
		Vars: []logic.Var{via}, Body: logic.Conjoin(atom(d.Name, from, via), atom(d.Closure, via, to)),
	})
}

func atom(relation string, args ...logic.Term) logic.Atom {
	return logic.Atom{Relation: relation, Args: args}
}

func (g *guard) readsDated(f logic.Formula) bool {
	isDatedRelation := func(name string) bool {
		child, to := g.reference(name)
		isTimed := g.Table(name).IsTimed() || child.IsTimed() || g.Table(to.Table).IsTimed()
		return isTimed || g.dated[name] || slices.Contains(g.Labels, name)
	}
	isDatedAttribute := func(name string) bool {
		return name == g.Name || g.tableOf(name).IsTimed() || slices.Contains(g.Dates, name)
	}
	f = columns.Qualify(f, g.schema)
	return slices.ContainsFunc(syntax.Relations(f), isDatedRelation) ||
		slices.ContainsFunc(syntax.Attributes(f), isDatedAttribute)
}

// definitions returns the given ones, with guards in those that need any.
func (g *guard) definitions() []logic.Definition {
	guarded := slices.Clone(g.given)
	for i, d := range guarded {
		if !g.dated[d.Name] {
			continue
		}
		renamed := map[logic.Var]logic.Term{}
		var vars []logic.Var
		for k, v := range d.Vars {
			if g.elsewhere[d.Name] || len(d.Vars) > len(g.vars) {
				vars = append(vars, g.freshVar())
				renamed[v] = vars[k]
			} else {
				renamed[v] = g.vars[k]
			}
		}
		body := g.formula(g.prepared(logic.Substitute(bodyOf(d), renamed)), g.start())
		guarded[i] = logic.Definition{Name: d.Name, Vars: slices.Concat(vars, g.vars), Body: body}
	}
	return guarded
}

// freshVar returns a variable of a name that is kept for guards.
func (g *guard) freshVar() logic.Var {
	g.fresh++
	return logic.Var("row_" + strconv.Itoa(g.fresh))
}

func (g *guard) prepared(f logic.Formula) logic.Formula {
	if logic.MentionsDistance(f) {
		g.err = errors.New("a distance cannot be measured as of a time")
	}
	return logic.RenameApart(columns.Qualify(f, g.schema), slices.Concat(g.vars, []logic.Var{"row"})...)
}

// knowledge is what the conjunctions around a subformula have established.
type knowledge struct {
	ofExample map[logic.Term]bool   // the example's elements, and the rows that they refer to
	visible   map[logic.Term]bool   // rows in view
	parents   map[parent]logic.Term // what a row refers to
	holding   []logic.Formula
}

type parent struct {
	of       logic.Term
	relation string
}

func (g *guard) start() knowledge {
	k := knowledge{ofExample: map[logic.Term]bool{}, visible: map[logic.Term]bool{}, parents: map[parent]logic.Term{}}
	for _, v := range g.vars {
		k.ofExample[v] = true
	}
	return k
}

// establish returns the conditions that k does not have yet, and adds them.
func (k *knowledge) establish(conditions ...logic.Formula) (added []logic.Formula) {
	for _, f := range logic.Conjuncts(logic.Conjoin(conditions...)) {
		if !slices.ContainsFunc(k.holding, func(have logic.Formula) bool { return logic.Equal(have, f) }) {
			k.holding, added = append(slices.Clip(k.holding), f), append(added, f)
		}
	}
	return added
}

func (g *guard) formula(f logic.Formula, k knowledge) logic.Formula {
	guarded, _ := g.conjunction(f, k)
	return guarded
}

// conjunction guards f, and returns what is known where it holds.
func (g *guard) conjunction(f logic.Formula, outer knowledge) (logic.Formula, knowledge) {
	k := knowledge{maps.Clone(outer.ofExample), maps.Clone(outer.visible), maps.Clone(outer.parents), outer.holding}
	parts := logic.Conjuncts(f)
	atoms := lists.Filter(parts, onElements)
	for range atoms { // each pass follows the references one step further
		for _, part := range atoms {
			a := part.(logic.Atom)
			if child, _ := g.reference(a.Relation); child != nil && len(a.Args) == 2 {
				k.parents[parent{a.Args[0], a.Relation}] = a.Args[1]
				k.ofExample[a.Args[1]] = k.ofExample[a.Args[1]] || k.ofExample[a.Args[0]]
			}
		}
	}
	var guards []logic.Formula
	for _, a := range atoms {
		guards = append(guards, k.establish(g.factInView(a.(logic.Atom), k))...)
	}
	guarded := lists.Map(parts, func(part logic.Formula) logic.Formula { return g.part(part, k) })
	return logic.Conjoin(append(guarded, guards...)...), k
}

// onElements reports whether f is an atom whose arguments are elements.
func onElements(f logic.Formula) bool {
	a, ok := f.(logic.Atom)
	return ok && !slices.ContainsFunc(a.Args, func(t logic.Term) bool { return !logic.IsElement(t) })
}

// part guards one part of a conjunction, whose atoms have been dealt with.
func (g *guard) part(f logic.Formula, k knowledge) logic.Formula {
	if a, ok := f.(logic.Atom); ok && g.dated[a.Relation] {
		if !g.elsewhere[a.Relation] {
			a.Args = nil
		}
		return atom(a.Relation, slices.Concat(a.Args, logic.Terms(g.vars...))...)
	}
	switch f.(type) {
	case logic.Atom, logic.Compare, logic.HasWord:
		return logic.Conjoin(g.children(f, k).(logic.Formula), g.valuesInView(f, k))
	case logic.Missing:
		return logic.Disjoin(g.children(f, k).(logic.Formula), logic.Negate(g.valuesInView(f, k)))
	}
	return g.children(f, k).(logic.Formula)
}

func (g *guard) children(n logic.Node, k knowledge) logic.Node {
	return logic.MapChildren(n, func(child logic.Node) logic.Node {
		if f, ok := child.(logic.Formula); ok {
			return g.formula(f, k)
		}
		t := g.term(child.(logic.Term), k)
		if logic.Is[logic.Attr](child) && !slices.ContainsFunc(logic.Children(n), g.showsKind) {
			return logic.Arith{Op: logic.Add, Left: t, Right: logic.Int(0)} // or the day would name an element
		}
		return t
	})
}

// showsKind reports whether n will be more than a text in quotes, which is a date only beside one.
func (g *guard) showsKind(n logic.Node) bool {
	if a, ok := n.(logic.Attr); ok && g.isNow(a) {
		n = g.now
	}
	return !logic.Is[logic.Text](n)
}

func (g *guard) term(t logic.Term, k knowledge) logic.Term {
	// A sum or an aggregate skips what is missing.
	over := func(value logic.Term, body logic.Formula) (logic.Term, logic.Formula) {
		body, inner := g.conjunction(body, k)
		return g.term(value, inner), logic.Conjoin(body, g.valuesInView(value, inner))
	}
	switch t := t.(type) {
	case logic.Attr:
		if g.isNow(t) {
			return g.now
		}
	case logic.Sum:
		t.Weight, t.Body = over(t.Weight, t.Body)
		return t
	case logic.Aggregate:
		t.Value, t.Body = over(t.Value, t.Body)
		return t
	}
	return g.children(t, k).(logic.Term)
}

func (g *guard) isNow(a logic.Attr) bool {
	return a.Name == g.Name && len(a.Args) == 1 && a.Args[0] == logic.Term(g.vars[0])
}

// valuesInView says that the attributes are in view which n reads outside any count or sum.
func (g *guard) valuesInView(n logic.Node, k knowledge) logic.Formula {
	var conditions []logic.Formula
	k.visible = maps.Clone(k.visible)
	logic.Walk(n, func(n logic.Node) bool {
		if a, ok := n.(logic.Attr); ok && !g.isNow(a) {
			if t := g.tableOf(a.Name); t != nil {
				conditions = append(conditions, g.factInView(atom(t.Name, a.Args...), k))
			}
			if slices.Contains(g.Dates, a.Name) {
				conditions = append(conditions, logic.Disjoin(g.before(a), g.isOwnTime(a)))
			}
		}
		_, body := logic.Binding(n)
		return body == nil
	})
	return logic.Conjoin(k.establish(conditions...)...)
}

// isOwnTime says that a is the example's time, under another variable.
func (g *guard) isOwnTime(a logic.Attr) logic.Formula {
	if a.Name != g.Name || len(a.Args) != 1 {
		return logic.Truth(false)
	}
	return logic.Compare{Op: logic.Eq, Left: a.Args[0], Right: g.vars[0]}
}

func (g *guard) before(date logic.Attr) logic.Formula {
	return g.periodToWait(date.Name).ended(date, g.now)
}

// factInView says that the fact is in view, if it is one. It adds to k.visible.
func (g *guard) factInView(a logic.Atom, k knowledge) logic.Formula {
	t := g.Table(a.Relation)
	switch child, to := g.reference(a.Relation); {
	case slices.Contains(g.Labels, a.Relation) && len(a.Args) == 1 && g.Column != "":
		known := logic.Arith{Op: logic.Add, Left: g.stored(a.Args[0]), Right: logic.Int(int64(g.Horizon))}
		return instant.ended(known, g.now)
	case t != nil && t.Link:
		conditions := []logic.Formula{g.anyBefore(t.Time, a.Args...)}
		for i, r := range t.References[:min(len(t.References), len(a.Args))] {
			if r.Belongs {
				conditions = append(conditions, g.early(g.Table(r.Table), a.Args[i], k))
			} else {
				conditions = append(conditions, g.inView(g.Table(r.Table), a.Args[i], k))
			}
		}
		return logic.Conjoin(conditions...)
	case t != nil && len(a.Args) == 1:
		return g.inView(t, a.Args[0], k)
	case child != nil && len(a.Args) == 2:
		return logic.Conjoin(g.inView(child, a.Args[0], k), g.inView(g.Table(to.Table), a.Args[1], k))
	}
	return logic.Truth(true)
}

// anyBefore says that one of the dates lies before the time. Without dates it is true.
func (g *guard) anyBefore(dates []string, args ...logic.Term) logic.Formula {
	if len(dates) == 0 {
		return logic.Truth(true)
	}
	isBefore := func(name string) logic.Formula { return g.before(logic.Attr{Name: name, Args: args}) }
	return logic.Disjoin(lists.Map(dates, isBefore)...)
}

// inView says that a row of t is early, or one that the example refers to.
func (g *guard) inView(t *Table, row logic.Term, k knowledge) logic.Formula {
	if !t.IsTimed() || k.ofExample[row] || k.visible[row] {
		return logic.Truth(true)
	}
	k.visible[row] = true
	cases := []logic.Formula{g.early(t, row, k)}
	for i, subject := range g.Subjects {
		for _, path := range g.paths(subject, t.Name) {
			cases = append(cases, g.leads(g.vars[i], path, row))
		}
	}
	return logic.Disjoin(cases...)
}

// leads says that a path of references leads from one row to another.
func (g *guard) leads(from logic.Term, path []Reference, to logic.Term) logic.Formula {
	if len(path) == 1 {
		return atom(path[0].Relation, from, to)
	}
	via := g.freshVar()
	body := logic.Conjoin(atom(path[0].Relation, from, via), g.leads(via, path[1:], to))
	return logic.Exists{Vars: []logic.Var{via}, Body: body}
}

// early says that a row of t is dated before the time, or is the example or a part of it.
func (g *guard) early(t *Table, row logic.Term, k knowledge) logic.Formula {
	if !t.IsTimed() || slices.Contains(logic.Terms(g.vars...), row) {
		return logic.Truth(true)
	}
	conditions := []logic.Formula{g.anyBefore(t.Time, row)}
	for _, r := range t.References {
		if !r.Belongs {
			continue
		}
		if to, ok := k.parents[parent{row, r.Relation}]; ok {
			conditions = append(conditions, g.early(g.Table(r.Table), to, k))
			continue
		}
		to := g.freshVar()
		isLate := logic.Conjoin(atom(r.Relation, row, to), logic.Negate(g.early(g.Table(r.Table), to, k)))
		conditions = append(conditions, logic.Not{Body: logic.Exists{Vars: []logic.Var{to}, Body: isLate}})
	}
	cases := []logic.Formula{logic.Conjoin(conditions...)}
	for i, subject := range g.Subjects {
		if subject == t.Name {
			cases = append(cases, logic.Compare{Op: logic.Eq, Left: row, Right: g.vars[i]})
		}
	}
	return logic.Disjoin(cases...)
}
