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

// premises is the local constraints of an instance, soft ones included.
type premises struct {
	ranges  []expr.Range
	keys    map[string]bool
	byFirst map[int][]part
	proved  map[string]bool // small implications, with their variables numbered from 0
}

func (in *Instance) premises() *premises {
	p := &premises{ranges: in.ranges, keys: map[string]bool{}, byFirst: map[int][]part{}, proved: map[string]bool{}}
	for _, condition := range conditions(in.hard, in.soft) {
		for _, local := range condition.Local() {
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
		for _, local := range goal.Local() {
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

// dropImplied removes the lone constraints that the other rules imply, as far as that can be proved in time.
func (m *Model) dropImplied(ctx context.Context, patience time.Duration) error {
	in, err := m.Instantiate(nil)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, constraints := solver.NewEncoder(in.ranges), map[string]bool{}
	for _, text := range m.Constraints {
		constraints[text] = true
	}
	var lone []part
	var lits []sat.Lit
	for _, p := range in.hard {
		if constraints[p.rule] {
			lone, lits = append(lone, p), append(lits, c.Lit(p.Expr))
		} else {
			c.Assert(p.Expr)
		}
	}
	for i := len(lone) - 1; i >= 0; i-- {
		found, err := c.Solve(limited, append(lits[:i:i], lits[i].Not())...)
		if err != nil {
			break
		} else if found {
			c.Add(lits[i])
		} else {
			constraints[lone[i].rule] = false
		}
	}
	implied := func(text string) bool { kept, isLone := constraints[text]; return isLone && !kept }
	m.Rules = slices.DeleteFunc(m.Rules, implied)
	m.Constraints = slices.DeleteFunc(m.Constraints, implied)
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
