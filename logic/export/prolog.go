package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/structure/prolog"
	"folearn/logic"
)

// program writes clauses. A formula becomes goals after which all its free variables are bound.
type program struct {
	*source
	called  map[signature]bool // the user's predicates
	helpers map[string]bool
	names   namer
	vars    map[logic.Var]string
	head    []logic.Var // of the clause that is being written
}

// bound is a set of variables that have values. Goals add to it.
type bound map[logic.Var]bool

// Prolog returns a program for SWI-Prolog that defines c over the structure's
// facts. An attribute is a relation with its value as a further argument. With
// several rules the predicate has the label as a further argument.
//
// A variable that no atom binds ranges over the elements of all facts, and that needs c's vocabulary.
func Prolog(c Concept) (text string, err error) {
	defer abort.Catch(&err)
	p := &program{source: prepare(c, "Prolog"), called: map[signature]bool{}, helpers: map[string]bool{}}
	var clauses []string
	name := p.headName()
	for _, rule := range p.cases() {
		for _, branch := range logic.Disjuncts(rule.Formula) {
			clauses = append(clauses, p.ruleClause(name, branch, rule.Label))
		}
	}
	for _, r := range p.recursives {
		clauses = append(clauses, fmt.Sprintf("\n:- table %s/%d.", r.name, len(r.vars)))
		for _, rule := range r.rules {
			clauses = append(clauses, p.clause(r.name, r.vars, nil, func(b bound) []string {
				return p.recursiveGoals(rule, b)
			}))
		}
	}
	helpers := p.helperClauses()
	return ":- encoding(utf8).\n" + c.comment("%") + "\n:- style_check(-singleton).\n" + p.declarations() + "\n" +
		strings.Join(clauses, "\n") + "\n" + helpers, nil
}

// headName avoids the names of the structure's relations, and those that Prolog gives a meaning.
func (p *program) headName() string {
	name, arity := p.name(), len(p.Vars)+min(len(p.Rules)-1, 1)
	isUsed := map[string]bool{}
	for used := range p.mentioned() {
		isUsed[used.name] = true
	}
	for isReserved(name, arity) || isHook(name) || isUsed[name] {
		name = "learned_" + name
	}
	return name
}

func (p *program) ruleClause(name string, f logic.Formula, label string) string {
	var extra []string
	if len(p.Rules) > 1 {
		extra = []string{prolog.Quote(label)}
	}
	return p.clause(name, p.Vars, extra, func(b bound) (goals []string) {
		for i, v := range p.Vars {
			if sort := p.inSort(i, f); sort != logic.Truth(true) { // a caller may pass any element
				goals = append(goals, either([]string{"nonvar(" + p.variable(v) + ") -> true"}, p.goals(sort, b)))
			}
		}
		goals = append(goals, p.goals(f, b)...)
		return append(goals, p.bindAll(p.Vars, b)...)
	})
}

// recursiveGoals never negates a call, nor cuts one short, as tabling requires within a recursion.
func (p *program) recursiveGoals(r recursiveRule, b bound) []string {
	goals := append(p.callsAndFacts(r, b), p.bindAll(p.head, b)...)
	for _, q := range r.quorums {
		free := logic.FreeVars(logic.Exists{Vars: q.Vars, Body: logic.And{q.Guard, q.call}})
		goals = append(goals, p.bindAll(free, b)...)
		members := append(p.goals(q.Guard, b), p.bindAll(q.Vars, b)...)
		enough := fmt.Sprintf("at_least(%d)", q.N)
		if q.AllBut {
			enough = fmt.Sprintf("all_but(%d)", q.N)
		}
		goals = append(goals, p.use("quorum", enough, p.tuple(q.Vars), either(members), either(p.test(q.call, b))))
		p.unbind(q.Vars, b)
	}
	return goals
}

// callsAndFacts puts the facts of a rule first, where they can follow the arguments that are given. But a call that
// keeps the head's first argument goes first if that is given, so that the facts are followed forwards. A relation
// such as tail([_|T], T) has no end when it is followed backwards.
func (p *program) callsAndFacts(r recursiveRule, b bound) []string {
	calls := lists.Map(r.calls, func(a logic.Atom) logic.Formula { return a })
	factsFirst := logic.Conjuncts(logic.Conjoin(append([]logic.Formula{r.condition}, calls...)...))
	i := slices.IndexFunc(r.calls, func(a logic.Atom) bool {
		return len(a.Args) > 0 && len(p.head) > 0 && a.Args[0] == logic.Term(p.head[0])
	})
	if i < 0 {
		return p.conjunction(factsFirst, b)
	}
	forwards := maps.Clone(b)
	callFirst := p.goals(calls[i], forwards)
	callFirst[0] = "nonvar(" + p.variable(p.head[0]) + ") -> " + callFirst[0]
	rest := logic.Conjoin(append([]logic.Formula{r.condition}, slices.Delete(calls, i, i+1)...)...)
	callFirst = append(callFirst, p.conjunction(logic.Conjuncts(rest), forwards)...)
	return []string{either(callFirst, p.conjunction(factsFirst, b))}
}

func (p *program) clause(name string, vars []logic.Var, extra []string, body func(bound) []string) string {
	p.names, p.vars, p.head = namer{}, map[logic.Var]string{}, vars
	head := call(name, append(lists.Map(vars, p.variable), extra...))
	goals := body(bound{})
	if len(goals) == 0 {
		return head + "."
	}
	return head + " :-\n    " + strings.ReplaceAll(strings.Join(goals, ",\n"), "\n", "\n    ") + "."
}

func call(name string, args []string) string {
	if len(args) == 0 {
		return quoted(name)
	}
	return prolog.Quote(name) + "(" + strings.Join(args, ", ") + ")"
}

// quoted returns an atom that is no operator.
func quoted(name string) string {
	if atom := prolog.Quote(name); atom != name {
		return atom
	}
	return "'" + name + "'"
}

// either returns the disjunction of some conjunctions.
func either(branches ...[]string) string {
	texts := lists.Map(branches, func(goals []string) string {
		if len(goals) == 0 {
			return "true"
		}
		return indentLines(strings.Join(goals, ",\n"), "\n", 4)
	})
	if len(branches) == 1 && len(texts[0]) < 70 {
		return "(" + strings.ReplaceAll(texts[0], "\n    ", " ") + ")"
	}
	return "(   " + strings.Join(texts, "\n;   ") + "\n)"
}

func negated(goals []string) string { return `\+ ` + either(goals) }

func (p *program) variable(v logic.Var) string {
	if p.vars[v] == "" {
		p.vars[v] = p.fresh(string(v))
	}
	return p.vars[v]
}

func (p *program) fresh(like string) string { return strings.ToUpper(p.names.name(like)) }

// bindAll returns goals that let those of vars that are not yet bound range over all their values.
func (p *program) bindAll(vars []logic.Var, b bound) (goals []string) {
	for _, v := range vars {
		if !b[v] && v.IsNumber() {
			goals = append(goals, p.use("number", p.variable(v)))
		} else if !b[v] {
			goals = append(goals, p.use("element", p.variable(v)))
		}
		b[v] = true
	}
	return goals
}

// goals returns goals that succeed where f holds, and adds the free variables of f to b.
func (p *program) goals(f logic.Formula, b bound) []string {
	p.grow(1)
	free := logic.FreeVars(f)
	switch f := f.(type) {
	case logic.And:
		return p.conjunction(f, b)
	case logic.Or:
		branches := lists.Map(f, func(part logic.Formula) []string {
			inner := maps.Clone(b)
			return append(p.goals(part, inner), p.bindAll(free, inner)...)
		})
		b.add(free)
		return []string{either(branches...)}
	case logic.Exists:
		isTest := b.hasAll(free)
		goals := p.goals(f.Body, b)
		p.unbind(f.Vars, b)
		if isTest {
			return []string{"once(" + either(goals) + ")"}
		}
		return goals
	}
	if !p.generates(f, b) {
		return append(p.bindAll(free, b), p.test(f, b)...)
	}
	defer b.add(free)
	return p.test(f, b)
}

func (b bound) add(vars []logic.Var) {
	for _, v := range vars {
		b[v] = true
	}
}

// unbind ends the scope of vars. Prolog has none, so a later use gets a new name.
func (p *program) unbind(vars []logic.Var, b bound) {
	for _, v := range vars {
		delete(b, v)
		delete(p.vars, v)
	}
}

func (b bound) hasAll(vars []logic.Var) bool {
	return !slices.ContainsFunc(vars, func(v logic.Var) bool { return !b[v] })
}

// generates reports whether f's own goals bind its variables.
func (p *program) generates(f logic.Formula, b bound) bool {
	switch f := f.(type) {
	case logic.Atom:
		return !isPredicate(f)
	case logic.Compare:
		if comparesElements(f) {
			return f.Op == logic.Eq && (b.hasAll(logic.FreeVars(f.Left)) || b.hasAll(logic.FreeVars(f.Right)))
		}
		attr, ok := f.Left.(logic.Attr)
		return ok && !p.isOwnName(attr) && !logic.IsComputed(f.Right)
	}
	return false
}

// conjunction takes tests as soon as they are ready, and else the part that is likely to have the fewest solutions.
func (p *program) conjunction(parts logic.And, b bound) (goals []string) {
	type pending struct {
		logic.Formula
		free []logic.Var
	}
	rank := func(f pending) int {
		mayGenerate := logic.Is[logic.Exists](f.Formula) || logic.Is[logic.Or](f.Formula)
		isLinked := slices.ContainsFunc(f.free, func(v logic.Var) bool { return b[v] || slices.Contains(p.head, v) })
		generates := p.generates(f.Formula, b)
		return slices.Index([]bool{b.hasAll(f.free), generates && isLinked, generates, mayGenerate, true}, true)
	}
	left := lists.Map(parts, func(f logic.Formula) pending { return pending{f, logic.FreeVars(f)} })
	for len(left) > 0 {
		best, least := 0, rank(left[0])
		for i := 1; i < len(left) && least > 0; i++ {
			if r := rank(left[i]); r < least {
				best, least = i, r
			}
		}
		goals = append(goals, p.goals(left[best].Formula, b)...)
		left = slices.Delete(left, best, best+1)
	}
	return goals
}

// test returns the goals of a formula whose variables are bound, or that generates them.
func (p *program) test(f logic.Formula, b bound) []string {
	switch f := f.(type) {
	case logic.Truth:
		return []string{f.String()}
	case logic.Atom:
		if isPredicate(f) {
			return p.goals(p.asArithmetic(f), b)
		}
		goals, args := p.arguments(f.Args)
		return append(goals, p.relation(f.Relation, args))
	case logic.Compare:
		return p.compare(f, b)
	case logic.Missing:
		goals, _ := p.anyValue(f.Term, b)
		return []string{negated(goals)}
	case logic.HasWord:
		goals, text := p.stored(f.Text)
		letters := "[" + strings.Join(lists.Map(letterCases(f.Word), quoted), ", ") + "]"
		return append(goals, p.use("has_word", text, letters))
	case logic.Not:
		if exists, ok := f.Body.(logic.Exists); ok {
			defer p.unbind(exists.Vars, b)
			return []string{negated(p.goals(exists.Body, b))}
		}
		return []string{negated(p.goals(f.Body, b))}
	case logic.Implies:
		return p.test(logic.Not{Body: counterexample(f)}, b)
	case logic.Iff:
		left, right, holds := p.goals(f.Left, b), p.goals(f.Right, b), p.fresh("b")
		truth := func(goals []string) string {
			return either([]string{either(goals) + " -> " + holds + " = true"}, []string{holds + " = false"})
		}
		return []string{truth(left), truth(right)}
	case logic.Forall:
		return p.test(logic.Not{Body: logic.Exists{Vars: f.Vars, Body: counterexample(f.Body)}}, b)
	case logic.In, logic.And, logic.Or, logic.Exists, logic.Threshold, logic.ExistsSet, logic.ForallSet: // as below
	}
	return p.compare(f.(logic.Threshold).Comparison(), b)
}

func (p *program) relation(name string, args []string) string {
	switch {
	case p.recursiveNamed(name) != nil:
	case name == prolog.ItemOf && len(args) == 2:
		p.called[signature{name: name, arity: 2}] = true
		return p.use("item_of", args...)
	case isReserved(name, len(args)):
		p.refuse(fmt.Sprintf("a relation named %s/%d, which it keeps for itself", prolog.Quote(name), len(args)), nil)
	default:
		p.called[signature{name: name, arity: len(args)}] = true
	}
	return call(name, args)
}
