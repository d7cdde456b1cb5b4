package mso

import (
	"context"
	"errors"
	"fmt"

	"folearn/internal/logic/abort"
	"folearn/internal/option"
	"folearn/logic"
)

// A computation can end deep inside: at a limit, on cancellation, or at a damaged
// index. It then aborts, and every entry point catches that as an error.

// poll is for step i of a long loop. Now and then it aborts if ctx is cancelled.
func poll(ctx context.Context, i int) {
	if i%1024 == 0 {
		abort.If(ctx.Err())
	}
}

// errTooLarge ends a construction at one of its limits, until withinLimit says which.
var errTooLarge = errors.New("automaton too large")

// budget is the work that one construction may still do.
type budget int

func (b *budget) spend(n int) {
	*b -= budget(n)
	if *b < 0 {
		abort.If(errTooLarge)
	}
}

// withinLimit runs a construction. If that grows too large, it aborts with what describe returns.
func withinLimit(construct func(), describe func() *LimitError) {
	err := func() (err error) {
		defer abort.Catch(&err)
		construct()
		return nil
	}()
	if errors.Is(err, errTooLarge) {
		err = describe()
	}
	abort.If(err)
}

// LimitError says that an automaton, or the index over one, would be too large.
type LimitError struct {
	Formula logic.Formula // the innermost subformula that is too much
	Limit   string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf(option.Spell("the automaton for %s outgrows the limit of %s; simplify that part, "+
		"or name its one-variable parts with {Definitions}"), brief(e.Formula), e.Limit)
}

// brief prints a formula for a message.
func brief(f logic.Formula) string {
	const most = 300
	if text := []rune(f.String()); len(text) > most {
		return string(text[:most]) + " ..."
	}
	return f.String()
}
