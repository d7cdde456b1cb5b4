package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"folearn/internal/lists"
	"folearn/structure"
	"folearn/structure/schema"
)

// Relation is a foreign key or a link table, by which rows are joined.
type Relation struct {
	Name   string
	Tables []string // of each argument

	table     *serverTable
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

// keys returns the distinct values that some rows have in the named columns.
func (t *serverTable) keys(names []string, rows []int32) (keys []string) {
	columns, seen := lists.Map(names, t.column), map[string]bool{}
	for _, row := range rows {
		if key, ok := keyOf(columns, row); ok && !seen[key] {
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
		keys := s.table(ref.Table).keys(ref.To, own)
		own, err = s.findSome(ctx, r.table, ref.Columns, keys, r.table.joinFilter, max(limit, noLimit))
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
			if rows, err = s.find(ctx, s.table(ref.Table), ref.To, r.table.keys(ref.Columns, own)); err != nil {
				return nil, err
			}
		}
		ends[i] = rowsOf(r.Tables[i], rows)
	}
	return ends, nil
}

// JoinOnlyBefore makes later joins to a table leave those rows on the server in which
// none of the columns holds a date before the given time. Rows that are asked for by
// their keys still come. It does nothing unless the server stores the columns as dates.
func (s *Source) JoinOnlyBefore(table string, columns []string, end time.Time) {
	t := s.table(table)
	var cases []string
	for _, name := range columns {
		literal := end.UTC().Format("2006-01-02 15:04:05.999999")
		switch t.described.Column(name).Storage {
		case schema.AsDate:
			cases = append(cases, fmt.Sprintf("%s < timestamp '%s'", quote(name), literal))
		case schema.AsInstant:
			cases = append(cases, fmt.Sprintf("%s < timestamptz '%s+00'", quote(name), literal))
		default:
			return
		}
	}
	if cases != nil && end.Year() >= 1 {
		t.joinFilter = " AND (" + strings.Join(cases, " OR ") + ")"
	}
}

const (
	// maxRadius is the most joins that [Source.Surround] follows from an example.
	maxRadius = 6
	// mostOwnRows bounds a join that may exceed the budget.
	mostOwnRows = 2_000_000
)

// Position returns the position of r's argument with that index, which is counted from 0.
func (r Relation) Position(index int) structure.Position {
	return structure.Position{Relation: r.Name, Arity: len(r.Tables), Argument: index + 1}
}

// Surroundings says how much lies at hand around some rows.
type Surroundings struct {
	// Radius is the number of joins that can be followed from the rows, or -1 for any number.
	Radius int
	// Blocked are the positions from which no join can be followed, as it leads to
	// too many rows: from a country to its customers, say.
	Blocked []structure.Position
}

// Surround fetches what lies around the given rows, one join further in each round,
// until about budget rows have come. Its cost does not depend on the database's size.
//
// A join that is too large when first met is blocked, and the others go on. One that
// grows too large later, as friends of friends do, ends the radius. The examples' own
// rows, such as an account's payments, matter most, and may take ten times the budget.
func (s *Source) Surround(ctx context.Context, start Rows, budget int) (Surroundings, error) {
	var around Surroundings
	seen, frontier := start, start
	followed, before := map[structure.Position]bool{}, s.fetched
	for ; frontier.Len() > 0; around.Radius++ {
		if around.Radius == maxRadius || s.fetched-before > budget {
			return around, nil
		}
		reached, earlier := Rows{}, map[string]bool{}
		for at := range followed {
			earlier[at.Relation] = true
		}
		for _, r := range s.Relations() {
			for index, table := range r.Tables {
				at, from := r.Position(index), len(frontier[table])
				if from == 0 || slices.Contains(around.Blocked, at) {
					continue
				}
				// A row that many examples share counts once for each, since the learner joins it for each.
				limit := budget * from / max(from, start.Len())
				if !earlier[r.Name] && 2*from >= start.Len() {
					limit = max(limit, min(10*limit, mostOwnRows))
				}
				ends, err := s.Join(ctx, r, index, frontier, limit)
				switch {
				case err != nil:
					return around, err
				case ends == nil && followed[at]:
					return around, nil
				case ends == nil:
					around.Blocked = append(around.Blocked, at)
				}
				for _, rows := range ends {
					reached, followed[at] = reached.Union(rows), true
				}
			}
		}
		frontier = reached.Minus(seen)
		seen = seen.Union(frontier)
	}
	around.Radius = -1
	return around, nil
}
