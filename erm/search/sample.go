package search

import (
	"math/rand/v2"
	"slices"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
)

// sampler chooses the examples that a round searches on. A rule shows in a thousand
// examples as well as in a million, and the rest need only confirm it.
type sampler struct {
	problem *learn.Problem
	classes [2][]int // the negative and the positive examples, shuffled
	size    int      // of the part that was drawn at random
	chosen  []int    // in ascending order; nil if all are
}

// first returns the sample to start on.
func (s *sampler) first() *learn.Problem {
	if s.problem.Sample.Len() <= 2*tuning.FirstSample {
		return s.problem
	}
	random := rand.New(rand.NewPCG(s.problem.Seed, 1))
	for _, i := range random.Perm(s.problem.Sample.Len()) {
		if s.problem.Sample.Positive[i] {
			s.classes[1] = append(s.classes[1], i)
		} else {
			s.classes[0] = append(s.classes[0], i)
		}
	}
	s.draw(tuning.FirstSample)
	return s.subset(false)
}

// draw picks about size examples in the proportions of the labels, but a quarter of them
// of each label where there are that many.
func (s *sampler) draw(size int) {
	s.size, s.chosen = size, nil
	for _, class := range s.classes {
		share := int(int64(size) * int64(len(class)) / int64(s.problem.Sample.Len()))
		s.chosen = append(s.chosen, class[:min(len(class), max(min(share, size-size/4), size/4))]...)
	}
	slices.Sort(s.chosen)
}

// subset returns the problem of the chosen examples. If it is to stand for all, the errors
// of each label are weighed by how many examples one stands for.
func (s *sampler) subset(standsForAll bool) *learn.Problem {
	part := s.problem.Subset(s.chosen)
	positives := bitset.Of(part.Sample.Positive).Count()
	negative := float64(len(s.classes[0])) / float64(len(s.chosen)-positives)
	positive := float64(len(s.classes[1])) / float64(positives)
	if standsForAll {
		falsePositive, falseNegative := s.problem.Cost.Weights()
		part.Cost = learn.Cost{FalsePositive: falsePositive * negative, FalseNegative: falseNegative * positive}
	}
	for i := range part.Sample.Weights {
		if !part.Sample.Positive[i] {
			part.Sample.Weights[i] *= negative
		}
	}
	return part
}

// refute returns a sample that also has examples which a formula gets wrong, or nil if
// there are none to add. That is the way to a rule whose errors are few. Many errors
// are taken for noise, unless the formula had none on the sample, or the sample has
// all of a rare label and needs the others that are hard to tell from them.
func (s *sampler) refute(wrong []int, wasErrorFree bool) *learn.Problem {
	isNoise := !wasErrorFree && !s.hasRare() && len(wrong) > s.size/4
	if s.chosen == nil || len(s.chosen) > tuning.LargestSample || isNoise {
		return nil
	}
	wrong = slices.DeleteFunc(slices.Clone(wrong), s.has)
	if len(wrong) == 0 {
		return nil
	}
	added := min(len(wrong), len(s.chosen)/2)
	for i := range added {
		s.chosen = append(s.chosen, wrong[i*len(wrong)/added])
	}
	slices.Sort(s.chosen)
	return s.subset(false)
}

// takesForNoise reports whether a formula with so many errors on the sample surely has too many for refute.
func (s *sampler) takesForNoise(errors int) bool {
	return s.chosen != nil && !s.hasRare() && errors*s.problem.Sample.Len()/len(s.chosen) > s.size/2
}

// hasRare reports whether the sample has all examples of one label.
func (s *sampler) hasRare() bool { return min(len(s.classes[0]), len(s.classes[1])) <= s.size/4 }

func (s *sampler) has(example int) bool {
	_, found := slices.BinarySearch(s.chosen, example)
	return found
}

// enlarge returns a larger sample that stands for all examples, or nil if there is none or
// if the sample has all the wrong ones.
func (s *sampler) enlarge(wrong []int) *learn.Problem {
	hasAll := !slices.ContainsFunc(wrong, func(i int) bool { return !s.has(i) })
	if s.chosen == nil || s.size >= tuning.LargestSample || hasAll {
		return nil
	}
	size := min(tuning.Growth*s.size, tuning.LargestSample)
	if 2*size >= s.problem.Sample.Len() {
		s.chosen = nil
		return s.problem
	}
	s.draw(size)
	return s.subset(true)
}
