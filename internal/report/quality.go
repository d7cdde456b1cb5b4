package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"folearn/erm"
)

// mostMixUps is how many kinds of error are named among several labels.
const mostMixUps = 5

// A share is some examples among others.
type share struct{ Part, Whole int }

func (s share) Value() float64 { return float64(s.Part) / float64(max(1, s.Whole)) }

// percent rounds, but never to all or to none.
func percent(value float64) string {
	if value > 0 && value < 1 {
		value = min(max(value, 0.001), 0.999)
	}
	return fmt.Sprintf("%.1f%%", 100*value)
}

func number(n int) string { return humanize.Comma(int64(n)) }

// rounded keeps three digits.
func rounded(value float64) string {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64) // it was just printed
	return humanize.Commaf(short)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// quality says how a model does on held-out examples, or on its training examples if there are none.
type quality struct {
	IsHeldOut bool
	// Unlisted says that only positives were given, so that the negatives are presumed.
	Unlisted bool

	Right, Baseline, Training share
	BaselineLabel             string
	Labels                    []labelQuality
	MixUps                    []mixUp

	// Residuals is nil unless the model predicts a number. Then it stands in for all the shares.
	Residuals *erm.Residuals

	Folds       int
	Least, Most float64 // of the folds' accuracies
}

type labelQuality struct {
	Label string
	// Found is among the examples that have the label, and Right among those that are given it.
	Found, Right share
}

type mixUp struct {
	Label, Predicted string
	Count            int
}

func rightOf(s erm.Score) share { return share{s.Examples() - s.Errors(), s.Examples()} }

func qualityOf(r *erm.Result) quality {
	s := *cmp.Or(r.Test, &r.Train)
	q := quality{
		IsHeldOut: r.Test != nil, Unlisted: r.Unlisted, Folds: len(r.Folds), Least: 1,
		Right: rightOf(s), Training: rightOf(r.Train), Residuals: s.Residuals,
		Baseline: share{s.Examples() - s.BaselineErrors, s.Examples()}, BaselineLabel: s.BaselineLabel,
	}
	if q.Residuals != nil {
		return q
	}
	for i, label := range slices.Backward(s.Labels) { // the positive one first
		if c := s.Counts(i); c.TP+c.FN+c.FP > 0 {
			q.Labels = append(q.Labels, labelQuality{label, share{c.TP, c.TP + c.FN}, share{c.TP, c.TP + c.FP}})
		}
		for j, n := range s.Confusion[i] {
			if i != j && n > 0 && len(s.Labels) > 2 {
				q.MixUps = append(q.MixUps, mixUp{label, s.Labels[j], n})
			}
		}
	}
	slices.SortStableFunc(q.MixUps, func(a, b mixUp) int { return b.Count - a.Count })
	q.MixUps = q.MixUps[:min(len(q.MixUps), mostMixUps)]
	for _, f := range r.Folds {
		q.Least, q.Most = min(q.Least, f.Score.Accuracy()), max(q.Most, f.Score.Accuracy())
	}
	return q
}

// BeatsBaseline reports whether the model errs less than the commonest label, or the mean, does.
func (q quality) BeatsBaseline() bool {
	if q.Residuals != nil {
		return q.Residuals.Squares < q.Residuals.BaselineSquares
	}
	return q.Right.Part > q.Baseline.Part
}

// WorstRMSE is the error that fills a bar.
func (q quality) WorstRMSE() float64 { return max(q.Residuals.RMSE(), q.Residuals.Baseline().RMSE()) }
