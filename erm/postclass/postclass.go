// Package postclass fits a Boolean function from one of Post's closed classes
// to a table, after Shmulevich and Gabbouj.
//
// Each row becomes a vector of bits. A rule of the class F8 must have its
// positive cases agree: any μ of them share a bit. F7 is monotone besides, and
// F4 and F3 ask the same of the negative cases and a missing bit. A class holds
// of the function on all vectors, not just on the rows.
package postclass

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/load"
)

// A Class is a closed class of Boolean functions, in Post's notation.
type Class string

// The classes.
const (
	M  Class = "M"  // monotone
	F3 Class = "F3" // monotone, and any μ false vectors share a 0
	F4 Class = "F4" // any μ false vectors share a 0
	F7 Class = "F7" // monotone, and any μ true vectors share a 1
	F8 Class = "F8" // any μ true vectors share a 1
)

func (c Class) monotone() bool { return c == M || c == F3 || c == F7 }

// Dual reports whether it is the negative cases that must agree.
func (c Class) Dual() bool { return c == F3 || c == F4 }

// Infinity is the μ which asks that all the cases share one bit.
const Infinity = math.MaxInt

// Options chooses the class and the encoding.
type Options struct {
	Class Class
	// Mu is at least 2, or Infinity. M has none.
	Mu int
	// BestFit asks for the fewest errors where no rule of the class is without any.
	BestFit bool
	// OneHot gives numbers and dates one bit for each value, as text always
	// has. By default they are ordered: a bit says "at least this value".
	// Either way a column of 0 and 1 is one bit as it stands.
	OneHot bool
	// Falling names ordered columns whose bits say "at most this value".
	Falling []string
}

// Check returns an error if an option is out of range.
func (o Options) Check() error {
	switch {
	case !slices.Contains([]Class{M, F3, F4, F7, F8}, o.Class):
		return option.Errorf("{Class} must be M, F3, F4, F7 or F8, not %q", o.Class)
	case o.Class == M && o.Mu != 0:
		return option.Error("{Mu} has no effect with {Class M}")
	case o.Class != M && o.Mu < 2:
		return option.Error("{Mu} must be at least 2, or inf")
	case o.OneHot && len(o.Falling) > 0:
		return option.Error("{Falling} has no effect with one bit a value")
	}
	return nil
}

// An Obstacle is a set of rows that no function of the class labels rightly.
type Obstacle struct {
	Kind ObstacleKind `json:"kind"`
	Rows []string     `json:"rows"`
	// Lines holds the line of each row, or 0 if the input has no lines.
	Lines []int `json:"lines"`
}

// An ObstacleKind says what is wrong with the rows of an Obstacle.
type ObstacleKind string

// The kinds of obstacle.
const (
	// Contradiction: a positive and then a negative row have the same bits.
	Contradiction ObstacleKind = "contradiction"
	// Inversion: a positive row has no bit that the negative row after it lacks.
	Inversion ObstacleKind = "inversion"
	// Disagreement: at most μ rows share no bit, or in a dual class no missing one.
	Disagreement ObstacleKind = "disagreement"
)

// A Result is a fitted rule, or the reason why there is none.
type Result struct {
	// Fit is nil if there is an obstacle and the best fit was not asked for.
	Fit *erm.Result
	// Obstacle is nil if some function of the class makes no error.
	Obstacle *Obstacle
	// The largest μ for which any μ positive rows agree, or negative ones in a
	// dual class, lies between MuAtLeast and MuAtMost. They differ only where
	// the search for it, which is NP-hard, ran out of work.
	MuAtLeast, MuAtMost int
	// Bits is the length of the vectors.
	Bits int
	// Notes say which columns were left out.
	Notes []string
}

var errObstacle = errors.New("no function of the class fits")

// Fit finds a short formula in the class for examples that are single elements
// of s, whose attributes are the columns. Of the options for [erm.Fit] it
// uses the folds, the test, the timeout and the seed.
func Fit(
	ctx context.Context, s *structure.Structure, examples *load.Examples, o Options, run erm.Options,
) (*Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if examples == nil || examples.Arity != 1 || run.Cost != (learn.Cost{}) {
		return nil, errors.New("a Boolean function needs labelled single rows, with errors that all cost the same")
	}
	if err := checkLabels(examples); err != nil {
		return nil, err
	}
	result := &Result{}
	var code *encoding
	run.Learner = func(ctx context.Context, p *learn.Problem) (_ *learn.Hypothesis, err error) {
		whole := code == nil // the folds come after all the rows
		if whole {
			if code, err = encode(p.Structure, p.Sample.Elements, o); err != nil {
				return nil, err
			}
		}
		t, err := code.table(p.Sample, o)
		if err != nil {
			return nil, err
		}
		if whole {
			if err := result.examine(ctx, t, p.Structure, code); err != nil {
				return nil, err
			}
		}
		if result.Obstacle != nil && !o.BestFit {
			return nil, errObstacle
		}
		return t.learn(ctx, code, result.Obstacle == nil), nil
	}
	fit, err := erm.Fit(ctx, s, examples, run)
	if result.Obstacle != nil {
		result.Obstacle.locate(examples)
	}
	if errors.Is(err, errObstacle) {
		return result, nil
	}
	if err != nil {
		return nil, err
	}
	result.Fit, fit.Notes = fit, append(fit.Notes, result.Notes...)
	return result, nil
}

func (o *Obstacle) locate(examples *load.Examples) {
	o.Lines = make([]int, len(o.Rows))
	for i, row := range o.Rows {
		if at := slices.Index(examples.Names, row); at >= 0 && at < len(examples.Lines) {
			o.Lines[i] = examples.Lines[at]
		}
	}
}

// checkLabels refuses a third label, unless all are spellings of yes and no.
func checkLabels(examples *load.Examples) error {
	var labels []string
	for _, label := range examples.Labels {
		if label == "" || slices.Contains(labels, label) {
			continue
		}
		labels = append(labels, label)
		if len(labels) > 2 && !delimited.AreTruths(labels) {
			return fmt.Errorf("a Boolean function has two values, and the labels include %q", labels)
		}
	}
	return nil
}

// examine solves the extension problem, and bounds the largest μ.
func (r *Result) examine(ctx context.Context, t *table, s *structure.Structure, code *encoding) error {
	r.Bits, r.Notes = code.bits(), code.notes
	kind, rows, err := t.obstacle(ctx)
	if err != nil {
		return fmt.Errorf("whether the rows agree is not decided: %w", err)
	}
	if rows != nil {
		r.Obstacle = &Obstacle{Kind: kind}
		for _, v := range rows {
			r.Obstacle.Rows = append(r.Obstacle.Rows, s.Name(v.row))
		}
		if t.dual && kind != Disagreement {
			slices.Reverse(r.Obstacle.Rows)
		}
	}
	r.MuAtLeast, r.MuAtMost = largestMu(ctx, supports(t.yes), t.features)
	if rows == nil {
		r.MuAtLeast = max(r.MuAtLeast, t.mu)
	}
	return nil
}

func (t *table) learn(ctx context.Context, code *encoding, consistent bool) *learn.Hypothesis {
	h := &learn.Hypothesis{Complete: true, Optimal: true}
	accepted := t.yes
	if !consistent {
		best := t.bestFit(ctx)
		accepted, h.Floor, h.Optimal = best.accepted, best.floor, best.floor == best.errors
	}
	h.Formula, h.Simpler = t.express(ctx, code, accepted, consistent)
	h.Complete = ctx.Err() == nil
	return h
}
