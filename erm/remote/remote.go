// Package remote fits and applies models on a database that is read by local
// access: a dataset opened with load.Options.Local. It fetches the rows that the
// job needs, and proves for each formula that no other row can change its value.
//
// Each function also accepts a dataset that is whole, and then fetches nothing.
package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/internal/structure/postgres"
	"folearn/logic"
	"folearn/structure/load"
)

const (
	// The surroundings hold about rowsPerExample rows for each example, within these bounds.
	rowsPerExample, fewestRows, mostRows = 100, 100_000, 2_000_000
	// maxRefits is how often learning starts again on more rows before it takes all of them.
	maxRefits = 4
)

// errOutside says that a learned formula depends on rows that the learner did not have.
var errOutside = errors.New("the formula reaches beyond the fetched rows")

// Fit is [erm.Fit] on a dataset. The examples are the dataset's own, or come from
// its ReadExamples, as o.Test does.
//
// The default search gets the examples' surroundings. The other learners, and
// drawing negative examples, may depend on any row, and so fetch all.
func Fit(ctx context.Context, d *load.Dataset, examples *load.Examples, o erm.Options) (*erm.Result, error) {
	source := d.Remote()
	if source == nil {
		return erm.Fit(ctx, d.Structure, examples, o)
	}
	start, timeout := time.Now(), o.Timeout
	if examples != nil && examples == d.Examples {
		if err := d.FetchTarget(ctx, true); err != nil {
			return nil, err
		}
		examples = d.Examples
	}
	local, note, err := prepare(ctx, d, examples, o)
	for refits := 0; err == nil; refits++ {
		if refits == maxRefits {
			err = source.FetchAll(ctx)
		}
		if source.Whole() {
			local = o
			note = "All rows of the database were fetched, as the answer may depend on any of them."
		}
		if err = errors.Join(err, d.Refresh()); err != nil {
			break
		}
		local.TestStructure, d.Unlabelled = nil, nil
		if timeout > 0 {
			local.Timeout = max(1, timeout-time.Since(start))
		}
		var r *erm.Result
		if r, err = erm.Fit(ctx, d.Structure, examples, local); err == nil {
			r.Notes, r.Elapsed = append(r.Notes, note), time.Since(start)
			return r, nil
		} else if errors.Is(err, errOutside) {
			err = nil
		}
	}
	return nil, err
}

// prepare fetches what the learner is to see, and returns the options that keep it within that.
func prepare(
	ctx context.Context, d *load.Dataset, examples *load.Examples, o erm.Options,
) (erm.Options, string, error) {
	source := d.Remote()
	if examples == nil || examples.Len() == 0 {
		return o, "", nil // erm.Fit says what is wrong
	}
	oneLabel := !slices.ContainsFunc(examples.Labels, func(label string) bool { return label != examples.Labels[0] })
	isOtherLearner := o.Exact || o.Epsilon > 0 || o.Template != nil || o.Logic == learn.MSO
	if isOtherLearner || oneLabel {
		return o, "", source.FetchAll(ctx)
	}
	if err := chooseTime(ctx, d, examples, &o); err != nil {
		return o, "", err
	}
	given, err := scopeOf(ctx, d, learn.Variables(examples.Arity), examples, o.Test)
	if err != nil {
		return o, "", err
	}
	around, err := source.Surround(ctx, given.union(), min(max(rowsPerExample*examples.Len(), fewestRows), mostRows))
	if err != nil {
		return o, "", err
	}
	atHand := source.AtHand()
	for _, def := range o.Definitions { // the learner may use them of any row that it reaches
		if len(def.Vars) > 0 {
			use := logic.Atom{Relation: def.Name, Args: logic.Terms(def.Vars...)}
			if err := need(ctx, source, use, scope{def.Vars[0]: atHand}, o.Definitions); err != nil {
				return o, "", err
			}
		}
	}
	note := describe(source, around, o.Rank)
	o.Partial = &learn.Partial{Blocked: around.Blocked}
	if around.Radius >= 0 && (o.Rank == nil || *o.Rank > around.Radius) {
		o.Rank = &around.Radius
	}
	o.CheckFormula = func(f logic.Formula, definitions []logic.Definition) error {
		before, whole := source.Fetched(), source.Whole()
		err := need(context.WithoutCancel(ctx), source, f, given, definitions)
		if err == nil && (source.Fetched() > before || source.Whole() != whole) {
			return errOutside
		}
		return err
	}
	return o, note, nil
}

// describe says what the learner could not see.
func describe(source *postgres.Source, around postgres.Surroundings, rank *int) string {
	note := fmt.Sprintf("%d rows around the examples were fetched", source.Fetched())
	if around.Radius >= 0 && (rank == nil || *rank > around.Radius) {
		note += fmt.Sprintf(", enough for rank %d", around.Radius)
	}
	var joins []string
	for _, r := range source.Relations() {
		for index, table := range r.Tables {
			if slices.Contains(around.Blocked, r.Position(index)) {
				joins = append(joins, fmt.Sprintf("from %s through %s", table, r.Name))
			}
		}
	}
	if joins != nil {
		note += "; these joins lead to too many and were not tried: " + strings.Join(joins, ", ")
	}
	return note + "."
}

// scopeOf returns the rows that the tuples have for each variable.
func scopeOf(ctx context.Context, d *load.Dataset, vars []logic.Var, lists ...*load.Examples) (scope, error) {
	given := scope{}
	for _, tuples := range lists {
		if tuples == nil {
			continue
		}
		tuples, _, err := tuples.SplitDates(d.Structure)
		if err != nil {
			return nil, err
		}
		columns, err := d.Fetch(ctx, tuples)
		if err != nil {
			return nil, err
		}
		for i := range min(len(columns), len(vars)) {
			given[vars[i]] = given[vars[i]].Union(columns[i])
		}
	}
	return given, nil
}

// ForModel fetches what m needs to label the tuples, and refreshes d.Structure. With
// nil tuples it fetches what Model.PredictAll needs.
func ForModel(ctx context.Context, d *load.Dataset, m *erm.Model, tuples *load.Examples) error {
	source := d.Remote()
	if source == nil {
		return nil
	}
	if m.Cutoff != nil && tuples != nil {
		if err := leaveOutFuture(ctx, d, m.Cutoff, tuples); err != nil {
			return err
		}
	}
	cutoff, anyDay := m.Cutoff, *m
	if m.Cutoff.NeedsDates() {
		anyDay.Cutoff = m.Cutoff.On(0) // the rows that guards read are the same on any day
	}
	m, err := anyDay.WithGuards()
	if err != nil {
		return err
	}
	given, err := scopeOf(ctx, d, m.Variables, tuples)
	if err == nil && tuples == nil {
		err = addSorts(ctx, source, m, given)
	}
	if err == nil && tuples == nil && cutoff != nil && !source.Whole() {
		err = fetchReferred(ctx, source, given[m.Variables[0]]) // one of them may hold the time
	}
	for _, f := range m.Formulas() {
		if err == nil && !source.Whole() {
			err = need(ctx, source, f, given, m.Definitions)
		}
	}
	if err == nil {
		err = d.Refresh()
	}
	if err == nil {
		d.Structure, err = m.Prepare(d.Structure)
	}
	return err
}

// addSorts lets each variable range over the tables of its sort.
func addSorts(ctx context.Context, source *postgres.Source, m *erm.Model, given scope) error {
	if m.Sorts == nil {
		return source.FetchAll(ctx)
	}
	for i, sort := range m.Sorts {
		tables := 0
		for _, p := range sort {
			if t := source.Schema().Table(p.Relation); t != nil && p.Arity == 1 && !t.Link {
				rows, err := source.Table(ctx, t.Name)
				if err != nil {
					return err
				}
				given[m.Variables[i]], tables = given[m.Variables[i]].Union(rows), tables+1
			}
		}
		if tables == 0 {
			return source.FetchAll(ctx)
		}
	}
	return nil
}

// ForFormula fetches what is needed to find all tuples that satisfy f, and refreshes d.Structure.
func ForFormula(ctx context.Context, d *load.Dataset, f logic.Formula, definitions ...logic.Definition) error {
	source := d.Remote()
	if source == nil {
		return nil
	}
	if err := need(ctx, source, f, scope{}, definitions); err != nil {
		return err
	}
	return d.Refresh()
}
