package prolog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/option"
	"folearn/internal/structure/datalog"
	"folearn/structure"
)

// predicate is what the file says about one name and arity.
type predicate struct {
	signature
	facts   *structure.RelationBuilder // nil until it has one
	clauses []rule                     // all but the ground facts
	defined bool

	// The prover runs what is not Datalog, and all that is built on that.
	needsProver bool

	table   *datalog.Table
	rules   []datalog.Rule
	uses    []use
	problem string // why it is left out, if it is
	at      place  // of the problem
}

type rule struct {
	head, body *term // body is nil for a fact with variables
	at         place
}

// use is a call in the body of a rule.
type use struct {
	of      *predicate
	negated bool
	at      place
}

// isAmong reports whether p has one of the names, with or without its arity.
func (p *predicate) isAmong(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && (name == p.name || name == p.String())
	})
}

func (p *predicate) leaveOut(at place, problem string) {
	p.defined = true
	if p.problem == "" {
		p.problem, p.at = problem, at
	}
}

func (r *reader) predicate(name string, arity int) *predicate {
	p := r.predicates[signature{name, arity}]
	if p == nil {
		p = &predicate{signature: signature{strings.Clone(name), arity}} // the copy lets name stay on the stack
		r.predicates[p.signature], r.order = p, append(r.order, p)
	}
	return p
}

func (r *reader) relation(p *predicate) *structure.RelationBuilder {
	if p.facts == nil {
		p.facts, p.defined = r.b.Relation(p.name, p.arity), true
	}
	return p.facts
}

// applyRules derives the facts of all relations that Datalog can define, and
// takes back those that cannot be computed. It returns the rules of the others.
func (r *reader) applyRules() (*program, error) {
	t := translator{reader: r, cells: newCells(r.base), values: map[structure.Element]quantity{}}
	var roots []*predicate
	for _, p := range r.order {
		for _, clause := range p.clauses {
			if err := r.check(p, clause); err != nil {
				p.leaveOut(clause.at, err.Error())
			} else if !t.translate(p, clause) {
				p.needsProver = true
			}
		}
		if len(p.clauses) > 0 {
			roots = append(roots, p)
		}
	}
	strata := stratify(roots)
	for _, stratum := range strata {
		spreadProblems(stratum)
		spreadNeedOfProver(stratum)
	}
	t.resolveConstants()
	isNeedless := func(p *predicate) bool { return p.problem != "" || p.isAmong(r.Skip...) }
	needed := slices.DeleteFunc(slices.Clone(roots), isNeedless)
	engine := datalog.NewEngine(r.ctx)
	var proved []*predicate
	for _, stratum := range stratify(needed) {
		r.noteUndefined(stratum)
		if stratum[0].needsProver {
			proved = append(proved, stratum...)
		} else if err := r.derive(engine, stratum); err != nil {
			return nil, err
		}
	}
	r.leaveOutBuiltOnTarget(strata)
	rest := r.program(proved)
	for _, p := range roots {
		r.relation(p)
	}
	r.recordSources()
	for _, p := range r.order {
		if p.problem != "" {
			r.b.RemoveRelation(p.name, p.arity)
			r.b.Notef("%s: %s is left out: %s", p.at, p, p.problem)
		}
	}
	return rest, nil
}

// check records what a clause calls, and finds why it cannot be run, if it cannot.
func (r *reader) check(p *predicate, clause rule) error {
	names := clause.head.variables(nil)
	if clause.body != nil {
		names = clause.body.variables(names)
		report := func(called *predicate, negated bool) { p.uses = append(p.uses, use{called, negated, clause.at}) }
		if err := r.checkBody(clause.body, false, report); err != nil {
			return err
		}
	}
	for _, arg := range clause.head.args {
		// An argument that occurs once would hold of anything, which is mostly a slip.
		isNamed := arg.kind == variable && arg.name[0] != '_'
		if !isNamed || slices.Contains(names[slices.Index(names, arg.name)+1:], arg.name) {
			continue
		}
		if clause.body == nil {
			return fmt.Errorf("%s is a variable (if it is a name, quote it: '%[1]s')", arg.name)
		}
		return fmt.Errorf("no goal gives %s its values", arg.name)
	}
	return nil
}

// program returns the rules of the predicates that need the prover, and names all that they call.
func (r *reader) program(proved []*predicate) *program {
	rest, stored := new(program), map[*predicate]bool{}
	store := func(p *predicate) {
		if !stored[p] {
			stored[p], rest.Rules = true, append(rest.Rules, r.storedRules(p))
		}
	}
	for _, p := range proved {
		store(p)
		for _, u := range p.uses {
			store(u.of)
		}
	}
	return rest
}

func (r *reader) storedRules(p *predicate) *storedRules {
	rules := &storedRules{Name: p.name, Arity: p.arity, HasFacts: p.facts != nil}
	isHidden := p.isAmong(r.Skip...) || p.problem != ""
	if rules.HasFacts && isHidden { // the structure will not have them when new elements come
		rules.HasFacts = false
		for tuple := range p.facts.Tuples {
			fact := &term{name: p.name}
			for _, e := range tuple {
				fact.args = append(fact.args, &term{name: r.b.Name(e)})
			}
			rules.Clauses = append(rules.Clauses, fact.String())
		}
	}
	if !p.needsProver {
		return rules
	}
	for _, clause := range p.clauses {
		text := clause.head.String()
		if clause.body != nil {
			text = "(" + text + "):-(" + clause.body.String() + ")"
		}
		rules.Clauses = append(rules.Clauses, text)
		// Such a predicate serves other rules, but would be too large as a relation.
		isAny := func(arg *term) bool { return arg.kind == variable && arg.name == "_" }
		if p.arity > 1 && slices.ContainsFunc(clause.head.args, isAny) && !isHidden {
			p.leaveOut(clause.at, "an argument of it may be anything")
		}
	}
	rules.Place = p.clauses[0].at.String()
	rules.IsOpen = !isHidden && p.problem == ""
	rules.IsUsed = r.Uses != nil && r.Uses(p.name)
	return rules
}

func (r *reader) noteUndefined(stratum []*predicate) {
	for _, p := range stratum {
		for _, u := range p.uses {
			if !u.of.defined {
				u.of.defined = true
				r.b.Notef("%s: %s has no facts or rules, and is taken to be empty", u.at, u.of)
			}
		}
	}
}

// recordSources stores what each relation is built on, for a target that only the examples name.
func (r *reader) recordSources() {
	sources := map[string][]string{}
	for _, p := range r.order {
		for _, u := range p.uses {
			sources[p.String()] = append(sources[p.String()], u.of.String())
		}
	}
	if len(sources) > 0 {
		r.b.SetSources(sources)
	}
}

// leaveOutBuiltOnTarget runs after the rules, which the target itself may need.
func (r *reader) leaveOutBuiltOnTarget(strata [][]*predicate) {
	builtOnTarget := map[*predicate]bool{}
	reveals := func(u use) bool { return builtOnTarget[u.of] || u.of.isAmong(r.Target) }
	for _, stratum := range strata {
		if !slices.ContainsFunc(stratum, func(p *predicate) bool { return slices.ContainsFunc(p.uses, reveals) }) {
			continue
		}
		for _, p := range stratum {
			builtOnTarget[p] = true
			if !p.isAmong(r.Target) && !p.isAmong(r.Skip...) {
				p.leaveOut(p.clauses[0].at, "it is built on the target, and would give the labels away")
			}
		}
	}
}

// derive runs the rules of predicates that depend on each other to their fixed point.
func (r *reader) derive(engine *datalog.Engine, stratum []*predicate) error {
	if stratum[0].table == nil { // only the prover reads these facts
		return nil
	}
	var rules []datalog.Rule
	given := make([]int, len(stratum))
	for i, p := range stratum {
		if p.facts != nil {
			for tuple := range p.facts.Tuples {
				p.table.Add(tuple)
			}
		}
		given[i], rules = p.table.Len(), append(rules, p.rules...)
	}
	if err := engine.Run(rules); errors.Is(err, datalog.ErrTooLarge) {
		p := stratum[0]
		return option.Errorf("%s: %s: %w; leave it out with {Ignore %s}", p.clauses[0].at, p, err, p.name)
	} else if err != nil {
		return err
	}
	for i, p := range stratum {
		for row := given[i]; row < p.table.Len(); row++ {
			r.relation(p).Add(p.table.Tuple(row)...)
		}
	}
	return nil
}

// spreadProblems leaves out a whole stratum if it cannot be computed. The
// strata that it uses have been through this already.
func spreadProblems(stratum []*predicate) {
	inside := map[*predicate]bool{}
	for _, p := range stratum {
		inside[p] = true
	}
	for _, p := range stratum {
		for _, u := range p.uses {
			if u.of.problem != "" && u.of != p {
				p.leaveOut(u.at, "it is built on "+u.of.String())
			} else if u.negated && inside[u.of] {
				p.leaveOut(u.at, "it depends on its own negation")
			}
		}
	}
	if i := slices.IndexFunc(stratum, func(p *predicate) bool { return p.problem != "" }); i >= 0 {
		for _, p := range stratum {
			if p.problem == "" {
				p.leaveOut(p.clauses[0].at, "it is built on "+stratum[i].String())
			}
		}
	}
}

// spreadNeedOfProver gives a whole stratum to the prover if it uses what the prover runs.
func spreadNeedOfProver(stratum []*predicate) {
	needs := slices.ContainsFunc(stratum, func(p *predicate) bool {
		return p.needsProver || slices.ContainsFunc(p.uses, func(u use) bool { return u.of.needsProver })
	})
	for _, p := range stratum {
		p.needsProver = needs
	}
}

// stratify returns the strongly connected components of the predicates that
// roots use, each after those that it uses (Tarjan).
func stratify(roots []*predicate) (strata [][]*predicate) {
	const finished = 1 << 30
	var stack []*predicate
	low := map[*predicate]int{}
	var visit func(p *predicate) int
	visit = func(p *predicate) int {
		if reach, seen := low[p]; seen {
			return reach
		}
		depth := len(stack)
		stack, low[p] = append(stack, p), depth
		for _, u := range p.uses {
			reach := visit(u.of)
			low[p] = min(low[p], reach)
		}
		if low[p] == depth {
			strata = append(strata, slices.Clone(stack[depth:]))
			for _, q := range stack[depth:] {
				low[q] = finished
			}
			stack = stack[:depth]
		}
		return low[p]
	}
	for _, p := range roots {
		visit(p)
	}
	return strata
}
