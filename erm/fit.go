// Package erm learns a formula from labelled tuples, by empirical risk
// minimisation or by description length, and applies what it has learned.
//
// [Fit] picks one of the learners in the packages below this one, and takes
// nothing that it says on trust: every count in a [Result] comes from running
// the formula, as it is printed, through package eval.
package erm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"folearn/erm/internal/scorecard"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/export"
	"folearn/structure"
	"folearn/structure/input"
	"folearn/structure/schema"
)

// Result is a model and what is known of its quality.
type Result struct {
	Model *Model
	// Logic is the logic that was asked for, or the least that holds the formulas.
	Logic learn.Logic

	Train Score
	// Test is the score on held-out examples, summed over the folds if there
	// are any. It is nil if nothing was held out.
	Test  *Score
	Folds []Fold

	// Floor is a proved lower bound on the errors of any formula within the
	// bounds. Optimal says that no such formula makes fewer errors than Model.
	Floor   int
	Optimal bool
	// Proof is set if Options.Exact and Options.MaxSize are, and there are two labels.
	Proof *learn.Proof
	// Complete is false if a timeout or a cancelled context cut the run short.
	Complete bool

	// Simpler is a shorter rule with some errors, if the examples are too few to decide.
	Simpler *Candidate
	// Top lists formulas from short to accurate; see [Options.Top].
	Top []Candidate
	// Mistakes are the first training examples that Model gets wrong, or of a quantity the worst.
	Mistakes []Mistake
	// TestMistakes are the first held-out examples that were labelled wrongly. They have no Why.
	TestMistakes []Mistake
	// Unlisted says that only positives were given, so that a false positive may be a
	// true one that the list lacks, and that the scores count over all tuples.
	Unlisted bool
	// Notes say what was left out or assumed, one sentence each.
	Notes []string

	// ElementsRead counts the distinct elements whose facts were read to learn
	// and check Model. Elapsed is the time that took. Neither includes tests.
	ElementsRead int
	Elapsed      time.Duration
	// LoadTime is for the caller to set: how long reading the input took.
	LoadTime time.Duration
	// Text and English are for the caller to set too: the model as people are shown it, and in words.
	Text, English string

	train   labelled
	task    *task
	tracked *structure.Structure // the view that the learner read
}

// WasRead reports whether e is one of the elements that ElementsRead counts.
func (r *Result) WasRead(e structure.Element) bool { return r.tracked != nil && r.tracked.WasRead(e) }

// task is what all the fits of one call of Fit share.
type task struct {
	Options
	structure *structure.Structure // has every element that an example names
	labels    []string             // of two labels, the positive is the last
	base      Model                // what all its models have, which is all but the rules
	unlisted  bool                 // negatives were drawn
	notes     []string

	ownRelation string   // the relation among the facts that the examples label, if any
	isUnique    []bool   // by position of ownRelation: whether no element has two facts there
	grouping    grouping // of ownRelation and of the known labels

	// The test examples may add elements and labels, which the learner must not see.
	testStructure *structure.Structure
	testLabels    []string

	deadline time.Time // zero if there is none
	fitsLeft *int      // that share the time until the deadline

	// ruleLearner, if not nil, takes the place of learnRule.
	ruleLearner func(context.Context, *learn.Problem) (*learn.Hypothesis, error)
	// given, if not nil, is what was learned elsewhere.
	given *Answer
}

func (t *task) notef(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// Fit learns a model of the examples, which name elements of s.
//
// If all examples are positive, the other tuples of their sorts are unknown, and it
// looks for a narrow formula that covers the examples. No example sees its own label
// or a held-out one. When ctx is cancelled, Fit returns the best model so far with
// Complete false. A complete run depends on neither the machine nor Jobs.
func Fit(ctx context.Context, s *structure.Structure, examples *input.Examples, o Options) (*Result, error) {
	s, _, err := HideDerived(s)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	if err := o.Check(); err != nil {
		return nil, err
	}
	t := &task{Options: o, structure: s, grouping: newGrouping(nil, o.Seed), fitsLeft: new(int)}
	if o.Timeout > 0 {
		t.deadline = start.Add(o.Timeout)
	}
	train, test, err := t.read(examples)
	if err != nil {
		return nil, err
	}
	folds, err := t.splitFolds(train)
	if err != nil {
		return nil, err
	}
	plan := &Plan{task: *t, train: train, folds: folds}
	if t.TestStructure == nil {
		plan.test = test
	}
	*t.fitsLeft = plan.Parts()
	if !t.learnsCard() {
		*t.fitsLeft *= len(t.labels) - 1
	}
	r, err := t.run(ctx, plan, test, start)
	if err != nil {
		return nil, err
	}
	r.Model.keepSpellings(t.structure)
	r.Model.RowTexts = t.rowTexts(r.Model.Parameters())
	if t.TestStructure != nil {
		notes, err := r.Model.CheckData(t.testStructure, test.elements)
		if err != nil {
			return nil, fmt.Errorf("in the test data, %w", err)
		}
		r.Notes = append(r.Notes, notes...)
	}
	if !r.Model.IsQuantity() {
		t.noteDecisiveColumn(r)
	}
	r.Notes = slices.Concat(t.structure.Notes(), t.notes, r.Notes)
	return r, s.Err()
}

// run does the parts of the plan, and scores them.
func (t *task) run(ctx context.Context, plan *Plan, test labelled, start time.Time) (*Result, error) {
	fit, err := plan.round(0)
	if err != nil {
		return nil, err
	}
	answers, err := t.delegate(ctx, plan)
	if err != nil {
		return nil, err
	}
	fit.replay(answers[0])
	r, answer, err := fit.fitAndCheck(ctx)
	if err != nil {
		return nil, err
	}
	r.Elapsed = time.Since(start)
	if fit.given != nil {
		r.Elapsed, r.ElementsRead = fit.given.Elapsed, max(r.ElementsRead, fit.given.ElementsRead)
	}
	if err := fit.addCandidates(context.WithoutCancel(ctx), r, answer); err != nil {
		return nil, err
	}
	if test.len() == 0 {
		return r, t.crossValidate(ctx, r, plan, answers)
	}
	// The test may have elements and labels of its own.
	tester := round{task: new(*fit.task), test: fit.test}
	if t.TestStructure != nil {
		tester.test = fit.base.inTime(t.testStructure, test)
	}
	tester.labels = t.testLabels
	if tester.structure, err = t.withhold(t.testStructure, test); err != nil {
		return nil, err
	}
	tested, err := tester.testModel(context.WithoutCancel(ctx), r, r.Model, answer)
	if err != nil {
		return nil, err
	}
	r.addTest(tested)
	return r, nil
}

// read resolves the training and test examples, and settles what follows from them.
func (t *task) read(examples *input.Examples) (train, test labelled, err error) {
	if examples == nil {
		return train, test, errors.New("there are no examples")
	}
	if train, err = t.resolveTraining(examples); err != nil {
		return train, test, err
	}
	if err := t.checkLabelCount(); err != nil {
		return train, test, err
	}
	if err := t.describeInput(examples, train); err != nil {
		return train, test, err
	}
	if err := t.findOwnRelation(examples, train); err != nil {
		return train, test, err
	}
	if err := t.chooseCutoff(train); err != nil {
		return train, test, err
	}
	if t.Test != nil {
		if test, err = t.resolveTest(t.Test, train.arity); err != nil {
			return train, test, err
		}
	}
	if train, err = t.withoutTested(train, test); err != nil {
		return train, test, err
	}
	t.drawNegatives(&train, &test)
	err = t.settleTimes(&train, &test)
	return train, test, err
}

// describeInput fills in what every model records of the structure and the examples.
func (t *task) describeInput(examples *input.Examples, train labelled) (err error) {
	t.base = Model{
		Variables:  learn.Variables(train.arity),
		Columns:    examples.Columns,
		Classes:    classesOf(t.structure, train),
		DateColumn: train.dateColumn,
		Relation:   examples.Relation,
		Sorts:      inferSorts(t.structure, train),
		Vocabulary: export.VocabularyOf(t.structure),
		Stored:     t.Stored,
		Input:      t.Input,
		Condition:  t.Condition,
		jobs:       t.Jobs,
	}
	if t.base.Definitions, err = parseAll(t.Stored, logic.ParseDefinition); err != nil {
		return err
	}
	if t.base.Schema, err = schema.Of(t.structure); err != nil {
		return err
	}
	return t.base.addDefinitions(t.Definitions)
}

// delegate returns the answer of Options.Delegate for each part. All are nil if the parts are to be done here.
func (t *task) delegate(ctx context.Context, plan *Plan) ([]*Answer, error) {
	var answers []*Answer
	var err error
	if t.Delegate != nil {
		answers, err = t.Delegate(ctx, plan)
	}
	switch {
	case err != nil || len(answers) == 0:
		return make([]*Answer, plan.Parts()), err
	case len(answers) != plan.Parts():
		return nil, fmt.Errorf("there are %d answers for %d parts", len(answers), plan.Parts())
	case answers[0] == nil:
		return nil, errors.New("the run was stopped before it had a formula")
	}
	return answers, nil
}

// fitAndCheck learns from the round's training examples, and evaluates the model on them.
func (fit round) fitAndCheck(ctx context.Context) (*Result, *learn.Hypothesis, error) {
	tracked, train := *fit.task, fit.train
	tracked.structure = fit.structure.Tracked()
	model, answer, err := tracked.learnModel(ctx, train, "")
	if err != nil {
		return nil, nil, err
	}
	v, err := model.apply(context.WithoutCancel(ctx), tracked.structure, train, fit.labels)
	if err != nil {
		return nil, nil, err
	}
	r := &Result{
		Model:        model,
		Logic:        logicOf(model, fit.Logic),
		Train:        model.scoreOutputs(fit.labels, train, v),
		Unlisted:     train.weights != nil,
		Notes:        answer.Notes,
		Complete:     answer.Complete,
		Proof:        answer.Proof,
		ElementsRead: tracked.structure.ElementsRead(),
		train:        train,
		task:         fit.task,
		tracked:      tracked.structure,
	}
	if model.Card == nil {
		model.Confusion = r.Train.confusionAmong(model.Labels())
	}
	if model.IsQuantity() {
		r.Mistakes = fit.worstRows(train, v.points[0])
	} else {
		fit.explainErrors(r, answer, v.classes)
	}
	return r, answer, nil
}

// logicOf returns the least logic that holds m's formulas and the logic asked for.
func logicOf(m *Model, asked learn.Logic) learn.Logic {
	all := m.formulas()
	hasSums := logic.Contains[logic.Sum](all) || logic.Contains[logic.Aggregate](all)
	hasWeights := m.IsQuantity() && multipliesValues(m.Card)
	hasLines := m.Card != nil && m.Card.Lines() > 0
	hasCounts := hasLines || logic.Contains[logic.Count](all) || logic.Contains[logic.Threshold](all)
	switch {
	case asked == learn.MSO || hasSets(all):
		return learn.MSO
	case m.isRecursive():
		return learn.LFP
	case asked == learn.FOWA || hasSums || hasWeights:
		return learn.FOWA
	case asked == learn.FOCN || hasCounts:
		return learn.FOCN
	}
	return learn.FO
}

func multipliesValues(card *scorecard.Card) bool {
	return slices.ContainsFunc(card.Sums[0].Lines, func(line scorecard.Line) bool {
		return line.Each != 0 && !logic.Is[logic.Count](line.Term)
	})
}

func hasSets(f logic.Formula) bool {
	return logic.Contains[logic.ExistsSet](f) || logic.Contains[logic.ForallSet](f)
}
