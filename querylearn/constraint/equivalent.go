package constraint

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"folearn/internal/sat"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/solver"
)

// premises is the constraints of an instance, soft ones included, with each alldifferent taken apart.
type premises struct {
	ranges  []expr.Range
	keys    map[string]bool // their normal forms
	byFirst map[int][]part  // by their least variable
	proved  map[string]bool // small implications, with their variables numbered from 0
}

func (in *Instance) premises() *premises {
	p := &premises{ranges: in.ranges, keys: map[string]bool{}, byFirst: map[int][]part{}, proved: map[string]bool{}}
	for _, condition := range conditions(in.hard, in.soft) {
		for _, local := range condition.Split() {
			if vars := local.Vars(); len(vars) > 0 {
				p.keys[local.Key()] = true
				p.byFirst[vars[0]] = append(p.byFirst[vars[0]], part{Expr: local, vars: vars})
			}
		}
	}
	return p
}

// implyLocally reports whether a bounded search shows that the premises on the goal's own variables imply it.
func (p *premises) implyLocally(goal *expr.Expr) bool {
	const budget, mostVariables = 200_000_000, 4
	vars := goal.Vars()
	if known := p.keys[goal.Key()]; known || len(vars) > mostVariables {
		return known
	}
	var ranges []expr.Range
	numbers := make([]int, len(p.ranges))
	for i, v := range vars {
		numbers[v], ranges = i, append(ranges, p.ranges[v])
	}
	counterexample := []*expr.Expr{expr.New(expr.Not, goal.Renumber(numbers))}
	for _, v := range vars {
		for _, near := range p.byFirst[v] {
			if !slices.ContainsFunc(near.vars, func(u int) bool { return !slices.Contains(vars, u) }) {
				counterexample = append(counterexample, near.Renumber(numbers))
			}
		}
	}
	key := fmt.Sprint(ranges, expr.New(expr.And, counterexample...).Key())
	if _, ok := p.proved[key]; !ok {
		p.proved[key] = solver.NewSampler(ranges, counterexample, rand.New(rand.NewPCG(1, 1))).Refutes(budget)
	}
	return p.proved[key]
}

// implies reports whether every solution of in is one of other.
func (in *Instance) implies(ctx context.Context, other *Instance) (bool, error) {
	var c *solver.Encoder
	known := in.premises()
	for _, goal := range conditions(other.hard, other.soft) {
		for _, local := range goal.Split() {
			if known.implyLocally(local) {
				continue
			}
			if c == nil {
				c = in.encode(ctx, in.hard, in.soft)
			}
			if found, err := c.Solve(ctx, c.Lit(local).Not()); found || err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// dropImplied removes the rules that are single constraints and that the other rules imply, as far as that can
// be proved in time.
func (m *Model) dropImplied(ctx context.Context, timeout time.Duration) error {
	in, err := m.Instantiate(nil)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c, isSingle := solver.NewEncoder(in.ranges), map[string]bool{}
	for _, text := range m.Constraints {
		isSingle[text] = true
	}
	var singles []string
	var lits []sat.Lit
	for _, rule := range in.rules {
		e, _ := in.ground(rule) // Instantiate has grounded it once
		if isSingle[rule] {
			singles, lits = append(singles, rule), append(lits, c.Lit(e))
		} else {
			c.Assert(e)
		}
	}
	implied := map[string]bool{}
	for i, rule := range slices.Backward(singles) {
		found, err := c.Solve(limited, append(lits[:i:i], lits[i].Not())...)
		if err != nil {
			break
		}
		implied[rule] = !found
		if found {
			c.Add(lits[i])
		}
	}
	isImplied := func(text string) bool { return implied[text] }
	m.Rules, m.Constraints = slices.DeleteFunc(m.Rules, isImplied), slices.DeleteFunc(m.Constraints, isImplied)
	return ctx.Err()
}

// Equivalent reports whether two instances with the same variables have the same solutions.
// Soft rules count as hard.
func (in *Instance) Equivalent(ctx context.Context, other *Instance) (bool, error) {
	if !slices.Equal(in.Variables, other.Variables) {
		return false, errors.New("the models have different variables")
	}
	if ok, err := in.implies(ctx, other); !ok {
		return false, err
	}
	return other.implies(ctx, in)
}
