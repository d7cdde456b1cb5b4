// Package objective turns what a formula says of the examples into bits: the length of
// the labels for someone who has the formula. The default search minimises that, plus the
// bits of the formula itself.
package objective

import (
	"math"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
)

// Tally holds the sufficient statistics of a formula.
type Tally struct {
	FalsePositives, FalseNegatives int
	// Accepted is the weight of the accepted examples, where examples have weights.
	Accepted float64
}

// Errors returns the number of errors.
func (t Tally) Errors() int { return t.FalsePositives + t.FalseNegatives }

// Objective judges formulas by the labels of a sample.
type Objective struct {
	Positive             bitset.Set
	Positives, Negatives int
	// FalsePositive and FalseNegative weigh the errors. They average 1 over the examples.
	FalsePositive, FalseNegative float64
	// IsEstimate is set if the negatives were drawn from more tuples, which no later check will see.
	IsEstimate bool

	weights []float64 // nil unless the negatives stand for all unlisted tuples
	weight  float64
}

// New returns the objective of a problem.
func New(p *learn.Problem) *Objective {
	o := &Objective{Positive: bitset.Of(p.Sample.Positive)}
	o.Positives = o.Positive.Count()
	o.Negatives = p.Sample.Len() - o.Positives
	falsePositive, falseNegative := p.Cost.Weights()
	mean := (falsePositive*float64(o.Negatives) + falseNegative*float64(o.Positives)) / float64(p.Sample.Len())
	o.FalsePositive, o.FalseNegative = falsePositive/mean, falseNegative/mean
	if p.Unlisted {
		for i := range p.Sample.Len() {
			weight := 1.0
			if p.Sample.Weights != nil {
				weight = p.Sample.Weights[i]
			}
			o.weights = append(o.weights, weight)
			o.weight += weight
			o.IsEstimate = o.IsEstimate || weight > 1
		}
	}
	return o
}

// Tally counts the errors of a formula that accepts the given examples.
func (o *Objective) Tally(accepted bitset.Set) Tally {
	truePositives := accepted.Common(o.Positive)
	t := Tally{FalsePositives: accepted.Count() - truePositives, FalseNegatives: o.Positives - truePositives}
	if o.weights != nil {
		for example := range accepted.All {
			t.Accepted += o.weights[example]
		}
	}
	return t
}

// Loss returns the weight of the errors.
func (o *Objective) Loss(t Tally) float64 {
	return o.FalsePositive*float64(t.FalsePositives) + o.FalseNegative*float64(t.FalseNegatives)
}

// Bits returns the length of the labels, given the formula, with the prior on the rate of noise.
func (o *Objective) Bits(t Tally) float64 { return o.ListBits(t) + o.PriorBits(t) }

// ListBits returns the length of a list of the errors: how many, and which. Where only
// positives were given, it is the length of the list of those.
func (o *Objective) ListBits(t Tally) float64 {
	if o.weights != nil {
		return o.positivesBits(t)
	}
	return o.errorListBits(t)
}

// Evidence returns the bits that the examples show one formula to save over another. A drawn
// negative may weigh as much as many tuples, but it is no more evidence than one.
func (o *Objective) Evidence(better, worse Tally) float64 {
	saved := o.ListBits(worse) - o.ListBits(better)
	if o.IsEstimate {
		return min(saved, o.errorListBits(worse)-o.errorListBits(better))
	}
	return saved
}

func (o *Objective) errorListBits(t Tally) float64 {
	n, loss := float64(o.Positives+o.Negatives), o.Loss(t)
	// Beyond half of the examples the length must keep growing.
	listed := min(loss, n/2)
	return log2Choose(n, listed) + math.Log2(1+listed) + loss - listed
}

// PriorBits is the part of Bits that the prior on the rate of noise gives: little noise is
// likelier than much. It matters where examples are few and each error says little.
func (o *Objective) PriorBits(t Tally) float64 {
	if o.weights != nil {
		return 0
	}
	return o.Loss(t) * min(1, tuning.NoiseBits/float64(o.Positives+o.Negatives))
}

// Constant returns the tally of the better of true and false.
func (o *Objective) Constant() Tally {
	none, all := Tally{FalseNegatives: o.Positives}, Tally{FalsePositives: o.Negatives, Accepted: o.weight}
	if o.Bits(all) < o.Bits(none) {
		return all
	}
	return none
}

// ErrorBits returns about what it would save to fix one more error.
func (o *Objective) ErrorBits(t Tally) float64 {
	return math.Log2(max(1.5, float64(o.Positives+o.Negatives)/(o.Loss(t)+1)-1)) +
		min(1, tuning.NoiseBits/float64(o.Positives+o.Negatives))
}

// SideBits returns the length of the labels if the accepted and the rejected examples each
// have their own rate of positives. It credits a formula that only makes a label likelier.
func (o *Objective) SideBits(t Tally) float64 {
	if o.weights != nil {
		return o.positivesBits(t)
	}
	accepted := float64(o.Positives - t.FalseNegatives + t.FalsePositives)
	rejected := float64(o.Positives+o.Negatives) - accepted
	if float64(o.Positives-t.FalseNegatives)*rejected < float64(t.FalseNegatives)*accepted {
		return o.SideBits(Tally{FalseNegatives: o.Positives}) + 1 // it points the wrong way
	}
	return log2Choose(accepted, float64(t.FalsePositives)) + log2Choose(rejected, float64(t.FalseNegatives)) +
		math.Log2(1+min(accepted, rejected))
}

// positivesBits is the length of the list of positives, where an unlisted tuple is unknown. Each
// positive is one of the accepted tuples, or of the rejected ones. So a formula does best
// that is as narrow as it can be and still covers them.
func (o *Objective) positivesBits(t Tally) float64 {
	all, missed := float64(o.Positives), float64(t.FalseNegatives)
	covered := all - missed
	if t.FalsePositives > 0 {
		// A few negatives stand for many tuples, so their weight is uncertain. Count one more.
		t.Accepted += (t.Accepted - covered) / float64(t.FalsePositives+1)
	}
	accepted := min(t.Accepted, o.weight)
	rejected := max(o.weight-accepted, missed)
	if covered == 0 || covered*rejected <= missed*accepted {
		return log2Choose(o.weight, all) + missed/all // of the two constants, true is the one that covers them
	}
	return log2Choose(accepted, covered) + log2Choose(rejected, missed) + math.Log2(1+missed)
}

func log2Choose(n, k float64) float64 {
	a, _ := math.Lgamma(n + 1)
	b, _ := math.Lgamma(k + 1)
	c, _ := math.Lgamma(n - k + 1)
	return (a - b - c) / math.Ln2
}
