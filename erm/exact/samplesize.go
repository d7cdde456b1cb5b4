package exact

import (
	"context"
	"errors"
	"math"

	"folearn/erm/learn"
	"folearn/gaifman"
)

// SampleBound says how many examples are enough, and from what that follows.
// docs/sample-size.md derives it. Its numbers are whole, but may be too large
// for an int.
type SampleBound struct {
	// Examples is enough for an answer within epsilon of the best formula,
	// whatever the labels are.
	Examples float64
	// Realizable is enough for an error of at most epsilon, if some formula
	// makes none.
	Realizable float64

	ElementTypes int     // at least the local types of single elements
	Ball         int     // at least the elements within distance 2^rank of any one
	Types        float64 // at least the types of examples, for any fixed parameters
	Bits         float64 // at least log2 of the number of concepts
}

// SampleSize returns how many independent examples Learn needs, with
// probability at least 1-delta, on the structure and within the bounds of p. Of
// the sample it reads only the arity. It reads the whole structure.
func SampleSize(ctx context.Context, p *learn.Problem, epsilon, delta float64) (b SampleBound, err error) {
	if !(0 < epsilon && epsilon < 1 && 0 < delta && delta < 1) {
		return b, errors.New("epsilon and delta must lie between 0 and 1")
	}
	l, err := languageOf(ctx, p, Options{})
	if err != nil {
		return b, err
	}
	types, err := l.typeOptions(ctx, false)
	if err != nil {
		return b, err
	}
	if b.ElementTypes, err = gaifman.CountTypes(ctx, l.structure, l.rank, l.workers, types); err != nil {
		return b, err
	}
	if b.Ball, err = gaifman.BallBound(ctx, l.structure, 1<<l.rank); err != nil {
		return b, err
	}
	size, tuples := float64(l.structure.Size()), 1.0
	b.Types = 1
	for earlier := range l.arity {
		// The next element is far from all earlier ones and the parameters, or near one.
		b.Types = min(b.Types*float64(b.ElementTypes)+tuples*float64((earlier+l.params)*b.Ball), tuples*size)
		tuples *= size
	}
	b.Bits = min(b.Types+math.Ceil(float64(l.params)*math.Log2(max(size, 1))), tuples)
	b.Examples = math.Ceil(2 * (b.Bits*math.Ln2 + math.Log(2/delta)) / (epsilon * epsilon))
	b.Realizable = math.Ceil((b.Bits*math.Ln2 + math.Log(1/delta)) / epsilon)
	if math.IsInf(b.Examples, 0) {
		return b, errors.New("the bound is too large to write down")
	}
	return b, nil
}
