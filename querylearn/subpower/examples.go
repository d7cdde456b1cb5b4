package subpower

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/internal/structure/delimited"
)

// Examples are tuples from a file, with the names of their columns if it has any.
type Examples struct {
	Columns  []string
	Tuples   []Tuple
	Positive []bool
	Lines    []int
}

// element returns the element with the given name. Without names it is a number.
func element(name string, size int, names []string) (uint8, error) {
	if a := slices.Index(names, name); a >= 0 {
		return uint8(a), nil
	}
	if number, err := strconv.ParseFloat(name, 64); err == nil && number == float64(uint8(number)) {
		name = strconv.Itoa(int(number)) // a spreadsheet writes 1 as 1.0
	}
	if len(names) > 0 {
		if a := slices.Index(names, name); a >= 0 {
			return uint8(a), nil
		}
		return 0, fmt.Errorf("%.40q is none of the elements %s", name, strings.Join(names, ", "))
	}
	a, err := strconv.Atoi(name)
	if err != nil || a < 0 || a >= size {
		return 0, fmt.Errorf("%.40q is not an element from 0 to %d", name, size-1)
	}
	return uint8(a), nil
}

// ReadExamples reads a table of tuples. Labels are in the column that the
// header calls so, or else in the last if it has a yes or no that is not an
// element. Without labels all tuples are positive.
func ReadExamples(path string, size int, names []string) (*Examples, error) {
	rows, err := delimited.Open(path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	isElement := func(cell string) bool { _, err := element(cell, size, names); return err == nil }
	isWordLabel := func(cell string) bool { _, ok := delimited.Truth(cell); return ok && !isElement(cell) }
	x, arity := &Examples{}, rows.Width()
	var table [][]string
	for rows.Next() {
		cells := rows.Strings()
		if table == nil && x.Columns == nil && !slices.ContainsFunc(cells, isElement) {
			x.Columns = cells
			continue
		}
		table, x.Lines = append(table, cells), append(x.Lines, rows.Line())
	}
	if rows.Err() != nil {
		return nil, rows.Err()
	}
	if len(table) == 0 {
		return nil, fmt.Errorf("%s: there are no examples", files.Name(path))
	}
	headings := []string{"label", "class", "member", "positive", "result", "target"}
	at := slices.IndexFunc(x.Columns, func(name string) bool { return slices.Contains(headings, strings.ToLower(name)) })
	if at >= 0 {
		for _, cells := range append(table, x.Columns) { // move the label to the end
			copy(cells[at:], append(slices.Clone(cells[at+1:]), cells[at]))
		}
		arity--
	} else if slices.ContainsFunc(table, func(cells []string) bool { return isWordLabel(cells[arity-1]) }) {
		arity--
	}
	if x.Columns != nil {
		x.Columns = x.Columns[:arity]
	}
	for i, cells := range table {
		if err := x.add(cells, arity, size, names); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", files.Name(path), x.Lines[i], err)
		}
	}
	return x, nil
}

func (x *Examples) add(cells []string, arity, size int, names []string) (err error) {
	t := make(Tuple, arity)
	for i := range t {
		if t[i], err = element(cells[i], size, names); err != nil {
			return err
		}
	}
	positive, ok := true, true
	if arity < len(cells) {
		positive, ok = delimited.Truth(cells[arity])
	}
	if !ok {
		return fmt.Errorf("the label %q is neither yes nor no", cells[arity])
	}
	x.Tuples, x.Positive = append(x.Tuples, t), append(x.Positive, positive)
	return nil
}
