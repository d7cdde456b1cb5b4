package remote

import (
	"context"
	"errors"
	"maps"
	"slices"

	"folearn/internal/logic/columns"
	"folearn/internal/structure/postgres"
	"folearn/logic"
)

// A formula has the same value on the fetched rows as on the whole database if
//
//   - for each quantified variable, all rows that could make the body count are at
//     hand: they are found through an atom that the body cannot hold without; and
//   - each link table in it is complete at the rows of one of its arguments.
//
// Other facts between rows at hand are always at hand, since a row holds its own
// foreign keys. Where no atom leads to a variable, a whole table is fetched, and
// where not even a table is named, the whole database.

// errGlobal says that a formula may depend on any row of the database.
var errGlobal = errors.New("the formula is not local")

// scope holds, for each variable, the rows that matter.
type scope map[logic.Var]postgres.Rows

func (s scope) union() (all postgres.Rows) {
	for _, rows := range s {
		all = all.Union(rows)
	}
	return all
}

func (s scope) without(vars []logic.Var) scope {
	inner := scope{}
	maps.Copy(inner, s)
	for _, v := range vars {
		delete(inner, v)
	}
	return inner
}

// fetcher fetches what formulas need. It keeps its first error, and does nothing after that.
type fetcher struct {
	ctx         context.Context
	source      *postgres.Source
	definitions []logic.Definition
	err         error
	// scans allows a whole table to stand for a variable's rows.
	scans bool
}

// need fetches all rows on which f depends where its variables range as given. The
// free variables that are not given range over the database.
func need(
	ctx context.Context, source *postgres.Source, f logic.Formula, given scope, definitions []logic.Definition,
) error {
	n := &fetcher{ctx: ctx, source: source, definitions: definitions}
	f = n.inline(f, len(definitions))
	free := slices.DeleteFunc(logic.FreeVars(f), func(v logic.Var) bool { return given[v] != nil })
	_, names := logic.LiftParameters(f)
	n.named(names...)
	n.visit(logic.Exists{Vars: free, Body: f}, given)
	if errors.Is(n.err, errGlobal) {
		return source.FetchAll(ctx)
	}
	return n.err
}

// inline replaces the uses of the first count definitions by their bodies.
func (n *fetcher) inline(f logic.Formula, count int) logic.Formula {
	return logic.Rewrite(columns.Expand(f, n.source.Schema()), func(node logic.Node) logic.Node {
		atom, _ := node.(logic.Atom)
		i := n.definition(atom)
		if i < 0 || n.definitions[i].Body == nil {
			return node
		} else if i >= count {
			n.fail(errGlobal)
			return node
		}
		with := map[logic.Var]logic.Term{}
		for k, v := range n.definitions[i].Vars {
			with[v] = atom.Args[k]
		}
		return logic.Substitute(n.inline(n.definitions[i].Body, i), with)
	})
}

func (n *fetcher) definition(atom logic.Atom) int {
	return slices.IndexFunc(n.definitions, func(d logic.Definition) bool {
		return d.Name == atom.Relation && len(d.Vars) == len(atom.Args)
	})
}

func (n *fetcher) fail(err error) {
	if n.err == nil {
		n.err = err
	}
}

func (n *fetcher) named(names ...string) (rows postgres.Rows) {
	if n.err == nil {
		rows, n.err = n.source.Named(n.ctx, "", names)
	}
	return rows
}

func (n *fetcher) visit(node logic.Node, in scope) {
	switch node := node.(type) {
	case logic.ExistsSet, logic.ForallSet:
		n.fail(errGlobal)
	case logic.Atom:
		if n.definition(node) >= 0 || len(node.Args) > 1 && n.source.Schema().Table(node.Relation) != nil {
			n.follow(node, in)
		}
	case logic.Attr:
		if atom, ok := n.atomOf(node); ok && len(atom.Args) > 1 {
			n.follow(atom, in)
		} else if logic.IsDistance(node) {
			n.fail(errGlobal)
		}
	case logic.Forall:
		in = n.bind(node.Vars, logic.Not{Body: node.Body}, in)
	case logic.Sum: // a tuple without a weight adds nothing
		in = n.bind(node.Vars, logic.And{node.Body, logic.Not{Body: logic.Missing{Term: node.Weight}}}, in)
	default:
		if vars, body := logic.Binding(node); body != nil {
			in = n.bind(vars, body, in)
		}
	}
	for _, child := range logic.Children(node) {
		if n.err == nil {
			n.visit(child, in)
		}
	}
}

// bind returns the scope inside a quantifier: each variable has all the rows for which body may hold.
func (n *fetcher) bind(vars []logic.Var, body logic.Formula, outer scope) scope {
	body = logic.Guards(body)
	in := n.bindLocally(vars, body, outer)
	for _, v := range vars {
		if in[v] != nil {
			continue
		}
		n.scans = true
		in[v] = n.guard(body, v, in)
		n.scans = false
		if in[v] == nil || v.IsNumber() {
			n.fail(errGlobal)
			return in
		}
		n.extend(vars, body, in)
	}
	return in
}

// bindLocally is like bind for a body of guards, but leaves out the variables that no join leads to.
func (n *fetcher) bindLocally(vars []logic.Var, body logic.Formula, outer scope) scope {
	scans, in := n.scans, outer.without(vars)
	n.scans = false
	n.extend(vars, body, in)
	n.scans = scans
	return in
}

func (n *fetcher) extend(vars []logic.Var, body logic.Formula, in scope) {
	for progress := true; progress && n.err == nil; {
		progress = false
		for _, v := range vars {
			if in[v] == nil && !v.IsNumber() {
				in[v] = n.guard(body, v, in)
				progress = progress || in[v] != nil
			}
		}
	}
}

// guard returns rows outside which v keeps f from holding, or nil. f comes from [logic.Guards].
func (n *fetcher) guard(f logic.Formula, v logic.Var, in scope) postgres.Rows {
	if n.err != nil {
		return nil
	}
	switch f := f.(type) {
	case logic.Truth:
		if !f {
			return postgres.Rows{}
		}
	case logic.And:
		return n.guardAnd(f, v, in)
	case logic.Or:
		return n.guardOr(f, v, in)
	case logic.Exists:
		if logic.Mentions(f, v) {
			return n.guard(f.Body, v, n.bindLocally(f.Vars, f.Body, in))
		}
	case logic.Atom:
		return n.guardAtom(f, v, in)
	case logic.Compare:
		if isVar(f.Left, v) {
			return n.rowsOf(f.Right, in)
		} else if isVar(f.Right, v) {
			return n.rowsOf(f.Left, in)
		}
	}
	if attr, ok := logic.GuardedAttr(f); ok {
		if atom, ok := n.atomOf(attr); ok {
			return n.guardAtom(atom, v, in)
		}
	}
	return nil
}

// guardAnd takes the cheapest guard among parts that must all hold.
func (n *fetcher) guardAnd(parts []logic.Formula, v logic.Var, in scope) postgres.Rows {
	byCost := func(a, b logic.Formula) int { return n.cost(a, v, in) - n.cost(b, v, in) }
	for _, part := range slices.SortedStableFunc(slices.Values(parts), byCost) {
		if rows := n.guard(part, v, in); rows != nil {
			return rows
		}
	}
	return nil
}

// guardOr needs a guard in each of the parts.
func (n *fetcher) guardOr(parts []logic.Formula, v logic.Var, in scope) postgres.Rows {
	union := postgres.Rows{}
	for _, part := range parts {
		rows := n.guard(part, v, in)
		if rows == nil {
			return nil
		}
		union = union.Union(rows)
	}
	return union
}

// cost ranks the parts of a conjunction as guards: rows at hand, then a row's own
// foreign key, then other joins, then the rest.
func (n *fetcher) cost(f logic.Formula, v logic.Var, in scope) int {
	if _, isEquation := f.(logic.Compare); isEquation {
		return 0
	}
	atom, _ := f.(logic.Atom)
	r, ok := n.relation(atom.Relation, len(atom.Args))
	if !ok || !logic.Mentions(atom, v) {
		return 3
	}
	_, _, cost := n.entry(r, atom.Args, in)
	return cost
}

// entry returns the cheapest argument from which to join, with its rows, or -1.
func (n *fetcher) entry(r postgres.Relation, args []logic.Term, in scope) (position int, from postgres.Rows, cost int) {
	position, cost = -1, 3
	for i, arg := range args {
		rows, price := n.rowsOf(arg, in), 2
		if rows == nil {
			continue
		} else if n.source.Lacks(r, i, rows) == 0 {
			price = 0
		} else if r.IsFunction(i) {
			price = 1
		}
		if price < cost {
			position, from, cost = i, rows, price
		}
	}
	return position, from, cost
}

func (n *fetcher) rowsOf(t logic.Term, in scope) postgres.Rows {
	if name, ok := t.(logic.Text); ok {
		return n.named(string(name))
	}
	v, _ := t.(logic.Var)
	return in[v]
}

func (n *fetcher) relation(name string, arity int) (postgres.Relation, bool) {
	if _, reference := n.source.Schema().Reference(name); reference != nil {
		name = reference.Printed()
	}
	for _, r := range n.source.Relations() {
		if r.Name == name && len(r.Tables) == arity {
			return r, true
		}
	}
	return postgres.Relation{}, false
}

// follow fetches an atom's facts at the rows of one argument. It returns the rows of
// all arguments, or nil if it has none to start from.
func (n *fetcher) follow(atom logic.Atom, in scope) (ends []postgres.Rows) {
	name, closure := atom.Relation, n.definition(atom)
	if closure >= 0 {
		name = n.definitions[closure].Closure
	}
	r, ok := n.relation(name, len(atom.Args))
	if !ok && closure >= 0 {
		n.fail(errGlobal)
	}
	if !ok || n.err != nil {
		return nil
	}
	position, from, _ := n.entry(r, atom.Args, in)
	if position < 0 || n.err != nil {
		return nil
	}
	ends, n.err = n.source.Join(n.ctx, r, position, from, -1)
	for frontier := ends; closure >= 0 && n.err == nil && frontier[1-position].Len() > 0; {
		far := 1 - position
		frontier, n.err = n.source.Join(n.ctx, r, position, frontier[far], -1)
		if n.err == nil {
			frontier[far] = frontier[far].Minus(ends[far])
			ends[far] = ends[far].Union(frontier[far])
		}
	}
	return ends
}

func (n *fetcher) guardAtom(atom logic.Atom, v logic.Var, in scope) postgres.Rows {
	position := slices.IndexFunc(atom.Args, func(t logic.Term) bool { return isVar(t, v) })
	if position < 0 {
		return nil
	}
	if ends := n.follow(atom, in); ends != nil {
		return ends[position]
	}
	var name string
	if r, ok := n.relation(atom.Relation, len(atom.Args)); ok {
		name = r.Tables[position]
	} else if t := n.source.Schema().Table(atom.Relation); t != nil && !t.Link && len(atom.Args) == 1 {
		name = t.Name
	}
	var rows postgres.Rows
	if n.scans && name != "" && n.err == nil {
		rows, n.err = n.source.Table(n.ctx, name)
	}
	return rows
}

func isVar(t logic.Term, v logic.Var) bool {
	found, ok := t.(logic.Var)
	return ok && found == v
}

// atomOf returns the atom that holds wherever an attribute has a value.
func (n *fetcher) atomOf(attr logic.Attr) (logic.Atom, bool) {
	t, _ := n.source.Schema().Attribute(attr.Name)
	if t == nil {
		return logic.Atom{}, false
	}
	return logic.Atom{Relation: t.Name, Args: attr.Args}, true
}
