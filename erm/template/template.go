// Package template finds the best parameters for a given formula.
package template

import (
	"context"
	"errors"

	"folearn/erm/learn"
	"folearn/logic"
)

// Learn returns formula with its parameters y1, y2, ... replaced by elements of least cost.
func Learn(context.Context, *learn.Problem, logic.Formula) (*learn.Hypothesis, error) {
	return nil, errors.ErrUnsupported
}
