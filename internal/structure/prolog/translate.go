package prolog

import (
	"cmp"
	"math"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/structure/datalog"
	"folearn/structure"
)

// The limits of a rule for the Datalog engine.
const (
	maxBranches = 1024 // the conjunctions into which its disjunctions multiply
	maxGoals    = 100  // in one of those
	maxNested   = 2000 // in one of those, with the goals within its negations
)

// A comparison and an operation on decimals take about as long as looking at so many rows.
const stepsToCompare, stepsToCompute = 4, 20

// quickFunctions are those that a Datalog rule may use. The engine refuses a whole file that takes
// too long, so slow functions go to the prover, which only leaves the relation out.
var quickFunctions = []string{"+", "-", "*", "/", "//", "mod", "rem", "min", "max", "abs"}

// translator turns clauses into Datalog rules, where it can.
type translator struct {
	*reader
	cells     cells
	constants []constant
	values    map[structure.Element]quantity // of the elements that have been compared

	// Of the current clause:
	head      *predicate
	variables variables
	failed    bool // it is not Datalog
}

// constant is a ground argument whose element is chosen once it is known
// which relations stay, so that the others add none to the universe.
type constant struct {
	term    *term
	element *structure.Element
	of      *predicate
	creates bool // it can reach the head
}

// translate adds the rules of a clause to p, and reports whether the clause is Datalog.
func (t *translator) translate(p *predicate, clause rule) bool {
	t.head, t.variables, t.failed = p, nil, false
	branches := [][]datalog.Goal{nil}
	if clause.body != nil {
		branches = t.branches(clause.body, false)
	}
	head := p.atom(t.arguments(clause.head.args, true))
	for _, body := range branches {
		r := datalog.Rule{Head: head, Body: body, Variables: len(t.variables)}
		t.failed = t.failed || !r.IsSafe()
		p.rules = append(p.rules, r)
	}
	return !t.failed
}

func (p *predicate) atom(args []datalog.Arg) datalog.Atom {
	if p.table == nil {
		p.table = datalog.NewTable(p.arity)
	}
	return datalog.Atom{Table: p.table, Args: args}
}

// branches returns a body as a disjunction of conjunctions.
func (t *translator) branches(body *term, negated bool) (branches [][]datalog.Goal) {
	switch {
	case body.is("true", 0):
		branches = [][]datalog.Goal{nil}
	case body.is("fail", 0), body.is("false", 0):
	case body.isNegation():
		deny := func(branch []datalog.Goal) datalog.Goal { return datalog.Not(branch) }
		branches = [][]datalog.Goal{lists.Map(t.branches(body.args[0], true), deny)}
	case body.is(";", 2):
		branches = append(t.branches(body.args[0], negated), t.branches(body.args[1], negated)...)
	case body.is(",", 2):
		left, right := t.branches(body.args[0], negated), t.branches(body.args[1], negated)
		for i := 0; i < len(left) && len(branches) <= maxBranches; i++ {
			for _, second := range right {
				branches = append(branches, slices.Concat(left[i], second))
			}
		}
	default:
		branches = [][]datalog.Goal{{t.goal(body, negated)}}
	}
	isTooLong := func(goals []datalog.Goal) bool { return len(goals) > maxGoals || countGoals(goals) > maxNested }
	t.failed = t.failed || len(branches) > maxBranches || slices.ContainsFunc(branches, isTooLong)
	if t.failed {
		return nil
	}
	return branches
}

// countGoals counts the goals within negations too.
func countGoals(goals []datalog.Goal) int {
	n := len(goals)
	for _, g := range goals {
		if inner, ok := g.(datalog.Not); ok {
			n += countGoals(inner)
		}
	}
	return n
}

func (t *translator) goal(g *term, negated bool) datalog.Goal {
	p := t.predicate(g.name, len(g.args))
	switch op, isBuiltIn := builtIn(p.signature); {
	case p.defined, !isBuiltIn && !isReserved(g.name):
		return p.atom(t.arguments(g.args, false))
	case isBuiltIn && (op == opUnify || op == opIdentical):
		args := t.arguments(g.args, !negated)
		return datalog.Equal{Left: args[0], Right: args[1]}
	case isBuiltIn && op == opDiffer:
		args := t.arguments(g.args, false)
		return datalog.Differ{Left: args[0], Right: args[1]}
	case isBuiltIn && op == opCompare:
		return t.comparison(g.name, t.cells.ofTerms(g.args, &t.variables))
	}
	t.failed = true
	return nil
}

func (t *translator) arguments(terms []*term, creates bool) []datalog.Arg {
	return lists.Map(terms, func(arg *term) datalog.Arg {
		if arg.kind == variable {
			return datalog.Arg{Variable: t.variables.index(arg.name)}
		}
		c := constant{arg, new(structure.Element), t.head, creates}
		t.constants, t.failed = append(t.constants, c), t.failed || !arg.isGround()
		return datalog.Arg{Constant: c.element}
	})
}

func (t *translator) comparison(operator string, sides []*cell) datalog.Test {
	test := datalog.Test{Steps: stepsToCompare}
	for parts := slices.Clone(sides); len(parts) > 0; parts = append(parts[1:], parts[0].args...) {
		if part := parts[0]; part.kind == variable {
			test.Variables = append(test.Variables, int(part.index))
		} else if part.kind != number {
			test.Steps += stepsToCompute
			t.failed = t.failed || !slices.Contains(quickFunctions, part.name)
		}
	}
	test.Holds = func(byVariable []structure.Element) bool {
		leaf := func(c *cell) quantity {
			if c.kind == variable {
				return t.valueOf(byVariable[c.index])
			}
			return c.quantity()
		}
		return compare(operator, evaluate(sides[0], leaf), evaluate(sides[1], leaf))
	}
	return test
}

func (t *translator) valueOf(e structure.Element) quantity {
	value, ok := t.values[e]
	if !ok && t.numbers.has(e) {
		value = ofNumeral(t.b.Name(e))
		t.values[e] = value
	}
	return value
}

// resolveConstants chooses the elements of the constants. One that can only
// be compared, and that no fact has, gets a number outside the universe.
func (t *translator) resolveConstants() {
	for _, c := range t.constants {
		if c.creates && c.of.problem == "" && !c.of.needsProver {
			t.element(c.term)
		}
	}
	absent := map[string]structure.Element{}
	for _, c := range t.constants {
		name := c.term.elementName()
		e, ok := t.b.Lookup(name)
		if !ok {
			e = cmp.Or(absent[name], structure.Element(math.MaxUint32-uint32(len(absent))))
			absent[name] = e
		}
		if c.term.kind == number {
			t.values[e] = ofNumeral(name)
		}
		*c.element = e
	}
}
