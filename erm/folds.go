package erm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	"folearn/internal/structure/delimited"
)

// Fold is one round of cross-validation: a model learned without the fold's
// examples, and its score on them.
type Fold struct {
	Model *Model
	Score Score
}

// ReadFolds reads a file with one fold number per example, for [Options.FoldOf].
// If it has several columns, the number is in the last.
func ReadFolds(path string) ([]int, error) {
	rows, err := delimited.Open(path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	folds := []int{}
	for first := true; rows.Next(); first = false {
		cell := rows.Cells()[len(rows.Cells())-1]
		if n, err := strconv.Atoi(string(cell)); err == nil {
			folds = append(folds, n)
		} else if !first {
			return nil, rows.Errorf("a fold is a whole number, not %q", cell)
		}
	}
	return folds, rows.Err()
}

// foldsOfKept returns the folds of the examples that have a label. The list
// may cover the others too.
func foldsOfKept(foldOf []int, examples int, kept []int) ([]int, error) {
	switch {
	case kept != nil && len(foldOf) == len(kept):
	case len(foldOf) != examples:
		return nil, fmt.Errorf("there are %d fold numbers for %d examples", len(foldOf), examples)
	case kept != nil:
		folds := make([]int, len(kept))
		for to, from := range kept {
			folds[to] = foldOf[from]
		}
		return folds, nil
	}
	return foldOf, nil
}

// fold lists the examples that one round holds out.
type fold struct {
	held   []int
	unused []int // are neither learned from nor tested
}

func (f fold) split(examples labelled) (train, test labelled) {
	held, out := make([]bool, examples.len()), make([]bool, examples.len())
	for _, i := range f.held {
		held[i], out[i] = true, true
	}
	for _, i := range f.unused {
		out[i] = true
	}
	return examples.filter(func(i int) bool { return !out[i] }), examples.filter(func(i int) bool { return held[i] })
}

// splitFolds returns the folds that the options ask for.
func (t *task) splitFolds(train labelled) ([]fold, error) {
	switch {
	case t.FoldOf != nil:
		return t.givenFolds(train)
	case t.Folds == 0:
		return nil, nil
	case t.Folds > train.len():
		return nil, fmt.Errorf("%d examples are too few for %d folds", train.len(), t.Folds)
	}
	if train.dates != nil {
		if folds, err := t.foldsInTime(train); folds != nil || err != nil {
			return folds, err
		}
	}
	groups := t.groups(train)
	members := map[uint64][]int{}
	for i, group := range groups {
		members[group] = append(members[group], i)
	}
	if t.Folds > len(members) {
		return nil, fmt.Errorf("%d different examples are too few for %d folds", len(members), t.Folds)
	}
	// A group counts as the class of its first example, and goes to the fold that has fewest.
	byClass := make([][]int, len(t.labels))
	for _, i := range rand.New(rand.NewPCG(t.Seed, 2)).Perm(train.len()) {
		if members[groups[i]][0] == i {
			byClass[train.classes[i]] = append(byClass[train.classes[i]], i)
		}
	}
	folds, sizes := make([]fold, t.Folds), make([]int, t.Folds)
	for _, i := range slices.Concat(byClass...) {
		smallest, group := slices.Index(sizes, slices.Min(sizes)), members[groups[i]]
		folds[smallest].held = append(folds[smallest].held, group...)
		sizes[smallest] += len(group)
	}
	return folds, nil
}

func (t *task) givenFolds(train labelled) ([]fold, error) {
	numbers := slices.Compact(slices.Sorted(slices.Values(t.FoldOf)))
	if len(numbers) < 2 {
		return nil, errors.New("cross-validation needs at least two different fold numbers")
	}
	folds, foldOfGroup := make([]fold, len(numbers)), map[uint64]int{}
	for i := range train.len() {
		group := t.dealer.group(train.tuple(i))
		k, placed := foldOfGroup[group]
		switch {
		case i < len(t.FoldOf):
			k, _ = slices.BinarySearch(numbers, t.FoldOf[i])
		case !placed: // a drawn negative
			k = i % len(folds)
		}
		folds[k].held, foldOfGroup[group] = append(folds[k].held, i), k
	}
	return folds, nil
}

// quickFit is the time below which the folds of a fit run side by side.
const quickFit = 2 * time.Second

// crossValidate adds to r each fold that ends before ctx is cancelled. If there
// are answers, it follows them.
func (t *task) crossValidate(ctx context.Context, r *Result, plan *Plan, answers []*Answer) (err error) {
	// A quick fit cannot have taken much memory. Under a timeout, folds share the time one by one.
	cores := cmp.Or(t.Jobs, runtime.GOMAXPROCS(0))
	mayOverlap := r.Elapsed < quickFit && t.deadline.IsZero() && t.Learner == nil
	if answers == nil && mayOverlap && min(cores, len(plan.folds)) > 1 {
		if answers, err = plan.learnFolds(ctx, cores); err != nil {
			return err
		}
		ctx = context.WithoutCancel(ctx) // to score those that have ended
	}
	total := r.Model.scoreVerdicts(t.labels, labelled{}, verdicts{points: make([][]float64, 1)})
	for part := 1; part < plan.Parts() && ctx.Err() == nil; part++ {
		if answers != nil && answers[part] == nil {
			continue
		}
		fit, err := plan.round(part)
		if err != nil {
			return err
		}
		if answers != nil {
			fit.follow(answers[part])
		}
		model, answer, err := fit.learnModel(ctx, fit.train, fmt.Sprintf("fold %d of %d: ", part, len(plan.folds)))
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			return err
		}
		score, err := fit.testModel(context.WithoutCancel(ctx), r, model, answer)
		if err != nil {
			return err
		}
		total.add(score)
		r.Test, r.Folds = &total, append(r.Folds, Fold{model, score})
		r.Complete = r.Complete && answer.Complete
	}
	if len(r.Folds) < len(plan.folds) {
		r.Complete = false
		t.notef("Cross-validation was interrupted after %d of %d folds.", len(r.Folds), len(plan.folds))
	}
	return nil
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
