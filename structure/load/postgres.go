//go:build !js

package load

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"folearn/internal/files"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/postgres"
	"folearn/internal/structure/table"
)

// smallDatabase is the size in bytes up to which reading all rows costs no more than choosing some.
const smallDatabase = 2 << 20

type remoteSource = *postgres.Source

func init() {
	register(format{
		name: "postgresql", open: openPostgres, schema: true, target: true, ignore: true,
		claims: func(path string, _ Options) bool { return postgres.IsAddress(path) },
	})
}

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
	db, description := d.remote.Database(), d.remote.Schema()
	s, rows, err := table.Build(db, description)
	if err != nil {
		return err
	}
	d.Structure = s
	if description.Target != nil {
		d.tables = &tableSource{db, description}
		d.takeRows(rows, d.remote.Name())
	}
	return nil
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
	if d.Remote() != nil {
		if err := d.fetchFirstRows(ctx, path); err != nil {
			return nil, err
		}
	}
	x, err := ReadExamples(path, append(options, WithStructure(d.Structure), WithEncoding(d.applied.Encoding),
		WithRelation(d.applied.Target))...)
	if err != nil || d.Remote() == nil {
		return x, err
	}
	if _, err := d.Fetch(ctx, x); err != nil {
		return nil, err
	}
	return x, d.Refresh()
}

// fetchFirstRows fetches what the start of a file names, which tells a header from an example.
func (d *Dataset) fetchFirstRows(ctx context.Context, path string) error {
	head, err := files.Peek(path, headSize)
	if err != nil {
		return nil // ReadExamples will report it, unless the path is a task's folder or stem
	}
	rows, err := delimited.NewReader(bytes.NewReader(decodeHead(head, encodingOf(d.applied))), path)
	if err != nil {
		return nil
	}
	if _, err := d.remote.Named(ctx, "", slices.Concat(rows.Sample()[:min(len(rows.Sample()), 30)]...)); err != nil {
		return err
	}
	return d.Refresh()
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
