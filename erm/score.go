package erm

import (
	"math"
	"slices"

	"folearn/internal/lists"
)

// Score counts how a model labels some examples. Of two labels the second is
// the positive one, and precision, recall and F1 are its own. Of more labels,
// they are the means over the labels that occur.
type Score struct {
	Labels []string
	// Confusion[i][j] examples have Labels[i] and are given Labels[j].
	// Where negatives were drawn, each counts for all the tuples that it stands for.
	Confusion [][]int
	// BaselineLabel is the commonest label in training, and BaselineErrors counts the
	// errors of always giving it. In a sum over folds, each fold has its own label.
	BaselineLabel  string
	BaselineErrors int
	// Ranking is nil unless there are two labels.
	Ranking *Ranking
	// Residuals is nil unless the examples have a quantity. Of the rest, only Examples then means anything.
	Residuals *Residuals
}

// newScore compares the examples' classes with the predicted ones, and with the label that is commonest in training.
func newScore(labels []string, examples labelled, predicted []class, commonest string) Score {
	baseline := max(0, slices.Index(labels, commonest))
	sums := make([]float64, len(labels)*len(labels))
	for i, c := range examples.classes {
		sums[int(c)*len(labels)+int(predicted[i])] += examples.weight(i)
	}
	s := Score{Labels: labels, Confusion: make([][]int, len(labels)), BaselineLabel: labels[baseline]}
	for cell, sum := range sums {
		actual, n := cell/len(labels), int(math.Round(min(sum, mostCounted)))
		s.Confusion[actual] = append(s.Confusion[actual], n)
		if actual != baseline {
			s.BaselineErrors += n
		}
	}
	return s
}

// mostCounted keeps an estimate over very many tuples, and sums of such, within an int.
const mostCounted = math.MaxInt >> 10

// plus returns the score on the examples of both. It accepts nil, and changes neither.
func (s *Score) plus(other Score) *Score {
	if s == nil {
		return &other
	}
	sum := *s
	if s.Ranking != nil {
		sum.Ranking = s.Ranking.plus(other.Ranking)
	}
	if s.Residuals != nil {
		sum.Residuals = new(*s.Residuals)
		sum.Residuals.add(*other.Residuals)
	}
	sum.BaselineErrors += other.BaselineErrors
	sum.Confusion = lists.Map(s.Confusion, slices.Clone)
	for i, row := range other.Confusion {
		for j, n := range row {
			sum.Confusion[i][j] += n
		}
	}
	return &sum
}

// confusionAmong returns the confusion of the same labels in another order.
func (s Score) confusionAmong(labels []string) [][]int {
	return lists.Map(labels, func(actual string) []int {
		row := s.Confusion[slices.Index(s.Labels, actual)]
		return lists.Map(labels, func(given string) int { return row[slices.Index(s.Labels, given)] })
	})
}

// Baseline returns the accuracy of always giving the commonest label in training.
func (s Score) Baseline() float64 { return ratio(s.Examples()-s.BaselineErrors, s.Examples()) }

// Counts are the confusion counts of one label against all others.
type Counts struct {
	TP int `json:"tp"`
	FP int `json:"fp"`
	FN int `json:"fn"`
	TN int `json:"tn"`
}

// Counts returns the counts of Labels[label].
func (s Score) Counts(label int) Counts {
	var c Counts
	for i, row := range s.Confusion {
		for j, n := range row {
			switch {
			case i == label && j == label:
				c.TP += n
			case i == label:
				c.FN += n
			case j == label:
				c.FP += n
			default:
				c.TN += n
			}
		}
	}
	return c
}

// Examples returns the number of examples.
func (s Score) Examples() int {
	c := s.Counts(0)
	return c.TP + c.FP + c.FN + c.TN
}

// Errors returns the number of examples that are given a wrong label.
func (s Score) Errors() int {
	wrong := s.Examples()
	for i, row := range s.Confusion {
		wrong -= row[i]
	}
	return wrong
}

// Accuracy returns the share of examples that are given their label.
func (s Score) Accuracy() float64 { return ratio(s.Examples()-s.Errors(), s.Examples()) }

// Quality returns the accuracy, or of a quantity the share of its variance that is explained.
func (s Score) Quality() float64 {
	if s.Residuals != nil {
		return s.Residuals.R2()
	}
	return s.Accuracy()
}

// Precision returns the share of accepted examples that are positive, or 0 if none is accepted.
func (s Score) Precision() float64 {
	return s.ofPositive(func(c Counts) float64 { return ratio(c.TP, c.TP+c.FP) })
}

// Recall returns the share of positive examples that are accepted, or 0 if there is none.
func (s Score) Recall() float64 { return s.ofPositive(recall) }

// F1 returns the harmonic mean of precision and recall.
func (s Score) F1() float64 {
	return s.ofPositive(func(c Counts) float64 { return ratio(2*c.TP, 2*c.TP+c.FP+c.FN) })
}

// BalancedAccuracy returns the mean recall of the labels that occur.
func (s Score) BalancedAccuracy() float64 { return s.mean(recall) }

func recall(c Counts) float64 { return ratio(c.TP, c.TP+c.FN) }

func (s Score) ofPositive(measure func(Counts) float64) float64 {
	if len(s.Labels) == 2 {
		return measure(s.Counts(int(positive)))
	}
	return s.mean(measure)
}

func (s Score) mean(measure func(Counts) float64) float64 {
	sum, n := 0.0, 0
	for label := range s.Labels {
		if c := s.Counts(label); c.TP+c.FN > 0 {
			sum, n = sum+measure(c), n+1
		}
	}
	return sum / math.Max(1, float64(n))
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }
