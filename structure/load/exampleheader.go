package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/finder"
	"folearn/internal/structure/table"
	"folearn/internal/suggest"
	"folearn/structure"
)

// readHeader sets the arity, and consumes any header. It returns the columns in
// the order of the tuple, and then the label's if there is one.
func readHeader(x *Examples, rows *delimited.Reader, expect expectation) []int {
	sample, s, skipped := rows.Sample(), finder.New(expect.structure), 0
	if startsWithRowNumbers(sample, s) {
		sample, skipped = slices.Clone(sample), 1
		for i, row := range sample {
			sample[i] = row[1:]
		}
	}
	order, named := namedOrder(sample, rows.Width()-skipped, expect.isLabel, s)
	known := knownOrder(sample[0], order, expect, s)
	if known != nil {
		order, named = known, true
	}
	first, width := sample[0], len(order)
	switch last := first[min(order[width-1], len(first)-1)]; {
	case known != nil:
		x.Arity = expect.arity
	case width == 1:
		x.Arity = 1
	case named && expect.isLabel(last):
		x.Arity = width - 1
	case width == expect.arity || expect.arity == 0 && (named || endsInElements(sample, s)):
		x.Arity = width
	default:
		x.Arity = width - 1
	}
	for i := range order {
		order[i] += skipped
	}
	if (named || skipped > 0 || hasHeader(rows, x.Arity, s)) && rows.Next() {
		for _, column := range order {
			x.Columns = append(x.Columns, string(rows.Cells()[column]))
		}
	}
	return order
}

// isLabel reports whether a header's cell names the column of labels.
func (e expectation) isLabel(name string) bool {
	if e.label != "" {
		return strings.EqualFold(name, e.label)
	}
	return strings.EqualFold(name, "label") || e.arity > 0 && len(e.columns) > e.arity && name == e.columns[e.arity]
}

// checkLabel makes sure that the header has the expected column of labels, and the structure no copy of it.
func (e expectation) checkLabel(header []string) error {
	switch {
	case e.label == "":
	case !slices.ContainsFunc(header, e.isLabel):
		return fmt.Errorf("no column is named %q%s", e.label, suggest.Hint(e.label, slices.Values(header)))
	case e.structure != nil && e.structure.Attribute(e.label) != nil:
		return option.Errorf("the structure has a column %s too; {Ignore} it, or give no file of examples", e.label)
	}
	return nil
}

// startsWithRowNumbers reports whether the first column is the unnamed one that
// pandas and R write. Beside nothing but labels, its numbers name the elements.
func startsWithRowNumbers(sample [][]string, s *finder.Finder) bool {
	first, below := sample[0], sample[1:]
	if len(first) < 2 || first[0] != "" && first[0] != "Unnamed: 0" ||
		slices.ContainsFunc(below, func(row []string) bool {
			return len(row) < 2 || strings.Trim(row[0], "0123456789") != ""
		}) {
		return false
	}
	if len(first) > 2 {
		return true
	}
	return s != nil && !isLabelName(first[1]) &&
		!slices.ContainsFunc(below, func(row []string) bool { return !s.Has(row[1]) }) &&
		slices.ContainsFunc(below, func(row []string) bool { _, isTruth := delimited.Truth(row[1]); return !isTruth })
}

func isLabelName(name string) bool {
	return slices.Contains([]string{"label", "class", "y"}, strings.ToLower(name))
}

// knownOrder rearranges columns if first has the expected names of the tuple, in
// any order, and at most one more, which is the label's. Otherwise it returns nil.
func knownOrder(first []string, columns []int, expect expectation, s *finder.Finder) (order []int) {
	if expect.arity == 0 || len(expect.columns) < expect.arity || len(columns) > expect.arity+1 ||
		slices.Max(columns) >= len(first) {
		return nil
	}
	rest := slices.Clone(columns)
	for _, name := range expect.columns[:expect.arity] {
		i := slices.IndexFunc(rest, func(column int) bool { return strings.EqualFold(first[column], name) })
		if i < 0 {
			return nil
		}
		order = append(order, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	// Names that are also elements may be an example, unless the label's name is there too.
	labelled := len(rest) == 1 && (isLabelName(first[rest[0]]) && len(first[rest[0]]) > 1 ||
		slices.Contains(expect.columns[expect.arity:], first[rest[0]]))
	if !labelled && !slices.ContainsFunc(order, func(column int) bool { return !s.Has(first[column]) }) {
		return nil
	}
	return append(order, rest...)
}

// namedOrder follows a header that names the column of labels, or calls all the others x1,
// x2, ..., wherever these stand. Columns after the label that name no element are
// left out. It reports whether the row is such a header.
func namedOrder(sample [][]string, width int, isLabel func(string) bool, s *finder.Finder) (order []int, named bool) {
	first := sample[0]
	for column := range width {
		order = append(order, column)
	}
	if len(first) != width || slices.ContainsFunc(first, s.Has) {
		return order, false
	}
	tuple := order
	label := slices.IndexFunc(first, isLabel)
	if label >= 0 {
		isRemark := func(column int) bool {
			return s != nil && label > 0 && column > label &&
				!slices.ContainsFunc(sample, func(row []string) bool { return column < len(row) && s.Has(row[column]) })
		}
		order = append(slices.DeleteFunc(order, func(column int) bool { return column == label || isRemark(column) }), label)
		tuple = order[:len(order)-1]
	}
	var numbered []int
	for i := range tuple {
		column := slices.Index(first, "x"+strconv.Itoa(i+1))
		if column < 0 || s == nil {
			return order, label >= 0
		}
		numbered = append(numbered, column)
	}
	copy(tuple, numbered)
	return order, true
}

// endsInElements reports whether the last column of a table is plainly part of
// its tuples, as in a list of positive pairs.
func endsInElements(sample [][]string, s *finder.Finder) bool {
	values, words, labels := map[string]bool{}, false, true
	for i, row := range sample {
		last := row[len(row)-1]
		if !s.Has(last) {
			if i > 0 || isLabelName(last) {
				return false
			}
			continue
		}
		_, isTruth := delimited.Truth(last)
		values[last], words, labels = true, words || !structure.IsNumber(last), labels && isTruth
	}
	// Classes, too, may be elements, but they are few and each has many rows.
	return !labels && (len(values) > 20 || words && 3*len(values) > len(sample))
}

// hasHeader tells whether the first row of a table of tuples names its columns.
// In doubt it is an example: an unknown name in it is then an error, whereas a
// misspelt example that passed for a header would be lost in silence. s may be nil.
func hasHeader(rows *delimited.Reader, arity int, s *finder.Finder) bool {
	first, below := rows.Sample()[0], rows.Sample()[1:]
	if len(first) < rows.Width() || s == nil {
		return len(first) >= rows.Width() && rows.HasHeader()
	}
	labels := lists.Map(below, func(row []string) string { return row[len(row)-1] })
	isLabel := func(cell string) bool {
		_, isTruth := delimited.Truth(cell)
		isTruth = isTruth && !strings.EqualFold(cell, "y") // which is also a usual name for the column
		resembles := func(label string) bool { return strings.EqualFold(label, cell) || suggest.IsSlip(cell, label) }
		return isTruth || structure.IsNumber(cell) || delimited.Missing(cell) || slices.ContainsFunc(labels, resembles)
	}
	mayBeHeader := !slices.ContainsFunc(first[:arity], s.Has) && !slices.ContainsFunc(first[arity:], isLabel)
	return delimited.Hints{
		IsName: func(column int, cell string) bool {
			if column < arity {
				return mayBeHeader && namesColumnOfExamples(s, cell)
			}
			return !isLabel(cell) && (delimited.IsUsualName(cell) || delimited.IsWordAboveValues(cell, labels))
		},
		IsData: func(column int, cell string) bool {
			if column < arity {
				return s.Has(cell) || !namesColumnOfExamples(s, cell) && isMisspelt(s, cell)
			}
			return isLabel(cell)
		},
		Usual: len(first) > arity || standsAboveKeys(first[0], below, 0),
	}.IsHeader(rows.Sample())
}

// namesColumnOfExamples accepts a variable such as x or x1, a usual name such
// as id, and the name of a relation, an attribute or a table.
func namesColumnOfExamples(s *finder.Finder, name string) bool {
	stem := strings.TrimRight(strings.ToLower(name), "0123456789")
	isVariable := len(name) <= 3 && slices.Contains([]string{"x", "y", "z"}, stem) || name == "u" || name == "v"
	isUsual := stem == strings.ToLower(name) && delimited.IsUsualName(name)
	isNamedTable := func(r *structure.Relation) bool {
		return r.Arity() == 1 && !strings.Contains(name, ":") && table.NamesTable(name, r.Name())
	}
	return isVariable || isUsual || s.Attribute(name) != nil || slices.ContainsFunc(s.Relations(), isNamedTable)
}

// isMisspelt reports whether one slip of the keyboard makes name an element's.
// Trying the slips costs the same whatever the size of s.
func isMisspelt(s *finder.Finder, name string) bool {
	if len(name) == 1 {
		return false
	}
	for other := range suggest.Slips(name) {
		if _, ok := s.Lookup(other); ok {
			return true
		}
	}
	return false
}

// standsAboveKeys reports whether a word without digits stands above numbers or rows of tables.
func standsAboveKeys(name string, below [][]string, column int) bool {
	return len(below) > 0 && !strings.ContainsAny(name, "0123456789:/") &&
		!slices.ContainsFunc(below, func(row []string) bool {
			return column < len(row) && !strings.ContainsAny(row[column], "0123456789:/")
		})
}
