// Package sat wraps gini, an incremental SAT solver. It adds a bound on memory, cancellation by a context,
// and minimal cores.
package sat

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

// Lit is a Boolean variable or its negation. The zero Lit is not a literal.
type Lit int32

// True and False are constant literals that every Solver knows.
const (
	True  Lit = 1
	False Lit = -1
)

// Not returns the negation of l.
func (l Lit) Not() Lit { return -l }

func (l Lit) inner() z.Lit { return z.Dimacs2Lit(int(l)) }

// firstWait is how long the solver runs before it first looks at its context.
const firstWait = 20 * time.Millisecond

// The size of a solver's clauses is bounded, at about a gigabyte. It is counted in words:
// one for each literal, and these for what comes with a clause or a variable.
const (
	maxWords      = 90_000_000
	clauseWords   = 6
	variableWords = 24
)

// ErrTooLarge is the answer of a solver that was given more than it may hold.
var ErrTooLarge = errors.New("the constraints need more than 10 million clauses")

// Solver holds clauses, which may be added between calls of Solve. It is not safe for concurrent use.
type Solver struct {
	engine        *gini.Gini
	core          []Lit
	unsatisfiable bool // whatever is assumed
	room          int  // in words; once it is negative, nothing more is stored
}

// New returns a solver without clauses.
func New() *Solver {
	s := &Solver{engine: gini.New(), room: maxWords}
	s.engine.Add(s.NewLit().inner())
	s.engine.Add(z.LitNull)
	return s
}

// NewLit returns the positive literal of a new variable.
func (s *Solver) NewLit() Lit {
	if !s.spend(variableWords) {
		return True
	}
	return Lit(s.engine.Lit().Dimacs())
}

func (s *Solver) spend(words int) bool {
	s.room -= words
	return s.room >= 0
}

// Expect reports whether so many more clauses of three literals fit. If not, the solver is
// too large from then on, and the caller is spared the work of making them.
func (s *Solver) Expect(clauses int) bool {
	if clauses > s.room/(clauseWords+3) {
		s.room = -1
	}
	return s.room >= 0
}

// Add adds the clause that at least one of lits is true.
func (s *Solver) Add(lits ...Lit) {
	canHold := false
	for _, l := range lits {
		if l == True {
			return
		}
		canHold = canHold || l != False
	}
	if !canHold {
		s.unsatisfiable = true
	}
	if !canHold || !s.spend(clauseWords+len(lits)) {
		return
	}
	for _, l := range lits {
		if l != False {
			s.engine.Add(l.inner())
		}
	}
	s.engine.Add(z.LitNull)
}

// Solve reports whether the clauses can be satisfied with all assumptions true.
// Its errors are [ErrTooLarge] and the context's, after which the solver is still usable.
func (s *Solver) Solve(ctx context.Context, assumptions ...Lit) (bool, error) {
	if s.room < 0 {
		return false, ErrTooLarge
	}
	for wait := firstWait; !s.unsatisfiable; wait = min(2*wait, 10*firstWait) {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		limit := wait
		if deadline, ok := ctx.Deadline(); ok {
			limit = max(min(limit, time.Until(deadline)), time.Millisecond)
		}
		for _, l := range assumptions {
			s.engine.Assume(l.inner())
		}
		switch s.engine.Try(limit) {
		case 1:
			return true, nil
		case -1:
			s.noteFailure()
			return false, nil
		}
	}
	return false, nil
}

// noteFailure keeps the core and clears the conflict. Left to itself, gini would analyse the conflict
// at the next call, and corrupt its state if that led to a conflict among the clauses alone.
func (s *Solver) noteFailure() {
	s.core = nil
	for _, m := range s.engine.Why(nil) {
		s.core = append(s.core, Lit(m.Dimacs()))
	}
	s.unsatisfiable = len(s.core) == 0
	s.engine.Add(True.inner()) // adding any clause backtracks
	s.engine.Add(z.LitNull)
}

// Value returns the truth of l in the model that the last Solve found. Adding a clause discards the model.
func (s *Solver) Value(l Lit) bool { return s.engine.Value(l.inner()) }

// Core returns assumptions that suffice to make the last Solve fail. It need not be minimal.
func (s *Solver) Core() []Lit {
	if s.unsatisfiable {
		return nil
	}
	return s.core
}

// Minimise shrinks a core, from its last literal to its first, until none of its literals can be left out.
// The fixed literals are assumed throughout.
func (s *Solver) Minimise(ctx context.Context, core []Lit, fixed ...Lit) ([]Lit, error) {
	for i := len(core) - 1; i >= 0; i-- {
		fewer := slices.Concat(core[:i], core[i+1:])
		found, err := s.Solve(ctx, slices.Concat(fixed, fewer)...)
		if err != nil {
			return nil, err
		}
		if !found {
			core = fewer
		}
	}
	return core, nil
}

// AtMostOne adds clauses that allow at most one of lits to be true.
func (s *Solver) AtMostOne(lits ...Lit) {
	const pairwise = 16 // beyond this, a grid of row and column variables needs fewer clauses
	if len(lits) <= pairwise {
		for i, a := range lits {
			for _, b := range lits[:i] {
				s.Add(a.Not(), b.Not())
			}
		}
		return
	}
	side := int(math.Ceil(math.Sqrt(float64(len(lits)))))
	rows, columns := s.NewLits(side), s.NewLits(side)
	for i, l := range lits {
		s.Add(l.Not(), rows[i/side])
		s.Add(l.Not(), columns[i%side])
	}
	s.AtMostOne(rows...)
	s.AtMostOne(columns...)
}

// ExactlyOne adds clauses that make exactly one of lits true.
func (s *Solver) ExactlyOne(lits ...Lit) {
	s.Add(lits...)
	s.AtMostOne(lits...)
}

// NewLits returns the positive literals of n new variables.
func (s *Solver) NewLits(n int) []Lit {
	lits := make([]Lit, n)
	for i := range lits {
		lits[i] = s.NewLit()
	}
	return lits
}
