package erm

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"folearn/internal/structure/delimited"
	"folearn/structure/input"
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

// foldsOfLabelled returns the folds of the n examples that have a label. The list may cover the others too.
func foldsOfLabelled(foldOf []int, x *input.Examples, n int) (kept []int, err error) {
	if len(foldOf) == n {
		return foldOf, nil
	}
	if all := len(x.Names) / x.Arity; len(foldOf) != all {
		return nil, fmt.Errorf("there are %d fold numbers for %d examples", len(foldOf), all)
	}
	for i, label := range x.Labels {
		if label != "" {
			kept = append(kept, foldOf[i])
		}
	}
	return kept, nil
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
		group := t.grouping.group(train.tuple(i))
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
