package erm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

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

// labelsByFrequency returns the different labels, the most frequent first.
func labelsByFrequency(x *input.Examples) (labels []string, err error) {
	counts := map[string]int{}
	for _, label := range x.Labels {
		if label != "" && counts[label] == 0 {
			labels = append(labels, label)
		}
		if len(labels) > MaxLabels {
			return nil, fmt.Errorf("%s more than %d different labels, such as %q and %q: "+
				"a label is a class or a number, not a name", subject(x), MaxLabels, labels[0], label)
		}
		counts[label]++
	}
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return labels, nil
}

// subject starts a message about the examples.
func subject(x *input.Examples) string {
	if x.Path == "" {
		return "the examples have"
	}
	return x.Path + " has"
}

// asWord reads a label as yes or no. A lone letter beside other labels, such as F beside M, is neither.
func asWord(label string) (value, ok bool) {
	if len(label) == 1 && unicode.IsLetter(rune(label[0])) {
		return false, false
	}
	return delimited.Truth(label)
}

// chooseLabels takes the labels by frequency, and returns them by class. Class 0 is the default label.
// Of two labels, one that reads as yes is positive, and otherwise the rarer.
func chooseLabels(labels []string, keepSpelling bool) []string {
	switch {
	case len(labels) == 0 || delimited.AreTruths(labels):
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
	if isTruth && len(labels) == 2 && delimited.AreTruths(labels) {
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
	for i, label := range x.Labels {
		if label == "" {
			continue
		}
		if err := all.setLabel(i, label, labels); err != nil {
			return nil, labelled{}, fmt.Errorf("%s: %w", x.Where(i), err)
		}
	}
	hasLabels := slices.ContainsFunc(x.Labels, func(label string) bool { return label != "" })
	switch {
	case !hasLabels && all.quantities != nil:
		return nil, labelled{}, fmt.Errorf("%s no example with a quantity", subject(x))
	case hasLabels && slices.Contains(x.Labels, ""):
		all = all.filter(func(i int) bool { return x.Labels[i] != "" })
	}
	return s, all, nil
}

// setLabel gives example i its class or its quantity. If there are more than two labels, it adds a new one to them.
func (l labelled) setLabel(i int, label string, labels *[]string) error {
	var ok bool
	if l.quantities != nil {
		l.quantities[i], ok = parseQuantity(label)
		if !ok {
			return option.Errorf("the quantity %q is no number; {Labels classes} takes each value for a class", label)
		}
		return nil
	}
	l.classes[i], ok = classOf(*labels, label)
	switch {
	case ok:
	case len(*labels) == 2 || len(*labels) >= 2*MaxLabels:
		return fmt.Errorf("the label %q is none of the model's: %s", label, strings.Join(*labels, ", "))
	default:
		l.classes[i], *labels = class(len(*labels)), append(*labels, label)
	}
	return nil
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
		t.FoldOf, err = foldsOfLabelled(t.FoldOf, x, train.len())
	}
	return train, err
}

// labelsOf returns the labels by class, or quantityLabels.
func (t *task) labelsOf(x *input.Examples) ([]string, error) {
	if t.Labels == Quantity || t.Labels == Guess && looksLikeQuantity(x) {
		return quantityLabels, nil
	}
	labels, err := labelsByFrequency(x)
	if err == nil && t.Condition != "" && len(labels) == 1 {
		return nil, fmt.Errorf("%s %s is %s of every example", t.Input.Target, t.Condition, labels[0])
	}
	return chooseLabels(labels, t.Input.Target != ""), err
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
