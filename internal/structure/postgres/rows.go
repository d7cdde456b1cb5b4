package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

const sampleRows = 1000

// Rows is a set of rows at hand: for each table's name, their numbers in ascending order.
type Rows map[string][]int32

// Len returns the number of rows.
func (r Rows) Len() (n int) {
	for _, rows := range r {
		n += len(rows)
	}
	return n
}

// Union returns the rows that are in r or in other.
func (r Rows) Union(other Rows) Rows {
	union := Rows{}
	maps.Copy(union, r)
	for name, rows := range other {
		maps.Copy(union, rowsOf(name, slices.Concat(union[name], rows)))
	}
	return union
}

// Minus returns the rows of r that are not in other.
func (r Rows) Minus(other Rows) Rows {
	rest := Rows{}
	for name, rows := range r {
		maps.Copy(rest, rowsOf(name, slices.DeleteFunc(slices.Clone(rows), func(row int32) bool {
			_, found := slices.BinarySearch(other[name], row)
			return found
		})))
	}
	return rest
}

func rowsOf(table string, rows []int32) Rows {
	if len(rows) == 0 {
		return Rows{}
	}
	slices.Sort(rows)
	return Rows{table: slices.Compact(rows)}
}

func (s *Source) table(name string) *source {
	return s.tables[slices.IndexFunc(s.tables, func(t *source) bool { return t.Name == name })]
}

// AtHand returns the rows that have been fetched, other than those of link tables.
func (s *Source) AtHand() Rows {
	all := Rows{}
	for _, t := range s.schema.Tables {
		if !t.Link {
			maps.Copy(all, s.table(t.Name).all())
		}
	}
	return all
}

func (t *source) all() Rows {
	rows := make([]int32, t.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rowsOf(t.Name, rows)
}

// Table fetches all rows of a table in the schema.
func (s *Source) Table(ctx context.Context, name string) (Rows, error) {
	t := s.table(name)
	if !t.complete {
		records, err := s.selectRows(ctx, t, "true", nil)
		if err != nil {
			return nil, err
		}
		s.keep(t, records)
		t.complete = true
	}
	return t.all(), nil
}

// FetchAll fetches every row. If it comes before any other fetch, the keys that the
// database does not declare are inferred, as they are for files.
func (s *Source) FetchAll(ctx context.Context) error {
	first := s.fetched == 0
	s.whole = true
	for _, t := range s.schema.Tables {
		if _, err := s.Table(ctx, t.Name); err != nil {
			return err
		}
	}
	if first {
		return s.describe()
	}
	return nil
}

// FetchSample fetches the first rows of each table, to show what the database is like.
func (s *Source) FetchSample(ctx context.Context) error {
	s.notes = append(s.notes,
		fmt.Sprintf("the tables take %d MB, and these figures are of the first %d rows of each", s.Bytes()>>20, sampleRows))
	for _, t := range s.schema.Tables {
		records, err := s.selectRows(ctx, s.table(t.Name), "true LIMIT "+strconv.Itoa(sampleRows), nil)
		if err != nil {
			return err
		}
		s.keep(s.table(t.Name), records)
	}
	return nil
}

// FetchTarget fetches the rows of the target's table that have a label, or else those that have none.
func (s *Source) FetchTarget(ctx context.Context, labelled bool) error {
	t, target := s.table(s.schema.Target.Table), s.schema.Target.Column
	condition := fmt.Sprintf("%s IS NOT NULL AND %[1]s::text <> ''", quote(target))
	switch {
	case t.Column(target) == nil:
		condition = strconv.FormatBool(!labelled)
	case labelled:
		s.noteScan(t, []string{target})
	default:
		condition = "NOT (" + condition + ")"
	}
	records, err := s.selectRows(ctx, t, condition, nil)
	s.keep(t, records)
	return err
}

// Named fetches the rows with the given names, and passes over names that have none.
// A bare key is looked up in the tables that column is named after, or else in all.
func (s *Source) Named(ctx context.Context, column string, names []string) (Rows, error) {
	bare := slices.DeleteFunc(slices.Clone(s.schema.Tables), func(t *schema.Table) bool {
		return !table.NamesTable(column, t.Name)
	})
	if len(bare) == 0 {
		bare = s.schema.Tables
	}
	keys := map[string][]string{}
	add := func(name string) bool {
		t, key := s.schema.Row(name)
		if t != nil && s.table(t.Name).mayHave(t.Identity(), key) {
			keys[t.Name] = append(keys[t.Name], strings.Join(key, "\x00"))
		}
		return t != nil
	}
	for _, name := range names {
		if !add(name) {
			for _, t := range bare {
				add(t.Name + ":" + name)
			}
		}
	}
	found := Rows{}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		slices.Sort(keys[name])
		rows, err := s.findTyped(ctx, s.table(name), s.schema.Table(name).Identity(), slices.Compact(keys[name]))
		if err != nil {
			return nil, err
		}
		found = found.Union(rowsOf(name, rows))
	}
	return found, nil
}

// mayHave spares the server the commonest keys that are not of their columns' types.
func (t *source) mayHave(columns, key []string) bool {
	for i, name := range columns {
		var err error
		switch t.types[name] {
		case "bigint":
			_, err = strconv.ParseInt(key[i], 10, 64)
		case "tid", "uuid":
			if !strings.ContainsAny(key[i], "(-") {
				return false
			}
		}
		if err != nil || strings.Contains(key[i], "\x00") {
			return false
		}
	}
	return true
}

// Relation is a foreign key or a link table, by which rows are joined.
type Relation struct {
	Name   string
	Tables []string // of each argument

	table     *source
	reference *schema.Reference // nil for a link table
}

// Relations lists the foreign keys and link tables.
func (s *Source) Relations() (all []Relation) {
	for _, t := range s.schema.Tables {
		link := Relation{Name: t.Name, table: s.table(t.Name)}
		for _, r := range t.References {
			link.Tables = append(link.Tables, r.Table)
			if !t.Link {
				all = append(all, Relation{r.Printed(), []string{t.Name, r.Table}, link.table, r})
			}
		}
		if t.Link {
			all = append(all, link)
		}
	}
	return all
}

// IsFunction reports whether a row at this position is in at most one fact.
func (r Relation) IsFunction(position int) bool { return r.reference != nil && position == 0 }

// referenceAt returns the foreign key that leads from r's own table to a position that is no function.
func (r Relation) referenceAt(position int) *schema.Reference {
	if r.reference != nil {
		return r.reference
	}
	return r.table.described.References[position]
}

func (t *source) keys(columns []string, rows []int32) (keys []string) {
	seen := map[string]bool{}
	for _, row := range rows {
		if key, ok := t.key(columns, row); ok && !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys
}

// Lacks returns how many look-ups [Source.Join] would start with.
func (s *Source) Lacks(r Relation, position int, from Rows) int {
	rows, ref := from[r.Tables[position]], r.referenceAt(position)
	if r.IsFunction(position) {
		return len(s.table(ref.Table).lacking(ref.To, r.table.keys(ref.Columns, rows)))
	}
	return len(r.table.lacking(ref.Columns, s.table(ref.Table).keys(ref.To, rows)))
}

// Join fetches all facts of r that have one of the given rows at a position, and
// returns the rows at each position of those facts, or a few more. If that would
// fetch more than limit facts it returns nil. A negative limit is none.
func (s *Source) Join(ctx context.Context, r Relation, position int, from Rows, limit int) ([]Rows, error) {
	own := from[r.Tables[position]]
	ends := make([]Rows, len(r.Tables))
	ends[position] = rowsOf(r.Tables[position], slices.Clone(own))
	if ref := r.referenceAt(position); !r.IsFunction(position) {
		var err error
		own, err = s.findWhere(ctx, r.table, ref.Columns, s.table(ref.Table).keys(ref.To, own), r.table.joined,
			max(limit, noLimit))
		if errors.Is(err, errTooMany) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	for i := range ends {
		if i == position {
			continue
		}
		rows := own
		if ref := r.referenceAt(i); !r.IsFunction(i) {
			var err error
			if rows, err = s.find(ctx, s.table(ref.Table), ref.To, r.table.keys(ref.Columns, own), noLimit); err != nil {
				return nil, err
			}
		}
		ends[i] = rowsOf(r.Tables[i], rows)
	}
	return ends, nil
}
