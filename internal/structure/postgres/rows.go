package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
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

func (s *Source) table(name string) *serverTable {
	return s.tables[slices.IndexFunc(s.tables, func(t *serverTable) bool { return t.Name == name })]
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

func (t *serverTable) all() Rows {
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
		if err := s.fetchWhere(ctx, t, "true"); err != nil {
			return nil, err
		}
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
	const note = "the tables take %d MB, and these figures are of the first %d rows of each"
	s.notes = append(s.notes, fmt.Sprintf(note, s.Bytes()>>20, sampleRows))
	for _, t := range s.schema.Tables {
		if err := s.fetchWhere(ctx, s.table(t.Name), "true LIMIT "+strconv.Itoa(sampleRows)); err != nil {
			return err
		}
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
	return s.fetchWhere(ctx, t, condition)
}

// Named fetches the rows with the given names, and passes over names that have none.
// A bare key is looked up in the tables that column is named after, or else in all.
func (s *Source) Named(ctx context.Context, column string, names []string) (Rows, error) {
	bare := lists.Filter(s.schema.Tables, func(t *schema.Table) bool { return table.NamesTable(column, t.Name) })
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
		rows, err := s.findWritten(ctx, s.table(name), s.schema.Table(name).Identity(), slices.Compact(keys[name]))
		if err != nil {
			return nil, err
		}
		found = found.Union(rowsOf(name, rows))
	}
	return found, nil
}

// mayHave spares the server the commonest keys that are not of their columns' types.
func (t *serverTable) mayHave(columns, key []string) bool {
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
