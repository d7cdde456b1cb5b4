package erm

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"folearn/erm/learn"
	"folearn/internal/option"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/input"
)

// Options adjusts [Fit]. With the zero value, Fit searches for the formula of
// least description length, and chooses rank, parameters and logic itself.
type Options struct {
	// Rank and Params, if not nil, bound the quantifier rank and the number of
	// elements that a formula names. Write Rank: new(2).
	Rank, Params *int
	Logic        learn.Logic
	// MaxSize, if positive, bounds the number of atoms.
	MaxSize int

	// Scores asks for a scorecard: a sum of points in place of a rule. A quantity always gets one.
	Scores bool
	// Labels says whether labels that are numbers are classes or a quantity.
	Labels Kind
	// Condition, if not empty, makes two labels of the examples' values. The model carries it.
	Condition Condition

	// Exact asks for the fewest errors within the bounds, which default to
	// rank 2 and one parameter. With MaxSize, the answer is a shortest of the best.
	Exact bool
	// Epsilon, if positive, is as Exact with an error rate at most this far above the optimum.
	Epsilon float64
	// Local makes exact FO learning read only the examples' surroundings.
	Local bool
	// Template, if not nil, is the formula; only its parameters y1, y2, ... are learned.
	Template logic.Formula

	// Learner, if not nil, takes the place of all built-in learners.
	Learner func(context.Context, *learn.Problem) (*learn.Hypothesis, error)

	// Definitions are further relations for the learner. The model carries them.
	Definitions []logic.Definition
	// Stored are the texts of the definitions whose relations the structure
	// holds already: those of a load.Dataset. The model carries them too.
	Stored []string
	// KnownLabels lets a formula use the training labels of other tuples, as
	// one relation per label. The model carries those labels.
	KnownLabels bool
	Cost        learn.Cost

	// AsOf says when each label is to be predicted: a column of dates, an ISO date, or
	// "none". An example sees only what is dated before then. If it is empty, Fit takes
	// the date that the data shows to be one, if any.
	AsOf string
	// Horizon, if not nil, is the number of days after an example's time at which its
	// label becomes known. Until then it is neither a known label nor learned from.
	Horizon *int
	// TestAfter, if not empty, is an ISO date. The examples from then on are the test.
	TestAfter string

	// Test holds examples on which the model is scored.
	Test *input.Examples
	// TestStructure, if not nil, is the structure whose elements Test names.
	TestStructure *structure.Structure
	// Folds, if not 0, is the number of stratified folds for cross-validation.
	Folds int
	// FoldOf, in place of Folds, gives each example's fold.
	FoldOf []int
	// Top is how many formulas Result.Top lists at most.
	Top int

	// Timeout, if positive, ends learning with the best so far. Folds and
	// labels share it equally.
	Timeout  time.Duration
	Jobs     int // 0 means one goroutine per core
	Seed     uint64
	Progress func(learn.Progress) // may be nil

	// Delegate, if not nil, has the parts of the plan done elsewhere, and returns
	// the answer of each: nil for a fold that was not reached. Fit checks them as
	// it does its own. If it returns no answers at all, Fit does the parts itself.
	Delegate func(context.Context, *Plan) ([]*Answer, error)

	// Partial says that the structure is only part of a larger one. CheckFormula is then
	// asked of each learned formula whether that part settles its value on the
	// examples, and Fit returns its error. Package remote sets both.
	Partial      *learn.Partial
	CheckFormula func(logic.Formula, []logic.Definition) error

	// Input says how the structure was read. The model carries it.
	Input input.Options
}

const longestHorizon = 100_000

// isExact reports whether the exact learner is asked for.
func (o Options) isExact() bool { return o.Exact || o.Epsilon > 0 }

// isBySize reports whether the best formula of a bounded size is asked for.
func (o Options) isBySize() bool { return o.isExact() && o.MaxSize > 0 }

// isSearch reports whether the default search is asked for.
func (o Options) isSearch() bool {
	return !o.takesSampleAsIs() && o.Logic != learn.MSO
}

// readsLots reports whether the learner may use the target's other facts.
func (o Options) readsLots() bool { return o.isSearch() || o.isExact() && o.Learner == nil }

// takesSampleAsIs reports whether the answer is to be a best one for exactly the examples given.
func (o Options) takesSampleAsIs() bool { return o.isExact() || o.Template != nil || o.Learner != nil }

// Check returns an error if an option is out of range or could have no effect.
// Fit calls it.
func (o Options) Check() error {
	if !slices.Contains([]learn.Logic{learn.Auto, learn.FO, learn.FOCN, learn.FOWA, learn.MSO}, o.Logic) {
		return option.Errorf("{Logic} must be fo, focn, fowa or mso, not %q", o.Logic)
	}
	fp, fn := o.Cost.Weights()
	_, noDate := structure.ParseDate(o.TestAfter)
	isTested := o.Test != nil || o.Folds > 0 || o.FoldOf != nil
	message := firstViolated([]restriction{
		{o.Rank != nil && *o.Rank < 0, "{Rank} must not be negative"},
		{o.Params != nil && *o.Params < 0, "{Params} must not be negative"},
		{!(o.Epsilon >= 0 && o.Epsilon < 1), "{Epsilon} must be at least 0 and below 1"},
		{!(fp > 0 && fn > 0) || math.IsInf(fp+fn, 0), "{Cost} needs two positive weights, such as 1:5"},
		{o.Folds < 0 || o.Folds == 1, "{Folds} must be at least 2"},
		{!slices.Contains([]Kind{Guess, Classes, Quantity}, o.Labels), "{Labels} must be classes or quantity"},
		{o.Labels != Guess && o.Condition != "", "{Labels} has no effect where {Condition} is a comparison"},
		{o.Scores && !o.isSearch(), "{Scores} does not work with {Exact}, {Template} or {Logic mso}"},
		{o.Scores && o.Logic == learn.FO, "{Scores} does not work with {Logic fo}, which has no sums"},
		{o.Scores && o.Top > 0, "{Top} has no effect with {Scores}; {MaxSize} makes a scorecard shorter"},
		{o.Top < 0, "{Top} must not be negative"},
		{o.MaxSize < 0, "{MaxSize} must not be negative"},
		{o.MaxSize > 0 && o.Template != nil, "{MaxSize} has no effect with {Template}"},
		{o.Timeout < 0, "{Timeout} must not be negative"},
		{o.Jobs < 0, "{Jobs} must not be negative"},
		{o.Local && !o.isExact(), "{Local} has no effect without {Exact}"},
		{o.Local && o.Logic != learn.Auto && o.Logic != learn.FO,
			"{Local} has no effect unless the logic is fo: counting types are local already"},
		{o.isBySize() && (o.Epsilon > 0 || o.Local), "{MaxSize} works with neither {Epsilon} nor {Local}"},
		{o.isBySize() && (o.Logic == learn.FOWA || o.Logic == learn.MSO), "{Exact} {MaxSize} needs {Logic fo} or focn"},
		{o.Template != nil && o.isExact(), "{Exact} and {Epsilon} have no effect with {Template}, whose search is exact"},
		{o.Template != nil && (o.Rank != nil || o.Params != nil), "{Rank} and {Params} have no effect with {Template}"},
		{o.Top > 0 && o.takesSampleAsIs() && !o.isBySize(),
			"{Top} has no effect with {Template}, or with {Exact} without {MaxSize}"},
		{o.KnownLabels && !o.isSearch(), "{KnownLabels} does not work with {Exact}, {Template} or {Logic mso}"},
		{o.Test != nil && (o.Folds > 0 || o.FoldOf != nil), "give either {Test} or {Folds}"},
		{o.TestAfter != "" && noDate != nil, "{TestAfter} needs a date such as 2024-01-31"},
		{o.TestAfter != "" && isTested, "{TestAfter} goes with neither {Test} nor {Folds}"},
		{o.Horizon != nil && (*o.Horizon < 0 || *o.Horizon > longestHorizon), "{Horizon} must be from 0 to 100000 days"},
		{o.Horizon != nil && !o.KnownLabels && o.Folds == 0 && o.TestAfter == "",
			"{Horizon} has no effect without {KnownLabels}, {Folds} or {TestAfter}"},
		{o.Folds > 0 && o.FoldOf != nil, "give either the number of folds or each example's fold"},
	})
	if message != "" {
		return option.Error(message)
	}
	return nil
}

// restriction is a rule on the options, with the text that is shown if it is violated.
type restriction struct {
	violated bool
	text     string
}

func firstViolated(restrictions []restriction) string {
	for _, r := range restrictions {
		if r.violated {
			return r.text
		}
	}
	return ""
}

// checkLabelCount refuses the options that need two labels, or need classes, if the examples have no such labels.
func (t *task) checkLabelCount() error {
	if len(t.labels) == 2 {
		return nil
	}
	if rules := len(t.labels) - 1; t.MaxSize > 0 && t.MaxSize < rules {
		return input.OptionErrorf("{MaxSize} must be at least %d for %d labels", rules, rules+1)
	}
	needsTwo := firstViolated([]restriction{
		{t.Cost != learn.Cost{}, "{Cost}"}, {t.Top > 0, "{Top}"}, {t.Template != nil, "{Template}"},
	})
	needsClasses := cmp.Or(needsTwo, firstViolated([]restriction{
		{t.isExact(), "{Exact}"}, {t.KnownLabels, "{KnownLabels}"}, {t.Learner != nil, "this learner"},
		{t.Logic == learn.FO, "{Logic fo}"}, {t.Logic == learn.MSO, "{Logic mso}"},
	}))
	switch {
	case isQuantity(t.labels) && needsClasses != "":
		return input.OptionErrorf(needsClasses + " needs classes, and the labels are a quantity; make classes with " +
			"a comparison such as > 12 in {Condition}, or take each number for one with {Labels classes}")
	case needsTwo != "":
		return input.OptionErrorf(needsTwo+" needs examples with two labels, and these have %d", len(t.labels))
	}
	return nil
}

func bound(n *int) int {
	if n == nil {
		return learn.Unbounded
	}
	return *n
}
