package prolog

import (
	"errors"
	"math"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"folearn/internal/lists"
	"folearn/internal/structure/datalog"
	"folearn/structure"
)

// The limits of a rule for the Datalog engine.
const (
	maxBranches = 1024 // the conjunctions into which its disjunctions multiply
	maxGoals    = 100  // in one of those
	maxNegated  = 1000 // the goals in all cases of one negation
)

// errNotDatalog says that a clause is one for the prover.
var errNotDatalog = errors.New("the rule is not Datalog")

// translator turns clauses into Datalog rules, where it can.
type translator struct {
	*reader
	constants []constant

	// Of the clause in hand:
	head      *predicate
	variables variables
}

// constant is a ground argument whose element is chosen once it is known
// which relations stay, so that the others add none to the universe.
type constant struct {
	term    *term
	element *structure.Element
	of      *predicate
	creates bool // it can reach the head
}

func (t *translator) translate(p *predicate, clause rule) error {
	t.head, t.variables = p, nil
	branches := [][]datalog.Goal{nil}
	if clause.body != nil {
		var err error
		if branches, err = t.branches(clause.body, false); err != nil {
			return err
		}
	}
	args, err := t.arguments(clause.head.args, true)
	if err != nil {
		return err
	}
	for _, body := range branches {
		r := datalog.Rule{Head: datalog.Atom{Table: t.table(t.head), Args: args}, Body: body, Variables: len(t.variables)}
		if !r.IsSafe() {
			return errNotDatalog
		}
		t.head.rules = append(t.head.rules, r)
	}
	return nil
}

func (t *translator) table(p *predicate) *datalog.Table {
	if p.table == nil {
		p.table = datalog.NewTable(p.arity)
	}
	return p.table
}

// branches returns a body as a disjunction of conjunctions.
func (t *translator) branches(body *term, negated bool) ([][]datalog.Goal, error) {
	switch {
	case body.is("true", 0):
		return [][]datalog.Goal{nil}, nil
	case body.is("fail", 0), body.is("false", 0):
		return nil, nil
	case body.isNegation():
		inner, err := t.branches(body.args[0], true)
		goals := lists.Map(inner, func(branch []datalog.Goal) datalog.Goal { return datalog.Not(branch) })
		if err == nil && spend(goals, maxNegated) < 0 {
			err = errNotDatalog
		}
		return [][]datalog.Goal{goals}, err
	case !body.is(",", 2) && !body.is(";", 2):
		goal, err := t.goal(body, negated)
		return [][]datalog.Goal{{goal}}, err
	}
	left, err := t.branches(body.args[0], negated)
	if err != nil {
		return nil, err
	}
	right, err := t.branches(body.args[1], negated)
	switch {
	case err != nil:
		return nil, err
	case body.name == ";" && len(left)+len(right) > maxBranches, body.name == "," && len(left)*len(right) > maxBranches:
		return nil, errNotDatalog
	case body.name == ";":
		return append(left, right...), nil
	}
	var product [][]datalog.Goal
	for _, first := range left {
		for _, second := range right {
			if len(first)+len(second) > maxGoals {
				return nil, errNotDatalog
			}
			product = append(product, slices.Concat(first, second))
		}
	}
	return product, nil
}

// spend takes the number of goals, nested ones too, from room, until that is negative.
func spend(goals []datalog.Goal, room int) int {
	for i := 0; i < len(goals) && room >= 0; i++ {
		room--
		if inner, ok := goals[i].(datalog.Not); ok {
			room = spend(inner, room)
		}
	}
	return room
}

func (t *translator) goal(g *term, negated bool) (datalog.Goal, error) {
	if len(g.args) == 2 {
		switch g.name {
		case "=", "==", `\=`, `\==`, "!=", "dif":
			equal := g.name[0] == '='
			args, err := t.arguments(g.args, equal && !negated)
			if err != nil {
				return nil, err
			}
			if equal {
				return datalog.Equal{Left: args[0], Right: args[1]}, nil
			}
			return datalog.Differ{Left: args[0], Right: args[1]}, nil
		case "<", ">", "=<", "<=", ">=", "=:=", `=\=`:
			operands, err := t.expressions(g.args)
			if err != nil {
				return nil, err
			}
			return datalog.Compare{Operator: g.name, Left: operands[0], Right: operands[1]}, nil
		}
	}
	p := t.predicate(g.name, len(g.args))
	if !p.defined && isReserved(g.name) {
		return nil, errNotDatalog
	}
	args, err := t.arguments(g.args, false)
	return datalog.Atom{Table: t.table(p), Args: args}, err
}

func (t *translator) arguments(terms []*term, creates bool) ([]datalog.Arg, error) {
	args := make([]datalog.Arg, len(terms))
	for i, arg := range terms {
		switch {
		case arg.kind == variable:
			args[i].Variable = t.variables.index(arg.name)
		case arg.isGround():
			args[i].Constant = new(structure.Element)
			t.constants = append(t.constants, constant{arg, args[i].Constant, t.head, creates})
		default:
			return nil, errNotDatalog
		}
	}
	return args, nil
}

func (t *translator) expressions(terms []*term) ([]datalog.Expression, error) {
	expressions := make([]datalog.Expression, len(terms))
	for i, x := range terms {
		var err error
		switch {
		case x.kind == variable:
			expressions[i].Variable = t.variables.index(x.name)
		case x.kind == number:
			expressions[i].Number, _, err = apd.NewFromString(x.name)
		case x.kind == compound && datalog.IsFunction(x.name, len(x.args)):
			expressions[i].Function = x.name
			expressions[i].Args, err = t.expressions(x.args)
		default:
			err = errNotDatalog
		}
		if err != nil {
			return nil, err
		}
	}
	return expressions, nil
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
			if e, ok = absent[name]; !ok {
				e = structure.Element(math.MaxUint32 - uint32(len(absent)))
				absent[name] = e
			}
		}
		*c.element = e
	}
}
