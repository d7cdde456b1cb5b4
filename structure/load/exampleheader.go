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

// exampleTable works out from the first rows of a table of examples what its columns are.
type exampleTable struct {
	expectation
	names *finder.Finder // nil without a structure
	first []string
	below [][]string
}

// readHeader sets the arity, and consumes any header. It returns the columns in
// the order of the tuple, and then the label's if there is one.
func readHeader(x *Examples, rows *delimited.Reader, expect expectation) []int {
	t, skipped := exampleTable{expect, finder.New(expect.structure), rows.Sample()[0], rows.Sample()[1:]}, 0
	if t.startsWithRowNumbers() {
		t.first, t.below, skipped = t.first[1:], lists.Map(t.below, func(row []string) []string { return row[1:] }), 1
	}
	order, isNamed := t.namedOrder(rows.Width() - skipped)
	x.Arity = len(order)
	if trained := t.trainedOrder(order); trained != nil {
		order, isNamed, x.Arity = trained, true, expect.arity
	} else if t.endsInLabels(order, isNamed) {
		x.Arity--
	}
	order = lists.Map(order, func(column int) int { return column + skipped })
	hasHeader := isNamed || skipped > 0 || t.hasHeader(rows, x.Arity)
	if hasHeader && rows.Next() {
		x.Columns = lists.Map(order, func(column int) string { return string(rows.Cells()[column]) })
	}
	return order
}

// namesLabel reports whether a header's cell names the column of labels.
func (e expectation) namesLabel(name string) bool {
	if e.label != "" {
		return strings.EqualFold(name, e.label)
	}
	knowsLabel := e.arity > 0 && len(e.columns) > e.arity
	return strings.EqualFold(name, "label") || knowsLabel && name == e.columns[e.arity]
}

// checkLabel makes sure that the header has the expected column of labels, and the structure no copy of it.
func (e expectation) checkLabel(header []string) error {
	switch {
	case e.label == "":
	case !slices.ContainsFunc(header, e.namesLabel):
		return fmt.Errorf("no column is named %q%s", e.label, suggest.Hint(e.label, slices.Values(header)))
	case e.structure != nil && e.structure.Attribute(e.label) != nil:
		return option.Errorf("the structure has a column %s too; {Ignore} it, or give no file of examples", e.label)
	}
	return nil
}

func isUsualLabelName(name string) bool {
	return slices.Contains([]string{"label", "class", "y"}, strings.ToLower(name))
}

// column returns the cells below the first row, of the rows that are long enough.
func (t exampleTable) column(i int) (cells []string) {
	for _, row := range t.below {
		if i < len(row) {
			cells = append(cells, row[i])
		}
	}
	return cells
}

// startsWithRowNumbers reports whether the first column is the unnamed one that
// pandas and R write. Beside nothing but labels, its numbers name the elements.
func (t exampleTable) startsWithRowNumbers() bool {
	isUnnamed := len(t.first) > 1 && (t.first[0] == "" || t.first[0] == "Unnamed: 0")
	isCount := func(cell string) bool { return cell == "" || delimited.IsDigits(cell) }
	second := t.column(1)
	if !isUnnamed || len(second) < len(t.below) || !lists.All(t.column(0), isCount) {
		return false
	}
	areElements := lists.All(second, t.names.Has) && !lists.All(second, delimited.IsTruth)
	secondHoldsElements := !isUsualLabelName(t.first[1]) && areElements
	return len(t.first) > 2 || secondHoldsElements
}

// namedOrder follows a header that names the column of labels, or calls all the others x1,
// x2, ..., wherever these stand. Columns after the label that name no element are
// left out. It reports whether the row is such a header.
func (t exampleTable) namedOrder(width int) (order []int, isNamed bool) {
	label := slices.IndexFunc(t.first, t.namesLabel)
	mayBeHeader := len(t.first) == width && !slices.ContainsFunc(t.first, t.names.Has)
	hasLabel := mayBeHeader && label >= 0
	for column := range width {
		mayBeRemark := hasLabel && t.names != nil && 0 < label && label < column
		isRemark := mayBeRemark && !slices.ContainsFunc(t.column(column), t.names.Has)
		if !isRemark && (!hasLabel || column != label) {
			order = append(order, column)
		}
	}
	numbered := make([]int, len(order))
	for i := range numbered {
		numbered[i] = slices.Index(t.first, "x"+strconv.Itoa(i+1))
	}
	isNumbered := mayBeHeader && t.names != nil && !slices.Contains(numbered, -1)
	if isNumbered {
		order = numbered
	}
	if hasLabel {
		order = append(order, label)
	}
	return order, hasLabel || isNumbered
}

// trainedOrder rearranges columns if the first row has the expected names of the tuple, in
// any order, and at most one more, which is the label's. Otherwise it returns nil.
func (t exampleTable) trainedOrder(columns []int) (order []int) {
	knowsNames := t.arity > 0 && len(t.columns) >= t.arity
	if !knowsNames || len(columns) > t.arity+1 || slices.Max(columns) >= len(t.first) {
		return nil
	}
	rest := slices.Clone(columns)
	for _, name := range t.columns[:t.arity] {
		i := slices.IndexFunc(rest, func(column int) bool { return strings.EqualFold(t.first[column], name) })
		if i < 0 {
			return nil
		}
		order = append(order, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	// Names that are also elements may be an example, unless the label's name is there too.
	namesLabel := slices.ContainsFunc(rest, func(column int) bool {
		name := t.first[column]
		return isUsualLabelName(name) && len(name) > 1 || slices.Contains(t.columns[t.arity:], name)
	})
	if !namesLabel && !slices.ContainsFunc(order, func(column int) bool { return !t.names.Has(t.first[column]) }) {
		return nil
	}
	return append(order, rest...)
}

// endsInLabels reports whether the last of the columns is no part of the tuples.
func (t exampleTable) endsInLabels(order []int, isNamed bool) bool {
	switch last := t.first[min(order[len(order)-1], len(t.first)-1)]; {
	case len(order) == 1:
		return false
	case isNamed && t.namesLabel(last):
		return true
	case t.arity > 0:
		return len(order) != t.arity
	}
	return !isNamed && !t.endsInElements()
}

func lastCell(row []string) string { return row[len(row)-1] }

// endsInElements reports whether the last column is plainly part of the tuples, as in a list of positive pairs.
func (t exampleTable) endsInElements() bool {
	cells := lists.Map(t.below, lastCell)
	if top := lastCell(t.first); t.names.Has(top) || isUsualLabelName(top) {
		cells = append(cells, top)
	}
	if !lists.All(cells, t.names.Has) || lists.All(cells, delimited.IsTruth) {
		return false
	}
	// Classes, too, may be elements, but they are few and each has many rows.
	distinct := len(slices.Compact(slices.Sorted(slices.Values(cells))))
	return distinct > 20 || !lists.All(cells, structure.IsNumber) && 3*distinct > 1+len(t.below)
}

// hasHeader tells whether the first row of a table of tuples names its columns.
// In doubt it is an example: an unknown name in it is then an error, whereas a
// misspelt example that passed for a header would be lost in silence.
func (t exampleTable) hasHeader(rows *delimited.Reader, arity int) bool {
	if len(t.first) < rows.Width() || t.names == nil {
		return len(t.first) >= rows.Width() && rows.HasHeader()
	}
	labels := lists.Map(t.below, lastCell)
	isLabel := func(cell string) bool {
		isTruth := delimited.IsTruth(cell) && !strings.EqualFold(cell, "y") // which is also a usual name for the column
		resembles := func(label string) bool { return strings.EqualFold(label, cell) || suggest.IsSlip(cell, label) }
		return isTruth || structure.IsNumber(cell) || delimited.Missing(cell) || slices.ContainsFunc(labels, resembles)
	}
	mayBeHeader := !slices.ContainsFunc(t.first[:arity], t.names.Has) && !slices.ContainsFunc(t.first[arity:], isLabel)
	looksLikeKey := func(cell string) bool { return strings.ContainsAny(cell, "0123456789:/") }
	standsAboveKeys := len(t.below) > 0 && !looksLikeKey(t.first[0]) && lists.All(t.column(0), looksLikeKey)
	return delimited.Hints{
		IsName: func(column int, cell string) bool {
			if column < arity {
				return mayBeHeader && t.namesColumn(cell)
			}
			return !isLabel(cell) && (delimited.IsUsualName(cell) || delimited.IsWordAboveValues(cell, labels))
		},
		IsData: func(column int, cell string) bool {
			if column < arity {
				return t.names.Has(cell) || !t.namesColumn(cell) && t.isMisspelt(cell)
			}
			return isLabel(cell)
		},
		Usual: len(t.first) > arity || standsAboveKeys,
	}.IsHeader(rows.Sample())
}

// namesColumn accepts a variable such as x or x1, a usual name such as id, and the name of an attribute or a table.
func (t exampleTable) namesColumn(name string) bool {
	stem := strings.TrimRight(strings.ToLower(name), "0123456789")
	isVariable := len(name) <= 3 && slices.Contains([]string{"x", "y", "z"}, stem)
	isVariable = isVariable || name == "u" || name == "v"
	isUsual := stem == strings.ToLower(name) && delimited.IsUsualName(name)
	isTable := slices.ContainsFunc(t.structure.Relations(), func(r *structure.Relation) bool {
		return r.Arity() == 1 && !strings.Contains(name, ":") && table.NamesTable(name, r.Name())
	})
	return isVariable || isUsual || isTable || t.structure.Attribute(name) != nil
}

// isMisspelt reports whether one slip of the keyboard makes name an element's.
// Trying the slips costs the same whatever the size of the structure.
func (t exampleTable) isMisspelt(name string) bool {
	for other := range suggest.Slips(name) {
		if _, ok := t.structure.Lookup(other); ok && len(name) != 1 { // any letter is one slip from any other
			return true
		}
	}
	return false
}
