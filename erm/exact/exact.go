// Package exact finds a formula that no other within the bounds beats.
package exact

import (
	"context"
	"errors"
	"time"

	"folearn/erm/learn"
)

// Options selects a variant of exact learning.
type Options struct {
	Local   bool    // read only the examples' surroundings
	Epsilon float64 // accept an error rate this much above the optimum
}

// Learn returns a formula of least cost within the bounds of p.
func Learn(context.Context, *learn.Problem, Options) (*learn.Hypothesis, error) {
	return nil, errors.ErrUnsupported
}

// NaiveRun is what the naive learner did.
type NaiveRun struct {
	Tried, Total float64       // parameter tuples
	Errors       int           // of the best one tried
	Elapsed      time.Duration // on those tried
}

// Estimate returns the time that trying all parameter tuples would take.
func (r NaiveRun) Estimate() time.Duration {
	return time.Duration(min(float64(r.Elapsed)*r.Total/r.Tried, 1<<62))
}

// Naive tries every parameter tuple in the whole structure, or limit of them if limit is positive.
func Naive(_ context.Context, _ *learn.Problem, limit int) (NaiveRun, error) {
	return NaiveRun{Tried: float64(limit)}, errors.ErrUnsupported
}
