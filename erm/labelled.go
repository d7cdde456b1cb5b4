package erm

import (
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/structure"
)

// labelled is a list of tuples with their classes.
type labelled struct {
	arity    int
	elements []structure.Element // the tuples, one after another
	classes  []class
	// quantities, if not nil, are what the examples have in place of labels.
	quantities []float64
	lines      []int // in the file; drawn examples, which come last, have none

	// weights says for how many tuples each example stands. It is nil unless negatives were drawn.
	weights []float64
	// dates are the examples' as-of times, if they have any.
	dates      []int64
	dateColumn string // the header above them, if they stood in the file
	view       *learn.View
}

func (l labelled) len() int { return len(l.classes) }

func (l labelled) tuple(i int) []structure.Element { return l.elements[i*l.arity : (i+1)*l.arity] }

func (l labelled) line(i int) int {
	if i < len(l.lines) {
		return l.lines[i]
	}
	return 0
}

func (l labelled) weight(i int) float64 {
	if l.weights == nil {
		return 1
	}
	return l.weights[i]
}

func (l *labelled) addDrawn(tuple []structure.Element, weight float64) {
	l.elements = append(l.elements, tuple...)
	l.classes = append(l.classes, negative)
	l.weights = append(l.weights, weight)
}

// distinct returns the elements in a column, in ascending order.
func (l labelled) distinct(column int) []structure.Element {
	elements := make([]structure.Element, l.len())
	for i := range elements {
		elements[i] = l.tuple(i)[column]
	}
	slices.Sort(elements)
	return slices.Compact(elements)
}

// filter returns the examples whose index keep accepts.
func (l labelled) filter(keep func(i int) bool) labelled {
	part := labelled{arity: l.arity, dateColumn: l.dateColumn}
	var kept []int
	for i := range l.len() {
		if keep(i) {
			kept, part.elements = append(kept, i), append(part.elements, l.tuple(i)...)
		}
	}
	part.classes, part.quantities = pick(l.classes, kept), pick(l.quantities, kept)
	part.weights, part.dates = pick(l.weights, kept), pick(l.dates, kept)
	part.lines, part.view = lists.Map(kept, l.line), l.view.Subset(kept)
	return part
}

// pick returns the items with the given indexes, or nil if there are no items.
func pick[T any](items []T, indexes []int) []T {
	if items == nil {
		return nil
	}
	return lists.Map(indexes, func(i int) T { return items[i] })
}

// misclassified returns the indexes of the examples that do not have the predicted class.
func (l labelled) misclassified(predicted []class) (wrong []int) {
	for i, c := range l.classes {
		if c != predicted[i] {
			wrong = append(wrong, i)
		}
	}
	return wrong
}

// putInto makes p the problem of telling class c from the rest.
func (l labelled) putInto(p *learn.Problem, c class) {
	isPositive := lists.Map(l.classes, func(actual class) bool { return actual == c })
	p.Sample = learn.Sample{Arity: l.arity, Elements: l.elements, Positive: isPositive, Weights: l.weights}
	p.View, p.Unlisted = l.view, l.weights != nil
}

// areMirrored reports whether the examples are pairs that are all listed both ways, with one label.
func (l labelled) areMirrored() bool {
	if l.arity != 2 {
		return false
	}
	type labelledPair struct {
		first, second structure.Element
		class         class
	}
	listed := map[labelledPair]bool{}
	for i, c := range l.classes {
		listed[labelledPair{l.tuple(i)[0], l.tuple(i)[1], c}] = true
	}
	for pair := range listed {
		if !listed[labelledPair{pair.second, pair.first, pair.class}] {
			return false
		}
	}
	return true
}

// baseline returns what is best predicted of an example that is not known: the commonest label, or the mean.
func (l labelled) baseline(labels []string) string {
	if l.quantities == nil {
		weights := make([]float64, len(labels))
		for i, c := range l.classes {
			weights[c] += l.weight(i)
		}
		return labels[slices.Index(weights, slices.Max(weights))]
	}
	sum := 0.0
	for _, value := range l.quantities {
		sum += value
	}
	return FormatQuantity(sum / float64(l.len()))
}
