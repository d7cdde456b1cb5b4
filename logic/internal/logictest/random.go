package logictest

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"folearn/logic"
)

// Generator makes random formulas over the vocabulary of a [World].
type Generator struct {
	Rand     *rand.Rand
	Elements []string // those that formulas may name
	// Plain leaves out number variables and prime.
	Plain bool
}

// Formula returns a formula whose free variables are among vars, of at most the given rank.
func (g Generator) Formula(vars []logic.Var, rank int) logic.Formula {
	return g.formula(vars, rank, 2)
}

func (g Generator) formula(vars []logic.Var, rank, depth int) logic.Formula {
	part := func() logic.Formula { return g.formula(vars, rank, depth-1) }
	switch choice := g.Rand.IntN(20); {
	case choice < 5 && depth > 0:
		return logic.And{part(), part(), part()}[:2+g.Rand.IntN(2)]
	case choice < 8 && depth > 0:
		return logic.Or{part(), part(), part()}[:2+g.Rand.IntN(2)]
	case choice == 8 && depth > 0:
		return pick(g.Rand, []logic.Formula{logic.Implies{If: part(), Then: part()},
			logic.Iff{Left: part(), Right: part()}})
	case choice < 12 && depth > -2:
		return logic.Not{Body: part()}
	case choice < 16 && rank > 0:
		return g.quantified(vars, rank)
	}
	return g.literal(vars, 0)
}

// bind returns new variables, and a body over them. Siblings reuse names.
func (g Generator) bind(vars []logic.Var, rank int) (bound []logic.Var, body logic.Formula) {
	for range min(rank, 1+g.Rand.IntN(4)/3) {
		name := "z" + strconv.Itoa(len(vars)+len(bound))
		if !g.Plain && g.Rand.IntN(10) == 0 {
			name = "$" + name
		}
		bound = append(bound, logic.Var(name))
	}
	return bound, g.formula(slices.Concat(vars, bound), rank-len(bound), 1+g.Rand.IntN(2))
}

func (g Generator) quantified(vars []logic.Var, rank int) logic.Formula {
	choice := g.Rand.IntN(8)
	if choice >= 5 {
		return logic.Compare{Op: g.op(), Left: g.aggregate(vars, rank), Right: g.number(vars, rank, 1)}
	}
	bound, body := g.bind(vars, rank)
	switch choice {
	case 0:
		return logic.Forall{Vars: bound, Body: body}
	case 1:
		return logic.Threshold{Op: g.op(), N: g.Rand.IntN(5), Vars: bound, Body: body}
	}
	return logic.Exists{Vars: bound, Body: body}
}

func (g Generator) aggregate(vars []logic.Var, rank int) logic.Term {
	bound, body := g.bind(vars, rank)
	if inner := slices.Concat(vars, bound); g.Rand.IntN(3) == 0 {
		a := logic.Aggregate{Op: logic.AggregateOp(g.Rand.IntN(4)), Vars: bound, Body: body}
		a.Value = g.number(inner, rank-len(bound), 1)
		if a.Op == logic.Distinct && g.Rand.IntN(2) == 0 {
			a.Value = logic.Attr{Name: pick(g.Rand, []string{"kind", "born"}), Args: g.elements(inner, 1)}
		}
		return a
	}
	if g.Rand.IntN(2) == 0 {
		return logic.Count{Vars: bound, Body: body}
	}
	return logic.Sum{Vars: bound, Weight: g.number(slices.Concat(vars, bound), rank-len(bound), 1), Body: body}
}

// Aggregate returns a count, sum or aggregate whose free variables are among vars.
func (g Generator) Aggregate(vars []logic.Var, rank int) logic.Term { return g.aggregate(vars, rank) }

func (g Generator) op() logic.Op { return logic.Op(g.Rand.IntN(6)) }

// element prefers the variables that were bound last.
func (g Generator) element(vars []logic.Var) logic.Term {
	vars = slices.DeleteFunc(slices.Clone(vars), logic.Var.IsNumber)
	if len(vars) == 0 || g.Rand.IntN(12) == 0 {
		return logic.Text(pick(g.Rand, g.Elements))
	}
	return pick(g.Rand, append(vars, vars[len(vars)-1]))
}

func (g Generator) elements(vars []logic.Var, n int) []logic.Term {
	args := make([]logic.Term, n)
	for i := range args {
		args[i] = g.element(vars)
		if i > 0 && args[i] == args[i-1] {
			args[i] = g.element(vars)
		}
	}
	return args
}

func (g Generator) literal(vars []logic.Var, rank int) logic.Formula {
	attribute := func(names ...string) logic.Term {
		return logic.Attr{Name: pick(g.Rand, names), Args: g.elements(vars, 1)}
	}
	switch choice := g.Rand.IntN(24); {
	case g.Rand.IntN(8) == 0:
		return pick(g.Rand, []logic.Formula{
			logic.Missing{Term: attribute("a", "kind", "born")},
			logic.Missing{Term: logic.Arith{Op: logic.Div, Left: g.number(vars, rank, 1),
				Right: g.number(vars, rank, 1)}},
			logic.HasWord{Text: attribute("kind", "tag"),
				Word: pick(g.Rand, []string{"OAK", "s", "É", "10", "as", "b"})},
			logic.Compare{Op: g.op(), Left: g.date(vars, rank), Right: g.date(vars, rank)},
			logic.Compare{Op: g.op(), Left: g.date(vars, rank), Right: logic.Text(pick(g.Rand, dates))},
		})
	case choice < 4:
		return logic.Atom{Relation: pick(g.Rand, []string{"red", "blue"}), Args: g.elements(vars, 1)}
	case choice < 13:
		return logic.Atom{Relation: pick(g.Rand, []string{"E", "E", "F"}), Args: g.elements(vars, 2)}
	case choice == 13:
		return logic.Atom{Relation: "T", Args: g.elements(vars, 3)}
	case choice < 16:
		sides := g.elements(vars, 2)
		return logic.Compare{Op: g.op() % 2, Left: sides[0], Right: sides[1]}
	case choice < 18:
		right := pick(g.Rand, []logic.Term{attribute("kind", "tag"), logic.Text(pick(g.Rand, texts))})
		return logic.Compare{Op: g.op(), Left: attribute("kind", "tag"), Right: right}
	case choice == 18:
		left := pick(g.Rand, []logic.Term{attribute("born"), logic.Text(pick(g.Rand, dates))})
		return logic.Compare{Op: g.op(), Left: left, Right: attribute("born")}
	case choice == 19 && !g.Plain:
		return logic.Atom{
			Relation: pick(g.Rand, []string{"prime", "even"}), Args: []logic.Term{g.number(vars, rank, 1)},
		}
	case choice == 19:
		return logic.Truth(g.Rand.IntN(2) == 0)
	}
	return logic.Compare{Op: g.op(), Left: g.number(vars, rank, 1), Right: g.number(vars, rank, 1)}
}

func (g Generator) number(vars []logic.Var, rank, depth int) logic.Term {
	if i := slices.IndexFunc(vars, logic.Var.IsNumber); i >= 0 && g.Rand.IntN(3) == 0 {
		return vars[i]
	}
	switch choice := g.Rand.IntN(12); {
	case depth > 0 && g.Rand.IntN(5) == 0:
		return pick(g.Rand, []logic.Term{
			logic.Arith{Op: logic.Div, Left: g.number(vars, rank, depth-1), Right: g.number(vars, rank, depth-1)},
			logic.Arith{Op: logic.Sub, Left: g.date(vars, rank), Right: g.date(vars, rank)},
			logic.DatePart{Part: logic.Part(g.Rand.IntN(4)), Date: g.date(vars, rank)},
			logic.Indicator(logic.Atom{Relation: "red", Args: g.elements(vars, 1)}),
			logic.Indicator(logic.Not{Body: logic.Atom{Relation: "E", Args: g.elements(vars, 2)}}),
		})
	case choice < 3 && depth > 0:
		op := pick(g.Rand, []logic.ArithOp{logic.Add, logic.Sub, logic.Mul, logic.Mul, logic.Mod})
		return logic.Arith{Op: op, Left: g.number(vars, rank, depth-1), Right: g.number(vars, rank, depth-1)}
	case choice < 5 && rank > 0:
		return g.aggregate(vars, rank)
	case choice < 8:
		return logic.Attr{Name: pick(g.Rand, []string{"a", "a", "b"}), Args: g.elements(vars, 1)}
	case choice == 8:
		return logic.Attr{Name: "w", Args: g.elements(vars, 2)}
	}
	n, err := logic.ParseNumber(pick(g.Rand, numbers))
	must(err)
	return n
}

func (g Generator) date(vars []logic.Var, rank int) logic.Term {
	born := func(vars []logic.Var) logic.Term { return logic.Attr{Name: "born", Args: g.elements(vars, 1)} }
	days := pick(g.Rand, []logic.Term{logic.Int(1), logic.Int(400), logic.Attr{Name: "a", Args: g.elements(vars, 1)}})
	switch choice := g.Rand.IntN(8); {
	case choice < 2:
		return logic.Arith{Op: logic.ArithOp(choice), Left: born(vars), Right: days}
	case choice == 2:
		return logic.Arith{Op: logic.Add, Left: days, Right: logic.Text(pick(g.Rand, dates))}
	case choice < 5 && rank > 0:
		bound, body := g.bind(vars, rank)
		op := logic.AggregateOp(g.Rand.IntN(3))
		return logic.Aggregate{Op: op, Vars: bound, Value: born(slices.Concat(vars, bound)), Body: body}
	}
	return born(vars)
}
