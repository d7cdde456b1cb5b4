// Package ballot turns a sample into whole-number votes, for the learners that
// prove their answers optimal and so cannot afford rounding.
package ballot

import (
	"math"

	"folearn/erm/learn"
	"folearn/structure"
)

// Votes holds the cost of rejecting some examples, and of accepting them.
type Votes struct{ For, Against int64 }

// Plus returns the votes of both sets of examples.
func (v Votes) Plus(w Votes) Votes { return Votes{v.For + w.For, v.Against + w.Against} }

// Cost returns the cost of giving all the examples the better label.
func (v Votes) Cost() int64 { return min(v.For, v.Against) }

// CostOf returns the cost of giving all the examples one label.
func (v Votes) CostOf(accept bool) int64 {
	if accept {
		return v.Against
	}
	return v.For
}

// Point is a distinct tuple. Its votes are net, so just one of them is not 0.
type Point struct {
	Tuple []structure.Element
	Votes
}

// Choice is a tuple of parameters and its cost.
type Choice struct {
	Params []structure.Element
	Cost   int64
}

// Box is a sample in which repeated tuples are merged and contradictions cancel.
type Box struct {
	Points      []Point
	unavoidable int64 // the cost that cancelled
	light       int64 // the weight of the cheaper kind of error
	heavy       int64
	examples    int
}

// New counts the votes of a sample.
func New(sample learn.Sample, cost learn.Cost) *Box {
	falsePositive, falseNegative := WholeWeights(cost)
	b := &Box{light: min(falsePositive, falseNegative), heavy: max(falsePositive, falseNegative), examples: sample.Len()}
	index := make(map[string]int, sample.Len())
	var points []Point
	for i, positive := range sample.Positive {
		key := learn.Key(sample.Tuple(i))
		at, ok := index[key]
		if !ok {
			at, index[key] = len(points), len(points)
			points = append(points, Point{Tuple: sample.Tuple(i)})
		}
		if positive {
			points[at].For += falseNegative
		} else {
			points[at].Against += falsePositive
		}
	}
	for _, p := range points {
		cancelled := p.Cost()
		b.unavoidable += cancelled
		if p.For != p.Against {
			b.Points = append(b.Points, Point{p.Tuple, Votes{p.For - cancelled, p.Against - cancelled}})
		}
	}
	return b
}

// WholeWeights returns whole numbers in the ratio of the two weights: exactly
// so if that is a fraction of numbers up to a million, and else to six digits.
func WholeWeights(cost learn.Cost) (falsePositive, falseNegative int64) {
	fp, fn := cost.Weights()
	ratio := min(fp, fn) / max(fp, fn)
	heavy := 1.0
	isWhole := func(x float64) bool { return math.Abs(x-math.Round(x)) <= 1e-12*x }
	for heavy < 1e6 && !isWhole(heavy*ratio) {
		heavy++
	}
	light := int64(math.Round(heavy * ratio))
	if ratio > 0 {
		light = max(light, 1)
	}
	if fp < fn {
		return light, int64(heavy)
	}
	return int64(heavy), light
}

// Tuples returns the tuples of the points, one after another.
func (b *Box) Tuples() (elements []structure.Element) {
	for _, p := range b.Points {
		elements = append(elements, p.Tuple...)
	}
	return elements
}

// CostOf returns the net cost of giving each point its label.
func (b *Box) CostOf(accepted []bool) (cost int64) {
	for i, p := range b.Points {
		cost += p.CostOf(accepted[i])
	}
	return cost
}

// Slack returns the cost of an error rate of epsilon, in the cheaper kind of error.
func (b *Box) Slack(epsilon float64) int64 {
	return int64(epsilon * float64(b.examples) * float64(b.light))
}

// Unavoidable returns the cost of the contradictions, which a net cost leaves out.
func (b *Box) Unavoidable() int64 { return b.unavoidable }

// Floor returns the fewest errors that a net cost can stand for.
func (b *Box) Floor(cost int64) int {
	return int((b.unavoidable + max(cost, 0) + b.heavy - 1) / b.heavy)
}

// Errors returns the errors that a net cost stands for, or -1 if that depends
// on their kind.
func (b *Box) Errors(cost int64) int {
	if b.light != b.heavy {
		return -1
	}
	return b.Floor(cost)
}
