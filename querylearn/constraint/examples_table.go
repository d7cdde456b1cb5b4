package constraint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
)

// table is the rows of a delimited file.
type table struct {
	*delimited.Reader
	name  string
	rows  [][]string
	lines []int
}

func (t *table) errorf(row int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", t.name, t.lines[row], fmt.Sprintf(format, args...))
}

func (t *table) value(cell string) (int, bool) {
	if n, err := strconv.Atoi(cell); err == nil {
		return n, n >= -maxValue && n <= maxValue
	}
	if cell == "." || cell == "_" || delimited.Missing(cell) {
		return Unset, true
	}
	digits, ok := t.Number(cell)
	x, err := strconv.ParseFloat(digits, 64)
	n, isWhole := wholeNumber(x)
	return n, ok && err == nil && isWhole
}

func (t *table) isValue(cell string) bool {
	_, ok := t.value(cell)
	return ok
}

// isLabelWord reports whether a cell is a label that could not be a value.
func isLabelWord(cell string) bool {
	couldBeValue := cell == "" || cell == "-" || strings.ContainsAny(cell, "0123456789")
	return !couldBeValue && parseLabel(cell) != Unlabelled
}

// parseLabel returns Unlabelled if the cell is not a label.
func parseLabel(cell string) Label {
	yesWords := []string{"solution", "valid", "good"}
	noWords := []string{"nonsolution", "non-solution", "non_solution", "non solution", "invalid", "bad"}
	yes, ok := delimited.Truth(cell)
	switch word := strings.ToLower(cell); {
	case word == "":
		return Test
	case yes || slices.Contains(yesWords, word):
		return Solution
	case ok || slices.Contains(noWords, word):
		return NonSolution
	}
	return Unlabelled
}

func (c *collector) readTable(text string, o ReadOptions) error {
	reader, err := delimited.NewReader(strings.NewReader(quoteIndexed(text)), c.path)
	if err != nil {
		return err
	}
	t := &table{Reader: reader, name: c.path}
	for t.Ragged = true; t.Next(); {
		if len(t.Cells()) > maxVariables+1 { // one may be the label
			return t.Errorf("%v", errTooManyValues)
		}
		t.rows, t.lines = append(t.rows, t.Strings()), append(t.lines, t.Line())
	}
	if t.Err() != nil || len(t.rows) == 0 {
		return t.Err()
	}
	t.splitDigits()
	first := t.rows[0]
	if slices.ContainsFunc(first[:max(1, len(first)-1)], func(cell string) bool { return !t.isValue(cell) }) {
		return c.readNamed(t, o)
	}
	return c.readUnnamed(t, o)
}

// quoteIndexed quotes names such as g[1,2] that were typed between commas without quotes.
func quoteIndexed(text string) string {
	end := strings.LastIndexByte(text, ']') + 1
	if head := text[:end]; strings.ContainsAny(head, "\";\t|") || !strings.Contains(head, "],") {
		return text
	}
	var quoted strings.Builder
	for piece := range strings.SplitAfterSeq(text[:end], "]") {
		if open := strings.LastIndexByte(piece, '['); open > 0 && strings.Contains(piece[open:], ",") {
			start := strings.LastIndexAny(piece[:open], ",\r\n ") + 1
			piece = piece[:start] + `"` + piece[start:] + `"`
		}
		quoted.WriteString(piece)
	}
	return quoted.String() + text[end:]
}

// splitDigits reads lines such as 53..7.... as one value a character.
func (t *table) splitDigits() {
	isOther := func(row []string) bool {
		return len(row) != 1 || len(row[0]) < 4 || strings.Trim(row[0], "0123456789._") != ""
	}
	if !slices.ContainsFunc(t.rows, isOther) {
		t.rows = lists.Map(t.rows, func(row []string) []string { return strings.Split(row[0], "") })
	}
}

// labelColumn returns the column of labels in a table with a header, or -1.
func (t *table) labelColumn(known Variables) int {
	spare, names := -1, known.looseNames()
	for column, name := range slices.Backward(t.rows[0]) {
		if names[looseName(name)] {
			continue
		}
		some := func(is func(string) bool) bool {
			return slices.ContainsFunc(t.rows[1:], func(row []string) bool { return column < len(row) && is(row[column]) })
		}
		usual := []string{"label", "solution", "is_solution", "valid", "ok", "class", "target", "answer", "feasible"}
		if slices.Contains(usual, strings.ToLower(name)) || some(isLabelWord) {
			return column
		}
		if known != nil && column == len(t.rows[0])-1 && column >= len(known) {
			spare = column
		}
	}
	return spare
}

// looseName is a name as it is compared when no name matches exactly.
func looseName(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }

func (vs Variables) looseNames() map[string]bool {
	names := make(map[string]bool, len(vs))
	for _, v := range vs {
		names[looseName(v.Name)] = true
	}
	return names
}

// dropExtras removes columns such as ids and notes from a table that has all variables and its labels.
func (t *table) dropExtras(known Variables) {
	label, width, names := t.labelColumn(known), len(t.rows[0]), known.looseNames()
	var kept []int
	for column, name := range t.rows[0] {
		if column == label || names[looseName(name)] {
			kept = append(kept, column)
		}
	}
	hasAll := label >= 0 && known != nil && len(kept) == len(known)+1
	if !hasAll || slices.ContainsFunc(t.rows, func(row []string) bool { return len(row) != width }) {
		return
	}
	for i, row := range t.rows {
		t.rows[i] = lists.Map(kept, func(column int) string { return row[column] })
	}
}

func (c *collector) readNamed(t *table, o ReadOptions) error {
	t.dropExtras(o.Variables)
	header, label := t.rows[0], t.labelColumn(o.Variables)
	names := slices.Clone(header)
	if label >= 0 {
		names = slices.Delete(names, label, label+1)
	}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if name == "" || seen[name] {
			return t.errorf(0, "the header has an empty or repeated name %q", name)
		}
		seen[name] = true
	}
	for i := 1; i < len(t.rows); i++ {
		if len(t.rows[i]) != len(header) {
			return t.errorf(i, "the row has %d cells, and the header has %d", len(t.rows[i]), len(header))
		}
		row, err := t.example(i, label)
		if err != nil {
			return err
		}
		x := c.group("", func() []string { return names })
		x.Rows = append(x.Rows, row)
	}
	return nil
}

func (t *table) example(i, label int) (Example, error) {
	row := Example{Place: "line " + strconv.Itoa(t.lines[i])}
	for column, cell := range t.rows[i] {
		if column == label {
			row.Label = parseLabel(cell)
			if row.Label == Unlabelled {
				return row, t.errorf(i, "the label %q is neither yes nor no", cell)
			}
			continue
		}
		value, ok := t.value(cell)
		if !ok {
			return row, t.errorf(i, "column %d: %.40q is not a whole number of at most nine digits", column+1, cell)
		}
		row.Values = append(row.Values, value)
	}
	if len(row.Values) == 0 {
		return row, t.errorf(i, "the row has a label but no values")
	}
	return row, nil
}

func (c *collector) readUnnamed(t *table, o ReadOptions) error {
	rows := make([]Example, len(t.rows))
	for i, cells := range t.rows {
		label := len(cells) - 1
		if !isLabelWord(cells[label]) && (o.Variables == nil || label != len(o.Variables)) {
			label = -1
		}
		var err error
		if rows[i], err = t.example(i, label); err != nil {
			return err
		}
	}
	if err := c.arrange(rows, o); err != nil {
		return fmt.Errorf("%s: %w", c.path, err)
	}
	return nil
}

// arrange adds rows without names, as one grid or as one example each.
func (c *collector) arrange(rows []Example, o ReadOptions) error {
	width, whole := len(rows[0].Values), Example{Place: rows[0].Place}
	uneven := slices.IndexFunc(rows, func(row Example) bool { return len(row.Values) != width || row.Label != Unlabelled })
	grid := o.Arrangement == OneGrid
	if o.Arrangement == Guess && uneven < 0 && len(rows) > 1 {
		grid = o.Variables == nil && len(rows) == width || len(rows)*width == len(o.Variables)
	}
	if grid && uneven >= 0 {
		return fmt.Errorf("%s: the rows of a grid have one length and no labels", rows[uneven].Place)
	}
	for _, row := range rows {
		if grid {
			whole.Values = append(whole.Values, row.Values...)
		} else if err := c.addUnnamed(row, len(row.Values)); err != nil {
			return err
		}
	}
	if grid {
		return c.addUnnamed(whole, len(rows), width)
	}
	return nil
}
