//go:build !js

package load

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"folearn/internal/structure/postgres"
)

// smallDatabase is the size in bytes up to which reading all rows costs no more than choosing some.
const smallDatabase = 2 << 20

type remoteSource = *postgres.Source

func openPostgres(ctx context.Context, address string, o Options) (*Dataset, error) {
	source, err := postgres.Open(ctx, address, tableOptions(o))
	if err != nil {
		return nil, err
	}
	d := &Dataset{closer: source, remote: source, name: source.Name()}
	d.link = linkTarget(source.Schema(), o.Target)
	if !o.Local || o.Attributes != "" || d.link != "" || source.Bytes() <= smallDatabase {
		err = source.FetchAll(ctx)
	}
	if err == nil {
		err = d.Refresh()
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if source.Whole() {
		return d, d.Close()
	}
	return d, nil
}

// Remote returns the database from which more rows can be fetched, or nil if the
// structure is whole. See Options.Local, and package remote, which fetches for formulas.
func (d *Dataset) Remote() *postgres.Source {
	if d.remote == nil || d.remote.Whole() {
		return nil
	}
	return d.remote
}

// Refresh builds the Structure anew, with its Examples and Unlabelled, from the rows
// fetched so far. Elements keep their names, but not their numbers.
func (d *Dataset) Refresh() error {
	return d.buildTables(d.remote.Database(), d.remote.Schema(), d.remote.Name())
}

// FetchTarget completes the Examples of a Remote dataset, or else its Unlabelled.
func (d *Dataset) FetchTarget(ctx context.Context, labelled bool) error {
	if d.Remote() == nil || d.tables == nil {
		return nil
	}
	if err := d.remote.FetchTarget(ctx, labelled); err != nil {
		return err
	}
	return d.Refresh()
}

// FetchSample gives a Remote dataset the first rows of each table, and a note that says so.
func (d *Dataset) FetchSample(ctx context.Context) error {
	if d.Remote() == nil {
		return nil
	}
	if err := d.remote.FetchSample(ctx); err != nil {
		return err
	}
	return d.Refresh()
}

// ReadExamples is the function ReadExamples for names in d. Where d is Remote, it
// fetches the rows that the examples name.
func (d *Dataset) ReadExamples(ctx context.Context, path string, options ...ExampleOption) (*Examples, error) {
	if d.Remote() != nil { // the rows that the start of the file names tell a header from an example
		rows := firstRows(peekText(path, d.applied))
		_, err := d.remote.Named(ctx, "", slices.Concat(rows[:min(len(rows), 30)]...))
		if err := cmp.Or(err, d.Refresh()); err != nil {
			return nil, err
		}
	}
	options = append(options, WithStructure(d.Structure), WithEncoding(d.applied.Encoding), WithRelation(d.applied.Target))
	x, err := ReadExamples(path, options...)
	if err != nil || d.Remote() == nil {
		return x, err
	}
	if _, err := d.Fetch(ctx, x); err != nil {
		return nil, err
	}
	return x, d.Refresh()
}

// Fetch fetches the rows that x names from a Remote dataset, and returns them for
// each column of x. The Structure has them after the next Refresh.
func (d *Dataset) Fetch(ctx context.Context, x *Examples) ([]postgres.Rows, error) {
	rows := make([]postgres.Rows, x.Arity)
	for column := range rows {
		names, header := make([]string, x.Len()), ""
		for i := range names {
			names[i] = x.Tuple(i)[column]
		}
		if column < len(x.Columns) {
			header = x.Columns[column]
		}
		var err error
		if rows[column], err = d.remote.Named(ctx, header, names); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
