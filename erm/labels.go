package erm

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/input"
)

// MaxLabels is the greatest number of different labels that Fit accepts.
const MaxLabels = 100

// class is the index of a label. Of two labels, the positive one is 1.
type class uint8

const (
	negative class = 0
	positive class = 1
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
	l.elements, l.classes = append(l.elements, tuple...), append(l.classes, negative)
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
		part.elements, part.classes = append(part.elements, l.tuple(i)...), append(part.classes, c)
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

// A tally is a label and how many examples have it.
type tally struct {
	label string
	count int
}

// countLabels returns the different labels, the most frequent first.
func countLabels(x *input.Examples) ([]tally, error) {
	var tallies []tally
	index := map[string]int{}
	for _, label := range x.Labels {
		i, seen := index[label]
		switch {
		case seen:
			tallies[i].count++
		case label == "":
		case len(tallies) == MaxLabels:
			return nil, fmt.Errorf("%s more than %d different labels, such as %q and %q: "+
				"a label is a class or a number, not a name", subject(x), MaxLabels, tallies[0].label, label)
		default:
			index[label] = len(tallies)
			tallies = append(tallies, tally{label, 1})
		}
	}
	slices.SortFunc(tallies, func(a, b tally) int { return cmp.Or(b.count-a.count, cmp.Compare(a.label, b.label)) })
	return tallies, nil
}

// subject starts a message about the examples.
func subject(x *input.Examples) string {
	if x.Path == "" {
		return "the examples have"
	}
	return x.Path + " has"
}

// areYesAndNo reports whether the labels are all spellings of two truth values.
// The three labels -1, 0, 1, or f, n, y, are not.
func areYesAndNo(tallies []tally) bool {
	return delimited.AreTruths(lists.Map(tallies, func(t tally) string { return t.label }))
}

// asWord reads a label as yes or no. A lone letter beside other labels, such as F beside M, is neither.
func asWord(label string) (value, ok bool) {
	if len(label) == 1 && unicode.IsLetter(rune(label[0])) {
		return false, false
	}
	return delimited.Truth(label)
}

// chooseLabels returns the labels by class. Class 0 is the default label, and
// rules are learned from the last class down: the rarest first. Of two labels,
// one that reads as yes is positive.
func chooseLabels(tallies []tally, keepSpelling bool) []string {
	var labels []string
	for _, t := range tallies {
		labels = append(labels, t.label)
	}
	switch {
	case len(tallies) == 0 || areYesAndNo(tallies):
		pair := []string{"false", "true"}
		for _, label := range slices.Backward(labels) {
			if keepSpelling {
				pair[truthClass(label)] = label
			}
		}
		return pair
	case len(labels) == 1:
		return []string{"not " + labels[0], labels[0]}
	case len(labels) == 2:
		yes, _ := asWord(labels[0])
		if value, ok := asWord(labels[1]); yes || ok && !value {
			slices.Reverse(labels)
		}
	}
	return labels
}

func truthClass(label string) class {
	if yes, _ := delimited.Truth(label); yes {
		return positive
	}
	return negative
}

// classOf finds a label among labels, also in another spelling of yes or no.
func classOf(labels []string, label string) (class, bool) {
	if i := slices.Index(labels, label); i >= 0 {
		return class(i), true
	}
	_, isTruth := delimited.Truth(label)
	if isTruth && len(labels) == 2 && areYesAndNo([]tally{{label: labels[0]}, {label: labels[1]}}) {
		return truthClass(label), true
	}
	return 0, false
}

// resolve finds the examples' elements in s and their labels among labels, to
// which it adds any new one if there are more than two. It skips examples
// without a label, unless none has one: then all are positive.
func resolve(s *structure.Structure, x *input.Examples, labels *[]string) (*structure.Structure, labelled, error) {
	if len(x.Names) == 0 {
		return nil, labelled{}, fmt.Errorf("%s no example", subject(x))
	}
	x, dates, err := x.SplitDates(s)
	if err != nil {
		return nil, labelled{}, err
	}
	s, elements, err := x.Resolve(s)
	if err != nil {
		return nil, labelled{}, err
	}
	n := len(elements) / x.Arity
	all := labelled{arity: x.Arity, elements: elements, classes: slices.Repeat([]class{positive}, n), lines: x.Lines}
	all.dates, all.dateColumn = dates.Times, dates.Column
	if isQuantity(*labels) {
		all.classes, all.quantities = make([]class, n), make([]float64, n)
	}
	var kept []int
	for i, label := range x.Labels {
		if label == "" {
			continue
		}
		if all.quantities != nil {
			value, ok := parseQuantity(label)
			if !ok {
				return nil, labelled{}, option.Errorf("%s: the quantity %q is no number; "+
					"{Labels classes} takes each value for a class", x.Where(i), label)
			}
			all.quantities[i], kept = value, append(kept, i)
			continue
		}
		c, ok := classOf(*labels, label)
		if !ok && (len(*labels) == 2 || len(*labels) >= 2*MaxLabels) {
			return nil, labelled{}, fmt.Errorf("%s: the label %q is none of the model's: %s",
				x.Where(i), label, strings.Join(*labels, ", "))
		}
		if !ok {
			c, *labels = class(len(*labels)), append(*labels, label)
		}
		all.classes[i], kept = c, append(kept, i)
	}
	if len(kept) == 0 && all.quantities != nil {
		return nil, labelled{}, fmt.Errorf("%s no example with a quantity", subject(x))
	}
	if len(kept) == 0 || len(kept) == n {
		return s, all, nil
	}
	part := all.filter(func(i int) bool { return x.Labels[i] != "" })
	part.source = kept
	return s, part, nil
}

func (t *task) resolveTraining(x *input.Examples) (train labelled, err error) {
	if x, err = t.Condition.label(x); err != nil {
		return train, err
	}
	if t.labels, err = t.labelsOf(x); err != nil {
		return train, err
	}
	if t.structure, train, err = resolve(t.structure, x, &t.labels); err != nil {
		return train, err
	}
	if skipped := len(x.Labels) - train.len(); skipped > 0 {
		t.notef("Examples with no label were left out: %d.", skipped)
	}
	if t.FoldOf != nil {
		t.FoldOf, err = foldsOfKept(t.FoldOf, len(x.Names)/x.Arity, train.source)
	}
	return train, err
}

// labelsOf returns the labels by class, or quantityLabels.
func (t *task) labelsOf(x *input.Examples) ([]string, error) {
	if t.Labels == Quantity || t.Labels == Guess && looksLikeQuantity(x) {
		return quantityLabels, nil
	}
	tallies, err := countLabels(x)
	if err == nil && t.Condition != "" && len(tallies) == 1 {
		return nil, fmt.Errorf("%s %s is %s of every example", t.Input.Target, t.Condition, tallies[0].label)
	}
	return chooseLabels(tallies, t.Input.Target != ""), err
}

// resolveTest checks the test examples before any time goes into learning.
func (t *task) resolveTest(x *input.Examples, arity int) (test labelled, err error) {
	if x, err = t.Condition.label(x); err != nil {
		return test, err
	}
	t.testLabels = slices.Clone(t.labels)
	t.testStructure, test, err = resolve(cmp.Or(t.TestStructure, t.structure), x, &t.testLabels)
	if err == nil && test.arity != arity {
		return test, fmt.Errorf("%s tuples of length %d, and the training examples have length %d",
			subject(x), test.arity, arity)
	}
	return test, err
}
