package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/internal/erm/asof"
	"folearn/internal/structure/postgres"
	"folearn/structure"
	"folearn/structure/load"
	"folearn/structure/schema"
)

// The as-of time is chosen on so many examples, with so many rows around them.
const sampleExamples, sampleRows = 200, 20_000

// chooseTime settles o.AsOf on a few examples with their past and future, and lets
// the source leave out what no example can see.
func chooseTime(ctx context.Context, d *load.Dataset, examples *load.Examples, o *erm.Options) error {
	source := d.Remote()
	if o.AsOf == asof.None || !hasDates(source.Schema()) {
		return nil
	}
	undated, dates, err := examples.SplitDates(d.Structure)
	if err != nil {
		return err
	}
	few := &load.Examples{Arity: undated.Arity, Columns: undated.Columns, Path: undated.Path}
	few.Labels = make([]string, min(undated.Len(), sampleExamples))
	for k := range few.Len() {
		few.Names = append(few.Names, undated.Tuple(k*undated.Len()/few.Len())...)
	}
	given, err := scopeOf(ctx, d, learn.Variables(few.Arity), few)
	if err == nil {
		_, err = source.Surround(ctx, given.union(), sampleRows)
	}
	if err := errors.Join(err, d.Refresh()); err != nil {
		return err
	}
	s, tuples, err := few.Resolve(d.Structure)
	if err != nil {
		return err
	}
	choice := o.AsOf
	if choice == dates.Column {
		choice = asof.Automatic
	}
	sample := asof.Examples{Arity: few.Arity, Tuples: tuples, Dated: dates.Times != nil, Needed: o.TestAfter != ""}
	cutoff, err := asof.Choose(s, sample, choice)
	if err != nil || cutoff == nil {
		return nil // erm.Fit looks again, on more rows, and says what is wrong
	}
	o.AsOf = cmp.Or(o.AsOf, cutoff.Title(source.Schema()))
	return leaveOutFuture(ctx, d, cutoff, examples, o.Test)
}

func hasDates(tables *schema.Schema) bool {
	return slices.ContainsFunc(tables.Tables, func(t *schema.Table) bool {
		return slices.ContainsFunc(t.Columns, func(c *schema.Column) bool {
			return c.Kind == schema.Date && c.Full != ""
		})
	})
}

// leaveOutFuture fetches the tuples' own rows, and makes further joins skip the rows that
// are dated after the latest of their times.
func leaveOutFuture(ctx context.Context, d *load.Dataset, cutoff *asof.Cutoff, tuples ...*load.Examples) error {
	source := d.Remote()
	own, err := scopeOf(ctx, d, learn.Variables(tuples[0].Arity), tuples...)
	if err == nil {
		err = fetchReferred(ctx, source, own.union())
	}
	if err := errors.Join(err, d.Refresh()); err != nil {
		return err
	}
	times, err := timesOf(d.Structure, cutoff, tuples)
	if err != nil || len(times) == 0 {
		return err
	}
	for _, t := range cutoff.Tables {
		var columns []string
		for _, name := range t.Time {
			if _, column := source.Schema().Attribute(name); column != nil {
				columns = append(columns, column.Name)
			}
		}
		if len(columns) > 0 && len(columns) == len(t.Time) {
			source.JoinOnlyBefore(t.Name, columns, time.UnixMicro(slices.Max(times)))
		}
	}
	return nil
}

// fetchReferred fetches the rows to which the given ones refer, which are in view whatever their dates.
func fetchReferred(ctx context.Context, source *postgres.Source, rows postgres.Rows) error {
	for range asof.LongestPath {
		reached := postgres.Rows{}
		for _, r := range source.Relations() {
			if !r.IsFunction(0) || len(rows[r.Tables[0]]) == 0 {
				continue
			}
			ends, err := source.Join(ctx, r, 0, rows, -1)
			if err != nil {
				return err
			}
			reached = reached.Union(ends[1])
		}
		rows = reached
	}
	return nil
}

// timesOf returns the times that the tuples bring or that their rows hold.
func timesOf(s *structure.Structure, cutoff *asof.Cutoff, lists []*load.Examples) (times []int64, err error) {
	timeOf, err := cutoff.Times(s)
	if err != nil {
		return nil, err
	}
	for _, tuples := range lists {
		if tuples == nil {
			continue
		}
		tuples, dates, err := tuples.SplitDates(s)
		if err != nil {
			return nil, err
		}
		_, elements, err := tuples.Resolve(s)
		if err != nil {
			return nil, err
		}
		times = append(times, dates.Times...)
		for i := 0; timeOf != nil && i < len(elements); i += tuples.Arity {
			if time, ok := timeOf(elements[i]); ok {
				times = append(times, time)
			}
		}
	}
	return times, nil
}
