// Package explain says why a formula holds of a tuple or does not: it finds the
// witnesses, counterexamples, counts and sums, and draws the tuple's surroundings.
// Every truth value and number in an explanation comes from package eval.
package explain

import (
	"context"
	"slices"
	"sort"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/schema"
)

// Options controls an explanation. The zero value is ready to use.
type Options struct {
	Definitions []logic.Definition
	// Limit is the most cases or parts to list in one place. 0 means 5.
	Limit int
}

// maxReasons bounds an explanation, which could otherwise grow exponentially with the rank.
const maxReasons = 300

// effort estimates what it costs to plan f. Each reason plans its formula
// afresh, so those of a deep one may cost only a few times the whole.
func effort(f logic.Formula) int { return logic.Size(f) * (1 + logic.Rank(f)) }

// Why explains the truth value of f where vars have the values in tuple.
func Why(ctx context.Context, s *structure.Structure, f logic.Formula, vars []logic.Var, tuple []structure.Element,
	o Options) (reason *Reason, err error) {
	defer abort.Catch(&err)
	q := abort.Must(eval.Compile(s, f, vars, eval.WithDefinitions(o.Definitions...)))
	abort.Must(q.Holds(ctx, tuple)) // checks the tuple
	x := &explainer{ctx: ctx, s: s, tables: abort.Must(schema.Of(s)), Options: o, budget: 1<<14 + 4*effort(f)}
	x.scope = logic.NewScope(o.Definitions, func(name string, arity int) bool { return s.Relation(name, arity) != nil })
	x.enclosing, x.unfolded = x.scope.Outside(), map[string]bool{}
	for _, d := range o.Definitions {
		x.budget += 4 * effort(d.Body)
	}
	if x.Limit <= 0 {
		x.Limit = 5
	}
	return x.reason(logic.Substitute(columns.Expand(f, x.tables), logic.Assign(vars, x.names(tuple)))), nil
}

// explainer builds one explanation. It aborts at the first error.
type explainer struct {
	Options
	ctx     context.Context
	s       *structure.Structure
	tables  *schema.Schema
	reasons int
	budget  int // of effort

	scope     *logic.Scope
	enclosing int              // the definition whose body is being explained, if any
	step      *eval.Derivation // if that body is a step of a recursion
	unfolded  map[string]bool  // the recursive atoms that have been explained
}

func (x *explainer) options() []eval.Option {
	return []eval.Option{eval.WithDefinitions(x.Definitions...), eval.WithinDefinition(x.enclosing)}
}

func (x *explainer) holds(f logic.Formula) bool {
	q := abort.Must(eval.Compile(x.s, f, nil, x.options()...))
	return abort.Must(q.Holds(x.ctx, nil))
}

func (x *explainer) reason(f logic.Formula) *Reason {
	r := &Reason{Formula: f.String(), Holds: x.holds(f)}
	isAffordable := x.hasRoom()
	x.reasons, x.budget = x.reasons+1, x.budget-effort(f)
	if isAffordable {
		x.addGrounds(r, f, r.Holds)
	}
	return r
}

func (x *explainer) hasRoom() bool { return x.reasons < maxReasons && x.budget > 0 }

// addGrounds adds to r the grounds on which f has the truth value holds.
func (x *explainer) addGrounds(r *Reason, f logic.Formula, holds bool) {
	switch f := f.(type) {
	case logic.Not:
		if logic.Is[logic.And](f.Body) || len(logic.Disjuncts(f.Body)) > 1 {
			r.Parts = []*Reason{x.reason(f.Body)}
		} else {
			x.addGrounds(r, f.Body, !holds)
		}
	case logic.And:
		x.parts(r, f, holds)
	case logic.Or:
		x.parts(r, f, holds)
	case logic.Implies:
		r.Parts = []*Reason{x.reason(f.If), x.reason(f.Then)}
	case logic.Iff:
		r.Parts = []*Reason{x.reason(f.Left), x.reason(f.Right)}
	case logic.Exists:
		r.Cases = x.quantifier(Witnesses, f.Vars, f.Body, f.Body, holds)
	case logic.Forall:
		refutation := logic.Negate(f.Body)
		if rule, ok := f.Body.(logic.Implies); ok {
			refutation = logic.Conjoin(rule.If, logic.Negate(rule.Then))
		}
		r.Cases = x.quantifier(Counterexamples, f.Vars, refutation, f.Body, !holds)
	case logic.Threshold:
		r.Cases = x.cases(Witnesses, f.Vars, f.Body, nil)
	case logic.Atom:
		x.atom(r, f, holds)
	case logic.Compare:
		x.values(r, f.Left, f.Right)
	case logic.Missing:
		x.values(r, f.Term)
	case logic.HasWord:
		x.values(r, f.Text)
	case logic.Truth, logic.In, logic.ExistsSet, logic.ForallSet:
	}
}

// parts explains every part of a short conjunction or disjunction, and of a
// long one the first that have the truth value of the whole. A step of a
// recursion has no room for the cases that did not apply.
func (x *explainer) parts(r *Reason, parts []logic.Formula, holds bool) {
	if x.step != nil && holds {
		parts = lists.Filter(parts, x.holds)
	}
	isLong := len(parts) > 2*x.Limit
	for _, part := range parts {
		if !isLong || len(r.Parts) < 2*x.Limit && x.holds(part) == holds {
			r.Parts = append(r.Parts, x.reason(part))
		}
	}
	r.PartsLeftOut = len(parts) - len(r.Parts)
}

// quantifier lists the tuples that satisfy sought or, if there are none, those that come close.
func (x *explainer) quantifier(role Role, vars []logic.Var, sought, body logic.Formula, isFound bool) *Cases {
	detail := func(names map[logic.Var]logic.Term, c *Case) { c.Reason = x.reason(logic.Substitute(body, names)) }
	if i := slices.IndexFunc(vars, logic.Var.IsNumber); i >= 0 && isFound {
		return x.leastNumber(role, vars, i, sought, body)
	}
	if guard := firstCondition(vars, sought); !isFound && guard != nil {
		return x.cases(Candidates, vars, guard, detail)
	}
	return x.cases(role, vars, sought, detail)
}

// firstCondition returns the first few conjuncts of f that together mention all
// of vars, if they are atoms and not the whole of f.
func firstCondition(vars []logic.Var, f logic.Formula) logic.Formula {
	parts := logic.Conjuncts(f)
	for n := 1; n < len(parts) && logic.Is[logic.Atom](parts[n-1]); n++ {
		guard := logic.Conjoin(parts[:n]...)
		if !slices.ContainsFunc(vars, func(v logic.Var) bool { return !logic.Mentions(guard, v) }) {
			return guard
		}
	}
	return nil
}

// leastNumber finds by bisection the least value of vars[i] that lets f hold, and explains body there.
func (x *explainer) leastNumber(role Role, vars []logic.Var, i int, f, body logic.Formula) *Cases {
	least := sort.Search(x.s.Size(), func(n int) bool {
		bound := logic.Compare{Op: logic.Le, Left: vars[i], Right: logic.Int(int64(n))}
		return x.holds(logic.Exists{Vars: vars, Body: logic.Conjoin(bound, f)})
	})
	if others := slices.Delete(slices.Clone(vars), i, i+1); len(others) > 0 {
		f = logic.Exists{Vars: others, Body: f}
		if role == Witnesses {
			body = f
		} else {
			body = logic.Forall{Vars: others, Body: body}
		}
	}
	n := logic.Int(int64(least))
	first := Case{
		Values: []string{n.String()}, Reason: x.reason(logic.Substitute(body, map[logic.Var]logic.Term{vars[i]: n})),
	}
	return &Cases{
		Role: role, Variables: []string{string(vars[i])}, Total: x.count(vars[i:i+1], f), First: []Case{first},
	}
}

func (x *explainer) count(vars []logic.Var, f logic.Formula) int64 {
	total := *x.value(logic.Count{Vars: vars, Body: f}) // a count is never missing
	n, err := strconv.ParseInt(total, 10, 64)
	if err != nil {
		abort.Errorf("%.200s has %s solutions, too many to explain", f, total)
	}
	return n
}

func (x *explainer) cases(role Role, vars []logic.Var, f logic.Formula,
	detail func(map[logic.Var]logic.Term, *Case)) *Cases {
	if slices.ContainsFunc(vars, logic.Var.IsNumber) {
		return nil
	}
	listed := x.byPremises(f)
	if listed == nil || !x.holds(logic.Exists{Vars: vars, Body: listed}) {
		listed = f
	}
	q := abort.Must(eval.Compile(x.s, listed, vars, x.options()...))
	cases := &Cases{Role: role, Total: x.count(vars, f), First: []Case{}}
	cases.Variables = lists.Map(vars, func(v logic.Var) string { return string(v) })
	if cases.Total == 0 {
		return cases
	}
	abort.If(q.Tuples(x.ctx, func(tuple []structure.Element) bool {
		c := Case{Values: lists.Map(tuple, x.s.Name)}
		if detail != nil && x.hasRoom() {
			detail(logic.Assign(vars, x.names(tuple)), &c)
		}
		cases.First = append(cases.First, c)
		return int64(len(cases.First)) < min(int64(x.Limit), cases.Total)
	}))
	return cases
}

// values adds the attributes, counts, sums and aggregates among terms, and what is computed from them.
func (x *explainer) values(r *Reason, terms ...logic.Term) {
	for _, term := range terms {
		logic.Walk(term, func(n logic.Node) bool {
			if !isOperation(n) {
				x.leaf(r, n)
			}
			return isOperation(n)
		})
		if isOperation(term) {
			r.Values = append(r.Values, Value{Term: term.String(), Value: x.value(term)})
		}
	}
}

func isOperation(n logic.Node) bool { return logic.Is[logic.Arith](n) || logic.Is[logic.DatePart](n) }

func (x *explainer) leaf(r *Reason, n logic.Node) {
	v := Value{Term: n.String()}
	if slices.ContainsFunc(r.Values, func(known Value) bool { return known.Term == v.Term }) {
		return
	}
	switch t := n.(type) {
	case logic.Attr:
		if logic.IsDistance(t) {
			return // it may take a search of the whole structure
		}
	case logic.Count:
		if len(t.Vars) == 0 {
			r.Parts = append(r.Parts, x.reason(t.Body))
			return
		}
		v.Cases = x.cases(Witnesses, t.Vars, t.Body, nil)
	case logic.Sum:
		v.Cases = x.weighed(Summands, t.Vars, t.Body, t.Weight)
	case logic.Aggregate:
		body := t.Body
		if t.Op == logic.Min || t.Op == logic.Max {
			body = logic.Conjoin(body, logic.Compare{Op: logic.Eq, Left: t.Value, Right: t})
		}
		v.Cases = x.weighed(Values, t.Vars, body, t.Value)
	default:
		return
	}
	v.Value = x.value(n.(logic.Term))
	r.Values = append(r.Values, v)
}

// weighed lists the tuples that satisfy body and have a weight, with that weight.
func (x *explainer) weighed(role Role, vars []logic.Var, body logic.Formula, weight logic.Term) *Cases {
	body = logic.Conjoin(body, logic.Not{Body: logic.Missing{Term: weight}})
	return x.cases(role, vars, body, func(names map[logic.Var]logic.Term, c *Case) {
		c.Weight = x.value(logic.SubstituteTerm(weight, names))
	})
}

// value returns the text of a term's value, or nil if it is missing.
func (x *explainer) value(t logic.Term) *string {
	m := abort.Must(eval.CompileTerm(x.s, t, nil, x.options()...))
	return abort.Must(m.Text(x.ctx, nil))
}
