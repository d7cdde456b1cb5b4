// Package triples reads knowledge graphs as structures, with one binary
// relation per predicate.
package triples

import (
	"context"
	"slices"
	"strings"

	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// Read reads rows of a subject, a predicate and an object. All are names,
// even those that look like numbers.
func Read(ctx context.Context, b *structure.Builder, rows *delimited.Reader, header delimited.Header) error {
	if len(rows.Sample()) == 0 { // the input is empty, or its first row is faulty
		rows.Next()
		return rows.Err()
	}
	if width := rows.Width(); width != 3 {
		rows.Next()
		return rows.Errorf("a triple has 3 columns, not %d", width)
	}
	isName := func(int, string) bool { return IsHeader(rows.Sample()[0]) }
	isData := func(int, string) bool { return true } // a rare predicate looks like a name too
	if (delimited.Hints{Given: header, IsName: isName, IsData: isData}).IsHeader(rows.Sample()) {
		rows.Next()
	}
	relations := map[string]*structure.RelationBuilder{}
	for n := 0; rows.Next(); n++ {
		cells := rows.Cells()
		for i, cell := range cells {
			if len(cell) == 0 {
				return rows.Errorf("column %d of the triple is empty", i+1)
			}
		}
		r := relations[string(cells[1])]
		if r == nil {
			r = b.Relation(string(cells[1]), 2)
			relations[string(cells[1])] = r
		}
		r.Add(b.ElementBytes(cells[0]), b.ElementBytes(cells[2]))
		if n%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return rows.Err()
}

// IsHeader reports whether a row names the columns of triples.
func IsHeader(row []string) bool {
	is := func(cell string, names ...string) bool { return slices.Contains(names, strings.ToLower(cell)) }
	if len(row) != 3 {
		return false
	}
	namesEnds := is(row[0], "subject", "head", "s", "h") && is(row[2], "object", "tail", "o", "t")
	return namesEnds || is(row[1], "relation", "predicate", "rel", "relationship", "property")
}

// Resemble tells triples from edges with a third column, given some rows:
// predicates are few, are no numbers, and are not among the subjects.
func Resemble(rows [][]string) bool {
	if len(rows) == 0 || len(rows[0]) != 3 {
		return false
	}
	if IsHeader(rows[0]) {
		return true
	}
	var values [3]map[string]bool
	var numbers [3]int
	for i := range values {
		values[i] = map[string]bool{}
		for _, row := range rows {
			if len(row) == 3 {
				values[i][row[i]] = true
				if _, ok := delimited.Number(row[i], ','); ok || structure.IsNumber(row[i]) {
					numbers[i]++
				}
			}
		}
	}
	shared := func(i, j int) (n int) {
		for value := range values[i] {
			if values[j][value] {
				n++
			}
		}
		return n
	}
	weighted := numbers[2] >= len(rows)-1 && numbers[2] > 0 && numbers[0] == 0
	if numbers[1] > 0 || weighted || shared(0, 1) > shared(0, 2) {
		return false
	}
	return shared(0, 2) > 0 || len(values[1]) <= len(values[2])
}

// ResembleQuadruples reports whether rows are triples with one more cell, such as
// a time. Unlike the attributes of edges, some of their objects are subjects too.
func ResembleQuadruples(rows [][]string) bool {
	var triples [][]string
	subjects := map[string]bool{}
	for _, row := range rows {
		if len(row) != 4 {
			return false
		}
		triples, subjects[row[0]] = append(triples, row[:3]), true
	}
	leadsToSubject := func(row []string) bool { return subjects[row[2]] && !structure.IsNumber(row[2]) }
	return Resemble(triples) && slices.ContainsFunc(rows, leadsToSubject)
}
