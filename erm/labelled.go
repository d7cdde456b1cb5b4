package erm

import (
	"encoding/binary"
	"slices"

	"folearn/erm/learn"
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
	source     []int // each example's place in the file, if any was skipped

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
	for i, c := range l.classes {
		if !keep(i) {
			continue
		}
		kept, part.lines = append(kept, i), append(part.lines, l.line(i))
		part.elements = append(part.elements, l.tuple(i)...)
		part.classes = append(part.classes, c)
		if l.weights != nil {
			part.weights = append(part.weights, l.weights[i])
		}
		if l.quantities != nil {
			part.quantities = append(part.quantities, l.quantities[i])
		}
		if l.dates != nil {
			part.dates = append(part.dates, l.dates[i])
		}
	}
	part.view = l.view.Subset(kept)
	return part
}

// sample returns the examples as a task of telling class c from the rest.
func (l labelled) sample(c class) learn.Sample {
	isPositive := make([]bool, l.len())
	for i, actual := range l.classes {
		isPositive[i] = actual == c
	}
	return learn.Sample{Arity: l.arity, Elements: l.elements, Positive: isPositive, Weights: l.weights}
}

// commonest returns the class that most examples have.
func (l labelled) commonest() class {
	var weights [2 * MaxLabels]float64
	for i, c := range l.classes {
		weights[c] += l.weight(i)
	}
	return class(slices.Index(weights[:], slices.Max(weights[:])))
}

// baseline returns what is best predicted of an example that is not known: the commonest label, or the mean.
func (l labelled) baseline(labels []string) string {
	if l.quantities == nil {
		return labels[l.commonest()]
	}
	sum := 0.0
	for _, value := range l.quantities {
		sum += value
	}
	return FormatQuantity(sum / float64(l.len()))
}

// appendKey appends to buf what identifies the tuple in a map.
func appendKey(buf []byte, tuple []structure.Element) []byte {
	for _, e := range tuple {
		buf = binary.LittleEndian.AppendUint32(buf, uint32(e))
	}
	return buf
}
