package gaifman

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrTooLarge is the cause with which a context from [WithBudget] ends.
var ErrTooLarge = errors.New("the types take too long to compute or are too many to keep")

// budget is the work that is left to some Typers.
type budget struct {
	left     atomic.Int64
	perTuple int64
	end      context.CancelCauseFunc
}

type budgetKey struct{}

// WithBudget returns a context that ends with [ErrTooLarge] once a Typer made
// with it has grown [Typer.Large], or all of them together have taken more than
// steps, and perTuple more for each tuple that they have typed. So a run that
// is linear in the structure may finish, however large that is, and any other ends early.
func WithBudget(ctx context.Context, steps, perTuple int64) context.Context {
	b := &budget{perTuple: perTuple}
	ctx, b.end = context.WithCancelCause(ctx)
	b.left.Store(steps)
	return context.WithValue(ctx, budgetKey{}, b)
}

// cancelled counts a step, and reports whether t should stop. It looks at the context only now and then.
func (t *Typer) cancelled() bool {
	const pollSteps = 1 << 12
	t.steps += 16
	if t.steps < pollSteps {
		return t.stopped
	}
	if b := t.budget; b != nil && (b.left.Add(t.tuples*b.perTuple-t.steps) < 0 || t.Large()) {
		b.end(ErrTooLarge)
	}
	t.steps, t.tuples = 0, 0
	t.stopped = t.ctx.Err() != nil
	return t.stopped
}
