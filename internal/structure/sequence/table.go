package sequence

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/arff"
	"folearn/internal/suggest"
)

// ReadTable reads a CSV, TSV or ARFF table with a string in each row. The
// string is one column, or is spread over columns of one letter each. The label
// is the column target, or else the last. One more column may name the strings;
// no learner sees it. Errors begin with name.
func ReadTable(data []byte, name, target string, ignore []string, given delimited.Header) (*Set, error) {
	if err := checkText(data, name); err != nil {
		return nil, err
	}
	set, read := &Set{}, readDelimited
	if arff.Resembles(data) {
		read = readARFF
	}
	hints := delimited.Hints{Given: given, IsName: func(_ int, cell string) bool {
		isTarget := target != "" && isOneOf(cell, target)
		return isTarget || namesString(cell) || isOneOf(cell, "label", "class")
	}}
	t, err := read(data, name, hints)
	if err != nil {
		return nil, err
	}
	set.Lines = t.lines
	if len(t.rows) == 0 {
		return set.many(nil, name, nil)
	}
	roles, err := assignRoles(t.header, t.rows, target, ignore)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var notes []string
	if skipped := t.preamble; len(skipped) > 0 {
		notes = []string{fmt.Sprintf("%d lines above the table are skipped, from %.80q on", len(skipped), skipped[0])}
	}
	if len(roles.unused) > 0 {
		notes = append(notes, "these columns are left out: "+strings.Join(roles.unused, ", "))
	}
	return set.many(set.take(t.rows, roles), name, notes)
}

// textTable is a table whose cells are taken as they are written.
type textTable struct {
	preamble, header []string
	rows             [][]string
	lines            []int
}

func readDelimited(data []byte, name string, hints delimited.Hints) (t textTable, err error) {
	r, err := delimited.NewReader(bytes.NewReader(data), name)
	if err != nil {
		return t, err
	}
	if hints.IsHeader(r.Sample()) && r.Next() {
		t.header = r.Strings()
	}
	for r.Next() {
		t.rows, t.lines = append(t.rows, r.Strings()), append(t.lines, r.Line())
	}
	t.preamble = r.Preamble()
	return t, r.Err()
}

func readARFF(data []byte, name string, _ delimited.Hints) (t textTable, err error) {
	db := new(table.Database)
	if err := arff.Read(db, bytes.NewReader(data), name, name); err != nil {
		return t, err
	}
	for _, line := range db.Tables[0].Lines {
		t.rows, t.lines = append(t.rows, nil), append(t.lines, int(line))
	}
	for _, c := range db.Tables[0].Columns {
		t.header = append(t.header, c.Name)
		for row := range t.rows {
			cell, ok := c.Cell(row)
			if !ok {
				cell = "?"
			}
			t.rows[row] = append(t.rows[row], cell)
		}
	}
	return t, nil
}

func isOneOf(cell string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(cell, word) })
}

func namesString(cell string) bool { return isOneOf(cell, "string", "sequence", "seq", "text", "word") }

// roles are columns, or -1.
type roles struct {
	name, label int
	letters     []int
	unused      []string
}

// openColumns are the columns that have no role yet.
type openColumns []int

// take removes and returns the first column that passes a test, or -1.
func (open *openColumns) take(test func(column int) bool) int {
	i := slices.IndexFunc(*open, test)
	if i < 0 {
		return -1
	}
	column := (*open)[i]
	*open = slices.Delete(*open, i, i+1)
	return column
}

// takeLetters removes and returns the columns of one letter each, if all or all but one are
// such, and otherwise the last column.
func (open *openColumns) takeLetters(rows [][]string) []int {
	letters := lists.Filter(*open, func(c int) bool {
		return !slices.ContainsFunc(rows, func(row []string) bool { return utf8.RuneCountInString(row[c]) > 1 })
	})
	if len(letters) < 2 || len(letters) < len(*open)-1 {
		letters = (*open)[max(len(*open)-1, 0):]
	}
	*open = lists.Filter(*open, func(c int) bool { return !slices.Contains(letters, c) })
	return letters
}

// assignRoles goes by the header where it can, and otherwise by the order of the columns.
func assignRoles(header []string, rows [][]string, target string, ignore []string) (roles, error) {
	var open openColumns
	for i := range rows[0] {
		open = append(open, i)
		if i >= len(header) {
			header = append(header, strconv.Itoa(i+1))
		}
	}
	called := func(names ...string) int { return open.take(func(c int) bool { return isOneOf(header[c], names...) }) }
	r := roles{name: -1}
	for _, name := range ignore {
		if called(name) < 0 {
			hint := suggest.Hint(name, slices.Values(header))
			return r, option.Errorf("{Ignore}: no column is named %q%s", name, hint)
		}
	}
	text := open.take(func(c int) bool { return namesString(header[c]) && !isOneOf(header[c], target) })
	// Unless the header has named the string, one column must be left for it.
	hasSpare := func() bool { return len(open) > 1 || text >= 0 && len(open) > 0 }
	if hasSpare() {
		r.name = called("id", "name")
	}
	if target != "" {
		r.label = called(target) // new data may come without labels
	} else {
		r.label = called("label", "class")
	}
	isLabelNamed := target != "" || r.label >= 0
	if !isLabelNamed && hasSpare() {
		r.label, open = open[len(open)-1], open[:len(open)-1]
	}
	r.letters = []int{text}
	if text < 0 {
		r.letters = open.takeLetters(rows)
	}
	if r.name < 0 && len(open) > 0 {
		r.name, open = open[0], open[1:]
	}
	if text >= 0 && isLabelNamed { // nothing is guessed
		r.unused = lists.Map(open, func(c int) string { return header[c] })
	}
	if len(r.letters) == 0 || len(open) > len(r.unused) {
		return r, option.Errorf("the table should have a string, a label and at most a name in each row; " +
			"call the columns name, string and label, and {Ignore} the others")
	}
	return r, nil
}

func (set *Set) take(rows [][]string, r roles) (texts []string) {
	set.Labels = make([]string, len(rows))
	for i, row := range rows {
		var text strings.Builder
		for _, column := range r.letters {
			text.WriteString(row[column])
		}
		texts = append(texts, text.String())
		if r.name >= 0 {
			set.Names = append(set.Names, row[r.name])
		}
		if r.label >= 0 && row[r.label] != "?" {
			set.Labels[i] = row[r.label]
		}
	}
	return texts
}
