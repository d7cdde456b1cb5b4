package erm

import (
	"cmp"
	"maps"
	"slices"
)

// Level is the examples to which a model gives one probability of the positive label.
type Level struct {
	Probability          float64
	Positives, Negatives float64
}

// Ranking says how well the probabilities of a model with two labels order some examples.
type Ranking struct {
	// Levels are in descending order of probability.
	Levels []Level

	// Of the pairs of a positive and a negative example that one model has ranked: how many
	// there are, and how many it has put in the right order. A tie counts half.
	pairs, ordered float64
}

func newRanking(examples labelled, probability func(i int) float64) *Ranking {
	levels := map[float64]Level{}
	for i, c := range examples.classes {
		p := probability(i)
		level := levels[p]
		level.Probability = p
		if c == positive {
			level.Positives += examples.weight(i)
		} else {
			level.Negatives += examples.weight(i)
		}
		levels[p] = level
	}
	r := &Ranking{Levels: merged(slices.Collect(maps.Values(levels)))}
	r.pairs, r.ordered = countPairs(r.Levels)
	return r
}

// merged sorts levels, and joins those of equal probability.
func merged(levels []Level) (all []Level) {
	slices.SortStableFunc(levels, func(a, b Level) int { return cmp.Compare(b.Probability, a.Probability) })
	for _, level := range levels {
		if last := len(all) - 1; last >= 0 && all[last].Probability == level.Probability {
			all[last].Positives += level.Positives
			all[last].Negatives += level.Negatives
		} else {
			all = append(all, level)
		}
	}
	return all
}

func countPairs(levels []Level) (pairs, ordered float64) {
	var positives, negatives float64
	for _, level := range levels {
		ordered += level.Negatives * (positives + level.Positives/2)
		positives, negatives = positives+level.Positives, negatives+level.Negatives
	}
	return positives * negatives, ordered
}

func (r *Ranking) plus(other *Ranking) *Ranking {
	return &Ranking{merged(slices.Concat(r.Levels, other.Levels)), r.pairs + other.pairs, r.ordered + other.ordered}
}

// AUC returns the area under the ROC curve: the chance that a positive example ranks above
// a negative one. Over folds, the two are of one fold, unless no fold has both. It is not
// ok if one of the labels does not occur.
func (r *Ranking) AUC() (area float64, ok bool) {
	if r == nil {
		return 0, false
	}
	pairs, ordered := r.pairs, r.ordered
	if pairs == 0 {
		pairs, ordered = countPairs(r.Levels)
	}
	return ordered / max(1, pairs), pairs > 0
}

// Calibration divides the examples into at most n groups of about equal size, from the most
// probable down. Each has the mean of its probabilities.
func (r *Ranking) Calibration(n int) (groups []Level) {
	var all, done float64
	for _, level := range r.Levels {
		all += level.Positives + level.Negatives
	}
	for _, level := range r.Levels {
		if done >= all*float64(len(groups))/float64(n) {
			groups = append(groups, Level{})
		}
		g, size := &groups[len(groups)-1], level.Positives+level.Negatives
		g.Positives += level.Positives
		g.Negatives += level.Negatives
		done += size
		g.Probability += (level.Probability - g.Probability) * size / (g.Positives + g.Negatives)
	}
	return groups
}
