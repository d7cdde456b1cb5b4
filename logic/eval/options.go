package eval

import (
	"errors"
	"math"

	"folearn/internal/lists"

	"github.com/cockroachdb/apd/v3"

	"folearn/logic"
)

// Option changes what the names in a formula mean, or how it is run.
type Option func(*settings)

type settings struct {
	definitions []logic.Definition
	enclosing   int // the definition within which the formula stands
	predicates  map[signature]predicate
	weights     map[signature]ringWeight
	jobs        int
	stepLimit   int64
	small       int // a guard with at most this many candidates is followed without looking for a detour
	listedCells int // the cells that Tuples lists at a time
	manyRepeats int // HoldsAll works in batches if the tests of the formula are repeated this often on average
}

type signature struct {
	name  string
	arity int
}

// predicate is a numerical predicate, or one on the items of a ring.
type predicate struct {
	ring  *ring
	holds func(args []value) bool
}

func newSettings(options []Option) *settings {
	s := &settings{
		predicates: map[signature]predicate{}, weights: map[signature]ringWeight{},
		enclosing: math.MaxInt, stepLimit: unlimited, small: 24, listedCells: 1 << 20, manyRepeats: 4,
	}
	for _, option := range options {
		option(s)
	}
	return s
}

// WithDefinitions lets the formula use defined relations. A definition hides a
// relation of the same name and arity, and may be recursive; see [logic.Scope].
// Recursion is evaluated from the tuple that is asked about, and reads only what that leads to.
func WithDefinitions(definitions ...logic.Definition) Option {
	return func(s *settings) { s.definitions = append(s.definitions, definitions...) }
}

// WithinDefinition gives the formula's names the meaning that they have in the
// body of the ith definition. That matters only where a definition hides a relation.
func WithinDefinition(i int) Option { return func(s *settings) { s.enclosing = i } }

// WithJobs limits the goroutines of one call. The default, 0, is one per core.
func WithJobs(n int) Option { return func(s *settings) { s.jobs = n } }

// ErrStepLimit ends an evaluation that has passed the limit of [WithStepLimit].
var ErrStepLimit = errors.New("the evaluation takes too many steps")

// WithStepLimit bounds the work of each goroutine in one call of Holds or
// HoldsAll. A step is about one candidate for a variable. Unlike a deadline, it
// ends the same evaluations on every machine.
func WithStepLimit(steps int64) Option {
	return func(s *settings) { s.stepLimit = min(steps, unlimited) }
}

// WithPredicate adds a numerical predicate to the built-in prime, even, odd,
// square and divides. The predicate is false where an argument is missing.
// holds must be safe for concurrent use, and must not change its arguments.
func WithPredicate(name string, arity int, holds func(args ...*apd.Decimal) bool) Option {
	return func(s *settings) {
		s.predicates[signature{name, arity}] = predicate{holds: func(args []value) bool {
			return holds(lists.Map(args, value.decimal)...)
		}}
	}
}
