package prolog

import (
	"slices"

	"folearn/internal/lists"
	"folearn/structure"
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
	facts    *structure.Relation // or nil
	derived  *derivedTuples      // if not nil, all that the facts and clauses give
	clauses  []clause
	isHidden bool // it has facts, but the structure hides them

	// A recursive procedure is tabled, unless it descends: each call of itself
	// then gets a proper part of the argument at these positions.
	isTabled bool
	descends []int
}

func negation(t *term) *term { return apply(`\+`, t) }

// desugar rewrites forall and \= with not.
func (t *term) desugar() *term {
	switch {
	case t.is("forall", 2):
		return negation(apply(",", t.args[0], negation(t.args[1])))
	case t.is(`\=`, 2):
		return negation(apply("=", t.args...))
	}
	return t
}

// renamed returns t with new names for its variables, except for those to keep.
func (t *term) renamed(keep []string) *term {
	if t.kind == variable && t.name != "_" && !slices.Contains(keep, t.name) {
		return &term{kind: variable, name: t.name + "'"}
	}
	return &term{t.kind, t.name, lists.Map(t.args, func(arg *term) *term { return arg.renamed(keep) })}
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
	args, goals := c.ofTerms(head.args, &c.names), c.goals(body, head.variables(nil))
	return clause{args, goals, len(c.names)}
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
			goals = append(goals, &goal{op: opOr}) // with no cases
		case t.is(",", 2), t.is(";", 2), t.is("->", 2), t.isNegation():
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

// control compiles a negation, a disjunction, an if-then-else or a conjunction in brackets.
func (c *compiler) control(t *term, shared []string) *goal {
	switch {
	case t.is(",", 2), t.is("->", 2):
		return &goal{op: opOr, branches: [][]*goal{c.goals(apply(",", t.args...), shared)}}
	case t.is(";", 2):
		first, second := t.args[0], t.args[1]
		if first.is("->", 2) { // this is exact, since checkBody allows only conditions with at most one answer
			second = apply(",", negation(first.args[0].renamed(shared)), second)
		}
		return &goal{op: opOr, branches: [][]*goal{c.goals(first, shared), c.goals(second, shared)}}
	}
	g := &goal{op: opNot, branches: [][]*goal{c.goals(t.args[0], shared)}}
	names := t.variables(nil)
	for _, name := range names {
		if name != "_" && slices.Contains(shared, name) {
			g.needs = append(g.needs, c.ofTerm(&term{kind: variable, name: name}, &c.names))
		}
	}
	switch inner := g.branches[0]; {
	case len(inner) != 1:
	case inner[0].op == opType && len(inner[0].needs) == 0: // var and nonvar wait for nothing
		g.needs = nil
	case inner[0].op == opUnify && len(g.needs) == len(names): // both sides will be ground
		return &goal{op: opDiffer, args: inner[0].args, needs: g.needs}
	}
	return g
}

func (c *compiler) simple(t *term) *goal {
	g := &goal{name: t.name, args: c.ofTerms(t.args, &c.names), called: c.procedure(t.signature())}
	if g.called != nil {
		return g
	}
	g.op, _ = builtIn(t.signature())
	switch {
	case g.op == opUnify, g.name == "var", g.name == "nonvar":
	case g.op == opIs, g.op == opEquation:
		g.needs = g.args[1:]
	case g.op == opBetween:
		g.needs = g.args[:2]
	default:
		g.needs = g.args
	}
	return g
}
