package prolog

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/structure"
	"folearn/structure/internal/datalog"
	"github.com/cockroachdb/apd/v3"
)

// predicate is what the file says about one name and arity.
type predicate struct {
	name    string
	arity   int
	facts   *structure.RelationBuilder // nil until it has one
	clauses []rule                     // all but the ground facts
	defined bool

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

func (p *predicate) String() string { return p.name + "/" + strconv.Itoa(p.arity) }

// isAmong reports whether p has one of the names, with or without its arity.
func (p *predicate) isAmong(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && (name == p.name || name == p.String()) })
}

func (p *predicate) leaveOut(at place, problem string) {
	if p.defined = true; p.problem == "" {
		p.problem, p.at = problem, at
	}
}

func (r *reader) predicateBytes(name []byte, arity int) *predicate {
	for _, p := range r.predicates[string(name)] {
		if p.arity == arity {
			return p
		}
	}
	p := &predicate{name: string(name), arity: arity}
	r.predicates[p.name], r.order = append(r.predicates[p.name], p), append(r.order, p)
	return p
}

func (r *reader) predicate(name string, arity int) *predicate {
	return r.predicateBytes([]byte(name), arity)
}

func (r *reader) relation(p *predicate) *structure.RelationBuilder {
	if p.facts == nil {
		p.facts, p.defined = r.b.Relation(p.name, p.arity), true
	}
	return p.facts
}

// applyRules derives the facts of all relations that Datalog can define, and
// takes back the others.
func (r *reader) applyRules() error {
	t := translator{reader: r}
	var roots []*predicate
	for _, p := range r.order {
		for _, clause := range p.clauses {
			t.translate(p, clause)
		}
		if len(p.clauses) > 0 {
			roots = append(roots, p)
		}
	}
	strata := stratify(roots)
	for _, stratum := range strata {
		spreadProblems(stratum)
	}
	needed := slices.DeleteFunc(roots, func(p *predicate) bool {
		if p.problem == "" {
			r.relation(p)
		}
		return p.problem != "" || p.isAmong(r.Skip...)
	})
	t.resolveConstants()
	engine := datalog.NewEngine(r.ctx, r.valueOf)
	for _, stratum := range stratify(needed) {
		if err := r.derive(engine, stratum); err != nil {
			return err
		}
	}
	r.leaveOutBuiltOnTarget(strata)
	r.recordSources()
	for _, p := range r.order {
		if p.problem != "" {
			r.b.RemoveRelation(p.name, p.arity)
			r.b.Notef("%s: %s is left out: %s", p.at, p, p.problem)
		}
	}
	return nil
}

// recordSources is for a target that is named only later, by the examples.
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
	tainted := map[*predicate]bool{}
	reveals := func(u use) bool { return tainted[u.of] || u.of.isAmong(r.Target) }
	for _, stratum := range strata {
		if !slices.ContainsFunc(stratum, func(p *predicate) bool { return slices.ContainsFunc(p.uses, reveals) }) {
			continue
		}
		for _, p := range stratum {
			if tainted[p] = true; !p.isAmong(r.Target) && !p.isAmong(r.Skip...) {
				p.leaveOut(p.clauses[0].at, "it is built on the target, and would give the labels away")
			}
		}
	}
}

func (r *reader) valueOf(e structure.Element) *apd.Decimal {
	if !r.numbers.has(e) {
		return nil
	}
	value, _, _ := apd.NewFromString(r.b.Name(e))
	return value
}

// derive runs the rules of predicates that depend on each other to their fixed point.
func (r *reader) derive(engine *datalog.Engine, stratum []*predicate) error {
	var rules []datalog.Rule
	given := make([]int, len(stratum))
	for i, p := range stratum {
		if p.facts != nil {
			for tuple := range p.facts.Tuples {
				p.table.Add(tuple)
			}
		}
		given[i], rules = p.table.Len(), append(rules, p.rules...)
		for _, u := range p.uses {
			if !u.of.defined {
				u.of.defined = true
				r.b.Notef("%s: %s has no facts or rules, and is taken to be empty", u.at, u.of)
			}
		}
	}
	if err := engine.Run(rules); errors.Is(err, datalog.ErrTooLarge) {
		p := stratum[0]
		return fmt.Errorf("%s: %s: %w; leave it out with --ignore %s", p.clauses[0].at, p, err, p.name)
	} else if err != nil {
		return err
	}
	for i, p := range stratum {
		for row := given[i]; row < p.table.Len(); row++ {
			p.facts.Add(p.table.Tuple(row)...)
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

// isBuiltIn reports whether SWI-Prolog or its common libraries define name.
// Any other predicate without clauses is an empty relation.
func isBuiltIn(name string) bool {
	const names = ` abolish abs aggregate aggregate_all append apply arg assert asserta assertz assoc_to_list atom
		atom_chars atom_codes atom_concat atom_length atom_number atom_string atom_to_term atomic atomic_list_concat
		b_getval b_setval bagof between call callable catch char_code char_type clause code_type compare compound
		copy_term current_op current_predicate delete downcase_atom exclude findall flatten float foldl forall foreach
		format freeze functor get_assoc ground halt ignore in include ins integer intersection is is_list keysort
		label labeling last length list_to_assoc list_to_set maplist max_list max_member member memberchk min_list
		min_member msort name nb_getval nb_setval nextto nl nonvar nth nth0 nth1 number number_chars number_codes
		number_string numlist once ord_add_element ord_intersection ord_memberchk ord_subset ord_subtract ord_union
		pairs_keys pairs_keys_values pairs_values partition permutation phrase plus predsort print put_assoc random
		random_between random_member rational read repeat retract retractall reverse same_length select selectchk
		setof sort split_string string string_chars string_code string_codes string_concat string_length
		string_lower string_to_atom string_upper sub_atom sub_string subset subsumes_term subtract succ sum_list
		sumlist tab term_to_atom term_variables throw tnot union upcase_atom var when write writeln writeq `
	return !isWord(name[0]) && name[0] < 0x80 || slices.Contains(strings.Fields(names), name)
}
