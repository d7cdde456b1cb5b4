package prolog

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"folearn/structure"
)

// operation is what the prover does for a goal.
type operation uint8

const (
	opCall operation = iota
	opOr
	opNot
	opUnify
	opIdentical // of ground terms
	opDiffer
	opType
	opIs
	opEquation // #=, which computes either side from the other
	opCompare
	opBetween
	opGround // the prover's own: an answer has no variables
)

// goal is a goal of a clause.
type goal struct {
	op       operation
	name     string
	args     []*cell
	called   *procedure
	branches [][]*goal // the cases of opOr, or the one that opNot denies
	needs    []*cell   // what must be ground before the goal can run
}

// clause is a compiled clause.
type clause struct {
	head      []*cell
	body      []*goal
	variables int
}

// procedure is what the prover knows of a predicate.
type procedure struct {
	signature
	facts   *structure.Relation // or nil
	clauses []clause
	isLost  bool // its facts are hidden

	// A recursive procedure is tabled, unless it descends: each call of itself
	// then gets a proper part of the argument at these positions.
	isTabled bool
	descends []int
}

type signature struct {
	name  string
	arity int
}

func (s signature) String() string { return fmt.Sprintf("%s/%d", s.name, s.arity) }

func (t *term) signature() signature { return signature{t.name, len(t.args)} }

// builtIn returns the operation of a goal that is built into the prover.
func builtIn(s signature) (operation, bool) {
	switch s.name {
	case "number", "integer", "float", "atom", "atomic", "compound", "var", "nonvar", "ground":
		return opType, s.arity == 1
	case "=":
		return opUnify, s.arity == 2
	case "==":
		return opIdentical, s.arity == 2
	case `\=`, `\==`, "!=", "dif":
		return opDiffer, s.arity == 2
	case "is":
		return opIs, s.arity == 2
	case "#=":
		return opEquation, s.arity == 2
	case "<", ">", "=<", "<=", ">=", "=:=", `=\=`, "#<", "#>", "#=<", "#>=", `#\=`:
		return opCompare, s.arity == 2
	case "between":
		return opBetween, s.arity == 3
	}
	return opCall, false
}

//go:embed library.pl
var libraryText []byte

// library returns the clauses of the library, by predicate.
var library = sync.OnceValue(func() map[signature][]*term {
	clauses := map[signature][]*term{}
	s := &source{lexer: lexer{text: libraryText}, ops: fixedOperators()}
	for more, _ := s.more(); more; more, _ = s.more() {
		t, _, _ := s.clause()
		head, _ := t.headAndBody()
		clauses[head.signature()] = append(clauses[head.signature()], t)
	}
	return clauses
})

func (t *term) headAndBody() (head, body *term) {
	if t.is(":-", 2) {
		return t.args[0], t.args[1]
	}
	return t, &term{name: "true"}
}

func (t *term) isNegation() bool { return t.is(`\+`, 1) || t.is("not", 1) || t.is("tnot", 1) }

func negation(t *term) *term       { return &term{name: `\+`, args: []*term{t}} }
func conjunction(a, b *term) *term { return &term{name: ",", args: []*term{a, b}} }

// desugar rewrites forall and if-then-else with and, or and not. The latter
// is exact only if the condition has at most one answer; see checkBody.
func (t *term) desugar() *term {
	switch {
	case t.is("forall", 2):
		return negation(conjunction(t.args[0], negation(t.args[1])))
	case t.is("->", 2):
		return conjunction(t.args[0], t.args[1])
	case t.is(";", 2) && t.args[0].is("->", 2):
		otherwise := conjunction(negation(t.args[0].args[0]), t.args[1])
		return &term{name: ";", args: []*term{t.args[0].desugar(), otherwise}}
	}
	return t
}

// checkBody finds what in a body the prover cannot run. It reports each call of a
// predicate that is not built in, and whether it is negated.
func (r *reader) checkBody(t *term, negated bool, report func(*predicate, bool)) error {
	switch {
	case t.kind != compound || t.name == "":
		return fmt.Errorf("it calls %.40s", t)
	case t.is("!", 0):
		return errors.New("it uses a cut")
	case t.is("true", 0), t.is("fail", 0), t.is("false", 0):
		return nil
	case t.isNegation():
		return r.checkBody(t.args[0], true, report)
	case t.is("forall", 2):
		return r.checkBody(t.desugar(), negated, report)
	case t.is("->", 2) && !r.isTest(t.args[0]):
		return errors.New("the condition of its -> is more than a built-in test")
	case t.is(",", 2), t.is(";", 2), t.is("->", 2):
		if err := r.checkBody(t.args[0], negated, report); err != nil {
			return err
		}
		return r.checkBody(t.args[1], negated, report)
	}
	p := r.predicate(t.name, len(t.args))
	switch op, isOwn := builtIn(t.signature()); {
	case p.defined:
	case isOwn && op == opIs:
		return checkExpressions(t.args[1:])
	case isOwn && (op == opCompare || op == opEquation):
		return checkExpressions(t.args)
	case isOwn || library()[t.signature()] != nil:
		return nil
	case isReserved(t.name):
		return fmt.Errorf("it uses %s, which is not supported", p)
	}
	report(p, negated)
	return nil
}

// isTest reports whether a body has at most one answer, whatever the facts are.
func (r *reader) isTest(t *term) bool {
	if t.is(",", 2) {
		return r.isTest(t.args[0]) && r.isTest(t.args[1])
	}
	op, isOwn := builtIn(t.signature())
	return isOwn && op != opBetween && !r.predicate(t.name, len(t.args)).defined
}

// compiler turns the clauses of one predicate into goals.
type compiler struct {
	*cells
	procedure func(signature) *procedure // nil for a built-in that the file leaves as it is
	names     variables
}

func (c *compiler) clause(t *term) clause {
	head, body := t.headAndBody()
	c.names = nil
	args, goals := c.arguments(head.args), c.goals(body, head.variables(nil))
	return clause{args, goals, len(c.names)}
}

func (c *compiler) arguments(terms []*term) []*cell {
	args := make([]*cell, len(terms))
	for i, t := range terms {
		args[i] = c.ofTerm(t, &c.names)
	}
	return args
}

// goals compiles a body. Outer lists the variables that get their values elsewhere.
func (c *compiler) goals(body *term, outer []string) []*goal {
	var goals []*goal
	terms := body.operands(",", nil)
	for i, t := range terms {
		t = t.desugar()
		switch {
		case t.is("true", 0):
		case t.is("fail", 0), t.is("false", 0):
			goals = append(goals, &goal{op: opOr})
		case t.is(",", 2), t.is(";", 2), t.isNegation():
			shared := slices.Clone(outer)
			for j, other := range terms {
				if j != i && !other.desugar().isNegation() {
					shared = other.variables(shared)
				}
			}
			goals = append(goals, c.control(t, shared))
		default:
			goals = append(goals, c.simple(t))
		}
	}
	return goals
}

// control compiles a negation, a disjunction or a conjunction in brackets.
func (c *compiler) control(t *term, shared []string) *goal {
	switch {
	case t.is(",", 2):
		return &goal{op: opOr, branches: [][]*goal{c.goals(t, shared)}}
	case t.is(";", 2):
		return &goal{op: opOr, branches: [][]*goal{c.goals(t.args[0], shared), c.goals(t.args[1], shared)}}
	}
	g := &goal{op: opNot, branches: [][]*goal{c.goals(t.args[0], shared)}}
	if inner := g.branches[0]; len(inner) == 1 && inner[0].op == opType && len(inner[0].needs) == 0 {
		return g
	}
	for _, name := range t.variables(nil) {
		if slices.Contains(shared, name) {
			g.needs = append(g.needs, c.ofTerm(&term{kind: variable, name: name}, &c.names))
		}
	}
	return g
}

func (c *compiler) simple(t *term) *goal {
	g := &goal{name: t.name, args: c.arguments(t.args), called: c.procedure(t.signature())}
	if g.called != nil {
		return g
	}
	g.op, _ = builtIn(t.signature())
	switch {
	case g.op == opUnify, g.name == "var", g.name == "nonvar":
	case g.op == opDiffer && g.name == `\=` && hasAnonymous(t):
		return c.control(negation(&term{name: "=", args: t.args}), t.variables(nil))
	case g.op == opIs, g.op == opEquation:
		g.needs = g.args[1:]
	case g.op == opBetween:
		g.needs = g.args[:2]
	default:
		g.needs = g.args
	}
	return g
}

// variables appends the names of the variables in t, with repeats and without _.
func (t *term) variables(names []string) []string {
	if t.kind == variable && t.name != "_" {
		return append(names, t.name)
	}
	for _, arg := range t.args {
		names = arg.variables(names)
	}
	return names
}

func hasAnonymous(t *term) bool {
	return t.kind == variable && t.name == "_" || slices.ContainsFunc(t.args, hasAnonymous)
}

// eachCall calls visit for the procedure calls among goals.
func eachCall(goals []*goal, visit func(*goal)) {
	for _, g := range goals {
		if g.op == opCall {
			visit(g)
		}
		for _, branch := range g.branches {
			eachCall(branch, visit)
		}
	}
}

// chooseRecursion decides how the prover ends the recursion of p, if there is any.
func (p *procedure) chooseRecursion() {
	var direct, indirect bool
	descends := make([]int, p.arity)
	for i := range descends {
		descends[i] = i
	}
	seen := map[*procedure]bool{}
	for _, c := range p.clauses {
		eachCall(c.body, func(g *goal) {
			if g.called != p {
				indirect = indirect || g.called.reaches(p, seen)
				return
			}
			direct = true
			descends = slices.DeleteFunc(descends, func(i int) bool { return !c.head[i].hasPart(g.args[i]) })
		})
	}
	p.isTabled = indirect || direct && len(descends) == 0
	if direct && !p.isTabled {
		p.descends = descends
	}
}

func (p *procedure) reaches(target *procedure, seen map[*procedure]bool) bool {
	found := p == target
	if !found && !seen[p] {
		seen[p] = true
		for _, c := range p.clauses {
			eachCall(c.body, func(g *goal) { found = found || g.called.reaches(target, seen) })
		}
	}
	return found
}

// hasPart reports whether a term of a clause is a proper part of another, c.
func (c *cell) hasPart(part *cell) bool {
	holdsPart := func(arg *cell) bool { return arg.equals(part) || arg.hasPart(part) }
	return !c.isGround() && slices.ContainsFunc(c.args, holdsPart)
}

func (c *cell) equals(other *cell) bool {
	if c.isGround() || other.isGround() {
		return c == other
	}
	sameFunctor := c.kind == other.kind && c.name == other.name && c.index == other.index
	return sameFunctor && slices.EqualFunc(c.args, other.args, (*cell).equals)
}

// isReserved reports whether SWI-Prolog or its common libraries define name.
// Any other predicate without clauses is an empty relation.
func isReserved(name string) bool {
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
