package erm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/logic"
)

const (
	// quickFit is the time below which the folds of a fit run side by side. Such a fit cannot have taken much memory.
	quickFit = 2 * time.Second
	// mostFoldsAtOnce bounds these folds, since each has a learner's memory.
	mostFoldsAtOnce = 8
)

// testResult says how one model does on the examples that its round holds out.
type testResult struct {
	Fold
	complete bool
	mistakes []Mistake
	top      []Score // for each of Result.Top
	simpler  *Score  // for Result.Simpler, which no fold tests
}

// testModel scores a model on the round's held-out examples, and with it the candidates of r. It does not change r.
func (fit round) testModel(ctx context.Context, r *Result, m *Model, answer *learn.Hypothesis) (*testResult, error) {
	v, err := m.apply(ctx, fit.structure, fit.test, fit.labels)
	if err != nil {
		return nil, err
	}
	tested := &testResult{Fold: Fold{m, m.scoreOutputs(fit.labels, fit.test, v)}, complete: answer.Complete}
	if m.IsQuantity() {
		tested.mistakes = fit.worstRows(fit.test, v.points[0])
	}
	for _, i := range firstMistakes(fit.test.misclassified(v.classes)) {
		tested.mistakes = append(tested.mistakes, fit.mistake(fit.test, i, v.classes[i]))
	}
	scoreOf := func(f logic.Formula) Score {
		score, failure := m.with(f).score(ctx, fit.structure, fit.test, fit.labels)
		err = cmp.Or(err, failure)
		return score
	}
	if r.Simpler != nil && m == r.Model {
		tested.simpler = new(scoreOf(r.Simpler.Formula))
	}
	for _, c := range r.Top {
		tested.top = append(tested.top, scoreOf(r.counterpart(c.Formula, m, answer)))
	}
	return tested, err
}

// addTest adds one test to the held-out scores and mistakes of r.
func (r *Result) addTest(tested *testResult) {
	r.Complete = r.Complete && tested.complete
	r.Test = r.Test.plus(tested.Score)
	r.Test.BaselineLabel = r.Train.BaselineLabel
	for i, score := range tested.top {
		r.Top[i].Test = r.Top[i].Test.plus(score)
	}
	if r.Simpler != nil {
		r.Simpler.Test = tested.simpler
	}
	r.TestMistakes = append(r.TestMistakes, tested.mistakes...)
	if r.Model.IsQuantity() {
		slices.SortStableFunc(r.TestMistakes, func(a, b Mistake) int { return cmp.Compare(b.distance(), a.distance()) })
	}
	r.TestMistakes = firstMistakes(r.TestMistakes)
}

// crossValidate adds to r each fold that ends before ctx is cancelled. The answers are those of Options.Delegate.
func (t *task) crossValidate(ctx context.Context, r *Result, plan *Plan, answers []*Answer) error {
	folds, isDelegated := len(plan.folds), answers[0] != nil
	cores, atOnce := cmp.Or(t.Jobs, runtime.GOMAXPROCS(0)), 1
	// Under a timeout, the folds share the time one by one. The caller's functions need not be safe for concurrent use.
	takesTurns := !t.deadline.IsZero() || t.Learner != nil || t.CheckFormula != nil
	if r.Elapsed < quickFit && !takesTurns && folds > 0 {
		atOnce = min(cores, folds, mostFoldsAtOnce)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results, errs := make([]*testResult, folds), make([]error, folds)
	var reporting sync.Mutex
	progress := learn.Progress{Stage: "folds", Total: int64(folds), Errors: -1}
	shard.Each(ctx, atOnce, folds, func(_, i int) {
		if isDelegated && answers[1+i] == nil {
			return
		}
		own := *plan
		if atOnce > 1 {
			own.task.Jobs = (cores + atOnce - 1) / atOnce
			own.task.base.jobs = own.task.Jobs
			own.task.Progress, own.task.fitsLeft = nil, new(int)
		}
		results[i], errs[i] = own.testFold(ctx, r, 1+i, answers[1+i])
		if errs[i] != nil {
			cancel()
		}
		if atOnce > 1 && t.Progress != nil {
			reporting.Lock()
			defer reporting.Unlock()
			progress.Done++
			t.Progress(progress)
		}
	})
	for _, tested := range results {
		if tested != nil {
			r.addTest(tested)
			r.Folds = append(r.Folds, tested.Fold)
		}
	}
	if len(r.Folds) < folds {
		r.Complete = false
		t.notef("Cross-validation was interrupted after %d of %d folds.", len(r.Folds), folds)
	}
	return cmp.Or(errs...)
}

// testFold learns one part, or takes it from an answer, and tests it. It returns nil if ctx cuts the learning short.
func (p *Plan) testFold(ctx context.Context, r *Result, part int, given *Answer) (*testResult, error) {
	fit, err := p.round(part)
	if err != nil {
		return nil, err
	}
	fit.replay(given)
	model, answer, err := fit.learnModel(ctx, fit.train, fmt.Sprintf("fold %d of %d: ", part, len(p.folds)))
	if ctx.Err() != nil {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return fit.testModel(context.WithoutCancel(ctx), r, model, answer)
}

// Spread returns the mean of the folds' [Score.Quality] and its sample standard deviation.
func (r *Result) Spread() (mean, deviation float64) {
	n := float64(len(r.Folds))
	for _, f := range r.Folds {
		mean += f.Score.Quality() / n
	}
	for _, f := range r.Folds {
		off := f.Score.Quality() - mean
		deviation += off * off / max(1, n-1)
	}
	return mean, math.Sqrt(deviation)
}
