package erm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"folearn/internal/erm/asof"
	"folearn/internal/option"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/input"
)

// chooseCutoff settles the examples' as-of time, if they have one.
func (t *task) chooseCutoff(train labelled) error {
	choice := t.AsOf
	if train.dates != nil && strings.EqualFold(choice, train.dateColumn) {
		choice = asof.Automatic
	}
	examples := asof.Examples{
		Arity: train.arity, Tuples: train.elements, Dated: train.dates != nil, Needed: t.TestAfter != "",
	}
	cutoff, err := asof.Choose(t.structure, examples, choice)
	if ambiguous, ok := errors.AsType[*asof.AmbiguousError](err); ok {
		return option.Errorf("%w; choose one with {AsOf %s}, or let examples see the future with {AsOf none}",
			err, ambiguous.Columns[0])
	}
	labelsNeedTimes := t.KnownLabels && cutoff != nil && cutoff.Date == ""
	switch {
	case err != nil:
		return err
	case cutoff == nil && (t.TestAfter != "" || t.Horizon != nil):
		return input.OptionErrorf("{TestAfter} and {Horizon} need the time of each example; " +
			"name its column with {AsOf}")
	case cutoff == nil:
		return nil
	case cutoff.Date != "" && t.Horizon != nil:
		return input.OptionErrorf("{Horizon} has no effect where {AsOf} is one date for all examples")
	case labelsNeedTimes && (cutoff.Column == "" || train.arity > 1):
		return input.OptionErrorf("{KnownLabels} needs each example to be a row with its own date")
	case labelsNeedTimes && t.Horizon == nil:
		return input.OptionErrorf("{KnownLabels} needs to know when a label becomes known: " +
			"give {Horizon}, the number of days after its example's time")
	}
	if t.Horizon != nil {
		cutoff.Horizon = *t.Horizon
	}
	t.base.Cutoff = cutoff
	return t.recomputeStored()
}

// recomputeStored hides the relations of an index that were computed from something dated.
func (t *task) recomputeStored() (err error) {
	m := &t.base
	dated := m.Cutoff.Dated(m.Schema, m.Definitions)
	for _, d := range m.Definitions {
		if slices.Contains(dated, d.Name) && slices.Contains(m.Stored, d.String()) {
			m.Stored = slices.DeleteFunc(slices.Clone(m.Stored), func(text string) bool { return text == d.String() })
			if t.structure, err = t.structure.Without(signature(d.Name, len(d.Vars))); err != nil {
				return err
			}
		}
	}
	return nil
}

// withTimes returns those of the examples that have a time, with it as their date.
func (t *task) withTimes(s *structure.Structure, examples labelled) (labelled, error) {
	m := &t.base
	if m.Cutoff == nil || examples.len() == 0 {
		examples.dates = nil
		return examples, nil
	}
	timeOf, err := m.Cutoff.Times(s)
	switch {
	case err != nil:
		return examples, err
	case timeOf == nil && examples.dates == nil:
		return examples, errors.New("the test examples have no column of dates, as the training examples do")
	case timeOf == nil:
		random, given := rand.New(rand.NewPCG(t.Seed, 4)), len(examples.dates)
		for len(examples.dates) < examples.len() { // a drawn negative
			examples.dates = append(examples.dates, examples.dates[random.IntN(given)])
		}
		return examples, nil
	}
	examples.dates = make([]int64, examples.len())
	hasTime := make([]bool, examples.len())
	for i := range hasTime {
		examples.dates[i], hasTime[i] = timeOf(examples.tuple(i)[0])
	}
	if !slices.Contains(hasTime, false) {
		return examples, nil
	}
	timed := examples.filter(func(i int) bool { return hasTime[i] })
	if timed.len() == 0 {
		return timed, fmt.Errorf("no example has a date in %s", m.AsOf())
	}
	if t.FoldOf != nil {
		return timed, fmt.Errorf("%s has no date in %s, and so can be in no fold",
			s.Name(examples.tuple(slices.Index(hasTime, false))[0]), m.AsOf())
	}
	t.notef("Examples with no date in %s were left out: %d.", m.AsOf(), examples.len()-timed.len())
	return timed, nil
}

// settleTimes gives the examples their times, and holds out those from Options.TestAfter on.
func (t *task) settleTimes(train, test *labelled) (err error) {
	if *train, err = t.withTimes(t.structure, *train); err != nil {
		return err
	}
	if *test, err = t.withTimes(t.testStructure, *test); err != nil || t.base.Cutoff == nil {
		return err
	}
	t.noteCutoff(*train)
	if t.TestAfter == "" {
		return nil
	}
	from, err := structure.ParseDate(t.TestAfter)
	if err != nil {
		return err
	}
	all, first, last := *train, slices.Min(train.dates), slices.Max(train.dates)
	*train, *test = t.foldFrom(all, from, last+1).split(all)
	if train.len() == 0 || test.len() == 0 {
		return fmt.Errorf("%s leaves no example to learn from or none to test on: their times run from %s to %s",
			t.TestAfter, structure.FormatDate(first), structure.FormatDate(last))
	}
	t.testStructure, t.testLabels = t.structure, t.labels
	return nil
}

func (t *task) noteCutoff(train labelled) {
	m := &t.base
	examples := asof.Examples{Arity: train.arity, Tuples: train.elements}
	rows, hidden, exact := m.Cutoff.Hidden(t.structure, m.Schema, examples, train.dates)
	note := fmt.Sprintf("Each example sees only what is dated before its time, %s.", m.AsOf())
	switch {
	case rows > 0 && exact:
		note += fmt.Sprintf(" That hid %s of the %s dated rows that the examples join.",
			humanize.Comma(int64(hidden)), humanize.Comma(int64(rows)))
	case rows > 0:
		note += fmt.Sprintf(" That hid about %.0f%% of the dated rows that the examples join, or some %s.",
			100*ratio(hidden, rows), humanize.Comma(int64(hidden)))
	}
	t.notef("%s", note)
	for _, table := range m.Cutoff.Tables {
		if table.MostUndated {
			t.notef("Most rows of %[1]s have no date, and are hidden, since they may be of the future. If they were "+
				"always there, say `time %[1]s()` in a schema file.", table.Name)
		}
	}
}

// foldFrom holds out the examples from one time until before another, and learns
// from those whose labels were known at the first.
func (t *task) foldFrom(examples labelled, from, until int64) (f fold) {
	for i, date := range examples.dates {
		switch {
		case from <= date && date < until:
			f.held = append(f.held, i)
		case date+int64(t.base.Cutoff.Horizon)*asof.Day >= from:
			f.unused = append(f.unused, i)
		}
	}
	return f
}

// foldsInTime cuts the examples into periods with about equally many. Each period but
// the first is a fold. It returns nil if all have one time.
func (t *task) foldsInTime(examples labelled) (folds []fold, err error) {
	dates := slices.Sorted(slices.Values(examples.dates))
	first, last := dates[0], dates[len(dates)-1]
	if first == last {
		return nil, nil
	}
	afterFirst, _ := slices.BinarySearch(dates, first+1)
	var starts []int64
	for k := 1; k <= t.Folds; k++ {
		starts = append(starts, dates[max(afterFirst, k*len(dates)/(t.Folds+1))])
	}
	starts = append(slices.Compact(starts), last+1)
	for k := range len(starts) - 1 {
		if f := t.foldFrom(examples, starts[k], starts[k+1]); len(f.held)+len(f.unused) < examples.len() {
			folds = append(folds, f)
		}
	}
	if folds == nil {
		return nil, errors.New("no label is known before the last fold begins; " +
			"the horizon is too long for these examples")
	}
	if len(folds) < t.Folds {
		t.notef("The examples' times allow only %d folds.", len(folds))
	}
	t.notef("Each fold learns from the past and is tested on the period after it. " +
		"The earliest examples are in no test.")
	return folds, nil
}

// defineInTime returns s with those definitions as relations that read something dated.
// Each holds of the examples that satisfy it at their own times.
func (t *task) defineInTime(ctx context.Context, s *structure.Structure, m *Model, dated []logic.Definition,
	train labelled) (*structure.Structure, error) {
	b := s.Extend()
	for _, d := range dated {
		if len(d.Vars) != train.arity || m.Cutoff.NeedsDates() {
			return nil, fmt.Errorf("the definition of %s reads dated rows, and so must be about the "+
				"examples themselves: rows with their own date, and no further argument", d.Name)
		}
		holds, err := m.holds(ctx, t.structure, logic.Atom{Relation: d.Name, Args: logic.Terms(m.Variables...)}, train)
		if err != nil {
			return nil, err
		}
		relation := b.Relation(d.Name, train.arity)
		for i := range holds {
			if holds[i] {
				relation.Add(train.tuple(i)...)
			}
		}
	}
	return b.Build()
}
