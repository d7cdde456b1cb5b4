package constraint

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/sat"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/solver"
)

// ErrNoSolution reports that the model, with the values given, has no solution.
var ErrNoSolution = errors.New("no solution")

// ReadPartial reads one partial assignment, and returns it with the model at its size.
// In a grid, 0 is an open cell unless it is in the cell's range.
func (m *Model) ReadPartial(path string) (*Instance, []int, error) {
	_, vars, err := m.declare(nil)
	if err != nil {
		return nil, nil, err
	}
	groups, err := ReadExamples(path, ReadOptions{Arrangement: OneGrid, Variables: vars})
	if err != nil {
		return nil, nil, err
	}
	x := groups[0]
	if len(groups) > 1 || len(x.Rows) > 1 {
		return nil, nil, fmt.Errorf("%s: it holds several examples, and a partial solution is one", x.Path)
	}
	in, rows, err := m.For(x)
	if err != nil {
		return nil, nil, err
	}
	for v, value := range rows[0] {
		if x.Unnamed && value == 0 && !in.ranges[v].Contains(0) {
			rows[0][v] = Unset
		}
	}
	return in, rows[0], nil
}

// Solve completes a partial assignment, which may be nil, to a solution that breaks the least
// weight of soft rules. If there is none, the error wraps [ErrNoSolution] and names given values that clash.
func (in *Instance) Solve(ctx context.Context, partial []int) ([]int, error) {
	// Backtracking solves most models at once, and needs no clauses for wide ranges.
	sampler, err := in.sampler(partial)
	if err != nil {
		return nil, err
	}
	budget := 50_000_000 + sampler.FirstAttempt()
	if values := sampler.Sample(&budget); values != nil {
		return values, nil
	}
	c, given := in.encode(ctx, in.hard), []sat.Lit(nil)
	for v, value := range partial {
		if value != Unset {
			given = append(given, c.Is(v, value))
		}
	}
	if found, err := c.Solve(ctx, given...); err != nil {
		return nil, err
	} else if !found {
		return nil, in.explain(ctx, c, partial)
	}
	for _, l := range given {
		c.Add(l)
	}
	return in.cheapest(ctx, c)
}

func (in *Instance) sampler(partial []int) (*solver.Sampler, error) {
	ranges := slices.Clone(in.ranges)
	for v, value := range partial {
		if value == Unset {
			continue
		}
		if err := in.Variables[v].check(value); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoSolution, err)
		}
		ranges[v] = expr.Single(value)
	}
	return solver.NewSampler(ranges, conditions(in.hard, in.soft), rand.New(rand.NewPCG(1, 1))), nil
}

func conditions(groups ...[]part) []*expr.Expr {
	return lists.Map(slices.Concat(groups...), func(p part) *expr.Expr { return p.Expr })
}

// encode stops early once ctx is done, and then the encoder's Solve fails too.
func (in *Instance) encode(ctx context.Context, groups ...[]part) *solver.Encoder {
	c := solver.NewEncoder(in.ranges)
	for _, condition := range conditions(groups...) {
		if ctx.Err() != nil {
			break
		}
		c.Assert(condition)
	}
	return c
}

// explain names given values that clash, of which none can be left out.
func (in *Instance) explain(ctx context.Context, c *solver.Encoder, partial []int) error {
	core, err := c.Minimise(ctx, c.Core())
	if err != nil {
		return err
	}
	var clashing []string
	for v, value := range partial {
		if value != Unset && slices.Contains(core, c.Is(v, value)) {
			clashing = append(clashing, fmt.Sprintf("%s = %d", in.Variables[v].Name, value))
		}
	}
	if len(clashing) == 0 {
		return fmt.Errorf("the model has %w", ErrNoSolution)
	}
	return fmt.Errorf("%w has %s", ErrNoSolution, strings.Join(clashing, ", "))
}

// cheapest returns a solution that breaks the least weight, by the MaxSAT algorithm WPM1. It assumes all soft
// rules. Each unsatisfiable core costs its least weight, and after that one of its members may fail.
func (in *Instance) cheapest(ctx context.Context, c *solver.Encoder) ([]int, error) {
	var assumed []sat.Lit
	weights := map[sat.Lit]int{}
	assume := func(l sat.Lit, weight int) {
		weights[l] += weight
		if weights[l] == weight {
			assumed = append(assumed, l)
		}
	}
	for _, p := range in.soft {
		if l := c.Lit(p.Expr); l != sat.False {
			assume(l, tenths(p.weight))
		}
	}
	for {
		found, err := c.Solve(ctx, assumed...)
		if err != nil {
			return nil, err
		} else if found {
			return c.Values(), nil
		}
		core := slices.DeleteFunc(c.Core(), func(l sat.Lit) bool { return weights[l] == 0 })
		least := weights[slices.MinFunc(core, func(a, b sat.Lit) int { return weights[a] - weights[b] })]
		mayFail := c.NewLits(len(core))
		c.AtMostOne(mayFail...)
		for i, l := range core {
			relaxed := c.NewLit()
			c.Add(relaxed.Not(), l, mayFail[i])
			weights[l] -= least
			assume(relaxed, least)
		}
		assumed = slices.DeleteFunc(assumed, func(l sat.Lit) bool { return weights[l] == 0 })
	}
}

// Solutions yields each completion of a partial assignment, which may be nil, that breaks no rule,
// soft or not. An error ends the sequence.
func (in *Instance) Solutions(ctx context.Context, partial []int) iter.Seq2[[]int, error] {
	return func(yield func([]int, error) bool) {
		// Backtracking lists solutions fastest, but SAT is far better at finding that there is none.
		first, err := in.Solve(ctx, partial)
		if errors.Is(err, ErrNoSolution) {
			return
		} else if err != nil {
			yield(nil, err)
			return
		}
		if broken, _ := in.Check(first); broken != "" {
			return
		}
		sampler, _ := in.sampler(partial)
		for values := range sampler.All(ctx) {
			if !yield(values, nil) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(nil, ctx.Err())
		}
	}
}
