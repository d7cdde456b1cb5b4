package eval

import (
	"context"

	"folearn/structure"
)

// WithSmall makes guards of more than n candidates count as large, so that tiny structures take every detour.
func WithSmall(n int) Option { return func(s *settings) { s.small = n } }

// WithRoom makes Tuples list about n cells at a time, so that tiny structures overflow a batch.
func WithRoom(n int) Option { return func(s *settings) { s.listedCells = n } }

// WithManyRepeats sets how repetitive a formula must be for HoldsAll to work in batches. With 0 it always does.
func WithManyRepeats(n int) Option { return func(s *settings) { s.manyRepeats = n } }

// Steps returns the work of evaluating a formula with one free variable at every element.
func (q *Query) Steps(ctx context.Context) (steps int64, err error) {
	err = q.with(ctx, func(m *machine) {
		for e := range structure.Element(q.planner.s.Size()) {
			q.load(m, []structure.Element{e})
			q.formula.test(m)
		}
		steps = m.steps
	})
	return steps, err
}
