package erm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	labels := lists.Map(tallies, func(t tally) string { return t.label })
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
