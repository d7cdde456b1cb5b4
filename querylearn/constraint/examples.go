package constraint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/internal/suggest"
	"folearn/querylearn/constraint/internal/acquire"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
	"folearn/structure/delimited"
)

// Unset is the value of a variable that an assignment leaves out.
const Unset = acquire.Unset

// Label says what is known of an example.
type Label uint8

// The labels. Learners take an example from a file without labels as a solution, and skip a Test.
const (
	Unlabelled Label = iota
	Solution
	NonSolution
	Test
)

// Example is an assignment with its label.
type Example struct {
	Values []int
	Label  Label
	Place  string // where it stands in its file, such as "line 3"
}

// Examples is assignments to one list of variables.
type Examples struct {
	Path      string
	Variables Variables
	Rows      []Example
	Declared  bool // the variables' ranges are given; otherwise they mean nothing
	Unnamed   bool // the names are made up, so the values go by position
	Sparse    bool // the variables are only those that have a value
}

// Arrangement says what a table of numbers without a header holds.
type Arrangement string

// The arrangements. Guess takes a square table as one grid, and any other as one example a row.
const (
	Guess   Arrangement = ""
	Rows    Arrangement = "rows"
	OneGrid Arrangement = "grid"
)

// ReadOptions helps [ReadExamples] where a file could be read in several ways.
type ReadOptions struct {
	Arrangement Arrangement
	// Variables, if known, tell a column of labels from one of values.
	Variables Variables
}

// ReadExamples reads a table or a JSON file, and returns its examples grouped by size.
func ReadExamples(path string, o ReadOptions) ([]*Examples, error) {
	data, err := files.ReadAll(path)
	if err != nil {
		return nil, err
	}
	return ParseExamples(data, files.Name(path), o)
}

// ParseExamples is like [ReadExamples] for the contents of the file with the given name.
func ParseExamples(data []byte, name string, o ReadOptions) ([]*Examples, error) {
	c, text := &collector{path: name}, string(data)
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if err := c.readJSON(data, o); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	} else if err := c.readTable(text, o); err != nil {
		return nil, err
	}
	if len(c.groups) == 0 {
		return nil, fmt.Errorf("%s: there are no examples", name)
	}
	return c.groups, nil
}

// collector groups examples by their variables.
type collector struct {
	path   string
	groups []*Examples
}

func (c *collector) group(names []string) *Examples {
	for _, x := range c.groups {
		if slices.EqualFunc(x.Variables, names, func(v Variable, name string) bool { return v.Name == name }) {
			return x
		}
	}
	x := &Examples{Path: c.path}
	for _, name := range names {
		x.Variables = append(x.Variables, Variable{Name: name})
	}
	c.groups = append(c.groups, x)
	return x
}

func (c *collector) addUnnamed(row Example, sizes ...int) {
	x := c.group(shape.Cells("x", sizes))
	x.Unnamed, x.Rows = true, append(x.Rows, row)
}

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
	plain, ok := t.Number(cell)
	x, err := strconv.ParseFloat(plain, 64)
	return int(x), ok && err == nil && x == float64(int(x)) && x >= -maxValue && x <= maxValue
}

func (t *table) isValue(cell string) bool {
	_, ok := t.value(cell)
	return ok
}

func isLabelWord(cell string) bool {
	_, ok := truth(cell)
	_, err := strconv.Atoi(cell)
	return ok && err != nil && cell != "-"
}

func truth(cell string) (value, ok bool) {
	switch strings.Map(func(r rune) rune { return map[bool]rune{true: -1, false: r}[strings.ContainsRune(" _-", r)] }, strings.ToLower(cell)) {
	case "solution", "valid", "good":
		return true, true
	case "nonsolution", "invalid", "bad":
		return false, true
	}
	return delimited.Truth(cell)
}

func (c *collector) readTable(text string, o ReadOptions) error {
	reader, err := delimited.NewReader(strings.NewReader(quoteIndexed(text)), c.path)
	if err != nil {
		return err
	}
	t := &table{Reader: reader, name: c.path}
	for t.Ragged = true; t.Next(); {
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
	if !slices.ContainsFunc(t.rows, func(row []string) bool {
		return len(row) != 1 || len(row[0]) < 4 || strings.Trim(row[0], "0123456789._") != ""
	}) {
		for i, row := range t.rows {
			t.rows[i] = strings.Split(row[0], "")
		}
	}
}

// labelColumn returns the column of labels in a table with a header, or -1.
func (t *table) labelColumn(known Variables) int {
	names := known.Names()
	for column, name := range slices.Backward(t.rows[0]) {
		if slices.Contains(names, name) {
			continue
		}
		has := func(is func(string) bool) bool {
			return slices.ContainsFunc(t.rows[1:], func(row []string) bool { return column < len(row) && is(row[column]) })
		}
		usual := []string{"label", "solution", "is_solution", "valid", "ok", "class", "target", "answer", "feasible"}
		if slices.Contains(usual, strings.ToLower(name)) || has(isLabelWord) ||
			known != nil && column == len(t.rows[0])-1 && column >= len(known) {
			return column
		}
	}
	return -1
}

func (c *collector) readNamed(t *table, o ReadOptions) error {
	header, label := t.rows[0], t.labelColumn(o.Variables)
	names := slices.Clone(header)
	if label >= 0 {
		names = slices.Delete(names, label, label+1)
	}
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			return t.errorf(0, "the header has an empty or repeated name %q", name)
		}
	}
	for i := 1; i < len(t.rows); i++ {
		if len(t.rows[i]) != len(header) {
			return t.errorf(i, "the row has %d cells, and the header has %d", len(t.rows[i]), len(header))
		}
		row, err := t.example(i, label)
		if err != nil {
			return err
		}
		x := c.group(names)
		x.Rows = append(x.Rows, row)
	}
	return nil
}

func (t *table) example(i, label int) (Example, error) {
	row := Example{Place: "line " + strconv.Itoa(t.lines[i])}
	for column, cell := range t.rows[i] {
		if column == label {
			yes, ok := truth(cell)
			if row.Label = map[bool]Label{true: Solution, false: NonSolution}[yes]; cell == "" {
				row.Label = Test
			} else if !ok {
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
	return c.arrange(rows, o)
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
		return fmt.Errorf("%s: %s: the rows of a grid have one length and no labels", c.path, rows[uneven].Place)
	}
	for _, row := range rows {
		if whole.Values = append(whole.Values, row.Values...); !grid {
			c.addUnnamed(row, len(row.Values))
		}
	}
	if grid {
		c.addUnnamed(whole, len(rows), width)
	}
	return nil
}

// columns returns, for each of the examples' variables, its number among vars.
func (x *Examples) columns(vars Variables) ([]int, error) {
	numbers, columns := map[string]int{}, make([]int, len(x.Variables))
	for v, variable := range vars {
		numbers[strings.ToLower(strings.ReplaceAll(variable.Name, " ", ""))] = v
	}
	for v, variable := range vars {
		numbers[variable.Name] = v
	}
	// One array is matched with another cell by cell, whatever they are called.
	alone := func(vs Variables) bool { return len(shape.New(vs.Names()).Arrays) == 1 }
	if x.Unnamed || x.Declared && alone(x.Variables) && alone(vars) {
		if len(vars) != len(columns) {
			return nil, fmt.Errorf("%s: %s has %d values, but there are %d variables (in a grid, write . for an open cell)",
				x.Path, x.Rows[0].Place, len(columns), len(vars))
		}
		if alone(vars) {
			return shape.New(vars.Names()).Order(), nil
		}
		for i := range columns {
			columns[i] = i
		}
		return columns, nil
	}
	for i, variable := range x.Variables {
		v, ok := numbers[variable.Name]
		if !ok {
			v, ok = numbers[strings.ToLower(strings.ReplaceAll(variable.Name, " ", ""))]
		}
		if !ok {
			return nil, fmt.Errorf("%s: there is no variable %s%s", x.Path, variable.Name, suggest.Hint(variable.Name, slices.Values(vars.Names())))
		} else if slices.Contains(columns[:i], v) {
			return nil, fmt.Errorf("%s: variable %s is given twice", x.Path, vars[v].Name)
		}
		columns[i] = v
	}
	return columns, nil
}

// whole reports whether the variables form arrays without gaps, from the first index on.
func (x *Examples) whole() bool {
	return !slices.ContainsFunc(shape.New(x.Variables.Names()).Arrays, func(a *shape.Array) bool {
		return len(a.Ranges) > 0 && !a.Regular || slices.ContainsFunc(a.Ranges, func(r expr.Range) bool { return r.Low > 1 || r.Size() == 1 })
	})
}

// arranged returns the rows' values among n variables.
func (x *Examples) arranged(columns []int, n int) [][]int {
	rows := make([][]int, len(x.Rows))
	for i, row := range x.Rows {
		rows[i] = slices.Repeat([]int{Unset}, n)
		for column, value := range row.Values {
			rows[i][columns[column]] = value
		}
	}
	return rows
}
